"""The Python package beside the command, on the same jobs, at two sizes."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow.csv

from .bench import Bench, agree, timed
from .from_python import package
from .report import duration, table

CLAUSES = 1_000_000
SENTENCES = 200, 2_000
FACTS = 100_000, 1_000_000
NAMES = 997


def best(work: Callable[[], object], runs: int = 3) -> float:
    return min(timed(work) for _ in range(runs))


def read_tsv(path: Path, *names: str) -> Any:
    layout = pyarrow.csv.ReadOptions(column_names=names), pyarrow.csv.ParseOptions(delimiter="\t")
    return pyarrow.csv.read_csv(path, *layout)


def into_new_store(bench: Bench, entaildb: Any, call: str, source: Any) -> float:
    def once(path: Path) -> float:
        return timed(lambda: getattr(entaildb.Store(path), call)(source))

    return min(once(bench.fresh()) for _ in range(3))


def tables(bench: Bench, entaildb: Any) -> None:
    store, path = bench.store(), bench.queries(CLAUSES)
    reader, clauses = (
        entaildb.Reader(store),
        pyarrow.table({"clause": path.read_text().splitlines()}),
    )
    printed = bench.work / "conclusions"
    bench.time("query", store, "--file", path, stdout=printed)
    with printed.open("rb") as lines:
        agree("conclusions", reader.query_table(clauses).num_rows, sum(1 for _ in lines) - CLAUSES)
    printed.unlink()
    command = min(bench.time("query", store, "--file", path) for _ in range(3))
    ours = best(lambda: reader.query_table(clauses))
    bench.report.within(
        "Python: query_table, a million clauses", ours, "query --file", command, 1.5
    )

    path = bench.generated(CLAUSES)
    rules = read_tsv(path, "antecedent", "consequent", "count")
    command = min(bench.time("load", bench.fresh(), path) for _ in range(3))
    ours = into_new_store(bench, entaildb, "load", rules)
    print(f"Load a million rules from a table: {duration(ours)}; from TSV: {duration(command)}")


def write(bench: Bench, name: str, lines: list[str]) -> Path:
    (path := bench.work / name).write_text("\n".join(lines) + "\n")
    return path


def sentences(bench: Bench, entaildb: Any, size: int) -> dict[str, tuple[float, float]]:
    """Each call has a new reader, and so waits for spaCy as the command does."""
    texts = [f"Firm{n} acquired {n + 2} shops from Bank{n % NAMES}." for n in range(size)]
    claims = [text.replace("acquired", "bought") for text in texts]
    questions = [f"Who bought {n + 2} shops?" for n in range(size)]
    news = write(bench, "news", [text + "\n" for text in texts])
    pairs = write(bench, "pairs", [f"{a}\t{b}" for a, b in zip(texts, claims, strict=True)])
    bench.time("import", store := bench.fresh(), "english")
    times = {
        "import documents": (
            bench.time("import", store, "documents", news),
            timed(lambda: entaildb.Store(store).import_documents(news, replace=True)),
        )
    }
    jobs: dict[str, tuple[list[Any], list[Any]]] = {
        "query_text": (["query", "--text", "--file", write(bench, "texts", texts)], [texts]),
        "prove": (["prove", "--file", pairs], [texts, claims]),
        "verify": (["verify", "--file", write(bench, "claims", claims)], [claims]),
        "ask": (["ask", "--file", write(bench, "questions", questions)], [questions]),
        "summarize": (["summarize", news], [news]),
    }
    for call, ((name, *flags), arguments) in jobs.items():
        with entaildb.Reader(store) as reader:
            ours = timed(functools.partial(getattr(reader, call), *arguments))
        times[call] = bench.time(name, store, *flags), ours
    return times


def facts(bench: Bench, entaildb: Any, size: int) -> dict[str, tuple[float, float]]:
    lines = [f"p{n}\tlivesIn\tc{n % NAMES}" for n in range(size)]
    lines += [f"c{n}\tlanguage\tl{n % 7}" for n in range(NAMES)]
    path = write(bench, "triples", lines)
    triples = read_tsv(path, "subject", "relation", "object")
    ours = into_new_store(bench, entaildb, "import_facts", triples)
    times = {"import facts": (bench.time("import", store := bench.fresh(), "triples", path), ours)}
    rule = "35\t32\t0.9\tspeaks(X,Y) <= livesIn(X,A), language(A,Y)\n"
    bench.time("import", store, "anyburl", "-", stdin=rule)
    patterns = [f"speaks(subj=p{n}, obj=?x)" for n in range(size)]
    reader, asked = entaildb.Reader(store), pyarrow.table({"clause": patterns})
    times["ask a table"] = (
        bench.time("ask", store, "--file", write(bench, "patterns", patterns)),
        best(lambda: reader.ask(asked)),
    )
    times["infer"] = bench.time("infer", store), best(reader.infer)
    return times


def run(bench: Bench) -> None:
    entaildb = package(bench)
    tables(bench, entaildb)
    for jobs, sizes in [(sentences, SENTENCES), (facts, FACTS)]:
        small, large = (jobs(bench, entaildb, size) for size in sizes)
        header = [f"{size:,}: {way}" for size in sizes for way in ("command", "Python")]
        table(["Job", *header], ([job, *map(duration, small[job] + large[job])] for job in small))
