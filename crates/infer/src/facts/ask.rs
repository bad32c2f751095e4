//! Answering a pattern from the facts, and from what follows from them.

use std::borrow::Cow;

use entaildb_index::facts::Row;
use entaildb_index::{Index, Snapshot};
use entaildb_rule::limits::QUESTION_ANSWERS;
use entaildb_rule::packed::{HeadId, WordId};
use entaildb_rule::{Error, Pattern, Result};
use hashbrown::{HashMap, HashSet};

use super::explain::{Cache, Derivation, Explainer, Premise, RulesInto};
use super::known::Known;
use super::links::{LinkRule, Links};
use super::options::{AskOptions, BEST_RULES};
use super::paths::Walker;
use super::question::Question;
use super::ranking::Ranking;
use super::rounds::Rounds;
use super::rule::{Atom, Horn, Slot, Stored};

/// A store's facts, ready to be asked under one set of options. Threads can share it, each with an
/// [`Asker`] of its own.
pub struct Facts<'r> {
    known: Known<'r>,
    options: AskOptions,
    rules: RulesInto<'r>,
    /// By head and given end.
    links: Cache<(HeadId, usize), Links>,
}

impl<'r> Facts<'r> {
    /// At a depth of 1 this reads nearly nothing. At more it derives all but the last round.
    pub fn new(index: &'r Index, options: &AskOptions) -> Result<Self> {
        Self::prepare(&index.snapshot, options, None)
    }

    /// The same for questions with one head, which may need far less to be derived.
    pub fn for_head(index: &'r Index, options: &AskOptions, head: &str) -> Result<Self> {
        Self::prepare(&index.snapshot, options, Some(head))
    }

    fn prepare(snapshot: &'r Snapshot, options: &AskOptions, head: Option<&str>) -> Result<Self> {
        let options = AskOptions { infer: options.infer.checked()?, ..*options };
        let rules = RulesInto::new(snapshot, options.infer.floor());
        let relevant =
            head.map(|head| heads_behind(snapshot, &rules, head, options.infer.depth - 1));
        let known = Rounds::before_last(Known::new(snapshot), options.infer, relevant)?.known;
        Ok(Facts { known, options, rules, links: Cache::new() })
    }

    /// Buffers for many questions.
    pub fn asker(&self) -> Asker<'_, 'r> {
        Asker {
            facts: self,
            candidates: Candidates::default(),
            walker: Walker::default(),
            applicable: Vec::new(),
            best: Vec::new(),
        }
    }
}

/// The heads from which a head is at most so many rules away.
fn heads_behind(
    snapshot: &Snapshot,
    rules: &RulesInto<'_>,
    head: &str,
    steps: usize,
) -> HashSet<HeadId> {
    let vocabulary = &snapshot.vocabulary;
    let (mut behind, mut last) = (HashSet::new(), Vec::from_iter(vocabulary.id_of_typed(head)));
    for _ in 0..steps {
        let mut next = Vec::new();
        for head in last {
            for horn in rules.get(head).iter().filter_map(|stored| Horn::of(stored, vocabulary)) {
                next.extend(
                    horn.premises
                        .iter()
                        .map(|premise| premise.shape.head)
                        .filter(|&it| behind.insert(it)),
                );
            }
        }
        if next.is_empty() {
            break;
        }
        last = next;
    }
    behind
}

/// The answers that a question has met. One word is its own id, and other answers are numbered as they come.
#[derive(Default)]
struct Candidates {
    ranking: Ranking,
    ids: HashMap<Row, u32>,
    rows: Vec<Row>,
    /// The present rule's best derivations that score less than it does.
    weaker: HashMap<u32, f64>,
}

impl Candidates {
    fn id(&mut self, answer: &[u32]) -> Result<u32> {
        if let Some(&id) = if let [word] = answer { Some(word) } else { self.ids.get(answer) } {
            return Ok(id);
        }
        if self.rows.len() == QUESTION_ANSWERS {
            return Err(Error::Limit(format!(
                "this question has more than the limit of {QUESTION_ANSWERS} answers; give more of its words"
            )));
        }
        self.ids.insert(answer.into(), self.rows.len() as u32);
        self.rows.push(answer.into());
        self.ranking.reserve(self.rows.len());
        Ok(self.rows.len() as u32 - 1)
    }

    fn words<'a>(&'a self, id: &'a u32, question: &Question) -> &'a [u32] {
        if question.variables == 1 { std::slice::from_ref(id) } else { &self.rows[*id as usize] }
    }

