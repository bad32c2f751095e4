//! What the learner sees of a pair.

mod distance;
mod edits;
mod latent;
mod meaning;
mod overlap;
mod side;

use std::collections::BTreeMap;

use entaildb_language::Tree;
use entaildb_language::pairs::size::check_size;
use entaildb_prove::{Entailment, Recognizer, log_odds};
use entaildb_rule::{Error, Result};
use serde::{Deserialize, Serialize};

pub use distance::{EditScript, Shape};
pub use latent::Latent;
pub use overlap::lesk;
pub use side::Tokens;

/// Whose features a model uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    /// FBK's at RTE-7: overlap of words, phrases, entities, triples and roles.
    Fbk,
    /// IBM's at RITE: tree edits, word pairs, polarity, fulfilment and dates.
    Ibm,
    /// The prover's costs.
    Prover,
    /// All three.
    #[default]
    All,
}

/// A feature's name is its group's, a colon, and its own.
#[derive(Default)]
pub struct Features {
    /// Each has a value for every pair.
    pub measures: Vec<(String, f32)>,
    /// Each is there or not. Most name words, and so are rare.
    pub marks: Vec<String>,
    /// Whether the text denies the hypothesis, or has it with another value or with its arguments
    /// swapped. Few training pairs are like that, so no learned weight would outweigh their overlap.
    pub has_clash: bool,
}

/// A clash is sure if the rest of the hypothesis follows for no more than about one word's cost.
const MOST_BESIDE_CLASH: f32 = 4.0;

impl Features {
    fn measure(&mut self, name: impl Into<String>, value: f32) {
        self.measures.push((name.into(), value));
    }

    fn flag(&mut self, name: impl Into<String>, is_so: bool) {
        self.measure(name, f32::from(u8::from(is_so)));
    }

    pub fn value(&self, name: &str) -> f32 {
        self.measures.iter().find(|it| it.0 == name).map_or(0.0, |it| it.1)
    }
}

/// The share of the hypothesis's words that the text has, which is also the baseline's one feature.
pub const WORD_OVERLAP: &str = "overlap:words";

/// What features need beside the store.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Knowledge {
    pub system: System,
    /// For each word that has a sentiment, whether it is good.
    pub sentiment: BTreeMap<String, bool>,
    pub latent: Option<Latent>,
    /// Whether the judge's odds are among the features.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_judge: bool,
}

/// What the judge says of the pair both ways round, and what logic and the judge say together.
fn add_judge(
    recognizer: &Recognizer<'_>,
    [text, hypothesis]: [&[Tree]; 2],
    features: &mut Features,
) -> Result<()> {
    let judge = recognizer.judge.as_ref().ok_or_else(|| {
        Error::Invalid("the model was trained with a judge, and needs the option `judge`".into())
    })?;
    let [forward, backward] = [judge.odds_of(text, hypothesis)?, judge.odds_of(hypothesis, text)?];
    for (name, probability) in [
        ("entailment", forward.entailment),
        ("contradiction", forward.contradiction),
        ("converse", backward.entailment),
        ("converse contradiction", backward.contradiction),
    ] {
        features.measure(format!("judge:{name}"), log_odds(probability) as f32);
    }
    features.flag("judge:proof", recognizer.answer(text, hypothesis)?.0 == Entailment::Entailment);
    Ok(())
}

fn share(part: usize, whole: usize) -> f32 {
    if whole == 0 { 1.0 } else { part as f32 / whole as f32 }
}

pub(crate) fn features_of(
    recognizer: &Recognizer<'_>,
    text: &[Tree],
    hypothesis: &[Tree],
    task: Option<&str>,
    knowledge: &Knowledge,
) -> Result<Features> {
    check_size(text, hypothesis)?;
    let uses = |system| [system, System::All].contains(&knowledge.system);
    let (mut features, [t, h]) =
        (Features::default(), [text, hypothesis].map(|it| Tokens::new(it, &recognizer.lexicon)));
    overlap::words(&t, &h, &mut features);
    if uses(System::Fbk) {
        overlap::sequences(&t, &h, &mut features);
        overlap::phrases(&t, &h, &recognizer.lexicon, &mut features);
        meaning::entities(&t, &h, &mut features);
        meaning::triples(&t, &h, &mut features);
        meaning::roles(&t, &h, &mut features);
        knowledge
            .latent
            .iter()
            .for_each(|latent| features.measure("latent:cosine", latent.similarity(&t, &h)));
    }
    if uses(System::Ibm) {
        edits::add(&t, &h, &mut features);
        edits::word_pairs(&t, &h, &mut features);
        meaning::polarity(&t, &h, &knowledge.sentiment, &mut features);
        meaning::fulfilment(&t, &h, &mut features);
        meaning::dates(&t, &h, &mut features);
    }
    if uses(System::Prover) {
        let costs = recognizer.costs(text, hypothesis)?;
        features.has_clash = costs.answer == Entailment::Contradiction
            || costs.beside_clash.is_some_and(|rest| rest <= MOST_BESIDE_CLASH);
        features.flag("prover:entailment", costs.answer == Entailment::Entailment);
        features.flag("prover:contradiction", costs.answer == Entailment::Contradiction);
        for (name, cost) in [
            ("entailment", costs.entailment),
            ("contradiction", costs.contradiction),
            ("converse", costs.converse),
        ] {
            features.measure(format!("prover:{name} is near"), (-cost / 5.0).exp());
        }
        features.measure("prover:cost a word", (costs.entailment / costs.weight.max(1.0)).min(2.0));
    }
    if knowledge.has_judge {
        add_judge(recognizer, [text, hypothesis], &mut features)?;
    }
    // How much overlap it takes differs from one application to another.
    if let Some(task) = task {
        features.flag(format!("task:{task}"), true);
        features.measure(format!("task:{task} × overlap"), features.value(WORD_OVERLAP) - 0.75);
    }
    recognizer.index.snapshot.intact().map(|()| features)
}
