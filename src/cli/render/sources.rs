//! Answers and verdicts, with the sentences that they come from.

use entaildb::Result;
use entaildb::notation::Escaped;
use entaildb::prove::{Place, Reply, Source, Verification};
use serde::Serialize;

use super::json::field;
use super::judgement;

pub fn cited(place: Option<&Place>, sentence: &str) -> String {
    let place = place.map(|Place { file, line }| format!("{}:{line}  ", Escaped(file)));
    format!("{}{}", place.unwrap_or_default(), Escaped(sentence))
}

fn quote(place: Option<&Place>, sentence: &str) -> String {
    format!("  from  {}\n", cited(place, sentence))
}

fn indented(text: &str, width: usize) -> String {
    text.lines().map(|line| format!("{:width$}{line}\n", "")).collect()
}

pub fn replies(replies: &[Reply], indent: usize) -> String {
    let reply = |reply: &Reply| {
        let from = quote(reply.place.as_ref(), &reply.sentence);
        let judged: String = reply
            .judged
            .iter()
            .map(|&odds| format!("  by    {}\n", judgement::judge(odds)))
            .collect();
        format!("{}\n{from}{}{judged}", Escaped(&reply.phrase), judgement::by(&reply.by))
    };
    indented(&replies.iter().map(reply).collect::<String>(), indent)
}

/// A line of a file of questions.
pub fn question(text: &str, found: &Result<Vec<Reply>>, as_json: bool) -> Vec<u8> {
    if !as_json {
        let titled = found.iter().map(|found| format!("{}\n{}", Escaped(text), replies(found, 2)));
        return titled.collect::<String>().into();
    }
    let mut out = Vec::new();
    field(&mut out, "{\"question\":", text);
    match found {
        Ok(found) => field(&mut out, ",\"answers\":", found),
        Err(error) => field(&mut out, ",\"error\":", error.to_string()),
    }
    out.extend_from_slice(b"}\n");
    out
}

pub fn verification(Verification { source, against, .. }: &Verification) -> String {
    let shown = |Source { place, sentence, proof, .. }: &Source| {
        judgement::proof(proof).replacen('\n', &format!("\n{}", quote(Some(place), sentence)), 1)
    };
    match (source, against) {
        (Some(source), Some(against)) => {
            format!(
                "unknown: the sources disagree\n{}",
                indented(&(shown(source) + &shown(against)), 2)
            )
        }
        (Some(source), None) => shown(source),
        (None, _) => "unknown\n".into(),
    }
}

/// A line of a file of claims. `None` stands for a blank one.
pub fn claim(text: &str, found: &Result<Option<Verification>>) -> String {
    let titled = |found| format!("{}\n{}", Escaped(text), indented(&verification(found), 2));
    found.iter().flatten().map(titled).collect()
}

pub fn claim_json(claim: &str, found: &Result<Option<Verification>>) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line<'a> {
        claim: &'a str,
        #[serde(flatten)]
        found: Option<&'a Verification>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    }
    let (error, mut out) = (found.as_ref().err().map(ToString::to_string), Vec::new());
    field(&mut out, "", Line { claim, found: found.iter().flatten().next(), error });
    out.push(b'\n');
    out
}
