"""Answers a file of clauses on Spark's executors, from an index-only copy of a store.

entaildb backup db replica --index-only
spark-submit examples/spark_lookup.py replica clauses.txt answers
"""

import os
import sys
from collections.abc import Iterable, Iterator

import pyarrow
from pyspark import SparkFiles
from pyspark.sql import SparkSession

import entaildb


def answer(name: str, batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    # The tasks of one machine share the mapped files.
    with entaildb.Reader(SparkFiles.get(name)) as reader:
        for batch in batches:
            found = reader.query_table(batch, top=3)
            asked = batch["clause"].take(found["row"].combine_chunks())
            columns = {"clause": asked, "entails": found["clause"], "score": found["score"]}
            yield from pyarrow.table(columns).to_batches()


def run(spark: SparkSession, replica: str, clauses: str, out: str) -> None:
    # On a cluster, the copy must lie where all executors can fetch it, such as on HDFS.
    spark.sparkContext.addFile(replica, recursive=True)
    name = os.path.basename(replica.rstrip("/"))
    table = spark.read.text(clauses).withColumnRenamed("value", "clause")
    schema = "clause string, entails string, score double"
    table.mapInArrow(lambda batches: answer(name, batches), schema).write.parquet(out)


if __name__ == "__main__":
    run(SparkSession.builder.appName("entaildb lookup").getOrCreate(), *sys.argv[1:])
