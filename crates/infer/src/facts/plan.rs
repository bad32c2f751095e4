//! Planning the joins of a rule: the order of its premises, and how each table is read.

use entaildb_index::facts::Shape;
use entaildb_rule::limits::{EXTRA_BINDINGS, PATTERN_ARGUMENTS};
use entaildb_rule::packed::{Marks, RoleId};
use entaildb_rule::{Error, Result, word};
use smallvec::SmallVec;

use super::join::{Access, Join, Op, Register, Stage};
use super::known::{Dropped, Known, Tier};
use super::rule::{Atom, Horn, Slot};

/// Which of a rule's derivations are wanted.
pub struct Request<'a> {
    /// Variables whose words are given.
    pub given: &'a [(u8, u32)],
    /// The premise to start from, if one has far fewer facts than its tiers suggest.
    pub first: Option<usize>,
    /// Whether the premise at a position may take a tier's facts.
    pub may_take: &'a dyn Fn(usize, &Tier<'_>) -> bool,
}

/// One way in which a premise lies on a tier: a column for each of its arguments.
struct Placing<'k, 'r> {
    tier: &'k Tier<'r>,
    columns: SmallVec<[usize; 8]>,
}

impl Placing<'_, '_> {
    fn left_over(&self) -> impl Iterator<Item = (usize, RoleId)> + Clone {
        let roles = self.tier.table.shape.roles.iter().copied().enumerate();
        roles.filter(|(column, _)| !self.columns.contains(column))
    }
}

struct Planner<'h> {
    horn: &'h Horn,
    /// The variables come first, then the constants, and then what is carried.
    registers: Vec<u32>,
    /// The registers that have a word so far, in the order in which they get it.
    bound: Vec<Register>,
}

/// The joins that together give all wanted derivations. A single premise has one for each table, as
/// what it carries and drops differs between them.
pub fn plan<'k, 'r>(
    horn: &Horn,
    known: &'k Known<'r>,
    request: &Request<'_>,
) -> Result<Vec<Join<'k, 'r>>> {
    let mut placings = Vec::with_capacity(horn.premises.len());
    for position in 0..horn.premises.len() {
        match placings_of(horn, position, known, request)? {
            none if none.is_empty() => return Ok(Vec::new()),
            some => placings.push(some),
        }
    }
    Ok(match &placings[..] {
        [only] => only
            .iter()
            .filter_map(|placing| Planner::new(horn, request).single(placing, known))
            .collect(),
        _ => vec![Planner::new(horn, request).several(&placings, request.first)],
    })
}

fn placings_of<'k, 'r>(
    horn: &Horn,
    position: usize,
    known: &'k Known<'r>,
    request: &Request<'_>,
) -> Result<Vec<Placing<'k, 'r>>> {
    let (premise, mut placings) = (&horn.premises[position], Vec::new());
    for tier in known.tiers(premise.shape.head) {
        if premise.fits(&tier.table.shape, horn.marks.contains(Marks::CARRIES))
            && !premise.excluded.iter().any(|role| tier.dropped.contains(role))
            && (request.may_take)(position, tier)
        {
            let most = placings.len() + EXTRA_BINDINGS;
            let is_within_limit = premise.for_each_placing(&tier.table.shape, &mut |columns| {
                placings.push(Placing { tier, columns: columns.into() });
                placings.len() <= most
            });
            if !is_within_limit {
                return Err(too_many_placings());
            }
        }
    }
    Ok(placings)
}

pub fn too_many_placings() -> Error {
    Error::Limit(format!(
        "a fact repeats roles so often that a pattern fits it in more than the limit of {EXTRA_BINDINGS} ways"
    ))
}

