//! Making a layer with fixed scores.

use entaildb_index::layer::{LayerInfo, LayerKind};
use entaildb_index::settings::BLOCKED;
use entaildb_rule::files::{LoadSummary, Progress};
use entaildb_rule::{Error, Result};

use crate::Writer;
use crate::load::{Effect, LoadOptions, RuleSource};

const LONGEST_NAME: usize = 40;

/// What an import did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imported {
    /// The layer's name.
    pub layer: String,
    /// The number of rules in it; `None` if it held them already, and nothing changed.
    pub rules: Option<u64>,
    /// What each file gave.
    pub summary: LoadSummary,
}

impl Writer {
    /// Makes a layer of a source's scored rules, in one commit. A rule that arises twice takes the
    /// higher score. A layer of that name with other rules is an error, unless `replace` is set.
    pub fn import_from(
        &mut self,
        source: impl RuleSource,
        layer: &str,
        replace: bool,
        options: &LoadOptions,
    ) -> Result<Imported> {
        let layer = layer_name(layer)?;
        let info = LayerInfo {
            is_lexical: source.is_lexical(),
            has_chances: source.has_chances(),
            ..LayerInfo::new(&layer, LayerKind::Scored)
        };
        let kind = source.kind();
        self.change(|change| {
            let (staged, summary) = change.stage(source, options, Effect::Set)?;
            if staged.rows() == 0 {
                let file = summary.files.first().map_or("the input", |file| &file.name);
                return Err(Error::bad_file(file, format!("as {kind} it gives no rules")));
            }
            options.report(Progress::Indexing);
            Ok(Imported { rules: change.import(&info, &staged, replace)?, layer, summary })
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
