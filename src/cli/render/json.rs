//! JSON Lines, as the files in `schema/` describe them.

use entaildb::query::Found;
use entaildb::{Answer, Conclusion, Error, Result, Term};
use serde::Serialize;

use super::Style;

/// Appends punctuation and a field's name as given, and then its value.
#[inline(always)]
pub fn field(out: &mut Vec<u8>, before: &str, value: impl Serialize) {
    out.extend_from_slice(before.as_bytes());
    // Neither a Vec nor these types can fail.
    _ = serde_json::to_writer(out, &value);
}

/// An imported rule has no count.
fn count(count: u64) -> Option<u64> {
    (count > 0).then_some(count)
}

pub fn print_lines(values: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
    let mut out = Vec::new();
    for value in values {
        field(&mut out, "", value);
        out.push(b'\n');
    }
    crate::cli::print(out)
}

/// The answers to the clauses of a sentence, as one line.
pub fn sentence(
    out: &mut Vec<u8>,
    typed: &str,
    answers: &[(String, Answer<'_>)],
    style: Style,
) -> Result<()> {
    field(out, "{\"query\":", typed);
    field(out, ",\"clauses\":", answers.iter().map(|it| &it.0).collect::<Vec<_>>());
    out.extend_from_slice(b",\"entails\":[");
    let conclusions =
        answers.iter().flat_map(|(from, answer)| answer.iter().map(move |it| (from, it)));
    for (position, (from, conclusion)) in conclusions.enumerate() {
        out.extend((position > 0).then_some(b','));
        clause(out, conclusion);
        field(out, ",\"words\":", conclusion.to_pattern().to_words());
        field(out, ",\"from\":", from);
        figures(out, (conclusion.score(), conclusion.layer(), conclusion.count()));
        if style.explain {
            evidence(out, conclusion)?;
        }
        out.push(b'}');
    }
    out.extend_from_slice(b"]}\n");
    Ok(())
}

#[inline]
fn figures(out: &mut Vec<u8>, (score, layer, seen): (f64, &str, u64)) {
    field(out, ",\"score\":", score);
    field(out, ",\"layer\":", layer);
    field(out, ",\"count\":", count(seen));
}

pub fn query(
    out: &mut Vec<u8>,
    typed: &str,
    outcome: Result<Option<&Answer<'_>>, &Error>,
    style: Style,
) -> Result<()> {
    field(out, "{\"query\":", typed);
    match outcome {
        Err(error) => field(out, ",\"error\":", error.to_string()),
        Ok(answer) => {
            out.extend_from_slice(b",\"entails\":[");
            let (mut previous, mut printed) = (None, 0..0);
            for (position, conclusion) in answer.into_iter().flat_map(Answer::iter).enumerate() {
                out.extend((position > 0).then_some(b','));
                clause(out, conclusion);
                let figures = (conclusion.score(), conclusion.layer(), conclusion.count());
                // Neighbours often tie, and copying their figures is much faster than printing a float.
                if previous.replace(figures) == Some(figures) {
                    out.extend_from_within(printed.clone());
                } else {
                    let start = out.len();
                    self::figures(out, figures);
                    printed = start..out.len();
                }
                if style.explain {
                    evidence(out, conclusion)?;
                }
                out.push(b'}');
            }
            out.push(b']');
        }
    }
    out.extend_from_slice(b"}\n");
    Ok(())
}

#[inline]
fn clause(out: &mut Vec<u8>, conclusion: Conclusion<'_>) {
    out.extend_from_slice(b"{\"clause\":\"");
    let start = out.len();
    conclusion.write_to(out);
    // Notation puts a backslash in all that JSON would escape, so without one it is JSON already.
    if out[start..].contains(&b'\\') {
        out.truncate(start - 1);
        field(out, "", conclusion.to_string());
    } else {
        out.push(b'"');
    }
    if conclusion.depth() > 1 {
        field(out, ",\"depth\":", conclusion.depth());
    }
}

fn evidence(out: &mut Vec<u8>, conclusion: Conclusion<'_>) -> Result<()> {
    let evidence = conclusion.explain()?;
    field(out, ",\"evidence\":{\"rule\":", evidence.rule.to_string());
    field(out, ",\"total\":", (evidence.total > 0).then_some(evidence.total));
    out.extend_from_slice(b",\"bindings\":{");
    for (position, &(variable, word)) in evidence.bindings.iter().enumerate() {
        field(out, if position == 0 { "" } else { "," }, Term::Variable(variable).to_string());
        field(out, ":", word);
    }
    out.push(b'}');
    for (position, step) in evidence.chain.iter().enumerate() {
        field(
            out,
            if position == 0 { ",\"chain\":[{\"rule\":" } else { ",{\"rule\":" },
            step.rule.to_string(),
        );
        field(out, ",\"count\":", count(step.count));
        if conclusion.depth() > 1 {
            field(out, ",\"layer\":", step.layer);
            field(out, ",\"score\":", step.score);
        }
        out.push(b'}');
    }
    out.extend_from_slice(if evidence.chain.is_empty() { b"}" } else { b"]}" });
    Ok(())
}

pub fn rules(out: &mut Vec<u8>, found: &[Found<'_>]) -> Result<()> {
    for found in found {
        let rule = found.rule()?;
        field(out, "{\"antecedent\":", rule.antecedent().to_string());
        field(out, ",\"consequent\":", rule.consequent().to_string());
        field(out, ",\"layer\":", found.layer());
        field(out, ",\"count\":", count(found.count()));
        field(out, ",\"score\":", found.score());
        out.extend_from_slice(b"}\n");
    }
    Ok(())
}
