"""Chains of rules on WordNet, beside single rules."""

import random

from .bench import Bench
from .importing import WORDNET

QUERIES = 100_000


def run(bench: Bench) -> None:
    if not WORDNET.is_dir():
        print(f"skipped: there is no WordNet at {WORDNET}")
        return
    store = bench.fresh()
    bench.time("import", store, "wordnet", WORDNET)
    shapes = {"noun": "{}(subj=Kim)", "verb": "{}(subj=Kim, obj=car)"}
    for part, shape in shapes.items():
        lines = (WORDNET / f"index.{part}").read_text().splitlines()
        words = [word for line in lines if (word := line.split(" ")[0]).isalpha()]
        clauses = (shape.format(word) for word in random.Random(1).choices(words, k=QUERIES))
        (queries := bench.work / "wordnet-queries").write_text("\n".join(clauses))
        took = bench.harness("options", store, queries, "--depth", 2)
        plain, chained = took["usual"] / 1e6, took["other"] / 1e6
        bench.report.within(f"Top ten at depth 2, a WordNet {part}", chained, "depth 1", plain, 15)
