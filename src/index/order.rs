//! The order of rules by their words, which settles ties. It never depends on ids, so equal stores
//! give equal answers.

use std::cmp::Ordering;

use super::Vocabulary;
use super::group::Member;
use crate::rule::packed::{Frame, Id, Key, PackedPattern, PackedRule, RoleId};
use crate::rule::word;
use crate::settings::Visibility;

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
        let bytes = self.bytes(key.head()).iter().zip((0..8).rev());
        bytes.fold(0, |prefix, (&byte, place)| prefix | u64::from(byte) << (8 * place))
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

    pub fn compare_frames(&self, a: Frame<'_>, b: Frame<'_>) -> Ordering {
        lexically(a.into_iter(), b.into_iter(), |a, b| {
            self.compare_roles(a.0, b.0).then(a.1.cmp(&b.1))
        })
    }

    pub fn compare_patterns(&self, a: PackedPattern<'_>, b: PackedPattern<'_>) -> Ordering {
        self.compare_keys(a.key, b.key).then_with(|| self.compare_frames(a.frame, b.frame))
    }

    pub fn compare_rules(&self, a: PackedRule<'_>, b: PackedRule<'_>) -> Ordering {
        self.compare_patterns(a.antecedent, b.antecedent)
            .then_with(|| self.compare_patterns(a.consequent, b.consequent))
    }

    /// Puts a group's rules in the order in which the index keeps them: by antecedent, and then
    /// visible before hidden, by falling count, and by consequent. Rules with one antecedent must
    /// already stand together.
    pub fn rank(&self, members: &mut [Member<'_>], visibility: Visibility) {
        if members.len() < 2 {
            return;
        }
        let mut place = 0;
        let mut frames: Vec<_> = members
            .chunk_by(Member::same_list)
            .map(|list| {
                place += list.len();
                (list[0].frame, place - list.len()..place)
            })
            .collect();
        frames.sort_unstable_by(|a, b| self.compare_frames(a.0, b.0));

        // Most comparisons end at the first bytes of the head, so each rule looks those up once.
        let mut keyed = Vec::with_capacity(members.len());
        for (_, list) in frames {
            let start = keyed.len();
            keyed.extend(members[list].iter().map(|&member| {
                let hidden = !visibility.shows(member.count, member.consequent.frame);
                let rank = u64::from(hidden) << 63 | (i64::MAX as u64).wrapping_sub(member.count);
                (
                    u128::from(rank) << 64 | u128::from(self.head_prefix(member.consequent.key)),
                    member,
                )
            }));
            keyed[start..].sort_unstable_by(|a, b| {
                a.0.cmp(&b.0).then_with(|| self.compare_patterns(a.1.consequent, b.1.consequent))
            });
        }
        members.iter_mut().zip(keyed).for_each(|(member, (_, ranked))| *member = ranked);
    }
}
