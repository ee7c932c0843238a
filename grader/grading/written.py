"""Answers that a person marks. Whatever may be an attempt reaches that person."""

from typing import Any

from msgspec.structs import replace

from grader.records.results import Mark
from grader.records.suite import Question, Suite
from grader.records.work import Work
from grader.runtime import written
from grader.runtime.calling import MAX_PRINTED
from grader.runtime.diagnosis import NOT_ATTEMPTED
from grader.runtime.values import show
from grader.runtime.values.plain import Raised

MAX_FIGURES = 12

_PNG = b"\x89PNG\r\n\x1a\n"
_ELSEWHERE = "The place for this answer is empty or gone. This text stands elsewhere in the work."
_UNREAD = "the notebook was stored without its text; grade the file or download that holds it again"


def as_typed(suite: Suite, work: Work) -> dict[str, Mark]:
    """A mark for each such question, from the source alone."""
    places = {q.name: q.written.place for q in suite.questions if q.written}
    if not places:
        return {}
    cells = [cell for cell in work.cells if cell.source not in suite.added_cells]
    handout, marks = "\n".join((suite.stub, *suite.handout_prose)), {}
    for question in filter(lambda question: question.written, suite.questions):
        place, name = places[question.name], (*question.probe.needs, question.name)[0]
        part = next((part for part in work.parts if name in part.names), None)
        own, pages = part.cells if part else cells, part if part and suite.notebooks else work
        mark, prose = _awaiting(question), pages.prose or ()
        is_unread = pages.prose is None and any(cell.number for cell in own)
        if is_unread and (place.heading or not any(written.definitions(name, own))):
            mark = replace(mark, flag=_UNREAD)
        elif typed := written.read(name, place, own, prose):
            saved = [png for cell in typed.cells for png in pages.figures.get(cell or 0, ())]
            mark = replace(mark, answer=typed.text, answer_is_code=typed.is_code)
            mark = replace(mark, figures=pictures(saved))
        elif not (suite.notebooks and written.has_place(place, own, prose)) and (
            text := written.elsewhere(name, places.values(), handout, own, prose)
        ):  # otter adds text of its own to a handout, which would pass for an answer
            mark = replace(mark, answer=f"*{_ELSEWHERE}*\n\n{text}")
        else:
            mark = replace(mark, verdict="not attempted", public_passed=False)
            mark = replace(mark, hint=written.BLANK, diagnosis=NOT_ATTEMPTED)
        if len(mark.answer) > written.MAX_ANSWER:
            cut = mark.answer[: written.MAX_ANSWER]
            mark = replace(mark, answer=cut, flag="the written answer was cut short")
        marks[question.name] = mark
    return marks


def of_run(question: Question, value: Any) -> Mark:
    """What the answer's code gave: pictures, text or an error."""
    if figures := pictures(value):
        return replace(_awaiting(question), figures=figures)
    text = value.last_line if type(value) is Raised else value
    text = text if type(text) is str else show.short(text)
    return replace(_awaiting(question), output=text[:MAX_PRINTED])


def together(typed: Mark, run: Mark) -> Mark:
    """Figures that were saved in a notebook stand in where the code drew none for us."""
    return replace(typed, output=run.output, figures=run.figures or typed.figures)


def pictures(value: Any) -> tuple[bytes, ...]:
    items = value[:MAX_FIGURES] if type(value) is list else ()
    return tuple(item for item in items if type(item) is bytes and item.startswith(_PNG))


def _awaiting(question: Question) -> Mark:
    return Mark(question.name, question.digest, "written", 0, question.points, public_passed=True)
