//! Answering a question from a text.

use entaildb_index::Index;
use entaildb_language::Tree;
use entaildb_language::predicates::Role;
use entaildb_language::tags::Features;
use entaildb_language::tree::{Node, Relation};
use entaildb_language::words::Class;
use entaildb_rule::{Error, Result};
use serde::Serialize;

use crate::entailed::{Entailed, Fact, Folded, Reason, Threshold, fold};

/// One answer to a question.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// The word asked for, or `yes` or `no`.
    pub answer: String,
    /// The same with all that modifies it in the text, as in `his computer`.
    pub phrase: String,
    /// 1 if the text says so itself, and else the rule's.
    pub score: f64,
    /// The sentence that gives the answer.
    pub sentence: String,
    /// Its clause, in notation.
    pub clause: String,
    /// The rule that leads from that clause to the question's, if one is needed.
    pub by: Option<Reason>,
}

/// What a question leaves open.
enum Gap {
    Role(String),
    /// Any preposition of this class.
    Preposition(Class),
    /// Only whether it is so.
    Truth,
}

struct Question {
    known: Folded,
    gap: Gap,
}

impl Question {
    fn of(tree: &Tree) -> Option<Question> {
        let asks =
            |node: Node| tree.is(node, Class::QUESTION) || tree.has(node, Features::INTERROGATIVE);
        let is_gap =
            |&node: &Node| asks(node) || tree.dependents(node, Relation::Determiner).any(asks);
        let statements = tree.statements();
        let main = statements
            .iter()
            .find(|it| tree.words[it.node].head.is_none())
            .or(statements.first())?;
        let mut known = Folded::of(&main.clause);
        let is_asked_by = |class| tree.children(main.node).any(|node| tree.is(node, class));
        let gap = match main.fillers.iter().position(is_gap) {
            Some(at) => Gap::Role(known.arguments.remove(at).0),
            // In "who is the author of Emma" the parser takes "who" for the predicate.
            None if asks(main.node) => {
                let subject = *main.fillers.first()?;
                let phrases = tree.dependents(subject, Relation::Oblique);
                let roles = phrases.filter_map(|it| {
                    Some((fold(&tree.role_name(Role::Preposition(it))?), fold(&tree.word(it))))
                });
                known =
                    Folded { head: fold(&tree.word(subject)), arguments: roles.collect(), ..known };
                Gap::Role("subj".into())
            }
            None if is_asked_by(Class::ASKS_PLACE) => Gap::Preposition(Class::PLACE),
            None if is_asked_by(Class::ASKS_TIME) => Gap::Preposition(Class::MOMENT),
            None if tree
                .nodes()
                .take(1)
                .any(|first| tree.words[first].relation == Relation::Adverb) =>
            {
                return None;
            }
            None => Gap::Truth,
        };
        Some(Question { known, gap })
    }

    /// The folded words that a fact gives in answer.
    fn answers<'f>(&self, fact: &'f Fact, tree: &Tree) -> Vec<&'f str> {
        let clause = &fact.clause;
        let fills = |role: &str, word: &str| match &self.gap {
            Gap::Role(wanted) => role == wanted,
            // The same prepositions serve for both, and a time mostly has a digit or is a day's name.
            Gap::Preposition(class) => {
                let is_time = word.contains(|c: char| c.is_ascii_digit())
                    || tree.lists.class(word).contains(Class::DATE);
                tree.lists.class(role).contains(*class) && is_time == (*class == Class::MOMENT)
            }
            Gap::Truth => false,
        };
        match self.gap {
            Gap::Truth if !clause.negated => vec!["yes"],
            Gap::Truth if self.known.has_all(&clause.arguments) => vec!["no"],
            _ if clause.negated != self.known.negated => Vec::new(),
            _ => {
                let new = clause.arguments.iter().filter(|it| !self.known.arguments.contains(it));
                new.filter(|(role, word)| fills(role, word)).map(|it| &it.1[..]).collect()
            }
        }
    }
}

/// Answers a question from what a text asserts, and from what the store's rules add to that.
/// Each answer comes once, the best first.
pub fn ask(
    index: &Index,
    text: &[Tree],
    question: &Tree,
    threshold: Threshold,
) -> Result<Vec<Reply>> {
    let asked = Question::of(question).ok_or_else(|| {
        Error::Invalid(
            "the question must have a verb, and ask who, what, which, where, when or whether"
                .into(),
        )
    })?;
    let entailed = Entailed::new(index, text, threshold)?;
    let mut replies = Vec::new();
    for fact in entailed.with(&asked.known, 0..text.len()) {
        let (tree, source) =
            (&text[fact.sentence], &entailed.statements[fact.sentence][fact.statement]);
        for word in asked.answers(fact, question) {
            let mut words = source.clause.arguments.iter().map(|it| &it.1).zip(&source.fillers);
            let written = words.find(|it| fold(it.0) == word);
            replies.push(Reply {
                answer: written.map_or(word, |it| it.0).to_owned(),
                phrase: written.map_or(word.into(), |it| tree.phrase(*it.1)).into_owned(),
                score: fact.reason.as_ref().map_or(1.0, |it| it.score),
                sentence: tree.text().into_owned(),
                clause: source.clause.to_string(),
                by: fact.reason.clone(),
            });
        }
    }
    replies.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut seen = hashbrown::HashSet::new();
    replies.retain(|reply| seen.insert(fold(&reply.phrase)));
    Ok(replies)
}
