//! A question as a statement with a blank, and the phrases of a sentence that could fill it.

use std::ops::Range;

use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::value::Value;
use crate::words::Class;

/// The verbs that stand before the subject of a question.
const HELPERS: Class = Class::COPULA
    .union(Class::EMPTY_VERB)
    .union(Class::PERFECT)
    .union(Class::MODAL)
    .union(Class::FUTURE);

/// What a question asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sought {
    Person,
    Place,
    Time,
    Amount,
    Reason,
    Thing,
}

pub struct Blank<'t> {
    question: &'t Tree,
    pub sought: Sought,
    /// The words of "which tall tower", or of "how many clerks".
    asked: Range<Node>,
    before: Vec<Node>,
    after: Vec<Node>,
    /// Whether the filler brings its own preposition, as that of "where" does.
    is_adjunct: bool,
}

/// A phrase that may answer a question.
pub struct Filler {
    pub node: Node,
    pub phrase: String,
    /// The question as a statement, with the phrase in it.
    pub statement: String,
}

fn is_verbal(tree: &Tree, word: Node) -> bool {
    tree.words[word].tag.is_verbal()
        && !matches!(tree.words[word].relation, Adjective | Compound | Fixed)
}

/// The phrase that asks. At the front of its clause it runs up to the first verb.
fn asked_phrase(tree: &Tree) -> Option<(Range<Node>, bool)> {
    let asks = |&word: &Node| {
        tree.is(word, Class::QUESTION)
            && !tree
                .upwards(word)
                .any(|above| matches!(tree.words[above].relation, RelativeClause | AdverbialClause))
    };
    let opens = |word: Node| word == 0 || tree.form(word - 1) == ",";
    let is_fronted =
        |word: Node| opens(word) || tree.words[word - 1].tag == Tag::Adposition && opens(word - 1);
    let wh = Some(0)
        .filter(|&first| tree.is(first, Class::QUESTION))
        .or_else(|| tree.nodes().find(asks))?;
    let verb = (wh + 1..tree.len()).find(|&word| is_verbal(tree, word)).filter(|_| is_fronted(wh));
    let is_inside =
        |&word: &Node| matches!(tree.words[word].tag, Tag::Noun | Tag::Name | Tag::Adjective);
    let end = match verb {
        Some(verb) => (wh + 1..verb)
            .rfind(|&word| {
                tree.words[word].tag != Tag::Adverb
                    || word == wh + 1 && tree.is(wh, Class::ASKS_MANNER)
            })
            .map_or(wh + 1, |last| last + 1),
        None => (wh + 1..tree.len()).find(|word| !is_inside(word)).unwrap_or(tree.len()),
    };
    Some((wh..end, verb.is_some()))
}

