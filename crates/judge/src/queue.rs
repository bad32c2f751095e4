//! Gathering what several threads ask into batches. One short pair costs half as much again as it does
//! among others, as all the weights must be read for it alone.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Sender};

use entaildb_rule::{Error, Result};
use parking_lot::Mutex;

/// About so many tokens go through the layers together. More would leave the processor's cache.
const BATCH_TOKENS: usize = 256;

type Tokens = Vec<u32>;
type Outcome = std::result::Result<Vec<f32>, String>;

#[derive(Default)]
pub struct Queue(Mutex<VecDeque<(Tokens, Sender<Outcome>)>>);

impl Queue {
    fn take_batch(&self) -> (Vec<Tokens>, Vec<Sender<Outcome>>) {
        let (mut waiting, mut tokens) = (self.0.lock(), 0);
        let has_room = |(next, _): &&(Tokens, _)| {
            tokens += next.len();
            tokens - next.len() < BATCH_TOKENS
        };
        let count = waiting.iter().take_while(has_room).count();
        waiting.drain(..count).unzip()
    }

    /// Gives `work`'s row for each sequence. While the cores are busy, sequences wait, and whichever
    /// caller's turn comes next takes them all along.
    pub fn run(
        &self,
        sequences: Vec<Tokens>,
        work: impl Fn(&[Tokens]) -> Result<Vec<Vec<f32>>> + Sync,
    ) -> Result<Vec<Vec<f32>>> {
        let (senders, receivers): (Vec<_>, Vec<_>) =
            sequences.iter().map(|_| mpsc::channel()).unzip();
        self.0.lock().extend(sequences.into_iter().zip(senders));
        let take_turn = || {
            let (batch, senders) = self.take_batch();
            let rows = if batch.is_empty() { Ok(Vec::new()) } else { work(&batch) };
            for (position, sender) in senders.into_iter().enumerate() {
                // A caller that has met an error no longer listens.
                _ = sender.send(
                    rows.as_ref().map(|rows| rows[position].clone()).map_err(Error::to_string),
                );
            }
        };
        // There are as many turns as sequences, so none is left waiting.
        let turns = receivers.len();
        rayon::scope(|scope| (0..turns).for_each(|_| scope.spawn(|_| take_turn())));
        let outcomes = receivers
            .iter()
            .map(|receiver| receiver.recv().unwrap_or_else(|gone| Err(gone.to_string())));
        outcomes.map(|outcome| outcome.map_err(Error::Invalid)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_caller_gets_its_own_rows() {
        let queue = Queue::default();
        let work =
            |batch: &[Tokens]| Ok(batch.iter().map(|tokens| vec![tokens[0] as f32]).collect());
        std::thread::scope(|scope| {
            for caller in 0..16u32 {
                let (queue, numbers) = (&queue, 100 * caller..101 * caller);
                scope.spawn(move || {
                    let sequences =
                        numbers.clone().map(|number| vec![number; 1 + number as usize % 300]);
                    let rows = queue.run(sequences.collect(), work).unwrap();
                    assert_eq!(
                        rows.concat(),
                        numbers.map(|number| number as f32).collect::<Vec<_>>()
                    );
                });
            }
        });
    }
}
