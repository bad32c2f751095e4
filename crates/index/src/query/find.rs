//! Listing the rules that meet some conditions.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use entaildb_rule::packed::{HeadId, Id, Key, Marks, PARTITIONS, PackedRule, RoleId, WordId};
use entaildb_rule::{Case, NotationError, Pattern, Result, Rule, Signature};

use super::answer::Scored;
use crate::reverse::{Located, Tags};
use crate::segment::buckets_of;
use crate::{Index, Snapshot, Vocabulary, parallel};

/// Conditions on rules, all of which must hold. Words are plain text, not notation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// The head of the antecedent or of one of its premises, with or without `not`.
    pub head: Option<String>,
    /// Constants that the antecedent has, as role and word.
    pub constants: Vec<(String, String)>,
    /// The whole link signature.
    pub signature: Option<Signature>,
    /// The consequent's head, with or without `not`.
    pub entails: Option<String>,
    /// One layer, in place of all.
    pub layer: Option<String>,
    /// How many rules to give, best first; 0 means all.
    pub top: usize,
}

impl Filter {
    /// Whether a rule with several premises meets the conditions. Those are kept as text, not as ids.
    fn admits(&self, rule: &Rule<'_>, case: Case) -> bool {
        let is = |typed: &str, stored: &str| case.spell(typed).is_ok_and(|word| word == stored);
        let are = |typed: (&str, &str), stored: (&str, &str)| {
            is(typed.0, stored.0) && is(typed.1, stored.1)
        };
        let (premises, links) = (|| rule.antecedent().premises(), Signature::of(rule));
        let has_constant = |(role, word): &(String, String)| {
            premises().flat_map(Pattern::constants).any(|own| are((role, word), own))
        };
        self.head.iter().all(|head| premises().any(|premise| is(head, &premise.head)))
            && self.constants.iter().all(has_constant)
            && self.entails.iter().all(|head| is(head, &rule.consequent().head))
            && self.signature.iter().all(|wanted| {
                wanted.pairs().count() == links.pairs().count()
                    && wanted.pairs().all(|pair| links.pairs().any(|own| are(pair, own)))
            })
    }
}

/// A visible rule that met a [`Filter`].
#[derive(Clone, Copy)]
pub struct Found<'r> {
    pub(super) snapshot: &'r Snapshot,
    pub(super) scored: Scored<'r>,
}

impl<'r> Found<'r> {
    /// The rule's words.
    pub fn rule(&self) -> Result<Rule<'r>> {
        let rule = self.snapshot.vocabulary.rule(self.scored.rule);
        self.snapshot.intact().map(|()| rule)
    }

    /// The rule's layer.
    pub fn layer(&self) -> &'r str {
        &self.snapshot.manifest.layers[self.scored.layer].name
    }

    /// The rule's count, or 0 in an imported layer, which has only scores.
    pub fn count(&self) -> u64 {
        self.snapshot.layers[self.scored.layer].if_counted(self.scored.count)
    }

    /// The rule's score, times its layer's weight.
    pub fn score(&self) -> f64 {
        self.scored.score
    }
}

/// A filter in ids.
#[doc(hidden)]
pub struct Conditions {
    pub head: Option<HeadId>,
    pub constants: Vec<(RoleId, WordId)>,
    pub links: Option<Vec<(RoleId, RoleId)>>,
    pub entails: Option<HeadId>,
}

/// Sorted buckets, outside which no rule of a layer meets the conditions.
pub type BucketSet = Vec<u16>;

