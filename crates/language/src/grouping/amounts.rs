//! Reading amounts: "twenty five", "more than $1.5 million", "between 5 and 10 km", "-3%".

use std::ops::Range;

use text2num::{Language, text2digits};
use xxhash_rust::xxh3::xxh3_64;

use super::LONGEST_PHRASE;
use crate::tags::Tag;
use crate::tree::{Node, Relation, Tree};
use crate::value::{Amount, Bound, Value};
use crate::words::Class;

/// A float tells no more apart.
const MOST_DIGITS: usize = 15;
const LONGEST_NUMBER: usize = 12;

const BOUNDS: [(Class, Bound); 8] = [
    (Class::EXACTLY, Bound::Exactly),
    (Class::ABOUT, Bound::About),
    (Class::DEGREE, Bound::Nearly),
    (Class::MORE_THAN, Bound::MoreThan),
    (Class::AT_LEAST, Bound::AtLeast),
    (Class::LESS_THAN, Bound::LessThan),
    (Class::AT_MOST, Bound::AtMost),
    (Class::UP_TO, Bound::UpTo),
];

/// So many of a base unit.
#[derive(Clone, Copy)]
struct Unit {
    size: f64,
    base: u64,
}

fn unit(tree: &Tree, class: Class, word: &str) -> Option<Unit> {
    let (size, base) = tree.lists.meaning(class, word)?.split_once(' ')?;
    Some(Unit { size: size.parse().ok()?, base: xxh3_64(base.as_bytes()) })
}

/// Digits with commas between the thousands. Any others, such as "007" and "1,5", stay words.
pub fn figures(form: &str) -> Option<f64> {
    let digits = form.strip_prefix(['-', '−', '+']).unwrap_or(form);
    let whole = digits.split('.').next()?;
    let mut thousands = whole.split(',');
    let first = thousands.next()?;
    let is_regular = digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b'.'))
        && digits.len() <= MOST_DIGITS
        && (first == "0" || !first.starts_with('0'))
        && thousands.all(|group| group.len() == 3);
    let number: f64 = is_regular.then(|| digits.replace(',', "").parse().ok())??;
    Some(if form.starts_with(['-', '−']) { -number } else { number })
}

/// The longest number in words that starts here, and its end.
fn in_words(tree: &Tree, start: Node) -> Option<(f64, Node)> {
    let word = tree.words.get(start)?;
    if !word.class.contains(Class::NUMBER)
        || matches!(word.tag, Tag::Pronoun | Tag::Name)
        || (word.tag == Tag::Noun && tree.form(start).eq_ignore_ascii_case("one"))
    {
        return None;
    }
    let is_number = |node: Node| {
        tree.is(node, Class::NUMBER) && tree.form(node).eq_ignore_ascii_case(tree.lemma(node))
    };
    let run = (start..tree.len()).take(LONGEST_NUMBER).take_while(|&node| {
        is_number(node) || tree.form(node) == "-" || tree.is(node, Class::ADDITION)
    });
    run.collect::<Vec<_>>().into_iter().rev().filter(|&last| is_number(last)).find_map(|last| {
        let digits =
            text2digits(&tree.forms(start..last + 1).replace(" - ", " "), &Language::english());
        Some((digits.ok()?.parse().ok()?, last + 1))
    })
}

/// A number with its scale, and its end.
fn number(tree: &Tree, start: Node) -> Option<(f64, Node)> {
    figures(tree.free_form(start))
        .map(|number| (number, start + 1))
        .or_else(|| in_words(tree, start))
}

fn scale(tree: &Tree, node: Node, is_money: bool) -> Option<f64> {
    let spelled = match tree.free_form(node) {
        "k" | "K" if is_money => "thousand",
        "m" | "M" if is_money => "million",
        "b" | "B" if is_money => "billion",
        form => form,
    };
    tree.lists.meaning(Class::SCALE, spelled)?.parse().ok()
}

/// A product of decimals, less the error that makes 1.1 km other than 1,100 metres.
fn times(number: f64, factor: f64) -> f64 {
    if factor == 1.0 {
        number
    } else {
        format!("{:.13e}", number * factor).parse().unwrap_or(number * factor)
    }
}

/// The amount whose number starts at a word, and all its words.
pub fn read(tree: &Tree, first: Node) -> Option<(Value, Range<Node>)> {
    let is_article = tree.is(first, Class::ARTICLE)
        && tree.words.get(first + 1).is_some_and(|next| next.class.contains(Class::SCALE));
    let (mut low, mut end) = if is_article { (1.0, first + 1) } else { number(tree, first)? };
    let before = |node: Node| node.checked_sub(1).map_or("", |before| tree.free_form(before));
    let currency = unit(tree, Class::CURRENCY, before(first));
    let mut start = first - usize::from(currency.is_some());
    if matches!(before(start), "-" | "−")
        && tree.words[start - 1].is_joined_to_next
        && !(start > 1 && tree.words[start - 2].is_joined_to_next)
    {
        (low, start) = (-low, start - 1);
    }
    let is_between = tree.lists.class(before(start)).contains(Class::RANGE)
        && tree.lists.class(tree.free_form(end)).contains(Class::ADDITION);
    let second =
        end + 1 + usize::from(unit(tree, Class::CURRENCY, tree.free_form(end + 1)).is_some());
    let high = (is_between || tree.is_hyphenated(end - 1))
        .then(|| number(tree, second))
        .flatten()
        .filter(|&(high, _)| high > low);
    if let Some((_, after)) = high {
        (start, end) = (start - usize::from(is_between), after);
    }
    let mut factor = 1.0;
    while let Some(scale) = scale(tree, end, currency.is_some()) {
        (factor, end) = (factor * scale, end + 1);
    }
    let mut units = [2, 1].into_iter().filter(|len| end + len <= tree.len());
    let after = units
        .find_map(|len| Some((unit(tree, Class::UNIT, &tree.forms(end..end + len))?, len)))
        .filter(|_| currency.is_none());
    end += after.map_or(0, |(_, len)| len);
    let Unit { size, base } =
        currency.or(after.map(|(unit, _)| unit)).unwrap_or(Unit { size: 1.0, base: 0 });
    let (bound, start) = match high {
        Some((high, _)) => (Bound::To(times(high, factor * size)), start),
        None => bound_before(tree, start).unwrap_or((Bound::Exactly, start)),
    };
    Some((
        Value::Amount(Amount { number: times(low, factor * size), bound, unit: base }),
        start..end,
    ))
}

/// The bound whose words end here, and where they start.
fn bound_before(tree: &Tree, end: Node) -> Option<(Bound, Node)> {
    (end.saturating_sub(LONGEST_PHRASE)..end).find_map(|start| {
        let class = tree.lists.class(&tree.forms(start..end));
        let &(_, bound) = BOUNDS.iter().find(|&&(list, _)| class.contains(list))?;
        // One may jump over three fences, and go up to five people.
        let is_preposition =
            matches!(tree.words[start].relation, Relation::Case | Relation::Particle)
                && (end == start + 1 || bound == Bound::UpTo);
        (!is_preposition
            && (start..end).all(|node| !tree.words[node].is_absorbed && tree.value(node).is_none()))
        .then_some((bound, start))
    })
}
