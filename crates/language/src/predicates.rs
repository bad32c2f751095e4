//! Who did what: each verb or predicate of a tree, with its arguments and its polarity.

use crate::bearing::Bearing;
use crate::quantifier::Force;
use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Relation, Tree};
use crate::words::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Subj,
    Obj,
    Iobj,
    Comp,
    Mod,
    /// A possessor of a noun that is a predicate.
    Of,
    /// The preposition that this word has, or is.
    Preposition(Node),
}

#[derive(Clone, Debug, Default)]
pub struct Predicate {
    pub node: Node,
    /// As in the active voice. Of coordinated arguments, only the first is here.
    pub arguments: Vec<(Role, Node)>,
    /// Whether its first variant is negated.
    pub negated: bool,
    /// The words that negate the verb itself, as against one of its arguments.
    pub(crate) negators: Vec<Node>,
    /// What stands as its subject, which in a passive is not the one who acts.
    pub subject: Option<Node>,
    pub(crate) is_passive: bool,
}

impl Predicate {
    pub fn argument(&self, role: Role) -> Option<Node> {
        self.arguments.iter().find_map(|&(own, node)| (own == role).then_some(node))
    }
}

/// The predicates of a tree, each before those below it.
pub struct Predicates {
    pub all: Vec<Predicate>,
    /// For each word, its position in `all`.
    positions: Vec<Option<u16>>,
}

impl Predicates {
    pub fn of(tree: &Tree) -> Predicates {
        let mut found = Predicates { all: Vec::new(), positions: vec![None; tree.len()] };
        let is_scene = tree.is_scene();
        for node in tree.downwards(tree.roots()) {
            let governor = tree.words[node].head.and_then(|head| found.at(head));
            if is_predicate(tree, node, governor) {
                let predicate = Finder { tree, node, governor, is_scene }.predicate();
                found.positions[node] = Some(found.all.len() as u16);
                found.all.push(predicate);
            }
        }
        found
    }

    pub fn at(&self, node: Node) -> Option<&Predicate> {
        self.position(node).map(|at| &self.all[at])
    }

    pub fn position(&self, node: Node) -> Option<usize> {
        self.positions[node].map(usize::from)
    }
}

fn is_predicate(tree: &Tree, node: Node, governor: Option<&Predicate>) -> bool {
    let word = &tree.words[node];
    match word.relation {
        _ if word.is_absorbed => false,
        Auxiliary | PassiveAuxiliary | Copula | Fixed | Case | Marker | Compound | Adjective
        | Punctuation | Expletive => false,
        _ if word.tag == Tag::Verb => true,
        _ if tree
            .children(node)
            .any(|it| matches!(tree.words[it].relation, Subject | PassiveSubject | Copula)) =>
        {
            true
        }
        // The second predicate of "he is old and wise", or of "he came and was here".
        Conjunct => governor.is_some_and(|first| {
            word.tag.is_verbal()
                || word.tag == Tag::Adjective
                || word.tag == tree.words[first.node].tag
        }),
        Root | Complement | OpenComplement | AdverbialClause => word.tag.is_verbal(),
        _ => false,
    }
}

struct Finder<'a> {
    tree: &'a Tree,
    node: Node,
    governor: Option<&'a Predicate>,
    is_scene: bool,
}

