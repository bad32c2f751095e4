"""Turning what callers have into something that the library reads."""

import contextlib
import functools
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from . import _native, _tables
from .errors import ArgumentError, MissingFileError

StrPath: TypeAlias = str | os.PathLike[str]
# A str, or a spaCy Doc or Span.
Text: TypeAlias = Any
# A path; a label with bytes, or with a file that stands in for them; or a table.
Source: TypeAlias = str | tuple[str, bytes] | tuple[str, str] | tuple[Any, list[bool]]
Sources: TypeAlias = contextlib.AbstractContextManager[list[Source]]
USUAL_PARSER = "en_core_web_sm"
NULLS = "None", "nan", "<NA>", "NaT"
RULE_COLUMNS = "antecedent", "consequent", "count", "score", "judgement", "judgment"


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


@contextlib.contextmanager
def _spooled(source: Any, spool: Callable[[Iterable[Any], str], None], label: str) -> Iterator[Any]:
    """Paths as they are. All else may be huge, or tied to this thread, so it goes to a file."""
    import tempfile

    items = iter(_many(source))
    first = list(itertools.islice(items, 1))
    if first and is_path(first[0]):
        yield [os.fspath(path) for path in itertools.chain(first, items)]
        return
    with tempfile.NamedTemporaryFile() as file:
        spool(itertools.chain(first, items), file.name)
        yield [(label, file.name)]


def rule_sources(source: Any, figure: str = "count", column: str | None = None) -> Sources:
    """For a path, some paths, some tuples, or a table, whose figures may be in `column`."""
    if _tables.is_table(source) or hasattr(source, "iloc"):
        read = [*RULE_COLUMNS, _tables.plain_name(column)]
        return contextlib.nullcontext([_tables.as_text(source, read.__contains__)])
    return _spooled(
        source, lambda rules, path: _native.spool_rules(rules, figure, path), "the rules"
    )


def _cell(value: Any) -> str | None:
    """As in a table: NaN is a null, and 3.0 is 3."""
    text = str(value)
    if isinstance(value, str):
        return text
    return None if text in NULLS else text.removesuffix(".0")


def _rows(rows: Iterable[Any], label: str, *shapes: tuple[str, ...]) -> Source:
    """Dicts and tuples as JSON Lines. A tuple takes the names of the shape that has its length."""
    by_length, lines = {len(names): names for names in shapes}, []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            cells = tuple(row) if isinstance(row, Iterable) and not isinstance(row, str) else ()
            if len(cells) not in by_length:
                wanted = " or ".join(f"({', '.join(names)})" for names in shapes)
                raise ArgumentError(f"item {number} of {label} is not {wanted}")
            row = dict(zip(by_length[len(cells)], cells, strict=True))
        fields = {str(name): _cell(value) for name, value in row.items()}
        lines.append(json.dumps(fields, ensure_ascii=False))
    return label, "\n".join([*lines, ""]).encode()


def _many(source: Any) -> Iterable[Any]:
    """The paths or the rows of what is no table."""
    if is_path(source):
        return [source]
    first = source[0] if isinstance(source, tuple) and len(source) > 1 else None
    if isinstance(first, str) and not os.path.exists(first):
        raise MissingFileError(f"there is no file {first!r}; if this is one row, put it in a list")
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        kind = type(source).__name__
        raise ArgumentError(f"expected paths, rows or a table, not a {kind}; collect a lazy table")
    return source


def _listed(source: Any, from_rows: Callable[[list[Any]], Source]) -> list[Source]:
    if _tables.is_table(source):
        # A number is a name like any other here, and must keep all its digits.
        stream, columns = _tables.as_text(source, lambda name: True)
        return [(stream, [False] * len(columns))]
    items = list(_many(source))
    return [os.fspath(it) for it in items] if items and is_path(items[0]) else [from_rows(items)]


def fact_sources(source: Any) -> list[Source]:
    """For a path, some paths, some tuples, or a table."""
    shapes = ("clause",), ("clause", "score"), _tables.TRIPLE, (*_tables.TRIPLE, "score")
    return _listed(source, lambda rows: _rows(rows, "the facts", *shapes))


def _pair_source(pairs: list[Any]) -> Source:
    if not all(len(pair) == 3 and all(map(is_doc, list(pair)[:2])) for pair in pairs):
        return _rows(pairs, "the pairs", ("premise", "hypothesis", "label"))
    blocks = (
        f"# pair = {number}\n# label = {' '.join(str(label).split())}\n{conllu_of(premise)}"
        f"# side = hypothesis\n{conllu_of(hypothesis)}"
        for number, (premise, hypothesis, label) in enumerate(pairs, 1)
    )
    return "the pairs", "".join(blocks).encode()


def pair_sources(source: Any) -> list[Source]:
    """For a path, some paths, some labelled pairs, or a table."""
    return _listed(source, _pair_source)


def _spool_docs(docs: Iterable[Any], path: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        for doc in docs:
            file.write("# newdoc\n" + conllu_of(doc))


def corpus_sources(source: Any) -> Sources:
    """For a path, some paths, a spaCy Doc, or some Docs."""
    return _spooled([source] if is_doc(source) else source, _spool_docs, "the Docs")


def document_sources(source: Any) -> list[Source]:
    """For a path, a Doc, some of either, or texts and Docs by their names."""
    if isinstance(source, Mapping):
        return [text_source(text, str(name)) for name, text in source.items()]
    if _tables.is_table(source):
        raise ArgumentError("import_documents takes no table; give dict(zip(names, texts))")
    items, _ = items_of(source, "import_documents")
    for item in items:
        if isinstance(item, str) and item.endswith(tuple(".?!\n")) and not os.path.exists(item):
            raise ArgumentError("a str names a file here; give texts by name, as in {'news': text}")
    return [
        os.fspath(item) if is_path(item) else text_source(item, f"Doc {number}")
        for number, item in enumerate(items, 1)
    ]


def to_json(**options: Any) -> str:
    return json.dumps(options, default=os.fspath)


def mining_json(
    parser_model: str = USUAL_PARSER,
    words: StrPath | None = None,
    input_format: str | None = None,
    **options: Any,
) -> str:
    return to_json(text={"model": parser_model, "words": words, "format": input_format}, **options)
