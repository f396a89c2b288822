"""scaup.sql, scaup.save and scaup.variables. The assertions run in the cells, beside the frames."""

import sys
import textwrap

import pytest

from harness import ENDLESS, wait_until

COLUMNS = {
    "BIGINT": ["9223372036854775807", "-9007199254740993"],
    "UBIGINT": ["18446744073709551615", "0"],
    "TINYINT": ["-128", "127"],
    "BOOLEAN": ["true", "false"],
    "DOUBLE": ["'nan'", "'-inf'"],
    "FLOAT": ["0.1", "3e38"],
    "DECIMAL(38,10)": ["'1234567890123456789012345678.0123456789'", "0"],
    "DECIMAL(4,2)": ["-0.01", "12.30"],
    "VARCHAR": ["''", "'é😀' || chr(0)"],
    "BLOB": [r"'\x00\xFF'", "''"],
    "DATE": ["'0001-01-01'", "'infinity'"],
    "TIME": ["'23:59:59.999999'", "'00:00:00'"],
    "TIMESTAMP": ["'9999-12-31 23:59:59.999999'", "'1500-01-01'"],
    "TIMESTAMP_NS": ["'2024-01-01 00:00:00.123456789'", "'1970-01-01'"],
    "TIMESTAMPTZ": ["'2024-10-27 02:30:00+02'", "'2024-10-27 02:30:00+01'"],
    "INTERVAL": ["'1 month 2 days 3 microseconds'", "'-1 year'"],
    "BIGINT[]": ["[9007199254740993, NULL]", "[]"],
    "INTEGER[2]": ["[1, NULL]", "[2, 3]"],
    "STRUCT(n BIGINT, d DECIMAL(9,3)[], t TIMESTAMPTZ)": [
        "{n: 9007199254740993, d: [1.5], t: '2024-01-01 00:00:00+00'}",
        "{n: NULL, d: NULL, t: NULL}",
    ],
    "MAP(VARCHAR, BIGINT)": ["MAP {'a': 9007199254740993, 'b': NULL}", "MAP {}"],
}


@pytest.fixture
def kernel(shared_kernel, monkeypatch):
    imports = "import datetime as dt, decimal, numpy as np, pandas as pd, polars as pl, pyarrow as pa"
    return shared_kernel.get(monkeypatch, lambda kernel: python(kernel, imports))


def python(kernel, code):
    run = kernel.run("%%python\n" + textwrap.dedent(code), check=False)
    assert run.reply["status"] == "ok", "\n".join(run.reply["traceback"])
    return run.text


def assert_same(kernel, left, right):
    for one, other in (left, right), (right, left):
        kernel.run(f'%check "differs" FROM ({one}) EXCEPT ALL FROM ({other})')


@pytest.mark.parametrize(
    "form", ["scaup.sql(q)", "scaup.sql(q, arrow=True)", "pl.from_arrow(scaup.sql(q, arrow=True))"]
)
@pytest.mark.parametrize("rows", ["true", "i % 3 < 2", "false"])
def test_every_type_comes_back_as_it_left(kernel, form, rows):
    # polars has neither type.
    kinds = [kind for kind in COLUMNS if "pl." not in form or not kind.startswith(("INTERVAL", "MAP"))]
    columns = ", ".join(
        f"[({COLUMNS[kind][0]})::{kind}, ({COLUMNS[kind][1]})::{kind}, NULL][i % 3 + 1] AS c{n}"
        for n, kind in enumerate(kinds)
    )
    kernel.run(f"CREATE OR REPLACE TABLE sent AS SELECT i, {columns} FROM range(5000) r(i) WHERE {rows}")
    python(kernel, f"q = 'FROM sent'\nscaup.save('back', {form})")
    assert_same(kernel, "FROM sent", "FROM back")
    # An empty frame has no values by which to tell text from bytes.
    if rows != "false" or "arrow" in form:
        types = "SELECT column_name, replace(column_type, 'TIME_NS', 'TIME') FROM (DESCRIBE {})"
        assert_same(kernel, types.format("sent"), types.format("back"))


