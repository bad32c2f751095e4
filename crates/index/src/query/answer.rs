//! The distinct conclusions of a query, borrowed from the index.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

use entaildb_rule::limits::PATTERN_ARGUMENTS;
use entaildb_rule::packed::{Frame, HeadId, Marks, PackedPattern, PackedRule, RoleId, WordId};
use entaildb_rule::relabel::Numbering;
use entaildb_rule::{Term, word};
use hashbrown::HashTable;

use super::Conclusion;
use super::bind::Bindings;
use super::options::Plan;
use super::question::{ArgumentSet, FIRST_UNSTORED, Question, positions};
use crate::group::role_bit;
use crate::{Snapshot, Vocabulary};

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
    #[inline(never)]
    pub fn order(&self, other: &Self, vocabulary: &Vocabulary) -> Ordering {
        other.score.total_cmp(&self.score).then_with(|| {
            (vocabulary.compare_rules(self.rule, other.rule))
                .then(self.layer.cmp(&other.layer))
                .then(other.count.cmp(&self.count))
        })
    }
}

/// Where an argument's word comes from.
#[derive(Clone, Copy)]
pub(super) enum Filler {
    Stored,
    /// The word at this position of the clause.
    Given(u8),
    Unbound(u8),
}

#[derive(Clone, Copy)]
pub(super) struct Filled {
    pub ids: (RoleId, WordId),
    pub filler: Filler,
}

impl Filled {
    pub fn unbound(role: RoleId, number: u8) -> Filled {
        Filled {
            ids: (role, WordId(FIRST_UNSTORED + u32::from(number))),
            filler: Filler::Unbound(number),
        }
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        scramble(self.ids.0.0, self.ids.1.0)
    }
}

pub(super) struct Entry<'r> {
    /// Its layer is a position among the store's.
    pub scored: Scored<'r>,
    hash: u64,
    pub negated: bool,
    pub head: HeadId,
    pub arguments: Range<usize>,
    /// Its position among the answer's bindings.
    pub binding: usize,
    /// Its rules among the answer's `chains`, if there are several. `scored` then has the first.
    pub chain: Range<u32>,
    /// Whether the arguments are sorted as a whole. Otherwise the rule's variables are, and after
    /// them its constants.
    pub is_sorted: bool,
}

/// The conclusions of one query, best first.
pub struct Answer<'r> {
    pub(super) snapshot: &'r Snapshot,
    pub(super) question: Question,
    pub(super) entries: Vec<Entry<'r>>,
    pub(super) chains: Vec<Scored<'r>>,
    pub(super) arguments: Vec<Filled>,
    /// For `explain`: which variables are bound, as bits, and to which arguments.
    pub(super) bindings: Vec<(u32, [u8; PATTERN_ARGUMENTS])>,
    /// A bit for each entry's hash, which shows most conclusions to be new.
    hashes: [u64; HASH_WORDS],
    /// Positions in `entries`, kept only once there are too many to scan.
    seen: HashTable<usize>,
    /// When interpolating, each entry's best score in each layer consulted.
    by_layer: Vec<f64>,
    pub(super) passed_over: PassedOver,
}

/// The kinds of matching rules that gave no conclusion.
#[derive(Clone, Copy, Default)]
pub(super) struct PassedOver {
    pub hidden: bool,
    pub blocked: bool,
    pub weak: bool,
}

const SCANNED_ENTRIES: usize = 16;
const HASH_WORDS: usize = 8;

