//! Asking the store about the matches that cost most, and are likeliest to be helped.

use std::ops::ControlFlow;

use entaildb_language::tree::Relation;
use entaildb_rule::{Clause, Error, Result};

use super::costs::{Cost, PROVEN};
use super::tables::{Cell, Rewrite, Tables};
use crate::dag::{Dag, Edge, Kind, Role, Vertex};
use crate::entailed::Folded;
use crate::lexicon::{Usage, key_of};
use crate::{Recognizer, Support};

/// The most rules, and the least score, of a chain that has constants or changes roles.
const DEPTH: usize = 2;
const MIN_SCORE: f64 = 0.05;

/// The chance that a lookup helps two nouns. For events it rises with the arguments that they share.
const BASE_CHANCE: f32 = 0.1;

impl Recognizer<'_> {
    /// Looks up the cells with the highest expected gain V × P, within the budget. False if that
    /// taught nothing.
    pub(super) fn consult(&self, tables: &mut Tables<'_>) -> Result<bool> {
        let mut candidates = candidates(tables);
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, cell) in candidates.into_iter().take(self.budget) {
            let ([specific, general], [a, b]) = (tables.sides(cell), tables.vertices(cell));
            let mut rewrites = self.by_rules(specific, a, general, b)?;
            if !a.negated && !b.negated {
                rewrites.extend(self.by_phrases(specific, a, general, b));
            }
            tables.rewrites.extend((!rewrites.is_empty()).then_some((cell, rewrites)));
        }
        Ok(!tables.rewrites.is_empty())
    }

    /// Rules with constants, or with links that change roles.
    fn by_rules(
        &self,
        specific: &Dag<'_>,
        a: &Vertex,
        general: &Dag<'_>,
        b: &Vertex,
    ) -> Result<Vec<Rewrite>> {
        if a.kind != Kind::Event || b.kind != Kind::Event {
            return Ok(Vec::new());
        }
        let named = a
            .edges
            .iter()
            .filter_map(|edge| Some((name(&edge.role)?, &specific.vertices[edge.to].word[..])));
        let clause = named.fold(
            Clause { negated: a.negated, ..Clause::new(&a.word[..]) },
            |clause, (role, word)| clause.with(role, word),
        );
        let mut chains = Vec::new();
        let sought = self.seeker(DEPTH, MIN_SCORE)?.seek(&clause, &b.word, |chain| {
            chains.extend(
                chain
                    .conclusion
                    .to_clause()
                    .map(|clause| (Folded::of(&clause), Support::from(chain))),
            );
            ControlFlow::<()>::Continue(())
        });
        match sought {
            Err(Error::Notation(_)) => return Ok(Vec::new()),
            sought => sought?,
        };
        let rewrites = chains.into_iter().filter(|it| it.0.negated == b.negated).filter_map(
            |(conclusion, support)| {
                let mut edges: Vec<_> =
                    a.edges.iter().filter(|edge| name(&edge.role).is_none()).cloned().collect();
                let mut wanted = b.stated().to_vec();
                for (role, word) in &conclusion.arguments {
                    let place = wanted.iter().position(|edge| name(&edge.role) == Some(role));
                    let source = a.edges.iter().find(|edge| {
                        name(&edge.role).is_some() && specific.vertices[edge.to].word == *word
                    });
                    match (place, source) {
                        // That one thing was not done says nothing of the rest.
                        (None, _) if b.negated => return None,
                        (Some(place), Some(source)) => {
                            edges.push(Edge { role: wanted[place].role.clone(), ..source.clone() })
                        }
                        (Some(place), None) if general.vertices[wanted[place].to].word == *word => {
                            _ = wanted.remove(place)
                        }
                        _ => {}
                    }
                }
                Some(Rewrite {
                    cost: -support.score.ln() as Cost,
                    rules: support.chain,
                    edges,
                    wanted,
                })
            },
        );
        Ok(rewrites.collect())
    }

    /// Rules whose heads have several words, as "kick the bucket" has.
    fn by_phrases(
        &self,
        specific: &Dag<'_>,
        a: &Vertex,
        general: &Dag<'_>,
        b: &Vertex,
    ) -> Vec<Rewrite> {
        let (mut rewrites, targets) = (Vec::new(), phrases(general, b));
        for (from, edges) in phrases(specific, a) {
            for related in
                [Usage::Nominal, Usage::Verbal].map(|usage| self.lexicon.related(&from, usage))
            {
                for (to, wanted) in targets.iter().filter(|(to, _)| from != a.word || *to != b.word)
                {
                    rewrites.extend(
                        related.entails(key_of(to)).filter(|link| link.kept.object).map(|link| {
                            let rules = self.lexicon.reasons(&related, key_of(to), false, link);
                            Rewrite {
                                cost: -link.score.ln(),
                                rules,
                                edges: edges.clone(),
                                wanted: wanted.clone(),
                            }
                        }),
                    );
                }
            }
        }
        rewrites
    }
}

