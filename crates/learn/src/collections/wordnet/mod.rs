//! WordNet's relations as rules.

mod database;

use entaildb_index::parallel;
use entaildb_rule::files::{FileSummary, Input, LoadSummary};
use entaildb_rule::{Error, Pattern, Result, Term};
use entaildb_store::load::{Stage, Staged, Staging};

use super::{Sink, antecedent, pattern};
use database::{ADVERB, Lemma, PARTS, Synset, Synsets, VERB};

const SYNSETS_A_JOB: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Synonym,
    Hypernym,
    Entailment,
    Cause,
    Antonym,
}

impl Relation {
    /// The score between the commonest senses of two words.
    fn weight(self) -> f64 {
        match self {
            Relation::Synonym | Relation::Hypernym | Relation::Cause => 0.9,
            Relation::Entailment | Relation::Antonym => 0.8,
        }
    }
}

pub fn stage(inputs: &[Input], staging: &Staging<'_>) -> Result<(Staged, LoadSummary)> {
    let [input] = inputs else { return Err(Error::Invalid("name one WordNet folder".into())) };
    let label = input.label();
    let unusable = |cause: String| Error::BadFile { file: label.to_owned(), cause };
    let folders = input.path().into_iter().flat_map(|path| [path.to_owned(), path.join("dict")]);
    let folder = folders.into_iter().find(|folder| folder.join("data.noun").is_file());
    let folder = folder.ok_or_else(|| {
        unusable("expected WordNet's database folder, which holds data.noun and index.noun".into())
    })?;
    let encoding = staging.options.encoding.as_deref();
    let parts = parallel::map(staging.threads(), PARTS.len(), |_: &mut (), part| {
        Synsets::read(&folder, part, encoding)
    })?;

    let mut jobs = parts
        .iter()
        .enumerate()
        .flat_map(|(part, it)| it.all.chunks(SYNSETS_A_JOB).map(move |job| (part, job)));
    let (mut stages, mut rules) = (staging.stages(), 0);
    let work = |stage: &mut Stage<'_>, (part, synsets): (usize, &[Synset])| {
        let mut sink = Sink { stage, rules: 0 };
        synsets
            .iter()
            .try_for_each(|synset| map(synset, part, &parts[part], &mut sink))
            .map_err(unusable)?;
        stage.settle()
    };
    parallel::pipeline(
        &mut stages,
        |_| Ok(jobs.next()),
        work,
        |weight| {
            rules += weight.lines;
            Ok(())
        },
    )?;
    let file = FileSummary { name: label.to_owned(), rules, ..FileSummary::default() };
    Ok((Staged::new(stages), LoadSummary { files: vec![file], strays: Vec::new() }))
}

fn map(
    synset: &Synset,
    part: usize,
    synsets: &Synsets,
    sink: &mut Sink<'_, '_>,
) -> Result<(), String> {
    let pointed = synset.pointers.iter().map(|pointer| {
        (pointer.relation, &synsets.all[synsets.positions[&pointer.offset]], pointer.between)
    });
    for (relation, other, between) in [(Relation::Synonym, synset, None)].into_iter().chain(pointed)
    {
        for (from, a) in synset.lemmas.iter().enumerate() {
            for (to, b) in other.lemmas.iter().enumerate() {
                let is_trivial =
                    relation != Relation::Cause && a.text.eq_ignore_ascii_case(&b.text);
                if !is_trivial && between.is_none_or(|lemmas| lemmas == [from, to]) {
                    add_rules(relation, part, a, b, sink)?;
                }
            }
        }
    }
    Ok(())
}

fn add_rules(
    relation: Relation,
    part: usize,
    a: &Lemma,
    b: &Lemma,
    sink: &mut Sink<'_, '_>,
) -> Result<(), String> {
    const BOTH: &[&str] = &["subj", "obj"];
    const SUBJ: &[&str] = &["subj"];
    // A rare sense of the word that is read matters more than one of the word that is written.
    let score = relation.weight() / a.sense as f64 / (b.sense as f64).sqrt();
    let negated = relation == Relation::Antonym;
    let mut add = |from, to| {
        sink.add(&antecedent(&a.text, from), &Pattern { negated, ..pattern(&b.text, to) }, score)
    };
    match part {
        ADVERB => add(&[], &[]),
        VERB if relation == Relation::Cause => {
            sink.add(
                &pattern(&a.text, BOTH),
                &Pattern::new(&b.text[..]).with("subj", Term::Variable(1)),
                score,
            )?;
            sink.add(&pattern(&a.text, &["obj"]), &pattern(&b.text, SUBJ), score)
        }
        VERB => {
            if a.may_have_object() {
                add(BOTH, if b.may_have_object() { BOTH } else { SUBJ })?;
            }
            // One who buys may sell other things.
            let denies_too_much = negated && a.may_have_object();
            if a.may_lack_object() && !denies_too_much { add(SUBJ, SUBJ) } else { Ok(()) }
        }
        _ => add(&[], &[]).and_then(|()| add(SUBJ, SUBJ)),
    }
}
