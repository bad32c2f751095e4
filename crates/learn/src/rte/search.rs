//! The RTE-7 task: finding the sentences of a corpus that entail a hypothesis.

use entaildb_language::files::Passage;
use entaildb_language::pairs::{Label, Pair};
use entaildb_language::{Parser, Tree};
use entaildb_prove::{Entailment, Recognizer};
use entaildb_rule::files::{Input, LoadSummary, ReadOptions};
use entaildb_rule::{Error, Result};
use serde::Serialize;
use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::{FAST, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexWriter, ReloadPolicy, TantivyDocument, Term};

use super::Model;
use super::learner::softmax;
use super::model::best;
use super::train::LESK_THRESHOLD;
use crate::features::{Tokens, lesk};

/// Raw text is indexed in pieces of about a sentence, so that only the candidates need parsing.
const PIECE_BYTES: usize = 40;

/// A sentence that entails the hypothesis.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The model's probability of entailment; or with no model, e^−cost of the proof.
    pub score: f64,
    /// As the corpus has it.
    pub sentence: String,
}

/// In a script with no spaces, each character is a term.
fn spaced(text: &str) -> String {
    text.chars().flat_map(|c| (c >= '\u{3000}').then_some(' ').into_iter().chain([c])).collect()
}

/// The positions of the passages that BM25 ranks highest.
fn candidates(passages: &[Passage], hypothesis: &str, most: usize) -> tantivy::Result<Vec<usize>> {
    let mut schema = Schema::builder();
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("en_stem")
        .set_index_option(IndexRecordOption::WithFreqs);
    let (words, position) = (
        schema.add_text_field("words", TextOptions::default().set_indexing_options(indexing)),
        schema.add_u64_field("position", FAST),
    );
    let index = Index::create_in_ram(schema.build());
    // One thread numbers the passages in order, so that ties always fall the same way.
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 256 << 20)?;
    for (number, passage) in (0..).zip(passages) {
        let mut document = TantivyDocument::new();
        document.add_text(words, spaced(&passage.text()));
        document.add_u64(position, number);
        writer.add_document(document)?;
    }
    writer.commit()?;
    let mut terms = Vec::new();
    index
        .tokenizer_for_field(words)?
        .token_stream(&spaced(hypothesis))
        .process(&mut |token| terms.push(Term::from_field_text(words, &token.text)));
    let searcher =
        index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
    let limit = most.min(passages.len()).max(1);
    let found = searcher.search(
        &BooleanQuery::new_multiterms_query(terms),
        &TopDocs::with_limit(limit).order_by_score(),
    )?;
    let positions = found.into_iter().map(|(_, at)| {
        let positions = searcher.segment_reader(at.segment_ord).fast_fields().u64("position")?;
        Ok(positions.first(at.doc_id).unwrap_or(0) as usize)
    });
    positions.collect()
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
    let (passages, summary) = parser.passages(corpus, options, PIECE_BYTES)?;
    let mut found = candidates(&passages, hypothesis, most)
        .map_err(|error| Error::Limit(format!("the corpus cannot be indexed: {error}")))?;
    found.sort_unstable();
    let (mut sentences, mut raw) = (Vec::<Tree>::new(), Vec::new());
    for passage in found.into_iter().map(|at| &passages[at]) {
        match passage {
            Passage::Parsed(tree) => sentences.push(tree.clone()),
            Passage::Raw(text) => raw.push(&text[..]),
        }
    }
    sentences.extend(parser.finding_entities().parse_each(&raw)?.into_iter().flatten());
    let side = Tokens::new(&wanted, &recognizer.lexicon);
    sentences.retain(|it| {
        it.len() <= entaildb_rule::limits::SENTENCE_WORDS
            && lesk(&Tokens::new(std::slice::from_ref(it), &recognizer.lexicon), &side)
                >= LESK_THRESHOLD
    });
    let hits = recognizer.for_each(&sentences, |sentence| {
        let pair = Pair::new(vec![sentence.clone()], wanted.clone());
        Ok(entailment(recognizer, &pair, model)?
            .map(|score| Hit { score, sentence: sentence.text().into_owned() }))
    });
    let mut hits: Vec<_> = hits?.into_iter().flatten().collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok((hits, summary))
}

/// `None` unless the answer is entailment.
fn entailment(
    recognizer: &Recognizer<'_>,
    pair: &Pair,
    model: Option<&Model>,
) -> Result<Option<f64>> {
    let Some(model) = model else {
        let costs = recognizer.costs(&pair.text, &pair.hypothesis)?;
        return Ok(
            (costs.answer() == Entailment::Entailment).then(|| f64::from(-costs.entailment).exp())
        );
    };
    let (mut chances, classes) =
        (model.classifier.scores(&model.features(recognizer, pair)?), model.labels.classes());
    softmax(&mut chances);
    let entailing = chances
        .iter()
        .zip(classes)
        .filter(|it| it.1.agrees_with(Label::ENTAILMENT))
        .map(|it| it.0)
        .sum();
    Ok(classes[best(&chances)].agrees_with(Label::ENTAILMENT).then_some(entailing))
}