impl Conditions {
    fn new(filter: &Filter, vocabulary: &Vocabulary) -> Result<Self, NotationError> {
        // An unknown word gets an id that no rule has.
        fn id<I: Id>(vocabulary: &Vocabulary, text: &str) -> Result<I, NotationError> {
            Ok(vocabulary.id(&vocabulary.case.spell(text)?).unwrap_or(I::new(u32::MAX)))
        }
        fn pairs<'a, A: Id, B: Id>(
            vocabulary: &Vocabulary,
            texts: impl Iterator<Item = (&'a str, &'a str)>,
        ) -> Result<Vec<(A, B)>, NotationError> {
            texts.map(|(a, b)| Ok((id(vocabulary, a)?, id(vocabulary, b)?))).collect()
        }
        let head =
            |text: &Option<String>| text.as_ref().map(|text| id(vocabulary, text)).transpose();
        Ok(Conditions {
            head: head(&filter.head)?,
            constants: pairs(
                vocabulary,
                filter.constants.iter().map(|(role, word)| (&**role, &**word)),
            )?,
            links: filter.signature.as_ref().map(|it| pairs(vocabulary, it.pairs())).transpose()?,
            entails: head(&filter.entails)?,
        })
    }

    #[inline]
    fn admit_group(&self, key: Key<'_>) -> bool {
        self.head.is_none_or(|head| key.head() == head)
            && self.constants.iter().all(|&wanted| key.constants().any(|it| it == wanted))
    }

    #[inline]
    fn admit_rule(&self, rule: PackedRule<'_>) -> bool {
        self.entails.is_none_or(|head| rule.consequent.key.head() == head)
            && self.links.as_ref().is_none_or(|links| {
                let (mut found, mut wanted) = (0, 0);
                rule.for_each_link(|from, to| {
                    (found, wanted) = (found + 1, wanted + usize::from(links.contains(&(from, to))))
                });
                (found, wanted) == (links.len(), links.len())
            })
    }
}

/// Keeps the best rules that it is offered.
struct Best<'a, 'r> {
    snapshot: &'r Snapshot,
    top: usize,
    /// The bits of a score that `top` rules are known to reach, shared by all threads.
    floor: &'a AtomicU64,
    rules: Vec<Scored<'r>>,
}

impl<'r> Best<'_, 'r> {
    #[inline]
    fn could_keep(&self, score: f64) -> bool {
        score >= f64::from_bits(self.floor.load(Relaxed))
    }

    #[inline]
    fn offer(&mut self, scored: Scored<'r>) {
        if self.could_keep(scored.score) {
            self.rules.push(scored);
            if self.rules.len() / 2 > self.top {
                self.settle();
            }
        }
    }

    fn settle(&mut self) {
        self.rules.sort_by(|a, b| a.order(b, &self.snapshot.vocabulary));
        self.rules.truncate(self.top);
        if let Some(last) = self.rules.get(self.top - 1) {
            self.floor.fetch_max(last.score.to_bits(), Relaxed);
        }
    }
}

/// Past this many buckets, following the reverse map is faster than reading them.
const BUCKETS_WORTH_READING: usize = 256;

impl Index {
    /// The visible rules that meet all of a filter's conditions, best first, from the index alone.
    pub fn find(&self, filter: &Filter) -> Result<Vec<Found<'_>>> {
        self.find_within(filter, |_, _| Ok(None))
    }

    /// `narrow` may give the buckets to read for the layer at a position.
    #[doc(hidden)]
    pub fn find_within(
        &self,
        filter: &Filter,
        mut narrow: impl FnMut(&Conditions, usize) -> Result<Option<BucketSet>>,
    ) -> Result<Vec<Found<'_>>> {
        let snapshot = &*self.snapshot;
        let conditions = Conditions::new(filter, &snapshot.vocabulary)?;
        let only = filter.layer.as_ref().map(|name| snapshot.layer_named(name)).transpose()?;
        let floor = AtomicU64::new(0);
        let top = if filter.top == 0 { usize::MAX } else { filter.top };
        let empty = || Best { snapshot, top, floor: &floor, rules: Vec::new() };
        let mut best = empty();
        for position in only.map_or(0..snapshot.layers.len(), |only| only..only + 1) {
            let weight = self.settings().weight(&snapshot.manifest.layers[position].name);
            let search = Search { snapshot, filter, conditions: &conditions, position, weight };
            // Only counted rules have postings, and those do not reach inside several premises.
            let has_postings =
                !snapshot.layers[position].kind.is_imported() && !snapshot.manifest.has_premises;
            let buckets = if has_postings { narrow(&conditions, position)? } else { None };
            let are_few = buckets.as_ref().is_some_and(|it| it.len() <= BUCKETS_WORTH_READING);
            if let Some(head) = conditions.entails.filter(|_| !are_few) {
                search.follow_reverse_map(head, &mut best);
                continue;
            }
            let parts = parallel::map(parallel::cores(), PARTITIONS, |_: &mut (), partition| {
                let mut best = empty();
                ranges(buckets.as_deref(), partition)
                    .into_iter()
                    .for_each(|it| search.read(it, &mut best));
                best.settle();
                Ok(best.rules)
            })?;
            best.rules.extend(parts.into_iter().flatten());
        }
        best.settle();
        snapshot.intact()?;
        Ok(best.rules.into_iter().map(|scored| Found { snapshot, scored }).collect())
    }
}

