"""Changing a store."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal

from . import _native, _sources
from ._arguments import StrPath
from ._handle import CLOSED
from ._reader import Reader
from ._results import Rule
from ._sources import USUAL_PARSER, mining_json, to_json

Case = Literal["fold", "keep"]
Collection = Literal[
    "english",
    "rulebook",
    "wordnet",
    "verbocean",
    "ppdb",
    "moses",
    "scored",
    "triples",
    "clauses",
    "documents",
    "anyburl",
    "amie",
]


@dataclass(frozen=True)
class Summary:
    """What a load, an import or a mining did."""

    files: int
    """Files that counted."""
    repeats: int
    """Files passed over, as they had counted before."""
    rules: int
    """Rules read or found, each time that they arose."""
    sentences: int
    unused: int
    """Lines that could not be mapped, or sentences that were skipped."""
    bad: int
    """Lines or trees left out by `skip_bad`."""
    non_text: int
    """Runs of a raw text that were passed over, such as a rule line or an embedded image."""
    strays: int
    """Files of a folder that were passed over, such as pictures."""


def _collection(kind: str, source: Any) -> _sources.Sources:
    if source is None:
        return nullcontext([])
    if kind.lower() == "documents":
        return nullcontext(_sources.document_sources(source))
    if kind.lower() in ("triples", "clauses"):
        return nullcontext(_sources.fact_sources(source))
    return _sources.rule_sources(source, "score")


def _as_pair(rule: Any) -> Any:
    """The sides of a rule that was found or typed. Anything else stays as it is."""
    if isinstance(rule, Rule):
        return rule[:2]
    is_typed = isinstance(rule, str) and not os.path.exists(rule)
    return (is_typed and _native.sides_of(rule)) or rule


class Store(Reader):
    """A reader that can also change its store, which it creates if need be.

    Each change is one commit, and holds the writer's lock only while it runs. `memory` is in bytes.
    """

    def __init__(
        self,
        path: StrPath,
        memory: int | None = None,
        threads: int | None = None,
        *,
        parser_model: str = USUAL_PARSER,
        words: StrPath | None = None,
    ) -> None:
        self._writer = _native.Writer(os.path.abspath(path), memory, threads)
        self._resources = memory, threads
        super().__init__(path, parser_model=parser_model, words=words)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, *self._resources), {"_language": self._language}

    def close(self) -> None:
        super().close()
        self._writer = CLOSED

    @contextmanager
    def _changing(self) -> Iterator[_native.Writer]:
        try:
            yield self._writer
        finally:
            # Ctrl-C may come just after the commit.
            self.refresh()

    def load(
        self,
        source: StrPath | Iterable[Any] | Any,
        *,
        subtract: bool = False,
        again: bool = False,
        id: str | None = None,
        skip_bad: bool = False,
        rejects: StrPath | None = None,
        encoding: str | None = None,
        count_column: str | None = None,
        case: Case | None = None,
    ) -> Summary:
        """Adds the counts of a path or paths, of tuples, or of a table.

        A tuple is (antecedent, consequent) or (antecedent, consequent, count). A file counts once;
        tuples and tables count each time, unless they are given an `id`.
        """
        options = to_json(
            subtract=subtract,
            again=again,
            id=id,
            skip_bad=skip_bad,
            rejects=rejects,
            encoding=encoding,
            count_column=count_column,
            case=case,
        )
        rules = _sources.rule_sources(source, column=count_column)
        with rules as sources, self._changing() as writer:
            return Summary(**json.loads(writer.load(sources, options)))

    def mine(
        self,
        source: StrPath | Iterable[Any] | Any,
        *,
        window: int = 1,
        cross_paragraphs: bool = False,
        max_nodes: int = 50,
        skip_quotes: bool = False,
        surface: bool = False,
        keep: Iterable[str] = (),
        parser_model: str | None = None,
        words: StrPath | None = None,
        input_format: Literal["conllu", "minipar", "raw"] | None = None,
        subtract: bool = False,
        again: bool = False,
        id: str | None = None,
        skip_bad: bool = False,
        encoding: str | None = None,
    ) -> Summary:
        """Learns rules from a path or paths, or from spaCy Docs, each of which is a document."""
        mining = mining_json(
            parser_model or self._language["model"],
            words or self._language["words"],
            input_format,
            window=window,
            cross_paragraphs=cross_paragraphs,
            max_nodes=max_nodes,
            skip_quotes=skip_quotes,
            surface=surface,
            keep=list(keep),
        )
        options = to_json(
            subtract=subtract, again=again, id=id, skip_bad=skip_bad, encoding=encoding
        )
        with _sources.corpus_sources(source) as sources, self._changing() as writer:
            return Summary(**json.loads(writer.mine(sources, mining, options)))

    def import_rules(
        self,
        kind: Collection,
        source: StrPath | Iterable[Any] | Any = None,
        *,
        layer: str | None = None,
        replace: bool = False,
        append: bool = False,
        case: Case | None = None,
        pivot: bool = False,
        skip_bad: bool = False,
        encoding: str | None = None,
    ) -> Summary:
        """Makes a layer of any kind. `english` has no source; `scored` takes what `load` does."""
        options = to_json(skip_bad=skip_bad, encoding=encoding, case=case)
        layering = to_json(
            layer=layer, replace=replace, append=append, pivot=pivot, text=self._language
        )
        with _collection(kind, source) as sources, self._changing() as writer:
            return Summary(**json.loads(writer.import_rules(kind, sources, layering, options)))

    def import_facts(self, source: StrPath | Iterable[Any] | Any, **options: Any) -> Summary:
        """Imports `triples` from a path or paths, from tuples, or from a table.

        A tuple is (subject, relation, object), and may end in a score. A table has those columns,
        or `clause`. The options are those of `import_rules`.
        """
        return self.import_rules("triples", source, **options)

    def import_documents(self, source: StrPath | Iterable[Any] | Any, **options: Any) -> Summary:
        """Imports `documents` from a path or paths, from spaCy Docs, or from a dict of named texts.

        The options are those of `import_rules`.
        """
        return self.import_rules("documents", source, **options)

    def drop(self, layer: str) -> None:
        """Removes an imported layer."""
        with self._changing() as writer:
            writer.drop(layer)

    def block(self, source: StrPath | Iterable[Any] | Any, *, undo: bool = False) -> int:
        """Hides rules, or shows them again, and says for how many that is a change.

        It takes what `load` does, what `find` gives, and rules such as 'a(subj=?x) => b(subj=?x)'.
        """
        if isinstance(source, str | Rule | list):
            source = list(map(_as_pair, source if isinstance(source, list) else [source]))
        with _sources.rule_sources(source) as sources, self._changing() as writer:
            return writer.block(sources, undo)

    def join(
        self,
        order: int = 2,
        *,
        min_count: int | None = None,
        max_rules: int | None = None,
        rebuild: bool = False,
    ) -> None:
        """Derives the higher orders, and keeps them current from now on. Order 1 removes them."""
        with self._changing() as writer:
            writer.join(order, min_count, max_rules, rebuild)

    def configure(self, settings: Mapping[str, float]) -> None:
        """Changes `prior`, `prune-below` or `weight.LAYER`."""
        with self._changing() as writer:
            writer.configure([(key, str(it)) for key, it in settings.items()])

    def compact(self) -> None:
        """Folds the index and sums the stored counts. Answers stay the same."""
        with self._changing() as writer:
            writer.compact()

    def check(self) -> list[str]:
        """Reads all of the store, and says what is wrong. `entaildb check --repair` mends it."""
        return self._writer.check()

    def backup(self, to: StrPath, *, index_only: bool = False) -> None:
        """Copies the store into a folder, or with `index_only` what readers need of it."""
        self._writer.backup(os.fspath(to), index_only)
