//! Rules over facts, by trying every fact for every premise in every round.

use std::collections::{BTreeMap, BTreeSet};

use entaildb_rule::{Pattern, Rule, Term};

type Argument = (String, String);
type Bindings = BTreeMap<u8, String>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    negated: bool,
    head: String,
    arguments: BTreeSet<Argument>,
    /// The roles that a chain of rules has left out.
    dropped: BTreeSet<String>,
}

pub type Scores<K> = BTreeMap<K, f64>;

fn raise<K: Ord>(scores: &mut Scores<K>, key: K, score: f64) {
    let best = scores.entry(key).or_insert(score);
    *best = best.max(score);
}

fn word(term: &Term<'_>, bindings: &Bindings) -> String {
    match term {
        Term::Constant(word) => word.to_string(),
        Term::Variable(number) => bindings[number].clone(),
    }
}

impl Fact {
    /// A pattern with its variables filled in.
    pub fn of(pattern: &Pattern<'_>, bindings: &Bindings) -> Fact {
        let arguments =
            pattern.arguments.iter().map(|it| (it.role.to_string(), word(&it.term, bindings)));
        Fact {
            negated: pattern.negated,
            head: pattern.head.to_string(),
            arguments: arguments.collect(),
            dropped: BTreeSet::new(),
        }
    }

    pub fn clause(&self) -> String {
        let start = Pattern { negated: self.negated, ..Pattern::new(&self.head[..]) };
        let mut pattern = self
            .arguments
            .iter()
            .fold(start, |it, (role, word)| it.with(&role[..], Term::constant(&word[..])));
        pattern.arguments.sort();
        pattern.to_string()
    }

    /// Each way in which it fits a pattern, with the argument that each of the pattern's takes.
    fn fits(&self, pattern: &Pattern<'_>, bindings: &Bindings) -> Vec<(Bindings, Vec<Argument>)> {
        let has = |role: &str| {
            self.arguments.iter().any(|(own, _)| own == role) || self.dropped.contains(role)
        };
        let must_take_all = (pattern.negated || pattern.arguments.is_empty()) && !pattern.carries;
        if (self.negated, &self.head[..]) != (pattern.negated, &pattern.head)
            || pattern.excluded.iter().any(|role| has(role))
            || (must_take_all && self.arguments.len() != pattern.arguments.len())
        {
            return Vec::new();
        }
        pattern.arguments.iter().fold(vec![(bindings.clone(), Vec::new())], |ways, wanted| {
            let mut longer = Vec::new();
            for (bindings, taken) in ways {
                for argument in
                    self.arguments.iter().filter(|it| it.0 == wanted.role && !taken.contains(*it))
                {
                    let mut bindings = bindings.clone();
                    if let Term::Variable(number) = wanted.term {
                        bindings.entry(number).or_insert(argument.1.clone());
                    }
                    if word(&wanted.term, &bindings) == argument.1 {
                        longer.push((
                            bindings,
                            [&taken[..], std::slice::from_ref(argument)].concat(),
                        ));
                    }
                }
            }
            longer
        })
    }
}

fn are_distinct(rule: &Rule<'_>, bindings: &Bindings) -> bool {
    let words: BTreeSet<_> = bindings.values().map(String::as_str).collect();
    let mut constants =
        rule.antecedent().premises().chain([rule.consequent()]).flat_map(Pattern::constants);
    !rule.antecedent().distinct
        || (words.len() == bindings.len() && !constants.any(|(_, word)| words.contains(word)))
}

/// What a rule with one premise makes of a fact that fits it.
fn follow(rule: &Rule<'_>, fact: &Fact, bindings: &Bindings, taken: &[Argument]) -> Option<Fact> {
    let (premise, conclusion) = (rule.antecedent(), rule.consequent());
    let mut new = Fact { dropped: fact.dropped.clone(), ..Fact::of(conclusion, bindings) };
    for argument in &fact.arguments {
        let is_kept = match taken.iter().position(|it| it == argument) {
            Some(at) => conclusion.arguments.iter().any(|it| it.term == premise.arguments[at].term),
            None if premise.carries
                && conclusion.arguments.iter().all(|it| it.role != argument.0) =>
            {
                new.arguments.insert(argument.clone());
                true
            }
            None if premise.carries && (premise.negated || conclusion.negated) => return None,
            None => false,
        };
        new.dropped.extend((!is_kept).then(|| argument.0.clone()));
    }
    Some(new)
}

