//! A layer as its readers see it: the base segment's rules, as the overlay amends them.

use std::ops::Range;
use std::sync::Arc;

use entaildb_rule::packed::{HeadId, Key, PackedPattern, PackedRule};
use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use crate::documents::Archive;
use crate::facts::{FactFile, FactsInfo};
use crate::group::{Group, Member};
use crate::manifest::Stack;
use crate::mapped::Mapped;
use crate::order::Ranking;
use crate::reverse::{Located, Spot, Tags};
use crate::segment::{Segment, SegmentInfo};
use crate::{Visibility, Vocabulary};

/// Where a layer's rules come from, which decides how they are scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LayerKind {
    /// Loaded or mined. A rule scores its share of its group's counts.
    #[default]
    Counted,
    /// Made by the join, and scored as a counted layer is.
    Derived,
    /// Imported, with fixed scores in place of counts.
    Scored,
    /// Imported facts, and no rules.
    Facts,
    /// The parsed sentences of imported texts.
    Documents,
}

impl LayerKind {
    /// Whether an import made it, so that it can be replaced and dropped.
    pub fn is_imported(self) -> bool {
        matches!(self, LayerKind::Scored | LayerKind::Facts | LayerKind::Documents)
    }

    /// What a layer of this kind is counted in.
    pub fn unit(self) -> &'static str {
        match self {
            LayerKind::Facts => "fact",
            LayerKind::Documents => "sentence",
            _ => "rule",
        }
    }

    pub(crate) fn has_stored_rules(self) -> bool {
        matches!(self, LayerKind::Counted | LayerKind::Scored)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LayerInfo {
    pub name: String,
    pub kind: LayerKind,
    /// Whether it comes from a collection of words or phrases. Such a rule puts one word in place of
    /// another, so a proof keeps the rest of the sentence, although the rule has no `...`.
    pub is_lexical: bool,
    /// Whether each score is the chance that a reader accepts the conclusion, as a rulebook's is.
    pub has_chances: bool,
    /// Whether an import of format 2 made it, whose rules take some verbs for nouns, and miss others.
    pub is_outdated: bool,
    /// For rules that are only ever written whole, the generation that wrote them, which starts their
    /// keys in RocksDB. Otherwise 0.
    pub shelf: u64,
    /// The overlay holds changed rules with their whole counts, and their groups' whole totals.
    pub segments: Stack<SegmentInfo>,
    /// Whether the overlay may give a rule a lower count than the base does. If not, a query
    /// need not look for outdated rules: each comes after its successor, and adds nothing.
    pub lowered: bool,
    pub tally: Tally,
    /// The overlay holds the facts that are new, or that score more than in the base. A layer of
    /// documents has its files here too.
    pub facts: Stack<FactsInfo>,
    /// The number of distinct facts in the two, or of sentences.
    pub fact_count: u64,
}

impl LayerInfo {
    /// With no rules.
    pub fn new(name: &str, kind: LayerKind) -> LayerInfo {
        LayerInfo { name: name.to_owned(), kind, ..LayerInfo::default() }
    }

    /// The same layer, with all its rules in one new segment.
    pub fn with_base(&self, base: SegmentInfo, tally: Tally) -> LayerInfo {
        let segments = Stack { base: Some(base), ..Stack::default() };
        LayerInfo { segments, tally, lowered: false, ..self.clone() }
    }
}

/// The size of a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Rules, hidden ones included.
    pub rules: u64,
    /// Rules that are pruned or blocked.
    pub hidden: u64,
    /// Groups with a visible rule.
    pub groups: u64,
    /// The sum of all counts.
    pub count: u128,
}

#[derive(Clone, Default)]
pub struct Layer {
    pub base: Option<Segment>,
    pub overlay: Option<Segment>,
    pub lowered: bool,
    pub visibility: Visibility,
    pub kind: LayerKind,
    /// The base and then the overlay, of a layer of facts.
    pub facts: Vec<FactFile>,
    /// The same, of a layer of documents.
    pub documents: Vec<Arc<Mapped>>,
}

impl Layer {
    pub fn archives(&self) -> impl Iterator<Item = Archive<'_>> {
        self.documents.iter().map(|file| Archive::new(file.body()))
    }
}

/// One group, from either segment or both.
#[derive(Clone, Copy)]
pub struct LiveGroup<'a> {
    /// The overlay's if it has one.
    newest: Group<'a>,
    amended: Option<Group<'a>>,
}

impl<'a> LiveGroup<'a> {
    fn new(base: Option<Group<'a>>, overlay: Option<Group<'a>>) -> Option<Self> {
        Some(LiveGroup { newest: overlay.or(base)?, amended: overlay.and(base) })
    }

