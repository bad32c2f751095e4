//! Builds a store from a file and from code: `cargo run --example load -- my.db examples/rules.tsv`

use entaildb::{JoinSettings, LoadOptions, Pattern, Rule, Store, Term};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let mut store = Store::open_or_create(arguments.next().ok_or("usage: load STORE [FILE...]")?)?;

    // Files count once, however often this runs.
    for file in store.load(arguments, &LoadOptions::default())?.files {
        println!("{}: {:?}, {} rules", file.name, file.outcome, file.rules);
    }

    // Rules from code count each time. Their words are plain text, with no escapes.
    let someone = |head| Pattern::new(head).with("subj", Term::Variable(0));
    store.add([(Rule::new(someone("doze"), someone("sleep"))?, 4)])?;

    store.join(JoinSettings::default(), false)?;
    for layer in store.reader().stats().layers {
        println!("{} has {} rules", layer.name, layer.rules);
    }
    Ok(())
}
