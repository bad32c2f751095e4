//! The answers to a pattern, as text or as a line of JSON.

use std::io::Write;

use entaildb::Result;
use entaildb::facts::{Derivation, FactAnswer, Premise, QuestionLine};
use entaildb::notation::Escaped;

use super::Style;
use super::json::field;

/// With `titled`, text starts with the question.
pub fn write(
    out: &mut Vec<u8>,
    line: &QuestionLine<'_, '_>,
    style: Style,
    titled: bool,
) -> Result<()> {
    if style.json {
        return json(out, line, style);
    }
    let Ok(Some(answers)) = &line.outcome else { return Ok(()) };
    let indent = if titled { 2 } else { 0 };
    if titled {
        _ = writeln!(out, "{}", Escaped(line.text));
    }
    for answer in answers.iter() {
        _ = writeln!(out, "{:indent$}{:.3}  {}", "", answer.score(), Escaped(&answer.answer()));
        if style.explain {
            answer.fact()?.iter().for_each(|fact| premise(out, fact, indent + INDENT));
            answer.explain()?.iter().for_each(|it| derivation(out, it, indent + INDENT));
        }
    }
    Ok(())
}

/// The width of a score and the gap after it.
const INDENT: usize = 7;

fn derivation(
    out: &mut Vec<u8>,
    Derivation { rule, layer, score, facts, .. }: &Derivation,
    indent: usize,
) {
    _ = writeln!(out, "{:indent$}{score:.3}  {rule}  {layer}", "");
    facts.iter().for_each(|fact| premise(out, fact, indent + INDENT));
}

fn premise(out: &mut Vec<u8>, Premise { clause, score, layer, by, .. }: &Premise, indent: usize) {
    _ = writeln!(
        out,
        "{:indent$}{score:.3}  {clause}  {}",
        "",
        layer.as_deref().unwrap_or("(derived)")
    );
    by.iter().for_each(|by| derivation(out, by, indent + INDENT));
}

fn json(out: &mut Vec<u8>, line: &QuestionLine<'_, '_>, style: Style) -> Result<()> {
    field(out, "{\"question\":", line.text);
    match &line.outcome {
        Err(error) => field(out, ",\"error\":", error.to_string()),
        Ok(answers) => {
            out.extend_from_slice(b",\"answers\":[");
            for (position, answer) in answers.iter().flat_map(|answers| answers.iter()).enumerate()
            {
                out.extend((position > 0).then_some(b','));
                field(out, "{\"answer\":", answer.answer());
                field(out, ",\"score\":", answer.score());
                if style.explain {
                    reasons(out, answer)?;
                }
                out.push(b'}');
            }
            out.push(b']');
        }
    }
    out.extend_from_slice(b"}\n");
    Ok(())
}

fn reasons(out: &mut Vec<u8>, answer: FactAnswer<'_, '_>) -> Result<()> {
    answer.fact()?.into_iter().for_each(|fact| field(out, ",\"fact\":", fact));
    answer.explain().map(|rules| field(out, ",\"rules\":", rules))
}
