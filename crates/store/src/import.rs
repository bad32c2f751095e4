//! Making a layer of facts, of documents, or of rules with fixed scores.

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
    /// The number of rules, facts or sentences in it; `None` if it held them already, and nothing changed.
    pub rules: Option<u64>,
    /// Which of those it holds.
    pub kind: LayerKind,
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
        let (source_name, kind) = (source.kind(), source.layer_kind());
        let old = self.snapshot.manifest.layers.iter().find(|old| old.name == layer);
        if let Some(held) = old.filter(|old| old.kind != kind).map(|old| old.kind.unit()) {
            return Err(Error::Invalid(format!(
                "the layer `{layer}` holds {held}s; drop it, or name another with the option `layer`"
            )));
        }
        self.change(|change| {
            let (staged, summary) = change.stage(source, options, Effect::Set)?;
            if staged.rows() == 0 && staged.facts.is_empty() && staged.documents.is_empty() {
                let file = summary.files.first().map_or("the input", |file| &file.name);
                return Err(Error::bad_file(
                    file,
                    format!("as {source_name} it gives no {}s", kind.unit()),
                ));
            }
            options.report(Progress::Indexing);
            let rules = match kind {
                LayerKind::Facts => change.import_facts(&layer, staged.facts, on_conflict),
                LayerKind::Documents => {
                    change.import_documents(&layer, staged.documents, on_conflict)
                }
                _ => change.import(&info, &staged, on_conflict),
            }?;
            Ok(Imported { rules, kind, layer, summary })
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
