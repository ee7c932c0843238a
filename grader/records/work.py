"""What intake hands on: who a student is, and what they wrote."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.runtime.cells import Cell

Origin = Literal["canvas", "moodle", "blackboard", "brightspace", "gradescope", "files"]


class Member(Struct, frozen=True, omit_defaults=True):
    """One of the submitters that a download lists for a group."""

    id: str = ""
    name: str = ""
    email: str = ""


class Student(Struct, frozen=True, omit_defaults=True):
    """Whoever owns one row of the gradebook: a person, or a group."""

    id: str  # unique in the class
    origin: Origin = "files"
    name: str = ""
    email: str = ""
    time: datetime | None = None  # naive where the download gives no zone
    late: bool | None = None  # the LMS's own verdict, where it gives one
    group: str | None = None  # the LMS's id of the group
    members: tuple[Member, ...] = ()
    attempt: int = 0  # higher for a later one, where the download numbers them but has no time
    entry: str = ""  # the name of their file or folder in the download
    due: datetime | None = None  # the LMS's own due time for them
    source: str = ""  # of work that nobody vouches for: the path of the class's folder or zip
    own_id: str = ""  # the id in the download, where `id` was changed to tell namesakes apart
    handles: tuple[str, ...] = ()  # other ids that they are known by, such as a roster's logins


class Part(Struct, frozen=True):
    """A further script or notebook, which answers questions that the main one does not."""

    file: str
    cells: tuple[Cell, ...]
    names: tuple[str, ...]  # the answers to take from it
    prose: tuple[Cell, ...] | None = None  # as in Work, for a notebook of nbgrader's
    figures: dict[int, tuple[bytes, ...]] = {}


class Work(Struct, frozen=True, omit_defaults=True):
    """The code to grade, or the reason why there is none."""

    file: str = ""  # the main script or notebook, by its path in the project
    cells: tuple[Cell, ...] = ()
    files: dict[str, bytes] = {}  # the rest of the project, by path from its top folder
    unused: tuple[str, ...] = ()  # every file that is neither graded nor in `files`
    flags: tuple[str, ...] = ()  # what the instructor should look at, such as a tie between files
    unreadable: str | None = None
    parts: tuple[Part, ...] = ()
    prose: tuple[Cell, ...] | None = None  # the notebook's Markdown and raw cells, if read
    figures: dict[int, tuple[bytes, ...]] = {}  # and its saved PNG pictures, by cell number

    def without_prose(self) -> "Work":
        parts = tuple(replace(part, prose=None, figures={}) for part in self.parts)
        return replace(self, parts=parts, prose=None, figures={})
