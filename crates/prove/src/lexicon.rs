//! What one word entails, by the store's rules and by chains of them.

use std::collections::BinaryHeap;
use std::sync::Arc;

use entaildb_index::Snapshot;
use entaildb_index::group::Member;
use entaildb_rule::packed::{HeadId, Key, RoleId};
use entaildb_rule::word;
use hashbrown::HashMap;
use parking_lot::RwLock;
use xxhash_rust::xxh3::xxh3_64;

/// A single rule is noted down to this score.
const WEAKEST_RULE: f32 = 0.03;
/// A chain is followed down to this.
const WEAKEST_CHAIN: f32 = 0.15;
/// Words from this score on count as a word's place in the hierarchy.
const ANCESTOR: f32 = 0.3;
/// The score by which a noun of two words entails the second.
const LAST_WORD: f32 = 0.7;
/// The most words that one search goes on from, and the most rules that it reads of each.
const BREADTH: usize = 64;
const CACHED_WORDS: usize = 100_000;

/// Stands for a folded word.
pub type WordKey = u64;

pub fn key_of(text: &str) -> WordKey {
    xxh3_64(word::fold(text).as_deref().unwrap_or(text).as_bytes())
}

/// Many words are both nouns and verbs, and entail other things as each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Nominal,
    Verbal,
}

/// How a word is reached.
#[derive(Clone, Copy)]
pub struct Link {
    /// The product of the rules' scores.
    pub score: f32,
    pub rules: u8,
    head: HeadId,
    /// The word before it in the chain.
    from: WordKey,
}

/// All that a word entails.
#[derive(Default)]
pub struct Related {
    entailed: HashMap<WordKey, Link>,
    denied: HashMap<WordKey, Link>,
    /// The word itself and those that it entails strongly, with how many rules away each is, by key.
    pub ancestors: Vec<(WordKey, u8)>,
}

impl Related {
    #[inline]
    pub fn entails(&self, word: WordKey) -> Option<Link> {
        self.entailed.get(&word).copied()
    }

    #[inline]
    pub fn denies(&self, word: WordKey) -> Option<Link> {
        self.denied.get(&word).copied()
    }
}

/// One rule from a word to a word.
#[derive(Clone, Copy)]
struct Step {
    negated: bool,
    head: HeadId,
    key: WordKey,
    score: f32,
}

#[derive(Default)]
struct Memory<T>(RwLock<HashMap<(HeadId, Usage), Arc<T>>>);

impl<T> Memory<T> {
    fn recall(&self, word: (HeadId, Usage), work_out: impl FnOnce() -> T) -> Arc<T> {
        if let Some(known) = self.0.read().get(&word) {
            return Arc::clone(known);
        }
        let (found, mut all) = (Arc::new(work_out()), self.0.write());
        if all.len() == CACHED_WORDS {
            all.clear();
        }
        all.insert(word, Arc::clone(&found));
        found
    }
}

pub struct Lexicon<'r> {
    snapshot: &'r Snapshot,
    /// As [`QueryOptions::layers`](entaildb_index::query::QueryOptions::layers).
    pub layers: Vec<(String, Option<f64>)>,
    /// The position and weight of each of those.
    weights: Vec<(usize, f64)>,
    core_roles: [Option<RoleId>; 2],
    related: Memory<Related>,
    /// Chains from many words pass through the same few.
    steps: Memory<Vec<Step>>,
    nothing: Arc<Related>,
}

impl<'r> Lexicon<'r> {
    pub fn new(snapshot: &'r Snapshot, layers: Vec<(String, Option<f64>)>) -> Self {
        let weights =
            snapshot.manifest.layers.iter().enumerate().filter_map(|(position, layer)| {
                let named = layers.iter().find(|it| it.0 == layer.name);
                let weight = named
                    .and_then(|it| it.1)
                    .unwrap_or(snapshot.manifest.settings.weight(&layer.name));
                ((layers.is_empty() || named.is_some()) && weight > 0.0)
                    .then_some((position, weight))
            });
        let (weights, core_roles) =
            (weights.collect(), ["subj", "obj"].map(|role| snapshot.vocabulary.id(role)));
        Lexicon {
            snapshot,
            layers,
            weights,
            core_roles,
            related: Memory::default(),
            steps: Memory::default(),
            nothing: Arc::default(),
        }
    }

    pub fn knows(&self, text: &str) -> bool {
        word::fold(text).is_ok_and(|word| self.snapshot.vocabulary.id::<HeadId>(&word).is_some())
    }

    pub fn related(&self, text: &str, usage: Usage) -> Arc<Related> {
        let Some(head) = word::fold(text).ok().and_then(|word| self.snapshot.vocabulary.id(&word))
        else {
            return Arc::clone(&self.nothing);
        };
        self.related.recall((head, usage), || self.search(head, usage))
    }

