//! The rules that WordNet's relations give.

use entaildb_rule::{Pattern, Term};
use hashbrown::HashMap;

use super::database::{ADVERB, Lemma, NOUN, Synset, Synsets, VERB};
use crate::collections::{Sink, pattern};

const BOTH: &[&str] = &["subj", "obj"];
const SUBJ: &[&str] = &["subj"];

/// What a rule between two bare words scores, if each has one sense.
const WORD: f64 = 0.9;
/// The same for clauses. Readers accept fewer of these, as a word that is right is often not apt.
const NOUN_CLAUSE: f64 = 0.7;
const VERB_CLAUSE: f64 = 0.7;
/// The share of that for a conclusion whose word usually means something else.
const UNUSUAL_WORD: f64 = 0.45;
/// The same for a conclusion that says little, as "act" and "buyer" do, or that is another event, which
/// may have other arguments.
const LOOSE: f64 = 0.7;
/// The endings of a noun for the one who does something.
const DOER_ENDINGS: [&str; 2] = ["er", "or"];

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Synonym,
    Hypernym,
    Entailment,
    Cause,
    Antonym,
    /// From a noun for a person to the verb that it is derived from.
    Doer,
}

pub struct Mapper<'w> {
    parts: &'w [Synsets],
    /// The senses of each word in each part of speech, with the commonest first.
    senses: HashMap<(&'w str, usize), Vec<&'w Synset>>,
}

/// Two senses, and how they are related.
struct Link<'w> {
    relation: Relation,
    from: &'w Lemma,
    to: &'w Lemma,
    /// How well the second word serves as a conclusion, from 0 to 1.
    aptness: f64,
}

fn leading(synset: &Synset, relation: Relation) -> impl Iterator<Item = u32> {
    let pointers = synset.pointers.iter().filter(move |pointer| pointer.relation == relation);
    pointers.map(|pointer| pointer.offset)
}

