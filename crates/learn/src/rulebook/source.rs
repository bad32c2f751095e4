//! Reading the lines of a rulebook.

use std::collections::BTreeSet;

use entaildb_rule::Error;
use entaildb_rule::files::lines::Flaw;

/// What stands for an argument in a phrase. The last is a clause, as in `X said that ...`.
pub const SLOTS: [&str; 4] = ["X", "Y", "Z", "..."];
/// What stands between premises.
const AND: &str = ", and ";
/// The most phrases of a class or words of a set, whose rules grow as the square of it.
const MOST_PHRASES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The file's position among the book's.
    pub file: usize,
    pub line: u64,
}

#[derive(Debug)]
pub struct Fault {
    pub place: Place,
    pub cause: String,
}

impl Fault {
    pub fn in_file(self, name: &str) -> Error {
        Flaw::new(self.cause).in_file(name, self.place.line)
    }
}

pub struct Phrase<'t> {
    pub text: &'t str,
    /// In a class, how often the phrase has that sense. In a conclusion, the chance that it holds.
    pub chance: f64,
    #[cfg_attr(
        not(feature = "mine"),
        expect(dead_code, reason = "only the parser finds fault with a phrase")
    )]
    pub place: Place,
}

pub struct Conclusion<'t> {
    pub phrase: Phrase<'t>,
    /// Whether it follows `means`, and not `so`.
    pub is_same_event: bool,
}

/// A class or several premises with what follows, or a set of words that exclude each other.
pub struct Entry<'t> {
    pub place: Place,
    pub premises: Vec<Phrase<'t>>,
    pub class: Vec<Phrase<'t>>,
    pub conclusions: Vec<Conclusion<'t>>,
    pub exclusive: Vec<&'t str>,
}

#[derive(Default)]
pub struct Book<'t> {
    pub entries: Vec<Entry<'t>>,
}

impl<'t> Phrase<'t> {
    fn read(text: &'t str, place: Place) -> Result<Self, String> {
        let text = text.trim();
        let (text, chance) = match text
            .strip_suffix('%')
            .and_then(|rest| rest.trim_end().rsplit_once(char::is_whitespace))
        {
            Some((text, figure)) => {
                let percent =
                    figure.parse::<f64>().ok().filter(|&percent| percent > 0.0 && percent <= 100.0);
                let percent = percent
                    .ok_or_else(|| format!("`{figure}%` is no percentage above 0 and up to 100"))?;
                (text.trim_end().trim_end_matches(','), percent / 100.0)
            }
            None => (text, 1.0),
        };
        let phrase = Phrase { text, chance, place };
        if phrase.slots().is_empty() {
            Err(format!("`{text}` has none of X, Y and Z"))
        } else {
            Ok(phrase)
        }
    }

    fn slots(&self) -> BTreeSet<&'t str> {
        self.text.split_whitespace().filter(|word| SLOTS.contains(word)).collect()
    }
}

impl<'t> Entry<'t> {
    fn add_phrases(&mut self, line: &'t str, place: Place) -> Result<(), String> {
        let phrases =
            line.split('=').map(|text| Phrase::read(text, place)).collect::<Result<Vec<_>, _>>()?;
        let first = self.class.first().unwrap_or(&phrases[0]);
        if let Some(odd) = phrases.iter().find(|phrase| phrase.slots() != first.slots()) {
            return Err(format!("`{}` has other letters than `{}`", odd.text, first.text));
        }
        if self.class.len() + phrases.len() > MOST_PHRASES {
            return Err(format!("a class may have {MOST_PHRASES} phrases"));
        }
        self.class.extend(phrases);
        Ok(())
    }

    fn add_conclusion(
        &mut self,
        text: &'t str,
        is_same_event: bool,
        place: Place,
    ) -> Result<(), String> {
        let phrase = Phrase::read(text, place)?;
        let above = if self.premises.is_empty() {
            self.class.get(..1).unwrap_or_default()
        } else {
            &self.premises
        };
        let Some(first) = above.first() else {
            return Err("there is no class above this conclusion".into());
        };
        if !phrase.slots().is_subset(&above.iter().flat_map(Phrase::slots).collect()) {
            return Err(format!("`{}` has a letter that `{}` lacks", phrase.text, first.text));
        } else if !text.ends_with('%') {
            return Err("a conclusion ends in its chance, such as 90%".into());
        } else if is_same_event && !self.premises.is_empty() {
            return Err(
                "several premises are no one event, so their conclusion follows `so`".into()
            );
        }
        self.conclusions.push(Conclusion { phrase, is_same_event });
        Ok(())
    }
}

impl<'t> Book<'t> {
    /// Gives the bad lines too, which it leaves out.
    pub fn read(files: impl Iterator<Item = &'t str>) -> (Self, Vec<Fault>) {
        let (mut book, mut faults) = (Book::default(), Vec::new());
        for (file, text) in files.enumerate() {
            for (line, text) in (1..).zip(text.lines().map(str::trim)) {
                let place = Place { file, line };
                faults.extend(book.add_line(text, place).err().map(|cause| Fault { place, cause }));
            }
        }
        (book, faults)
    }

    fn add_line(&mut self, line: &'t str, place: Place) -> Result<(), String> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        let open = self.entries.last_mut().filter(|entry| entry.place.file == place.file);
        match (line.split_once(char::is_whitespace), open) {
            (Some(("=", rest)), Some(entry)) if !entry.class.is_empty() => {
                entry.add_phrases(rest, place)
            }
            (Some((word @ ("means" | "so"), rest)), Some(entry)) => {
                entry.add_conclusion(rest, word == "means", place)
            }
            (Some((word @ ("=" | "means" | "so"), _)), _) => {
                Err(format!("there is no class above this `{word}`"))
            }
            _ => self.add_entry(line, place),
        }
    }

    /// A bad line opens an entry too, so that its conclusions do not go to the class before it.
    fn add_entry(&mut self, line: &'t str, place: Place) -> Result<(), String> {
        let mut entry = Entry {
            place,
            premises: Vec::new(),
            class: Vec::new(),
            conclusions: Vec::new(),
            exclusive: Vec::new(),
        };
        let set = line.split_once(':').filter(|(key, _)| key.split_whitespace().eq(["one", "of"]));
        let outcome = match set.map(|(_, words)| words) {
            Some(words) => {
                let words: Vec<_> = words.split(',').map(str::trim).collect();
                let is_set = (2..=MOST_PHRASES).contains(&words.len()) && !words.contains(&"");
                entry.exclusive = if is_set { words } else { Vec::new() };
                is_set.then_some(()).ok_or_else(|| {
                    format!("a set is 2 to {MOST_PHRASES} words, with commas between them")
                })
            }
            None if line.contains(AND) => {
                let premises = line.split(AND).map(|text| Phrase::read(text, place));
                premises.collect::<Result<_, _>>().map(|premises| entry.premises = premises)
            }
            None => entry.add_phrases(line, place),
        };
        self.entries.push(entry);
        outcome
    }

    /// Those of the classes, the premises and the conclusions.
    #[cfg(feature = "mine")]
    pub fn phrases(&self) -> impl Iterator<Item = &Phrase<'t>> {
        self.entries.iter().flat_map(|entry| {
            entry
                .class
                .iter()
                .chain(&entry.premises)
                .chain(entry.conclusions.iter().map(|conclusion| &conclusion.phrase))
        })
    }
}
