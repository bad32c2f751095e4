//! Shell completions and manual pages, made from the commands' own help.

use std::io;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use entaildb::{Error, Result};

use crate::args::Arguments;
use crate::print;

pub fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "entaildb", &mut script);
    print(script)
}

/// Prints the main page, or writes one for each command into a folder.
pub fn pages(folder: Option<&Path>) -> Result<()> {
    let Some(folder) = folder else {
        return clap_mangen::Man::new(Arguments::command())
            .render(&mut io::stdout())
            .map_err(Error::Output);
    };
    let written = std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
    written.map_err(|source| Error::Io { action: "write to", path: folder.to_owned(), source })
}
