"""Workloads unlike the main one."""

import gzip
import itertools
from pathlib import Path

from .bench import Bench, agree, size
from .report import Target, duration, table


def load_and_query(bench: Bench, name: str, files: list[Path], queries: Path) -> list[str]:
    store = bench.fresh()
    seconds = bench.time("load", store, *files)
    rules = bench.stats(store)["layers"][0]["rules"]
    query = bench.harness("lookups", store, queries)["single"] / 1e6
    return [
        name,
        f"{rules:,}",
        duration(seconds),
        f"{size(store / 'index') / rules:.1f} B",
        duration(query),
    ]


def split(path: Path, folder: Path, parts: int) -> list[Path]:
    folder.mkdir()
    with path.open() as source:
        each = sum(1 for _ in source) // parts
        source.seek(0)
        for part in range(parts):
            (folder / f"{part}.tsv").write_text("".join(itertools.islice(source, each)))
    return sorted(folder.iterdir())


def run(bench: Bench) -> None:
    tenth, rows = bench.lines // 10, []
    for name, shape, lines in (
        ("the main workload", "usual", tenth),
        ("word pairs, no arguments", "pairs", tenth),
        ("Cyrillic, capitalised", "cyrillic", tenth),
        ("Japanese", "japanese", tenth),
        ("one antecedent", "hub", bench.lines * 7 // 10),
    ):
        files, queries = (
            [bench.generated(lines, "--shape", shape)],
            bench.queries(200_000, "--shape", shape),
        )
        rows.append(load_and_query(bench, name, files, queries))
    files = split(bench.generated(tenth), bench.fresh("parts"), 10_000)
    rows.append(load_and_query(bench, "10,000 files in one call", files, bench.queries(200_000)))
    if bench.real:
        rules, queries = bench.real
        plain = bench.work / "real-queries"
        plain.write_bytes(
            gzip.decompress(queries.read_bytes())
            if queries.suffix == ".gz"
            else queries.read_bytes()
        )
        rows.append(load_and_query(bench, rules.name, [rules], plain))
    table(["Shape", "Rules", "Load", "Index a rule", "Query"], rows)

    clause = "v0({})".format(", ".join(f"subj=w{word}" for word in range(64)))
    repeated = bench.work / "repeated-role"
    repeated.write_text(f"{clause}\n" * 1000)
    seconds = bench.harness("lookups", bench.store(), repeated)["single"] / 1e6
    print(f"Top ten of a clause that has one role 64 times: {duration(seconds)}")


def many_loads(bench: Bench) -> None:
    parts = split(bench.generated(bench.lines // 10, "--seed", 3), bench.fresh("parts"), 1000)
    store, fresh = bench.own_store(), bench.fresh("fresh")
    times = [bench.time("load", store, part) for part in parts]
    bench.time("load", fresh, bench.generated(bench.lines), *parts)
    agree(
        "the layers",
        *({**bench.stats(it)["layers"][0], "overlay_rules": 0} for it in (store, fresh)),
    )
    mean = sum(times) / len(times)
    print(f"1,000 loads of 0.01%: mean {duration(mean)}, slowest {duration(max(times))}")
    print(f"{bench.stats(store)['layers'][0]['overlay_rules']:,} rules are in the overlay")
    rounds = [
        [bench.harness("lookups", it, bench.queries())["single"] / 1e6 for it in (store, fresh)]
        for _ in range(2)
    ]
    worn, new = map(min, zip(*rounds, strict=True))
    bench.report.within("Query after 1,000 loads", worn, "fresh store", new, 1.3)
    ours, other = (f"{size(it) / 1e6:.0f} MB" for it in (store, fresh))
    bench.report.add(
        Target(
            "Size after 1,000 loads",
            ours,
            f"fresh store {other}",
            size(store) / size(fresh),
            1.5,
            False,
        )
    )
    bench.fresh("fresh")
