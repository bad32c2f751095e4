//! From tokens to the probability of each label.

use entaildb_rule::Result;
use rayon::prelude::*;
use rten_tensor::prelude::*;
use rten_vecmath::{Gelu, Tanh};

use crate::attention::{Attention, Distances, Sequence};
use crate::config::{Config, Family};
use crate::layers::{LayerNorm, Linear, Rows, activated, add, each_row, softmax};
use crate::weights::Weights;

/// What a family calls its tensors, and does after its pooler.
struct Design {
    root: &'static str,
    projections: [&'static str; 3],
    pooler: &'static str,
    classifier: &'static str,
    pooler_activation: fn(Rows) -> Rows,
}

const DEBERTA: Design = Design {
    root: "deberta",
    projections: ["query_proj", "key_proj", "value_proj"],
    pooler: "pooler.dense",
    classifier: "classifier",
    pooler_activation: |rows| activated(rows, Gelu {}),
};

const ROBERTA: Design = Design {
    root: "roberta",
    projections: ["query", "key", "value"],
    pooler: "classifier.dense",
    classifier: "classifier.out_proj",
    pooler_activation: |rows| activated(rows, Tanh {}),
};

struct Layer {
    attention: Attention,
    mix: Linear,
    after_attention: LayerNorm,
    widen: Linear,
    narrow: Linear,
    after_all: LayerNorm,
}

impl Layer {
    fn read(
        weights: &Weights,
        config: &Config,
        design: &Design,
        number: usize,
        distances: Option<&Distances>,
    ) -> Result<Layer> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let name = |part: &str| format!("{}.encoder.layer.{number}.{part}", design.root);
        let linear = |part: &str, shape| Linear::read(weights, &name(part), shape);
        let norm = |part| LayerNorm::read(weights, &name(part), width, config.layer_norm_eps);
        let [query, key, value] =
            design.projections.map(|part| linear(&format!("attention.self.{part}"), [width; 2]));
        Ok(Layer {
            attention: Attention::new(
                [query?, key?, value?],
                config.num_attention_heads,
                distances,
            )?,
            mix: linear("attention.output.dense", [width; 2])?,
            after_attention: norm("attention.output")?,
            widen: linear("intermediate.dense", [width, wide])?,
            narrow: linear("output.dense", [wide, width])?,
            after_all: norm("output")?,
        })
    }

    fn of(&self, attending: Rows, all: &Rows, sequences: &[Sequence]) -> Result<Rows> {
        let gathered = self.attention.of(&attending, all, sequences)?;
        let rows = self.after_attention.of_sum(self.mix.of(&gathered)?, attending);
        let wide = activated(self.widen.of(&rows)?, Gelu {});
        Ok(self.after_all.of_sum(self.narrow.of(&wide)?, rows))
    }
}

pub struct Encoder {
    weights: Weights,
    design: &'static Design,
    /// The number of words, and the length of each one's vector.
    vocabulary: [usize; 2],
    /// What is added to the word in each position, if anything is.
    positions: Vec<Vec<f32>>,
    after_embedding: LayerNorm,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

impl Encoder {
    pub fn new(config: &Config, weights: Weights) -> Result<Encoder> {
        let width = config.hidden_size;
        let norm = |owner: &str| LayerNorm::read(&weights, owner, width, config.layer_norm_eps);
        let table = |name, rows| weights.matrix(name, [rows, width]);
        let (design, positions, distances) = match config.family {
            Family::DebertaV2(ref deberta) => {
                let vectors =
                    table("deberta.encoder.rel_embeddings.weight", 2 * deberta.position_buckets)?;
                let vectors = norm("deberta.encoder")?.of(vectors);
                (
                    &DEBERTA,
                    Vec::new(),
                    Some(Distances { vectors, most_tokens: config.most_tokens() }),
                )
            }
            Family::Roberta { pad_token_id, type_vocab_size } => {
                let mut positions = table(
                    "roberta.embeddings.position_embeddings.weight",
                    config.max_position_embeddings,
                )?;
                let types =
                    table("roberta.embeddings.token_type_embeddings.weight", type_vocab_size)?
                        .into_data();
                each_row(&mut positions).for_each(|position| add(position, &types));
                let used = each_row(&mut positions).skip(pad_token_id + 1);
                (&ROBERTA, used.map(|position| position.to_vec()).collect(), None)
            }
        };
        let layers = (0..config.num_hidden_layers).into_par_iter();
        let layers =
            layers.map(|number| Layer::read(&weights, config, design, number, distances.as_ref()));
        Ok(Encoder {
            design,
            vocabulary: [config.vocab_size, width],
            positions,
            after_embedding: norm(&format!("{}.embeddings", design.root))?,
            layers: layers.collect::<Result<_>>()?,
            pooler: Linear::read(&weights, design.pooler, [width; 2])?,
            classifier: Linear::read(&weights, design.classifier, [width, config.labels.count])?,
            weights,
        })
    }

    fn embedded(&self, batch: &[Vec<u32>]) -> Result<Rows> {
        let name = format!("{}.embeddings.word_embeddings.weight", self.design.root);
        let ([_, width], mut numbers) = (self.vocabulary, Vec::new());
        for (position, &token) in batch.iter().flat_map(|tokens| tokens.iter().enumerate()) {
            let start = token as usize * width;
            let mut vector = self.weights.part(&name, &self.vocabulary, start..start + width)?;
            self.positions.get(position).into_iter().for_each(|place| add(&mut vector, place));
            numbers.extend(vector);
        }
        Ok(self.after_embedding.of(Rows::from_data([numbers.len() / width, width], numbers)))
    }

    /// For each sequence of tokens, the probability of each label.
    pub fn probabilities(&self, batch: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let (mut rows, mut sequences, mut end) = (self.embedded(batch)?, Vec::new(), 0);
        for tokens in batch {
            let span = end..end + tokens.len();
            end = span.end;
            sequences.push(Sequence { queries: span.clone(), keys: span });
        }
        for (number, layer) in (1..).zip(&self.layers) {
            let attending = match number == self.layers.len() {
                true => first_tokens(&rows, &mut sequences),
                false => rows.clone(),
            };
            rows = layer.of(attending, &rows, &sequences)?;
        }
        let pooled = (self.design.pooler_activation)(self.pooler.of(&rows)?);
        let mut outputs = self.classifier.of(&pooled)?;
        each_row(&mut outputs).for_each(softmax);
        Ok(each_row(&mut outputs).map(|row| row.to_vec()).collect())
    }
}

/// Lets only the first token of each sequence attend, as the classifier reads no other.
fn first_tokens(rows: &Rows, sequences: &mut [Sequence]) -> Rows {
    (0..).zip(&mut *sequences).for_each(|(row, sequence)| sequence.queries = row..row + 1);
    Rows::from_fn([sequences.len(), rows.size(1)], |[row, column]| {
        rows[[sequences[row].keys.start, column]]
    })
}