fn name(role: &Role) -> Option<&str> {
    match role {
        Role::Subj => Some("subj"),
        Role::Obj => Some("obj"),
        Role::Iobj => Some("iobj"),
        Role::Comp => Some("comp"),
        Role::Marked(name, _) => Some(name),
        _ => None,
    }
}

/// A vertex's word, alone and with each short dependent beside it, and the edges that each leaves.
fn phrases(dag: &Dag<'_>, vertex: &Vertex) -> Vec<(String, Vec<Edge>)> {
    let ((sentence, node), mut phrases) =
        (vertex.source, vec![(vertex.word.clone(), vertex.stated().to_vec())]);
    let tree = &dag.trees[sentence];
    for (at, edge) in vertex.stated().iter().enumerate().filter(|it| it.1.role != Role::Subj) {
        // To feed on something is to eat it.
        if let (Role::Marked(preposition, _), Kind::Event) = (&edge.role, vertex.kind) {
            let mut edges = vertex.stated().to_vec();
            edges[at].role = Role::Obj;
            phrases.push((format!("{} {preposition}", vertex.word), edges));
        }
        let (other, child) = dag.vertices[edge.to].source;
        if other == sentence
            && child.abs_diff(node) <= 3
            && tree.words[child].relation != Relation::Conjunct
        {
            let words = (node.min(child)..=node.max(child))
                .map(|it| if it == node { tree.lemma(it) } else { tree.form(it) });
            let mut rest = vertex.stated().to_vec();
            rest.remove(at);
            phrases.push((words.collect::<Vec<_>>().join(" ").to_lowercase(), rest));
        }
    }
    phrases
}

/// V is what the best match of the general vertex costs now, which is the most that can be saved.
fn candidates(tables: &Tables<'_>) -> Vec<(f32, Cell)> {
    let is_word = |it: &(usize, &Vertex)| matches!(it.1.kind, Kind::Event | Kind::Noun);
    let words = |side: usize| tables.dags[side].vertices.iter().enumerate().filter(is_word);
    let mut candidates = Vec::new();
    for (general, b) in words(1) {
        let cell = |specific| Cell { is_backward: false, specific, general };
        let value = words(0)
            .map(|it| tables.cost(cell(it.0)))
            .fold(tables.weight(cell(0), general), f32::min);
        for (specific, a) in
            words(0).filter(|(_, a)| value > PROVEN / 2.0 && a.kind == b.kind && a.key != b.key)
        {
            let is_met = |wanted: &&Edge| {
                a.edges.iter().any(|given| {
                    tables.cost(Cell { is_backward: false, specific: given.to, general: wanted.to })
                        <= PROVEN
                })
            };
            let shared =
                b.stated().iter().filter(is_met).count() as f32 / b.stated().len().max(1) as f32;
            if a.edges.len() + b.edges.len() > 0 {
                candidates.push((value * (BASE_CHANCE + shared), cell(specific)));
            }
        }
    }
    candidates
}