    /// Takes the hits of the rule that the ranking has started on.
    fn apply(&mut self, horn: &Horn, question: &mut Question, known: &Known<'_>) -> Result<()> {
        question.apply(horn, known, |answer, score, _| {
            let id = self.id(answer)?;
            if score == horn.score {
                self.ranking.hit(id);
            } else if self.ranking.wants(id) {
                self.weaker.entry(id).and_modify(|best| *best = best.max(score)).or_insert(score);
            }
            Ok(())
        })?;
        self.weaker.drain().for_each(|(id, score)| self.ranking.defer(id, score));
        Ok(())
    }

    /// False if the ranking needs no more rules.
    fn join(
        &mut self,
        stored: &Stored<'_>,
        question: &mut Question,
        known: &Known<'_>,
    ) -> Result<bool> {
        self.ranking.next_rule(stored.score);
        if self.ranking.is_settled() {
            return Ok(false);
        }
        let horn = Horn::of(stored, &known.snapshot.vocabulary);
        horn.map_or(Ok(()), |horn| self.apply(&horn, question, known)).map(|()| true)
    }
}

/// Answers questions one after another. It reuses its buffers, so keep one for each thread.
pub struct Asker<'f, 'r> {
    facts: &'f Facts<'r>,
    candidates: Candidates,
    walker: Walker,
    applicable: Vec<u64>,
    best: Vec<(u32, f64)>,
}

/// The given end of a graph's relation, and the entity there.
struct Link {
    end: usize,
    entity: u32,
}

