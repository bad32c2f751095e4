"""Link prediction by AnyBURL's rules, beside PyClause if that can be imported."""

import importlib.util
import json
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .bench import Bench, agree

TOP = 100
MRR_TOLERANCE = 0.003


@dataclass(frozen=True)
class Question:
    side: str
    relation: str
    given: str

    def pattern(self) -> str:
        relation, given = (re.sub(r"([(),=\\])", r"\\\1", it) for it in (self.relation, self.given))
        subject, obj = (given, "?x") if self.side == "tail" else ("?x", given)
        return f"{relation}(subj={subject}, obj={obj})"


def answers_in(path: Path) -> dict[Question, set[str]]:
    answers = defaultdict(set)
    for line in path.read_text().splitlines():
        subject, relation, obj = line.split("\t")
        answers[Question("tail", relation, subject)].add(obj)
        answers[Question("head", relation, obj)].add(subject)
    return answers


def mean_reciprocal_rank(folder: Path, rankings: Mapping[Question, list[str]]) -> float:
    """Filtered by the validation and test triples. The rankings have no training triple."""
    test, valid = answers_in(folder / "test.tsv"), answers_in(folder / "valid.tsv")
    ranks = []
    for question, right in test.items():
        ranks += [0.0] * len(right - set(ranking := rankings.get(question, [])))
        wrong, others = 0, valid.get(question, ())
        for answer in ranking:
            if answer in right:
                ranks.append(1 / (wrong + 1) if wrong < TOP else 0)
            elif answer not in others:
                wrong += 1
    return statistics.fmean(ranks)


def our_rankings(
    bench: Bench, store: Path, folder: Path, combine: str
) -> dict[Question, list[str]]:
    """Each is long enough to have `TOP` answers once it is filtered."""
    test, valid = answers_in(folder / "test.tsv"), answers_in(folder / "valid.tsv")
    by_length, rankings = defaultdict(list), {}
    for question, right in test.items():
        filtered = len(right) + len(valid.get(question, ()))
        by_length[TOP + 4 ** (filtered.bit_length() + 1 >> 1)].append(question)
    for top, questions in by_length.items():
        (path := bench.work / "some-questions").write_text(
            "\n".join(it.pattern() for it in questions)
        )
        flags = ("--new", "--top", top, "--combine", combine, "--json")
        lines = bench.output("ask", store, "--file", path, *flags).splitlines()
        for question, line in zip(questions, lines, strict=True):
            rankings[question] = [it["answer"] for it in json.loads(line)["answers"]]
    return rankings


def pyclause(bench: Bench, folder: Path, combine: str) -> Any:
    peer, out = Path(__file__).with_name("pyclause_peer.py"), bench.work / "pyclause.json"
    command = [sys.executable, "-P", peer, folder, combine, os.cpu_count(), out]
    subprocess.run([str(it) for it in command], check=True, stdout=subprocess.DEVNULL)
    return json.loads(out.read_text())


def compare_rankings(bench: Bench, store: Path, folder: Path, combine: str, peer: Any) -> None:
    ours = mean_reciprocal_rank(folder, our_rankings(bench, store, folder, combine))
    print(f"{folder.name}: MRR by {combine} {ours:.4f}")
    if peer:
        rankings = {
            Question(side, *key.split("\t")): answers
            for side, by_question in peer["rankings"].items()
            for key, answers in by_question.items()
        }
        theirs = mean_reciprocal_rank(folder, rankings)
        print(f"{folder.name}: PyClause's {theirs:.4f}")
        agree(
            f"whether the MRR is within {MRR_TOLERANCE}", abs(ours - theirs) <= MRR_TOLERANCE, True
        )


def one_graph(bench: Bench, folder: Path) -> None:
    def import_both() -> float:
        facts = bench.time("import", bench.fresh(), "triples", folder / "train.tsv")
        return facts + bench.time("import", store, "anyburl", folder / "anyburl.txt")

    name, store, has_peer = (
        folder.name,
        bench.work / "scratch",
        importlib.util.find_spec("c_clause"),
    )
    importing = min(import_both() for _ in range(3))
    patterns = [question.pattern() for question in answers_in(folder / "test.tsv")]
    (questions := bench.work / "questions").write_text("\n".join(patterns))
    ask = ("ask", store, "--file", questions, "--new", "--top", TOP, "--json")
    ranking = min(bench.time(*ask) for _ in range(3))
    first = statistics.median(bench.time("ask", store, it, "--new") for it in patterns[:100])
    memory = bench.peak_memory(*ask)
    print(f"{name}: {len(patterns):,} questions in {ranking:.3f} s and {memory / 1e6:.0f} MB")
    for combine in ("noisy-or", "max"):
        peer = pyclause(bench, folder, combine) if has_peer else None
        compare_rankings(bench, store, folder, combine, peer)
    if peer:
        bench.report.faster(f"Top 100, {name}", ranking, "PyClause", peer["ranking"], 10)
        bench.report.faster(f"First answer, {name}", first, "PyClause", peer["reading"], 50)
        bench.report.faster(f"Import, {name}", importing, "PyClause", peer["reading"], 2)
        print(f"{name}: PyClause ranks in {peer['memory'] / 1e6:.0f} MB")


def run(bench: Bench) -> None:
    if not bench.graphs:
        print("skipped: name the graphs' folders with --graph")
    for folder in bench.graphs:
        one_graph(bench, folder)
