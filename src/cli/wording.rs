//! The library's messages, in the terms of the command.

use entaildb::Error;

/// How the library names an option, which each interface spells in its own way.
const OPTION: &str = "the option `";

/// Turns ``the option `min_count=3` `` into `` `--min-count 3` ``.
pub fn with_flags(message: &str) -> String {
    let mut parts = message.split(OPTION);
    let mut worded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (option, rest) = part.split_once('`').unwrap_or((part, ""));
        worded += &match option.split_once('=') {
            Some((name, value)) => format!("`{} {value}`{rest}", flag(name)),
            None => flag(option) + rest,
        };
    }
    worded
}

fn flag(option: &str) -> String {
    format!("--{}", option.replace('_', "-"))
}

/// The message of an error, with the command that helps.
pub fn of_error(error: &Error) -> String {
    let remedy = match error {
        Error::NoStore(_) => "; `entaildb load` creates one",
        Error::Damaged { .. } => ": run `entaildb check --repair` on it",
        _ => "",
    };
    with_flags(&error.to_string()) + remedy
}
