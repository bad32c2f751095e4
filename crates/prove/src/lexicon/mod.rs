//! What one word entails, by the store's rules and by chains of them.
//!
//! These are the rules that only put one word in place of another: they have no constants, and
//! move no argument to another role. A word's chains are searched once, and remembered.

mod rules;

use std::hash::Hash;
use std::sync::Arc;

use entaildb_index::Snapshot;
use entaildb_infer::search::{Bounds, ChainId, Page, Request, Search, Space, Step};
use entaildb_rule::packed::HeadId;
use entaildb_rule::{Result, word};
use hashbrown::HashMap;
use parking_lot::RwLock;
use xxhash_rust::xxh3::xxh3_64;

use crate::Reason;
use rules::{WordRule, WordRules};

/// A single rule is noted down to this score.
const WEAKEST_RULE: f64 = 0.002;
/// Words from this score on count as a word's place in the hierarchy.
const ANCESTOR: f32 = 0.15;
/// The most steps that the search from one word reads.
pub const WORD_STEPS: usize = 20_000;
const CACHED_WORDS: usize = 100_000;

/// Stands for a folded word.
pub type WordKey = u64;

pub fn key_of(text: &str) -> WordKey {
    xxh3_64(word::fold(text).as_deref().unwrap_or(text).as_bytes())
}

/// Many words are both nouns and verbs, and entail other things as each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// A noun, an adjective or an adverb.
    Nominal,
    Intransitive,
    Transitive,
    /// A verb, with or without an object.
    Verbal,
}

/// Which chains from a word are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Those that might be sure enough for a proof, which are far fewer.
    Near,
    /// All that count for a graded score.
    Far,
}

/// The least scores that a search follows.
struct Cutoffs {
    rule: f64,
    chain: f64,
}

impl Reach {
    fn cutoffs(self, usage: Usage) -> Cutoffs {
        match self {
            Reach::Far if usage == Usage::Nominal => Cutoffs { rule: 0.01, chain: 0.1 },
            Reach::Near => Cutoffs { rule: 0.03, chain: 0.14 },
            Reach::Far => Cutoffs { rule: WEAKEST_RULE, chain: 0.025 },
        }
    }
}

/// What a chain of rules keeps of the clause that it starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kept {
    pub object: bool,
    /// If not, the chain does not hold of a verb that has a complement.
    pub complement: bool,
    /// All but the subject and the object: time, place, manner and the like.
    pub adjuncts: bool,
}

impl Kept {
    pub const ALL: Kept = Kept { object: true, complement: true, adjuncts: true };
}

/// How a word is reached.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The product of the rules' scores.
    pub score: f32,
    pub rules: u8,
    pub kept: Kept,
    /// Whether a rule of it comes from a collection of words, which does not keep their senses apart.
    pub is_lexical: bool,
    /// The product of those scores that are chances.
    pub chance: f32,
    /// The lowest score of a collection's rule that leads to a word in the middle; or 0 if one goes on
    /// from a rulebook's word, which may be far from its commonest sense.
    pub weakest_inner: f32,
}

/// All that a word entails.
#[derive(Default)]
pub struct Related {
    /// By word and polarity, the best chain and then those that keep more.
    links: HashMap<(WordKey, bool), Vec<Link>>,
    /// The word itself and those that it entails strongly, with how many rules away each is, by key.
    pub ancestors: Vec<(WordKey, u8)>,
    /// Whether the search stopped at [`WORD_STEPS`], so that weaker chains are missing.
    pub is_cut_short: bool,
    start: Option<(State, Reach)>,
}

