"""Real collections of rules as files of counts, which the peers can hold too."""

import random
import re
from pathlib import Path

from .bench import Bench
from .importing import WORDNET

QUERIES = 200_000
# A score becomes a count out of so many.
COUNT_OF_CERTAINTY = 100


def as_counts(bench: Bench, kind: str, *paths: Path) -> Path:
    """The rules of one premise, which are those that a clause can match."""
    bench.time("import", store := bench.fresh(), kind, *paths)
    rows = (line.split("\t") for line in bench.output("dump", store, "--layer", kind).splitlines())
    next(rows)
    lines = (
        f"{first}\t{then}\t{1 + round(float(score) * COUNT_OF_CERTAINTY)}\n"
        for first, then, score in rows
        if " & " not in first.removesuffix(" & distinct")
    )
    (path := bench.work / f"counts-{kind}").write_text("".join(lines))
    return path


def collections(bench: Bench) -> dict[str, Path]:
    found = {"the English rulebook": as_counts(bench, "english")}
    if WORDNET.is_dir():
        found["WordNet"] = as_counts(bench, "wordnet", WORDNET)
    for graph in bench.graphs[-1:]:
        found[f"AnyBURL, {graph.name}"] = as_counts(bench, "anyburl", *graph.glob("anyburl.txt*"))
    return found


def queries(bench: Bench, rules: Path) -> Path:
    """Antecedents, drawn evenly, with names for their variables and no marks."""
    antecedents = sorted({line.split("\t")[0] for line in rules.read_text().splitlines()})
    drawn = "\n".join(random.Random(1).choices(antecedents, k=QUERIES))
    unmarked = re.sub(r"(, )?(![^,)]+|\.\.\.)(?=[,)])| & distinct", "", drawn).replace("(, ", "(")
    (path := bench.work / "real-queries").write_text(re.sub(r"=\?(\w+)", r"=name_\1", unmarked))
    return path
