//! A clause made ready for matching: folded, sorted, and turned into ids.

use crate::index::Vocabulary;
use crate::index::group::role_bit;
use crate::index::vocabulary::WordHash;
use crate::limits::CLAUSE_ARGUMENTS;
use crate::rule::packed::{Constants, HeadId, Kind, RoleId, WordId};
use crate::rule::{Clause, Problem, word};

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
struct Span {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Default)]
struct Folded {
    span: Span,
    hash: WordHash,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Given {
    folded_role: Folded,
    folded_word: Folded,
    /// The word as it first stands in the clause.
    typed: Span,
    pub role: RoleId,
    /// A word that the store lacks gets an id from the far end, so that equal words stay equal.
    pub word: WordId,
}

#[derive(Default)]
pub(super) struct Question {
    text: String,
    folded_head: Folded,
    pub negated: bool,
    pub head: Option<HeadId>,
    /// Distinct, and in the order of a key's constants.
    pub arguments: Vec<Given>,
    /// The arguments whose role and word the store knows, and so could be constants.
    pub known: ArgumentSet,
}

impl Question {
    #[inline(always)]
    fn bytes(&self, span: Span) -> &[u8] {
        &self.text.as_bytes()[span.start as usize..span.end as usize]
    }

    fn str(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    #[inline(always)]
    fn push(&mut self, word: &str) -> Span {
        let start = self.text.len() as u32;
        self.text.push_str(word);
        Span { start, end: self.text.len() as u32 }
    }

    #[inline(always)]
    fn push_folded(&mut self, folded: &str) -> Folded {
        Folded { hash: WordHash::of(folded.as_bytes()), span: self.push(folded) }
    }

    /// Takes in a clause, and starts to fetch its words' places in the dictionary.
    pub fn read(&mut self, clause: &Clause<'_>, vocabulary: &Vocabulary) -> Result<(), Problem> {
        self.text.clear();
        self.arguments.clear();
        self.head = None;
        self.negated = clause.negated;
        self.folded_head = self.push_folded(&word::fold(&clause.head)?);
        vocabulary.prefetch(Kind::Head, self.folded_head.hash);
        for (role, typed) in &clause.arguments {
            let folded = word::fold(typed)?;
            let folded_word = self.push_folded(&folded);
            vocabulary.prefetch(Kind::Constant, folded_word.hash);
            let folded_role = self.push_folded(&word::fold(role)?);
            let earlier = self.arguments.iter().find(|it| {
                it.folded_word.hash.0 == folded_word.hash.0
                    && self.bytes(it.folded_word.span) == folded.as_bytes()
            });
            let typed = match earlier {
                Some(earlier) => earlier.typed,
                None if std::ptr::eq(&*folded, &**typed) => folded_word.span,
                None => self.push(&word::tidy(typed)),
            };
            self.insert(Given { folded_role, folded_word, typed, ..Given::default() })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, given: Given) -> Result<(), Problem> {
        let place = self.arguments.binary_search_by(|it| {
            word::compare_roles(self.bytes(it.folded_role.span), self.bytes(given.folded_role.span))
                .then_with(|| {
                    self.bytes(it.folded_word.span).cmp(self.bytes(given.folded_word.span))
                })
        });
        match place {
            Ok(_) => self.text.truncate(given.folded_word.span.start as usize),
            Err(_) if self.arguments.len() == CLAUSE_ARGUMENTS => {
                return Err(Problem::TooManyArguments(CLAUSE_ARGUMENTS));
            }
            Err(place) => self.arguments.insert(place, given),
        }
        Ok(())
    }

    /// Looks the words up.
    pub fn resolve(&mut self, vocabulary: &Vocabulary) {
        let find =
            |this: &Self, kind, it: Folded| vocabulary.find(kind, this.bytes(it.span), it.hash);
        self.head = find(self, Kind::Head, self.folded_head).map(HeadId);
        self.known = 0;
        for position in 0..self.arguments.len() {
            let given = self.arguments[position];
            let (role, word) = (
                find(self, Kind::Role, given.folded_role),
                find(self, Kind::Constant, given.folded_word),
            );
            self.known |= ArgumentSet::from(role.and(word).is_some()) << position;
            self.arguments[position].role = RoleId(role.unwrap_or(u32::MAX));
            self.arguments[position].word = WordId(word.unwrap_or(u32::MAX - given.typed.start));
        }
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
