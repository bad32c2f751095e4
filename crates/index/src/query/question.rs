//! A clause made ready for matching: folded, sorted, and turned into ids.

use entaildb_rule::draft::Span;
use entaildb_rule::limits::CLAUSE_ARGUMENTS;
use entaildb_rule::packed::{Constants, Frame, HeadId, Kind, RoleId, WordId};
use entaildb_rule::{Case, Clause, Problem, word};

use crate::Vocabulary;
use crate::group::role_bit;
use crate::spelling::Spelling;

/// Some of a clause's arguments, as a bit for each position.
pub(super) type ArgumentSet = u64;

#[inline(always)]
pub(super) fn positions(mut set: ArgumentSet) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let position = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        position
    })
}

#[derive(Clone, Copy, Default)]
struct Folded {
    span: Span,
    spelling: Spelling,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Given {
    folded_role: Folded,
    folded_word: Folded,
    /// The word as it first stands in the clause.
    typed: Span,
    role_rank: u32,
    /// A role or word that the store lacks gets an id from the far end, so that equal ones stay equal.
    pub role: RoleId,
    pub word: WordId,
}

#[derive(Default)]
pub(super) struct Question {
    text: String,
    case: Case,
    folded_head: Folded,
    pub negated: bool,
    pub head: Option<HeadId>,
    /// Distinct, and in the order of a key's constants.
    pub arguments: Vec<Given>,
    /// The arguments whose role and word the store knows, and so could be constants.
    pub known: ArgumentSet,
}

/// No stored word has this id or a higher one.
pub(super) const FIRST_UNSTORED: u32 = 1 << 31;

/// Follows each word, so that it can be read as a whole vector.
const PADDING: &str = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

impl Question {
    #[inline(always)]
    fn bytes(&self, span: Span) -> &[u8] {
        &self.text.as_bytes()[span.range()]
    }

