"""Looking for secrets in a handout, where they get by a slip: a stray copy, a forgotten comment."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from grader.authoring.course import Assignment, Course, read_source, sources
from grader.errors import GraderError
from grader.handout.archive import Files, is_sealed
from grader.records import codec
from grader.records.suite import Suite
from grader.runtime.cells import notebook_cells
from grader.runtime.values import show

SHORTEST_SECRET = 20  # characters; less turns up by chance

_LAYOUT = re.compile(r"""[\s#"']+""")


def refuse_leaks(assignment: Assignment, suite: Suite, files: Files) -> None:
    secrets = {
        bare: description
        for description, text in (*_cases(suite), *_solutions(assignment, suite))
        if len(bare := _bare(text)) >= SHORTEST_SECRET
    }
    for name, content in files.items():
        text = _bare(_text(name, content))
        found = next((what for secret, what in secrets.items() if secret in text), None)
        if found or is_sealed(content):
            raise GraderError(
                f"Not released: {name} holds {found or 'an earlier export'}. Take that out of "
                f"assignments/{assignment.name}/, and run the command again."
            )


def _cases(suite: Suite) -> Iterator[tuple[str, str]]:
    for question in suite.questions:
        for misconception in question.misconceptions:
            yield f"the hint of the misconception {misconception.name}", misconception.hint
        # A docstring has to spell out the edges, and a small random case may equal its example.
        for case in question.cases if question.parameters else ():
            if case.source in ("fixed", "large") and case.edge is None:
                arguments = codec.decode_arguments(case.arguments)
                call = show.call(question.name, arguments, whole=True)
                yield f"the hidden case {show.call(question.name, arguments)}", call


def _solutions(assignment: Assignment, suite: Suite) -> Iterator[tuple[str, str]]:
    for solution in sources(assignment.solution_files).values():
        lines = solution.split("\n")
        for node in ast.parse(solution).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in suite.answer_names:
                first = node.body[len(node.body) > 1 and ast.get_docstring(node) is not None]
                body = "".join(lines[first.lineno - 1 : node.end_lineno])
                yield f"the solution of {node.name}", body
    for question in suite.questions:
        if question.written:
            yield f"the model answer to {question.name}", question.written.model_answer
    # A module that is given whole may be the same in both folders. Its answers are sought above.
    mirrored = {*assignment.solution_files.values()} - {assignment.solution}
    for folder in Course(assignment.course).secrets:
        for path in sorted({*folder.rglob("*.py")} - mirrored):
            yield f"a copy of {path.relative_to(folder.parent)}", read_source(path)


def _text(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        with suppress(ValueError):
            return "".join(cell.source for cell in notebook_cells(content))
    return content.decode(errors="replace")


def _bare(text: str) -> str:
    """The same however it is wrapped, indented, quoted or commented out."""
    return _LAYOUT.sub("", text)
