//! Training a model, with its regularisation chosen by cross-validation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use entaildb_index::{Index, parallel};
use entaildb_language::Parser;
use entaildb_language::pairs::{Label, Labels, Pair};
use entaildb_prove::{Judge, Recognizer};
use entaildb_rule::files::lines::Flaw;
use entaildb_rule::files::{Input, LoadSummary, ReadOptions};
use entaildb_rule::{Error, Result};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::evaluate::{Evaluation, labelled};
use super::learner::{CLASH, Classifier, Design, Regularisation, softmax};
use super::model::{Model, best, describe};
use crate::features::{Features, Knowledge, Latent, System, Tokens, WORD_OVERLAP, lesk};

/// The folds by which the regularisation, and a threshold for F1, are chosen.
const TUNING_FOLDS: usize = 5;
/// A lexicon's word has a sentiment if its value is at least this share of the largest.
const STRONG_SENTIMENT: f64 = 0.35;
/// Below this modified Lesk measure, FBK's filter takes a pair for a plain no.
pub const LESK_THRESHOLD: f32 = 0.015;

/// What training makes as high as it can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    /// The share of right answers.
    #[default]
    Accuracy,
    /// The F1 of entailment, for data in which it is rare.
    F1,
}

/// How [`Model::train`] works.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrainOptions {
    /// Whose features to use.
    pub system: System,
    /// The classes, in place of the finest that the labels call for.
    pub labels: Option<Labels>,
    /// What to optimise.
    pub goal: Goal,
    /// Also cross-validate, in this many folds.
    pub folds: Option<usize>,
    /// Also cross-validate with each group of features left out, in 10 folds unless `folds` is set.
    pub ablate: bool,
    /// Train only on the pairs that pass FBK's modified Lesk filter.
    pub lesk_filter: bool,
    /// Text, or a folder of it, for latent semantic similarity.
    pub corpus: Option<PathBuf>,
    /// A lexicon of sentiment, with a word, a tab and a signed number on each line.
    pub sentiment: Option<PathBuf>,
    /// A judge whose odds are features too. The model then needs one whenever it is used.
    pub judge: Option<Judge>,
}

/// How a model does without one group of features.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ablation {
    /// The group that is left out.
    pub group: String,
    /// Cross-validated.
    pub accuracy: f64,
    /// Cross-validated.
    pub f1: f64,
}

/// What training found out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Training {
    /// The examples learned from.
    pub examples: usize,
    /// The features that have weights.
    pub features: usize,
    /// If it was asked for. Each fold chooses its own regularisation, from its own training pairs.
    pub cross_validation: Option<Evaluation>,
    /// If it was asked for. Each fold keeps the regularisation that it chose for all features.
    pub ablations: Vec<Ablation>,
    /// What was read of the corpus, if there was one.
    #[serde(skip)]
    pub corpus: LoadSummary,
}

struct Example {
    features: Features,
    label: Label,
    /// The same for pairs with the same text, which must fall in one fold.
    lot: u64,
    is_filtered_out: bool,
}

/// A way to fit a classifier.
#[derive(Clone, Copy)]
struct Recipe {
    regularisation: Regularisation,
    /// Added to the scores of the classes that are entailment.
    bias: f64,
}

struct Trainer {
    classes: &'static [Label],
    goal: Goal,
}

type Usable<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// The examples outside a fold, and those in it.
fn split<'a>(
    examples: &[&'a Example],
    fold: usize,
    folds: usize,
    salt: u64,
) -> (Vec<&'a Example>, Vec<&'a Example>) {
    examples
        .iter()
        .partition(|it| xxh3_64(&(it.lot ^ salt).to_le_bytes()) % folds as u64 != fold as u64)
}

