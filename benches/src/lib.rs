//! The seeded workload that every benchmark uses, shaped like rules mined from real text.

use std::fmt::Write;

use fastrand::Rng;

/// In printed order, so that the generated notation is canonical and a peer needs no parser.
const ROLES: [(&str, f64); 20] = [
    ("subj", 55.0),
    ("obj", 22.0),
    ("iobj", 1.0),
    ("about", 0.6),
    ("after", 0.4),
    ("against", 0.3),
    ("as", 0.6),
    ("at", 1.2),
    ("before", 0.4),
    ("by", 0.9),
    ("comp", 1.5),
    ("for", 1.5),
    ("from", 1.2),
    ("in", 3.5),
    ("into", 0.6),
    ("mod", 1.5),
    ("of", 1.3),
    ("on", 1.5),
    ("to", 3.0),
    ("with", 2.0),
];

/// What the words look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Heads such as `v123` and constants such as `w4567`.
    Usual,
    /// The same rules, spelled in Cyrillic with a capital first.
    Cyrillic,
    /// The same rules, spelled in kana and kanji.
    Japanese,
    /// Pairs of words with no arguments.
    Pairs,
    /// Every antecedent has one head and no constants.
    Hub,
    /// The same rules in words of several syllables, which share starts and endings as real ones do.
    Syllables,
}

/// Draws positions in proportion to their weights.
struct Weighted(Vec<f64>);

impl Weighted {
    fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        let sums = weights.into_iter().scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        Weighted(sums.collect())
    }

    fn zipf(size: u32, offset: f64) -> Self {
        Self::new((0..size).map(|rank| 1.0 / (f64::from(rank) + offset)))
    }

    fn draw(&self, rng: &mut Rng) -> usize {
        let point = rng.f64() * self.0[self.0.len() - 1];
        self.0.partition_point(|&sum| sum < point)
    }
}

/// Makes rules and queries.
pub struct Generator {
    rng: Rng,
    shape: Shape,
    heads: Weighted,
    words: Weighted,
    roles: Weighted,
    constants: Weighted,
    links: Weighted,
    arities: Weighted,
}

impl Generator {
    /// The same seed gives the same output.
    pub fn new(seed: u64, shape: Shape) -> Self {
        Generator {
            rng: Rng::with_seed(seed),
            shape,
            heads: Weighted::zipf(30_000, 10.0),
            words: Weighted::zipf(300_000, 3.0),
            roles: Weighted::new(ROLES.map(|(_, weight)| weight)),
            constants: Weighted::new([33.0, 50.0, 15.0, 2.0]),
            links: Weighted::new([0.0, 85.0, 14.0, 1.0]),
            arities: Weighted::new([0.0, 30.0, 42.0, 20.0, 5.0, 2.0, 1.0]),
        }
    }

    /// Appends a line of TSV.
    pub fn rule(&mut self, out: &mut String) {
        let mut links: Vec<_> =
            ["?x", "?y", "?z"].into_iter().take(self.links.draw(&mut self.rng)).collect();
        for is_antecedent in [true, false] {
            if self.shape == Shape::Hub && is_antecedent {
                out.push_str("hub(subj=?x)");
                links = vec!["?x"];
            } else {
                let constants = self.constants.draw(&mut self.rng);
                self.pattern(out, &links, constants);
            }
            self.rng.shuffle(&mut links);
            out.push('\t');
        }
        // One count in ten is above 1, with a power-law tail.
        let count = if self.rng.u8(..10) == 0 {
            1 + (1.0 - self.rng.f64()).powf(-1.0 / 0.9).min(1e6) as u64
        } else {
            1
        };
        _ = writeln!(out, "{count}");
    }

    /// Appends a clause with this many arguments, or else a typical number.
    pub fn query(&mut self, out: &mut String, arguments: Option<usize>) {
        let arguments = arguments.unwrap_or_else(|| self.arities.draw(&mut self.rng));
        if self.shape == Shape::Hub {
            out.push_str("hub(subj=someone)");
        } else {
            self.pattern(out, &[], arguments);
        }
        out.push('\n');
    }

    fn pattern(&mut self, out: &mut String, variables: &[&str], constants: usize) {
        if self.shape == Shape::Pairs {
            return self.word(out, 'w');
        }
        if self.rng.u8(..100) < 6 {
            out.push_str("not ");
        }
        self.word(out, 'v');
        let mut roles = Vec::new();
        while roles.len() < (variables.len() + constants).min(ROLES.len()) {
            let role = self.roles.draw(&mut self.rng);
            if roles.iter().all(|&(taken, _)| taken != role) {
                roles.push((role, roles.len() < variables.len()));
            }
        }
        roles.sort_unstable();
        let mut variables = variables.iter();
        for (position, (role, is_variable)) in roles.into_iter().enumerate() {
            _ = write!(out, "{}{}=", if position == 0 { "(" } else { ", " }, ROLES[role].0);
            match is_variable.then(|| variables.next()).flatten() {
                Some(variable) => out.push_str(variable),
                None => self.word(out, 'w'),
            }
        }
        out.push(')');
    }

    fn word(&mut self, out: &mut String, kind: char) {
        let rank = if kind == 'v' { &self.heads } else { &self.words }.draw(&mut self.rng);
        let (start, digits) = match self.shape {
            Shape::Cyrillic => ("Сл", ['а', 'б', 'в', 'г', 'д', 'е', 'ж', 'з', 'и', 'й']),
            Shape::Japanese => ("語", ['あ', 'が', 'さ', 'だ', 'な', '買', '売', '本', 'パ', 'ン']),
            Shape::Syllables => {
                const SYLLABLES: [&str; 12] =
                    ["con", "re", "ta", "ble", "in", "ter", "ma", "tion", "er", "pro", "di", "st"];
                let digits = std::iter::successors(Some(rank), |rest| {
                    Some(rest / SYLLABLES.len()).filter(|&rest| rest > 0)
                });
                return out.extend(
                    digits.map(|rest| SYLLABLES[rest % SYLLABLES.len()]).chain([if kind == 'v' {
                        "ize"
                    } else {
                        "y"
                    }]),
                );
            }
            _ => return out.push_str(&format!("{kind}{rank}")),
        };
        out.push_str(start);
        out.extend(rank.to_string().bytes().map(|digit| digits[usize::from(digit - b'0')]));
    }
}
