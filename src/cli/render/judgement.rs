//! Scores, proofs and evaluations, for a terminal.

use std::collections::BTreeSet;
use std::fmt::Write;

use entaildb::notation::Escaped;
use entaildb::prove::{Proof, ProofStep, Reason, Support};
use entaildb::rte::{Evaluation, Prediction, Training};
use serde_json::json;

/// What a value is called in JSON.
fn name(value: impl serde::Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

pub fn reason(Reason { rule, layer, score, .. }: &Reason) -> String {
    format!("{}  ({score:.3} in {layer})", Escaped(rule))
}

pub fn judge(probability: f64) -> String {
    format!("the judge  ({probability:.3})")
}

pub fn by(found: &Option<Reason>) -> String {
    found.iter().map(|it| format!("  by    {}\n", reason(it))).collect()
}

pub fn support(support: &Support, on_one_line: bool) -> String {
    let lead = if on_one_line { "\t" } else { "\n  by  " };
    let reasons = support.chain.iter().map(reason).chain(support.judged.map(judge));
    format!("{:.3}{}\n", support.score, reasons.map(|it| lead.to_owned() + &it).collect::<String>())
}

fn write_steps(out: &mut String, steps: &[ProofStep], depth: usize) {
    for step in steps {
        let (from, to) = (
            step.from.as_deref().unwrap_or("(nothing)"),
            step.to.as_deref().unwrap_or("(left out)"),
        );
        // The text always stands on the left.
        let claim =
            if step.backward { format!("{to} <= {from}") } else { format!("{from} => {to}") };
        _ = writeln!(out, "{:6.2}  {:depth$}{}", step.cost, "", Escaped(&claim));
        for why in step.rules.iter().map(reason).chain(step.judged.map(judge)) {
            _ = writeln!(out, "        {:depth$}  by {why}", "");
        }
        write_steps(out, &step.steps, depth + 2);
    }
}

pub fn proof(proof: &Proof) -> String {
    let mut out = format!("{}  cost {:.2}\n", name(proof.answer), proof.cost);
    proof
        .obstacles
        .iter()
        .for_each(|obstacle| _ = writeln!(out, "  in the way: {}", Escaped(obstacle)));
    write_steps(&mut out, &proof.steps, 0);
    let events: Vec<_> = proof
        .events
        .iter()
        .map(|(word, truth)| format!("{} {}", Escaped(word), name(truth)))
        .collect();
    out.extend(
        (!events.is_empty()).then(|| format!("  events in the text: {}\n", events.join(", "))),
    );
    out
}

pub fn prediction(id: &str, prediction: &Prediction) -> String {
    let mut out = format!(
        "{}: {} {:.3}\n",
        Escaped(id),
        prediction.label,
        prediction.probabilities[&prediction.label]
    );
    prediction
        .features
        .iter()
        .for_each(|(name, push)| _ = writeln!(out, "{push:+6.2}  {}", Escaped(name)));
    out + "proof: " + &proof(&prediction.proof) + "\n"
}

pub fn evaluation(evaluation: &Evaluation) -> String {
    let mut out = format!(
        "{:14}{:>10}{:>11}{:>8}{:>8}\n",
        format!("{} pairs", evaluation.pairs),
        "accuracy",
        "precision",
        "recall",
        "F1"
    );
    for (name, it) in [("entaildb", evaluation)]
        .into_iter()
        .chain(evaluation.baseline.as_deref().map(|it| ("word overlap", it)))
    {
        _ = writeln!(
            out,
            "{name:14}{:10.4}{:11.4}{:8.4}{:8.4}",
            it.accuracy, it.precision, it.recall, it.f1
        );
    }
    if let Some([precision, recall]) = evaluation.decided {
        _ = writeln!(
            out,
            "over entailment and contradiction, precision {precision:.4} and recall {recall:.4}"
        );
    }
    out.extend(evaluation.area.map(|area| {
        format!("area under the precision-recall steps from precision 0.5: {area:.4}\n")
    }));
    let answers: BTreeSet<_> = evaluation.confusion.values().flat_map(|row| row.keys()).collect();
    _ = writeln!(
        out,
        "\n{:16}{}",
        "label \\ answer",
        answers.iter().map(|it| format!("{it:>16}")).collect::<String>()
    );
    for (label, row) in &evaluation.confusion {
        _ = writeln!(
            out,
            "{label:16}{}",
            answers
                .iter()
                .map(|it| format!("{:16}", row.get(it).unwrap_or(&0)))
                .collect::<String>()
        );
    }
    out
}

pub fn training(training: &Training) -> String {
    let Some(all) = &training.cross_validation else { return String::new() };
    let mut out = format!("Cross-validated:\n{}", evaluation(all));
    out.extend(
        training
            .ablations
            .first()
            .map(|_| format!("\n{:14}{:>10}{:>9}{:>8}\n", "left out", "accuracy", "change", "F1")),
    );
    for it in &training.ablations {
        _ = writeln!(
            out,
            "{:14}{:10.4}{:+9.4}{:8.4}",
            it.group,
            it.accuracy,
            it.accuracy - all.accuracy,
            it.f1
        );
    }
    out
}
