//! The lists that say what a language's words do.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use bitflags::bitflags;
use entaildb_rule::error::Context;
use entaildb_rule::{Error, Result, word};
use hashbrown::HashMap;

bitflags! {
    /// The lists that a word is on. The files in `lists` explain them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Class: u128 {
        const NEGATOR = 1 << 0;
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
        const AT_LEAST = 1 << 63;
        const UP_TO = 1 << 64;
        const ABOUT = 1 << 65;
        const RANGE = 1 << 66;
        const SCALE = 1 << 67;
        const UNIT = 1 << 68;
        const CURRENCY = 1 << 69;
        const MONTH = 1 << 70;
        const WEEKDAY = 1 << 71;
        const MERIDIEM = 1 << 72;
        const SEVERAL = 1 << 73;
        const BOTH = 1 << 74;
        const ANY = 1 << 75;
        const ARTICLE = 1 << 76;
        const FUTURE = 1 << 77;
        const PERFECT = 1 << 78;
        const STRONG_NEGATOR = 1 << 79;
        const HEDGE = 1 << 80;
        const PLAIN_ADVERB = 1 << 81;
        const INTENSIFIER = 1 << 82;
        const PLAIN_PREPOSITION = 1 << 83;
        const NARROWER = 1 << 84;
        const BACKGROUND = 1 << 85;
        const SUBORDINATOR = 1 << 86;
        const LIMIT = 1 << 87;
        const RANK = 1 << 88;
        const GRADABLE = 1 << 89;
        const COLOUR = 1 << 90;
        const TITLE = 1 << 91;
        const COMPANY = 1 << 92;
        const NAME_PREFIX = 1 << 93;
        const OPTIONAL_OBJECT = 1 << 94;
        const REPORTS = 1 << 95;
        const SEEKS = 1 << 96;
        const CHANGE = 1 << 97;
        const COLLECTIVE = 1 << 98;
        const ONCE = 1 << 99;
        const STATE = 1 << 100;
        const PERCEPTION = 1 << 101;
        const PHASE = 1 << 102;
        const THANKS = 1 << 103;
        const MALE = 1 << 104;
        const FEMALE = 1 << 105;
        const PERSON = 1 << 106;
        const NEUTER = 1 << 107;
        const ASKS_PERSON = 1 << 108;
        const ASKS_MANNER = 1 << 109;
        const ASKS_REASON = 1 << 110;
        const REASON = 1 << 111;
        const IRREGULAR = 1 << 112;
        const ANOTHER = 1 << 113;
        const AFTERMATH = 1 << 114;
        const FICTION = 1 << 115;
        const EXCEPTION = 1 << 116;
        const ALWAYS = 1 << 117;
        const WHEREABOUTS = 1 << 118;
        const PARTICLE = 1 << 119;
        const PASSING = 1 << 120;
        const ATTESTS = 1 << 121;
        const ORGANISATION = 1 << 122;
        const TRADE = 1 << 123;
        const SELDOM = 1 << 124;
        /// Not a list: the first word of an entry that has several.
        const STARTS_PHRASE = 1 << 125;
        const ENDING = 1 << 126;
    }
}

const ENGLISH: &str = concat!(
    include_str!("lists/grammar.txt"),
    include_str!("lists/modifiers.txt"),
    include_str!("lists/values.txt"),
    include_str!("lists/verbs.txt")
);
const JAPANESE: &str = include_str!("lists/japanese.txt");

#[derive(Debug, Default)]
pub struct WordLists {
    classes: HashMap<Box<str>, Class>,
    /// What follows the `=` of an entry, for each list that has one.
    meanings: HashMap<Box<str>, Vec<(Class, Box<str>)>>,
    firsts: HashMap<Class, String>,
    /// For the built-in lists, those for a sentence that is not English.
    pub(crate) foreign: Option<Arc<WordLists>>,
}

impl WordLists {
    /// The lists in a file, or else the built-in ones.
    pub fn open(path: Option<&Path>) -> Result<Arc<WordLists>> {
        static BUILT_IN: LazyLock<Arc<WordLists>> = LazyLock::new(|| {
            let [english, foreign] =
                [ENGLISH, JAPANESE].map(|text| WordLists::parse(text).unwrap_or_default());
            Arc::new(WordLists { foreign: Some(foreign.into()), ..english })
        });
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
                if !other.is_empty() {
                    let meanings = lists.meanings.entry(word.replace('_', " ").into()).or_default();
                    meanings.push((class, other.replace('_', " ").into()));
                }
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

    /// What follows the `=` of a word's entry in one list.
    pub fn meaning(&self, class: Class, word: &str) -> Option<&str> {
        self.meanings(class, word).next()
    }

    /// The same for each of its entries there.
    pub fn meanings(&self, class: Class, word: &str) -> impl Iterator<Item = &str> + use<'_> {
        let meanings = word::fold(word).ok().and_then(|word| self.meanings.get(&*word));
        meanings
            .into_iter()
            .flatten()
            .filter_map(move |(list, meaning)| (*list == class).then_some(&**meaning))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_lists_fill_every_class() {
        let lists = WordLists::parse(&[ENGLISH, JAPANESE].concat()).unwrap();
        assert_eq!(lists.classes.into_values().collect::<Class>(), Class::all());
    }
}
