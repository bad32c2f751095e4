//! Lets a benchmark put another key-value store in place of the index's directory, and keep this
//! crate's dictionary, binding and ranking.

use entaildb_rule::packed::{Key, PARTITIONS};
use entaildb_rule::{Clause, NotationError, Result};

use super::{Answer, Matcher};
use crate::Index;
use crate::group::Groups;
use crate::mapped::Region;
use crate::segment::buckets_of;

impl Index {
    /// Passes on a key and a value for each group in the base of `order1`.
    #[doc(hidden)]
    pub fn export_groups(&self, mut visit: impl FnMut(&[u8], &[u8])) -> Result<()> {
        if let Some(base) = &self.snapshot.order1().base {
            for mut groups in (0..PARTITIONS).map(|partition| base.groups(buckets_of(partition))) {
                let mut start = groups.0;
                while let Some(group) = groups.next() {
                    visit(group.key.0, start.take(groups.0.offset_in(start)).bytes());
                }
            }
        }
        self.snapshot.intact()
    }
}

impl<'r> Matcher<'r> {
    /// Answers by asking `get` for each subset of the arguments that the dictionary knows.
    /// `key` is scratch, kept by the caller so that a query allocates nothing.
    #[doc(hidden)]
    #[inline]
    pub fn query_peer(
        &mut self,
        clause: &Clause<'_>,
        key: &mut Vec<u8>,
        mut get: impl FnMut(&[u8]) -> Option<&'r [u8]>,
    ) -> Result<&Answer<'r>> {
        let (vocabulary, lane) = (&self.plan.snapshot.vocabulary, &mut self.lanes[0]);
        let (question, prober) = (&mut lane.question, &mut lane.prober);
        question.read(clause, vocabulary).map_err(NotationError::from)?;
        question.resolve(vocabulary);
        prober.clear();
        let mut next = question.head.map(|head| (head, question.known));
        while let Some((head, constants)) = next {
            key.clear();
            Key::write(key, question.negated, head, question.ids(constants));
            if let Some(group) = get(key).and_then(|value| Groups(Region::trusted(value)).next()) {
                prober.hit(group, constants, 0);
            }
            next = constants.checked_sub(1).map(|less| (head, less & question.known));
        }
        prober.narrow(question);
        self.finish(0)
    }
}
