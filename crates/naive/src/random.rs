//! Random rules, clauses and changes, over so few words that everything collides.

use fastrand::Rng;
use proptest::test_runner::{Config, RngSeed};

use crate::model::{Ask, Model, Pattern, ROLES, Rule, STORED_ROLES};

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |it| it.parse().unwrap());
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

pub struct Random {
    pub rng: Rng,
    heads: usize,
    roles: usize,
    /// How often a role gets a constant, in 100.
    constants: u8,
    /// How often a rule gets each kind of mark, in 100.
    marks: u8,
}

/// A change to a store.
#[derive(Clone, Debug)]
pub enum Change {
    Load(Vec<(Rule, u64)>),
    Subtract(Vec<(Rule, u64)>),
    Block {
        rules: Vec<Rule>,
        undo: bool,
    },
    /// With scores in hundredths. No rules at all drop the layer.
    Import(Vec<(Rule, u64)>),
    Set(String, String),
    Join {
        order: usize,
        min_count: u64,
    },
    Compact {
        drop_pruned: bool,
    },
}

impl Random {
    /// Some seeds give rules that chain, and others rules with many constants.
    pub fn new(seed: u64) -> Random {
        let mut rng = Rng::with_seed(seed);
        Random {
            heads: rng.usize(2..=5),
            roles: rng.usize(2..=STORED_ROLES),
            marks: rng.choice([0, 10, 40]).unwrap(),
            constants: rng.choice([3, 10, 35]).unwrap(),
            rng,
        }
    }

    fn pattern(&mut self, constants: u8, variables: &[usize]) -> Pattern {
        let rng = &mut self.rng;
        let head =
            ["a", "b", "long head 1", "long head 0", "é"][rng.usize(..self.heads)].to_owned();
        let mut pattern = Pattern { head, negated: rng.u8(..8) == 0, ..Pattern::default() };
        for role in 0..self.roles {
            while rng.u8(..100) < constants {
                pattern.constants.insert((role, rng.choice(["p", "q", "r"]).unwrap().to_owned()));
            }
            if !variables.is_empty() && rng.u8(..100) < [80, 50, 25, 25][role] {
                pattern.variables.insert((role, variables[rng.usize(..variables.len())]));
            }
        }
        pattern
    }

    pub fn rule(&mut self) -> Rule {
        let mut antecedent = self.pattern(self.constants, &[0, 1, 2, 3]).normal();
        let mut consequent = self.pattern(self.constants, &antecedent.names());
        let mut is_marked = || self.rng.u8(..100) < self.marks;
        (antecedent.carries, consequent.carries) = [is_marked(); 2].into();
        antecedent.excluded =
            (0..self.roles).filter(|&role| !antecedent.has_role(role) && is_marked()).collect();
        (antecedent, consequent)
    }

    pub fn rules(&mut self, most: usize) -> Vec<(Rule, u64)> {
        (0..self.rng.usize(1..=most))
            .map(|_| (self.rule(), self.rng.choice([0, 1, 1, 1, 2, 2, 3, 5, 200]).unwrap()))
            .collect()
    }

    /// Often one that a rule of the model matches.
    pub fn clause(&mut self, model: &Model) -> Pattern {
        let Some((rule, _)) = self.rng.choice(&model.counts).filter(|_| self.rng.bool()) else {
            return self.pattern(50, &[]);
        };
        let side = [&rule.0, &rule.1][self.rng.usize(..2)].clone();
        let mut clause = Pattern { excluded: [].into(), carries: false, ..side };
        let words: Vec<_> =
            (0..4).map(|_| self.rng.choice(["p", "q", "unknown", "unseen"]).unwrap()).collect();
        let filled = std::mem::take(&mut clause.variables)
            .into_iter()
            .map(|(role, it)| (role, words[it].to_owned()));
        clause.constants.extend(filled);
        clause.constants.extend(self.pattern(10, &[]).constants);
        let unstored = (STORED_ROLES..ROLES.len()).filter(|_| self.rng.u8(..8) == 0);
        clause.constants.extend(unstored.map(|role| (role, words[0].to_owned())));
        clause
    }

    pub fn ask(&mut self, model: &Model) -> Ask {
        let rng = &mut self.rng;
        let layers = model.all_layers().into_iter().filter_map(|(layer, _)| {
            Some(layer).zip(rng.choice([None, Some(0.0), Some(0.3), Some(1.0)])?)
        });
        Ask {
            layers: Some(layers.collect()).filter(|_| rng.u8(..4) == 0).unwrap_or_default(),
            top: rng.choice([0, 0, 1, 3, 10]).unwrap(),
            min_score: rng.choice([0.0, 0.0, 0.0, 0.05]).unwrap(),
            min_count: rng.choice([0, 0, 0, 2, 4]).unwrap(),
            exact: rng.u8(..5) == 0,
            reverse: rng.u8(..3) == 0,
            interpolate: rng.u8(..4) == 0,
        }
    }

