//! Reading phrases with the parser, as the sentences that they are to match will be read.

use std::collections::BTreeSet;

use entaildb_language::tree::Relation::*;
use entaildb_language::words::Class;
use entaildb_language::{Parser, TextOptions, Tree};
use entaildb_rule::{Clause, Result};

use super::reading::{LETTERS, Readings};
use super::source::{Book, Fault, SLOTS};

/// What is put in the slots, and what a clause then has there. Parsers go wrong on each cast at times.
const CASTS: [[(&str, &str); SLOTS.len()]; 3] = [
    [("the farmer", "farmer"), ("the village", "village"), ("the widow", "widow"), RAIN],
    [("John", "John"), ("London", "London"), ("Peter", "Peter"), RAIN],
    [("it", "it"), ("something", "something"), ("everyone", "everyone"), RAIN],
];
const RAIN: (&str, &str) = ("snow fell", "fall");
/// The same for a clause after "to".
const INFINITIVE: &str = "fall";

type Cast = [(&'static str, &'static str); SLOTS.len()];

fn sentence(phrase: &str, cast: &Cast) -> String {
    let mut words: Vec<&str> = Vec::new();
    for word in phrase.split_whitespace() {
        words.push(match SLOTS.iter().position(|&slot| slot == word) {
            Some(slot) if cast[slot] == RAIN && words.last() == Some(&"to") => INFINITIVE,
            Some(slot) => cast[slot].0,
            None => word,
        });
    }
    let mut sentence = words.join(" ") + ".";
    sentence.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    sentence
}

/// The main clause of a phrase's sentence, if it has each slot and loses no word.
fn clause(tree: &Tree, phrase: &str, cast: &Cast) -> Option<Clause<'static>> {
    let mut statements = tree.statements().into_iter();
    let main = statements
        .find(|statement| statement.is_asserted && tree.words[statement.node].relation == Root)?;
    let slot_of =
        |word: &str| cast.iter().position(|(_, filler)| filler.eq_ignore_ascii_case(word));
    let is_kept = |node| {
        let is_in_open_clause = tree.upwards(node).any(|above| {
            main.fillers.contains(&above) && tree.lemma(above) == RAIN.1 && phrase.ends_with("...")
        });
        node == main.node
            || main.fillers.contains(&node)
            || is_in_open_clause
            || match tree.words[node].relation {
                Auxiliary | PassiveAuxiliary | Copula | Case | Fixed | Punctuation => true,
                Particle | Adverb
                    if main.clause.head.split(' ').any(|word| word == tree.form(node)) =>
                {
                    true
                }
                Determiner => {
                    tree.is(node, Class::ARTICLE) || tree.form(node).eq_ignore_ascii_case("the")
                }
                Marker => tree.form(node) == "to",
                _ => main.clause.negated && tree.form(node) == "not",
            }
    };
    let mut wanted: Vec<_> = phrase
        .split_whitespace()
        .filter_map(|word| SLOTS.iter().position(|&slot| slot == word))
        .collect();
    let mut found: Vec<_> =
        main.clause.arguments.iter().filter_map(|(_, word)| slot_of(word)).collect();
    wanted.sort_unstable();
    found.sort_unstable();
    let roles: BTreeSet<_> = main.clause.arguments.iter().map(|(role, _)| role).collect();
    if found != wanted || roles.len() < main.clause.arguments.len() || !tree.nodes().all(is_kept) {
        return None;
    }
    let start =
        Clause { negated: main.clause.negated, ..Clause::new(main.clause.head.to_lowercase()) };
    Some(main.clause.arguments.iter().fold(start, |clause, (role, word)| {
        clause.with(
            role.to_string(),
            slot_of(word).map_or_else(|| word.to_lowercase(), |slot| LETTERS[slot].into()),
        )
    }))
}

/// Adds a fault for each use of a phrase that has no reading.
pub fn read<'t>(book: &Book<'t>, faults: &mut Vec<Fault>) -> Result<Readings<'t>> {
    let phrases: BTreeSet<_> = book.phrases().map(|phrase| phrase.text).collect();
    let (parser, mut readings) = (Parser::new(&TextOptions::default())?, Readings::default());
    for cast in &CASTS {
        let sentences: Vec<_> = phrases.iter().map(|phrase| sentence(phrase, cast)).collect();
        let parses =
            parser.parse_each(&sentences.iter().map(String::as_str).collect::<Vec<_>>())?;
        for (&phrase, trees) in phrases.iter().zip(&parses) {
            if let [tree] = &trees[..]
                && let Some(clause) = clause(tree, phrase, cast)
            {
                let known = readings.0.entry(phrase).or_default();
                known.extend((!known.contains(&clause)).then_some(clause));
            }
        }
    }
    let unread = book.phrases().filter(|phrase| !readings.0.contains_key(phrase.text));
    faults.extend(unread.map(|phrase| Fault {
        place: phrase.place,
        cause: format!("`{}` can never match, as it is not read as one clause with all its words; see `entaildb tree`", phrase.text),
    }));
    Ok(readings)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::super::english::{READINGS, TOPICS};
    use super::*;

    #[test]
    fn each_line_of_the_english_rulebook_reads_as_its_table_says() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("rulebook");
        let files = std::fs::read_dir(&folder)
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap());
        let files: BTreeSet<_> = files.filter(|name| name.ends_with(".txt")).collect();
        assert_eq!(files, TOPICS.iter().map(|topic| topic.0.to_owned()).collect());

        let (book, mut faults) = Book::read(TOPICS.iter().map(|topic| topic.1));
        let rows = read(&book, &mut faults).unwrap().0.into_iter().map(|(phrase, clauses)| {
            clauses.iter().fold(phrase.to_owned(), |row, clause| format!("{row}\t{clause}")) + "\n"
        });
        let table: String = rows.collect::<BTreeSet<_>>().into_iter().collect();
        if std::env::var_os("UPDATE_READINGS").is_some() {
            std::fs::write(folder.join("readings.tsv"), &table).unwrap();
        } else {
            assert!(
                table == READINGS,
                "the readings have changed; run this test with UPDATE_READINGS=1"
            );
        }
        let faults = faults.into_iter().map(|fault| {
            let name = TOPICS[fault.place.file].0;
            fault.in_file(name).to_string()
        });
        assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
    }
}
