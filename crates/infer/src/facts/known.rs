//! The facts that rules are applied to: the store's, and those derived so far.

use std::sync::OnceLock;

use entaildb_index::Snapshot;
use entaildb_index::facts::{Column, FactFile, Shape, Table};
use entaildb_rule::Result;
use entaildb_rule::packed::{HeadId, Kind, RoleId};
use hashbrown::HashMap;
use smallvec::SmallVec;

/// The roles that a chain of rules has left out on the way to a fact, sorted. Who operates a company
/// runs, but that is no running without an object.
pub type Dropped = SmallVec<[RoleId; 2]>;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The layer at this position.
    Layer(usize),
    /// This round, from 1, or an earlier one.
    Round(usize),
}

/// A table, and where it comes from. A fact may be in several, and has the best of its scores.
pub struct Tier<'r> {
    pub table: Table<'r>,
    pub origin: Origin,
    pub weight: f64,
    pub dropped: Dropped,
}

impl Tier<'_> {
    /// 0 for stored facts.
    pub fn round(&self) -> usize {
        if let Origin::Round(round) = self.origin { round } else { 0 }
    }

    pub fn is_scored(&self) -> bool {
        self.table.is_scored || self.weight != 1.0
    }
}

/// All facts with one head.
#[derive(Default)]
struct Relation<'r> {
    tiers: Vec<Tier<'r>>,
    /// Several tiers of triples as one table.
    merged: OnceLock<Option<Table<'r>>>,
}

/// A relation of a graph, to be followed from one of its two columns to the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hop {
    relation: u32,
    from: u8,
}

impl Hop {
    pub fn back(self) -> Hop {
        Hop { from: 1 - self.from, ..self }
    }
}

pub struct Known<'r> {
    pub snapshot: &'r Snapshot,
    relations: Vec<Relation<'r>>,
    positions: HashMap<HeadId, usize>,
    /// `subj` and `obj`, if the store has both.
    pub ends: Option<[RoleId; 2]>,
    frequencies: OnceLock<Vec<u32>>,
}

impl<'r> Known<'r> {
    pub fn new(snapshot: &'r Snapshot) -> Self {
        let vocabulary = &snapshot.vocabulary;
        let ends = vocabulary.id("subj").zip(vocabulary.id("obj")).map(Into::into);
        let mut known = Known {
            snapshot,
            relations: Vec::new(),
            positions: HashMap::new(),
            ends,
            frequencies: OnceLock::new(),
        };
        for (position, (info, layer)) in
            snapshot.manifest.layers.iter().zip(&snapshot.layers).enumerate()
        {
            let weight = snapshot.manifest.settings.weight(&info.name);
            for table in layer.facts.iter().filter(|_| weight > 0.0).flat_map(FactFile::tables) {
                known.add(Tier {
                    table,
                    origin: Origin::Layer(position),
                    weight,
                    dropped: Dropped::new(),
                });
            }
        }
        known
    }

    pub fn add(&mut self, tier: Tier<'r>) {
        let position = *self.positions.entry(tier.table.shape.head).or_insert_with(|| {
            self.relations.push(Relation::default());
            self.relations.len() - 1
        });
        self.relations[position].tiers.push(tier);
    }

    pub fn heads(&self) -> impl Iterator<Item = HeadId> {
        self.positions.keys().copied()
    }

    /// Those of stored facts first, and then by round.
    pub fn tiers(&self, head: HeadId) -> &[Tier<'r>] {
        self.positions.get(&head).map_or(&[], |&position| &self.relations[position].tiers)
    }

    pub fn all_tiers(&self) -> impl Iterator<Item = &Tier<'r>> {
        self.relations.iter().flat_map(|relation| &relation.tiers)
    }

    /// Merges a round's tiers into earlier ones that are not much larger, so that few are left.
    pub fn merge_round(&mut self, round: usize, threads: usize) -> Result<()> {
        const GROWTH: usize = 2;
        for Relation { tiers, .. } in &mut self.relations {
            for mut new in
                tiers.extract_if(.., |tier| tier.origin == Origin::Round(round)).collect::<Vec<_>>()
            {
                while let Some(last) = tiers.iter().rposition(|old| {
                    old.round() > 0
                        && (&old.table.shape, &old.dropped) == (&new.table.shape, &new.dropped)
                }) && tiers[last].table.len <= GROWTH * new.table.len
                {
                    let old = tiers.remove(last).table;
                    new.table =
                        Table::merged(old.shape.clone(), [&old, &new.table].into_iter(), threads)?;
                }
                tiers.push(new);
            }
        }
        Ok(())
    }

    pub fn is_triple(&self, shape: &Shape) -> bool {
        !shape.negated && self.ends.is_some_and(|ends| shape.roles[..] == ends)
    }

    /// A hop from a column, if all the head's facts are triples that score 1.
    pub fn hop(&self, head: HeadId, from: usize) -> Option<Hop> {
        let position = *self.positions.get(&head)?;
        let is_plain = |tier: &Tier<'_>| {
            self.is_triple(&tier.table.shape) && !tier.is_scored() && tier.round() == 0
        };
        let hop = Hop { relation: position as u32, from: from as u8 };
        self.relations[position].tiers.iter().all(is_plain).then_some(hop)
    }

    #[inline]
    pub fn column(&self, hop: Hop) -> &Column<'r> {
        let Relation { tiers, merged } = &self.relations[hop.relation as usize];
        let merge = || {
            Table::merged(tiers[0].table.shape.clone(), tiers.iter().map(|tier| &tier.table), 1)
                .ok()
        };
        let merged = if tiers.len() > 1 { merged.get_or_init(merge).as_ref() } else { None };
        merged.unwrap_or(&tiers[0].table).column(hop.from.into())
    }

    /// One more than the last constant's id.
    pub fn words(&self) -> usize {
        self.snapshot.vocabulary.len(Kind::Constant) as usize
    }

    /// For each constant, how often it stands in the stored facts.
    pub fn frequencies(&self) -> &[u32] {
        self.frequencies.get_or_init(|| {
            let mut frequencies = vec![0u32; self.words()];
            for Tier { table, .. } in self.all_tiers().filter(|tier| tier.round() == 0) {
                for column in (0..table.shape.roles.len()).map(|number| table.column(number)) {
                    for (position, &word) in column.words.iter().enumerate() {
                        let frequency = &mut frequencies[word as usize];
                        *frequency =
                            frequency.saturating_add(column.rows_at(position).len() as u32);
                    }
                }
            }
            frequencies
        })
    }
}
