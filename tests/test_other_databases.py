"""%connect through SQLAlchemy and ADBC in a Python child, on real PostgreSQL, MariaDB, SQLite and DuckDB."""

import sys
from pathlib import Path

import psutil
import pytest

import test_databases as built_in
from databases import ESCAPED_PASSWORD, PASSWORD
from harness import wait_until
from test_databases import (  # noqa: F401
    TABLE,
    check_types,
    mariadb,
    no_credentials_of_the_user,
    orders,
    postgresql,
    report,
    select,
    shop,
    there,
    values,
)


class DuckDB:
    endless = "SELECT count(*) FROM range(1e15::BIGINT) WHERE hash(range) = 0"

    @staticmethod
    def numbers(count):
        return f"(SELECT range AS id FROM range({count}))"


class Through:
    """A database under an address that leads to it through Python."""

    def __init__(self, database, url):
        self.database, self.url = database, url

    def __getattr__(self, name):
        return getattr(self.database, name)


POSTGRESQL = "sqlalchemy+postgresql+psycopg", "adbc+postgresql"
MARIADB = ("sqlalchemy+mariadb+pymysql",)
SQLITE = "sqlalchemy+sqlite", "adbc+sqlite"
DUCKDB = "duckdb", "adbc+duckdb"


@pytest.fixture
def server(request, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    scheme = request.param
    if scheme in SQLITE + DUCKDB:
        return Through(built_in.SQLite() if scheme in SQLITE else DuckDB(), f"{scheme}:///shop.db")
    database = request.getfixturevalue("postgresql" if "postgresql" in scheme else "mariadb")
    return Through(database, database.url.replace(database.scheme, scheme, 1))


def on(*schemes):
    return pytest.mark.parametrize("server", schemes, indirect=True)


def children(kernel):
    return [child for child in psutil.Process(kernel.process.pid).children() if "python" in child.name()]


def interrupt(kernel, cell, started):
    request = kernel.start(cell)
    wait_until(started)
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] == "Interrupted"


# These share a kernel and a child among the checks that the built-in engines pass, since each start takes a second.
@on(*POSTGRESQL, *MARIADB, *SQLITE, *DUCKDB)
def test_it_behaves_as_a_built_in_engine_does(shop, server, orders):  # noqa: F811
    (table,) = shop.run(there(f"SELECT id FROM {server.numbers(2_000_000_000)} -- all of them")).data(TABLE)
    assert (table["rows"], table["exact"]) == (51, False)
    (table,) = shop.run(there(f"SELECT id, id FROM {server.numbers(7)} WHERE id < 0")).data(TABLE)
    assert (table["rows"], len(table["columns"])) == (0, 2)
    built_in.test_variables_are_bound(shop)
    assert values(shop.run(there("SELECT 7 % 4 + $n AS n, '%s ? :n' AS t"))) == ["4", "%s", "?", ":n"]
    assert "on shop" in shop.run("%tables amount").text
    assert shop.client.complete(there("SELECT * FROM ord"), reply=True)["content"]["matches"] == ["orders"]
    assert "2 rows" in shop.run("%describe orders --on shop").text

    # Neither a page, a listing nor a failed report may end the user's transaction.
    shop.run(there("BEGIN; INSERT INTO orders VALUES (3, 1)"))
    shop.run(there(f"SELECT id FROM {server.numbers(2_000_000_000)}"))
    shop.run("%tables")
    shop.fail(report("SELECT nope AS n"))
    assert values(shop.run(there("SELECT count(*) FROM orders"))) == ["3"]
    shop.run(there("ROLLBACK"))
    assert "It is 2." in shop.run(report("SELECT count(*) AS n FROM orders")).text
    assert "only read" in shop.fail(report("DELETE FROM orders"))

    shop.run(there("DELETE FROM orders; INSERT INTO orders VALUES (5, 1)"))
    changed = shop.run(there("UPDATE orders SET amount = 0")).text
    assert changed == "1 row changed."
    # A new session sees only what was committed.
    children(shop)[0].kill()
    wait_until(lambda: not children(shop))
    assert "are gone" in shop.fail(there("SELECT 1"))
    assert values(shop.run(there("SELECT id FROM orders WHERE amount = 0"))) == ["5"]


