"""JupySQL's plots in a Python cell. They are drawn with matplotlib, since their callers go on to change the axes."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from scaup_data import require

if TYPE_CHECKING:
    from argparse import Namespace

    from scaup_results import ResultSet

__tracebackhide__ = True


def current_axes() -> Any:
    require("matplotlib", "A plot in Python")
    from matplotlib import pyplot

    return pyplot.gca()


def number_columns(result: ResultSet) -> list[int]:
    from pyarrow import types

    kinds = result.arrow().schema.types
    found = [i for i, t in enumerate(kinds) if types.is_integer(t) or types.is_floating(t) or types.is_decimal(t)]
    if not found:
        raise ValueError("The result has no column of numbers to draw.")
    return found


def numbers(result: ResultSet, column: int) -> Any:
    return result.arrow().column(column).cast("float64", safe=False).to_numpy()


def labelled(result: ResultSet, separator: str) -> tuple[list[str], str, Any, str]:
    """The labels and their name, and then the values and theirs."""
    at = number_columns(result)[-1]
    others = [i for i in range(len(result.keys)) if i != at]
    labels = [separator.join("NULL" if row[i] is None else str(row[i]) for i in others) for row in result]
    return labels, ", ".join(result.keys[i] for i in others), numbers(result, at), result.keys[at]


def bar(result: ResultSet, separator: str, title: str | None, sideways: bool = False, **options: Any) -> Any:
    labels, label_name, values, value_name = labelled(result, separator)
    axes = current_axes()
    (axes.barh if sideways else axes.bar)(range(len(values)), values, tick_label=labels, **options)
    x, y = (value_name, label_name) if sideways else (label_name, value_name)
    axes.set(xlabel=x, ylabel=y, title=title or "")
    if not sideways:
        axes.tick_params("x", rotation=45)
    return axes


def pie(result: ResultSet, separator: str, title: str | None, **options: Any) -> Any:
    labels, _, values, value_name = labelled(result, separator)
    axes = current_axes()
    axes.pie(values, labels=labels, **options)
    axes.set_title(title or value_name)
    return axes


def lines(result: ResultSet, title: str | None, **options: Any) -> Any:
    columns = number_columns(result)
    over_first = columns != [0]
    x = (
        [float(row[0]) if isinstance(row[0], Decimal) else row[0] for row in result]
        if over_first
        else range(len(result))
    )
    drawn = [i for i in columns if i or not over_first]
    axes = current_axes()
    for i in drawn:
        axes.plot(x, numbers(result, i), **{"label": result.keys[i], **options})
    names = ", ".join(result.keys[i] for i in drawn)
    axes.set(xlabel=result.keys[0] if over_first else "", ylabel=names, title=title or names)
    if len(drawn) > 1:
        axes.legend()
    return axes


def sqlplot(args: Namespace, query: Callable[[str], ResultSet]) -> Any:
    """Draw what a %sqlplot line asks for. Names are taken as JupySQL takes them."""
    table = args.table if args.schema is None else f"{args.schema}.{args.table}"
    if not all(part.isidentifier() for part in table.split(".")) and '"' not in table:
        table = f'"{table}"'
    columns = [name if name.isidentifier() or '"' in name else f'"{name}"' for name in args.column]
    if args.kind in ("bar", "pie"):
        x = columns[0]
        counts = f"SELECT {x}, count(*) AS count FROM {table} GROUP BY {x} ORDER BY {x}"
        result = query(counts if len(columns) == 1 else f"SELECT {x}, {columns[1]} FROM {table}")
        if args.kind == "pie":
            return pie(result, " ", args.table, autopct="%.2f%%" if args.show_numbers else None)
        axes = bar(result, " ", args.table, sideways=args.orient == "h")
        if args.show_numbers:
            axes.bar_label(axes.containers[-1])
        return axes
    result = query(f"SELECT {', '.join(columns)} FROM {table}")
    if len(number_columns(result)) != len(columns):
        raise ValueError(f"A {args.kind} takes columns of numbers. For categories, use %sqlplot bar.")
    return distribution(args, [numbers(result, i) for i in range(len(columns))])


def distribution(args: Namespace, columns: list[Any]) -> Any:
    axes = current_axes()
    import numpy as np

    columns = [values[np.isfinite(values)] for values in columns]
    axes.set_title(f"{', '.join(args.column)} in {args.table}")
    if args.kind.startswith("box"):
        sideways = args.orient == "h"
        axes.boxplot(columns, **({"orientation": "horizontal"} if sideways else {}))
        (axes.set_yticklabels if sideways else axes.set_xticklabels)(args.column)
        return axes
    for name, values in zip(args.column, columns):
        bins = args.breaks or args.bins
        if args.binwidth and len(values):
            bins = np.arange(values.min(), values.max() + args.binwidth, args.binwidth)
        axes.hist(values, bins, label=name, alpha=1 if len(columns) == 1 else 0.5)
    axes.set(xlabel=args.column[0] if len(columns) == 1 else "", ylabel="Count")
    if len(columns) > 1:
        axes.legend()
    return axes
