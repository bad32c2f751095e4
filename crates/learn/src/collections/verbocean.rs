//! VerbOcean: lines of `verb [relation] verb :: strength`.

use entaildb_rule::Pattern;

use super::{Sink, antecedent, pattern};

/// The strength that earns half of a relation's weight. Strengths run from about 8 to 26.
const HALF_STRENGTH: f64 = 10.0;

/// VerbOcean does not say which verbs take objects, so a rule comes in each shape. Most of
/// its verbs have one, so the shape with a subject alone scores less.
const SHAPES: [(&[&str], f64); 3] = [(&[], 1.0), (&["subj"], 0.9), (&["subj", "obj"], 1.0)];

pub(super) fn map(line: &str, sink: &mut Sink<'_, '_>) -> Result<(), String> {
    let read = || {
        let ((first, rest), (_, strength)) = (line.split_once(" [")?, line.rsplit_once("::")?);
        let (relation, second) = rest.rsplit_once("::")?.0.split_once("] ")?;
        Some((
            first,
            relation,
            second.trim(),
            strength.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0)?,
        ))
    };
    let (a, relation, b, strength) =
        read().ok_or("expected VerbOcean's `verb [relation] verb :: score`")?;
    let (pairs, negated, weight): (&[_], _, _) = match relation {
        "similar" => (&[(a, b), (b, a)], false, 0.3),
        "stronger-than" => (&[(a, b)], false, 0.4),
        "can-result-in" => (&[(a, b)], false, 0.15),
        "happens-before" => (&[(b, a)], false, 0.15),
        "opposite-of" => (&[(a, b), (b, a)], true, 0.4),
        "unk" | "low-vol" => return Ok(()),
        _ => return Err(format!("VerbOcean has no relation `{relation}`")),
    };
    let score = weight * strength / (strength + HALF_STRENGTH);
    for (from, to) in pairs.iter().filter(|(from, to)| from != to) {
        for (roles, share) in SHAPES {
            sink.add(
                &antecedent(from, roles),
                &Pattern { negated, ..pattern(to, roles) },
                score * share,
            )?;
        }
    }
    Ok(())
}
