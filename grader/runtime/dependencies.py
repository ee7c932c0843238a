"""Which top-level names each of a program's names is built from.

It goes by the names in the code, so it can be wrong both ways. It only ever suggests an earlier
mistake to look at, and takes no mark.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from .cells import Cell
from .definitions import FUTURES
from .parsing import Broken
from .statements import Statement, statements

Graph = Mapping[str, set[str]]


def built_from(cells: Iterable[Cell], names: Sequence[str]) -> dict[str, list[str]]:
    """For each of the names, the others that it uses, directly or not."""
    uses = graph(statement for cell in cells for statement in statements(cell))
    return {name: sorted(reach(uses, [name]).intersection(names) - {name}) for name in names}


def graph(found: Iterable[Statement]) -> Graph:
    uses: dict[str, set[str]] = defaultdict(set)
    for statement in found:
        if statement.code(FUTURES):
            for name in stored(statement):
                uses[name] |= statement.mentions
    return uses


def reach(uses: Graph, start: Iterable[str], stop: Collection[str] = ()) -> set[str]:
    """The names in `start` and all that they are built from, without looking inside `stop`."""
    reached, pending = set(), list(start)
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending.extend(() if name in stop else uses.get(name, ()))
    return reached


def stored(statement: Statement) -> set[str]:
    """The names that it sets, inside its loops and branches too."""
    if statement.binds or isinstance(statement.node, Broken):
        return set(statement.binds)
    return {
        node.id if isinstance(node, ast.Name) else node.name
        for node in ast.walk(statement.node)
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    }


def points_to(earlier: Sequence[str]) -> str:
    """The hint for an answer that is built from these failing ones, the earliest first."""
    return f"This builds on `{earlier[0]}`, which is not right yet. Mend that first."