impl<'h> Planner<'h> {
    fn new(horn: &'h Horn, request: &Request<'_>) -> Self {
        let mut planner =
            Planner { horn, registers: vec![0; PATTERN_ARGUMENTS], bound: Vec::new() };
        for slot in horn.premises.iter().chain([&horn.conclusion]).flat_map(|atom| &atom.slots) {
            if let &Slot::Word(word) = slot
                && !planner.registers[PATTERN_ARGUMENTS..].contains(&word)
            {
                planner.bound.push(planner.registers.len() as Register);
                planner.registers.push(word);
            }
        }
        for &(variable, word) in request.given {
            planner.registers[usize::from(variable)] = word;
            planner.bound.push(variable.into());
        }
        planner
    }

    fn register(&self, slot: Slot) -> Register {
        match slot {
            Slot::Variable(number) => number.into(),
            Slot::Word(word) => {
                let constants = &self.registers[PATTERN_ARGUMENTS..];
                (PATTERN_ARGUMENTS + constants.iter().take_while(|&&other| other != word).count())
                    as Register
            }
        }
    }

    fn is_bound(&self, slot: Slot) -> bool {
        self.bound.contains(&self.register(slot))
    }

    /// The register of each of a table's columns, if it has one.
    fn targets(
        &self,
        premise: &Atom,
        placing: &Placing<'_, '_>,
    ) -> SmallVec<[Option<Register>; 8]> {
        let mut targets = smallvec::smallvec![None; placing.tier.table.shape.width()];
        for (&column, &slot) in placing.columns.iter().zip(&premise.slots) {
            targets[column] = Some(self.register(slot));
        }
        targets
    }

    fn access<'k, 'r>(&self, tier: &'k Tier<'r>, targets: &[Option<Register>]) -> Access<'k, 'r> {
        let is_bound =
            |target: &Option<Register>| target.is_some_and(|it| self.bound.contains(&it));
        // A variable's word most often has fewer rows than a constant.
        let is_variable = |target: &Option<Register>| {
            target.is_some_and(|it| usize::from(it) < PATTERN_ARGUMENTS)
        };
        let by_variable = targets.iter().position(|target| is_bound(target) && is_variable(target));
        let number = by_variable.or_else(|| targets.iter().position(is_bound)).unwrap_or(0);
        let others =
            targets.iter().enumerate().filter(|&(column, _)| column != number).map(|(_, it)| it);
        let mut seen = SmallVec::<[Register; 8]>::new();
        let mut op = |target: &Option<Register>| match *target {
            None => Op::Skip,
            Some(register) if is_bound(target) || seen.contains(&register) => Op::Check(register),
            Some(register) => {
                seen.push(register);
                Op::Bind(register)
            }
        };
        let key = op(&targets[number]);
        let prefix =
            others.clone().take_while(|target| is_bound(target)).flatten().copied().collect();
        Access {
            tier,
            number,
            column: tier.table.column(number),
            key,
            prefix,
            others: others.map(op).collect(),
        }
    }

    fn stage<'k, 'r>(&mut self, premise: usize, accesses: Vec<Access<'k, 'r>>) -> Stage<'k, 'r> {
        let start = self.bound.len();
        for &slot in &self.horn.premises[premise].slots {
            if !self.is_bound(slot) {
                self.bound.push(self.register(slot));
            }
        }
        Stage { premise, accesses, newly_bound: start..self.bound.len() }
    }

