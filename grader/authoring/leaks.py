"""Looking for secrets that got into a handout by mistake, in a stray copy or an old comment."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from grader.authoring.course import Assignment, Course, read_source, read_sources
from grader.errors import GraderError
from grader.handout.archive import Files, is_autograder
from grader.records import codec
from grader.records.suite import Suite
from grader.runtime.cells import notebook_cells
from grader.runtime.values import show

SHORTEST_SECRET = 20  # characters; shorter text can turn up by chance

_LAYOUT = re.compile(r"""[\s#"']+""")


def refuse_leaks(assignment: Assignment, suite: Suite, files: Files) -> None:
    secrets = {
        bare: description
        for description, text in (*_hints_and_hidden_cases(suite), *_solutions(assignment, suite))
        if len(bare := _without_layout(text)) >= SHORTEST_SECRET
    }
    for name, content in files.items():
        text = _without_layout(_text(name, content))
        found = next((what for secret, what in secrets.items() if secret in text), None)
        if found or is_autograder(content):
            raise GraderError(
                f"Not released: {name} holds {found or 'an earlier export'}. Take that out of "
                f"assignments/{assignment.name}/, and run the command again."
            )


def _hints_and_hidden_cases(suite: Suite) -> Iterator[tuple[str, str]]:
    for question in suite.questions:
        for misconception in question.misconceptions:
            yield f"the hint of the misconception {misconception.name}", misconception.hint
        # Edge cases and random ones are skipped: a docstring may rightly give one as an example.
        for case in question.cases if question.parameters else ():
            if case.source in ("fixed", "large") and case.edge is None:
                arguments = codec.decode_arguments(case.arguments)
                call = show.call(question.name, arguments, whole=True)
                yield f"the hidden case {show.call(question.name, arguments)}", call


def _solutions(assignment: Assignment, suite: Suite) -> Iterator[tuple[str, str]]:
    for solution in read_sources(assignment.solution_files).values():
        lines = solution.split("\n")
        for node in ast.parse(solution).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in suite.answer_names:
                has_docstring = len(node.body) > 1 and ast.get_docstring(node) is not None
                first = node.body[1 if has_docstring else 0]
                body = "".join(lines[first.lineno - 1 : node.end_lineno])
                yield f"the solution of {node.name}", body
    for question in suite.questions:
        if question.written:
            yield f"the model answer to {question.name}", question.written.model_answer
    # A module of the stub may be the same in the solution. Any answers in it were covered above.
    mirrored = {*assignment.solution_files.values()} - {assignment.solution}
    for folder in Course(assignment.course).secrets:
        for path in sorted({*folder.rglob("*.py")} - mirrored):
            yield f"a copy of {path.relative_to(folder.parent)}", read_source(path)


def _text(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        with suppress(ValueError):
            return "".join(cell.source for cell in notebook_cells(content))
    return content.decode(errors="replace")


def _without_layout(text: str) -> str:
    """So that text is found however it is wrapped, indented, quoted or commented out."""
    return _LAYOUT.sub("", text)
