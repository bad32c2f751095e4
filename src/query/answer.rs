//! The distinct conclusions of a query, borrowed from the index.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

use hashbrown::HashTable;

use super::bind::Bindings;
use super::options::Plan;
use super::question::Question;
use crate::index::vocabulary::as_text;
use crate::index::{Snapshot, Vocabulary};
use crate::rule::packed::{HeadId, PackedPattern, PackedRule, RoleId, WordId, mix};
use crate::rule::relabel::Numbering;
use crate::rule::{Argument, Pattern, Term, write_pattern};

/// A rule with its score.
#[derive(Clone, Copy)]
pub(super) struct Scored<'r> {
    pub rule: PackedRule<'r>,
    pub count: u64,
    pub total: u128,
    pub layer: usize,
    pub score: f64,
}

impl Scored<'_> {
    /// Best first.
    #[inline(always)]
    pub fn order(&self, other: &Self, vocabulary: &Vocabulary) -> Ordering {
        other.score.total_cmp(&self.score).then_with(|| {
            (vocabulary.compare_rules(self.rule, other.rule))
                .then(self.layer.cmp(&other.layer))
                .then(other.count.cmp(&self.count))
        })
    }
}

#[derive(Clone, Copy)]
enum Filler<'r> {
    Stored(&'r [u8]),
    /// The word at this position of the clause.
    Given(u8),
    Unbound(u8),
}

#[derive(Clone, Copy)]
struct Filled<'r> {
    ids: (RoleId, WordId),
    role: &'r [u8],
    filler: Filler<'r>,
}

pub(super) struct Entry<'r> {
    /// Its layer is a position among the store's.
    pub scored: Scored<'r>,
    hash: u64,
    negated: bool,
    head_id: HeadId,
    head: &'r [u8],
    arguments: Range<usize>,
    pub bound: u32,
    pub chosen: [u8; crate::limits::PATTERN_ARGUMENTS],
}

/// The conclusions of one query, best first.
pub struct Answer<'r> {
    pub(super) snapshot: &'r Snapshot,
    pub(super) question: Question,
    entries: Vec<Entry<'r>>,
    arguments: Vec<Filled<'r>>,
    /// Positions in `entries`, kept only once there are too many to scan.
    seen: HashTable<usize>,
    /// When interpolating, each entry's best score in each layer consulted.
    by_layer: Vec<f64>,
    pub(super) met_hidden: bool,
    pub(super) met_weak: bool,
}

const SCANNED_ENTRIES: usize = 16;

impl<'r> Answer<'r> {
    /// The number of conclusions.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether nothing follows. [`Answer::hint`] may say why.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The conclusions, best first.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Conclusion<'_>> {
        self.entries.iter().map(|entry| Conclusion { answer: self, entry })
    }

    pub(super) fn new(snapshot: &'r Snapshot) -> Self {
        Answer {
            snapshot,
            question: Question::default(),
            entries: Vec::new(),
            arguments: Vec::new(),
            seen: HashTable::new(),
            by_layer: Vec::new(),
            met_hidden: false,
            met_weak: false,
        }
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.arguments.clear();
        self.seen.clear();
        self.by_layer.clear();
        (self.met_hidden, self.met_weak) = (false, false);
    }

    /// Adds the conclusion that a rule gives, unless a better rule gave it already.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        plan: &Plan<'r>,
        scored: &Scored<'r>,
        produced: PackedPattern<'r>,
        bindings: &Bindings,
    ) {
        let start = self.arguments.len();
        let (negated, head_id) = self.fill(produced, bindings);
        let ids =
            self.arguments[start..].iter().map(|it| mix(it.ids.0.0.into(), it.ids.1.0.into()));
        let hash = ids.fold(mix(negated.into(), head_id.0.into()), u64::wrapping_add);
        let found = self.find(hash, negated, head_id, start);
        if plan.interpolate {
            let layers = plan.layers.len();
            self.by_layer.resize((self.entries.len() + 1) * layers, 0.0);
            let best =
                &mut self.by_layer[found.unwrap_or(self.entries.len()) * layers + scored.layer];
            *best = best.max(scored.score);
        }
        if found.is_some() {
            return self.arguments.truncate(start);
        }
        let vocabulary = &self.snapshot.vocabulary;
        for filled in &mut self.arguments[start..] {
            filled.role = vocabulary.bytes(filled.ids.0);
            if let Filler::Stored(word) = &mut filled.filler {
                *word = vocabulary.bytes(filled.ids.1);
            }
        }
        self.entries.push(Entry {
            scored: Scored { layer: plan.layers[scored.layer].position, ..*scored },
            hash,
            negated,
            head_id,
            head: vocabulary.bytes(head_id),
            arguments: start..self.arguments.len(),
            bound: bindings.bound,
            chosen: bindings.chosen,
        });
    }

    /// Appends a pattern's arguments with its variables filled in, as ids.
    #[inline(always)]
    fn fill(&mut self, pattern: PackedPattern<'r>, bindings: &Bindings) -> (bool, HeadId) {
        let start = self.arguments.len();
        let mut unbound = None::<Numbering>;
        for (role, variable) in pattern.frame {
            let (word, filler) = if bindings.bound >> variable & 1 == 1 {
                let position = bindings.chosen[usize::from(variable)];
                (self.question.arguments[usize::from(position)].word, Filler::Given(position))
            } else {
                // An id that neither a stored word nor a word of the clause has.
                let number = unbound.get_or_insert_default().assign(variable);
                (WordId((1 << 31) + u32::from(number)), Filler::Unbound(number))
            };
            self.arguments.push(Filled { ids: (role, word), role: &[], filler });
        }
        let variables = start..self.arguments.len();
        let (negated, head, constants) = pattern.key.parts();
        for ids in constants {
            if self.arguments[variables.clone()].iter().all(|filled| filled.ids != ids) {
                self.arguments.push(Filled { ids, role: &[], filler: Filler::Stored(&[]) });
            }
        }
        (negated, head)
    }

    /// The entry that equals the conclusion whose arguments start at `start`.
    #[inline(always)]
    fn find(&mut self, hash: u64, negated: bool, head: HeadId, start: usize) -> Option<usize> {
        let Answer { entries, arguments, seen, .. } = self;
        let is_same = |entry: &Entry<'_>| {
            entry.hash == hash && (entry.negated, entry.head_id) == (negated, head) && {
                let (old, new) = (&arguments[entry.arguments.clone()], &arguments[start..]);
                old.len() == new.len()
                    && new.iter().all(|new| old.iter().any(|old| old.ids == new.ids))
            }
        };
        if entries.len() <= SCANNED_ENTRIES {
            return entries.iter().position(is_same);
        }
        for position in seen.len()..entries.len() {
            seen.insert_unique(entries[position].hash, position, |&it| entries[it].hash);
        }
        seen.find(hash, |&it| is_same(&entries[it])).copied()
    }

    /// Replaces the scores of a complete answer by the weighted means.
    pub(super) fn interpolate(&mut self, plan: &Plan<'r>) {
        let weights: f64 = plan.layers.iter().map(|it| it.weight).sum();
        for (entry, scores) in
            self.entries.iter_mut().zip(self.by_layer.chunks(plan.layers.len().max(1)))
        {
            entry.scored.score = scores.iter().sum::<f64>() / weights;
        }
        self.met_weak |= !self.entries.is_empty();
        self.entries.retain(|entry| entry.scored.score >= plan.min_score);
        self.entries.sort_by(|a, b| b.scored.score.total_cmp(&a.scored.score));
        self.entries.truncate(plan.top);
    }
}

