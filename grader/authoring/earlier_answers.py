"""The parts of the solution that follow-through may put into a student's process."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from grader.records.suite import Question
from grader.runtime.cells import Cell
from grader.runtime.dependencies import changes, graph, reach
from grader.runtime.statements import Statement, statements


def with_earlier_answers(
    questions: Sequence[Question], solution: Mapping[str, str], stub: Mapping[str, str]
) -> list[Question]:
    """Give each question the right code for every function or class that is asked before it.

    Code that shares a helper with the question's own solution is withheld, since a student could
    find that helper and call it. So is code that uses a name which two modules both define.
    """
    files = {path: statements(Cell(None, source)) for path, source in solution.items()}
    found = _as_one_module(files)
    changed = changes(found)
    uses = graph(changed)
    defined = {name for s in found if s.role == "definition" for name in s.binds}
    given = {_text(s) for source in stub.values() for s in statements(Cell(None, source))}
    written = (s for s in changed if s.role in ("definition", "other") and _text(s) not in given)
    not_given = {name for s in written for name in changed[s]}
    defined_in = {
        (n, p) for p, own in files.items() for s in own if s.role != "import" for n in s.binds
    }
    ambiguous = {name for name, count in Counter(n for n, _ in defined_in).items() if count > 1}

    def source(name: str, secret: set[str]) -> str:
        needed = reach(uses, [name]) | {"*"}
        if needed & (secret | ambiguous):
            return ""
        code = "\n".join(_text(s) for s, names in changed.items() if needed & names)
        return f"from __future__ import annotations\n{code}"  # the types it names are left out

    earlier: list[str] = []
    result = []
    for question in questions:
        subject = question.probe.needs[:1]
        # If the handout gives this answer's code, follow-through would reward an untouched copy.
        is_given = all(_text(s) in given for s in changed if changed[s].intersection(subject))
        others = [name for name in earlier if name not in subject and not (subject and is_given)]
        own = reach(uses, subject, stop=others).difference(others)
        secret = (own & not_given) | set(subject)
        result.append(replace(question, earlier={name: source(name, secret) for name in others}))
        earlier += [name for name in subject if name in defined and name not in earlier]
    return result


def _as_one_module(files: Mapping[str, Sequence[Statement]]) -> list[Statement]:
    """The solution's files as one, since importing a module would find the student's copy."""
    parts = {path: path.removesuffix(".py").removesuffix("/__init__").split("/") for path in files}
    tops = {own[0] for own in parts.values()}
    # A function may be named after its module.
    bound = {name for s in chain(*files.values()) if s.role != "import" for name in s.binds}
    modules = set(chain(*parts.values())) - bound
    unread = dict(files)

    def read(path: str) -> Iterator[Statement]:
        for statement in unread.pop(path, ()):
            node = statement.node
            is_own = getattr(node, "level", 0) or statement.imports & tops
            if not (is_own and isinstance(node, ast.Import | ast.ImportFrom)):
                yield statement
                continue
            words = re.findall(r"\w+", _text(statement))
            yield from chain(*(read(other) for other in files if parts[other][-1] in words))
            # Each module's name now means this one module, so that `layers.relu` finds `relu`.
            lines = [f"{word} = __import__(__name__)" for word in words if word in modules]
            lines += [f"{a.asname} = {a.name.rpartition('.')[2]}" for a in node.names if a.asname]
            yield from statements(Cell(None, "\n".join(lines)))

    return list(read(next(iter(files))))


def _text(statement: Statement) -> str:
    return ast.unparse(statement.node) if isinstance(statement.node, ast.stmt) else ""
