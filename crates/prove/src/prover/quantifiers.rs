//! Which quantifiers give which, and how their nouns must then be related.

use entaildb_language::graph::Direction::{self, Both, Down, Up};
use entaildb_language::quantifier::Force::{self, All, Generic, Many, Most, NearlyAll, The};
use entaildb_language::quantifier::Quantifier;
use entaildb_language::value::{Bound, Value};

use super::Doubt;

/// A quantifier in its place.
#[derive(Clone, Copy)]
pub struct Slot {
    pub quantifier: Quantifier,
    /// Whether it stands outside its clause's negation.
    pub is_dual: bool,
}

#[derive(Clone, Copy)]
pub struct Setting {
    /// Whether the given side is the hypothesis's.
    pub backward: bool,
    /// Whether the text describes one scene.
    pub is_scene: bool,
    pub is_refuting: bool,
}

type Outcome = (Option<Doubt>, Direction);

impl Slot {
    /// What says the same from inside the negation, if anything does: some do not is not all do.
    fn turned(self) -> Slot {
        let own = self.quantifier;
        let force = match own.force {
            _ if !self.is_dual || own.count.is_some() => return self,
            All => Force::Some,
            Force::Some if own.negates || own.is_partitive => All,
            Generic => Generic,
            _ => return self,
        };
        Slot { quantifier: Quantifier { force, ..Quantifier::default() }, is_dual: false }
    }
}

pub fn compare(given: Slot, wanted: Slot, setting: Setting) -> Outcome {
    let (given, wanted) = (given.turned(), wanted.turned());
    let (said, claimed) = (given.quantifier, wanted.quantifier);
    let is_simple = |quantifier: Quantifier| {
        matches!(quantifier.force, Force::Some | The) && quantifier.count.is_none()
    };
    // In one scene, a man and the man who is said not to do something are the same.
    let is_one_scene = setting.is_refuting
        && setting.is_scene
        && is_simple(claimed)
        && matches!(said.force, Force::Some | The);
    match (given.is_dual, wanted.is_dual) {
        (false, false) => plain(said, claimed, setting),
        (true, true) => {
            match plain(claimed, said, Setting { backward: !setting.backward, ..setting }) {
                (doubt, Up) => (doubt, Down),
                (doubt, Down) => (doubt, Up),
                outcome => outcome,
            }
        }
        _ if (said.force, claimed.force) == (The, The) => (
            of_numbers(said, claimed, false),
            if setting.backward && wanted.is_dual {
                Down
            } else if setting.backward {
                Both
            } else {
                Up
            },
        ),
        (true, false)
            if is_simple(said) && claimed.force == Force::Some && claimed.count.is_none() =>
        {
            (None, Up)
        }
        (false, true) if said.force == All && is_simple(claimed) => (None, Down),
        _ if is_one_scene => (None, if setting.backward { Both } else { Up }),
        _ => (Some(Doubt::Quantifier), Up),
    }
}

fn plain(said: Quantifier, claimed: Quantifier, setting: Setting) -> Outcome {
    let Setting { backward, is_scene, is_refuting } = setting;
    let is_bounded = claimed.is_precise
        || claimed.count.is_some_and(|count| matches!(count.bound, Bound::To(_) | Bound::UpTo));
    let direction = match (said.force, claimed.force) {
        (All, All | The | Generic) => Some(Down),
        (All | NearlyAll | Most, Most | Many) | (NearlyAll, NearlyAll) | (Generic, Generic) => {
            Some(Both)
        }
        // Many dwarfs may be few people, but few people are few dwarfs.
        (Many, Many) => Some(if claimed.negates { Up } else { Both }),
        (_, Force::Some) if is_bounded => Some(Both),
        (_, Force::Some) => Some(Up).filter(|_| said.count.is_none_or(|count| count.low() > 0.0)),
        // To deny something of the car is not to deny it of the red car.
        (The, The) => Some(if backward { Both } else { Up }),
        (Force::Some, The) if backward => (is_refuting && is_scene).then_some(Both),
        (Force::Some, The) => (!is_plural(said) || (is_scene && !said.is_partitive)).then_some(Up),
        (Force::Some | The | Many, Generic) => (is_scene && !backward).then_some(Up),
        _ => None,
    };
    let is_any = backward && claimed.force == Force::Some;
    let is_about_all = matches!(said.force, All) && claimed.count.is_none();
    let doubt = if is_about_all { None } else { of_numbers(said, claimed, is_any) };
    let doubt = doubt
        .or((claimed.detail != 0 && claimed.detail != said.detail).then_some(Doubt::Quantifier));
    (doubt.or(direction.is_none().then_some(Doubt::Quantifier)), direction.unwrap_or(Up))
}

fn is_plural(quantifier: Quantifier) -> bool {
    quantifier.count.map_or(quantifier.is_plural, |count| count.high() > 1.0)
}

/// `is_any` says that the wanted noun is about any number, as in "no dogs".
fn of_numbers(said: Quantifier, claimed: Quantifier, is_any: bool) -> Option<Doubt> {
    match (said.count, claimed.count) {
        (Some(said), Some(claimed)) if said.entails(claimed) => None,
        (Some(said), Some(claimed)) if Value::Amount(said).excludes(Value::Amount(claimed)) => {
            Some(Doubt::Values)
        }
        // A dog is one dog, and dogs are several.
        (None, Some(count))
            if count.bound == Bound::Exactly
                && count.number == 1.0
                && !said.is_plural
                && !claimed.is_precise
                && !claimed.is_partitive =>
        {
            None
        }
        (None, Some(count))
            if count.bound == Bound::AtLeast
                && count.number <= 1.0 + f64::from(u8::from(said.force == Many)) =>
        {
            None
        }
        (_, Some(_)) => Some(Doubt::Quantifier),
        (_, None) if claimed.is_plural && !is_plural(said) && !is_any && claimed.force != All => {
            Some(Doubt::Number)
        }
        (_, None) if claimed.force == The && !claimed.is_plural && said.is_plural => {
            Some(Doubt::Number)
        }
        _ => None,
    }
}

/// The same for the nouns of "is a president" and "is the president".
pub fn of_predicates(said: Quantifier, claimed: Quantifier, backward: bool) -> Option<Doubt> {
    let is_weaker = (said.force == claimed.force
        || (said.force, claimed.force) == (The, Force::Some))
        && [0, said.detail].contains(&claimed.detail);
    // The number follows the subject's, unless it is counted.
    let is_counted = claimed.count.is_some() || (claimed.force == The && said.is_partitive);
    (!is_weaker)
        .then_some(Doubt::Quantifier)
        .or_else(|| of_numbers(said, claimed, backward).filter(|_| is_counted))
}
