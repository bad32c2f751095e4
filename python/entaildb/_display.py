"""Results as text and as HTML. Whatever users wrote stays text in both."""

import html
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from ._native import Conclusion, escaped

T = TypeVar("T")
MOST_ROWS_IN_A_NOTEBOOK = 60
# Without these classes a notebook sets what stands between two dollar signs as a formula.
OPENING = '<div class="tex2jax_ignore mathjax_ignore">'
LEFT = 'style="text-align:left;vertical-align:top"'


class Outline(NamedTuple):
    """A line, and what it rests on."""

    line: str
    below: Sequence["Outline"] = ()

    def lines(self, depth: int = 0) -> Iterator[str]:
        yield "  " * depth + escaped(self.line)
        for part in self.below:
            yield from part.lines(depth + 1)

    def html(self) -> str:
        line = html.escape(escaped(self.line))
        if not self.below:
            return f"<div>{line}</div>"
        below = "".join(part.html() for part in self.below)
        indented = f'<div style="margin-left:1.5em">{below}</div>'
        return f"<details open><summary>{line}</summary>{indented}</details>"


class Outlined:
    """A result that shows as a tree."""

    def _outline(self) -> Outline:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(self._outline().lines())

    def _repr_html_(self) -> str:
        return f"{OPENING}{self._outline().html()}</div>"


def outlines(parts: Iterable[Outlined | None]) -> list[Outline]:
    return [part._outline() for part in parts if part is not None]


def _columns(item: Any) -> tuple[str, ...]:
    if isinstance(item, Conclusion):
        return "premise", "score", "clause", "layer", "count", "evidence"
    return tuple(item.COLUMNS if hasattr(item, "COLUMNS") else item._fields)


def _parts(value: Any) -> list[Outline]:
    """What a cell holds, if that is trees."""
    values = value if isinstance(value, tuple) else [value]
    return outlines(part for part in values if isinstance(part, Outlined))


def _text(value: Any) -> str:
    if value is None or value == ():
        return ""
    return f"{value:.3f}" if isinstance(value, float) else escaped(str(value))


class Results(list[T]):
    """A list that prints as a table."""

    __slots__ = ()

    def _table(self, items: Sequence[T]) -> tuple[list[str], list[list[Any]]]:
        """The names and the rows, less the columns that are empty."""
        names = [name for name in _columns(items[0]) if any(_holds(it, name) for it in items)]
        return names, [[getattr(item, name, None) for name in names] for item in items]

    def to_dicts(self) -> list[dict[str, Any]]:
        """The rows of that table, as `pandas.DataFrame` takes them."""
        names, rows = self._table(self) if self else ([], [])
        return [dict(zip(names, row, strict=True)) for row in rows]

    def __str__(self) -> str:
        if not self:
            return "[]"
        _, rows = self._table(self)
        cells = [["" if _parts(value) else _text(value) for value in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = []
        for row, texts in zip(rows, cells, strict=True):
            padded = (text.ljust(width) for text, width in zip(texts, widths, strict=True) if width)
            lines.append("  ".join(padded).rstrip())
            lines += [line for value in row for part in _parts(value) for line in part.lines(1)]
        return "\n".join(lines)

    def _repr_html_(self) -> str | None:
        if not self:
            return None
        names, rows = self._table(self[:MOST_ROWS_IN_A_NOTEBOOK])
        head = "".join(f"<th {LEFT}>{name.replace('_', ' ')}</th>" for name in names)
        body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
        more = f"<p>and {len(self) - len(rows):,} more</p>" * (len(self) > len(rows))
        return f"{OPENING}<table><tr>{head}</tr>{body}</table>{more}</div>"


def _holds(item: Any, name: str) -> bool:
    return getattr(item, name, None) not in (None, ())


def _cell(value: Any) -> str:
    trees = "".join(part.html() for part in _parts(value))
    return f"<td {LEFT}>{trees or html.escape(_text(value))}</td>"
