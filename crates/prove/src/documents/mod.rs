//! Asking and verifying against documents. An index of words finds `candidates`, each is read as an
//! `excerpt`, and a proof makes it an answer. Where there is none, the likeliest few may be `judged`.

mod candidates;
mod excerpt;
mod judged;
mod reading;
mod shelf;

use entaildb_index::Index;
use entaildb_index::documents::{Archive, encode};
use entaildb_index::mapped::Region;
use entaildb_language::pairs::size::check_size;
use entaildb_language::tags::Tag;
use entaildb_language::{Parser, TextFormat, Tree};
use entaildb_rule::files::{Input, LoadSummary, ReadOptions};
use entaildb_rule::{Error, Result};
use serde::Serialize;

use crate::judge::Guesser;
use crate::pair::Case;
use crate::{Entailment, Judge, Proof, Recognizer, Reply, Threshold, ask};
use excerpt::Excerpt;
pub(crate) use reading::is_content;
pub use reading::read_documents;
use shelf::Shelf;
pub use shelf::likeliest_stored;

/// The search of stored documents ends after so many sentences in a row that add nothing.
const PATIENCE: usize = 48;
/// An answer may rest on several sentences of a text, but a proof's time grows faster than their number.
const READ_TOGETHER: usize = 1000;

/// Where a sentence starts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    /// As it was named when it was read.
    pub file: String,
    /// From 1.
    pub line: u64,
}

/// A sentence that decides a claim.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Its file and line.
    #[serde(flatten)]
    pub place: Place,
    /// As it was written.
    pub sentence: String,
    /// How the claim, or its denial, follows.
    pub proof: Proof,
}

/// What documents say of a claim.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Unknown also if the sources disagree.
    pub answer: Entailment,
    /// The sentence with the cheapest proof. If the sources disagree, it is the one in favour.
    #[serde(flatten)]
    pub source: Option<Source>,
    /// If the sources disagree, the one that contradicts the claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Source>,
}

/// Documents, ready for questions and claims. It can be shared by threads.
pub struct Documents<'r> {
    recognizer: Recognizer<'r>,
    parser: &'r Parser,
    /// The archive of a text that stands in for the store's.
    text: Option<Vec<u8>>,
}

impl<'r> Documents<'r> {
    /// Those of all layers whose weight is not 0. The parser gives its word lists, and parses nothing.
    pub fn new(index: &'r Index, parser: &'r Parser, threshold: Threshold) -> Result<Self> {
        Ok(Documents {
            recognizer: Recognizer::with_threshold(index, threshold)?,
            parser,
            text: None,
        })
    }

    /// Takes a file or a folder in their place, of which every sentence is tried.
    pub fn read(
        &mut self,
        input: impl Into<Input>,
        format: Option<TextFormat>,
        options: &ReadOptions,
    ) -> Result<LoadSummary> {
        let (documents, summary) =
            read_documents(self.parser, vec![input.into()], (format, options), usize::MAX)?;
        self.text = Some(encode(&documents)?);
        Ok(summary)
    }

