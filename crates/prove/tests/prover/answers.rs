//! What follows from ordinary sentences, and what does not. The answers are model-labelled.

use entaildb_language::Truth;
use entaildb_prove::Entailment::{Contradiction, Entailment as Follows, Unknown};
use entaildb_prove::Recognizer;

use crate::support::{assert_all, assert_none_follows, assert_one_way, lexicon, parse, proofs};

#[test]
fn the_recursive_inferers_examples_hold_one_way() {
    assert_one_way(
        "A blue car with four wheels. | A car.
        Kim owns a blue car with four wheels. | Kim owns a car.
        before 1970 | before 1980
        all cars | all blue cars
        some gray cars | some cars
        Kim left before 1970. | Kim left before 1980.
        Kim left after 1980. | Kim left after 1970.
        All cars are fast. | All blue cars are fast.
        Some gray cars are fast. | Some cars are fast.
        All dogs bark loudly. | All brown dogs bark loudly.
        All dogs bark. | All brown dogs bark.
        I saw an elephant in the garden. | There is an elephant in the garden.
        The old man kicked the bucket. | The old man died.",
    );
}

#[test]
fn implied_facts_and_the_store_bridge_other_wordings() {
    assert_one_way(
        "Kim, the mayor, sleeps. | The mayor sleeps.
        Kim managed to leave. | Kim left.
        I met a man who snores. | A man snores.
        Kim came home. She slept. | Kim slept.
        A man is wearing a hat and is dancing. | A man with a hat is dancing.
        A dog is running in the park. | A dog is in the park.
        John wrote a report, and Bill did too. | Bill wrote a report.
        A man and a woman are dancing. | Two people are dancing.
        Exactly two dogs are barking. | Two animals are barking.
        Kim left in 1965. | Kim left before 1970.
        Kim is 30 years old. | Kim is more than 20 years old.
        A boy is sleeping. | A child is sleeping.
        Cows feed on grass. | Cows eat grass.
        No animal sleeps. | No poodle snores.
        Jane bought a car from Mike. | Mike sold a car to Jane.",
    );
}

#[test]
fn near_misses_are_unknown() {
    assert_all(
        Unknown,
        "Ford awarded him a medal. | Ford was awarded a medal.
        Kim read the 1994 report. | Kim read the 1993 report.
        Kim owns a four-legged animal. | Kim owns three animals.
        Kim invested in China. | Kim is in China.
        Kim will leave. | Kim left.
        In Paris. | Far from Paris.
        Paris is the capital of France. | France is the capital of Paris.
        Kim is taller than Bo. | Kim is tall.
        Kim is a former student. | Kim is a student.
        Kim believes that Bo left. | Bo left.
        If it rains, Kim will leave. | Kim will leave.
        A man with a shirt is running. | A man with no shirt is running.
        Not all dogs are barking. | No dogs are barking.
        A man is sitting. | A man is standing.
        A poodle. | A cat.
        When pigs fly. | Pigs fly.",
    );
}

#[test]
fn a_denial_an_opposite_or_another_value_contradicts() {
    assert_all(
        Contradiction,
        "Kim is sitting. | Kim is standing.
        Rex is a small animal. | Rex is a large animal.
        Exactly two dogs are barking. | Six dogs are barking.
        A kid is playing guitar. | There is no kid playing guitar.
        A large group of men is walking. | There is no large group of men walking.
        Kim wrote it in three hours. | Kim wrote it in two hours.
        Kim is 30 years old. | Kim is 20 years old.
        Kim has 5 million dollars. | Kim has 5 billion dollars.
        Kim was born in 1970. | Kim was born in 1971.
        The deal is worth $12 million. | The deal is worth $12 billion.
        The meeting starts at 3 pm. | The meeting starts at 4 pm.
        Kim did not sign the contract. | Kim signed the contract.",
    );
}

