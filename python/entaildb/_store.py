"""Changing a store."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from . import _native
from ._reader import Reader
from ._sources import StrPath, mining_json, rule_files, text_files, to_json

T = TypeVar("T")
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


class Store(Reader):
    """A reader that can also change its store, which it creates if need be.

    Each change is one commit, and holds the writer's lock only while it runs. `memory` is in bytes.
    """

    def __init__(
        self, path: StrPath, memory: int | None = None, threads: int | None = None
    ) -> None:
        self._writer = _native.Writer(os.path.abspath(path), memory, threads)
        self._resources = memory, threads
        super().__init__(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, *self._resources)

    def _refreshed(self, outcome: T) -> T:
        self.refresh()
        return outcome

    def _summary(self, figures: str) -> Summary:
        return self._refreshed(Summary(**json.loads(figures)))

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
        """Adds the counts of a path or paths, of tuples, or of a pandas or Arrow table.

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
        with rule_files(source) as files:
            return self._summary(self._writer.load(files, options))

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
        parser_model: str = "en_core_web_sm",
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
            parser_model,
            words,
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
        with text_files(source) as files:
            return self._summary(self._writer.mine(files, mining, sys.executable, options))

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
        """Makes a layer of facts or rules. `english` has no source; `scored` takes tables too."""
        options = to_json(skip_bad=skip_bad, encoding=encoding, case=case)
        with nullcontext([]) if source is None else rule_files(source, "score") as files:
            return self._summary(
                self._writer.import_rules(kind, files, (layer, replace, append, pivot), options)
            )

    def drop(self, layer: str) -> None:
        """Removes an imported layer."""
        self._writer.drop(layer)
        self.refresh()

    def block(self, source: StrPath | Iterable[Any] | Any, *, undo: bool = False) -> int:
        """Hides rules, or shows them again, and says for how many that is a change."""
        with rule_files(source) as files:
            return self._refreshed(self._writer.block(files, undo))

    def join(
        self,
        order: int = 2,
        *,
        min_count: int | None = None,
        max_rules: int | None = None,
        rebuild: bool = False,
    ) -> None:
        """Derives the higher orders, and keeps them current from now on. Order 1 removes them."""
        self._writer.join(order, min_count, max_rules, rebuild)
        self.refresh()

    def configure(self, settings: Mapping[str, float]) -> None:
        """Changes `prior`, `prune-below` or `weight.LAYER`."""
        self._writer.configure([(key, str(it)) for key, it in settings.items()])
        self.refresh()

    def compact(self) -> None:
        """Folds the index and sums the stored counts. Answers stay the same."""
        self._writer.compact()
        self.refresh()
