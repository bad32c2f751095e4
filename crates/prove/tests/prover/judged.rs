//! What is put to a judge, and what is kept from one. These judges are scripted, so that the logic
//! around the model is tested apart from the model.

use entaildb_prove::{Entailment, Judge, Odds, Proof, Recognizer};

use crate::support::{lexicon, parse, parser, split};

fn always(entailment: f64) -> Judge {
    Judge::new(move |pairs| {
        Ok(vec![Odds { entailment, contradiction: 1.0 - entailment }; pairs.len()])
    })
}

fn proofs(judge: Judge, table: &str) -> Vec<Proof> {
    let index = lexicon();
    let recognizer = Recognizer::new(&index).with_judge(Some(judge));
    let pairs = parser().parse_pairs(&split(table)).unwrap().into_iter().map(Result::unwrap);
    pairs.map(|pair| recognizer.prove(&pair.text, &pair.hypothesis).unwrap()).collect()
}

/// The answer, and each step that rests on the judge.
fn judged(proof: &Proof) -> String {
    let steps = proof.steps.iter().filter(|step| step.judged.is_some());
    let steps = steps
        .map(|step| format!("; {} => {}", step.from.as_ref().unwrap(), step.to.as_ref().unwrap()));
    format!("{:?}{}", proof.answer, steps.collect::<String>())
}

#[test]
fn a_judge_that_accepts_everything_still_overrules_no_logic() {
    let table = "The firm paid $12 million. | The firm spent $12 billion.
        Sales increased by 5%. | Sales increased to 5%.
        Anna Lee founded the firm. | Mary Cole started the firm.
        The office is in New Mexico. | The bureau is in Mexico.
        Acme acquired Zenith. | Zenith bought Acme.
        Acme sued Globex. | Globex sued Acme.
        Acme bought a stake in Zenith. | Acme bought Zenith.
        The firm sold 30% of its shares. | The firm sold its shares.
        The manager reportedly resigned. | The manager quit.
        The manager did not resign. | The manager quit.
        The manager may resign. | The manager quits.
        The firm plans to purchase a plant. | The firm obtained a plant.
        The minister denied that she took bribes. | The minister was corrupt.
        If it rains, Kim will leave. | Kim will depart.
        Some workers walked out. | All workers struck.
        She is the former mayor. | She runs the town as mayor.
        Kim gave up. | Kim gave in.
        Kim left. | Did Kim depart?";
    for (pair, proof) in split(table).iter().zip(proofs(always(1.0), table)) {
        assert_ne!(proof.answer, Entailment::Entailment, "{pair:?}");
    }
}

#[test]
fn a_phrase_is_asked_about_in_the_direction_that_its_place_needs() {
    let table = "Kim bought a sofa. | Kim bought furniture.
        Kim did not buy any furniture. | Kim did not buy any sofa.
        Every vehicle needs fuel. | Every truck needs fuel.
        Kim fined every man who did not own a truck. | Kim fined every man who did not own a vehicle.
        Exactly two guests ate a snack. | Exactly two guests ate a nibble.
        The poodle snored. | The dog slept.";
    let found: Vec<_> = proofs(always(1.0), table).iter().map(judged).collect();
    let expected = [
        "Entailment; Kim bought a sofa. => Kim bought furniture.",
        "Entailment; buy any sofa => buy any furniture",
        "Entailment; truck => vehicle",
        "Entailment; own a truck => own a vehicle",
        "Entailment; guests ate a snack => guests ate a nibble; guests ate a nibble => guests ate a snack",
        "Entailment",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_contradiction_needs_a_denial_of_what_the_judge_says_follows() {
    let knows_no_denial = Judge::new(|pairs| {
        let odds = |[_, claim]: &[&str; 2]| Odds {
            entailment: if claim.contains("not") { 0.0 } else { 0.9 },
            contradiction: 0.0,
        };
        Ok(pairs.iter().map(odds).collect())
    });
    let table = "The manager resigned. | The manager did not quit.
        The manager did not resign. | The manager quit.
        A manager resigned. | A manager did not quit.";
    let answers: Vec<_> = proofs(knows_no_denial, table).iter().map(|proof| proof.answer).collect();
    assert_eq!(
        answers,
        [Entailment::Contradiction, Entailment::Contradiction, Entailment::Unknown]
    );
    let [proof] = &proofs(always(0.0), "Kim bought a sofa. | Kim bought a lamp.")[..] else {
        panic!()
    };
    assert_eq!(
        (proof.answer, proof.obstacles.last().unwrap().as_str()),
        (Entailment::Unknown, "the judge gives it only 0.000")
    );
}

#[test]
fn of_a_long_text_the_judge_reads_the_nearest_sentences_and_the_proof_shows_which() {
    let text = "Snow fell on the hills. ".repeat(100) + "Kim bought a sofa.";
    let [proof] = &proofs(always(1.0), &format!("{text} | Kim bought furniture."))[..] else {
        panic!()
    };
    let read = proof.steps[0].from.as_ref().unwrap();
    assert!(read.ends_with("Kim bought a sofa.") && read.len() < text.len() / 2, "{read}");
}

#[test]
fn a_score_takes_nothing_from_the_judge_over_a_clash() {
    let index = lexicon();
    let recognizer = Recognizer::new(&index).with_judge(Some(always(0.9)));
    let score = |text, claim| recognizer.score_text(&parse(text), &parse(claim)).unwrap();
    let reworded = score("Kim bought a sofa.", "Kim bought furniture.");
    assert!(reworded.score >= 0.9 && reworded.judged == Some(0.9), "{reworded:?}");
    let other = score("Kim paid $12 million.", "Kim spent $12 billion.");
    assert_eq!((other.score, other.judged), (0.0, None));
}
