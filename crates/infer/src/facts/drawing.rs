//! Answers and their derivations as a graph.

use entaildb_rule::Result;
use hashbrown::HashMap;

use super::{Derivation, FactAnswers};
use crate::{Graph, GraphEdge};

struct Drawing {
    graph: Graph,
    /// The node of each clause.
    clauses: HashMap<String, usize>,
}

impl Drawing {
    fn node(&mut self, text: &str) -> usize {
        self.graph.nodes.push(text.to_owned());
        self.graph.nodes.len() - 1
    }

    /// A clause's node, and whether it is new.
    fn clause(&mut self, text: &str) -> (usize, bool) {
        match self.clauses.get(text) {
            Some(&node) => (node, false),
            None => {
                let node = self.node(text);
                self.clauses.insert(text.to_owned(), node);
                (node, true)
            }
        }
    }

    fn edge(&mut self, from: usize, to: usize, score: f64) {
        self.graph.edges.push(GraphEdge { from, to, score, derived: false });
    }

    fn derivation(&mut self, derivation: &Derivation, conclusion: usize) {
        let rule = self.node(&derivation.rule);
        self.edge(rule, conclusion, derivation.score);
        for fact in &derivation.facts {
            let (node, is_new) = self.clause(&fact.clause);
            self.edge(node, rule, fact.score);
            fact.by.iter().filter(|_| is_new).for_each(|by| self.derivation(by, node));
        }
    }
}

impl FactAnswers<'_, '_> {
    /// Facts lead to the rules that they fit, those to the answers, and the answers to the question.
    pub fn to_graph(&self, question: &str) -> Result<Graph> {
        let mut drawing = Drawing { graph: Graph::default(), clauses: HashMap::new() };
        let (question, _) = drawing.clause(question);
        for answer in self.iter() {
            let (node, _) = drawing.clause(&answer.clause());
            if node != question {
                drawing.edge(node, question, answer.score());
            }
            answer.explain()?.iter().for_each(|derivation| drawing.derivation(derivation, node));
        }
        Ok(drawing.graph)
    }
}
