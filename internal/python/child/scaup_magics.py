"""JupySQL's magics in Python cells. The kernel runs them, so they share its tables and connections."""

from __future__ import annotations

import ast
import contextlib
import re
import shlex
import sys
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import scaup_data
from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, line_magic, magics_class, needs_local_scope, no_var_expand
from IPython.core.magic_arguments import MagicArgumentParser
from IPython.display import display
from scaup_data import Error, call, require
from scaup_literals import identifier, literal
from scaup_results import ResultSet
from traitlets import Any as AnyTrait
from traitlets import Bool, Dict, Int, observe

__tracebackhide__ = True

# The name that %sql has where its result is the cell's output.
SHOWN = "_sql_as_output"
PERSIST_FLAGS = {"--persist", "-p", "--persist-replace", "-P", "--append"}
Scope = Mapping[str, Any]


@magics_class
class SqlMagic(Magics):
    autopandas = Bool(False, help="Give pandas frames in place of results.").tag(config=True)
    autopolars = Bool(False, help="Give polars frames in place of results.").tag(config=True)
    polars_dataframe_kwargs: Any = Dict(help="The options of those polars frames.").tag(config=True)
    displaylimit = Int(-1, allow_none=True, help="Sets %config max_rows.").tag(config=True)
    named_parameters = AnyTrait("enabled", help="With 'disabled', :name is left alone.").tag(config=True)
    # JupySQL's other settings are accepted, so that its notebooks run.
    displaycon, feedback, short_errors, style = (AnyTrait(help="Has no effect.").tag(config=True) for _ in range(4))
    autocommit, autolimit, column_local_vars = (AnyTrait(help="Has no effect.").tag(config=True) for _ in range(3))

    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self.ipython = shell
        # A saved query reads its :names at each use.
        self.saved_names: set[str] = set()
        # These variables stand for results of SQL cells, which no cell has used yet.
        self.unread: dict[str, ResultSet] = {}

    @observe("autopandas", "autopolars")
    def keep_one_kind_of_frame(self, change: Any) -> None:
        if change.new:
            setattr(self, "autopolars" if change.name == "autopandas" else "autopandas", False)

    @observe("displaylimit")
    def set_max_rows(self, change: Any) -> None:
        self.run(f"%config SqlMagic.displaylimit = {change.new}")

    @observe("autocommit", "autolimit", "column_local_vars")
    def tell_of_no_effect(self, change: Any) -> None:
        print(f"SqlMagic.{change.name} does nothing here.", file=sys.stderr)

    @line_magic
    def load_ext(self, line: str) -> None:
        """Load an IPython extension. `sql` is loaded already."""
        if line.strip() != "sql":
            self.ipython.magics_manager.registry["ExtensionMagics"].load_ext(line)

    @line_magic
    def reload_ext(self, line: str) -> None:
        """Reload an IPython extension."""
        if line.strip() != "sql":
            self.ipython.magics_manager.registry["ExtensionMagics"].reload_ext(line)

    @no_var_expand
    @needs_local_scope
    @line_cell_magic
    def sql(self, line: str, cell: str = "", local_ns: Scope | None = None) -> Any:
        """Run SQL as JupySQL does, on the notebook's database or on the connection that a %sql URL has made.

        {{name}} pastes a variable through Jinja, and :name binds one. A frame can be read by its name.
        """
        return self.run_sql(line, cell, local_ns, shown=False)

    def run_sql(self, line: str, cell: str, local_ns: Scope | None, shown: bool) -> Any:
        scope = ChainMap(dict(local_ns or {}), self.ipython.user_ns)
        if PERSIST_FLAGS & set(line.split()) and not cell and line.lstrip().startswith("-"):
            return self.persist(render(line, scope), scope)
        if url := url_of(scope.get((line.split() or [""])[0])):
            line = " ".join([shlex.quote(url) if " " in url else url, *line.split()[1:]])
        if file := re.search(r"(?:^|\s)(?:--file|-f)[\s=]+(\"[^\"]+\"|'[^']+'|\S+)\s*", line := render(line, scope)):
            # The file may be a template too.
            line = f"{line[: file.start()]} {line[file.end() :]}"
            cell = Path(file[1].strip("\"'")).read_text(encoding="utf-8-sig") + "\n" + cell
        text = f"%%sql {line}\n{render(cell, scope)}"
        # With a frame for its value, the output is that frame.
        shown = shown and not (self.autopandas or self.autopolars)
        answer = self.run(text, scope, shown=shown)
        if "table" not in answer:
            return None
        result = self.converted(ResultSet(answer["table"]))
        if name := answer["value"]["assign"]:
            self.ipython.user_ns[name] = result
        return result if answer["value"]["returns"] else None

    @no_var_expand
    @needs_local_scope
    @line_cell_magic(SHOWN)  # type: ignore[arg-type]
    def sql_as_output(self, line: str, cell: str = "", local_ns: Scope | None = None) -> Any:
        """%sql at the end of a cell, where one page of the rows will do."""
        return self.run_sql(line, cell, local_ns, shown=True)

    @no_var_expand
    @needs_local_scope
    @line_magic
    def sqlcmd(self, line: str, local_ns: Scope | None = None) -> Any:
        """Show tables, columns or a profile, or give the text of a saved query, as JupySQL does."""
        words = render(line, ChainMap(dict(local_ns or {}), self.ipython.user_ns)).split()
        gives_text = len(words) == 2 and words[0] == "snippets"
        answer = self.run(" ".join(["%sqlcmd", *words]), shown=True, quiet=gives_text)
        return answer["value"]["outputs"][-1]["Data"]["text/plain"] if gives_text else None

    @no_var_expand
    @needs_local_scope
    @line_magic
    def sqlplot(self, line: str, local_ns: Scope | None = None) -> Any:
        """Draw a histogram, boxplot, bar or pie with matplotlib, and return its axes, as JupySQL does."""
        from scaup_plots import sqlplot

        scope = ChainMap(dict(local_ns or {}), self.ipython.user_ns)
        args = plot_parser().parse_args(shlex.split(render(line, scope)))
        return sqlplot(args, lambda query: ResultSet(self.run(f"%%sql\n{query}", scope)["table"]))

    def persist(self, line: str, scope: Scope) -> None:
        args = persist_parser().parse_args(shlex.split(line))
        parts = args.frame.rstrip(";").split(".")
        frame: Any = scope.get(parts[-1])
        table = ".".join(map(identifier, parts))
        if not is_frame(frame):
            raise UsageError(f"{parts[-1]} is not a frame.")
        if hasattr(frame, "reset_index"):
            frame = frame.reset_index(drop=args.no_index)
        # The table may have the frame's own name.
        source = "FROM scaup_persisted_frame"
        if args.append:
            script = f"CREATE TABLE IF NOT EXISTS {table} AS {source} LIMIT 0; INSERT INTO {table} BY NAME {source}"
        else:
            script = f"CREATE {'OR REPLACE ' if args.persist_replace else ''}TABLE {table} AS {source}"
        self.run(f"%%sql\n{script}", {"scaup_persisted_frame": frame}, shown=True, local=True)

    def run(self, cell: str, scope: Scope | None = None, quiet: bool = False, **options: bool) -> dict[str, Any]:
        """Have the kernel run a magic, and show its outputs. The options are fields of its MagicCall."""
        scope = scope or {}
        if not options.get("shown") and cell.startswith("%%sql"):
            require("pyarrow", "%sql")
        frames = {word: "" for word in set(re.findall(r"\w+", cell)) if is_frame(scope.get(word))}
        magic = {"cell": cell, "literals": self.literals(cell, scope), "frames": frames, **options}
        while True:
            answer = call({"op": "magic", "magic": magic})
            for output in [] if quiet else answer["value"]["outputs"] or []:
                display(output["Data"], metadata=output["Metadata"], raw=True)
            if not answer["value"]["needs"]:
                return answer
            require("pyarrow", "Reading a frame")
            from scaup_frames import storable_batches

            lent = {name: storable_batches(without_result(scope[name])) for name in answer["value"]["needs"]}
            frames.update({name: call({"op": "lend"}, batches)["value"] for name, batches in lent.items()})

    def literals(self, cell: str, scope: Scope) -> dict[str, str]:
        if self.named_parameters in ("disabled", False):
            return {}
        names = set(re.findall(r"(?<![:\w]):(\w+)", cell))
        if re.search(r"\s(--save|-S)\b", cell):
            self.saved_names |= names
        found = {}
        for name in (names | self.saved_names) & scope.keys():
            # What looks like a parameter may be in a string. One that is not gets the database's error.
            with contextlib.suppress(TypeError, ValueError):
                found[name] = literal(scope[name])
        return found

    def converted(self, result: ResultSet) -> Any:
        if self.autopolars:
            return result.PolarsDataFrame(**self.polars_dataframe_kwargs)
        return result.DataFrame() if self.autopandas else result

    def take_results(self, info: Any) -> None:
        """Before a cell, make variables of what SQL cells have assigned. Rows come only once they are used."""
        variables, hook = self.ipython.user_ns, self.ipython.displayhook
        for name, query in call({"op": "assigned"})["value"].items():
            # IPython leaves _ alone once the user has set it.
            if name != "_" or variables.get("_", hook._) is hook._:
                self.unread[name] = ResultSet(query)
                self.bind(name, self.unread[name])
        self.unread = {name: result for name, result in self.unread.items() if variables.get(name) is result}
        for name in self.unread.keys() & names_read(self.ipython, info.raw_cell) if self.unread else ():
            result = self.unread.pop(name)
            # The error comes again where the cell uses the result.
            with contextlib.suppress(Error, ModuleNotFoundError):
                result.arrow()
                self.bind(name, self.converted(result))

    def bind(self, name: str, value: Any) -> None:
        # IPython must take _ for its own, or it would never set it again.
        self.ipython.push({name: value}, interactive=name != "_")
        if name == "_":
            self.ipython.displayhook._ = value

    def forget_unread_last(self, _: object) -> None:
        """Keep IPython from passing an unread _ on to __, where it would later read another result."""
        if "_" in self.unread and self.ipython.user_ns.get("_") is not self.unread["_"]:
            self.unread.pop("_")._source = Error("This result is no longer held. Assign it with name = %sql QUERY.")


