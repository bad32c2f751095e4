//! Pictures of a tree, before and after simplifying.

use std::fmt::Write;

use entaildb_rule::Escaped;
use entaildb_rule::limits::SENTENCE_WORDS;
use entaildb_rule::print::dot_label;
use serde::Serialize;

use crate::tree::{Node, Tree};

/// A word of a picture, with all that hangs from it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Drawing {
    /// What it is to the word above it; empty at the top.
    pub label: String,
    /// The word.
    pub word: String,
    /// In the order of the sentence, or of a clause.
    pub children: Vec<Drawing>,
}

impl Tree {
    /// The tree as the parser gave it, from each of its roots.
    pub fn as_parsed(&self) -> Vec<Drawing> {
        self.parsed_below(None)
    }

    fn parsed_below(&self, head: Option<Node>) -> Vec<Drawing> {
        let nodes =
            self.nodes().take(SENTENCE_WORDS).filter(|&node| self.words[node].given_head == head);
        let draw = |node| Drawing {
            label: head.map_or("", |_| self.label(node)).to_owned(),
            word: self.form(node).to_owned(),
            children: self.parsed_below(Some(node)),
        };
        nodes.map(draw).collect()
    }

    /// Each clause's head, over its arguments.
    pub fn simplified(&self) -> Vec<Drawing> {
        let clauses = self.statements().into_iter().map(|statement| statement.clause);
        let drawings = clauses.map(|clause| {
            let children = clause.arguments.into_iter().map(|(role, word)| Drawing {
                label: role.into_owned(),
                word: word.into_owned(),
                children: Vec::new(),
            });
            let word = format!("{}{}", if clause.negated { "not " } else { "" }, clause.head);
            Drawing { label: String::new(), word, children: children.collect() }
        });
        drawings.collect()
    }

    /// Both pictures of some trees, for Graphviz.
    pub fn to_dot(trees: &[Tree]) -> String {
        let mut out = String::from(
            "digraph trees {\n  node [shape=box, style=rounded, fontname=Helvetica];\n",
        );
        out += "  edge [fontname=Helvetica];\n  fontname=Helvetica;\n";
        let mut nodes = 0;
        for (name, draw) in
            [("parsed", Tree::as_parsed as fn(&Tree) -> _), ("simplified", Tree::simplified)]
        {
            _ = writeln!(out, "  subgraph cluster_{name} {{\n    label=\"{name}\";");
            trees.iter().flat_map(draw).for_each(|it| _ = it.write_dot(&mut out, &mut nodes));
            out += "  }\n";
        }
        out + "}\n"
    }
}

impl Drawing {
    /// Lines for a terminal, with controls spelled out.
    pub fn to_text(&self) -> String {
        let mut out = String::new();
        self.write_text(&mut out, "", "");
        out
    }

    fn write_text(&self, out: &mut String, branch: &str, indent: &str) {
        let colon = if self.label.is_empty() { "" } else { ": " };
        _ = writeln!(out, "{branch}{}{colon}{}", Escaped(&self.label), Escaped(&self.word));
        for (number, child) in (1..).zip(&self.children) {
            let (branch, trunk) = if number == self.children.len() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            child.write_text(out, &format!("{indent}{branch}"), &format!("{indent}{trunk}"));
        }
    }

    /// Gives the number of its own node.
    fn write_dot(&self, out: &mut String, nodes: &mut usize) -> usize {
        let own = std::mem::replace(nodes, *nodes + 1);
        _ = writeln!(out, "    n{own} [label=\"{}\"];", dot_label(&self.word));
        for child in &self.children {
            let number = child.write_dot(out, nodes);
            _ = writeln!(out, "    n{own} -> n{number} [label=\"{}\"];", dot_label(&child.label));
        }
        own
    }
}
