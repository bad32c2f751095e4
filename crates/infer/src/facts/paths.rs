//! Rules whose premises are a path of up to three hops from the given entity to the answer.
//!
//! Paths that begin alike share their **frontier**: the entities before the last hop. That hop is taken
//! forwards from all of those, or back from each candidate until the frontier is met. Going back is cheaper
//! where the relation has few answers, and once only some tied candidates matter.

use entaildb_index::facts::Column;
use hashbrown::HashMap;

use super::known::{Hop, Known};
use super::ranking::Ranking;

/// Looking up an entity's partners costs about as much as reading so many of them.
const LOOKUP_COST: usize = 4;
/// Going back from one candidate most often costs about so much.
const CANDIDATE_COST: usize = 6;
/// A list is searched for each of some entities, and not read through, if it is so many times longer.
const SEARCH_COST: usize = 8;
/// The memory for one thread's frontiers, past which a question forgets them.
const FRONTIER_BYTES: usize = 32 << 20;

#[derive(Clone, Copy)]
pub struct Path {
    start: Start,
    last: Hop,
}

/// The hops before the last.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Start {
    first: Option<Hop>,
    second: Option<Hop>,
    is_distinct: bool,
}

impl Path {
    /// `None` if it is too long.
    pub fn new(hops: &[Hop], is_distinct: bool) -> Option<Path> {
        let (&last, before) = hops.split_last().filter(|_| hops.len() <= 3)?;
        Some(Path {
            start: Start {
                first: before.first().copied(),
                second: before.get(1).copied(),
                is_distinct,
            },
            last,
        })
    }

    pub fn first(self) -> Hop {
        self.start.first.unwrap_or(self.last)
    }
}

#[derive(Default)]
struct Frontier {
    entities: Vec<u32>,
    /// A bit for each entity that is reached, and one for each that is reached in two ways.
    bits: Vec<[u64; 2]>,
}

impl Frontier {
    #[inline]
    fn add(&mut self, entity: u32) {
        let ([once, twice], bit) = (&mut self.bits[entity as usize / 64], 1 << (entity % 64));
        if *once & bit == 0 {
            self.entities.push(entity);
        }
        (*twice, *once) = (*twice | (*once & bit), *once | bit);
    }

    #[inline]
    fn has(&self, entity: u32) -> bool {
        self.bits[entity as usize / 64][0] >> (entity % 64) & 1 == 1
    }

    #[inline]
    fn has_twice(&self, entity: u32) -> bool {
        self.bits[entity as usize / 64][1] >> (entity % 64) & 1 == 1
    }

    /// Whether one of some sorted entities is in the frontier and passes a test. It adds to `work`.
    #[inline]
    fn meets(&self, entities: &[u32], work: &mut usize, test: impl Fn(u32) -> bool) -> bool {
        if entities.len() > SEARCH_COST * self.entities.len() {
            *work += SEARCH_COST * self.entities.len();
            return self
                .entities
                .iter()
                .any(|&own| entities.binary_search(&own).is_ok() && test(own));
        }
        let found = entities.iter().position(|&entity| self.has(entity) && test(entity));
        *work += found.unwrap_or(entities.len());
        found.is_some()
    }
}

#[derive(Clone, Copy)]
enum State {
    /// Its position among the frontiers.
    Reached(usize),
    /// Going back has been cheaper so far, and may cost this much more before it no longer is.
    Avoided(usize),
}

/// The frontiers of one question.
#[derive(Default)]
pub struct Walker {
    states: HashMap<Start, State>,
    /// The first `used` are in use, and the others empty.
    frontiers: Vec<Frontier>,
    used: usize,
}

impl Walker {
    pub fn clear(&mut self) {
        for Frontier { entities, bits } in &mut self.frontiers[..self.used] {
            if entities.len() > bits.len() {
                bits.fill([0; 2]);
            } else {
                entities.iter().for_each(|&entity| bits[entity as usize / 64] = [0; 2]);
            }
            entities.clear();
        }
        self.states.clear();
        self.used = 0;
    }

