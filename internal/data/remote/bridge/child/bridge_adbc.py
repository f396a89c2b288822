"""The route through an ADBC driver, which gives Arrow itself."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import itertools
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import pyarrow as pa
import pyarrow.compute as pc
from bridge_columns import MAX_DIGITS, each_item, naming, settle
from bridge_session import CURSOR, Rows, Session, with_markers

MARKERS = {"postgresql": "${}", "redshift": "${}", "oracle": ":{}", "mssql": "@p{}"}
# The driver's own 16 MiB take most of a query's time to fill.
POSTGRESQL_BATCH_BYTES = 1 << 20
# The driver moves PostgreSQL's infinite dates and timestamps to its own epoch, and so past the end of their type.
EPOCH_DAYS, DAY_MICROSECONDS = 10_957, 86_400_000_000


def driver_name(scheme: str) -> str:
    name = scheme.partition("+")[0]
    return "postgresql" if name == "postgres" else name


def wheel_of(name: str) -> str | None:
    module = f"adbc_driver_{name}"
    return module if module.isidentifier() and importlib.util.find_spec(module) else None


def database_options(scheme: str, target: str) -> dict[str, str]:
    """Turn an address into the driver's options. Those that start with adbc. are given apart from its URI."""
    name, transport = driver_name(scheme), scheme.partition("+")[2]
    place, _, query = target.partition("?")
    pairs = [pair for pair in query.split("&") if pair]
    options = dict(parse_qsl("&".join(pair for pair in pairs if pair.startswith("adbc."))))
    others = "&".join(pair for pair in pairs if not pair.startswith("adbc."))
    rest = f"?{others}" if others else ""
    url = urlsplit(f"//{place}", allow_fragments=False) if not place.startswith("/") else None
    if name == "duckdb":
        return {"path": unquote(place[1:]) or ":memory:", **dict(parse_qsl(others))}
    if name == "sqlite":
        return {"uri": f"file:{place[1:] or ':memory:'}{rest}", **options}
    if name == "bigquery" and url:
        named = {"adbc.bigquery.sql.project_id": url.netloc, "adbc.bigquery.sql.dataset_id": url.path[1:]}
        return {**{key: value for key, value in named.items() if value}, **dict(parse_qsl(others)), **options}
    if name == "flightsql" and url:
        credentials = {"username": unquote(url.username or ""), "password": unquote(url.password or "")}
        uri = f"{transport or 'grpc+tls'}://{url.netloc.rpartition('@')[2]}"
        return {"uri": uri, **(credentials if url.username else {}), **dict(parse_qsl(others)), **options}
    prefix = "" if name == "snowflake" else f"{transport or name}://"
    return {"uri": prefix + place + rest, **options}


