//! The RTE-7 task: finding the sentences of a corpus that entail a hypothesis.

use entaildb_language::pairs::{Label, Pair};
use entaildb_language::{Parser, Tree};
use entaildb_prove::{Entailment, Place, Recognizer, likeliest_stored};
use entaildb_rule::Result;
use entaildb_rule::files::{Input, LoadSummary, ReadOptions};
use serde::Serialize;

use super::Model;
use super::learner::softmax;
use super::model::best;
use super::retrieve::likeliest_sentences;
use super::train::LESK_THRESHOLD;
use crate::features::{Tokens, lesk};

/// A sentence that entails the hypothesis.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The model's probability of entailment; or with no model, e^−cost of the proof.
    pub score: f64,
    /// Where it stands, if it is a stored document's.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// As the corpus has it.
    pub sentence: String,
}

/// Fetches the `most` likeliest passages of a corpus, drops the sentences that fail the Lesk
/// filter, and gives those that entail the hypothesis, best first. With no model, the prover judges.
pub fn search_corpus(
    recognizer: &Recognizer<'_>,
    parser: &Parser,
    (corpus, options): (Input, &ReadOptions),
    hypothesis: &str,
    model: Option<&Model>,
    most: usize,
) -> Result<(Vec<Hit>, LoadSummary)> {
    let wanted = parser.parse_pairs(&[[hypothesis; 2]])?.remove(0)?.hypothesis;
    let (passages, summary) = parser.passages(corpus, options)?;
    let sentences = likeliest_sentences(parser, &passages, hypothesis, most)?;
    let candidates = sentences.into_iter().map(|sentence| (sentence, None)).collect();
    Ok((hits(recognizer, candidates, &wanted, model)?, summary))
}

/// The same for the store's documents, which need no parsing.
pub fn search_documents(
    recognizer: &Recognizer<'_>,
    parser: &Parser,
    hypothesis: &str,
    model: Option<&Model>,
    most: usize,
) -> Result<Vec<Hit>> {
    let wanted = parser.parse_pairs(&[[hypothesis; 2]])?.remove(0)?.hypothesis;
    let sentences = likeliest_stored(recognizer.index, parser, &wanted, most)?.into_iter();
    hits(
        recognizer,
        sentences.map(|(sentence, place)| (sentence, Some(place))).collect(),
        &wanted,
        model,
    )
}

fn hits(
    recognizer: &Recognizer<'_>,
    mut candidates: Vec<(Tree, Option<Place>)>,
    wanted: &[Tree],
    model: Option<&Model>,
) -> Result<Vec<Hit>> {
    let side = Tokens::new(wanted, &recognizer.lexicon);
    candidates.retain(|(sentence, _)| {
        sentence.len() <= entaildb_rule::limits::SENTENCE_WORDS
            && lesk(&Tokens::new(std::slice::from_ref(sentence), &recognizer.lexicon), &side)
                >= LESK_THRESHOLD
    });
    let hits = recognizer.for_each(&candidates, |(sentence, place)| {
        let score =
            entailment(recognizer, &Pair::new(vec![sentence.clone()], wanted.to_vec()), model)?;
        Ok(score.map(|score| Hit {
            score,
            place: place.clone(),
            sentence: sentence.text().into_owned(),
        }))
    });
    let mut hits: Vec<_> = hits?.into_iter().flatten().collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(hits)
}

/// `None` unless the answer is entailment.
fn entailment(
    recognizer: &Recognizer<'_>,
    pair: &Pair,
    model: Option<&Model>,
) -> Result<Option<f64>> {
    let Some(model) = model else {
        let (answer, cost) = recognizer.answer(&pair.text, &pair.hypothesis)?;
        return Ok((answer == Entailment::Entailment).then(|| f64::from(-cost).exp()));
    };
    let classes = model.labels.classes();
    let mut chances = model.classifier.verdict(classes, &model.features(recognizer, pair)?);
    softmax(&mut chances);
    let entailing = chances
        .iter()
        .zip(classes)
        .filter(|it| it.1.agrees_with(Label::ENTAILMENT))
        .map(|it| it.0)
        .sum();
    Ok(classes[best(&chances)].agrees_with(Label::ENTAILMENT).then_some(entailing))
}
