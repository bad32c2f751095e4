//! The rules into often-asked heads, sorted, so that a reverse query reads only its top few.
//!
//! The index ranks rules by antecedent alone, and a reverse query must scan all that lead into its
//! head. Once a searcher has spent on one head about what sorting it costs, it sorts it.

use std::ops::Range;

use entaildb_rule::packed::{HeadId, Key, PackedPattern, RoleId, mix};
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::answer::Scored;
use super::options::Plan;
use crate::reverse::{Located, Spot, Tags};

/// A head is sorted at so many scans, and at one more for each so many of its rules. The scans have then
/// cost about as much as sorting does.
const LEAST_SCANS: usize = 3;
const RULES_A_SCAN: usize = 2048;
/// Heads that come after this is full are scanned.
const MOST_ENTRIES: usize = (128 << 20) / size_of::<Entry>();
/// Sorting a head holds all its rules at once, at 128 bytes each.
const MOST_OF_A_HEAD: usize = 1 << 20;
/// The rules at the start of a run that are fetched before they are needed.
const FETCHED_AHEAD: usize = 12;

/// A hash of a consequent that ignores its variables' numbers. Two may share one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Form(u32);

impl Form {
    /// Of every consequent with `...`.
    pub const CARRYING: Form = Form(0);

    pub fn new(key: Key<'_>, variables: impl Iterator<Item = RoleId>) -> Form {
        Form(variables.fold(xxh3_64(key.0), |hash, role| hash.wrapping_add(mix(role.0.into(), 1)))
            as u32)
    }

    fn of(consequent: PackedPattern<'_>) -> Form {
        let roles = consequent.frame.into_iter().map(|(role, _)| role);
        if consequent.frame.carries() { Form::CARRYING } else { Form::new(consequent.key, roles) }
    }
}

struct Entry {
    form: Form,
    /// Among the plan's.
    layer: u16,
    spot: Spot,
}

enum Head {
    /// How many times, and at how many to think of sorting it again.
    Scanned { scans: usize, due: usize },
    /// Its entries, by form and then best first.
    Sorted(Range<usize>),
}

#[derive(Default)]
pub(super) struct Catalogue {
    heads: HashMap<HeadId, Head>,
    entries: Vec<Entry>,
}

impl Catalogue {
    /// The entries of a head that is being asked about, or `None` if it is to be scanned.
    pub fn entries_of(&mut self, plan: &Plan<'_>, head: HeadId) -> Option<Range<usize>> {
        let (scans, due) =
            match self.heads.entry(head).or_insert(Head::Scanned { scans: 0, due: LEAST_SCANS }) {
                Head::Sorted(entries) => return Some(entries.clone()),
                Head::Scanned { scans, due } => (scans, due),
            };
        *scans += 1;
        if scans != due {
            return None;
        }
        let segments = plan.layers.iter().flat_map(|consulted| consulted.layer.segments());
        let size: usize = segments.map(|segment| segment.most_rules_into(head)).sum();
        *due = LEAST_SCANS + size / RULES_A_SCAN;
        if scans < due || size > MOST_OF_A_HEAD.min(MOST_ENTRIES.saturating_sub(self.entries.len()))
        {
            return None;
        }
        let start = self.entries.len();
        self.entries.extend(sorted(plan, head));
        self.heads.insert(head, Head::Sorted(start..self.entries.len()));
        Some(start..self.entries.len())
    }

    /// Those of a head's entries that have one form.
    pub fn run(&self, plan: &Plan<'_>, entries: &Range<usize>, form: Form) -> Range<usize> {
        let all = &self.entries[entries.clone()];
        let start = all.partition_point(|entry| entry.form < form);
        let ahead = all[start..].iter().take(FETCHED_AHEAD).take_while(|entry| entry.form == form);
        for entry in ahead.clone() {
            let segment = plan.layers[usize::from(entry.layer)].layer.segment_of(entry.spot);
            segment.into_iter().for_each(|segment| segment.prefetch_rule(entry.spot));
        }
        let length = match ahead.count() {
            FETCHED_AHEAD => all[start..].partition_point(|entry| entry.form == form),
            few => few,
        };
        entries.start + start..entries.start + start + length
    }

    /// An entry's rule, with its layer.
    pub fn rule<'r>(&self, plan: &Plan<'r>, entry: usize) -> Option<(Located<'r>, usize)> {
        let Entry { layer, spot, .. } = self.entries[entry];
        Some((plan.layers[usize::from(layer)].layer.rule_at(spot)?, usize::from(layer)))
    }
}

fn sorted(plan: &Plan<'_>, head: HeadId) -> impl Iterator<Item = Entry> {
    let (mut rules, mut keys, vocabulary) = (Vec::new(), Vec::new(), &plan.snapshot.vocabulary);
    for (layer, consulted) in plan.layers.iter().enumerate() {
        consulted.layer.rules_into(
            head,
            Tags::any(0),
            |_, _| true,
            |Located { rule, count, total, spot }| {
                let score = consulted.score(count, plan.snapshot.divisor(consulted.layer, total));
                // The bits of a score, which is never negative, rise as it does.
                keys.push((
                    Form::of(rule.consequent),
                    !score.to_bits(),
                    vocabulary.head_prefix(rule.antecedent.key),
                    rules.len(),
                ));
                rules.push((Scored { rule, count, total, layer, score }, spot));
            },
        );
    }
    // Sorting by numbers alone is quick; only what they leave tied needs the words.
    keys.sort_unstable();
    for tied in keys.chunk_by_mut(|a, b| (a.0, a.1, a.2) == (b.0, b.1, b.2)) {
        tied.sort_unstable_by(|a, b| rules[a.3].0.order(&rules[b.3].0, vocabulary));
    }
    keys.into_iter().map(move |(form, .., rule)| Entry {
        form,
        layer: rules[rule].0.layer as u16,
        spot: rules[rule].1,
    })
}
