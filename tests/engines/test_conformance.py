"""One suite for every remote engine, against the real servers. `make test-engines` runs it."""

import shutil

import pytest
from servers import SECRET, Link, Spark, Trino

from databases import make_certificate
from harness import ROOT, call, free_port, plain_text, read_notebook, wait_until

TABLE = "application/vnd.scaup.table+json"
ANSWER = "application/vnd.scaup.answer+json"


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session", params=[Spark, Trino])
def server(request, tmp_path_factory, certificate):
    started = request.param(tmp_path_factory.mktemp("server"), certificate)
    yield started
    started.stop()


@pytest.fixture
def link(server, certificate, monkeypatch):
    monkeypatch.setenv(f"SCAUP_LAKE_{server.credential}", SECRET)
    monkeypatch.setenv("SCAUP_LAKE_CA_FILE", str(certificate))
    proxy = Link(server, certificate)
    proxy.url = server.url.format(port=proxy.port)
    yield proxy
    proxy.close()


@pytest.fixture
def lake(link, start_kernel):
    kernel = start_kernel()
    kernel.run(f"%connect lake {link.url}")
    return kernel


def on_lake(sql, flags=""):
    return f"%%sql --on lake {flags}\n{sql}"


def values(run):
    """The words of the one row that a cell's last table shows."""
    return run.text.splitlines()[-2].split()


def test_a_page_fetches_only_what_it_shows(lake, server):
    (table,) = lake.run(on_lake(f"SELECT id FROM {server.numbers(9_000_000)}")).data(TABLE)
    assert not table["exact"]
    assert 50 < table["rows"] < 10_000
    assert "name << QUERY" in lake.fail("FROM _")
    wait_until(lambda: server.running() == 0)


def test_small_and_empty_results_are_whole(lake, server):
    (table,) = lake.run(on_lake(f"SELECT id FROM {server.numbers(7)} WHERE id < 0")).data(TABLE)
    assert (table["rows"], table["exact"], table["columns"]) == (0, True, [{"name": "id", "type": "BIGINT"}])
    lake.run(on_lake(f"SELECT id FROM {server.numbers(7)}"))
    assert values(lake.run("SELECT sum(id) FROM _")) == ["21"]


# Each column as Spark, as Trino and as DuckDB write it.
COLUMNS = [
    ("9007199254740993",) * 3,
    ("CAST(1 AS SMALLINT)",) * 3,
    ("CAST(NULL AS INTEGER)",) * 3,
    ("true",) * 3,
    ("CAST(0.1 AS DOUBLE)",) * 3,
    ("CAST(0.1 AS REAL)",) * 3,
    ("CAST('NaN' AS DOUBLE)",) * 3,
    ("CAST('12345678901234567890.123456789012345678' AS DECIMAL(38, 18))",) * 3,
    ("'(null) é😀'",) * 3,
    ("DATE '1500-03-01'",) * 3,
    ("TIMESTAMP_NTZ '2025-03-30 02:30:00.123456'", *["TIMESTAMP '2025-03-30 02:30:00.123456'"] * 2),
    (*["TIMESTAMP '2025-01-01 12:00:00 +02:00'"] * 2, "TIMESTAMPTZ '2025-01-01 10:00:00+00'"),
    ("TIMESTAMP_NTZ '9999-12-31 00:00:00'", "TIMESTAMP '9999-12-31 00:00:00.000000000'", "TIMESTAMP '9999-12-31'"),
    ("X'00ff'", "X'00ff'", r"'\x00\xFF'::BLOB"),
    ("INTERVAL '3' HOUR",) * 3,
    ("array(DATE '2025-01-02', NULL)", "ARRAY[DATE '2025-01-02', NULL]", "[DATE '2025-01-02', NULL]"),
    ("map(1, 2.50)", "MAP(ARRAY[1], ARRAY[2.50])", "MAP {1: 2.50}"),
    (
        "named_struct('a', 1, 'b', array('x'))",
        "CAST(ROW(1, ARRAY['x']) AS ROW(a integer, b array(varchar)))",
        "{'a': 1, 'b': ['x']}",
    ),
]


def test_save_keeps_types_and_values(lake, server):
    def select(dialect):
        return "SELECT " + ", ".join(f"{column[dialect]} AS c{i}" for i, column in enumerate(COLUMNS))

    saved = lake.run(on_lake(select(isinstance(server, Trino)), "--save typed"))
    expected = lake.run(select(2))
    assert saved.data(TABLE)[0]["columns"] == expected.data(TABLE)[0]["columns"]
    assert values(saved) == values(expected)


def test_save_is_all_or_nothing(lake, server):
    lake.run(on_lake(f"SELECT id FROM {server.numbers(100_000)}", "--save ids"))
    failing = f"SELECT 1 / (id - 900000) AS id FROM {server.numbers(1_000_000)}"
    assert "by zero" in lake.fail(on_lake(failing, "--save ids")).lower()
    assert values(lake.run("SELECT count(*), sum(id) FROM ids")) == ["100000", "4999950000"]


def test_variables_are_bound(lake):
    lake.run("""SET VARIABLE who = 'O''Neil\\'' OR $n'; SET VARIABLE n = 1; SET VARIABLE day = DATE '2025-01-31'""")
    lake.run(on_lake("SELECT $who AS who, '$n;' AS text, $day AS day, $n + 1 AS n LIMIT $n -- $nope"))
    assert values(lake.run("SELECT who = $who, text, day = $day, n FROM _")) == ["true", "$n;", "true", "2"]
    assert "Did you mean who?" in lake.fail(on_lake("SELECT $woh"))


