//! Turning batches of facts into rows of ids, on one thread.

use entaildb_index::facts::{FactRows, Row, Shape};
use entaildb_rule::draft::Span;
use entaildb_rule::limits::PATTERN_ARGUMENTS;
use entaildb_rule::packed::{HeadId, RoleId};
use entaildb_rule::{Case, Problem, word};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::intern::WordCache;

/// Words are read as whole vectors, so this follows the last.
const PADDING: [u8; 16] = [0; 16];

struct Drafted {
    negated: bool,
    head: Span,
    /// Where its arguments end. They start where the last fact's do.
    end: usize,
    score: f64,
}

#[derive(Default)]
pub struct FactStage {
    text: Vec<u8>,
    drafted: Vec<Drafted>,
    arguments: Vec<(Span, Span)>,
    pub rows: HashMap<Shape, FactRows>,
    pub bytes: usize,
}

impl FactStage {
    pub fn drafted(&self) -> usize {
        self.drafted.len()
    }

    #[inline]
    fn add_word(&mut self, word: &str, case: Case) -> Result<Span, Problem> {
        let (word, start) = (case.spell(word)?, self.text.len() as u32);
        self.text.extend_from_slice(word.as_bytes());
        Ok(Span { start, len: word.len() as u32 })
    }

    /// Adds a fact, or after an error nothing.
    #[inline]
    pub fn push<'w>(
        &mut self,
        (negated, head): (bool, &str),
        arguments: impl Iterator<Item = (&'w str, &'w str)>,
        score: f64,
        case: Case,
    ) -> Result<(), Problem> {
        let mut spans = SmallVec::<[_; 4]>::new();
        for (role, word) in arguments {
            spans.push((self.add_word(role, case)?, self.add_word(word, case)?));
        }
        if spans.len() > PATTERN_ARGUMENTS {
            return Err(Problem::TooManyArguments(PATTERN_ARGUMENTS));
        }
        let head = self.add_word(head, case)?;
        spans.sort_by(|(a, _), (b, _)| {
            word::compare_roles(&self.text[a.range()], &self.text[b.range()])
        });
        self.arguments.extend(spans);
        self.drafted.push(Drafted { negated, head, end: self.arguments.len(), score });
        Ok(())
    }

    pub fn pack(&mut self, [heads, roles, words]: &mut [WordCache<'_>; 3]) {
        self.text.extend_from_slice(&PADDING);
        let text = &self.text[..];
        words.begin(text, self.arguments.iter().map(|&(_, word)| word));
        heads.begin(text, self.drafted.iter().map(|fact| fact.head));
        roles.begin(text, self.arguments.iter().map(|&(role, _)| role));
        [&mut *roles, heads, words].into_iter().for_each(|cache| cache.finish(text));
        let mut start = 0;
        for (Drafted { negated, end, score, .. }, &head) in self.drafted.drain(..).zip(&heads.ids) {
            let own = std::mem::replace(&mut start, end)..end;
            let own_roles = roles.ids[own.clone()].iter().copied().map(RoleId).collect();
            let shape = Shape { head: HeadId(head), negated, roles: own_roles };
            let (shape, row) = match own.is_empty() || shape.repeats_a_role() {
                true => shape.canonical(&words.ids[own]),
                false => (shape, Row::from_slice(&words.ids[own])),
            };
            // Each column has a copy of the row.
            self.bytes += row.len() * (size_of_val(&row[..]) + size_of_val(&score));
            self.rows.entry(shape).or_insert_with(|| FactRows::new(row.len())).push(row, score);
        }
        self.text.clear();
        self.arguments.clear();
    }
}
