//! One line of JSON Lines, as its fields.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::lines::Flaw;

#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Passes on each field's name and the JSON of its value.
pub fn for_each_field<'a>(
    line: &'a str,
    visit: impl FnMut(Cow<'a, str>, &'a str),
) -> Result<(), Flaw> {
    struct Fields<F>(F);

    impl<'a, F: FnMut(Cow<'a, str>, &'a str)> Visitor<'a> for Fields<F> {
        type Value = ();

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("one object a line")
        }

        fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<(), M::Error> {
            while let Some((Text(name), value)) = map.next_entry::<_, &RawValue>()? {
                self.0(name, value.get());
            }
            Ok(())
        }
    }

    let mut json = serde_json::Deserializer::from_str(line);
    json.deserialize_map(Fields(visit)).and_then(|()| json.end()).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Flaw::at(line, error.column().saturating_sub(1), format!("not JSON Lines: {cause}"))
    })
}

/// The text of a value, if it is a string.
#[inline]
pub fn string(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
        return Some(inner.into());
    }
    Text::deserialize(&mut serde_json::Deserializer::from_str(json)).ok().map(|text| text.0)
}
