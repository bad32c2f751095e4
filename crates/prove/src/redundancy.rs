//! Where a text tells the same thing twice.

use std::collections::{BTreeMap, BTreeSet};

use entaildb_index::Index;
use entaildb_language::Tree;
use entaildb_language::graph::{Fact, Graph, Id, Role};
use entaildb_language::tree::{Break, Relation};
use entaildb_rule::Result;
use serde::Serialize;

use crate::ask::clause_of;
use crate::prover::{Facts, Mode, Prover, Window};
use crate::{Reason, Recognizer, Threshold};

/// A clause in its place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mention {
    /// The number of its sentence, counting from 1.
    pub number: usize,
    /// That sentence.
    pub sentence: String,
    /// In notation.
    pub clause: String,
}

/// Two clauses of which one entails the other.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SameEvent {
    /// The earlier.
    pub first: Mention,
    /// The later.
    pub second: Mention,
    /// The rules between them; `None` if one only repeats the other.
    pub by: Option<Reason>,
}

/// What a summary does with one sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The sentence's number, counting from 1.
    pub number: usize,
    /// The sentence.
    pub sentence: String,
    /// Whether the summary has it.
    pub kept: bool,
    /// If not, the numbers of the kept sentences that it follows from.
    pub follows_from: Vec<usize>,
    /// Whether it opens a paragraph.
    #[serde(skip)]
    pub opens_paragraph: bool,
}

/// A text, read once.
struct Document<'r, 't> {
    recognizer: Recognizer<'r>,
    graph: Graph<'t>,
    facts: Facts,
    /// The first sentence of each of its documents, and then the number of sentences.
    starts: Vec<usize>,
}

impl<'r, 't> Document<'r, 't> {
    fn new(index: &'r Index, text: &'t [Tree], threshold: Threshold) -> Result<Self> {
        let mut graph = Graph::default();
        let sentences = graph.add_text(text);
        let starts = sentences
            .clone()
            .filter(|&at| at == 0 || text[at].after == Break::Document)
            .chain([text.len()])
            .collect();
        Ok(Document {
            recognizer: Recognizer::with_threshold(index, threshold)?,
            facts: Facts::of(&graph, sentences),
            graph,
            starts,
        })
    }

    /// The sentences of the same document as one.
    fn around<'w>(&self, sentence: usize) -> Window<'w> {
        let next = self.starts.partition_point(|&start| start <= sentence);
        Window {
            bounds: [self.starts[next - 1], self.starts[next]],
            is_own_text: true,
            ..Window::ALL
        }
    }

    fn prover<'p>(&'p self, window: Window<'p>) -> Prover<'p, 'r, 't> {
        Prover::new(&self.recognizer, &self.graph, &self.facts, Mode::Strict).within(window)
    }

    /// Whether a fact is a clause that its sentence has, and has an argument.
    fn is_mention(&self, fact: &Fact) -> bool {
        let (phrase, tree) = (&self.graph[fact.phrase], self.graph.tree(fact.phrase));
        let is_written = phrase.words.contains(&phrase.node)
            && tree.words[phrase.node].relation != Relation::Adjective;
        fact.is_sure && is_written && phrase.stated().any(|edge| edge.role != Role::Modifier)
    }

    /// The nearest mention before or after a clause that entails it, and the rules between them.
    fn nearest_support(&self, clause: Id, is_before: bool) -> Result<Option<(Id, Option<Reason>)>> {
        let place = |id: Id| (self.graph[id].sentence, self.graph[id].node);
        let (sentence, whole) =
            (self.graph[clause].sentence, self.around(self.graph[clause].sentence));
        let bounds =
            if is_before { [whole.bounds[0], sentence + 1] } else { [sentence, whole.bounds[1]] };
        let candidates = self.facts.candidates(
            &self.graph,
            clause,
            Window { bounds, is_latest_first: is_before, ..whole },
        );
        let mut prover = self.prover(whole);
        for fact in candidates.into_iter().filter(|fact| {
            self.is_mention(fact)
                && place(fact.phrase) != place(clause)
                && (place(fact.phrase) < place(clause)) == is_before
        }) {
            let proof = prover.clause_from(fact, clause)?;
            if prover.holds(proof) {
                return Ok(Some((fact.phrase, Reason::of_all(prover.rules(proof)))));
            }
        }
        Ok(None)
    }

