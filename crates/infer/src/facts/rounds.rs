//! Deriving facts a round at a time. After the first, a round joins only what the last one added.

use entaildb_index::facts::{FactRows, Row, Shape, Table};
use entaildb_index::parallel;
use entaildb_rule::limits::RULE_STEPS;
use entaildb_rule::packed::{HeadId, mix};
use entaildb_rule::{Error, Result};
use hashbrown::{HashMap, HashSet};
use parking_lot::Mutex;

use super::join::{Join, Part};
use super::known::{Dropped, Known, Origin, Tier};
use super::options::InferOptions;
use super::plan::{Request, plan};
use super::rule::{Horn, Stored, rules_from};

/// A join is split into parts that each scan about so many rows.
const ROWS_A_PART: usize = 2048;
/// Joins that scan fewer rows than this in all are not worth a second thread.
const ROWS_FOR_THREADS: usize = 512;
/// Growing and sorting take up to so many times the memory of the rows themselves.
const SORTING_OVERHEAD: usize = 4;
/// A join's repeats mostly come close together, so remembering so many pairs spares sorting most.
const RECENT_PAIRS: usize = 1 << 12;

/// Which derivations a round makes, and what it notes of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// The new ones, with what they have dropped, as later rounds will build on them.
    Inner,
    /// The new ones.
    Last,
    /// All, each with its rule's number as a further word.
    ByRule,
}

type Target = (Shape, Dropped);
pub type Derived = HashMap<Target, Vec<FactRows>>;

/// What one thread has derived.
#[derive(Default)]
struct Buffer {
    rows: HashMap<Target, FactRows>,
    bytes: usize,
}

pub struct Rounds<'r> {
    pub known: Known<'r>,
    options: InferOptions,
    /// By their conclusions' heads.
    rules: HashMap<HeadId, Vec<(Stored<'r>, Horn)>>,
    /// The heads whose rules have been gathered.
    gathered: HashSet<HeadId>,
    /// The only heads that are worth deriving, if not all are.
    relevant: Option<HashSet<HeadId>>,
    /// The round that comes next, from 1.
    round: usize,
    /// The heap that the derived facts take.
    held: usize,
}

fn out_of_memory() -> Error {
    Error::Limit("what follows does not fit in the memory allowed; raise the option `memory` or the option `min_score`, or lower the option `depth`".into())
}

impl<'r> Rounds<'r> {
    /// Runs all rounds but the last.
    pub fn before_last(
        known: Known<'r>,
        options: InferOptions,
        relevant: Option<HashSet<HeadId>>,
    ) -> Result<Self> {
        let (rules, gathered) = (HashMap::new(), HashSet::new());
        let mut rounds = Rounds { known, options, rules, gathered, relevant, round: 1, held: 0 };
        while rounds.round < options.depth && rounds.advance()? {}
        Ok(rounds)
    }

    /// Gathers the rules for the heads that have got their first facts, and gives the heads that rules conclude.
    pub fn gather_rules(&mut self) -> Result<Vec<HeadId>> {
        let (snapshot, is_first) = (self.known.snapshot, self.gathered.is_empty());
        let new: HashSet<_> =
            self.known.heads().filter(|&head| self.gathered.insert(head)).collect();
        let is_wanted = |head| {
            new.contains(&head) || (is_first && snapshot.vocabulary.premises(head).is_some())
        };
        let found = if new.is_empty() {
            Vec::new()
        } else {
            rules_from(snapshot, is_wanted, self.options.threads)?
        };
        for stored in found.into_iter().filter(|stored| stored.score >= self.options.floor()) {
            let head = stored.rule.consequent.key.head();
            if self.relevant.as_ref().is_none_or(|relevant| relevant.contains(&head)) {
                let horn = Horn::of(&stored, &snapshot.vocabulary);
                self.rules.entry(head).or_default().extend(horn.map(|horn| (stored, horn)));
            }
        }
        Ok(self.rules.keys().copied().collect())
    }

