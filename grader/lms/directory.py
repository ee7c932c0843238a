"""Finding a student's row in an LMS's file by id, login, email or name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from grader.errors import UsageError
from grader.lms.gradebook_file import Person
from grader.records.work import Student
from grader.reports.spreadsheet import fold

_SCIENTIFIC = re.compile(r"\d([.,]\d+)?e\+\d+")
_ENTITY = re.compile(r"(?:amp|lt|gt|quot|#0?39);")
_LONG_NUMBER = re.compile(r"\d{12,}")  # which Excel saves as 1.23457E+11


class Match(Struct, frozen=True):
    person: Person
    by_name: bool = False


class Miss(Struct, frozen=True):
    reason: str


class Directory:
    def __init__(self, people: Iterable[Person]) -> None:
        self._by_id: defaultdict[str, set[Person]] = defaultdict(set)
        self._by_handle: defaultdict[str, set[Person]] = defaultdict(set)
        self._by_name: defaultdict[str, set[Person]] = defaultdict(set)
        for person in people:
            self._by_id[_id_key(person.id)].add(person)
            self._by_name[_first_name_first(person.name)].add(person)
            for handle in person.handles:
                self._by_handle[_id_key(handle)].add(person)
        self._damaged = next(filter(_SCIENTIFIC.fullmatch, [*self._by_id, *self._by_handle]), None)

    def find(
        self, *, lms_id: str = "", handles: Iterable[str] = (), name: str = ""
    ) -> Match | Miss:
        """The one row that the ids point to or, if they point to none, the one with that name."""
        rows = self._look_up(self._by_id, lms_id).union(
            *(self._look_up(self._by_handle, handle) for handle in handles)
        )
        by_name = not rows
        if by_name and (key := _first_name_first(name)):
            rows = self._by_name.get(key, set())
        if len(rows) == 1:
            return Match(next(iter(rows)), by_name)
        if not rows:
            return Miss("no row in the file")
        first, second, *_ = sorted(person.row.number for person in rows)
        return Miss(f"rows {first} and {second} both fit this {'name' if by_name else 'id'}")

    def _look_up(self, index: dict[str, set[Person]], text: str) -> set[Person]:
        key = _id_key(text)
        if key not in index and key.isdecimal():
            key = key.lstrip("0")  # as Excel saves it
        if key not in index and self._damaged and _LONG_NUMBER.fullmatch(key):
            raise UsageError(
                f"A spreadsheet has shortened the gradebook file's ids to the likes of "
                f"{self._damaged.upper()}; export it again and use it without saving it."
            )
        return index.get(key, set()) if key else set()


def portable_id(student: Student) -> str:
    """The student's id, unless it is a number that means nothing outside their download."""
    private = student.group is None and student.origin in ("canvas", "moodle", "brightspace")
    return "" if private else id_in_lms(student)


def id_in_lms(student: Student) -> str:
    """The id that the student has in their LMS, which a namesake may have taken in our results."""
    return student.id if student.origin == "files" else student.own_id or student.id


def words(text: str) -> str:
    """`text` without case and punctuation, so that "HW 1" and "hw_1" are the same."""
    return " ".join(re.findall(r"\d+|[^\W\d_]+", _composed(text)))


def letters_and_digits(name: str) -> str:
    """What is left of a name in any download: "R&D_2" is "rd_2" in Canvas, "Ramp;D 2" in Moodle."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", _ENTITY.sub("", fold(name)))))


def _id_key(text: str) -> str:
    """Brightspace puts a # before an id, and pandas puts .0 after one."""
    return re.sub(r"^(\d+)\.0$", r"\1", fold(text).removeprefix("#"))


def _first_name_first(name: str) -> str:
    last, _, first = name.partition(",")
    return _composed(f"{first} {last}")


def _composed(text: str) -> str:
    return fold(unicodedata.normalize("NFKC", text))  # macOS takes file names' accents apart
