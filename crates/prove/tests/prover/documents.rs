//! `ask`, `summarize` and `corefer` say no more than the prover does.

use entaildb_prove::{Threshold, ask, corefer, summarize};

use crate::support::{lexicon, parse};

#[test]
fn every_word_of_a_question_counts() {
    let (index, text) = (
        lexicon(),
        parse(
            "The bank hired 900 clerks in May. Tom's dog died. The cook, not the waiter, stole the ring. The bridge collapsed on Monday.",
        ),
    );
    for (question, expected) in [
        ("Did the bank hire 900 clerks?", "yes"),
        ("Did the bank hire more than 500 clerks?", "yes"),
        ("Did the bank hire 5,000 clerks in May?", "no"),
        ("Did the bank hire clerks in June?", ""),
        ("How many clerks did the bank hire?", "900 clerks"),
        ("Did Jane's dog die?", ""),
        ("When did the bridge collapse?", "Monday"),
        ("Did the bridge collapse?", "yes"),
        ("Who stole the ring?", "The cook"),
        ("Who stole the gold ring?", ""),
        ("Did the waiter steal the ring?", "no"),
    ] {
        let replies = ask(&index, &text, &parse(question)[0], Threshold::Usual).unwrap();
        let phrases: Vec<_> = replies.into_iter().map(|reply| reply.phrase).collect();
        assert_eq!(phrases.join("; "), expected, "{question}");
    }
}

#[test]
fn questions_are_read_by_their_order_of_words() {
    let (index, text) = (
        lexicon(),
        parse(
            "Sky Digital was launched in 1998. Northwind paid $420 million. Northwind paid attention. Kim is the founder of Brightpath. \
             The Broncos won 11 games. Ann was born in Leeds in 1971. Bo died, his agent said. Cy died, nobody said. Di asked whether Ed died.",
        ),
    );
    for (question, expected) in [
        ("When was Sky Digital launched?", "1998"),
        ("In what year was Sky Digital launched?", "1998"),
        ("In which month was Sky Digital launched?", ""),
        ("How much did Northwind pay?", "$420 million"),
        ("How much did Harbor Bank pay?", ""),
        ("Who is the founder of Brightpath?", "Kim"),
        ("How many games did the Broncos win?", "11 games"),
        ("What is Ann's birthplace?", "Leeds"),
        ("Who died?", "Bo, according to his agent"),
    ] {
        let replies = ask(&index, &text, &parse(question)[0], Threshold::Usual).unwrap();
        let phrases: Vec<_> = replies.into_iter().map(|reply| reply.phrase).collect();
        assert_eq!(phrases.join("; "), expected, "{question}");
    }
}

#[test]
fn sentences_that_differ_in_any_word_are_both_kept_and_are_two_events() {
    let index = lexicon();
    for (story, is_repeated) in [
        ("Tom's dog died. Jane's dog died.", false),
        ("Sales rose by 5%. Sales rose by 8%.", false),
        ("Kim sold a red car. Kim sold a blue car.", false),
        ("Kim may have left. Kim left early.", false),
        ("Tom's old poodle died. Tom's dog died.", true),
    ] {
        let text = parse(story);
        let summary = summarize(&index, &text, Threshold::Usual).unwrap();
        let kept: Vec<_> = summary.iter().map(|sentence| sentence.kept).collect();
        assert_eq!(kept, [true, !is_repeated], "{story}");
        assert_eq!(
            corefer(&index, &text, Threshold::Usual).unwrap().len(),
            usize::from(is_repeated),
            "{story}"
        );
    }
}