impl<'r> Asker<'_, 'r> {
    /// Answers a pattern, such as `spouse(subj=ann, obj=?x)`. The answers are good until the next call.
    pub fn ask(&mut self, pattern: &Pattern<'_>) -> Result<FactAnswers<'_, 'r>> {
        if !pattern.and.is_empty() || pattern.distinct {
            return Err(Error::Invalid(
                "a question is one pattern; for several, load a rule that has them as its premises"
                    .into(),
            ));
        }
        let Facts { known, rules, .. } = self.facts;
        let mut question = Atom::of(pattern, &known.snapshot.vocabulary)
            .map(|atom| Question::new(atom, rules.floor));
        self.best.clear();
        let ranked = question.as_mut().map_or(Ok(()), |question| self.rank(question));
        known.snapshot.intact().and(ranked)?;
        Ok(FactAnswers {
            facts: self.facts,
            candidates: &self.candidates,
            best: &self.best,
            question,
        })
    }

    fn rank(&mut self, question: &mut Question) -> Result<()> {
        let Facts { known, options, rules, .. } = self.facts;
        let candidates = &mut self.candidates;
        candidates.ranking.begin(options.top, options.infer.combine, known.words());
        candidates.ids.clear();
        candidates.rows.clear();
        candidates.weaker.clear();
        let link = match question.atom.slots[..] {
            _ if !known.is_triple(&question.atom.shape) || !question.atom.excluded.is_empty() => {
                None
            }
            [Slot::Word(entity), Slot::Variable(_)] => Some(Link { end: 0, entity }),
            [Slot::Variable(_), Slot::Word(entity)] => Some(Link { end: 1, entity }),
            _ => None,
        };
        self.take_facts(question, link.as_ref())?;
        let rules = rules.get(question.atom.shape.head);
        if let Some(link) = link {
            self.follow_links(&link, &rules, question)?;
        } else {
            for stored in rules.iter() {
                if !question.is_at_odds_with(stored.rule.consequent)
                    && !self.candidates.join(stored, question, known)?
                {
                    break;
                }
            }
        }
        self.finish(question);
        Ok(())
    }

    /// Takes the answers that are stored facts, or rules them out.
    fn take_facts(&mut self, question: &mut Question, link: Option<&Link>) -> Result<()> {
        let (Facts { known, options, .. }, candidates) = (self.facts, &mut self.candidates);
        candidates.ranking.next_rule(1.0);
        if let Some(&Link { end, entity }) = link
            && let Some(hop) = known.hop(question.atom.shape.head, end)
        {
            let take = if options.new { Ranking::exclude } else { Ranking::hit };
            known
                .column(hop)
                .partners(entity)
                .iter()
                .for_each(|&answer| take(&mut candidates.ranking, answer));
            return Ok(());
        }
        let (horn, stored) = (
            Horn::identity(&question.atom),
            &mut Question { round: 1, ..Question::new(question.atom.clone(), 0.0) },
        );
        match options.new {
            true => stored.apply(&horn, known, |answer, _, _| {
                candidates.id(answer).map(|id| candidates.ranking.exclude(id))
            }),
            false => candidates.apply(&horn, stored, known),
        }
    }

    fn follow_links(
        &mut self,
        &Link { end, entity }: &Link,
        rules: &[Stored<'_>],
        question: &mut Question,
    ) -> Result<()> {
        let Asker { facts: Facts { known, links, .. }, candidates, walker, applicable, .. } = self;
        let links = links.get((question.atom.shape.head, end), || Links::new(rules, end, known));
        links.mark(entity, known, applicable);
        walker.clear();
        for (block, mut bits) in applicable.iter().copied().enumerate() {
            while bits != 0 {
                let position = block * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let ((rule, score), ranking) = (&links.rules[position], &mut candidates.ranking);
                match rule {
                    LinkRule::Other => {
                        if !candidates.join(&rules[position], question, known)? {
                            return Ok(());
                        }
                    }
                    LinkRule::Gives(edge) => {
                        ranking.next_rule(*score);
                        edge.give(entity, known, ranking);
                    }
                    LinkRule::Lists(edge) => {
                        ranking.next_rule(*score);
                        edge.list(known, ranking);
                    }
                    LinkRule::Path(path) => {
                        ranking.next_rule(*score);
                        if ranking.is_settled() {
                            return Ok(());
                        }
                        walker.walk(*path, entity, known, ranking);
                    }
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, question: &Question) {
        let (Facts { known, options, .. }, mut ranking) =
            (self.facts, std::mem::take(&mut self.candidates.ranking));
        let (candidates, vocabulary) = (&self.candidates, &known.snapshot.vocabulary);
        let frequency = |id| {
            candidates
                .words(&id, question)
                .iter()
                .map(|&word| u64::from(known.frequencies()[word as usize]))
                .sum()
        };
        let compare = |a, b| {
            let [a, b] = [&a, &b].map(|id| {
                candidates.words(id, question).iter().map(|&word| vocabulary.bytes(WordId(word)))
            });
            a.cmp(b)
        };
        ranking.finish(frequency, compare, &mut self.best);
        self.best.retain(|&(_, score)| score >= options.infer.min_score);
        // Reading a word checks its page, so that reading the answers cannot fail later.
        if !vocabulary.verify_a_little_more() {
            let words = self.best.iter().flat_map(|(id, _)| candidates.words(id, question));
            words.for_each(|&word| _ = vocabulary.bytes(WordId(word)));
        }
        self.candidates.ranking = ranking;
    }
}

/// The answers to one question, best first.
pub struct FactAnswers<'a, 'r> {
    facts: &'a Facts<'r>,
    candidates: &'a Candidates,
    best: &'a [(u32, f64)],
    /// `None` if the store lacks one of its words.
    question: Option<Question>,
}

impl<'r> FactAnswers<'_, 'r> {
    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.best.is_empty()
    }

    /// Best first.
    pub fn iter(&self) -> impl Iterator<Item = FactAnswer<'_, 'r>> {
        self.question.iter().flat_map(move |question| {
            self.best.iter().map(move |(id, score)| FactAnswer {
                facts: self.facts,
                question,
                words: self.candidates.words(id, question),
                score: *score,
            })
        })
    }
}

/// One answer to a pattern.
#[derive(Clone, Copy)]
pub struct FactAnswer<'a, 'r> {
    facts: &'a Facts<'r>,
    question: &'a Question,
    words: &'a [u32],
    score: f64,
}

impl<'r> FactAnswer<'_, 'r> {
    /// The variable's word; with several variables the filled-in clause, and with none `yes`.
    #[inline]
    pub fn answer(&self) -> Cow<'r, str> {
        match *self.words {
            [] => "yes".into(),
            [word] => self.facts.known.snapshot.vocabulary.text(WordId(word)).into(),
            _ => self.clause().into(),
        }
    }

    /// The question with this answer in it, in notation.
    pub fn clause(&self) -> String {
        let (shape, row) = self.question.filled(self.words);
        shape.clause(&row, &self.facts.known.snapshot.vocabulary).to_string()
    }

    /// From 0 to 1.
    #[inline]
    pub fn score(&self) -> f64 {
        self.score
    }

    fn atom(&self) -> Atom {
        let (shape, row) = self.question.filled(self.words);
        Atom { excluded: self.question.atom.excluded.clone(), ..Atom::ground(&shape, &row) }
    }

    /// The stored fact that gives this answer, if one does.
    pub fn fact(&self) -> Result<Option<Premise>> {
        let Facts { known, rules, .. } = self.facts;
        let fact = Explainer::new(known, rules).stored_answer(self.atom());
        known.snapshot.intact().and(fact)
    }

    /// The best five rules that give this answer, each with the facts that fit it best. At a depth of more
    /// than 1 it needs the option `explain`.
    pub fn explain(&self) -> Result<Vec<Derivation>> {
        let Facts { known, rules, options, .. } = self.facts;
        if options.infer.depth > 1 && !options.infer.explain {
            return Err(Error::Invalid(
                "to explain a chain of rules, ask with the option `explain`".into(),
            ));
        }
        let derivations = Explainer::new(known, rules).of_answer(self.atom(), BEST_RULES);
        known.snapshot.intact().and(derivations)
    }
}
