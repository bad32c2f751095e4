//! VerbOcean: lines of `verb [relation] verb :: strength`.

use entaildb_rule::Pattern;

use super::Sink;
use crate::rulebook::verbs::VERBS;

/// The strength that earns half of a relation's weight. Strengths run from about 8 to 26.
const HALF_STRENGTH: f64 = 10.0;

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
        "similar" => (&[(a, b), (b, a)], false, 0.15),
        "stronger-than" => (&[(a, b)], false, 0.2),
        "can-result-in" => (&[(a, b)], false, 0.08),
        "happens-before" => (&[(b, a)], false, 0.08),
        "opposite-of" => (&[(a, b), (b, a)], true, 0.2),
        "unk" | "low-vol" => return Ok(()),
        _ => return Err(format!("VerbOcean has no relation `{relation}`")),
    };
    let score = weight * strength / (strength + HALF_STRENGTH);
    // Its patterns cannot tell a verb's likes from its converses and opposites.
    if a == b || (!negated && VERBS.are_opposed(a, b)) {
        return Ok(());
    }
    pairs.iter().try_for_each(|&(from, to)| {
        let [from, to] = [from, to].map(|verb| Pattern::new(verb).carrying());
        sink.add(&from, &Pattern { negated, ..to }, score)
    })
}
