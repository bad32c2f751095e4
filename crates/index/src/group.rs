//! The bytes of one group: its key, its total, and a ranked list of rules for each antecedent.

use entaildb_rule::packed::{Frame, Key, PackedPattern, PackedRule, RoleId};
use entaildb_rule::varint::Cursor;

use crate::mapped::Region;

/// In place of a total, says that its high and low halves follow. Only derived layers get there.
pub const WIDE_TOTAL: u64 = u64::MAX;

/// A rule without its group's key, and its [amount](entaildb_rule::amount).
#[derive(Clone, Copy, Debug, Default)]
pub struct Member<'a, A = u64> {
    /// The antecedent's variable arguments.
    pub frame: Frame<'a>,
    pub consequent: PackedPattern<'a>,
    pub count: A,
}

impl<'a, A> Member<'a, A> {
    #[inline(always)]
    pub fn rule(self, key: Key<'a>) -> PackedRule<'a> {
        PackedRule {
            antecedent: PackedPattern { key, frame: self.frame },
            consequent: self.consequent,
        }
    }

    #[inline(always)]
    pub fn same_list(&self, other: &Self) -> bool {
        self.frame.is(other.frame)
    }
}

/// A set of roles, as bits. Roles may share a bit, so it only narrows a search.
#[inline(always)]
pub fn role_bit(role: RoleId) -> u32 {
    1 << (role.0 % 32)
}

#[inline]
pub fn role_bits(frame: Frame<'_>) -> u32 {
    frame.into_iter().fold(0, |bits, (role, _)| bits | role_bit(role))
}

/// Groups that lie one after another.
#[derive(Clone, Copy, Default)]
pub struct Groups<'a>(pub Region<'a>);

impl Groups<'_> {
    #[inline(always)]
    pub fn prefetch(&self) {
        for line in 0..3 {
            self.0.prefetch((line * 64).min(self.0.len()));
        }
    }
}

impl<'a> Iterator for Groups<'a> {
    type Item = Group<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Group<'a>> {
        if self.0.is_empty() {
            return None;
        }
        let (header, key) = self.0.decode(
            #[inline(always)]
            |cursor| (cursor.small(), Key::read(cursor)),
        );
        Some(Group { key, has_table: header & 1 == 1, body: self.0.take((header >> 1) as usize) })
    }
}

#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub key: Key<'a>,
    pub has_table: bool,
    pub body: Region<'a>,
}

impl<'a> Group<'a> {
    /// The sum of the counts of the visible rules, and the lists.
    #[inline(always)]
    pub fn open(self) -> (u128, Lists<'a>) {
        let mut lists = self.body;
        let (total, entries) = lists.decode(
            #[inline(always)]
            |cursor| {
                (
                    read_total(cursor),
                    if self.has_table { cursor.small() as u32 as usize } else { 0 },
                )
            },
        );
        let (roles, offsets) = (lists.take(entries * 4), lists.take(entries * 4));
        (total, Lists { roles, offsets, lists })
    }

    #[inline(always)]
    pub fn total(self) -> u128 {
        self.open().0
    }

    #[inline(always)]
    pub fn lists(self) -> Lists<'a> {
        self.open().1
    }

    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        self.lists().flatten()
    }
}

#[inline(always)]
fn read_total(cursor: &mut Cursor<'_>) -> u128 {
    match cursor.small() {
        WIDE_TOTAL => u128::from(cursor.small()) << 64 | u128::from(cursor.small()),
        total => total.into(),
    }
}

/// The lists of a group. A group with many has a table of each one's roles and offset.
#[derive(Clone, Copy)]
pub struct Lists<'a> {
    roles: Region<'a>,
    offsets: Region<'a>,
    lists: Region<'a>,
}

impl<'a> Lists<'a> {
    /// The lists from some one on, without the table.
    #[inline(always)]
    fn starting_at(self, entry: usize) -> Lists<'a> {
        let [offset] = self.offsets.u32s(entry);
        Lists {
            roles: Region::default(),
            offsets: Region::default(),
            lists: self.lists.skip(offset as usize),
        }
    }

    /// Passes on, unread, each run of lists that may need no roles but `roles`: single lists if
    /// there is a table, else all of them as one run.
    #[inline(always)]
    pub fn within(self, roles: u32, mut visit: impl FnMut(Lists<'a>)) {
        if self.roles.is_empty() {
            return visit(self);
        }
        let table = self.roles.bytes().as_chunks::<4>().0;
        for (block, entries) in table.chunks(32).enumerate() {
            // Gathering the matches first lets the compiler use vector instructions.
            let fits =
                entries.iter().map(|&needs| u32::from(u32::from_le_bytes(needs) & !roles == 0));
            let mut matches = fits.enumerate().fold(0, |set, (at, fits)| set | fits << at);
            while matches != 0 {
                let entry = block * 32 + matches.trailing_zeros() as usize;
                matches &= matches - 1;
                let mut run = self.starting_at(entry);
                if entry + 1 < table.len() {
                    run.lists =
                        run.lists.slice(0, self.starting_at(entry + 1).lists.offset_in(run.lists));
                }
                visit(run);
            }
        }
    }

    #[inline(always)]
    pub fn prefetch(self) {
        self.lists.prefetch(0);
        self.lists.prefetch(self.lists.len().min(64));
    }

    /// Starts to fetch the table, and says whether there is one.
    #[inline(always)]
    pub fn prefetch_table(self) -> bool {
        // The offsets follow the roles, and are as long.
        (0..self.roles.len().min(512) * 2).step_by(64).for_each(|at| self.roles.prefetch(at));
        !self.roles.is_empty()
    }

    /// The list with exactly this frame.
    pub fn with_frame(self, frame: Frame<'_>) -> Option<List<'a>> {
        let mut found = None;
        self.within(role_bits(frame), |mut run| {
            found = found.or_else(|| run.find(|list| list.frame.is(frame)));
        });
        found
    }

    /// The list that holds the rule which starts at `rule`.
    pub fn holding(self, rule: Region<'a>) -> Option<List<'a>> {
        let offset = rule.offset_in(self.lists);
        let entries = self.offsets.bytes().as_chunks::<4>().0;
        let after = entries.partition_point(|&start| u32::from_le_bytes(start) as usize <= offset);
        let mut lists = after.checked_sub(1).map_or(self, |entry| self.starting_at(entry));
        lists.find(|list| rule.offset_in(list.rules) < list.rules.len())
    }
}

impl<'a> Iterator for Lists<'a> {
    type Item = List<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<List<'a>> {
        if self.lists.is_empty() {
            return None;
        }
        let (frame, len) = self.lists.decode(
            #[inline(always)]
            |cursor| (Frame::read(cursor), cursor.small()),
        );
        Some(List { frame, rules: self.lists.take(len as usize) })
    }
}

/// The rules of one antecedent: the visible ones best first, then the hidden, then the deleted.
#[derive(Clone, Copy, Default)]
pub struct List<'a> {
    pub frame: Frame<'a>,
    pub rules: Region<'a>,
}

impl<'a> Iterator for List<'a> {
    type Item = Member<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Member<'a>> {
        if self.rules.is_empty() {
            return None;
        }
        let frame = self.frame;
        Some(self.rules.decode(
            #[inline(always)]
            |cursor| {
                let count = cursor.small();
                Member { frame, count, consequent: PackedPattern::read(cursor) }
            },
        ))
    }
}