impl Finder<'_> {
    fn relation(&self) -> Relation {
        self.tree.words[self.node].relation
    }

    fn has(&self, relation: Relation) -> bool {
        self.tree.dependent(self.node, relation).is_some()
    }

    fn has_auxiliary(&self) -> bool {
        self.has(Auxiliary) || self.has(PassiveAuxiliary) || self.has(Copula)
    }

    fn predicate(&self) -> Predicate {
        let Finder { tree, node, .. } = *self;
        let mut predicate =
            Predicate { node, is_passive: self.is_passive(), ..Predicate::default() };
        let mut stranded = None;
        for child in tree.children(node) {
            let has_case = tree.dependent(child, Case).is_some();
            let role = match tree.words[child].relation {
                Subject | PassiveSubject if predicate.subject.is_none() => {
                    predicate.subject = Some(child);
                    continue;
                }
                Oblique | IndirectObject | Agent
                    if tree.words[child].tag == Tag::Adposition && !has_case =>
                {
                    stranded = Some(child);
                    continue;
                }
                Object => Role::Obj,
                Agent => Role::Subj,
                Oblique if predicate.is_passive && tree.is_marked(child, Case, Class::AGENT) => {
                    Role::Subj
                }
                Oblique | IndirectObject if has_case => Role::Preposition(child),
                IndirectObject => Role::Iobj,
                Oblique if tree.has(child, Features::DATIVE) => Role::Iobj,
                Oblique if tree.has(child, Features::OBLIQUE_CASE) => Role::Mod,
                Complement | OpenComplement => Role::Comp,
                Adverb if tree.is(child, Class::TIME) => Role::Mod,
                Possessor => Role::Of,
                _ => continue,
            };
            predicate.arguments.push((role, child));
        }
        let has_own_subject = predicate.subject.is_some();
        predicate.subject = predicate.subject.or_else(|| self.shared_subject());
        if let Some(subject) = predicate.subject {
            let patient =
                if predicate.argument(Role::Obj).is_some() { Role::Iobj } else { Role::Obj };
            predicate
                .arguments
                .insert(0, (if predicate.is_passive { patient } else { Role::Subj }, subject));
        }
        if let Some(subject) =
            predicate.subject.filter(|_| self.has(Expletive) && tree.is(node, Class::COPULA))
        {
            // Parsers hang the place in "there is a dog in the garden" from either word.
            let places = tree
                .dependents(subject, Oblique)
                .filter(|&it| tree.is_marked(it, Case, Class::PLACE));
            predicate.arguments.extend(places.map(|it| (Role::Preposition(it), it)));
        }
        self.fill_gap(&mut predicate, stranded, has_own_subject);
        self.lift_phrases(&mut predicate);
        predicate.negators = self.negators(has_own_subject);
        predicate.negated = predicate.variants(tree).0[0].is_negated();
        predicate
    }

    /// Parsers hang a phrase such as "in the park" from the verb or from its object by chance, so it
    /// goes to the verb wherever that says the same.
    fn lift_phrases(&self, predicate: &mut Predicate) {
        let Finder { tree, node, is_scene, .. } = *self;
        let mut visited = 0;
        while let Some(&(role, noun)) = predicate.arguments.get(visited) {
            visited += 1;
            let is_value = tree.value(noun).is_some();
            let is_patient =
                tree.words[noun].relation == PassiveSubject && tree.words[noun].head == Some(node);
            let is_after =
                noun > node && Some(noun) != predicate.subject && tree.is_below(noun, node);
            let is_loose = match role {
                Role::Comp | Role::Mod | Role::Of => false,
                _ if is_scene => is_after || is_patient,
                _ => {
                    is_after
                        && (is_value
                            || (role == Role::Obj
                                && !tree.is(node, Class::CHANGE | Class::DOUBTS | Class::SEEKS)))
                }
            };
            if !is_loose
                || tree.dependent(noun, Oblique).is_none()
                || !tree.words[node].tag.is_verbal()
                || tree.dependent(noun, Conjunct).is_some()
            {
                continue;
            }
            let is_plain = matches!(tree.quantifier(noun).force, Force::Some | Force::The)
                && tree.children(noun).all(|child| {
                    !matches!(tree.bearing(child, false), Bearing::Ranks | Bearing::Limits)
                        || tree.words[child].is_absorbed
                        || tree.words[child].relation == Case
                });
            let is_liftable = |&phrase: &Node| {
                let class = tree.lists.class(&tree.marker(phrase));
                class.contains(Class::PLAIN_PREPOSITION)
                    && !class.contains(Class::POSSESSION)
                    && tree.negators(phrase).is_empty()
                    && (is_value || is_plain && tree.bearing(phrase, false) == Bearing::Plain)
            };
            let phrases: Vec<_> = tree
                .dependents(noun, Oblique)
                .filter(is_liftable)
                .filter(|&phrase| predicate.arguments.iter().all(|&(_, known)| known != phrase))
                .collect();
            for phrase in phrases {
                let is_agent = predicate.is_passive
                    && is_scene
                    && predicate.argument(Role::Subj).is_none()
                    && tree.is_marked(phrase, Case, Class::AGENT);
                predicate
                    .arguments
                    .push((if is_agent { Role::Subj } else { Role::Preposition(phrase) }, phrase));
            }
        }
    }

    fn is_passive(&self) -> bool {
        let Finder { tree, node, governor, .. } = *self;
        let is_bare_participle = tree.has(node, Features::PAST_PARTICIPLE)
            && !self.has_auxiliary()
            && !self.has(Subject);
        tree.has(node, Features::PASSIVE)
            || self.has(PassiveSubject)
            || self.has(PassiveAuxiliary)
            || self.has(Agent)
            || tree.is_marked(node, Auxiliary, Class::PASSIVE)
            || match self.relation() {
                _ if !is_bare_participle || self.has(Object) => false,
                Conjunct => {
                    governor.is_some_and(|it| it.is_passive || !tree.words[it.node].tag.is_verbal())
                }
                relation => matches!(relation, NounClause | AdverbialClause),
            }
    }

    /// The subject of a verb that has none of its own.
    fn shared_subject(&self) -> Option<Node> {
        let Finder { tree, node, governor, .. } = *self;
        match self.relation() {
            Conjunct => governor?.subject,
            OpenComplement => {
                let governor = governor?;
                let object = || governor.argument(Role::Iobj).or(governor.argument(Role::Obj));
                let object = (!tree.is(governor.node, Class::PROMISE)).then(object).flatten();
                object.or(governor.subject)
            }
            AdverbialClause if !tree.has(node, Features::FINITE) => {
                let (governor, marker) = (governor?, tree.marker(node));
                let object = governor.argument(Role::Obj).filter(|_| !governor.is_passive);
                // Whoever is arrested for stealing, or kept from it, would be the one to steal.
                let is_about_object =
                    matches!(&marker[..], "for" | "from" | "of" | "into" | "with");
                object.filter(|_| is_about_object).or(governor.subject)
            }
            NounClause | RelativeClause if !tree.is_marked(node, Marker, Class::CONDITION) => {
                tree.words[node].head
            }
            _ => None,
        }
    }

    /// Gives a relative clause its noun, and a stranded preposition its object.
    fn fill_gap(&self, predicate: &mut Predicate, stranded: Option<Node>, has_own_subject: bool) {
        let Finder { tree, node, .. } = *self;
        let stands_in = |word: Node| {
            word < node
                && (tree.is(word, Class::RELATIVE | Class::QUESTION)
                    || tree.has(word, Features::RELATIVE))
        };
        if let Some(preposition) = stranded {
            let is_loose = |&word: &Node| {
                stands_in(word) && matches!(tree.words[word].relation, Object | Other)
            };
            if let Some(word) = tree.children(node).find(is_loose) {
                predicate.arguments.retain(|&(_, argument)| argument != word);
                predicate.arguments.push((Role::Preposition(preposition), word));
            }
        }
        let (RelativeClause, Some(noun)) = (self.relation(), tree.words[node].head) else { return };
        if let Some((_, pronoun)) =
            predicate.arguments.iter_mut().find(|(_, word)| *word != noun && stands_in(*word))
        {
            predicate.subject = predicate.subject.map(|it| if it == *pronoun { noun } else { it });
            *pronoun = noun;
        } else if !has_own_subject
            || tree.is(noun, Class::SETTING)
            || tree.is_marked(node, Adverb, Class::QUESTION)
        {
        } else if let Some(preposition) = stranded {
            predicate.arguments.push((Role::Preposition(preposition), noun));
        } else if predicate.argument(Role::Obj).or(predicate.argument(Role::Comp)).is_none()
            && tree.words[node].tag == Tag::Verb
        {
            predicate.arguments.push((Role::Obj, noun));
        }
    }

    fn negators(&self, has_own_subject: bool) -> Vec<Node> {
        let Finder { tree, node, governor, .. } = *self;
        let own = tree.negators(node);
        // In "he did not eat or drink" the second verb is under the first one's auxiliary.
        let is_under_first = self.relation() == Conjunct
            && !has_own_subject
            && !self.has_auxiliary()
            && own.is_empty()
            && (tree.is_marked(node, Conjunction, Class::ALTERNATIVE)
                || (!self.has(Conjunction) && !tree.has(node, Features::FINITE)));
        governor.filter(|_| is_under_first).map_or(own, |first| first.negators.clone())
    }
}
