//! Counts as spreadsheets and data frames write them, read exactly.

use crate::limits::COUNT_SUM;

/// Whether `1.000` could be a thousand, as it can anywhere but in a JSON number.
#[derive(Clone, Copy, PartialEq)]
pub enum Grouping {
    Possible,
    Impossible,
}

#[inline(always)]
pub fn parse_count(text: &str, grouping: Grouping) -> Result<u64, String> {
    match text.parse() {
        Ok(count @ ..=COUNT_SUM) => Ok(count),
        _ => parse_decimal(text.trim(), grouping).map_err(|cause| match text.trim() {
            "" => "the count is empty".to_owned(),
            text => format!("the count `{}` {cause}", &text[..text.floor_char_boundary(40)]),
        }),
    }
}

fn parse_decimal(text: &str, grouping: Grouping) -> Result<u64, &'static str> {
    const TOO_LARGE: &str = "is past the limit: a store's counts must sum to less than 2^63";
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (number, exponent) =
        unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(a, b)| (a, Some(b)));
    let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
    if !all_digits(whole) || !all_digits(fraction) || whole.len() + fraction.len() == 0 {
        let grouped = text.contains(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ".,'’_".contains(c));
        return Err(if grouped {
            "is ambiguous: write it without thousands separators"
        } else {
            "is not a number"
        });
    }
    let could_be_thousands =
        fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    if could_be_thousands && exponent.is_none() && grouping == Grouping::Possible {
        return Err(
            "is ambiguous: its mark may separate thousands or decimals, so write it without one",
        );
    }
    let exponent: i16 = exponent.map_or(Ok(0), str::parse).map_err(|_| "is not a number")?;

    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    if text.starts_with('-') {
        return Err("is negative; to take counts away, use the option `subtract`");
    }
    let zeros = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
    let zeros = u32::try_from(zeros).map_err(|_| "is fractional, and must be a whole number")?;
    let count = significant.parse::<u64>().ok().zip(10u64.checked_pow(zeros));
    count
        .and_then(|(digits, scale)| digits.checked_mul(scale))
        .filter(|&it| it <= COUNT_SUM)
        .ok_or(TOO_LARGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_exactly_however_written() {
        let cases = [
            ("12", 12),
            (" 12.0 ", 12),
            ("12,00", 12),
            ("1e3", 1000),
            ("1.500E+03", 1500),
            ("+7", 7),
            ("-0", 0),
        ];
        for (text, count) in cases
            .into_iter()
            .chain([("9007199254740993.0", 9_007_199_254_740_993), ("1200e-2", 12)])
        {
            assert_eq!(parse_count(text, Grouping::Possible), Ok(count), "{text}");
        }
        assert_eq!(parse_count("1.000", Grouping::Impossible), Ok(1));
    }

    #[test]
    fn other_counts_are_refused_with_their_cause() {
        for (texts, cause) in [
            (&["", " "][..], "empty"),
            (&["1,234", "1.000", "1,234,567", "1 234"], "ambiguous"),
            (&["1.5", "0.001", "1e-1", "2,5"], "fractional"),
            (&["-3"], "negative"),
            (&["many", "NaN", "inf", "1e", ".", "0x10"], "not a number"),
            (&["9223372036854775808", "1e19", "1e400"], "limit"),
        ] {
            for text in texts {
                let error = parse_count(text, Grouping::Possible).unwrap_err();
                assert!(error.contains(cause), "{text}: {error}");
            }
        }
    }
}
