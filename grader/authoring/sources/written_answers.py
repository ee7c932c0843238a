"""Where a student's notebook has the answer that a person marks.

Editors lose a cell's metadata, so the answer is found by the text around it. It is all that stands
between a line of the instructor's prose above and one below. Code would be no safe boundary:
students edit it, and may write the same line in their answer.
"""

from collections.abc import Iterable
from typing import NamedTuple

from grader.authoring.sources.master import Master, MasterCell, MasterQuestion
from grader.records.suite import Written
from grader.runtime.written import place_between, words


class _Line(NamedTuple):
    text: str
    cell: MasterCell

    @property
    def is_prose(self) -> bool:
        """Whether it has words, and is in a Markdown cell that students leave alone."""
        is_given = self.cell.kind == "markdown" and self.cell.role != "answer"
        return is_given and bool(words(self.text))


def written_answer(question: MasterQuestion, master: Master) -> Written:
    numbers = question.answer or [question.cell + 1, question.cell]
    first, last = numbers[0], numbers[-1]
    lines = [
        _Line(text, cell)
        for cell in master.cells
        if cell.handout is not None
        for text in cell.handout.split("\n")
    ]
    above = [line for line in lines if line.cell.number < first]
    start = _start(above)
    end = sum(line.cell.number <= last for line in lines)
    answer = [cell for cell in master.cells if first <= cell.number <= last]
    # A line that may also stand in the answer would end it too early.
    own = [line.text for line in lines[start:end]]
    own += [text for cell in answer for text in cell.solution.split("\n")]
    taken = set(map(words, own))
    below = [i for i in range(end, len(lines)) if lines[i].is_prose]
    endings = [i for i in below if words(lines[i].text) not in taken]
    place = place_between(
        f"{master.file}\n{_text(lines[:start])}",
        _text(lines[start : min(endings, default=len(lines))]),
        _text(lines[i] for i in endings),
        ends_in_prose=True,
    )
    prompt = next((line.cell.handout for line in reversed(above) if line.is_prose), "")
    model = (f"```python\n{c.solution}\n```" if c.kind == "code" else c.solution for c in answer)
    return Written(prompt or "", "\n\n".join(model), place=place)


def _start(above: list[_Line]) -> int:
    """The index after the last line of prose that cannot be taken for an earlier line.

    Only if there is no such prose does a line of the instructor's code serve instead.
    """
    found = [words(line.text) for line in above]
    given = [i for i, line in enumerate(above) if found[i] and line.cell.role != "answer"]
    for index in sorted(given, key=lambda i: (above[i].is_prose, i), reverse=True):
        if not any(earlier.startswith(found[index]) for earlier in found[:index]):
            return index + 1
    return 0


def _text(lines: Iterable[_Line]) -> str:
    return "\n".join(line.text for line in lines)
