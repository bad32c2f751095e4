//! The lists that say what a language's words do.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use bitflags::bitflags;
use entaildb_rule::error::Context;
use entaildb_rule::{Error, Result, word};
use hashbrown::HashMap;

bitflags! {
    /// The lists that a word is on. `english.txt` explains them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Class: u64 {
        const NEGATOR = 1;
        const FOCUS = 1 << 1;
        const COPULA = 1 << 2;
        const EMPTY_VERB = 1 << 3;
        const TIME = 1 << 4;
        const AGENT = 1 << 5;
        const POSSESSION = 1 << 6;
        const ADDITION = 1 << 7;
        const ALTERNATIVE = 1 << 8;
        const STANDS_FOR = 1 << 9;
        const THIRD_PERSON = 1 << 10;
        const VAGUE = 1 << 11;
        const RELATIVE = 1 << 12;
        const SETTING = 1 << 13;
        const SPEECH = 1 << 14;
        const QUESTION = 1 << 15;
        const ASKS_PLACE = 1 << 16;
        const ASKS_TIME = 1 << 17;
        const PLACE = 1 << 18;
        const MOMENT = 1 << 19;
        const MODAL = 1 << 20;
        const CONDITION = 1 << 21;
        const FACTIVE = 1 << 22;
        const SUCCEEDS = 1 << 23;
        const ENSURES = 1 << 24;
        const FAILS = 1 << 25;
        const PROMISE = 1 << 26;
        const DEGREE = 1 << 27;
        const SUPPOSITION = 1 << 28;
        const DATE = 1 << 29;
        const LIGHT_VERB = 1 << 30;
        const DOUBTS = 1 << 31;
        const SOME = 1 << 32;
        const DEFINITE = 1 << 33;
        const EVERY = 1 << 34;
        const MOST = 1 << 35;
        const MANY = 1 << 36;
        const FEW = 1 << 37;
        const NONE = 1 << 38;
        const EXACTLY = 1 << 39;
        const MORE_THAN = 1 << 40;
        const LESS_THAN = 1 << 41;
        const AT_MOST = 1 << 42;
        const NUMBER = 1 << 43;
        const SOMEONE = 1 << 44;
        const SOMETHING = 1 << 45;
        const EVERYONE = 1 << 46;
        const FILLER = 1 << 47;
        const PRIVATIVE = 1 << 48;
        const WITHIN = 1 << 49;
        const NEAR = 1 << 50;
        const RECIPIENT = 1 << 51;
        const BEFORE = 1 << 52;
        const AFTER = 1 << 53;
        const CENTURY = 1 << 54;
        const DECADE = 1 << 55;
        const PASSIVE = 1 << 56;
        const EXISTS = 1 << 57;
        const COLLECTION = 1 << 58;
        const HOLDS = 1 << 59;
        const WITH = 1 << 60;
        const COMPARISON = 1 << 61;
        const POSSIBILITY = 1 << 62;
        /// Not a list: the first word of an entry that has several.
        const STARTS_PHRASE = 1 << 63;
    }
}

impl Class {
    pub const QUANTIFIERS: Class =
        Class::from_bits_retain(Class::AT_MOST.bits() * 2 - Class::SOME.bits());
}

const BUILT_IN_LISTS: &str = concat!(include_str!("english.txt"), include_str!("japanese.txt"));

#[derive(Debug, Default)]
pub struct WordLists {
    classes: HashMap<Box<str>, Class>,
    stands_for: HashMap<Box<str>, Box<str>>,
    firsts: HashMap<Class, String>,
}

impl WordLists {
    /// The lists in a file, or else the built-in ones.
    pub fn open(path: Option<&Path>) -> Result<Arc<WordLists>> {
        static BUILT_IN: LazyLock<Arc<WordLists>> =
            LazyLock::new(|| WordLists::parse(BUILT_IN_LISTS).unwrap_or_default().into());
        let Some(path) = path else { return Ok(Arc::clone(&BUILT_IN)) };
        let text = std::fs::read_to_string(path).doing("read", path)?;
        let file = path.display().to_string();
        let lists = WordLists::parse(text.trim_start_matches('\u{feff}'));
        lists.map(Arc::new).map_err(|(line, cause)| Error::BadLine { file, line, column: 1, cause })
    }

    fn parse(text: &str) -> Result<WordLists, (u64, String)> {
        let mut lists = WordLists::default();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (name, words) =
                line.split_once(':').ok_or((number, "expected `class: word word ...`".into()))?;
            let class = Class::from_name(&name.trim().to_uppercase().replace('-', "_"));
            let class = class.ok_or_else(|| (number, format!("there is no class `{name}`")))?;
            for entry in words.split_whitespace() {
                let (word, other) = entry.split_once('=').unwrap_or((entry, ""));
                let word = word::fold(word).map_err(|problem| (number, problem.to_string()))?;
                *lists.classes.entry(word.replace('_', " ").into()).or_default() |= class;
                if let Some((first, _)) = word.split_once('_') {
                    *lists.classes.entry(first.into()).or_default() |= Class::STARTS_PHRASE;
                }
                lists.firsts.entry(class).or_insert_with(|| word.to_string());
                lists.stands_for.extend((!other.is_empty()).then(|| (word.into(), other.into())));
            }
        }
        Ok(lists)
    }

    #[inline]
    pub fn class(&self, word: &str) -> Class {
        word::fold(word).ok().and_then(|word| self.classes.get(&*word).copied()).unwrap_or_default()
    }

    /// The word that heads a list.
    pub fn first(&self, class: Class) -> Option<&str> {
        self.firsts.get(&class).map(String::as_str)
    }

    pub fn stands_for(&self, word: &str) -> Option<&str> {
        self.stands_for.get(&*word::fold(word).ok()?).map(|other| &**other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_lists_fill_every_class() {
        let lists = WordLists::parse(BUILT_IN_LISTS).unwrap();
        assert_eq!(lists.classes.into_values().collect::<Class>(), Class::all());
    }
}
