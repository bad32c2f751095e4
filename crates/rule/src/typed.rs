//! Telling notation from sentences, where a user may type either.

const ARROWS: [&str; 3] = [" => ", "⇒", "=>"];
/// A head may have several words, as `kick the bucket` has, but seldom a capital too.
const WORDS_OF_A_SENTENCE: usize = 3;

/// Whether a text has a list of arguments, however faulty, and not just a remark in brackets.
pub fn is_meant_as_notation(text: &str) -> bool {
    let Some((before, after)) = text.trim().split_once('(') else { return false };
    let first = after.split([',', ')']).next().unwrap_or_default();
    let has_role = first.split_once('=').is_some_and(|(role, _)| !role.trim().contains(' '));
    let is_attached = before.ends_with(|c: char| !c.is_whitespace());
    let runs_to_the_end = after.ends_with(')') || !after.contains(')');
    (has_role && is_attached) || (runs_to_the_end && (has_role || is_attached || after == ")"))
}

/// Whether a text is plainly a sentence, although it would do as a head with no arguments.
pub fn is_sentence(text: &str) -> bool {
    let (text, words) = (text.trim(), text.split_whitespace().count());
    let has_stop = text.trim_end_matches(['"', '”', '\'', ')']).ends_with(['.', '?', '!']);
    let has_capital = text.starts_with(char::is_uppercase);
    ((has_stop && words > 1) || (has_capital && words >= WORDS_OF_A_SENTENCE))
        && !is_meant_as_notation(text)
}

/// What stands before and after the arrow of `A => B` or `A ⇒ B`.
pub fn sides_of(text: &str) -> Option<[&str; 2]> {
    let (before, after) = ARROWS.iter().find_map(|arrow| text.split_once(arrow))?;
    Some([before.trim(), after.trim()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remark_in_brackets_is_no_list_of_arguments() {
        for sentence in [
            "Anna (a teacher) bought a car.",
            "Anna bought a car (a red one)",
            "The file(s) were lost.",
            "Einstein (E = mc2) won a prize.",
            "(Anna slept.)",
        ] {
            assert!(is_sentence(sentence), "{sentence}");
        }
        for notation in ["buy(subj=Jane", "buy(Jane, car)", "Go on line (subj=A.)", "a(b=c) d."] {
            assert!(is_meant_as_notation(notation) && !is_sentence(notation), "{notation}");
        }
        assert!(!is_sentence("kick the bucket") && !is_sentence("etc."));
    }
}
