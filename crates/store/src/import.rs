//! Making a layer of facts, or of rules with fixed scores.

use entaildb_index::layer::{LayerInfo, LayerKind};
use entaildb_index::settings::BLOCKED;
use entaildb_rule::files::{LoadSummary, Progress};
use entaildb_rule::{Error, Result};

use crate::Writer;
use crate::load::{Effect, LoadOptions, RuleSource};

const LONGEST_NAME: usize = 40;

/// What an import does if its layer is there already, and holds something else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// It fails.
    #[default]
    Refuse,
    /// It swaps the whole layer.
    Replace,
    /// It adds to the layer.
    Append,
}

/// What an import did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imported {
    /// The layer's name.
    pub layer: String,
    /// The number of rules or facts in it; `None` if it held them already, and nothing changed.
    pub rules: Option<u64>,
    /// Whether they are facts.
    pub has_facts: bool,
    /// What each file gave.
    pub summary: LoadSummary,
}

impl Writer {
    /// Makes a layer of a source's scored rules or facts, in one commit. One that arises twice takes
    /// the higher score.
    pub fn import_from(
        &mut self,
        source: impl RuleSource,
        layer: &str,
        on_conflict: OnConflict,
        options: &LoadOptions,
    ) -> Result<Imported> {
        let layer = layer_name(layer)?;
        let info = LayerInfo {
            is_lexical: source.is_lexical(),
            has_chances: source.has_chances(),
            ..LayerInfo::new(&layer, LayerKind::Scored)
        };
        let (kind, has_facts) = (source.kind(), source.has_facts());
        let things = |has_facts| if has_facts { "facts" } else { "rules" };
        let old = self.snapshot.manifest.layers.iter().find(|old| old.name == layer);
        if old.is_some_and(|old| (old.kind == LayerKind::Facts) != has_facts) {
            let held = things(!has_facts);
            return Err(Error::Invalid(format!(
                "the layer `{layer}` holds {held}; drop it, or name another with the option `layer`"
            )));
        }
        self.change(|change| {
            let (staged, summary) = change.stage(source, options, Effect::Set)?;
            if staged.rows() == 0 && staged.facts.is_empty() {
                let file = summary.files.first().map_or("the input", |file| &file.name);
                return Err(Error::bad_file(
                    file,
                    format!("as {kind} it gives no {}", things(has_facts)),
                ));
            }
            options.report(Progress::Indexing);
            let rules = match has_facts {
                true => change.import_facts(&layer, staged.facts, on_conflict),
                false => change.import(&info, &staged, on_conflict),
            }?;
            Ok(Imported { rules, has_facts, layer, summary })
        })
    }
}

fn layer_name(typed: &str) -> Result<String> {
    let name = typed.trim().to_ascii_lowercase();
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= LONGEST_NAME
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    if !is_plain {
        Err(Error::Invalid(format!(
            "a layer's name is up to {LONGEST_NAME} ASCII letters, digits, `_`, `-` and `.`, not `{typed}`"
        )))
    } else if name == BLOCKED
        || name.strip_prefix("order").is_some_and(|it| it.parse::<u8>().is_ok())
    {
        Err(Error::Invalid(format!(
            "the name `{name}` is the store's own; choose another with the option `layer`"
        )))
    } else {
        Ok(name)
    }
}
