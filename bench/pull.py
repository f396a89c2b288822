"""Large results from a server into DuckDB, beside Python's clients in JupySQL's kernel."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import replace

from bench.client import launched
from bench.contenders import JUPYSQL, ROWS, SCAUP, Cell
from bench.measures import time_and_memory
from bench.report import Row

QUERY = f"SELECT id, id % 10 AS kind, concat('user ', id % 1000) AS name, id / 7 AS amount FROM range(0, {ROWS}, 1, 8)"


def pull(repeats: int) -> Iterator[Row]:
    """10M rows from the Spark Connect server at BENCH_SPARK_URL."""
    url = os.environ.get("BENCH_SPARK_URL") or sys.exit("Set BENCH_SPARK_URL, and pip install 'pyspark[connect]'.")
    ours = Cell(f"%connect lake {url}\n%sql --on lake --save pulled {QUERY}", f'"rows": {ROWS},')
    theirs = Cell(
        "import duckdb\nfrom pyspark.sql import SparkSession\n"
        f"rows = SparkSession.builder.remote({url!r}).getOrCreate().sql({QUERY!r}).toArrow()\n"
        "duckdb.execute('CREATE TABLE pulled AS FROM rows').fetchall()",
        str(ROWS),
    )
    seconds, peaks = time_and_memory(repeats, ((JUPYSQL, theirs), (SCAUP, ours)))
    yield from rows_beside("PySpark", "`--save` of 10M rows", seconds, peaks, 1)


def rows_beside(
    peer: str, work: str, seconds: dict[str, float], peaks: dict[str, float], target: float
) -> Iterator[Row]:
    """The peer ran in JupySQL's kernel."""
    yield Row(work, {**seconds, peer: seconds[JUPYSQL.name]}, target, peer=peer)
    yield Row("Peak memory of that", {**peaks, peer: peaks[JUPYSQL.name]}, 1, "MB", peer=peer)


ORDERS = 5_000_000
CREATE_ORDERS = f"""CREATE UNLOGGED TABLE scaup_bench_orders AS
SELECT i::bigint AS id, i % 10 AS kind, 'user ' || i % 1000 AS name, (i % 100000 / 100.0)::numeric(20, 2) AS amount,
    i / 7::float8 AS score, timestamptz '2025-01-01' + i * interval '1 second' AS placed
FROM generate_series(1, {ORDERS}) i"""
READ_ORDERS = "SELECT * FROM scaup_bench_orders"


def pull_postgresql(repeats: int) -> Iterator[Row]:
    """5M rows from a table that is made and dropped at BENCH_POSTGRESQL_URL. Only scaup stores them in DuckDB too."""
    url = os.environ.get("BENCH_POSTGRESQL_URL") or sys.exit("Set BENCH_POSTGRESQL_URL.")
    connect = "%connect shop $BENCH_POSTGRESQL_URL"
    ours = replace(SCAUP, setup=[connect]), Cell(f"%sql --on shop --save pulled {READ_ORDERS}", f'"rows": {ORDERS},')
    peers = {
        "pandas with psycopg": (
            f"import pandas, psycopg\nconnection = psycopg.connect({url!r})",
            f"len(pandas.read_sql({READ_ORDERS!r}, connection))",
            3,
        ),
        "ADBC": (
            f"import pyarrow, adbc_driver_postgresql.dbapi as adbc\ncursor = adbc.connect({url!r}).cursor()",
            f"cursor.execute({READ_ORDERS!r})\nlen(cursor.fetch_arrow_table())",
            1,
        ),
    }
    with launched(ours[0]) as session:
        session.time(Cell(f"%%sql --on shop\n{CREATE_ORDERS}; VACUUM scaup_bench_orders"))
        try:
            for name, (setup, code, target) in peers.items():
                theirs = replace(JUPYSQL, setup=[setup]), Cell(code, str(ORDERS))
                seconds, peaks = time_and_memory(repeats, (theirs, ours))
                yield from rows_beside(name, "`--save` of 5M rows", seconds, peaks, target)
        finally:
            session.time(Cell("%sql --on shop DROP TABLE scaup_bench_orders"))
