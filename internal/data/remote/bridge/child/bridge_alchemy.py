"""The route through SQLAlchemy, which reads the address, connects and lists tables. Statements go to the driver."""

from __future__ import annotations

import contextlib
import inspect
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from bridge_columns import MAX_DIGITS, TYPES, Document, from_values, kind_of, settle
from bridge_session import BATCH_ROWS, CURSOR, Rows, Session, with_markers

MARKERS = {
    "qmark": "?",
    "format": "%s",
    "pyformat": "%(p{})s",
    "numeric": ":{}",
    "numeric_dollar": "${}",
    "named": ":p{}",
}
# These drivers send %% in a string as it is, where the others make one sign of it.
KEEP_PERCENTS = {"pymssql", "mysqlconnector", "pg8000", "redshift_connector"}
# PostgreSQL's drivers name a column's type by its number, and many others by a word.
TYPE_NUMBERS = {
    16: "bool", 17: "bytes", 20: "int", 21: "int", 23: "int", 700: "float", 701: "float", 1700: "float",
    1082: "date", 1083: "time", 1114: "timestamp", 1184: "timestamp", 1186: "interval",
}  # fmt: skip
TYPE_WORDS = {
    "bool": r"bool(ean)?",
    "int": r"u?(tiny|small|big)?int(eger|\d*)",
    "float": r"(float|double|real|decimal|numeric).*",
    "date": r"date(32)?",
    "timestamp": r"(timestamp|datetime).*",
}


