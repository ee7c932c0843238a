"""An assignment's drawn cases: all that grading needs, with no rubric or reference left in it.

Values are held in the codec's encoding, so a suite can be stored and sent as it is.
"""

import math
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from grader.records.imported import ImportedNotebook, ImportedTest
from grader.runtime.cells import Cell
from grader.runtime.probe import Probe
from grader.runtime.values.compare import Tolerance
from grader.runtime.written import Place

Source = Literal["example", "fixed", "random", "large", "shrunk"]


class Case(Struct, frozen=True, array_like=True):
    arguments: bytes
    expected: bytes
    source: Source
    edge: str | None  # the name of the edge that the arguments lie on
    size: int  # the length of the call, written out

    @property
    def public(self) -> bool:
        return self.source == "example"

    @property
    def large(self) -> bool:
        return self.source == "large" and self.edge is None


class Misconception(Struct, frozen=True):
    name: str
    hint: str
    credit: float
    values: bytes  # what it gives on each case


class Written(Struct, frozen=True):
    """What a person needs to mark a question, and where its answer stands in the student's file."""

    prompt: str = ""  # Markdown
    model_answer: str = ""
    figures: tuple[bytes, ...] = ()  # the model answer's, as PNG
    place: Place = Place()


class Question(Struct, frozen=True):
    name: str
    probe: Probe
    title: str = ""
    points: float = 0
    parameters: tuple[str, ...] = ()
    cases: tuple[Case, ...] = ()  # smallest first
    misconceptions: tuple[Misconception, ...] = ()
    tolerance: Tolerance = Tolerance()
    check: str | None = None  # the function that replaces the comparison
    seconds: float = 2
    edge_penalty: float = 0.25
    slip_penalty: float = 0.25
    digest: str = ""  # of all that a mark on this question depends on
    written: Written | None = None  # set where a person marks it
    earlier: dict[str, str] = {}  # right code for each earlier answer; "" where it is withheld
    tests: tuple[ImportedTest, ...] = ()  # an imported question has these in place of cases
    all_or_nothing: bool = False  # else each of those earns its own points
    added: tuple["Question", ...] = ()  # from a rubric beside it; their points are part of its own
    secret_check: str = ""  # the source that defines `check`, unless `Suite.checks` does


class Suite(Struct, frozen=True):
    name: str
    title: str = ""
    seed: int = 0
    questions: tuple[Question, ...] = ()
    packages: tuple[str, ...] = ("numpy",)
    memory_mb: int = 512
    setup_seconds: float = 5
    stub: str = ""
    stub_cells: tuple[Cell, ...] = ()  # the stub's code, cell by cell
    added_cells: tuple[str, ...] = ()  # the set-up and checks that the handout's notebook adds
    handout_prose: tuple[str, ...] = ()  # the Markdown cells of the handout's notebook
    checks: str = ""  # the source of the assignment's checks.py
    data: dict[str, bytes] = {}
    locked: tuple[str, ...] = ()  # modules in `data` that a student's copy does not replace
    notebooks: tuple[ImportedNotebook, ...] = ()  # if it comes from otter or nbgrader
    # The hash of each imported test with the solution's values for it, and any partial credit.
    known_passes: dict[str, float | None] = {}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(question.name for question in self.questions)

    @property
    def answer_names(self) -> tuple[str, ...]:
        """The top-level names that a submission should define."""
        return tuple(dict.fromkeys(name for q in self.questions for name in q.probe.needs[:1]))

    def notebook_of(self, question: str) -> ImportedNotebook | None:
        return next((each for each in self.notebooks if question in each.questions), None)

    @property
    def has_written(self) -> bool:
        return any(question.written for question in self.questions)

    @property
    def locked_files(self) -> dict[str, bytes]:
        """What is always taken from the course: its data, and the modules that it locks."""
        return {
            name: content
            for name, content in self.data.items()
            if name in self.locked or not name.endswith(".py")
        }

    @property
    def points(self) -> float:
        return add_up(question.points for question in self.questions)


def add_up(scores: Iterable[float]) -> float:
    return rounded(math.fsum(scores))


def rounded(score: float) -> float:
    """Without floating-point noise, so that three thirds of a point make 1."""
    return round(score, 9)