/// With no object in the pattern, a clause that has one is of another sense or part of speech.
fn antecedent<'a>(head: &'a str, roles: &[&'static str]) -> Pattern<'a> {
    let pattern = pattern(head, roles);
    if roles.contains(&"obj") { pattern } else { pattern.without("obj") }
}

impl<'w> Mapper<'w> {
    pub fn new(parts: &'w [Synsets]) -> Self {
        let mut senses = HashMap::<_, Vec<_>>::new();
        for (part, synsets) in parts.iter().enumerate() {
            for synset in &synsets.all {
                for lemma in &synset.lemmas {
                    let known = senses.entry((&lemma.text[..], part)).or_default();
                    known.insert(if lemma.sense == 1 { 0 } else { known.len() }, synset);
                }
            }
        }
        Mapper { parts, senses }
    }

    /// Whether a word usually means another's opposite, or another kind of the same thing. Then a
    /// loose sense that they share, as "million" and "billion" do, is not what a reader takes.
    fn are_neighbours(&self, part: usize, from: &Lemma, to: &Lemma) -> bool {
        let [own, others] = [from, to].map(|word| &self.senses[&(&word.text[..], part)]);
        let usual = own[0];
        let is_neighbour = |&other: &&Synset| {
            let is_shared = |kind| leading(other, Relation::Hypernym).any(|its| its == kind);
            let mut opposites = usual.pointers.iter().filter(|it| it.relation == Relation::Antonym);
            (part == NOUN
                && !std::ptr::eq(usual, other)
                && leading(usual, Relation::Hypernym).any(is_shared))
                || opposites.any(|pointer| std::ptr::eq(pointer.target(self.parts), other))
        };
        others.iter().take(if from.sense == 1 { 1 } else { usize::MAX }).any(is_neighbour)
    }

    pub fn map(&self, synset: &Synset, part: usize, sink: &mut Sink<'_, '_>) -> Result<(), String> {
        let pointed = (synset.pointers.iter())
            .map(|pointer| (pointer.relation, pointer.target(self.parts), pointer.between));
        for (relation, other, between) in
            [(Relation::Synonym, synset, None)].into_iter().chain(pointed)
        {
            let is_topmost = part == VERB && leading(other, Relation::Hypernym).next().is_none();
            let is_loose =
                relation == Relation::Entailment || (relation == Relation::Hypernym && is_topmost);
            for (first, from) in synset.lemmas.iter().enumerate() {
                for (second, to) in other.lemmas.iter().enumerate() {
                    let is_meant = match relation {
                        Relation::Cause | Relation::Doer => true,
                        _ if from.text.eq_ignore_ascii_case(&to.text) => false,
                        Relation::Antonym => true,
                        _ => !self.are_neighbours(part, from, to),
                    };
                    if is_meant && between.is_none_or(|lemmas| lemmas == [first, second]) {
                        let aptness = aptness(to) * if is_loose { LOOSE } else { 1.0 };
                        Link { relation, from, to, aptness }.add_rules(part, sink)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn aptness(word: &Lemma) -> f64 {
    if word.sense == 1 { 1.0 } else { UNUSUAL_WORD * (word.sense as f64 / 2.0).powf(-0.5) }
}

impl Link<'_> {
    fn add_rules(&self, part: usize, sink: &mut Sink<'_, '_>) -> Result<(), String> {
        let Link { relation, from, to, aptness } = *self;
        let (shares, negated) = (from.shares, relation == Relation::Antonym);
        let carries = part == VERB && relation != Relation::Entailment;
        let mut add = |given, concluded, score: f64| {
            let antecedent = Pattern { carries, ..antecedent(&from.text, given) };
            let consequent = Pattern { negated, carries, ..pattern(&to.text, concluded) };
            sink.add(&antecedent, &consequent, score * aptness)
        };
        match part {
            _ if relation == Relation::Doer => self.add_derivations(sink),
            ADVERB => add(&[], &[], WORD * shares.in_part),
            VERB if relation == Relation::Cause => {
                let score = VERB_CLAUSE * shares.with_object * aptness;
                let effect = Pattern::new(&to.text[..]).with("subj", Term::Variable(1));
                sink.add(&pattern(&from.text, BOTH), &effect, score)?;
                sink.add(&pattern(&from.text, &["obj"]), &pattern(&to.text, SUBJ), score)
            }
            VERB => {
                if from.may_have_object() {
                    let concluded = if to.may_have_object() { BOTH } else { SUBJ };
                    add(BOTH, concluded, VERB_CLAUSE * shares.with_object)?;
                }
                // One who buys may sell other things.
                let denies_too_much = negated && from.may_have_object();
                if from.may_lack_object() && !denies_too_much {
                    add(SUBJ, SUBJ, VERB_CLAUSE * shares.without_object)?;
                }
                Ok(())
            }
            _ => {
                add(&[], &[], WORD * shares.in_part)?;
                add(SUBJ, SUBJ, NOUN_CLAUSE * shares.without_object)
            }
        }
    }

    /// The founder of something founded it, and the other way round.
    fn add_derivations(&self, sink: &mut Sink<'_, '_>) -> Result<(), String> {
        let (doer, verb) = (self.from, self.to);
        let stem = verb.text.trim_end_matches(['e', 'y']);
        let is_doer = doer.text.starts_with(stem)
            && DOER_ENDINGS.iter().any(|ending| doer.text.ends_with(ending));
        if !is_doer || !verb.may_have_object() {
            return Ok(());
        }
        let (role, deed) = (["subj", "of"], pattern(&verb.text, BOTH));
        sink.add(&antecedent(&doer.text, &role), &deed, WORD * doer.shares.in_part)?;
        let score = VERB_CLAUSE * LOOSE * verb.shares.with_object * aptness(doer);
        sink.add(&deed, &pattern(&doer.text, &role), score)
    }
}