impl Trainer {
    fn design<'a>(&self, examples: &[&'a Example], is_used: Usable<'_>) -> Design<'a> {
        let kept: Vec<_> = examples
            .iter()
            .filter(|it| !it.is_filtered_out)
            .map(|it| (&it.features, it.label))
            .collect();
        Design::new(&kept, self.classes, is_used)
    }

    fn add_bias(&self, scores: &mut [f64], bias: f64) {
        scores
            .iter_mut()
            .zip(self.classes)
            .filter(|it| it.1.agrees_with(Label::ENTAILMENT))
            .for_each(|(score, _)| *score += bias);
    }

    fn fit(
        &self,
        examples: &[&Example],
        is_used: Usable<'_>,
        recipe: Recipe,
    ) -> Result<Classifier> {
        let mut classifier = self.design(examples, is_used).fit(recipe.regularisation)?;
        self.add_bias(&mut classifier.bias, recipe.bias);
        Ok(classifier)
    }

    /// The regularisation goes by held-out likelihood, which is much steadier than held-out accuracy.
    fn tune(&self, examples: &[&Example], is_used: Usable<'_>) -> Result<Recipe> {
        let grid = [4.0, 20.0, 100.0].map(|measures| {
            [None, Some(5.0), Some(1.5)].map(|marks| Regularisation { measures, marks })
        });
        let grid = grid.as_flattened();
        let folds = parallel::map(parallel::cores(), TUNING_FOLDS, |_: &mut (), fold| {
            let (training, held_out) = split(examples, fold, TUNING_FOLDS, 1);
            let design = self.design(&training, is_used);
            let scored = |classifier: Classifier| {
                held_out
                    .iter()
                    .map(|it| (it.label, classifier.scores(&it.features)))
                    .collect::<Vec<_>>()
            };
            grid.iter()
                .map(|&regularisation| design.fit(regularisation).map(scored))
                .collect::<Result<Vec<_>>>()
        })?;
        let held_out =
            |choice: usize| folds.iter().flat_map(move |fold| fold[choice].iter().cloned());
        let likelihoods = (0..grid.len()).map(|choice| {
            let logs = held_out(choice).map(|(label, mut chances)| {
                softmax(&mut chances);
                chances
                    .iter()
                    .zip(self.classes)
                    .filter(|it| it.1.agrees_with(label))
                    .map(|it| it.0)
                    .sum::<f64>()
                    .ln()
            });
            logs.sum()
        });
        let choice = best(&likelihoods.collect::<Vec<_>>());
        let biases: Vec<_> = if self.goal == Goal::F1 {
            (-10..=40).map(|step| f64::from(step) / 10.0).collect()
        } else {
            vec![0.0]
        };
        let f1s = biases.iter().map(|&bias| {
            let outcomes = held_out(choice).map(|(label, mut scores)| {
                self.add_bias(&mut scores, bias);
                (label, self.classes[best(&scores)])
            });
            Evaluation::of(&outcomes.collect::<Vec<_>>()).f1
        });
        Ok(Recipe { regularisation: grid[choice], bias: biases[best(&f1s.collect::<Vec<_>>())] })
    }

    /// With a recipe for each fold.
    fn cross_validate(
        &self,
        examples: &[&Example],
        is_used: Usable<'_>,
        recipes: &[Recipe],
    ) -> Result<Evaluation> {
        let outcomes = parallel::map(parallel::cores(), recipes.len(), |_: &mut (), fold| {
            let (training, held_out) = split(examples, fold, recipes.len(), 0);
            let classifier = self.fit(&training, is_used, recipes[fold])?;
            Ok(held_out
                .iter()
                .map(|it| {
                    (
                        it.label,
                        self.classes[best(&if is_used(CLASH) {
                            classifier.verdict(self.classes, &it.features)
                        } else {
                            classifier.scores(&it.features)
                        })],
                    )
                })
                .collect::<Vec<_>>())
        });
        Ok(Evaluation::of(&outcomes?.concat()))
    }

    fn recipes(
        &self,
        examples: &[&Example],
        is_used: Usable<'_>,
        folds: usize,
    ) -> Result<Vec<Recipe>> {
        (0..folds).map(|fold| self.tune(&split(examples, fold, folds, 0).0, is_used)).collect()
    }
}

fn read_sentiment(path: &Path) -> Result<BTreeMap<String, bool>> {
    let (file, text) = Input::from(path).read_to_end(None)?;
    let entries =
        (1..).zip(text.lines()).filter(|it| !it.1.trim().is_empty()).map(|(number, line)| {
            let mut cells = line.split('\t');
            let entry = cells.next().zip(cells.next().and_then(|it| it.trim().parse::<f64>().ok()));
            entry.ok_or_else(|| {
                Flaw::at(line, 0, "expected a word, a tab and a number").in_file(&file, number)
            })
        });
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let floor =
        STRONG_SENTIMENT * entries.iter().map(|it| it.1.abs()).fold(f64::MIN_POSITIVE, f64::max);
    Ok(entries
        .into_iter()
        .filter(|it| it.1.abs() >= floor)
        .map(|(word, value)| (word.trim().to_lowercase(), value > 0.0))
        .collect())
}

/// Gives what was left out of the corpus too.
fn knowledge(options: &TrainOptions, parser: &Parser) -> Result<(Knowledge, LoadSummary)> {
    let mut summary = LoadSummary::default();
    let latent = options.corpus.as_ref().map(|path| {
        let passages;
        (passages, summary) = parser.passages(path.into(), &ReadOptions::default())?;
        let latent =
            Latent::learn(&passages.iter().map(|it| it.text().into_owned()).collect::<Vec<_>>());
        let cause =
            "no word stands in two of its paragraphs, so there is nothing to learn from it".into();
        if latent.is_empty() {
            Err(Error::BadFile { file: path.display().to_string(), cause })
        } else {
            Ok(latent)
        }
    });
    let sentiment =
        options.sentiment.as_deref().map(read_sentiment).transpose()?.unwrap_or_default();
    Ok((
        Knowledge {
            system: options.system,
            sentiment,
            latent: latent.transpose()?,
            has_judge: options.judge.is_some(),
        },
        summary,
    ))
}

