//! Asking the judge about the few likeliest sentences, when none gives a proof.

use entaildb_language::Tree;
use entaildb_rule::Result;

use super::excerpt::Excerpt;
use super::{Documents, Source, is_about_anyone, is_content};
use crate::judge::{Guess, Guesser, Hearing};
use crate::{Entailment, Judge, Proof, Reply};

/// The more sentences the judge is shown, the likelier it is to accept a wrong one.
const HEARD_FOR_A_CLAIM: usize = 4;
const HEARD_FOR_A_QUESTION: usize = 2;

/// Whether an excerpt's own sentence has a word of a claim that the earlier ones lack, without which
/// it would be cited for what they say.
fn adds_to(excerpt: &Excerpt, claim: &[Tree]) -> bool {
    let Some((own, earlier)) = excerpt.trees.split_last() else { return false };
    let has = |tree: &Tree, lemma: &str| {
        tree.nodes().any(|word| tree.lemma(word).eq_ignore_ascii_case(lemma))
    };
    let mut lemmas = claim.iter().flat_map(|tree| {
        tree.nodes().filter(|&word| is_content(tree, word)).map(|word| tree.lemma(word))
    });
    earlier.is_empty()
        || lemmas.any(|lemma| has(own, lemma) && !earlier.iter().any(|tree| has(tree, lemma)))
}

fn reply(answer: [String; 2], probability: f64, excerpt: &Excerpt) -> Option<Reply> {
    let ([answer, phrase], sentence) = (answer, excerpt.trees.last()?);
    Some(Reply {
        answer,
        phrase,
        score: probability,
        according_to: None,
        place: excerpt.places.last().cloned(),
        sentence: sentence.text().into_owned(),
        clause: sentence
            .statements()
            .first()
            .map(|main| main.clause.to_string())
            .unwrap_or_default(),
        by: None,
        judged: Some(probability),
    })
}

impl Documents<'_> {
    fn heard(&self, asked: &[Tree], most: usize) -> Result<Vec<Excerpt>> {
        self.shelf().likeliest(asked)?.take(most).collect()
    }

    /// The surest excerpt for a claim, and the surest against it.
    fn rulings(&self, judge: &Judge, claim: &[Tree]) -> Result<[Option<(Excerpt, Proof)>; 2]> {
        let mut best = [None::<(Excerpt, Proof)>, None];
        for excerpt in self
            .heard(claim, HEARD_FOR_A_CLAIM)?
            .into_iter()
            .filter(|excerpt| adds_to(excerpt, claim))
        {
            let case = excerpt.against(claim);
            let verdict = case.decide(&self.recognizer)?;
            if verdict.answer != Entailment::Unknown {
                continue;
            }
            let proof = Hearing::new(&case, &verdict, &excerpt.trees, claim)
                .complete(judge, case.proof(verdict))?;
            let known = match proof.answer {
                Entailment::Entailment => &mut best[0],
                Entailment::Contradiction if !is_about_anyone(claim) => &mut best[1],
                _ => continue,
            };
            if known.as_ref().is_none_or(|(_, known)| proof.cost < known.cost) {
                *known = Some((excerpt, proof));
            }
        }
        Ok(best)
    }

    pub(super) fn judged_sources(
        &self,
        judge: &Judge,
        claim: &[Tree],
    ) -> Result<[Option<Source>; 2]> {
        let source = |(mut excerpt, proof): (Excerpt, Proof)| {
            Some(Source {
                place: excerpt.places.pop()?,
                sentence: excerpt.trees.pop()?.text().into_owned(),
                proof,
            })
        };
        Ok(self.rulings(judge, claim)?.map(|ruling| ruling.and_then(source)))
    }

    pub(super) fn judged_yes_or_no(
        &self,
        judge: &Judge,
        question: &[Tree; 1],
    ) -> Result<Vec<Reply>> {
        let replies = self.rulings(judge, question)?.into_iter().zip(["yes", "no"]).filter_map(
            |(ruling, word)| {
                let (excerpt, proof) = ruling?;
                reply([word; 2].map(Into::into), (-proof.cost).exp(), &excerpt)
            },
        );
        Ok(replies.collect())
    }

    /// At most one answer.
    pub(super) fn guess(&self, judge: &Judge, question: &[Tree; 1]) -> Result<Vec<Reply>> {
        let Some(mut guesser) = Guesser::new(&question[0]) else { return Ok(Vec::new()) };
        let excerpts = self.heard(question, HEARD_FOR_A_QUESTION)?;
        for (number, excerpt) in excerpts.iter().enumerate() {
            let case = excerpt.against(question);
            guesser.weigh(judge, (number, &excerpt.trees), &case.decide(&self.recognizer)?)?;
        }
        let answer = |Guess { passage, filler, probability, .. }| {
            let word = excerpts[passage].trees.last()?.word(filler.node).into_owned();
            reply([word, filler.phrase], probability, &excerpts[passage])
        };
        Ok(guesser.best().and_then(answer).into_iter().collect())
    }
}
