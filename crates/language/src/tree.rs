//! The one kind of tree. As in Universal Dependencies, content words are the heads; but each
//! conjunct hangs from the one before it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use entaildb_rule::limits::SENTENCE_WORDS;

use crate::quantifier::Quantifier;
use crate::tags::{Features, Tag};
use crate::value::Value;
use crate::words::{Class, WordLists};
use crate::{grouping, labels, reshaping};

/// A word's position in its sentence.
pub type Node = usize;

/// What a word is to its head.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Relation {
    Root,
    Subject,
    PassiveSubject,
    Object,
    IndirectObject,
    Agent,
    /// A noun phrase that modifies a verb or a noun, mostly with a preposition.
    Oblique,
    Possessor,
    Complement,
    /// A complement that has no subject of its own.
    OpenComplement,
    AdverbialClause,
    /// A participle or infinitive that modifies a noun.
    NounClause,
    RelativeClause,
    Parataxis,
    Conjunct,
    Conjunction,
    Apposition,
    Adjective,
    Adverb,
    Determiner,
    Number,
    Compound,
    Particle,
    Case,
    /// A later word of a fixed phrase.
    Fixed,
    Marker,
    Auxiliary,
    PassiveAuxiliary,
    Copula,
    Expletive,
    Punctuation,
    #[default]
    Other,
}

/// What comes before a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    #[default]
    Sentence,
    Paragraph,
    Document,
}

/// Bytes of a tree's source.
pub type Span = Range<u32>;

/// Where `part`, which is a slice of `source`, lies in it.
#[inline]
pub fn span_of(part: &str, source: &str) -> Span {
    let start = (part.as_ptr().addr() - source.as_ptr().addr()) as u32;
    start..start + part.len() as u32
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// With plain apostrophes and letters, as the parser saw it.
    pub form: Span,
    /// As the text has it.
    pub written: Span,
    pub lemma: Span,
    pub tag: Tag,
    pub features: Features,
    /// The type of the named entity that it is in, if any.
    pub entity: Span,
    pub is_joined_to_next: bool,
    /// As the parser gave them.
    pub label: Span,
    pub given_head: Option<Node>,
    pub head: Option<Node>,
    pub relation: Relation,
    pub class: Class,
    /// Whether it is part of its head's word, value or quantifier, and has no meaning apart.
    pub is_absorbed: bool,
}

/// A parsed sentence.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) source: String,
    /// The sentence as it was written, if the file says.
    written: Option<Span>,
    #[doc(hidden)]
    pub words: Vec<Word>,
    /// For each word, its first child and its next sibling.
    links: Vec<[Option<u16>; 2]>,
    #[doc(hidden)]
    pub after: Break,
    #[doc(hidden)]
    pub lists: Arc<WordLists>,
    pub(crate) is_english: bool,
    is_question: bool,
    pub(crate) values: Vec<(Node, Value)>,
    pub(crate) quantifiers: Vec<(Node, Quantifier)>,
}

/// A sentence as a file has it. Its heads make no cycle.
pub struct Parse<'a> {
    pub source: &'a str,
    pub written: Option<Span>,
    pub words: Vec<Word>,
    pub after: Break,
    pub labels: labels::LabelSet,
    pub is_english: bool,
}

fn comment_value<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (found, value) = line.strip_prefix('#')?.split_once('=')?;
    (found.trim() == name).then(|| value.trim())
}

impl Tree {
    /// A sentence past the limit keeps its words, but gets no structure.
    pub(crate) fn new(parse: Parse<'_>, lists: &Arc<WordLists>) -> Tree {
        let Parse { source, written, words, after, labels, is_english } = parse;
        // Lists of the user's own are for whatever language the text is in.
        let is_foreign_negator = |word: &Word| {
            word.tag == Tag::Adverb
                && word.features.contains(Features::NEGATIVE)
                && lists.class(&source[word.form.start as usize..word.form.end as usize]).is_empty()
        };
        let is_english =
            is_english && lists.foreign.is_some() && !words.iter().any(is_foreign_negator);
        let lists = Arc::clone(lists.foreign.as_ref().filter(|_| !is_english).unwrap_or(lists));
        let (source, links) = (source.to_owned(), vec![[None; 2]; words.len()]);
        let mut tree = Tree {
            source,
            written,
            words,
            links,
            after,
            lists,
            is_english,
            is_question: false,
            values: Vec::new(),
            quantifiers: Vec::new(),
        };
        tree.is_question = tree.ends_as_question();
        if tree.len() <= SENTENCE_WORDS {
            tree.nodes().for_each(|node| tree.classify(node));
            labels::adapt(&mut tree, labels);
            if tree.is_english && tree.is_question {
                tree.link();
                crate::questions::mend(&mut tree);
            }
            grouping::group(&mut tree);
            tree.link();
            reshaping::reshape(&mut tree);
        }
        tree
    }