/// The runs of wanted buckets in a partition.
fn ranges(wanted: Option<&[u16]>, partition: usize) -> Vec<Range<usize>> {
    let all = buckets_of(partition);
    let Some(wanted) = wanted else { return vec![all] };
    let from = |start: usize| wanted.partition_point(|&bucket| usize::from(bucket) < start);
    let runs = wanted[from(all.start)..from(all.end)].chunk_by(|&a, &b| a + 1 == b);
    runs.map(|run| usize::from(run[0])..usize::from(run[0]) + run.len()).collect()
}

struct Search<'a, 'r> {
    snapshot: &'r Snapshot,
    filter: &'a Filter,
    conditions: &'a Conditions,
    position: usize,
    weight: f64,
}

impl<'r> Search<'_, 'r> {
    #[inline]
    fn score(&self, count: u64, total: u128) -> f64 {
        self.weight
            * (count as f64 / self.snapshot.divisor(&self.snapshot.layers[self.position], total))
    }

    #[inline]
    fn admit_group(&self, key: Key<'_>) -> bool {
        let Snapshot { manifest, vocabulary, .. } = self.snapshot;
        self.conditions.admit_group(key)
            || (manifest.has_premises && vocabulary.premises(key.head()).is_some())
    }

    #[inline]
    fn consider(&self, rule: PackedRule<'r>, count: u64, total: u128, best: &mut Best<'_, 'r>) {
        let vocabulary = &self.snapshot.vocabulary;
        let is_admitted = match rule.antecedent.frame.marks().contains(Marks::PREMISES) {
            true => self.filter.admits(&vocabulary.rule(rule), vocabulary.case),
            false => self.conditions.admit_rule(rule),
        };
        if is_admitted {
            best.offer(Scored {
                rule,
                count,
                total,
                layer: self.position,
                score: self.score(count, total),
            });
        }
    }

    fn read(&self, buckets: Range<usize>, best: &mut Best<'_, 'r>) {
        let layer = &self.snapshot.layers[self.position];
        layer.for_each_group(buckets, |group| {
            if self.admit_group(group.key()) {
                let (total, floor) = (group.total(), f64::from_bits(best.floor.load(Relaxed)));
                let reaches = |count| self.score(count, total) >= floor;
                if reaches(u64::try_from(total).unwrap_or(u64::MAX)) {
                    group.for_each_while(
                        |member| layer.admits(group.key(), member, 0) && reaches(member.count),
                        |member| self.consider(member.rule(group.key()), member.count, total, best),
                    );
                }
            }
        });
    }

    fn follow_reverse_map(&self, head: HeadId, best: &mut Best<'_, 'r>) {
        let layer = &self.snapshot.layers[self.position];
        layer.rules_into(
            head,
            Tags::any(0),
            |_, _| true,
            |Located { rule, count, total, .. }| {
                if self.admit_group(rule.antecedent.key) && layer.visibility.shows(count, rule) {
                    self.consider(rule, count, total, best);
                }
            },
        );
    }
}
