//! Merging ranked lists of rules, and reading no further than the answer needs.

use entaildb_rule::limits::{EXTRA_BINDINGS, EXTRA_BINDINGS_A_RULE};
use entaildb_rule::packed::{HeadId, Key, Marks, PackedPattern};
use entaildb_rule::{Error, Result};

use super::answer::{Answer, Scored};
use super::bind::Bindings;
use super::options::Plan;
use super::probe::Prober;
use super::question::{ArgumentSet, Question};
use crate::group::{List, Member};
use crate::reverse::{Outline, Tags};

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
}

impl<'r> Ranker<'r> {
    /// Fills in the answer to the question that it holds.
    pub fn rank(
        &mut self,
        plan: &Plan<'r>,
        prober: &Prober<'r>,
        answer: &mut Answer<'r>,
    ) -> Result<()> {
        let mut attempt = |answer: &mut Answer<'r>, min_count| {
            answer.clear();
            self.fronts.clear();
            match answer.question.head {
                Some(head) if plan.reverse => self.gather_reverse(plan, head, min_count, answer),
                _ => self.gather_forward(plan, prober, answer),
            }
            self.merge(plan, answer)
        };
        // Most rules were seen once, and the reverse map can skip those unread. They matter only
        // if the others fail to fill the answer with scores that they cannot reach.
        let is_settled =
            plan.reverse && !plan.interpolate && plan.top < usize::MAX && plan.min_count < 2 && {
                let weight = plan.layers.iter().map(|it| it.weight).fold(0.0, f64::max);
                let seen_once = weight * (1.0 / plan.snapshot.manifest.settings.divisor(1));
                attempt(answer, 2).is_ok()
                    && answer.iter().filter(|it| it.score() > seen_once).count() == plan.top
            };
        let merged = if is_settled { Ok(()) } else { attempt(answer, plan.min_count) };
        if plan.interpolate {
            answer.interpolate(plan);
        }
        answer.vouch_for_words();
        plan.snapshot.intact().and(merged)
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

    fn gather_reverse(
        &mut self,
        plan: &Plan<'r>,
        head: HeadId,
        min_count: u64,
        answer: &mut Answer<'r>,
    ) {
        let question = std::mem::take(&mut answer.question);
        let constants_if_whole = |consequent: PackedPattern<'_>| {
            let (negated, _, constants) = consequent.key.parts();
            let constants = question.locate(constants).filter(|_| negated == question.negated)?;
            let left_over = Bindings::default().fit(&question, consequent.frame, constants)?;
            (left_over == 0 || (consequent.frame.carries() && !plan.exact)).then_some(constants)
        };
        let outlines = reverse_outlines(&question, head);
        for (layer, consulted) in plan.layers.iter().enumerate() {
            let wanted = outlines.seen_at_least(consulted.layer.if_counted(min_count));
            let accept = |consequent, _| constants_if_whole(consequent).is_some();
            consulted.layer.rules_into(head, wanted, accept, |rule, count, total| {
                // Several premises need facts, and are no clause.
                if rule.antecedent.frame.marks().contains(Marks::PREMISES) {
                    return;
                }
                let mut front = Front {
                    scored: Scored { rule, count, total, layer, score: 0.0 },
                    rest: List::default(),
                    divisor: plan.snapshot.divisor(consulted.layer, total),
                    constants: constants_if_whole(rule.consequent).unwrap_or(0),
                    may_be_outdated: false,
                    first_argument: 0,
                };
                if front.score(plan, answer) {
                    self.fronts.push(front);
                }
            });
        }
        answer.question = question;
    }

    fn merge(&mut self, plan: &Plan<'r>, answer: &mut Answer<'r>) -> Result<()> {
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
                // A list's rules share their antecedent, and so their bindings.
                if fitted.replace(best) != Some(best) {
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
            if !front.advance(plan, answer) {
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
        self.scored.score = consulted.weight * (count as i64 as f64 / self.divisor);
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

/// The tags of the consequents that could match: each argument is a constant or a variable.
fn reverse_outlines(question: &Question, head: HeadId) -> Tags {
    // With more, nearly all 64 tags would be wanted anyway.
    const MOST_OUTLINED_ARGUMENTS: usize = 7;
    if question.arguments.len() > MOST_OUTLINED_ARGUMENTS {
        return Tags::any(0);
    }
    let mut key = Vec::new();
    let outlines = (0..=question.all()).filter(|set| set & !question.known == 0).map(|constants| {
        key.clear();
        Key::write(&mut key, question.negated, head, question.ids(constants));
        let mut variables = question.ids(question.all() & !constants);
        Outline::new(
            Key(&key),
            variables.next().map(|(role, _)| (role, variables.next().is_some())),
        )
    });
    Tags::of(outlines.chain([Outline::CARRYING]), 0)
}

#[cold]
fn too_many_bindings() -> Error {
    Error::Limit(format!(
        "the clause repeats roles so often that its rules bind in more than the limit of \
         {EXTRA_BINDINGS} extra ways; ask for the top few, without interpolation"
    ))
}
