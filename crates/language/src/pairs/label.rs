//! Labels, as sets of the five relations that two texts can be in.

use std::fmt;

use serde::{Deserialize, Serialize};

const FORWARD: u8 = 1;
const REVERSE: u8 = 2;
const BOTH: u8 = 4;
const CONTRADICTION: u8 = 8;
const INDEPENDENT: u8 = 16;

/// What is known of how a text and a hypothesis are related. `entailment` leaves open whether the
/// hypothesis entails the text too, so among five classes it is ambiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label(u8);

/// Each label's own name, and the others that files use for it.
const NAMES: [(Label, &[&str]); 8] = [
    (
        Label::ENTAILMENT,
        &["entailment", "entails", "entailed", "e", "yes", "y", "true", "supports"],
    ),
    (
        Label::NOT_ENTAILMENT,
        &[
            "not_entailment",
            "non_entailment",
            "nonentailment",
            "no_entailment",
            "not_entails",
            "not_entailed",
            "no",
            "n",
            "false",
        ],
    ),
    (Label::NEUTRAL, &["neutral", "unknown", "not_enough_info"]),
    (Label::CONTRADICTION, &["contradiction", "contradictory", "c", "refutes"]),
    (Label(FORWARD), &["forward", "f"]),
    (Label(REVERSE), &["reverse", "r"]),
    (Label(BOTH), &["bidirectional", "b"]),
    (Label(INDEPENDENT), &["independent", "i"]),
];

impl Label {
    /// The text entails the hypothesis.
    pub const ENTAILMENT: Label = Label(FORWARD | BOTH);
    /// It does not.
    pub const NOT_ENTAILMENT: Label = Label(REVERSE | CONTRADICTION | INDEPENDENT);
    /// It neither entails nor contradicts it.
    pub const NEUTRAL: Label = Label(REVERSE | INDEPENDENT);
    /// They cannot both be so.
    pub const CONTRADICTION: Label = Label(CONTRADICTION);

    /// The label that a file spells so, in any letter case.
    pub fn named(name: &str) -> Option<Label> {
        let name = name.trim().to_lowercase().replace(['-', ' '], "_");
        NAMES.iter().find(|it| it.1.contains(&&name[..])).map(|it| it.0)
    }

    /// Whether one pair could have both labels.
    pub fn agrees_with(self, other: Label) -> bool {
        self.0 & other.0 != 0
    }

    /// The label with the two texts swapped, if this one is exact enough to say.
    #[doc(hidden)]
    pub fn converse(self) -> Option<Label> {
        match self.0 {
            FORWARD => Some(Label(REVERSE)),
            REVERSE => Some(Label(FORWARD)),
            BOTH | CONTRADICTION | INDEPENDENT => Some(self),
            _ => None,
        }
    }

    #[doc(hidden)]
    pub fn is_five_way(self) -> bool {
        self != Label::CONTRADICTION && self.converse().is_some()
    }
}

impl std::str::FromStr for Label {
    type Err = String;

    fn from_str(name: &str) -> Result<Label, String> {
        Label::named(name).ok_or_else(|| {
            let start = &name[..name.floor_char_boundary(40)];
            format!("unknown label `{start}`; use entailment, neutral, contradiction, yes, no, or F, R, B, C, I")
        })
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(NAMES.iter().find(|it| it.0 == *self).map_or("", |it| it.1[0]))
    }
}

impl Serialize for Label {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

/// The classes that a model tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Labels {
    /// Entailment or not.
    Two,
    /// Entailment, neutral or contradiction.
    Three,
    /// Forward, bidirectional, reverse, independent or contradiction.
    Five,
}

impl Labels {
    /// The finest that some labels call for.
    #[doc(hidden)]
    pub fn of(mut labels: impl Iterator<Item = Label> + Clone) -> Labels {
        match () {
            _ if labels.clone().any(Label::is_five_way) => Labels::Five,
            _ if labels.any(|it| it == Label::CONTRADICTION) => Labels::Three,
            _ => Labels::Two,
        }
    }

    /// Those that are entailment come first.
    pub fn classes(self) -> &'static [Label] {
        match self {
            Labels::Two => &[Label::ENTAILMENT, Label::NOT_ENTAILMENT],
            Labels::Three => &[Label::ENTAILMENT, Label::NEUTRAL, Label::CONTRADICTION],
            Labels::Five => &[
                Label(FORWARD),
                Label(BOTH),
                Label(REVERSE),
                Label(INDEPENDENT),
                Label::CONTRADICTION,
            ],
        }
    }
}
