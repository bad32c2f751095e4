//! Each stated limit: the last input that fits, and the refusal of the next.

use crate::support::{Sandbox, gzip, many_rules};

/// The command, with 256 MiB of address space.
const CAPPED: &str = "ulimit -v 262144; $entaildb";

fn with_arguments(count: usize, argument: impl Fn(usize) -> String) -> String {
    format!("f({})", (0..count).map(argument).collect::<Vec<_>>().join(", "))
}

#[test]
fn words_and_arguments_are_limited() {
    let sandbox = Sandbox::new();
    let widest = |count| with_arguments(count, |n| format!("r{n}=?v{n}"));
    sandbox
        .pipe(
            "load db -",
            format!("{}\t{}\n{}\tb\n", widest(32), widest(32).replace('f', "g"), "a".repeat(1024)),
        )
        .ok();
    sandbox.pipe("load db -", format!("{}\tb\n", widest(33))).fails("limit of 32 arguments");
    sandbox.pipe("load db -", format!("{}\tb\n", "é".repeat(513))).fails("limit of 1024 bytes");

    let clause = |count| with_arguments(count, |n| format!("r{n}=w{n}"));
    assert!(sandbox.run(&format!("query db '{}'", clause(64))).ok().out.contains("r31=w31"));
    sandbox.run(&format!("query db '{}'", clause(65))).fails("limit of 64 arguments");
    sandbox
        .run(&format!("query db 'f(a={})'", "a".repeat(1025)))
        .fails("column 5: a word is longer");
}

#[test]
fn a_rule_that_dump_could_not_write_within_a_line_is_refused() {
    let pattern = with_arguments(32, |n| format!("r{n}={}", "\u{1}".repeat(1000)));
    Sandbox::new().pipe("load db -", format!("{pattern}\tb\n")).fails("written out by `dump`");
}

#[test]
fn the_sum_of_counts_stays_below_two_to_the_63() {
    let sandbox = Sandbox::new();
    let most = i64::MAX;
    sandbox.pipe("load db -", format!("a\tb\t{most}\n").repeat(4)).fails("2^63");
    sandbox.pipe("load db -", format!("a\tb\t{most}\n")).ok();
    sandbox.pipe("load db -", "c\td\t1\n").fails("2^63");
    assert_eq!(sandbox.rules("db"), [format!("a\tb\t{most}")]);
    sandbox.run("check db").ok();
}

#[test]
fn a_line_without_end_is_refused_without_being_read() {
    let sandbox = Sandbox::with_example();
    // These never end, so passing at all shows that the refusal is early.
    for endless in
        ["yes | tr -d '\\n'", "yes | tr -d '\\n' | gzip", "printf 'a\\tb\\n'; yes | tr -d '\\n'"]
    {
        sandbox
            .shell(&format!("({endless}) | ({CAPPED} load db -)"))
            .fails("limit of 64 KiB a line");
    }
    sandbox.shell(&format!("{CAPPED} load db /dev/zero")).fails("NUL byte");
}

#[test]
fn a_long_line_can_be_skipped_in_little_memory() {
    let sandbox = Sandbox::with_example();
    let long = gzip("x".repeat(1 << 20)).repeat(300);
    sandbox.write("long", [gzip("a\tb\n"), long, gzip("\nkick the bucket\tb\nc(\td\n")].concat());
    sandbox
        .shell(&format!("{CAPPED} load new long --rejects bad"))
        .ok()
        .says("loaded 2 rules")
        .says("2 bad lines");
    assert!(sandbox.read("bad").contains("line 4, column 3"));
    let ran = sandbox
        .shell(&format!("{CAPPED} query db --file long --json"))
        .fails("line 2, column 65537");
    assert_eq!(ran.json().len(), 4);
}

#[test]
fn a_clause_that_repeats_roles_gives_its_top_ten_but_not_billions() {
    let sandbox = Sandbox::new();
    let pattern = with_arguments(16, |n| format!("r{n}=?v{n}"));
    sandbox
        .pipe("load db -", format!("{pattern}\t{}\n{pattern}\tdone\n", pattern.replace('f', "g")))
        .ok();
    let clause = with_arguments(64, |n| format!("r{}=w{}", n / 4, n % 4));
    assert_eq!(sandbox.run(&format!("query db '{clause}'")).ok().out.lines().count(), 10);
    sandbox.shell(&format!("{CAPPED} query db '{clause}' --top 0")).fails("extra ways");
}

#[test]
fn a_dictionary_that_cannot_fit_stops_the_load() {
    let sandbox = Sandbox::with_example();
    let before = sandbox.state("db").unwrap();
    sandbox
        .write("words", (0..200_000).map(|n| format!("first{n}\tsecond{n}\n")).collect::<String>());
    sandbox.run("load db words --memory 16MiB").fails("raise --memory");
    assert_eq!(sandbox.state("db").unwrap(), before);
    sandbox.assert_tidy("db");
}

#[test]
fn a_file_size_limit_is_a_clear_error_and_the_next_load_works() {
    let sandbox = Sandbox::with_example();
    let before = sandbox.state("db").unwrap();
    sandbox.write("rules", many_rules(0, 100_000));
    for kibibytes in [0, 4, 200, 1200] {
        sandbox
            .shell(&format!("ulimit -f {kibibytes}; $entaildb load db rules"))
            .fails("File too large");
        assert_eq!(sandbox.state("db").unwrap(), before);
        sandbox.assert_tidy("db");
    }
    sandbox.run("load db rules").ok();
    sandbox.run("check db").ok();
}

#[test]
fn running_out_of_memory_is_a_clear_error_and_the_next_load_works() {
    let sandbox = Sandbox::with_example();
    let before = sandbox.state("db").unwrap();
    let endless = "seq -f '%0500.0f\tb' 1 1e9";
    sandbox
        .shell(&format!("{endless} | ({CAPPED} load db - --memory 8GiB)"))
        .fails("out of memory");
    assert_eq!(sandbox.state("db").unwrap(), before);
    sandbox.pipe("load db -", "a\tb\n").ok();
    sandbox.assert_tidy("db");
}

#[test]
fn a_read_only_store_serves_and_refuses_writers() {
    let sandbox = Sandbox::with_example();
    let before = sandbox.state("db").unwrap();
    // Root ignores permissions unless it gives up that right.
    let run = |command: &str| {
        let unprivileged = "$([ $UID = 0 ] && echo setpriv --bounding-set -dac_override)";
        sandbox.shell(&format!("chmod -R a-w db; {unprivileged} $entaildb {command}; code=$?; chmod -R u+w db; exit $code"))
    };
    for command in ["query db 'snore(subj=Kim)'", "find db --head snore", "dump db", "check db"] {
        assert_ne!(run(command).ok().out, "");
    }
    run("load db example.tsv --again").fails("Permission denied");
    assert_eq!(sandbox.state("db").unwrap(), before);
    sandbox.run("load db example.tsv --again").ok();
}