    /// The kept sentences from which one follows, if it does.
    fn sources(
        &self,
        sentence: usize,
        is_kept: &dyn Fn(usize) -> bool,
    ) -> Result<Option<BTreeSet<usize>>> {
        let admits = |other: usize| other != sentence && is_kept(other);
        let mut prover = self.prover(Window { admits: &admits, ..self.around(sentence) });
        let proof = prover.sentences(sentence..sentence + 1)?.filter(|&proof| {
            prover.holds(proof) && prover.flaw(proof, sentence..sentence + 1).is_none()
        });
        Ok(proof.map(|proof| {
            let phrases =
                prover.walk(proof).into_iter().flat_map(|step| [step.pair.given, step.pair.wanted]);
            phrases.map(|id| self.graph[id].sentence).filter(|&other| admits(other)).collect()
        }))
    }
}

/// The clauses of a text that tell of the same event. Each is paired with the nearest before
/// it that entails it, and with the nearest after it.
pub fn corefer(index: &Index, text: &[Tree], threshold: Threshold) -> Result<Vec<SameEvent>> {
    let (document, mut pairs) = (Document::new(index, text, threshold)?, BTreeMap::new());
    let graph = &document.graph;
    let mention = |id: Id| Mention {
        number: graph[id].sentence + 1,
        sentence: graph.tree(id).text().into_owned(),
        clause: clause_of(graph, id),
    };
    for fact in document.facts.all.iter().filter(|fact| document.is_mention(fact)) {
        for is_before in [true, false] {
            if let Some((other, by)) = document.nearest_support(fact.phrase, is_before)? {
                let [first, second] =
                    if is_before { [other, fact.phrase] } else { [fact.phrase, other] };
                let places = [second, first].map(|id| (graph[id].sentence, graph[id].node));
                pairs.entry(places).or_insert_with(|| SameEvent {
                    first: mention(first),
                    second: mention(second),
                    by,
                });
            }
        }
    }
    index.snapshot.intact().map(|()| pairs.into_values().collect())
}

/// Drops each sentence that the kept ones prove. Of two that entail each other, the earlier stays. So
/// does a question, and a sentence that a pronoun in the next one may look back to.
pub fn summarize(index: &Index, text: &[Tree], threshold: Threshold) -> Result<Vec<Summary>> {
    let document = Document::new(index, text, threshold)?;
    let summaries = text.iter().zip(1..).map(|(tree, number)| Summary {
        number,
        sentence: tree.text().into_owned(),
        kept: true,
        follows_from: Vec::new(),
        opens_paragraph: tree.after > Break::Sentence,
    });
    let (mut summaries, mut is_needed) = (summaries.collect::<Vec<_>>(), vec![false; text.len()]);
    for sentence in (0..text.len()).rev() {
        let read = &document.graph.sentences[sentence];
        let can_go = !is_needed[sentence] && !read.tree.is_question() && !read.events.is_empty();
        let sources = can_go
            .then(|| document.sources(sentence, &|other| summaries[other].kept))
            .transpose()?
            .flatten();
        match sources.filter(|sources| !sources.is_empty()) {
            Some(sources) => {
                sources.iter().for_each(|&source| is_needed[source] = true);
                summaries[sentence].kept = false;
                summaries[sentence].follows_from =
                    sources.into_iter().map(|source| source + 1).collect();
            }
            None => {
                document.graph.antecedents(sentence).for_each(|earlier| is_needed[earlier] = true)
            }
        }
    }
    index.snapshot.intact().map(|()| summaries)
}
