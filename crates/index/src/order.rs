//! The order of rules by their words, which settles ties. It never depends on ids, so equal stores
//! give equal answers.

use std::cmp::Ordering;
use std::ops::Range;

use entaildb_rule::packed::{Frame, Id, Key, PackedPattern, PackedRule, RoleId};
use entaildb_rule::word;

use crate::group::Member;
use crate::{Visibility, Vocabulary, parallel};

/// Compares two lists item by item; a list comes before those that it begins.
#[inline(always)]
fn lexically<T>(
    mut a: impl Iterator<Item = T>,
    mut b: impl Iterator<Item = T>,
    compare: impl Fn(T, T) -> Ordering,
) -> Ordering {
    loop {
        match (a.next(), b.next()) {
            (Some(a), Some(b)) => match compare(a, b) {
                Ordering::Equal => {}
                order => return order,
            },
            (a, b) => return a.is_some().cmp(&b.is_some()),
        }
    }
}

impl Vocabulary {
    #[inline]
    fn compare_words<I: Id>(&self, a: I, b: I) -> Ordering {
        if a == b { Ordering::Equal } else { self.bytes(a).cmp(self.bytes(b)) }
    }

    #[inline]
    fn compare_roles(&self, a: RoleId, b: RoleId) -> Ordering {
        if a == b { Ordering::Equal } else { word::compare_roles(self.bytes(a), self.bytes(b)) }
    }

    /// The first bytes of the head, as a number that sorts as they do.
    #[inline]
    pub fn head_prefix(&self, key: Key<'_>) -> u64 {
        let head = self.bytes(key.head());
        let Some(last) = head.len().checked_sub(1) else { return 0 };
        u64::from_be_bytes(std::array::from_fn(|at| head[at.min(last)] * u8::from(at <= last)))
    }

    /// By head, then polarity, then constants.
    pub fn compare_keys(&self, a: Key<'_>, b: Key<'_>) -> Ordering {
        let ((a_not, a_head, a), (b_not, b_head, b)) = (a.parts(), b.parts());
        self.compare_words(a_head, b_head).then(a_not.cmp(&b_not)).then_with(|| {
            lexically(a, b, |a, b| {
                self.compare_roles(a.0, b.0).then_with(|| self.compare_words(a.1, b.1))
            })
        })
    }

    /// By variables, then excluded roles, then the other marks.
    pub fn compare_frames(&self, a: Frame<'_>, b: Frame<'_>) -> Ordering {
        let variables = lexically(a.into_iter(), b.into_iter(), |(a_role, a), (b_role, b)| {
            self.compare_roles(a_role, b_role).then(a.cmp(&b))
        });
        if variables.is_ne() || a.is(b) {
            return variables;
        }
        lexically(a.excluded(), b.excluded(), |a, b| self.compare_roles(a, b))
            .then(a.marks().bits().cmp(&b.marks().bits()))
    }

    pub fn compare_patterns(&self, a: PackedPattern<'_>, b: PackedPattern<'_>) -> Ordering {
        self.compare_keys(a.key, b.key).then_with(|| self.compare_frames(a.frame, b.frame))
    }

    pub fn compare_rules(&self, a: PackedRule<'_>, b: PackedRule<'_>) -> Ordering {
        self.compare_patterns(a.antecedent, b.antecedent)
            .then_with(|| self.compare_patterns(a.consequent, b.consequent))
    }
}

/// Buffers for putting groups' rules in the order in which the index keeps them: by antecedent,
/// and then visible before hidden, by falling count, and by consequent.
#[derive(Default)]
pub struct Ranking<'a> {
    lists: Vec<(u32, Range<usize>)>,
    /// A number that sorts nearly as the rule does, and the rule's position.
    keys: Vec<(u128, u32)>,
    unranked: Vec<Member<'a>>,
    /// For a huge list.
    threads: usize,
}

impl<'a> Ranking<'a> {
    pub fn on_threads(threads: usize) -> Self {
        Ranking { threads, ..Ranking::default() }
    }

    /// Rules with one antecedent must already stand together.
    #[inline(always)]
    pub fn rank(
        &mut self,
        key: Key<'_>,
        members: &mut [Member<'a>],
        vocabulary: &Vocabulary,
        visibility: &Visibility,
    ) {
        if members.len() > 1 {
            self.rank_many(key, members, vocabulary, visibility);
        }
    }

    fn rank_many(
        &mut self,
        key: Key<'_>,
        members: &mut [Member<'a>],
        vocabulary: &Vocabulary,
        visibility: &Visibility,
    ) {
        let Ranking { lists, keys, unranked, threads } = self;
        unranked.clear();
        unranked.extend_from_slice(members);
        lists.clear();
        let mut end = 0;
        lists.extend(unranked.chunk_by(Member::same_list).map(|list| {
            end += list.len();
            let first_role = list[0]
                .frame
                .start()
                .map_or(0, |(role, _)| word::role_rank(vocabulary.bytes(role)));
            (first_role, end - list.len()..end)
        }));
        lists.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| {
                vocabulary.compare_frames(unranked[a.1.start].frame, unranked[b.1.start].frame)
            })
        });

        let mut places = members.iter_mut();
        for (_, list) in lists.drain(..) {
            let is_alone = list.len() == 1;
            keys.clear();
            keys.extend(list.map(|at| {
                let Member { consequent, count, .. } = unranked[at];
                let rank = u64::from(!visibility.shows(count, unranked[at].rule(key))) << 63
                    | (i64::MAX as u64).wrapping_sub(count);
                let head = if is_alone { 0 } else { vocabulary.head_prefix(consequent.key) };
                (u128::from(rank) << 64 | u128::from(head), at as u32)
            }));
            // Sorting by numbers alone needs no branches; only what they leave tied needs the words.
            parallel::sort_by(keys, *threads, |a, b| a.0.cmp(&b.0));
            let consequent = |key: &(u128, u32)| unranked[key.1 as usize].consequent;
            let by_words = |a: &_, b: &_| vocabulary.compare_patterns(consequent(a), consequent(b));
            parallel::for_each_run(
                keys,
                *threads,
                |a, b| a.0 == b.0,
                |tied| tied.sort_unstable_by(by_words),
            );
            keys.iter().zip(&mut places).for_each(|(key, place)| *place = unranked[key.1 as usize]);
        }
    }
}
