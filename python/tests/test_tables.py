"""Tables in and out, which must give what single calls give."""

import json
import random
import tempfile
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

from entaildb import ArgumentError, Clause, InputError, Store


class Bare:
    """Has only the protocol."""

    def __init__(self, table):
        self.table = table

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__(requested_schema)


def in_pieces(table):
    return pyarrow.RecordBatchReader.from_batches(table.schema, table.to_batches(max_chunksize=999))


KINDS = {
    "pyarrow": lambda table: table,
    "pieces": in_pieces,
    "bare": Bare,
    "pandas": lambda table: table.to_pandas().set_axis(range(len(table), 0, -1)),
    "categories": lambda table: table.to_pandas(strings_to_categorical=True),
    "polars": polars.from_arrow,
    "duckdb": duckdb.from_arrow,
}
kinds = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@pytest.fixture(autouse=True)
def no_temporary_files(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/nowhere")
    monkeypatch.setenv("TMPDIR", "/nowhere")


@pytest.fixture
def graph():
    graph = Store("kg")
    graph.import_facts([("Ann", "livesIn", "Lyon"), ("Lyon", "language", "French, old", 0.5)])
    Path("rules").write_text("35\t32\t0.91\tspeaks(X,Y) <= livesIn(X,A), language(A,Y)\n")
    graph.import_rules("anyburl", "rules")
    return graph


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


@kinds
def test_a_table_of_triples_or_clauses_gives_what_each_row_does(store, kind):
    rng, words = random.Random(1), ["Kim", "computer", "É, (é)", None]
    heads = ["buy", "sell", "snore", "unknown"]
    triples = [(rng.choice(words), rng.choice(heads), rng.choice(words)) for _ in range(5000)]
    expected = []
    for row, (subject, head, thing) in enumerate(triples):
        arguments = [pair for pair in [("subj", subject), ("obj", thing)] if pair[1]]
        found = store.query(Clause(head, arguments), top=2)
        expected += [(row, it.clause, it.score, it.layer, it.count) for it in found]
    table = pyarrow.table(list(zip(*triples, strict=True)), ["Subject", "relation", "object"])
    assert expected and rows(store.query_table(kind(table), top=2)) == expected

    clauses = pyarrow.table({"n": [7, 8, 9], "clause": ["unknown", None, "snore(subj=Al)"]})
    why = "snore(subj=?x) => sleep(subj=?x)"
    found = store.query_table(kind(clauses), explain=True)
    assert rows(found) == [(2, "sleep(subj=Al)", 18 / 23, "order1", 18, why)]


@kinds
def test_rules_and_facts_load_from_tables(kind):
    store = Store("db")
    rules = {"antecedent": ['#a"', "b\n(subj=?x)"], "consequent": ["c", "d(subj=?x)"]}
    store.load(kind(pyarrow.table(rules | {"count": [2.0, 1e3], "note": ["x" * 100_000] * 2})))
    assert [(it.consequent, it.count) for it in store.find()] == [("d(subj=?x)", 1000), ("c", 2)]
    facts = {
        "subject": ["subject", "#al"],
        "relation": ["relation", "b"],
        "object": ["object", "z"],
    }
    assert store.import_facts(kind(pyarrow.table(facts))).rules == 2
    assert rows(store.infer()) == [(r"d(subj=\#al)", 1000 / 1005, None, None, None)]


@kinds
def test_a_null_or_a_question_mark_is_what_is_asked(graph, kind):
    asked = {"subject": ["Ann", "?", "Bo"], "relation": ["speaks"] * 3}
    table = pyarrow.table(asked | {"object": [None, "French, old", None]})
    assert rows(graph.ask(kind(table))) == [(0, "French, old", 0.4), (1, "Ann", 0.4)]


def test_a_long_number_keeps_its_digits_as_a_name():
    name, store = "1234567890" * 3, Store("db")
    store.import_facts(duckdb.sql(f"select {name} subject, 'is' relation, 7 as object, uuid() id"))
    assert store.ask("is(subj=?x, obj=7)")[0].answer == name


def test_a_frames_rows_give_the_facts_that_the_frame_does():
    frame = pandas.DataFrame({"subject": [3.0, 4.5], "relation": "in", "object": [10, 10]})
    for number, form in enumerate([frame, frame.to_dict("records"), frame.to_numpy()]):
        store = Store(f"db{number}")
        store.import_facts(form)
        assert [it["answer"] for it in store.ask("in(subj=?x, obj=10)").to_dicts()] == ["3", "4.5"]
    store.import_facts([(10**12, "in", 7)], append=True)
    asked = pandas.DataFrame({"subject": [10**12, None], "relation": "in", "object": [None, 7]})
    assert store.ask(asked)["answer"].to_pylist() == ["7", str(10**12)]
    with pytest.raises(InputError, match="there is no object"):
        store.import_facts([("a", "in", float("nan"))], append=True)


def test_infer_gives_the_table_that_it_would_write(graph):
    assert graph.infer(out="new.parquet", explain=True) == 1
    assert rows(graph.infer(explain=True)) == rows(pyarrow.parquet.read_table("new.parquet"))
    assert graph.infer(min_score=0.9).shape == (0, 5)


def test_find_takes_a_table_of_heads(store):
    found = store.find_table(pandas.DataFrame({"head": ["unknown", None, "buy"]}), top=2)
    assert rows(found) == [(2, *rule) for rule in store.find("buy", top=2)]
    assert len(store.find_table(top=0)) == len(store.find(top=0))


def test_a_bad_table_names_its_row_or_its_columns(store):
    for kind, message, columns in [
        (InputError, "row 3000: column 5", {"clause": ["a"] * 3000 + ["buy("]}),
        (InputError, "row 0.*query_text", {"clause": ["Anna bought a car."]}),
        (InputError, "row 0", {"subject": ["a"], "relation": [None], "object": ["b"]}),
        (ArgumentError, "needs `clause`.*has text", {"text": ["a"]}),
        (ArgumentError, "a text in each row", {"clause": [["a"]]}),
    ]:
        with pytest.raises(kind, match=message):
            store.query_table(pyarrow.table(columns))


def test_a_stream_that_breaks_loads_nothing(store):
    table = pyarrow.table({"antecedent": ["a"], "consequent": ["b"]})

    def batches():
        yield from table.to_batches()
        raise KeyError("the cursor is gone")

    with pytest.raises(InputError, match="the cursor is gone"):
        store.load(pyarrow.RecordBatchReader.from_batches(table.schema, batches()))
    assert store.query("a") == []


def test_the_command_takes_parquet_as_it_takes_lines(store, graph, command, monkeypatch):
    monkeypatch.delenv("TMPDIR")
    Path("lines").write_text("snore(subj=Al)\n\nbuy(subj=Bo, obj=it)\n")
    triples = {"subject": ["Al", None, "Bo"], "relation": ["snore", None, "buy"]}
    for columns in [
        {"id": [1, 2, 3], "Clause": ["snore(subj=Al)", None, "buy(subj=Bo,\robj=it)"]},
        triples | {"object": [None, None, "it"]},
    ]:
        pyarrow.parquet.write_table(pyarrow.table(columns), "in")
        found, expected = (command("query", "db", "--json", "--file", it) for it in ("in", "lines"))
        assert found == expected
    asked = {"subject": [None], "relation": ["livesIn"], "object": ["Lyon"]}
    pyarrow.parquet.write_table(pyarrow.table(asked), "in")
    assert (
        json.loads(command("ask", "kg", "--json", "--file", "in"))["answers"][0]["answer"] == "Ann"
    )