def test_a_statement_with_effects_runs_once_and_the_catalog_is_seen(lake):
    lake.run(on_lake("CREATE TABLE visits (page VARCHAR(9), hits BIGINT); INSERT INTO visits VALUES ('home', 3)"))
    assert values(lake.run(on_lake("SELECT sum(hits) FROM visits"))) == ["3"]
    assert "default.visits" in lake.run("%tables hits").text
    for typed, expected in {"SELECT * FROM vis": "visits", "SELECT 1 FROM default.visits v WHERE v.h": "hits"}.items():
        assert lake.client.complete(on_lake(typed), reply=True)["content"]["matches"] == [expected]
    lake.run(on_lake("DROP TABLE visits"))


def test_an_error_is_short_and_the_next_cell_works(lake):
    error = lake.fail(on_lake("SELECT nope"))
    assert "nope" in error
    assert len(error.splitlines()) < 6
    assert values(lake.run(on_lake("SELECT 1"))) == ["1"]


def test_interrupt_cancels_the_query_on_the_server(lake, server):
    request = lake.start(on_lake(server.endless))
    wait_until(server.running)
    lake.manager.interrupt_kernel()
    assert lake.finish(request).reply["ename"] == "Interrupted"
    wait_until(lambda: server.running() == 0)
    assert values(lake.run(on_lake("SELECT 1"))) == ["1"]


@pytest.mark.parametrize("state", ["down", "silent"])
def test_a_long_outage_is_named_and_the_session_outlives_it(link, start_kernel, state):
    lake = start_kernel(env={"SCAUP_LAKE_RETRY_TIME": "12s"})
    lake.run(f"%connect lake {link.url}")
    lake.run(on_lake("SET TIME ZONE 'Asia/Tokyo'"))
    link.set(state)
    assert f"127.0.0.1:{link.port}" in lake.fail(on_lake("SELECT 1"))
    link.set("up")
    assert values(lake.run(on_lake("SELECT current_timezone()"))) == ["Asia/Tokyo"]


def test_a_result_outlives_cuts_in_its_stream(lake, link, server):
    link.cut_after_bytes = 2_000_000
    lake.run(on_lake(f"SELECT id FROM {server.numbers(2_000_000)}", "--save ids"))
    assert link.cuts > 0
    assert values(lake.run("SELECT count(*), count(DISTINCT id) FROM ids")) == ["2000000", "2000000"]


def test_reports_only_read(lake, server):
    for sql in "CREATE TABLE made (n BIGINT)", "WITH a AS (SELECT 1) INSERT INTO made SELECT * FROM a":
        assert "only read" in lake.fail(f"%%report\n```sql made --on lake\n{sql}\n```")
    assert "nope" in lake.fail("%%report\n```sql wrong --on lake\nSELECT nope\n```")
    lake.run(on_lake("CREATE TABLE made (n BIGINT); INSERT INTO made VALUES (1)"))
    assert "1 row" in lake.run("%describe default.made --on lake").text
    lake.run(on_lake("DROP TABLE made"))


def test_wrong_addresses_and_credentials(link, server, start_kernel):
    kernel = start_kernel(env={f"SCAUP_LAKE_{server.credential}": "wrong-secret"})
    port = free_port()
    assert f"127.0.0.1:{port}" in kernel.fail(f"%connect lake {server.url.format(port=port)}")
    assert "certificate" in kernel.fail(f"%connect untrusted {link.url}")
    refusal = kernel.fail(f"%connect lake {link.url}\n%sql --on lake SELECT 1")
    assert "auth" in refusal.lower() or "401" in refusal
    assert "wrong-secret" not in refusal


def test_the_agent_asks_and_its_answer_is_traced_and_frozen(lake, server, model):
    lake.run(on_lake("CREATE TABLE orders (amount BIGINT); INSERT INTO orders VALUES (1200), (34)"))
    model.script(call("query_remote", engine="lake", sql="SELECT sum(amount) AS total FROM orders"), "It is 1,234.")
    run = lake.run("%agent What is the total?", answers=["y"])
    assert "sum(amount)" in run.prompts[0]
    assert "orders(amount" in model.requests[0]["messages"][0]["content"]
    assert [number["traced"] for number in run.data(ANSWER)[0]["numbers"]] == [True]

    frozen = lake.run("%freeze").reply["payload"][0]["text"]
    lake.run(on_lake("INSERT INTO orders VALUES (1000)"))
    assert "It is 2,234." in lake.run(frozen).text
    lake.run(on_lake("DROP TABLE orders"))


def test_the_example_notebook(server, link, scaup, tmp_path):
    if not isinstance(server, Spark):
        pytest.skip("the example is written for Spark")
    shutil.copytree(ROOT / "notebooks/engines", tmp_path, dirs_exist_ok=True)
    scaup("run", "spark.ipynb", "out.ipynb", "-r", "url", link.url, timeout=900)
    outputs = [output for cell in read_notebook("out.ipynb").cells for output in cell.get("outputs", [])]
    assert "100000000" in plain_text(outputs)
    assert "image/png" in outputs[-1]["data"]
