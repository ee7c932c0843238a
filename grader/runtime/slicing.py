"""Which top-level statements the answers depend on.

Running one statement too many costs time; running one too few costs marks. So a statement is left
out only if it neither binds a name that an answer can reach nor touches one that could change.
"""

import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from .statements import Statement

# Using one of these changes the interpreter as a whole.
_AMBIENT = {
    "sys",
    "setrecursionlimit",
    "chdir",
    "seed",
    "getcontext",
    "setcontext",
    "setattr",
    "invalidate_caches",
}
# Dataclasses look these up by name when they read an unevaluated annotation.
_ALWAYS_IMPORTED = {"typing", "dataclasses"}
# These stand for state outside the program's names: the global generators, and files.
_OUTSIDE_STATE = {"random", "open"}
# With one of these, an statement can reach any name at all.
_REFLECTIVE = {"eval", "exec", "globals"}


def needed(
    statements: Sequence[Statement], answers: Iterable[str], own_modules: Collection[str]
) -> tuple[set[int], set[str]]:
    """The indexes of the statements to run, and every name that they can reach."""
    uses: dict[str, set[str]] = defaultdict(set)
    changeable = set(_OUTSIDE_STATE)
    for statement in statements:
        for name in statement.binds:
            uses[name] |= statement.uses
        changeable |= statement.rebinds
        if not statement.inert or not statement.imports.isdisjoint(own_modules):
            changeable |= statement.binds

    def reach(names: Iterable[str]) -> set[str]:
        reached, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending.extend(uses.get(name, ()))
        return reached

    # A script's main block may supply what is missing, but never replaces what an import would see.
    settled = set(vars(builtins)).union(
        *(s.binds for s in statements if not s.is_main_only and not s.placeholder)
    )
    names = reach(answers)
    chosen: set[int] = set()

    def matters(statement: Statement) -> bool:
        if statement.is_main_only and not statement.binds.isdisjoint(settled):
            return False
        if "*" in statement.binds or not statement.binds.isdisjoint(names):
            return True
        if statement.inert:
            return bool(statement.imports & _ALWAYS_IMPORTED)
        touched = reach(statement.uses)
        is_ambient = touched & (_AMBIENT | _REFLECTIVE) and not statement.is_main_only
        return bool(is_ambient or touched & changeable & names)

    while more := {i for i, s in enumerate(statements) if i not in chosen and matters(s)}:
        chosen |= more
        names |= reach(name for index in more for name in statements[index].uses)
    if names & _REFLECTIVE:
        chosen |= {
            index for index, statement in enumerate(statements) if not statement.is_main_only
        }
    return chosen, names