    fn step(&self, negated: bool, head: HeadId, score: f32) -> Step {
        Step { negated, head, key: xxh3_64(self.snapshot.vocabulary.bytes(head)), score }
    }

    /// Best first, so each word is reached by its strongest chain.
    fn search(&self, start: HeadId, usage: Usage) -> Related {
        let (mut related, own) = (Related::default(), self.step(false, start, 1.0).key);
        // Positive floats sort as their bits do.
        let mut queue = BinaryHeap::from([(1f32.to_bits(), own, start.0, 0u8)]);
        while let Some((score, from, head, rules)) =
            queue.pop().filter(|_| related.ancestors.len() < BREADTH)
        {
            let (score, head) = (f32::from_bits(score), HeadId(head));
            if related.entails(from).is_some_and(|best| best.score > score) {
                continue;
            }
            related.ancestors.push((from, if score >= ANCESTOR { rules } else { u8::MAX }));
            let floor = if rules == 0 { WEAKEST_RULE } else { WEAKEST_CHAIN / score };
            let steps = self.steps.recall((head, usage), || self.steps_from(head, usage));
            let steps = steps.iter().copied().take_while(|step| step.score >= floor);
            let last_word = ((usage, rules) == (Usage::Nominal, 1)).then(|| self.last_word(head));
            for Step { negated, head, key, score: step } in steps.chain(last_word.flatten()) {
                let link = Link { score: score * step, rules: rules + 1, head, from };
                let links = if negated { &mut related.denied } else { &mut related.entailed };
                if key != own && links.get(&key).is_none_or(|known| known.score < link.score) {
                    links.insert(key, link);
                    if !negated && link.score > WEAKEST_CHAIN {
                        queue.push((link.score.to_bits(), key, head.0, link.rules));
                    }
                }
            }
        }
        related.ancestors.retain(|it| it.1 < u8::MAX);
        related.ancestors.sort_unstable();
        related
    }

    /// WordNet has a boy be a male child, but not a child.
    fn last_word(&self, noun: HeadId) -> Option<Step> {
        let vocabulary = &self.snapshot.vocabulary;
        let last = vocabulary.id(vocabulary.text(noun).split_once(' ')?.1)?;
        Some(self.step(false, last, LAST_WORD))
    }

    /// The rules from a head alone that leave its subject and object in their places, best first.
    fn steps_from(&self, head: HeadId, usage: Usage) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut key = Vec::new();
        Key::write(&mut key, false, head, std::iter::empty());
        let mut members: Vec<Member<'_>> = Vec::new();
        for &(position, weight) in &self.weights {
            let layer = &self.snapshot.layers[position];
            let Some(group) = layer.group(Key(&key)) else { continue };
            let unit = weight / self.snapshot.divisor(layer, group.total());
            let least = (f64::from(WEAKEST_RULE) / unit).ceil() as u64;
            members.clear();
            group.for_each_while(
                |member| layer.admits(group.key(), member, least),
                |member| members.push(member),
            );
            let is_bare = |member: &Member<'_>| member.frame.start().is_none();
            let mut bare: Vec<_> = members
                .iter()
                .filter(|it| is_bare(it))
                .map(|it| (it.count, it.consequent.key.0))
                .collect();
            bare.sort_unstable();
            let fitting = members.iter().filter(|member| {
                let mut roles = member.frame.into_iter().map(|it| Some(it.0));
                match usage {
                    // A rule that is written bare as well is a noun's or an adjective's.
                    Usage::Nominal => {
                        is_bare(member)
                            || (bare.is_empty() && roles.all(|it| it == self.core_roles[0]))
                    }
                    Usage::Verbal => {
                        !is_bare(member)
                            && roles.all(|role| self.core_roles.contains(&role))
                            && (member.frame.into_iter().count() > 1
                                || bare
                                    .binary_search(&(member.count, member.consequent.key.0))
                                    .is_err())
                    }
                }
            });
            for member in fitting.take(BREADTH * 4) {
                let (negated, head, mut constants) = member.consequent.key.parts();
                let mut stays = true;
                member.rule(group.key()).for_each_link(|from, to| stays &= from == to);
                if stays && !(negated && constants.next().is_some()) {
                    steps.push(self.step(negated, head, (member.count as f64 * unit) as f32));
                }
            }
        }
        steps.sort_by(|a, b| b.score.total_cmp(&a.score));
        steps
    }

    /// The words of a chain after the first, each with its arrow, as in ` => dog => canine`.
    pub fn spell(&self, related: &Related, last: Link, negated: bool) -> String {
        let links = std::iter::successors(Some(last), |link| related.entails(link.from))
            .take(last.rules.into());
        let mut words: Vec<_> =
            links.map(|link| self.snapshot.vocabulary.text(link.head).to_owned()).collect();
        words[0].insert_str(0, if negated { "not " } else { "" });
        words.iter().rev().map(|word| format!(" => {word}")).collect()
    }
}
