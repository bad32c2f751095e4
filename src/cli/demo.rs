//! A first look, with no files needed.

use entaildb::files::{Input, PrivateFolder};
use entaildb::store::{Collection, ImportOptions};
use entaildb::{LoadOptions, QueryOptions, Result, Store};

use crate::render::Style;
use crate::{print, read};

/// Sentences with their clauses, as the parser may not be installed.
const EXAMPLES: [(&str, &str); 2] = [
    ("Jane bought a computer from Mike", "buy(subj=Jane, obj=computer, from=Mike)"),
    ("Kim booked a flight", "book(subj=Kim, obj=flight)"),
];

pub fn run() -> Result<()> {
    let folder = PrivateFolder::new()?;
    let mut store = Store::open_or_create(folder.path())?;
    let (import, load) = (ImportOptions::default(), LoadOptions::default());
    store.import(Collection::English, Vec::<Input>::new(), &import, &load)?;
    print("Imported the English rulebook, which is model-written, into a temporary store.\n")?;
    for (sentence, clause) in EXAMPLES {
        print(format!("\nWhat follows from \"{sentence}\"?\n\n"))?;
        read::answer_clause(
            &store.reader(),
            &QueryOptions::default(),
            clause,
            Style::for_stdout(),
            true,
        )?;
    }

    let program = std::env::args_os()
        .next()
        .map_or("entaildb".into(), |it| it.to_string_lossy().into_owned());
    let program = shlex::try_quote(&program).unwrap_or("entaildb".into());
    print(format!(
        "\nNow try a store of your own:\n\n  \
         {program} import my.db english\n  \
         {program} query my.db 'snore(subj=Kim)'\n  \
         {program} repl my.db\n"
    ))
}