#[test]
fn other_wordings_of_a_fact_follow() {
    assert_all(Follows, "Acme, a maker of bicycles, hired 900 people in May. | Acme hired 900 people.
        Acme, a maker of bicycles, hired 900 people in May. | Acme is a maker of bicycles.
        Acme hired 900 people. | Acme hired more than 500 people.
        Acme hired 900 people. | 900 people were hired by Acme.
        Acme paid $1.5 million. | Acme paid $1,500,000.
        The board approved the merger on 3 May 2021. | The board approved the merger in 2021.
        The board approved the merger on 3 May 2021. | The merger was approved.
        The patient has a cough but no fever. | The patient has a cough.
        The patient has a cough but no fever. | The patient does not have a fever.
        Every man is mortal. Socrates is a man. | Socrates is mortal.
        The author of Hamlet is John. | John is the author of Hamlet.
        Hamlet's author, John, died in 1616. | John is the author of Hamlet.
        Marie Curie, who was born in Warsaw, won two prizes. | Marie Curie was born in Warsaw.
        Marie Curie won two prizes. She died in 1934. | Marie Curie died in 1934.
        Kim managed to open the safe. | Kim opened the safe.
        Kim regrets that she sold the car. | Kim sold the car.
        Kim forgot to lock the door. | Kim did not lock the door.
        Kim gave Lee a book. | Kim gave a book to Lee.
        After the firm lost the case, its shares fell sharply. | The firm lost the case.
        The shares fell sharply because the firm lost the case. | The shares fell.
        The river is 5 km long. | The river is 5,000 metres long.
        THE DOG ISN’T SLEEPING. | The dog is not sleeping.
        Café Zoë opened in May. | Café Zoë opened.
        Apple CEO Tim Cook announced a new phone on Tuesday. | Tim Cook announced a phone.
        Founded in 1998, Google employs 180,000 people. | Google was founded in 1998.
        Paris is the capital of France. | The capital of France is Paris.
        Kim and Lee visited Rome. | Lee visited Rome.
        Both Kim and Lee are doctors. | Kim is a doctor.
        The earthquake killed at least 40 people and injured hundreds. | The earthquake killed people.
        Nobody was hurt. | Kim was not hurt.
        Kim is in charge of sales at Acme. | Kim is in charge of sales.");
}

#[test]
fn what_is_only_mentioned_does_not_follow() {
    assert_none_follows(
        "The board was supposed to approve the merger. | The board approved the merger.
        The board is set to approve the merger. | The board approves the merger.
        The firm is accused of bribing officials. | The firm bribed officials.
        The firm was cleared of bribing officials. | The firm bribed officials.
        Sales would have doubled without the strike. | Sales doubled.
        Had the firm paid, the case would have ended. | The firm paid.
        Should the price fall, we will buy. | The price falls.
        The patient denies chest pain. | The patient has chest pain.
        The patient is free of pain. | The patient has pain.
        Doctors ruled out cancer. | There is cancer.
        The storm prevented the ship from sailing. | The ship sailed.
        The ship stayed in port instead of sailing. | The ship sailed.
        He left before signing the contract. | He signed the contract.
        Acme agreed to buy Zenith. | Acme bought Zenith.
        Acme used to make bicycles. | Acme makes bicycles.
        Acme has yet to make a profit. | Acme has made a profit.
        Acme is far from profitable. | Acme is profitable.
        In the film, the president dies. | The president dies.
        In her dream, Anna won the race. | Anna won the race.
        In theory, the engine works. | The engine works.
        The CEO resigned, sources say. | The CEO resigned.
        The rumour that the CEO resigned is false. | The CEO resigned.
        Suppose the CEO resigned. | The CEO resigned.
        She is looking for a unicorn. | There is a unicorn.
        Either Kim or Lee came. | Lee came.
        Kim came, or so the story goes. | Kim came.
        Kim came, unless I am mistaken. | Kim came.
        Kim pretended to be a doctor. | Kim is a doctor.",
    );
}

#[test]
fn no_word_that_limits_a_claim_is_dropped() {
    assert_none_follows(
        "Revenue rose 5% to $3 billion. | Revenue rose $3 billion.
        Anna and Ben earned $5 and $7 respectively. | Anna earned $7.
        Anna and Ben together own ten shops. | Anna owns ten shops.
        Half of the workers went on strike. | The workers went on strike.
        All workers except Tom went on strike. | Tom went on strike.
        All workers except Tom went on strike. | All workers went on strike.
        Everyone but Tom left. | Tom left.
        The drug is safe in adults. | The drug is safe.
        The drug is safe for adults. | The drug is safe for children.
        She was the vice president of Acme. | She was the president of Acme.
        She is the former head of Acme. | She is the head of Acme.
        She is the acting head of Acme. | She is the head of Acme.
        Acme is the second largest firm in Ohio. | Acme is the largest firm in Ohio.
        Acme is the largest firm in Ohio. | Acme is the largest firm.
        Acme is one of the largest firms. | Acme is the largest firm.
        Acme bought 40% of Zenith. | Acme bought Zenith.
        Acme is bigger than Zenith. | Zenith is bigger than Acme.
        Acme is bigger than Zenith. | Acme is big.
        The bridge is partly finished. | The bridge is finished.
        The tank is half full. | The tank is full.
        The shop opens every day except Sunday. | The shop opens on Sunday.
        The fee is $5 per month. | The fee is $5 per year.
        The fee is $5 per month. | The fee is $5.
        The fee is up to $50. | The fee is $50.
        The rate rose 2 percentage points. | The rate rose 2%.
        One in ten voters supports the bill. | Ten voters support the bill.
        Tom met Bill. He was tired. | Tom was tired.
        Tom met Bill. He was tired. | Bill was tired.
        Tom Smith won the prize. | Jane Smith won the prize.
        The Bank of America failed. | America failed.
        He bought a toy gun. | He bought a gun.
        Kim did not eat much. | Kim did not eat.
        Kim never drinks wine at work. | Kim never drinks wine.",
    );
}

#[test]
fn rules_keep_their_constants_and_carry_only_what_they_say() {
    assert_all(
        Follows,
        "Acme acquired Zenith in May. | Acme bought Zenith in May.
        Acme bought Zenith in May. | Acme owns Zenith.
        Kim strolled in the park. | Kim walked in the park.
        Kim divorced Lee in 2010. | Kim married Lee.",
    );
    assert_none_follows(
        "Acme bought Zenith in May. | Acme owned Zenith in May.
        Kim killed Lee. | Kim buried Lee.
        Kim divorced Lee in 2010. | Kim married Lee in 2010.
        Fighting broke out. | Fighting broke away.
        It took two windy days. | It took two windy hours.
        Kim objected. | Kim was.
        There is constant rotation. | There was constant rotation.
        Kim saw Paris. | Kim saw a plant.",
    );
}

#[test]
fn an_unknown_says_what_stood_in_the_way() {
    let found = proofs(&[
        ["A firm paid $12 million.", "A firm paid $12 billion."],
        ["Kim sold a car.", "Kim sold a red car."],
    ]);
    let obstacles: Vec<_> = found.iter().map(|proof| proof.obstacles.join("; ")).collect();
    assert_eq!(obstacles, ["$12 million against $12 billion", "the text does not say `red`"]);
}

#[test]
fn events_are_labelled_from_the_top_down() {
    let index = lexicon();
    for (sentence, expected) in [
        ("Pigs fly.", &[Truth::True][..]),
        ("When pigs fly.", &[Truth::Unknown]),
        (
            "I know the New York Times did not report that Bigfoot exists.",
            &[Truth::True, Truth::False, Truth::Unknown],
        ),
        ("Kim failed to leave.", &[Truth::True, Truth::False]),
    ] {
        let trees = parse(sentence);
        let events = Recognizer::new(&index).prove(&trees, &trees).unwrap().events;
        assert_eq!(events.iter().map(|it| it.1).collect::<Vec<_>>(), expected, "{events:?}");
    }
}
