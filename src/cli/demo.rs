//! A first look, with no files needed.

use std::io::Cursor;

use entaildb::files::{Input, PrivateFolder};
use entaildb::{LoadOptions, QueryOptions, Result, Store};

use crate::render::Style;
use crate::{print, read};

const RULES: &str = include_str!("../../examples/rules.tsv");
const CLAUSE: &str = "buy(subj=Jane, obj=computer, from=Mike)";

pub fn run() -> Result<()> {
    let folder = PrivateFolder::new()?;
    let mut store = Store::open_or_create(folder.path())?;
    let summary =
        store.load([Input::stream("the example", Cursor::new(RULES))], &LoadOptions::default())?;

    let sample: String = RULES
        .lines()
        .skip(1)
        .take(3)
        .map(|line| format!("  {}\n", line.replace('\t', "    ")))
        .collect();
    let rules = summary.total(|file| file.rules);
    print(format!(
        "Loaded {rules} rules with their counts into a temporary store, such as\n\n{sample}\n"
    ))?;
    print("What follows from \"Jane bought a computer from Mike\"?\n\n")?;
    read::answer_clause(
        &store.reader(),
        &QueryOptions::default(),
        CLAUSE,
        Style::for_stdout(),
        true,
    )?;

    let program = std::env::args_os()
        .next()
        .map_or("entaildb".into(), |it| it.to_string_lossy().into_owned());
    let program = shlex::try_quote(&program).unwrap_or("entaildb".into());
    print(format!(
        "\nNow try a store of your own:\n\n  \
         printf 'snore(subj=?x)\\tsleep(subj=?x)\\t18\\n' | {program} load my.db -\n  \
         {program} query my.db 'snore(subj=Kim)'\n  \
         {program} repl my.db\n"
    ))
}
