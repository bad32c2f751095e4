//! A store and its queries.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Roles by their position here, which is their printed order.
pub const ROLES: [&str; 6] = ["subj", "obj", "at", "to", "unheard", "unsung"];
/// The later roles stand only in clauses, so no store knows them.
pub const STORED_ROLES: usize = 4;
pub const LAYERS: [&str; 4] = ["order1", "order2", "order3", "fixed"];
pub const IMPORTED: usize = 3;

/// The fields stand in the order in which ties compare them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    pub head: String,
    pub negated: bool,
    pub constants: BTreeSet<(usize, String)>,
    pub variables: BTreeSet<(usize, usize)>,
    pub excluded: BTreeSet<usize>,
    pub carries: bool,
}

pub type Rule = (Pattern, Pattern);
pub type Counts = BTreeMap<Rule, u64>;

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |variable: usize| {
            ["?x", "?y", "?z"]
                .get(variable)
                .map_or_else(|| format!("?v{}", variable + 1), ToString::to_string)
        };
        let variables = self.variables.iter().map(|&(role, it)| (role, name(it)));
        let arguments: BTreeSet<_> = variables.chain(self.constants.iter().cloned()).collect();
        let arguments = arguments.iter().map(|(role, term)| format!("{}={term}", ROLES[*role]));
        let arguments: Vec<_> = arguments.chain(self.marks()).collect();
        write!(out, "{}{}", if self.negated { "not " } else { "" }, self.head)?;
        if arguments.is_empty() { Ok(()) } else { write!(out, "({})", arguments.join(", ")) }
    }
}

impl Pattern {
    pub fn marks(&self) -> Vec<String> {
        let excluded = self.excluded.iter().map(|&role| format!("!{}", ROLES[role]));
        excluded.chain(self.carries.then(|| "...".to_owned())).collect()
    }

    pub fn has_role(&self, role: usize) -> bool {
        self.constants.iter().any(|&(own, _)| own == role)
            || self.variables.iter().any(|&(own, _)| own == role)
    }

    /// The variables in the order in which they are first printed.
    pub fn names(&self) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        self.variables.iter().map(|it| it.1).filter(|&it| seen.insert(it)).collect()
    }

    pub fn renamed(&self, from: &[usize], to: &[usize]) -> Pattern {
        let rename = |old| to[from.iter().position(|&it| it == old).unwrap()];
        Pattern {
            variables: self.variables.iter().map(|&(role, it)| (role, rename(it))).collect(),
            ..self.clone()
        }
    }

    pub fn normal(&self) -> Pattern {
        self.renamed(&self.names(), &Vec::from_iter(0..self.variables.len()))
    }

    pub fn arity(&self) -> usize {
        self.constants.len() + self.variables.len()
    }

    fn group(&self) -> Pattern {
        Pattern {
            head: self.head.clone(),
            negated: self.negated,
            constants: self.constants.clone(),
            ..Pattern::default()
        }
    }

    /// Every binding under which this pattern matches a clause, in the order of their words.
    fn bindings(&self, clause: &Pattern) -> BTreeSet<BTreeMap<usize, String>> {
        if (&self.head, self.negated) != (&clause.head, clause.negated)
            || !self.constants.is_subset(&clause.constants)
        {
            return BTreeSet::new();
        }
        self.variables.iter().fold(
            BTreeSet::from([BTreeMap::new()]),
            |partial, &(role, variable)| {
                let words =
                    || clause.constants.difference(&self.constants).filter(move |it| it.0 == role);
                let extended = partial.iter().flat_map(|binding| {
                    words().filter_map(move |(_, word)| {
                        let mut binding: BTreeMap<_, _> = binding.clone();
                        (binding.entry(variable).or_insert(word.clone()) == word).then_some(binding)
                    })
                });
                extended.collect()
            },
        )
    }

    fn filled(&self, binding: &BTreeMap<usize, String>) -> Pattern {
        let mut filled = Pattern { excluded: BTreeSet::new(), carries: false, ..self.clone() };
        filled.variables.retain(|(_, it)| !binding.contains_key(it));
        filled.constants.extend(
            self.variables.iter().filter_map(|(role, it)| Some((*role, binding.get(it)?.clone()))),
        );
        filled.normal()
    }
}

