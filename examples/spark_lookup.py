"""Answers a file of clauses on Spark's executors, from an index-only copy of a store.

entaildb backup db replica --index-only
spark-submit examples/spark_lookup.py replica clauses.txt answers
"""

import itertools
import os
import sys
from collections.abc import Iterable, Iterator

from pyspark import SparkFiles
from pyspark.sql import SparkSession

import entaildb


def answer(name: str, lines: Iterable[str]) -> Iterator[tuple[str, str, float]]:
    # The tasks of one machine share the mapped files.
    reader, clauses = entaildb.Reader(SparkFiles.get(name)), filter(str.strip, lines)
    while batch := list(itertools.islice(clauses, 1000)):
        for clause, conclusions in zip(batch, reader.query_batch(batch, top=3), strict=True):
            yield from ((clause, it.clause, it.score) for it in conclusions)


def run(spark: SparkSession, replica: str, clauses: str, out: str) -> None:
    # On a cluster, the copy must lie where all executors can fetch it, such as on HDFS.
    spark.sparkContext.addFile(replica, recursive=True)
    name = os.path.basename(replica.rstrip("/"))
    rows = spark.sparkContext.textFile(clauses).mapPartitions(lambda lines: answer(name, lines))
    spark.createDataFrame(rows, "clause string, entails string, score double").write.parquet(out)


if __name__ == "__main__":
    run(SparkSession.builder.appName("entaildb lookup").getOrCreate(), *sys.argv[1:])
