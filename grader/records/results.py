"""What grading found, and where each student stands once people have had their say."""

from datetime import datetime, timezone
from typing import Literal, NamedTuple

from msgspec import Struct, field

from grader.records.work import Student

Verdict = Literal[
    "correct",
    "wrong on an edge case",
    "nearly right",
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
    "missing",  # on the roster, but handed in nothing
    "grader fault",
]


class Shown(Struct, frozen=True, omit_defaults=True):
    """A value, ready for a person to read."""

    text: str  # shortened if long
    table: tuple[tuple[str, ...], ...] = ()  # the same value as rows, if it is one; header first
    marked: tuple[int, int] | None = None  # the row and column of the first cell that differs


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
    answer: str = ""  # what a person marks, as typed: Markdown, or code
    answer_is_code: bool = False
    output: str = ""  # what that code gave
    figures: tuple[bytes, ...] = ()  # what it drew, as PNG
    flag: str = ""  # what the instructor should look at
    edge: str = ""  # the edge case that failed, where only edge cases did
    error: str = ""  # the class of the exception, where the verdict is "raised an error"
    hidden_test: int | None = None  # the position of the imported test that failed, for staff


class Result(Struct, frozen=True, omit_defaults=True):
    """One submission, graded. It has no marks if it was unreadable or the grader failed."""

    marks: tuple[Mark, ...] = ()
    file: str = ""
    unused: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # code that failed or was set aside, and why
    flags: tuple[str, ...] = ()
    unreadable: str | None = None
    fault: str | None = None
    doubts: tuple[str, ...] = ()  # flags on how the work came in, which a regrade leaves alone
    before_fault: tuple[Mark, ...] = ()  # the work's last marks, which decisions refer to
    engine: str = ""  # identifies the grading code that gave the marks


DAMAGED = Result(fault="this row of the gradebook is damaged")  # so the next run grades it again


class Record(NamedTuple):
    """A student's latest work, as the gradebook holds it."""

    student: Student
    work_hash: str
    result: Result


class LineComment(Struct, frozen=True):
    file: str
    cell: int | None  # None in a script
    line: int  # from 1
    code: str  # the line as it was then
    text: str
    author: str


Change = Literal[
    "regrade",
    "override",
    "written",  # a mark for an answer that only a person can judge
    "group",  # credit for answers that behave alike
    "taken out",
    "put back",
    "item",
    "comment",
    "dismissed",
    "dropped",
    "restored",
    "extension",
    "submitted",  # a time, or a number of days late, that staff supplied
    "slip days",
]


class HistoryEntry(Struct, frozen=True, omit_defaults=True):
    """A decision, or a score that a regrade moved. The latest on each subject is in force."""

    kind: Change
    student: str  # "" for a whole group, or a rubric item
    question: str = ""  # "" for the total
    before: float | None = None
    after: float | None = None  # None lifts the decision
    reason: str = ""
    basis: str = ""  # the hash of the work that was judged
    time: datetime = field(default_factory=lambda: datetime.now(timezone.utc))
    author: str = ""
    key: str = ""  # which behaviour, rubric item, line or flag
    points: float = 0  # what the question was worth then; `after` scales with it
    items: tuple[str, ...] = ()  # the rubric items whose points are added to `after`
    when: datetime | None = None  # the due time of an extension, or the time of submitting
    comment: LineComment | None = None


class Item(Struct, frozen=True):
    """A reusable remark on one question, with the points that it adds or takes off."""

    id: str
    text: str
    points: float


class Decision(Struct, frozen=True):
    """A score that a person set, in the question's present points."""

    kind: Change
    score: float
    comment: str
    author: str
    time: datetime
    items: tuple[Item, ...] = ()
    start: float = 0  # the score before the items


class Concern(Struct, frozen=True):
    """One reason why a row needs a person."""

    kind: Literal["flag", "unreadable", "missing", "fault", "stale override", "lateness unknown"]
    question: str  # "" for the whole submission
    text: str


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
    concerns: tuple[Concern, ...] = ()  # the same reasons, apart from marks that are awaited
    decisions: dict[str, Decision] = {}  # the scores that staff set: by question, "" for the total
    comments: tuple[LineComment, ...] = ()
    due: datetime | None = None  # under the late policy, with any extension
    apart: tuple[str, ...] = ()  # the questions on which they were taken out of their group
