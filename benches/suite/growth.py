"""Time, memory and the first answer, from 100 thousand lines to 100 million."""

from statistics import median

from .bench import Bench, size
from .report import Target, duration, table

CAP = 2 << 30
CLAUSE = "v100(subj=w10, obj=w2000, to=w7)"


def run(bench: Bench) -> None:
    sizes = [bench.lines // 100, bench.lines // 10, bench.lines, bench.lines * 10]
    rows, loads, opens = [], [], []
    for lines in sizes:
        rules = bench.generated(lines)
        store = bench.fresh()
        load = bench.usage("load", store, rules, "--memory", CAP)
        opened = bench.harness("open", store, CLAUSE)
        query = bench.harness("lookups", store, bench.queries())["single"] / 1e6
        loads.append(load)
        opens.append(opened["answer"] / 1e6)
        times = (load.seconds, load.seconds / lines, opened["open"] / 1e6, opens[-1], query)
        rows.append(
            [
                f"{lines:,}",
                f"{load.peak_heap / 2**20:,.0f} MiB",
                f"{size(store) / 1e6:,.0f} MB",
                *map(duration, times),
            ]
        )
    table(
        ["Lines", "Peak heap", "Store", "Load", "A line", "Open", "Open and answer", "Query"], rows
    )

    report, largest, peak = bench.report, f"{sizes[-1]:,} lines", loads[-1].peak_heap
    report.within(
        f"Time a line, {largest}",
        loads[-1].seconds / sizes[-1],
        f"{sizes[-2]:,} lines",
        loads[-2].seconds / sizes[-2],
        1.5,
    )
    report.add(
        Target(
            f"Peak heap, {largest}", f"{peak / 2**20:,.0f} MiB", "2 GiB cap", peak / CAP, 1, False
        )
    )
    report.within(f"Open and answer, {largest}", opens[-1], f"{sizes[0]:,} lines", opens[0], 1)
    version, whole = (
        median(bench.time(*it) for _ in range(51))
        for it in (["--version"], ["query", str(store), CLAUSE])
    )
    report.within(
        f"Whole `query` process, {largest}",
        whole,
        "2 × `--version` + 5 ms =",
        2 * version + 0.005,
        1,
    )
    bench.fresh()
