//! The files of the English rulebook.

macro_rules! topics {
    ($($name:literal),*) => {
        &[$((concat!($name, ".txt"), include_str!(concat!("../../rulebook/", $name, ".txt")))),*]
    };
}

/// Each file's name and text.
pub const TOPICS: &[(&str, &str)] = topics![
    "cause",
    "chains",
    "change",
    "complements",
    "conflict",
    "daily",
    "exclusions",
    "feeling",
    "kinds",
    "law",
    "making",
    "medicine",
    "mind",
    "motion",
    "people",
    "place",
    "politics",
    "possession",
    "qualities",
    "relations",
    "science",
    "speech",
    "trade",
    "work"
];

/// The clauses of each phrase. A test writes this table, and holds it to the parser.
pub const READINGS: &str = include_str!("../../rulebook/readings.tsv");
