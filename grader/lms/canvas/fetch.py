"""Who handed in what, and when, according to Canvas."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.lms.canvas.api import Attachment, Canvas, CanvasGroup, CanvasSubmission, User
from grader.records.work import Member, Student


class HandIn(Struct, frozen=True):
    student: Student
    attachments: list[Attachment]


def read_class(canvas: Canvas) -> tuple[list[HandIn], dict[Student, bool]]:
    """The work that was handed in, and for each student who is not excused, whether they did."""
    users = {user.id: user for user in canvas.students()}
    submissions = [each for each in canvas.submissions() if each.user_id in users]
    done = [each for each in submissions if each.submitted_at]
    hand_ins = [
        HandIn(_student(owners, users, group), owners[0].attachments)
        for owners, group in _rows(done, canvas.assignment.is_graded_by_group)
    ]
    return hand_ins, {
        _person(users[each.user_id]): bool(each.submitted_at)
        for each in submissions
        if each.submitted_at or not each.excused
    }


def _rows(
    submissions: list[CanvasSubmission], by_group: bool
) -> Iterator[tuple[list[CanvasSubmission], CanvasGroup | None]]:
    """The submissions that share a row of the gradebook, and their group if they are one."""
    groups = defaultdict(list)
    for each in submissions:
        if by_group and each.group and each.group.id:
            groups[each.group].append(each)
        else:
            yield [each], None
    for group, members in groups.items():
        # Someone who changed groups may have other files than the rest, and gets their own row.
        latest = max(members, key=lambda each: each.submitted_at or datetime.min).attachments
        same = [each for each in members if _ids(each.attachments) == _ids(latest)]
        yield same, group
        yield from (([each], None) for each in members if each not in same)


def _ids(attachments: list[Attachment]) -> set[int]:
    return {attachment.id for attachment in attachments}


def _person(user: User) -> Student:
    return Student(str(user.id), "canvas", user.name, user.email or "", handles=user.handles)


def _student(
    owners: list[CanvasSubmission], users: dict[int, User], group: CanvasGroup | None
) -> Student:
    people = [_person(users[each.user_id]) for each in owners]
    owner = people[0]
    if group:
        members = tuple(Member(each.id, each.name, each.email) for each in people)
        owner = Student(
            f"group-{group.id}", "canvas", group.name or "", group=str(group.id), members=members
        )
    return replace(
        owner,
        time=owners[0].submitted_at,
        due=max(filter(None, map(_due, owners)), default=None),
        attempt=max(_ids(owners[0].attachments), default=0),  # as in the zip
    )


def _due(submission: CanvasSubmission) -> datetime | None:
    """If a teacher took the Late label off in Canvas, the work was due when it came."""
    if submission.cached_due_date is None:
        return None
    if submission.submitted_at and submission.late_policy_status in ("none", "extended"):
        return max(submission.cached_due_date, submission.submitted_at)
    return submission.cached_due_date
