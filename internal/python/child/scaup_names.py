"""Tells the kernel which globals each cell uses and assigns, so that staleness is followed from cell to cell."""

from __future__ import annotations

import ast
import contextlib
import dis
import warnings
from types import CodeType
from typing import Any

import scaup_data


def used_and_assigned(source: str) -> tuple[set[str], set[str]]:
    """A name is used if the cell reads it before assigning it. An import gives the same again, so it is left out."""
    with warnings.catch_warnings():
        # IPython is about to give them.
        warnings.simplefilter("ignore")
        tree = ast.parse(source)
        code = compile(tree, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    used: set[str] = set()
    assigned: set[str] = set()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            assigned.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            used |= {step.argval} - assigned
        elif isinstance(step.argval, CodeType):
            used |= read_within(step.argval) - assigned
    imported = {(n.asname or n.name).partition(".")[0] for n in ast.walk(tree) if isinstance(n, ast.alias)}
    return used, (assigned - imported) | (changed_in_place(tree) & used)


def read_within(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_NAME", "LOAD_GLOBAL")}
    return names.union(*(read_within(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def changed_in_place(tree: ast.AST) -> set[str]:
    """The frame in frame["x"] = 1."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Subscript, ast.Attribute)) and not isinstance(node.ctx, ast.Load):
            owner = node.value
            while isinstance(owner, (ast.Subscript, ast.Attribute)):
                owner = owner.value
            if isinstance(owner, ast.Name):
                names.add(owner.id)
    return names


class Follower:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.known: set[str] = set()
        self.assigning: set[str] = set()

    def before(self, cell: Any) -> None:
        self.assigning = set()
        # IPython reports a cell that does not compile.
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            used, assigned = used_and_assigned(self.shell.transform_cell(cell.raw_cell))
            self.assigning = assigned - (used - self.known)
            tell("uses", used & self.known)

    def after(self, _: Any) -> None:
        assigned = self.assigning & self.shell.user_ns.keys()
        self.known |= assigned
        tell("assigns", assigned)


def tell(operation: str, names: set[str]) -> None:
    # A cell that Python's own code runs between the notebook's cells has no database.
    with contextlib.suppress(scaup_data.Error):
        if names:
            scaup_data.call({"op": operation, "names": sorted(names)})


def install(shell: Any) -> None:
    follower = Follower(shell)
    shell.events.register("pre_run_cell", follower.before)
    shell.events.register("post_run_cell", follower.after)
