//! Finding the groups whose constants are among a clause's arguments, without trying every subset.

use entaildb_rule::packed::{GroupHash, Key};

use super::options::Plan;
use super::question::{ArgumentSet, Question, positions};
use crate::group::{Group, Groups, Lists};
use crate::segment::Segment;

/// A set of arguments taken as constants.
#[derive(Clone, Copy)]
struct Subset {
    constants: ArgumentSet,
    hash: GroupHash,
}

/// Where a layer may keep a subset's group.
struct Candidate<'r> {
    subset: Subset,
    layer: usize,
    overlay: Groups<'r>,
    base: Groups<'r>,
}

/// A group whose constants the clause has.
#[derive(Clone, Copy)]
pub(super) struct Hit<'r> {
    pub key: Key<'r>,
    pub constants: ArgumentSet,
    /// Among the plan's layers.
    pub layer: usize,
    pub total: u128,
}

/// Lists of a hit that may match.
#[derive(Clone, Copy)]
pub(super) struct Run<'r> {
    pub hit: usize,
    pub lists: Lists<'r>,
    /// Whether the overlay may have replaced some of these rules by lower ones.
    pub may_be_outdated: bool,
}

#[derive(Default)]
pub(super) struct Prober<'r> {
    subsets: Vec<Subset>,
    probed: usize,
    candidates: Vec<Candidate<'r>>,
    pub hits: Vec<Hit<'r>>,
    /// The lists of large groups, until [`Prober::narrow`] has chosen among them.
    tabled: Vec<Run<'r>>,
    pub runs: Vec<Run<'r>>,
}

impl<'r> Prober<'r> {
    pub fn clear(&mut self) {
        self.subsets.clear();
        self.probed = 0;
        self.candidates.clear();
        self.hits.clear();
        self.tabled.clear();
        self.runs.clear();
    }

    /// Starts to fetch the directory entries of the empty set and of each single argument.
    pub fn start(&mut self, plan: &Plan<'r>, question: &Question) {
        if let Some(head) = question.head.filter(|_| !plan.reverse) {
            let empty = Subset { constants: 0, hash: GroupHash::of_head(question.negated, head) };
            self.queue(plan, empty);
            self.extend(plan, question, empty);
        }
    }

    #[inline(always)]
    fn queue(&mut self, plan: &Plan<'r>, subset: Subset) {
        for consulted in &plan.layers {
            consulted.layer.segments().for_each(|segment| segment.slot(subset.hash).prefetch());
        }
        self.subsets.push(subset);
    }

    /// Queues the subset with each later argument added.
    #[inline(always)]
    fn extend(&mut self, plan: &Plan<'r>, question: &Question, subset: Subset) {
        let size = subset.constants.count_ones() as usize;
        let later = ArgumentSet::MAX.unbounded_shl(64 - subset.constants.leading_zeros());
        for position in positions(question.known & later) {
            let given = &question.arguments[position];
            let hash = subset.hash.with(size, given.role, given.word);
            self.queue(plan, Subset { constants: subset.constants | 1 << position, hash });
        }
    }

    /// Reads the queued directory entries, and starts to fetch their groups. Only a subset that
    /// begins a stored one is extended; true if any was.
    pub fn probe(&mut self, plan: &Plan<'r>, question: &Question) -> bool {
        let queued = self.probed..self.subsets.len();
        self.probed = queued.end;
        for at in queued {
            let subset = self.subsets[at];
            let mut begins_others = false;
            for (layer, consulted) in plan.layers.iter().enumerate() {
                let mut look = |segment: &'r Option<Segment>| {
                    let probe = segment.as_ref()?.slot(subset.hash).probe(subset.hash);
                    begins_others |= probe.begins_others;
                    probe.candidates.inspect(Groups::prefetch)
                };
                let (overlay, base) = (look(&consulted.layer.overlay), look(&consulted.layer.base));
                if overlay.is_some() || base.is_some() {
                    let (overlay, base) = (overlay.unwrap_or_default(), base.unwrap_or_default());
                    self.candidates.push(Candidate { subset, layer, overlay, base });
                }
            }
            if begins_others && subset.constants != 0 {
                self.extend(plan, question, subset);
            }
        }
        self.probed < self.subsets.len()
    }

    /// Finds the candidates' groups, and starts to fetch the tables of the large ones.
    pub fn open(&mut self, plan: &Plan<'r>, question: &Question) {
        while let Some(Candidate { subset, layer, mut overlay, mut base }) = self.candidates.pop() {
            let is_wanted = |group: &Group<'_>| {
                let (negated, head, constants) = group.key.parts();
                (negated, Some(head)) == (question.negated, question.head)
                    && constants.eq(question.ids(subset.constants))
            };
            let (overlay, base) = (overlay.find(is_wanted), base.find(is_wanted));
            if let Some(newest) = overlay.or(base) {
                self.hit(newest, subset.constants, layer);
            }
            if let Some(base) = overlay.and(base) {
                self.queue_lists(base.lists(), plan.layers[layer].layer.lowered);
            }
        }
    }

    #[inline(always)]
    pub fn hit(&mut self, group: Group<'r>, constants: ArgumentSet, layer: usize) {
        let (total, lists) = Group { body: group.body.verified_if_short(), ..group }.open();
        self.hits.push(Hit { key: group.key, constants, layer, total });
        self.queue_lists(lists, false);
    }

    #[inline(always)]
    fn queue_lists(&mut self, lists: Lists<'r>, may_be_outdated: bool) {
        let run = Run { hit: self.hits.len() - 1, lists, may_be_outdated };
        if lists.prefetch_table() { self.tabled.push(run) } else { self.runs.push(run) }
    }

    /// Picks from each table the lists whose roles the clause has, and starts to fetch them.
    pub fn narrow(&mut self, question: &Question) {
        for run in &self.tabled {
            let roles = question.role_bits(question.all() & !self.hits[run.hit].constants);
            run.lists.within(roles, |lists| {
                lists.prefetch();
                self.runs.push(Run { lists, ..*run });
            });
        }
    }
}