    /// `None` if a denial would lose an argument.
    fn single<'k, 'r>(
        mut self,
        placing: &Placing<'k, 'r>,
        known: &Known<'_>,
    ) -> Option<Join<'k, 'r>> {
        let Horn { premises, conclusion, marks, .. } = self.horn;
        let mut targets = self.targets(&premises[0], placing);
        let mut arguments: SmallVec<[_; 8]> =
            conclusion.arguments().map(|(role, slot)| (role, self.register(slot))).collect();
        for (column, role) in placing.left_over().filter(|_| marks.contains(Marks::CARRIES)) {
            if !conclusion.shape.roles.contains(&role) {
                targets[column] = Some(self.registers.len() as Register);
                arguments.push((role, self.registers.len() as Register));
                self.registers.push(0);
            } else if conclusion.shape.negated || premises[0].shape.negated {
                return None;
            }
        }
        if arguments.len() > conclusion.slots.len() {
            let text = |role| known.snapshot.vocabulary.bytes::<RoleId>(role);
            arguments.sort_by(|&(a, _), &(b, _)| word::compare_roles(text(a), text(b)));
        }
        let is_kept =
            |target: &Option<Register>| arguments.iter().any(|&(_, it)| Some(it) == *target);
        let lost = placing
            .tier
            .table
            .shape
            .roles
            .iter()
            .zip(&targets)
            .filter(|(_, target)| !is_kept(target));
        let mut dropped: Dropped =
            lost.map(|(&role, _)| role).chain(placing.tier.dropped.iter().copied()).collect();
        dropped.sort_unstable();
        dropped.dedup();
        let access = self.access(placing.tier, &targets);
        let stages = vec![self.stage(0, vec![access])];
        Some(self.finish(stages, &arguments, dropped))
    }

    fn several<'k, 'r>(
        mut self,
        placings: &[Vec<Placing<'k, 'r>>],
        mut first: Option<usize>,
    ) -> Join<'k, 'r> {
        let (horn, mut stages) = (self.horn, Vec::new());
        let mut left: Vec<_> = (0..placings.len()).collect();
        // A guess at the rows that a premise adds: all if no argument is bound, and one if all are.
        let growth = |planner: &Self, premise: usize| {
            let slots = &horn.premises[premise].slots;
            let free = slots.iter().filter(|&&slot| !planner.is_bound(slot)).count();
            let rows: usize = placings[premise].iter().map(|placing| placing.tier.table.len).sum();
            let is_apart = !slots
                .iter()
                .any(|&slot| matches!(slot, Slot::Variable(_)) && planner.is_bound(slot));
            let has_started = planner.bound.iter().any(|&it| usize::from(it) < PATTERN_ARGUMENTS);
            (
                is_apart && has_started,
                (rows as f64).powf(free as f64 / slots.len() as f64).to_bits(),
            )
        };
        while let Some(next) =
            first.take().or_else(|| left.iter().copied().min_by_key(|&it| growth(&self, it)))
        {
            left.retain(|&premise| premise != next);
            let access = |placing: &Placing<'k, 'r>| {
                self.access(placing.tier, &self.targets(&horn.premises[next], placing))
            };
            let accesses = placings[next].iter().map(access).collect();
            stages.push(self.stage(next, accesses));
        }
        let arguments: Vec<_> =
            horn.conclusion.arguments().map(|(role, slot)| (role, self.register(slot))).collect();
        self.finish(stages, &arguments, Dropped::new())
    }

    fn finish<'k, 'r>(
        self,
        stages: Vec<Stage<'k, 'r>>,
        arguments: &[(RoleId, Register)],
        dropped: Dropped,
    ) -> Join<'k, 'r> {
        let (roles, mut conclusion): (_, SmallVec<_>) = arguments.iter().copied().unzip();
        let adds_something = |stage: &Stage<'_, '_>| {
            stage.accesses.iter().any(|access| {
                let mut ops = access.others.iter().chain([&access.key]);
                access.tier.is_scored()
                    || ops.any(|op| matches!(op, Op::Bind(it) if conclusion.contains(it)))
            })
        };
        let decided = stages.iter().rposition(adds_something).map_or(0, |last| last + 1);
        let mut registers = self.registers;
        if conclusion.is_empty() {
            conclusion.push(registers.len() as Register);
            registers.push(0);
        }
        Join {
            stages,
            registers,
            distinct: if self.horn.marks.contains(Marks::DISTINCT) {
                self.bound
            } else {
                Vec::new()
            },
            decided,
            shape: Shape { roles, ..self.horn.conclusion.shape },
            conclusion,
            dropped,
            score: self.horn.score,
        }
    }
}
