"""Mining trees and raw text, and answering a sentence at the prompt."""

import gzip
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import conllu

from .bench import ROOT, Bench, agree, timed
from .report import Target, duration

TREE_BYTES = 40_000_000
# spaCy alone, with the components that `mine` uses, and the batches and BLAS that suit it best.
BARE_SPACY = """
import spacy, sys
from thinc.api import NumpyOps, set_current_ops
set_current_ops(NumpyOps(use_blis=False))
paragraphs = open(sys.argv[1]).read().splitlines()
nlp = spacy.load("en_core_web_sm", exclude=["ner"])
print(sum(len(doc) for doc in nlp.pipe(paragraphs, batch_size=256)))
"""


def prose(bench: Bench) -> str:
    if bench.text is None:
        return "\n\n\n".join(page.read_text() for page in sorted(ROOT.glob("docs/*.md"))) * 8
    data = bench.text.read_bytes()
    return (gzip.decompress(data) if bench.text.suffix == ".gz" else data).decode()


def trees(bench: Bench, parsed: str) -> None:
    path, copies = bench.work / "trees.conllu", TREE_BYTES // len(parsed) + 1
    path.write_text(parsed * copies)
    counts = []

    def read() -> None:
        with path.open() as file:
            counts.append(sum(1 for _ in conllu.parse_incr(file)))

    theirs = min(timed(read) for _ in range(2))
    ours = min(bench.time("mine", bench.fresh(), path) for _ in range(2))
    mined = bench.output("mine", bench.fresh(), path, "--json")
    agree("the number of sentences", re.findall(r'"sentences":(\d+)', mined), [str(counts[0])])
    bench.report.faster(f"Mine {counts[0]:,} trees", ours, "conllu only reading", theirs, 10)


def raw(bench: Bench, path: Path) -> None:
    paragraphs = (" ".join(it.split()) for it in re.split(r"\n\s*\n", path.read_text()))
    joined = bench.work / "paragraphs.txt"
    joined.write_text("\n".join(filter(None, paragraphs)))
    bare = [sys.executable, "-c", BARE_SPACY, str(joined)]
    runs = [
        (bench.time("mine", bench.fresh(), path), timed(lambda: subprocess.check_output(bare)))
        for _ in range(3)
    ]
    ours, theirs = map(min, zip(*runs, strict=True))
    bench.report.faster("Mine raw text", ours, "spaCy alone, in Python,", theirs, 1.7)


def prompt(bench: Bench, parsed: str) -> None:
    store = bench.fresh()
    bench.time("mine", store, "-", stdin=parsed)
    sentences = [it for it in re.findall(r"# text = (.*)", parsed) if re.match(r"\w[^()]*$", it)]
    pipe, times = subprocess.PIPE, []
    command = bench.command("repl", store)
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as repl:
        assert repl.stdin and repl.stdout and repl.stderr
        for sentence in sentences[:301]:
            start = time.perf_counter()
            # The setting's echo marks the end of the answer.
            print(sentence, ":config", sep="\n", file=repl.stdin, flush=True)
            while not repl.stdout.readline().startswith("weight.order3"):
                pass
            times.append(time.perf_counter() - start)
        repl.stdin.close()
    first, *rest = times
    print(f"The first sentence took {duration(first)}; median {duration(statistics.median(rest))}")
    slowest = max(rest)
    job = f"The slowest of {len(rest)} sentences at the prompt"
    bench.report.add(Target(job, duration(slowest), "", slowest * 1e3, 50, False, " ms"))


def run(bench: Bench) -> None:
    path = bench.work / "prose.txt"
    path.write_text(prose(bench))
    parsed = bench.output("parse", path)
    trees(bench, parsed)
    raw(bench, path)
    prompt(bench, parsed)
