//! The search for chains: exact, best first, and cut only by depth and least score.
//!
//! No rule scores above 1, so a chain only gets worse as it grows, and the first chain to reach a
//! node is its best. A later one is still followed if it is shorter, as it may go further before the
//! depth runs out. Steps are read a page at a time, and only when they could be next, so a search
//! that is stopped after ten chains reads little of a node that has a million.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::hash::Hash;
use std::ops::Range;

use entaildb_rule::{Error, Result};
use hashbrown::HashMap;

/// What a search moves through.
pub trait Space {
    /// Where a chain can be.
    type Node: Clone + Eq + Hash;
    /// What leads from one node to the next.
    type Rule;

    /// Appends some of the steps from a node, best first.
    fn steps(
        &mut self,
        from: &Self::Node,
        request: Request,
        out: &mut Vec<Step<Self::Node, Self::Rule>>,
    ) -> Result<Page>;
}

/// Which steps a search wants.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// The number of rules in the chain so far.
    pub rules: usize,
    /// How many more could follow this step.
    pub rules_left: usize,
    /// Weaker steps are of no use.
    pub min_score: f64,
    /// How many of the node's steps have been read before.
    pub skip: usize,
}

/// What a [`Space`] has read for a request.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    /// The number of steps, with any that it left out.
    pub read: usize,
    /// The highest score that a later step could have, if there may be one.
    pub rest: Option<f64>,
}

/// One rule's way from a node.
pub struct Step<N, R> {
    /// Where it leads.
    pub to: N,
    /// The rule.
    pub rule: R,
    /// From 0 to 1.
    pub score: f64,
    /// Whether a chain must end with it.
    pub is_final: bool,
}

/// Where a search ends.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The most rules in a chain.
    pub depth: usize,
    /// The least score of a chain.
    pub min_score: f64,
    /// Past so many steps the search fails with [`Error::Limit`].
    pub work: usize,
}

impl Bounds {
    /// A depth with which no node need be reached again by a shorter chain.
    pub const ANY_DEPTH: usize = usize::MAX;
}

/// A chain that a search has found. It is good until that search starts again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChainId(usize);

/// A chain, as its last step and the chain before that.
struct Link {
    before: Option<ChainId>,
    step: usize,
    score: f64,
    rules: usize,
}

/// The chains that go one step further than some chain, and have not been looked at yet.
struct Frontier {
    /// Of the best of them, or more if that is unread.
    score: f64,
    rules: usize,
    /// `None` for the start.
    from: Option<ChainId>,
    /// Those that have been read, among the search's steps.
    steps: Range<usize>,
    read: usize,
    rest: Option<f64>,
}

/// The greatest has the highest score, then the fewest rules, then the earliest chain before it.
impl Ord for Frontier {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score
            .total_cmp(&other.score)
            .then((other.rules, other.from).cmp(&(self.rules, self.from)))
    }
}

impl PartialOrd for Frontier {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Frontier {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Frontier {}

/// A division may round up, and must not hide a step whose chain just reaches the least score.
const ROUNDING: f64 = 1.0 - 1e-12;

/// The buffers of a search, which can be used again and again.
pub struct Search<N, R> {
    bounds: Bounds,
    start: Option<N>,
    steps: Vec<Step<N, R>>,
    links: Vec<Link>,
    frontiers: BinaryHeap<Frontier>,
    /// For each node reached, the most rules that a chain had left there.
    reached: HashMap<N, usize>,
    work: usize,
}

impl<N: Clone + Eq + Hash, R> Search<N, R> {
    /// A search that has not started.
    pub fn new(bounds: Bounds) -> Self {
        Search {
            bounds,
            start: None,
            steps: Vec::new(),
            links: Vec::new(),
            frontiers: BinaryHeap::new(),
            reached: HashMap::new(),
            work: 0,
        }
    }

