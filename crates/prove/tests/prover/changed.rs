//! A sentence follows from itself, and not once one thing in it is changed.

use entaildb_prove::Entailment;
use fastrand::Rng;

use crate::support::assert_each;

const FRAMES: [&str; 10] = [
    "{name} {verb} {number} {thing} in {place} on {day}.",
    "The {job} from {place} {verb} the {thing} for {money}.",
    "{name}, a {job}, {verb} the {thing} and the {thing}.",
    "After the {job} {verb} the {thing}, {name} walked {number} {unit}.",
    "{name} {helper} turned {particle} the {thing} that the {job} {verb}.",
    "The price of the {thing} fell from {money} to {money} in {year}.",
    "The {job} told {name} that the {job} {verb} the {thing}.",
    "{name} sat down and {verb} {number} {quality} {thing}.",
    "The {job} of {name} {verb} the {thing} before {name} left {place}.",
    "In {year}, the {quality} {thing} were moved from {place} to {place}.",
];

const FILLERS: [(&str, &str); 13] = [
    ("name", "Anna|Boris|Carla Diaz|Carla Meyer"),
    ("verb", "painted|cleaned|counted|ordered"),
    ("number", "two|12|21|1,200"),
    ("thing", "lamps|engines|boats|chairs"),
    ("place", "York|New York|Mexico|New Mexico"),
    ("day", "Monday|Friday|3 May|4 May"),
    ("job", "baker|pilot|nurse|lawyer"),
    ("money", "$5 million|$5 billion|€5 million|$9"),
    ("unit", "miles|metres|kilometres"),
    ("helper", "has|will have"),
    ("particle", "on|off|down|over"),
    ("quality", "red|wooden|broken"),
    ("year", "1998|1989|2020"),
];

const DOUBTS: [&str; 6] = [
    "Reportedly, {}.",
    "Perhaps {}.",
    "It is not true that {}.",
    "A witness claims that {}.",
    "It is unclear whether {}.",
    "{}, or so the story goes.",
];

fn fillers(kind: &str) -> Vec<&'static str> {
    FILLERS.iter().find(|(name, _)| *name == kind).unwrap().1.split('|').collect()
}

/// A sentence, and the same with each one thing changed. No filler stands in it twice.
fn variants(frame: &str, rng: &mut Rng) -> (String, Vec<String>) {
    let kinds: Vec<_> = frame.split(['{', '}']).collect();
    let (mut words, slots) = (kinds.clone(), (1..kinds.len()).step_by(2));
    let mut unused = |at: usize, words: &[&str]| {
        let left = fillers(kinds[at]).into_iter().filter(|filler| !words.contains(filler));
        rng.choice(left.collect::<Vec<_>>()).unwrap()
    };
    for at in slots.clone() {
        words[at] = unused(at, &words);
    }
    let mut changed = Vec::new();
    for at in slots.clone() {
        let mut replaced = words.clone();
        replaced[at] = unused(at, &words);
        changed.push(replaced.concat());
        // Two conjuncts say the same in either order.
        let swaps = slots.clone().filter(|&other| other > at && kinds[other] == kinds[at]);
        for other in swaps.filter(|_| kinds[at + 1] != " and the ") {
            let mut swapped = words.clone();
            swapped.swap(at, other);
            changed.push(swapped.concat());
        }
    }
    (words.concat(), changed)
}

#[test]
fn a_sentence_follows_from_itself_until_one_thing_changes() {
    let (mut rng, mut same, mut different) = (Rng::with_seed(1), Vec::new(), Vec::new());
    for frame in FRAMES.repeat(6) {
        let (sentence, changed) = variants(frame, &mut rng);
        same.push([format!("Rain fell. {sentence}"), sentence.clone()]);
        different.extend(changed.into_iter().map(|changed| [sentence.clone(), changed]));
        let doubted = rng.choice(DOUBTS).unwrap().replace("{}", sentence.trim_end_matches('.'));
        different.push([doubted, sentence]);
    }
    for (pairs, follows) in [(same, true), (different, false)] {
        let pairs: Vec<_> = pairs.iter().map(|[text, claim]| [&text[..], &claim[..]]).collect();
        assert_each(&pairs, |answer| (answer == Entailment::Entailment) == follows);
    }
}