    /// False if nothing was new.
    fn advance(&mut self) -> Result<bool> {
        let (threads, mut new) = (self.options.threads, Vec::new());
        for head in self.gather_rules()? {
            for ((shape, dropped), parts) in self.derive(head, Pass::Inner)? {
                let is_as_good = |tier: &&Tier<'_>| {
                    tier.table.shape == shape && tier.dropped.iter().all(|it| dropped.contains(it))
                };
                let held: Vec<_> = self.known.tiers(head).iter().filter(is_as_good).collect();
                let is_gain = |row: &[u32], score| {
                    held.iter()
                        .all(|it| it.table.score(row).is_none_or(|old| old * it.weight < score))
                };
                let gains = retain(FactRows::sorted(parts, threads)?, is_gain, threads)?;
                let table = Table::new(shape, gains)?;
                self.held += table.heap_bytes();
                new.extend((table.len > 0).then_some(Tier {
                    table,
                    origin: Origin::Round(self.round),
                    weight: 1.0,
                    dropped,
                }));
            }
        }
        // An explanation needs each fact's round, so that it never goes in a circle.
        if !self.options.explain {
            self.known.merge_round(self.round - 1, threads)?;
        }
        let has_new = !new.is_empty();
        new.into_iter().for_each(|tier| self.known.add(tier));
        self.round += 1;
        self.known.snapshot.intact().map(|()| has_new)
    }

    /// The joins of a head's rules, each with its rule's position.
    fn joins(&self, head: HeadId, pass: Pass) -> Result<Vec<(usize, Join<'_, 'r>)>> {
        let (newest, mut joins) = (self.round - 1, Vec::new());
        let takes_all = pass == Pass::ByRule || newest == 0;
        for (number, (stored, horn)) in self.rules.get(&head).into_iter().flatten().enumerate() {
            // Each new derivation is made once, for the first of its premises that is new.
            for new in 0..if takes_all { 1 } else { horn.premises.len() } {
                let may_take = |premise, tier: &Tier<'_>| {
                    takes_all || premise > new || (premise == new) == (tier.round() == newest)
                };
                let request =
                    Request { given: &[], first: (!takes_all).then_some(new), may_take: &may_take };
                for join in plan(horn, &self.known, &request)? {
                    if join.is_larger_than(RULE_STEPS) {
                        return Err(self.too_large(stored));
                    }
                    joins.push((number, join));
                }
            }
        }
        Ok(joins)
    }

    fn too_large(&self, stored: &Stored<'_>) -> Error {
        Error::Limit(format!(
            "the rule {} joins more than the limit of {RULE_STEPS} rows; block it, or set the option `min_score` above its {:.3}",
            self.known.snapshot.vocabulary.rule(stored.rule),
            stored.score
        ))
    }

    /// What the next round derives with one head, unsorted and with repeats.
    pub fn derive(&self, head: HeadId, pass: Pass) -> Result<Derived> {
        let joins = self.joins(head, pass)?;
        let scanned: usize = joins.iter().map(|(_, join)| join.rows(0)).sum();
        let threads = if scanned < ROWS_FOR_THREADS { 1 } else { self.options.threads };
        let free =
            usize::try_from(self.options.memory).unwrap_or(usize::MAX).saturating_sub(self.held);
        let (share, floor) = (free / SORTING_OVERHEAD / threads, self.options.floor());
        let mut jobs = joins.iter().enumerate().flat_map(|(position, (_, join))| {
            let of = join.rows(0).div_ceil(ROWS_A_PART);
            (0..of).map(move |number| (position, Part { number, of }))
        });
        let mut buffers: Vec<_> = (0..threads).map(|_| Buffer::default()).collect();
        let mut steps = vec![0; joins.len()];
        let work = |buffer: &mut Buffer, (position, part): (usize, Part)| {
            let (rule, join) = &joins[position];
            let job = Job { join, part, floor, pass, rule: *rule as u32 };
            buffer.fill(&job, share).map(|read| (position, read))
        };
        parallel::pipeline(
            &mut buffers,
            |_| Ok(jobs.next()),
            work,
            |(position, read)| {
                steps[position] += read;
                let stored = || &self.rules[&head][joins[position].0].0;
                if steps[position] < RULE_STEPS { Ok(()) } else { Err(self.too_large(stored())) }
            },
        )?;
        let mut derived = Derived::new();
        for (target, rows) in buffers.into_iter().flat_map(|buffer| buffer.rows) {
            derived.entry(target).or_default().push(rows);
        }
        Ok(derived)
    }
}

