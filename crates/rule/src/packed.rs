//! Patterns as bytes over word ids: the form in which rules are sorted, stored and matched.
//!
//! A pattern is a [`Key`] and then a [`Frame`]. Both list their arguments in printed order, and
//! neither is a prefix of another, so equal patterns have equal bytes.

use crate::limits::PATTERN_ARGUMENTS;
use crate::varint::{self, Cursor};

/// Heads, roles and constants are numbered apart, which keeps the commonest ids short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Head,
    Role,
    Constant,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Head, Kind::Role, Kind::Constant];
}

/// The number of a word of one [`Kind`]. It never changes within a store.
pub trait Id: Copy + Eq {
    const KIND: Kind;
    fn new(number: u32) -> Self;
    fn number(self) -> u32;
}

macro_rules! id {
    ($name:ident, $kind:ident) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl Id for $name {
            const KIND: Kind = Kind::$kind;

            fn new(number: u32) -> Self {
                $name(number)
            }

            fn number(self) -> u32 {
                self.0
            }
        }
    };
}
id!(HeadId, Head);
id!(RoleId, Role);
id!(WordId, Constant);

/// More than any pattern takes, with the few numbers that stand around it in a file.
pub const MAX_PATTERN_BYTES: usize = 384;

#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

/// The hash of a polarity, head and set of constants, built one constant at a time.
///
/// The top byte stops changing after the first constant. So a set lies in the same partition as
/// the sets that begin it, and a shard of the index can be built on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GroupHash(pub u64);

/// Hashes are split into this many ranges, each small enough to sort in memory.
pub const PARTITIONS: usize = 256;

impl GroupHash {
    #[inline(always)]
    pub fn of_head(negated: bool, head: HeadId) -> Self {
        GroupHash(mix(mix(u64::from(head.0), u64::from(negated)), 1))
    }

    /// Adds the constant that has `position` others before it.
    #[inline(always)]
    pub fn with(self, position: usize, role: RoleId, word: WordId) -> Self {
        let mixed = mix(mix(self.0, u64::from(role.0) << 32 | u64::from(word.0)), 1);
        let kept = if position == 0 { 0 } else { 0xff << 56 };
        GroupHash(self.0 & kept | mixed & !kept)
    }

    /// The part by which groups are sorted.
    #[inline(always)]
    pub fn order(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// A pattern's polarity, head and constants: for an antecedent, its group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key<'a>(pub &'a [u8]);

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn write(
        out: &mut Vec<u8>,
        negated: bool,
        head: HeadId,
        constants: impl Iterator<Item = (RoleId, WordId)>,
    ) {
        let start = out.len();
        out.push(0);
        varint::put(out, head.0.into());
        for (role, word) in constants {
            varint::put_small(out, role.0.into());
            varint::put(out, word.0.into());
        }
        varint::put_at(out, start, ((out.len() - start - 1) as u64) << 1 | u64::from(negated));
    }

    #[inline(always)]
    pub fn read(cursor: &mut Cursor<'a>) -> Self {
        let start = *cursor;
        let body = cursor.small() >> 1;
        cursor.take(body as usize);
        Key(cursor.since(start))
    }

    /// The polarity, the head and the constants.
    #[inline(always)]
    pub fn parts(self) -> (bool, HeadId, Constants<'a>) {
        let mut cursor = Cursor(self.0);
        let negated = cursor.small() & 1 == 1;
        (negated, HeadId(cursor.varied() as u32), Constants(cursor))
    }

    #[inline(always)]
    pub fn head(self) -> HeadId {
        self.parts().1
    }

    #[inline(always)]
    pub fn constants(self) -> Constants<'a> {
        self.parts().2
    }

    #[inline]
    pub fn hash(self) -> GroupHash {
        self.hash_with_beginnings(|_| {})
    }

    /// Also passes on the hash of each shorter set of constants that begins this one, but not the
    /// empty set's.
    #[inline(always)]
    pub fn hash_with_beginnings(self, mut beginning: impl FnMut(GroupHash)) -> GroupHash {
        let (negated, head, constants) = self.parts();
        let mut hash = GroupHash::of_head(negated, head);
        for (position, (role, word)) in constants.enumerate() {
            if position > 0 {
                beginning(hash);
            }
            hash = hash.with(position, role, word);
        }
        hash
    }
}