class Adbc(Session):
    @staticmethod
    def has(scheme: str) -> bool:
        return wheel_of(driver_name(scheme)) is not None

    def __init__(self, request: dict[str, Any]) -> None:
        import adbc_driver_manager

        self.name = driver_name(request["scheme"])
        options = database_options(request["scheme"], request["target"])
        # A wheel holds the library but no manifest, so only its own module can find it.
        if wheel := wheel_of(self.name):
            self.database = self.open_wheel(importlib.import_module(wheel), options)
        else:
            try:
                self.database = adbc_driver_manager.AdbcDatabase(driver=self.name, **options)
            except adbc_driver_manager.Error as error:
                if error.status_code == adbc_driver_manager.AdbcStatusCode.NOT_FOUND:
                    raise ModuleNotFoundError(f"ADBC has no driver {self.name}") from error
                raise
        self.connection = adbc_driver_manager.AdbcConnection(self.database)
        self.statement: Any = None
        self.cancelled = False
        self.money_scale = 2
        if self.name == "postgresql":
            # The driver gives money in its smallest unit, which depends on the server's locale. Redshift has none.
            with contextlib.suppress(adbc_driver_manager.Error):
                self.start("SELECT scale(0::money::numeric)", [])
                with self.read()[0] as reader:
                    self.money_scale = reader.read_all()[0][0].as_py()

    def open_wheel(self, module: Any, options: dict[str, str]) -> Any:
        import adbc_driver_manager

        if self.name == "duckdb":
            return adbc_driver_manager.AdbcDatabase(
                driver=module.driver_path(), entrypoint="duckdb_adbc_init", **options
            )
        uri = [options.pop("uri")] if "uri" in options else []
        return module.connect(*uri, db_kwargs=options) if options else module.connect(*uri)

    def start(self, sql: str, args: list[Any], copies: bool = False) -> None:
        import adbc_driver_manager

        self.end_statement()
        statement = self.statement = adbc_driver_manager.AdbcStatement(self.connection)
        if self.name == "postgresql":
            # COPY takes nothing but a SELECT.
            statement.set_options(**{
                "adbc.postgresql.use_copy": str(copies).lower(),
                "adbc.postgresql.batch_size_hint_bytes": str(POSTGRESQL_BATCH_BYTES),
            })  # fmt: skip
        statement.set_sql_query(sql)
        if args:
            with contextlib.suppress(adbc_driver_manager.NotSupportedError):
                statement.prepare()
            arrays = [pa.array([arg], pa.int32() if type(arg) is int and abs(arg) < 2**31 else None) for arg in args]
            statement.bind(pa.record_batch(arrays, names=[str(i) for i in range(len(args))]))

    def end_statement(self) -> None:
        statement, self.statement = self.statement, None
        if statement is not None:
            statement.close()

    def read(self) -> tuple[pa.RecordBatchReader, int]:
        stream, changed = self.statement.execute_query()
        return pa.RecordBatchReader._import_from_c(stream.address), changed

    def execute(self, request: dict[str, Any], args: list[Any], stack: contextlib.ExitStack) -> Rows | int:
        self.cancelled = False
        stack.callback(self.end_statement)
        sql = with_markers(request["sql"], MARKERS.get(self.name, "?"))
        self.start(sql, args, copies=request["selects"] and not request["cursor_rows"])
        if request["counts"]:
            return int(self.statement.execute_update())
        if request["cursor_rows"]:
            self.statement.execute_update()
            first = self.fetch(request["cursor_rows"])
            return self.mended(first.schema, self.fetch_rest(first, request["cursor_rows"]), request["limit"], stack)
        reader, changed = self.read()
        stack.callback(reader.close)
        if not reader.schema.names:
            reader.read_all()
            return changed
        return self.mended(reader.schema, iter(reader), request["limit"], stack)

    def fetch(self, rows: int) -> pa.Table:
        self.start(f"FETCH {rows} FROM {CURSOR}", [])
        with self.read()[0] as reader:
            return reader.read_all()

    def fetch_rest(self, table: pa.Table, rows: int) -> Iterator[pa.RecordBatch]:
        while table.num_rows:
            yield from table.to_batches()
            table = self.fetch(rows)
        self.start(f"CLOSE {CURSOR}", [])
        self.statement.execute_update()

    def mended(
        self, schema: pa.Schema, batches: Iterator[pa.RecordBatch], limit: int, stack: contextlib.ExitStack
    ) -> Rows:
        def chunks() -> Iterator[list[pa.Array]]:
            count = 0
            for batch in batches:
                if self.cancelled:
                    raise InterruptedError("the statement was cancelled")
                yield mend_all(schema, batch[: limit - count] if limit else batch, self.money_scale)
                count += batch.num_rows
                if limit and count >= limit:
                    break

        no_rows = pa.RecordBatch.from_arrays([pa.nulls(0, t) for t in schema.types], schema=schema)
        empty = mend_all(schema, no_rows, self.money_scale)
        types = [array.type for array in empty]
        if any(map(has_open_size, schema)):
            declared = [None if has_open_size(field) else t for field, t in zip(schema, types)]
            return settle(schema.names, itertools.chain([empty], chunks()), declared, stack)
        final = pa.schema([field.with_type(t) for field, t in zip(schema, types)])
        return Rows(final, (pa.RecordBatch.from_arrays(chunk, schema=final) for chunk in chunks()))

    def columns(self) -> Iterator[tuple[str, str, str, str]]:
        import adbc_driver_manager

        stream = self.connection.get_objects(adbc_driver_manager.GetObjectsDepth.ALL)
        for catalog in pa.RecordBatchReader._import_from_c(stream.address).read_all().to_pylist():
            for schema in catalog["catalog_db_schemas"] or []:
                for table in schema["db_schema_tables"] or []:
                    for column in table["table_columns"] or []:
                        kind = column["xdbc_type_name"] or ""
                        yield schema["db_schema_name"] or "", table["table_name"], column["column_name"], kind

    def cancel(self) -> bool:
        self.cancelled = True
        (self.statement or self.connection).cancel()
        return True

    def close(self) -> None:
        self.connection.close()
        self.database.close()


