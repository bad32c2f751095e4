//! What a file's labels mean, which can depend on the others that it uses.

use super::{Label, Raw};

/// How data sets say that a pair has no label.
const NO_LABEL: [&str; 5] = ["", "-", "undef", "hidden", "nan"];
/// The number by which Hugging Face's data sets say so.
const NO_NUMBER: f64 = -1.0;

pub struct Spelling<'a> {
    /// Beside `unknown`, as in FraCaS and the three-way RTE sets, `no` means contradiction.
    no_contradicts: bool,
    /// Beside `e` or `c` and no `y`, as in ANLI, `n` means neutral.
    n_is_neutral: bool,
    numbered: &'a [Label],
}

impl<'a> Spelling<'a> {
    pub fn of(raws: &[Raw], numbered: &'a [Label]) -> Self {
        let has = |name: &str| raws.iter().any(|raw| raw.label.trim().eq_ignore_ascii_case(name));
        let n_is_neutral = (has("e") || has("c")) && !has("y");
        Spelling { no_contradicts: has("unknown"), n_is_neutral, numbered }
    }

    pub fn read(&self, written: &str) -> Result<Option<Label>, String> {
        let name = written.trim().to_lowercase();
        match (&name[..], name.parse::<f64>()) {
            (name, _) if NO_LABEL.contains(&name) => Ok(None),
            ("no", _) if self.no_contradicts => Ok(Some(Label::CONTRADICTION)),
            ("n", _) if self.n_is_neutral => Ok(Some(Label::NEUTRAL)),
            (_, Ok(NO_NUMBER)) => Ok(None),
            (_, Ok(_)) if self.numbered.is_empty() => Err(format!(
                "the label `{name}` is ambiguous, as data sets number their classes differently; \
                 name them from 0 on, by the option `label_names=entailment,neutral,contradiction`"
            )),
            (_, Ok(number)) => {
                let mut labels = (0u8..).zip(self.numbered);
                let found = labels.find(|&(position, _)| f64::from(position) == number);
                found.map(|(_, &label)| Some(label)).ok_or_else(|| {
                    format!("the option `label_names` has no name for the label `{name}`")
                })
            }
            _ => name.parse().map(Some),
        }
    }
}
