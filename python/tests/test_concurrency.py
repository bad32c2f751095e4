"""Writing from several threads, and from a forked child."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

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
