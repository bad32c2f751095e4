import os
import subprocess
import sys
from pathlib import Path

import pytest

import entaildb

ROOT = Path(__file__).parents[2]
# The checkout's RocksDB needs conda-forge's libstdc++, also in a child that imports pyarrow first.
if (library := Path(sys.prefix, "lib/libstdc++.so.6")).exists():
    os.environ["LD_PRELOAD"] = str(library)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def store():
    store = entaildb.Store("db")
    store.load(ROOT / "examples/rules.tsv")
    return store


@pytest.fixture
def program():
    return Path(os.environ.get("ENTAILDB", ROOT / "target/debug/entaildb"))


@pytest.fixture
def command(program):
    return lambda *arguments: subprocess.check_output([program, *arguments])


@pytest.fixture(scope="session")
def nlp():
    import spacy

    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def spark():
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.adaptive.enabled": "false",
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()
