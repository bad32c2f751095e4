//! Reading a string of words, such as "was written by", as the head and roles of a clause.

use std::borrow::Cow;

use entaildb_rule::{Pattern, Term};

use crate::rulebook::verbs::{COPULAS, VERBS};

/// These come before a verb, and add nothing that a clause keeps.
const AUXILIARIES: [&str; 4] = ["to", "has", "have", "had"];
const ARTICLES: [&str; 3] = ["a", "an", "the"];

/// What a collection says of a phrase's first word.
#[derive(Clone, Copy, PartialEq)]
pub enum FirstWord {
    Lemma,
    Verb,
    Unknown,
}

pub struct VerbPhrase<'a> {
    head: Cow<'a, str>,
    /// The role of a noun phrase that stands before it, and of one after it.
    roles: [&'a str; 2],
}

impl<'a> VerbPhrase<'a> {
    /// `None` if the words are more than a verb or a predicate with a particle and a preposition.
    pub fn read(phrase: &'a str, first_word: FirstWord) -> Option<Self> {
        let words: Vec<_> = phrase.split(' ').collect();
        let words = match &words[..] {
            [rest @ .., last] if ARTICLES.contains(last) => rest,
            all => all,
        };
        let words = match words {
            [first, rest @ ..] if AUXILIARIES.contains(first) && !rest.is_empty() => rest,
            all => all,
        };
        let (has_copula, word, rest) = match words {
            [copula, word, rest @ ..] if COPULAS.contains(copula) => (true, *word, rest),
            [word, rest @ ..] => (false, *word, rest),
            [] => return None,
        };
        let verb = VERBS.lemma(word).filter(|_| first_word != FirstWord::Lemma || has_copula);
        let is_passive = has_copula && !word.ends_with("ing") && verb.is_some_and(|it| it != word);
        let is_predicate = has_copula && !is_passive && !word.ends_with("ing");
        let lemma = match verb {
            _ if is_predicate => word,
            Some(lemma) => lemma,
            None if first_word != FirstWord::Unknown => word,
            None => return None,
        };
        let phrasal = rest.first().and_then(|next| VERBS.head(&format!("{lemma} {next}")));
        let after = match (&rest[usize::from(phrasal.is_some())..], is_passive) {
            ([], false) if !is_predicate => "obj",
            (["by"], true) => "subj",
            ([preposition], _) if VERBS.is_preposition(preposition) => preposition,
            _ => return None,
        };
        let before = if is_passive { "obj" } else { "subj" };
        Some(VerbPhrase { head: phrasal.unwrap_or(lemma).into(), roles: [before, after] })
    }

    /// With a variable for each noun phrase that stands before or after it. It carries the rest.
    pub fn pattern(self, variables: [Option<u8>; 2]) -> Pattern<'a> {
        let arguments = self.roles.into_iter().zip(variables);
        arguments.fold(Pattern::new(self.head).carrying(), |pattern, argument| match argument {
            (role, Some(number)) => pattern.with(role, Term::Variable(number)),
            (_, None) => pattern,
        })
    }

    /// The verb with any arguments, unless it is a passive or ends in a preposition.
    pub fn alone(self) -> Option<Pattern<'a>> {
        (self.roles == ["subj", "obj"]).then(|| self.pattern([None; 2]))
    }
}
