"""Tables of pandas, Polars, DuckDB and pyarrow, on their way to Arrow's C stream and back.

pyarrow casts the columns as they stream by, so that the compiled half reads only one type.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from .errors import ArgumentError

Table: TypeAlias = Any
TRIPLE = "subject", "relation", "object"


def is_table(value: Any) -> bool:
    """A single column, such as a Series, is no table but many items."""
    if not hasattr(value, "__arrow_c_stream__"):
        return hasattr(value, "iloc") and value.ndim > 1
    has_columns = any(hasattr(type(value), name) for name in ("columns", "schema"))
    return has_columns or not hasattr(value, "__iter__")


def plain_name(name: Any) -> str:
    return str(name).strip().lower()


def rows_in(table: Table) -> int:
    """0 if that is not known without running a query."""
    return len(table) if hasattr(table, "iloc") else getattr(table, "num_rows", 0)


def _from_pandas(frame: Any, is_read: Callable[[str], bool]) -> Table:
    import pyarrow

    def column(name: Any, values: Any) -> Any:
        if not is_read(plain_name(name)):
            return pyarrow.nulls(len(values))
        # One gap makes floats of whole numbers, and a long one would be written as 1e+10.
        values = values.convert_dtypes()
        return pyarrow.array(values.astype("string") if values.dtype == object else values)

    if frame.ndim == 1:
        # A Series from `groupby(...).size()` has the sides in its index, and no name.
        frame = frame.to_frame("count" if frame.name is None else frame.name)
    levels = [it for it in frame.index.names if it is not None and it not in frame.columns]
    frame = frame.reset_index([level for level in levels if is_read(plain_name(level))])
    columns = [column(name, values) for name, values in frame.items()]
    return pyarrow.table(columns, names=[str(name) for name in frame.columns])


def _batches(table: Table, is_read: Callable[[str], bool]) -> Any:
    import pyarrow

    arrow = _from_pandas(table, is_read) if hasattr(table, "iloc") else table
    return pyarrow.RecordBatchReader.from_stream(arrow)


def as_text(table: Table, is_read: Callable[[str], bool]) -> tuple[Any, list[bool]]:
    """A stream in which the columns that are read are text, and whether each held numbers."""
    import pyarrow
    from pyarrow import types

    def cast(field: Any) -> Any:
        is_plain = not (types.is_nested(field.type) or hasattr(field.type, "extension_name"))
        is_text = is_plain and is_read(plain_name(field.name))
        return field.with_type(pyarrow.large_string()) if is_text else field

    batches, numeric = _batches(table, is_read), (types.is_integer, types.is_floating)
    are_numbers = [
        any(test(it) for test in (*numeric, types.is_decimal)) for it in batches.schema.types
    ]
    return batches.cast(pyarrow.schema(map(cast, batches.schema))), are_numbers


def _no_table(given: Any, call: str) -> str:
    refusal, plain = f"{call} takes a table, not a {type(given).__name__}", call.split("_")[0]
    if isinstance(given, str):
        return f"{refusal}; {plain} takes that"
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        return f"{refusal}; {'query_batch' if plain == 'query' else plain} takes that"
    return f"{refusal}; give one of pandas, Polars, DuckDB or pyarrow, and collect a lazy one"


class Columns:
    """The first of some choices of columns that a table has, as a stream of text."""

    def __init__(self, table: Table, call: str, *choices: Sequence[str]) -> None:
        if not is_table(table):
            raise ArgumentError(_no_table(table, call))
        self._batches, _ = as_text(table, lambda name: any(name in it for it in choices))
        held = [plain_name(name) for name in self._batches.schema.names]
        self.names = next((names for names in choices if set(names) <= set(held)), ())
        if not self.names:
            wanted = ", or ".join(" and ".join(f"`{it}`" for it in names) for names in choices)
            raise ArgumentError(f"{call} needs {wanted}; the table has {', '.join(held) or 'none'}")
        self.positions = [held.index(name) for name in self.names]
        for name, position in zip(self.names, self.positions, strict=True):
            if held.count(name) > 1 or self._batches.schema.types[position] != "large_string":
                raise ArgumentError(f"{call} needs one column `{name}`, with a text in each row")

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._batches.__arrow_c_stream__(requested_schema)

    def to_lists(self) -> list[list[Any]]:
        table = self._batches.read_all()
        return [table.column(position).to_pylist() for position in self.positions]


def table_of(batches: Any) -> Table:
    import pyarrow

    return pyarrow.table(batches)


def tabulate(found: Iterable[tuple[int, Iterable[Any]]], **types: str) -> Table:
    """Some fields of the results of each row, after the row's number."""
    import pyarrow

    rows = [
        {"row": row, **{name: getattr(result, name, None) for name in types}}
        for row, results in found
        for result in results
    ]
    return pyarrow.Table.from_pylist(rows, pyarrow.schema({"row": "int64", **types}.items()))
