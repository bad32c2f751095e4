//! Tree edit distance, by Zhang and Shasha's method. Inserting or deleting a node costs 1.

/// A few tenths of a second of comparing. Sentences as people write them take a thousandth of it.
const MOST_STEPS: usize = 100_000_000;

/// An ordered tree whose nodes are numbered in post-order, so that the root is the last.
#[derive(Clone, Debug)]
pub struct Shape {
    /// For each node, the first of its subtree.
    firsts: Vec<usize>,
    /// The nodes that are no first child, rising.
    keyroots: Vec<usize>,
}

/// The cheapest way to turn one tree into another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EditScript {
    /// What it costs.
    pub distance: f32,
    /// Each node that stays, with the one that it becomes. The others are deleted or inserted.
    pub kept: Vec<(usize, usize)>,
}

struct Tables<'a, F> {
    shapes: [&'a Shape; 2],
    replace: F,
    /// Between each two subtrees.
    trees: Vec<f32>,
    /// Between the forests that begin the two subtrees last compared.
    forests: Vec<f32>,
}

impl Shape {
    /// From the number of nodes in each node's subtree. `None` unless they make one tree.
    pub fn new(sizes: &[usize]) -> Option<Shape> {
        let firsts: Vec<_> = sizes
            .iter()
            .enumerate()
            .map(|(node, size)| node.checked_sub(size.checked_sub(1)?))
            .collect::<Option<_>>()?;
        // The first nodes of the subtrees that have no parent yet.
        let mut open: Vec<usize> = Vec::new();
        for (node, &first) in firsts.iter().enumerate() {
            let children = open.drain(open.partition_point(|&it| it < first)..).next();
            (children.unwrap_or(node) == first).then(|| open.push(first))?;
        }
        let mut is_taken = vec![false; firsts.len()];
        let mut keyroots: Vec<_> = (0..firsts.len())
            .rev()
            .filter(|&node| !std::mem::replace(&mut is_taken[firsts[node]], true))
            .collect();
        keyroots.reverse();
        (open == [0]).then_some(Shape { firsts, keyroots })
    }

    /// The two trees, cut down to a depth at which comparing them takes a bounded time. What lay
    /// deeper hangs from its ancestor at that depth, and each node keeps its number.
    pub fn bounded(mut trees: [Shape; 2]) -> [Shape; 2] {
        let mut depth = trees.iter().map(|tree| tree.firsts.len()).max().unwrap_or(0);
        while depth > 1 && trees[0].work().saturating_mul(trees[1].work()) > MOST_STEPS {
            depth /= 2;
            trees = trees.map(|tree| tree.flattened(depth));
        }
        trees
    }

    /// Comparing two trees takes the product of their figures in steps.
    fn work(&self) -> usize {
        self.keyroots.iter().map(|&root| root + 1 - self.firsts[root]).sum()
    }

    fn flattened(self, depth: usize) -> Shape {
        let mut sizes = vec![1; self.firsts.len()];
        // The first nodes of the subtrees that the node is in.
        let mut above = Vec::new();
        for (node, &first) in self.firsts.iter().enumerate().rev() {
            while above.pop_if(|start| *start > node).is_some() {}
            if above.len() < depth {
                sizes[node] = node + 1 - first;
            }
            above.push(first);
        }
        Shape::new(&sizes).unwrap_or(self)
    }

    /// The least cost of turning this tree into another, given that of each replacement.
    pub fn distance(&self, other: &Shape, replace: impl Fn(usize, usize) -> f32) -> f32 {
        Tables::filled([self, other], replace).trees.last().copied().unwrap_or_default()
    }

