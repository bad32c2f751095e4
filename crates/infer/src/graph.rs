//! The neighbourhood of a clause, and its picture.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

use entaildb_index::Index;
use entaildb_index::query::QueryOptions;
use entaildb_rule::print::dot_label;
use entaildb_rule::{Clause, Error, Pattern, Result, Term, word};

/// The most clauses in a graph. Layout programs give up well before this.
const MAX_NODES: usize = 10_000;

/// What follows from a clause, and from that in turn.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Graph {
    /// Clauses in notation. The first is the one asked about.
    pub nodes: Vec<String>,
    /// In the order found.
    pub edges: Vec<GraphEdge>,
}

/// One clause entails another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphEdge {
    /// The position of the clause that entails.
    pub from: usize,
    /// The position of the clause that is entailed.
    pub to: usize,
    /// The conclusion's score.
    pub score: f64,
    /// Whether its rule comes from the join.
    pub derived: bool,
}

/// Answers a clause, then each of its conclusions, and so on for `depth` steps.
pub fn graph(
    index: &Index,
    clause: &Clause<'_>,
    depth: usize,
    options: &QueryOptions,
) -> Result<Graph> {
    let mut searcher = index.matcher(options)?;
    let own = |word: &str| Cow::Owned(word.to_owned());
    let start =
        clause.arguments.iter().fold(Pattern::new(own(&clause.head)), |pattern, (role, word)| {
            pattern.with(own(role), Term::Constant(own(word)))
        });
    let mut patterns = vec![Pattern { negated: clause.negated, ..start }];
    let mut known = HashMap::from([(identity(&patterns[0]), 0)]);
    let (mut edges, mut asked) = (Vec::new(), 0);
    for _ in 0..depth.min(MAX_NODES) {
        for node in std::mem::replace(&mut asked, patterns.len())..asked {
            // A reverse query can leave a variable, and then there is no clause to go on from.
            let Some(clause) = patterns[node].to_clause() else { continue };
            for conclusion in searcher.query(&clause)?.iter() {
                let pattern = conclusion.to_pattern();
                let other = *known.entry(identity(&pattern)).or_insert(patterns.len());
                if other == patterns.len() {
                    patterns.push(pattern.into_owned());
                }
                let (from, to) = if options.reverse { (other, node) } else { (node, other) };
                edges.push(GraphEdge {
                    from,
                    to,
                    score: conclusion.score(),
                    derived: conclusion.is_derived(),
                });
            }
            if patterns.len() > MAX_NODES {
                return Err(Error::Limit(format!(
                    "the graph passes the limit of {MAX_NODES} clauses; lower its depth or top"
                )));
            }
        }
    }
    Ok(Graph { nodes: patterns.iter().map(Pattern::to_string).collect(), edges })
}

/// The same text for all spellings of a pattern.
fn identity(pattern: &Pattern<'_>) -> String {
    let fold = |word: &str| Cow::Owned(word::fold(word).unwrap_or_default().into_owned());
    let mut folded = pattern.clone();
    folded.head = fold(&pattern.head);
    for argument in &mut folded.arguments {
        argument.role = fold(&argument.role);
        if let Term::Constant(word) = &mut argument.term {
            *word = fold(word);
        }
    }
    folded.arguments.sort();
    folded.arguments.dedup();
    folded.to_string()
}

impl Graph {
    /// The graph for Graphviz. Derived edges are dashed.
    pub fn to_dot(&self) -> String {
        let mut out = String::from("digraph entailments {\n  rankdir=LR;\n");
        out += "  node [shape=box, style=rounded, fontname=Helvetica];\n  edge [fontname=Helvetica];\n";
        for (number, clause) in self.nodes.iter().enumerate() {
            let label = dot_label(clause);
            let bold = if number == 0 { ", penwidth=2" } else { "" };
            _ = writeln!(out, "  n{number} [label=\"{label}\"{bold}];");
        }
        for GraphEdge { from, to, score, derived } in &self.edges {
            let style = if *derived { ", style=dashed" } else { "" };
            _ = writeln!(out, "  n{from} -> n{to} [label=\"{score:.3}\"{style}];");
        }
        out + "}\n"
    }

    /// The graph as a Mermaid flowchart. Derived edges are dotted.
    pub fn to_mermaid(&self) -> String {
        let mut out = String::from("flowchart LR\n");
        for (number, clause) in self.nodes.iter().enumerate() {
            _ = write!(out, "  n{number}[\"");
            // Labels may hold HTML, Markdown and directives, so all other marks become entities.
            for c in clause.chars() {
                if c.is_ascii_punctuation() && !"(),=?".contains(c) {
                    _ = write!(out, "#{};", u32::from(c));
                } else {
                    out.push(c);
                }
            }
            out += "\"]\n";
        }
        for GraphEdge { from, to, score, derived } in &self.edges {
            let arrow = if *derived { "-.->" } else { "-->" };
            _ = writeln!(out, "  n{from} {arrow}|{score:.3}| n{to}");
        }
        out
    }
}
