//! Counting what the parts of a file held.

use entaildb_rule::Result;
use entaildb_rule::files::layout::Layout;
use entaildb_rule::files::lines::Flaw;

use super::pack::Weight;
use super::{OpenFile, rejects};

/// What a file held, or one part of it.
#[derive(Default)]
pub struct ChunkReport {
    pub weight: Weight,
    pub comments: u64,
    pub bad_lines: u64,
    pub unused: u64,
    pub sentences: u64,
    pub non_text: u64,
    /// The bad lines, as the rejects file takes them.
    pub rejected: Vec<u8>,
}

impl ChunkReport {
    /// Leaves a bad line out if the file's options allow that, and else fails.
    pub fn reject(
        &mut self,
        file: &OpenFile,
        number: u64,
        flaw: Flaw,
        line: &[u8],
        layout: Option<&Layout>,
    ) -> Result<()> {
        let error = file.bad_line(number, flaw);
        if !file.reading.skip_bad {
            return Err(error);
        }
        self.bad_lines += 1;
        rejects::describe(&mut self.rejected, &error, line, layout);
        Ok(())
    }

    /// Adds this to the total of the file at a position.
    pub fn add_to(&self, totals: &mut Vec<ChunkReport>, file: usize) {
        totals.resize_with(totals.len().max(file + 1), ChunkReport::default);
        let total = &mut totals[file];
        total.weight.add(self.weight);
        total.comments += self.comments;
        total.bad_lines += self.bad_lines;
        total.unused += self.unused;
        total.sentences += self.sentences;
        total.non_text += self.non_text;
    }
}
