//! Gathering the rules that conclude a clause: by a scan of the reverse map, or from the catalogue.

use std::ops::Range;

use entaildb_rule::Result;
use entaildb_rule::packed::{HeadId, Key, Marks, PackedPattern};

use super::{Front, Ranker};
use crate::group::List;
use crate::query::answer::{Answer, Scored};
use crate::query::bind::Bindings;
use crate::query::catalogue::{Catalogue, Form};
use crate::query::options::Plan;
use crate::query::question::{ArgumentSet, Question};
use crate::reverse::{Located, Outline, Tags};

/// With more, the consequents are too many to list, and nearly all 64 tags would be wanted anyway.
const MOST_OUTLINED_ARGUMENTS: usize = 7;

impl<'r> Ranker<'r> {
    #[inline(never)]
    pub(super) fn rank_reverse(
        &mut self,
        plan: &Plan<'r>,
        head: HeadId,
        answer: &mut Answer<'r>,
    ) -> Result<()> {
        let can_be_listed = answer.question.arguments.len() <= MOST_OUTLINED_ARGUMENTS;
        if can_be_listed && let Some(entries) = self.catalogue.entries_of(plan, head) {
            return self.rank_sorted(plan, head, &entries, answer);
        }
        // Most rules were seen once, and the reverse map can skip those unread. They matter only
        // if the others fail to fill the answer with scores that they cannot reach.
        if !plan.interpolate && plan.top < usize::MAX && plan.min_count < 2 {
            let weight = plan.layers.iter().map(|it| it.weight).fold(0.0, f64::max);
            let seen_once = weight * (1.0 / plan.snapshot.manifest.settings.divisor(1));
            let is_settled = self.rank_scanned(plan, head, 2, answer).is_ok()
                && answer.iter().filter(|it| it.score() > seen_once).count() == plan.top;
            if is_settled {
                return Ok(());
            }
        }
        self.rank_scanned(plan, head, plan.min_count, answer)
    }

    fn rank_scanned(
        &mut self,
        plan: &Plan<'r>,
        head: HeadId,
        min_count: u64,
        answer: &mut Answer<'r>,
    ) -> Result<()> {
        self.clear(answer);
        let question = std::mem::take(&mut answer.question);
        let outlines = reverse_outlines(&question, head);
        for (layer, consulted) in plan.layers.iter().enumerate() {
            let wanted = outlines.seen_at_least(consulted.layer.if_counted(min_count));
            let accept = |consequent, _| constants_if_whole(plan, &question, consequent).is_some();
            consulted.layer.rules_into(head, wanted, accept, |found| {
                let front = Front::of_one(plan, &question, found, layer);
                self.fronts
                    .extend(front.and_then(|mut front| front.score(plan, answer).then_some(front)));
            });
        }
        answer.question = question;
        self.merge(plan, answer, |_, _, _| false)
    }

    fn rank_sorted(
        &mut self,
        plan: &Plan<'r>,
        head: HeadId,
        entries: &Range<usize>,
        answer: &mut Answer<'r>,
    ) -> Result<()> {
        self.clear(answer);
        let (question, mut forms) = (&answer.question, vec![Form::CARRYING]);
        for_each_consequent(question, head, |key, variables| {
            forms.push(Form::new(key, question.ids(variables).map(|(role, _)| role)))
        });
        forms.sort_unstable();
        forms.dedup();
        let catalogue = std::mem::take(&mut self.catalogue);
        let mut runs: Vec<_> =
            forms.into_iter().map(|form| catalogue.run(plan, entries, form)).collect();
        runs.retain_mut(|run| {
            Front::next_of(plan, &catalogue, run, answer)
                .map(|front| self.fronts.push(front))
                .is_some()
        });
        let merged = self.merge(plan, answer, |front, position, answer| {
            Front::next_of(plan, &catalogue, &mut runs[position], answer)
                .map(|next| *front = next)
                .is_some()
        });
        self.catalogue = catalogue;
        merged
    }
}

impl<'r> Front<'r> {
    /// Of a single rule that is not scored yet, if it concludes just what is asked.
    fn of_one(
        plan: &Plan<'r>,
        question: &Question,
        Located { rule, count, total, .. }: Located<'r>,
        layer: usize,
    ) -> Option<Self> {
        // Several premises need facts, and are no clause.
        let is_clause = !rule.antecedent.frame.marks().contains(Marks::PREMISES);
        Some(Front {
            scored: Scored { rule, count, total, layer, score: 0.0 },
            rest: List::default(),
            divisor: plan.snapshot.divisor(plan.layers[layer].layer, total),
            constants: constants_if_whole(plan, question, rule.consequent).filter(|_| is_clause)?,
            may_be_outdated: false,
            first_argument: 0,
        })
    }

    /// Of the next rule in a run of the catalogue that can be in the answer.
    fn next_of(
        plan: &Plan<'r>,
        catalogue: &Catalogue,
        run: &mut Range<usize>,
        answer: &mut Answer<'r>,
    ) -> Option<Self> {
        run.find_map(|entry| {
            let (found, layer) = catalogue.rule(plan, entry)?;
            let mut front = Front::of_one(plan, &answer.question, found, layer)?;
            front.score(plan, answer).then_some(front)
        })
    }
}

/// Each argument is a constant or a variable. `visit` gets the key, and the arguments that are variables.
fn for_each_consequent(
    question: &Question,
    head: HeadId,
    mut visit: impl FnMut(Key<'_>, ArgumentSet),
) {
    let key = &mut Vec::new();
    for constants in (0..=question.all()).filter(|set| set & !question.known == 0) {
        key.clear();
        Key::write(key, question.negated, head, question.ids(constants));
        visit(Key(key), question.all() & !constants);
    }
}

/// The tags of those consequents.
fn reverse_outlines(question: &Question, head: HeadId) -> Tags {
    if question.arguments.len() > MOST_OUTLINED_ARGUMENTS {
        return Tags::any(0);
    }
    let mut outlines = vec![Outline::CARRYING];
    for_each_consequent(question, head, |key, variables| {
        let mut variables = question.ids(variables);
        outlines.push(Outline::new(
            key,
            variables.next().map(|(role, _)| (role, variables.next().is_some())),
        ));
    });
    Tags::of(outlines, 0)
}

/// The arguments that a consequent has as constants, if it accounts for the whole clause.
fn constants_if_whole(
    plan: &Plan<'_>,
    question: &Question,
    consequent: PackedPattern<'_>,
) -> Option<ArgumentSet> {
    let (negated, _, constants) = consequent.key.parts();
    let constants = question.locate(constants).filter(|_| negated == question.negated)?;
    let left_over = Bindings::default().fit(question, consequent.frame, constants)?;
    (left_over == 0 || (consequent.frame.carries() && !plan.exact)).then_some(constants)
}
