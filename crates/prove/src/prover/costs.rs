//! What each step of a proof costs, in nats: a rule with score *s* costs −ln *s*.

use entaildb_language::words::Class;

use crate::dag::{Force, Kind, Quantifier, Role, Vertex};

pub type Cost = f32;

/// A proof holds if all its steps together cost no more. That allows rules that score 0.2.
pub const PROVEN: Cost = 1.65;
/// A step that is often right, and that a proof may take once.
pub const LOOSE: Cost = 0.9;
/// A step that is plausible, but no proof.
pub const DOUBTFUL: Cost = 2.0;
/// A step that nothing supports. A pair that needs one scores 0.
pub const UNFOUNDED: Cost = 7.0;

/// Of saying a word that the text lacks, less what is below it.
pub fn insertion(kind: Kind) -> Cost {
    match kind {
        Kind::Quantifier(_) | Kind::And | Kind::Or | Kind::Existence => 0.0,
        Kind::Thing => LOOSE,
        Kind::Quality => 2.5,
        Kind::Event | Kind::Noun | Kind::Number(_) | Kind::Span(..) => 3.5,
    }
}

/// Of taking one word for another.
pub fn word(specific: &Vertex, general: &Vertex) -> Cost {
    match (specific.kind, general.kind) {
        (Kind::Number(a), Kind::Number(b)) => return if a == b { 0.0 } else { UNFOUNDED },
        (Kind::Span(first, last), Kind::Number(year)) if (first..=last).contains(&year) => {
            return 0.0;
        }
        (Kind::Event | Kind::Existence, Kind::Existence) | (Kind::Noun, Kind::Thing) => return 0.0,
        _ if specific.key == general.key || specific.form == general.form => return 0.0,
        _ => {}
    }
    let by_rule = specific.entails(general).map_or(UNFOUNDED, |link| -link.score.ln());
    let by_form = match () {
        _ if specific.stem == general.stem => LOOSE,
        _ if are_akin(&specific.word, &general.word) => DOUBTFUL,
        _ => general.entails(specific).map_or(UNFOUNDED, |link| 2.0 * DOUBTFUL - link.score.ln()),
    };
    by_rule.min(by_form).min(UNFOUNDED)
}

/// Whether two words start so alike that one is likely made from the other.
#[inline]
pub fn are_akin(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    shared >= 4
        && shared + 1 + usize::from(shared > 5) >= a.len().min(b.len())
        && a.is_char_boundary(shared)
        && a.starts_with(|c: char| c.is_ascii_alphabetic())
}

/// Of taking an argument in one role for one in another.
pub fn role(specific: &Role, general: &Role) -> Cost {
    use Role::*;
    match (specific, general) {
        (Marked(a, _), Marked(b, _)) if a == b => 0.0,
        (Marked(_, a), Marked(_, b)) if (*a & *b).contains(Class::NEGATOR) => 0.0,
        (Marked(_, class), _) | (_, Marked(_, class))
            if class
                .intersects(Class::NEGATOR | Class::SUPPOSITION | Class::BEFORE | Class::AFTER) =>
        {
            UNFOUNDED
        }
        (Marked(_, a), Marked(_, b)) if (*a & *b).intersects(Class::WITHIN | Class::NEAR) => LOOSE,
        (Marked(_, class), Iobj) | (Iobj, Marked(_, class)) if class.contains(Class::RECIPIENT) => {
            0.0
        }
        (Marked(_, class), Modifier) | (Modifier, Marked(_, class))
            if class.contains(Class::POSSESSION) =>
        {
            LOOSE
        }
        _ if specific == general => 0.0,
        (Subj, Marked(..)) | (Marked(..), Subj) => DOUBTFUL + LOOSE,
        (Subj | Modal, _) | (_, Subj | Modal) => UNFOUNDED,
        (Gapped, Modifier) | (Modifier, Gapped) | (Obj, Comp) | (Comp, Obj) => LOOSE,
        _ => DOUBTFUL,
    }
}

/// How two quantifiers' nouns must be related.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Up,
    Down,
    Both,
}

/// Of taking one quantifier for another.
pub fn quantifier(specific: Quantifier, general: Quantifier) -> (Cost, Direction) {
    use {Direction::*, Force::*};
    let (force, direction) = match (specific.force, general.force) {
        // As in "at most two dogs do not bark", which only its like bears out or denies.
        (Outside, _) | (_, Outside)
            if specific.force != general.force
                && [specific, general].iter().any(|it| it.force == Outside && it.negates) =>
        {
            (DOUBTFUL, Up)
        }
        (Outside, Outside) | (All, All) => (0.0, Down),
        (All, Most | Many | The | Outside) => {
            (0.0, if general.force == Most { Both } else { Down })
        }
        // Many dwarfs may be few people.
        (Many, Many) if !general.negates => (0.0, Both),
        (Most, Most) => (0.0, Both),
        (_, Some) | (Many | Most, Many) | (Some | The | Outside, The | Outside) => (0.0, Up),
        (Many | Most, The | Outside) => (LOOSE, Up),
        // A bare plural is only taken to be about all.
        (Some | The, All)
            if !general.is_written && specific.number.is_none() && !specific.is_written =>
        {
            (LOOSE, Up)
        }
        _ => (DOUBTFUL, Up),
    };
    let mut numbers = [specific.number, general.number];
    if (specific.force, general.force) == (Outside, Outside) {
        numbers.reverse();
    }
    let number = match numbers.into() {
        (Option::Some(a), Option::Some(b)) if a >= b => 0.0,
        (Option::Some(_), Option::Some(_)) => UNFOUNDED,
        (None, Option::Some(b)) if b > 1.0 => DOUBTFUL,
        _ => 0.0,
    };
    (force + number, direction)
}
