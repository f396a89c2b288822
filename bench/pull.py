"""10M rows from the Spark Connect server at BENCH_SPARK_URL into DuckDB, beside PySpark in JupySQL's kernel."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from bench.contenders import JUPYSQL, ROWS, SCAUP, Cell
from bench.measures import Row, time_and_memory

QUERY = f"SELECT id, id % 10 AS kind, concat('user ', id % 1000) AS name, id / 7 AS amount FROM range(0, {ROWS}, 1, 8)"


def pull(repeats: int) -> Iterator[Row]:
    url = os.environ.get("BENCH_SPARK_URL") or sys.exit("Set BENCH_SPARK_URL, and pip install 'pyspark[connect]'.")
    ours = Cell(f"%connect lake {url}\n%sql --on lake --save pulled {QUERY}", f'"rows": {ROWS},')
    theirs = Cell(
        "import duckdb\nfrom pyspark.sql import SparkSession\n"
        f"rows = SparkSession.builder.remote({url!r}).getOrCreate().sql({QUERY!r}).toArrow()\n"
        "duckdb.execute('CREATE TABLE pulled AS FROM rows').fetchall()",
        str(ROWS),
    )
    seconds, peaks = time_and_memory(repeats, ((JUPYSQL, theirs), (SCAUP, ours)))
    yield Row("Pull 10M rows, against PySpark's toArrow", seconds, 1)
    yield Row("Peak memory of that", peaks, 1, "MB")
