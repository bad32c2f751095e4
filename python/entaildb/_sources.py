"""Turning what callers have into files for the library to read."""

import contextlib
import functools
import itertools
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from . import _native

StrPath: TypeAlias = str | os.PathLike[str]
# Each file's path, and a label if it only stands in for data that has no name.
Files: TypeAlias = list[tuple[str, str | None]]


@functools.cache
def conllu_writer() -> Callable[[Any], str]:
    """The one that the library's own spaCy process uses."""
    script: dict[str, Any] = {"__name__": "entaildb.parser"}
    exec(_native.SPACY_SCRIPT, script)
    writer: Callable[[Any], str] = script["to_conllu"]
    return writer


@contextlib.contextmanager
def _files(source: Any, spool: Callable[[Iterable[Any], str], None], label: str) -> Iterator[Files]:
    items = iter([source] if isinstance(source, str | os.PathLike) else source)
    first = list(itertools.islice(items, 1))
    if first and isinstance(first[0], str | os.PathLike):
        yield [(os.fspath(path), None) for path in itertools.chain(first, items)]
        return
    with tempfile.NamedTemporaryFile() as file:
        spool(itertools.chain(first, items), file.name)
        yield [(file.name, label)]


def _is_read(index: Any, table: Any) -> bool:
    """Whether a level of a pandas table's index stands for a column of a rule file."""
    names = ["antecedent", "consequent", "count", "score", "judgement", "judgment"]
    return str(index).strip().lower() in names and index not in table.columns


def _spool_table(tables: Iterable[Any], path: str) -> None:
    [table] = tables
    if hasattr(table, "iloc"):
        if table.ndim == 1:
            # A Series from `groupby(...).size()` has the sides in its index, and no name.
            table = table.to_frame("count" if table.name is None else table.name)
        table = table.reset_index([name for name in table.index.names if _is_read(name, table)])
        table.to_json(path, orient="records", lines=True, double_precision=15)
        return
    import pyarrow.parquet

    batches = pyarrow.RecordBatchReader.from_stream(table)
    with pyarrow.parquet.ParquetWriter(path, batches.schema, use_dictionary=False) as writer:
        for batch in batches:
            writer.write_batch(batch)


def rule_files(source: Any, figure: str = "count") -> contextlib.AbstractContextManager[Files]:
    """For a path, some paths, some tuples, or a pandas or Arrow table."""
    if hasattr(source, "iloc") or hasattr(source, "__arrow_c_stream__"):
        return _files([source], _spool_table, "the table")
    return _files(source, lambda rules, path: _native.spool_rules(rules, figure, path), "the rules")


def _spool_docs(docs: Iterable[Any], path: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        for doc in docs:
            file.write("# newdoc\n" + conllu_of(doc))


def conllu_of(doc: Any) -> str:
    if not hasattr(doc, "has_annotation"):
        raise TypeError(f"expected a path or a spaCy Doc, not {type(doc).__name__}")
    if not doc.has_annotation("DEP"):
        raise ValueError("the Doc was never parsed; use a pipeline that has a dependency parser")
    return conllu_writer()(doc)


def text_files(source: Any) -> contextlib.AbstractContextManager[Files]:
    """For a path, some paths, a spaCy Doc, or some Docs."""
    return _files(
        [source] if hasattr(source, "has_annotation") else source, _spool_docs, "the Docs"
    )


def to_json(**options: Any) -> str:
    return json.dumps(options, default=os.fspath)


def mining_json(
    parser_model: str = "en_core_web_sm",
    words: StrPath | None = None,
    input_format: str | None = None,
    **options: Any,
) -> str:
    return to_json(text={"model": parser_model, "words": words, "format": input_format}, **options)
