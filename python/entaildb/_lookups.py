"""Looking rules up."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _native, _tables
from ._arguments import Parsed, StrPath, Text, conllu_of, is_doc, items_of, sentence_of
from ._display import Results
from ._handle import Handle
from ._native import Conclusion
from ._results import Graph, Rule
from ._tables import Table
from .errors import ArgumentError

Layers: TypeAlias = Mapping[str, float | None] | Iterable[str]
Constants: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str]]


class Clause(NamedTuple):
    """A clause from plain words, of which none needs an escape."""

    head: str
    arguments: Sequence[tuple[str, str]] = ()
    negated: bool = False


def clauses(doc: Any) -> list[str]:
    """The clauses of a spaCy Doc or Span, in notation, as `query` takes them."""
    if isinstance(doc, str):
        raise ArgumentError("clauses takes a spaCy Doc; query_text takes a str")
    return _native.Parser("{}").clauses(Parsed(conllu_of(doc)))


def _weights(layers: Layers) -> list[tuple[str, float | None]]:
    if isinstance(layers, Mapping):
        return list(layers.items())
    return [(name, None) for name in ([layers] if isinstance(layers, str) else layers)]


def query_options(
    *,
    top: int = 10,
    min_score: float = 0.0,
    min_count: int = 0,
    exact: bool = False,
    reverse: bool = False,
    interpolate: bool = False,
    depth: int = 1,
    layers: Layers = (),
    explain: bool = False,
) -> Any:
    return top, min_score, min_count, exact, reverse, interpolate, _weights(layers), depth, explain


def misplaced(call: str, given: Any) -> ArgumentError:
    """For what is neither notation nor a `Clause`."""
    if _tables.is_table(given):
        return ArgumentError(f"{call} takes no table; query_table does")
    if is_doc(given):
        return ArgumentError(f"{call} takes no spaCy Doc; query_text does")
    if call == "query" and isinstance(given, Iterable) and not isinstance(given, bytes):
        return ArgumentError("query takes one clause; query_batch takes many")
    return ArgumentError(f"{call} takes notation or a Clause, not {given!r}")


class Lookups(Handle):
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
        explain: bool = False,
    ) -> Results[Conclusion]:
        """What follows from a clause, best first. `top=0` gives all.

        `explain=True` gives each conclusion its `evidence`.
        """
        if not isinstance(clause, (str, Clause)):
            raise misplaced("query", clause)
        # A query takes microseconds, so it spares the call of `query_options`.
        weights = _weights(layers) if layers else ()
        options = top, min_score, min_count, exact, reverse, interpolate, weights, depth, explain
        return Results(self._reader.query(clause, options))

    def query_batch(
        self, clauses: Iterable[str | Clause], **options: Any
    ) -> list[Results[Conclusion]]:
        """As `query` for each clause, with the same options. Other threads run meanwhile."""
        if isinstance(clauses, str | Clause):
            raise ArgumentError("query_batch takes many clauses; query takes one")
        if _tables.is_table(clauses) or is_doc(clauses):
            raise misplaced("query_batch", clauses)
        listed, _ = items_of(clauses, "query_batch")
        for clause in listed:
            if not isinstance(clause, (str, Clause)):
                raise misplaced("query_batch", clause)
        return list(map(Results, self._reader.query_batch(listed, query_options(**options))))

    def query_text(self, text: Text | Iterable[Text], **options: Any) -> Any:
        """What follows from each clause of a text, with the options of `query`.

        Each conclusion has that clause as its `premise`. Many texts give a list for each.
        """
        texts, is_one = items_of(text, "query_text")
        sentences = [sentence_of(it, "query_text", "query") for it in texts]
        found = self._reader.query_text(self._parser(), sentences, query_options(**options))
        return Results(found[0]) if is_one else list(map(Results, found))

    def query_table(self, table: Table, **options: Any) -> Table:
        """Answers a `clause` column, or `subject`, `relation` and `object`, on all cores.

        The pyarrow table has `row`, which counts the input's from 0, `clause`, `score`, `layer` and
        `count`, and with `explain=True` also `why`. The options are those of `query`.
        """
        columns = _tables.Columns(table, "query_table", ["clause"], _tables.TRIPLE)
        asked = columns, columns.positions, _tables.rows_in(table)
        return _tables.table_of(self._reader.query_table(asked, query_options(**options)))

    def find(
        self,
        head: str | None = None,
        *,
        constants: Constants = (),
        signature: str | None = None,
        entails: str | None = None,
        layer: str | None = None,
        top: int = 10,
    ) -> Results[Rule]:
        """The visible rules that meet all conditions, best first. `top=0` gives all."""
        if not isinstance(head, str | None):
            raise ArgumentError("find takes one head; find_table takes a table of them")
        if head and _native.is_pattern(head):
            raise ArgumentError(f"find takes a head, such as 'buy'; query takes {head!r}")
        pairs = list(constants.items() if isinstance(constants, Mapping) else constants)
        found = self._reader.find(head, pairs, signature, entails, layer, top)
        return Results(map(Rule._make, found))

    def find_table(self, head: Table | str | None = None, **conditions: Any) -> Table:
        """As `find`, for one head, or for each row of a table with `head`, `entails` or both.

        The pyarrow table has `row`, `antecedent`, `consequent`, `score`, `layer` and `count`.
        """
        rows: list[dict[str, Any]] = [{"head": head}]
        if not isinstance(head, str | None):
            columns = _tables.Columns(
                head, "find_table", ["head", "entails"], ["head"], ["entails"]
            )
            cells = zip(*columns.to_lists(), strict=True)
            rows = [dict(zip(columns.names, row, strict=True)) for row in cells]
            rows = [row if any(row.values()) else {} for row in rows]
        found = ((at, self.find(**row, **conditions)) for at, row in enumerate(rows) if row)
        types = {"antecedent": "string", "consequent": "string", "score": "double"}
        return _tables.tabulate(found, **types, layer="string", count="int64")

    def _graph_of_clause(self, clause: str | Clause, depth: int = 2, **options: Any) -> Graph:
        if not isinstance(clause, str | Clause):
            raise misplaced("graph", clause)
        return Graph._of(
            json.loads(self._reader.graph(clause, query_options(depth=depth, **options)))
        )

    def dump(self, path: StrPath, layer: str = "order1") -> None:
        """Writes a layer as a rule file, in the format that the name ends in."""
        self._reader.dump(layer, os.fspath(path))
