//! The facts of a text, and which of them are worth trying for a goal.

use std::ops::Range;

use entaildb_language::graph::{Fact, Graph, Id, Kind, Need, Role};
use entaildb_language::quantifier::Force;
use entaildb_language::tense::Tense;
use hashbrown::HashMap;

use super::Cost;
use crate::lexicon::{WordKey, key_of};

/// Of so few facts, all are tried.
const FEW: usize = 48;
/// Of more, only so many that share the goal's rarest words.
const MOST_TRIED: usize = 32;
/// The most entries of a word that are read to find those.
const MOST_READ: usize = 512;

/// What it costs to say a word with no support.
const QUALITY: Cost = 2.5;
const CONTENT: Cost = 3.5;
const THING: Cost = 0.9;

/// The sentences that a proof may rest on.
#[derive(Clone, Copy)]
pub struct Window<'w> {
    /// The first, and the one after the last.
    pub bounds: [usize; 2],
    pub admits: &'w dyn Fn(usize) -> bool,
    /// Whether the later ones are tried first.
    pub is_latest_first: bool,
    /// Whether the claim is one of the same text, where a pronoun need not mean the same everywhere.
    pub is_own_text: bool,
}

impl Window<'_> {
    pub const ALL: Window<'static> = Window {
        bounds: [0, usize::MAX],
        admits: &|_| true,
        is_latest_first: false,
        is_own_text: false,
    };

    pub fn has(&self, sentence: usize) -> bool {
        (self.bounds[0]..self.bounds[1]).contains(&sentence) && (self.admits)(sentence)
    }
}

pub struct Facts {
    /// In the order of the text.
    pub all: Vec<Fact>,
    /// For each word, the facts that have it near their top. Empty if the facts are few.
    by_word: HashMap<WordKey, Vec<usize>>,
    by_wording: HashMap<u64, Vec<usize>>,
    /// The facts that say what something is, by its word, or under `None` if they say it of all.
    descriptions: HashMap<Option<WordKey>, Vec<Id>>,
    /// For each phrase of the graph, the cost of saying all of it with no support.
    weights: Vec<Cost>,
}

/// The words of a clause and of its arguments, to two levels.
fn words_near(graph: &Graph<'_>, id: Id, levels: usize, words: &mut Vec<WordKey>) {
    let phrase = &graph[id];
    words.extend([Some(id), phrase.alias].into_iter().flatten().map(|id| key_of(&graph[id].word)));
    if let Some(levels) = levels.checked_sub(usize::from(!phrase.is_coordination())) {
        phrase.stated().for_each(|edge| words_near(graph, edge.to, levels, words));
    }
}

fn distinct_words(graph: &Graph<'_>, id: Id) -> Vec<WordKey> {
    let mut words = Vec::new();
    words_near(graph, id, 2, &mut words);
    words.sort_unstable();
    words.dedup();
    words
}

