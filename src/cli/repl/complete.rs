//! What Tab offers: commands, and the store's heads and roles.

use std::cell::RefCell;

use clap::CommandFactory;
use entaildb::{Clause, Reader, Result, Term};
use rustyline::completion::Completer;
use rustyline::{Context, Helper, Highlighter, Hinter, Validator};

#[derive(Helper, Highlighter, Hinter, Validator)]
pub struct Completion(RefCell<Reader>);

impl Completion {
    pub fn new(reader: Reader) -> Self {
        Completion(RefCell::new(reader))
    }

    /// Where the word at the end of `line` starts, and what it could become.
    fn candidates(&self, line: &str) -> Result<(usize, Vec<String>)> {
        let start_of = |rest: &str| line.len() - rest.trim_start().len();
        if line.trim_start().starts_with(':') && !line.trim_start().contains(' ') {
            let commands = super::commands::Command::command();
            let names = commands.get_subcommands().map(|command| command.get_name().to_owned());
            return Ok((
                start_of(line),
                names.filter(|name| name.starts_with(line.trim_start())).collect(),
            ));
        }
        let mut reader = self.0.borrow_mut();
        reader.refresh()?;
        let mut escaped = false;
        let marks = line.char_indices().filter(|&(_, c)| {
            let literal = escaped;
            escaped = !literal && c == '\\';
            !literal && "(),=".contains(c)
        });
        let unescaped = |typed: &str| {
            if typed.contains('\\') { typed.replace('\\', "") } else { typed.to_owned() }
        };
        match marks.last() {
            Some((at, '(' | ',')) => {
                let start = start_of(&line[at + 1..]);
                let roles = reader.roles(&unescaped(&line[start..]))?;
                Ok((
                    start,
                    roles.into_iter().map(|role| format!("{}=", Term::constant(role))).collect(),
                ))
            }
            Some(_) => Ok((line.len(), Vec::new())),
            None => {
                let head = match line.trim_start() {
                    command if command.starts_with(':') => {
                        command.rsplit(' ').next().unwrap_or_default()
                    }
                    clause => clause.strip_prefix("not ").unwrap_or(clause),
                };
                let heads = reader.heads(&unescaped(head))?;
                Ok((
                    start_of(head),
                    heads.into_iter().map(|head| Clause::new(head).to_string()).collect(),
                ))
            }
        }
    }
}

impl Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        // Any damage is reported when the line is answered.
        Ok(self.candidates(&line[..cursor]).unwrap_or((cursor, Vec::new())))
    }
}
