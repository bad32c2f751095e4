//! Antecedents with `&`: reading them, and the one order of their premises.
//!
//! These are few beside plain rules, so they go through [`Pattern`]s and not the flat drafts.

use crate::limits::{LINE_BYTES, PATTERN_ARGUMENTS, PREMISES};
use crate::print::DISTINCT;
use crate::relabel::Numbering;
use crate::scan::{Item, Scanner};
use crate::token::Fault;
use crate::{Argument, Case, NotationError, Pattern, Problem, Term, word};

/// The parts of an antecedent between each `)` and the `&` after it, and where each starts.
fn parts(text: &str) -> Vec<(usize, &str)> {
    let (mut parts, mut start, mut bytes) = (Vec::new(), 0, text.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if byte == b')'
            && let Some(rest) = text[at + 1..].trim_start().strip_prefix('&')
        {
            parts.push((start, &text[start..=at]));
            start = text.len() - rest.len();
        }
    }
    parts.push((start, &text[start..]));
    parts
}

/// The premises of an antecedent that ends in `& distinct`, written as it is printed.
#[inline(always)]
pub fn before_distinct(text: &str) -> Option<&str> {
    let premises = text.strip_suffix(DISTINCT).filter(|_| text.len() <= LINE_BYTES)?;
    (premises.ends_with(')') && !premises.ends_with("\\)")).then_some(premises)
}

pub fn has_several_parts(text: &str) -> bool {
    text.contains('&') && parts(text).len() > 1
}

fn scan<'a>(text: &'a str, names: &mut Vec<String>) -> Result<Pattern<'a>, Fault> {
    let mut pattern = Pattern::default();
    let (negated, head) = Scanner::new(text).pattern(|item| {
        match item {
            Item::Rest(_) => pattern.carries = true,
            Item::Excluded(role) => pattern.excluded.push(role.typed()?),
            Item::Argument { role, term } => {
                let term = match term.variable() {
                    None => Term::Constant(term.typed()?),
                    Some(name) => {
                        let number = number(&name.typed()?, names);
                        Term::Variable(number.map_err(|problem| term.fault(problem))?)
                    }
                };
                pattern.arguments.push(Argument { role: role.typed()?, term });
            }
        }
        Ok(())
    })?;
    Ok(Pattern { negated, head: head.typed()?, ..pattern })
}

fn number(name: &str, names: &mut Vec<String>) -> Result<u8, Problem> {
    let name = word::fold(name)?;
    match names.iter().position(|known| *known == name) {
        Some(number) => Ok(number as u8),
        None if name.contains(':') => Err(Problem::TypedVariable),
        None if names.len() == PATTERN_ARGUMENTS => Err(Problem::TooManyPremises),
        None => {
            names.push(name.into_owned());
            Ok(names.len() as u8 - 1)
        }
    }
}

/// Reads one side of a rule. `names` has its variables' names by number, and gains the new ones.
pub fn parse<'a>(text: &'a str, names: &mut Vec<String>) -> Result<Pattern<'a>, NotationError> {
    if text.len() > LINE_BYTES {
        return Err(NotationError::at(text, LINE_BYTES, Problem::LongLine));
    }
    let mut parts = parts(text);
    let is_mark = |(_, part): &mut (usize, &str)| part.trim().eq_ignore_ascii_case("distinct");
    let distinct = parts.len() > 1 && parts.pop_if(is_mark).is_some();
    let mut premises = parts.iter().map(|&(start, part)| match scan(part, names) {
        Ok(_) if start > 0 && !part.contains('(') => {
            Err(NotationError::at(text, start, Problem::BarePremise))
        }
        scanned => scanned.map_err(|fault| fault.shifted(start).within(text)),
    });
    let first = premises.next().transpose()?.unwrap_or_default();
    Ok(Pattern { and: premises.collect::<Result<_, _>>()?, distinct, ..first })
}

/// One premise with its words in their stored form and its arguments in printed order.
fn spelled(premise: &Pattern<'_>, case: Case) -> Result<Pattern<'static>, Problem> {
    let spell = |word: &str| case.spell(word).map(|word| word.into_owned());
    let mut new = Pattern { negated: premise.negated, ..Pattern::new(spell(&premise.head)?) };
    for Argument { role, term } in &premise.arguments {
        let term = match term {
            Term::Constant(word) => Term::constant(spell(word)?),
            &Term::Variable(number) => Term::Variable(number),
        };
        new = new.with(spell(role)?, term);
    }
    for role in &premise.excluded {
        new = new.without(spell(role)?);
    }
    new.arguments.sort_unstable();
    new.arguments.dedup();
    new.excluded.sort_unstable_by(|a, b| word::compare_roles(a.as_bytes(), b.as_bytes()));
    new.excluded.dedup();
    if premise.carries {
        Err(Problem::RestAmongPremises)
    } else if new.arguments.len() + new.excluded.len() > PATTERN_ARGUMENTS {
        Err(Problem::TooManyArguments(PATTERN_ARGUMENTS))
    } else if new.variables().zip(new.variables().skip(1)).any(|((a, _), (b, _))| a == b) {
        Err(Problem::TwoVariablesInRole)
    } else if new.arguments.iter().any(|argument| new.excluded.contains(&argument.role)) {
        Err(Problem::ExcludedRoleInUse)
    } else {
        Ok(new)
    }
}

fn numbers<'p>(pattern: &'p Pattern<'_>) -> impl Iterator<Item = u8> + 'p {
    pattern.variables().map(|(_, number)| number)
}

/// Gives new numbers to the variables that have none yet.
fn renumbered<'a>(pattern: &Pattern<'a>, numbering: &mut Numbering) -> Pattern<'a> {
    let mut new = pattern.clone();
    for argument in &mut new.arguments {
        if let Term::Variable(number) = &mut argument.term {
            *number = numbering.assign(*number);
        }
    }
    new
}