    #[inline]
    pub fn key(&self) -> Key<'a> {
        self.newest.key
    }

    #[inline]
    pub fn total(&self) -> u128 {
        self.newest.total()
    }

    /// Replaces `members` by the rules that pass `test`, as in [`LiveGroup::for_each_while`], in
    /// the order in which a fresh base would hold them.
    pub fn ranked(
        &self,
        test: impl Fn(&Member<'a>) -> bool,
        vocabulary: &Vocabulary,
        visibility: &Visibility,
        members: &mut Vec<Member<'a>>,
    ) {
        members.clear();
        self.for_each_while(test, |member| members.push(member));
        if self.amended.is_some() {
            members.sort_by_key(|member| member.frame.0);
            Ranking::default().rank(self.key(), members, vocabulary, visibility);
        }
    }

    /// Visits the rules, hidden ones included.
    #[inline]
    pub fn for_each(&self, visit: impl FnMut(Member<'a>)) {
        self.for_each_while(|member| member.count > 0, visit);
    }

    /// Visits the rules that pass a test which, once failed, is failed by the rest of a list.
    #[inline]
    pub fn for_each_while(
        &self,
        test: impl Fn(&Member<'a>) -> bool,
        mut visit: impl FnMut(Member<'a>),
    ) {
        let passing = |group: Group<'a>| group.lists().flat_map(|list| list.take_while(&test));
        passing(self.newest).for_each(&mut visit);
        if let Some(base) = self.amended {
            let identity = |member: Member<'a>| (member.frame, member.consequent);
            let changed: HashSet<_> = self.newest.members().map(identity).collect();
            passing(base).filter(|&member| !changed.contains(&identity(member))).for_each(visit);
        }
    }
}

impl Layer {
    /// The overlay first.
    #[inline]
    pub fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.overlay.iter().chain(&self.base)
    }

    pub fn group(&self, key: Key<'_>) -> Option<LiveGroup<'_>> {
        let hash = key.hash();
        let [base, overlay] = [&self.base, &self.overlay].map(|it| it.as_ref()?.group(key, hash));
        LiveGroup::new(base, overlay)
    }

    /// Visits the groups of some buckets of one partition, in no particular order.
    pub fn for_each_group<'a>(
        &'a self,
        buckets: Range<usize>,
        mut visit: impl FnMut(LiveGroup<'a>),
    ) {
        let groups = |segment: &'a Option<Segment>| {
            segment.as_ref().map(|segment| segment.groups(buckets.clone())).unwrap_or_default()
        };
        let mut amendments: hashbrown::HashMap<_, _> =
            groups(&self.overlay).map(|it| (it.key, it)).collect();
        for group in groups(&self.base) {
            let overlay = if amendments.is_empty() { None } else { amendments.remove(&group.key) };
            visit(LiveGroup {
                newest: overlay.unwrap_or(group),
                amended: overlay.and(Some(group)),
            });
        }
        amendments.into_values().for_each(|newest| visit(LiveGroup { newest, amended: None }));
    }

    /// A rule's count, hidden or not, or 0.
    pub fn count(&self, rule: PackedRule<'_>) -> u64 {
        let hash = rule.antecedent.key.hash();
        self.segments().find_map(|segment| segment.count(rule, hash)).unwrap_or(0)
    }

    /// Visits the visible rules with this antecedent whose count is at least `min_count`.
    pub fn rules_from<'a>(
        &'a self,
        antecedent: PackedPattern<'_>,
        min_count: u64,
        mut visit: impl FnMut(Member<'a>),
    ) {
        let hash = antecedent.key.hash();
        let [base, overlay] =
            [&self.base, &self.overlay].map(|it| it.as_ref()?.list(antecedent, hash));
        let wanted = |member: &Member<'_>| self.admits(antecedent.key, member, min_count);
        overlay.into_iter().flatten().take_while(wanted).for_each(&mut visit);
        let amendments = self.overlay.as_ref().zip(overlay);
        let is_current = |member: &Member<'_>| {
            amendments.is_none_or(|(segment, list)| {
                segment.count_in(hash, list, member.consequent).is_none()
            })
        };
        base.into_iter().flatten().take_while(wanted).filter(is_current).for_each(visit);
    }

    #[inline]
    pub fn admits(&self, key: Key<'_>, member: &Member<'_>, min_count: u64) -> bool {
        member.count >= min_count && self.visibility.shows(member.count, member.rule(key))
    }

    /// A count, a total or a least count as it applies here: a scored layer has no counts, so 0.
    #[inline]
    pub fn if_counted<N: Default>(&self, count: N) -> N {
        if self.kind == LayerKind::Scored { N::default() } else { count }
    }

    /// Visits the rules with this consequent head that `wanted` and then `accept` let through,
    /// hidden ones included, with their counts and their groups' totals.
    pub fn rules_into<'a>(
        &'a self,
        head: HeadId,
        wanted: Tags,
        accept: impl Fn(PackedPattern<'a>, u64) -> bool,
        mut visit: impl FnMut(Located<'a>),
    ) {
        if let Some(overlay) = &self.overlay {
            overlay.rules_into(
                head,
                wanted,
                |it, count| count > 0 && accept(it, count),
                |mut found| {
                    found.spot.is_in_overlay = true;
                    visit(found);
                },
            );
        }
        if let Some(base) = &self.base {
            base.rules_into(head, wanted, accept, |found| {
                self.amended(found).into_iter().for_each(&mut visit)
            });
        }
    }

    /// A rule of the base with its group's present total, unless the overlay has replaced it.
    #[inline]
    fn amended<'a>(&self, found: Located<'a>) -> Option<Located<'a>> {
        let Some(overlay) = &self.overlay else { return Some(found) };
        let (antecedent, hash) = (found.rule.antecedent, found.rule.antecedent.key.hash());
        let Some(group) = overlay.group(antecedent.key, hash) else { return Some(found) };
        let (total, lists) = group.open();
        let newer = lists
            .with_frame(antecedent.frame)
            .and_then(|list| overlay.count_in(hash, list, found.rule.consequent));
        newer.is_none().then_some(Located { total, ..found })
    }

    pub fn segment_of(&self, spot: Spot) -> Option<&Segment> {
        if spot.is_in_overlay { &self.overlay } else { &self.base }.as_ref()
    }

    /// The rule that [`Layer::rules_into`] gave with this spot.
    pub fn rule_at(&self, spot: Spot) -> Option<Located<'_>> {
        let found = self.segment_of(spot)?.rule_at(spot)?;
        if spot.is_in_overlay { Some(Located { spot, ..found }) } else { self.amended(found) }
    }
}