    /// Forgets all chains, and starts from this node. No chain leads back to it.
    pub fn start(&mut self, node: N) {
        self.steps.clear();
        self.links.clear();
        self.frontiers.clear();
        self.reached.clear();
        self.work = 0;
        self.reached.insert(node.clone(), usize::MAX);
        self.start = Some(node);
        if self.bounds.depth > 0 {
            self.go_on(None, 1.0, 0);
        }
    }

    /// The best chain to the next node, by falling score and then by rising length.
    pub fn next(&mut self, space: &mut impl Space<Node = N, Rule = R>) -> Result<Option<ChainId>> {
        while let Some(mut frontier) = self.frontiers.pop() {
            if frontier.score < self.bounds.min_score {
                break;
            }
            let found = match frontier.steps.next() {
                Some(step) => self.arrive(Link {
                    before: frontier.from,
                    step,
                    score: frontier.score,
                    rules: frontier.rules,
                }),
                None => self.read(space, &mut frontier).map(|()| None)?,
            };
            let next = frontier.steps.clone().next().map(|step| self.steps[step].score);
            if let Some(score) = next.or(frontier.rest) {
                self.frontiers
                    .push(Frontier { score: self.score_of(frontier.from) * score, ..frontier });
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn go_on(&mut self, from: Option<ChainId>, score: f64, rules: usize) {
        self.frontiers.push(Frontier {
            score,
            rules: rules + 1,
            from,
            steps: 0..0,
            read: 0,
            rest: None,
        });
    }

    fn read(
        &mut self,
        space: &mut impl Space<Node = N, Rule = R>,
        frontier: &mut Frontier,
    ) -> Result<()> {
        let node = frontier.from.map(|chain| self.node(chain)).or(self.start.as_ref()).cloned();
        let Some(node) = node else { return Ok(()) };
        let request = Request {
            rules: frontier.rules - 1,
            rules_left: self.bounds.depth - frontier.rules,
            min_score: self.bounds.min_score / self.score_of(frontier.from).max(f64::MIN_POSITIVE)
                * ROUNDING,
            skip: frontier.read,
        };
        let first = self.steps.len();
        let page = space.steps(&node, request, &mut self.steps)?;
        (frontier.steps, frontier.rest) = (first..self.steps.len(), page.rest);
        frontier.read += page.read;
        self.work += page.read;
        if self.work > self.bounds.work {
            return Err(Error::Limit(format!(
                "the search for chains passes the limit of {} steps; ask for less depth, fewer conclusions or a higher least score",
                self.bounds.work
            )));
        }
        Ok(())
    }

    /// Follows a chain unless a better one has been there with as many rules left. Gives it if it is
    /// the first to its node.
    fn arrive(&mut self, link: Link) -> Option<ChainId> {
        let step = &self.steps[link.step];
        let rules_left = match self.bounds.depth {
            _ if step.is_final => 0,
            Bounds::ANY_DEPTH => Bounds::ANY_DEPTH,
            depth => depth - link.rules,
        };
        let earlier = self.reached.get(&step.to).copied();
        if earlier.is_some_and(|earlier| earlier >= rules_left) {
            return None;
        }
        self.reached.insert(step.to.clone(), rules_left);
        let chain = ChainId(self.links.len());
        if rules_left > 0 {
            self.go_on(Some(chain), link.score, link.rules);
        }
        self.links.push(link);
        earlier.is_none().then_some(chain)
    }

    fn score_of(&self, chain: Option<ChainId>) -> f64 {
        chain.map_or(1.0, |chain| self.score(chain))
    }

    /// The product of a chain's scores.
    pub fn score(&self, chain: ChainId) -> f64 {
        self.links[chain.0].score
    }

    /// Where a chain ends.
    pub fn node(&self, chain: ChainId) -> &N {
        &self.steps[self.links[chain.0].step].to
    }

    /// A chain's rules, the last first.
    pub fn rules(&self, chain: ChainId) -> impl Iterator<Item = &R> {
        let links = std::iter::successors(Some(chain), |chain| self.links[chain.0].before);
        links.map(|chain| &self.steps[self.links[chain.0].step].rule)
    }
}
