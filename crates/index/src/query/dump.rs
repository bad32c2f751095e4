//! Writing a layer out in the order of its words, so that equal stores give equal files.

use std::io::Write;

use entaildb_rule::format::rule_columns;
use entaildb_rule::packed::{Key, Kind, PARTITIONS, PackedPattern};
use entaildb_rule::{Error, Format, Result, word};

use crate::facts::FactPrinter;
use crate::group::Member;
use crate::layer::Tally;
use crate::mapped::prefetch;
use crate::segment::buckets_of;
use crate::settings::BLOCKED;
use crate::{Index, Layer, LayerKind, Vocabulary, parallel};

/// Groups sorted at a time, at 32 bytes each. A larger layer is read in several passes.
const GROUPS_A_PASS: u64 = 16 << 20;
/// About how many rules a thread formats at a time.
const RULES_A_PART: u64 = 32 << 10;

/// A group, and a number that sorts nearly as its words do.
#[derive(Clone, Copy)]
struct Place<'r> {
    rank: u128,
    key: Key<'r>,
}

struct Sorter<'r> {
    layer: &'r Layer,
    vocabulary: &'r Vocabulary,
    /// For each kind of word, each id's place in the order of the text.
    ranks: [Vec<u32>; 3],
}

impl<'r> Sorter<'r> {
    fn new(layer: &'r Layer, vocabulary: &'r Vocabulary) -> Self {
        let ranks = Kind::ALL.map(|kind| {
            let mut words: Vec<_> = vocabulary.words(kind).zip(0..).collect();
            match kind {
                Kind::Role => words.sort_unstable_by(|a, b| word::compare_roles(a.0, b.0)),
                _ => words.sort_unstable(),
            }
            let mut ranks = vec![0; words.len()];
            words
                .into_iter()
                .zip(1..)
                .for_each(|((_, id), rank): ((_, usize), u32)| ranks[id] = rank);
            ranks
        });
        Sorter { layer, vocabulary, ranks }
    }

    fn place(&self, key: Key<'r>) -> Place<'r> {
        let rank = |kind: Kind, id: u32| {
            u128::from(self.ranks[kind as usize].get(id as usize).map_or(0, |it| *it))
        };
        let (negated, head, mut constants) = key.parts();
        let first = constants.next().map_or(0, |(role, word)| {
            rank(Kind::Role, role.0) << 32 | rank(Kind::Constant, word.0)
        });
        let second_role = constants.next().map_or(0, |(role, _)| rank(Kind::Role, role.0));
        Place {
            rank: rank(Kind::Head, head.0) << 97
                | u128::from(negated) << 96
                | first << 32
                | second_role,
            key,
        }
    }

    fn sort(&self, places: &mut [Place<'r>]) {
        places.sort_unstable_by(|a, b| {
            a.rank.cmp(&b.rank).then_with(|| self.vocabulary.compare_keys(a.key, b.key))
        });
    }

    /// A partition's groups whose ranks lie between two bounds, sorted.
    fn gather(&self, partition: usize, ranks: std::ops::Range<u128>) -> Vec<Place<'r>> {
        let mut places = Vec::new();
        self.layer.for_each_group(buckets_of(partition), |group| {
            places
                .extend(Some(self.place(group.key())).filter(|place| ranks.contains(&place.rank)));
        });
        self.sort(&mut places);
        places.shrink_to_fit();
        places
    }
}

#[derive(Default)]
struct Printer<'r> {
    places: Vec<Place<'r>>,
    members: Vec<Member<'r>>,
    sides: [Vec<u8>; 2],
}

impl<'r> Printer<'r> {
    fn print(&mut self, sorter: &Sorter<'r>, format: Format) -> Vec<u8> {
        let Sorter { layer, vocabulary, .. } = sorter;
        let Printer { places, members, sides: [antecedent, consequent] } = self;
        let spell = |packed: PackedPattern<'_>, text: &mut Vec<u8>| {
            text.clear();
            vocabulary.write(packed, text);
        };
        let mut out = Vec::with_capacity(places.len() * 128);
        for (at, place) in places.iter().enumerate() {
            // The groups lie all over the file: fetch each key, and then its slot, ahead of time.
            if let (Some(far), Some(near)) = (places.get(at + 16), places.get(at + 8)) {
                prefetch(far.key.0.as_ptr());
                layer.segments().for_each(|segment| segment.slot(near.key.hash()).prefetch());
            }
            let Some(group) = layer.group(place.key) else { continue };
            group.ranked(|member| member.count > 0, vocabulary, &layer.visibility, members);
            for list in members.chunk_by(Member::same_list) {
                spell(list[0].rule(place.key).antecedent, antecedent);
                for member in list {
                    spell(member.consequent, consequent);
                    format.write_rule(
                        &mut out,
                        antecedent,
                        consequent,
                        layer.kind == LayerKind::Scored,
                        member.count,
                    );
                }
            }
        }
        out
    }
}