    /// The same, with the edits.
    pub fn edits(&self, other: &Shape, replace: impl Fn(usize, usize) -> f32) -> EditScript {
        let mut tables = Tables::filled([self, other], replace);
        let mut script = EditScript {
            distance: tables.trees.last().copied().unwrap_or_default(),
            kept: Vec::new(),
        };
        let mut pending = vec![(self.firsts.len() - 1, other.firsts.len() - 1)];
        while let Some((a, b)) = pending.pop() {
            tables.compare(a, b);
            let (first_a, first_b) = (self.firsts[a], other.firsts[b]);
            let (mut rows, mut columns, width) =
                (a + 1 - first_a, b + 1 - first_b, b + 2 - first_b);
            while rows > 0 && columns > 0 {
                let (x, y, at) =
                    (first_a + rows - 1, first_b + columns - 1, rows * width + columns);
                if tables.forests[at] == tables.forests[at - width] + 1.0 {
                    rows -= 1;
                } else if tables.forests[at] == tables.forests[at - 1] + 1.0 {
                    columns -= 1;
                } else if (self.firsts[x], other.firsts[y]) == (first_a, first_b) {
                    script.kept.push((x, y));
                    (rows, columns) = (rows - 1, columns - 1);
                } else {
                    pending.push((x, y));
                    (rows, columns) = (self.firsts[x] - first_a, other.firsts[y] - first_b);
                }
            }
        }
        script
    }
}

impl<'a, F: Fn(usize, usize) -> f32> Tables<'a, F> {
    fn filled(shapes: [&'a Shape; 2], replace: F) -> Self {
        let [rows, columns] = shapes.map(|shape| shape.firsts.len());
        let mut tables = Tables {
            shapes,
            replace,
            trees: vec![0.0; rows * columns],
            forests: vec![0.0; (rows + 1) * (columns + 1)],
        };
        for &a in &shapes[0].keyroots {
            shapes[1].keyroots.iter().for_each(|&b| tables.compare(a, b));
        }
        tables
    }

    #[inline]
    fn compare(&mut self, a: usize, b: usize) {
        let Tables { shapes: [left, right], replace, trees, forests } = self;
        let (first_a, first_b) = (left.firsts[a], right.firsts[b]);
        let width = b + 2 - first_b;
        (0..width).for_each(|column| forests[column] = column as f32);
        for (row, x) in (1..).zip(first_a..=a) {
            let (done, current) = forests.split_at_mut(row * width);
            let (above, before) =
                (&done[(row - 1) * width..], &done[(left.firsts[x] - first_a) * width..]);
            let trees = &mut trees[x * right.firsts.len()..];
            current[0] = row as f32;
            for (column, y) in (1..).zip(first_b..=b) {
                let are_whole = (left.firsts[x], right.firsts[y]) == (first_a, first_b);
                let kept = if are_whole {
                    above[column - 1] + replace(x, y)
                } else {
                    before[right.firsts[y] - first_b] + trees[y]
                };
                current[column] = kept.min(above[column].min(current[column - 1]) + 1.0);
                if are_whole {
                    trees[y] = current[column];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each node has a leaf and the rest of the tree below it, on the sides that `leaf_first` picks.
    fn comb(teeth: usize, leaf_first: impl Fn(usize) -> bool) -> Shape {
        let mut sizes = std::collections::VecDeque::from([1]);
        for tooth in 0..teeth {
            if leaf_first(tooth) {
                sizes.push_front(1)
            } else {
                sizes.push_back(1)
            }
            sizes.push_back(sizes.len() + 1);
        }
        Shape::new(sizes.make_contiguous()).unwrap()
    }

    #[test]
    fn deep_trees_are_flattened_to_a_bounded_work_and_shallow_ones_are_left_alone() {
        for leaf_first in [|_| true, |tooth| tooth % 2 == 0] {
            let [text, hypothesis] =
                Shape::bounded([comb(2500, leaf_first), comb(250, leaf_first)]);
            assert!(text.work() * hypothesis.work() <= MOST_STEPS);
            assert_eq!((text.firsts.len(), hypothesis.firsts.len()), (5001, 501));
            let small = comb(30, leaf_first);
            assert_eq!(Shape::bounded([small.clone(), small.clone()])[0].firsts, small.firsts);
        }
    }
}