    /// The position of a frontier.
    fn reach(&mut self, start: Start, given: u32, known: &Known<'_>) -> usize {
        if let Some(&State::Reached(position)) = self.states.get(&start) {
            return position;
        }
        if self.used == self.frontiers.len() {
            self.frontiers.push(Frontier {
                entities: Vec::new(),
                bits: vec![[0; 2]; known.words().div_ceil(64)],
            });
        }
        let (frontier, is_distinct) = (&mut self.frontiers[self.used], start.is_distinct);
        let near = start
            .first
            .map_or(std::slice::from_ref(&given), |hop| known.column(hop).partners(given));
        let near = near
            .iter()
            .copied()
            .filter(|&entity| !(is_distinct && start.first.is_some() && entity == given));
        match start.second.map(|hop| known.column(hop)) {
            None => near.for_each(|entity| frontier.add(entity)),
            Some(second) => near.for_each(|near| {
                let far = second
                    .partners(near)
                    .iter()
                    .filter(|&&far| !(is_distinct && (far == near || far == given)));
                far.for_each(|&far| frontier.add(far));
            }),
        }
        self.states.insert(start, State::Reached(self.used));
        self.used += 1;
        self.used - 1
    }

    /// Hits the entities at the end of a path.
    pub fn walk(
        &mut self,
        Path { start, last }: Path,
        given: u32,
        known: &Known<'_>,
        ranking: &mut Ranking,
    ) {
        if self.used * known.words() / 4 > FRONTIER_BYTES {
            self.clear();
        }
        let near = self.reach(Start { second: None, ..start }, given, known);
        if self.walk_back(Path { start, last }, near, given, known, ranking).is_some() {
            return;
        }
        let frontier = if start.second.is_some() { self.reach(start, given, known) } else { near };
        let (near, frontier, second) = (
            &self.frontiers[near],
            &self.frontiers[frontier],
            start.second.map(|hop| known.column(hop)),
        );
        // The answer must not be on its own path, as it is if it is the only way to the entity before it.
        let is_only_way = |answer, before| {
            let leads_there =
                |second: &Column<'_>| second.partners(answer).binary_search(&before).is_ok();
            near.has(answer) && !frontier.has_twice(before) && second.is_some_and(leads_there)
        };
        let is_allowed = |answer, before| {
            !start.is_distinct
                || !(answer == given || answer == before || is_only_way(answer, before))
        };
        let [forward, backward] = [last, last.back()].map(|hop| known.column(hop));
        let is_cheaper_forwards = || {
            let mut budget = Some(ranking.among(&backward.words) * CANDIDATE_COST);
            frontier.entities.iter().all(|&entity| {
                budget = budget.and_then(|left| {
                    left.checked_sub(LOOKUP_COST + forward.partners(entity).len())
                });
                budget.is_some()
            })
        };
        if frontier.entities.len() * LOOKUP_COST <= ranking.among(&backward.words) * CANDIDATE_COST
            && is_cheaper_forwards()
        {
            for &before in &frontier.entities {
                for &answer in forward.partners(before) {
                    if ranking.wants(answer) && is_allowed(answer, before) {
                        ranking.hit(answer);
                    }
                }
            }
        } else {
            ranking.hit_among(&backward.words, |answer| {
                Some(
                    frontier.meets(backward.partners(answer), &mut 0, |before| {
                        is_allowed(answer, before)
                    }),
                )
            });
        }
    }

    /// Goes two hops back from each tied candidate, for as long as that has cost less than reaching the
    /// frontier would. `None` if the rule is not done by that.
    fn walk_back(
        &mut self,
        Path { start, last }: Path,
        near: usize,
        given: u32,
        known: &Known<'_>,
        ranking: &mut Ranking,
    ) -> Option<()> {
        let (second, near) = (start.second?, &self.frontiers[near]);
        let cost_of_reaching = || {
            let column = known.column(second);
            State::Avoided(near.entities.iter().map(|&entity| column.partners(entity).len()).sum())
        };
        let State::Avoided(budget) = self.states.entry(start).or_insert_with(cost_of_reaching)
        else {
            return None;
        };
        (*budget > ranking.among(&known.column(last.back()).words) * CANDIDATE_COST)
            .then_some(())?;
        let ([second, last], mut work) = ([second, last].map(|hop| known.column(hop.back())), 0);
        let differ = |a, b| !start.is_distinct || a != b;
        let outcome = ranking.hit_among(&last.words, |answer| {
            for &before in last
                .partners(answer)
                .iter()
                .filter(|&&it| differ(answer, given) && differ(it, answer) && differ(it, given))
            {
                work += LOOKUP_COST;
                if near.meets(second.partners(before), &mut work, |first| {
                    differ(first, before) && differ(first, answer)
                }) {
                    return Some(true);
                }
                (work < *budget).then_some(())?;
            }
            Some(false)
        });
        *budget = budget.saturating_sub(work);
        outcome
    }
}
