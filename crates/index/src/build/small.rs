//! An index of a few rules, made with no store. Tests and examples of the read side use it.

use std::sync::Arc;

use entaildb_rule::amount::{Amount, Score};
use entaildb_rule::files::PrivateFolder;
use entaildb_rule::packed::{EXCLUDED, Frame, HeadId, Key, Kind, PackedRule, RoleId, WordId};
use entaildb_rule::{Error, Pattern, Result, Rule};
use hashbrown::HashMap;

use super::{Merge, Rows, WordList, Workspace, extend_vocabulary, write_base};
use crate::layer::LayerInfo;
use crate::manifest::Stack;
use crate::settings::ORDERS;
use crate::{Index, Layer, LayerKind, Manifest, Snapshot, Vocabulary};

#[derive(Default)]
struct Words {
    lists: [WordList; 3],
    ids: [HashMap<String, u32>; 3],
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
        let head = HeadId(self.id(Kind::Head, &pattern.head));
        let constants = pattern.constants().map(|(role, word)| {
            (RoleId(self.id(Kind::Role, role)), WordId(self.id(Kind::Constant, word)))
        });
        Key::write(out, pattern.negated, head, constants);
        let excluded = pattern.excluded.iter().map(|role| (&role[..], EXCLUDED));
        let variables = (excluded.chain(pattern.variables()))
            .map(|(role, code)| (RoleId(self.id(Kind::Role, role)), code));
        Frame::write(out, pattern.carries, variables.collect::<Vec<_>>().into_iter());
    }

    /// The packed rule of a line, and its amount.
    fn read(&mut self, line: &str, kind: LayerKind) -> Result<(Vec<u8>, i64)> {
        let malformed = || Error::Invalid(format!("expected `a => b NUMBER`, not `{line}`"));
        let (rule, number) = line.trim().rsplit_once(' ').ok_or_else(malformed)?;
        let (antecedent, consequent) = rule.split_once(" => ").ok_or_else(malformed)?;
        let (rule, number) =
            (Rule::parse(antecedent, consequent)?, number.parse().map_err(|_| malformed())?);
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
/// [has chances](LayerInfo::has_chances).
pub fn from_rules(layers: &[(&str, &str)]) -> Result<Index> {
    let (folder, mut words) = (PrivateFolder::new()?, Words::default());
    let workspace = Workspace { folder: folder.path(), threads: 1, memory: usize::MAX };
    let no_counts = layers.iter().all(|&(name, _)| name != ORDERS[0]).then_some((ORDERS[0], ""));
    let mut packed = Vec::new();
    for &(name, lines) in no_counts.iter().chain(layers) {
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
    let layers = written.collect::<Result<_>>()?;
    // The files stay mapped after their folder has gone.
    let snapshot = empty.edited(folder.path(), |manifest| manifest.layers = layers)?;
    Ok(Index { path: folder.path().into(), snapshot: Arc::new(snapshot) })
}