/// What one rule gives, each with its best score.
fn apply(rule: &Rule<'_>, score: f64, facts: &Scores<Fact>) -> Scores<Fact> {
    let (mut ways, mut derived) = (vec![(Bindings::new(), score, None)], Scores::new());
    for premise in rule.antecedent().premises() {
        let longer = ways.iter().flat_map(|(bindings, so_far, _)| {
            facts.iter().flat_map(move |(fact, score)| {
                let fits = fact.fits(premise, bindings).into_iter();
                fits.map(move |(bindings, taken)| (bindings, so_far * score, Some((fact, taken))))
            })
        });
        ways = longer.collect();
    }
    for (bindings, score, last) in
        ways.into_iter().filter(|(bindings, ..)| are_distinct(rule, bindings))
    {
        let new = match last.filter(|_| rule.antecedent().and.is_empty()) {
            Some((fact, taken)) => follow(rule, fact, &bindings, &taken),
            None => Some(Fact::of(rule.consequent(), &bindings)),
        };
        new.into_iter().for_each(|fact| raise(&mut derived, fact, score));
    }
    derived
}

#[derive(Debug, Default)]
pub struct Knowledge {
    pub rules: Vec<(Rule<'static>, f64)>,
    pub facts: Scores<Fact>,
}

impl Knowledge {
    pub fn add_fact(&mut self, clause: &Pattern<'_>, score: f64) {
        raise(&mut self.facts, Fact::of(clause, &Bindings::new()), score);
    }

    /// What each rule gives in the last of some rounds.
    fn last_round(&self, depth: usize) -> Vec<Scores<Fact>> {
        let round = |facts: &Scores<Fact>| {
            self.rules.iter().map(|(rule, score)| apply(rule, *score, facts)).collect::<Vec<_>>()
        };
        let mut facts = self.facts.clone();
        for _ in 1..depth {
            round(&facts)
                .into_iter()
                .flatten()
                .for_each(|(fact, score)| raise(&mut facts, fact, score));
        }
        round(&facts)
    }

    /// Each new fact's clause, with the score of each rule that gives it, best first.
    pub fn infer(&self, depth: usize) -> BTreeMap<String, Vec<f64>> {
        let mut hits = gather(self.last_round(depth), |fact| vec![fact.clause()]);
        self.facts.keys().for_each(|fact| _ = hits.remove(&fact.clause()));
        hits
    }

    /// The same for the words that answer a pattern. A stored fact counts as one more rule.
    pub fn ask(
        &self,
        pattern: &Pattern<'_>,
        depth: usize,
        only_new: bool,
    ) -> BTreeMap<Vec<String>, Vec<f64>> {
        let answers = |fact: &Fact| {
            let fits = fact.fits(pattern, &Bindings::new()).into_iter();
            fits.map(|(bindings, _)| bindings.into_values().collect()).collect::<Vec<Vec<String>>>()
        };
        let mut hits = gather([self.last_round(depth), vec![self.facts.clone()]].concat(), answers);
        self.facts
            .keys()
            .filter(|_| only_new)
            .flat_map(answers)
            .for_each(|answer| _ = hits.remove(&answer));
        hits
    }

    /// How often a word stands in the facts.
    pub fn frequency(&self, word: &str) -> usize {
        self.facts.keys().flat_map(|fact| &fact.arguments).filter(|(_, own)| own == word).count()
    }
}

fn gather<K: Ord>(
    by_rule: Vec<Scores<Fact>>,
    keys: impl Fn(&Fact) -> Vec<K>,
) -> BTreeMap<K, Vec<f64>> {
    let mut hits = BTreeMap::<K, Vec<f64>>::new();
    for derived in by_rule {
        let mut best = Scores::new();
        for (fact, score) in derived {
            keys(&fact).into_iter().for_each(|key| raise(&mut best, key, score));
        }
        best.into_iter().for_each(|(key, score)| hits.entry(key).or_default().push(score));
    }
    hits.values_mut().for_each(|scores| scores.sort_by(|a, b| b.total_cmp(a)));
    hits
}
