use entaildb_rule::{Error, Result};

use crate::settings::is_weight;
use crate::{Layer, Snapshot};

/// What a query asks for, besides its clause.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryOptions {
    /// How many conclusions to give, best first; 0 means all. The default is 10.
    pub top: usize,
    /// Leave out conclusions that score less.
    pub min_score: f64,
    /// Pass over counted rules with a lower count. This changes no score.
    pub min_count: u64,
    /// Allow no argument of the clause to be left over.
    pub exact: bool,
    /// Ask what entails the clause.
    pub reverse: bool,
    /// The layers to consult, each with a weight or else the store's. Empty means all. A layer
    /// whose weight is 0 is not consulted.
    pub layers: Vec<(String, Option<f64>)>,
    /// Score a conclusion by the weighted mean of its best score in each layer.
    pub interpolate: bool,
    /// Follow chains of up to so many rules, each applied to the last one's conclusion. The default
    /// is 1.
    pub depth: usize,
}

impl Default for QueryOptions {
    fn default() -> Self {
        QueryOptions {
            top: 10,
            min_score: 0.0,
            min_count: 0,
            exact: false,
            reverse: false,
            layers: Vec::new(),
            interpolate: false,
            depth: 1,
        }
    }
}

impl QueryOptions {
    /// Sets [`QueryOptions::layers`] from text such as `order1,order2=0.3`.
    pub fn set_layers(&mut self, text: &str) -> Result<()> {
        let layer = |item: &str| match item.split_once('=') {
            None => Ok((item.trim().to_owned(), None)),
            Some((name, weight)) => match weight.trim().parse() {
                Ok(weight) if is_weight(weight) => Ok((name.trim().to_owned(), Some(weight))),
                _ => Err(bad_weight(name)),
            },
        };
        self.layers = text.split(',').map(layer).collect::<Result<_>>()?;
        Ok(())
    }
}

fn bad_weight(layer: &str) -> Error {
    Error::Invalid(format!("the weight of layer `{layer}` must be a number from 0 to 1"))
}

#[derive(Clone, Copy)]
pub(super) struct Consulted<'r> {
    pub layer: &'r Layer,
    /// Among the store's layers.
    pub position: usize,
    pub weight: f64,
    /// Whether its conclusions are left out where they only repeat another with fewer arguments.
    /// Users' own rules always give theirs.
    pub is_brief: bool,
}

/// Options, resolved against one snapshot.
pub(super) struct Plan<'r> {
    pub snapshot: &'r Snapshot,
    pub layers: Vec<Consulted<'r>>,
    pub top: usize,
    pub min_score: f64,
    pub min_count: u64,
    pub exact: bool,
    pub reverse: bool,
    pub interpolate: bool,
    /// Whether a conclusion is given once, by its best rule.
    pub distinct: bool,
    /// False for the clauses inside a chain, which have only ids.
    pub has_words: bool,
}

impl<'r> Plan<'r> {
    pub fn new(snapshot: &'r Snapshot, options: &QueryOptions) -> Result<Self> {
        let QueryOptions { top, min_score, min_count, exact, reverse, interpolate, .. } = *options;
        if min_score.is_nan() {
            return Err(Error::Invalid("the least score must be a number".into()));
        }
        let consult = |position: usize, weight: Option<f64>| {
            let info = &snapshot.manifest.layers[position];
            let (name, is_brief) =
                (&info.name, (info.is_lexical || info.has_chances) && !reverse && !interpolate);
            let weight = weight.unwrap_or_else(|| snapshot.manifest.settings.weight(name));
            let consulted =
                Consulted { layer: &snapshot.layers[position], position, weight, is_brief };
            if is_weight(weight) { Ok(consulted) } else { Err(bad_weight(name)) }
        };
        let mut layers: Vec<_> = if options.layers.is_empty() {
            (0..snapshot.layers.len())
                .map(|position| consult(position, None))
                .collect::<Result<_>>()
        } else {
            options
                .layers
                .iter()
                .map(|(name, weight)| consult(snapshot.layer_named(name)?, *weight))
                .collect()
        }?;
        layers.sort_by_key(|it| it.position);
        if layers.is_sorted_by(|a, b| a.position < b.position) {
            layers.retain(|it| it.weight > 0.0);
            let top = if top == 0 { usize::MAX } else { top };
            Ok(Plan {
                snapshot,
                layers,
                top,
                min_score,
                min_count,
                exact,
                reverse,
                interpolate,
                distinct: true,
                has_words: true,
            })
        } else {
            Err(Error::Invalid("a layer is named twice".into()))
        }
    }
}

impl Consulted<'_> {
    #[inline(always)]
    pub fn score(&self, count: u64, divisor: f64) -> f64 {
        self.weight * (count as i64 as f64 / divisor)
    }
}
