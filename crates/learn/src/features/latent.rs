//! Latent semantic analysis of a corpus.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Tokens;

const WORDS: usize = 8000;
const DIMENSIONS: usize = 48;
const ROUNDS: usize = 6;

type Vector = [f32; DIMENSIONS];

/// For each of a corpus's commonest words, its weighted place in the space that the leading singular
/// vectors of the word-by-passage matrix span. Cosines need only that space, and not its axes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Latent(BTreeMap<String, Vec<i16>>);

fn add(to: &mut Vector, weight: f32, other: &Vector) {
    to.iter_mut().zip(other).for_each(|(sum, value)| *sum += weight * value);
}

/// Makes the columns orthonormal, by Gram and Schmidt.
fn orthonormalise(rows: &mut [Vector]) {
    for column in 0..DIMENSIONS {
        let length = rows.iter().map(|row| row[column].powi(2)).sum::<f32>().sqrt();
        // A small corpus has fewer dimensions, and what is left of the others is rounding.
        let scale = if length > 1e-3 { 1.0 / length } else { 0.0 };
        rows.iter_mut().for_each(|row| row[column] *= scale);
        let mut shares = [0.0; DIMENSIONS];
        rows.iter().for_each(|row| add(&mut shares, row[column], row));
        for row in rows.iter_mut() {
            (column + 1..DIMENSIONS).for_each(|later| row[later] -= shares[later] * row[column]);
        }
    }
}

impl Latent {
    /// By subspace iteration on the matrix of tf-idf weights.
    pub fn learn(passages: &[String]) -> Latent {
        let passages: Vec<_> = passages.iter().map(|passage| passage.to_lowercase()).collect();
        let words_of = |passage| {
            let mut words: Vec<_> = str::split(passage, |c: char| !c.is_alphanumeric())
                .filter(|it| !it.is_empty())
                .collect();
            words.sort_unstable();
            words
        };
        let mut frequencies: HashMap<&str, usize> = HashMap::new();
        for passage in &passages {
            words_of(passage)
                .chunk_by(|a, b| a == b)
                .for_each(|same| *frequencies.entry(same[0]).or_default() += 1);
        }
        let mut common: Vec<_> = frequencies.into_iter().filter(|it| it.1 > 1).collect();
        common.sort_unstable_by_key(|&(word, frequency)| (std::cmp::Reverse(frequency), word));
        common.truncate(WORDS);
        let rarities: Vec<_> =
            common.iter().map(|it| (passages.len() as f32 / it.1 as f32).ln()).collect();
        let rows: HashMap<_, _> = common.iter().map(|it| it.0).zip(0..).collect();
        let columns = passages.iter().map(|passage| {
            let words = words_of(passage);
            let known = words
                .chunk_by(|a, b| a == b)
                .filter_map(|same| Some((*rows.get(same[0])?, same.len() as f32)));
            let column: Vec<(usize, f32)> =
                known.map(|(row, count)| (row, count.ln_1p() * rarities[row])).collect();
            let length = column.iter().map(|it| it.1.powi(2)).sum::<f32>().sqrt().max(1e-6);
            column.into_iter().map(|(row, weight)| (row, weight / length)).collect::<Vec<_>>()
        });
        let columns: Vec<_> = columns.collect();

        let random = |word: &str| {
            std::array::from_fn(|at| {
                xxh3_64_with_seed(word.as_bytes(), at as u64) as i64 as f32 / i64::MAX as f32
            })
        };
        let mut basis: Vec<Vector> = common.iter().map(|it| random(it.0)).collect();
        for _ in 0..ROUNDS {
            let mut next = vec![[0.0; DIMENSIONS]; basis.len()];
            for column in &columns {
                let mut place = [0.0; DIMENSIONS];
                column.iter().for_each(|&(row, weight)| add(&mut place, weight, &basis[row]));
                column.iter().for_each(|&(row, weight)| add(&mut next[row], weight, &place));
            }
            basis = next;
            orthonormalise(&mut basis);
        }
        let places = basis.iter().zip(rarities).map(|(place, rarity)| {
            place.iter().map(|it| (it * rarity * 1000.0).round() as i16).collect()
        });
        Latent(common.iter().map(|it| it.0.to_owned()).zip(places).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The cosine of two sides, or 0 if one has no known word.
    pub fn similarity(&self, t: &Tokens<'_>, h: &Tokens<'_>) -> f32 {
        let [a, b] = [t, h].map(|side| {
            let mut sum = [0.0; DIMENSIONS];
            for place in side
                .tokens
                .iter()
                .filter_map(|token| self.0.get(&token.tree.form(token.node).to_lowercase()))
            {
                sum.iter_mut().zip(place).for_each(|(sum, &value)| *sum += f32::from(value));
            }
            sum
        });
        let dot = |a: &Vector, b: &Vector| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(1e-6)
    }
}
