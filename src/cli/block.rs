//! Blocking rules that are typed, or listed in files.

use std::path::{Path, PathBuf};

use entaildb::files::Input;
use entaildb::notation::{is_meant_as_notation, sides_of};
use entaildb::{Error, Filter, LoadOptions, Pattern, Reader, Result, Rule, Store};

use crate::cli::files::input;
use crate::cli::render::counted;
use crate::cli::{args, say, write};

/// How many rules are shown that may have been meant.
const NEAR_RULES: usize = 3;

/// An argument that names no file.
fn as_typed(argument: &Path) -> Option<&str> {
    argument.to_str().filter(|_| !argument.exists())
}

pub fn run(block: &args::Block) -> Result<()> {
    let mut store = write::open(&block.store.path)?;
    store.set_resources(block.budget.resources());
    let reader = store.reader();
    let texts: Vec<_> = block.listed.iter().map(|argument| as_typed(argument)).collect();
    let input_of = |(argument, text): (&PathBuf, &Option<&str>)| match text.and_then(sides_of) {
        Some(sides) => typed(&reader, sides, block.undo),
        None if text.is_some_and(Pattern::is_question) => {
            Err(Error::Invalid("a rule has `=>` between its sides".into()))
        }
        None => Ok(input(argument)),
    };
    let inputs = match texts[..] {
        [Some(antecedent), Some(consequent)]
            if is_meant_as_notation(antecedent) && sides_of(antecedent).is_none() =>
        {
            vec![typed(&reader, [antecedent, consequent], block.undo)?]
        }
        _ => block.listed.iter().zip(&texts).map(input_of).collect::<Result<_>>()?,
    };
    let encoding = block.encoding.clone();
    change(
        &mut store,
        inputs,
        &LoadOptions { subtract: block.undo, encoding, ..Default::default() },
    )
}

/// A slip would block nothing, so a rule that is not there is pointed out.
fn warn_if_absent(reader: &Reader, rule: &Rule<'_>) -> Result<()> {
    let filter = Filter {
        head: rule.antecedent().and.is_empty().then(|| rule.antecedent().head.to_string()),
        entails: Some(rule.consequent().head.to_string()),
        top: 0,
        ..Filter::default()
    };
    let found = reader.find(&filter)?;
    let near = found.iter().map(|found| found.rule()).collect::<Result<Vec<_>>>()?;
    if !near.contains(rule) {
        say(format_args!("warning: no layer shows {rule}"));
        near.iter().take(NEAR_RULES).for_each(|other| say(format_args!("  but one has {other}")));
    }
    Ok(())
}

/// A typed rule as a file.
pub fn typed(reader: &Reader, [antecedent, consequent]: [&str; 2], undo: bool) -> Result<Input> {
    let rule = Rule::parse_in(reader.case(), antecedent, consequent)?;
    if !undo {
        warn_if_absent(reader, &rule)?;
    }
    let line = format!("{}\t{}\n", rule.antecedent(), rule.consequent());
    // The mark says that it is UTF-8, whatever the files beside it are.
    Ok(Input::stream("the rule", std::io::Cursor::new(format!("\u{feff}{line}"))))
}

pub fn change(store: &mut Store, inputs: Vec<Input>, options: &LoadOptions) -> Result<()> {
    let changed = counted(store.block(inputs, options)?, "rule");
    let verb = if options.subtract { "unblocked" } else { "blocked" };
    say(format_args!("{verb} {changed}; the list holds {}", store.reader().stats().blocked));
    write::pass_on_warning(store);
    Ok(())
}
