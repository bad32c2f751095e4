//! Universal Dependencies, versions 1 and 2.

use crate::tree::Relation::*;
use crate::tree::{Relation, Tree};

pub fn relation(label: &str) -> Option<Relation> {
    Some(match label {
        "nsubj" | "csubj" => Subject,
        "nsubj:pass" | "csubj:pass" | "nsubjpass" | "csubjpass" => PassiveSubject,
        "nsubj:outer" | "csubj:outer" => Other,
        "obj" | "dobj" => Object,
        "iobj" => IndirectObject,
        "obl:agent" => Agent,
        "obl" | "nmod" => Oblique,
        "nmod:poss" | "det:poss" => Possessor,
        "ccomp" => Complement,
        "xcomp" => OpenComplement,
        "advcl" => AdverbialClause,
        "acl" => NounClause,
        "acl:relcl" => RelativeClause,
        "parataxis" => Parataxis,
        "conj" => Conjunct,
        "cc" => Conjunction,
        "appos" => Apposition,
        "amod" => Adjective,
        "advmod" | "neg" | "cc:preconj" => Adverb,
        "det" => Determiner,
        "nummod" => Number,
        "compound" | "flat" | "name" | "nmod:desc" => Compound,
        "compound:prt" => Particle,
        "case" => Case,
        "fixed" | "mwe" => Fixed,
        "mark" => Marker,
        "aux" => Auxiliary,
        "aux:pass" | "auxpass" => PassiveAuxiliary,
        "cop" => Copula,
        "expl" => Expletive,
        "punct" => Punctuation,
        _ => return relation(label.rsplit_once(':')?.0),
    })
}

/// In "he is in the garden" the garden is no predicate, so the copula becomes the head.
pub fn raise_copulas_of_prepositions(tree: &mut Tree) {
    for node in tree.nodes() {
        if let (Some(head), Copula) = (tree.words[node].head, tree.words[node].relation)
            && tree.attached_as(head, Case).is_some_and(|case| case > node && case < head)
        {
            tree.promote(node, Oblique, |relation| {
                !matches!(relation, Case | Determiner | Adjective | Number | Compound | Possessor)
                    && !matches!(relation, Oblique | NounClause | RelativeClause | Apposition)
            });
        }
    }
}
