//! Finding the sentences that are worth a proof: those with a question's words, or with words that entail them.

use entaildb_index::Index;
use entaildb_index::documents::{Archive, Key};
use entaildb_index::query::QueryOptions;
use entaildb_infer::Searcher;
use entaildb_language::Tree;
use entaildb_language::tags::Tag;
use entaildb_rule::{Clause, Result};
use hashbrown::HashMap;

use super::reading::{is_content, key, keys_of};

/// For each word, so many rules are read backwards, down to this score.
const ANTECEDENTS: usize = 100;
const WEAKEST_RULE: f64 = 0.2;
/// A sentence that scores less than this share of the best has too little in common with the question.
const LEAST_SHARE: f64 = 0.4;

/// A sentence, by its archive and its number there.
pub type Address = (usize, usize);

/// A word of the question: the keys that bear it out, each with how surely.
type Term = Vec<(Key, f64)>;

fn terms(index: &Index, trees: &[Tree]) -> Result<Vec<Term>> {
    let options = QueryOptions {
        reverse: true,
        top: ANTECEDENTS,
        min_score: WEAKEST_RULE,
        ..QueryOptions::default()
    };
    let (mut searcher, mut terms) = (Searcher::new(index, &options)?, Vec::new());
    for tree in trees {
        let statements = tree.statements();
        for word in tree.nodes().filter(|&word| is_content(tree, word)) {
            let mut term: Term = keys_of(tree, word).map(|key| (key, 1.0)).into();
            let own = statements.iter().filter(|statement| statement.node == word);
            let clauses =
                own.map(|statement| statement.clause.clone()).chain([Clause::new(tree.word(word))]);
            for clause in clauses.filter(|clause| {
                tree.words[word].tag != Tag::Name && index.knows_head(&clause.head)
            }) {
                for antecedent in searcher.query(&clause)?.iter() {
                    let first_word = antecedent.head().split(' ').take(1);
                    term.extend(first_word.map(|first| (key(first), antecedent.score())));
                }
            }
            terms.push(term);
        }
    }
    Ok(terms)
}

/// The likeliest first. Each word counts by its rarity, and a word that entails it no more than it would.
pub fn candidates(index: &Index, archives: &[Archive<'_>], asked: &[Tree]) -> Result<Vec<Address>> {
    let all = archives.iter().map(Archive::sentences).sum::<usize>() as f64;
    let count = |key: Key| archives.iter().map(|archive| archive.having(key).len()).sum::<usize>();
    let rarity = |key: Key| (1.0 + all / count(key).max(1) as f64).ln();
    let mut scores = HashMap::<Address, f64>::new();
    for term in terms(index, asked)? {
        let (most, mut best) = (rarity(term[0].0), HashMap::<Address, f64>::new());
        for (key, sureness) in term {
            let weight = sureness * rarity(key).min(most);
            for (number, archive) in archives.iter().enumerate() {
                for sentence in archive.having(key) {
                    let known = best.entry((number, sentence)).or_default();
                    *known = known.max(weight);
                }
            }
        }
        best.into_iter()
            .for_each(|(address, weight)| *scores.entry(address).or_default() += weight);
    }
    let least = LEAST_SHARE * scores.values().copied().fold(0.0, f64::max);
    let mut found: Vec<_> = scores.into_iter().filter(|&(_, score)| score >= least).collect();
    found.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    Ok(found.into_iter().map(|(address, _)| address).collect())
}
