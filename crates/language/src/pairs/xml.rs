//! The XML of RTE, RITE and FraCaS. No DTD is read, and only XML's own entities are known.

use std::io::Cursor;

use entaildb_rule::Result;
use entaildb_rule::files::lines::{Flaw, Lines, encoding_named};
use entaildb_rule::files::source::{Source, unreadable};
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Raw;

/// A whole document may stand on one line.
pub const LINE_BYTES: usize = 1 << 30;
/// Elements that mark up letters. Any other inside a sentence, such as `<br/>`, parts words.
const INLINE: [&str; 9] = ["a", "b", "em", "i", "span", "strong", "sub", "sup", "u"];

/// A line and what is wrong with it.
type Fault = (u64, String);

/// Reads a file in the encoding that it declares, unless a byte-order mark or the user names another.
pub(super) fn read(file: &str, mut lines: Lines) -> Result<Vec<Raw>> {
    let is_decoded = lines.has_known_encoding();
    let declared = match Reader::from_reader(lines.peek(0).unwrap_or_default()).read_event() {
        Ok(Event::Decl(declaration)) if !is_decoded => {
            declaration.encoding().and_then(Result::ok).map(String::from)
        }
        _ => None,
    };
    if let Some(name) = declared {
        let (mut bytes, mut chunk) = (Vec::new(), Vec::new());
        while lines.next_text(file, &mut chunk, 0)?.is_some() {
            bytes.append(&mut chunk);
        }
        // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        let encoding = encoding_named(&name)
            .map_err(|error| entaildb_rule::Error::bad_file(file, error))?
            .output_encoding();
        let source =
            Source::new(Box::new(Cursor::new(bytes))).map_err(|error| unreadable(file, &error))?;
        lines = Lines::new(source, Some(encoding));
        lines.limit = LINE_BYTES;
    }
    read_text(&lines.read_to_end(file)?)
        .map_err(|(line, cause)| Flaw::new(cause).in_file(file, line))
}

fn read_text(text: &str) -> Result<Vec<Raw>, Fault> {
    let (mut reader, mut pairs) = (Reader::from_str(text), Pairs::default());
    reader.config_mut().expand_empty_elements = true;
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += memchr::memchr_iter(
            b'\n',
            &text.as_bytes()[std::mem::replace(&mut counted, position)..position],
        )
        .count() as u64;
        match reader.read_event().map_err(|error| (line, error.to_string()))? {
            Event::Eof if pairs.depth > 0 => return Err((line, "the XML is cut off".into())),
            Event::Eof if pairs.all.is_empty() => {
                return Err((1, "expected `pair` or `problem` elements".into()));
            }
            Event::Eof => return Ok(pairs.all),
            event => pairs.take(event, line).map_err(|cause| (line, cause))?,
        }
    }
}

#[derive(Default)]
struct Pairs {
    all: Vec<Raw>,
    depth: usize,
    /// While inside a premise or a hypothesis: its depth, whether it is the latter, and its text.
    open: Option<(usize, bool, String)>,
}

fn attribute(element: &BytesStart<'_>, names: &[&str]) -> Result<Option<String>, String> {
    let found = names
        .iter()
        .find_map(|name| element.try_get_attribute(name).transpose())
        .transpose()
        .map_err(|it| it.to_string())?;
    found
        .map(|it| {
            it.normalized_value(XmlVersion::Implicit1_0)
                .map(Into::into)
                .map_err(|it| it.to_string())
        })
        .transpose()
}

fn part_words(element: &str, open: &mut Option<(usize, bool, String)>) {
    if let Some((.., text)) = open.as_mut().filter(|_| !INLINE.contains(&element)) {
        text.push(' ');
    }
}

impl Pairs {
    fn take(&mut self, event: Event<'_>, line: u64) -> Result<(), String> {
        match (event, &mut self.open) {
            (Event::Start(element), open) => {
                self.depth += 1;
                match element.local_name().as_ref() {
                    "pair" | "problem" => {
                        let label = attribute(
                            &element,
                            &["entailment", "value", "fracas_answer", "label"],
                        )?
                        .unwrap_or_default();
                        self.all.push(Raw {
                            line,
                            label,
                            id: attribute(&element, &["id"])?,
                            task: attribute(&element, &["task"])?,
                            ..Raw::default()
                        });
                    }
                    name @ ("t" | "t1" | "p" | "h" | "t2") if open.is_none() => {
                        *open = Some((self.depth, matches!(name, "h" | "t2"), String::new()))
                    }
                    name => part_words(name, open),
                }
            }
            (Event::End(element), open) => {
                part_words(element.local_name().as_ref(), open);
                if let (Some((_, is_hypothesis, text)), Some(pair)) =
                    (open.take_if(|it| it.0 == self.depth), self.all.last_mut())
                {
                    let text = text.trim().to_owned();
                    if is_hypothesis && !pair.hypothesis.is_empty() {
                        return Err("this pair has a second hypothesis".into());
                    }
                    if is_hypothesis { pair.hypothesis = text } else { pair.premises.push(text) }
                }
                self.depth = self.depth.saturating_sub(1);
            }
            (Event::Text(part), Some((.., text))) => *text += &part.xml10_content(),
            (Event::CData(part), Some((.., text))) => *text += &part.xml10_content(),
            (Event::GeneralRef(name), Some((.., text))) => match name
                .resolve_char_ref()
                .map_err(|it| it.to_string())?
            {
                Some(character) => text.push(character),
                None => {
                    let name = name.xml10_content();
                    *text += resolve_predefined_entity(&name).ok_or_else(|| {
                        format!("the entity `&{name};` is not one of XML's own, and no DTD is read")
                    })?;
                }
            },
            _ => {}
        }
        Ok(())
    }
}
