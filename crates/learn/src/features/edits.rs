//! IBM's features: what it takes to edit the text's tree into the hypothesis's.

use entaildb_language::tree::Node;
use entaildb_prove::lexicon::WordKey;

use super::side::Token;
use super::{Features, Shape, Tokens};

/// Words are named in features only where a pair differs in so few that one of them matters.
const NAMED_WORDS: usize = 6;

/// A content word with the function words that hang from it, as a Japanese bunsetsu has them.
struct Chunk<'a> {
    token: &'a Token<'a>,
    words: Vec<WordKey>,
}

/// The content words in post-order. One more node, the last, stands above all sentences.
struct Chunks<'a> {
    chunks: Vec<Chunk<'a>>,
    sizes: Vec<usize>,
}

impl<'a> Chunks<'a> {
    fn of(side: &'a Tokens<'_>) -> Self {
        let mut all = Chunks { chunks: Vec::new(), sizes: Vec::new() };
        for (sentence, tree) in side.trees.iter().enumerate() {
            tree.roots().for_each(|root| all.add(side, sentence, root, &mut Vec::new()));
        }
        all.sizes.push(all.chunks.len() + 1);
        all
    }

    /// `above` gathers the function words of the nearest content word above.
    fn add(&mut self, side: &'a Tokens<'_>, sentence: usize, node: Node, above: &mut Vec<WordKey>) {
        let (token, start, mut own) = (side.token(sentence, node), self.chunks.len(), Vec::new());
        let content = token.filter(|token| token.related.is_some());
        let words = if content.is_some() { &mut own } else { above };
        words.extend(token.map(|token| token.key));
        side.trees[sentence]
            .children(node)
            .for_each(|child| self.add(side, sentence, child, words));
        if let Some(token) = content {
            self.chunks.push(Chunk { token, words: own });
            self.sizes.push(self.chunks.len() - start);
        }
    }
}

const COSTS: [&str; 4] = ["overlap", "ontology", "thesaurus", "part of speech"];

/// From 0 to 1, in the order of [`COSTS`].
fn replacement(a: &Chunk<'_>, b: &Chunk<'_>) -> [f32; 4] {
    let shared = a.words.iter().filter(|word| b.words.contains(word)).count().min(b.words.len());
    let overlap = 1.0 - shared as f32 / (a.words.len() + b.words.len() - shared) as f32;
    if a.token.key == b.token.key {
        return [overlap, 0.0, 0.0, 0.0];
    }
    let [mut x, mut y] =
        [a, b].map(|it| it.token.related.as_ref().map_or(&[][..], |it| &it.ancestors));
    let (depth, mut common, mut path) = (x.len().max(y.len()).max(1), 0, u8::MAX);
    while let ([p, later_x @ ..], [q, later_y @ ..]) = (x, y) {
        if p.0 == q.0 {
            (common, path) = (common + 1, path.min(p.1.saturating_add(q.1)));
        }
        (x, y) = (if p.0 <= q.0 { later_x } else { x }, if q.0 <= p.0 { later_y } else { y });
    }
    let thesaurus = 1.0 - common as f32 / depth as f32;
    let by_tag = if a.token.tag == b.token.tag { 0.25 + thesaurus / 2.0 } else { 1.0 };
    [overlap, 1.0 - 1.0 / (1.0 + f32::from(path)), thesaurus, by_tag]
}

fn tag(token: &Token<'_>) -> String {
    format!("{:?}", token.tag).to_uppercase()
}

pub fn add(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let [a, b] = [t, h].map(Chunks::of);
    let (Some(from), Some(to)) = (Shape::new(&a.sizes), Shape::new(&b.sizes)) else { return };
    let [from, to] = Shape::bounded([from, to]);
    let (rows, columns) = (a.chunks.len(), b.chunks.len());
    let costs: Vec<_> =
        a.chunks.iter().flat_map(|x| b.chunks.iter().map(move |y| replacement(x, y))).collect();
    // The two nodes that stand above all match each other alone.
    let cost = |x: usize, y: usize| {
        if x < rows && y < columns {
            costs[x * columns + y]
        } else {
            [if (x, y) == (rows, columns) { 0.0 } else { 2.0 }; 4]
        }
    };
    for (which, name) in COSTS.iter().enumerate() {
        let distance = from.distance(&to, |x, y| cost(x, y)[which]);
        features.measure(format!("distance:{name}"), distance / rows.max(columns).max(1) as f32);
    }

    let mut script = from.edits(&to, |x, y| cost(x, y).iter().sum::<f32>() / 4.0);
    script.kept.retain(|&(x, y)| x < rows && y < columns);
    // A long text loses most of its words whatever the answer is.
    features.measure(
        "distance:less deletions",
        (script.distance - (rows - script.kept.len()) as f32) / columns.max(1) as f32,
    );
    let deleted: Vec<_> = (0..rows)
        .filter(|&x| script.kept.iter().all(|it| it.0 != x))
        .map(|x| a.chunks[x].token)
        .collect();
    let inserted: Vec<_> = (0..columns)
        .filter(|&y| script.kept.iter().all(|it| it.1 != y))
        .map(|y| b.chunks[y].token)
        .collect();
    for (edit, tokens) in [("delete", deleted), ("insert", inserted)] {
        features.measure(format!("edits:{edit}"), (tokens.len() as f32).ln_1p());
        for token in tokens.iter().filter(|_| tokens.len() <= NAMED_WORDS) {
            features.marks.extend([
                format!("edits:{edit} {}", token.lemma.to_lowercase()),
                format!("edits:{edit} {}", tag(token)),
            ]);
        }
    }
    let replaced = script
        .kept
        .iter()
        .map(|&(x, y)| (a.chunks[x].token, b.chunks[y].token))
        .filter(|(x, y)| x.key != y.key);
    features.measure("edits:replace", (replaced.clone().count() as f32).ln_1p());
    for (x, y) in replaced {
        let words = format!("edits:replace {} by {}", x.lemma, y.lemma).to_lowercase();
        features.marks.extend([words, format!("edits:replace {} by {}", tag(x), tag(y))]);
    }
}

/// The words that each side has alone, singly and in pairs. Those that both have would mark the
/// topic, and not the answer.
pub fn word_pairs(t: &Tokens<'_>, h: &Tokens<'_>, features: &mut Features) {
    let alone = |side: &Tokens<'_>, other: &Tokens<'_>| {
        let words = side.tokens.iter().filter(|token| !other.keys.contains(&token.key));
        let words: Vec<_> = words
            .take(2 * NAMED_WORDS + 1)
            .map(|it| (it.lemma.to_lowercase(), it.related.is_some()))
            .collect();
        Some(words).filter(|words| words.len() <= 2 * NAMED_WORDS).unwrap_or_default()
    };
    let (lost, new) = (alone(t, h), alone(h, t));
    features.marks.extend(lost.iter().map(|it| format!("pairs:{} in the text", it.0)));
    features.marks.extend(new.iter().map(|it| format!("pairs:{} in the hypothesis", it.0)));
    if lost.len() + new.len() <= NAMED_WORDS {
        for a in &lost {
            features.marks.extend(
                new.iter().filter(|b| a.1 == b.1).map(|b| format!("pairs:{} and {}", a.0, b.0)),
            );
        }
    }
}
