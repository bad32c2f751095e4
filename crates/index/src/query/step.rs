//! Applying rules to the clauses inside a chain, which never need to become text.
//!
//! A [`Stepper`] holds the clause that was asked about. All clauses that follow from it are
//! [`PackedClause`]s, whose words are the store's or that clause's. Which of them to go on from is
//! for the caller to decide.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use entaildb_rule::limits::CLAUSE_ARGUMENTS;
use entaildb_rule::packed::{HeadId, RoleId, WordId};
use entaildb_rule::{Argument, Clause, Error, NotationError, Pattern, Result};
use smallvec::SmallVec;

use super::answer::{Answer, Entry, Filled, Filler, Scored};
use super::options::{Consulted, Plan};
use super::{Matcher, Step};
use crate::LayerKind;
use crate::reverse::{Located, Tags};

/// A few roles.
pub type Roles = SmallVec<[RoleId; 4]>;

/// A clause as ids. In reverse it may have unbound variables.
#[derive(Clone)]
pub struct PackedClause {
    /// Whether it starts with `not`.
    pub negated: bool,
    /// The verb or predicate.
    pub head: HeadId,
    /// In printed order.
    filled: SmallVec<[Filled; 3]>,
}

impl PackedClause {
    pub(super) fn arguments(&self) -> impl Iterator<Item = (RoleId, WordId)> {
        self.filled.iter().map(|filled| filled.ids)
    }

    /// The roles that a step from this clause drops: the conclusion has their word neither in that
    /// role nor in a new one.
    fn roles_dropped_in(&self, conclusion: &PackedClause) -> Roles {
        let is_kept = |argument @ (_, word)| {
            conclusion.arguments().any(|other @ (_, other_word)| {
                other == argument
                    || (other_word == word && self.arguments().all(|own| own != other))
            })
        };
        self.arguments().filter(|&argument| !is_kept(argument)).map(|(role, _)| role).collect()
    }

    /// Numbers the unbound variables in printed order, so that equal clauses have equal ids.
    fn renumber(&mut self) {
        let mut met = SmallVec::<[u8; 8]>::new();
        for filled in &mut self.filled {
            if let Filler::Unbound(old) = filled.filler {
                let new = met.iter().position(|&known| known == old).unwrap_or_else(|| {
                    met.push(old);
                    met.len() - 1
                });
                *filled = Filled::unbound(filled.ids.0, new as u8);
            }
        }
    }
}

impl PartialEq for PackedClause {
    fn eq(&self, other: &Self) -> bool {
        (self.negated, self.head) == (other.negated, other.head)
            && self.arguments().eq(other.arguments())
    }
}

impl Eq for PackedClause {}

impl Hash for PackedClause {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.head.hash(state);
        self.arguments().for_each(|argument| argument.hash(state));
    }
}

/// A rule as it was applied.
#[derive(Clone, Copy)]
pub struct Applied<'r> {
    scored: Scored<'r>,
    /// For a chain's first rule, its position among the answer's bindings.
    binding: usize,
    /// Whether it comes from the join.
    pub is_derived: bool,
}

impl Applied<'_> {
    /// Its score, times its layer's weight.
    pub fn score(&self) -> f64 {
        self.scored.score
    }

    /// Its `!role`s.
    pub fn excluded(&self) -> Roles {
        self.scored.rule.antecedent.frame.excluded().collect()
    }
}

/// What one rule makes of a clause.
pub struct Successor<'r> {
    /// The conclusion, or in reverse what entails the clause.
    pub clause: PackedClause,
    /// The rule.
    pub applied: Applied<'r>,
    /// The roles that the rule drops, on its way from the clause that entails to the other.
    pub dropped: Roles,
}

/// Which of a clause's successors are wanted. They are ranked best first.
#[derive(Clone, Copy)]
pub struct Selection {
    /// Whether the clause is the one that was asked about.
    pub is_first: bool,
    /// Whether derived rules apply.
    pub with_derived: bool,
    /// The least score of a rule.
    pub min_score: f64,
    /// How many of the best to pass over.
    pub skip: usize,
    /// How many to give after those.
    pub take: usize,
}

/// Applies rules one step at a time, and gathers the answer to a query that follows chains.
pub struct Stepper<'r> {
    matcher: Matcher<'r>,
    layers: Vec<Consulted<'r>>,
    answer: Answer<'r>,
    chain: Vec<Scored<'r>>,
}

impl<'r> Stepper<'r> {
    pub(super) fn new(plan: Plan<'r>) -> Self {
        let (layers, answer) = (plan.layers.clone(), Answer::new(plan.snapshot));
        // A weaker rule may allow a step that a stronger one with the same conclusion does not.
        let plan = Plan { distinct: plan.interpolate, has_words: false, ..plan };
        Stepper { matcher: Matcher::new(plan), layers, answer, chain: Vec::new() }
    }

    /// Starts a new answer. Gives the clause as ids, unless no rule has its head.
    pub fn begin(&mut self, clause: &Clause<'_>) -> Result<Option<PackedClause>> {
        let (answer, vocabulary) = (&mut self.answer, &self.matcher.plan.snapshot.vocabulary);
        answer.clear();
        answer.question.read(clause, vocabulary).map_err(NotationError::from)?;
        answer.question.resolve(vocabulary);
        let filled = (0..answer.question.arguments.len()).map(|position| answer.given(position));
        Ok(answer.question.head.map(|head| PackedClause {
            negated: clause.negated,
            head,
            filled: filled.collect(),
        }))
    }