impl Index {
    /// Each record is a line of JSON already.
    fn dump_documents(&self, layer: &Layer, format: Format, out: impl Write) -> Result<()> {
        if format != Format::Jsonl {
            let cause =
                "a layer of documents is dumped only as JSON Lines; choose the format `jsonl`";
            return Err(Error::Invalid(cause.into()));
        }
        let mut out = std::io::BufWriter::new(out);
        for archive in layer.archives() {
            for sentence in 0..archive.sentences() {
                let record = archive.record(sentence);
                self.snapshot.intact()?;
                out.write_all(record).map_err(Error::Output)?;
            }
        }
        out.flush().map_err(Error::Output)
    }

    /// Writes a layer, hidden rules included, as a rule file that loads back to the same counts.
    /// Rules are sorted by antecedent and then best first. An imported layer has scores in place
    /// of counts, and the name `blocked` gives the list of blocked rules. A layer of facts gives
    /// its clauses and their scores.
    pub fn dump(&self, layer: &str, format: Format, out: impl Write + Send) -> Result<()> {
        let snapshot = &*self.snapshot;
        let (tally, layer) = if layer == BLOCKED {
            let listed = snapshot.manifest.blocked.as_ref();
            (listed.map(|it| it.tally).unwrap_or_default(), &snapshot.blocked)
        } else {
            let (info, layer) = snapshot.layer(snapshot.layer_named(layer)?);
            (info.tally, layer)
        };
        if layer.kind == LayerKind::Documents {
            return self.dump_documents(layer, format, out);
        }
        if layer.kind == LayerKind::Facts {
            let print = |printer: &mut FactPrinter<'_, '_>| printer.print_files(&layer.facts);
            return FactPrinter::run(snapshot, format, false, parallel::cores(), out, print);
        }
        format.encode(out, rule_columns(layer.kind == LayerKind::Scored), |out| {
            self.write_lines(layer, tally, format, out)
        })
    }

    fn write_lines(
        &self,
        layer: &Layer,
        tally: Tally,
        format: Format,
        mut out: impl Write + Send,
    ) -> Result<()> {
        let snapshot = &*self.snapshot;
        let sorter = Sorter::new(layer, &snapshot.vocabulary);
        let groups = (tally.groups + tally.hidden).max(1);

        // Partitions go by hash, so one of them is a fair sample of where to split the rest.
        let sample = sorter.gather(0, 0..u128::MAX);
        let step = (RULES_A_PART * groups / tally.rules.max(1) / PARTITIONS as u64).max(1);
        let splits =
            sample.iter().skip(step as usize).step_by(step as usize).map(|place| place.rank);
        let bounds: Vec<_> = [0].into_iter().chain(splits).chain([u128::MAX]).collect();
        let parts: Vec<_> = bounds.windows(2).map(|pair| pair[0]..pair[1]).collect();

        snapshot.intact()?;
        out.write_all(format.header(rule_columns(layer.kind == LayerKind::Scored)).as_bytes())
            .map_err(Error::Output)?;
        let mut printers: Vec<_> = (0..parallel::cores()).map(|_| Printer::default()).collect();
        for pass in parts.chunks(parts.len().div_ceil(groups.div_ceil(GROUPS_A_PASS) as usize)) {
            let ranks = pass[0].start..pass[pass.len() - 1].end;
            let gather = |_: &mut (), partition| Ok(sorter.gather(partition, ranks.clone()));
            let partitions = parallel::map(printers.len(), PARTITIONS, gather)?;
            let mut parts = pass.iter();
            parallel::pipeline(
                &mut printers,
                |_| Ok(parts.next()),
                |printer, ranks| {
                    printer.places.clear();
                    for places in &partitions {
                        let from = |bound| places.partition_point(|place| place.rank < bound);
                        printer.places.extend(&places[from(ranks.start)..from(ranks.end)]);
                    }
                    sorter.sort(&mut printer.places);
                    let text = printer.print(&sorter, format);
                    snapshot.intact().map(|()| text)
                },
                |text| out.write_all(&text).map_err(Error::Output),
            )?;
        }
        out.flush().map_err(Error::Output)
    }
}