/// Keeps the rows that pass a test.
pub fn retain(
    parts: Vec<FactRows>,
    keep: impl Fn(&[u32], f64) -> bool + Sync,
    threads: usize,
) -> Result<Vec<FactRows>> {
    let threads = FactRows::threads_for(&parts, threads);
    let parts: Vec<_> = parts.into_iter().map(Mutex::new).collect();
    parallel::map(threads, parts.len(), |_: &mut (), part| {
        let mut rows = std::mem::take(&mut *parts[part].lock());
        rows.retain(&keep);
        Ok(rows)
    })
}

struct Job<'j, 'k, 'r> {
    join: &'j Join<'k, 'r>,
    part: Part,
    floor: f64,
    pass: Pass,
    rule: u32,
}

impl Buffer {
    /// Adds a job's derivations, and gives the number of rows that it read.
    fn fill(&mut self, job: &Job<'_, '_, '_>, share: usize) -> Result<u64> {
        /// So many rows are gathered before they go to their target.
        const BATCH: usize = 1 << 14;
        let (join, mut allowance, mut outcome) = (job.join, RULE_STEPS, Ok(()));
        let mut batch = FactRows::new(join.shape.width());
        let may_repeat =
            batch.width == 2 && join.stages.len() > 1 && join.rows(0) > RECENT_PAIRS / 64;
        let mut recent = vec![(u64::MAX, 0.0); if may_repeat { RECENT_PAIRS } else { 0 }];
        join.run(job.part, job.floor, &mut allowance, |run, score| {
            if may_repeat {
                let pair = run.conclusion().fold(0, |pair, word| pair << 32 | u64::from(word));
                let last = &mut recent[mix(pair, 0) as usize % RECENT_PAIRS];
                if last.0 == pair && last.1 >= score {
                    return true;
                }
                *last = (pair, score);
            }
            batch.push(run.conclusion(), score);
            if batch.len() == BATCH {
                outcome = self.take(job, &mut batch, share);
            }
            outcome.is_ok()
        });
        outcome.and_then(|()| self.take(job, &mut batch, share)).map(|()| RULE_STEPS - allowance)
    }

    fn take(&mut self, job: &Job<'_, '_, '_>, batch: &mut FactRows, share: usize) -> Result<()> {
        let (join, rule) = (job.join, (job.pass == Pass::ByRule).then_some(job.rule));
        let dropped = if job.pass == Pass::Inner { join.dropped.clone() } else { Dropped::new() };
        let rows_of = |shape: &Shape| FactRows::new(shape.width() + usize::from(rule.is_some()));
        if join.shape.repeats_a_role() {
            for (row, score) in batch.iter() {
                let (shape, row): (_, Row) = join.shape.canonical(row);
                let rows = self
                    .rows
                    .entry((shape, dropped.clone()))
                    .or_insert_with_key(|(shape, _)| rows_of(shape));
                rows.push(row.into_iter().chain(rule), score);
            }
        } else if batch.len() > 0 {
            let rows = self
                .rows
                .entry((join.shape.clone(), dropped))
                .or_insert_with(|| rows_of(&join.shape));
            batch.iter().for_each(|(row, score)| rows.push(row.iter().copied().chain(rule), score));
        }
        self.bytes += batch.bytes();
        batch.retain(|_, _| false);
        if self.bytes > share { self.drop_repeats(share) } else { Ok(()) }
    }

    /// Fails unless that frees a quarter of the share.
    fn drop_repeats(&mut self, share: usize) -> Result<()> {
        for rows in self.rows.values_mut() {
            let all = std::mem::replace(rows, FactRows::new(rows.width));
            for run in FactRows::sorted(vec![all], 1)? {
                run.iter().for_each(|(row, score)| rows.push(row.iter().copied(), score));
            }
        }
        self.bytes = self.rows.values().map(FactRows::bytes).sum();
        if self.bytes <= share / 4 * 3 { Ok(()) } else { Err(out_of_memory()) }
    }
}
