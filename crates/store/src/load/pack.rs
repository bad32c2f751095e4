//! Turning batches of drafted rules into staged rows, on one thread.

use entaildb_index::build::{Merge, Row, Workspace};
use entaildb_rule::amount::Amount;
use entaildb_rule::draft::{Draft, Drafts};
use entaildb_rule::packed::{Frame, GroupHash, HeadId, Key, Kind, PackedRule, RoleId, WordId};
use entaildb_rule::{Error, Pattern, Problem, Result};

use super::fact_stage::FactStage;
use super::intern::{Interner, WordCache};
use super::spill::SpillBuffer;

/// Enough rules for their words' cache misses to overlap, and few enough to stay in cache.
const RULES_A_BATCH: usize = 64;

/// What staged counts do.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Add,
    Subtract,
    /// A rule takes the highest of its counts.
    Set,
}

/// How much some lines hold.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub lines: u64,
    pub count: u128,
    /// The same for the same counts of the same rules, in any order.
    pub digest: u64,
}

impl Weight {
    pub fn add(&mut self, other: Weight) {
        self.lines += other.lines;
        self.count += other.count;
        self.digest = self.digest.wrapping_add(other.digest);
    }
}

pub struct Stage<'a> {
    /// Each rule added here must be followed by a call to [`Stage::count`].
    pub drafts: Drafts,
    counts: Vec<u64>,
    interner: &'a Interner<'a>,
    caches: [WordCache<'a>; 3],
    packed: Vec<u8>,
    sign: i64,
    weight: Weight,
    pub buffer: SpillBuffer,
    pub(super) facts: FactStage,
    /// This thread's share of the memory.
    memory: usize,
}

impl<'a> Stage<'a> {
    pub fn new(interner: &'a Interner<'a>, workspace: Workspace<'_>, effect: Effect) -> Self {
        let merge = if effect == Effect::Set { Merge::Highest } else { Merge::Add };
        let share = workspace.memory / workspace.threads;
        let mut drafts = Drafts::default();
        drafts.case = interner.case();
        Stage {
            drafts,
            facts: FactStage::default(),
            memory: share,
            counts: Vec::new(),
            interner,
            caches: Kind::ALL.map(|kind| WordCache::new(interner, kind, share / 16)),
            packed: Vec::new(),
            sign: if effect == Effect::Subtract { -1 } else { 1 },
            weight: Weight::default(),
            buffer: SpillBuffer::new(workspace.folder, share / 4, merge),
        }
    }

    /// Adds a rule from words.
    pub fn push(
        &mut self,
        antecedent: &Pattern<'_>,
        consequent: &Pattern<'_>,
        amount: impl Amount,
    ) -> Result<(), Problem> {
        let rules = self.drafts.len();
        if self.interner.refuses_capitals {
            let patterns = antecedent.premises().chain([consequent]);
            let words =
                patterns.flat_map(|it| it.constants().map(|(_, word)| word).chain([&*it.head]));
            refuse_capitals(words)?;
        }
        self.drafts.push(antecedent, consequent).inspect_err(|_| self.drafts.truncate(rules))?;
        self.count(u64::from_stored(amount.stored()));
        Ok(())
    }

    /// Adds a fact, given by its polarity and head and its arguments. A score of 0 adds nothing.
    #[inline]
    pub fn push_fact<'w>(
        &mut self,
        (negated, head): (bool, &'w str),
        arguments: impl Iterator<Item = (&'w str, &'w str)> + Clone,
        score: f64,
    ) -> Result<(), Problem> {
        if self.interner.refuses_capitals {
            refuse_capitals(arguments.clone().map(|(_, word)| word).chain([head]))?;
        }
        if score > 0.0 {
            self.facts.push((negated, head), arguments, score, self.drafts.case)?;
        }
        self.weight.lines += 1;
        if self.facts.drafted() == RULES_A_BATCH {
            self.facts.pack(&mut self.caches);
        }
        Ok(())
    }