class MarkOutput(ast.NodeTransformer):
    """Renames a %sql that is a cell's last statement, so that it fetches no more rows than it shows."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        last = node.body[-1] if node.body else None
        if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call) and last.value.args:
            magic, name = last.value.func, last.value.args[0]
            is_magic = isinstance(magic, ast.Attribute) and magic.attr in ("run_line_magic", "run_cell_magic")
            if is_magic and isinstance(name, ast.Constant) and name.value == "sql":
                name.value = SHOWN
        return node


def names_read(shell: Any, cell: str) -> set[str]:
    """The variables that a cell reads. A _ that it also sets is a throwaway."""
    try:
        names = [node for node in ast.walk(ast.parse(shell.transform_cell(cell))) if isinstance(node, ast.Name)]
    except SyntaxError:
        return set()
    assigned = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    return {name.id for name in names if isinstance(name.ctx, ast.Load)} - (assigned & {"_"})


def render(text: str, scope: Scope) -> str:
    """Fill in a template from Python's variables, and then the notebook's."""
    if "{{" not in text and "{%" not in text:
        return text
    require("jinja2", "{{name}} in %sql")
    import jinja2
    from jinja2 import meta

    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    try:
        known = ChainMap(dict(scope), scaup_data.variables)
        names = meta.find_undeclared_variables(environment.parse(text))
        return environment.from_string(text).render({name: known[name] for name in names if name in known})
    except jinja2.TemplateError as error:
        raise Error(f"In the template of %sql: {error}.") from None


def is_frame(value: Any) -> bool:
    if isinstance(value, (ResultSet, type)):
        return isinstance(value, ResultSet)
    library = type(value).__module__.partition(".")[0]
    frames = ("DataFrame", "LazyFrame", "Series", "Table", "RecordBatch")
    return library in ("pandas", "polars", "pyarrow") and type(value).__name__ in frames


def without_result(frame: Any) -> Any:
    return frame.arrow() if isinstance(frame, ResultSet) else frame


def url_of(value: Any) -> str | None:
    """The URL of a SQLAlchemy engine, or of a DuckDB connection with nothing in it."""
    kind = type(value).__name__
    if kind == "Engine" and hasattr(value, "url"):
        return str(value.url.render_as_string(hide_password=False))
    if kind == "DuckDBPyConnection":
        if (
            value.execute("SELECT 1 FROM duckdb_databases() WHERE path IS NOT NULL").fetchall()
            or value.execute("SHOW ALL TABLES").fetchall()
        ):
            raise UsageError("%sql cannot share this connection. Close it, and write %sql duckdb:///FILE.")
        return "duckdb://"
    if kind.lower().endswith("connection") and hasattr(value, "cursor"):
        raise UsageError("%sql cannot share an open connection. Give it the URL, or a SQLAlchemy engine.")
    return None


def plot_parser() -> Any:
    parser = MagicArgumentParser("%sqlplot")
    parser.add_argument("kind", choices=["histogram", "hist", "boxplot", "box", "bar", "pie"])
    parser.add_argument("-t", "--table", required=True)
    parser.add_argument("-c", "--column", nargs="+", required=True)
    parser.add_argument("-s", "--schema")
    parser.add_argument("-w", "--with", action="append")
    parser.add_argument("-b", "--bins", type=int, default=50)
    parser.add_argument("-B", "--breaks", type=float, nargs="+")
    parser.add_argument("-W", "--binwidth", type=float)
    parser.add_argument("-o", "--orient", choices=["v", "h"], default="v")
    parser.add_argument("-S", "--show-numbers", action="store_true")
    return parser


def persist_parser() -> Any:
    parser = MagicArgumentParser("%sql")
    parser.add_argument("frame")
    for flags in ["-p", "--persist"], ["-P", "--persist-replace"], ["--append"], ["-n", "--no-index"]:
        parser.add_argument(*flags, action="store_true")
    return parser


def install(shell: Any) -> None:
    magics = SqlMagic(shell)
    shell.register_magics(magics)
    shell.ast_transformers.append(MarkOutput())
    shell.events.register("pre_run_cell", magics.take_results)
    shell.events.register("post_run_cell", magics.forget_unread_last)
