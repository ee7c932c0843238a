"""What the first attempt runs: functions and classes, and the imports and constants that they name.

That attempt can only award marks. So leaving out too much here costs time, and never a mark.
"""

import __future__

import builtins
from collections import Counter
from collections.abc import Iterable, Sequence

from .statements import Statement

# Annotations stay unevaluated, so an answer needs no name that only its type hints use.
FUTURES = __future__.annotations.compiler_flag


def definitions(found: Sequence[Statement], answers: Iterable[str]) -> list[Statement]:
    """The statements to run, in order."""
    named = {"*", *answers}
    for statement in found:
        if statement.role == "definition" and statement.code(FUTURES):
            named |= statement.mentions
    wanted = [statement for statement in found if not named.isdisjoint(statement.binds)]
    times_set = Counter(name for statement in wanted for name in statement.binds)

    first, rest = [], []
    for statement in wanted:
        # After `sum = 0`, or `K = 2` and then `K = 3`, the name is no constant.
        is_set_once = all(
            times_set[name] == 1 and name != "*" and not hasattr(builtins, name)
            for name in statement.binds
        )
        if is_set_once and statement.role in ("import", "constant"):
            first.append(statement)  # wherever it stands, since cells get moved around
        elif statement.role in ("import", "definition"):
            rest.append(statement)
    return first + rest