    /// Gives the rule just drafted its count.
    #[inline(always)]
    pub fn count(&mut self, count: u64) {
        self.weight.lines += 1;
        if count == 0 {
            return self.drafts.truncate(self.counts.len());
        }
        self.counts.push(count);
        if self.counts.len() == RULES_A_BATCH {
            self.pack();
        }
    }

    fn pack(&mut self) {
        self.drafts.pad();
        let Drafts { text, patterns, constants, variables, .. } = &self.drafts;
        let (text, [heads, roles, words]) = (&text[..], &mut self.caches);
        words.begin(text, constants.iter().map(|it| it.1));
        heads.begin(text, patterns.iter().map(|it| it.head));
        roles.begin(text, constants.iter().map(|it| it.0).chain(variables.iter().map(|it| it.0)));
        [&mut *roles, heads, words].into_iter().for_each(|cache| cache.finish(text));
        let (constant_roles, variable_roles) = roles.ids.split_at(constants.len());

        let mut before = Draft::default();
        let mut pack = |at: usize, out: &mut Vec<u8>, hashed: bool| {
            let (draft, head) = (patterns[at], HeadId(heads.ids[at]));
            let (mut hash, first) =
                (GroupHash::of_head(draft.negated, head), before.constants_end as usize);
            let constants = (first..draft.constants_end as usize).map(|at| {
                let (role, word) = (RoleId(constant_roles[at]), WordId(words.ids[at]));
                hash = if hashed { hash.with(at - first, role, word) } else { hash };
                (role, word)
            });
            Key::write(out, draft.negated, head, constants);
            let own = before.variables_end as usize..draft.variables_end as usize;
            Frame::write(
                out,
                draft.marks,
                own.map(|at| (RoleId(variable_roles[at]), variables[at].1)),
            );
            before = draft;
            hash
        };
        for (rule, &count) in self.counts.iter().enumerate() {
            self.packed.clear();
            let hash = pack(2 * rule, &mut self.packed, true);
            pack(2 * rule + 1, &mut self.packed, false);
            let digest = xxhash_rust::xxh3::xxh3_64(&self.packed).wrapping_mul(count);
            self.weight.add(Weight { lines: 0, count: count.into(), digest });
            // A count too large for this makes the sum too large, and the load is refused for that.
            self.buffer.push(
                Row {
                    order: hash.order(),
                    bytes: &self.packed,
                    count: (count as i64).wrapping_mul(self.sign),
                },
                count,
            );
        }
        self.drafts.clear();
        self.counts.clear();
    }

    /// Stages a rule that the store already has ids for.
    pub fn push_packed(&mut self, rule: PackedRule<'_>, amount: impl Amount) {
        let count = u64::from_stored(amount.stored());
        self.packed.clear();
        rule.write(&mut self.packed);
        self.buffer.push(
            Row {
                order: rule.antecedent.key.hash().order(),
                bytes: &self.packed,
                count: count as i64 * self.sign,
            },
            count,
        );
    }

    /// Stages what is drafted, spills if need be, and gives what came in since the last call.
    /// To be called every few thousand rules.
    pub fn settle(&mut self) -> Result<Weight> {
        self.pack();
        self.facts.pack(&mut self.caches);
        if self.facts.bytes > self.memory / 2 {
            return Err(too_many_facts());
        }
        self.interner.check_memory()?;
        self.buffer.keep_within_memory().map(|()| std::mem::take(&mut self.weight))
    }
}

fn refuse_capitals<'w>(mut words: impl Iterator<Item = &'w str>) -> Result<(), Problem> {
    if words.any(|word| word.chars().any(char::is_uppercase)) {
        Err(Problem::Capitals)
    } else {
        Ok(())
    }
}

pub fn too_many_facts() -> Error {
    Error::Limit("a layer's facts or documents are sorted in memory, and these need more than is allowed; raise the option `memory`, or import them as several layers".into())
}