#[derive(Clone)]
pub struct Constants<'a>(Cursor<'a>);

impl Constants<'_> {
    pub fn bytes(&self) -> &[u8] {
        self.0.0
    }
}

impl Iterator for Constants<'_> {
    type Item = (RoleId, WordId);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.0.is_empty() {
            return None;
        }
        Some((RoleId(self.0.small() as u32), WordId(self.0.varied() as u32)))
    }
}

/// In place of a variable's number, says that the role stands as `!role`.
pub const EXCLUDED: u8 = PATTERN_ARGUMENTS as u8;
/// The code of the first of the [`Marks`], which the others follow. Their role means nothing.
const REST: u8 = EXCLUDED + 1;
/// Variables and marks have codes below this. Those after the marks' are free for later ones.
const CODES: u64 = 64;

/// What starts the head of a pattern that stands for several premises. No word starts with a space.
pub const PREMISES_PREFIX: &str = " ";

bitflags::bitflags! {
    /// The marks that have no role, in the order of their codes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// `...`
        const CARRIES = 1;
        /// `& distinct`
        const DISTINCT = 2;
        /// The head is [`PREMISES_PREFIX`] and the notation of several premises. So all that keeps
        /// rules takes such a rule as it takes any other, and its group is that of its premises.
        const PREMISES = 4;
    }
}

/// A pattern's marks and then its variable arguments. Iterating gives the latter alone: each role
/// and its variable's number. The marks come first, so that a frame without any shows that at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame<'a>(pub &'a [u8]);

impl<'a> Frame<'a> {
    /// Each argument is one number: the role, two bits of variable, and whether more follow.
    /// Adding 1 leaves 0 for the frame with no arguments.
    #[inline(always)]
    pub fn write(
        out: &mut Vec<u8>,
        marks: Marks,
        variables: impl ExactSizeIterator<Item = (RoleId, u8)>,
    ) {
        let (len, mut marks) = (variables.len(), marks.bits());
        if marks == 0 && len == 0 {
            varint::put_small(out, 0);
        }
        while marks != 0 {
            let code = REST + marks.trailing_zeros() as u8;
            marks &= marks - 1;
            Self::write_argument(out, RoleId(0), code, marks != 0 || len > 0);
        }
        for (written, (role, variable)) in (1..).zip(variables) {
            Self::write_argument(out, role, variable, written < len);
        }
    }

    #[inline(always)]
    fn write_argument(out: &mut Vec<u8>, role: RoleId, variable: u8, more: bool) {
        let item = u64::from(role.0) << 3 | u64::from(variable.min(3)) << 1 | u64::from(more);
        varint::put_small(out, item + 1);
        if variable >= 3 {
            varint::put_small(out, variable.into());
        }
    }

    #[inline(always)]
    pub fn read(cursor: &mut Cursor<'a>) -> Self {
        let start = *cursor;
        while let Some((_, _, true)) = Self::argument(cursor) {}
        Frame(cursor.since(start))
    }

    #[inline(always)]
    fn argument(cursor: &mut Cursor<'_>) -> Option<(RoleId, u8, bool)> {
        let item = cursor.small().checked_sub(1)?;
        let variable = match item >> 1 & 3 {
            3 => cursor.small() % CODES,
            short => short,
        };
        Some((RoleId((item >> 3) as u32), variable as u8, item & 1 == 1))
    }

