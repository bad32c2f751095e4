//! An index of a few rules, made with no store. Tests and examples of the read side use it.

use std::collections::BTreeMap;
use std::sync::Arc;

use entaildb_rule::amount::{Amount, Score};
use entaildb_rule::draft::marks_of;
use entaildb_rule::files::PrivateFolder;
use entaildb_rule::packed::{
    EXCLUDED, Frame, HeadId, Key, Kind, Marks, PREMISES_PREFIX, PackedRule, RoleId, WordId,
};
use entaildb_rule::{Error, Pattern, Result, Rule};
use hashbrown::HashMap;

use super::{Merge, Rows, WordList, Workspace, extend_vocabulary, write_base, write_pages};
use crate::facts::{FactRows, FactsInfo, Shape, Table, encode};
use crate::layer::LayerInfo;
use crate::manifest::Stack;
use crate::settings::ORDERS;
use crate::{Index, Layer, LayerKind, Manifest, Snapshot, Vocabulary};

#[derive(Default)]
struct Words {
    lists: [WordList; 3],
    ids: [HashMap<String, u32>; 3],
}

fn split_number(line: &str) -> Result<(&str, f64)> {
    let split =
        line.trim().rsplit_once(' ').and_then(|(text, number)| Some((text, number.parse().ok()?)));
    split.ok_or_else(|| Error::Invalid(format!("expected a number at the end of `{line}`")))
}

impl Words {
    fn id(&mut self, kind: Kind, word: &str) -> u32 {
        let list = &mut self.lists[kind as usize];
        *self.ids[kind as usize].entry_ref(word).or_insert_with(|| {
            list.push(word.as_bytes());
            list.len() as u32 - 1
        })
    }

    fn pack(&mut self, pattern: &Pattern<'_>, out: &mut Vec<u8>) {
        if !pattern.and.is_empty() {
            let text = Pattern { distinct: false, ..pattern.clone() };
            let head = HeadId(self.id(Kind::Head, &format!("{PREMISES_PREFIX}{text}")));
            Key::write(out, false, head, std::iter::empty());
            return Frame::write(out, marks_of(pattern) | Marks::PREMISES, std::iter::empty());
        }
        let head = HeadId(self.id(Kind::Head, &pattern.head));
        let constants = pattern.constants().map(|(role, word)| {
            (RoleId(self.id(Kind::Role, role)), WordId(self.id(Kind::Constant, word)))
        });
        Key::write(out, pattern.negated, head, constants);
        let excluded = pattern.excluded.iter().map(|role| (&role[..], EXCLUDED));
        let variables = (excluded.chain(pattern.variables()))
            .map(|(role, code)| (RoleId(self.id(Kind::Role, role)), code));
        Frame::write(out, marks_of(pattern), variables.collect::<Vec<_>>().into_iter());
    }

    /// The tables of some lines such as `snore(subj=kim) 0.8`.
    fn tables(&mut self, lines: &str) -> Result<Vec<Table<'static>>> {
        let mut facts = BTreeMap::<Shape, FactRows>::new();
        for line in lines.lines().filter(|line| !line.trim().is_empty()) {
            let (clause, score) = split_number(line)?;
            let (rule, mut row) = (Rule::parse(clause, clause)?, Vec::new());
            let Pattern { negated, head, .. } = rule.antecedent();
            let mut shape = Shape {
                head: HeadId(self.id(Kind::Head, head)),
                negated: *negated,
                ..Shape::default()
            };
            for (role, word) in rule.antecedent().constants() {
                shape.roles.push(RoleId(self.id(Kind::Role, role)));
                row.push(self.id(Kind::Constant, word));
            }
            let (shape, row) = shape.canonical(&row);
            facts.entry(shape).or_insert_with(|| FactRows::new(row.len())).push(row, score);
        }
        facts
            .into_iter()
            .map(|(shape, rows)| Table::new(shape, FactRows::sorted(vec![rows], 1)?))
            .collect()
    }

    /// The packed rule of a line, and its amount.
    fn read(&mut self, line: &str, kind: LayerKind) -> Result<(Vec<u8>, i64)> {
        let (rule, number) = split_number(line)?;
        let (antecedent, consequent) = rule
            .split_once(" => ")
            .ok_or_else(|| Error::Invalid(format!("expected `=>` in `{line}`")))?;
        let rule = Rule::parse(antecedent, consequent)?;
        let mut bytes = Vec::new();
        self.pack(rule.antecedent(), &mut bytes);
        self.pack(rule.consequent(), &mut bytes);
        Ok((
            bytes,
            if kind == LayerKind::Scored { Score::new(number).stored() } else { number as i64 },
        ))
    }
}

