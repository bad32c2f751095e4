//! The clauses that a phrase reads as, with its letters for words.

use entaildb_rule::{Clause, Pattern, Result, Term};
use hashbrown::HashMap;

use super::source::SLOTS;

/// By phrase. A parser may read one in several ways, as "X is married to Y"; the usual one comes first.
#[derive(Default)]
pub struct Readings<'t>(pub HashMap<&'t str, Vec<Clause<'t>>>);

/// What a clause has for each of [`SLOTS`].
pub const LETTERS: [&str; SLOTS.len()] = ["X", "Y", "Z", "CLAUSE"];

impl<'t> Readings<'t> {
    /// Each line is a phrase and its clauses, with tabs between them.
    pub fn from_table(table: &'t str) -> Result<Self> {
        let rows =
            table.lines().filter_map(|line| line.split_once('\t')).map(|(phrase, clauses)| {
                Ok((phrase, clauses.split('\t').map(Clause::parse).collect::<Result<_, _>>()?))
            });
        rows.collect::<Result<_>>().map(Readings)
    }

    pub fn of(&self, phrase: &str) -> impl Iterator<Item = Pattern<'_>> {
        self.0.get(phrase).into_iter().flatten().map(pattern_of)
    }
}

fn pattern_of<'c>(clause: &'c Clause<'_>) -> Pattern<'c> {
    let start = Pattern { negated: clause.negated, ..Pattern::new(&*clause.head) };
    clause.arguments.iter().fold(start, |pattern, (role, word)| {
        let variable = (0..).zip(LETTERS).find(|(_, letter)| letter == word);
        pattern.with(
            &**role,
            variable.map_or_else(|| Term::constant(&**word), |(number, _)| Term::Variable(number)),
        )
    })
}
