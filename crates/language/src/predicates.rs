//! Who did what: each verb or predicate of a tree, with its arguments and its polarity.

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
    pub negated: bool,
    /// Whether the verb itself is negated, as against one of its arguments.
    pub is_denied: bool,
    /// What stands as its subject, which in a passive is not the one who acts.
    pub subject: Option<Node>,
    is_passive: bool,
}

impl Predicate {
    pub fn argument(&self, role: Role) -> Option<Node> {
        self.arguments.iter().find(|it| it.0 == role).map(|it| it.1)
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
        for node in tree.downwards(tree.roots()) {
            let governor = tree.words[node].head.and_then(|head| found.at(head));
            if is_predicate(tree, node, governor) {
                let predicate = Finder { tree, node, governor }.predicate();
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
        Auxiliary | PassiveAuxiliary | Copula | Fixed | Case | Marker | Compound | Adjective
        | Punctuation => false,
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
        OpenComplement => word.tag.is_verbal(),
        _ => false,
    }
}

/// The words that negate a predicate or an argument.
#[derive(Clone, Copy, Default)]
pub struct Negators {
    listed: usize,
    /// Whether one is known by its features alone. In most languages several such words agree
    /// with each other, and negate once.
    is_marked: bool,
}

impl Negators {
    fn note(&mut self, tree: &Tree, node: Node) {
        let is_before_focus = node + 1 < tree.len() && tree.is(node + 1, Class::FOCUS);
        match tree.is(node, Class::NEGATOR) {
            _ if is_before_focus && tree.words[node].relation == Adverb => {}
            true => self.listed += 1,
            false => {
                self.is_marked |= tree.has(node, Features::NEGATIVE) || tree.label(node) == "neg"
            }
        }
    }

    /// Those on a word itself, and on its determiners, adverbs and auxiliaries.
    pub fn of(tree: &Tree, node: Node) -> Negators {
        let mut negators = Negators::default();
        negators.gather(tree, node, false);
        negators
    }

    fn gather(&mut self, tree: &Tree, node: Node, is_argument: bool) {
        self.note(tree, node);
        for child in tree.children(node) {
            // "Almost" negates a verb, but "almost everyone" is not nobody.
            let is_degree = tree.is(child, Class::DEGREE)
                && (is_argument || tree.words[node].relation == Adverb);
            match tree.words[child].relation {
                _ if is_degree => {}
                Adverb if !is_argument => self.gather(tree, child, false),
                Adverb | Determiner | Auxiliary | PassiveAuxiliary | Copula | Marker
                | Conjunction => self.note(tree, child),
                _ => {}
            }
        }
    }

    pub fn negate(self) -> bool {
        self.is_marked || self.listed % 2 == 1
    }
}

struct Finder<'a> {
    tree: &'a Tree,
    node: Node,
    governor: Option<&'a Predicate>,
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
                Subject | PassiveSubject => {
                    predicate.subject.get_or_insert(child);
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
        self.find_polarity(&mut predicate, has_own_subject);
        predicate
    }

    fn is_passive(&self) -> bool {
        let Finder { tree, node, governor } = *self;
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
        let Finder { tree, node, governor } = *self;
        match self.relation() {
            Conjunct => governor?.subject,
            OpenComplement => {
                let governor = governor?;
                let object = || governor.argument(Role::Iobj).or(governor.argument(Role::Obj));
                let object = (!tree.is(governor.node, Class::PROMISE)).then(object).flatten();
                object.or(governor.subject)
            }
            AdverbialClause if !tree.has(node, Features::FINITE) => governor?.subject,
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
                predicate.arguments.retain(|it| it.1 != word);
                predicate.arguments.push((Role::Preposition(preposition), word));
            }
        }
        let (RelativeClause, Some(noun)) = (self.relation(), tree.words[node].head) else { return };
        if let Some((_, pronoun)) =
            predicate.arguments.iter_mut().find(|it| it.1 != noun && stands_in(it.1))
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

    fn find_polarity(&self, predicate: &mut Predicate, has_own_subject: bool) {
        let Finder { tree, node, governor } = *self;
        let mut negators = Negators::of(tree, node);
        // In "he did not eat or drink" the second verb is under the first one's auxiliary.
        let is_under_first = self.relation() == Conjunct
            && !has_own_subject
            && !self.has_auxiliary()
            && negators.listed == 0
            && (tree.is_marked(node, Conjunction, Class::ALTERNATIVE)
                || (!self.has(Conjunction) && !tree.has(node, Features::FINITE)));
        negators.listed += usize::from(is_under_first && governor.is_some_and(|it| it.is_denied));
        predicate.is_denied = negators.negate();
        for &(role, argument) in &predicate.arguments {
            // A word that it borrows from above negates its own clause, unless the two are equals.
            let is_own = tree.words[argument].head == Some(node) || self.relation() == Conjunct;
            if is_own && !matches!(role, Role::Comp | Role::Mod) {
                negators.gather(tree, argument, true);
            }
        }
        predicate.negated = negators.negate();
    }
}
