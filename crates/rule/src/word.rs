//! The one spelling of a word, and the order of roles.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::str::FromStr;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use wide::i8x16;

use crate::{Error, Problem, limits};

/// A tab inside a word is a control character that was spelled out, so it is not a space here.
fn is_space(c: char) -> bool {
    c.is_whitespace() && !c.is_control()
}

/// Drops the spaces around a word and makes each run inside it one.
pub fn tidy(word: &str) -> Cow<'_, str> {
    let word = word.trim_matches(is_space);
    let mut previous = '.';
    let untidy = word.chars().any(|c| {
        let odd = is_space(c) && (c != ' ' || previous == ' ');
        previous = c;
        odd
    });
    if untidy {
        word.split(is_space).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ").into()
    } else {
        word.into()
    }
}

/// Whether a byte needs no folding wherever it stands.
#[inline]
pub const fn is_plain(byte: u8) -> bool {
    byte > b' ' && byte < 0x7f && !byte.is_ascii_uppercase()
}

/// Whether the first `len` bytes are a word of up to 15 plain bytes. A zero must follow them, and
/// 16 bytes be there to read.
#[inline(always)]
pub fn is_short_and_plain(padded: &[u8], len: usize) -> bool {
    padded.first_chunk().is_some_and(|&bytes| {
        (unplain(bytes).to_bitmask().trailing_zeros() as usize == len) & (1..16).contains(&len)
    })
}

/// The lanes for which [`is_plain`] is false.
#[inline(always)]
pub fn unplain(bytes: [u8; 16]) -> i8x16 {
    let (bytes, splat) = (i8x16::from_array(bytes.map(u8::cast_signed)), |byte: u8| {
        i8x16::splat(byte.cast_signed())
    });
    // As signed numbers, the bytes past ASCII are below the space too.
    bytes.simd_lt(splat(b'!'))
        | bytes.simd_eq(splat(0x7f))
        | bytes.simd_gt(splat(b'@')) & bytes.simd_lt(splat(b'['))
}

/// Whether all bytes are plain, but for single spaces between them.
#[inline]
fn are_plain_words(bytes: &[u8]) -> bool {
    // Nearly all are, so it pays to read to the end with no branch.
    let (are_plain, last) = bytes.iter().fold((true, b' '), |(so_far, before), &byte| {
        (so_far & (is_plain(byte) | (byte == b' ') & (before != b' ')), byte)
    });
    are_plain && last != b' '
}

/// The word as it is compared and stored: tidy, lower-cased and in NFC.
#[inline]
pub fn fold(word: &str) -> Result<Cow<'_, str>, Problem> {
    let folded = if are_plain_words(word.as_bytes()) { word.into() } else { fold_slowly(word) };
    check_length(&folded).map(|()| folded)
}

/// Whether a store tells capitals from small letters. That is fixed when it takes its first words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Case {
    /// Words are compared and stored in lower case.
    #[default]
    Fold,
    /// `worksFor` and `worksfor` are two words.
    Keep,
}

impl Case {
    /// The word as such a store compares and keeps it: tidy and in NFC, and perhaps lower-cased.
    #[inline]
    pub fn spell(self, word: &str) -> Result<Cow<'_, str>, Problem> {
        let kept = match self {
            Case::Fold => return fold(word),
            Case::Keep if word.bytes().all(|byte| byte.is_ascii_graphic()) => word.into(),
            Case::Keep => nfc(tidy(word)),
        };
        check_length(&kept).map(|()| kept)
    }
}

impl FromStr for Case {
    type Err = Error;

    fn from_str(name: &str) -> Result<Case, Error> {
        match &name.to_ascii_lowercase()[..] {
            "fold" => Ok(Case::Fold),
            "keep" => Ok(Case::Keep),
            _ => Err(Error::Invalid(format!("the case is `fold` or `keep`, not `{name}`"))),
        }
    }
}

