//! A short way to write trees.

/// CoNLL-U from words written as `form[:lemma]/TAG/head/label[/features]`.
pub fn conllu(words: &str) -> String {
    let lines = words.split_whitespace().zip(1..).map(|(word, id)| {
        let parts: Vec<_> = word.split('/').collect();
        let (form, lemma) = parts[0].split_once(':').unwrap_or((parts[0], parts[0]));
        let features = parts.get(4).unwrap_or(&"_");
        format!(
            "{id}\t{form}\t{lemma}\t{}\t_\t{features}\t{}\t{}\t_\t_\n",
            parts[1], parts[2], parts[3]
        )
    });
    lines.collect::<String>() + "\n"
}
