//! Making the rules of an entry.

use entaildb_rule::{Pattern, Term};
use hashbrown::HashMap;

use super::reading::Readings;
use super::source::{Book, Entry, Phrase};
use crate::collections::Sink;

/// The chance that one phrase of a class gives its name, and that it gives another.
const TO_NAME: f64 = 0.95;
const TO_FELLOW: f64 = 0.9;
/// The share of that which a phrase keeps as a conclusion, however seldom it has the class's sense.
const IN_CONTEXT: f64 = 0.8;
/// A conclusion brings the class that it names if it has that sense at least so often.
const CLEAR_NAME: f64 = 0.8;
const EXCLUSION: f64 = 0.9;
/// A conclusion is left out for one that says more and has this share of its chance.
const NEARLY: f64 = 0.9;

/// Each of these gives most verbs another sense.
const CORE_ROLES: [&str; 3] = ["subj", "obj", "comp"];

/// One reading of a phrase.
#[derive(Clone)]
struct Side<'r> {
    pattern: Pattern<'r>,
    /// Whether it tells what something is, and not what it does or has done to it.
    is_state: bool,
    chance: f64,
}

pub struct Expander<'r> {
    readings: &'r Readings<'r>,
    /// By the [shape](shape_of) of their names.
    classes: HashMap<Pattern<'r>, Vec<&'r [Phrase<'r>]>>,
}

fn has(pattern: &Pattern<'_>, role: &str) -> bool {
    pattern.arguments.iter().any(|argument| argument.role == role)
}

/// Whether a pattern is another with further prepositions.
fn says_more(pattern: &Pattern<'_>, other: &Pattern<'_>) -> bool {
    !pattern.negated
        && !other.negated
        && pattern.head == other.head
        && pattern.arguments.len() > other.arguments.len()
        && other.arguments.iter().all(|argument| pattern.arguments.contains(argument))
        && CORE_ROLES.iter().all(|role| has(pattern, role) == has(other, role))
}

/// A phrase as a premise, which excludes the core roles that it lacks.
fn strict(pattern: Pattern<'_>) -> Pattern<'_> {
    let excluded =
        CORE_ROLES.into_iter().filter(|role| !has(&pattern, role)).map(Into::into).collect();
    Pattern { excluded, ..pattern }
}

fn variables(pattern: &Pattern<'_>) -> Vec<u8> {
    pattern.variables().map(|(_, number)| number).collect()
}

/// Gives each variable in `from` the number that has its position in `to`.
fn renamed<'r>(mut pattern: Pattern<'r>, from: &[u8], to: &[u8]) -> Pattern<'r> {
    for argument in &mut pattern.arguments {
        if let Term::Variable(number) = &mut argument.term {
            *number = from
                .iter()
                .zip(to)
                .find(|(old, _)| *old == number)
                .map_or(*number, |(_, &new)| new);
        }
    }
    pattern
}

/// The same for a phrase whatever its letters, and for its denial.
fn shape_of<'r>(pattern: &Pattern<'r>) -> Pattern<'r> {
    Pattern { negated: false, ..renamed(pattern.clone(), &variables(pattern), &[0, 1, 2, 3]) }
}

impl<'r> Expander<'r> {
    pub fn new(book: &'r Book<'r>, readings: &'r Readings<'r>) -> Self {
        let mut classes = HashMap::<_, Vec<_>>::new();
        for entry in &book.entries {
            let name = entry.class.first().filter(|name| name.chance >= CLEAR_NAME);
            if let Some(name) =
                name.and_then(|name| readings.of(name.text).next()).filter(|name| !name.negated)
            {
                classes.entry(shape_of(&name)).or_default().push(&entry.class[..]);
            }
        }
        Expander { readings, classes }
    }

    fn sides(&self, phrase: &Phrase<'r>) -> impl Iterator<Item = Side<'r>> + use<'r> {
        let (has_copula, chance) = (
            phrase.text.split(' ').any(|word| matches!(word, "is" | "are" | "was" | "were")),
            phrase.chance,
        );
        self.readings.of(phrase.text).map(move |pattern| Side {
            is_state: has_copula && has(&pattern, "subj"),
            pattern,
            chance,
        })
    }

