//! Quantifiers, against counting in small worlds.

use entaildb_language::Tree;
use entaildb_naive::trees::conllu;
use entaildb_prove::Entailment::{Contradiction, Entailment as Follows, Unknown};
use entaildb_prove::Recognizer;
use fastrand::Rng;

use crate::support::{lexicon, parser};

/// "Q [brown] dogs|animals [do not] bark [loudly]".
#[derive(Clone, Copy, Debug, PartialEq)]
struct Claim {
    quantifier: &'static str,
    /// Whether it is about brown ones, about dogs, and about loud barking.
    narrow: [bool; 3],
    negated: bool,
}

/// Of each creature: whether it is brown, is a dog, barks loudly, and barks.
type World = Vec<[bool; 4]>;

impl Claim {
    /// A plain number is exact or a least one, and an answer must be right on one of the two readings.
    fn holds(self, world: &World, is_exact: bool) -> bool {
        let all: Vec<_> =
            world.iter().filter(|it| (0..2).all(|at| it[at] || !self.narrow[at])).collect();
        let some =
            all.iter().filter(|it| it[if self.narrow[2] { 2 } else { 3 }] != self.negated).count();
        match self.quantifier {
            "all" => some == all.len(),
            "most" => 2 * some > all.len(),
            "some" => some > 0,
            "no" => some == 0,
            "two" if !is_exact => some >= 2,
            "more than two" => some > 2,
            "at most two" => some <= 2,
            _ => some == 2,
        }
    }

    fn tree(self) -> Vec<Tree> {
        let noun = self.quantifier.split(' ').count() + usize::from(self.narrow[0]) + 1;
        let verb = noun + if self.negated { 3 } else { 1 };
        let mut words: Vec<_> =
            self.quantifier.split(' ').map(|it| format!("{it}/DET/{noun}/det")).collect();
        words.extend(self.narrow[0].then(|| format!("brown/ADJ/{noun}/amod")));
        words.push(format!(
            "{}/NOUN/{verb}/nsubj/Number=Plur",
            if self.narrow[1] { "dog" } else { "animal" }
        ));
        words.extend(self.negated.then(|| format!("do/AUX/{verb}/aux not/PART/{verb}/advmod")));
        words.push("bark/VERB/0/root".into());
        words.extend(self.narrow[2].then(|| format!("loudly/ADV/{verb}/advmod")));
        parser().read(&conllu(&words.join(" "))).unwrap()
    }
}

#[test]
fn quantifiers_agree_with_counting_in_small_worlds() {
    let (index, mut rng) = (lexicon(), Rng::with_seed(1));
    let recognizer = Recognizer::new(&index);
    let worlds: Vec<World> = (0..3000)
        .map(|_| {
            let creatures = (0..rng.usize(1..8)).map(|at| {
                let barks = rng.u8(..3);
                // To speak of brown dogs is to take it that there is one.
                [at == 0 || rng.bool(), at == 0 || rng.bool(), barks > 1, barks > 0]
            });
            creatures.collect()
        })
        .collect();
    let mut claims = Vec::new();
    for quantifier in
        ["all", "most", "some", "no", "two", "more than two", "at most two", "exactly two"]
    {
        for bits in 0..if ["all", "some", "no"].contains(&quantifier) { 16 } else { 8 } {
            let claim =
                Claim { quantifier, narrow: [1, 2, 4].map(|it| bits & it > 0), negated: bits >= 8 };
            claims.push((
                claim,
                claim.tree(),
                [false, true].map(|is_exact| {
                    worlds.iter().map(|world| claim.holds(world, is_exact)).collect::<Vec<_>>()
                }),
            ));
        }
    }
    for (text, text_tree, in_text) in &claims {
        for (hypothesis, tree, in_hypothesis) in &claims {
            let can_be = |so: bool| {
                in_text.iter().zip(in_hypothesis).all(|(text, hypothesis)| {
                    text.iter().zip(hypothesis).any(|truths| truths == (&true, &so))
                })
            };
            let needs_exact =
                in_text[0].iter().zip(&in_hypothesis[0]).any(|truths| truths == (&true, &false));
            let answer = recognizer.prove(text_tree, tree).unwrap().answer;
            let is_right = match answer {
                Follows => !can_be(false),
                Contradiction => !can_be(true),
                Unknown => {
                    needs_exact
                        || (text.quantifier, text.negated)
                            != (hypothesis.quantifier, hypothesis.negated)
                }
            };
            assert!(is_right, "{answer:?} from {text:?} to {hypothesis:?}");
        }
    }
}
