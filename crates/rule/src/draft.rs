//! Bringing rules into canonical form, many at a time and with no allocation for each.
//!
//! Both notation and [`Pattern`]s come through here. The arrays are flat, so that a loader can look
//! up all words of a batch in one tight loop.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::limits::{COUNT_SUM, LINE_BYTES, PATTERN_ARGUMENTS};
use crate::packed::{EXCLUDED, Marks, PREMISES_PREFIX};
use crate::relabel::Numbering;
use crate::scan::{self, EXPECTED_EQUALS, Item, SCANNED_AT_ONCE, Scanner};
use crate::token::{self, Fault, Token};
use crate::{Argument, Case, NotationError, Pattern, Problem, Rule, Term, premises, word};

/// Which pattern of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Antecedent,
    Consequent,
}

/// Which release's notation a file is read in. Subtracting a file must read it as its load did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    #[default]
    Current,
    /// With `?x:type` as a plain variable, and neither `...` nor `!role`.
    Format2,
    /// With all three, for subtracting a file that no record tells of.
    Any,
}

/// Where a folded word stands in [`Drafts::text`].
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// A pattern. Its arguments end at these positions, and start where the one before's end.
#[derive(Clone, Copy, Default)]
pub struct Draft {
    pub negated: bool,
    pub marks: Marks,
    pub head: Span,
    pub constants_end: u32,
    pub variables_end: u32,
}

#[derive(Default)]
pub struct Drafts {
    /// A copy of each pattern's notation, and after it the words that folding changed.
    pub text: Vec<u8>,
    /// Each rule's antecedent and then its consequent.
    pub patterns: Vec<Draft>,
    pub constants: Vec<(Span, Span)>,
    /// For each pattern, its excluded roles with the code [`EXCLUDED`], and then its variables.
    pub variables: Vec<(Span, u8)>,
    pub dialect: Dialect,
    pub case: Case,
    /// The current pattern's `!role`s, in printed order.
    excluded: Vec<Span>,
    /// The names of the current rule's variables, by number.
    names: Vec<Span>,
    /// Where the last whole pattern's constants and variables end.
    done: (usize, usize),
}

impl Drafts {
    pub fn clear(&mut self) {
        self.text.clear();
        self.truncate(0);
    }

    /// Keeps the first so many rules.
    pub fn truncate(&mut self, rules: usize) {
        self.patterns.truncate(rules * 2);
        self.done = self
            .patterns
            .last()
            .map_or((0, 0), |last| (last.constants_end as usize, last.variables_end as usize));
        self.constants.truncate(self.done.0);
        self.variables.truncate(self.done.1);
        self.excluded.clear();
    }

    /// The number of rules.
    #[inline]
    pub fn len(&self) -> usize {
        self.patterns.len() / 2
    }

    /// Lets every word be read as a whole vector.
    #[inline(always)]
    pub fn pad(&mut self) {
        self.text.extend_from_slice(&[0; 16]);
    }

    #[inline(always)]
    fn bytes(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }

