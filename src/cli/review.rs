//! Asking for a judgement of each rule of a sample.

use std::io::{self, BufRead};

use entaildb::mine::Review;
use entaildb::notation::Escaped;
use entaildb::query::{Found, Sample};
use entaildb::{Error, Filter, Judge, Result, Rule};
use indicatif::ProgressBar;
use serde_json::json;

use crate::cli::files::bar_style;
use crate::cli::render::{counted, json};
use crate::cli::{args, print, say};

const USUAL_SAMPLE: usize = 100;
/// So many rules go to the judge between two saves.
const RULES_A_SAVE: usize = 512;

/// Lets the judge fill in the zeros. They are no sample, so there is no uScore to give.
fn screen(
    arguments: &args::Review,
    review: &mut Review,
    judge: &Judge,
    rules: &[Rule<'_>],
) -> Result<()> {
    let bar = ProgressBar::new(rules.len() as u64)
        .with_style(bar_style("judging {wide_bar} {pos}/{len} ({eta})"));
    let mut marked = 0;
    for some in rules.chunks(RULES_A_SAVE) {
        marked += review.screen(judge, some)?;
        bar.inc(some.len() as u64);
    }
    bar.finish_and_clear();
    if arguments.json {
        return json::print_lines([json!({"rules": rules.len(), "marked": marked})]);
    }
    let file = arguments.out.display().to_string();
    let saved = if marked == 0 {
        String::new()
    } else {
        format!("; saved in {}, for `entaildb block`", Escaped(&file))
    };
    print(format!(
        "the judge marked {marked} of {} as wrong{saved}\n",
        counted(rules.len() as u64, "rule")
    ))
}

pub fn run(arguments: &args::Review) -> Result<()> {
    let args::Review { sample, seed, min_count, .. } = *arguments;
    let size =
        sample.unwrap_or(if arguments.judging.judge.is_some() { usize::MAX } else { USUAL_SAMPLE });
    let (reader, layer) = (arguments.store.reader()?, arguments.layer.clone());
    let found = match arguments.top {
        Some(top) => reader.find(&Filter { layer: Some(layer), top, ..Filter::default() }),
        None => reader.sample(&Sample { layer, size, seed, min_count }),
    }?;
    let rules = found.iter().map(Found::rule).collect::<Result<Vec<_>>>()?;
    let mut review = Review::open(&arguments.out, arguments.encoding.as_deref(), reader.case())?;
    if let Some(judge) = arguments.judging.open()? {
        return screen(arguments, &mut review, &judge, &rules);
    }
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
