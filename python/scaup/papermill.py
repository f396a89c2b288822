"""Teaches papermill to write and read the parameters of a scaup notebook."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator, Mapping
from typing import Any

from papermill.engines import NBClientEngine
from papermill.models import Parameter
from papermill.translators import PythonTranslator, Translator, papermill_translators

# Strings, quoted names and comments are single tokens, so that a semicolon inside one ends nothing.
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\$(\w*)\$.*?\$\1\$|--[^\n]*|/\*.*?\*/|.""", re.DOTALL)
_SET_VARIABLE = re.compile(
    r'SET\s+VARIABLE\s+(?:(\w+)|"((?:[^"]|"")+)")\s*(?:=|TO\b)\s*(.+)', re.IGNORECASE | re.DOTALL
)
_LITERAL_TYPES = {
    r"'([^']|'')*'": "VARCHAR",
    r"[+-]?\d[\d_]*": "INTEGER",
    r"[+-]?\d*\.\d*": "DECIMAL",
    r"true|false": "BOOLEAN",
    r"DATE\s*'[^']*'": "DATE",
}


class SqlTranslator(Translator):
    """Writes each parameter as `SET VARIABLE`."""

    @classmethod
    def translate(cls, val: object) -> str:
        # papermill reads -y and -f as YAML, which has more types than its own translate knows.
        if val is None:
            return "NULL"
        if isinstance(val, int):
            return str(val).lower()
        if isinstance(val, float):
            return f"'{val!r}'::DOUBLE"
        if isinstance(val, datetime.datetime):
            return f"{'TIMESTAMPTZ' if val.tzinfo else 'TIMESTAMP'} '{val.isoformat()}'"
        if isinstance(val, datetime.date):
            return f"DATE '{val.isoformat()}'"
        if isinstance(val, (list, tuple)):
            return "[" + ", ".join(map(cls.translate, val)) + "]"
        if isinstance(val, Mapping):
            fields = ", ".join(f"{cls.translate(str(key))}: {cls.translate(value)}" for key, value in val.items())
            return "{" + fields + "}" if val else "MAP {}"
        return "'" + str(val).replace("'", "''") + "'"

    @classmethod
    def codify(cls, parameters: Mapping[str, object], comment: str = "") -> str:
        # The kernel knows the injected cell by this heading.
        lines = [cls.comment("Parameters, each in the type of its default")]
        lines += [cls.assign(name, cls.translate(value)) for name, value in parameters.items()]
        return "\n".join(lines) + "\n"

    @classmethod
    def comment(cls, cmt_str: str) -> str:
        return f"-- {cmt_str}"

    @classmethod
    def assign(cls, name: str, str_val: str) -> str:
        quoted = name.replace('"', '""')
        return f'SET VARIABLE "{quoted}" = {str_val};'

    @classmethod
    def inspect(cls, parameters_cell: Mapping[str, Any]) -> list[Parameter]:
        """List the parameters for --help-notebook, from `SET VARIABLE` or else from Python assignments."""
        parameters = []
        for sql, remark in _statements(parameters_cell["source"]):
            if match := _SET_VARIABLE.fullmatch(sql):
                name = match[1] or match[2].replace('""', '"')
                parameters.append(Parameter(name, _type_of(match[3]), match[3], remark))
        return parameters or list(PythonTranslator.inspect(parameters_cell))


def _statements(source: str) -> Iterator[tuple[str, str]]:
    """Yield each statement without its comments, and the comment at the end of its line or else above it."""
    sql, remark, ended = "", "", False
    for match in _TOKEN.finditer(source):
        token = match[0]
        if token.startswith("--"):
            remark = token[2:].strip()
            continue
        if ended and token not in " \t\r":
            yield sql.strip(), remark
            sql, remark, ended = "", "", False
        if token == ";":
            ended = True
        else:
            sql += " " if token.startswith("/*") else token
    yield sql.strip(), remark


def _type_of(value: str) -> str:
    matching = (name for pattern, name in _LITERAL_TYPES.items() if re.fullmatch(pattern, value, re.IGNORECASE))
    # papermill prints "None" as an unknown type.
    return next(matching, "None")


# papermill has no entry point for translators. It does import those of engines, so this module poses as one.
Engine = NBClientEngine
papermill_translators.register("scaup", SqlTranslator)