/// Spells a word that the caller may own.
pub fn spell_cow(word: Cow<'_, str>, case: Case) -> Result<Cow<'_, str>, Problem> {
    match word {
        Cow::Borrowed(word) => case.spell(word),
        Cow::Owned(word) => case.spell(&word).map(|spelled| spelled.into_owned().into()),
    }
}

#[inline]
fn check_length(word: &str) -> Result<(), Problem> {
    match word.len() {
        0 => Err(Problem::EmptyWord),
        1..=limits::WORD_BYTES => Ok(()),
        _ => Err(Problem::LongWord),
    }
}

fn fold_slowly(word: &str) -> Cow<'_, str> {
    if word.chars().all(|c| fold_alone(c) == Some(c)) {
        return word.into();
    }
    let mut folded = String::with_capacity(word.len());
    if word.chars().try_for_each(|c| fold_alone(c).map(|c| folded.push(c))).is_some() {
        return folded.into();
    }
    let word = tidy(word);
    if word.chars().all(|c| c == ' ' || fold_alone(c) == Some(c)) {
        return word;
    }
    // Normalising first makes both normal forms lower-case alike; lower-casing can undo NFC.
    nfc(nfc(word).to_lowercase().into())
}

fn nfc(word: Cow<'_, str>) -> Cow<'_, str> {
    if word.is_ascii() || is_nfc_quick(word.chars()) == IsNormalized::Yes {
        word
    } else {
        word.nfc().collect::<String>().into()
    }
}

/// What a character folds to, if that is one character whatever stands around it. Unicode's tables
/// are slow to search, so each block of 64 characters is worked out once.
#[inline]
fn fold_alone(c: char) -> Option<char> {
    static BLOCKS: [OnceLock<[Option<char>; 64]>; 1024] = [const { OnceLock::new() }; 1024];
    let work_out = |c: char| {
        let is_inert = |c| {
            canonical_combining_class(c) == 0 && is_nfc_quick([c].into_iter()) == IsNormalized::Yes
        };
        let mut lower = c.to_lowercase();
        // A capital sigma has a form of its own at the end of a word.
        lower.next().filter(|&first| {
            lower.next().is_none() && c != 'Σ' && !is_space(c) && is_inert(c) && is_inert(first)
        })
    };
    let code = u32::from(c);
    let Some(block) = BLOCKS.get(code as usize / 64) else { return work_out(c) };
    block.get_or_init(|| {
        std::array::from_fn(|at| char::from_u32(code & !63 | at as u32).and_then(work_out))
    })[code as usize % 64]
}

/// `subj`, `obj` and `iobj` come first, then the other roles by their bytes.
#[inline(always)]
pub fn compare_roles(a: &[u8], b: &[u8]) -> Ordering {
    role_rank(a).cmp(&role_rank(b)).then_with(|| a.cmp(b))
}

/// A number that sorts as roles do, but is equal for some that start alike. It takes no branch.
#[inline(always)]
pub fn role_rank(role: &[u8]) -> u32 {
    let Some(last) = role.len().checked_sub(1) else { return 0 };
    let byte = |at: usize| role[at.min(last)] * u8::from(at <= last);
    let start = u32::from_be_bytes([byte(0), byte(1), byte(2), byte(3)]);
    let is =
        |name: &[u8; 4], len| u32::from((start == u32::from_be_bytes(*name)) & (role.len() == len));
    match 3 * is(b"subj", 4) + 2 * is(b"obj\0", 3) + is(b"iobj", 4) {
        0 => start.max(3),
        first => 3 - first,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_agree_with_plain_folding_for_every_character() {
        for c in (0..0x2_0000).filter_map(char::from_u32).filter(|&c| !is_space(c)) {
            let word = format!("e{c}");
            let plain: String = word.nfc().collect::<String>().to_lowercase().nfc().collect();
            assert_eq!(fold(&word).unwrap(), plain, "{c:?}");
            assert_eq!(fold(&plain).unwrap(), plain, "folding {c:?} twice");
            assert_eq!(fold(&word.nfd().collect::<String>()).unwrap(), plain, "{c:?} in NFD");
        }
    }
}
