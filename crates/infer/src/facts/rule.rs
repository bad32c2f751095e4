//! The store's rules as facts meet them: atoms over word ids.

use entaildb_index::facts::Shape;
use entaildb_index::reverse::{Located, Tags};
use entaildb_index::segment::buckets_of;
use entaildb_index::vocabulary::as_text;
use entaildb_index::{Layer, LayerKind, Snapshot, Vocabulary, parallel};
use entaildb_rule::packed::{HeadId, Marks, PARTITIONS, PackedPattern, PackedRule, RoleId, WordId};
use entaildb_rule::{Pattern, Result, Term, word};
use smallvec::SmallVec;

/// A visible rule, with its score times its layer's weight.
#[derive(Clone, Copy)]
pub struct Stored<'r> {
    pub rule: PackedRule<'r>,
    pub layer: usize,
    pub score: f64,
}

/// The position, rules and weight of each layer that applies. The join's counts are no probabilities,
/// and a further round finds its rules' conclusions anyway.
fn layers(snapshot: &Snapshot) -> impl Iterator<Item = (usize, &Layer, f64)> {
    let all = (0..).zip(&snapshot.layers).zip(&snapshot.manifest.layers);
    all.filter(|(_, info)| info.tally.rules > 0 && info.kind != LayerKind::Derived)
        .map(|((position, layer), info)| {
            (position, layer, snapshot.manifest.settings.weight(&info.name))
        })
        .filter(|&(_, _, weight)| weight > 0.0)
}

/// The rules whose consequent has this head, best first.
pub fn rules_into(snapshot: &Snapshot, head: HeadId, floor: f64) -> Vec<Stored<'_>> {
    let mut rules = Vec::new();
    for (position, layer, weight) in layers(snapshot) {
        layer.rules_into(
            head,
            Tags::any(0),
            |_, _| true,
            |Located { rule, count, total, .. }| {
                let score = weight * (count as f64 / snapshot.divisor(layer, total));
                if score >= floor && layer.visibility.shows(count, rule) {
                    rules.push(Stored { rule, layer: position, score });
                }
            },
        );
    }
    rules.sort_by_cached_key(|stored| !stored.score.to_bits());
    rules
}

/// The rules whose antecedent has a wanted head.
pub fn rules_from(
    snapshot: &Snapshot,
    is_wanted: impl Fn(HeadId) -> bool + Sync,
    threads: usize,
) -> Result<Vec<Stored<'_>>> {
    let parts = parallel::map(threads, PARTITIONS, |_: &mut (), partition| {
        let mut rules = Vec::new();
        for (position, layer, weight) in layers(snapshot) {
            layer.for_each_group(buckets_of(partition), |group| {
                if is_wanted(group.key().head()) {
                    let divisor = snapshot.divisor(layer, group.total());
                    group.for_each_while(
                        |member| layer.admits(group.key(), member, 0),
                        |member| {
                            let score = weight * (member.count as f64 / divisor);
                            rules.push(Stored {
                                rule: member.rule(group.key()),
                                layer: position,
                                score,
                            });
                        },
                    );
                }
            });
        }
        Ok(rules)
    });
    parts.map(|parts| parts.concat())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Variable(u8),
    Word(u32),
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub shape: Shape,
    /// What fills each of the shape's roles.
    pub slots: SmallVec<[Slot; 4]>,
    pub excluded: SmallVec<[RoleId; 2]>,
}

impl Atom {
    fn new(
        negated: bool,
        head: HeadId,
        mut arguments: SmallVec<[(RoleId, Slot); 4]>,
        vocabulary: &Vocabulary,
    ) -> Atom {
        arguments.sort_by(|&(a, _), &(b, _)| {
            word::compare_roles(vocabulary.bytes(a), vocabulary.bytes(b))
        });
        let (roles, slots) = arguments.into_iter().unzip();
        Atom { shape: Shape { head, negated, roles }, slots, excluded: SmallVec::new() }
    }

    fn unpack(pattern: PackedPattern<'_>, vocabulary: &Vocabulary) -> Atom {
        let (negated, head, _) = pattern.key.parts();
        let atom = Atom::new(negated, head, arguments(pattern).collect(), vocabulary);
        Atom { excluded: pattern.frame.excluded().collect(), ..atom }
    }

