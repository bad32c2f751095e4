//! Asking for a judgement of each rule of a sample.

use std::io::{self, BufRead};

use entaildb::mine::Review;
use entaildb::notation::Escaped;
use entaildb::query::{Found, Sample};
use entaildb::{Error, Filter, Result};

use crate::render::{counted, json};
use crate::{args, print, say};

pub fn run(arguments: &args::Review) -> Result<()> {
    let args::Review { sample: size, seed, min_count, .. } = *arguments;
    let (reader, layer) = (arguments.store.reader()?, arguments.layer.clone());
    let found = match arguments.top {
        Some(top) => reader.find(&Filter { layer: Some(layer), top, ..Filter::default() }),
        None => reader.sample(&Sample { layer, size, seed, min_count }),
    }?;
    let rules = found.iter().map(Found::rule).collect::<Result<Vec<_>>>()?;
    let mut review = Review::open(&arguments.out, arguments.encoding.as_deref(), reader.case())?;
    let unjudged: Vec<_> =
        (1..).zip(&rules).filter(|(_, rule)| review.of(rule).is_none()).collect();
    if !unjudged.is_empty() {
        say("Type 0 (wrong), 1 (likely in its context) or 2 (holds in general); s skips, q stops.");
    }
    let mut lines = io::stdin().lock().split(b'\n');
    'rules: for (number, rule) in unjudged {
        say(format_args!("[{number}/{}] {rule}", rules.len()));
        say(format_args!(
            "    {}, so {}?",
            rule.antecedent().to_words(),
            rule.consequent().to_words()
        ));
        loop {
            let line = lines.next().transpose();
            let line = line.map_err(|source| Error::Io {
                action: "read",
                path: "standard input".into(),
                source,
            })?;
            match line.as_deref().map(<[u8]>::trim_ascii) {
                Some(&[digit @ b'0'..=b'2']) => break review.judge(rule, digit - b'0')?,
                Some(b"s" | b"S") => break,
                Some(b"q" | b"Q") | None => break 'rules,
                Some(_) => say("type 0, 1, 2, s or q"),
            }
        }
    }
    let verdict = review.verdict(&rules);
    let (judged @ [zeros, ones, twos], file) =
        (verdict.judged, arguments.out.display().to_string());
    match verdict.uscore {
        _ if arguments.json => json::print_lines([verdict]),
        None => print("no rule has been judged\n"),
        Some(uscore) => print(format!(
            "uScore {uscore:.3} over {}: {zeros} judged 0, {ones} judged 1, {twos} judged 2; saved in {}\n",
            counted(judged.iter().sum(), "rule"),
            Escaped(&file)
        )),
    }
}
