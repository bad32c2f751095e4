//! Tree edit distance, beside PyPI's `apted`.

use entaildb::rte::Shape;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Sandbox;

const APTED: &str = "
import apted, json
class Costs(apted.Config):
    def rename(self, a, b): return abs(a[0] - b[0]) / 2
    def children(self, node): return node[1]
print([apted.APTED(a, b, Costs()).compute_edit_distance() for a, b in json.load(open('trees'))])
";

/// Adds each node's label and size in post-order, and gives the tree as `[label, children]`.
fn grow(rng: &mut Rng, size: usize, nodes: &mut Vec<(u8, usize)>) -> Value {
    let (mut left, mut children) = (size - 1, Vec::new());
    while left > 0 {
        let share = rng.usize(1..=left);
        children.push(grow(rng, share, nodes));
        left -= share;
    }
    nodes.push((rng.u8(..6), size));
    json!([nodes[nodes.len() - 1].0, children])
}

#[test]
fn distances_are_apteds_and_the_edits_cost_that_much() {
    let (mut rng, mut trees, mut distances) = (Rng::with_seed(3), Vec::new(), Vec::new());
    for _ in 0..300 {
        let [mut a, mut b] = [Vec::new(), Vec::new()];
        trees.push([&mut a, &mut b].map(|nodes| {
            let size = rng.usize(1..20);
            grow(&mut rng, size, nodes)
        }));
        let [from, to] =
            [&a, &b].map(|it| Shape::new(&it.iter().map(|it| it.1).collect::<Vec<_>>()).unwrap());
        let replace = |x: usize, y: usize| f32::from(a[x].0.abs_diff(b[y].0)) / 2.0;
        let script = from.edits(&to, replace);
        let replacing: f32 = script.kept.iter().map(|&(x, y)| replace(x, y)).sum();
        assert_eq!(replacing + (a.len() + b.len() - 2 * script.kept.len()) as f32, script.distance);
        distances.push(from.distance(&to, replace));
        assert_eq!(distances.last(), Some(&script.distance));
    }
    let sandbox = Sandbox::new();
    sandbox.write("trees", json!(trees).to_string()).write("peer.py", APTED);
    let python = option_env!("ENTAILDB_SETUP_PYTHON").unwrap_or("python3");
    let theirs = sandbox.shell(&format!("'{python}' peer.py")).ok().out;
    assert_eq!(distances, serde_json::from_str::<Vec<f32>>(&theirs).unwrap());
}

#[test]
fn sizes_that_make_no_tree_are_refused() {
    for sizes in [&[][..], &[0], &[2], &[1, 1], &[1, 2, 2, 4]] {
        assert!(Shape::new(sizes).is_none(), "{sizes:?}");
    }
}
