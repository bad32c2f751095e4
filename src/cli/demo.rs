//! A first look, with no files needed.

use entaildb::files::{Input, PrivateFolder};
use entaildb::store::{Collection, ImportOptions};
use entaildb::{LoadOptions, QueryOptions, Reader, Result, Store};

use crate::cli::render::Style;
use crate::cli::{print, read};

/// Sentences with their clauses, as the parser may not be installed.
const EXAMPLES: [(&str, &str); 2] = [
    ("Jane bought a computer from Mike", "buy(subj=Jane, obj=computer, from=Mike)"),
    ("Kim booked a flight", "book(subj=Kim, obj=flight)"),
];

/// A temporary store with the English rulebook.
pub fn english_store() -> Result<PrivateFolder> {
    let folder = PrivateFolder::new()?;
    let (import, load) = (ImportOptions::default(), LoadOptions::default());
    let no_files = Vec::<Input>::new();
    Store::open_or_create(folder.path())?.import(Collection::English, no_files, &import, &load)?;
    Ok(folder)
}

pub fn run(program: &str) -> Result<()> {
    let folder = english_store()?;
    let reader = Reader::open(folder.path())?;
    print("Imported the English rulebook, which is model-written, into a temporary store.\n")?;
    for (sentence, clause) in EXAMPLES {
        print(format!("\nWhat follows from \"{sentence}\"?\n\n"))?;
        read::answer_clause(&reader, &QueryOptions::default(), clause, Style::for_stdout(), true)?;
    }

    let program = shlex::try_quote(program).unwrap_or("entaildb".into());
    print(format!(
        "\nNow try a store of your own:\n\n  \
         {program} import my.db english\n  \
         {program} query my.db 'snore(subj=Kim)'\n  \
         {program} repl my.db\n"
    ))
}
