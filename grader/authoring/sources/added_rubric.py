"""The optional rubric beside an imported notebook, which adds cases to some of its questions."""

import ast
import tempfile
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.cache import Draw
from grader.authoring.course import Assignment
from grader.authoring.rubric_errors import RubricError, describe
from grader.authoring.sources.master import Imported, statements_of
from grader.records.suite import Question, Suite, add_up


def with_rubric(suite: Suite, course: Imported, assignment: Assignment, for_verify: bool) -> Draw:
    if not assignment.rubric.is_file():
        return Draw(suite)
    from grader.authoring.sources import rubric  # it imports Hypothesis, which takes a second

    own = _as_own_assignment(suite, course, assignment)
    try:
        drawn = rubric.draw(own, suite.seed, for_verify, usual=suite)
    except (Exception, SystemExit) as error:
        return Draw(suite, (describe(error, own),))
    extra = drawn.suite
    questions = {question.name: question for question in suite.questions}
    for added in extra.questions:
        question = _question_for(added, list(questions.values()), assignment.rubric.name)
        questions[question.name] = replace(question, added=(*question.added, added))
    suite = replace(suite, setup_seconds=extra.setup_seconds, memory_mb=extra.memory_mb)
    packages = tuple(sorted({*suite.packages, *extra.packages}))
    suite = replace(suite, questions=tuple(questions.values()), packages=packages)
    return replace(drawn, suite=suite)


def _question_for(added: Question, questions: list[Question], file: str) -> Question:
    """The notebook's first question that tests the same name. It must have points to spare."""
    subject = (*added.probe.needs, added.name)[0]
    question = next((q for q in questions if subject in q.probe.needs), None)
    if not question or added.written:
        raise RubricError(file, f"no test in the notebook uses {subject}")
    if add_up(each.points for each in (*question.added, added)) > question.points:
        raise RubricError(
            file,
            f"{added.name} is part of {question.name}, which has only {question.points:g} points",
        )
    return question


def _as_own_assignment(suite: Suite, course: Imported, assignment: Assignment) -> Assignment:
    """The notebook as a stub and a solution, in a temporary folder."""
    own = assignment._replace(course=Path(tempfile.mkdtemp()))
    cells = (cell for master in course.masters for cell in master.cells if cell.kind == "code")
    code = [s for cell in cells if cell.role != "test" for s in statements_of(cell.solution)]
    files = {
        own.course / assignment.rubric.name: assignment.rubric.read_bytes(),
        own.solution: "\n".join(map(ast.unparse, code)).encode(),
        own.stub: b"",
        **{own.stub.parent / name: content for name, content in suite.data.items()},
    }
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return own
