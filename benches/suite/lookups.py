"""Top-ten queries through the library: beside the peers, wide, and one by one."""

import os
import subprocess
import threading
from pathlib import Path

from . import real_rules
from .bench import Bench
from .report import duration, table


def race(bench: Bench, store: Path, queries: Path) -> dict[str, float]:
    (folder := bench.fresh("peers")).mkdir()
    microseconds = bench.harness("peers", store, queries, folder)
    bench.fresh("peers")
    return {name: it / 1e6 for name, it in microseconds.items()}


def on_real_rules(bench: Bench) -> None:
    rows = []
    for name, rules in real_rules.collections(bench).items():
        bench.time("load", store := bench.fresh(), rules, "--case", "keep")
        times = race(bench, store, real_rules.queries(bench, rules))
        ours = [duration(times[way]) for way in ("single", "batch")]
        peers = [f"{times[peer] / times['single']:.1f}×" for peer in ("lmdb", "sqlite", "hash_map")]
        rows.append([name, f"{bench.stats(store)['layers'][0]['rules']:,}", *ours, *peers])
    table(["Rules of", "Rules", "Singly", "In batches", "LMDB", "SQLite", "Hash map"], rows)


def in_reverse(bench: Bench) -> None:
    for lines in (bench.lines // 5, bench.lines):
        took = bench.harness("options", bench.store(lines), bench.queries(), "--reverse")
        job = f"Top ten in reverse, {lines:,} lines"
        bench.report.within(job, took["other"] / 1e6, "forward", took["usual"] / 1e6, 4)


def beside_peers(bench: Bench) -> None:
    store, report = bench.store(), bench.report
    times = race(bench, store, bench.queries())
    print(", ".join(f"{name} {duration(seconds)}" for name, seconds in times.items()))
    report.faster("Query, singly", times["single"], "LMDB", times["lmdb"], 4)
    report.faster("Query, singly", times["single"], "SQLite", times["sqlite"], 4)
    report.faster("Query, singly", times["single"], "hash map", times["hash_map"], 2)
    report.faster("Query, in batches", times["batch"], "LMDB, singly,", times["lmdb"], 7)
    report.faster(
        "Query, two threads", times["two_threads"], "one thread", times["batch"], 1.6, peer=False
    )
    narrow, wide = (
        bench.harness("lookups", store, bench.queries(200_000, "--arguments", it))["single"] / 1e6
        for it in (3, 20)
    )
    report.within("Query with 20 arguments", wide, "3 arguments", narrow, 20)


def evict(store: Path) -> None:
    for file in (store / "index").iterdir():
        with file.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def latency(bench: Bench) -> None:
    store, queries = bench.own_store(), bench.queries()
    cases = {
        "1,000,000 queries in a new process": bench.harness("latency", store, queries, 1_000_000)
    }
    evict(store)
    cases["the first 2,000 with a cold page cache"] = bench.harness("latency", store, queries, 2000)
    bench.harness("latency", store, queries, 1_000_000)

    done, (part,) = threading.Event(), bench.small_loads(1, bench.lines // 1000)

    def keep_loading() -> None:
        while not done.is_set():
            subprocess.run(
                bench.command("load", store, part, "--again"), check=True, capture_output=True
            )

    writer = threading.Thread(target=keep_loading)
    writer.start()
    busy = bench.harness("latency", store, queries, 3_000_000)
    done.set()
    writer.join()
    cases[f"3,000,000 beside a loader, over {busy['refreshes']} refreshes"] = busy
    rows = (
        [case, *(duration(it[p] / 1e6) for p in ("p50", "p99", "p999"))]
        for case, it in cases.items()
    )
    table(["Queries", "Median", "99th", "99.9th"], rows)