    /// The one that does the proving, and can [spread work](Recognizer::for_each) over the cores.
    pub fn recognizer(&self) -> &Recognizer<'r> {
        &self.recognizer
    }

    /// The same, with or without a judge, who is asked when no proof is found.
    pub fn with_judge(self, judge: Option<Judge>) -> Self {
        Documents { recognizer: self.recognizer.with_judge(judge), ..self }
    }

    fn shelf(&self) -> Shelf<'_> {
        let Documents { recognizer: Recognizer { index, .. }, parser, text } = self;
        match text {
            Some(pages) => {
                Shelf { index, parser, archives: vec![Archive::new(Region::trusted(pages))] }
            }
            None => Shelf::of_store(index, parser),
        }
    }

    /// Passes on the excerpts that may bear on some sentences. `visit` says whether one added anything.
    /// Of a text that stands in for the store's it passes on all, so many sentences at once.
    fn search(
        &self,
        asked: &[Tree],
        text_at_once: usize,
        mut visit: impl FnMut(&Excerpt) -> Result<bool>,
    ) -> Result<()> {
        let (shelf, mut in_vain) = (self.shelf(), 0);
        if self.text.is_some() {
            return shelf.all(text_at_once).try_for_each(|excerpt| {
                entaildb_rule::interrupt::check().and_then(|()| visit(&excerpt?).map(drop))
            });
        }
        for excerpt in shelf.likeliest(asked)? {
            in_vain = if visit(&excerpt?)? { 0 } else { in_vain + 1 };
            if in_vain == PATIENCE {
                break;
            }
        }
        shelf.index.snapshot.intact()
    }

    /// As [`Documents::ask`] for what was typed, which must be one sentence.
    pub fn answer(&self, question: &[Tree], top: usize) -> Result<Vec<Reply>> {
        match question {
            [question] => self.ask(question, top),
            _ => Err(Error::Invalid("the question must be one sentence".into())),
        }
    }

    /// The best `top` answers to a question, or with 0 all, each with its sentence.
    pub fn ask(&self, question: &Tree, top: usize) -> Result<Vec<Reply>> {
        let (question, mut found) = ([question.as_question()], Vec::new());
        let asks_whether = match (ask::gap_of(&Case::new(&[], &question)), &self.recognizer.judge) {
            // The judge needs only the order of the words, and so takes more kinds of question.
            (Err(_), Some(judge)) if Guesser::new(&question[0]).is_some() => {
                return self.guess(judge, &question);
            }
            (gap, _) => gap?.is_none(),
        };
        let top = if top == 0 { usize::MAX } else { top };
        self.search(&question, READ_TOGETHER, |excerpt| {
            let (case, known) = (excerpt.against(&question), found.len());
            let replies = ask::replies(&case, &self.recognizer, excerpt.own.clone())?;
            for (sentence, reply) in replies {
                if !(asks_whether && reply.answer == "no" && is_about_anyone(&question)) {
                    found.push(Reply { place: Some(excerpt.places[sentence].clone()), ..reply });
                }
            }
            if found.len() > known {
                ask::rank(&mut found);
                found.truncate(top);
            }
            Ok(found.len() > known)
        })?;
        match &self.recognizer.judge {
            Some(judge) if found.is_empty() && asks_whether => {
                self.judged_yes_or_no(judge, &question)
            }
            Some(judge) if found.is_empty() => self.guess(judge, &question),
            _ => Ok(found),
        }
    }

    /// Looks for a sentence that entails a claim, and for one that contradicts it.
    pub fn verify(&self, claim: &[Tree]) -> Result<Verification> {
        if claim.is_empty() {
            return Err(Error::Invalid("the claim is empty".into()));
        }
        // A proof would take a bare phrase for the claim that there is such a thing.
        if claim
            .iter()
            .any(|tree| tree.is_question() || tree.words.iter().all(|word| !is_verbal(word.tag)))
        {
            return Ok(Verification { answer: Entailment::Unknown, source: None, against: None });
        }
        check_size(&[], claim)?;
        let (mut pro, mut contra) = (None::<Source>, None::<Source>);
        // Sentence by sentence, so that two which disagree are both found.
        self.search(claim, 1, |excerpt| {
            let case = excerpt.against(claim);
            let verdict = case.verdict(&self.recognizer)?;
            let best = match verdict.answer {
                Entailment::Entailment => &mut pro,
                Entailment::Contradiction if !is_about_anyone(claim) => &mut contra,
                _ => return Ok(false),
            };
            let fact = verdict.step.and_then(|step| verdict.prover.source(step, case.text.end));
            let Some(sentence) = fact.map(|fact| case.graph[fact].sentence) else {
                return Ok(false);
            };
            let proof = case.proof(verdict);
            let is_better = best.as_ref().is_none_or(|best| proof.cost < best.proof.cost);
            if is_better {
                let place = excerpt.places[sentence].clone();
                *best = Some(Source {
                    place,
                    sentence: excerpt.trees[sentence].text().into_owned(),
                    proof,
                });
            }
            Ok(is_better)
        })?;
        if let Some(judge) =
            self.recognizer.judge.as_ref().filter(|_| pro.is_none() && contra.is_none())
        {
            [pro, contra] = self.judged_sources(judge, claim)?;
        }
        let (answer, source, against) = match (pro, contra) {
            (pro @ Some(_), None) => (Entailment::Entailment, pro, None),
            (None, contra @ Some(_)) => (Entailment::Contradiction, contra, None),
            (pro, contra) => (Entailment::Unknown, pro, contra),
        };
        Ok(Verification { answer, source, against })
    }
}

/// In a pair, "a man is sleeping" is about the text's man. Among documents it need not be, so what
/// another man does is nothing against it.
fn is_about_anyone(claim: &[Tree]) -> bool {
    claim.iter().any(|tree| tree.is_scene() && tree.words.iter().all(|word| word.tag != Tag::Name))
}

fn is_verbal(tag: Tag) -> bool {
    matches!(tag, Tag::Verb | Tag::Auxiliary)
}
