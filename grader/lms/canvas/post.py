"""Posting grades and feedback: what differs from Canvas, and what must be left as it is there."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta, timezone

from msgspec import Struct

from grader.errors import UsageError
from grader.gradebook.final_grades import is_missing
from grader.lms.canvas.api import Canvas, CanvasSubmission
from grader.lms.canvas.http import Refused
from grader.lms.directory import id_in_lms
from grader.lms.scores import NoScore, label, score_out_of, that_count
from grader.records.folders import content_hash
from grader.records.results import FinalGrade
from grader.records.work import Student
from grader.reports.spreadsheet import number

# For each Canvas user, the scores that we posted, and so may replace without --overwrite.
Replaceable = dict[int, list[float | None]]

_PAGE_NAME = re.compile(r"feedback-[0-9a-f]{12}")
_COMMENT = "Your feedback is in the attached page."


class Update(Struct, frozen=True):
    """What one student should have in Canvas, and what they have."""

    seen: CanvasSubmission
    grade: FinalGrade
    who: str
    score: float
    page: bytes
    stops_late_policy: bool

    @property
    def page_name(self) -> str:
        """It holds a hash of the page, so Canvas itself remembers which feedback was posted."""
        return f"feedback-{content_hash(self.page)[:12]}"

    @property
    def changes_grade(self) -> bool:
        return _score(self.seen) != self.score or self.stops_late_policy

    @property
    def changes_feedback(self) -> bool:
        names = [
            found[0]
            for comment in sorted(self.seen.submission_comments, key=lambda comment: comment.id)
            if comment.author_id != self.seen.user_id
            for attachment in comment.attachments
            if (found := _PAGE_NAME.match(attachment.display_name))
        ]
        return names[-1:] != [self.page_name]

    def __str__(self) -> str:
        before, after = number(_score(self.seen)), number(self.score)
        grade = after if before in ("", after) else f"{before} becomes {after}"
        if not self.changes_grade:
            return f"feedback only, the grade stays {after}"
        return f"{grade}, with feedback" if self.changes_feedback else grade


class Posting:
    """A plan of what to post. Making it only reads from Canvas, and `send` carries it out."""

    def __init__(
        self,
        canvas: Canvas,
        grades: Iterable[FinalGrade],
        pages: Mapping[str, str],  # of feedback, by the id in the results
        replaceable: Replaceable,
        save: Callable[[], None],  # stores `replaceable`
        *,
        has_late_policy: bool,
        overwrite: bool,
    ) -> None:
        self.canvas, self._pages, self._replaceable, self._save = canvas, pages, replaceable, save
        self.has_late_policy, self._overwrite = has_late_policy, overwrite
        self.maximum = _maximum(canvas)
        self._seen = {each.user_id: each for each in canvas.submissions()}
        self._users = {user.id: user for user in canvas.students()}
        groups = canvas.groups() if canvas.assignment.is_graded_by_group else []
        teams = [[user.id for user in group if user.id in self._seen] for group in groups]
        self._team = {user: team for team in teams for user in team}

        self.kept: list[str] = []  # students who have a result but are left alone, and why
        self.only_in_results: list[str] = []
        self._wanted: dict[int, Update] = {}
        results = self._by_user(grades)
        for user, own in results.items():
            try:
                self._wanted[user] = self._update(self._seen[user], that_count(own))
            except NoScore as why:
                self.kept.append(f"{self._who(user)}: {why}")
        self.updates = [each for each in self._wanted.values() if self._suits_team(each)]
        self.only_in_canvas = [self._who(user) for user in self._users if user not in results]

    @property
    def pending(self) -> list[Update]:
        return [each for each in self.updates if each.changes_grade or each.changes_feedback]

    def send(self, advance: Callable[[int], None]) -> list[str]:
        """Post, and return a line for each student whose grade could not be posted after all."""
        # If we are killed midway, Canvas may hold either score, so both are saved first.
        for update in self.updates:
            self._replaceable[update.seen.user_id] = [_score(update.seen), update.score]
        self._save()
        left = []
        try:
            for update in self.updates:
                try:
                    if update.changes_grade or update.changes_feedback:
                        self._send(update)
                    self._replaceable[update.seen.user_id] = [update.score]
                except (NoScore, Refused) as why:
                    left.append(f"{update.who}: {why}")
                advance(1)
        finally:
            self._save()
        return left

    def _by_user(self, grades: Iterable[FinalGrade]) -> dict[int, list[FinalGrade]]:
        users, results = {str(user): user for user in self._seen}, defaultdict(list)
        for grade in grades:
            student = grade.student
            # Only a group from Canvas's API lists its members by Canvas's ids.
            members = [each.id for each in student.members] if student.group else []
            for known_as in members or [id_in_lms(student)]:
                if known_as in users and self._is_canvas_id(student, users[known_as]):
                    results[users[known_as]].append(grade)
                else:
                    self.only_in_results.append(label(student))
        return results

    def _is_canvas_id(self, student: Student, user: int) -> bool:
        """Other work may have a Canvas id from a roster. Its name or a handle must then agree."""
        if student.origin == "canvas":
            return True
        person = self._users.get(user)
        return person is not None and (
            student.name == person.name or not set(student.handles).isdisjoint(person.handles)
        )

    def _update(self, seen: CanvasSubmission, grades: list[FinalGrade]) -> Update:
        if seen.excused:
            raise NoScore("excused in Canvas")
        score, grade = score_out_of(self.maximum, grades), grades[0]
        if not any(_is_of_latest_attempt(each, seen) for each in grades):
            raise NoScore("Canvas has newer work; run `grader grade` again")
        if is_missing(grade.result) and not score and _has_time_left(grade, seen):
            raise NoScore("no zero before their own due time")
        # Canvas deducts nothing from work that is late by 0 seconds, and still labels it Late.
        stops_late_policy = self.has_late_policy and seen.late and seen.seconds_late > 0
        theirs = _score(seen)
        if not self._overwrite:
            if theirs not in (score, *self._replaceable.get(seen.user_id, [None])):
                there = number(theirs) or "no grade"
                raise NoScore(f"someone set {there} in Canvas; --overwrite posts {number(score)}")
            if stops_late_policy and seen.late_policy_status == "late":
                raise NoScore("someone set the days late in Canvas; --overwrite clears them")
        page = self._pages[grade.student.id].encode(errors="replace")
        return Update(seen, grade, self._who(seen.user_id), score, page, stops_late_policy)

    def _suits_team(self, update: Update) -> bool:
        """Canvas gives one member's grade to all who are in the group today, unless excused.

        So a grade is posted only if all of them are due the same one.
        """
        for user in self._team.get(update.seen.user_id, []):
            theirs = self._wanted.get(user)
            if not self._seen[user].excused and (theirs is None or theirs.score != update.score):
                why = f"Canvas would give the same grade to {self._who(user)}, in the same group"
                self.kept.append(f"{update.who}: {why}")
                return False
        return True

    def _send(self, update: Update) -> None:
        user = update.seen.user_id
        changes: dict[str, object] = {}
        if update.changes_feedback:
            file = self.canvas.upload(user, f"{update.page_name}.html", update.page)
            attempt = {"attempt": update.seen.attempt} if update.seen.attempt else {}
            changes["comment"] = {"text_comment": _COMMENT, "file_ids": [file], **attempt}
        if update.changes_grade:
            self._require_no_change_since_preview(update)
            grade = {"posted_grade": number(update.score)}
            if update.stops_late_policy:
                grade |= {"late_policy_status": "late", "seconds_late_override": "0"}
            changes |= {"submission": grade, "prefer_points_over_scheme": True}
        now = self.canvas.update(user, **changes)
        if _score(now) != update.score or (self.has_late_policy and now.points_deducted):
            raise NoScore(f"Canvas did not keep {number(update.score)} as it was sent; look there")

    def _require_no_change_since_preview(self, update: Update) -> None:
        for user in self._team.get(update.seen.user_id, [update.seen.user_id]):
            then, now = self._seen[user], self.canvas.submission(user)
            is_same = (
                bool(now.excused) == bool(then.excused) and now.submitted_at == then.submitted_at
            )
            if not is_same or _score(now) not in (_score(then), update.score):
                raise NoScore(f"{self._who(user)} changed in Canvas just now; post again")

    def _who(self, user: int) -> str:
        return f"{self._users[user].name} ({user})" if user in self._users else str(user)


def _maximum(canvas: Canvas) -> float:
    assignment = canvas.assignment
    if assignment.grading_type in ("pass_fail", "not_graded") or not assignment.points_possible:
        raise UsageError(f"{assignment.name} takes no points in Canvas; give it some there.")
    if assignment.moderated_grading and not assignment.grades_published:
        raise UsageError(
            f"{assignment.name} is being moderated in Canvas; release its grades first."
        )
    return assignment.points_possible


def _score(submission: CanvasSubmission) -> float | None:
    """The score that a person or tool gave. Canvas's own score for missing work has no grader."""
    if submission.entered_score is None or submission.grader_id is None:
        return None
    return round(submission.entered_score, 6)  # Canvas works it out as a sum of two floats


def _has_time_left(grade: FinalGrade, seen: CanvasSubmission) -> bool:
    """Whether their due time in Canvas, or the one that we gave them, is still to come."""
    now = datetime.now(timezone.utc)
    if seen.cached_due_date:
        if not seen.seconds_late:
            return True
        now = seen.cached_due_date + timedelta(seconds=seen.seconds_late)
    return grade.due is not None and now < grade.due


def _is_of_latest_attempt(grade: FinalGrade, seen: CanvasSubmission) -> bool:
    student = grade.student
    if seen.submitted_at is None:
        return True
    if is_missing(grade.result):
        return False
    if student.time and student.time.tzinfo:
        return student.time >= seen.submitted_at
    # Canvas's zip gives no times, but its serial numbers are the attachments' ids.
    return all(each.id <= student.attempt for each in seen.attachments)
