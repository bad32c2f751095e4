//! Knowledge graphs as sources: their facts, and the rules that AnyBURL and AMIE learn from them.

mod amie;
mod anyburl;
mod fact_files;
mod fact_layout;
mod ntriples;

use entaildb_rule::amount::Score;
use entaildb_rule::files::lines::{self, Flaw};
use entaildb_rule::limits::PATTERN_ARGUMENTS;
use entaildb_rule::{Pattern, Problem, Result, Term};

use crate::load::{ChunkReport, OpenFile, Stage};

pub use amie::stage as stage_amie;
pub use anyburl::stage as stage_anyburl;
pub use fact_files::stage as stage_facts;
pub use fact_layout::FactKind;

/// A name without the angle brackets that RDF puts around an IRI, so that all files spell it alike.
#[inline]
fn bare(name: &str) -> &str {
    let inside = name.strip_prefix('<').and_then(|name| name.strip_suffix('>'));
    inside.filter(|iri| iri.contains("://")).unwrap_or(name)
}

fn triple<'a>(relation: &'a str, [subject, object]: [Term<'a>; 2]) -> Pattern<'a> {
    Pattern::new(bare(relation)).with("subj", subject).with("obj", object)
}

/// The names of one rule's variables, by number.
#[derive(Default)]
struct Variables<'a>(smallvec::SmallVec<[&'a str; 8]>);

impl<'a> Variables<'a> {
    fn term(&mut self, name: &'a str) -> Result<Term<'a>, Flaw> {
        let number = self.0.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.0.push(name);
            self.0.len() - 1
        });
        let fits = number < PATTERN_ARGUMENTS;
        fits.then_some(Term::Variable(number as u8))
            .ok_or_else(|| Flaw::new(Problem::TooManyPremises))
    }
}

/// What a line of rules holds.
#[expect(clippy::large_enum_variant, reason = "nearly every line is a rule, and none is kept")]
enum Line<'a> {
    Rule {
        antecedent: Pattern<'a>,
        consequent: Pattern<'a>,
        score: f64,
    },
    /// A rule that says nothing about any fact.
    Unusable,
    Comment,
    Blank,
}

fn read_rules(
    (file, first_line): (&OpenFile, u64),
    chunk: &[u8],
    stage: &mut Stage<'_>,
    report: &mut ChunkReport,
    read: impl Fn(&str) -> Result<Line<'_>, Flaw>,
) -> Result<()> {
    for (number, (bytes, text)) in (first_line..).zip(lines::split(chunk)) {
        let line = text
            .and_then(|text| if lines::is_empty_row(text) { Ok(Line::Blank) } else { read(text) });
        let staged = line.and_then(|line| {
            match line {
                Line::Rule { antecedent, consequent, score } if score > 0.0 => {
                    stage.push(&antecedent, &consequent, Score::new(score)).map_err(Flaw::new)?;
                }
                Line::Rule { .. } | Line::Unusable => report.unused += 1,
                Line::Comment => report.comments += 1,
                Line::Blank => {}
            }
            Ok(())
        });
        staged.or_else(|flaw| report.reject(file, number, flaw, bytes, None))?;
    }
    Ok(())
}
