//! Reading Minipar's output: a line for each node, between a `(` line and a `)` line.

use entaildb_rule::files::lines::Flaw;
use hashbrown::HashMap;

use crate::conllu::{Fault, check_heads};
use crate::labels::{LabelSet, minipar};
use crate::tags::Features;
use crate::tree::{Break, Parse, Word, span_of};

/// Minipar's demonstration program puts its prompt before each parse.
pub fn opens_sentence(line: &str) -> bool {
    line.trim_start_matches(['>', ' ', '\u{feff}']).trim_end() == "("
}

struct Line<'a> {
    number: u64,
    id: &'a str,
    form: &'a str,
    lemma: &'a str,
    category: &'a str,
    head: &'a str,
    label: &'a str,
    antecedent: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn read(number: u64, line: &'a str) -> Option<Self> {
        let mut columns = line.split('\t').map(str::trim);
        let mut next = || columns.next();
        let (id, form, lemma) = (next()?, next()?.strip_prefix('(')?, next()?.trim_matches('"'));
        let (category, head, label) = (next()?, next()?, next()?);
        let antecedent = columns.find_map(|it| it.strip_prefix("(antecedent ")?.strip_suffix(')'));
        let lemma = if matches!(lemma, "~" | "") { form } else { lemma };
        Some(Line { number, id, form, lemma, category, head, label, antecedent })
    }

    fn is_empty_node(&self) -> bool {
        self.id.starts_with('E')
    }

    fn fault(&self, cause: &str) -> Fault {
        (self.number, Flaw { column: 1, cause: cause.to_owned() })
    }
}

/// Reads the lines of one sentence. Its empty nodes go: a clause's gives its place to its verb, and
/// a trace of the subject as an object marks a passive.
pub fn read(source: &str) -> Result<Parse<'_>, Fault> {
    let is_frame = |line: &str| opens_sentence(line) || matches!(line.trim(), ")" | ">");
    let lines = (0..).zip(source.lines()).filter(|(_, line)| !is_frame(line)).map(|(number, line)| {
        let cause = "expected a Minipar node: its number, word, lemma, category, head and label, with tabs between";
        Line::read(number, line).ok_or_else(|| (number, Flaw::at(line, 0, cause)))
    });
    let lines = lines.collect::<Result<Vec<_>, _>>()?;
    let by_id: HashMap<_, _> = lines.iter().map(|line| (line.id, line)).collect();
    let verbs: HashMap<_, _> =
        lines.iter().filter(|it| it.label == "i").map(|it| (it.head, it.id)).collect();
    let real = || lines.iter().filter(|line| !line.is_empty_node());
    let positions: HashMap<_, _> = real().map(|line| line.id).zip(0..).collect();

    let words = real().map(|line| {
        // The node whose place this word takes.
        let place = by_id
            .get(line.head)
            .filter(|it| it.is_empty_node() && line.label == "i")
            .map_or(line, |it| it);
        let head = match by_id.get(place.head) {
            None if place.head == "*" => None,
            None => return Err(line.fault("the word's head is not in its sentence")),
            Some(head) if head.is_empty_node() => verbs.get(head.id).or(Some(&head.head)),
            Some(head) => Some(&head.id),
        };
        Ok(Word {
            form: span_of(line.form, source),
            written: span_of(line.form, source),
            lemma: span_of(line.lemma, source),
            tag: minipar::tag(line.category, line.form),
            label: span_of(place.label, source),
            given_head: head.and_then(|head| positions.get(head).copied()),
            ..Word::default()
        })
    });
    let mut words = words.collect::<Result<Vec<_>, _>>()?;
    for trace in lines.iter().filter(|line| line.is_empty_node() && line.label.starts_with("obj")) {
        let moved = trace.antecedent.and_then(|id| by_id.get(id));
        if let Some(&verb) =
            positions.get(trace.head).filter(|_| moved.is_some_and(|it| it.label == "s"))
        {
            words[verb].features |= Features::PASSIVE;
        }
    }
    check_heads(&words, source)?;
    Ok(Parse {
        source,
        written: None,
        words,
        after: Break::Sentence,
        labels: LabelSet::Minipar,
        is_english: true,
    })
}
