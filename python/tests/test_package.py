import multiprocessing
import pickle
import sqlite3
import sys
import threading
from pathlib import Path

import pandas
import pyarrow
import pytest

import entaildb
from entaildb import Clause, Reader, Store

BUY = "buy(subj=Jane, obj=computer, from=Mike)"
RULES = [("snore(subj=?x)", "sleep(subj=?x)", 15), ('é\\"', "b", 2), ('É\\"', "B", 3)]
COLUMNS = ["antecedent", "consequent", "count"]


def counts(store):
    return {(it.antecedent, it.consequent): it.count for it in store.find(top=0)}


def test_a_clause_is_answered_from_notation_or_from_words(store):
    best = store.query(BUY)[0]
    assert (str(best), best.score, best.layer, best.count) == (
        "sell(subj=Mike, obj=computer, to=Jane)",
        24 / 53,
        "order1",
        24,
    )
    assert (best.head, best.negated, best.arguments[0]) == ("sell", False, ("subj", "Mike"))
    words = Clause("snore", [("subj", "A, (B)")])
    assert store.query(words)[0].arguments == [("subj", "A, (B)")]
    assert store.query_batch([BUY, words], top=1) == [store.query(it, top=1) for it in (BUY, words)]
    assert store.query("own(subj=Al, obj=it)", reverse=True)[0].head == "buy"
    assert store.query(BUY, layers={"order1": 0.5})[0].score == best.score / 2
    assert store.find("buy", entails="own")[0].count == 15


def cursor():
    database = sqlite3.connect(":memory:")
    database.execute("create table rules (a, b, c)")
    database.executemany("insert into rules values (?, ?, ?)", RULES)
    return database.execute("select * from rules")


@pytest.mark.parametrize(
    "source",
    [
        lambda: RULES,
        lambda: ([a, b, float(count)] for a, b, count in RULES),
        lambda: [(a, b) for a, b, count in RULES for _ in range(count)],
        cursor,
        lambda: pandas.DataFrame(RULES, columns=COLUMNS, index=list("abc")),
        lambda: pyarrow.table(list(zip(*RULES, strict=True)), names=COLUMNS),
    ],
)
def test_tuples_and_tables_load_alike_and_once_if_named(source):
    store = Store("db")
    assert store.load(source(), id="monday").files == 1
    assert store.load(source(), id="monday").repeats == 1
    assert counts(store) == {RULES[0][:2]: 15, RULES[1][:2]: 5}


def test_errors_are_exceptions_and_change_nothing(store):
    def breaks():
        yield RULES[0]
        raise KeyError

    before = store.stats()
    for kind, message, call in [
        (entaildb.NotationError, "column 5", lambda: store.query("buy(")),
        (entaildb.NotationError, "column 5", lambda: store.query_batch([BUY, "buy("])),
        (entaildb.InputError, "the rules, line 2", lambda: store.load([RULES[0], ("a", "b", 0.5)])),
        (entaildb.InputError, "negative", lambda: store.load([("a", "b", -1)])),
        (
            entaildb.InputError,
            "empty",
            lambda: store.load(pandas.DataFrame([("a", "b", None)], columns=COLUMNS)),
        ),
        (TypeError, "rule 2", lambda: store.load([RULES[0], "ab"])),
        (KeyError, None, lambda: store.load(breaks())),
        (entaildb.ConflictError, "below zero", lambda: store.load([("a", "b")], subtract=True)),
        (entaildb.OptionError, "no layer", lambda: store.query(BUY, layers="other")),
        (entaildb.OptionError, "unknown variant", lambda: store.mine([], keep=["all"])),
        (FileNotFoundError, "missing.tsv", lambda: store.load("missing.tsv")),
        (FileNotFoundError, "no store", lambda: Reader("missing")),
    ]:
        with pytest.raises(kind, match=message):
            call()
    assert Reader("db").stats() == before


def answer_in_child(reader):
    return reader.query(BUY)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_reader_survives_pickling_and_forking(store, method, monkeypatch):
    reader, context = Reader("db"), multiprocessing.get_context(method)
    monkeypatch.chdir("/")
    assert pickle.loads(pickle.dumps(store)).query(BUY) == reader.query(BUY)
    with context.Pool(1) as pool:
        assert pool.map(answer_in_child, [reader]) == [reader.query(BUY)]
    if method == "fork":
        answers = context.Queue()
        context.Process(target=lambda: answers.put((reader.query(BUY), reader.find()))).start()
        assert answers.get(timeout=60) == (reader.query(BUY), reader.find())


def test_one_store_can_be_opened_twice(store):
    other, reader = Store("db"), Reader("db")
    other.load([("a", "b", 2)])
    store.load([("b", "c", 2)])
    other.join(2)
    assert reader.query("a") == [] and reader.refresh()
    assert [it.layer for it in reader.query("a")] == ["order1", "order2"]


def test_other_threads_run_during_a_batch(store):

    ticks, done = [], threading.Event()

    def tick():
        while not done.wait(0.001):
            ticks.append(None)

    # With so long an interval, a thread runs only while the other lets go of the GIL.
    interval, thread, clauses = (
        sys.getswitchinterval(),
        threading.Thread(target=tick),
        [BUY] * 100_000,
    )
    sys.setswitchinterval(1000)
    try:
        thread.start()
        before = len(ticks)
        store.query_batch(clauses)
        assert len(ticks) > before
    finally:
        done.set()
        sys.setswitchinterval(interval)


def test_the_english_rulebook_needs_no_source(store):
    store.import_rules("english")
    clauses = [it.clause for it in store.query("buy(subj=Jane, obj=car, from=Mike)", top=0)]
    assert "sell(subj=Mike, obj=car, to=Jane)" in clauses


def test_layers_are_imported_blocked_and_dropped(store):
    store.import_rules("scored", [("a", "b", 0.25), ("a", "c", 1)], layer="own")
    store.configure({"weight.own": 0.5})
    assert [(it.clause, it.score, it.count) for it in store.query("a")] == [
        ("c", 0.5, None),
        ("b", 0.125, None),
    ]
    assert store.block([("a", "c")]) == 1 and len(store.query("a")) == 1
    store.drop("own")
    assert store.query("a") == []


def test_docs_mine_as_their_text_does(nlp):
    texts = ["Jane bought a hat from Mike. Mike sold a hat to Jane.\n\nJane wept.", "Jane sang."]
    Path("raw.txt").write_text("\n\n\n".join(texts))
    from_docs, from_text = Store("docs"), Store("text")
    from_docs.mine(nlp.pipe(texts))
    from_text.mine("raw.txt")
    assert counts(from_docs) == counts(from_text) and len(counts(from_docs)) == 1
    [clause] = entaildb.clauses(nlp("Ann bought a car from Bob."))
    assert from_docs.query(clause)[0].clause == "sell(subj=Bob, obj=car, to=Ann)"
    with pytest.raises(ValueError, match="never parsed"):
        from_docs.mine(nlp.make_doc("Jane sang."))
