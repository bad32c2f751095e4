//! Minipar's categories and labels. Its heads are chosen as spaCy's are.

use super::Link;
use crate::tags::{Features, Tag};
use crate::tree::Relation::*;
use crate::tree::{Node, Tree};
use crate::words::Class;

pub fn tag(category: &str, form: &str) -> Tag {
    match category {
        "N" if form.starts_with(char::is_uppercase) => Tag::Name,
        "N" => Tag::Noun,
        "V" | "VBE" => Tag::Verb,
        "Aux" | "have" | "be" => Tag::Auxiliary,
        "A" => Tag::Adjective,
        "Prep" => Tag::Adposition,
        "Det" | "PreDet" | "PostDet" => Tag::Determiner,
        "NUM" => Tag::Number,
        _ if !form.contains(char::is_alphanumeric) => Tag::Punctuation,
        _ => Tag::Other,
    }
}

pub fn link(tree: &Tree, node: Node) -> Link {
    let (tag, head) = (tree.words[node].tag, tree.words[node].given_head);
    let modifies_noun = head.is_some_and(|head| tree.words[head].tag.is_nominal());
    Link::Is(match tree.label(node) {
        "pcomp-n" => return Link::ObjectOfPreposition,
        "pcomp-c" => return Link::ClauseOfPreposition,
        "pred" | "mod" | "guest" if tag == Tag::Adposition => Oblique,
        "pred" | "desc" => return Link::Predicate,
        "s" if head.is_some_and(|head| tree.has(head, Features::PASSIVE)) => PassiveSubject,
        "s" | "subj" => Subject,
        "obj" | "obj2" => Object,
        "obj1" => IndirectObject,
        "by-subj" => Agent,
        "mod" | "pnmod" if modifies_noun => Adjective,
        "mod" if tag == Tag::Verb => AdverbialClause,
        "mod" | "amod" | "guest" | "neg" | "wha" => Adverb,
        "fc" | "comp1" => Complement,
        "sc" => OpenComplement,
        "rel" => RelativeClause,
        "vrel" => NounClause,
        "conj" => Conjunct,
        "punc" if tree.is(node, Class::ADDITION | Class::ALTERNATIVE) => Conjunction,
        "punc" => Punctuation,
        "appo" => Apposition,
        "det" | "pre" | "post" => Determiner,
        "gen" => Possessor,
        "num" => Number,
        "nn" | "lex-mod" | "title" => Compound,
        "c" => Marker,
        "aux" if tree.is(node, Class::CONDITION) => Marker,
        "aux" | "have" | "be" | "inv-aux" | "inv-be" | "inv-have" => Auxiliary,
        _ => Other,
    })
}
