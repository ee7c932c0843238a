"""The part of Canvas's API that concerns one assignment. Fields have Canvas's own names."""

import re
from datetime import datetime
from typing import Any, TypeVar

from canvasapi.paginated_list import PaginatedList
from canvasapi.util import combine_kwargs
from msgspec import Struct, ValidationError, convert

from grader.errors import GraderError, UsageError
from grader.lms.canvas.http import CanvasRequester, Refused, explained

T = TypeVar("T")

_ADDRESS = re.compile(
    r"(?P<origin>https?://[^/?#@\\\s]+)/courses/(?P<course>[\d~]+)/"
    r"(?:assignments/|gradebook/speed_grader\?assignment_id=)(?P<assignment>[\d~]+)(?:[/?#&].*)?",
    re.IGNORECASE,
)


class CanvasAssignment(Struct):
    name: str
    grading_type: str
    points_possible: float | None = None
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = None
    anonymize_students: bool = False
    moderated_grading: bool = False
    grades_published: bool = True

    @property
    def is_graded_by_group(self) -> bool:
        return self.group_category_id is not None and not self.grade_group_students_individually


class User(Struct):
    id: int
    name: str
    email: str | None = None
    login_id: str | None = None
    sis_user_id: str | None = None

    @property
    def handles(self) -> tuple[str, ...]:
        """Canvas leaves out those that the token may not see."""
        return tuple(filter(None, (self.login_id, self.sis_user_id, self.email)))


class CanvasGroup(Struct, frozen=True):
    id: int | None = None
    name: str | None = None
    group_category_id: int | None = None


class Attachment(Struct):
    id: int
    display_name: str
    url: str | None = None
    size: int | None = None


class Comment(Struct):
    id: int
    author_id: int | None = None
    attachments: list[Attachment] = []


class CanvasSubmission(Struct):
    """Canvas keeps one for each student who was assigned the work, even if they did none."""

    user_id: int
    attempt: int | None = None
    submitted_at: datetime | None = None
    cached_due_date: datetime | None = None  # this student's own, with any extension
    attachments: list[Attachment] = []
    group: CanvasGroup | None = None
    entered_score: float | None = None  # before Canvas's late policy
    points_deducted: float | None = None  # by Canvas's late policy
    grader_id: int | None = None
    excused: bool | None = None
    late: bool = False
    seconds_late: float = 0  # up to now, where nothing was handed in
    late_policy_status: str | None = None  # set by hand; a new attempt clears it
    submission_comments: list[Comment] = []


class Canvas:
    def __init__(self, address: str) -> None:
        if not (found := _ADDRESS.fullmatch(address.strip())):
            raise UsageError(
                "That is not the address of a Canvas assignment; copy it from the browser, "
                "like https://canvas.example.edu/courses/12/assignments/345."
            )
        origin = found["origin"].lower()
        self._course = f"courses/{found['course']}"
        self._assignment = f"{self._course}/assignments/{found['assignment']}"
        self._requester = CanvasRequester(origin)
        self.address = f"{origin}/{self._assignment}"
        with explained("show the assignment"):
            self.assignment = self._ask(CanvasAssignment, "GET", self._assignment)
        if self.assignment.anonymize_students:
            raise UsageError(
                f"{self.assignment.name} is graded anonymously in Canvas, and its API would name "
                "the students; turn that off, or grade the downloaded zip."
            )

    def students(self) -> list[User]:
        """The roster, which leaves out Canvas's test student."""
        with explained("list the students"):
            return self._list(User, f"{self._course}/users", enrollment_type=["student"])

    def submissions(self) -> list[CanvasSubmission]:
        with explained("list the submissions"):
            path = f"{self._assignment}/submissions"
            return self._list(CanvasSubmission, path, include=["group", "submission_comments"])

    def submission(self, user: int) -> CanvasSubmission:
        with explained(f"show the submission of {user}"):
            path = f"{self._assignment}/submissions/{user}"
            return self._ask(CanvasSubmission, "GET", path, include=["submission_comments"])

    def groups(self) -> list[list[User]]:
        """Who is in each of the assignment's groups today."""
        with explained("list the groups"):
            return [
                self._list(User, f"groups/{group.id}/users")
                for group in self._list(CanvasGroup, f"{self._course}/groups")
                if group.group_category_id == self.assignment.group_category_id
            ]

    def download(self, attachment: Attachment) -> bytes:
        if not attachment.url:
            raise Refused(f"Canvas has locked {attachment.display_name}.")
        with explained(f"send {attachment.display_name}"):
            content: bytes = self._requester.request("GET", _url=attachment.url).content
        if attachment.size is not None and len(content) != attachment.size:  # a login page, say
            raise GraderError(
                f"Canvas sent {len(content):,} bytes for {attachment.display_name}, which has "
                f"{attachment.size:,}; run the same command again to continue."
            )
        return content

    def upload(self, user: int, name: str, page: bytes) -> int:
        """Store a page for a comment to attach, and return its id.

        canvasapi's uploader leaves out the last step, which Canvas's documentation asks for.
        """
        with explained(f"take the feedback of {user}"):
            path = f"{self._assignment}/submissions/{user}/comments/files"
            slot = self._ask(_UploadSlot, "POST", path, name=name, size=len(page))
            fields = {**slot.upload_params, "file": (name, page, "text/html")}
            reply = self._requester.request("POST", _url=slot.upload_url, _kwargs=[*fields.items()])
            if location := reply.headers.get("Location"):  # after a 201; a redirect was followed
                reply = self._requester.request("GET", _url=location)
            return convert(reply.json(), Attachment).id

    def update(self, user: int, **changes: object) -> CanvasSubmission:
        with explained(f"take the grade of {user}"):
            path = f"{self._assignment}/submissions/{user}"
            return self._ask(CanvasSubmission, "PUT", path, **changes)

    def _ask(self, kind: type[T], method: str, path: str, **arguments: object) -> T:
        reply = self._requester.request(method, path, _kwargs=combine_kwargs(**arguments))
        return convert(reply.json(), kind)

    def _list(self, kind: type[T], path: str, **arguments: object) -> list[T]:
        def read(_: object, item: object) -> T:
            return convert(item, kind)

        query = combine_kwargs(**arguments)
        try:
            return list(PaginatedList(read, self._requester, "GET", path, _kwargs=query))
        except TypeError:  # the reply was `null`
            raise ValidationError from None
        except AttributeError:  # canvasapi raises this if the next page is not under our address
            raise GraderError(
                "Canvas put the next page on another host, which does not get the token; "
                "use the address by which Canvas calls itself."
            ) from None


class _UploadSlot(Struct):
    upload_url: str
    upload_params: dict[str, Any] = {}
