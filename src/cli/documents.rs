//! The commands that ask and verify against documents.

use std::path::Path;

use entaildb::facts::QuestionLine;
use entaildb::prove::Documents;
use entaildb::query::LayerKind;
use entaildb::{Error, Parser, Pattern, Reader, Result, Threshold, Tree};

use crate::cli::files::{Meter, input};
use crate::cli::render::{Style, answers, json, sources};
use crate::cli::{args, complain, print, read, report, say};

pub fn require_stored(reader: &Reader) -> Result<()> {
    let cause = "the store has no documents; `entaildb import STORE documents PATH` adds some, and --in FILE reads a text in their place";
    reader.holds(LayerKind::Documents).then_some(()).ok_or_else(|| Error::Invalid(cause.into()))
}

/// Those of the store, or a text in their place.
fn open<'r>(
    reader: &'r Reader,
    parser: &'r Parser,
    (threshold, judging): (Threshold, &args::Judging),
    (text, texts): (Option<&Path>, &args::Texts),
) -> Result<Documents<'r>> {
    let mut documents = reader.documents(parser, threshold)?;
    if let Some(text) = text {
        let meter = Meter::new();
        let summary =
            documents.read(input(text), texts.format(), &texts.reading.options(&meter))?;
        drop(meter);
        report::say_omissions(&summary);
    } else {
        require_stored(reader)?;
    }
    if reader.stats().layers.iter().all(|layer| layer.rules == 0) {
        say(
            "the store has no rules, so only the text's own words count; `entaildb import STORE english` adds some",
        );
    }
    Ok(documents.with_judge(judging.open()?))
}

/// Prints the answers to a typed question.
pub fn answer(documents: &Documents<'_>, parser: &Parser, typed: &str, top: usize) -> Result<()> {
    let found = documents.answer(&parser.parse(typed)?, top)?;
    if found.is_empty() {
        let nor = if documents.recognizer().judge.is_some() {
            ", and the judge is sure of none"
        } else {
            ""
        };
        say(format_args!("no sentence proves an answer, by the rules that reach --min-score{nor}"));
    }
    print(sources::replies(&found, 0))
}

pub fn ask(reader: &Reader, ask: &args::Ask, text: Option<&Path>, question: &str) -> Result<bool> {
    if entaildb::notation::is_meant_as_notation(question) {
        let cause =
            "a pattern names its roles, as in `spouse(subj=ann, obj=?x)`, and is asked of facts";
        return Err(Error::Invalid(cause.into()));
    }
    let parser = ask.texts.language.parser()?;
    let documents = open(reader, &parser, (ask.threshold(), &ask.judging), (text, &ask.texts))?;
    let top = ask.top.unwrap_or(if text.is_some() { 0 } else { ask.options().top });
    if !ask.json {
        return answer(&documents, &parser, question, top).map(|()| true);
    }
    let found = documents.answer(&parser.parse(question)?, top);
    match text {
        Some(_) => json::print_lines(found?),
        None => print(sources::question(question, &Ok(found?), true)),
    }
    .map(|()| true)
}

/// Works on the lines of a file that are sentences, on all cores, and passes every line on in order.
/// A line that is not a sentence comes with `None`. False if `write` says of any that it was bad.
fn for_each_line<T: Send>(
    (path, texts): (&Path, &args::Texts),
    (documents, parser): (&Documents<'_>, &Parser),
    is_sentence: impl Fn(&str) -> bool,
    work: impl Fn(&[Tree]) -> Result<T> + Sync,
    mut write: impl FnMut(&str, Option<Result<T>>) -> Result<bool>,
) -> Result<bool> {
    let mut all_good = true;
    read::open_lines(path, texts.reading.encoding.as_deref())?.for_each_batch(|lines| {
        let is_sentence = |line: &str| !line.trim().is_empty() && is_sentence(line);
        let sentences: Vec<_> =
            lines.iter().flatten().map(|line| &**line).filter(|line| is_sentence(line)).collect();
        let done = documents.recognizer().for_each(&parser.parse_each(&sentences)?, |trees| {
            match work(trees) {
                Err(error @ (Error::Invalid(_) | Error::Limit(_))) => Ok(Err(error)),
                outcome => outcome.map(Ok),
            }
        });
        let mut done = done?.into_iter();
        for line in lines {
            all_good &= match line {
                Ok(line) => write(line.trim(), is_sentence(&line).then(|| done.next()).flatten()),
                Err(error) => write("", Some(Err(error))),
            }?;
        }
        Ok(())
    })?;
    Ok(all_good)
}

/// Complains of a bad line. False if it was one.
fn is_good<T>(line: &str, outcome: &Result<T>) -> bool {
    match outcome {
        Err(Error::Invalid(cause)) => complain(&Error::Invalid(format!("`{line}`: {cause}"))),
        Err(error) => complain(error),
        Ok(_) => {}
    }
    outcome.is_ok()
}

/// Answers a file whose lines may be questions in words or patterns.
pub fn ask_file(reader: &Reader, ask: &args::Ask, path: &Path, style: Style) -> Result<bool> {
    let (parser, options) = (ask.texts.language.parser()?, ask.options());
    let documents =
        open(reader, &parser, (ask.threshold(), &ask.judging), (ask.text.as_deref(), &ask.texts))?;
    let facts = reader.facts(&options)?;
    let mut asker = facts.asker();
    for_each_line(
        (path, &ask.texts),
        (&documents, &parser),
        |line| ask.text.is_some() || !Pattern::is_question(line),
        |question| documents.answer(question, options.top),
        |text, found| {
            if let Some(found) = found {
                return print(sources::question(text, &found, ask.json))
                    .map(|()| is_good(text, &found));
            }
            let asked = (!text.is_empty()).then(|| asker.ask(&Pattern::parse_question(text)?));
            let (line, mut out) = (QuestionLine { text, outcome: asked.transpose() }, Vec::new());
            answers::write(&mut out, &line, style, true)?;
            print(out).map(|()| is_good(text, &line.outcome))
        },
    )
}

pub fn verify(verify: &args::Verify) -> Result<bool> {
    let (reader, parser) = (verify.store.reader()?, verify.texts.language.parser()?);
    let documents = open(
        &reader,
        &parser,
        (Threshold::Usual, &verify.judging),
        (verify.text.as_deref(), &verify.texts),
    )?;
    let Some(path) = &verify.file else {
        let claim = verify.claim.as_deref().unwrap_or_default();
        if Path::new(claim).is_file() {
            say("this was read as the claim itself; --file takes a file of claims");
        }
        let found = documents.verify(&parser.parse(claim)?)?;
        let out = if verify.json {
            sources::claim_json(claim, &Ok(Some(found)))
        } else {
            sources::verification(&found).into()
        };
        return print(out).map(|()| true);
    };
    for_each_line(
        (path, &verify.texts),
        (&documents, &parser),
        |_| true,
        |claim| documents.verify(claim),
        |claim, found| {
            let found = found.transpose();
            print(if verify.json {
                sources::claim_json(claim, &found)
            } else {
                sources::claim(claim, &found).into()
            })?;
            Ok(is_good(claim, &found))
        },
    )
}