impl Related {
    /// The chains to a word, or to its denial, best first.
    #[inline]
    pub fn links(&self, word: WordKey, negated: bool) -> &[Link] {
        self.links.get(&(word, negated)).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn entails(&self, word: WordKey) -> Option<Link> {
        self.links(word, false).first().copied()
    }

    #[inline]
    pub fn denies(&self, word: WordKey) -> Option<Link> {
        self.links(word, true).first().copied()
    }

    /// The share of what another word entails that this one does too, by score. It tends to be high
    /// where a rule between the two is missing.
    pub fn includes(&self, other: &Related) -> f32 {
        let (mut shared, mut all) = (0.0, 1.0);
        for (&(word, negated), links) in &other.links {
            let own = self.links(word, negated).first().map_or(0.0, |link| link.score);
            shared += f64::from(own.min(links[0].score));
            all += f64::from(links[0].score);
        }
        (shared / all) as f32
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    head: HeadId,
    negated: bool,
    usage: Usage,
    kept: Kept,
    is_from_rulebook: bool,
}

struct Memory<K, T>(RwLock<HashMap<K, Arc<T>>>);

impl<K: Eq + Hash, T> Memory<K, T> {
    fn new() -> Self {
        Memory(RwLock::default())
    }

    fn recall(&self, word: K, work_out: impl FnOnce() -> T) -> Arc<T> {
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
    pub min_count: u64,
    source: WordRules<'r>,
    related: Memory<(HeadId, Usage, Reach), Related>,
    /// Chains from many words pass through the same few.
    rules: Memory<(HeadId, Usage), Vec<WordRule<'r>>>,
    nothing: Arc<Related>,
}

/// Gives the search the steps from a word.
#[derive(Clone, Copy)]
struct Words<'l, 'r> {
    lexicon: &'l Lexicon<'r>,
    reach: Reach,
}

impl<'r> Space for Words<'_, 'r> {
    type Node = State;
    type Rule = WordRule<'r>;

    fn steps(
        &mut self,
        from: &State,
        request: Request,
        out: &mut Vec<Step<State, WordRule<'r>>>,
    ) -> Result<Page> {
        let (Words { lexicon, reach }, first) = (*self, out.len());
        let rules = lexicon
            .rules
            .recall((from.head, from.usage), || lexicon.source.from(from.head, from.usage));
        let Cutoffs { rule, chain } = reach.cutoffs(from.usage);
        let least = request.min_score * if request.rules == 0 { 1.0 } else { chain / rule };
        let rules = rules.iter().take_while(|rule| rule.score >= least).take(WORD_STEPS);
        // What the last word of a compound says is known only of the compounds that a rule gives.
        let applies = |rule: &&WordRule<'_>| {
            (from.kept.object || !rule.excludes_object)
                && (rule.source.is_some() || request.rules == 1)
        };
        // A rulebook has joined up what belongs together, and chains that go on from it drift.
        let is_near = |rule: &&WordRule<'_>| {
            (request.rules <= 1 || !rule.has_chance)
                && (rule.has_chance || !from.is_from_rulebook || !rule.is_lexical)
        };
        let rules = rules.filter(|rule| reach == Reach::Far || is_near(rule));
        out.extend(rules.filter(applies).map(|rule| {
            let kept = Kept {
                object: from.kept.object && rule.kept.object,
                complement: from.kept.complement && rule.kept.complement,
                adjuncts: from.kept.adjuncts && rule.kept.adjuncts,
            };
            let usage = if from.usage == Usage::Transitive && !kept.object {
                Usage::Intransitive
            } else {
                from.usage
            };
            Step {
                to: State {
                    head: rule.head,
                    negated: rule.negated,
                    usage,
                    kept,

                    is_from_rulebook: rule.has_chance && reach == Reach::Near,
                },
                rule: *rule,
                score: rule.score,
                is_final: rule.negated,
            }
        }));
        Ok(Page { read: out.len() - first, rest: None })
    }
}

impl Link {
    /// From a chain's rules, last first.
    fn of<'w, 'r: 'w>(
        score: f64,
        kept: Kept,
        rules: impl Iterator<Item = &'w WordRule<'r>>,
    ) -> Link {
        let mut link = Link {
            score: score as f32,
            rules: 0,
            kept,
            is_lexical: false,
            chance: 1.0,
            weakest_inner: 1.0,
        };
        for rule in rules {
            if rule.is_lexical && link.rules > 0 {
                link.weakest_inner = link.weakest_inner.min(rule.score as f32);
            } else if rule.has_chance {
                link.chance *= rule.score as f32;
                link.weakest_inner = if link.is_lexical { 0.0 } else { link.weakest_inner };
            }
            link.is_lexical |= rule.is_lexical;
            link.rules = link.rules.saturating_add(1);
        }
        link
    }
}