/// The first premises of one order.
#[derive(Clone, Default)]
struct Start {
    /// Their positions as written.
    taken: Vec<usize>,
    numbering: Numbering,
    /// Their variables' new numbers. Taking the least of these puts a path in its own order.
    numbers: Vec<u8>,
}

/// What orders are compared by: their numbers, and then their rule in notation.
type Rank = (Vec<u8>, [String; 2]);

/// Searches for the least order, which is the same however a rule is written.
struct Orders<'p> {
    premises: &'p [Pattern<'static>],
    consequent: &'p Pattern<'p>,
    least: Option<(Rank, Start)>,
}

impl Orders<'_> {
    fn then(&self, start: &Start, position: usize) -> Start {
        let mut longer = start.clone();
        longer.taken.push(position);
        let new = numbers(&self.premises[position]).map(|old| longer.numbering.assign(old));
        longer.numbers.extend(new);
        longer
    }

    fn rule(&self, order: &Start) -> (Pattern<'static>, Pattern<'static>) {
        let mut numbering = order.numbering;
        let mut premises = order
            .taken
            .iter()
            .map(|&position| renumbered(&self.premises[position], &mut numbering));
        let first = premises.next().unwrap_or_default();
        let antecedent = Pattern { and: premises.collect(), ..first };
        (antecedent, renumbered(self.consequent, &mut numbering).into_owned())
    }

    /// Whether a premise's new variables stand nowhere else, so that it can swap with one like it.
    fn is_leaf(&self, start: &Start, position: usize) -> bool {
        let others = self.premises.iter().enumerate().filter(|&(other, _)| other != position);
        let elsewhere = others.map(|(_, other)| other).chain([self.consequent]).flat_map(numbers);
        let mut unnumbered = elsewhere.filter(|&number| start.numbering.get(number).is_none());
        !unnumbered.any(|number| numbers(&self.premises[position]).any(|own| own == number))
    }

    fn complete(&mut self, start: Start) {
        let left = (0..self.premises.len()).filter(|position| !start.taken.contains(position));
        let mut next: Vec<_> =
            left.map(|position| (position, self.then(&start, position))).collect();
        if next.is_empty() {
            let (antecedent, consequent) = self.rule(&start);
            let key = (start.numbers.clone(), [antecedent, consequent].map(|it| it.to_string()));
            if self.least.as_ref().is_none_or(|(least, _)| key < *least) {
                self.least = Some((key, start));
            }
            return;
        }
        // Any premise may come first. After that only the least go on.
        if !start.taken.is_empty() && next.len() > 1 {
            let key = |(position, longer): &(usize, Start)| {
                let premise = renumbered(&self.premises[*position], &mut { longer.numbering });
                (longer.numbers.clone(), premise.to_string())
            };
            let (least, mut has_leaf) = (next.iter().map(key).min(), false);
            next.retain(|choice| {
                Some(key(choice)) == least
                    && !(self.is_leaf(&start, choice.0) && std::mem::replace(&mut has_leaf, true))
            });
        }
        next.into_iter().for_each(|(_, longer)| self.complete(longer));
    }
}

fn are_linked(premises: &[Pattern<'_>]) -> bool {
    let (mut reached, mut left): (Vec<_>, Vec<_>) =
        (numbers(&premises[0]).collect(), premises[1..].iter().collect());
    while let Some(next) =
        left.iter().position(|premise| numbers(premise).any(|number| reached.contains(&number)))
    {
        reached.extend(numbers(left.swap_remove(next)));
    }
    left.is_empty()
}

/// Both sides with the premises in their one order, and the variables numbered by it. A premise that
/// is given twice counts once.
pub fn canonical(
    antecedent: &Pattern<'_>,
    consequent: &Pattern<'_>,
    case: Case,
) -> Result<(Pattern<'static>, Pattern<'static>), Problem> {
    let mut premises = Vec::new();
    let mut written = vec![antecedent];
    while let Some(premise) = written.pop() {
        written.extend(&premise.and);
        let premise = spelled(premise, case)?;
        premises.extend((!premises.contains(&premise)).then_some(premise));
        if premises.len() > PREMISES {
            return Err(Problem::TooManyPremises);
        }
    }
    let mut variables: Vec<_> = premises.iter().flat_map(numbers).collect();
    variables.sort_unstable();
    variables.dedup();
    if variables.len() > PATTERN_ARGUMENTS {
        return Err(Problem::TooManyPremises);
    } else if !numbers(consequent).all(|number| variables.contains(&number)) {
        return Err(Problem::UnboundVariable);
    } else if !are_linked(&premises) {
        return Err(Problem::UnlinkedPremises);
    }
    let mut orders =
        Orders { premises: &premises, consequent: &spelled(consequent, case)?, least: None };
    orders.complete(Start::default());
    let least = orders.least.take().map(|(_, order)| order).unwrap_or_default();
    let (ordered, consequent) = orders.rule(&least);
    Ok((Pattern { distinct: antecedent.distinct, ..ordered }, consequent))
}
