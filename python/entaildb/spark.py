"""Mining on Spark: each partition goes through the Rust miner, and Spark sums the counts.

Run it as `python -m entaildb.spark CORPUS OUT`, or give this file to spark-submit.
"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession, functions

from entaildb import _native
from entaildb._sources import mining_json, to_json

# What the miner of one task may use: bytes of memory, and threads.
RESOURCES = 512 << 20, 1


def _mine_partition(
    rows: Iterable[Any], mining: str, reading: str
) -> Iterator[tuple[str, str, int]]:
    with tempfile.TemporaryDirectory() as folder:
        files: list[tuple[str, str]] = []
        for row in rows:
            copy = Path(folder, str(len(files)))
            copy.write_bytes(row.content)
            files.append((row.path, str(copy)))
        out = Path(folder, "rules.tsv")
        _native.mine_to_file(files, mining, reading, str(out), RESOURCES)
        with out.open(encoding="utf-8", newline="\n") as lines:
            next(lines)
            for antecedent, consequent, count in (line.split("\t") for line in lines):
                yield antecedent, consequent, int(count)


def mine(
    files: DataFrame, *, skip_bad: bool = False, encoding: str | None = None, **options: Any
) -> DataFrame:
    """The summed rules of some files, given as `path` and `content`, as `binaryFile` reads them.

    A file is never split, so neither is a document. The options are those of `Store.mine`.
    """
    mining, reading = mining_json(**options), to_json(skip_bad=skip_bad, encoding=encoding)
    rules = files.select("path", "content").rdd.mapPartitions(
        lambda rows: _mine_partition(rows, mining, reading)
    )
    counts = files.sparkSession.createDataFrame(
        rules, "antecedent string, consequent string, count long"
    )
    return counts.groupBy("antecedent", "consequent").agg(functions.sum("count").alias("count"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Mines a corpus, and writes Parquet for `entaildb load`."
    )
    parser.add_argument("corpus", help="a folder or pattern of files, of under 2 GB each")
    parser.add_argument("out", help="a new folder")
    parser.add_argument("--window", type=int, default=1)
    parser.add_argument("--parser-model", default="en_core_web_sm")
    parser.add_argument("--encoding")
    for flag in ["--cross-paragraphs", "--skip-quotes", "--surface", "--skip-bad"]:
        parser.add_argument(flag, action="store_true")
    options = vars(parser.parse_args())
    corpus, out = options.pop("corpus"), options.pop("out")
    spark = SparkSession.builder.appName("entaildb mine").getOrCreate()
    files = spark.read.format("binaryFile").option("recursiveFileLookup", "true").load(corpus)
    mine(files, **options).write.parquet(out)


if __name__ == "__main__":
    main()