type WordSearch<'r> = Search<State, WordRule<'r>>;

impl<'r> Lexicon<'r> {
    pub fn new(snapshot: &'r Snapshot, layers: Vec<(String, Option<f64>)>, min_count: u64) -> Self {
        let source = WordRules::new(snapshot, &layers, min_count);
        Lexicon {
            snapshot,
            layers,
            min_count,
            source,
            related: Memory::new(),
            rules: Memory::new(),
            nothing: Arc::default(),
        }
    }

    pub fn knows(&self, text: &str) -> bool {
        self.head(text).is_some()
    }

    fn head(&self, text: &str) -> Option<HeadId> {
        self.snapshot.vocabulary.id(&word::fold(text).ok()?)
    }

    fn key(&self, head: HeadId) -> WordKey {
        xxh3_64(self.snapshot.vocabulary.bytes(head))
    }

    pub fn related(&self, text: &str, usage: Usage) -> Arc<Related> {
        self.related_within(text, usage, Reach::Near)
    }

    pub fn related_within(&self, text: &str, usage: Usage, reach: Reach) -> Arc<Related> {
        let Some(head) = self.head(text) else { return Arc::clone(&self.nothing) };
        self.related.recall((head, usage, reach), || {
            self.relate(
                State { head, negated: false, usage, kept: Kept::ALL, is_from_rulebook: false },
                reach,
            )
        })
    }

    /// Passes on each chain from a word until `visit` gives false. False if the search was cut short.
    fn search(
        &self,
        start: State,
        reach: Reach,
        mut visit: impl FnMut(&WordSearch<'r>, ChainId) -> bool,
    ) -> bool {
        let mut search = Search::new(Bounds {
            depth: Bounds::ANY_DEPTH,
            min_score: reach.cutoffs(start.usage).rule,
            work: WORD_STEPS,
        });
        search.start(start);
        loop {
            match search.next(&mut Words { lexicon: self, reach }) {
                Ok(Some(chain)) if visit(&search, chain) => {}
                outcome => return outcome.is_ok(),
            }
        }
    }

    fn relate(&self, start: State, reach: Reach) -> Related {
        let mut related = Related {
            ancestors: vec![(self.key(start.head), 0)],
            start: Some((start, reach)),
            ..Related::default()
        };
        let is_whole = self.search(start, reach, |search, chain| {
            let State { head, negated, kept, .. } = *search.node(chain);
            if head != start.head {
                let link = Link::of(search.score(chain), kept, search.rules(chain));
                let links = related.links.entry((self.key(head), negated)).or_default();
                if links.is_empty() && !negated && link.score >= ANCESTOR {
                    related.ancestors.push((self.key(head), link.rules));
                }
                links.push(link);
            }
            true
        });
        related.ancestors.sort_unstable();
        Related { is_cut_short: !is_whole, ..related }
    }

    /// The rules of a link to a word or its denial. Few are ever shown, so they are searched for again.
    pub fn reasons(
        &self,
        related: &Related,
        word: WordKey,
        negated: bool,
        link: Link,
    ) -> Vec<Reason> {
        let mut reasons = Vec::new();
        if let Some((start, reach)) = related.start {
            self.search(start, reach, |search, chain| {
                let end = search.node(chain);
                if (end.negated, end.kept, search.score(chain) as f32)
                    == (negated, link.kept, link.score)
                    && self.key(end.head) == word
                {
                    reasons.extend(search.rules(chain).map(|rule| self.source.reason(rule)));
                }
                reasons.is_empty()
            });
        }
        reasons.reverse();
        reasons
    }
}
