//! Comparing the heads of two phrases, and then what hangs from them.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use entaildb_language::graph::{Degree, Edge, Id, Kind, Need, Phrase, Role};
use entaildb_language::quantifier::Force;
use entaildb_language::tags::Tag;
use entaildb_language::value::Value;
use entaildb_language::words::Class;

use super::clauses::Sides;
use super::edges::Terms;
use super::{Basis, Doubt, Mode, Pair, Prover, Step, quantifiers};
use crate::lexicon::{Kept, Lexicon, Link, Reach, Related, Usage, WordKey, key_of};

/// A collection's rule scores at least this between common senses.
const COMMON_SENSE: f32 = 0.15;
/// A chain goes on from a word as if in its commonest sense, so the rule into it must score this much.
const SAME_SENSE: f32 = 0.42;
/// The least chance that a proof takes from a rulebook.
const LIKELY: f32 = 0.7;
/// Two verbs count as alike from this share of common conclusions on.
const LEAST_LIKENESS: f32 = 0.02;
/// The most words between a word and a dependent with which it can be one entry, as in "kick the bucket".
const REACH: usize = 2;

/// One way to look a phrase up: its word alone, or with a dependent, as in "feed on" and "hot dog".
pub struct Sense {
    pub key: WordKey,
    word: String,
    usage: Usage,
    reach: Reach,
    /// Most senses are only ever a chain's end, and need no search of their own.
    related: OnceCell<Arc<Related>>,
    /// The phrase that is part of the word.
    absorbs: Option<Id>,
    /// The edge whose preposition is, as it stands then: as an object.
    object: Option<Edge>,
}

/// What the lexicon has for a phrase.
pub struct Entry {
    /// The word alone comes first.
    pub senses: Vec<Sense>,
    /// The modifiers without which it is another thing, as a hot dog is no dog.
    pub fused: Vec<Id>,
}

/// A chain of rules from a sense of one head to a sense of another, which it reaches as `word`.
#[derive(Clone, Copy)]
struct Bridge<'s> {
    source: &'s Sense,
    target: &'s Sense,
    word: WordKey,
    link: Link,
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

/// Whether two verbs differ in no more than their particles.
fn are_one_verb(a: &Phrase, b: &Phrase) -> bool {
    a.kind == Kind::Verb
        && b.kind == Kind::Verb
        && a.word.split(' ').next() == b.word.split(' ').next()
}

impl Sense {
    pub fn related(&self, lexicon: &Lexicon<'_>) -> &Arc<Related> {
        self.related.get_or_init(|| lexicon.related_within(&self.word, self.usage, self.reach))
    }
    fn edges<'e>(&'e self, edges: &[&'e Edge]) -> Vec<&'e Edge> {
        let kept = edges.iter().filter(|edge| Some(edge.to) != self.absorbs);
        kept.map(|&edge| self.object.as_ref().filter(|object| object.to == edge.to).unwrap_or(edge))
            .collect()
    }
}

impl Prover<'_, '_, '_> {
    pub(super) fn entry(&mut self, id: Id) -> Rc<Entry> {
        if let Some(entry) = self.entries.get(&id) {
            return Rc::clone(entry);
        }
        let entry = Rc::new(self.look_up_words(id));
        self.entries.insert(id, Rc::clone(&entry));
        entry
    }

