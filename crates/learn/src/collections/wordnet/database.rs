//! Reading WordNet's `data.*` and `index.*` files, as its manual page wndb(5) describes them.

use std::path::Path;

use entaildb_rule::files::Input;
use entaildb_rule::files::lines::Flaw;
use entaildb_rule::{Error, Result};
use hashbrown::HashMap;

use super::Relation;
use super::senses::Shares;

/// The parts of speech, as the files' names end.
pub const PARTS: [&str; 4] = ["noun", "verb", "adj", "adv"];
/// The letters by which a pointer names each of them.
const LETTERS: [&str; 4] = ["n", "v", "as", "r"];
pub const NOUN: usize = 0;
pub const VERB: usize = 1;
pub const ADVERB: usize = 3;

/// The lexicographer file of nouns for people.
const PEOPLE: &str = "18";

/// The verb frames that have a direct object, as bits.
const FRAMES_WITH_OBJECT: u64 = 1 << 5 | 0b1111 << 8 | 0xff << 14 | 0b11 << 24 | 0b11 << 30;

pub struct Lemma {
    /// With spaces between its words.
    pub text: String,
    /// Which of its senses this is, from 1 for the commonest.
    pub sense: usize,
    frames: u64,
    pub shares: Shares,
}

impl Lemma {
    pub fn may_have_object(&self) -> bool {
        self.frames & FRAMES_WITH_OBJECT != 0
    }

    pub fn may_lack_object(&self) -> bool {
        self.frames & !FRAMES_WITH_OBJECT != 0 || self.frames == 0
    }
}

pub struct Pointer {
    pub relation: Relation,
    pub part: usize,
    pub offset: u32,
    /// The positions of the two lemmas, unless it joins the synsets as wholes.
    pub between: Option<[usize; 2]>,
}

impl Pointer {
    pub fn target<'s>(&self, parts: &'s [Synsets]) -> &'s Synset {
        &parts[self.part].all[parts[self.part].positions[&self.offset]]
    }
}

pub struct Synset {
    pub lemmas: Vec<Lemma>,
    /// Those that give rules.
    pub pointers: Vec<Pointer>,
}

/// The synsets of one part of speech.
pub struct Synsets {
    pub all: Vec<Synset>,
    pub positions: HashMap<u32, usize>,
}

/// Passes on each line below the licence, which is indented.
pub fn for_each_entry(
    path: &Path,
    encoding: Option<&str>,
    mut read: impl FnMut(&str) -> Option<()>,
) -> Result<()> {
    let (_, text) = Input::from(path).read_to_end(encoding)?;
    let mut entries =
        (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with(' '));
    entries.try_for_each(|(number, line)| {
        let flaw = || Flaw::at(line, 0, "this is not an entry of WordNet's database");
        read(line).ok_or_else(|| flaw().in_file(&path.display().to_string(), number))
    })
}

impl Synsets {
    pub fn read(folder: &Path, part: usize, encoding: Option<&str>) -> Result<Synsets> {
        let [data, index] =
            ["data", "index"].map(|kind| folder.join(format!("{kind}.{}", PARTS[part])));
        let mut synsets = Synsets { all: Vec::new(), positions: HashMap::new() };
        for_each_entry(&data, encoding, |line| {
            let (offset, synset) = read_synset(line, part)?;
            synsets.positions.insert(offset, synsets.all.len());
            synsets.all.push(synset);
            Some(())
        })?;
        for_each_entry(&index, encoding, |line| synsets.number_senses(line))?;
        Ok(synsets)
    }

    /// Fails if one of a part's pointers leads nowhere.
    pub fn check(parts: &[Synsets], folder: &Path) -> Result<()> {
        let mut pointers = parts.iter().flat_map(|part| &part.all).flat_map(|it| &it.pointers);
        match pointers.find(|pointer| !parts[pointer.part].positions.contains_key(&pointer.offset))
        {
            None => Ok(()),
            Some(&Pointer { offset, part, .. }) => Err(Error::BadFile {
                file: folder.join(format!("data.{}", PARTS[part])).display().to_string(),
                cause: format!("it lacks the synset {offset:08}; the file may be cut off"),
            }),
        }
    }

    /// An index's line ends in its word's synsets, the commonest first.
    fn number_senses(&mut self, line: &str) -> Option<()> {
        let mut fields = line.split_ascii_whitespace();
        let (word, senses) = (fields.next()?.replace('_', " "), fields.nth(1)?.parse().ok()?);
        for (sense, offset) in (1..=senses).rev().zip(fields.rev()) {
            let lemmas = &mut self.all[*self.positions.get(&offset.parse::<u32>().ok()?)?].lemmas;
            lemmas
                .iter_mut()
                .filter(|it| it.text.eq_ignore_ascii_case(&word) || it.text.to_lowercase() == word)
                .for_each(|it| it.sense = sense);
        }
        Some(())
    }
}

fn read_synset(line: &str, part: usize) -> Option<(u32, Synset)> {
    let hex = |text: &str| usize::from_str_radix(text, 16).ok();
    let mut fields = line.split_ascii_whitespace();
    let (offset, is_person) = (fields.next()?.parse().ok()?, fields.next()? == PEOPLE);
    let words = hex(fields.nth(1)?)?;
    let mut synset = Synset { lemmas: Vec::new(), pointers: Vec::new() };
    for _ in 0..words {
        let (word, _) = (fields.next()?, fields.next()?);
        // An adjective may say where it stands.
        let word =
            ["(a)", "(p)", "(ip)"].iter().find_map(|it| word.strip_suffix(it)).unwrap_or(word);
        synset.lemmas.push(Lemma {
            text: word.replace('_', " "),
            sense: 1,
            frames: 0,
            shares: Shares::default(),
        });
    }
    for _ in 0..fields.next()?.parse::<u32>().ok()? {
        let (symbol, offset, its_part, lemmas) =
            (fields.next()?, fields.next()?, fields.next()?, hex(fields.next()?)?);
        let its_part = LETTERS.iter().position(|letters| letters.contains(its_part))?;
        let relation = match symbol {
            "+" if is_person && its_part == VERB => Relation::Doer,
            _ if its_part != part => continue,
            "@" | "@i" => Relation::Hypernym,
            "*" => Relation::Entailment,
            ">" => Relation::Cause,
            "!" => Relation::Antonym,
            _ => continue,
        };
        let between =
            (lemmas >> 8).checked_sub(1).zip((lemmas & 0xff).checked_sub(1)).map(Into::into);
        synset.pointers.push(Pointer {
            relation,
            part: its_part,
            offset: offset.parse().ok()?,
            between,
        });
    }
    // Only a verb has frames before its gloss, and in Open English WordNet some have none.
    let frames = fields.next().filter(|&field| part == VERB && field != "|");
    for _ in 0..frames.map_or(Ok(0), str::parse::<u32>).ok()? {
        let (frame, lemma) =
            (1u64.checked_shl(fields.nth(1)?.parse().ok()?)?, hex(fields.next()?)?);
        let lemmas = (1..).zip(&mut synset.lemmas).filter(|it| lemma == 0 || lemma == it.0);
        lemmas.for_each(|(_, lemma)| lemma.frames |= frame);
    }
    Some((offset, synset))
}
