//! What the linker needs of a sentence, once its tree is gone.

use std::ops::Range;

use entaildb_language::tags::Tag;
use entaildb_language::tree::{Node, Relation, Word};
use entaildb_language::words::Class;
use entaildb_language::{Statement, Tree};
use entaildb_rule::word;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Kept, MineOptions, surface};

/// A folded word, as bytes of its sentence's text.
pub type Text = Range<usize>;

#[derive(Default)]
pub struct Sentence {
    text: String,
    pub events: Vec<Event>,
    /// How many clauses it has, with those that are no events.
    pub clauses: usize,
    /// The same for the same nouns, verbs and adjectives, in any order.
    content: u64,
    /// For `--surface`, the pairs of events that entail each other.
    pub parallels: Vec<[usize; 2]>,
}

pub struct Event {
    /// Its place among the clauses.
    pub number: usize,

    pub negated: bool,
    pub head: Text,
    pub arguments: Vec<Filler>,
    pub node: Node,
    /// The verbs whose complement this is, from the nearest up.
    pub governors: Vec<Node>,
    pub is_asserted: bool,
    /// Whether it speaks against its own complement, as "refuse" and "not want" do.
    pub refuses: bool,
    /// The same for the same clause among the same words.
    pub passage: u64,
}

pub struct Filler {
    pub role: Text,
    pub word: Text,
    pub node: Node,
    pub reach: Reach,
    /// Whether it is a word like "he" or "that", which says nothing as a constant.
    pub points_elsewhere: bool,
}

/// How far away the same word can be trusted to mean the same thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It is an adverb, which is never a link.
    Never,
    /// Only this very word does.
    Itself,
    /// It is a pronoun, and does in the next clause.
    Neighbour,
    Anywhere,
}

impl Sentence {
    pub fn of(tree: &Tree, options: &MineOptions) -> Sentence {
        let content = tree.nodes().filter(|&it| {
            matches!(tree.words[it].tag, Tag::Noun | Tag::Name | Tag::Verb | Tag::Adjective)
        });
        let content = content
            .map(|it| xxh3_64_with_seed(tree.lemma(it).as_bytes(), 0))
            .fold(0, u64::wrapping_add);
        let mut sentence = Sentence { content, ..Sentence::default() };
        let is_wanted = |it: &Statement<'_>| {
            options.surface
                || (options.keeps(Kept::Speech) || !tree.is(it.node, Class::SPEECH))
                    && (options.keeps(Kept::Empty) || !is_empty(tree, it))
        };
        let statements = tree.statements();
        sentence.clauses = statements.len();
        let wanted = statements.iter().enumerate().filter(|it| is_wanted(it.1));
        let events = wanted.filter_map(|(number, it)| sentence.event(tree, number, it)).collect();
        sentence.events = events;
        if options.surface {
            sentence.parallels = surface::parallels(tree, &sentence.events);
        }
        sentence
    }

    #[inline]
    pub fn at(&self, text: &Text) -> &str {
        &self.text[text.clone()]
    }

    fn fold(&mut self, word: &str) -> Option<Text> {
        let start = self.text.len();
        self.text += &word::fold(word).ok()?;
        Some(start..self.text.len())
    }

    /// `None` if it has no argument to share, or a word past the limit.
    fn event(&mut self, tree: &Tree, number: usize, statement: &Statement<'_>) -> Option<Event> {
        let Statement { ref clause, is_asserted, node, ref fillers } = *statement;
        let start = self.text.len();
        let arguments = clause.arguments.iter().zip(fillers).map(|((role, word), &node)| {
            let class = tree.lists.class(word);
            let reach = match () {
                _ if role == "mod" && tree.words[node].relation == Relation::Adverb => Reach::Never,
                _ if role == "comp" || class.contains(Class::VAGUE) => Reach::Itself,

                _ if tree.words[node].tag == Tag::Pronoun => Reach::Neighbour,
                _ => Reach::Anywhere,
            };
            Some(Filler {
                role: self.fold(role)?,
                word: self.fold(word)?,
                node,
                reach,
                points_elsewhere: class.intersects(Class::THIRD_PERSON | Class::VAGUE),
            })
        });
        let arguments = arguments.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let head = self.fold(&clause.head)?;
        let passage = xxh3_64_with_seed(
            &self.text.as_bytes()[start..],
            self.content ^ u64::from(clause.negated),
        );
        let is_inside = |word: &&Word| {
            matches!(
                word.relation,
                Relation::Complement | Relation::OpenComplement | Relation::Conjunct
            )
        };
        let above = tree.upwards(node).map(|above| &tree.words[above]).take_while(is_inside);
        let governors = above
            .filter(|word| word.relation != Relation::Conjunct)
            .filter_map(|word| word.head)
            .collect();
        Some(Event {
            number,
            negated: clause.negated,
            head,
            arguments,
            node,
            governors,
            is_asserted,
            refuses: clause.negated != tree.is(node, Class::FAILS | Class::DOUBTS),
            passage,
        })
    }
}

/// Whether a clause says too little for a rule: "he is", "it shall", "they were two".
fn is_empty(tree: &Tree, Statement { node, clause, .. }: &Statement<'_>) -> bool {
    let word = &tree.words[*node];
    let is_bare = clause.arguments.iter().all(|(role, _)| role == "subj");
    match word.tag {
        _ if !clause.head.contains(char::is_alphabetic) => true,
        Tag::Verb | Tag::Auxiliary if tree.is(*node, Class::LIGHT_VERB) => is_bare,
        Tag::Verb | Tag::Adjective => false,
        // Parsers take many a list of nouns for a list of predicates.
        Tag::Noun => {
            word.relation == Relation::Conjunct && tree.dependent(*node, Relation::Copula).is_none()
        }
        Tag::Other => is_bare && tree.dependent(*node, Relation::Copula).is_some(),
        _ => true,
    }
}
