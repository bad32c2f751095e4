import gzip
import random
import runpy
import sys
from pathlib import Path

import entaildb
import entaildb.spark

ROOT = Path(__file__).parents[2]


def trees(rng):
    lines = []
    for _ in range(300):
        lines += rng.choices([[], ["# newpar"], ["# newdoc"]], [8, 1, 1])[0]
        name, verb = rng.choice(["Al", "Bo"]), rng.choice(["eat", "sleep", "wake", "sing"])
        lines += [
            f"1\t{name}\t_\tPROPN\t_\t_\t2\tnsubj\t_\t_",
            f"2\t{verb}\t_\tVERB\t_\t_\t0\troot\t_\t_",
            "",
        ]
    return "\n".join(lines)


def test_the_job_gives_the_store_of_a_plain_mine(spark, command, monkeypatch):
    rng, corpus = random.Random(1), Path("corpus").absolute()
    (corpus / "more").mkdir(parents=True)
    for number in range(4):
        (corpus / f"{number}.conllu").write_text(trees(rng))
    (corpus / "more/4.gz").write_bytes(gzip.compress(trees(rng).encode()))
    (corpus / "raw.txt").write_text("Jane bought a hat from Mike. Mike sold a hat to Jane.")
    assert spark.read.format("binaryFile").load(str(corpus)).rdd.getNumPartitions() > 1

    monkeypatch.setattr(
        sys, "argv", ["job", str(corpus), str(Path("out").absolute()), "--window", "2"]
    )
    entaildb.spark.main()
    assert len(list(Path("out").glob("*.parquet"))) > 1
    command("load", "spark", "out")
    command("mine", "plain", corpus, "--window", "2")
    assert command("dump", "spark") == command("dump", "plain")
    assert b"\nbuy(" in command("dump", "spark") and b"\neat(" in command("dump", "spark")


def test_executors_answer_from_an_index_only_copy(spark, store, command):
    command("backup", "db", "replica", "--index-only")
    Path("clauses").write_text("snore(subj=Al)\n\nsnore(subj=Bo)\n")
    paths = [str(Path(name).absolute()) for name in ("replica", "clauses", "answers")]
    runpy.run_path(str(ROOT / "examples/spark_lookup.py"))["run"](spark, *paths)
    asked = ["snore(subj=Al)", "snore(subj=Bo)"]
    expected = {(clause, it.clause, it.score) for clause in asked for it in store.query(clause)}
    assert expected and set(map(tuple, spark.read.parquet(paths[2]).collect())) == expected