impl Model {
    /// Learns logistic regression from the pairs that have a label. A pair with one of the five
    /// exact labels also teaches its converse. The parser only reads the corpus, if there is one.
    pub fn train(
        index: &Index,
        parser: &Parser,
        pairs: &[Pair],
        options: &TrainOptions,
    ) -> Result<(Model, Training)> {
        let (pairs, (knowledge, corpus)) = (labelled(pairs)?, knowledge(options, parser)?);
        let labels = options.labels.unwrap_or_else(|| Labels::of(pairs.iter().map(|it| it.1)));
        let folds = options.folds.or(options.ablate.then_some(10));
        if folds.is_some_and(|folds| !(2..=pairs.len().min(100)).contains(&folds)) {
            return Err(Error::Invalid(
                "there must be 2 to 100 folds, and no more than there are pairs".into(),
            ));
        }
        if labels.classes().iter().any(|class| pairs.iter().all(|it| it.1.agrees_with(*class))) {
            return Err(Error::Invalid(
                "the pairs all have the same label, so there is nothing to learn".into(),
            ));
        }
        let (recognizer, has_five) = (
            Recognizer::new(index).with_judge(options.judge.clone()),
            pairs.iter().any(|it| it.1.is_five_way()),
        );
        let examples = recognizer.for_each(&pairs, |&(pair, label)| {
            let lot =
                xxh3_64(pair.text.iter().map(|tree| tree.text()).collect::<String>().as_bytes());
            let converse = label
                .converse()
                .filter(|_| has_five)
                .map(|label| ([&pair.hypothesis[..], &pair.text], label));
            let examples = [([&pair.text[..], &pair.hypothesis], label)]
                .into_iter()
                .chain(converse)
                .map(|(sides, label)| {
                    let side = |at: usize| Tokens::new(sides[at], &recognizer.lexicon);
                    let is_filtered_out =
                        options.lesk_filter && lesk(&side(0), &side(1)) < LESK_THRESHOLD;
                    Ok(Example {
                        features: describe(
                            &recognizer,
                            labels,
                            &knowledge,
                            sides,
                            pair.task.as_deref(),
                        )?,
                        label,
                        lot,
                        is_filtered_out,
                    })
                });
            examples.collect::<Result<Vec<_>>>()
        })?;
        let examples: Vec<_> = examples.iter().flatten().collect();

        let trainer = Trainer { classes: labels.classes(), goal: options.goal };
        let group = |name: &str| name.split(':').next().unwrap_or_default().to_owned();
        let is_own = |name: &str| {
            options.system != System::Prover || ["prover", "judge"].contains(&&group(name)[..])
        };
        let sets: [Usable<'_>; 2] = [&is_own, &|name| name == WORD_OVERLAP];
        let [classifier, baseline] =
            sets.map(|is_used| trainer.fit(&examples, is_used, trainer.tune(&examples, is_used)?));
        let (classifier, examples_used) =
            (classifier?, examples.iter().filter(|it| !it.is_filtered_out).count());
        let mut training = Training {
            corpus,
            examples: examples_used,
            features: classifier.weights.len(),
            cross_validation: None,
            ablations: Vec::new(),
        };
        if let Some(folds) = folds {
            let recipes = trainer.recipes(&examples, sets[0], folds)?;
            let baseline = trainer.cross_validate(
                &examples,
                sets[1],
                &trainer.recipes(&examples, sets[1], folds)?,
            )?;
            training.cross_validation = Some(Evaluation {
                baseline: Some(Box::new(baseline)),
                ..trainer.cross_validate(&examples, sets[0], &recipes)?
            });
            let groups: BTreeSet<_> = classifier
                .weights
                .keys()
                .filter(|_| options.ablate)
                .map(|name| group(name))
                .collect();
            for group in groups {
                let is_left = |name: &str| is_own(name) && name.split(':').next() != Some(&group);
                let Evaluation { accuracy, f1, .. } =
                    trainer.cross_validate(&examples, &is_left, &recipes)?;
                training.ablations.push(Ablation { group, accuracy, f1 });
            }
        }
        let layers = index
            .stats()
            .layers
            .into_iter()
            .filter(|it| it.rules > 0 && it.weight > 0.0)
            .map(|it| (it.name, it.weight));
        Ok((Model::new(labels, layers.collect(), [classifier, baseline?], knowledge), training))
    }
}
