//! The rules for one relation of a graph, asked with one end given, indexed by what makes each apply.
//!
//! Nearly all such rules have one premise and a constant in their head, and only a few of them apply to any
//! one entity. Those are found from the entity's own facts, and marked in a set of bits that is in the order
//! of the rules' scores.

use entaildb_index::facts::Column;
use entaildb_rule::packed::{HeadId, Marks, PackedPattern};
use hashbrown::HashMap;

use super::known::{Hop, Known};
use super::paths::Path;
use super::ranking::Ranking;
use super::rule::{Atom, Horn, Slot, Stored, arguments};

/// What stands at the far end of a premise.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Word(u32),
    /// The word at its near end.
    Same,
    /// A variable that stands nowhere else.
    Free,
}

/// A premise, seen from the rule's variable.
#[derive(Clone, Copy)]
pub struct Edge {
    hop: Hop,
    end: End,
    /// The constant in the rule's head.
    constant: Option<u32>,
    is_distinct: bool,
}

#[derive(Clone, Copy)]
pub enum LinkRule {
    /// If the given entity has the edge, the answer is the rule's constant, or else that entity.
    Gives(Edge),
    /// The given entity is the rule's constant, and all that have the edge are answers.
    Lists(Edge),
    Path(Path),
    /// It needs a join.
    Other,
}

/// The rules that apply to an entity with some edge of one relation, by their positions.
#[derive(Default)]
struct Trigger {
    any: Vec<u32>,
    /// By the word at the edge's far end, sorted.
    by_end: Vec<(u32, u32)>,
}

pub struct Links {
    /// One for each of the head's rules, with its score.
    pub rules: Vec<(LinkRule, f64)>,
    always: Vec<u32>,
    /// By the constant that must be the given entity, sorted.
    by_given: Vec<(u32, u32)>,
    triggers: Vec<(Hop, Trigger)>,
}

/// The subject and the object of a plain triple.
fn ends(pattern: PackedPattern<'_>, known: &Known<'_>) -> Option<[Slot; 2]> {
    let ([subject, object], mut own) = (known.ends?, arguments(pattern));
    let is_plain = !pattern.key.parts().0
        && !pattern.frame.carries()
        && pattern.frame.excluded().next().is_none();
    match [own.next()?, own.next()?] {
        _ if !is_plain || own.next().is_some() => None,
        [(a, first), (b, second)] if [a, b] == [subject, object] => Some([first, second]),
        [(a, first), (b, second)] if [b, a] == [subject, object] => Some([second, first]),
        _ => None,
    }
}

/// The hop that leaves a variable along a premise, and what it reaches.
fn leave(variable: Slot, head: HeadId, ends: [Slot; 2], known: &Known<'_>) -> Option<(Hop, Slot)> {
    let from = ends.iter().position(|&slot| slot == variable)?;
    Some((known.hop(head, from)?, ends[1 - from]))
}

fn path(horn: &Horn, [given, asked]: [Slot; 2], known: &Known<'_>) -> Option<Path> {
    let (mut left, mut hops, mut visited) =
        (horn.premises.iter().collect::<Vec<&Atom>>(), Vec::new(), vec![given]);
    while let Some(&at) = visited.last().filter(|_| !left.is_empty()) {
        let premise =
            left.swap_remove(left.iter().position(|premise| premise.slots.contains(&at))?);
        let ends = premise.slots[..]
            .try_into()
            .ok()
            .filter(|_| known.is_triple(&premise.shape) && premise.excluded.is_empty())?;
        let (hop, next) = leave(at, premise.shape.head, ends, known)?;
        (matches!(next, Slot::Variable(_)) && !visited.contains(&next)).then_some(())?;
        hops.push(hop);
        visited.push(next);
    }
    Path::new(&hops, horn.marks.contains(Marks::DISTINCT))
        .filter(|_| visited.last() == Some(&asked))
}

impl LinkRule {
    /// `head` is what the consequent has at the given end, and at the other.
    fn of(stored: &Stored<'_>, head: [Slot; 2], known: &Known<'_>) -> Option<LinkRule> {
        let antecedent = stored.rule.antecedent;
        let (variable, constant) = match head {
            [Slot::Variable(a), Slot::Variable(b)] if a != b => {
                return path(&Horn::of(stored, &known.snapshot.vocabulary)?, head, known)
                    .map(LinkRule::Path);
            }
            [Slot::Word(_), Slot::Word(_)] => return None,
            [variable, Slot::Word(word)] | [Slot::Word(word), variable] => (variable, Some(word)),
            [variable, _] => (variable, None),
        };
        let (hop, far) = leave(variable, antecedent.key.head(), ends(antecedent, known)?, known)?;
        let end = match far {
            Slot::Word(word) => End::Word(word),
            _ if far == variable => End::Same,
            _ => End::Free,
        };
        let edge = Edge {
            hop,
            end,
            constant,
            is_distinct: antecedent.frame.marks().contains(Marks::DISTINCT),
        };
        Some(if head[0] == variable { LinkRule::Gives(edge) } else { LinkRule::Lists(edge) })
    }
}

