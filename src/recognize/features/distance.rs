//! Tree edit distance, by Zhang and Shasha's method. Inserting or deleting a node costs 1.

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
