//! Asking the store about whole clauses, for the rules that have constants or change roles.

use std::ops::ControlFlow;
use std::rc::Rc;

use entaildb_infer::Chain;
use entaildb_language::graph::{Degree, Edge, Id, Kind, Need, Phrase, Role};
use entaildb_language::quantifier::Force;
use entaildb_language::words::Class;
use entaildb_rule::{Clause, Error, Result};

use super::clauses::Sides;
use super::edges::Terms;
use super::{Basis, Cost, Doubt, Pair, Prover, Step};
use crate::Reason;

/// The most rules, and the least score, of such a chain.
const DEPTH: usize = 2;
const MIN_SCORE: f64 = 0.05;
/// The most conclusions that are tried for one pair.
const MOST_CHAINS: usize = 8;
/// The chance that a lookup helps two clauses that share no argument.
const BASE_CHANCE: f32 = 0.1;
/// Among more pairs than this, such a lookup is not worth its time.
const FEW_PAIRS: usize = 2;

/// What the store says that a given clause amounts to.
pub struct Rewrite {
    cost: Cost,
    rules: Rc<[Reason]>,
    is_unlikely: bool,
    negated: bool,
    /// Whether it is the same event, as a rule with `...` says.
    carries: bool,
    /// The given edges, in their new roles.
    given: Vec<Edge>,
    /// The wanted edges that the rule does not itself account for.
    wanted: Vec<Edge>,
    /// The wanted phrases that are constants of the rule.
    in_rule: Vec<Id>,
}

/// An argument as a rule sees it.
struct Argument<'g> {
    edge: &'g Edge,
    word: String,
}

impl<'p> Prover<'p, '_, '_> {
    /// Also tries what the store has said of two clauses. If it has not been asked, notes that it might help.
    pub(super) fn with_rewrites(&mut self, pair: Pair, step: Step) -> Step {
        let is_contrapositive =
            self.graph[pair.given].is_negated() && self.graph[pair.wanted].is_negated();
        if is_contrapositive { step } else { self.with_contrapositives(pair, step) }
    }

