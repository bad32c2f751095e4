"""Threads, forked children and Ctrl-C."""

import io
import itertools
import multiprocessing
import os
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow
import pytest

import entaildb

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")
# Enough commits for RocksDB to compact in the background.
LOADS = 20


def in_forked_child(work):
    context = multiprocessing.get_context("fork")
    outcomes = context.Queue()

    def report():
        try:
            outcomes.put(work())
        except entaildb.Error as error:
            outcomes.put(str(error))

    child = context.Process(target=report, daemon=True)
    child.start()
    return outcomes.get(timeout=60)


def load_one(store):
    return store.load([("a", "b", 1)]).rules


def test_threads_take_turns_at_one_store(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(load_one, [store] * LOADS))
    assert store.query("a")[0].count == LOADS


def test_a_forked_child_can_write_and_so_can_its_parent(store):
    assert in_forked_child(lambda: sum(load_one(store) for _ in range(LOADS))) == LOADS
    for _ in range(LOADS):
        load_one(store)
    assert store.query("a")[0].count == 2 * LOADS


def test_a_child_forked_during_a_change_is_told_to_use_spawn(store):
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(store.load, "pipe")
        # This opens once the load is reading.
        with open("pipe", "w") as pipe:
            assert "`spawn`" in in_forked_child(lambda: load_one(store))
            pipe.write("a\tb\n")
        assert loading.result(timeout=60).rules == 1


def test_a_forked_child_has_a_parser_of_its_own(store):
    def parse_and_close():
        with store:
            return store.query_text("Al snores.")[0].clause

    assert store.query_text("Kim snores.")
    assert in_forked_child(parse_and_close) == "sleep(subj=Al)"
    assert store.query_text("Kim snored.")[0].clause == "sleep(subj=Kim)"


def endless(**columns):
    batch = pyarrow.record_batch({name: [cell] * 1000 for name, cell in columns.items()})
    return pyarrow.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch))


@pytest.mark.parametrize(
    "call",
    [
        lambda store: store.load(endless(antecedent="a", consequent="b")),
        lambda store: store.query_table(endless(clause="unknown")),
    ],
)
def test_a_long_call_shows_progress_and_ctrl_c_stops_it(store, call, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            if not self.getvalue():
                threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGINT]).start()
            return super().write(text)

    before = store.stats()
    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(KeyboardInterrupt):
        call(store)
    assert re.match(r"\r(loading|querying) \d+ s", sys.stderr.getvalue())
    assert store.stats() == before and load_one(store) == 1
