//! Opening the judge that `--judge` names.

use entaildb::{Judge, Result};

use crate::cli::args;

impl args::Judging {
    pub fn open(&self) -> Result<Option<Judge>> {
        self.judge.as_ref().map(|model| open(model.as_deref())).transpose()
    }
}

#[cfg(feature = "judge")]
fn open(model: Option<&str>) -> Result<Judge> {
    use indicatif::{ProgressBar, ProgressFinish};

    let (model, mut meter) = (model.unwrap_or(entaildb::prove::USUAL_MODEL), None);
    Judge::open(model, |download| {
        let meter = meter.get_or_insert_with(|| {
            let (megabytes, folder) =
                (download.total.div_ceil(1_000_000), download.folder.display());
            crate::cli::say(format_args!(
                "downloading the judge {model}, {megabytes} MB, to {folder}"
            ));
            ProgressBar::new(download.total)
                .with_style(crate::cli::files::bar_style(
                    "{wide_bar} {bytes}/{total_bytes} ({eta})",
                ))
                .with_finish(ProgressFinish::AndClear)
        });
        meter.set_position(download.done);
    })
}

#[cfg(not(feature = "judge"))]
fn open(_: Option<&str>) -> Result<Judge> {
    Err(entaildb::Error::Invalid(
        "this build has no judge; build it with the feature `judge`".into(),
    ))
}