    /// `None` if the store lacks one of its words, so that no fact can fit it.
    pub fn of(pattern: &Pattern<'_>, vocabulary: &Vocabulary) -> Option<Atom> {
        let mut arguments = SmallVec::new();
        for argument in &pattern.arguments {
            let slot = match &argument.term {
                &Term::Variable(number) => Slot::Variable(number),
                Term::Constant(word) => Slot::Word(vocabulary.id_of_typed::<WordId>(word)?.0),
            };
            let argument = (vocabulary.id_of_typed(&argument.role)?, slot);
            arguments.extend((!arguments.contains(&argument)).then_some(argument));
        }
        let atom = Atom::new(
            pattern.negated,
            vocabulary.id_of_typed(&pattern.head)?,
            arguments,
            vocabulary,
        );
        let excluded = pattern.excluded.iter().filter_map(|role| vocabulary.id_of_typed(role));
        Some(Atom { excluded: excluded.collect(), ..atom })
    }

    pub fn ground(shape: &Shape, row: &[u32]) -> Atom {
        let slots = row[..shape.roles.len()].iter().copied().map(Slot::Word).collect();
        Atom { shape: shape.clone(), slots, excluded: SmallVec::new() }
    }

    pub fn arguments(&self) -> impl Iterator<Item = (RoleId, Slot)> + Clone {
        self.shape.roles.iter().copied().zip(self.slots.iter().copied())
    }

    /// Whether facts of a shape can fit it. None of their arguments may be left over by a denial, or by
    /// an atom that takes none, unless a rule carries them.
    pub fn fits(&self, shape: &Shape, carries: bool) -> bool {
        let must_take_all = (self.shape.negated || self.slots.is_empty()) && !carries;
        shape.negated == self.shape.negated
            && (!must_take_all || shape.roles.len() == self.slots.len())
            && self.shape.roles.iter().all(|role| shape.roles.contains(role))
            && !self.excluded.iter().any(|role| shape.roles.contains(role))
    }

    /// Visits each way to give the arguments different columns of their roles, until `visit` is false.
    pub fn for_each_placing(
        &self,
        shape: &Shape,
        visit: &mut impl FnMut(&[usize]) -> bool,
    ) -> bool {
        self.place_from(&mut SmallVec::new(), shape, visit)
    }

    fn place_from(
        &self,
        columns: &mut SmallVec<[usize; 8]>,
        shape: &Shape,
        visit: &mut impl FnMut(&[usize]) -> bool,
    ) -> bool {
        let Some(role) = self.shape.roles.get(columns.len()) else { return visit(columns) };
        (0..shape.roles.len()).all(|column| {
            if shape.roles[column] != *role || columns.contains(&column) {
                return true;
            }
            columns.push(column);
            let goes_on = self.place_from(columns, shape, visit);
            columns.pop();
            goes_on
        })
    }
}

pub fn arguments(pattern: PackedPattern<'_>) -> impl Iterator<Item = (RoleId, Slot)> {
    let variables = pattern.frame.into_iter().map(|(role, number)| (role, Slot::Variable(number)));
    variables.chain(pattern.key.constants().map(|(role, word)| (role, Slot::Word(word.0))))
}

/// A rule, decoded.
#[derive(Clone, Debug)]
pub struct Horn {
    pub premises: Vec<Atom>,
    pub conclusion: Atom,
    pub marks: Marks,
    pub score: f64,
}

impl Horn {
    /// `None` if the store lacks a word of its premises.
    pub fn of(stored: &Stored<'_>, vocabulary: &Vocabulary) -> Option<Horn> {
        let PackedRule { antecedent, consequent } = stored.rule;
        let premises = match vocabulary.premises(antecedent.key.head()) {
            None => vec![Atom::unpack(antecedent, vocabulary)],
            Some(text) => {
                let all = Pattern::parse(as_text(text)).ok()?;
                all.premises()
                    .map(|premise| Atom::of(premise, vocabulary))
                    .collect::<Option<_>>()?
            }
        };
        let (conclusion, marks) = (Atom::unpack(consequent, vocabulary), antecedent.frame.marks());
        Some(Horn { premises, conclusion, marks, score: stored.score })
    }

    /// The rule by which a fact answers a question itself.
    pub fn identity(atom: &Atom) -> Horn {
        Horn {
            premises: vec![atom.clone()],
            conclusion: atom.clone(),
            marks: Marks::empty(),
            score: 1.0,
        }
    }
}
