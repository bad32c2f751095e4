//! Merging ranked lists of rules, and reading no further than the answer needs.

mod backward;

use entaildb_rule::limits::{EXTRA_BINDINGS, EXTRA_BINDINGS_A_RULE};
use entaildb_rule::{Error, Result};

use super::answer::{Answer, Scored};
use super::bind::Bindings;
use super::catalogue::Catalogue;
use super::options::Plan;
use super::probe::Prober;
use super::question::ArgumentSet;
use crate::group::{List, Member};

/// The best rule that is left in a list.
struct Front<'r> {
    scored: Scored<'r>,
    rest: List<'r>,
    divisor: f64,
    constants: ArgumentSet,
    may_be_outdated: bool,
    /// The clause's argument that the first variable takes. Arguments are in the order of their
    /// roles, so this settles most ties within a group without reading a word.
    first_argument: u8,
}

#[derive(Default)]
pub(super) struct Ranker<'r> {
    fronts: Vec<Front<'r>>,
    /// Positions in `fronts` as a binary heap, best first.
    heap: Vec<u32>,
    bindings: Bindings,
    catalogue: Catalogue,
}

impl<'r> Ranker<'r> {
    /// Fills in the answer to the question that it holds.
    pub fn rank(
        &mut self,
        plan: &Plan<'r>,
        prober: &Prober<'r>,
        answer: &mut Answer<'r>,
    ) -> Result<()> {
        let merged = match answer.question.head.filter(|_| plan.reverse) {
            Some(head) => self.rank_reverse(plan, head, answer),
            None => {
                self.clear(answer);
                self.gather_forward(plan, prober, answer);
                self.merge(plan, answer, |front, _, answer| front.advance(plan, answer))
            }
        };
        if plan.interpolate {
            answer.interpolate(plan);
        }
        answer.vouch_for_words();
        plan.snapshot.intact().and(merged)
    }

    #[inline(always)]
    fn clear(&mut self, answer: &mut Answer<'r>) {
        answer.clear();
        self.fronts.clear();
    }

    fn gather_forward(&mut self, plan: &Plan<'r>, prober: &Prober<'r>, answer: &mut Answer<'r>) {
        for run in &prober.runs {
            let hit = &prober.hits[run.hit];
            for rest in run.lists {
                let question = &answer.question;
                let Some(left_over) = self.bindings.fit(question, rest.frame, hit.constants) else {
                    continue;
                };
                let takes_nothing = left_over == question.arguments.len();
                let must_be_whole =
                    plan.exact || ((question.negated || takes_nothing) && !rest.frame.carries());
                if (left_over > 0 && must_be_whole)
                    || (rest.frame.has_marks() && question.is_excluded_by(rest.frame))
                {
                    continue;
                }
                let rule = Member { frame: rest.frame, ..Member::<u64>::default() }.rule(hit.key);
                let mut front = Front {
                    scored: Scored {
                        rule,
                        count: 0,
                        total: hit.total,
                        layer: hit.layer,
                        score: 0.0,
                    },
                    rest: List { rules: rest.rules.verified_if_short(), ..rest },
                    divisor: plan.snapshot.divisor(plan.layers[hit.layer].layer, hit.total),
                    constants: hit.constants,
                    may_be_outdated: run.may_be_outdated,
                    first_argument: if rest.frame.start().is_some() {
                        self.bindings.first_argument + 1
                    } else {
                        0
                    },
                };
                if front.advance(plan, answer) {
                    self.fronts.push(front);
                }
            }
        }
    }