@on(*POSTGRESQL)
def test_postgresql_types(shop, server):  # noqa: F811
    shop.run(there("SET TimeZone = 'Asia/Kolkata'"))
    same = [
        "true", "9007199254740993", "'NaN'::float8", "'é😀'::text", "''::text",
        "'-123456789012345678.05'::numeric(20,2)",
        "0::numeric(20,2)", "'99999999999999999999999999999999999999'::numeric(38,0)", "'0.00001'::numeric(38,38)",
        "'1500-03-01'::date", "'12:00:01.5'::time", "'2025-03-30 02:30:00.123456'::timestamp", "NULL::date",
        "'2025-01-01 12:00+02'::timestamptz", "'04:05:06.000007'::interval", "NULL::bigint", "NULL::numeric(5,2)",
        "'ffeebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", """'{"a": [1, 2.50]}'::json""", "ARRAY[1, NULL]::bigint[]",
        "ARRAY['a,b', '', NULL]", "ARRAY['ffeebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid]",
    ]  # fmt: skip
    others = [
        ("sum(1.50) OVER ()", "1.50::DECIMAL(38,2)"),
        ("1 / 3.0", "0.33333333333333333333::DECIMAL(38,20)"),
        ("1e40", "'1' || repeat('0', 40)"),
        ("'NaN'::numeric", "'NaN'"),
        ("ARRAY[1.5, 0.25]", "[1.5, 0.25]::DECIMAL(38,2)[]"),
        (r"'\x00ff'::bytea", r"'\x00\xFF'::BLOB"),
    ]
    if server.url.startswith("adbc"):
        same += ["'infinity'::date", "'-infinity'::date", "'infinity'::timestamp", "'-infinity'::timestamptz"]
        same += ["'1 year 2 months -3 days'::interval", "(-32768)::smallint"]
        others += [("12.34::money", "12.34::DECIMAL(19,2)"), ("4294967295::oid", "4294967295::UINTEGER")]
    else:
        same += ["ARRAY[ARRAY[1, 2], ARRAY[3, 4]]::bigint[][]"]
        others += [("'12:00+02'::timetz", "'12:00:00+02:00'"), ("'192.0.2.1'::inet", "'192.0.2.1'")]
    check_types(shop, *select([(sql, sql) for sql in same] + others))

    # The last rows decide each type. With a parameter, both routes read through a cursor.
    late = """SELECT i::numeric / CASE i WHEN 20000 THEN 1024 ELSE 1 END AS n,
        CASE i WHEN 20000 THEN current_date END AS d,
        CASE i WHEN 20000 THEN 'NaN' ELSE 1.5 END AS t, CASE i WHEN 20000 THEN ARRAY[0.25] ELSE '{}' END AS l
        FROM generate_series(1, $rows) i"""
    shop.run("SET VARIABLE rows = 20000")
    shop.run(there(late, "--save late"))
    found = shop.run("SELECT count(*), count(*) FILTER (n = 19.53125), typeof(max(d)), min(t), max(l) FROM late")
    assert values(found) == ["20000", "1", "DATE", "1.5", "[0.25]"]


@on("sqlalchemy+postgresql+pg8000", "sqlalchemy+mariadb+mysqlconnector")
def test_drivers_that_keep_a_doubled_percent_sign_are_sent_none(shop):  # noqa: F811
    shop.run("SET VARIABLE v = 'a%'")
    assert values(shop.run(there("SELECT '50%' AS a, '%s%%' AS b, $v AS v"))) == ["50%", "%s%%", "a%"]


@on(*MARIADB)
def test_a_procedures_later_error_or_table_is_not_lost(shop):  # noqa: F811
    def call(body):
        return there(f"CREATE OR REPLACE PROCEDURE p() BEGIN {body}; END; CALL p()")

    assert values(shop.run(call("SELECT 7 AS n"))) == ["7"]
    assert "nowhere" in shop.fail(call("SELECT 7 AS n; DELETE FROM nowhere"))
    assert "several tables" in shop.fail(call("SELECT 7 AS n; SELECT 8 AS n"))
    assert values(shop.run(there("DROP PROCEDURE p; SELECT 9"))) == ["9"]


@on("sqlalchemy+sqlite")
def test_a_mixed_column_keeps_every_value(shop, server):  # noqa: F811
    mixed = f"SELECT iif(id = 9000, 0.5, id) AS f, iif(id = 9000, X'00ff', id) AS t FROM {server.numbers(9001)}"
    shop.run(there(mixed, "--save mixed"))
    assert values(shop.run("SELECT typeof(max(f)), sum(f), max(t) FROM mixed")) == ["DOUBLE", "40495500.5", "X'00FF'"]
    shop.run(there("VALUES (9007199254740993), (0.5)"))
    assert values(shop.run("SELECT max(column1) FROM _")) == ["9007199254740993"]


