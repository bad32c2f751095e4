//! Answering a question from a text, by proving it with its gap left open.

use entaildb_index::Index;
use entaildb_language::Tree;
use entaildb_language::graph::{Graph, Id, Kind};
use entaildb_language::words::Class;
use entaildb_rule::{Error, Result};
use serde::Serialize;

use crate::pair::Case;
use crate::prover::{Basis, Mode, Prover, StepId};
use crate::{Entailment, Reason, Recognizer, Threshold};

/// One answer to a question.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// The word asked for, or `yes` or `no`.
    pub answer: String,
    /// The same with all that modifies it in the text, as in `his computer`.
    pub phrase: String,
    /// 1 if the text says so itself, and else the product of the rules' scores.
    pub score: f64,
    /// The sentence that gives the answer.
    pub sentence: String,
    /// Its clause, in notation.
    pub clause: String,
    /// The rules that lead from that clause to the question's, if any are needed.
    pub by: Option<Reason>,
}

/// The clause of a phrase, in notation.
pub(crate) fn clause_of(graph: &Graph<'_>, id: Id) -> String {
    let statements = graph
        .tree(id)
        .statements()
        .into_iter()
        .filter(|statement| statement.node == graph[id].node);
    let nearest =
        statements.min_by_key(|statement| statement.clause.negated != graph[id].is_negated());
    nearest.map_or_else(|| graph.word(id), |statement| statement.clause.to_string())
}

impl Prover<'_, '_, '_> {
    /// The first fact that a proof rests on.
    fn source(&self, proof: StepId, text_end: usize) -> Option<Id> {
        let mut sides = self
            .walk(proof)
            .into_iter()
            .map(|step| if step.pair.backward { step.pair.wanted } else { step.pair.given });
        sides.find(|&id| self.graph[id].sentence < text_end)
    }

    fn reply(&self, proof: StepId, fact: Id, [answer, phrase]: [String; 2]) -> Reply {
        let by = Reason::of_all(self.rules(proof));
        let (sentence, clause) =
            (self.graph.tree(fact).text().into_owned(), clause_of(self.graph, fact));
        Reply {
            answer,
            phrase,
            score: by.as_ref().map_or(1.0, |by| by.score),
            sentence,
            clause,
            by,
        }
    }

    /// What a proof puts in the question's gap, or what that stands for.
    fn filler(&self, proof: StepId, gap: Id) -> Option<[String; 2]> {
        let graph = self.graph;
        let filler = self
            .walk(proof)
            .into_iter()
            .filter(|step| !matches!(step.basis, Basis::LeftOut | Basis::Unmatched))
            .find_map(|step| match step.pair {
                pair if pair.wanted == gap => Some(pair.given),
                pair => (pair.given == gap).then_some(pair.wanted),
            })?;
        let filler = graph[filler]
            .alias
            .filter(|_| matches!(graph[filler].kind, Kind::Pronoun(_)))
            .unwrap_or(filler);
        let word = if graph[filler].is_coordination() {
            graph.text(filler)
        } else {
            graph.tree(filler).word(graph[filler].node).into_owned()
        };
        let is_predicate = graph[filler].predication.is_some() && graph[filler].kind != Kind::Verb;
        Some([
            word,
            if is_predicate {
                graph.tree(filler).phrase(graph[filler].node).into_owned()
            } else {
                graph.text(filler)
            },
        ])
    }
}

/// Answers a question from what a text asserts, and from what the store's rules add to that.
/// Each answer comes once, the best first.
pub fn ask(
    index: &Index,
    text: &[Tree],
    question: &Tree,
    threshold: Threshold,
) -> Result<Vec<Reply>> {
    let (recognizer, question) =
        (Recognizer::with_threshold(index, threshold)?, [question.as_question()]);
    let case = Case::new(text, &question);
    let (graph, asked) = (&case.graph, &case.graph.sentences[case.claim.start]);
    let gaps: Vec<_> =
        graph.below(asked.root).into_iter().filter(|&id| graph[id].is_asked).collect();
    let opens_with_gap =
        asked.tree.nodes().take(2).any(|word| asked.tree.is(word, Class::QUESTION));
    let has_verb = graph[asked.root].kind != Kind::Existence
        || asked.tree.nodes().any(|word| asked.tree.is(word, Class::COPULA));
    let gap = match gaps[..] {
        [] if asked.is_understood && has_verb && !opens_with_gap => {
            return yes_or_no(&case, &recognizer);
        }
        [gap] if asked.is_understood && has_verb => gap,
        _ if !asked.is_understood => {
            return Err(Error::Invalid("the question was not understood; say it more simply, or see its parse with `entaildb tree`".into()));
        }
        _ => {
            return Err(Error::Invalid("the question must have a verb, and ask one of who, what, which, whose, where, when, why, how many or whether".into()));
        }
    };
    let mut replies = Vec::new();
    for &fact in case.facts.all.iter().filter(|fact| fact.is_sure) {
        let mut prover = Prover::new(&recognizer, graph, &case.facts, Mode::Strict);
        let proof = prover.starting_from(fact, asked.root, gap)?;
        if prover.holds(proof) && prover.flaw(proof, case.claim.clone()).is_none() {
            replies.extend(
                prover.filler(proof, gap).map(|filler| prover.reply(proof, fact.phrase, filler)),
            );
        }
    }
    replies.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut seen = hashbrown::HashSet::new();
    replies.retain(|reply| seen.insert(reply.phrase.to_lowercase()));
    index.snapshot.intact().map(|()| replies)
}

fn yes_or_no(case: &Case<'_>, recognizer: &Recognizer<'_>) -> Result<Vec<Reply>> {
    let verdict = case.decide(recognizer)?;
    let word = match verdict.answer {
        Entailment::Entailment => "yes",
        Entailment::Contradiction => "no",
        Entailment::Unknown => return Ok(Vec::new()),
    };
    let reply = verdict.step.and_then(|proof| {
        Some(verdict.prover.reply(
            proof,
            verdict.prover.source(proof, case.text.end)?,
            [word; 2].map(Into::into),
        ))
    });
    Ok(reply.into_iter().collect())
}
