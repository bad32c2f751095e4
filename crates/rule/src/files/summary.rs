//! What reading some files came to.

/// What a load did with each of its files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoadSummary {
    /// In the order given.
    pub files: Vec<FileSummary>,
    /// What was passed over below the named folders.
    pub strays: Vec<Stray>,
}

/// Something in a folder that holds nothing to read, such as a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stray {
    /// Its path.
    pub name: String,
    /// What it is.
    pub what: String,
}

impl LoadSummary {
    /// The sum of one figure over all files.
    pub fn total(&self, figure: impl Fn(&FileSummary) -> u64) -> u64 {
        self.files.iter().map(figure).sum()
    }
}

/// What a load did with one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileSummary {
    /// The path as given, or what stands for it.
    pub name: String,
    /// Whether it counted.
    pub outcome: Outcome,
    /// Lines that held a rule.
    pub rules: u64,
    /// The sum of their counts.
    pub count: u64,
    /// Lines passed over because they start with `#`.
    pub comments: u64,
    /// Bad lines left out.
    pub bad_lines: u64,
    /// Lines of an import, or sentences of a text, that were sound but passed over.
    pub unused: u64,
    /// Sentences read, if it was mined or imported as a document.
    pub sentences: u64,
    /// Runs of a raw text that were passed over as no text, such as a rule line.
    pub non_text: u64,
}

/// Whether a file counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// Its rules were added, or subtracted.
    #[default]
    Applied,
    /// The same was done before, so it was passed over.
    Repeat,
}
