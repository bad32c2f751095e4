//! The rules that put one word in place of another.

use entaildb_index::group::Member;
use entaildb_index::{LayerKind, Snapshot};
use entaildb_rule::packed::{HeadId, Key, Marks, PackedPattern, PackedRule, RoleId};

use super::{Kept, Usage, WEAKEST_RULE};
use crate::Reason;

/// The score by which a noun of two words entails the second.
const LAST_WORD: f64 = 0.7;
/// What a proof gives as the layer of that step, which is no rule of the store.
const LAST_WORD_LAYER: &str = "(built in)";

/// A rule from a word to a word, or to its denial.
#[derive(Clone, Copy)]
pub struct WordRule<'r> {
    from: HeadId,
    pub head: HeadId,
    pub negated: bool,
    pub score: f64,
    pub kept: Kept,
    pub is_lexical: bool,
    /// Whether its score is a chance, as a rulebook's is.
    pub has_chance: bool,
    /// Whether it holds only of a verb that has no object.
    pub excludes_object: bool,
    /// The stored rule and its layer's position; `None` for the last word of a compound.
    pub source: Option<(PackedRule<'r>, usize)>,
}

/// The roles that a pattern's variables have.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Bare,
    Subject,
    /// With or without a subject.
    Object,
}

pub struct WordRules<'r> {
    snapshot: &'r Snapshot,
    /// The position and weight of each layer that is consulted.
    weights: Vec<(usize, f64)>,
    min_count: u64,
    subject: Option<RoleId>,
    object: Option<RoleId>,
    complement: Option<RoleId>,
}

impl<'r> WordRules<'r> {
    pub fn new(snapshot: &'r Snapshot, chosen: &[(String, Option<f64>)], min_count: u64) -> Self {
        let weights =
            snapshot.manifest.layers.iter().enumerate().filter_map(|(position, layer)| {
                let choice = chosen.iter().find(|(name, _)| name.eq_ignore_ascii_case(&layer.name));
                let weight = choice
                    .and_then(|&(_, weight)| weight)
                    .unwrap_or(snapshot.manifest.settings.weight(&layer.name));
                let is_consulted =
                    (chosen.is_empty() || choice.is_some()) && layer.kind != LayerKind::Derived;
                (is_consulted && weight > 0.0).then_some((position, weight))
            });
        let [subject, object, complement] =
            ["subj", "obj", "comp"].map(|role| snapshot.vocabulary.id(role));
        WordRules { snapshot, weights: weights.collect(), min_count, subject, object, complement }
    }