def test_frames_have_the_types_that_pandas_computes_with(kernel):
    kernel.run("SET TimeZone = 'Europe/Berlin'")
    python(
        kernel,
        """
        frame = scaup.sql('''SELECT 1::BIGINT a, NULL::BIGINT a, sum(2) total, 0.5::DOUBLE ratio, 1.10 price,
            TIMESTAMPTZ '2024-07-01 12:00:00+00' moment, INTERVAL '1 day 2 hours' span, 'x'::ENUM('x', 'y') kind''')
        assert frame.dtypes.astype(str).to_dict() == {
            'a': 'int64', 'a_1': 'Int64', 'total': 'int64', 'ratio': 'float64', 'price': 'decimal128(3, 2)[pyarrow]',
            'moment': 'datetime64[us, Europe/Berlin]', 'span': 'timedelta64[us]', 'kind': 'category'}, frame.dtypes
        assert (frame.moment[0].hour, frame.span[0]) == (14, pd.Timedelta(hours=26))
        frame.loc[0, ['a', 'ratio']] = 2
        assert scaup.sql('SELECT 170141183460469231731687303715884105727 n').n[0] == 2**127 - 1
        """,
    )


def test_frames_as_analysts_make_them(kernel):
    python(
        kernel,
        """
        def saved(frame):
            scaup.save('t', frame)
            return scaup.sql('FROM t', arrow=True).to_pydict()
        frame = pd.DataFrame({'k': ['a', 'a', 'b'], 'v': [1.0, np.nan, 3.0]})
        assert saved(frame[1:].iloc[::-1]) == {'k': ['b', 'a'], 'v': [3.0, None]}
        assert saved(frame.groupby('k').v.sum()) == {'k': ['a', 'b'], 'v': [1.0, 3.0]}
        assert list(saved(frame.groupby('k').agg({'v': ['min', 'max']}))) == ['k', 'v_min', 'v_max']
        assert list(saved(frame.set_index('k', drop=False))) == ['k', 'v']
        assert saved(pd.Series({'slope': 2.0})) == {'index': ['slope'], 'value': [2.0]}
        odd = pd.DataFrame([[1, 2, 3]], columns=[0, 'a "b"', 'A "b"'])
        assert saved(odd) == {'0': [1], 'a "b"': [2], 'A "b"_1': [3]}
        assert saved(pd.cut(frame.v, [0, 2, 4])) == {'v': ['(0, 2]', None, '(2, 4]']}
        assert saved(pd.Series(pd.period_range('2024-01', periods=1, freq='M'))) == {'value': ['2024-01']}
        assert saved(pd.Series([2**70, None], dtype=object)) == {'value': [2**70, None]}
        assert saved(pd.Series([None, None])) == {'value': [None, None]}
        assert saved(pd.Series([0.5], dtype='float16')) == {'value': [0.5]}
        assert saved(pl.DataFrame({'k': ['a', None]}, {'k': pl.Categorical}).lazy()) == {'k': ['a', None]}
        assert saved(pl.Series('n', [2**100], pl.Int128)) == {'n': [2**100]}
        assert saved({'d': pa.array([decimal.Decimal(100)], pa.decimal128(3, -1))}) == {'d': [100]}
        assert saved(pd.Series([dt.date.max, None])) == {'value': [dt.date.max, None]}
        nested = pa.table({'s': [{'l': [i, None], 't': str(i)} for i in range(70_000)]}).slice(3)
        assert saved(nested) == nested.to_pydict()
        scaup.save('a "b"; --', frame)
        assert len(scaup.sql('FROM "a ""b""; --"')) == 3
        """,
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("scaup.save('kept', pd.DataFrame({'mixed': [1, 'a']}))", "column 'mixed'"),
        ("scaup.save('kept', pd.DataFrame({'t': [pd.Timestamp(1, tz='UTC')]}))", "column 't' cannot be saved exactly"),
        ("scaup.save('kept', pa.table({'d': [decimal.Decimal(10**50)]}))", "column 'd' cannot be saved exactly"),
        ("scaup.save('kept', pd.Series([dt.date.min, dt.datetime.max], dtype=object))", "does not fit its type"),
        ("scaup.save('kept', pl.DataFrame({'o': [object()]}))", "Python objects"),
        ("scaup.sql('SELECT [{a: INTERVAL 3000000 HOUR}] AS span')", "span holds an interval"),
        ("scaup.save('kept', pd.DataFrame())", "no columns"),
        ("scaup.save('kept', 3)", "not int"),
        ("scaup.save(pd.DataFrame({'a': [1]}), 'kept')", "a name and then a frame"),
        ("scaup.save('_', pa.table({'a': range(10**6)}))", "the last result"),
        ("scaup.sql('FROM kpt')", 'Did you mean "kept"'),
        ("scaup.sql(\"SELECT if(range < 3e5, 1, error('late')) FROM range(400000)\")", "late"),
        ("scaup.variables['absent']", "absent"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_the_table(kernel, code, message):
    kernel.run("kept << SELECT 42 AS answer")
    assert message in kernel.fail("%%python\n" + code)
    assert_same(kernel, "FROM kept", "SELECT 42")


def test_a_save_that_is_cut_short_keeps_the_table(kernel):
    kernel.run("kept << SELECT 42 AS answer")
    kernel.fail("""%%python
import scaup_data
batch = pa.record_batch({'a': range(5000)})
def batches():
    yield batch
    raise KeyboardInterrupt
scaup_data.call({'op': 'save', 'text': 'kept'}, pa.RecordBatchReader.from_batches(batch.schema, batches()))""")
    assert_same(kernel, "FROM kept", "SELECT 42")


def test_an_interrupt_stops_the_query(kernel, shared_kernel):
    started = shared_kernel.folder / "started.csv"
    request = kernel.start(f"%%python\nscaup.sql(\"COPY (SELECT 1) TO 'started.csv'; {ENDLESS}\")")
    wait_until(started.exists)
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).reply["ename"] == "KeyboardInterrupt"
    assert python(kernel, "len(scaup.sql('FROM range(3)'))") == "3"


def test_variables_and_parameters(kernel):
    kernel.run("SET VARIABLE Region = 'EU'; SET VARIABLE nothing = NULL; SELECT 7 AS seen")
    python(
        kernel,
        """
        assert scaup.variables['region'] == 'EU' and scaup.variables['nothing'] is None
        assert scaup.variables.get('absent', 1) == 1 and dict(scaup.variables)['Region'] == 'EU'
        assert scaup.sql("SELECT $region || $n || '$n' || seen FROM _", params={'N': 1}).iloc[0, 0] == 'EU1$n7'
        for sent in ["it's'; --\\0", -2**63, 0.1, float('inf'), True, None, decimal.Decimal('-0.010'), b'\\0\\xff',
                     dt.date(1, 1, 1), dt.datetime(2024, 1, 1, 1, 2, 3, 4), dt.datetime.now(dt.timezone.utc),
                     dt.timedelta(-1, 2, 3), [1, None], {'a"': [1.5]}, np.int64(3), np.float64(0.3)]:
            scaup.variables['v'] = sent
            assert scaup.variables['v'] == sent, (sent, scaup.variables['v'])
        del scaup.variables['nothing']
        assert 'nothing' not in scaup.variables
        assert scaup.sql('CREATE OR REPLACE TABLE n (i INT); INSERT INTO n VALUES (1)') is None
        assert scaup.sql('INSERT INTO n VALUES (2) RETURNING i').i.tolist() == [2]
        from concurrent.futures import ThreadPoolExecutor
        counts = ThreadPoolExecutor(4).map(lambda n: len(scaup.sql(f'FROM range({n})')), range(20))
        assert list(counts) == list(range(20))
        """,
    )
    assert_same(kernel, "SELECT $v", "SELECT 0.3::DOUBLE")


def test_arrow_needs_no_pandas(start_kernel, tmp_path):
    for package in "pandas", "numpy":
        (tmp_path / f"{package}.py").write_text(f"raise ModuleNotFoundError(name={package!r})")
    kernel = start_kernel(env={"PYTHONPATH": str(tmp_path), "IPYTHONDIR": str(tmp_path), "VIRTUAL_ENV": sys.prefix})
    python(
        kernel,
        "scaup.variables['n'] = 2\nscaup.save('t', scaup.sql(f\"FROM range({scaup.variables['n']})\", arrow=True))",
    )
    assert_same(kernel, "FROM t", "FROM range(2)")
    assert "%pip install pandas" in kernel.fail("%%python\nscaup.sql('FROM t')")
