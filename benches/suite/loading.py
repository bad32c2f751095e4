"""Loading, beside DuckDB; sizes; and small loads beside a full one."""

import json
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import duckdb

from . import real_rules
from .bench import Bench, agree, size, timed
from .report import Target, duration

# The generator writes canonical notation, so DuckDB need not parse it: a rule's group is its
# antecedent less the variables and the punctuation.
LOAD = r"""
CREATE TABLE rules AS
SELECT grp, antecedent, consequent, n, n / (sum(n) OVER (PARTITION BY grp) + 5) AS score
FROM (
    SELECT replace(replace(replace(regexp_replace(antecedent, '[a-z]+=\?.', '', 'g'), ', ', ''),
           '(', ''), ')', '') AS grp, antecedent, consequent, sum(n)::BIGINT AS n
    FROM {rules} GROUP BY antecedent, consequent
) ORDER BY grp, score DESC;
CHECKPOINT;
"""


def connect(folder: Path) -> Any:
    folder.mkdir()
    connection = duckdb.connect(str(folder / "peer.duckdb"))
    connection.execute("SET enable_progress_bar = false")
    return connection


def tsv(path: Path, header: bool = False) -> str:
    columns = "{antecedent: 'VARCHAR', consequent: 'VARCHAR', n: 'BIGINT'}"
    options = f"delim='\t', quote='', header={header}, auto_detect=false, columns={columns}"
    return "read_csv('{}', {})".format(str(path).replace("'", "''"), options)


def full(bench: Bench) -> None:
    rules, ours, theirs = bench.generated(bench.lines), [], []
    for _ in range(3):
        store = bench.fresh()
        ours.append(bench.time("load", store, rules))
        peer = connect(bench.fresh("duckdb"))
        theirs.append(timed(lambda: peer.execute(LOAD.format(rules=tsv(rules)))))  # noqa: B023
        peer.close()

    with duckdb.connect(str(bench.work / "duckdb/peer.duckdb")) as peer:
        compare(bench, store, peer)
    order1 = bench.stats(store)["layers"][0]
    print(f"DuckDB {duckdb.__version__}; {rules.stat().st_size / 1e6:.0f} MB of TSV")
    print(f"{order1['rules']:,} rules in {order1['groups']:,} groups")
    print("runs:", [duration(it) for it in ours], "against", [duration(it) for it in theirs])
    bench.report.faster("Load from TSV", min(ours), "DuckDB", min(theirs), 5)
    duck = f"DuckDB {size(bench.work / 'duckdb') / order1['rules']:.1f} B"
    for job, path, goal in (("Index size", store / "index", 30), ("Store size", store, 48)):
        megabytes, each = f"{size(path) / 1e6:.0f} MB", size(path) / order1["rules"]
        bench.report.add(Target(f"{job} a rule", megabytes, duck, each, goal, False, " B"))


def first_runs(bench: Bench) -> None:
    """Each is loaded once, with no run before it to warm anything."""
    files = {"other words": bench.generated(bench.lines // 2, "--shape", "syllables", "--seed", 7)}
    for name, rules in (files | real_rules.collections(bench)).items():
        ours = bench.time("load", store := bench.fresh(), rules, "--case", "keep")
        with connect(bench.fresh("duckdb")) as peer:
            theirs = timed(partial(peer.execute, LOAD.format(rules=tsv(rules))))
            (held,) = peer.execute("SELECT count(*) FROM rules").fetchone()
        agree(f"the rules of {name}", bench.stats(store)["layers"][0]["rules"], held)
        bench.report.faster(f"First load, {name}", ours, "DuckDB", theirs, 4)


def compare(bench: Bench, store: Path, peer: Any) -> None:
    """Every rule's count, the number of groups, and the thousand best scores."""
    dump = bench.work / "dump.tsv"
    dump.write_text(bench.output("dump", store))
    digest = "SELECT count(*), sum(hash(antecedent, consequent, n)) FROM "
    sums = [peer.execute(digest + source).fetchone() for source in (tsv(dump, True), "rules")]
    agree("the counts", *sums)
    dump.unlink()
    groups = peer.execute("SELECT count(DISTINCT grp) FROM rules").fetchone()[0]
    agree("the number of groups", bench.stats(store)["layers"][0]["groups"], groups)
    found = bench.output("find", store, "--top", 1000, "--json").splitlines()
    best = peer.execute("SELECT score FROM rules ORDER BY score DESC LIMIT 1000").fetchall()
    agree("the best scores", [json.loads(line)["score"] for line in found], [it for (it,) in best])


def small(bench: Bench) -> None:
    parts = bench.small_loads(20, bench.lines // 1000)
    for label, joined in (("", False), (", order 2 kept", True)):
        store = bench.fresh()
        whole = bench.time("load", store, bench.generated(bench.lines))
        if joined:
            whole += bench.time("join", store, "--order", 2, "--min-count", 3)
        each = mean(bench.time("load", store, part) for part in parts)
        bench.report.faster(f"Load 0.1% more{label}", each, "all of it", whole, 10, peer=False)
        each = mean(bench.time("load", store, part, "--subtract") for part in parts)
        print(f"Subtract 0.1%{label}: {duration(each)}")
        bench.time("check", store)