class Alchemy(Session):
    @staticmethod
    def has(scheme: str) -> bool:
        try:
            import sqlalchemy
        except ModuleNotFoundError:
            return False
        try:
            sqlalchemy.make_url(f"{scheme}://").get_dialect()
        except sqlalchemy.exc.NoSuchModuleError:
            return False
        return True

    def __init__(self, request: dict[str, Any]) -> None:
        import sqlalchemy
        from sqlalchemy.dialects.postgresql.base import PGDialect

        scheme = re.sub(r"^postgres\b", "postgresql", request["scheme"])
        if not self.has(scheme):
            raise ModuleNotFoundError(f"SQLAlchemy has no dialect {scheme}")
        self.url = sqlalchemy.make_url(f"{scheme}://{request['target']}")
        dialect = self.url.get_dialect()
        if dialect.is_async:
            raise ValueError(f"{dialect.driver} is for asynchronous programs. Name another library in the URL")
        self.numbers_types = issubclass(dialect, PGDialect)
        # A parsed document would lose the digits that a float cannot hold.
        options: dict[str, Any] = {"json_deserializer": document} if dialect.driver.startswith("psycopg") else {}
        if dialect.name == "databricks":
            # By way of pandas, its lists would come as numpy's arrays.
            options["connect_args"] = {"_disable_pandas": True}
        self.engine = sqlalchemy.create_engine(
            self.url, poolclass=sqlalchemy.pool.StaticPool, pool_reset_on_return=None, **options
        )
        self.pooled = self.engine.raw_connection()
        self.connection: Any = self.pooled.dbapi_connection
        self.autocommits = self.try_autocommit()
        # Listing tables shares the connection, and must leave the user's transaction alone.
        for method in "do_begin", "do_rollback":
            setattr(self.engine.dialect, method, lambda _: None)
        self.cursor: Any = None
        self.cancelled = False
        self.cancel_sql = ""
        if request["session_sql"] and not hasattr(self.connection, "cancel"):
            self.cancel_sql = request["cancel_sql"].format(int(self.first_value(request["session_sql"])))

    def try_autocommit(self) -> bool:
        with contextlib.suppress(Exception):
            if "AUTOCOMMIT" in self.engine.dialect.get_isolation_level_values(self.connection):
                self.engine.dialect.set_isolation_level(self.connection, "AUTOCOMMIT")
                return True
        return False

    def first_value(self, sql: str) -> Any:
        with contextlib.closing(self.connection.cursor()) as cursor:
            cursor.execute(sql)
            return cursor.fetchall()[0][0]

    def execute(self, request: dict[str, Any], args: list[Any], stack: contextlib.ExitStack) -> Rows | int:
        self.cancelled = False
        if request["commit"] and not self.autocommits:
            stack.push(self.end_transaction)
        # MySQL's usual cursor holds the whole result.
        streaming = getattr(getattr(self.engine.dialect.dbapi, "cursors", None), "SSCursor", None)
        cursor = self.cursor = self.connection.cursor(streaming) if streaming else self.connection.cursor()
        stack.callback(self.close_cursor)
        cursor.execute(*self.with_parameters(request["sql"], args))
        if request["cursor_rows"]:
            cursor.execute(f"FETCH {request['cursor_rows']} FROM {CURSOR}")
        while not cursor.description:
            changed = int(cursor.rowcount if cursor.rowcount is not None else -1)
            if not self.next_result():
                return changed
        names = [column[0] for column in cursor.description]
        declared = [self.declared_type(column) for column in cursor.description]
        rows = settle(names, self.chunks(request["cursor_rows"], request["limit"]), declared, stack)
        # A batch or a procedure tells of a later statement's error only once its results are asked for.
        while not request["reads"] and self.next_result():
            if cursor.description:
                raise ValueError("the statement ran, and gave several tables. Write it so that it gives one")
        return rows

    def next_result(self) -> bool:
        unsupported = getattr(self.engine.dialect.dbapi, "NotSupportedError", NotImplementedError)
        with contextlib.suppress(AttributeError, NotImplementedError, unsupported):
            return bool(self.cursor.nextset())
        return False

    def with_parameters(self, parts: list[str], args: list[Any]) -> tuple[Any, ...]:
        if not args:
            return (parts[0].replace("%", "%%") if self.always_reads_percents() else parts[0],)
        style = self.engine.dialect.paramstyle
        if self.engine.dialect.driver == "mysqlconnector":
            # It would take any %s for a parameter, even in a string.
            style = "pyformat"
        if style.endswith("format") and self.engine.dialect.driver not in KEEP_PERCENTS:
            parts = [part.replace("%", "%%") for part in parts]
        if self.engine.dialect.driver == "psycopg":
            # It leaves the type of text to the server, which finds none in $name IS NULL.
            untyped = [isinstance(arg, str) and re.match(r"(?i)\s+IS\b", part) for arg, part in zip(args, parts[1:])]
            parts = [parts[0], *(f"::text{part}" if cast else part for cast, part in zip(untyped, parts[1:]))]
        by_name = {f"p{number}": arg for number, arg in enumerate(args, 1)}
        return with_markers(parts, MARKERS[style]), by_name if style in ("pyformat", "named") else tuple(args)

    def always_reads_percents(self) -> bool:
        """BigQuery's driver and newer ones of ClickHouse make one sign of %% even where there is no parameter."""
        name = self.engine.dialect.name
        if name == "clickhousedb":
            return "pyformat_encoded" in inspect.signature(self.cursor.execute).parameters
        return bool(name == "bigquery")

    def chunks(self, cursor_rows: int, limit: int) -> Iterator[list[pa.Array]]:
        count = 0
        while not limit or count < limit:
            if self.cancelled:
                raise InterruptedError("the statement was cancelled")
            rows = self.cursor.fetchmany(min(BATCH_ROWS, limit - count) if limit else BATCH_ROWS)
            if not rows:
                break
            count += len(rows)
            yield [from_values(column) for column in zip(*rows)]
            if cursor_rows:
                self.cursor.execute(f"FETCH {cursor_rows} FROM {CURSOR}")
        if cursor_rows:
            self.cursor.execute(f"CLOSE {CURSOR}")

    def declared_type(self, column: Any) -> pa.DataType | None:
        fields = dict(enumerate(column))
        code, precision, scale = fields[1], fields.get(4), fields.get(5)
        sized = re.fullmatch(r"(?i)(?:decimal|numeric)\((\d+), ?(\d+)\)", str(code))
        if sized:
            precision, scale = map(int, sized.groups())
        kind = self.kind_of_code(code)
        has_size = isinstance(precision, int) and isinstance(scale, int) and 0 <= scale <= precision <= MAX_DIGITS
        if kind in ("float", "decimal") and has_size and precision:
            return pa.decimal128(precision, scale)
        return TYPES.get("float" if kind == "decimal" else kind)

    def kind_of_code(self, code: Any) -> str:
        if isinstance(code, type):
            return kind_of(code)
        if isinstance(code, int) and self.numbers_types:
            return TYPE_NUMBERS.get(code, "text")
        for kind, pattern in TYPE_WORDS.items():
            if re.fullmatch(pattern, str(code), re.IGNORECASE):
                return kind
        # The standard only tells groups of types apart.
        for group, kind in ("STRING", "text"), ("NUMBER", "float"), ("DATETIME", "timestamp"):
            with contextlib.suppress(Exception):
                if code is not None and getattr(self.engine.dialect.dbapi, group) == code:
                    return kind
        # MySQL's drivers leave their decimals out of those groups.
        return "decimal" if self.engine.dialect.name in ("mysql", "mariadb") and code == 246 else "text"

    def close_cursor(self) -> None:
        # A cursor with rows left may be cancelled as it closes. Its statement's outcome is already known.
        with contextlib.suppress(Exception):
            self.cursor.close()
        self.cursor = None

    def end_transaction(self, failure: object, *_: object) -> None:
        if failure is None:
            self.connection.commit()
        else:
            with contextlib.suppress(Exception):
                self.connection.rollback()

    def columns(self) -> Iterator[tuple[str, str, str, str]]:
        import sqlalchemy

        inspector = sqlalchemy.inspect(self.engine)
        for table in inspector.get_table_names() + inspector.get_view_names():
            # BigQuery's dialect puts the data set before the name.
            schema, _, name = table.rpartition(".") if self.engine.dialect.name == "bigquery" else ("", "", table)
            for column in inspector.get_columns(table):
                kind = "" if isinstance(column["type"], sqlalchemy.types.NullType) else str(column["type"])
                yield schema, name, column["name"], kind

    def cancel(self) -> bool:
        import sqlalchemy

        self.cancelled = True
        if self.cancel_sql:
            with sqlalchemy.create_engine(self.url, poolclass=sqlalchemy.pool.NullPool).connect() as other:
                other.exec_driver_sql(self.cancel_sql)
            return True
        for owner, method in (self.connection, "cancel"), (self.connection, "interrupt"), (self.cursor, "cancel"):
            if callable(cancel := getattr(owner, method, None)):
                cancel()
                return True
        return False

    def close(self) -> None:
        self.connection.close()


def document(text: str | bytes) -> Document:
    return Document(text if isinstance(text, str) else text.decode())
