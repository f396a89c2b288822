"""JupySQL's magics inside Python cells. The assertions run in the cells."""

import textwrap

import pytest

from harness import ENDLESS

TABLE = "application/vnd.scaup.table+json"


def load_extension(kernel):
    assert python(kernel, "%load_ext sql\nimport pandas as pd, polars as pl").outputs == []


@pytest.fixture
def kernel(shared_kernel, monkeypatch):
    kernel = shared_kernel.get(monkeypatch, load_extension)
    python(kernel, "%config SqlMagic.autopandas = False\n%sql duckdb://")
    kernel.run(
        """birds << FROM (VALUES ('O''Neil', 1.25, DATE '2024-01-31'), ('Ana', 3.5, NULL)) t(name, mass, seen)"""
    )
    return kernel


def python(kernel, code):
    run = kernel.run("%%python\n" + textwrap.dedent(code).strip(), check=False)
    assert run.reply["status"] == "ok", "\n".join(run.reply["traceback"])
    return run


def test_a_result_has_jupysqls_methods(kernel):
    run = python(
        kernel,
        """
        r = %sql SELECT name, mass, seen, sum(2) OVER () AS count FROM birds
        assert r.keys == ["name", "mass", "seen", "count"]
        assert (len(r), r[0].name, r["Ana"][1], r[-1].count) == (2, "O'Neil", 3.5, 4)
        assert r.dict()["name"] == ("O'Neil", "Ana") and next(r.dicts())["count"] == 4
        assert r.csv().splitlines()[2] == "Ana,3.50,,4"
        df = r.DataFrame()
        assert list(df.mass * 0.5) == [0.625, 1.75] and df.seen.dt.day[0] == 31 and df["count"].dtype == "int64"
        assert r.PolarsDataFrame()["count"].to_list() == [4, 4]
        none = %sql SELECT * FROM birds WHERE false
        assert none.DataFrame().shape == (0, 3) and none == []
        many = %sql FROM range(20000)
        many
        """,
    )
    (table,) = run.data(TABLE)
    assert (table["rows"], table["exact"]) == (20000, True)


def test_a_shown_query_fetches_one_page_and_is_the_next_cells_underscore(kernel):
    (table,) = python(kernel, "%sql FROM range(1e15::BIGINT)").data(TABLE)
    assert not table["exact"]
    python(kernel, "for _ in range(2): assert _ < 2\ndel _")
    for cell in "%%python\n%%sql\nSELECT 7 AS n", "SELECT 7 AS n":
        kernel.run(cell)
        python(kernel, "kept = _\n%sql SELECT 8")
        python(kernel, "assert kept[0].n == 7\n9")
        python(kernel, "assert _ == 9")


def test_what_a_sql_cell_assigns_is_a_variable(kernel):
    python(kernel, "found = plain = 'old'")
    for n in 1, 2:
        kernel.run(f"%%sql found <<\nSELECT {n} AS n")
        kernel.run("plain << SELECT 1")
        python(kernel, f"assert found.DataFrame().n[0] == {n} and plain == 'old'")
    python(kernel, "%config SqlMagic.autopandas = True")
    kernel.run("found = %sql SELECT 3 AS n")
    python(kernel, "also = %sql SELECT 3 AS n\nassert found.equals(also) and isinstance(also, pd.DataFrame)")


def test_in_python_an_assignment_replaces_no_table(kernel):
    assert python(kernel, "%%sql birds <<\nFROM birds LIMIT 1").outputs == []
    assert python(kernel, "%%sql shown= <<\nFROM birds").data(TABLE)
    python(kernel, "assert (len(birds), len(shown), len(scaup.sql('FROM birds'))) == (1, 2, 2)")