impl fmt::Debug for Answer<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}

/// A rule's other side with its variables filled in. It displays in notation.
#[derive(Clone, Copy)]
pub struct Conclusion<'a> {
    pub(super) answer: &'a Answer<'a>,
    pub(super) entry: &'a Entry<'a>,
}

impl<'a> Conclusion<'a> {
    /// The highest weight × score among the rules that give it, or the interpolated score.
    #[inline]
    pub fn score(self) -> f64 {
        self.entry.scored.score
    }

    /// The layer of the best of those rules.
    #[inline]
    pub fn layer(self) -> &'a str {
        &self.answer.snapshot.manifest.layers[self.entry.scored.layer].name
    }

    /// That rule's count.
    #[inline]
    pub fn count(self) -> u64 {
        self.entry.scored.count
    }

    /// Whether the conclusion starts with `not`.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.entry.negated
    }

    /// The verb or predicate.
    #[inline]
    pub fn head(self) -> &'a str {
        as_text(self.entry.head)
    }

    /// Each role and its term, the rule's variables before its constants. A word from the clause
    /// comes back as it was typed. Only a reverse query can leave a variable unbound.
    #[inline]
    pub fn arguments(self) -> impl ExactSizeIterator<Item = (&'a str, Term<'a>)> + Clone {
        self.filled().iter().map(move |filled| self.argument(filled))
    }

    /// The conclusion with its arguments in printed order.
    pub fn to_pattern(self) -> Pattern<'a> {
        let mut pattern = Pattern { negated: self.is_negated(), ..Pattern::new(self.head()) };
        self.in_order(|arguments| {
            pattern
                .arguments
                .extend(arguments.map(|(role, term)| Argument { role: role.into(), term }))
        });
        pattern
    }

    /// Appends the notation to `out`, which is faster than formatting it.
    pub fn write_to(self, out: &mut impl fmt::Write) -> fmt::Result {
        self.in_order(|arguments| write_pattern(out, self.is_negated(), self.head(), arguments))
    }

    fn filled(self) -> &'a [Filled<'a>] {
        &self.answer.arguments[self.entry.arguments.clone()]
    }

    #[inline]
    fn argument(self, filled: &Filled<'a>) -> (&'a str, Term<'a>) {
        let term = match filled.filler {
            Filler::Stored(word) => Term::constant(as_text(word)),
            Filler::Given(position) => Term::constant(self.answer.question.typed(position.into())),
            Filler::Unbound(number) => Term::Variable(number),
        };
        (as_text(filled.role), term)
    }

    #[inline]
    fn in_order<T>(
        self,
        read: impl FnOnce(&mut dyn Iterator<Item = (&'a str, Term<'a>)>) -> T,
    ) -> T {
        let filled = self.filled();
        let mut order: [u8; crate::limits::PATTERN_ARGUMENTS] = std::array::from_fn(|at| at as u8);
        let order = &mut order[..filled.len().min(crate::limits::PATTERN_ARGUMENTS)];
        let folded = |it: &Filled<'a>| match it.filler {
            Filler::Stored(word) => word,
            Filler::Given(position) => self.answer.question.folded(position.into()),
            Filler::Unbound(_) => &[],
        };
        order.sort_unstable_by(|&a, &b| {
            let (a, b) = (&filled[usize::from(a)], &filled[usize::from(b)]);
            crate::rule::word::compare_roles(a.role, b.role).then_with(|| folded(a).cmp(folded(b)))
        });
        read(&mut order.iter().map(|&at| self.argument(&filled[usize::from(at)])))
    }
}

impl fmt::Display for Conclusion<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(out)
    }
}

impl fmt::Debug for Conclusion<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self} {} {}×{}", self.score(), self.layer(), self.count())
    }
}