    /// The same, where both clauses may be negated, and are compared without that.
    pub(super) fn with_contrapositives(&mut self, pair: Pair, mut best: Step) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let Some(rewrites) = self.rewrites.get(&pair).map(Rc::clone) else {
            let is_clause = |phrase: &Phrase| {
                phrase.predication.is_some()
                    && matches!(phrase.kind, Kind::Verb | Kind::Noun | Kind::Quality)
            };
            self.unbridged
                .extend((best.cost > 0.0 && is_clause(given) && is_clause(wanted)).then_some(pair));
            return best;
        };
        for rewrite in rewrites.iter() {
            let mut step = Step {
                cost: rewrite.cost,
                ..Step::new(pair, Basis::Rules(Rc::clone(&rewrite.rules)))
            };
            let sides = Sides {
                given: rewrite.given.iter().collect(),
                wanted: rewrite.wanted.iter().collect(),
            };
            self.match_edges(
                &mut step,
                &sides,
                Terms { is_rigid: wanted.is_rigid || rewrite.negated },
            );
            rewrite.in_rule.iter().for_each(|&phrase| {
                self.add_new(&mut step, Step::new(pair.with(pair.given, phrase), Basis::InRule))
            });
            self.check_time(&mut step, !rewrite.carries);
            if rewrite.is_unlikely {
                self.doubt(&mut step, Doubt::Unlikely);
            }
            best = best.cheaper(step);
        }
        best
    }

    /// Looks up the pairs that are likeliest to be helped, within the budget. False if that taught nothing.
    pub(super) fn look_up(&mut self) -> Result<bool> {
        let (graph, lexicon) = (self.graph, &self.recognizer.lexicon);
        let chance = |pair: &Pair| {
            let (given, wanted) = (self.arguments(pair.given), self.arguments(pair.wanted));
            let is_shared = |claimed: &&Argument<'_>| {
                graph[claimed.edge.to].is_asked
                    || given.iter().any(|said| {
                        graph[said.edge.to].word == graph[claimed.edge.to].word
                            || graph[said.edge.to].alias.is_some()
                    })
            };
            BASE_CHANCE
                + wanted.iter().filter(is_shared).count() as f32 / wanted.len().max(1) as f32
        };
        let is_known = |pair: &&Pair| {
            lexicon.knows(&graph[pair.given].word) && lexicon.knows(&graph[pair.wanted].word)
        };
        let mut pairs: Vec<_> =
            self.unbridged.iter().filter(is_known).map(|pair| (chance(pair), *pair)).collect();
        pairs.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let is_crowded = pairs.len() > FEW_PAIRS;
        pairs.retain(|&(chance, _)| !is_crowded || chance > BASE_CHANCE);
        let mut has_learned = false;
        for (_, pair) in pairs.into_iter().take(self.recognizer.budget) {
            let rewrites = self.rewrites_of(pair)?;
            has_learned |= !rewrites.is_empty();
            self.rewrites.insert(pair, rewrites.into());
        }
        Ok(has_learned)
    }

    /// The arguments of a clause, as in its [statement](entaildb_language::Statement), each with a word of its own.
    fn arguments(&self, clause: Id) -> Vec<Argument<'p>> {
        let (graph, mut arguments) = (self.graph, Vec::<Argument<'p>>::new());
        let named =
            graph[clause].stated().filter(|edge| edge.role.name().is_some() && !edge.is_outer);
        for edge in named.flat_map(|edge| [Some(edge), self.inner(clause, edge)]).flatten() {
            let phrase = &graph[edge.to];
            // A fake company, or a company or a club, is not what a rule about a company means.
            let is_plain = !phrase.is_coordination()
                && !phrase.is_rigid
                && arguments.iter().all(|other| other.word != phrase.word);
            arguments.push(Argument {
                edge,
                word: if is_plain {
                    phrase.word.clone()
                } else {
                    format!("{} {}", phrase.word, edge.to)
                },
            });
        }
        arguments
    }

    /// What follows the "of" of an argument, which a verb's clause has beside it.
    fn inner(&self, clause: Id, edge: &Edge) -> Option<&'p Edge> {
        let is_noun = self.graph[clause].kind == Kind::Verb
            && self.graph[edge.to].kind == Kind::Noun
            && edge.role != Role::Subj;
        self.graph[edge.to].stated().find(|inner| is_noun && inner.role.is(Class::POSSESSION))
    }

    fn rewrites_of(&self, pair: Pair) -> Result<Vec<Rewrite>> {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let (arguments, is_contrapositive) =
            (self.arguments(pair.given), given.is_negated() && wanted.is_negated());
        let words = arguments.iter().filter_map(|argument| {
            Some((argument.edge.role.name()?.into(), argument.word[..].into()))
        });
        let clause = Clause {
            negated: given.is_negated() && !is_contrapositive,
            head: given.word[..].into(),
            arguments: words.collect(),
        };
        let (mut rewrites, mut tried) = (Vec::new(), 0);
        let min_score = self.recognizer.min_score.map_or(MIN_SCORE, |score| score.min(MIN_SCORE));
        let sought =
            self.recognizer.seeker(DEPTH, min_score)?.seek(&clause, &wanted.word, |chain| {
                if chain.conclusion.negated == (wanted.is_negated() && !is_contrapositive) {
                    rewrites.extend(self.rewrite(pair, &arguments, &chain));
                }
                tried += 1;
                if tried == MOST_CHAINS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
        match sought {
            Err(Error::Notation(_)) => Ok(Vec::new()),
            sought => sought.map(|_| rewrites),
        }
    }

    /// What a chain's conclusion leaves to match, if it says more than a chain of single words does.
    fn rewrite(
        &self,
        pair: Pair,
        arguments: &[Argument<'_>],
        chain: &Chain<'_>,
    ) -> Option<Rewrite> {
        let (graph, conclusion) = (self.graph, &chain.conclusion);
        let (given, wanted) = (&graph[pair.given], &graph[pair.wanted]);
        let layers = &self.recognizer.index.snapshot.manifest.layers;
        let is_lexical =
            |layer: &str| layers.iter().any(|info| info.name == layer && info.is_lexical);
        let has_chances =
            |layer: &str| layers.iter().any(|info| info.name == layer && info.has_chances);
        let moves = |step: &entaildb_index::query::Step<'_>| {
            entaildb_rule::Signature::of(&step.rule).pairs().any(|(from, to)| from != to)
        };
        let are_compared =
            [given, wanted].iter().all(|phrase| phrase.degree == Degree::Comparative);
        // A collection's rules between words are the lexicon's to judge, which knows of their senses.
        if chain.steps.iter().all(|step| is_lexical(step.layer))
            && !(chain.steps.len() == 1 && moves(&chain.steps[0]) && chain.score >= 0.5)
            || (given.is_rigid && !are_compared)
        {
            return None;
        }
        let uses_rulebook = chain.steps.iter().any(|step| has_chances(step.layer));
        // A collection may go on from a rulebook's word in another sense.
        let is_mixed = chain.steps[1..].iter().any(|step| is_lexical(step.layer));
        let chance = if is_mixed { 0.0 } else { chain.score as f32 };
        let carries = chain.steps.iter().all(|step| step.rule.antecedent().carries);
        let is_contrapositive = given.is_negated() && wanted.is_negated();
        let is_inside = |edge: &&Edge| !(is_contrapositive && edge.is_outer);
        let is_unseen = |edge: &&Edge| edge.role.name().is_none() || edge.is_outer;
        let kept = given
            .stated()
            .filter(is_inside)
            .filter(|edge| is_unseen(edge) && (carries || edge.need == Need::Essential));
        let mut rewrite = Rewrite {
            cost: -chain.score.ln() as Cost,
            rules: chain.steps.iter().map(Reason::from).collect(),
            is_unlikely: uses_rulebook && !self.is_likely(chance),
            negated: conclusion.negated,
            carries,
            given: kept.cloned().collect(),
            wanted: wanted.stated().filter(is_inside).cloned().collect(),
            in_rule: Vec::new(),
        };
        let source = |word: &str| arguments.iter().find(|argument| argument.word == word);
        for (role, word) in conclusion.constants().filter(|&(_, word)| source(word).is_none()) {
            self.meet_constant(&mut rewrite, role, word)
                .or((role != "obj" && !conclusion.negated).then_some(()))?;
        }
        let is_used =
            |argument: &Argument<'_>| conclusion.constants().any(|(_, word)| word == argument.word);
        for (role, word) in conclusion.constants() {
            let Some(Argument { edge, .. }) = source(word) else { continue };
            // An inner argument goes along with its noun, unless the rule has taken that apart.
            let host = arguments.iter().find(|host| {
                self.inner(pair.given, host.edge).is_some_and(|inner| inner.to == edge.to)
            });
            if host.is_some_and(is_used) && role == "of" {
                continue;
            }
            let is_definite =
                graph[edge.to].quantifier.is_some_and(|quantifier| quantifier.force == Force::The);
            if conclusion.negated && !is_definite {
                return None;
            }
            let role = self.role_named(pair.wanted, role);
            // A rule that makes a subject or an object of what follows "in" is about places, not years.
            if edge.is_time && role != edge.role && matches!(role, Role::Subj | Role::Obj) {
                return None;
            }
            let is_needed = role == Role::Obj && !wanted.class.contains(Class::OPTIONAL_OBJECT)
                || role == Role::Comp
                || (role == edge.role && edge.need == Need::Essential);
            rewrite.given.push(Edge {
                role,
                need: if is_needed { Need::Essential } else { Need::Optional },
                ..(*edge).clone()
            });
        }
        for Argument { edge, .. } in arguments.iter().filter(|argument| !is_used(argument)) {
            let is_limit = edge.need == Need::Essential
                && !matches!(edge.role, Role::Obj | Role::Comp)
                && !chain.steps[0]
                    .rule
                    .antecedent()
                    .arguments
                    .iter()
                    .any(|taken| Some(&*taken.role) == edge.role.name());
            rewrite.given.extend(
                (is_limit
                    || (edge.is_lifted && rewrite.given.iter().any(|kept| kept.role == Role::Obj)))
                .then(|| (*edge).clone()),
            );
        }
        Some(rewrite)
    }

    /// Takes the wanted argument that a constant of the conclusion is, and leaves what hangs from it.
    fn meet_constant(&self, rewrite: &mut Rewrite, role: &str, word: &str) -> Option<()> {
        let is_it = |edge: &Edge| {
            let phrase = &self.graph[edge.to];
            let is_plain = phrase.quantifier.is_none_or(|quantifier| {
                matches!(quantifier.force, Force::Some | Force::The) && quantifier.count.is_none()
            });
            edge.role.name() == Some(role)
                && phrase.word == word
                && is_plain
                && !phrase.is_coordination()
        };
        let met = rewrite.wanted.remove(rewrite.wanted.iter().position(is_it)?).to;
        rewrite.wanted.extend(self.graph[met].stated().cloned());
        rewrite.in_rule.push(met);
        Some(())
    }

    fn role_named(&self, clause: Id, name: &str) -> Role {
        let core = [Role::Subj, Role::Obj, Role::Iobj, Role::Comp]
            .into_iter()
            .find(|role| role.name() == Some(name));
        core.unwrap_or_else(|| {
            Role::Marked(name.to_owned(), self.graph.tree(clause).lists.class(name))
        })
    }
}
