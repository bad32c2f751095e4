//! The interactive prompt: its terminal and its history.

mod commands;
mod complete;
mod session;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use entaildb::{Error, Parser, Reader, Result};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Editor};

use crate::cli::render::counted;
use crate::cli::{complain, demo, say};
use complete::Completion;
use session::Session;

pub fn run(store: Option<&Path>, parser: Parser) -> Result<()> {
    match store {
        Some(path) => prompt(path, &path.display().to_string(), parser),
        None => {
            let name = "a temporary copy of the English rulebook, which is model-written";
            prompt(demo::english_store()?.path(), name, parser)
        }
    }
}

fn prompt(path: &Path, name: &str, parser: Parser) -> Result<()> {
    let reader = Reader::open(path)?;
    let config =
        Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
    let mut editor = Editor::<_, DefaultHistory>::with_config(config).map_err(terminal_failure)?;
    editor.set_helper(Some(Completion::new(reader.clone())));
    let interactive = std::io::stdin().is_terminal();
    let history = history_file().filter(|_| interactive);
    if let Some(history) = &history {
        _ = editor.load_history(history);
    }
    if interactive {
        let rules = reader.stats().layers.iter().map(|layer| layer.rules).sum();
        let rules = counted(rules, "rule");
        say(format_args!("{rules} in {name}. Type a sentence, a clause, or :help."));
    }

    let mut session = Session::new(path, reader, parser);
    loop {
        let line = match editor.readline(if interactive { "entaildb> " } else { "" }) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                say("error: that line is not UTF-8");
                continue;
            }
            Err(error) => return Err(terminal_failure(error)),
        };
        // A prompt that cannot keep its history is still worth having.
        if let Some(history) = &history {
            _ = editor.append_history(history);
        }
        // A paste arrives as one line with breaks in it.
        for line in line.trim_start_matches('\u{feff}').split(['\n', '\r']) {
            match session.respond(line) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(error @ Error::Output(_)) => return Err(error),
                Err(error) => complain(&error),
            }
        }
    }
}

fn terminal_failure(error: ReadlineError) -> Error {
    Error::Io { action: "read", path: "the terminal".into(), source: std::io::Error::other(error) }
}

fn history_file() -> Option<PathBuf> {
    let state =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let folder =
        state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("entaildb");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}
