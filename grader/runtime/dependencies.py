"""Which top-level names each of a program's names is built from.

It goes by the names in the code, so it can be wrong both ways. It only ever suggests an earlier
mistake to look at, and takes no mark.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from .cells import Cell
from .definitions import FUTURES
from .statements import Statement, bound, statements

Graph = Mapping[str, set[str]]


def built_from(cells: Iterable[Cell], names: Sequence[str]) -> dict[str, list[str]]:
    """For each of the names, the others that it uses, directly or not."""
    found = [statement for cell in cells for statement in statements(cell)]
    functions = {name for s in found if s.role == "definition" for name in s.binds}
    # `helpers.double` is the function `double`, but `table.mean` is not the variable `mean`.
    uses = graph(changes(found), lambda s: s.mentions & (functions | _names_in(s)))
    return {name: sorted(reach(uses, [name]).intersection(names) - {name}) for name in names}


def changes(found: Sequence[Statement]) -> dict[Statement, set[str]]:
    """The names that each statement may set or change, as `x = 1` and `x.append(1)` do."""
    imported = {name for s in found if s.role == "import" for name in s.binds}
    own = {name for s in found for name in stored(s)} - imported
    return {s: stored(s) | (_changed_by(s) & own) for s in found}


def graph(
    changed: Mapping[Statement, set[str]],
    read: Callable[[Statement], set[str]] = lambda statement: statement.mentions,
) -> Graph:
    uses: dict[str, set[str]] = defaultdict(set)
    for statement, names in changed.items():
        mentions = read(statement) if statement.code(FUTURES) else set()
        for name in names:
            uses[name] |= mentions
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
    """The names that it sets, inside its loops and branches or by `global` too."""
    names = set(statement.binds)
    for node in statement.nodes:
        match node:
            case ast.Global():
                names.update(node.names)
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                names.update(() if statement.binds else [name])
    return names


def _changed_by(statement: Statement) -> set[str]:
    names: set[str] = set()
    for node in statement.nodes if statement.role == "other" else ():
        match node:
            case ast.Expr(ast.Call(target)) | ast.Assign([target]) | ast.AugAssign(target):
                names.update(bound(target))
    return names


def _names_in(statement: Statement) -> set[str]:
    """Its variables, and what it imports under another name."""
    return {
        n.id if isinstance(n, ast.Name) else n.name
        for n in statement.nodes
        if isinstance(n, ast.Name | ast.alias)
    }


def points_to(earlier: Sequence[str]) -> str:
    """The hint for an answer that is built from these failing ones, the earliest first."""
    return f"This builds on `{earlier[0]}`, which is not right yet. Fix that first."
