//! Where a text tells the same thing twice.

use std::collections::{BTreeMap, BTreeSet};

use entaildb_index::Index;
use entaildb_language::Tree;
use entaildb_language::tree::Break;
use entaildb_rule::Result;
use serde::Serialize;

use crate::entailed::{Entailed, Folded, Reason, Threshold};

/// A clause in its place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mention {
    /// The number of its sentence, counting from 1.
    pub number: usize,
    /// That sentence.
    pub sentence: String,
    /// In notation.
    pub clause: String,
}

/// Two clauses of which one entails the other.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SameEvent {
    /// The earlier.
    pub first: Mention,
    /// The later.
    pub second: Mention,
    /// The rule between them; `None` if one only repeats the other.
    pub by: Option<Reason>,
}

/// What a summary does with one sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The sentence's number, counting from 1.
    pub number: usize,
    /// The sentence.
    pub sentence: String,
    /// Whether the summary has it.
    pub kept: bool,
    /// If not, the numbers of the kept sentences that it follows from.
    pub follows_from: Vec<usize>,
    /// Whether it opens a paragraph.
    #[serde(skip)]
    pub opens_paragraph: bool,
}

/// The clauses of a text that tell of the same event. Each is paired with the nearest before
/// it that entails it, and with the nearest after it.
pub fn corefer(index: &Index, text: &[Tree], threshold: Threshold) -> Result<Vec<SameEvent>> {
    let entailed = Entailed::new(index, text, threshold)?;
    let mut pairs = BTreeMap::new();
    for (sentence, statements) in entailed.statements.iter().enumerate() {
        for (position, statement) in statements.iter().enumerate() {
            let (here, clause) = ((sentence, position), Folded::of(&statement.clause));
            if !statement.is_asserted || clause.arguments.is_empty() {
                continue;
            }
            for is_before in [true, false] {
                if let Some(fact) = entailed.nearest_support(here, &clause, is_before) {
                    let there = (fact.sentence, fact.statement);
                    pairs
                        .entry((here.max(there), here.min(there)))
                        .or_insert_with(|| fact.reason.clone());
                }
            }
        }
    }
    let mention = |(sentence, position): (usize, usize)| Mention {
        number: sentence + 1,
        sentence: text[sentence].text().into_owned(),
        clause: entailed.statements[sentence][position].clause.to_string(),
    };
    let pairs = pairs.into_iter().map(|((second, first), by)| SameEvent {
        first: mention(first),
        second: mention(second),
        by,
    });
    Ok(pairs.collect())
}

/// Drops each sentence whose clauses all follow from sentences that are kept. Of two that entail
/// each other, the earlier stays. So does one with no clause, or one that it does not assert.
pub fn summarize(index: &Index, text: &[Tree], threshold: Threshold) -> Result<Vec<Summary>> {
    let entailed = Entailed::new(index, text, threshold)?;
    let summaries = text.iter().zip(1..).map(|(tree, number)| Summary {
        number,
        sentence: tree.text().into_owned(),
        kept: true,
        follows_from: Vec::new(),
        opens_paragraph: tree.after > Break::Sentence,
    });
    let (mut summaries, mut is_needed) = (summaries.collect::<Vec<_>>(), vec![false; text.len()]);
    // A clause that is repeated would otherwise read past the same misfits each time.
    let mut first_support = hashbrown::HashMap::new();
    for (sentence, statements) in entailed.statements.iter().enumerate().rev() {
        let sources = statements.iter().enumerate().map(|(position, statement)| {
            let clause = statement.is_asserted.then(|| Folded::of(&statement.clause))?;
            let scope = entailed.scope((sentence, position));
            let first =
                *first_support.entry((clause.clone(), scope.clone())).or_insert_with(|| {
                    entailed.supporting(&clause, scope.clone()).next().map(|fact| fact.sentence)
                });
            let mut sources =
                entailed.supporting(&clause, first?..scope.end).map(|fact| fact.sentence);
            sources.find(|&source| source != sentence && summaries[source].kept)
        });
        let sources = sources.collect::<Option<BTreeSet<_>>>();
        if let Some(sources) = sources.filter(|it| !it.is_empty() && !is_needed[sentence]) {
            sources.iter().for_each(|&source| is_needed[source] = true);
            summaries[sentence].kept = false;
            summaries[sentence].follows_from = sources.into_iter().map(|it| it + 1).collect();
        }
    }
    Ok(summaries)
}
