//! The sizes past which input is refused.

/// Bytes in a line of a rule file, as read and as any dump would write it.
pub const LINE_BYTES: usize = 64 * 1024;
/// Bytes in a word, once lower-cased.
pub const WORD_BYTES: usize = 1024;
/// Arguments in a pattern of a rule.
pub const PATTERN_ARGUMENTS: usize = 32;
/// Premises of a rule. Together they may have as many variables as one pattern has arguments.
pub const PREMISES: usize = 8;
/// Arguments in a query's clause.
pub const CLAUSE_ARGUMENTS: usize = 64;
/// The sum of a store's counts, which stays below 2^63.
pub const COUNT_SUM: u64 = i64::MAX as u64;
/// Where a clause repeats a role, a rule may bind in several ways. One query follows this many
/// extra bindings, and [`EXTRA_BINDINGS_A_RULE`] more for each rule that it reads.
pub const EXTRA_BINDINGS: usize = 50_000;
/// See [`EXTRA_BINDINGS`].
pub const EXTRA_BINDINGS_A_RULE: usize = 8;
/// The steps, each one rule applied to one clause, that a search for chains reads.
pub const CHAIN_STEPS: usize = 1_000_000;
/// The rows that the joins for one question read.
pub const QUESTION_STEPS: u64 = 200_000_000;
/// The answers that one question with several variables may have.
pub const QUESTION_ANSWERS: usize = 2_000_000;
/// The rows that the join of one rule reads in one round of inference.
pub const RULE_STEPS: u64 = 2_000_000_000;
/// Bytes in a line of raw text, and in the lines of one tree.
pub const TEXT_LINE_BYTES: usize = 4 << 20;
/// Tokens in a sentence, punctuation included. A longer one gives no clause.
pub const SENTENCE_WORDS: usize = 1000;
/// The later sentences that the miner links a clause with.
pub const WINDOW_SENTENCES: usize = 100;
/// Words in the text of a pair, as spaces part them.
pub const TEXT_WORDS: usize = 5000;
/// Words in its hypothesis.
pub const HYPOTHESIS_WORDS: usize = 500;
/// Once parsed, each side may have this many times as many tokens, punctuation included.
pub const TOKENS_A_WORD: usize = 2;