    fn look_up_words(&self, id: Id) -> Entry {
        let (phrase, tree, lexicon) =
            (&self.graph[id], self.graph.tree(id), &self.recognizer.lexicon);
        let has_object = phrase.edge(&Role::Obj).is_some()
            || phrase.predication.as_ref().is_some_and(|said| said.gap == Some(Role::Obj));
        let sense = |word: &str, has_object| {
            let usage = match (phrase.kind, has_object) {
                (Kind::Verb, true) => Usage::Transitive,
                (Kind::Verb, false) => Usage::Intransitive,
                _ => Usage::Nominal,
            };
            Sense {
                key: key_of(word),
                word: word.to_owned(),
                usage,
                reach: if self.mode == Mode::Graded { Reach::Far } else { Reach::Near },
                related: OnceCell::new(),
                absorbs: None,
                object: None,
            }
        };
        let mut entry = Entry { senses: vec![sense(&phrase.word, has_object)], fused: Vec::new() };
        for edge in phrase.stated().filter(|edge| {
            edge.role != Role::Subj && matches!(phrase.kind, Kind::Verb | Kind::Noun)
        }) {
            let other = &self.graph[edge.to];
            if let (Role::Marked(preposition, _), Kind::Verb, false) =
                (&edge.role, phrase.kind, has_object || phrase.class.contains(Class::COPULA))
            {
                let word = format!("{} {preposition}", phrase.word);
                let object =
                    || Some(Edge { role: Role::Obj, need: Need::Essential, ..edge.clone() });
                entry.senses.extend(
                    lexicon.knows(&word).then(|| Sense { object: object(), ..sense(&word, true) }),
                );
            }
            if other.sentence != phrase.sentence
                || other.node.abs_diff(phrase.node) > REACH + 1
                || !other.edges.is_empty()
            {
                continue;
            }
            let words = (phrase.node.min(other.node)..=phrase.node.max(other.node))
                .map(|node| if node == phrase.node { tree.lemma(node) } else { tree.form(node) });
            let word = words.collect::<Vec<_>>().join(" ");
            if lexicon.knows(&word) {
                let whole = Sense {
                    absorbs: Some(edge.to),
                    ..sense(&word, has_object && edge.role != Role::Obj)
                };
                let is_plain = phrase.kind == Kind::Verb
                    || other.class.intersects(Class::COLOUR | Class::GRADABLE)
                    || whole.related(lexicon).entails(entry.senses[0].key).is_some();
                entry.fused.extend(
                    (!is_plain && tree.words[other.node].tag == Tag::Adjective).then_some(edge.to),
                );
                entry.senses.push(whole);
            }
        }
        entry
    }

    /// Whether the wanted phrase can follow only from one that says the same, but for its subject.
    fn is_rigid(&self, pair: Pair) -> bool {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let is_definite = |phrase: &Phrase| {
            phrase.predication.is_some()
                && phrase.quantifier.is_some_and(|quantifier| quantifier.force == Force::The)
        };
        wanted.is_rigid || (pair.backward && is_definite(given) && is_definite(wanted))
    }

    /// Two phrases by their heads, and these edges of theirs.
    pub(super) fn words(&mut self, pair: Pair, sides: Sides<'_>) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let terms = Terms { is_rigid: self.is_rigid(pair) };
        let doubt = self.doubt_of_heads(pair);
        let by_rules = (doubt.is_some() || !sides.wanted.is_empty())
            .then(|| self.by_links(pair, &sides, terms, doubt.is_none()))
            .flatten();
        let mut step = match by_rules {
            Some(step) if doubt.is_some() && !step.is_doubtful => step,
            by_rules => {
                let mut step = Step::new(pair, Basis::Words);
                doubt.into_iter().for_each(|doubt| self.doubt(&mut step, doubt));
                self.match_edges(&mut step, &sides, terms);
                by_rules.into_iter().fold(step, Step::cheaper)
            }
        };
        // A predicate has its quantifier here, and an argument one level up.
        if let (Some(said), Some(claimed), true) = (
            given.quantifier,
            wanted.quantifier,
            given.predication.is_some() && wanted.predication.is_some(),
        ) {
            quantifiers::of_predicates(said, claimed, pair.backward)
                .into_iter()
                .for_each(|doubt| self.doubt(&mut step, doubt));
        }
        step
    }

