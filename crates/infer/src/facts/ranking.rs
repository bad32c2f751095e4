//! The best answers to a question, from hits that come in falling order of their scores.
//!
//! A **hit** is one rule giving one candidate. Candidates that have had hits of the same scores are tied,
//! and form a **class**. A hit moves its candidate to a class just before its old one, so the classes are
//! always in the order of the ranking. Once enough candidates are in, no new one can be among the best,
//! and a candidate that is alone in its class needs no more hits. So each later rule need only be tried
//! on the few that are still tied.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::options::{BEST_RULES, Combine};

/// The class of candidates with no hit yet, which is the last.
const UNREACHED: u32 = 0;
const EXCLUDED: u32 = 1;
/// As a candidate's last rule, says that it has been found to need no more hits.
const NEVER_AGAIN: u32 = u32::MAX;
/// By noisy-or, the classes are looked through again once the score has fallen to this share.
const PRUNING_INTERVAL: f64 = 0.8;
/// More than rounding can add to a combined score.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy, Default)]
struct Candidate {
    class: u32,
    /// The number of the last rule that hit it, or [`NEVER_AGAIN`].
    rule: u32,
}

#[derive(Clone, Copy, Default)]
struct Class {
    score: f64,
    size: u32,
    hits: u32,
    /// The class just before it in the ranking.
    before: u32,
    /// The last level at which it was made or lost a member.
    changed: u32,
    /// Where its members go if they are hit at that level; 0 if none has been.
    next: u32,
    /// Whether it can no longer be among the best.
    is_out: bool,
}

#[derive(Default)]
pub struct Ranking {
    top: usize,
    combine: Combine,
    /// By id.
    candidates: Vec<Candidate>,
    classes: Vec<Class>,
    touched: Vec<u32>,
    /// At least those that still need hits.
    tied: Vec<u32>,
    /// Hits that score less than their rule does, by the bits of their scores.
    deferred: BinaryHeap<(u64, u32)>,
    /// The score of the hits that are coming in, and the number of such scores so far.
    score: f64,
    level: u32,
    rule: u32,
    /// The last class that is not out, and the candidates up to there.
    last: u32,
    kept: usize,
    next_pruning: f64,
}

impl Ranking {
    /// Starts on a question whose candidates' ids are below `ids`, unless they are [reserved](Self::reserve).
    pub fn begin(&mut self, top: usize, combine: Combine, ids: usize) {
        self.touched.drain(..).for_each(|id| self.candidates[id as usize] = Candidate::default());
        self.reserve(ids);
        self.classes.clear();
        self.classes.extend([false, true].map(|is_out| Class { is_out, ..Class::default() }));
        self.tied.clear();
        self.deferred.clear();
        (self.top, self.combine) = (if top == 0 { usize::MAX } else { top }, combine);
        (self.score, self.next_pruning) = (f64::INFINITY, f64::INFINITY);
        (self.level, self.rule, self.last, self.kept) = (0, 0, UNREACHED, 0);
    }

    pub fn reserve(&mut self, ids: usize) {
        if self.candidates.len() < ids {
            self.candidates.resize(ids, Candidate::default());
        }
    }

    pub fn exclude(&mut self, id: u32) {
        self.candidates[id as usize].class = EXCLUDED;
        self.touched.push(id);
    }

    /// Starts on the hits of a rule, which must score no more than the last.
    #[inline]
    pub fn next_rule(&mut self, score: f64) {
        while let Some(&(bits, id)) =
            self.deferred.peek().filter(|&&(bits, _)| f64::from_bits(bits) >= score)
        {
            self.deferred.pop();
            self.descend(f64::from_bits(bits));
            self.hit(id);
        }
        self.descend(score);
    }

    #[inline]
    fn descend(&mut self, score: f64) {
        self.rule += 1;
        if score < self.score {
            (self.score, self.level) = (score, self.level + 1);
            match self.combine {
                _ if self.kept < self.top => {}
                Combine::Max => self.prune_by_order(),
                Combine::NoisyOr if score < self.next_pruning => self.prune_by_bounds(),
                Combine::NoisyOr => {}
            }
        }
    }

    #[inline]
    fn prune_by_order(&mut self) {
        loop {
            let last = &mut self.classes[self.last as usize];
            if self.kept - (last.size as usize) < self.top {
                return;
            }
            (last.is_out, self.kept, self.last) =
                (true, self.kept - last.size as usize, last.before);
        }
    }

    /// Puts out the classes that would stay behind even if the present score made up their five hits.
    fn prune_by_bounds(&mut self) {
        self.next_pruning = self.score * PRUNING_INTERVAL;
        let mut live: Vec<_> =
            self.classes.iter().filter(|class| class.size > 0 && !class.is_out).collect();
        live.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        let mut ahead = 0;
        let last = live.into_iter().find(|class| {
            ahead += class.size as usize;
            ahead >= self.top
        });
        let least = last.map_or(0.0, |class| class.score);
        for class in &mut self.classes {
            let missed = (1.0 - class.score)
                * (1.0 - self.score).powi(BEST_RULES as i32 - class.hits as i32);
            class.is_out |= 1.0 - missed + ROUNDING < least;
        }
    }

    #[inline]
    fn is_open_to_hits(&self, class: u32) -> bool {
        let Class { is_out, size, changed, hits, .. } = self.classes[class as usize];
        !is_out
            && match self.combine {
                Combine::Max => size != 1 || changed == self.level,
                Combine::NoisyOr => (hits as usize) < BEST_RULES,
            }
    }

