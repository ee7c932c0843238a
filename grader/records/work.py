"""What intake hands on: who a student is, and what they wrote."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from grader.runtime.cells import Cell

Origin = Literal["canvas", "moodle", "blackboard", "brightspace", "gradescope", "files"]


class Member(Struct, frozen=True, omit_defaults=True):
    """One of the submitters that a download lists for a group."""

    id: str = ""
    name: str = ""
    email: str = ""


class Student(Struct, frozen=True, omit_defaults=True):
    """Whoever owns one row of the gradebook: a person, or a group."""

    id: str  # unique in the class; a group's starts with "group-", so it is never a person's
    origin: Origin = "files"
    name: str = ""
    email: str = ""
    time: datetime | None = None  # naive where the download gives no zone
    late: bool | None = None  # the LMS's own verdict, where it gives one
    group: str | None = None  # the LMS's id of the group
    members: tuple[Member, ...] = ()
    attempt: int = 0  # higher for a later one, where the download numbers them but has no time
    entry: str = ""  # the name of their file or folder in the download


class Work(Struct, frozen=True, omit_defaults=True):
    """The code to grade, or the reason why there is none."""

    file: str = ""  # the graded file, as the student named it
    cells: tuple[Cell, ...] = ()
    beside: dict[str, bytes] = {}  # helper modules and data, by path relative to `file`'s folder
    unused: tuple[str, ...] = ()  # every file that is neither graded nor beside it
    flags: tuple[str, ...] = ()  # what the instructor should look at, such as a tie between files
    unreadable: str | None = None
