"""Measures entaildb beside its peers, after checking that their answers agree."""

import argparse
import tempfile
from pathlib import Path

from . import (
    chains,
    documents,
    from_python,
    graphs,
    growth,
    importing,
    inferring,
    interfaces,
    joins,
    judging,
    loading,
    lookups,
    mining,
    package,
    plot,
    recognizing,
    shapes,
)
from .bench import ROOT, Bench

SECTIONS = {
    "load": loading.full,
    "first-loads": loading.first_runs,
    "lookup": lookups.beside_peers,
    "real-lookups": lookups.on_real_rules,
    "reverse": lookups.in_reverse,
    "join": joins.run,
    "small-loads": loading.small,
    "latency": lookups.latency,
    "interfaces": interfaces.run,
    "shapes": shapes.run,
    "many-loads": shapes.many_loads,
    "growth": growth.run,
    "mine": mining.run,
    "import": importing.run,
    "chains": chains.run,
    "graphs": graphs.run,
    "infer": inferring.run,
    "python": from_python.run,
    "package": package.run,
    "recognize": recognizing.run,
    "judge": judging.run,
    "documents": documents.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--lines", type=int, default=10_000_000, help="the main workload's size")
    parser.add_argument(
        "--real", type=Path, nargs=2, metavar=("RULES", "QUERIES"), help="time these files too"
    )
    parser.add_argument("--text", type=Path, help="raw English text for `mine` (default: the docs)")
    parser.add_argument("--pairs", type=Path, help="RTE-3's development set, for `recognize`")
    parser.add_argument("--judged", type=Path, help="labelled pairs, for `judge`")
    parser.add_argument("--torch", type=Path, help="a Python with transformers, for `judge`")
    parser.add_argument("--documents", type=Path, help="a large text as CoNLL-U, for `documents`")
    parser.add_argument(
        "--graph",
        type=Path,
        action="append",
        default=[],
        help="a folder with train.tsv, valid.tsv, test.tsv, anyburl.txt and perhaps amie.txt",
    )
    parser.add_argument("--work", type=Path, help="keep inputs here for later runs (needs 15 GB)")
    parser.add_argument("--plot", type=Path, default=ROOT / "target/benchmarks.svg")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section: {', '.join(unknown)}")

    (ROOT / "target").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as temporary:
        bench = Bench(arguments.work or Path(temporary), arguments.lines, arguments.real)
        bench.text, bench.pairs, bench.graphs = arguments.text, arguments.pairs, arguments.graph
        bench.judged, bench.torch = arguments.judged, arguments.torch
        bench.documents = arguments.documents
        for name in arguments.sections or SECTIONS:
            print(f"\n## {name}\n", flush=True)
            SECTIONS[name](bench)
    bench.report.print_targets()
    if plot.draw(bench.report.targets, arguments.plot):
        print(f"\nDrew {arguments.plot}")


main()