    /// Whether a hit by the present rule could still matter.
    #[inline]
    pub fn wants(&mut self, id: u32) -> bool {
        let Candidate { class, rule } = self.candidates[id as usize];
        if rule >= self.rule {
            return false;
        }
        let is_open = self.is_open_to_hits(class);
        // Only those that were touched are reset for the next question.
        if !is_open && class != UNREACHED {
            self.candidates[id as usize].rule = NEVER_AGAIN;
        }
        is_open
    }

    /// The present rule gives a candidate, with its own score. A repeat counts for nothing.
    #[inline]
    pub fn hit(&mut self, id: u32) {
        if self.wants(id) {
            self.promote(id);
        }
    }

    fn promote(&mut self, id: u32) {
        let (class, fresh) = (self.candidates[id as usize].class, self.classes.len() as u32);
        let old = self.classes[class as usize];
        if old.changed != self.level || old.next == 0 {
            let score = match self.combine {
                Combine::Max => old.score.max(self.score),
                Combine::NoisyOr => Combine::noisy_or(old.score, self.score),
            };
            let (hits, before, changed) = (old.hits + 1, old.before, self.level);
            self.classes.push(Class { score, hits, before, changed, ..Class::default() });
            self.classes[class as usize] = Class { before: fresh, next: fresh, changed, ..old };
        }
        let next = self.classes[class as usize].next;
        self.classes[next as usize].size += 1;
        self.candidates[id as usize] = Candidate { class: next, rule: self.rule };
        if class == UNREACHED {
            self.touched.push(id);
            self.tied.push(id);
            self.kept += 1;
        } else {
            self.classes[class as usize].size -= 1;
        }
    }

    /// The present rule's best derivation of a candidate scores less than the rule, by its facts.
    pub fn defer(&mut self, id: u32, score: f64) {
        if self.wants(id) {
            self.deferred.push((score.to_bits(), id));
        }
    }

    /// Whether a candidate with no hit yet could still be among the best.
    #[inline]
    pub fn is_open(&self) -> bool {
        !self.classes[UNREACHED as usize].is_out
    }

    /// The candidates that have had a hit and still need more.
    fn tied(&mut self) -> &[u32] {
        let mut tied = std::mem::take(&mut self.tied);
        tied.retain(|&id| self.is_open_to_hits(self.candidates[id as usize].class));
        self.tied = tied;
        &self.tied
    }

    pub fn is_settled(&mut self) -> bool {
        while let Some(&last) = self.tied.last()
            && !self.is_open_to_hits(self.candidates[last as usize].class)
        {
            self.tied.pop();
        }
        !self.is_open() && self.tied.is_empty()
    }

    /// How many candidates [`Ranking::hit_among`] would look at.
    pub fn among(&self, possible: &[u32]) -> usize {
        if self.is_open() { possible.len() } else { possible.len().min(self.tied.len()) }
    }

    /// Hits the wanted candidates that pass a test, which only the possible ones can. If the test gives up,
    /// so does this.
    #[inline]
    pub fn hit_among(
        &mut self,
        possible: &[u32],
        mut test: impl FnMut(u32) -> Option<bool>,
    ) -> Option<()> {
        let takes_tied = self.among(possible) < possible.len();
        #[expect(clippy::needless_range_loop, reason = "`self` changes, so `tied` cannot be lent")]
        for position in 0..if takes_tied { self.tied().len() } else { possible.len() } {
            let id = if takes_tied { self.tied[position] } else { possible[position] };
            if self.wants(id) && test(id)? {
                self.promote(id);
            }
        }
        Some(())
    }

    /// The best candidates with their scores. Of tied ones the more frequent comes first, and then by `compare`.
    pub fn finish(
        &mut self,
        frequency: impl Fn(u32) -> u64,
        compare: impl Fn(u32, u32) -> Ordering,
        best: &mut Vec<(u32, f64)>,
    ) {
        self.next_rule(0.0);
        // The chain of classes runs from the last to the first, and `next` is free now to number them.
        let (mut class, mut place) = (self.last, 0);
        loop {
            let Class { next, before, .. } = &mut self.classes[class as usize];
            (*next, class, place) = (place, *before, place + 1);
            if class == UNREACHED {
                break;
            }
        }
        let class_of = |id: u32| &self.classes[self.candidates[id as usize].class as usize];
        let live = self.touched.iter().filter(|&&id| !class_of(id).is_out);
        let mut ranked: Vec<_> = live
            .map(|&id| match (self.combine, class_of(id)) {
                (Combine::Max, class) if class.size == 1 => (Reverse((class.next.into(), 0)), id),
                (Combine::Max, class) => (Reverse((class.next.into(), frequency(id))), id),
                (Combine::NoisyOr, class) => (Reverse((class.score.to_bits(), frequency(id))), id),
            })
            .collect();
        let order = |a: &(Reverse<(u64, u64)>, u32), b: &(_, u32)| {
            a.0.cmp(&b.0).then_with(|| compare(a.1, b.1))
        };
        if ranked.len() > self.top {
            ranked.select_nth_unstable_by(self.top, order);
            ranked.truncate(self.top);
        }
        ranked.sort_unstable_by(order);
        best.clear();
        best.extend(ranked.into_iter().map(|(_, id)| (id, class_of(id).score)));
    }
}
