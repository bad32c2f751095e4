"""The join, beside DuckDB and GraphBLAS, which both get its matrices ready-made."""

import subprocess
import time
from pathlib import Path
from statistics import mean
from typing import Any

import graphblas
import numpy

from .bench import Bench, agree, timed
from .loading import connect
from .report import Target, duration

MIN_COUNT = 3
# Order 3 grows by the cube of the hubs; at this count it is about as large as order 2 is at 3.
ORDER_3_MIN_COUNT = 12
JOIN = """
CREATE TABLE order2 AS
SELECT f.i, s.j, max(least(f.n, s.n)) AS n FROM firsts f JOIN seconds s ON f.j = s.i
WHERE NOT EXISTS (SELECT 1 FROM trivial t WHERE t.i = f.i AND t.j = s.j) GROUP BY f.i, s.j;
CHECKPOINT;
"""


def columns(path: Path) -> dict[str, Any]:
    triples: Any = numpy.fromfile(path, dtype="<u8").reshape(-1, 3).astype(numpy.int32)
    return {name: numpy.ascontiguousarray(triples[:, at]) for at, name in enumerate("ijn")}


def in_duckdb(bench: Bench, matrices: dict[str, Any], expected: tuple[int, int]) -> float:
    with connect(bench.fresh("duckdb")) as peer:
        for name, matrix in matrices.items():
            peer.register("arrays", matrix)
            peer.execute(f"CREATE TABLE {name} AS SELECT * FROM arrays; CHECKPOINT")
        seconds = timed(lambda: peer.execute(JOIN))
        agree("order 2", expected, peer.execute("SELECT count(*), sum(n) FROM order2").fetchone())
    return seconds


def in_graphblas(matrices: dict[str, Any], expected: tuple[int, int]) -> float:
    size = 1 + max(int(it[axis].max(initial=0)) for it in matrices.values() for axis in "ij")
    firsts, seconds, trivial = (
        graphblas.Matrix.from_coo(it["i"], it["j"], it["n"], nrows=size, ncols=size)
        for it in matrices.values()
    )
    products = []
    # Like ours, the product is left unsorted. Dropping the trivial cells is not timed.
    best = min(
        timed(lambda: products.append(firsts.mxm(seconds, graphblas.semiring.max_min).new()))
        for _ in range(3)
    )
    product = products[-1].dup(graphblas.dtypes.INT64, mask=~trivial.S)
    agree("the product", expected, (product.nvals, product.reduce_scalar().new().value))
    return best


def refusal(bench: Bench, store: Path) -> None:
    command = bench.command("join", store, "--order", 2, "--min-count", 1)
    start = time.perf_counter()
    said = subprocess.run(command, capture_output=True, text=True).stderr
    seconds = time.perf_counter() - start
    if "would derive" in said:
        bench.report.add(Target("Refuse a join", duration(seconds), "", seconds, 2, False, " s"))


def run(bench: Bench) -> None:
    store, folder = bench.own_store(), bench.fresh("matrices")
    folder.mkdir()
    kernel = bench.harness("kernel", store, MIN_COUNT, folder)
    matrices = {name: columns(folder / name) for name in ("firsts", "seconds", "trivial")}
    ours, theirs = [], []
    refusal(bench, store)
    for _ in range(3):
        bench.time("join", store, "--order", 1)
        bench.fresh("duckdb")
        ours.append(bench.time("join", store, "--order", 2, "--min-count", MIN_COUNT))
        layer = bench.stats(store)["layers"][1]
        expected = (layer["rules"], layer["count"])
        theirs.append(in_duckdb(bench, matrices, expected))
    agree("the kernel's product", expected, (kernel["cells"], kernel["sum"]))
    print(f"GraphBLAS {graphblas.ss.about['library_version']}; {layer['rules']:,} rules in order 2")
    bench.report.faster("Order 2, published", min(ours), "DuckDB", min(theirs), 4)
    bench.report.faster(
        "Order 2, the kernel", kernel["seconds"], "GraphBLAS", in_graphblas(matrices, expected), 2
    )

    seconds = bench.time("join", store, "--order", 3, "--min-count", ORDER_3_MIN_COUNT)
    sizes = " and ".join(f"{it['rules']:,}" for it in bench.stats(store)["layers"][1:])
    print(f"Orders 2 and 3 at --min-count {ORDER_3_MIN_COUNT}, {sizes} rules: {duration(seconds)}")
    parts = bench.small_loads(20, bench.lines // 1000)
    for job, flags in (("Load", []), ("Subtract", ["--subtract"])):
        each = mean(bench.time("load", store, part, *flags) for part in parts)
        print(f"{job} 0.1%, order 3 kept: {duration(each)}")
    bench.time("check", store)
