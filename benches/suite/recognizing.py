"""Tree edit distance beside apted, the prover's growth, and pairs a second."""

import json
import random
from pathlib import Path

from apted import APTED
from apted.helpers import Tree

from .bench import Bench, agree, timed
from .importing import WORDNET
from .report import Target, duration, table

NOUNS = ["dog", "farmer", "child", "bird", "teacher", "horse", "doctor", "sailor"]
VERBS = ["saw", "helped", "followed", "called", "met", "fed"]


def grow(rng: random.Random, size: int, nodes: list[tuple[int, int]]) -> Tree:
    """A random tree, whose labels and sizes are also added to `nodes` in post-order."""
    children, left = [], size - 1
    while left:
        share = rng.randint(1, left)
        children.append(grow(rng, share, nodes))
        left -= share
    nodes.append((rng.randrange(12), size))
    return Tree(nodes[-1][0], *children)


def distances(bench: Bench, sizes: tuple[int, int], count: int) -> None:
    rng = random.Random(1)
    lists: list[list[list[tuple[int, int]]]] = [[[], []] for _ in range(count)]
    trees = [[grow(rng, *it) for it in zip(sizes, pair, strict=True)] for pair in lists]
    (path := bench.work / "trees.json").write_text(json.dumps(lists))
    ours, found = bench.harness("distances", path), list[int]()
    theirs = timed(lambda: found.extend(APTED(*it).compute_edit_distance() for it in trees))
    agree("the distances", ours["distances"], found)
    job = f"Edit distance, {sizes[0]} by {sizes[1]} nodes"
    bench.report.faster(job, ours["seconds"] / count, "apted", theirs / count, 50)


def parsed(bench: Bench, pairs: Path) -> Path:
    (path := bench.work / "pairs.conllu").write_text(bench.output("rte", "parse", pairs))
    return path


def growth(bench: Bench, store: Path) -> None:
    rng, path = random.Random(1), bench.work / "pairs.tsv"

    def text(sentences: int) -> str:
        def noun() -> str:
            return rng.choice(NOUNS)

        return " ".join(
            f"An old {noun()} {rng.choice(VERBS)} a {noun()} near the {noun()}."
            for _ in range(sentences)
        )

    path.write_text("".join(f"{text(n * 10)}\t{text(n)}\n" for n in (1, 4, 16, 48)))
    rows = [
        (*it["words"], it["seconds"]) for it in bench.harness("prove", store, parsed(bench, path))
    ]
    each = [seconds / a / b for a, b, seconds in rows]
    table(
        ["Words of text", "Of hypothesis", "Proof", "For each two words"],
        ([f"{a:,}", f"{b:,}", duration(it), duration(it / a / b)] for a, b, it in rows),
    )
    bench.report.within("Prove, for each two words, longest", each[-1], "shortest", each[0], 1.5)


def run(bench: Bench) -> None:
    distances(bench, (20, 6), 500)
    distances(bench, (100, 100), 10)
    bench.time("import", store := bench.fresh(), "wordnet", WORDNET)
    growth(bench, store)
    if bench.pairs is None:
        print("--pairs names the pairs to time a model on")
        return
    pairs, model = parsed(bench, bench.pairs), bench.work / "model.json"
    print(f"Training took {duration(bench.time('rte', 'train', store, pairs, '--model', model))}")
    whole = min(bench.time("rte", "eval", store, pairs, "--model", model) for _ in range(3))
    figures = bench.harness("recognize", store, model, pairs)
    for job, seconds in [
        ("a whole `rte eval`", whole),
        ("a new recognizer", figures["new"]),
        ("words known", figures["again"]),
    ]:
        rate = figures["pairs"] / seconds
        bench.report.add(
            Target(f"Judge pairs, {job}", duration(seconds), "", rate, 2000, True, "/s")
        )
