"""Top-ten queries through the library: beside the peers, wide, and one by one."""

import os
import subprocess
import threading
from pathlib import Path

from .bench import Bench
from .report import duration, table


def beside_peers(bench: Bench) -> None:
    store, folder, report = bench.store(), bench.fresh("peers"), bench.report
    folder.mkdir()
    times = {
        name: it / 1e6
        for name, it in bench.harness("peers", store, bench.queries(), folder).items()
    }
    bench.fresh("peers")
    print(", ".join(f"{name} {duration(seconds)}" for name, seconds in times.items()))
    report.faster("Query, singly", times["single"], "LMDB", times["lmdb"], 4)
    report.faster("Query, singly", times["single"], "SQLite", times["sqlite"], 4)
    report.faster("Query, in batches", times["batch"], "LMDB", times["lmdb"], 6)
    report.faster("Query, in batches", times["batch"], "hash map", times["hash_map"], 2)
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
