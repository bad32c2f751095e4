//! The XML of RTE, RITE and FraCaS. No DTD is read, and only XML's own entities are known.

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Fault, Raw};

pub(super) fn read(text: &str) -> Result<Vec<Raw>, Fault> {
    let (mut reader, mut pairs) = (Reader::from_str(text), Pairs::default());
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
                    _ => {}
                }
            }
            (Event::End(_), open) => {
                if let (Some((_, is_hypothesis, text)), Some(pair)) =
                    (open.take_if(|it| it.0 == self.depth), self.all.last_mut())
                {
                    let text = text.trim().to_owned();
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