    /// `advance` moves a front, which it gets with its position, to its next rule, if there is one.
    #[inline(always)]
    fn merge(
        &mut self,
        plan: &Plan<'r>,
        answer: &mut Answer<'r>,
        mut advance: impl FnMut(&mut Front<'r>, usize, &mut Answer<'r>) -> bool,
    ) -> Result<()> {
        let wanted = if plan.interpolate { usize::MAX } else { plan.top };
        self.heap.clear();
        self.heap.extend(0..self.fronts.len() as u32);
        (0..self.heap.len() / 2).rev().for_each(|at| self.sift_down(plan, at));
        let (mut allowance, mut fitted) = (EXTRA_BINDINGS, None);
        while let Some(&best) = self.heap.first() {
            let front = &mut self.fronts[best as usize];
            allowance += EXTRA_BINDINGS_A_RULE;
            let rule = front.scored.rule;
            let (matched, produced) = if plan.reverse {
                (rule.consequent, rule.antecedent)
            } else {
                (rule.antecedent, rule.consequent)
            };
            if !(front.may_be_outdated && front.is_outdated(plan)) {
                // Going forward, a list's rules share their antecedent, and so their bindings.
                if fitted.replace(best) != Some(best) || plan.reverse {
                    self.bindings.fit(&answer.question, matched.frame, front.constants);
                    answer.bind(&self.bindings);
                }
                loop {
                    answer.offer(plan, &front.scored, [matched, produced], &self.bindings);
                    if answer.len() == wanted {
                        return Ok(());
                    }
                    if !self.bindings.advance(produced.frame) {
                        break;
                    }
                    allowance = allowance.checked_sub(1).ok_or_else(too_many_bindings)?;
                    answer.bind(&self.bindings);
                    fitted = None;
                }
            }
            if !advance(front, best as usize, answer) {
                self.heap.swap_remove(0);
            }
            self.sift_down(plan, 0);
        }
        Ok(())
    }

    #[inline(always)]
    fn sift_down(&mut self, plan: &Plan<'r>, mut at: usize) {
        let Ranker { heap, fronts, .. } = self;
        let precedes = |a: u32, b: u32| fronts[a as usize].precedes(&fronts[b as usize], plan);
        while let Some(&left) = heap.get(2 * at + 1) {
            let right_is_better = heap.get(2 * at + 2).is_some_and(|&right| precedes(right, left));
            let child = 2 * at + 1 + usize::from(right_is_better);
            if !precedes(heap[child], heap[at]) {
                return;
            }
            heap.swap(at, child);
            at = child;
        }
    }
}

impl<'r> Front<'r> {
    #[inline(always)]
    fn precedes(&self, other: &Self, plan: &Plan<'r>) -> bool {
        if self.scored.score != other.scored.score {
            self.scored.score > other.scored.score
        } else if self.constants == other.constants && self.first_argument != other.first_argument {
            self.first_argument < other.first_argument
        } else {
            self.scored.order(&other.scored, &plan.snapshot.vocabulary).is_lt()
        }
    }

    /// Moves to the list's next rule. False if no other can be in the answer.
    #[inline(always)]
    fn advance(&mut self, plan: &Plan<'r>, answer: &mut Answer<'r>) -> bool {
        let Some(member) = self.rest.next() else { return false };
        self.scored.rule.consequent = member.consequent;
        // Counts in a list mostly repeat, and then so does all that follows from them.
        let is_repeat = std::mem::replace(&mut self.scored.count, member.count) == member.count;
        (is_repeat && plan.layers[self.scored.layer].layer.visibility.always_shows(member.count))
            || self.score(plan, answer)
    }

    /// Scores the rule, or notes why it is passed over.
    #[inline(always)]
    fn score(&mut self, plan: &Plan<'r>, answer: &mut Answer<'r>) -> bool {
        let Scored { rule, count, layer, .. } = self.scored;
        let consulted = &plan.layers[layer];
        let visibility = &consulted.layer.visibility;
        if !visibility.shows(count, rule) {
            if count > 0 && !(self.may_be_outdated && self.is_outdated(plan)) {
                let is_blocked = visibility.blocks(rule);
                answer.passed_over.blocked |= is_blocked;
                answer.passed_over.hidden |= !is_blocked;
            }
            return false;
        }
        self.scored.score = consulted.score(count, self.divisor);
        let enough = count >= consulted.layer.if_counted(plan.min_count)
            && (plan.interpolate || self.scored.score >= plan.min_score);
        answer.passed_over.weak |= !enough;
        enough
    }

    fn is_outdated(&self, plan: &Plan<'r>) -> bool {
        let Scored { rule, layer, .. } = self.scored;
        let overlay = plan.layers[layer].layer.overlay.as_ref();
        overlay.is_some_and(|overlay| overlay.count(rule, rule.antecedent.key.hash()).is_some())
    }
}

#[cold]
fn too_many_bindings() -> Error {
    Error::Limit(format!(
        "the clause repeats roles so often that its rules bind in more than the limit of \
         {EXTRA_BINDINGS} extra ways; ask for the top few, without interpolation"
    ))
}