/// What a rule makes of a clause, for each binding in turn.
pub fn apply(rule: &Rule, clause: &Pattern, ask: &Ask) -> Vec<Pattern> {
    let (matched, produced) = if ask.reverse { (&rule.1, &rule.0) } else { (&rule.0, &rule.1) };
    let conclude = |binding: BTreeMap<usize, String>| {
        let left_over = &clause.constants - &matched.filled(&binding).constants;
        let can_carry = |&&(role, _): &&(usize, String)| {
            let is_taken = rule.1.has_role(role)
                || (ask.reverse && (rule.0.has_role(role) || rule.0.excluded.contains(&role)));
            rule.0.carries && !is_taken
        };
        let carried: BTreeSet<_> = left_over.iter().filter(can_carry).cloned().collect();
        let must_lose_nothing = ask.reverse
            || clause.negated
            || if rule.0.carries { produced.negated } else { matched.arity() == 0 };
        let holds = (left_over.is_empty() || !ask.exact)
            && (carried == left_over || !must_lose_nothing)
            && matched.excluded.iter().all(|&role| !clause.has_role(role));
        let mut conclusion = produced.filled(&binding);
        conclusion.constants.extend(carried);
        holds.then_some(conclusion)
    };
    matched.bindings(clause).into_iter().filter_map(conclude).collect()
}

pub fn compose(first: &Rule, second: &Rule) -> Option<Rule> {
    let all_linked = second.0.names().len() == second.1.names().len();
    if first.1.normal() != second.0 || !all_linked || !first.0.marks().is_empty() {
        return None;
    }
    let consequent = second.1.renamed(&second.0.names(), &first.1.names());
    let is_trivial = Pattern { negated: first.0.negated, ..consequent.clone() } == first.0;
    (!is_trivial).then(|| (first.0.clone(), consequent))
}