#[inline(always)]
fn scramble(high: u32, low: u32) -> u64 {
    (u64::from(high) << 32 | u64::from(low)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

/// Numbers the variables that stay unbound in the order in which they are printed.
#[cold]
fn unbound(frame: Frame<'_>, variable: u8, bindings: &Bindings) -> u8 {
    let mut numbering = Numbering::default();
    frame
        .into_iter()
        .filter(|it| bindings.bound >> it.1 & 1 == 0)
        .for_each(|it| _ = numbering.assign(it.1));
    numbering.assign(variable)
}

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
            chains: Vec::new(),
            arguments: Vec::new(),
            bindings: Vec::new(),
            hashes: [0; HASH_WORDS],
            seen: HashTable::new(),
            by_layer: Vec::new(),
            passed_over: PassedOver::default(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.chains.clear();
        self.arguments.clear();
        self.bindings.clear();
        self.seen.clear();
        self.hashes = [0; HASH_WORDS];
        self.by_layer.clear();
        self.passed_over = PassedOver::default();
    }

    /// Notes the binding under which the next conclusions are offered.
    #[inline(always)]
    pub(super) fn bind(&mut self, bindings: &Bindings) {
        self.bindings.push((bindings.bound, bindings.chosen));
    }

    /// Adds the conclusion that a rule gives, unless a better rule gave it already.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        plan: &Plan<'r>,
        scored: &Scored<'r>,
        [matched, produced]: [PackedPattern<'r>; 2],
        bindings: &Bindings,
    ) {
        if scored.rule.antecedent.frame.has_marks() && !self.keeps_distinct(scored.rule, bindings) {
            return;
        }
        let start = self.arguments.len();
        let (negated, head, mut hash) = self.fill(produced, bindings);
        let carries = produced.frame.carries();
        if carries {
            let Some(carried) = self.carried(plan, matched, produced, bindings) else {
                return self.arguments.truncate(start);
            };
            hash = hash.wrapping_add(self.carry(plan, carried, start));
        }
        let found = if plan.distinct { self.find(hash, negated, head, start) } else { None };
        if plan.interpolate {
            let layers = plan.layers.len();
            self.by_layer.resize((self.entries.len() + 1) * layers, 0.0);
            let best =
                &mut self.by_layer[found.unwrap_or(self.entries.len()) * layers + scored.layer];
            *best = best.max(scored.score);
        }
        let is_brief = plan.layers[scored.layer].is_brief;
        if found.is_some() || (is_brief && !negated && self.says_no_more(plan, head, start)) {
            return self.arguments.truncate(start);
        }
        self.entries.push(Entry {
            scored: Scored { layer: plan.layers[scored.layer].position, ..*scored },
            hash,
            negated,
            head,
            arguments: start..self.arguments.len(),
            binding: self.bindings.len() - 1,
            chain: 0..0,
            is_sorted: carries,
        });
    }

    /// False if the rule has `& distinct`, and a variable takes another's word or one of its constants.
    #[inline(never)]
    fn keeps_distinct(&self, rule: PackedRule<'_>, bindings: &Bindings) -> bool {
        let word =
            |variable: usize| self.question.arguments[usize::from(bindings.chosen[variable])].word;
        let (bound, sides) = (positions(bindings.bound.into()), [rule.antecedent, rule.consequent]);
        let is_shared = |variable| {
            bound.clone().any(|other| other < variable && word(other) == word(variable))
                || sides
                    .iter()
                    .flat_map(|side| side.key.constants())
                    .any(|(_, own)| own == word(variable))
        };
        !rule.antecedent.frame.marks().contains(Marks::DISTINCT) || !bound.clone().any(is_shared)
    }

    /// Whether the conclusion whose arguments start at `start` is the clause or a better conclusion,
    /// with fewer arguments.
    #[inline(never)]
    fn says_no_more(&self, plan: &Plan<'r>, head: HeadId, start: usize) -> bool {
        let (question, new) = (&self.question, &self.arguments[start..]);
        let is_given =
            |new: &Filled| question.those(|given| (given.role, given.word) == new.ids) != 0;
        let is_within = |entry: &Entry<'_>| {
            let old = &self.arguments[entry.arguments.clone()];
            new.iter().all(|new| old.iter().any(|old| old.ids == new.ids))
        };
        let mut alike = self.entries.iter().filter(|entry| entry.head == head && !entry.negated);
        plan.has_words
            && ((question.head == Some(head) && !question.negated && new.iter().all(is_given))
                || alike.any(is_within))
    }

    /// The arguments that `...` carries, or `None` if the rule does not apply after all.
    #[inline(never)]
    fn carried(
        &self,
        plan: &Plan<'r>,
        matched: PackedPattern<'r>,
        produced: PackedPattern<'r>,
        bindings: &Bindings,
    ) -> Option<ArgumentSet> {
        let question = &self.question;
        let left_over = bindings.left_over(question, matched.frame);
        let is_barred = |role| {
            produced.has_role(role)
                || (plan.reverse
                    && (matched.has_role(role)
                        || produced.frame.excluded().any(|excluded| excluded == role)))
        };
        let carried = left_over & !question.those(|given| is_barred(given.role));
        // Leaving an argument out of a denial would deny more, and out of a goal would prove less.
        let must_carry_all = plan.reverse || question.negated || produced.key.parts().0;
        (carried == left_over || !must_carry_all).then_some(carried)
    }

    /// Adds some of the clause's arguments to those from `start` on, and gives their hash.
    #[inline(never)]
    fn carry(&mut self, plan: &Plan<'r>, carried: ArgumentSet, start: usize) -> u64 {
        let mut arguments = std::mem::take(&mut self.arguments);
        let first = arguments.len();
        arguments.extend(positions(carried).map(|position| self.given(position)));
        let hash = arguments[first..].iter().map(Filled::hash).fold(0, u64::wrapping_add);
        if plan.has_words {
            self.sort(&mut arguments[start..]);
        }
        self.arguments = arguments;
        hash
    }

    /// The clause's argument at a position.
    pub(super) fn given(&self, position: usize) -> Filled {
        let given = &self.question.arguments[position];
        Filled { ids: (given.role, given.word), filler: Filler::Given(position as u8) }
    }

    /// A role's name. Only `...` brings one that the store lacks into a conclusion.
    #[inline(always)]
    pub(super) fn role(&self, role: RoleId) -> &[u8] {
        if role.0 < FIRST_UNSTORED {
            self.snapshot.vocabulary.bytes(role)
        } else {
            self.question.unstored_role(role).as_bytes()
        }
    }

    /// An argument in words.
    #[inline(always)]
    pub(super) fn argument(
        &self,
        &Filled { ids: (role, word), filler }: &Filled,
    ) -> (&str, Term<'_>) {
        let term = match filler {
            Filler::Stored => Term::constant(self.snapshot.vocabulary.text(word)),
            Filler::Given(position) => Term::constant(self.question.typed(position.into())),
            Filler::Unbound(number) => Term::Variable(number),
        };
        let role = if role.0 < FIRST_UNSTORED {
            self.snapshot.vocabulary.text(role)
        } else {
            self.question.unstored_role(role)
        };
        (role, term)
    }

    /// Puts arguments in printed order.
    pub(super) fn sort(&self, arguments: &mut [Filled]) {
        let word = |filled: &Filled| match filled.filler {
            Filler::Unbound(_) => None,
            Filler::Stored => Some(self.snapshot.vocabulary.bytes(filled.ids.1)),
            Filler::Given(position) => Some(self.question.folded(position.into())),
        };
        arguments.sort_by(|a, b| {
            word::compare_roles(self.role(a.ids.0), self.role(b.ids.0))
                .then_with(|| word(a).cmp(&word(b)))
        });
    }

    /// Adds the conclusion of a chain, whose arguments are in printed order, unless it has it already.
    pub(super) fn add_chain(
        &mut self,
        negated: bool,
        head: HeadId,
        arguments: &[Filled],
        first: (Scored<'r>, usize),
        chain: &[Scored<'r>],
    ) {
        let start = self.arguments.len();
        self.arguments.extend_from_slice(arguments);
        let hash = arguments
            .iter()
            .map(Filled::hash)
            .fold(scramble(!u32::from(negated), head.0), u64::wrapping_add);
        if self.find(hash, negated, head, start).is_some() {
            return self.arguments.truncate(start);
        }
        let ((scored, binding), chain_start) = (first, self.chains.len() as u32);
        self.chains.extend_from_slice(chain);
        let (arguments, chain) =
            (start..self.arguments.len(), chain_start..self.chains.len() as u32);
        self.entries.push(Entry {
            scored,
            hash,
            negated,
            head,
            arguments,
            binding,
            chain,
            is_sorted: true,
        });
    }

    /// Appends a pattern's arguments with its variables filled in. Gives its polarity, its head,
    /// and a hash that ignores the order of the arguments.
    #[inline(always)]
    fn fill(&mut self, pattern: PackedPattern<'r>, bindings: &Bindings) -> (bool, HeadId, u64) {
        let start = self.arguments.len();
        let (negated, head, constants) = pattern.key.parts();
        let mut hash = scramble(!u32::from(negated), head.0);
        let mut roles = 0;
        self.snapshot.vocabulary.prefetch_text(head);
        for (role, variable) in pattern.frame {
            let filled = if bindings.bound >> variable & 1 == 1 {
                let position = bindings.chosen[usize::from(variable)];
                let word = self.question.arguments[usize::from(position)].word;
                Filled { ids: (role, word), filler: Filler::Given(position) }
            } else {
                Filled::unbound(role, unbound(pattern.frame, variable, bindings))
            };
            roles |= role_bit(role);
            hash = hash.wrapping_add(filled.hash());
            self.arguments.push(filled);
        }
        for ids @ (role, word) in constants {
            // A variable may have taken the very word that its role has as a constant.
            if roles & role_bit(role) == 0
                || self.arguments[start..].iter().all(|filled| filled.ids != ids)
            {
                hash = hash.wrapping_add(scramble(role.0, word.0));
                self.snapshot.vocabulary.prefetch_text(word);
                self.arguments.push(Filled { ids, filler: Filler::Stored });
            }
        }
        (negated, head, hash)
    }

    /// The entry that equals the conclusion whose arguments start at `start`.
    #[inline(always)]
    fn find(&mut self, hash: u64, negated: bool, head: HeadId, start: usize) -> Option<usize> {
        let Answer { entries, arguments, seen, hashes, .. } = self;
        let (bits, bit) = (&mut hashes[(hash >> 6) as usize % HASH_WORDS], 1 << (hash % 64));
        if std::mem::replace(bits, *bits | bit) & bit == 0 {
            return None;
        }
        let is_same = |entry: &Entry<'_>| {
            entry.hash == hash && (entry.negated, entry.head) == (negated, head) && {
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

    /// Makes sure that every word of the answer can be read, so that reading one cannot fail later.
    #[inline]
    pub(super) fn vouch_for_words(&self) {
        let vocabulary = &self.snapshot.vocabulary;
        if !vocabulary.verify_a_little_more() {
            self.entries.iter().for_each(|entry| _ = vocabulary.bytes(entry.head));
            self.arguments
                .iter()
                .for_each(|it| _ = (vocabulary.bytes(it.ids.0), vocabulary.bytes(it.ids.1)));
        }
    }

    /// Replaces the scores of a complete answer by the weighted means.
    pub(super) fn interpolate(&mut self, plan: &Plan<'r>) {
        let weights: f64 = plan.layers.iter().map(|it| it.weight).sum();
        for (entry, scores) in
            self.entries.iter_mut().zip(self.by_layer.chunks(plan.layers.len().max(1)))
        {
            entry.scored.score = scores.iter().sum::<f64>() / weights;
        }
        self.passed_over.weak |= !self.entries.is_empty();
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
