//! The steps of a proof, and what they cost, in nats: a rule with score *s* costs −ln *s*.

use std::rc::Rc;
use std::sync::Arc;

use entaildb_language::graph::Id;
use smallvec::SmallVec;

use crate::Reason;
use crate::lexicon::{Link, Related, WordKey};

pub type Cost = f32;

/// A proof holds if it has no doubt, and its rules together cost no more. That allows a score of 0.2.
pub const PROVEN: Cost = 1.65;
/// What a doubt costs at least, past what a proof may, where it must be avoided if at all possible.
pub const DOUBT_MARGIN: Cost = 0.35;
/// A step that nothing supports. A pair that needs one scores 0.
pub const UNFOUNDED: Cost = 7.0;

/// Why a step is no proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// No rule leads from one word to the other.
    Unrelated,
    /// The words only look related.
    Akin,
    /// No rule joins two verbs, but they have conclusions in common.
    Alike,
    /// The rules go through a rare sense of a word.
    RareSense,
    /// The rulebook gives it too low a chance.
    Unlikely,
    /// The phrase is in a place where only one that says the same will do.
    Widened,
    Values,
    Polarity,
    Tense,
    Quantifier,
    Number,
    Role,
    /// Who did what to whom.
    Swapped,
    /// The text lacks a phrase of the hypothesis.
    Missing,
    /// The hypothesis lacks one of the text that cannot be left out.
    Dropped,
    /// The same for an object, which changes the sense of many verbs.
    DroppedObject,
    /// Only one side has a word like "can".
    Modal,
    /// The text only mentions it.
    Unasserted,
    NotUnderstood,
}

impl Doubt {
    /// What it takes off a graded score. A missing phrase costs by its size.
    pub fn cost(self) -> Cost {
        match self {
            Doubt::Missing | Doubt::RareSense | Doubt::Unlikely => 0.0,
            Doubt::Tense | Doubt::Number => 0.2,
            Doubt::DroppedObject | Doubt::Modal | Doubt::Widened | Doubt::NotUnderstood => 0.7,
            Doubt::Quantifier => 1.0,
            Doubt::Akin | Doubt::Role | Doubt::Dropped => 2.0,
            Doubt::Alike | Doubt::Unasserted => 3.0,
            Doubt::Swapped => UNFOUNDED / 2.0,
            Doubt::Unrelated | Doubt::Values | Doubt::Polarity => UNFOUNDED,
        }
    }

    /// Whether the text says something else, as against too little.
    pub fn is_clash(self) -> bool {
        matches!(self, Doubt::Values | Doubt::Polarity | Doubt::Swapped)
    }
}

/// That one phrase entails another. The first is the text's, unless it runs `backward`, as it does
/// under "not" and "all".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub given: Id,
    pub wanted: Id,
    pub backward: bool,
}

impl Pair {
    pub fn reversed(self) -> Pair {
        Pair { given: self.wanted, wanted: self.given, backward: !self.backward }
    }

    pub fn with(self, given: Id, wanted: Id) -> Pair {
        Pair { given, wanted, ..self }
    }
}

/// What a step is about.
#[derive(Clone, Default)]
pub enum Basis {
    /// Two words, which are the same unless there is a doubt.
    #[default]
    Words,
    /// Two words, and the chain of rules between them.
    Link { related: Arc<Related>, word: WordKey, negated: bool, link: Link },
    /// Two clauses, and the rules that make one of the other.
    Rules(Rc<[Reason]>),
    /// Two arguments, with their quantifiers.
    Arguments,
    /// Two phrases of the same words.
    SameWords,
    /// It only gathers the steps below it.
    Parts,
    /// The wanted phrase's own word is part of the rule above.
    InRule,
    /// The wanted phrase has nothing to match it. An unproved alternative needs nothing.
    Unmatched,
    /// The given phrase is left out.
    LeftOut,
}

pub type StepId = usize;

#[derive(Clone)]
pub struct Step {
    pub pair: Pair,
    pub basis: Basis,
    /// With that of the steps below.
    pub cost: Cost,
    pub doubts: SmallVec<[Doubt; 8]>,
    /// Whether it or a step below has a doubt.
    pub is_doubtful: bool,
    pub below: SmallVec<[StepId; 4]>,
}

impl Step {
    pub fn new(pair: Pair, basis: Basis) -> Step {
        Step {
            pair,
            basis,
            cost: 0.0,
            doubts: SmallVec::new(),
            is_doubtful: false,
            below: SmallVec::new(),
        }
    }

    pub fn cheaper(self, other: Step) -> Step {
        if other.cost < self.cost { other } else { self }
    }
}