    /// Passes on some successors of a clause, best first.
    pub fn apply(
        &mut self,
        from: &PackedClause,
        selection: Selection,
        mut visit: impl FnMut(Successor<'r>),
    ) -> Result<()> {
        if from.filled.len() > CLAUSE_ARGUMENTS {
            return Err(Error::Limit(format!(
                "a chain gathers more than the limit of {CLAUSE_ARGUMENTS} arguments"
            )));
        }
        let plan = &mut self.matcher.plan;
        let applies = |consulted: &&Consulted<'_>| {
            selection.with_derived || consulted.layer.kind != LayerKind::Derived
        };
        plan.layers.clear();
        plan.layers.extend(self.layers.iter().filter(applies));
        (plan.min_score, plan.top) =
            (selection.min_score, selection.skip.saturating_add(selection.take));
        let is_reverse = plan.reverse;
        let (found, answer) = (self.matcher.query_packed(from)?, &mut self.answer);
        if selection.is_first {
            answer.passed_over = found.passed_over;
        }
        for entry in found.entries.iter().skip(selection.skip) {
            let mut clause = Self::conclusion(from, found, entry);
            answer.sort(&mut clause.filled);
            let dropped = if is_reverse {
                clause.roles_dropped_in(from)
            } else {
                from.roles_dropped_in(&clause)
            };
            clause.renumber();
            let binding = answer.bindings.len();
            answer.bindings.extend(selection.is_first.then(|| found.bindings[entry.binding]));
            let is_derived = answer.snapshot.layers[entry.scored.layer].kind == LayerKind::Derived;
            visit(Successor {
                clause,
                applied: Applied { scored: entry.scored, binding, is_derived },
                dropped,
            });
        }
        Ok(())
    }

    /// An entry of the answer about `from`, in terms of the clause that was first asked about.
    fn conclusion(from: &PackedClause, found: &Answer<'r>, entry: &Entry<'r>) -> PackedClause {
        let filled =
            found.arguments[entry.arguments.clone()].iter().map(|&filled| match filled.filler {
                Filler::Stored => filled,
                Filler::Given(position) => {
                    Filled { filler: from.filled[usize::from(position)].filler, ..filled }
                }
                // The numbers below this are taken by the variables of `from`.
                Filler::Unbound(number) => {
                    Filled::unbound(filled.ids.0, CLAUSE_ARGUMENTS as u8 + number)
                }
            });
        PackedClause { negated: entry.negated, head: entry.head, filled: filled.collect() }
    }

    /// Passes on the antecedent's head of each underived rule that has this consequent head. Each
    /// takes one from `allowance`; false if that ran out.
    pub fn heads_into(
        &self,
        head: HeadId,
        allowance: &Cell<usize>,
        mut visit: impl FnMut(HeadId),
    ) -> bool {
        let is_allowed = |_, _| allowance.replace(allowance.get().saturating_sub(1)) > 0;
        for Consulted { layer, .. } in
            self.layers.iter().filter(|consulted| consulted.layer.kind != LayerKind::Derived)
        {
            layer.rules_into(head, Tags::any(0), is_allowed, |Located { rule, .. }| {
                visit(rule.antecedent.key.head())
            });
        }
        allowance.get() > 0
    }

    /// Adds a chain's conclusion to the answer, unless it has that already. The rules come last first.
    pub fn conclude(
        &mut self,
        clause: &PackedClause,
        score: f64,
        rules: impl Iterator<Item = Applied<'r>>,
    ) {
        self.chain.clear();
        let Some(first) = rules.inspect(|applied| self.chain.push(applied.scored)).last() else {
            return;
        };
        self.chain.reverse();
        let chain = if self.chain.len() > 1 { &self.chain[..] } else { &[] };
        let first = (Scored { score, ..first.scored }, first.binding);
        self.answer.add_chain(clause.negated, clause.head, &clause.filled, first, chain);
    }

    /// The answer so far.
    pub fn answer(&self) -> &Answer<'r> {
        &self.answer
    }

    /// Gives the buffers up to the answer.
    pub fn into_answer(self) -> Answer<'r> {
        self.answer
    }

    /// Fails if anything read so far, or any word of the answer, is damaged.
    pub fn check(&self) -> Result<()> {
        self.answer.vouch_for_words();
        self.answer.snapshot.intact()
    }

    /// A clause in words.
    pub fn pattern(&self, clause: &PackedClause) -> Pattern<'_> {
        let arguments = clause.filled.iter().map(|filled| {
            let (role, term) = self.answer.argument(filled);
            Argument { role: role.into(), term }
        });
        let head = self.answer.snapshot.vocabulary.text(clause.head);
        Pattern { negated: clause.negated, arguments: arguments.collect(), ..Pattern::new(head) }
    }

    /// A rule in words.
    pub fn step(&self, applied: &Applied<'r>) -> Step<'r> {
        Step::of(&applied.scored, self.answer.snapshot)
    }
}
