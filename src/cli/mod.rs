//! The `entaildb` command. It parses arguments and prints; all logic is the library's.

mod args;
mod block;
mod demo;
mod documents;
mod facts;
mod files;
mod heap;
mod judge;
mod manual;
mod pairs;
mod read;
mod recognize;
mod render;
mod repl;
mod report;
mod review;
mod stop;
mod text;
mod wording;
mod write;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::FromArgMatches;
use entaildb::notation::Escaped;
use entaildb::{Error, Result};

use args::{Arguments, Command};

pub use args::program;
pub use heap::Heap;

const FAILURE: u8 = 1;
const MISUSE: u8 = 2;

/// Runs a command line, and gives its exit status. It takes over the process's signals.
pub fn main(line: Vec<OsString>) -> u8 {
    // With a handler, passing `ulimit -f` is an error like a full disk, and does not kill.
    _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    stop::watch_for_signals();
    heap::take_aborts_for_lack_of_memory();
    let arguments = Arguments::from_arg_matches(&program().get_matches_from(&line));
    let name = line.first().map_or("entaildb".into(), |name| name.to_string_lossy());
    match run(arguments.unwrap_or_else(|error| error.exit()).command, &name) {
        Ok(code) if code == ExitCode::SUCCESS => 0,
        Ok(_) => FAILURE,
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            complain(&error);
            if matches!(error, Error::Invalid(_)) { MISUSE } else { FAILURE }
        }
    }
}

fn run(command: Command, program: &str) -> Result<ExitCode> {
    match command {
        Command::Query(query) => return read::query(&query),
        Command::Check(check) => return write::check(&check),
        Command::Score { asked, text } => return pairs::score(&asked, text),
        Command::Prove(asked) => return pairs::prove(&asked),
        Command::Ask(ask) => return facts::ask(&ask),
        Command::Verify(verify) => return documents::verify(&verify).map(facts::exit_code),
        Command::Rte(rte) => recognize::rte(&rte),
        Command::Demo => demo::run(program),
        Command::Load(load) => files::load(load),
        Command::Mine(mine) => files::mine(&mine),
        Command::Import(import) => files::import(&import),
        Command::Drop { store, layer } => write::drop_layer(&store.path, &layer),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { folder } => manual::pages(folder.as_deref()),
        Command::Block(block) => block::run(&block),
        Command::Repl { store, language } => repl::run(store.as_deref(), language.parser()?),
        Command::Infer(infer) => facts::infer(&infer),
        Command::Corefer(document) => text::corefer(&document),
        Command::Summarize(document) => text::summarize(&document),
        Command::Parse(parse) => text::parse(&parse),
        Command::Tree(tree) => text::tree(&tree),
        Command::Review(review) => review::run(&review),
        Command::Find { store, find } => read::find(&store.reader()?, &find),
        Command::Dump { store, layer, out: Some(out), .. } if out != *"-" => {
            store.reader()?.save(&layer, &out)
        }
        Command::Dump { store, layer, format, .. } => {
            read::dump(&store.reader()?, &layer, format.into())
        }
        Command::Graph(graph) => read::graph(&graph),
        Command::Join { store, join } => write::join(&mut write::open(&store.path)?, &join),
        Command::Config { store, changes } if changes.is_empty() => {
            read::settings(store.reader()?.settings())
        }
        Command::Config { store, changes } => {
            write::configure(&mut write::open(&store.path)?, &changes)
        }
        Command::Stats { store, json } => {
            let reader = store.reader()?;
            write::warn_of_outdated_layers(&reader, &store.path);
            read::stats(&reader, json)
        }
        Command::Compact(compact) => write::compact(&compact),
        Command::Backup(backup) => write::backup(&backup),
    }
    .map(|()| ExitCode::SUCCESS)
}

/// Prints a message on standard error. It may hold users' text, so controls are spelled out.
fn say(message: impl ToString) {
    _ = writeln!(io::stderr(), "{}", Escaped(&message.to_string()));
}

fn complain(error: &Error) {
    if let Error::BeyondRepair { problems, .. } = error {
        problems.iter().for_each(complain);
    }
    say(format_args!("error: {}", wording::of_error(error)));
}

/// Writes results to standard output.
fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes.as_ref()).and_then(|()| out.flush()).map_err(Error::Output)
}
