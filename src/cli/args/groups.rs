//! The list of commands in `--help`, grouped by task.

use std::fmt::Write;

use clap::CommandFactory;

use super::Arguments;

const GROUPS: [(&str, &[&str]); 8] = [
    ("Try it", &["demo", "repl"]),
    ("Fill a store", &["import", "load", "mine", "join"]),
    ("Look rules up", &["query", "find", "graph", "dump"]),
    ("Use facts and documents", &["ask", "verify", "infer"]),
    ("Judge sentences", &["prove", "score", "rte", "summarize", "corefer", "tree", "parse"]),
    ("Curate rules", &["review", "block", "config", "drop"]),
    ("Look after a store", &["stats", "check", "backup", "compact"]),
    ("Set up the shell", &["completions", "man"]),
];
const NAME_WIDTH: usize = 13;

/// The whole command line. clap has only one heading for subcommands, so the list is made here.
pub fn program() -> clap::Command {
    let (program, mut list) = (Arguments::command(), String::new());
    let (heading, literal) =
        (program.get_styles().get_header(), program.get_styles().get_literal());
    for (task, names) in GROUPS {
        _ = writeln!(list, "{heading}{task}:{heading:#}");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            _ = writeln!(list, "  {literal}{name:NAME_WIDTH$}{literal:#}{about}");
        }
        list.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let program = Arguments::command();
        let mut commands: Vec<_> = program.get_subcommands().map(clap::Command::get_name).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, commands);
    }
}
