//! Chains of rules, by trying every sequence.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Ask, IMPORTED, Pattern, Scored, apply};

/// Starts the words that stand for the variables which a reverse step has left unbound.
const PLACEHOLDER: char = '?';

/// The end of a chain.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct End {
    clause: Pattern,
    /// Forwards the roles dropped so far, and in reverse those excluded.
    barred: BTreeSet<usize>,
}

/// Makes each unbound variable a word that no clause of the chain has had.
fn with_placeholders(pattern: &Pattern, step: usize) -> Pattern {
    let mut clause = Pattern { variables: [].into(), ..pattern.clone() };
    clause.constants.extend(
        pattern
            .variables
            .iter()
            .map(|(role, variable)| (*role, format!("{PLACEHOLDER}{step}{variable}"))),
    );
    clause
}

fn with_variables(clause: &Pattern) -> Pattern {
    let (open, constants): (BTreeSet<_>, _) =
        clause.constants.iter().cloned().partition(|(_, word)| word.starts_with(PLACEHOLDER));
    let variables = open.iter().map(|(role, word)| (*role, word[1..].parse().unwrap())).collect();
    Pattern { constants, variables, ..clause.clone() }.normal()
}

fn dropped(premise: &Pattern, conclusion: &Pattern) -> BTreeSet<usize> {
    let moved: Vec<_> =
        conclusion.constants.difference(&premise.constants).map(|(_, word)| word).collect();
    let lost = premise.constants.difference(&conclusion.constants);
    lost.filter(|(_, word)| !moved.contains(&word)).map(|(role, _)| *role).collect()
}

/// Each conclusion of up to `depth` of these weighted rules, with its best score, and the fewest
/// rules that have that score.
pub fn conclusions(
    rules: &[Scored],
    clause: &Pattern,
    ask: &Ask,
    depth: usize,
) -> BTreeMap<Pattern, (f64, usize)> {
    let mut found = BTreeMap::new();
    let mut ends = BTreeMap::from([(End { clause: clause.clone(), barred: [].into() }, 1.0)]);
    for length in 1..=depth {
        for (end, score) in std::mem::take(&mut ends) {
            for Scored { rule, layer, score: own, .. } in rules {
                let (score, is_derived) = (score * own, ![0, IMPORTED].contains(layer));
                if score < ask.min_score || (is_derived && length > 1) {
                    continue;
                }
                for conclusion in apply(rule, &end.clause, ask) {
                    let next = with_placeholders(&conclusion, length);
                    let (tested, added) = match ask.reverse {
                        false => (rule.0.excluded.clone(), dropped(&end.clause, &next)),
                        true => (dropped(&next, &end.clause), rule.0.excluded.clone()),
                    };
                    if !tested.is_disjoint(&end.barred) {
                        continue;
                    }
                    let best = found.entry(with_variables(&next)).or_insert((score, length));
                    if score > best.0 {
                        *best = (score, length);
                    }
                    if !is_derived {
                        let best = ends
                            .entry(End { clause: next, barred: &end.barred | &added })
                            .or_insert(score);
                        *best = score.max(*best);
                    }
                }
            }
        }
    }
    found.remove(clause);
    found
}