    /// What stands against taking one head for the other with no rule.
    fn doubt_of_heads(&mut self, pair: Pair) -> Option<Doubt> {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let is_nominal = matches!(
            given.kind,
            Kind::Noun | Kind::Name | Kind::Pronoun(_) | Kind::Thing | Kind::Value(_)
        );
        let is_anyone = wanted.class.contains(Class::SOMEONE)
            && self.graph.tree(pair.wanted).words[wanted.node].tag == Tag::Pronoun;
        let is_same = match (given.kind, wanted.kind) {
            (Kind::Value(said), Kind::Value(claimed)) if said.entails(claimed) => true,
            (Kind::Value(said), Kind::Value(claimed)) => {
                return Some(
                    if said.excludes(claimed)
                        || !matches!((said, claimed), (Value::Date(_), Value::Date(_)))
                            && !claimed.entails(said)
                    {
                        Doubt::Values
                    } else {
                        Doubt::Akin
                    },
                );
            }
            (Kind::Pronoun(said), Kind::Pronoun(claimed)) => {
                given.word == wanted.word && (said == claimed || said == 0 || claimed == 0)
            }
            (Kind::Value(Value::Date(date)), Kind::Noun) if wanted.is_asked => {
                match &wanted.word[..] {
                    "year" => date.year.is_some(),
                    "month" => date.month.is_some(),
                    "day" | "date" => date.day.or(date.weekday).is_some(),
                    _ => false,
                }
            }
            (said, Kind::Thing) if wanted.class.contains(Class::MANY) => {
                matches!(said, Kind::Value(Value::Amount(_)))
            }
            (_, Kind::Thing) if wanted.class.contains(Class::ASKS_PERSON) => {
                is_nominal && !matches!(given.kind, Kind::Value(_))
            }
            (_, Kind::Thing) => {
                is_nominal
                    || (wanted.is_asked && given.predication.is_some())
                    || (wanted.class.contains(Class::ASKS_PLACE | Class::ASKS_TIME))
            }
            (Kind::Name | Kind::Pronoun(_), Kind::Noun) if is_anyone => given.word != "it",
            (Kind::Pronoun(_), _) | (_, Kind::Pronoun(_)) => false,
            (_, Kind::Existence) => given.predication.is_some(),
            (Kind::Existence, Kind::Verb) => wanted.class.contains(Class::COPULA),
            _ if given.form == wanted.form && given.form != 0 => true,
            (a, b) => {
                given.word == wanted.word
                    && given.degree == wanted.degree
                    && (a == b
                        || [a, b]
                            .iter()
                            .all(|kind| !matches!(kind, Kind::Verb | Kind::Name | Kind::Opaque)))
            }
        };
        if is_same {
            return None;
        }
        let is_akin = are_akin(&given.word, &wanted.word)
            || given.word == wanted.word
            || are_one_verb(given, wanted);
        Some(if is_akin { Doubt::Akin } else { Doubt::Unrelated })
    }

    /// The cheapest attempt by a chain of rules from one head to the other.
    fn by_links(
        &mut self,
        pair: Pair,
        sides: &Sides<'_>,
        terms: Terms,
        are_same: bool,
    ) -> Option<Step> {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let has_senses = |phrase: &Phrase| {
            matches!(phrase.kind, Kind::Verb | Kind::Noun | Kind::Quality | Kind::Name)
        };
        if !has_senses(given)
            || !has_senses(wanted)
            || given.degree != wanted.degree
            || (are_same && given.kind == Kind::Name)
        {
            return None;
        }
        let (from, to, mut best) = (self.entry(pair.given), self.entry(pair.wanted), None::<Step>);
        let are_verbs = [given, wanted].map(|phrase| phrase.kind == Kind::Verb);
        let lexicon = &self.recognizer.lexicon;
        let has_complement = given.edge(&Role::Comp).is_some();
        // A collection has a day be an hour, and most verbs be ways of being.
        let is_other_sense =
            [given, wanted].iter().all(|phrase| phrase.class.intersects(Class::UNIT | Class::DATE))
                || (wanted.class.contains(Class::COPULA)
                    && wanted.stated().all(|edge| edge.role == Role::Subj));
        let has_name = given.kind == Kind::Name || wanted.kind == Kind::Name;
        for (source, target) in from
            .senses
            .iter()
            .flat_map(|source| to.senses.iter().map(move |target| (source, target)))
        {
            let is_known = lexicon.knows(&target.word) || wanted.form != target.key;
            if source.key == target.key || !is_known {
                continue;
            }
            if self.mode == Mode::Graded && are_verbs == [true; 2] {
                let step = self.by_likeness(pair, [source, target], sides, terms);
                best = best.into_iter().chain(step).reduce(Step::cheaper);
            }
            // A lemma that a parser got wrong may still be an entry as it is spelled.
            let is_alone = target.absorbs.is_none() && target.object.is_none();
            let spelling = (is_alone && wanted.form != target.key).then_some(wanted.form);
            for word in [target.key].into_iter().chain(spelling) {
                // A collection has names too, but Paris is no plant, nor a noun a verb.
                let is_for_collections = !has_name
                    && !is_other_sense
                    && (are_verbs[0] == are_verbs[1] || word == wanted.form);
                for &link in source.related(lexicon).links(word, false).iter().filter(|link| {
                    (is_for_collections || !link.is_lexical)
                        && (link.kept.complement || !has_complement)
                }) {
                    let step =
                        self.by_link(pair, Bridge { source, target, word, link }, sides, terms);
                    best = Some(best.into_iter().fold(step, Step::cheaper));
                }
            }
        }
        best
    }