@on("duckdb")
def test_variables_keep_their_types(shop):  # noqa: F811
    kinds = "0.1::DOUBLE", "12345678901234567890.12", "TIME '01:02:03.5'", "TIMESTAMPTZ '2025-01-01 12:00:00.5+02'"
    for value in kinds:
        shop.run(f"SET VARIABLE v = {value}")
        assert values(shop.run(there(f"SELECT $v = {value} AND typeof($v) <> 'VARCHAR' AS same"))) == ["true"]


@on(*POSTGRESQL, *MARIADB)
def test_servers_cancel_refuse_writes_and_may_be_lost(shop, server, orders):  # noqa: F811
    built_in.test_save_is_all_or_nothing(shop, server)
    built_in.test_interrupt_cancels_on_the_server_and_keeps_the_session(shop, server)
    built_in.test_the_server_keeps_reports_from_writing(shop, server.database, orders)
    if server.url.startswith(POSTGRESQL):
        shop.fail(there("BEGIN; SELECT 1 / 0"))
        assert "nothing was committed" in shop.fail(there("COMMIT"))
        shop.run(there("VACUUM orders; SHOW TimeZone"))

    request = shop.start(there(server.endless))
    wait_until(server.running)
    server.end_sessions()
    assert "was lost" in shop.finish(request).error
    assert values(shop.run(there("SELECT 2"))) == ["2"]

    request = shop.start(there(f"SELECT id FROM {server.numbers(50_000_000)}", "--save ids"))
    wait_until(server.running)
    children(shop)[0].kill()
    assert "Python ended (signal: killed)" in shop.finish(request).error
    assert values(shop.run("SELECT count(*) FROM ids")) == ["100000"]
    server.end_sessions()


@on("sqlalchemy+postgresql+psycopg", "adbc+sqlite", "adbc+duckdb")
def test_reports_have_a_time_limit(server, start_kernel):
    built_in.test_reports_have_a_time_limit(server, start_kernel)


@on("adbc+postgresql")
def test_the_agent_only_reads(shop, server, orders, model):  # noqa: F811
    built_in.test_the_agent_only_reads_and_its_answer_is_traced_and_frozen(shop, server, orders, model)


@on("adbc+postgresql")
def test_no_password_reaches_an_output_a_file_a_command_line_or_the_model(
    server, start_kernel, model, scaup_home, capfd
):
    url = server.url.replace("ana@", f"ana:{ESCAPED_PASSWORD}@")
    kernel = start_kernel(env={"SCAUP_STORED_PASSWORD": PASSWORD})
    seen = [kernel.run(f"%session save s\n%connect shop {url}").text, kernel.run("%connect").text]
    assert "saved with the notebook" in seen[0]
    seen += [str(child.cmdline()) for child in children(kernel)]
    for wrong in url.replace("ana:", "bob:"), f"{url}?access_token=s3cret2":
        seen.append(kernel.fail(f"%connect shop {wrong}"))
    model.script("No.")
    kernel.run("%agent Is there anything?\n")
    seen += [str(model.requests), *capfd.readouterr()]
    seen += [path.read_bytes().decode("latin1") for path in scaup_home.rglob("*") if path.is_file()]
    assert [text for text in seen if "s3cret" in text] == []

    kernel.run(f"%connect stored {server.url}")
    assert "was not sent" in kernel.fail(f"%connect stored {server.url}?host={server.folder}")
    running = children(kernel)
    assert len(running) == 2
    kernel.process.kill()
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in running))


def test_a_missing_driver_is_named_with_its_pip_line(kernel, command):
    command(sys.executable, "-m", "venv", "--without-pip", "bare")
    Path("json.py").write_text("raise SystemExit('a file beside the notebook was imported')")
    kernel.run("%config python=./bare")
    pip = f"{Path('bare/bin/python3').absolute()} -m pip install"
    for scheme, packages in {
        "snowflake": "sqlalchemy snowflake-sqlalchemy",
        "adbc+snowflake": "adbc-driver-snowflake adbc-driver-manager",
        "mssql+pymssql": "sqlalchemy pymssql",
        "redshift": "sqlalchemy sqlalchemy-redshift psycopg2-binary",
    }.items():
        assert kernel.fail(f"%connect w {scheme}://127.0.0.1:1/db").endswith(f"\n{pip} {packages} 'pyarrow>=19'")
    assert "Did you mean postgresql?" in kernel.fail("%connect w postgersql://127.0.0.1:1/db")