/// Takes each layer's name, and its rules as lines such as `snore => sleep 0.8`. In `order1` and the
/// orders that follow it the number is a count. A rule that is given twice takes the higher one.
/// A layer named `wordnet` is [lexical](LayerInfo::is_lexical), and one named `english`
/// [has chances](LayerInfo::has_chances). One whose name starts with `facts` has a clause and a score
/// on each line.
pub fn from_rules(layers: &[(&str, &str)]) -> Result<Index> {
    let (folder, mut words) = (PrivateFolder::new()?, Words::default());
    let workspace = Workspace { folder: folder.path(), threads: 1, memory: usize::MAX };
    let no_counts = layers.iter().all(|&(name, _)| name != ORDERS[0]).then_some((ORDERS[0], ""));
    let (mut packed, mut facts) = (Vec::new(), Vec::new());
    for &(name, lines) in no_counts.iter().chain(layers) {
        if name.starts_with("facts") {
            let file = write_pages(folder.path(), &mut encode(&words.tables(lines)?)?)?;
            let base = Some(FactsInfo { file, shelf: 0, facts: 0, digest: 0 });
            facts.push(Ok(LayerInfo {
                facts: Stack { base, ..Stack::default() },
                ..LayerInfo::new(name, LayerKind::Facts)
            }));
            continue;
        }
        let kind = match ORDERS.iter().position(|&order| order == name) {
            Some(0) => LayerKind::Counted,
            Some(_) => LayerKind::Derived,
            None => LayerKind::Scored,
        };
        let rules =
            lines.lines().filter(|line| !line.trim().is_empty()).map(|line| words.read(line, kind));
        let info = LayerInfo {
            is_lexical: name == "wordnet",
            has_chances: name == "english",
            ..LayerInfo::new(name, kind)
        };
        packed.push((info, rules.collect::<Result<Vec<_>>>()?));
    }
    let vocabulary =
        extend_vocabulary(folder.path(), &Stack::default(), &Vocabulary::default(), &words.lists)?;
    let manifest =
        Manifest { vocabulary, layers: vec![LayerInfo::default()], ..Manifest::default() };
    let empty = Snapshot::open(manifest, folder.path(), &Snapshot::default())?;
    let written = packed.iter().map(|(info, rules)| {
        write_base(
            workspace,
            (info, &Layer::default()),
            &empty.vocabulary,
            0,
            |rows: &mut Rows, mut shard| {
                for (bytes, amount) in rules {
                    let rule = PackedRule::from_bytes(bytes);
                    rows.push(rule.antecedent.key.hash().order(), rule, *amount);
                }
                rows.sort_and_merge(Merge::Highest);
                // With no rules announced there is one shard, which takes all partitions at once.
                shard.push(0, rows, &mut ())
            },
        )
    });
    let layers = written.chain(facts).collect::<Result<_>>()?;
    // The files stay mapped after their folder has gone.
    let snapshot = empty.edited(folder.path(), |manifest| manifest.layers = layers)?;
    Ok(Index { path: folder.path().into(), snapshot: Arc::new(snapshot) })
}