    pub fn change(&mut self, model: &Model) -> Change {
        let rng = &mut self.rng;
        let set =
            |key: &str, value: Option<&str>| Change::Set(key.to_owned(), value.unwrap().to_owned());
        match rng.u8(..27) {
            _ if model.counts.is_empty() => Change::Load(self.rules(150)),
            0..8 => Change::Load(self.rules(8)),
            8..13 => {
                let mut taken = rng.choose_multiple(model.counts.clone(), 5);
                taken.iter_mut().for_each(|(_, count)| *count = rng.choice([1, *count]).unwrap());
                // Now and then more than there is.
                taken.extend((rng.u8(..6) == 0).then(|| (self.rule(), 2)));
                Change::Subtract(taken)
            }
            13 => set("prior", rng.choice(["0", "0.5", "5"])),
            14 => set("prune-below", rng.choice(["0", "2", "3"])),
            15 => set(
                rng.choice(["weight.order1", "weight.order2"]).unwrap(),
                rng.choice(["0", "0.5", "1"]),
            ),
            20..23 => {
                let known = model
                    .layers()
                    .into_iter()
                    .flat_map(|layer| rng.choose_multiple(layer.into_keys(), 6));
                let mut rules: Vec<_> = known.collect();
                rules.extend(rng.choose_multiple(model.imported.keys().cloned(), 6));
                rules.push(self.rule());
                Change::Block { rules, undo: false }
            }
            23 => {
                Change::Block { rules: rng.choose_multiple(model.blocked.clone(), 9), undo: true }
            }
            24 if !model.imported.is_empty() => Change::Import(Vec::new()),
            24..27 => {
                let mut rules = rng.choose_multiple(model.counts.clone(), 20);
                rules.extend(self.rules(60));
                Change::Import(
                    rules.into_iter().map(|(rule, _)| (rule, self.rng.u64(1..=100))).collect(),
                )
            }
            16 => Change::Compact { drop_pruned: rng.bool() },
            _ => {
                Change::Join { order: rng.choice([1, 2, 3, 3]).unwrap(), min_count: rng.u64(1..=3) }
            }
        }
    }

    /// One of the many spellings of a rule, as a line of TSV.
    pub fn spell(&mut self, rule: &Rule, count: impl std::fmt::Display) -> String {
        let mut names = ["?x", "?B", "?some name", "?v4"];
        self.rng.shuffle(&mut names);
        let [antecedent, consequent] = [&rule.0, &rule.1].map(|pattern| {
            let variables = pattern
                .variables
                .iter()
                .map(|&(role, it)| format!("{}={}", ROLES[role], names[it]));
            let constants =
                pattern.constants.iter().map(|(role, word)| format!(" {} = {word} ", ROLES[*role]));
            let mut arguments: Vec<_> = variables.chain(constants).chain(pattern.marks()).collect();
            arguments.extend(self.rng.choice(arguments.clone()).filter(|_| self.rng.bool()));
            self.rng.shuffle(&mut arguments);
            let text = format!(
                "{}{}({})",
                if pattern.negated { "not  " } else { "" },
                pattern.head,
                arguments.join(",")
            );
            if self.rng.bool() { text.to_uppercase().replace('É', "E\u{301}") } else { text }
        });
        format!("{antecedent}\t{consequent}\t{count}\n")
    }
}

impl Change {
    /// False if the store must refuse.
    pub fn apply(&self, model: &mut Model) -> bool {
        match self {
            Change::Load(rules) => return model.add(rules, 1),
            Change::Subtract(rules) => return model.add(rules, -1),
            Change::Set(key, value) => match key.as_str() {
                "prior" => model.prior = value.parse().unwrap(),
                "prune-below" => model.prune_below = value.parse().unwrap(),
                weight => {
                    model.weights[usize::from(weight.ends_with('2'))] = value.parse().unwrap()
                }
            },
            &Change::Join { order, min_count } => {
                (model.order, model.min_count) = (order, min_count)
            }
            Change::Import(rules) => {
                model.imported.clear();
                for (rule, score) in rules {
                    let best = model.imported.entry(rule.clone()).or_default();
                    *best = *score.max(best);
                }
            }
            Change::Block { rules, undo: false } => model.blocked.extend(rules.clone()),
            Change::Block { rules, undo: true } => model.blocked.retain(|it| !rules.contains(it)),
            Change::Compact { drop_pruned: true } => {
                let before = model.clone();
                model.counts.retain(|rule, count| {
                    !before.is_pruned(rule, *count) || before.blocked.contains(rule)
                });
            }
            Change::Compact { drop_pruned: false } => {}
        }
        true
    }
}
