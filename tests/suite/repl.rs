//! The prompt, through a real pseudo-terminal.

use std::process::Command;

use rexpect::session::{PtySession, spawn_command};

use crate::support::{PROGRAM, Sandbox};

struct Terminal(PtySession);

impl Terminal {
    fn start(sandbox: &Sandbox, arguments: &[&str], no_color: &str) -> Terminal {
        let mut command = Command::new(PROGRAM);
        command
            .args(arguments)
            .current_dir(sandbox.path(""))
            .env("XDG_STATE_HOME", sandbox.path("state"));
        command.env("TERM", "xterm").env("NO_COLOR", no_color).env_remove("CI");
        Terminal(spawn_command(command, Some(30_000)).unwrap())
    }

    fn repl(sandbox: &Sandbox, no_color: &str) -> Terminal {
        let mut terminal = Terminal::start(sandbox, &["repl", "db"], no_color);
        terminal.0.exp_string("entaildb> ").unwrap();
        terminal
    }

    /// Types keys and Enter, and gives what is printed before the next prompt.
    fn enter(&mut self, keys: &str) -> String {
        self.keys(&format!("{keys}\r"))
    }

    fn keys(&mut self, keys: &str) -> String {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        // The line editor turns bracketed paste off when a line ends, and on again for the next.
        self.0.exp_string("\x1b[?2004l").unwrap();
        let printed = self.0.exp_string("\x1b[?2004h").unwrap();
        self.0.exp_string("entaildb> ").unwrap();
        printed.replace('\r', "")
    }
}

#[track_caller]
fn has(printed: String, expected: &str) {
    assert!(printed.contains(expected), "expected {expected:?} in {printed:?}");
}

#[test]
fn it_completes_answers_points_at_mistakes_and_remembers() {
    let sandbox = Sandbox::with_example();
    let mut terminal = Terminal::repl(&sandbox, "");
    has(terminal.enter("sno\t(su\tKim)"), "\x1b[32m0.783\x1b[0m  sleep(subj=Kim)");
    has(terminal.enter("kick t\t"), "die");
    has(terminal.enter("not stu\t(subj=Al, fo\tit)"), "fail(subj=Al, obj=it)");
    has(terminal.enter("snore(subj)"), "\n  snore(subj)\n            ^\n");
    assert_eq!(terminal.keys("snore(subj=Lost)\x03").trim(), "");
    has(terminal.enter("snore(subj=Last)"), "sleep(subj=Last)");
    terminal.0.send_control('d').unwrap();
    terminal.0.exp_eof().unwrap();

    has(
        Terminal::repl(&sandbox, "1").enter("\x1b[A"),
        "\n0.783  sleep(subj=Last)  order1  count 18\n",
    );
}

#[test]
fn its_commands_change_what_is_asked() {
    let sandbox = Sandbox::with_example();
    let mut terminal = Terminal::repl(&sandbox, "1");
    has(terminal.enter(":he\t"), ":reverse");
    has(terminal.enter(":top 1"), "top is 1");
    assert_eq!(terminal.enter("buy(subj=a, obj=b, from=c)").trim().lines().count(), 1);
    has(terminal.enter(":reverse"), "reverse is on");
    has(terminal.enter(":explain"), "explain is on");
    has(
        terminal.enter("sleep(subj=Kim)"),
        "snore(subj=Kim)  order1  count 18\n       by   snore(subj=?x) => sleep(subj=?x)",
    );
    has(terminal.enter(":find kick the bucket"), "kick the bucket => die");
    has(terminal.enter(":find --entails happy"), "make(subj=?x, obj=money) => happy(subj=?x)");
    has(terminal.enter(":layers order2"), "no layer `order2`");
    has(terminal.enter(":join --order 2"), "order2 has");
    has(terminal.enter(":config weight.order2=1"), "weight.order2=1");
    terminal.enter(":layers order2");
    has(terminal.enter("not awake(subj=Kim)"), "0.667  snore(subj=Kim)  order2");
    has(terminal.enter(":graph not awake(subj=Kim)"), "n1 -> n0 [label=\"0.667\", style=dashed]");
    has(terminal.enter(":stats"), "--order 2 --min-count 2");
    has(terminal.enter(":nonsense"), ":help lists them");
    has(terminal.enter(":top many"), "invalid value");
    terminal.0.send_line(":quit").unwrap();
    terminal.0.exp_eof().unwrap();
}

