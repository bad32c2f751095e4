//! Shell completions and manual pages, made from the commands' own help.

use std::io;
use std::path::Path;

use clap_complete::Shell;
use clap_mangen::Man;
use entaildb::files::Target;
use entaildb::{Error, Result};

use crate::cli::{args, print};

pub fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::program(), "entaildb", &mut script);
    print(script)
}

/// Prints the main page, or writes one for each command into a folder.
pub fn pages(folder: Option<&Path>) -> Result<()> {
    let Some(folder) = folder else {
        return Man::new(args::program()).render(&mut io::stdout()).map_err(Error::Output);
    };
    let unwritable = |source| Error::Io { action: "write to", path: folder.to_owned(), source };
    std::fs::create_dir_all(folder).map_err(unwritable)?;
    let mut program = args::program().disable_help_subcommand(true);
    program.build();
    let mut commands = vec![program];
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().cloned());
        let page = Man::new(command);
        let target = Target::replacing(&folder.join(page.get_filename()), "a manual page", is_page);
        target.write(|mut file| page.render(&mut file).map_err(unwritable))?;
    }
    Ok(())
}

fn is_page(path: &Path) -> bool {
    std::fs::read_to_string(path)
        .is_ok_and(|page| page.lines().any(|line| line.starts_with(".TH entaildb")))
}