    #[inline]
    fn str(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// Takes in the word whose copy starts at `next`, and moves that on. Gives the word as typed
    /// and in its stored form.
    #[inline(always)]
    fn take(&mut self, word: &str, next: &mut usize) -> Result<(Span, Folded), Problem> {
        let typed = Span { start: *next as u32, len: word.len() as u32 };
        *next += word.len() + PADDING.len();
        let (typed, span) = match word::is_short_and_plain(
            &self.text.as_bytes()[typed.start as usize..],
            word.len(),
        ) {
            true => (typed, typed),
            false => self.fold(word, typed)?,
        };
        let spelling =
            Spelling::of(&self.text.as_bytes()[span.start as usize..], span.len as usize, 0);
        Ok((typed, Folded { span, spelling }))
    }

    #[inline(always)]
    fn append(&mut self, word: &str) -> Span {
        let span = Span { start: self.text.len() as u32, len: word.len() as u32 };
        self.text.push_str(word);
        self.text.push_str(PADDING);
        span
    }

    #[inline(never)]
    fn fold(&mut self, word: &str, typed: Span) -> Result<(Span, Span), Problem> {
        Ok(match self.case.spell(word)? {
            folded if folded == word => (typed, typed),
            folded => (self.append(&word::tidy(word)), self.append(&folded)),
        })
    }

    /// Takes in a clause, and starts to fetch its words' places in the dictionary.
    pub fn read(&mut self, clause: &Clause<'_>, vocabulary: &Vocabulary) -> Result<(), Problem> {
        self.text.clear();
        self.arguments.clear();
        (self.negated, self.case) = (clause.negated, vocabulary.case);
        // All are copied first: a vector read of bytes that were only just written has to wait.
        self.append(&clause.head);
        clause.arguments.iter().for_each(|(role, word)| _ = (self.append(word), self.append(role)));
        let next = &mut 0;
        self.folded_head = self.take(&clause.head, next)?.1;
        vocabulary.prefetch(Kind::Head, self.folded_head.spelling);
        for (role, word) in &clause.arguments {
            let (mut typed, folded_word) = self.take(word, next)?;
            vocabulary.prefetch(Kind::Constant, folded_word.spelling);
            let folded_role = self.take(role, next)?.1;
            let role_rank = word::role_rank(self.bytes(folded_role.span));
            let (mut place, mut is_repeat) = (0, false);
            for earlier in &self.arguments {
                let compare = |a: Folded, b: Folded| self.bytes(a.span).cmp(self.bytes(b.span));
                if earlier.folded_word.spelling == folded_word.spelling
                    && compare(earlier.folded_word, folded_word).is_eq()
                {
                    typed = earlier.typed;
                }
                if earlier.role_rank == role_rank {
                    let order = compare(earlier.folded_role, folded_role)
                        .then_with(|| compare(earlier.folded_word, folded_word));
                    place += usize::from(order.is_lt());
                    is_repeat |= order.is_eq();
                }
                place += usize::from(earlier.role_rank < role_rank);
            }
            if is_repeat {
                continue;
            } else if self.arguments.len() == CLAUSE_ARGUMENTS {
                return Err(Problem::TooManyArguments(CLAUSE_ARGUMENTS));
            }
            self.arguments.insert(
                place,
                Given { folded_role, folded_word, typed, role_rank, ..Given::default() },
            );
        }
        Ok(())
    }

    /// Looks the words up.
    pub fn resolve(&mut self, vocabulary: &Vocabulary) {
        let text = self.text.as_bytes();
        let word = |it: Folded| &text[it.span.range()];
        self.head = vocabulary
            .find(Kind::Head, word(self.folded_head), self.folded_head.spelling)
            .map(HeadId);
        self.known = 0;
        let mut unknown_role = (&[][..], u32::MAX);
        for (position, given) in self.arguments.iter_mut().enumerate() {
            let role =
                vocabulary.find(Kind::Role, word(given.folded_role), given.folded_role.spelling);
            let role_id = role.unwrap_or_else(|| {
                // The arguments of one role stand together.
                if unknown_role.0 != word(given.folded_role) {
                    unknown_role = (word(given.folded_role), u32::MAX - position as u32);
                }
                unknown_role.1
            });
            let word = vocabulary.find(
                Kind::Constant,
                word(given.folded_word),
                given.folded_word.spelling,
            );
            self.known |= ArgumentSet::from(role.and(word).is_some()) << position;
            given.role = RoleId(role_id);
            given.word = WordId(word.unwrap_or(u32::MAX - given.typed.start));
        }
    }

    /// Takes in a clause that has only ids, with its arguments in order.
    pub fn assume(
        &mut self,
        negated: bool,
        head: HeadId,
        arguments: impl Iterator<Item = (RoleId, WordId)>,
    ) {
        (self.negated, self.head) = (negated, Some(head));
        self.arguments.clear();
        self.arguments.extend(arguments.map(|(role, word)| Given {
            role,
            word,
            ..Given::default()
        }));
        self.known = self.those(|given| given.role.0.max(given.word.0) < FIRST_UNSTORED);
    }

    /// The name of one of its roles that the store lacks.
    pub fn unstored_role(&self, role: RoleId) -> &str {
        self.folded_role((u32::MAX - role.0) as usize)
    }

    pub fn folded_role(&self, position: usize) -> &str {
        self.str(self.arguments[position].folded_role.span)
    }

    /// Whether it has a role that the frame excludes.
    pub fn is_excluded_by(&self, frame: Frame<'_>) -> bool {
        frame.excluded().any(|role| self.those(|given| given.role == role) != 0)
    }

    pub fn folded_head(&self) -> &str {
        self.str(self.folded_head.span)
    }

    pub fn folded(&self, position: usize) -> &[u8] {
        self.bytes(self.arguments[position].folded_word.span)
    }

    #[inline]
    pub fn typed(&self, position: usize) -> &str {
        self.str(self.arguments[position].typed)
    }

    #[inline(always)]
    pub fn all(&self) -> ArgumentSet {
        ArgumentSet::MAX.unbounded_shr(64 - self.arguments.len() as u32)
    }

    #[inline(always)]
    pub fn those(&self, test: impl Fn(&Given) -> bool) -> ArgumentSet {
        let tested = self.arguments.iter().enumerate();
        tested.fold(0, |set, (position, given)| set | ArgumentSet::from(test(given)) << position)
    }

    #[inline(always)]
    pub fn ids(&self, set: ArgumentSet) -> impl Iterator<Item = (RoleId, WordId)> + Clone {
        positions(set)
            .map(|position| (self.arguments[position].role, self.arguments[position].word))
    }

    #[inline(always)]
    pub fn role_bits(&self, set: ArgumentSet) -> u32 {
        self.ids(set).fold(0, |bits, (role, _)| bits | role_bit(role))
    }

    /// The arguments that are these constants, if all are there.
    pub fn locate(&self, mut constants: Constants<'_>) -> Option<ArgumentSet> {
        constants.try_fold(0, |set, constant| {
            match self.those(|it| (it.role, it.word) == constant) {
                0 => None,
                found => Some(set | found),
            }
        })
    }
}