#[derive(Clone, Debug, Default)]
pub struct Ask {
    pub top: usize,
    pub min_score: f64,
    pub min_count: u64,
    pub exact: bool,
    pub reverse: bool,
    pub interpolate: bool,
    /// Positions and weights; empty for the store's own.
    pub layers: Vec<(usize, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scored {
    pub score: f64,
    pub rule: Rule,
    pub layer: usize,
    pub count: u64,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub counts: Counts,
    pub blocked: BTreeSet<Rule>,
    /// Scores, in hundredths.
    pub imported: Counts,
    pub prior: f64,
    pub prune_below: u64,
    pub weights: [f64; 3],
    pub order: usize,
    pub min_count: u64,
}

impl Default for Model {
    fn default() -> Self {
        Model {
            counts: Counts::new(),
            blocked: BTreeSet::new(),
            imported: Counts::new(),
            prior: 5.0,
            prune_below: 0,
            weights: [1.0, 0.5, 0.25],
            order: 1,
            min_count: 2,
        }
    }
}

impl Model {
    /// False, with nothing changed, if a count would go below zero.
    pub fn add(&mut self, rules: &[(Rule, u64)], sign: i64) -> bool {
        let mut counts = self.counts.clone();
        for (rule, count) in rules {
            let held = counts.entry(rule.clone()).or_default();
            let Some(sum) = held.checked_add_signed(sign * *count as i64) else { return false };
            *held = sum;
        }
        counts.retain(|_, count| *count > 0);
        self.counts = counts;
        true
    }

    pub fn is_pruned(&self, rule: &Rule, count: u64) -> bool {
        rule.1.names().len() == 1 && count < self.prune_below
    }

    pub fn visible(&self) -> Counts {
        let mut visible = self.counts.clone();
        visible.retain(|rule, count| !self.is_pruned(rule, *count) && !self.blocked.contains(rule));
        visible
    }

    /// The visible rules of each layer.
    pub fn layers(&self) -> Vec<Counts> {
        let mut layers = vec![self.visible()];
        let mut seconds: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (rule, count) in self.visible().into_iter().filter(|it| it.1 >= self.min_count) {
            seconds.entry(rule.0.clone()).or_default().push((rule, count));
        }
        while layers.len() < self.order {
            let mut next = Counts::new();
            for (first, &a) in layers[layers.len() - 1].iter().filter(|it| *it.1 >= self.min_count)
            {
                for (second, b) in seconds.get(&first.1.normal()).into_iter().flatten() {
                    if let Some(rule) =
                        compose(first, second).filter(|it| !self.blocked.contains(it))
                    {
                        let best = next.entry(rule).or_default();
                        *best = a.min(*b).max(*best);
                    }
                }
            }
            layers.push(next);
        }
        layers
    }

    /// Every visible rule, with its score before any weight.
    pub fn scored(&self) -> Vec<Scored> {
        let mut scored = Vec::new();
        for (layer, counts) in self.layers().into_iter().enumerate() {
            let mut totals = BTreeMap::new();
            counts
                .iter()
                .for_each(|(rule, count)| *totals.entry(rule.0.group()).or_insert(0) += count);
            scored.extend(counts.into_iter().map(|(rule, count)| {
                let total = totals[&rule.0.group()];
                Scored {
                    score: count as f64 / (total as f64 + self.prior),
                    rule,
                    layer,
                    count,
                    total,
                }
            }));
        }
        let imported = self.imported.iter().filter(|it| !self.blocked.contains(it.0));
        scored.extend(imported.map(|(rule, &score)| Scored {
            score: score as f64 / 100.0,
            rule: rule.clone(),
            layer: IMPORTED,
            count: 0,
            total: 0,
        }));
        scored
    }

    /// The rules of some layers, weighted, best first.
    pub fn ranked<'a>(
        scored: impl Iterator<Item = &'a Scored>,
        layers: &[(usize, f64)],
    ) -> Vec<Scored> {
        let weighted = scored.filter_map(|it| {
            let (_, weight) = layers.iter().find(|layer| layer.0 == it.layer)?;
            Some(Scored { score: weight * it.score, ..it.clone() })
        });
        let mut ranked: Vec<_> = weighted.collect();
        ranked.sort_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| (&a.rule, a.layer).cmp(&(&b.rule, b.layer)))
        });
        ranked
    }

    pub fn all_layers(&self) -> Vec<(usize, f64)> {
        self.weights
            .into_iter()
            .enumerate()
            .take(self.order)
            .chain((!self.imported.is_empty()).then_some((IMPORTED, 1.0)))
            .collect()
    }

    /// `scored` is what [`Model::scored`] gave.
    pub fn query(&self, scored: &[Scored], clause: &Pattern, ask: &Ask) -> Vec<(Pattern, Scored)> {
        let mut layers = if ask.layers.is_empty() { self.all_layers() } else { ask.layers.clone() };
        layers.retain(|it| it.1 > 0.0);
        let relevant = scored.iter().filter(|it| {
            (it.count >= ask.min_count || it.layer == IMPORTED)
                && [&it.rule.0, &it.rule.1][usize::from(ask.reverse)].head == clause.head
        });
        let mut found: Vec<(Pattern, Scored, [f64; 4])> = Vec::new();
        for rule in Self::ranked(relevant, &layers) {
            for conclusion in apply(&rule.rule, clause, ask) {
                if found.iter().all(|it| it.0 != conclusion) {
                    found.push((conclusion.clone(), rule.clone(), [0.0; 4]));
                }
                let best =
                    &mut found.iter_mut().find(|it| it.0 == conclusion).unwrap().2[rule.layer];
                *best = best.max(rule.score);
            }
        }
        if ask.interpolate {
            let weights: f64 = layers.iter().map(|it| it.1).sum();
            found
                .iter_mut()
                .for_each(|(_, rule, best)| rule.score = best.iter().sum::<f64>() / weights);
            found.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        }
        let kept =
            found.into_iter().filter(|it| it.1.score >= ask.min_score).map(|it| (it.0, it.1));
        kept.take(if ask.top == 0 { usize::MAX } else { ask.top }).collect()
    }

    /// What `dump` gives for each layer, as sorted lines without the header.
    pub fn dumps(&self) -> Vec<Vec<String>> {
        let mut layers = self.layers();
        layers[0] = self.counts.clone();
        let lines = |counts: Counts| {
            counts.iter().map(|(rule, count)| line(rule, *count)).collect::<BTreeSet<_>>()
        };
        let scores = self.imported.iter().map(|(rule, &score)| line(rule, score as f64 / 100.0));
        let imported = Some(scores.collect::<BTreeSet<_>>()).filter(|lines| !lines.is_empty());
        layers.into_iter().map(lines).chain(imported).map(Vec::from_iter).collect()
    }
}

pub fn line(rule: &Rule, count: impl fmt::Display) -> String {
    format!("{}\t{}\t{count}", rule.0, rule.1)
}