impl<'t> Blank<'t> {
    /// `None` if the question has no word that asks, or asks how something is done.
    pub fn of(question: &'t Tree) -> Option<Blank<'t>> {
        let (tree, (asked, is_fronted)) = (question, asked_phrase(question)?);
        let noun = asked.clone().skip(1).find(|&word| {
            tree.words[word].tag == Tag::Noun && tree.words[word].relation != Compound
        });
        let asks = |class| tree.is(asked.start, class);
        let sought = match () {
            _ if asks(Class::ASKS_MANNER) && asked.len() == 1 => return None,
            _ if asks(Class::ASKS_MANNER) => Sought::Amount,
            _ if asks(Class::ASKS_PERSON) => Sought::Person,
            _ if asks(Class::ASKS_PLACE) => Sought::Place,
            _ if asks(Class::ASKS_REASON) => Sought::Reason,
            _ if asks(Class::ASKS_TIME) || noun.is_some_and(|noun| tree.is(noun, Class::DATE)) => {
                Sought::Time
            }
            _ => Sought::Thing,
        };
        let is_adjunct = asks(Class::ASKS_PLACE | Class::ASKS_TIME | Class::ASKS_REASON);
        let end = tree.nodes().rfind(|&word| !tree.is_punctuation(word))? + 1;
        let mut blank = Blank {
            question,
            sought,
            before: (0..asked.start).collect(),
            after: (asked.end..end).collect(),
            asked,
            is_adjunct,
        };
        if is_fronted {
            blank.undo_inversion(end);
        }
        Some(blank)
    }

    /// Makes "what did the bank buy in May" "the bank did buy … in May".
    fn undo_inversion(&mut self, end: Node) -> Option<()> {
        let (tree, helper) = (self.question, self.asked.end);
        let is_helper = tree.is(helper, HELPERS);
        let next = (helper + 1..end)
            .find(|&word| tree.words[word].tag != Tag::Adverb && !tree.is(word, Class::NEGATOR))?;
        let is_main =
            |&word: &Node| tree.words[word].head.is_none() || tree.words[helper].head == Some(word);
        let is_do = tree.is(helper, Class::EMPTY_VERB);
        let is_last = |&word: &Node| {
            (word + 1..end)
                .all(|later| matches!(tree.words[later].tag, Tag::Adposition | Tag::Adverb))
        };
        let mut verbs = (next + 1..end).filter(|&word| is_verbal(tree, word));
        let verb = verbs.clone().find(is_main).or_else(|| {
            verbs.find(|word| is_last(word) || !tree.is(helper, Class::COPULA | Class::PERFECT))
        });
        let has_subject =
            is_do || !is_verbal(tree, next) && tree.words[next].tag != Tag::Adposition;
        if !is_helper
            || !has_subject
            || (verb.is_none() && !tree.is(helper, Class::COPULA | Class::EMPTY_VERB))
        {
            return None;
        }
        let preposition = self.before.pop_if(|&mut word| tree.words[word].tag == Tag::Adposition);
        let is_stranded = |&word: &Node| {
            tree.words[word].tag == Tag::Adposition
                && (word + 1 == end || tree.words[word + 1].tag == Tag::Adposition)
        };
        let last_verb = verb.and_then(|verb| {
            std::iter::successors(Some(verb), |&verb| tree.dependent(verb, OpenComplement)).last()
        });
        let place = match (verb.unwrap_or(end)..end).find(is_stranded) {
            _ if self.is_adjunct || preposition.is_some() => end,
            Some(stranded) => stranded + 1,
            None => last_verb.map_or(end, |verb| verb + 1),
        };
        let verb = verb.unwrap_or(end);
        self.before.extend(
            (helper + 1..verb)
                .chain((!is_do || verb < end).then_some(helper))
                .chain(verb..place)
                .chain(preposition),
        );
        self.after = (place.max(verb)..end).collect();
        Some(())
    }

    /// Whether the statement has a word of this lemma already.
    fn says(&self, lemma: &str) -> bool {
        self.before
            .iter()
            .chain(&self.after)
            .any(|&word| self.question.lemma(word).eq_ignore_ascii_case(lemma))
    }

    fn fits(&self, tree: &Tree, node: Node) -> bool {
        let (word, value) = (&tree.words[node], tree.value(node));
        let is_phrase =
            !word.is_absorbed && !matches!(word.relation, Compound | Conjunct | Adjective);
        let is_noun = is_phrase && matches!(word.tag, Tag::Noun | Tag::Name);

        match self.sought {
            Sought::Person => {
                is_noun
                    && (word.tag == Tag::Name
                        || tree.is(node, Class::PERSON | Class::MALE | Class::FEMALE)
                        || tree.has(node, Features::PLURAL))
            }
            Sought::Place => {
                is_noun
                    && !tree.is_time(node)
                    && (word.tag == Tag::Name || tree.is_marked(node, Case, Class::PLACE))
            }
            Sought::Time => {
                !word.is_absorbed
                    && tree.is_time(node)
                    && !tree.dependents(node, Determiner).any(|own| tree.is(own, Class::VAGUE))
            }
            Sought::Amount => matches!(value, Some(Value::Amount(_))),
            Sought::Reason => self.question.lists.class(&tree.marker(node)).contains(Class::REASON),
            Sought::Thing => (is_noun || is_phrase && value.is_some()) && !tree.is_time(node),
        }
    }

    /// The words of a noun phrase with its conjuncts, less the clauses and the asides that follow it.
    fn core(&self, tree: &Tree, node: Node) -> Range<Node> {
        let mut words = match self.sought {
            Sought::Amount => {
                let unit = tree.words[node].head.filter(|&noun| {
                    noun == node + 1 && !tree.is(self.asked.start + 1, Class::MANY)
                });
                [tree.group(node), unit.into_iter().collect()].concat()
            }
            Sought::Reason => tree
                .phrase_nodes(node)
                .into_iter()
                .filter(|&word| {
                    tree.words[word].relation != Marker || tree.words[word].head != Some(node)
                })
                .collect(),
            _ => {
                let is_kept = |&word: &Node| {
                    tree.upwards(word).take_while(|&above| above != node).all(|above| {
                        match tree.words[above].relation {
                            Oblique => {
                                tree.is_marked(above, Case, Class::POSSESSION)
                                    && !self.says(tree.lemma(above))
                            }
                            Case => tree.words[above].head != Some(node),
                            relation => matches!(
                                relation,
                                Determiner
                                    | Adjective
                                    | Compound
                                    | Number
                                    | Possessor
                                    | Fixed
                                    | Conjunct
                                    | Conjunction
                            ),
                        }
                    })
                };
                tree.downwards([node]).into_iter().filter(is_kept).collect()
            }
        };
        words.sort_unstable();
        // A conjunct that the parser has fetched from afar is none.
        let mut runs = words.chunk_by(|&word, &next| {
            (word + 1..next)
                .all(|between| tree.is_punctuation(between) || self.sought == Sought::Reason)
        });
        let run = runs.find(|run| run.contains(&node)).unwrap_or_default();
        let mut run = run.iter().filter(|&&word| {
            !matches!(tree.words[word].relation, Conjunction | Case)
                || self.sought == Sought::Reason
        });
        let first = *run.next().unwrap_or(&node);
        first..run.next_back().unwrap_or(&first) + 1
    }

    fn statement(&self, tree: &Tree, node: Node, phrase: &str) -> String {
        let marker = if self.is_adjunct { tree.marker(node) } else { String::new() };
        let marker =
            if self.sought == Sought::Time && !tree.lists.class(&marker).contains(Class::MOMENT) {
                String::new()
            } else {
                marker
            };
        let marker = if self.is_adjunct && marker.is_empty() {
            self.question.lists.first(Class::PLACE).unwrap_or_default()
        } else {
            &marker
        };
        // The clerks of "how many clerks", and the wall of "whose wall".
        let rest = match self.sought {
            Sought::Amount => self.asked.start + 2..self.asked.end,
            Sought::Person => self.asked.start + 1..self.asked.end,
            _ => 0..0,
        };
        let rest = rest.filter(|&word| !phrase.ends_with(self.question.form(word)));
        let [before, rest, after] = [self.before.clone(), rest.collect(), self.after.clone()]
            .map(|words| self.question.join(words));
        let parts = [&before, marker, phrase, &rest, &after];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ") + "."
    }

    /// The phrases of a sentence that are of the kind sought, and that the question does not have itself.
    pub fn fillers(&self, tree: &Tree) -> Vec<Filler> {
        let is_asked = |word| {
            self.question
                .nodes()
                .any(|own| self.question.lemma(own).eq_ignore_ascii_case(tree.lemma(word)))
        };
        let is_news = |word: Node| {
            !is_asked(word)
                && !matches!(tree.words[word].tag, Tag::Determiner | Tag::Adposition | Tag::Pronoun)
        };
        let filler = |node| {
            let words = Some(self.core(tree, node)).filter(|words| words.clone().any(is_news))?;
            let phrase = tree.join(words).into_owned();
            Some(Filler { node, statement: self.statement(tree, node, &phrase), phrase })
        };
        let is_said = |node| self.says(tree.lemma(node)) && self.sought != Sought::Reason;
        tree.nodes()
            .filter(|&node| self.fits(tree, node) && !is_said(node))
            .filter_map(filler)
            .collect()
    }
}

impl Tree {
    /// The words of a sentence, or those of a question that asks whether in the order of a statement.
    #[doc(hidden)]
    pub fn in_order_of_statement(&self) -> Vec<Node> {
        let mut words: Vec<_> = self.nodes().collect();
        let subject = self.roots().next().and_then(|root| self.own_subject(root));
        if let Some(subject) = subject.filter(|_| self.is_question() && self.is(0, HELPERS)) {
            let last = self.downwards([subject]).into_iter().max().unwrap_or(subject);
            words[..=last].rotate_left(1);
            words.retain(|&word| self.form(word) != "?");
        }
        words
    }
}
