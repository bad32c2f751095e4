"""Taking sentences and texts, one or many, as a str or from spaCy."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from . import _native, _tables
from .errors import ArgumentError

StrPath: TypeAlias = str | os.PathLike[str]
# A str, or a spaCy Doc or Span.
Text: TypeAlias = Any
# A path; a label with bytes, or with a file that stands in for them; or a table.
Source: TypeAlias = str | tuple[str, bytes] | tuple[str, str] | tuple[Any, list[bool]]
NULLS = "None", "nan", "<NA>", "NaT"


class Parsed(NamedTuple):
    conllu: str


def is_doc(value: Any) -> bool:
    return hasattr(type(value), "has_annotation") or hasattr(type(value), "as_doc")


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


@functools.cache
def _conllu_writer() -> Callable[[Any], str]:
    """The one that the library's own spaCy process uses."""
    script: dict[str, Any] = {"__name__": "entaildb.parser"}
    exec(_native.SPACY_SCRIPT, script)
    writer: Callable[[Any], str] = script["to_conllu"]
    return writer


def conllu_of(doc: Any) -> str:
    if not is_doc(doc):
        raise ArgumentError(f"expected a path or a spaCy Doc, not {type(doc).__name__}")
    if not doc.doc.has_annotation("DEP"):
        raise ArgumentError("the Doc was never parsed; use a pipeline that has a dependency parser")
    return _conllu_writer()(doc.as_doc() if hasattr(doc, "as_doc") else doc)


def items_of(given: Any, call: str) -> tuple[list[Any], bool]:
    """The items of an argument that is one or many, and whether it is one."""
    if is_path(given) or is_doc(given) or hasattr(given, "_fields"):
        return [given], True
    if _tables.is_table(given):
        raise ArgumentError(f"{call} takes no table; give it one of the table's columns")
    if isinstance(given, bytes | Mapping) or not isinstance(given, Iterable):
        raise ArgumentError(f"{call} takes one text or a list of them, not {type(given).__name__}")
    return given.to_pylist() if hasattr(given, "to_pylist") else list(given), False


def _is_notation(text: str) -> bool:
    """A sentence may quote some, as `It calls f(x=1).` does."""
    return text.endswith(")") and _native.is_pattern(text) and _native.is_meant_as_notation(text)


def sentence_of(text: Text, call: str, instead: str) -> str | Parsed:
    """`instead` is the call that takes notation."""
    if is_doc(text):
        return Parsed(conllu_of(text))
    if hasattr(text, "_fields") or (isinstance(text, str) and _is_notation(text)):
        raise ArgumentError(
            f"{call} takes sentences, and {text!r} is notation; {instead} takes that"
        )
    if not isinstance(text, str) and str(text) in NULLS:
        return ""
    if not isinstance(text, str):
        raise ArgumentError(f"{call} takes a str, or a spaCy Doc or Span, not {text!r}")
    return text


def text_source(text: Text, label: str = "the text") -> Source:
    """A whole text. A str is the text itself, and a file is named by a `Path`."""
    if isinstance(text, os.PathLike):
        return str(os.fspath(text))
    if is_doc(text):
        return label, ("# newdoc\n" + conllu_of(text)).encode()
    if not isinstance(text, str):
        raise ArgumentError(f"a text is a str, a Path or a spaCy Doc, not {type(text).__name__}")
    if os.path.exists(text) or (len(text.split()) == 1 and os.path.splitext(text)[1][1:]):
        raise ArgumentError(f"a str is the text itself; to read a file, give Path({text!r})")
    return label, text.encode()