    /// A weak attempt for a graded score, if one verb entails much of what the other does.
    fn by_likeness(
        &mut self,
        pair: Pair,
        [source, target]: [&Sense; 2],
        sides: &Sides<'_>,
        terms: Terms,
    ) -> Option<Step> {
        let [from, to] = [source, target].map(|sense| sense.related(&self.recognizer.lexicon));
        let is_opposite = |related: &Related, other: &Sense| {
            related.denies(other.key).is_some_and(|link| link.score >= COMMON_SENSE)
        };
        let share = from.includes(to);
        if share < LEAST_LIKENESS || is_opposite(from, target) || is_opposite(to, source) {
            return None;
        }
        let mut step = Step { cost: -share.ln(), ..Step::new(pair, Basis::Words) };
        self.doubt(&mut step, Doubt::Alike);
        let edges =
            Sides { given: source.edges(&sides.given), wanted: target.edges(&sides.wanted) };
        self.match_edges(&mut step, &edges, terms);
        Some(step)
    }

    fn by_link(&mut self, pair: Pair, bridge: Bridge<'_>, sides: &Sides<'_>, terms: Terms) -> Step {
        let (given, wanted) = (&self.graph[pair.given], &self.graph[pair.wanted]);
        let Bridge { source, target, word, link } = bridge;
        let lexicon = &self.recognizer.lexicon;
        let related = Arc::clone(source.related(lexicon));
        let mut step = Step::new(pair, Basis::Link { related, word, negated: false, link });
        self.pay_for(&mut step, link);
        // To break out is to break away, but only of prisoners.
        let have_particles = [(given, source), (wanted, target)].iter().all(|(verb, sense)| {
            verb.word.contains(' ') || sense.absorbs.is_some() || sense.object.is_some()
        });
        if link.is_lexical && have_particles && are_one_verb(given, wanted) {
            self.doubt(&mut step, Doubt::RareSense);
        }
        // A good singer need not be a good person.
        let is_graded = wanted.predication.is_some()
            && wanted.kind == Kind::Noun
            && wanted.stated().any(|edge| self.graph[edge.to].class.contains(Class::GRADABLE));
        let is_mutual =
            || target.related(lexicon).entails(source.key).is_some_and(|back| self.is_sure(back));
        if (terms.is_rigid || is_graded || wanted.degree != Degree::Plain) && !is_mutual() {
            self.doubt(&mut step, Doubt::Widened);
        }
        let is_later =
            link.is_lexical && given.kind == Kind::Verb && given.class.contains(Class::AFTERMATH);
        let kept = Kept { adjuncts: link.kept.adjuncts && !is_later, ..link.kept };
        let mut edges =
            Sides { given: source.edges(&sides.given), wanted: target.edges(&sides.wanted) };
        edges.given.retain(|edge| survives(edge, kept));
        self.match_edges(&mut step, &edges, terms);
        if let Some(absorbed) = target.absorbs {
            self.add_new(&mut step, Step::new(pair.with(pair.given, absorbed), Basis::InRule));
        }
        if let Some(absorbed) = source.absorbs {
            self.add_new(&mut step, Step::new(pair.with(absorbed, pair.wanted), Basis::LeftOut));
        }
        step
    }

    /// Whether the search from a phrase's word stopped early, so that a chain may have been missed.
    pub fn is_cut_short(&self, id: Id) -> bool {
        self.entries
            .get(&id)
            .is_some_and(|entry| entry.senses[0].related(&self.recognizer.lexicon).is_cut_short)
    }

    /// Whether a chain keeps to common senses. Rules that are not a collection's say what they mean.
    pub(super) fn is_sure(&self, link: Link) -> bool {
        let is_common = !link.is_lexical
            || self.recognizer.min_score.is_some()
            || (link.score >= COMMON_SENSE && link.weakest_inner >= SAME_SENSE);
        is_common && self.is_likely(link.chance)
    }

    pub(super) fn pay_for(&self, step: &mut Step, link: Link) {
        step.cost -= link.score.ln();
        if !self.is_likely(link.chance) {
            self.doubt(step, Doubt::Unlikely);
        } else if !self.is_sure(link) {
            self.doubt(step, Doubt::RareSense);
        }
    }

    /// Whether a rulebook's chance is enough for a proof, unless the caller has set a least score.
    pub(super) fn is_likely(&self, chance: f32) -> bool {
        chance >= LIKELY || self.recognizer.min_score.is_some()
    }
}

/// Whether an edge is still there after a rule. One that cannot be left out must be, to be missed.
fn survives(edge: &Edge, kept: Kept) -> bool {
    match edge.role {
        Role::Subj => true,
        Role::Obj => kept.object,
        _ => kept.adjuncts || (edge.is_lifted && kept.object) || edge.need == Need::Essential,
    }
}
