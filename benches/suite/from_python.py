"""The Python package, beside the lmdb and sqlite3 modules doing the same job.

The peers keep a value for each group, probe the powerset of a clause's arguments, and bind and
rank in Python. They are given rules and clauses that are already split into words.
"""

import functools
import heapq
import importlib
import itertools
import marshal
import re
import shutil
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import lmdb

from .bench import ROOT, Bench, agree, timed

LINES, QUERIES, PRIOR = 1_000_000, 50_000, 5
Arguments = tuple[tuple[str, str], ...]
Pattern = tuple[str, Arguments]
Get = Callable[[bytes], bytes | None]


@functools.cache
def package(bench: Bench) -> Any:
    folder = shutil.copytree(ROOT / "python/entaildb", bench.fresh("python") / "entaildb")
    shutil.copy(bench.module, folder / "_native.abi3.so")
    sys.path.insert(0, str(folder.parent))
    return importlib.import_module("entaildb")


def split(text: str) -> Pattern:
    """The generator's words need no escapes. The head keeps its `not`."""
    return text.partition("(")[0], tuple(sorted(set(re.findall(r"(\w+)=([^,)]+)", text))))


def key(head: str, constants: Arguments) -> bytes:
    return "\0".join((head, *itertools.chain(*constants))).encode()


def groups(rules: list[tuple[Pattern, Pattern, int]]) -> Iterator[tuple[bytes, bytes]]:
    """Each group's key, and for each of its antecedents the consequents, best first."""
    counts: Any = defaultdict(lambda: defaultdict(lambda: defaultdict(int)))
    for (head, arguments), consequent, count in rules:
        constants = tuple(it for it in arguments if it[1][0] != "?")
        variables = tuple(it for it in arguments if it[1][0] == "?")
        counts[key(head, constants)][variables][consequent] += count
    for group in sorted(counts):
        lists = counts[group]
        total = sum(sum(it.values()) for it in lists.values()) + PRIOR
        # The top ten of a list are all that a query can need.
        ranked = [
            (frame, heapq.nlargest(10, ((n / total, c) for c, n in it.items())))
            for frame, it in lists.items()
        ]
        yield group, marshal.dumps(ranked)


def answer(get: Get, clause: Pattern) -> list[tuple[str, float]]:
    head, arguments = clause
    best: dict[Pattern, float] = {}
    for size in range(len(arguments) + 1):
        for constants in itertools.combinations(arguments, size):
            if (value := get(key(head, constants))) is None:
                continue
            words = dict(it for it in arguments if it not in constants)
            for frame, rules in marshal.loads(value):
                bound = {name: words[role] for role, name in frame if role in words}
                is_whole = len(frame) == len(words)
                if len(bound) == len(frame) and (is_whole or not head.startswith("not ")):
                    for score, (other, terms) in rules:
                        filled = (
                            other,
                            tuple((role, bound.get(term, term)) for role, term in terms),
                        )
                        if score > best.get(filled, 0.0):
                            best[filled] = score
    top = heapq.nlargest(10, best.items(), key=lambda it: it[1])
    return [(f"{head}({', '.join(map('='.join, terms))})", score) for (head, terms), score in top]


def into_lmdb(path: Path, rules: list[tuple[Pattern, Pattern, int]]) -> Get:
    database = lmdb.open(str(path), map_size=1 << 34)
    with database.begin(write=True) as writing:
        writing.cursor().putmulti(groups(rules), append=True)
    get: Get = database.begin().get
    return get


def into_sqlite(path: Path, rules: list[tuple[Pattern, Pattern, int]]) -> Get:
    path.mkdir()
    database = sqlite3.connect(path / "rules")
    with database:
        database.execute("create table groups (key blob primary key, value blob) without rowid")
        database.executemany("insert into groups values (?, ?)", groups(rules))
    database.executescript("pragma mmap_size = 17179869184; begin")
    ask = database.cursor().execute
    return lambda key: (ask("select value from groups where key = ?", (key,)).fetchone() or [None])[
        0
    ]


def run(bench: Bench) -> None:
    entaildb = package(bench)
    lines = [line.split("\t") for line in bench.generated(LINES).read_text().splitlines()]
    rules = [(a, b, int(count)) for a, b, count in lines if count.isdigit()]
    split_rules = [(split(a), split(b), count) for a, b, count in rules]
    texts = bench.queries(QUERIES).read_text().splitlines()
    clauses = [split(text) for text in texts]

    store = entaildb.Store(bench.fresh("from-python"))
    load = timed(lambda: store.load(rules))

    def singly() -> None:
        for text in texts:
            [(it.clause, it.score) for it in store.query(text)]

    def in_batches() -> None:
        for start in range(0, QUERIES, 100):
            for found in store.query_batch(texts[start : start + 100]):
                [(it.clause, it.score) for it in found]

    single, batch = (min(timed(work) for _ in range(3)) / QUERIES for work in (singly, in_batches))
    for name, into in [("lmdb", into_lmdb), ("sqlite3", into_sqlite)]:
        compare(
            bench, name, into, split_rules, clauses, store.query_batch(texts), (load, single, batch)
        )


def compare(
    bench: Bench,
    name: str,
    into: Callable[[Path, Any], Get],
    rules: list[tuple[Pattern, Pattern, int]],
    clauses: list[Pattern],
    answers: list[list[Any]],
    ours: tuple[float, float, float],
) -> None:
    path, opened = bench.fresh(name), []
    load = timed(lambda: opened.append(into(path, rules)))
    for clause, found in zip(clauses, answers, strict=True):
        scores = [round(score, 9) for _, score in answer(opened[0], clause)]
        agree(f"{clause} in {name}", [round(it.score, 9) for it in found], scores)

    def ask() -> None:
        for clause in clauses:
            answer(opened[0], clause)

    query = min(timed(ask) for _ in range(2)) / QUERIES
    for job, mine, theirs in zip(
        ("load", "query", "batch"), ours, (load, query, query), strict=True
    ):
        bench.report.faster(f"Python: {job}", mine, name, theirs, 4)
