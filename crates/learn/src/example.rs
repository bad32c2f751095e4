//! A rule as two English sentences, for a model that reads only those.

use entaildb_rule::{Pattern, Rule, Term};

use crate::rulebook::verbs::VERBS;

/// What stands for each variable.
const CAST: [&str; 6] = ["Alex", "Robin", "Morgan", "Jamie", "Casey", "Taylor"];

fn sentence(pattern: &Pattern<'_>) -> String {
    let mut filled = pattern.clone();
    let has = |role: &str| pattern.arguments.iter().any(|argument| argument.role == role);
    let is_verb =
        VERBS.head(pattern.head.split(' ').next().unwrap_or_default()).is_some() || has("obj");
    // "Did" gives any verb a tense, with no need to know its forms.
    let (helper, not) =
        (if is_verb { "did" } else { "was" }, if pattern.negated { " not" } else { "" });
    let subject = if has("subj") { "" } else { "Someone " };
    (filled.head, filled.negated) =
        (format!("{subject}{helper}{not} {}", pattern.head).into(), false);
    filled.and.clear();
    for argument in &mut filled.arguments {
        if let Term::Variable(number) = argument.term {
            argument.term = Term::Constant(CAST[usize::from(number) % CAST.len()].into());
        }
    }
    pattern
        .and
        .iter()
        .fold(filled.to_words() + ".", |text, premise| format!("{text} {}", sentence(premise)))
}

/// A premise and a hypothesis.
pub fn example(rule: &Rule<'_>) -> [String; 2] {
    [rule.antecedent(), rule.consequent()].map(sentence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_reads_as_two_sentences() {
        let of = |antecedent, consequent| example(&Rule::parse(antecedent, consequent).unwrap());
        assert_eq!(
            of("buy(subj=?x, from=?y)", "not angry(subj=?y)"),
            ["Alex did buy from Robin.", "Robin was not angry."]
        );
        assert_eq!(of("kill(obj=?x)", "die(subj=?x)"), ["Someone did kill Alex.", "Alex did die."]);
    }
}