impl Facts {
    /// Those of some sentences of a graph, which must be complete.
    pub fn of(graph: &Graph<'_>, sentences: Range<usize>) -> Facts {
        let all: Vec<_> = graph.sentences[sentences.clone()]
            .iter()
            .flat_map(|sentence| &sentence.facts)
            .copied()
            .collect();
        let mut facts = Facts {
            by_word: HashMap::new(),
            by_wording: HashMap::new(),
            descriptions: HashMap::new(),
            weights: Vec::new(),
            all,
        };
        for (position, fact) in facts.all.iter().enumerate().filter(|_| facts.all.len() > FEW) {
            distinct_words(graph, fact.phrase)
                .into_iter()
                .for_each(|word| facts.by_word.entry(word).or_default().push(position));
        }
        sentences.for_each(|sentence| {
            facts.by_wording.entry(graph.sentences[sentence].wording).or_default().push(sentence)
        });
        for fact in facts.all.iter().filter(|fact| fact.is_sure) {
            let phrase = &graph[fact.phrase];
            let is_now = phrase.predication.as_ref().is_some_and(|said| {
                !said.negated && matches!(said.tense, Tense::Present | Tense::Unstated)
            });
            if let Some(subject) = phrase
                .edge(&Role::Subj)
                .filter(|_| is_now && phrase.kind == Kind::Noun)
                .map(|edge| &graph[edge.to])
            {
                let is_about_all =
                    subject.quantifier.is_some_and(|quantifier| quantifier.force == Force::All);
                facts
                    .descriptions
                    .entry((!is_about_all).then(|| key_of(&subject.word)))
                    .or_default()
                    .push(fact.phrase);
            }
        }
        for phrase in &graph.phrases {
            let own = match phrase.kind {
                Kind::And | Kind::Or | Kind::Group | Kind::Existence => 0.0,
                Kind::Thing => THING,
                Kind::Quality => QUALITY,
                _ => CONTENT,
            };
            // A phrase comes after all that it states.
            let below = phrase
                .edges
                .iter()
                .filter(|edge| edge.need != Need::Implied)
                .filter_map(|edge| facts.weights.get(edge.to));
            facts.weights.push(own + below.sum::<Cost>());
        }
        facts
    }

    pub fn weight(&self, phrase: Id) -> Cost {
        self.weights[phrase]
    }

    /// The facts in a window that might give a goal.
    pub fn candidates(&self, graph: &Graph<'_>, goal: Id, window: Window<'_>) -> Vec<Fact> {
        let sentence = |position: usize| graph[self.all[position].phrase].sentence;
        let mut found: Vec<_> = (0..self.all.len().min(FEW + 1))
            .filter(|&at| self.all.len() <= FEW && window.has(sentence(at)))
            .collect();
        let mut lists: Vec<_> = match self.all.len() > FEW {
            true => distinct_words(graph, goal)
                .iter()
                .filter_map(|word| self.by_word.get(word))
                .collect(),
            false => Vec::new(),
        };
        lists.sort_by_key(|list| list.len());
        for list in lists {
            let [start, end] =
                window.bounds.map(|bound| list.partition_point(|&at| sentence(at) < bound));
            let read = (0..(end - start).min(MOST_READ))
                .map(|nth| list[if window.is_latest_first { end - 1 - nth } else { start + nth }]);
            let new: Vec<_> = read
                .filter(|at| window.has(sentence(*at)) && !found.contains(at))
                .take(MOST_TRIED - found.len())
                .collect();
            found.extend(new);
        }
        found.sort_unstable();
        if window.is_latest_first {
            found.reverse();
        }
        found.into_iter().map(|position| self.all[position]).collect()
    }

    /// A sentence in a window that has the same words as one of the graph, and means the same by them.
    pub fn same_sentence(
        &self,
        graph: &Graph<'_>,
        sentence: usize,
        window: Window<'_>,
    ) -> Option<usize> {
        let sentence = &graph.sentences[sentence];
        let same = self.by_wording.get(&sentence.wording).filter(|_| {
            !(sentence.tree.is_question() || (window.is_own_text && sentence.has_pronoun))
        })?;
        let start = same.partition_point(|&other| other < window.bounds[0]);
        same[start..].iter().copied().take(MOST_READ).find(|&other| window.has(other))
    }

    /// The facts in a window that may say what a phrase is.
    pub fn descriptions(&self, graph: &Graph<'_>, phrase: Id, window: Window<'_>) -> Vec<Id> {
        if self.descriptions.is_empty() {
            return Vec::new();
        }
        let keys = [Some(key_of(&graph[phrase].word)), None];
        let lists = keys.iter().filter_map(|key| self.descriptions.get(key));
        lists
            .flat_map(|list| {
                list.iter()
                    .take(MOST_READ)
                    .filter(|&&fact| window.has(graph[fact].sentence))
                    .take(MOST_TRIED)
            })
            .copied()
            .collect()
    }
}
