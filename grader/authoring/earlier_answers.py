"""The parts of the solution that follow-through may put into a student's process."""

import ast
from collections.abc import Sequence

from msgspec.structs import replace

from grader.records.suite import Question
from grader.runtime.cells import Cell
from grader.runtime.dependencies import graph, reach, stored
from grader.runtime.statements import statements


def with_earlier_answers(questions: Sequence[Question], solution: str) -> list[Question]:
    """Give each question the right code for every function or class that is asked before it.

    Code that shares a helper with the question's own solution is withheld, since a student could
    find that helper and call it.
    """
    found = statements(Cell(None, solution))
    uses = graph(found)
    defined = {name for s in found if s.role == "definition" for name in s.binds}
    worked_out = {name for s in found if s.role in ("definition", "other") for name in stored(s)}

    def source(name: str, secret: set[str]) -> str:
        needed = reach(uses, [name]) | {"*"}
        if needed & secret:
            return ""
        nodes = (s.node for s in found if needed & stored(s))
        code = "\n".join(ast.unparse(node) for node in nodes if isinstance(node, ast.stmt))
        return f"from __future__ import annotations\n{code}"  # its type hints' names stay behind

    earlier: list[str] = []
    result = []
    for question in questions:
        subject = question.probe.needs[:1]
        others = [name for name in earlier if name not in subject]
        own = reach(uses, subject, stop=others).difference(others)
        secret = (own & worked_out) | set(subject)
        result.append(replace(question, earlier={name: source(name, secret) for name in others}))
        earlier += [name for name in subject if name in defined and name not in earlier]
    return result