#[test]
fn no_line_is_lost_when_typed_ahead_or_pasted() {
    let sandbox = Sandbox::with_example();
    let mut terminal = Terminal::repl(&sandbox, "1");
    has(terminal.enter("snore(subj=One)\rsnore(subj=Two)"), "sleep(subj=One)");
    has(terminal.keys(""), "sleep(subj=Two)");
    has(
        terminal.enter("\x1b[200~snore(subj=A)\rsnore(subj=B)\x1b[201~"),
        "sleep(subj=A)  order1  count 18\n0.783  sleep(subj=B)",
    );
}

#[test]
fn it_sees_another_process_load_at_the_next_prompt() {
    let sandbox = Sandbox::with_example();
    let mut terminal = Terminal::repl(&sandbox, "1");
    has(terminal.enter("yawn"), "unknown head");
    sandbox.pipe("load db -", "yawn\ttired\n").ok();
    has(terminal.enter("ya\t"), "tired");
}

#[test]
fn piped_it_prints_plain_answers_and_keeps_no_history() {
    let sandbox = Sandbox::with_example();
    let ran = sandbox
        .pipe("repl db", b"snore(\n\xff\n\nsnore(subj=Kim)\r\n:quit\nsnore(subj=Never)\n")
        .ok();
    assert_eq!(ran.out, "0.783  sleep(subj=Kim)  order1  count 18\n");
    assert!(!sandbox.path("state/entaildb/history").exists());
}

#[test]
fn a_load_shows_progress_on_a_terminal_and_ctrl_c_ends_it_cleanly() {
    let sandbox = Sandbox::with_example();
    let before = sandbox.state("db").unwrap();
    let mut terminal = Terminal::start(&sandbox, &["load", "db", "-"], "");
    terminal.0.send_line("a\tb\t1").unwrap();
    terminal.0.exp_string("reading").unwrap();
    terminal.0.send_control('c').unwrap();
    has(terminal.0.exp_eof().unwrap(), "interrupted; the store is as it was");
    assert_eq!(sandbox.state("db").unwrap(), before);
    assert!(!sandbox.path("db/scratch").exists());
}

#[test]
fn it_proves_verifies_asks_and_blocks() {
    let sandbox = Sandbox::with_example();
    sandbox.pipe("import db documents -", "Kim (a baker) snored.").ok();
    let lines = [
        (":prove Kim snores. => Kim sleeps.", "entailment  cost"),
        (":prove 'Al sleeps.' 'Al snores.'", "unknown  cost"),
        (":prove Bo's dog snores. Bo's dog sleeps.", "entailment  cost"),
        (":verify Kim slept.", "from  standard input:1"),
        (":ask Who slept?", "Kim"),
        ("Cy (a cook) snores.", "sleep(subj=Cy)"),
        (":block snore(subj=?x) => sleep(subj=?x)\n:prove Al snores. => Al sleeps.", "unknown"),
        (":unblock snore(subj=?a) ⇒ sleep(subj=?a)\nsnore(subj=Di)", "sleep(subj=Di)"),
        ("HELP", ":verify"),
    ];
    let script: String = lines.iter().map(|(line, _)| format!("{line}\n:config\n")).collect();
    let ran = sandbox.pipe("repl db", script + "exit\nsnore(subj=Late)\n").ok();
    assert!(!ran.out.contains("Late"));
    let answers: Vec<_> = ran.out.split("weight.order3").collect();
    assert_eq!(answers.len(), lines.len() + 1);
    lines.iter().zip(answers).for_each(|((_, expected), answer)| has(answer.into(), expected));
}

#[test]
fn with_no_store_it_has_the_english_rulebook_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let script = format!("mkdir tmp; echo 'snore(subj=Kim)' | TMPDIR=tmp '{PROGRAM}' repl");
    has(sandbox.shell(&script).ok().out, "asleep(subj=Kim)");
    assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
}
