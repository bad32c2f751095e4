//! A graph as text for drawing programs.

use std::fmt::Write;

use entaildb_rule::print::dot_label;

use crate::{Graph, GraphEdge};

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
