//! A clause as a row of words.

use crate::{Pattern, Term};

impl Pattern<'_> {
    /// The words in the order of an English sentence, as in `Mike sell computer to Jane`. They stay
    /// lemmas, as a rule does not know its tense.
    pub fn to_words(&self) -> String {
        let place = |role: &str| match role {
            "subj" => 0,
            "iobj" => 2,
            "obj" => 3,
            "comp" => 4,
            "mod" => 6,
            _ => 5,
        };
        let mut parts =
            vec![(1, format!("{}{}", if self.negated { "not " } else { "" }, self.head))];
        for arguments in self.arguments.chunk_by(|a, b| a.role == b.role) {
            let words = arguments.iter().map(|argument| match &argument.term {
                Term::Constant(word) => word.to_string(),
                variable => variable.to_string(),
            });
            let (role, words) = (&arguments[0].role, words.collect::<Vec<_>>().join(" and "));
            parts.push((
                place(role),
                if place(role) == 5 { format!("{role} {words}") } else { words },
            ));
        }
        parts.sort_by_key(|part| part.0);
        let own = parts.into_iter().map(|part| part.1).collect::<Vec<_>>().join(" ");
        self.and.iter().fold(own, |words, premise| format!("{words}, and {}", premise.to_words()))
    }
}