    fn classify(&mut self, node: Node) {
        let (form, word) = (self.form(node), &self.words[node]);
        // In Czech, "nedávno" is the lemma "dávno" with a negative prefix, and negates nothing else.
        let has_prefix = word.features.contains(Features::NEGATIVE)
            && matches!(word.tag, Tag::Adverb | Tag::Adjective | Tag::Noun)
            && form
                .to_lowercase()
                .strip_suffix(self.lemma(node))
                .is_some_and(|prefix| !prefix.is_empty());
        // "US" and "WHO" are no pronouns.
        let is_acronym = word.tag == Tag::Name
            && form.len() > 1
            && form.bytes().all(|byte| byte.is_ascii_uppercase());
        let word = &mut self.words[node];
        // "Earlier" does not mean "early".
        if word.tag == Tag::Adverb || has_prefix {
            word.lemma = word.form.clone();
        }
        word.features
            .set(Features::NEGATIVE, word.features.contains(Features::NEGATIVE) && !has_prefix);
        let class = self.lists.class(self.lemma(node));
        self.words[node].class = if is_acronym {
            class & (Class::TITLE | Class::COMPANY | Class::CURRENCY | Class::MERIDIEM)
        } else {
            class
        };
    }

    /// The number, amount, date or time that a word heads.
    #[doc(hidden)]
    pub fn value(&self, node: Node) -> Option<Value> {
        self.values.iter().find_map(|&(head, value)| (head == node).then_some(value))
    }

    pub(crate) fn link(&mut self) {
        self.links.fill([None; 2]);
        for node in self.nodes().rev() {
            if let Some(head) = self.words[node].head {
                self.links[node][1] = self.links[head][0].replace(node as u16);
            }
        }
    }

    /// Changes some words, unless that would leave a cycle.
    pub(crate) fn rehang(&mut self, change: impl FnOnce(&mut [Word])) {
        let before = self.words.clone();
        change(&mut self.words);
        self.link();
        let tops = self.nodes().filter(|&node| self.words[node].head.is_none());
        if self.downwards(tops).len() < self.len() {
            self.words = before;
            self.link();
        }
    }

