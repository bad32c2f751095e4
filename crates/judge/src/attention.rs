//! Self-attention over sequences that lie end to end, so that none is padded.

use std::ops::Range;

use entaildb_rule::Result;
use rten_tensor::Matrix;
use rten_tensor::prelude::*;

use crate::layers::{Linear, Rows, each_row, numbers, product, softmax};

/// Where a sequence's rows are.
pub struct Sequence {
    /// Those that attend, which are its first.
    pub queries: Range<usize>,
    /// All of them.
    pub keys: Range<usize>,
}

/// DeBERTa's vectors for the distances between tokens. Far ones share theirs, on a log scale.
pub struct Distances {
    pub vectors: Rows,
    pub most_tokens: usize,
}

impl Distances {
    /// The row of the vector for a query's position less a key's.
    fn row(&self, distance: isize) -> usize {
        let buckets = self.vectors.size(0) as isize / 2;
        let (near, length) = ((buckets / 2) as f32, distance.unsigned_abs() as f32);
        let share = (length / near).ln() / ((self.most_tokens as f32 - 1.0) / near).ln();
        let bucket = if length <= near { length } else { (share * (near - 1.0)).ceil() + near };
        (buckets + distance.signum() * bucket as isize).clamp(0, 2 * buckets - 1) as usize
    }
}

/// One layer's queries and keys for the distances. They are the same for every input.
struct Relative {
    queries: Rows,
    keys: Rows,
    /// By distance, from the most negative.
    rows: Vec<usize>,
}

impl Relative {
    /// Adds what each token makes of its distance from each other.
    fn add_to(
        &self,
        scores: &mut Rows,
        [queries, keys]: [Matrix<'_>; 2],
        head: &Range<usize>,
    ) -> Result<()> {
        let (tokens, middle) = (keys.size(0), self.rows.len() / 2);
        let rows = &self.rows[middle + 1 - tokens..middle + queries.size(0)];
        let (first, last) = (rows[0], rows[rows.len() - 1]);
        let part = (first..last + 1, head.clone());
        let of_query = product(queries, self.keys.slice(part.clone()).transposed())?;
        let of_key = product(keys, self.queries.slice(part).transposed())?;
        for (query, scores) in each_row(scores).enumerate() {
            for (key, (score, row)) in
                scores.iter_mut().zip(rows[query..][..tokens].iter().rev()).enumerate()
            {
                *score += of_query[[query, row - first]] + of_key[[key, row - first]];
            }
        }
        Ok(())
    }
}

pub struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    heads: usize,
    relative: Option<Relative>,
}

impl Attention {
    pub fn new(
        [query, key, value]: [Linear; 3],
        heads: usize,
        distances: Option<&Distances>,
    ) -> Result<Attention> {
        let relative = |distances: &Distances| -> Result<Relative> {
            let most = distances.most_tokens as isize;
            Ok(Relative {
                queries: query.of(&distances.vectors)?,
                keys: key.of(&distances.vectors)?,
                rows: (-most..=most).map(|distance| distances.row(distance)).collect(),
            })
        };
        let relative = distances.map(relative).transpose()?;
        Ok(Attention { query, key, value, heads, relative })
    }

    /// What each row of `attending` gathers from the rows of its sequence in `all`.
    pub fn of(&self, attending: &Rows, all: &Rows, sequences: &[Sequence]) -> Result<Rows> {
        let (queries, keys, values) =
            (self.query.of(attending)?, self.key.of(all)?, self.value.of(all)?);
        let (width, mut gathered) = (all.size(1), Rows::zeros(attending.shape()));
        let head_width = width / self.heads;
        let terms = if self.relative.is_some() { 3 } else { 1 };
        let scale = ((terms * head_width) as f32).sqrt().recip();
        for sequence in sequences {
            for head in (0..self.heads).map(|head| head * head_width..(head + 1) * head_width) {
                let queries = queries.slice((sequence.queries.clone(), head.clone()));
                let [keys, values] =
                    [&keys, &values].map(|rows| rows.slice((sequence.keys.clone(), head.clone())));
                let mut scores = product(queries, keys.transposed())?;
                if let Some(relative) = &self.relative {
                    relative.add_to(&mut scores, [queries, keys], &head)?;
                }
                numbers(&mut scores).iter_mut().for_each(|score| *score *= scale);
                each_row(&mut scores).for_each(softmax);
                let mut mixed = product(scores.view(), values)?;
                let targets = each_row(&mut gathered).skip(sequence.queries.start);
                for (target, row) in targets.zip(each_row(&mut mixed)) {
                    target[head.clone()].copy_from_slice(row);
                }
            }
        }
        Ok(gathered)
    }
}
