"""What grading found, and where each student stands once people have had their say."""

from datetime import datetime, timezone
from typing import Literal, NamedTuple

from msgspec import Struct, field

from grader.records.work import Student

Verdict = Literal[
    "correct",
    "wrong on an edge case",
    "wrong",
    "raised an error",
    "timed out",
    "out of memory",
    "crashed",
    "not allowed",
    "not attempted",
    "not found",
    "written",
]

Status = Literal[
    "graded",
    "flagged",  # graded, but the instructor should look
    "incomplete",  # a written answer awaits its mark
    "unreadable",
    "grader fault",
]


class Shown(Struct, frozen=True, omit_defaults=True):
    """A value, ready for a person to read."""

    text: str  # shortened if long
    table: tuple[tuple[str, ...], ...] = ()  # the same value as rows, if it is one; header first


class Failure(Struct, frozen=True, omit_defaults=True):
    """The one failing call that feedback shows."""

    call: str  # shortened if long
    public: bool
    full_call: str = ""  # ready to paste; set only where `call` is shortened
    expected: Shown | None = None  # None where several answers are right
    returned: Shown | None = None  # None where the call did not return
    problem: str = ""  # the first difference, in a sentence
    traceback: str = ""
    printed: str = ""


class Mark(Struct, frozen=True, omit_defaults=True):
    """One student's result on one question."""

    question: str
    digest: str  # of the question as it was graded
    verdict: Verdict
    score: float
    points: float
    public_passed: bool = False
    hint: str = ""
    misconception: str | None = None
    diagnosis: str | None = None  # a stable name for a mistake that needs no authoring
    failure: Failure | None = None
    fingerprint: str = ""  # equal for wrong answers that returned the same on every case
    answer: str = ""  # the text of a written answer
    flag: str = ""  # what the instructor should look at


class Result(Struct, frozen=True, omit_defaults=True):
    """One submission, graded. It has no marks if it was unreadable or the grader failed."""

    marks: tuple[Mark, ...] = ()
    file: str = ""
    unused: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # code that failed or was set aside, and why
    skipped: tuple[str, ...] = ()  # top-level statements that no answer depends on
    flags: tuple[str, ...] = ()
    unreadable: str | None = None
    fault: str | None = None


class Record(NamedTuple):
    """A student's latest work, as the gradebook holds it."""

    student: Student
    work_hash: str
    result: Result


class HistoryEntry(Struct, frozen=True):
    """One change to a score. The latest override or written mark of each score is in force."""

    kind: Literal["regrade", "override", "written", "dropped"]
    student: str
    question: str  # "" for the total
    before: float | None
    after: float | None  # None lifts an override
    reason: str
    basis: str = ""  # what the person judged: the work's hash, or the written answer
    time: datetime = field(default_factory=lambda: datetime.now(timezone.utc))


class FinalGrade(Struct, frozen=True):
    """A student's row: the result, with overrides, written marks and lateness applied."""

    student: Student
    result: Result
    status: Status
    scores: dict[str, float | None]  # by question, in the rubric's order; None is no score
    total: float | None  # None unless every question has a score or the total is overridden
    maximum: float
    penalty: float = 0  # points lost for lateness, already taken off `total`
    remarks: dict[str, str] = {}  # for the student: by question, or "" for the whole submission
    attention: tuple[str, ...] = ()  # for the instructor: why this row needs a human