    /// The number of words, punctuation included.
    #[expect(clippy::len_without_is_empty, reason = "a sentence has words")]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The sentence as it was written.
    pub fn text(&self) -> Cow<'_, str> {
        self.written.as_ref().map_or_else(|| self.join(self.nodes()), |it| self.at(it).into())
    }

    /// The value of a CoNLL-U comment such as `# label = neutral`.
    pub(crate) fn comment(&self, name: &str) -> Option<&str> {
        self.source
            .lines()
            .take_while(|line| line.starts_with('#'))
            .find_map(|line| comment_value(line, name))
    }

    /// The lines that it was read from, less some comments.
    pub(crate) fn without_comments(&self, names: &[&str]) -> String {
        self.source
            .split_inclusive('\n')
            .filter(|line| names.iter().all(|name| comment_value(line, name).is_none()))
            .collect()
    }

    #[doc(hidden)]
    pub fn nodes(&self) -> Range<Node> {
        0..self.len()
    }

    #[inline]
    #[doc(hidden)]
    pub fn at(&self, span: &Span) -> &str {
        &self.source[span.start as usize..span.end as usize]
    }

    #[inline]
    #[doc(hidden)]
    pub fn form(&self, node: Node) -> &str {
        self.at(&self.words[node].form)
    }

    #[inline]
    #[doc(hidden)]
    pub fn lemma(&self, node: Node) -> &str {
        self.at(&self.words[node].lemma)
    }

    #[inline]
    #[doc(hidden)]
    pub fn label(&self, node: Node) -> &str {
        self.at(&self.words[node].label)
    }

    #[inline]
    #[doc(hidden)]
    pub fn is(&self, node: Node, class: Class) -> bool {
        self.words[node].class.intersects(class)
    }

    #[inline]
    #[doc(hidden)]
    pub fn has(&self, node: Node, features: Features) -> bool {
        self.words[node].features.contains(features)
    }

    #[inline]
    #[doc(hidden)]
    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        let next = |&child: &Node| self.links[child][1].map(Node::from);
        std::iter::successors(self.links[node][0].map(Node::from), next)
    }

    #[inline]
    #[doc(hidden)]
    pub fn dependents(&self, node: Node, relation: Relation) -> impl Iterator<Item = Node> + Clone {
        self.children(node).filter(move |&child| self.words[child].relation == relation)
    }

    #[inline]
    #[doc(hidden)]
    pub fn dependent(&self, node: Node, relation: Relation) -> Option<Node> {
        self.dependents(node, relation).next()
    }

    /// Whether a dependent of this kind is on one of these lists.
    #[doc(hidden)]
    pub fn is_marked(&self, node: Node, relation: Relation, class: Class) -> bool {
        self.dependents(node, relation).any(|child| self.is(child, class))
    }

    #[doc(hidden)]
    pub fn roots(&self) -> impl Iterator<Item = Node> {
        self.nodes().filter(|&node| self.words[node].relation == Relation::Root)
    }

    /// A word's head, that word's head, and so on.
    #[doc(hidden)]
    pub fn above(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        std::iter::successors(self.words[node].head, |&it| self.words[it].head)
    }

    /// A word, and then those above it.
    #[doc(hidden)]
    pub fn upwards(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        std::iter::once(node).chain(self.above(node))
    }

    /// Some nodes and all below them, each before its children.
    pub(crate) fn downwards(&self, from: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(self.len().min(64));
        nodes.extend(from);
        let mut visited = 0;
        while let Some(&node) = nodes.get(visited) {
            nodes.extend(self.children(node));
            visited += 1;
        }
        nodes
    }

    /// A word, and those that are coordinated with it after it.
    #[doc(hidden)]
    pub fn conjuncts(&self, first: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(first), |&node| self.dependent(node, Relation::Conjunct))
    }

    /// Some words as they were written.
    #[doc(hidden)]
    pub fn join(&self, nodes: impl IntoIterator<Item = Node>) -> Cow<'_, str> {
        let (mut text, mut previous) = (Cow::Borrowed(""), None::<Node>);
        for node in nodes {
            match previous.replace(node) {
                None => text = self.at(&self.words[node].written).into(),
                Some(previous) => {
                    let is_joined = previous + 1 == node && self.words[previous].is_joined_to_next;
                    text.to_mut().extend([
                        if is_joined { "" } else { " " },
                        self.at(&self.words[node].written),
                    ]);
                }
            }
        }
        text
    }

    /// A word with all that modifies it, less its preposition and its conjuncts. Of a noun that is a
    /// predicate, it leaves out the subject and the copula.
    #[doc(hidden)]
    pub fn phrase(&self, node: Node) -> Cow<'_, str> {
        self.join(self.phrase_nodes(node))
    }

    #[doc(hidden)]
    pub fn phrase_nodes(&self, node: Node) -> Vec<Node> {
        use Relation::*;
        let is_inside = |&child: &Node| match self.words[child].relation {
            Case | Conjunct | Conjunction | Punctuation => false,
            Subject | Copula | Auxiliary => self.words[node].tag.is_verbal(),
            _ => true,
        };
        let mut nodes = self.downwards(self.children(node).filter(is_inside));
        nodes.push(node);
        nodes.sort_unstable();
        nodes
    }

    /// A word and those that it has absorbed into itself, in order.
    pub(crate) fn group(&self, node: Node) -> Vec<Node> {
        let mut nodes: Vec<_> = self.dependents(node, Relation::Fixed).chain([node]).collect();
        nodes.sort_unstable();
        nodes
    }

    pub(crate) fn is_capitalised(&self, node: Node) -> bool {
        self.form(node).starts_with(char::is_uppercase)
    }

    pub(crate) fn is_below(&self, node: Node, ancestor: Node) -> bool {
        self.above(node).any(|above| above == ancestor)
    }

    #[doc(hidden)]
    pub fn is_question(&self) -> bool {
        self.is_question
    }

    /// The same sentence, taken for a question although it may lack the mark.
    #[doc(hidden)]
    pub fn as_question(&self) -> Tree {
        Tree { is_question: true, ..self.clone() }
    }

    fn ends_as_question(&self) -> bool {
        let marks =
            self.nodes().rev().take_while(|&node| !self.form(node).contains(char::is_alphanumeric));
        marks.into_iter().any(|node| self.form(node).contains(['?', '？']))
    }

    #[doc(hidden)]
    pub fn has_quotation(&self) -> bool {
        self.nodes().any(|node| {
            let form = self.form(node);
            form.contains(['"', '“', '”', '„', '«', '»', '「', '」', '『', '』'])
                || (matches!(form, "``" | "''" | "'" | "‘")
                    && self.words[node].tag == Tag::Punctuation)
        })
    }
}
