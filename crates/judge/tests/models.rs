//! The real models, which are downloaded once.

#![allow(clippy::unwrap_used, reason = "a test that fails should stop")]

use entaildb_judge::{CrossEncoder, hub};

/// The expected odds are those that `transformers` 5.17 gives on PyTorch.
fn agrees_with_transformers(name: &str, expected: [[f32; 2]; 3]) {
    let model = CrossEncoder::open(&hub::folder(name, |_| {}).unwrap()).unwrap();
    // Long enough for DeBERTa's distances to share their vectors.
    let long = "The river rose. ".repeat(60) + "Then the bridge fell.";
    let pairs = [
        ["A man is playing a guitar on a stage.", "A musician performs."],
        ["The café raised its prices by 5%.", "The café became cheaper."],
        [&long, "The bridge collapsed."],
    ];
    let together = model.classify(&pairs).unwrap();
    for (found, expected) in together.as_flattened().iter().zip(expected.as_flattened()) {
        assert!((found - expected).abs() < 1e-4, "{together:?}");
    }
    assert_eq!(model.classify(&pairs[1..2]).unwrap(), together[1..2]);
    let refusal = model.classify(&[[&long.repeat(3), "It fell."]]).unwrap_err().to_string();
    assert!(refusal.starts_with("the judge reads 512 tokens at once"), "{refusal}");
}

#[test]
fn deberta_gives_the_reference_odds() {
    agrees_with_transformers(
        hub::USUAL_MODEL,
        [[0.97542, 0.00032], [0.00251, 0.99324], [0.98935, 0.00087]],
    );
}

#[test]
fn roberta_gives_the_reference_odds() {
    agrees_with_transformers(
        "cross-encoder/nli-MiniLM2-L6-H768",
        [[0.96732, 0.00042], [0.01245, 0.9406], [0.07991, 0.79432]],
    );
}
