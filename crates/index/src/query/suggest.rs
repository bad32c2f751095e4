//! Help for people: completions, and why an answer is empty.

use std::fmt;

use entaildb_rule::packed::{HeadId, Key, Kind, WordId};
use entaildb_rule::{Clause, Result, Term};

use super::answer::PassedOver;
use super::options::Plan;
use super::{Answer, Matcher, QueryOptions};

use crate::{Index, Snapshot};

/// Why an answer is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// No rule has this head. [`Index::nearest_heads`] finds some that are spelled like it.
    UnknownHead(String),
    /// Rules match, but `prune-below`, which has this value, hides them.
    Hidden(u64),
    /// Rules match, but fall short of the least score or count asked for.
    TooWeak,
    /// Rules match, but are blocked.
    Blocked,
    /// A rule has a letter as a constant, where a variable was probably meant.
    LetterAsConstant {
        /// Such as `subj`.
        role: String,
        /// In lower case, as it is stored.
        letter: char,
    },
}

/// The letters by which people name variables. Others, such as `i`, are more often words.
const VARIABLE_LETTERS: [&str; 6] = ["x", "y", "z", "a", "b", "c"];

impl fmt::Display for Hint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Hint::UnknownHead(head) => write!(out, "unknown head `{}`", Term::constant(head)),
            Hint::Hidden(below) => {
                write!(out, "the rules that match are hidden by prune-below={below}")
            }
            Hint::LetterAsConstant { role, letter } => write!(
                out,
                "a rule has `{role}={capital}`, which matches only that word; a variable is written `{role}=?{letter}`",
                role = Term::constant(role),
                capital = letter.to_ascii_uppercase(),
            ),
            Hint::Blocked => write!(out, "the rules that match are blocked"),
            Hint::TooWeak => write!(out, "the rules that match are below the least score or count"),
        }
    }
}

impl Answer<'_> {
    /// Why the answer is empty, if it is and there is more to say than that no rule matches.
    pub fn hint(&self) -> Option<Hint> {
        match self.passed_over {
            _ if !self.is_empty() => None,
            PassedOver { weak: true, .. } => Some(Hint::TooWeak),
            PassedOver { hidden: true, .. } => {
                Some(Hint::Hidden(self.snapshot.manifest.settings.prune_below()))
            }
            PassedOver { blocked: true, .. } => Some(Hint::Blocked),
            _ if self.question.head.is_none() => {
                Some(Hint::UnknownHead(self.question.folded_head().to_owned()))
            }
            _ => self.letter_as_constant(),
        }
    }

    /// Asks again with the letters added to each role, and sees whether a rule takes one as a constant.
    fn letter_as_constant(&self) -> Option<Hint> {
        let question = &self.question;
        let mut clause =
            Clause { negated: question.negated, ..Clause::new(question.folded_head()) };
        for position in 0..question.arguments.len() {
            let words = VARIABLE_LETTERS.into_iter().chain([question.typed(position)]);
            clause
                .arguments
                .extend(words.map(|word| (question.folded_role(position).into(), word.into())));
        }

        let vocabulary = &self.snapshot.vocabulary;
        let letter = |key: Key<'_>| {
            key.constants().find_map(|(role, word)| {
                let letter =
                    VARIABLE_LETTERS.into_iter().find(|&letter| letter == vocabulary.text(word))?;
                Some(Hint::LetterAsConstant {
                    role: vocabulary.text(role).to_owned(),
                    letter: letter.chars().next()?,
                })
            })
        };
        let mut matcher = Matcher::new(Plan::new(self.snapshot, &QueryOptions::default()).ok()?);
        matcher.groups_of(&clause).find_map(letter)
    }
}

impl Index {
    /// Whether any rule has ever had this head.
    pub fn knows_head(&self, head: &str) -> bool {
        self.snapshot.vocabulary.id_of_typed::<HeadId>(head).is_some()
    }

    /// Whether any fact or rule has ever had this word as a constant.
    pub fn knows_constant(&self, word: &str) -> bool {
        self.snapshot.vocabulary.id_of_typed::<WordId>(word).is_some()
    }

    /// Up to three known heads that are spelled most like this one.
    pub fn nearest_heads(&self, head: &str) -> Result<Vec<&str>> {
        let head = self.snapshot.vocabulary.case.spell(head).unwrap_or_default();
        let letters = head.chars().count();
        let reach = (letters / 3).clamp(1, 3) + usize::from(letters > 3);
        let mut near: Vec<_> = (self.snapshot.vocabulary.plain_words(Kind::Head))
            .filter(|known| known.chars().count().abs_diff(letters) <= reach)
            .map(|known| (strsim::osa_distance(&head, known), known))
            .filter(|&(distance, _)| distance <= reach)
            .collect();
        near.sort_unstable();
        self.snapshot.intact().map(|()| near.into_iter().take(3).map(|(_, known)| known).collect())
    }

    /// The known heads that start with `prefix`, sorted.
    pub fn heads(&self, prefix: &str) -> Result<Vec<&str>> {
        starting_with(&self.snapshot, Kind::Head, prefix)
    }

    /// The known roles that start with `prefix`, sorted.
    pub fn roles(&self, prefix: &str) -> Result<Vec<&str>> {
        starting_with(&self.snapshot, Kind::Role, prefix)
    }
}

fn starting_with<'r>(snapshot: &'r Snapshot, kind: Kind, prefix: &str) -> Result<Vec<&'r str>> {
    // A space at the end matters here, and folding would drop it.
    let space = if prefix.trim_start().ends_with(' ') { " " } else { "" };
    let prefix = snapshot.vocabulary.case.spell(prefix).unwrap_or_default() + space;
    let words = snapshot.vocabulary.plain_words(kind);
    let mut words: Vec<_> = words.filter(|word| word.starts_with(&*prefix)).collect();
    words.sort_unstable();
    snapshot.intact().map(|()| words)
}
