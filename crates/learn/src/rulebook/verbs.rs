//! What the English rulebook knows of verbs, for collections that have only strings of words.

use std::sync::LazyLock;

use entaildb_rule::{Clause, Pattern};
use hashbrown::{HashMap, HashSet};

use super::english;
use super::reading::Readings;
use super::source::Book;

/// An inflection, and what the lemma has in its place.
const ENDINGS: [(&str, &str); 8] = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ied", "y"),
    ("ing", "e"),
    ("ing", ""),
];
pub const COPULAS: [&str; 7] = ["is", "are", "was", "were", "be", "been", "being"];

pub static VERBS: LazyLock<Verbs> = LazyLock::new(Verbs::of_english);

#[derive(Default)]
pub struct Verbs {
    /// Lemmas, with their particles if they have any.
    heads: HashSet<String>,
    /// The lemma of each form that a phrase has.
    forms: HashMap<&'static str, String>,
    prepositions: HashSet<String>,
    /// For two heads that an entry joins, whether each entry denies one or gives it another subject.
    opposed: HashMap<[String; 2], bool>,
}

fn subject(pattern: &Pattern<'_>) -> Option<u8> {
    pattern.variables().find(|&(role, _)| role == "subj").map(|(_, number)| number)
}

fn sorted(a: &str, b: &str) -> [String; 2] {
    [a.min(b).to_owned(), a.max(b).to_owned()]
}

impl Verbs {
    fn of_english() -> Verbs {
        // A test holds the table to the parser, so it is never unreadable.
        let readings = Readings::from_table(english::READINGS).unwrap_or_default();
        let mut verbs = Verbs::default();
        for (phrase, clauses) in &readings.0 {
            clauses.iter().take(1).for_each(|clause| verbs.learn(phrase, clause));
        }
        let (book, _) = Book::read(english::TOPICS.iter().map(|topic| topic.1));
        for entry in &book.entries {
            let conclusions = entry.conclusions.iter().map(|conclusion| &conclusion.phrase);
            let patterns: Vec<_> = (entry.class.iter().chain(conclusions))
                .filter_map(|phrase| readings.of(phrase.text).next())
                .filter(|pattern| subject(pattern).is_some())
                .collect();
            for (position, a) in patterns.iter().enumerate().take(entry.class.len()) {
                for b in &patterns[position + 1..] {
                    *verbs.opposed.entry(sorted(&a.head, &b.head)).or_insert(true) &=
                        a.negated != b.negated || subject(a) != subject(b);
                }
            }
        }
        verbs
    }

    fn learn(&mut self, phrase: &'static str, clause: &Clause<'_>) {
        let words: Vec<_> = phrase.split(' ').collect();
        let roles = clause.arguments.iter().map(|(role, _)| &**role);
        self.prepositions.extend(roles.clone().filter(|role| words.contains(role)).map(Into::into));
        let is_active = roles.clone().any(|role| role == "subj");
        let form = match words[..] {
            _ if clause.negated => return,
            [_, copula, ..] if COPULAS.contains(&copula) && is_active => return,
            [_, copula, participle, ..] if COPULAS.contains(&copula) => participle,
            [_, form, ..] => form,
            _ => return,
        };
        let lemma = clause.head.split(' ').next().unwrap_or_default();
        self.heads.extend([clause.head.to_string(), lemma.to_owned()]);
        // Where the parser has read a form in two ways, the shorter is the lemma.
        let known = self.forms.entry(form).or_insert_with(|| lemma.to_owned());
        if (lemma.len(), lemma) < (known.len(), known) {
            *known = lemma.to_owned();
        }
    }

    /// The verb of which a word is a form, if it is one of the rulebook's.
    pub fn lemma(&self, word: &str) -> Option<&str> {
        let by_ending = |&(ending, in_place): &(&str, &str)| {
            let stem = word.strip_suffix(ending)?;
            let undoubled = stem.strip_suffix(stem.chars().next_back()?)?;
            let is_doubled = undoubled.chars().next_back() == stem.chars().next_back();
            (self.head(&format!("{stem}{in_place}")))
                .or_else(|| self.head(undoubled).filter(|_| is_doubled))
        };
        (self.forms.get(word).map(String::as_str))
            .or_else(|| self.head(word))
            .or_else(|| ENDINGS.iter().find_map(by_ending))
    }

    /// A lemma, or a lemma and its particle, if the rulebook has it.
    pub fn head(&self, words: &str) -> Option<&str> {
        self.heads.get(words).map(String::as_str)
    }

    pub fn is_preposition(&self, word: &str) -> bool {
        self.prepositions.contains(word)
    }

    /// Whether two verbs are converses or opposites, as "buy" and "sell" are.
    pub fn are_opposed(&self, a: &str, b: &str) -> bool {
        self.opposed.get(&sorted(a, b)) == Some(&true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_have_their_lemmas() {
        for (form, lemma) in [
            ("wrote", "write"),
            ("written", "write"),
            ("writing", "write"),
            ("carries", "carry"),
            ("stopping", "stop"),
            ("buy", "buy"),
        ] {
            assert_eq!(VERBS.lemma(form), Some(lemma), "{form}");
        }
        assert_eq!(VERBS.lemma("poodles"), None);
    }

    #[test]
    fn converses_are_opposed_and_paraphrases_are_not() {
        assert!(VERBS.are_opposed("sell", "buy"));
        assert!(!VERBS.are_opposed("buy", "purchase"));
    }
}
