"""Answers that a person marks. Anything that may be an attempt is passed on, not scored zero."""

from typing import Any

from msgspec.structs import replace

from grader.grading.feedback import absent
from grader.records.results import Mark
from grader.records.suite import Question, Suite
from grader.records.work import Work
from grader.runtime import written
from grader.runtime.calling import MAX_PRINTED
from grader.runtime.diagnosis import NOT_ATTEMPTED, Diagnosis
from grader.runtime.values import show
from grader.runtime.values.plain import Raised

MAX_FIGURES = 12

_PNG = b"\x89PNG\r\n\x1a\n"
_ELSEWHERE = "The place for this answer is empty or gone. This text stands elsewhere in the work."
_UNREAD = "the notebook was stored without its text; grade the file or download that holds it again"


def as_typed(suite: Suite, work: Work) -> dict[str, Mark]:
    """A mark for each written question, from the source alone."""
    places = {q.name: q.written.place for q in suite.questions if q.written}
    if not places:
        return {}
    cells = [cell for cell in work.cells if cell.source not in suite.added_cells]
    handout = "\n".join((suite.stub, *suite.handout_prose))

    def mark_for(question: Question) -> Mark:
        place, name = places[question.name], (*question.probe.needs, question.name)[0]
        part = next((part for part in work.parts if name in part.names), None)
        code = part.cells if part else cells
        document = part if part and suite.notebooks else work
        prose = document.prose or ()
        is_stored_without_prose = document.prose is None and any(cell.number for cell in code)
        if is_stored_without_prose and (place.heading or not any(written.definitions(name, code))):
            return _awaiting(question, flag=_UNREAD)
        if typed := written.read(name, place, code, prose):
            saved = [png for cell in typed.cells for png in document.figures.get(cell or 0, ())]
            return _awaiting(
                question, typed.text, answer_is_code=typed.is_code, figures=pictures(saved)
            )
        # Otter adds text of its own to a handout, which would pass for a misplaced answer.
        may_be_elsewhere = not (suite.notebooks and written.has_place(place, code, prose))
        if may_be_elsewhere and (
            text := written.elsewhere(name, places.values(), handout, code, prose)
        ):
            return _awaiting(question, f"*{_ELSEWHERE}*\n\n{text}")
        return absent(question, Diagnosis(NOT_ATTEMPTED, hint=written.BLANK))

    return {question.name: mark_for(question) for question in suite.questions if question.written}


def of_run(question: Question, value: Any) -> Mark:
    """What the answer's code gave: pictures, text or an error."""
    if figures := pictures(value):
        return _awaiting(question, figures=figures)
    text = value.last_line if type(value) is Raised else value
    text = text if type(text) is str else show.short(text)
    return _awaiting(question, output=text[:MAX_PRINTED])


def together(typed: Mark, run: Mark) -> Mark:
    """The answer with its output. If our run drew no figure, those saved in the notebook stay."""
    return replace(typed, output=run.output, figures=run.figures or typed.figures)


def pictures(value: Any) -> tuple[bytes, ...]:
    items = value[:MAX_FIGURES] if type(value) is list else ()
    return tuple(item for item in items if type(item) is bytes and item.startswith(_PNG))


def _awaiting(question: Question, answer: str = "", **details: Any) -> Mark:
    """A mark that waits for a person's score."""
    if len(answer) > written.MAX_ANSWER:
        details["flag"] = "the written answer was cut short"
    details |= {"answer": answer[: written.MAX_ANSWER], "public_passed": True}
    return Mark(question.name, question.digest, "written", 0, question.points, **details)
