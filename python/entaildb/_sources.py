"""Turning what callers have into something that the library reads."""

import contextlib
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from . import _native, _tables
from ._arguments import (
    NULLS,
    Source,
    StrPath,
    conllu_of,
    is_doc,
    is_path,
    items_of,
    text_source,
)
from .errors import ArgumentError, MissingFileError

Sources: TypeAlias = contextlib.AbstractContextManager[list[Source]]
USUAL_PARSER = "en_core_web_sm"
RULE_COLUMNS = "antecedent", "consequent", "count", "score", "judgement", "judgment"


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
