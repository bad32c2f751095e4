"""Importing and Parquet, beside a plain load."""

import random
import subprocess
from pathlib import Path

from .bench import Bench

LINES = 2_000_000
WORDNET = Path("/usr/share/wordnet")


def run(bench: Bench) -> None:
    def a_rule(*arguments: str | Path) -> float:
        command, *rest = arguments
        seconds = min(bench.time(command, bench.fresh(), *rest) for _ in range(3))
        return seconds / int(bench.stats(bench.work / "scratch")["layers"][-1]["rules"])

    rules, rng = bench.generated(LINES), random.Random(1)
    load = a_rule("load", rules)
    with (parquet := bench.work / "rules.parquet").open("wb") as out:
        subprocess.run(
            bench.command("dump", bench.work / "scratch", "--format", "parquet"), stdout=out
        )
    bench.report.within("Load Parquet, a rule", a_rule("load", parquet), "TSV", load, 2)

    sides = [line.rsplit("\t", 1)[0] for line in rules.read_text().splitlines()[1:]]
    features = " ".join(f"Feature{n}=0.{n:05}" for n in range(28))

    def phrases() -> list[str]:
        return [" ".join(f"w{int(rng.paretovariate(0.3)) % 30_000}" for _ in "abc") for _ in "ab"]

    for kind, lines in {
        "scored": (f"{it}\t{rng.random():.6f}" for it in sides),
        "moses": (
            " ||| ".join([*phrases(), f"0.5 0.01 {rng.random():.6} 0.02", "0-0"]) for _ in sides
        ),
        "ppdb": (
            " ||| ".join(["[X]", *phrases(), f"PPDB2.0Score=3.5 {features}", "0-0", "Equivalence"])
            for _ in sides[::2]
        ),
    }.items():
        (path := bench.work / f"import-{kind}").write_text("\n".join(lines))
        ours, goal = a_rule("import", kind, path), 1.5 if kind == "moses" else 2
        bench.report.within(f"Import {kind}, a rule", ours, "load", load, goal)
    if WORDNET.is_dir():
        bench.report.within(
            "Import WordNet, a rule", a_rule("import", "wordnet", WORDNET), "load", load, 2
        )
