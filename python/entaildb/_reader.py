"""Asking a store."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._native import Conclusion
from ._sources import StrPath, conllu_of

Layers: TypeAlias = Mapping[str, float | None] | Iterable[str]


class Clause(NamedTuple):
    """A clause from plain words, of which none needs an escape."""

    head: str
    arguments: Sequence[tuple[str, str]] = ()
    negated: bool = False


class Rule(NamedTuple):
    """A rule that `find` found. Its sides are in notation."""

    antecedent: str
    consequent: str
    score: float
    layer: str
    count: int | None  # type: ignore[assignment]


def clauses(doc: Any) -> list[str]:
    """The clauses of a spaCy Doc, in notation, as `query` takes them."""
    return _native.Reader.clauses(conllu_of(doc))


def _weights(layers: Layers) -> list[tuple[str, float | None]]:
    if isinstance(layers, Mapping):
        return list(layers.items())
    return [(name, None) for name in ([layers] if isinstance(layers, str) else layers)]


class Reader:
    """Reads one generation of a store, or of an index-only copy, and takes no lock.

    It can be shared by threads, and survives a fork. It is pickled as its path.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = os.path.abspath(path)
        self._reader = _native.Reader(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.path!r})"

    def refresh(self) -> bool:
        """Moves to the store's latest generation, and says whether that is a new one."""
        before = self._reader
        # Asking again undoes any step back from a generation that another thread has just moved to.
        while newer := self._reader.newer():
            self._reader = newer
        return self._reader is not before

    def query(
        self,
        clause: str | Clause,
        *,
        top: int = 10,
        min_score: float = 0.0,
        min_count: int = 0,
        exact: bool = False,
        reverse: bool = False,
        interpolate: bool = False,
        depth: int = 1,
        layers: Layers = (),
    ) -> list[Conclusion]:
        """What follows from a clause, best first. `top=0` gives all."""
        weights = _weights(layers) if layers else ()
        return self._reader.query(
            clause, (top, min_score, min_count, exact, reverse, interpolate, weights, depth)
        )

    def query_batch(
        self,
        clauses: Iterable[str | Clause],
        *,
        top: int = 10,
        min_score: float = 0.0,
        min_count: int = 0,
        exact: bool = False,
        reverse: bool = False,
        interpolate: bool = False,
        depth: int = 1,
        layers: Layers = (),
    ) -> list[list[Conclusion]]:
        """As `query` for each clause. Other threads run meanwhile."""
        if isinstance(clauses, str | Clause):
            raise TypeError("query_batch takes many clauses; query takes one")
        options = (top, min_score, min_count, exact, reverse, interpolate, _weights(layers), depth)
        return self._reader.query_batch(list(clauses), options)

    def find(
        self,
        head: str | None = None,
        *,
        constants: Mapping[str, str] | Iterable[tuple[str, str]] = (),
        signature: str | None = None,
        entails: str | None = None,
        layer: str | None = None,
        top: int = 10,
    ) -> list[Rule]:
        """The visible rules that meet all conditions, best first. `top=0` gives all."""
        pairs = list(constants.items() if isinstance(constants, Mapping) else constants)
        return [Rule(*it) for it in self._reader.find(head, pairs, signature, entails, layer, top)]

    def dump(self, path: StrPath, layer: str = "order1") -> None:
        """Writes a layer as a rule file, in the format that the name ends in."""
        self._reader.dump(layer, os.fspath(path))

    def stats(self) -> dict[str, Any]:
        """What `entaildb stats --json` prints."""
        return dict(json.loads(self._reader.stats()))
