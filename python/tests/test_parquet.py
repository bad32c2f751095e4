"""Parquet as other programs really write and read it."""

from decimal import Decimal

import duckdb
import pandas
import pyarrow
import pyarrow.parquet
import pytest

from entaildb import InputError, Store

ROWS = 20_000
TABLE = pyarrow.table(
    {
        "Count": [n % 7 + 1 for n in range(ROWS)],
        "consequent": [f"g{n % 50}(subj=?x)" for n in range(ROWS)],
        "note": [[n] for n in range(ROWS)],
        "antecedent": [f"h(subj=?x, obj=é{n})" for n in range(ROWS)],
    }
)
EXPECTED = {(it["antecedent"], it["consequent"], it["Count"]) for it in TABLE.to_pylist()}


def with_counts(kind):
    return TABLE.set_column(0, "count", TABLE["Count"].cast("int8").cast(kind))


def by_duckdb(count):
    query = f'select antecedent, consequent, {count} as "count" from rules group by all'
    duckdb.from_arrow(TABLE).query("rules", query).write_parquet("in")


WRITERS = {
    "pyarrow": lambda: pyarrow.parquet.write_table(TABLE, "in", row_group_size=9000),
    "zstd": lambda: pyarrow.parquet.write_table(
        with_counts("uint32"), "in", compression="zstd", data_page_version="2.0"
    ),
    "gzip": lambda: pyarrow.parquet.write_table(with_counts("string"), "in", compression="gzip"),
    "decimal": lambda: pyarrow.parquet.write_table(with_counts(pyarrow.decimal128(20, 2)), "in"),
    "pandas": lambda: TABLE.to_pandas().sample(frac=1, random_state=1).to_parquet("in"),
    "duckdb": lambda: by_duckdb('sum("Count")'),
    "duckdb decimal": lambda: by_duckdb('"Count"::decimal(9, 3)'),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_each_writers_file_loads_and_dumps_back(writer, command):
    WRITERS[writer]()
    command("load", "db", "in")
    Store("db").dump("out.parquet")
    assert set(duckdb.sql("from 'out.parquet'").fetchall()) == EXPECTED
    dumped = pyarrow.parquet.read_table(
        pyarrow.BufferReader(command("dump", "db", "--format", "parquet"))
    )
    assert {tuple(row.values()) for row in dumped.to_pylist()} == EXPECTED


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"count": [1, None]}, "line 2, column 3: the count is empty"),
        ({"count": [Decimal("1.00"), Decimal("1.50")]}, "fractional"),
        ({"count": [1.0, float("nan")]}, "not a number"),
        ({"count": [True, True]}, "must hold numbers"),
        ({"count": pandas.to_datetime([0, 1])}, "must hold numbers"),
        ({"frequency": [1, 2]}, "count_column="),
        ({"consequent": ["b", None]}, "line 2, column 2"),
        ({"consequent": [1, 2]}, "must hold strings"),
    ],
)
def test_a_bad_value_is_named(columns, message):
    pyarrow.parquet.write_table(
        pyarrow.table({"antecedent": ["a", "a"], "consequent": ["b", "c"]} | columns), "in"
    )
    with pytest.raises(InputError, match=message):
        Store("db").load("in")


def test_a_partitioned_table_has_columns_in_its_folders_names():
    rules = {"antecedent": ["a", "a"], "consequent": ["b(in=x/y)"] * 2, "count": [7, 1000]}
    for number, columns in enumerate([["count"], ["consequent", "count"], ["antecedent"]]):
        folder, store = f"table{number}", Store(f"db{number}")
        pyarrow.parquet.write_to_dataset(
            pyarrow.table(rules), folder, columns, basename_template="{i}.parquet"
        )
        for _ in range(2):
            store.load(folder)
            assert [(it.consequent, it.count) for it in store.find()] == [("b(in=x/y)", 1007)]
        store.load(folder, subtract=True)
        assert store.find() == []


def test_equal_partitions_all_count_and_a_count_under_another_name_must_be_named():
    rows = "select 'a' antecedent, 'b' consequent, n from (values (2), (3)) t(n)"
    duckdb.sql(f"copy ({rows}) to 'table' (format parquet, partition_by n, compression brotli)")
    store = Store("db")
    with pytest.raises(InputError, match="count_column="):
        store.load("table")
    store.load("table", count_column="none")
    assert store.find()[0].count == 2
    store.load("table", subtract=True)
    store.load("table", count_column="n")
    assert store.find()[0].count == 5


def test_a_pandas_index_is_read_where_it_holds_part_of_the_rule():
    table = pandas.DataFrame({"antecedent": ["a"] * 2, "consequent": ["b"] * 2}, index=[7, 9])
    counted = table.assign(count=[1, 1])
    sizes = table.groupby(["antecedent", "consequent"]).size()
    arrow = pyarrow.Table.from_pandas(table)
    forms = [table, table.rename_axis("id"), arrow, sizes, sizes.to_frame("count")]
    forms += [table.value_counts(), table.head(1).set_axis(pandas.Index([2], name="count"))]
    for number, form in enumerate([*forms, counted.set_index("antecedent", drop=False)]):
        store = Store(f"db{number}")
        store.load(form)
        assert store.find()[0].count == 2, number


def test_another_tools_table_is_never_replaced_and_may_be_a_review(store):
    review = {"antecedent": ["a", "c"], "consequent": ["b", "d"], "judgment": [0, 2]}
    assert store.block(pyarrow.table(review)) == 1
    pyarrow.parquet.write_table(TABLE, "theirs.parquet")
    with pytest.raises(InputError, match="it exists"):
        store.dump("theirs.parquet")