    /// Equality. Frames are a byte or two, for which a call to `memcmp` costs more than this.
    #[inline(always)]
    pub fn is(self, other: Frame<'_>) -> bool {
        self.0.first() == other.0.first() && (self.0.len() == 1 || self.0 == other.0)
    }

    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        match self.0 {
            &[only] => out.push(only),
            bytes => varint::append(out, bytes),
        }
    }

    /// The first role, and whether there are others; `None` if there is no variable.
    #[inline(always)]
    pub fn start(self) -> Option<(RoleId, bool)> {
        FrameArguments(Cursor(self.0)).next_variable().map(|(role, _, more)| (role, more))
    }

    /// Whether it has one of the [`Marks`], or a `!role`.
    #[inline(always)]
    pub fn has_marks(self) -> bool {
        self.first_code() >= EXCLUDED
    }

    /// Whether it has `...`.
    #[inline(always)]
    pub fn carries(self) -> bool {
        self.first_code() == REST
    }

    #[inline(always)]
    fn first_code(self) -> u8 {
        Self::argument(&mut Cursor(self.0)).map_or(0, |(_, code, _)| code)
    }

    /// Each mark's and variable's role and code.
    fn codes(self) -> impl Iterator<Item = (RoleId, u8)> {
        let mut cursor = Cursor(self.0);
        std::iter::from_fn(move || (!cursor.is_empty()).then(|| Self::argument(&mut cursor))?)
            .map(|(role, code, _)| (role, code))
    }

    #[inline]
    pub fn marks(self) -> Marks {
        let positions = self.codes().map_while(|(_, code)| code.checked_sub(REST));
        Marks::from_bits_truncate(positions.fold(0, |bits, at| bits | 1u8.unbounded_shl(at.into())))
    }

    /// The roles that stand as `!role`, in printed order.
    pub fn excluded(self) -> impl Iterator<Item = RoleId> {
        self.codes().filter_map(|(role, code)| (code == EXCLUDED).then_some(role))
    }

    /// Bit `n` is set if variable `n` stands in the frame.
    #[inline]
    pub fn variables(self) -> u32 {
        self.into_iter().fold(0, |set, (_, variable)| set | 1 << variable)
    }
}

impl<'a> IntoIterator for Frame<'a> {
    type Item = (RoleId, u8);
    type IntoIter = FrameArguments<'a>;

    #[inline(always)]
    fn into_iter(self) -> FrameArguments<'a> {
        FrameArguments(Cursor(self.0))
    }
}

#[derive(Clone)]
pub struct FrameArguments<'a>(Cursor<'a>);

impl FrameArguments<'_> {
    #[inline(always)]
    fn next_variable(&mut self) -> Option<(RoleId, u8, bool)> {
        while !self.0.is_empty() {
            let argument @ (_, code, _) = Frame::argument(&mut self.0)?;
            if code < EXCLUDED {
                return Some(argument);
            }
        }
        None
    }
}

impl Iterator for FrameArguments<'_> {
    type Item = (RoleId, u8);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_variable().map(|(role, variable, _)| (role, variable))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PackedPattern<'a> {
    pub key: Key<'a>,
    pub frame: Frame<'a>,
}

impl<'a> PackedPattern<'a> {
    #[inline(always)]
    pub fn read(cursor: &mut Cursor<'a>) -> Self {
        PackedPattern { key: Key::read(cursor), frame: Frame::read(cursor) }
    }

    #[inline(always)]
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self::read(&mut Cursor(bytes))
    }

    #[inline(always)]
    pub fn write(self, out: &mut Vec<u8>) {
        varint::append(out, self.key.0);
        self.frame.append_to(out);
    }

    #[inline]
    pub fn len(self) -> usize {
        self.key.0.len() + self.frame.0.len()
    }

    /// Whether one of its variables or constants has this role.
    pub fn has_role(self, role: RoleId) -> bool {
        let mut constants = self.key.constants();
        self.frame.into_iter().any(|(own, _)| own == role) || constants.any(|(own, _)| own == role)
    }

    /// Whether the two are identical, or differ only by `not`.
    pub fn is_same_but_for_polarity(self, other: PackedPattern<'_>) -> bool {
        let ((_, head, constants), (_, other_head, others)) = (self.key.parts(), other.key.parts());
        head == other_head && constants.bytes() == others.bytes() && self.frame.0 == other.frame.0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PackedRule<'a> {
    pub antecedent: PackedPattern<'a>,
    pub consequent: PackedPattern<'a>,
}

impl<'a> PackedRule<'a> {
    #[inline(always)]
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        let cursor = &mut Cursor(bytes);
        PackedRule {
            antecedent: PackedPattern::read(cursor),
            consequent: PackedPattern::read(cursor),
        }
    }

    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        self.antecedent.write(out);
        self.consequent.write(out);
    }

    /// The link signature: each antecedent role with a consequent role that it feeds.
    #[inline(always)]
    pub fn for_each_link(self, mut visit: impl FnMut(RoleId, RoleId)) {
        for (from, variable) in self.antecedent.frame {
            for (to, fed_by) in self.consequent.frame {
                if fed_by == variable {
                    visit(from, to);
                }
            }
        }
    }
}