    /// The rules from a word in one usage, best first.
    pub fn from(&self, head: HeadId, usage: Usage) -> Vec<WordRule<'r>> {
        let mut rules: Vec<_> = self
            .weights
            .iter()
            .flat_map(|&(position, weight)| self.in_layer(head, usage, position, weight))
            .collect();
        rules.extend((usage == Usage::Nominal).then(|| self.last_word(head)).flatten());
        rules.sort_by(|a, b| b.score.total_cmp(&a.score));
        rules
    }

    fn in_layer(
        &self,
        head: HeadId,
        usage: Usage,
        position: usize,
        weight: f64,
    ) -> Vec<WordRule<'r>> {
        let ((info, layer), mut key) = (self.snapshot.layer(position), Vec::new());
        Key::write(&mut key, false, head, std::iter::empty());
        let Some(group) = layer.group(Key(&key)) else { return Vec::new() };
        let divisor = self.snapshot.divisor(layer, group.total());
        let (least, mut members) = (
            layer.if_counted(self.min_count).max((WEAKEST_RULE * divisor / weight).ceil() as u64),
            Vec::new(),
        );
        group.ranked(
            |member| layer.admits(group.key(), member, least),
            &self.snapshot.vocabulary,
            &layer.visibility,
            &mut members,
        );
        let shaped: Vec<_> = members
            .iter()
            .filter_map(|member| Some((self.shape(member.rule(group.key()).antecedent)?, member)))
            .collect();

        // A rule that is written bare as well as with a subject is a noun's or an adjective's.
        let mut bare: Vec<_> = shaped
            .iter()
            .filter(|(shape, member)| *shape == Shape::Bare && !member.frame.carries())
            .map(|(_, member)| member.consequent.key.0)
            .collect();
        bare.sort_unstable();
        let is_intransitive = |shape, member: &Member<'r>| {
            shape == Shape::Subject
                && (member.frame.carries() || bare.binary_search(&member.consequent.key.0).is_err())
        };
        let has_intransitive = shaped.iter().any(|&(shape, member)| is_intransitive(shape, member));
        let fits = |shape, member: &Member<'r>| match (usage, shape) {
            // In a collection of words, only a verb's rule has `...`.
            (Usage::Nominal, _) if info.is_lexical && member.frame.carries() => false,
            (Usage::Nominal, Shape::Bare) => true,
            (Usage::Nominal, Shape::Subject) => bare.is_empty(),
            (Usage::Nominal, Shape::Object) => false,
            (_, Shape::Bare) => member.frame.carries(),
            // In a collection of words, that shape is for another sense.
            (Usage::Transitive, Shape::Subject) if info.is_lexical => false,
            (_, Shape::Subject) => is_intransitive(shape, member),
            // There, a verb that always has an object is taken to have an unspoken one.
            (Usage::Intransitive, Shape::Object) => info.is_lexical && !has_intransitive,
            (_, Shape::Object) => true,
        };
        let rules = shaped.iter().filter(|&&(shape, member)| fits(shape, member)).filter_map(
            |&(shape, member)| {
                let rule = member.rule(group.key());
                let word_rule = self.word_rule(rule, shape, usage, info.is_lexical)?;
                let score = weight * (member.count as f64 / divisor);
                Some(WordRule {
                    score,
                    has_chance: info.has_chances,
                    source: Some((rule, position)),
                    ..word_rule
                })
            },
        );
        rules.collect()
    }

    fn shape(&self, pattern: PackedPattern<'_>) -> Option<Shape> {
        pattern.frame.into_iter().try_fold(Shape::Bare, |shape, (role, _)| match Some(role) {
            role if role == self.object => Some(Shape::Object),
            role if role == self.subject && shape == Shape::Bare => Some(Shape::Subject),
            _ => None,
        })
    }

    /// What a rule does, less its score, if it only swaps the word.
    fn word_rule(
        &self,
        rule: PackedRule<'r>,
        shape: Shape,
        usage: Usage,
        is_lexical: bool,
    ) -> Option<WordRule<'r>> {
        let PackedRule { antecedent, consequent } = rule;
        let (negated, head, mut constants) = consequent.key.parts();
        let mut stays = constants.next().is_none();
        rule.for_each_link(|from, to| stays &= from == to);
        let has = |pattern: PackedPattern<'_>, role: Option<RoleId>| {
            role.is_some_and(|role| pattern.has_role(role))
        };
        let excludes = |role| antecedent.frame.excluded().any(|excluded| Some(excluded) == role);
        let (carries, excludes_object) = (antecedent.frame.carries(), excludes(self.object));
        let keeps_subject = has(consequent, self.subject)
            || (!has(antecedent, self.subject) && (carries || usage == Usage::Nominal));
        let is_word_rule = stays
            && !antecedent.frame.marks().contains(Marks::DISTINCT)
            && keeps_subject
            && antecedent
                .frame
                .excluded()
                .all(|role| [self.object, self.complement].contains(&Some(role)))
            && antecedent.frame.variables().count_ones() as usize
                == antecedent.frame.into_iter().count()
            && !(excludes_object && usage == Usage::Transitive);
        let object = usage != Usage::Transitive
            || has(consequent, self.object)
            || (carries && shape != Shape::Object);
        let kept = Kept {
            object,
            complement: !excludes(self.complement),
            adjuncts: carries || is_lexical || usage == Usage::Nominal,
        };
        is_word_rule.then_some(WordRule {
            from: antecedent.key.head(),
            head,
            negated,
            score: 0.0,
            has_chance: false,
            kept,
            is_lexical,
            excludes_object,
            source: None,
        })
    }

    /// WordNet has a boy be a male child, but not a child.
    fn last_word(&self, noun: HeadId) -> Option<WordRule<'r>> {
        let vocabulary = &self.snapshot.vocabulary;
        let head = vocabulary.id(vocabulary.text(noun).split_once(' ')?.1)?;
        Some(WordRule {
            from: noun,
            head,
            negated: false,
            score: LAST_WORD,
            has_chance: false,
            kept: Kept::ALL,
            is_lexical: false,
            excludes_object: false,
            source: None,
        })
    }

    pub fn reason(&self, rule: &WordRule<'_>) -> Reason {
        let vocabulary = &self.snapshot.vocabulary;
        let (text, layer) = match rule.source {
            Some((stored, position)) => (
                vocabulary.rule(stored).to_string(),
                &self.snapshot.manifest.layers[position].name[..],
            ),
            None => (
                format!("{} => {}", vocabulary.text(rule.from), vocabulary.text(rule.head)),
                LAST_WORD_LAYER,
            ),
        };
        Reason { rule: text, layer: layer.to_owned(), score: rule.score }
    }
}