fn with_key(sorted: &[(u32, u32)], key: u32) -> impl Iterator<Item = u32> {
    let from = &sorted[sorted.partition_point(|&(other, _)| other < key)..];
    from.iter().take_while(move |&&(other, _)| other == key).map(|&(_, position)| position)
}

impl Links {
    /// `given` is 0 if the subject is given, and 1 if the object is.
    pub fn new(rules: &[Stored<'_>], given: usize, known: &Known<'_>) -> Links {
        let mut links = Links {
            rules: Vec::with_capacity(rules.len()),
            always: Vec::new(),
            by_given: Vec::new(),
            triggers: Vec::new(),
        };
        let mut triggers = HashMap::<Hop, Trigger>::new();
        for (position, stored) in (0..).zip(rules) {
            let head =
                ends(stored.rule.consequent, known).map(|ends| [ends[given], ends[1 - given]]);
            let rule =
                head.and_then(|head| LinkRule::of(stored, head, known)).unwrap_or(LinkRule::Other);
            let premise = stored.rule.antecedent;
            let has_no_facts = || {
                !premise.frame.marks().contains(Marks::PREMISES)
                    && known.tiers(premise.key.head()).is_empty()
            };
            match (rule, head) {
                (LinkRule::Gives(Edge { hop, end: End::Word(end), .. }), _) => {
                    triggers.entry(hop).or_default().by_end.push((end, position))
                }
                (LinkRule::Gives(Edge { hop, .. }), _) => {
                    triggers.entry(hop).or_default().any.push(position)
                }
                (LinkRule::Path(path), _) => {
                    triggers.entry(path.first()).or_default().any.push(position)
                }
                (LinkRule::Other, _) if has_no_facts() => {}
                (_, Some([Slot::Word(word), _])) => links.by_given.push((word, position)),
                _ => links.always.push(position),
            }
            links.rules.push((rule, stored.score));
        }
        links.by_given.sort_unstable();
        triggers.values_mut().for_each(|trigger| trigger.by_end.sort_unstable());
        Links { triggers: triggers.into_iter().collect(), ..links }
    }

    /// Sets the bit of each rule that may apply to an entity.
    pub fn mark(&self, entity: u32, known: &Known<'_>, bits: &mut Vec<u64>) {
        bits.clear();
        bits.resize(self.rules.len().div_ceil(64), 0);
        let mut set = |position: u32| bits[position as usize / 64] |= 1 << (position % 64);
        self.always.iter().copied().chain(with_key(&self.by_given, entity)).for_each(&mut set);
        for (hop, Trigger { any, by_end }) in &self.triggers {
            let partners = known.column(*hop).partners(entity);
            if partners.is_empty() {
                continue;
            }
            any.iter().copied().for_each(&mut set);
            if partners.len() < by_end.len() {
                partners.iter().flat_map(|&partner| with_key(by_end, partner)).for_each(&mut set);
            } else {
                let found = by_end.iter().filter(|(end, _)| partners.binary_search(end).is_ok());
                found.for_each(|&(_, position)| set(position));
            }
        }
    }
}

impl Edge {
    /// Whether the premise holds with the rule's variable as this entity.
    #[inline]
    fn holds(&self, entity: u32, column: &Column<'_>) -> bool {
        let is_taken = |word| self.is_distinct && (word == entity || Some(word) == self.constant);
        let partners = column.partners(entity);
        !(self.is_distinct && Some(entity) == self.constant)
            && match self.end {
                End::Word(end) => {
                    !(self.is_distinct && end == entity) && partners.binary_search(&end).is_ok()
                }
                End::Same => partners.binary_search(&entity).is_ok(),
                End::Free => partners.iter().any(|&partner| !is_taken(partner)),
            }
    }

    /// The answer that a [`LinkRule::Gives`] has for an entity.
    #[inline]
    fn answer(&self, entity: u32) -> u32 {
        self.constant.unwrap_or(entity)
    }

    #[inline]
    pub fn give(&self, entity: u32, known: &Known<'_>, ranking: &mut Ranking) {
        let holds = || match self.end {
            // The rule was marked because the entity has this very edge.
            End::Word(end) => {
                !(self.is_distinct && (entity == end || Some(entity) == self.constant))
            }
            End::Same | End::Free => self.holds(entity, known.column(self.hop)),
        };
        if ranking.wants(self.answer(entity)) && holds() {
            ranking.hit(self.answer(entity));
        }
    }

    pub fn list(&self, known: &Known<'_>, ranking: &mut Ranking) {
        let column = known.column(self.hop);
        let entities = match self.end {
            End::Word(end) => known.column(self.hop.back()).partners(end),
            End::Same | End::Free => &column.words[..],
        };
        ranking.hit_among(entities, |entity| Some(self.holds(entity, column)));
    }
}
