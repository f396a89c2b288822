"""%connect on real PostgreSQL and MariaDB servers, and on SQLite, through a real client."""

import os
import sqlite3
import threading
import zipfile
from contextlib import closing
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import xlwt

from databases import ESCAPED_PASSWORD, PASSWORD, MariaDB, PostgreSQL, make_certificate
from harness import call, plain_text, read_notebook, tool_results, wait_until, write_notebook

TABLE = "application/vnd.scaup.table+json"
ANSWER = "application/vnd.scaup.answer+json"


class SQLite:
    url = "sqlite:///shop.db?mode=rwc"
    endless = "WITH RECURSIVE n(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM n) SELECT max(id) FROM n"

    @staticmethod
    def numbers(count):
        return f"(WITH RECURSIVE n(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM n LIMIT {count}) SELECT id FROM n)"

    @staticmethod
    def admin(sql):
        with closing(sqlite3.connect("shop.db", isolation_level=None)) as connection:
            return "".join(str(row[0]) for row in connection.execute(sql))


@pytest.fixture(scope="module")
def postgresql():
    server = PostgreSQL()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def mariadb():
    server = MariaDB()
    yield server
    server.stop()


@pytest.fixture
def sqlite():
    return SQLite()


@pytest.fixture(autouse=True)
def no_credentials_of_the_user(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("PG", "MYSQL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def server(request):
    return request.getfixturevalue(request.param)


def on(*names):
    return pytest.mark.parametrize("server", names, indirect=True)


on_servers, on_all = on("postgresql", "mariadb"), on("postgresql", "mariadb", "sqlite")


@pytest.fixture
def shop(server, start_kernel):
    kernel = start_kernel(env={"SCAUP_SHOP_PASSWORD": PASSWORD})
    kernel.run(f"%connect shop {server.url}")
    return kernel


@pytest.fixture
def orders(shop, server):
    shop.run(there("CREATE TABLE orders (id INT, amount DECIMAL(20,2)); INSERT INTO orders VALUES (1, 1200), (2, 34)"))
    yield
    shop.run(there("DROP TABLE orders"))


def there(sql, flags=""):
    return f"%%sql --on shop {flags}\n{sql}"


def values(run):
    """The words of the last row that a cell's last table shows."""
    return run.text.splitlines()[-2].split()


def check_types(kernel, query, expected):
    """Each column of the query, saved or only shown, must have the type and values of DuckDB's expression."""
    for flags, name in ("--save typed", "typed"), ("", "_"):
        columns = kernel.run(there(query, flags)).data(TABLE)[0]["columns"]
        assert len(columns) == len(expected)
        kernel.run(f"got << FROM {name}")
        for column, value in zip(columns, expected):
            got, wanted = (f"concat(typeof({x}), ' ', [{x}]::VARCHAR)" for x in (f'"{column["name"]}"', value))
            kernel.run(f"SELECT error(concat({got}, ' is not ', {wanted})) FROM got WHERE {got} <> {wanted}")


def select(pairs):
    return "SELECT " + ", ".join(f"{sql} AS c{i}" for i, (sql, _) in enumerate(pairs)), [duck for _, duck in pairs]


@on("postgresql")
def test_postgresql_types(shop):
    shop.run(
        there("CREATE TYPE pg_temp.mood AS ENUM ('ok', 'bad'); SET TimeZone = 'Asia/Kolkata'; SET DateStyle = SQL")
    )
    same = [
        "true", "NULL::int", "(-32768)::smallint", "9007199254740993", "0.1::real", "'NaN'::float8",
        "'é😀'::text", "''::text", "'-123456789012345678.05'::numeric(20,2)", "0::numeric(20,2)",
        "'0.00001'::numeric(38,38)", "10000::numeric(5,0)",
        "'99999999999999999999999999999999999999'::numeric(38,0)", "'1500-03-01'::date", "'infinity'::date",
        "'-infinity'::timestamp", "'24:00'::time", "'2025-03-30 02:30:00.123456'::timestamp",
        "'2025-01-01 12:00+02'::timestamptz", "'1 year 2 months -3 days 04:05:06.000007'::interval",
        "'ffeebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", """'{"a": [1, 2.50]}'::json""", "ARRAY[1, NULL]",
        "ARRAY['a,b', '', NULL, 'NULL']", "ARRAY[]::date[]", "ARRAY[ARRAY[1, 2], ARRAY[3, 4]]", "NULL::int[]",
        "ARRAY[1.5]::numeric(4,1)[]", "ARRAY['ffeebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid]",
    ]  # fmt: skip
    others = [
        ("sum(1.50) OVER ()", "1.50::DECIMAL(38,2)"),
        ("1 / 3.0", "0.33333333333333333333::DECIMAL(38,20)"),
        ("1e40", "'1' || repeat('0', 40)"),
        ("'NaN'::numeric", "'NaN'"),
        ("12345::numeric(3,-2)", "12300::DECIMAL(38,0)"),
        ("ARRAY[1.5, 0.25]", "[1.5, 0.25]::DECIMAL(38,2)[]"),
        ("12.34::money", "12.34::DECIMAL(19,2)"),
        ("4294967295::oid", "4294967295::UINTEGER"),
        (r"'\x00ff'::bytea", r"'\x00\xFF'::BLOB"),
        ("""'{"a":1}'::jsonb""", """'{"a": 1}'::JSON"""),
        ("ARRAY['[1]'::jsonb]", "['[1]'::JSON]"),
        ("'4800000 hours'::interval", "INTERVAL 200000 DAY"),
        ("'12:00+02'::timetz", "'12:00:00+02'"),
        ("'ok'::mood", "'ok'"),
        ("ARRAY['ok'::mood]", "['ok']"),
        ("int4range(1, 5)", "'[1,5)'"),
        ("ARRAY['192.0.2.1'::inet]", "'{192.0.2.1}'"),
    ]
    check_types(shop, *select([(sql, sql) for sql in same] + others))
    assert "cannot hold NaN" in shop.fail(there("SELECT 'NaN'::numeric(5,2)"))
    assert "to_jsonb" in shop.fail(there("VALUES (ARRAY[1]), (ARRAY[[1]])"))
    shop.run(
        there(
            "SELECT i::numeric / CASE i WHEN 400000 THEN 1024 ELSE 1 END AS n FROM generate_series(1, 400000) i",
            "--save late",
        )
    )
    assert values(shop.run("SELECT count(*) FROM late WHERE n = 390.625")) == ["1"]


def check_declared_types(kernel, columns):
    """columns holds a declared type, a value of it, and what must arrive."""
    declared = ", ".join(f"c{i} {column[0]}" for i, column in enumerate(columns))
    row = ", ".join(column[1] for column in columns)
    kernel.run(there(f"CREATE TEMPORARY TABLE kinds ({declared}); INSERT INTO kinds VALUES ({row})"))
    check_types(kernel, "SELECT * FROM kinds", [column[2] for column in columns])


@on("mariadb")
def test_mariadb_types(shop):
    columns = [
        ("TINYINT", "-128", "(-128)::TINYINT"),
        ("TINYINT UNSIGNED", "255", "255::UTINYINT"),
        ("MEDIUMINT UNSIGNED", "16777215", "16777215::UINTEGER"),
        ("BIGINT UNSIGNED", "18446744073709551615", "18446744073709551615::UBIGINT"),
        ("INT", "NULL", "NULL::INT"),
        ("DECIMAL(20,2)", "-123456789012345678.05", "-123456789012345678.05::DECIMAL(20,2)"),
        ("DECIMAL(5,5) UNSIGNED", "0.00001", "0.00001::DECIMAL(5,5)"),
        ("DECIMAL(65,2)", "1.5", "1.5::DECIMAL(38,2)"),
        ("DECIMAL(65,0)", "1" + "0" * 60, "'1' || repeat('0', 60)"),
        ("FLOAT", "1234567.9", "1234567.9::FLOAT"),
        ("DOUBLE", "0.1e0 + 0.2e0", "0.1::DOUBLE + 0.2::DOUBLE"),
        ("BIT(10)", "b'1000000001'", "513::UBIGINT"),
        ("YEAR", "2025", "2025::SMALLINT"),
        ("TEXT", "'é😀'", "'é😀'"),
        ("VARCHAR(3) CHARSET latin1", "'é'", "'é'"),
        ("CHAR(1)", "''", "''"),
        ("ENUM('a', 'b')", "'b'", "'b'"),
        ("JSON", "'[1]'", "'[1]'"),
        ("VARBINARY(2)", "X'00ff'", r"'\x00\xFF'::BLOB"),
        ("DATE", "'1500-03-01'", "DATE '1500-03-01'"),
        ("DATE", "'0000-00-00'", "'0000-00-00'"),
        ("DATETIME(6)", "'2025-03-30 02:30:00.123456'", "TIMESTAMP '2025-03-30 02:30:00.123456'"),
        ("TIMESTAMP NULL", "'2025-01-01 12:00'", "TIMESTAMPTZ '2025-01-01 10:00:00+00'"),
        ("TIME(3)", "'12:00:01.5'", "TIME '12:00:01.5'"),
        ("TIME", "'-838:59:59'", "INTERVAL '-838:59:59'"),
    ]
    shop.run(there("SET time_zone = '+02:00'"))
    check_declared_types(shop, columns)


@on("sqlite")
def test_sqlite_has_its_usual_functions_and_modules(shop):
    shop.run(there("CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('late order')"))
    assert values(shop.run(there("SELECT floor(sqrt(17)) AS n FROM notes('late')"))) == ["4.0"]


@on_all
def test_a_page_fetches_only_what_it_shows(shop, server):
    (table,) = shop.run(there(f"SELECT id FROM {server.numbers(2_000_000_000)} -- all of them")).data(TABLE)
    assert (table["rows"], table["exact"]) == (51, False)
    (table,) = shop.run(there(f"SELECT id FROM {server.numbers(7)} WHERE id < 0")).data(TABLE)
    assert (table["rows"], table["exact"], table["columns"]) == (0, True, [{"name": "id", "type": "BIGINT"}])
    shop.run(there(f"SELECT id, id FROM {server.numbers(7)}"))
    assert values(shop.run("SELECT sum(id) FROM _")) == ["21"]


@on_all
def test_a_page_cuts_no_write_short_and_spoils_no_transaction(shop, server, orders):
    shop.run(there(f"BEGIN; INSERT INTO orders SELECT id, 1 FROM {server.numbers(30_000)} RETURNING id"))
    shop.run(there(f"SELECT id FROM {server.numbers(2_000_000_000)}; COMMIT"))
    assert server.admin("SELECT count(*) FROM orders") == "30002"


@on_all
def test_changed_rows_are_counted(shop, orders):
    shop.run("SET VARIABLE id = 2")
    assert shop.run(there("UPDATE orders SET amount = 0")).text == "2 rows changed."
    assert shop.run(there("DELETE FROM orders WHERE id = $id")).text == "1 row changed."


@on("postgresql")
def test_what_postgresql_would_do_in_silence_is_an_error(shop):
    assert "--save" in shop.fail(there("COPY (SELECT 1) TO STDOUT"))
    shop.fail(there("BEGIN; SELECT 1 / 0"))
    assert "Run ROLLBACK" in shop.fail(there("SELECT 1"))
    assert "nothing was committed" in shop.fail(there("COMMIT"))


@on_all
def test_save_is_all_or_nothing(shop, server):
    shop.run(there(f"SELECT id FROM {server.numbers(100_000)}", "--save ids"))
    overflowing = "abs(-9223372036854775807 - (CASE id WHEN 90000 THEN 1 ELSE 0 END))"
    error = shop.fail(there(f"SELECT {overflowing} AS id FROM {server.numbers(100_000)}", "--save ids"))
    assert "out of range" in error or "overflow" in error
    assert values(shop.run("SELECT count(*), sum(id) FROM ids")) == ["100000", "4999950000"]


@on_all
def test_variables_are_bound(shop):
    shop.run(r"""SET VARIABLE who = 'O''Neil\'' OR $n'; SET VARIABLE n = 1; SET VARIABLE day = DATE '2025-01-31';
        SET VARIABLE rate = 0.25; SET VARIABLE nothing = ''; SET VARIABLE yes = true""")
    query = (
        "SELECT $who AS who, '$n;' AS t, $day AS d, $n + $rate AS n WHERE $yes AND $nothing IS NOT NULL LIMIT $n -- $no"
    )
    for script in query, f"BEGIN; {query}\n; COMMIT":
        shop.run(there(script))
        assert values(shop.run("SELECT who = $who, t, d = $day, n FROM _")) == ["true", "$n;", "true", "1.25"]
    assert "Did you mean who?" in shop.fail(there("SELECT $woh"))


@on_all
def test_the_catalog_is_listed_completed_and_described(shop, orders):
    assert "on shop" in shop.run("%tables amount").text
    for typed, expected in {"SELECT * FROM ord": "orders", "SELECT 1 FROM orders o WHERE o.am": "amount"}.items():
        assert shop.client.complete(there(typed), reply=True)["content"]["matches"] == [expected]
    for _ in range(2):
        described = shop.run("%describe orders --on shop").text
        assert "DECIMAL(20,2)" in described and "2 rows" in described
    assert "nope" in shop.fail("%describe nope --on shop")
    assert "scaup_" not in shop.run("%tables").text


@on_servers
def test_interrupt_cancels_on_the_server_and_keeps_the_session(shop, server):
    shop.run(there("CREATE TEMPORARY TABLE kept AS SELECT 7 AS n"))
    for cell in there(server.endless), there(f"SELECT id FROM {server.numbers(2_000_000_000)}", "--save ids"):
        request = shop.start(cell)
        wait_until(server.running)
        shop.manager.interrupt_kernel()
        assert shop.finish(request).reply["ename"] == "Interrupted"
        assert server.running() == 0
        assert values(shop.run(there("SELECT n FROM kept"))) == ["7"]


@on_servers
def test_an_ended_session_is_replaced_and_a_loss_is_named(shop, server):
    server.end_sessions()
    assert values(shop.run(there("SELECT 1"))) == ["1"]
    shop.run(there("BEGIN"))
    server.end_sessions()
    shop.run("%tables")
    assert "open transaction are gone" in shop.fail(there("COMMIT"))
    request = shop.start(there(server.endless))
    wait_until(server.running)
    server.end_sessions()
    assert "was lost" in shop.finish(request).error
    assert values(shop.run(there("SELECT 2"))) == ["2"]


def report(sql):
    return f"%%report\n```sql result --on shop\n{sql}\n```\nIt is {{{{result.n}}}}."


# Each function writes behind a plain SELECT, so only the server can stop it.
WRITERS = {
    PostgreSQL: "CREATE OR REPLACE FUNCTION wipe() RETURNS int AS $$ DELETE FROM orders; SELECT 1 $$ LANGUAGE sql",
    MariaDB: "CREATE OR REPLACE FUNCTION wipe() RETURNS int BEGIN DELETE FROM orders; RETURN 1; END",
}


@on_servers
def test_the_server_keeps_reports_from_writing(shop, server, orders):
    shop.run(there(WRITERS[type(server)]))
    assert "read" in shop.fail(report("SELECT wipe() AS n")).lower()
    for sql in "DELETE FROM orders", "COMMIT", "SELECT 1; DELETE FROM orders", "SELECT 1 INTO OUTFILE 'leak'":
        assert "only" in shop.fail(report(sql)).lower()
    shop.run(there("BEGIN; INSERT INTO orders VALUES (3, 1)"))
    assert "read-only" in shop.fail(report("SELECT wipe() AS n"))
    assert server.admin("SELECT count(*) FROM orders") == "2"
    shop.run(there("INSERT INTO orders VALUES (4, 1); COMMIT"))
    assert "It is 4." in shop.run(report("SELECT count(*) AS n FROM orders")).text


@on_all
def test_reports_have_a_time_limit(server, start_kernel):
    kernel = start_kernel(env={"SCAUP_SHOP_PASSWORD": PASSWORD, "SCAUP_SHOP_TIME_LIMIT": "500ms"})
    kernel.run(f"%connect shop {server.url}")
    assert "stopped after 500ms" in kernel.fail(report(server.endless))
    kernel.run(there("CREATE TEMPORARY TABLE writable (n int)"))


@on_all
def test_the_agent_only_reads_and_its_answer_is_traced_and_frozen(shop, server, orders, model):
    model.script(
        call("query_remote", engine="shop", sql="DELETE FROM orders"),
        call("list_tables", search="amount"),
        call("query_remote", engine="shop", sql="SELECT sum(amount) AS total FROM orders"),
        "It is 1,234.",
    )
    run = shop.run("%agent What is the total?", answers=["y"])
    refusal, listing, _ = tool_results(model)
    assert "only read" in refusal and "orders(id" in listing
    assert [number["traced"] for number in run.data(ANSWER)[0]["numbers"]] == [True]
    frozen = shop.run("%freeze").reply["payload"][0]["text"]
    server.admin("INSERT INTO orders VALUES (3, 1000)")
    assert "It is 2,234." in shop.run(frozen).text


def encrypted(kernel, server):
    if isinstance(server, PostgreSQL):
        return values(kernel.run(there("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))) == ["true"]
    return "TLS" in kernel.run(there("SHOW STATUS LIKE 'Ssl_version'")).text


@on_servers
def test_tls_modes(shop, server, tmp_path):
    own, other = server.folder / "certificate.pem", make_certificate(tmp_path)
    off, require, verify_ca, verify_name = {
        PostgreSQL: [f"sslmode={mode}" for mode in ("disable", "require", "verify-ca", "verify-full")],
        MariaDB: ["ssl_disabled=True", "ssl-mode=required", "ssl-mode=VERIFY_CA", "ssl_verify_identity=true"],
    }[type(server)]
    ca = "sslrootcert" if isinstance(server, PostgreSQL) else "ssl_ca"
    for options in "", off, require, f"{verify_ca}&{ca}={own}", f"{verify_name}&{ca}={own}", f"tls=true&{ca}={own}":
        shop.run(f"%connect shop {server.url}?{options}")
        assert encrypted(shop, server) == (options != off)
    for options in f"{verify_ca}&{ca}={other}", verify_name, "tls=true":
        assert "certificate" in shop.fail(f"%connect shop {server.url}?{options}")
    by_name = server.url.replace("ana@127.0.0.1", f"ana:{ESCAPED_PASSWORD}@localhost")
    shop.run(f"%connect shop {by_name}?{verify_ca}&{ca}={own}")
    assert "certificate" in shop.fail(f"%connect shop {by_name}?{verify_name}&{ca}={own}")


def test_postgresql_habits(postgresql, mariadb, start_kernel):
    port = postgresql.port
    kernel = start_kernel(env={"PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": "ana", "PGDATABASE": "shop"})
    assert ".pgpass" in kernel.fail("%connect shop postgresql://")
    Path(".pgpass").write_text(f"127.0.0.1:{port}:*:ana:{PASSWORD}\n")
    for url in (
        "postgresql://",
        f"postgres://127.0.0.1:{port}/shop?application_name=x&options=-c%20search_path%3Dpublic",
        f"postgresql+psycopg2://ana@/shop?host={postgresql.folder}",
        f"postgresql+asyncpg://{str(postgresql.folder).replace('/', '%2F')}/shop",
    ):
        assert values(kernel.run(f"%connect shop {url}\n%sql --on shop SELECT current_user")) == ["ana"]
    Path(".pgpass").unlink()
    kernel = start_kernel(env={"PGPASSWORD": PASSWORD})
    assert "is not PostgreSQL" in kernel.fail(f"%connect shop postgresql://ana@127.0.0.1:{mariadb.port}/shop")
    kernel.run(f"%connect shop postgresql://ana@127.0.0.1:{mariadb.port},127.0.0.1:{port}/shop")


def test_mariadb_habits(mariadb, start_kernel):
    kernel = start_kernel(env={"MYSQL_HOST": "127.0.0.1", "MYSQL_TCP_PORT": str(mariadb.port), "MYSQL_PWD": PASSWORD})
    for url in (
        "mysql://ana@/shop",
        "mysql+pymysql://ana@/?charset=utf8mb4",
        f"mariadb://ana@?unix_socket={mariadb.socket}",
    ):
        assert "is MariaDB" in kernel.run(f"%connect shop {url}").text
        assert values(kernel.run(there("USE shop; SELECT database()"))) == ["shop"]


@on_servers
def test_no_password_reaches_an_output_a_file_or_the_model(server, start_kernel, model, scaup_home, capfd):
    url = server.url.replace("ana@", f"ana:{ESCAPED_PASSWORD}@")
    kernel = start_kernel(env={"SHOP_URL": url})
    assert "saved with the notebook" not in kernel.run("%connect shop $SHOP_URL").text
    seen = [kernel.run(f"%session save s\n%connect shop {url}").text, kernel.run("%connect").text]
    assert "saved with the notebook" in seen[0]
    for wrong in (
        url.replace("ana:", "bob:"),
        url + "_missing",
        url.replace(ESCAPED_PASSWORD, "s3cret?s3cret"),
        url.replace("://", ":/"),
        url + "?sslmode=maybe",
    ):
        seen.append(kernel.fail(f"%connect shop {wrong}"))
    seen.append(kernel.fail(f"SELECT 1\n%conect shop {url}"))
    model.script("No.")
    kernel.run("%agent Is there anything?\n")
    kernel.run("%session export s.scaup")
    seen += [str(model.requests), *capfd.readouterr()]
    seen += [path.read_bytes().decode("latin1") for path in scaup_home.rglob("*") if path.is_file()]
    assert [text for text in seen if "s3cret" in text] == []
    assert "would reach the agent" in kernel.fail(f"SET VARIABLE url = '{url}';\n%connect shop {{{{url}}}}")


def test_a_stored_password_goes_only_to_its_host(postgresql, mariadb, start_kernel):
    start_kernel(env={"SCAUP_SHOP_PASSWORD": PASSWORD}).run(f"%connect shop {postgresql.url}")
    refusal = start_kernel(env={"SCAUP_SHOP_PASSWORD": PASSWORD}).fail(f"%connect shop {mariadb.url}")
    assert f"set SCAUP_SHOP_HOST=127.0.0.1:{mariadb.port}" in refusal
    kernel = start_kernel(env={"SCAUP_SHOP_PASSWORD": PASSWORD, "SCAUP_SHOP_HOST": f"127.0.0.1:{mariadb.port}"})
    assert "not sent" in kernel.fail(f"%connect shop {postgresql.url}")
    kernel.run(f"%connect shop {mariadb.url}")


def test_attach_without_its_extension_points_to_connect(kernel):
    assert "%connect" in kernel.fail("ATTACH 'shop.db' AS shop (TYPE sqlite)")


@pytest.fixture
def site():
    """The address of a web server for the test's folder."""
    with ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as web:
        threading.Thread(target=web.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def test_one_notebook_joins_every_source(postgresql, mariadb, site, model, command, monkeypatch):
    assert os.environ["SCAUP_OFFLINE"] == "1"
    for name in "PGPASSWORD", "MYSQL_PWD":
        monkeypatch.setenv(name, PASSWORD)
    postgresql.admin(
        "SET ROLE ana; CREATE TABLE sales (customer int, product int, amount numeric(20,2));"
        "INSERT INTO sales VALUES (1, 1, 1000.10), (1, 2, 200), (2, 1, 400)"
    )
    mariadb.admin("CREATE TABLE customers (id INT UNSIGNED, region TEXT, currency CHAR(3))")
    mariadb.admin("INSERT INTO customers VALUES (1, 'North', 'EUR'), (2, 'South', 'CHF')")
    SQLite.admin("CREATE TABLE products AS SELECT 1 AS id, 'bikes' AS kind UNION SELECT 2, 'parts'")
    with zipfile.ZipFile("shares.zip", "w") as archive:
        archive.writestr("README.txt", "The share of each kind of product that we keep.")
        archive.writestr("shares.csv", "kind,share\nbikes,0.5\nparts,0.25\n")
    book = xlwt.Workbook()
    sheet = book.add_sheet("Targets")
    for r, row in enumerate([("region", "target"), ("North", 500), ("South", 450)]):
        for c, value in enumerate(row):
            sheet.write(r, c, value)
    book.save("targets.xls")
    Path("rates.csv").write_text("currency,rate\nEUR,1\nCHF,2\n")

    joined = """SELECT region, round(sum(amount * share * rate) - any_value(target), 2)::DECIMAL(9,2) AS surplus
        FROM sales JOIN customers c ON c.id = customer JOIN products p ON p.id = product
        JOIN shares USING (kind) JOIN targets USING (region) JOIN rates USING (currency)
        GROUP BY region ORDER BY surplus DESC"""
    write_notebook(
        "in.ipynb",
        f"%connect pg {postgresql.url}\n%connect maria {mariadb.url}\n%connect lite sqlite:///shop.db",
        "%%sql --on pg --save sales\nSELECT * FROM sales",
        "%%sql --on maria --save customers\nSELECT * FROM customers",
        f"%load shop.db as products --table products\n%load shares.zip\n%load targets.xls\n%load {site}/rates.csv",
        joined,
        "%agent --allow query_remote Which region is furthest above its target, and how many products are there?",
    )
    model.script(
        call("query_sql", sql=joined),
        call("query_remote", engine="lite", sql="SELECT count(*) AS products FROM products"),
        "North is furthest above its target, by 50.05. There are 2 products.",
    )
    command("papermill", "in.ipynb", "out.ipynb")
    *_, query, question = read_notebook("out.ipynb").cells
    assert [line.split() for line in plain_text(query.outputs).splitlines()[-3:-1]] == [
        ["North", "50.05"],
        ["South", "-50.00"],
    ]
    (answer,) = [output["data"][ANSWER] for output in question.outputs if ANSWER in output.get("data", {})]
    assert [number["traced"] for number in answer["numbers"]] == [True, True]
