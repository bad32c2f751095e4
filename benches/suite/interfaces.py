"""Each way in and out, on a small store and a large one."""

import gzip
import os
import pty
import select
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from .bench import Bench
from .joins import ORDER_3_MIN_COUNT
from .report import duration, table

Timing = tuple[str, float]


def first_prompt_and_completion(bench: Bench, store: Path) -> Iterator[Timing]:
    ours, theirs = pty.openpty()

    def wait_for(text: bytes) -> float:
        seen = b""
        while text not in seen:
            if not select.select([ours], [], [], 10)[0]:
                repl.kill()
                raise SystemExit(f"the REPL printed {seen!r}, and not {text!r}")
            seen += os.read(ours, 4096)
        return time.perf_counter() - start

    start = time.perf_counter()
    environment = {**os.environ, "TERM": "xterm", "XDG_STATE_HOME": str(bench.work.resolve())}
    with subprocess.Popen(
        bench.command("repl", store), stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as repl:
        yield "`repl`, to its prompt", wait_for(b"entaildb> ")
        start = time.perf_counter()
        os.write(ours, b"v\t\t")
        yield "`repl`, completing among all heads", wait_for(b"possibilities")
        repl.kill()
    os.close(ours)
    os.close(theirs)


def per_query(bench: Bench, store: Path, count: int, *flags: str) -> float:
    return bench.time("query", store, "--file", bench.queries(count), *flags) / count


def reading(bench: Bench, store: Path) -> Iterator[Timing]:
    yield "`query --file`, a line", per_query(bench, store, 1_000_000)
    yield "the same, `--json`", per_query(bench, store, 1_000_000, "--json")
    yield "the same, `--explain`", per_query(bench, store, 200_000, "--json", "--explain")
    yield "the same, `--reverse`", per_query(bench, store, 20_000, "--json", "--reverse")
    for condition in (
        "",
        "--head v3",
        "--head v20000",
        "--constant obj=w500",
        "--signature subj>obj,obj>subj",
        "--entails v3",
    ):
        yield (
            f"`find {condition}".strip() + "`",
            min(bench.time("find", store, *condition.split()) for _ in range(3)),
        )
    yield "`dump`", bench.time("dump", store)
    yield "`dump --format jsonl`", bench.time("dump", store, "--format", "jsonl")
    yield "`stats`", min(bench.time("stats", store) for _ in range(3))
    yield from first_prompt_and_completion(bench, store)


def writing(bench: Bench, store: Path, lines: int) -> Iterator[Timing]:
    yield "`config prior=4`", bench.time("config", store, "prior=4")
    yield "`check`", bench.time("check", store)
    yield "`backup`", bench.time("backup", store, bench.fresh("backup"))
    yield (
        "`backup --index-only`",
        bench.time("backup", store, bench.fresh("backup"), "--index-only"),
    )
    yield "library query", bench.harness("lookups", store, bench.queries())["single"] / 1e6
    for part in bench.small_loads(5, lines // 1000):
        bench.time("load", store, part)
    yield (
        "the same, 0.5% in the overlay",
        bench.harness("lookups", store, bench.queries())["single"] / 1e6,
    )
    yield "`compact`, after that", bench.time("compact", store)
    bench.time("join", store, "--order", 3, "--min-count", ORDER_3_MIN_COUNT)
    yield (
        "library query, three layers",
        bench.harness("lookups", store, bench.queries())["single"] / 1e6,
    )
    yield (
        "`query --file --explain`, three layers",
        per_query(bench, store, 20_000, "--json", "--explain"),
    )


def loading(bench: Bench, lines: int) -> Iterator[Timing]:
    plain, other = bench.generated(lines), bench.work / "converted"
    yield "`load`, TSV", bench.time("load", bench.fresh(), plain)
    yield (
        "`Store::add`, parsing in the iterator",
        bench.harness("add", bench.fresh(), plain)["seconds"],
    )
    with plain.open("rb") as source, gzip.open(other, "wb", compresslevel=1) as packed:
        shutil.copyfileobj(source, packed)
    yield "`load`, gzip", bench.time("load", bench.fresh(), other)
    bench.harness("zstd", plain, other)
    yield "`load`, zstd", bench.time("load", bench.fresh(), other)
    for name, flag in (("CSV", "csv"), ("JSON Lines", "jsonl")):
        with other.open("wb") as converted:
            subprocess.run(
                bench.command("dump", bench.store(lines), "--format", flag),
                stdout=converted,
                check=True,
            )
        yield f"`load`, {name} from `dump`", bench.time("load", bench.fresh(), other)
    other.unlink()


def run(bench: Bench) -> None:
    sizes = (bench.lines // 100, bench.lines)
    timings = [
        dict(
            [
                *loading(bench, lines),
                *reading(bench, bench.store(lines)),
                *writing(bench, bench.own_store(lines), lines),
            ]
        )
        for lines in sizes
    ]
    rows = ([job, *(duration(it[job]) for it in timings)] for job in timings[0])
    table(["Interface", *(f"{lines:,} lines" for lines in sizes)], rows)