    pub fn word_at(&self, span: Span) -> Cow<'static, str> {
        String::from_utf8_lossy(self.bytes(span)).into_owned().into()
    }

    fn push_word(&mut self, word: &str) -> Span {
        self.text.extend_from_slice(word.as_bytes());
        Span { start: (self.text.len() - word.len()) as u32, len: word.len() as u32 }
    }

    /// Adds the rule with these two sides in notation, or nothing. It is faster if they lie
    /// within `around`, which lets it read past their ends.
    #[inline]
    pub fn parse(&mut self, sides: [&str; 2], around: &[u8]) -> Result<(), (Side, NotationError)> {
        let (rules, start) = (self.len(), self.text.len());
        self.names.clear();
        let distinct =
            premises::before_distinct(sides[0]).filter(|_| self.dialect != Dialect::Format2);
        let mut parse = || {
            for side in [Side::Antecedent, Side::Consequent] {
                let text = [distinct.unwrap_or(sides[0]), sides[1]][side as usize];
                self.scan(text, around, side).map_err(|fault| (side, fault.within(text)))?;
            }
            if distinct.is_some() && !self.names.is_empty() {
                self.patterns[2 * rules].marks |= Marks::DISTINCT;
            }
            self.check_width(start).map_err(|problem| (Side::Antecedent, problem.into()))
        };
        parse().or_else(|failure| {
            self.text.truncate(start);
            self.truncate(rules);
            match sides.map(premises::has_several_parts) {
                [_, true] => Err((Side::Consequent, Problem::PremisesInConsequent.into())),
                [true, _] if self.dialect != Dialect::Format2 => self.parse_premises(sides),
                _ => Err(failure),
            }
        })
    }

    #[inline(never)]
    fn parse_premises(&mut self, sides: [&str; 2]) -> Result<(), (Side, NotationError)> {
        let (mut names, rules) = (Vec::new(), self.len());
        let [antecedent, consequent] = [Side::Antecedent, Side::Consequent].map(|side| {
            premises::parse(sides[side as usize], &mut names).map_err(|error| (side, error))
        });
        self.push(&antecedent?, &consequent?).map_err(|problem| {
            self.truncate(rules);
            let is_in_consequent = problem == Problem::UnboundVariable;
            (if is_in_consequent { Side::Consequent } else { Side::Antecedent }, problem.into())
        })
    }

    #[inline(never)]
    fn scan(&mut self, text: &str, around: &[u8], side: Side) -> Result<(), Fault> {
        let (base, window) = (self.text.len(), scan::window(text, around));
        match text.len() {
            len if len <= SCANNED_AT_ONCE => self.text.extend_from_slice(&window),
            len if len <= LINE_BYTES => self.text.extend_from_slice(text.as_bytes()),
            _ => return Err(Fault::new(LINE_BYTES, Problem::LongLine)),
        }
        self.text.truncate(base + text.len());

        let (mut reordered, mut rest) = (false, None);
        let (negated, head) = Scanner::with_window(text, &window).pattern(
            #[inline(always)]
            |item| {
                let Item::Argument { role, term } = item else {
                    return self.scan_mark(item, base, side, &mut rest);
                };
                let role = self.word(role, base)?;
                let Some(name) = term.variable() else {
                    let word = self.word(term, base)?;
                    return self.add_constant(role, word).map_err(|problem| term.fault(problem));
                };
                let name = self.word_in(Case::Fold, name, base)?;
                let number = self.number(name, side).map_err(|problem| term.fault(problem))?;
                reordered |=
                    !self.add_variable(role, number).map_err(|problem| term.fault(problem))?;
                Ok(())
            },
        )?;
        let head = self.word(head, base)?;
        if reordered && side == Side::Antecedent {
            self.renumber_names();
        }
        let marks = if rest.is_some() { Marks::CARRIES } else { Marks::empty() };
        let draft = Draft { negated, marks, head, ..Draft::default() };
        self.end_pattern(draft, side).map_err(|problem| Fault::new(rest.unwrap_or(0), problem))
    }

    /// Takes a `!role`, or notes in `rest` where a `...` stands.
    #[cold]
    fn scan_mark(
        &mut self,
        mark: Item<'_>,
        base: usize,
        side: Side,
        rest: &mut Option<usize>,
    ) -> Result<(), Fault> {
        match mark {
            Item::Excluded(token) | Item::Rest(token) if self.dialect == Dialect::Format2 => {
                return Err(token.fault(EXPECTED_EQUALS));
            }
            Item::Excluded(token) => {
                let role = self.word(token, base)?;
                self.exclude(role, side).map_err(|problem| token.fault(problem))?;
            }
            Item::Rest(token) => *rest = Some(token.start),
            Item::Argument { .. } => {}
        }
        Ok(())
    }

    fn exclude(&mut self, role: Span, side: Side) -> Result<(), Problem> {
        if side == Side::Consequent {
            return Err(Problem::ExclusionInConsequent);
        }
        let compare = |&other: &Span| word::compare_roles(self.bytes(other), self.bytes(role));
        if let Err(place) = place_among(&self.excluded, compare) {
            self.excluded.insert(place, role);
        }
        self.check_arity()
    }

    #[inline(never)]
    fn renumber_names(&mut self) {
        let (numbering, mut names) = (self.renumber(), [Span::default(); PATTERN_ARGUMENTS]);
        (0..)
            .zip(&self.names)
            .for_each(|(old, &name)| names[usize::from(numbering.get(old).unwrap_or(old))] = name);
        self.names.iter_mut().zip(names).for_each(|(place, name)| *place = name);
    }

    #[inline(always)]
    fn word(&mut self, token: Token<'_>, base: usize) -> Result<Span, Fault> {
        self.word_in(self.case, token, base)
    }

    #[inline(always)]
    fn word_in(&mut self, case: Case, token: Token<'_>, base: usize) -> Result<Span, Fault> {
        match token.plain_range() {
            Some(Range { start, end }) => {
                Ok(Span { start: (base + start) as u32, len: (end - start) as u32 })
            }
            None => self.spelled(case, token.raw(), base),
        }
    }

    #[inline(never)]
    fn spelled(&mut self, case: Case, raw: (&str, usize), base: usize) -> Result<Span, Fault> {
        Ok(match token::spelled(raw, case)? {
            Cow::Borrowed(word) if word.len() == raw.0.len() => {
                Span { start: (base + raw.1) as u32, len: word.len() as u32 }
            }
            word => self.push_word(&word),
        })
    }

    /// Only an antecedent may bring a new name.
    #[inline(always)]
    fn number(&mut self, name: Span, side: Side) -> Result<u8, Problem> {
        // Names are nearly always one letter, where a call to memcmp costs more.
        let is_same = |known: &Span| {
            self.text[known.start as usize] == self.text[name.start as usize]
                && (known.len | name.len == 1 || self.bytes(*known) == self.bytes(name))
        };
        match (self.names.iter().position(is_same), side) {
            (Some(number), _) => Ok(number as u8),
            (None, _) if name.len > 1 && self.is_typed(name) => Err(Problem::TypedVariable),
            (None, Side::Consequent) => Err(Problem::UnboundVariable),
            (None, Side::Antecedent) => {
                self.names.push(name);
                Ok(self.names.len() as u8 - 1)
            }
        }
    }

    fn is_typed(&self, name: Span) -> bool {
        self.dialect == Dialect::Current && self.bytes(name).contains(&b':')
    }

    #[inline(always)]
    fn add_constant(&mut self, role: Span, word: Span) -> Result<(), Problem> {
        let start = self.done.0;
        let place = place_among(&self.constants[start..], |&(other_role, other)| {
            word::compare_roles(self.bytes(other_role), self.bytes(role))
                .then_with(|| self.bytes(other).cmp(self.bytes(word)))
        });
        if let Err(place) = place {
            insert(&mut self.constants, start + place, (role, word));
        }
        self.check_arity()
    }

    /// Says whether the argument came in printed order.
    #[inline(always)]
    fn add_variable(&mut self, role: Span, number: u8) -> Result<bool, Problem> {
        let start = self.done.1;
        let earlier = &self.variables[start..];
        match place_among(earlier, |&(other, _)| {
            word::compare_roles(self.bytes(other), self.bytes(role))
        }) {
            Ok(same) if earlier[same].1 == number => Ok(true),
            Ok(_) => Err(Problem::TwoVariablesInRole),
            Err(place) => {
                let in_order = place == earlier.len();
                insert(&mut self.variables, start + place, (role, number));
                self.check_arity().map(|()| in_order)
            }
        }
    }

    #[inline(always)]
    fn check_arity(&self) -> Result<(), Problem> {
        let earlier = self.done.0 + self.done.1;
        let arguments = self.constants.len() + self.variables.len() + self.excluded.len() - earlier;
        if arguments <= PATTERN_ARGUMENTS {
            Ok(())
        } else {
            Err(Problem::TooManyArguments(PATTERN_ARGUMENTS))
        }
    }

    /// Numbers the current pattern's variables in the order in which they are printed.
    fn renumber(&mut self) -> Numbering {
        let mut numbering = Numbering::default();
        for (_, number) in &mut self.variables[self.done.1..] {
            *number = numbering.assign(*number);
        }
        numbering
    }

    #[inline(always)]
    fn end_pattern(&mut self, draft: Draft, side: Side) -> Result<(), Problem> {
        if side == Side::Consequent
            && self
                .patterns
                .last()
                .is_some_and(|antecedent| (antecedent.marks ^ draft.marks).contains(Marks::CARRIES))
        {
            return Err(Problem::OneSidedRest);
        }
        if !self.excluded.is_empty() {
            self.place_exclusions()?;
        }
        self.done = (self.constants.len(), self.variables.len());
        self.patterns.push(Draft {
            constants_end: self.done.0 as u32,
            variables_end: self.done.1 as u32,
            ..draft
        });
        Ok(())
    }

    #[cold]
    fn place_exclusions(&mut self) -> Result<(), Problem> {
        let (constants, variables) = self.done;
        let mut roles = (self.constants[constants..].iter().map(|&(role, _)| role))
            .chain(self.variables[variables..].iter().map(|&(role, _)| role));
        if roles.any(|role| {
            self.excluded.iter().any(|&excluded| self.bytes(excluded) == self.bytes(role))
        }) {
            return Err(Problem::ExcludedRoleInUse);
        }
        self.variables
            .splice(variables..variables, self.excluded.drain(..).map(|role| (role, EXCLUDED)));
        Ok(())
    }

    /// Adds the rule with these two sides. After an error the drafts must be cleared or truncated.
    pub fn push(
        &mut self,
        antecedent: &Pattern<'_>,
        consequent: &Pattern<'_>,
    ) -> Result<(), Problem> {
        let start = self.text.len();
        if consequent.distinct || !consequent.and.is_empty() {
            return Err(Problem::PremisesInConsequent);
        }
        if antecedent.and.is_empty() {
            let numbering = self.push_side(antecedent, None)?;
            self.push_side(consequent, Some(numbering))?;
            return self.check_width(start);
        }
        let (premises, consequent) = premises::canonical(antecedent, consequent, self.case)?;
        if premises.and.is_empty() {
            return self.push(&premises, &consequent);
        }
        let marks = marks_of(&premises) | Marks::PREMISES;
        let text = Pattern { distinct: false, ..premises };
        let head = self.push_word(&format!("{PREMISES_PREFIX}{text}"));
        self.end_pattern(Draft { marks, head, ..Draft::default() }, Side::Antecedent)?;
        self.push_side(&consequent, Some(Numbering::unchanged()))?;
        self.check_width(start)
    }

    /// Adds an antecedent, or a consequent under its antecedent's numbering. Gives the numbering.
    fn push_side(
        &mut self,
        pattern: &Pattern<'_>,
        numbering: Option<Numbering>,
    ) -> Result<Numbering, Problem> {
        let (case, side) = (self.case, numbering.map_or(Side::Antecedent, |_| Side::Consequent));
        for role in &pattern.excluded {
            let role = self.push_word(&case.spell(role)?);
            self.exclude(role, side)?;
        }
        for Argument { role, term } in &pattern.arguments {
            let role = self.push_word(&case.spell(role)?);
            match term {
                Term::Constant(word) => {
                    let word = self.push_word(&case.spell(word)?);
                    self.add_constant(role, word)?;
                }
                &Term::Variable(number) => {
                    let number = numbering.map_or(Some(number), |it| it.get(number));
                    self.add_variable(role, number.ok_or(Problem::UnboundVariable)?)?;
                }
            }
        }
        let numbering = numbering.unwrap_or_else(|| self.renumber());
        let (head, marks) = (self.push_word(&case.spell(&pattern.head)?), marks_of(pattern));
        let draft = Draft { negated: pattern.negated, marks, head, ..Draft::default() };
        self.end_pattern(draft, side).map(|()| numbering)
    }

    /// Refuses the last rule, whose text is from `start` on, if its dump would not load.
    #[inline(always)]
    fn check_width(&self, start: usize) -> Result<(), Problem> {
        // No escape makes a byte more than eight, so most rules need not be written to know.
        let fits = self.text.len() - start <= LINE_BYTES / 16 || self.widest_line() <= LINE_BYTES;
        if fits { Ok(()) } else { Err(Problem::LongRule) }
    }

    /// The last rule's length as JSON Lines, the widest format, with the largest count.
    #[cold]
    fn widest_line(&self) -> usize {
        let rule = self.last_rule(|span| self.word_at(span));
        let (antecedent, consequent) =
            (rule.antecedent().to_string(), rule.consequent().to_string());
        serde_json::json!({"antecedent": antecedent, "consequent": consequent, "count": COUNT_SUM})
            .to_string()
            .len()
    }

    /// The last rule, with the words that `word` gives for its spans.
    pub fn last_rule<'a>(&self, word: impl Fn(Span) -> Cow<'a, str>) -> Rule<'a> {
        let [antecedent, consequent] = [2, 1].map(|back| {
            let at = self.patterns.len() - back;
            let (before, draft) = (
                at.checked_sub(1).map(|at| self.patterns[at]).unwrap_or_default(),
                self.patterns[at],
            );
            let variables =
                &self.variables[before.variables_end as usize..draft.variables_end as usize];
            let constants =
                &self.constants[before.constants_end as usize..draft.constants_end as usize];
            let (excluded, variables) =
                variables.split_at(variables.partition_point(|&(_, code)| code == EXCLUDED));
            let excluded = excluded.iter().map(|&(role, _)| word(role)).collect();
            let variables = variables.iter().map(|&(role, number)| (role, Term::Variable(number)));
            let terms = variables
                .chain(constants.iter().map(|&(role, it)| (role, Term::Constant(word(it)))));
            let mut arguments: Vec<_> =
                terms.map(|(role, term)| Argument { role: word(role), term }).collect();
            arguments.sort_unstable();
            let Draft { negated, marks, head, .. } = draft;
            Pattern { negated, arguments, excluded, ..Pattern::new(word(head)) }.with_marks(marks)
        });
        Rule::from_canonical(antecedent, consequent)
    }
}

/// With no variable there is nothing to keep distinct.
pub fn marks_of(pattern: &Pattern<'_>) -> Marks {
    let mut marks = Marks::empty();
    marks.set(Marks::CARRIES, pattern.carries);
    marks.set(Marks::DISTINCT, pattern.distinct && pattern.variables().next().is_some());
    marks
}

#[inline(always)]
fn insert<T>(items: &mut Vec<T>, at: usize, item: T) {
    if at == items.len() { items.push(item) } else { items.insert(at, item) }
}

/// As a binary search, but from the end, where nearly every argument belongs.
#[inline(always)]
fn place_among<T>(sorted: &[T], compare: impl Fn(&T) -> Ordering) -> Result<usize, usize> {
    for (at, item) in sorted.iter().enumerate().rev() {
        match compare(item) {
            Ordering::Less => return Err(at + 1),
            Ordering::Equal => return Ok(at),
            Ordering::Greater => {}
        }
    }
    Err(0)
}
