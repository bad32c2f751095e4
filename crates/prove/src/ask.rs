//! Answering a question from a text, by proving it with its gap left open.

use std::ops::Range;

use entaildb_index::Index;
use entaildb_language::Tree;
use entaildb_language::graph::{Edge, Fact, Graph, Id, Kind, Need, Role};
use entaildb_language::tense::Tense;
use entaildb_language::tree::Relation;
use entaildb_language::words::Class;
use entaildb_rule::{Error, Result};
use serde::Serialize;

use crate::pair::{Case, Verdict};
use crate::prover::{Basis, Mode, Prover, StepId};
use crate::{Entailment, Place, Reason, Recognizer, Threshold};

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
    /// Who says so, if the text only reports it. The phrase then names them too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub according_to: Option<String>,
    /// Where the sentence stands, if it is a document's.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// The sentence that gives the answer.
    pub sentence: String,
    /// Its clause, in notation.
    pub clause: String,
    /// The rules that lead from that clause to the question's, if any are needed.
    pub by: Option<Reason>,
    /// The judge's probability, if the answer is the judge's and has no proof. It is the score too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged: Option<f64>,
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
    pub(crate) fn source(&self, proof: StepId, text_end: usize) -> Option<Id> {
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
            according_to: None,
            place: None,
            sentence,
            clause,
            by,
            judged: None,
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
        let filler = graph.referent(filler);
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

/// Who vouches for a clause that the text only reports, as the agent does in "he died, his agent said".
fn witness(case: &Case<'_>, reported: Id) -> Option<String> {
    let (graph, tree, node) = (&case.graph, case.graph.tree(reported), case.graph[reported].node);
    let is_statement = tree.words[node].relation == Relation::Complement
        && tree.own_subject(node).is_some()
        && !tree.children(node).any(|word| tree.is(word, Class::QUESTION | Class::CONDITION));
    let verb =
        tree.words[node].head.filter(|&verb| is_statement && tree.is(verb, Class::ATTESTS))?;
    let facts = graph.sentences[graph[reported].sentence].facts.iter().filter(|fact| fact.is_sure);
    let saying = facts.map(|fact| &graph[fact.phrase]).find(|phrase| phrase.node == verb)?;
    let is_plain = |edge: &Edge| {
        edge.need != Need::Essential || edge.role == Role::Comp || edge.role == Role::Subj
    };
    let is_said = !saying.is_negated()
        && saying.edges.iter().all(is_plain)
        && saying.predication.as_ref()?.tense != Tense::Future;
    let speaker = graph.referent(saying.edge(&Role::Subj)?.to);
    is_said.then(|| graph.text(speaker))
}

/// What the question of a case asks for, or `None` if it asks whether.
pub(crate) fn gap_of(case: &Case<'_>) -> Result<Option<Id>> {
    let (graph, asked) = (&case.graph, &case.graph.sentences[case.claim.start]);
    let gaps: Vec<_> =
        graph.below(asked.root).into_iter().filter(|&id| graph[id].is_asked).collect();
    let opens_with_gap =
        asked.tree.nodes().take(2).any(|word| asked.tree.is(word, Class::QUESTION));
    let has_verb = graph[asked.root].kind != Kind::Existence
        || asked.tree.nodes().any(|word| asked.tree.is(word, Class::COPULA));
    match gaps[..] {
        _ if !asked.is_understood => Err(Error::Invalid("the question was not understood; say it more simply, or see its parse with `entaildb tree`".into())),
        [] if has_verb && !opens_with_gap => Ok(None),
        [gap] if has_verb => Ok(Some(gap)),
        _ => Err(Error::Invalid("the question must have a verb, and ask one of who, what, which, whose, where, when, why, how many, how much or whether".into())),
    }
}

/// The answers to the question of a case that start from some of its sentences, each with its own.
pub(crate) fn replies(
    case: &Case<'_>,
    recognizer: &Recognizer<'_>,
    sentences: Range<usize>,
) -> Result<Vec<(usize, Reply)>> {
    let Some(gap) = gap_of(case)? else {
        return Ok(yes_or_no(case, recognizer)?.into_iter().collect());
    };
    let (graph, mut replies) = (&case.graph, Vec::new());
    for &Fact { phrase, is_sure } in
        graph.sentences[sentences].iter().flat_map(|sentence| &sentence.facts)
    {
        let according_to = if is_sure { None } else { witness(case, phrase) };
        if !is_sure && according_to.is_none() {
            continue;
        }
        let mut prover = Prover::new(recognizer, graph, &case.facts, Mode::Strict);
        let question = graph.sentences[case.claim.start].root;
        let proof = prover.starting_from(Fact { phrase, is_sure: true }, question, gap)?;
        if prover.holds(proof)
            && prover.flaw(proof, case.claim.clone()).is_none()
            && let Some(filler) = prover.filler(proof, gap)
        {
            let mut reply = Reply { according_to, ..prover.reply(proof, phrase, filler) };
            reply
                .phrase
                .extend(reply.according_to.iter().map(|who| format!(", according to {who}")));
            replies.push((graph[phrase].sentence, reply));
        }
    }
    Ok(replies)
}

/// Puts the best first, what is asserted before what is reported, and leaves each answer once.
pub(crate) fn rank(replies: &mut Vec<Reply>) {
    let is_reported = |reply: &Reply| reply.according_to.is_some();
    replies.sort_by(|a, b| is_reported(a).cmp(&is_reported(b)).then(b.score.total_cmp(&a.score)));
    let mut seen = hashbrown::HashSet::new();
    replies.retain(|reply| seen.insert(reply.phrase.to_lowercase()));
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
    let found = replies(&case, &recognizer, case.text.clone())?;
    let mut found = found.into_iter().map(|(_, reply)| reply).collect();
    rank(&mut found);
    index.snapshot.intact().map(|()| found)
}

fn yes_or_no(case: &Case<'_>, recognizer: &Recognizer<'_>) -> Result<Option<(usize, Reply)>> {
    let Verdict { answer, prover, step, .. } = case.decide(recognizer)?;
    let word = match answer {
        Entailment::Entailment => "yes",
        Entailment::Contradiction => "no",
        Entailment::Unknown => return Ok(None),
    };
    Ok(step.and_then(|proof| {
        let fact = prover.source(proof, case.text.end)?;
        Some((case.graph[fact].sentence, prover.reply(proof, fact, [word; 2].map(Into::into))))
    }))
}
