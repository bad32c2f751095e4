//! A model's `config.json`, as the `transformers` library writes it.

use std::collections::BTreeMap;
use std::path::Path;

use entaildb_rule::error::Context;
use entaildb_rule::{Error, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Config {
    #[serde(flatten)]
    pub family: Family,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    pub vocab_size: usize,
    pub layer_norm_eps: f32,
    hidden_act: String,
    #[serde(rename = "id2label")]
    pub labels: Labels,
}

#[derive(Deserialize)]
#[serde(tag = "model_type", rename_all = "kebab-case")]
pub enum Family {
    /// DeBERTa-v3 has this type too.
    DebertaV2(Deberta),
    Roberta {
        pad_token_id: usize,
        type_vocab_size: usize,
    },
}

#[derive(Deserialize)]
pub struct Deberta {
    pub position_buckets: usize,
    max_relative_positions: i64,
    relative_attention: bool,
    share_att_key: bool,
    position_biased_input: bool,
    norm_rel_ebd: String,
    pooler_hidden_act: String,
    #[serde(default)]
    conv_kernel_size: usize,
}

impl Deberta {
    fn is_version_3(&self) -> bool {
        self.relative_attention
            && self.share_att_key
            && !self.position_biased_input
            && self.position_buckets > 0
            && self.max_relative_positions < 1
            && self.conv_kernel_size == 0
            && (&self.norm_rel_ebd[..], &self.pooler_hidden_act[..]) == ("layer_norm", "gelu")
    }
}

/// Which of a model's outputs are which.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "BTreeMap<usize, String>")]
pub struct Labels {
    pub count: usize,
    entailment: usize,
    /// A model of two classes has none.
    contradiction: Option<usize>,
}

impl TryFrom<BTreeMap<usize, String>> for Labels {
    type Error = &'static str;

    fn try_from(names: BTreeMap<usize, String>) -> std::result::Result<Labels, Self::Error> {
        let find = |name| names.values().position(|own| own.eq_ignore_ascii_case(name));
        let entailment = find("entailment").ok_or("`id2label` has no label `entailment`")?;
        Ok(Labels { count: names.len(), entailment, contradiction: find("contradiction") })
    }
}

impl Labels {
    pub fn pick(self, outputs: &[f32]) -> [f32; 2] {
        [outputs[self.entailment], self.contradiction.map_or(0.0, |at| outputs[at])]
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Config> {
        let refusal = |why: String| {
            let cause =
                format!("the judge must be a DeBERTa-v3 or RoBERTa model of entailment: {why}");
            Error::bad_file(path.display(), cause)
        };
        let text = std::fs::read_to_string(path).doing("read", path)?;
        let config: Config = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| refusal(error.to_string()))?;
        let is_usual = config.hidden_act == "gelu"
            && config.num_hidden_layers > 0
            && config.hidden_size.checked_rem(config.num_attention_heads) == Some(0)
            && match &config.family {
                Family::DebertaV2(deberta) => deberta.is_version_3(),
                Family::Roberta { type_vocab_size, .. } => *type_vocab_size > 0,
            };
        is_usual.then_some(config).ok_or_else(|| refusal("its layers are of another kind".into()))
    }

    pub fn most_tokens(&self) -> usize {
        match self.family {
            Family::DebertaV2(_) => self.max_position_embeddings,
            // Its positions start after that of the padding.
            Family::Roberta { pad_token_id, .. } => {
                self.max_position_embeddings.saturating_sub(pad_token_id + 1)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Labels;

    #[test]
    fn labels_are_found_by_their_names() {
        let pick = |json| serde_json::from_str::<Labels>(json).map(|it| it.pick(&[0.1, 0.2, 0.7]));
        let three = r#"{"2": "CONTRADICTION", "0": "ENTAILMENT", "1": "NEUTRAL"}"#;
        assert_eq!(pick(three).unwrap(), [0.1, 0.7]);
        assert_eq!(pick(r#"{"0": "not_entailment", "1": "entailment"}"#).unwrap(), [0.2, 0.0]);
        assert!(pick(r#"{"0": "LABEL_0", "1": "LABEL_1"}"#).is_err());
    }
}
