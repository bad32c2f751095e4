//! Saying what a command read, and all that it left out.

use std::time::Instant;

use entaildb::files::{LoadSummary, Outcome};

use crate::cli::render::counted;
use crate::cli::say;

/// How many files of one kind are named, before the rest are only counted.
const NAMED_FILES: usize = 5;

/// How many of what had what done to them, as in "left out 3 bad lines".
pub struct Note<'a> {
    done: &'a str,
    number: u64,
    noun: &'a str,
    detail: &'a str,
}

impl<'a> Note<'a> {
    pub fn new(done: &'a str, number: u64, noun: &'a str) -> Self {
        Note { done, number, noun, detail: "" }
    }

    pub fn with(self, detail: &'a str) -> Self {
        Note { detail, ..self }
    }
}

/// The notes that count anything, each after a semicolon.
pub fn describe(notes: &[Note<'_>]) -> String {
    let notes = notes.iter().filter(|note| note.number > 0);
    notes
        .map(|note| format!("; {} {}{}", note.done, counted(note.number, note.noun), note.detail))
        .collect()
}

/// Says the notes on a line of their own, if any counts anything.
pub fn say_notes(notes: &str) {
    notes.strip_prefix("; ").into_iter().for_each(say);
}

/// Names the first few files that were passed over, and gives the notes that count them all.
pub fn passed_over(summary: &LoadSummary, why_repeated: &str) -> String {
    let repeats: Vec<_> =
        summary.files.iter().filter(|file| file.outcome == Outcome::Repeat).collect();
    for file in repeats.iter().take(NAMED_FILES) {
        say(format_args!("{}: {why_repeated}", file.name));
    }
    for stray in summary.strays.iter().take(NAMED_FILES) {
        say(format_args!("{}: passed over, as it is {}", stray.name, stray.what));
    }
    describe(&[
        Note::new("passed over", repeats.len() as u64, "repeated file"),
        Note::new("passed over", summary.strays.len() as u64, "file").with(" with nothing to read"),
    ])
}

/// What was left out of some texts.
pub fn omissions(summary: &LoadSummary) -> String {
    describe(&[
        Note::new("passed over", summary.total(|file| file.non_text), "run").with(" of non-text"),
        Note::new("left out", summary.total(|file| file.bad_lines), "bad sentence"),
    ])
}

pub const READ_ALREADY: &str = "already read, so passed over";

/// For a command that reads text, and has no summary of its own.
pub fn say_omissions(summary: &LoadSummary) {
    say_notes(&(passed_over(summary, READ_ALREADY) + &omissions(summary)));
}

/// `held` is the number of rules in the store.
pub fn summarize(
    summary: &LoadSummary,
    verb: &str,
    notes: &str,
    held: Option<u64>,
    started: Instant,
) {
    let repeats = match held {
        Some(_) => passed_over(
            summary,
            &format!("already {verb}, so passed over; --again counts it anyway"),
        ),
        None => passed_over(summary, READ_ALREADY),
    };
    let rules = counted(summary.total(|file| file.rules), "rule");
    let files = counted(summary.total(|file| (file.outcome == Outcome::Applied).into()), "file");
    let held: String = held
        .iter()
        .map(|&held| format!("; the store holds {}", counted(held, "distinct rule")))
        .collect();
    let seconds = started.elapsed().as_secs_f64();
    say(format_args!("{verb} {rules} from {files} in {seconds:.2} s{repeats}{notes}{held}"));
}
