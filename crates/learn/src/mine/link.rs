//! Making rules of nearby clauses that share an argument.

use std::collections::VecDeque;

use entaildb_language::tree::Break;
use entaildb_rule::{Pattern, Result, Term};
use entaildb_store::load::{ChunkReport, Stage};
use hashbrown::HashSet;

use super::events::{Event, Filler, Reach, Sentence};
use super::{Kept, MineOptions};

/// How many pairs a document remembers before it starts afresh. This does not depend on the memory
/// allowed, as the counts must not.
const REMEMBERED_PAIRS: usize = 200_000;

#[derive(Default)]
pub struct Linker {
    /// The sentences that the next one is linked with, oldest first.
    window: VecDeque<Sentence>,
    /// The pairs of this document so far, each with the words around it.
    counted: HashSet<u64>,
    /// How many clauses have gone by.
    clauses: usize,
}

/// An event in its sentence.
#[derive(Clone, Copy)]
struct LinkedClause<'a> {
    sentence: &'a Sentence,
    event: &'a Event,
}

impl<'a> LinkedClause<'a> {
    fn arguments(self) -> impl Iterator<Item = (&'a str, &'a str, &'a Filler)> + Clone {
        self.event
            .arguments
            .iter()
            .map(move |it| (self.sentence.at(&it.role), self.sentence.at(&it.word), it))
    }

    fn roles_of(self, word: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        self.arguments().filter(move |it| it.1 == word && it.2.reach > Reach::Never).map(|it| it.0)
    }

    fn pattern(self, links: &[&str]) -> Pattern<'a> {
        let start = Pattern {
            negated: self.event.negated,
            ..Pattern::new(self.sentence.at(&self.event.head))
        };
        self.arguments().fold(start, |pattern, (role, word, filler)| {
            let link = links.iter().position(|link| *link == word && filler.reach > Reach::Never);
            pattern.with(role, link.map_or(Term::constant(word), |it| Term::Variable(it as u8)))
        })
    }
}

impl Linker {
    pub fn pass(&mut self, gap: Break, options: &MineOptions) {
        if gap == Break::Document {
            self.counted = HashSet::new();
        }
        if gap == Break::Document || (gap == Break::Paragraph && !options.cross_paragraphs) {
            self.window.clear();
        }
    }

    /// Stages the rules whose consequent is in this sentence.
    pub fn push(
        &mut self,
        mut sentence: Sentence,
        options: &MineOptions,
        stage: &mut Stage<'_>,
        chunk_report: &mut ChunkReport,
    ) -> Result<()> {
        let Linker { window, counted, clauses } = self;
        sentence.events.iter_mut().for_each(|event| event.number += *clauses);
        *clauses += sentence.clauses.max(1);
        let mut count =
            |first: LinkedClause<'_>, second: LinkedClause<'_>, stage: &mut Stage<'_>| {
                let Some(links) = links(first, second, options) else { return };
                if options.keeps(Kept::Repeats) || is_new(counted, first, second) {
                    let rule = [first, second].map(|side| side.pattern(&links));
                    // A clause past a rule's limits gives none.
                    _ = stage.push(&rule[0], &rule[1], 1);
                }
            };
        let side = |at: usize| LinkedClause { sentence: &sentence, event: &sentence.events[at] };
        for &[y, z] in &sentence.parallels {
            count(side(y), side(z), stage);
            count(side(z), side(y), stage);
        }
        for second in (0..sentence.events.len()).filter(|_| !options.surface) {
            let earlier = window.iter().flat_map(|sentence| {
                sentence.events.iter().map(move |event| LinkedClause { sentence, event })
            });
            earlier
                .chain((0..second).map(side))
                .for_each(|first| count(first, side(second), stage));
            // One wide window of long sentences can give more rules than fit in memory.
            if options.window * options.max_nodes > 500 {
                chunk_report.weight.add(stage.settle()?);
            }
        }
        window.push_back(sentence);
        window.drain(..window.len().saturating_sub(options.window));
        Ok(())
    }
}

/// False if the document has had the same two clauses among the same words.
fn is_new(counted: &mut HashSet<u64>, first: LinkedClause<'_>, second: LinkedClause<'_>) -> bool {
    if counted.len() == REMEMBERED_PAIRS {
        counted.clear();
    }
    counted.insert(first.event.passage ^ second.event.passage.rotate_left(1))
}

/// Whether a pair shares a word that means the same in both, and leaves no pronoun unexplained.
fn is_linked(first: LinkedClause<'_>, second: LinkedClause<'_>, options: &MineOptions) -> bool {
    let trusts_pronouns = options.keeps(Kept::Pronouns);
    let are_neighbours = second.event.number == first.event.number + 1;
    let is_same = |a: &Filler, b: &Filler| match a.reach.min(b.reach) {
        Reach::Never => false,
        _ if trusts_pronouns => true,
        Reach::Itself => {
            are_neighbours && std::ptr::eq(first.sentence, second.sentence) && a.node == b.node
        }
        Reach::Neighbour => are_neighbours,
        Reach::Anywhere => true,
    };
    let dangles = |(_, word, filler): (_, _, &Filler)| {
        filler.points_elsewhere && first.roles_of(word).next().is_none()
    };
    first.arguments().any(|a| second.arguments().any(|b| a.1 == b.1 && is_same(a.2, b.2)))
        && (trusts_pronouns || !second.arguments().any(dangles))
}

/// The words that become variables, or `None` if the pair gives no rule.
fn links<'a>(
    first: LinkedClause<'a>,
    second: LinkedClause<'a>,
    options: &MineOptions,
) -> Option<Vec<&'a str>> {
    let (a, b) = (first.event, second.event);
    let is_one_sentence = std::ptr::eq(first.sentence, second.sentence);
    let kind = match () {
        _ if is_one_sentence
            && a.refuses
            && !b.is_asserted
            && b.governors.first() == Some(&a.node) =>
        {
            Some(Kept::Refusals)
        }
        _ if is_one_sentence
            && (b.governors.contains(&a.node) || a.governors.contains(&b.node)) =>
        {
            Some(Kept::Complements)
        }
        _ => None,
    };
    if kind.is_some_and(|kind| !options.keeps(kind)) || !is_linked(first, second, options) {
        return None;
    }
    let only_repeats = first.sentence.at(&a.head) == second.sentence.at(&b.head)
        && second.arguments().all(|b| first.arguments().any(|a| (a.0, a.1) == (b.0, b.1)));
    if only_repeats {
        return None;
    }
    let mut links: Vec<&str> = Vec::new();
    for (_, word, _) in first.arguments() {
        // A role has room for one variable.
        let has_room = |side: LinkedClause<'a>| {
            let mut taken = links.iter().flat_map(|link| side.roles_of(link));
            side.roles_of(word).next().is_some()
                && !taken.any(|taken| side.roles_of(word).any(|role| role == taken))
        };
        if has_room(first) && has_room(second) {
            links.push(word);
        }
    }
    Some(links)
}
