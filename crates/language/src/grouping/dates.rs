//! Reading dates and times: "Monday, March 15, 1998", "15th of May", "1998-03-15", "10:30 pm".

use std::ops::{Range, RangeInclusive};

use crate::tags::Tag;
use crate::tree::{Node, Relation, Tree};
use crate::value::{Date, Value};
use crate::words::Class;

const YEARS: RangeInclusive<u16> = 1000..=2100;

/// The words from some place on.
#[derive(Clone, Copy)]
struct Cursor<'t> {
    tree: &'t Tree,
    at: Node,
}

impl Cursor<'_> {
    /// Takes a word that `read` accepts, and before it one of `marks` if that is there.
    fn take(&mut self, marks: &[&str], read: impl Fn(&Tree, Node) -> Option<u16>) -> Option<u16> {
        let at = self.at + usize::from(marks.contains(&self.tree.free_form(self.at)));
        (at < self.tree.len()).then(|| read(self.tree, at))?.inspect(|_| self.at = at + 1)
    }
}

fn digits(form: &str, range: RangeInclusive<u16>) -> Option<u16> {
    form.starts_with(|c: char| c.is_ascii_digit())
        .then(|| form.parse().ok())?
        .filter(|number| range.contains(number))
}

fn year(tree: &Tree, node: Node) -> Option<u16> {
    digits(tree.form(node), YEARS)
}

fn day(tree: &Tree, node: Node) -> Option<u16> {
    let form = tree.form(node);
    digits(
        ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|ending| form.strip_suffix(ending))
            .unwrap_or(form),
        1..=31,
    )
}

fn named(tree: &Tree, node: Node, class: Class) -> Option<u16> {
    let is_listed =
        tree.is(node, class) && (tree.is_capitalised(node) || tree.words[node].tag == Tag::Name);
    is_listed.then(|| tree.lists.meaning(class, tree.form(node))?.parse().ok())?
}

fn month(tree: &Tree, node: Node) -> Option<u16> {
    named(tree, node, Class::MONTH).filter(|_| !tree.words[node].tag.is_verbal())
}

fn in_figures(mut cursor: Cursor<'_>) -> Option<(Date, Node)> {
    let (tree, start) = (cursor.tree, cursor.at);
    let year = cursor
        .take(&[], year)
        .filter(|_| tree.is_hyphenated(start) && tree.is_hyphenated(start + 2))?;
    let month = cursor.take(&["-"], |tree, node| digits(tree.form(node), 1..=12))?;
    let day = cursor.take(&["-"], day)?;
    Some((Date { year: Some(year), month: Some(month), day: Some(day), weekday: None }, cursor.at))
}

fn with_month(mut cursor: Cursor<'_>, marks: &[&str]) -> Option<(Date, Node)> {
    let first = cursor.take(marks, day);
    let month = cursor.take(if first.is_some() { &["of"] } else { marks }, month)?;
    let day = first.or_else(|| cursor.take(&[], day));
    let year = cursor.take(&[",", "of"], year);
    Some((Date { year, month: Some(month), day, weekday: None }, cursor.at))
}

fn date(mut cursor: Cursor<'_>) -> Option<(Date, Node)> {
    let (tree, start) = (cursor.tree, cursor.at);
    if let Some(weekday) = cursor.take(&[], |tree, node| named(tree, node, Class::WEEKDAY)) {
        let (date, end) = with_month(cursor, &[","]).unwrap_or((Date::default(), cursor.at));
        return Some((Date { weekday: Some(weekday), ..date }, end));
    }
    let alone = || {
        Some((Date { year: Some(cursor.clone().take(&[], year)?), ..Date::default() }, start + 1))
    };
    let (date, end) = in_figures(cursor).or_else(|| with_month(cursor, &[])).or_else(alone)?;
    // Only a preposition of time tells a year from a count, and a month from a person.
    let is_marked = || {
        tree.attached(start).any(|child| {
            tree.words[child].relation == Relation::Case
                && tree.is(child, Class::MOMENT)
                && !(date.year.is_none() && tree.is(child, Class::AGENT))
        })
    };
    (end > start + 1 || is_marked()).then_some((date, end))
}

fn time(tree: &Tree, start: Node) -> Option<(Value, Node)> {
    let form = tree.form(start);
    let offset: Option<u16> = tree
        .lists
        .meaning(Class::MERIDIEM, tree.free_form(start + 1))
        .and_then(|hours| hours.parse().ok());
    let (hours, minutes) = form
        .split_once(':')
        .or(offset.map(|_| (form, "00")))
        .filter(|(_, minutes)| minutes.len() == 2)?;
    let (hours, minutes) = (digits(hours, 0..=23)?, digits(minutes, 0..=59)?);
    let has_meridiem = offset.is_some() || hours > 12;
    let hours = offset.map_or(hours, |offset| hours % 12 + offset);
    Some((
        Value::Time { minutes: hours * 60 + minutes, has_meridiem },
        start + 1 + usize::from(offset.is_some()),
    ))
}

/// The date or time that starts at a word, and its words.
pub fn read(tree: &Tree, start: Node) -> Option<(Value, Range<Node>)> {
    let starts_with_digit = tree.form(start).starts_with(|c: char| c.is_ascii_digit());
    if !starts_with_digit && !tree.is(start, Class::MONTH | Class::WEEKDAY) {
        return None;
    }
    let dated = || date(Cursor { tree, at: start }).map(|(date, end)| (Value::Date(date), end));
    let (value, end) = starts_with_digit.then(|| time(tree, start)).flatten().or_else(dated)?;
    Some((value, start..end))
}
