//! Parts of speech and grammatical features, from Universal Dependencies or Penn Treebank tags.

use bitflags::bitflags;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tag {
    Adjective,
    Adposition,
    Adverb,
    Auxiliary,
    Determiner,
    Name,
    Noun,
    Number,
    Pronoun,
    Punctuation,
    Verb,
    #[default]
    Other,
}

const PENN_TAGS: &str = "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ADD AFX GW HYPH NFP XX";

/// Whether a word could be English, by its tag in its treebank's own set.
pub fn could_be_english(own_tag: &str) -> bool {
    !own_tag.starts_with(char::is_alphabetic) || PENN_TAGS.split(' ').any(|tag| tag == own_tag)
}

impl Tag {
    pub fn of(universal: &str, penn: &str) -> Tag {
        match universal {
            "ADJ" => Tag::Adjective,
            "ADP" => Tag::Adposition,
            "ADV" => Tag::Adverb,
            "AUX" => Tag::Auxiliary,
            "DET" => Tag::Determiner,
            "PROPN" => Tag::Name,
            "NOUN" => Tag::Noun,
            "NUM" => Tag::Number,
            "PRON" => Tag::Pronoun,
            "PUNCT" | "SPACE" => Tag::Punctuation,
            "VERB" => Tag::Verb,
            "CCONJ" | "CONJ" | "INTJ" | "PART" | "SCONJ" | "SYM" | "X" => Tag::Other,
            _ => Tag::of_penn(penn),
        }
    }

    fn of_penn(penn: &str) -> Tag {
        match penn.as_bytes() {
            [b'J', b'J', ..] => Tag::Adjective,
            b"IN" | b"RP" => Tag::Adposition,
            [b'R', b'B', ..] | b"WRB" => Tag::Adverb,
            b"MD" => Tag::Auxiliary,
            b"DT" | b"PDT" => Tag::Determiner,
            [b'N', b'N', b'P', ..] => Tag::Name,
            [b'N', b'N', ..] => Tag::Noun,
            b"CD" => Tag::Number,
            [b'P', b'R', b'P', ..] | [b'W', b'P', ..] | b"WDT" | b"EX" => Tag::Pronoun,
            b"." | b"," | b":" | b"``" | b"''" | b"(" | b")" | b"-LRB-" | b"-RRB-" | b"HYPH" => {
                Tag::Punctuation
            }
            [b'V', b'B', ..] => Tag::Verb,
            _ => Tag::Other,
        }
    }

    pub fn is_nominal(self) -> bool {
        matches!(self, Tag::Name | Tag::Noun | Tag::Pronoun | Tag::Number)
    }

    pub fn is_verbal(self) -> bool {
        matches!(self, Tag::Verb | Tag::Auxiliary)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
 /// `Polarity=Neg`, which a negator has, and in some languages any word with a negative prefix.
 const NEGATIVE = 1;
        const PASSIVE = 1 << 1;
        const PAST = 1 << 2;
        const FINITE = 1 << 3;
        const PARTICIPLE = 1 << 4;
        const PLURAL = 1 << 5;
        const INTERROGATIVE = 1 << 6;
        const RELATIVE = 1 << 7;
        const REFLEXIVE = 1 << 8;
        const DATIVE = 1 << 9;
        /// A case that does the work of a preposition.
        const OBLIQUE_CASE = 1 << 10;
        /// A mood that does not assert.
        const UNREAL = 1 << 11;
        const COMPARATIVE = 1 << 12;
        const SUPERLATIVE = 1 << 13;
        const NEGATIVE_PRONOUN = 1 << 14;
 const FUTURE = 1 << 15;
 const IMPERATIVE = 1 << 16;
 const ORDINAL = 1 << 17;
 /// A feature that of English words only pronouns have.
 const FOREIGN = 1 << 18;
 const PAST_PARTICIPLE = Self::PAST.bits() | Self::PARTICIPLE.bits();
    }
}

impl Features {
    pub fn of(universal: &str, penn: &str) -> Features {
        let from_tag = match penn {
            "VBD" => Features::FINITE | Features::PAST,
            "VBZ" | "VBP" | "MD" => Features::FINITE,
            "VBN" => Features::PAST_PARTICIPLE,
            "VBG" => Features::PARTICIPLE,
            "NNS" | "NNPS" => Features::PLURAL,
            "JJR" | "RBR" => Features::COMPARATIVE,
            "JJS" | "RBS" => Features::SUPERLATIVE,
            _ => Features::empty(),
        };
        let mut start = 0;
        let ends = universal.bytes().enumerate().filter(|it| it.1 == b'|').map(|it| it.0);
        ends.chain([universal.len()]).fold(from_tag, |features, end| {
            features | Features::named(&universal[std::mem::replace(&mut start, end + 1)..end])
        })
    }

    fn named(feature: &str) -> Features {
        match feature {
            "Polarity=Neg" => Features::NEGATIVE,
            "PronType=Neg" => Features::NEGATIVE_PRONOUN,
            "Tense=Fut" => Features::FUTURE,
            "NumType=Ord" => Features::ORDINAL,
            "Mood=Imp" => Features::UNREAL | Features::IMPERATIVE,
            "Gender=Masc" | "Gender=Fem" | "Gender=Com" | "Polarity=Pos" => Features::FOREIGN,
            "Voice=Pass" => Features::PASSIVE,
            "Tense=Past" | "Tense=Imp" | "Tense=Pqp" => Features::PAST,
            "VerbForm=Fin" => Features::FINITE,
            "VerbForm=Part" | "VerbForm=Ger" => Features::PARTICIPLE,
            "Number=Plur" => Features::PLURAL,
            "PronType=Int" => Features::INTERROGATIVE,
            "PronType=Rel" => Features::RELATIVE,
            "PronType=Int,Rel" => Features::INTERROGATIVE | Features::RELATIVE,
            "Reflex=Yes" => Features::REFLEXIVE,
            "Case=Dat" => Features::DATIVE,
            "Case=Nom" | "Case=Acc" | "Case=Gen" => Features::empty(),
            "Mood=Ind" => Features::empty(),
            _ if feature.starts_with("Mood=") => Features::UNREAL,
            "Degree=Cmp" => Features::COMPARATIVE,
            "Degree=Sup" => Features::SUPERLATIVE,
            _ if feature.starts_with("Case=") => Features::OBLIQUE_CASE,
            _ => Features::empty(),
        }
    }
}
