//! One line of N-Triples as three words.

use entaildb_rule::files::lines::Flaw;
use oxrdf::Term;
use oxttl::NTriplesParser;

/// Whether a line is N-Triples, or is meant to be.
pub fn looks_like(line: &str) -> bool {
    let line = line.trim();
    (line.starts_with('<') || line.starts_with("_:"))
        && (line.ends_with('.') || matches!(read(line), Ok(Some(_))))
}

/// An IRI loses its brackets, and a literal its quotes and its type, but not its language.
fn word(term: Term) -> String {
    match term {
        Term::NamedNode(node) => node.into_string(),
        Term::Literal(literal) => match literal.language() {
            Some(language) => format!("{}@{language}", literal.value()),
            None => literal.value().to_owned(),
        },
        blank => blank.to_string(),
    }
}

/// `None` for a comment.
pub fn read(line: &str) -> Result<Option<[String; 3]>, Flaw> {
    // Real dumps have IRIs that are not valid, and here they are only names.
    let mut triples = NTriplesParser::new().lenient().for_slice(line);
    let first =
        triples.next().transpose().and_then(|first| triples.next().transpose().map(|_| first));
    let triple = first.map_err(|error| Flaw {
        column: error.location().start.column as usize + 1,
        cause: format!("this is not N-Triples: {}", error.message()),
    })?;
    Ok(triple.map(|it| [word(it.subject.into()), it.predicate.into_string(), word(it.object)]))
}
