//! All that a text says, and all that follows from it in one step.

use std::ops::Range;

use entaildb_index::Index;
use entaildb_index::query::{Conclusion, QueryOptions, Step};
use entaildb_language::tree::{Break, Node};
use entaildb_language::words::Class;
use entaildb_language::{Statement, Tree};
use entaildb_rule::{Clause, Error, Result, word};
use hashbrown::HashMap;
use serde::Serialize;

/// The least score of a rule that `ask`, `corefer` and `summarize` rely on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Threshold {
    /// A score of 0.2, which a rule seen once cannot reach with the usual prior, and a count of 2.
    #[default]
    Usual,
    /// This score, whatever the count.
    Score(f64),
}

/// The rule by which a clause follows from another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// In notation.
    pub rule: String,
    /// The layer that has it.
    pub layer: String,
    /// Its score, times that layer's weight.
    pub score: f64,
}

impl Reason {
    #[doc(hidden)]
    pub fn of(conclusion: Conclusion<'_>) -> Result<Reason> {
        let (rule, layer) = (conclusion.explain()?.rule.to_string(), conclusion.layer().to_owned());
        Ok(Reason { rule, layer, score: conclusion.score() })
    }
}

impl From<&Step<'_>> for Reason {
    fn from(step: &Step<'_>) -> Reason {
        Reason { rule: step.rule.to_string(), layer: step.layer.to_owned(), score: step.score }
    }
}

/// A clause with its words folded, so that it can be compared.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Folded {
    pub negated: bool,
    pub head: String,
    pub arguments: Vec<Argument>,
}

pub fn fold(text: &str) -> String {
    word::fold(text).map_or_else(|_| text.to_owned(), Into::into)
}

impl Folded {
    pub fn of(clause: &Clause<'_>) -> Folded {
        let arguments =
            clause.arguments.iter().map(|(role, word)| (fold(role), fold(word))).collect();
        Folded { negated: clause.negated, head: fold(&clause.head), arguments }
    }

    pub fn has_all(&self, arguments: &[Argument]) -> bool {
        arguments.iter().all(|it| self.arguments.contains(it))
    }
}

/// The positions of a sentence, and of a statement in it.
pub type Place = (usize, usize);

type Argument = (String, String);

/// A clause that a sentence states or entails.
pub struct Fact {
    pub clause: Folded,
    pub sentence: usize,
    /// The statement's position in its sentence.
    pub statement: usize,
    /// `None` if the sentence states it.
    pub reason: Option<Reason>,
}

pub struct Entailed<'t> {
    pub trees: &'t [Tree],
    /// By sentence.
    pub statements: Vec<Vec<Statement<'t>>>,
    /// For each sentence, where its paragraph and its document start.
    starts: Vec<[usize; 2]>,
    /// In the order of the text.
    pub facts: Vec<Fact>,
    /// The facts that have a head, and those that have a head and an argument.
    by_word: HashMap<(String, Option<Argument>), Vec<usize>>,
}

impl<'t> Entailed<'t> {
    pub fn new(index: &Index, trees: &'t [Tree], threshold: Threshold) -> Result<Self> {
        let (min_score, min_count) = match threshold {
            Threshold::Usual => (0.2, 2),
            Threshold::Score(score) => (score, 0),
        };
        let mut searcher = index.matcher(&QueryOptions {
            top: 0,
            min_score,
            min_count,
            ..QueryOptions::default()
        })?;
        let statements: Vec<_> = trees.iter().map(Tree::statements).collect();
        let mut facts = Vec::new();
        for (sentence, statements) in statements.iter().enumerate() {
            for (statement, Statement { clause, .. }) in
                statements.iter().enumerate().filter(|it| it.1.is_asserted)
            {
                facts.push(Fact { clause: Folded::of(clause), sentence, statement, reason: None });
                let answer = match searcher.query(clause) {
                    Err(Error::Notation(_) | Error::Limit(_)) => continue,
                    answer => answer?,
                };
                for conclusion in answer.iter() {
                    let reason = Some(Reason::of(conclusion)?);
                    let clause = conclusion.to_pattern().to_clause().map(|it| Folded::of(&it));
                    facts.extend(clause.map(|clause| Fact { clause, sentence, statement, reason }));
                }
            }
        }
        let mut by_word: HashMap<_, Vec<_>> = HashMap::new();
        for (position, Fact { clause, .. }) in facts.iter().enumerate() {
            for argument in clause.arguments.iter().cloned().map(Some).chain([None]) {
                by_word.entry((clause.head.clone(), argument)).or_default().push(position);
            }
        }
        let starts = trees.iter().enumerate().scan([0; 2], |starts, (at, tree)| {
            starts[..tree.after as usize].fill(at);
            Some(*starts)
        });
        Ok(Entailed { trees, statements, starts: starts.collect(), facts, by_word })
    }

    /// The facts of some sentences that have this head and at least these arguments, in order.
    pub fn with<'a>(
        &'a self,
        wanted: &'a Folded,
        sentences: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = &'a Fact> {
        let keys = wanted.arguments.iter().cloned().map(Some).chain([None]);
        let lists = keys.map(|argument| {
            self.by_word.get(&(wanted.head.clone(), argument)).map_or(&[][..], Vec::as_slice)
        });
        let list = lists.min_by_key(|list| list.len()).unwrap_or_default();
        let [from, to] = [sentences.start, sentences.end]
            .map(|end| list.partition_point(|&it| self.facts[it].sentence < end));
        list[from..to]
            .iter()
            .map(|&it| &self.facts[it])
            .filter(|fact| fact.clause.has_all(&wanted.arguments))
    }

    /// The sentences in which the words of the statement at a place mean the same: its document's,
    /// or its paragraph's if it has a word like *he*.
    pub fn scope(&self, (sentence, position): Place) -> Range<usize> {
        let statement = &self.statements[sentence][position];
        let tree = &self.trees[sentence];
        let shifts = |&node: &Node| {
            tree.lists.class(&tree.word(node)).intersects(Class::THIRD_PERSON | Class::VAGUE)
        };
        let unit =
            if statement.fillers.iter().any(shifts) { Break::Paragraph } else { Break::Document }
                as usize
                - 1;
        let start = self.starts[sentence][unit];
        start..self.starts.partition_point(|starts| starts[unit] <= start)
    }

    /// The facts of some sentences from which a clause follows.
    pub fn supporting<'a>(
        &'a self,
        clause: &'a Folded,
        within: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = &'a Fact> {
        // Not buying a car from Mike is not the same as buying no car.
        let fits = |fact: &&Fact| {
            fact.clause.negated == clause.negated
                && (!clause.negated || clause.has_all(&fact.clause.arguments))
        };
        self.with(clause, within).filter(fits)
    }

    pub fn nearest_support<'a>(
        &'a self,
        place: Place,
        clause: &'a Folded,
        is_before: bool,
    ) -> Option<&'a Fact> {
        let order = |fact: &&Fact| (fact.sentence, fact.statement).cmp(&place);
        let scope = self.scope(place);
        match is_before {
            true => self.supporting(clause, scope.start..place.0 + 1).rfind(|it| order(it).is_lt()),
            false => self.supporting(clause, place.0..scope.end).find(|it| order(it).is_gt()),
        }
    }
}