def postgresql_type(field: pa.Field) -> bytes:
    metadata = field.metadata or {}
    return bytes(metadata.get(b"POSTGRESQL:type") or metadata.get(b"ADBC:postgresql:typname", b""))


def declared_decimal(field: pa.Field) -> pa.DataType | None:
    modifier = int((field.metadata or {}).get(b"POSTGRESQL:typmod", -1)) - 4
    precision, scale = modifier >> 16, modifier & 0xFFFF
    return pa.decimal128(precision, scale) if modifier >= 0 and scale <= precision <= MAX_DIGITS else None


def has_open_size(field: pa.Field) -> bool:
    """Whether a column holds decimals for which no DECIMAL is sure to do."""
    if pa.types.is_list(field.type):
        return has_open_size(field.type.value_field)
    return pa.types.is_decimal256(field.type) or (postgresql_type(field) == b"numeric" and not declared_decimal(field))


def mend_all(schema: pa.Schema, batch: pa.RecordBatch, money_scale: int) -> list[pa.Array]:
    arrays = []
    for field, array in zip(schema, batch.columns):
        with naming(field.name):
            arrays.append(mend(field, array, money_scale))
    return arrays


def mend(field: pa.Field, array: pa.Array, money_scale: int) -> pa.Array:
    """Give a column the type that it has on the server, where the driver gave it another."""
    kind = postgresql_type(field)
    if pa.types.is_list(array.type) and (kind or has_open_size(field)):
        return each_item(array, lambda items: mend(field.type.value_field, items, money_scale))
    if kind and isinstance(array.type, pa.OpaqueType):
        array = array.storage
    if pa.types.is_decimal256(array.type):
        plain = [v if v is None else format(v, "f") for v in array.to_pylist()]
        return decimals(pc.replace_substring_regex(pa.array(plain, pa.string()), r"\.0*$|(\.\d*[1-9])0+$", r"\1"))
    if kind == b"numeric":
        return array.cast(declared) if (declared := declared_decimal(field)) else decimals(array)
    if kind == b"money":
        return array.cast(pa.decimal128(19, 0)).view(pa.decimal128(19, money_scale))
    if kind == b"oid":
        return array.view(pa.uint32())
    if kind == b"date":
        return with_infinities(array, pa.int32(), EPOCH_DAYS)
    if kind in (b"timestamp", b"timestamptz"):
        return with_infinities(array, pa.int64(), EPOCH_DAYS * DAY_MICROSECONDS)
    return array


def decimals(texts: pa.Array) -> pa.Array:
    """Convert numbers to the narrowest DECIMAL that holds them, or leave them as text."""
    if texts.null_count == len(texts):
        return pa.nulls(len(texts))
    parts = pc.extract_regex(texts, r"^-?0*(?P<whole>\d*)\.?(?P<fraction>\d*)$")
    if parts.null_count > texts.null_count:
        return pc.replace_substring(pc.replace_substring(texts, "nan", "NaN"), "inf", "Infinity")
    whole, scale = (pc.max(pc.binary_length(part)).as_py() for part in parts.flatten())
    return texts.cast(pa.decimal128(max(whole + scale, 1), scale)) if whole + scale <= MAX_DIGITS else texts


def with_infinities(array: pa.Array, integer: pa.DataType, shift: int) -> pa.Array:
    numbers, largest = array.view(integer), 2 ** (integer.bit_width - 1) - 1
    for shifted, infinity in (shift - largest - 2, largest), (shift - largest - 1, -largest):
        numbers = pc.if_else(pc.equal(numbers, pa.scalar(shifted, integer)), pa.scalar(infinity, integer), numbers)
    return numbers.view(array.type)