    /// The phrases of a class as conclusions, each with the chance that another gives it.
    fn members(&self, class: &[Phrase<'r>]) -> Vec<Side<'r>> {
        let sides = class.iter().enumerate().filter_map(|(position, phrase)| {
            let chance = if position == 0 { TO_NAME } else { TO_FELLOW };
            Some(Side {
                chance: chance * (IN_CONTEXT + (1.0 - IN_CONTEXT) * phrase.chance),
                ..self.sides(phrase).next()?
            })
        });
        sides.collect()
    }

    /// A conclusion, and the other phrases of the classes that it names.
    fn with_fellows(&self, conclusion: Side<'r>) -> Vec<Side<'r>> {
        let (mut sides, pattern) = (Vec::new(), &conclusion.pattern);
        for class in self.classes.get(&shape_of(pattern)).into_iter().flatten() {
            let mut members = self.members(class).into_iter();
            let letters = members.next().map(|name| variables(&name.pattern)).unwrap_or_default();
            sides.extend(members.map(|member| Side {
                chance: conclusion.chance * class[0].chance * member.chance,
                pattern: Pattern {
                    negated: pattern.negated != member.pattern.negated,
                    ..renamed(member.pattern, &letters, &variables(pattern))
                },
                ..member
            }));
        }
        sides.push(conclusion);
        sides
    }

    /// Who did not purchase a thing did not buy it. Only a class's name is joined to the rest so.
    fn add_denials(&self, class: &[Phrase<'r>], sink: &mut Sink<'_, '_>) -> Result<(), String> {
        let sides = class.iter().filter_map(|phrase| self.sides(phrase).next());
        let denials: Vec<_> = (sides.filter(|side| !side.pattern.negated))
            .map(|side| Side { pattern: side.pattern.negated(), ..side })
            .collect();
        let Some((name, fellows)) = denials.split_first() else { return Ok(()) };
        for fellow in fellows.iter().filter(|fellow| fellow.pattern != name.pattern) {
            for (premise, conclusion) in [(fellow, name), (name, fellow)] {
                // A denial covers every sense of its words, so the conclusion's chance counts in full.
                let conclusion =
                    Side { chance: TO_FELLOW * conclusion.chance, ..conclusion.clone() };
                if conclusion.chance >= CLEAR_NAME * TO_FELLOW
                    && premise.is_state == conclusion.is_state
                {
                    add_rules(premise, &conclusion, true, sink)?;
                }
            }
        }
        Ok(())
    }

    /// A rule for each way in which the premises read. Their letters must stand for different things.
    fn expand_premises(&self, entry: &Entry<'r>, sink: &mut Sink<'_, '_>) -> Result<(), String> {
        let mut ways = vec![(Vec::new(), 1.0)];
        for phrase in &entry.premises {
            let longer = ways.iter().flat_map(|(before, chance): &(Vec<_>, f64)| {
                self.sides(phrase).map(move |side| {
                    ([&before[..], &[strict(side.pattern)]].concat(), chance * side.chance)
                })
            });
            ways = longer.collect();
        }
        for (premises, chance) in ways {
            let all = premises.into_iter().reduce(Pattern::and).unwrap_or_default();
            let all = Pattern { distinct: true, ..all };
            for side in entry
                .conclusions
                .iter()
                .filter_map(|conclusion| self.sides(&conclusion.phrase).next())
            {
                sink.add(&all, &side.pattern, chance * side.chance)?;
            }
        }
        Ok(())
    }

    pub fn expand(&self, entry: &Entry<'r>, sink: &mut Sink<'_, '_>) -> Result<(), String> {
        if !entry.premises.is_empty() {
            return self.expand_premises(entry, sink);
        }
        let mut conclusions: Vec<_> =
            self.members(&entry.class).into_iter().map(|member| (member, true)).collect();
        for conclusion in &entry.conclusions {
            let sides =
                self.sides(&conclusion.phrase).take(1).flat_map(|side| self.with_fellows(side));
            conclusions.extend(sides.map(|side| (side, conclusion.is_same_event)));
        }
        let all = conclusions.clone();
        conclusions.retain(|(conclusion, _)| {
            !all.iter().any(|(other, _)| {
                other.chance >= conclusion.chance * NEARLY
                    && says_more(&other.pattern, &conclusion.pattern)
            })
        });
        for premise in entry.class.iter().flat_map(|phrase| self.sides(phrase)) {
            for (conclusion, is_same_event) in
                conclusions.iter().filter(|(conclusion, _)| conclusion.pattern != premise.pattern)
            {
                add_rules(&premise, conclusion, *is_same_event, sink)?;
            }
        }
        self.add_denials(&entry.class, sink)?;
        for word in &entry.exclusive {
            for other in entry.exclusive.iter().filter(|&other| other != word) {
                let state = |word| Side {
                    pattern: Pattern::new(word).with("subj", Term::Variable(0)),
                    is_state: true,
                    chance: 1.0,
                };
                let denial = Side {
                    pattern: state(*other).pattern.negated(),
                    chance: EXCLUSION,
                    ..state(*other)
                };
                add_rules(&state(*word), &denial, true, sink)?;
            }
        }
        Ok(())
    }
}

fn add_rules(
    premise: &Side<'_>,
    conclusion: &Side<'_>,
    is_same_event: bool,
    sink: &mut Sink<'_, '_>,
) -> Result<(), String> {
    let (score, mut from, mut to) = (
        premise.chance * conclusion.chance,
        strict(premise.pattern.clone()),
        conclusion.pattern.clone(),
    );
    // Who wrote a book with a pen is not its author with a pen.
    let carries = is_same_event
        && premise.is_state == conclusion.is_state
        && has(&from, "subj") == has(&to, "subj");
    (from.carries, to.carries) = (carries, carries);

    sink.add(&from, &to, score)?;

    // What was acquired was bought, by whomever.
    let subject = |pattern: &Pattern<'_>| {
        pattern.variables().find(|&(role, _)| role == "subj").map(|(_, number)| number)
    };
    let has_open_object =
        |pattern: &Pattern<'_>| pattern.variables().any(|(role, _)| role == "obj");
    let is_in_both =
        has_open_object(&from) && (subject(&from) == subject(&to) && has_open_object(&to));
    let is_unused = has_open_object(&from)
        && subject(&from).is_some_and(|number| !variables(&to).contains(&number));
    if subject(&from).is_some() && !to.negated && (is_in_both || is_unused) {
        from.arguments.retain(|argument| argument.role != "subj");
        to.arguments.retain(|argument| is_unused || argument.role != "subj");
        sink.add(&from.without("subj"), &to, score)?;
    }
    Ok(())
}