@pytest.mark.parametrize("url", ["duckdb://", "sqlite://"])
def test_parameters_are_bound_and_templates_filled(kernel, url):
    kernel.run("SET VARIABLE extra = 100")
    python(
        kernel,
        f"%sql {url}"
        + textwrap.dedent("""
        %sql CREATE TABLE people AS SELECT 'O''Neil' AS name, 1 AS n UNION ALL SELECT '{{ '{{' }}x}}', 2
        def count(who):
            found = %sql SELECT n, ':who' AS t FROM people WHERE name = :who
            return list(found)
        assert (count("O'Neil"), count("{{x}}"), count("' OR 1=1 --")) == ([(1, ":who")], [(2, ":who")], [])
        columns, least = ["n", "n * 2"], 1
        r = %sql SELECT {% for c in columns %}{{c}}, {% endfor %}{{extra}} FROM people ORDER BY 1
        assert r[1] == (2, 4, 100)
        %sql --save later --no-execute SELECT n FROM people WHERE n > :least
        r = %sql SELECT * FROM later
        text = %sqlcmd snippets later
        assert r == [(2,)] and text.startswith("SELECT n FROM people")
        """),
    )
    assert "'nope' is undefined" in kernel.fail("%%python\n%sql SELECT {{nope}}")
    assert "%%python" in kernel.fail("%%sql\nSELECT {% if 1 %}1{% endif %}")


def test_frames_are_read_by_name_and_persisted(kernel):
    python(
        kernel,
        """
        df, other, birds = pd.DataFrame({"x": [1, 2]}), pl.DataFrame({"x": [2, 3]}), pd.DataFrame({"x": []})
        r = %sql SELECT df.x, count(*) FROM df JOIN other o USING (x), birds GROUP BY 1
        assert r == [(2, 2)]
        df.loc[0, "x"] = 5
        %sql CREATE TABLE other AS FROM other; INSERT INTO other FROM df
        %sql --persist df
        %sql --append df
        """,
    )
    kernel.run('%check "sums" SELECT 1 FROM df HAVING (sum(x), sum(index), (SELECT sum(x) FROM other)) <> (14, 2, 12)')
    assert "already exists" in kernel.fail("%%python\n%sql --persist df")
    python(kernel, "%sql --persist-replace --no-index df\nassert scaup.sql('FROM df').equals(df)")
    assert "--persist" in kernel.fail("%%python\nlent = df\n%sql --save v --no-execute FROM lent")
    assert "own database" in kernel.fail("%%python\n%sql sqlite://\n%sql --persist df")


def test_plots_give_their_axes(kernel):
    run = python(
        kernel,
        """
        import matplotlib.pyplot as plt
        def bars(axes):
            plt.figure()
            return [bar.get_height() for bar in axes.patches]
        ax = %sqlplot histogram --table birds --column mass --bins 3
        assert bars(ax) == [1, 0, 1]
        ax = %sqlplot bar -t birds -c name
        assert bars(ax) == [1, 1]
        r = %sql SELECT name, mass FROM birds
        assert bars(r.bar()) == [1.25, 3.5] and list(r.plot().lines[0].get_ydata()) == [1.25, 3.5]
        plt.close("all")
        %sqlplot boxplot -t birds -c mass
        """,
    )
    assert len(run.data("image/png")) == 1


def test_an_engine_stands_for_its_url(kernel):
    python(kernel, "from sqlalchemy import create_engine\nengine = create_engine('sqlite:///made.db')\n%sql engine")
    python(kernel, "pd.DataFrame({'n': [41]}).to_sql('t', engine)")
    assert "42" in kernel.run("%%sql\nSELECT n + 1 FROM t").text


def test_a_failure_or_an_interrupt_leaves_python_running(kernel):
    assert "nowhere" in kernel.fail("%%python\nstate = 1\nr = %sql FROM nowhere")
    request = kernel.client.execute(f"%%python\nprint('begun', flush=True)\nr = %sql {ENDLESS}")
    while kernel.client.get_iopub_msg(timeout=120)["msg_type"] != "stream":
        pass
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] == "KeyboardInterrupt"
    python(kernel, "r = %sql SELECT :state\nassert r == [(1,)]")
