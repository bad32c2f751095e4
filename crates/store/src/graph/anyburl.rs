//! The rules of AnyBURL, SAFRAN and PyClause, as in `7⇥5⇥0.71⇥speaks(X,Y) <= lives(X,A), language(A,Y)`.

use entaildb_rule::files::fields::fields;
use entaildb_rule::files::lines::Flaw;
use entaildb_rule::files::{Input, LoadSummary};
use entaildb_rule::{Pattern, Result, Term};

use super::{Line, Variables, bare, read_rules, triple};
use crate::load::{PlainLines, Staged, Staging};

/// AnyBURL adds so many wrong predictions to each rule's, which lowers the rules with few.
const UNSEEN: f64 = 5.0;
/// The share of its score that a rule keeps if its head has a constant and its body ends in a free variable.
const FREE_END: f64 = 0.1;
/// Stands for the atom's other argument.
const ITSELF: &str = "me_myself_i";
const LAYOUT: &str = "expected AnyBURL's predictions, correct predictions, confidence and `head(X,Y) <= body(X,Y)`, with tabs between them";

pub fn stage(inputs: Vec<Input>, staging: Staging<'_>) -> Result<(Staged, LoadSummary)> {
    staging.files(inputs, PlainLines, |job, chunk, stage, report| {
        read_rules((&job.file, job.part), chunk, stage, report, read_line)
    })
}

fn is_variable(name: &str) -> bool {
    matches!(name.as_bytes(), [b'A'..=b'Z'])
}

/// The relation and arguments of an atom. Names may hold commas and parentheses, but one of the two
/// arguments is a variable, which shows where the other ends.
fn split_atom(atom: &str) -> Option<(&str, [&str; 2])> {
    let inside = atom.trim().strip_suffix(')')?;
    let openings = || inside.match_indices('(').map(|(at, _)| (&inside[..at], &inside[at + 1..]));
    let is_open = |name: &str| is_variable(name.trim()) || name.trim() == ITSELF;
    // A relation's own parentheses are closed before its arguments start.
    let is_whole = |relation: &str| relation.matches('(').count() <= relation.matches(')').count();
    let by_first = openings().find_map(|(relation, arguments)| {
        let (first, second) = arguments.split_once(',')?;
        (is_open(first) && is_whole(relation)).then_some((relation, [first, second]))
    });
    let by_second = || {
        openings().find_map(|(relation, arguments)| {
            let (first, second) = arguments.rsplit_once(',')?;
            let closes_relation = first.find(')').is_some_and(|at| !first[..at].contains('('));
            (is_open(second) && !(closes_relation && first.contains(")(")))
                .then_some((relation, [first, second]))
        })
    };
    by_first.or_else(by_second).map(|(relation, names)| (relation, names.map(str::trim)))
}

fn pattern<'a>(atom: &'a str, variables: &mut Variables<'a>) -> Result<Pattern<'a>, Flaw> {
    let malformed = || {
        Flaw::new(format!(
            "`{}` is not a relation with two arguments, one of them a variable",
            atom.trim()
        ))
    };
    let (relation, names) = split_atom(atom).ok_or_else(malformed)?;
    let [subject, object] =
        match names {
            [ITSELF, other] | [other, ITSELF] => [other; 2],
            names => names,
        }
        .map(|name| {
            if is_variable(name) { variables.term(name) } else { Ok(Term::constant(bare(name))) }
        });
    Ok(triple(relation, [subject?, object?]))
}

/// The atoms of a body. A name may end in `), ` too, so a cut counts only with an atom on each side.
fn atoms(body: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(body);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let mut cuts = text.match_indices("), ").map(|(at, _)| (&text[..=at], &text[at + 3..]));
        let cut =
            cuts.find(|(atom, after)| split_atom(atom).is_some() && split_atom(after).is_some());
        rest = cut.map(|(_, after)| after);
        Some(cut.map_or(text, |(atom, _)| atom))
    })
}

fn read_line(line: &str) -> Result<Line<'_>, Flaw> {
    if line.starts_with('#') {
        return Ok(Line::Comment);
    }
    let mut cells = fields(line, b'\t');
    let mut count = || cells.next()?.ok()?.raw.trim().parse::<f64>().ok();
    // The confidence is passed over, as the score comes from the counts.
    let figures = count().zip(count()).filter(|_| cells.next().is_some());
    let rule = cells.next().and_then(Result::ok).and_then(|cell| cell.raw.split_once("<="));
    let ((predictions, correct), (head, body)) =
        figures.zip(rule).ok_or_else(|| Flaw::new(LAYOUT))?;
    if !(0.0..=predictions).contains(&correct) || predictions.is_infinite() {
        return Err(Flaw::new(
            "the correct predictions must be from 0 to the number of predictions",
        ));
    }
    let mut variables = Variables::default();
    let consequent = pattern(head, &mut variables)?;
    if body.trim().is_empty() {
        return Ok(Line::Unusable);
    }
    let mut premises = atoms(body).map(|atom| pattern(atom, &mut variables));
    let first = premises.next().transpose()?.unwrap_or_default();
    let antecedent = Pattern { and: premises.collect::<Result<_, _>>()?, distinct: true, ..first };
    let all = || antecedent.premises().chain([&consequent]).flat_map(Pattern::variables);
    let has_free_end =
        all().any(|(_, number)| all().filter(|&(_, other)| other == number).count() == 1);
    let share =
        if has_free_end && consequent.constants().next().is_some() { FREE_END } else { 1.0 };
    Ok(Line::Rule { antecedent, consequent, score: share * correct / (predictions + UNSEEN) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_may_hold_commas_and_parentheses() {
        for (atom, relation, names) in [
            ("in(X,Paris,_Texas)", "in", ["X", "Paris,_Texas"]),
            ("in(Up_(film),Y)", "in", ["Up_(film)", "Y"]),
            ("in(Washington,_D.C.,Y)", "in", ["Washington,_D.C.", "Y"]),
            ("area_(km)(X,A)", "area_(km)", ["X", "A"]),
            ("area_(km)(Ohio,Y)", "area_(km)", ["Ohio", "Y"]),
            ("in(Plan_(A,_B),Y)", "in", ["Plan_(A,_B)", "Y"]),
        ] {
            assert_eq!(split_atom(atom), Some((relation, names)), "{atom}");
        }
        let body = "a(X,A), b(A,Up (film), part two)";
        assert_eq!(atoms(body).collect::<Vec<_>>(), ["a(X,A)", "b(A,Up (film), part two)"]);
    }
}
