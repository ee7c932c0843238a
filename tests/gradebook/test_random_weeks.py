"""Random weeks against a simple model: nothing is lost, and nobody gets another's grade.

The commands, downloads and gradebook are real. A stand-in for the engine reads each submission's
share of the points from its text, which makes a run quick and lets it be killed at a chosen point.
"""

import contextlib
import io
import os
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from msgspec.structs import replace

from grader.authoring.cache import load_suite
from grader.authoring.course import Course
from grader.cli import main
from grader.gradebook.store import Gradebook
from grader.grading.workers import GradedTask
from grader.records.results import Mark, Result
from grader.records.suite import Suite
from tests.gradebook.sums import COURSE, fill_sheet
from tests.support import grades

NAMES = {
    "canvas": "student_{id}_{attempt}_sums.py",
    "moodle": "Student_{id}_assignsubmission_file_sums.py",
}
lmses, versions = st.sampled_from(list(NAMES)), st.integers(0, 3)
shares, picks = st.sampled_from([0, 0.5, 1]), st.integers(0, 11)


def source(version):
    return f"def total(numbers):\n    return {version}\nwhy = 'answer {version % 2}'\n"


def grade_all(job, tasks, *_):
    total, why = job.suite.questions
    for task in tasks:
        version = int(re.search(r"\d", task.work.cells[0].source)[0])
        marks = (
            Mark("total", total.digest, "wrong", total.points * version / 4, total.points),
            Mark("why", why.digest, "written", 0, why.points, answer=f"answer {version % 2}"),
        )
        asked = tuple(mark for mark in marks if mark.question in task.questions)
        yield [GradedTask(task.student, Result(asked), "")]


@dataclass
class ModelRow:
    id: str
    version: int = 0
    download: int = -1  # the newest that was graded
    from_lms: tuple = ()
    override: float | None = None  # decisions are shares of the points
    marks: dict = field(default_factory=dict)  # by answer
    dropped: bool = False


class Week(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()
        self.patch = self.stack.enter_context(pytest.MonkeyPatch.context())
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"
        self.patch.setattr("grader.operations.grade.grade_all", grade_all)
        self.patch.setattr("grader.operations.grade.load_suite", lambda *_: self.suite())
        self.patch.setattr("grader.operations.grade.SAVE_EVERY", 0)
        self.points, self.clock = {"total": 4, "why": 2}, 9000
        self.in_lms = {lms: {"101": (0, 1), "102": (1, 2)} for lms in NAMES}
        self.downloads, self.rows = [], {}

    def teardown(self):
        self.stack.close()

    def suite(self):
        total, _, why = load_suite(Course(COURSE), "sums").questions
        questions = (
            replace(q, points=self.points[q.name], digest=str(self.points[q.name]))
            for q in (total, why)
        )
        return Suite("sums", questions=tuple(questions))

    def run(self, *arguments, statuses=(0,)):
        with contextlib.redirect_stdout(io.StringIO()):
            assert main([str(argument) for argument in arguments]) in statuses

    def grade(self, path, killed_at=None):
        command = ("grade", "sums", path, "--out", self.out, "--course", COURSE)
        if killed_at is not None:
            save, count = Gradebook.save, iter(range(99))

            def dying(*arguments):
                if next(count) >= killed_at:
                    raise KeyboardInterrupt
                save(*arguments)

            with self.patch.context() as patch:
                patch.setattr(Gradebook, "save", dying)
                self.run(*command, statuses=(0, 130))
        self.run(*command)

    def pick(self, number):
        rows = list(self.rows.values())
        return rows[number % len(rows)]

    @initialize(lms=lmses)
    def first_download(self, lms):
        self.hand_in_and_download(lms, "101", 0, grade_now=True)

    @rule(
        lms=lmses,
        id=st.sampled_from(["101", "102", "103"]),
        version=versions,
        grade_now=st.booleans(),
    )
    def hand_in_and_download(self, lms, id, version, grade_now):
        self.clock += 1
        self.in_lms[lms][id] = version, self.clock
        folder = self.folder / f"download-{self.clock}"
        folder.mkdir()
        for id, (version, attempt) in self.in_lms[lms].items():
            (folder / NAMES[lms].format(id=id, attempt=attempt)).write_text(source(version))
        os.utime(folder, (self.clock, self.clock))
        self.downloads.append((lms, folder, dict(self.in_lms[lms])))
        if grade_now:
            self.grade_a_download(len(self.downloads) - 1, None)

    @rule(number=picks, killed_at=st.none() | st.integers(0, 3))
    def grade_a_download(self, number, killed_at):
        number %= len(self.downloads)
        lms, folder, work = self.downloads[number]
        self.grade(folder, killed_at)
        for id, (version, attempt) in work.items():
            is_taken = any(row.id == id for row in self.rows.values())
            row = self.rows.setdefault((lms, id), ModelRow(f"{lms}-{id}" if is_taken else id))
            shown = (version, attempt) if lms == "canvas" else (version,)
            if number > row.download:
                if shown != row.from_lms:
                    row.version = version
                row.download, row.from_lms = number, shown

    @rule(number=picks, version=versions)
    def mail_a_fix(self, number, version):
        row = self.pick(number)
        (mailed := self.folder / f"{row.id}.py").write_text(source(version))
        self.grade(mailed)
        row.version = version

    @rule(
        question=st.sampled_from(["total", "why"]),
        points=st.integers(1, 10),
        number=picks,
        share=st.sampled_from([0.5, 1]),
        killed_at=st.none() | st.integers(0, 3),
    )
    def reweight(self, question, points, number, share, killed_at):
        self.override(number, share)  # so that there are decisions to keep their shares
        self.mark(number, share)
        self.points[question] = points
        self.grade_a_download(number, killed_at)

    @rule(number=picks, share=st.none() | shares)
    def override(self, number, share):
        row = self.pick(number)
        score = "auto" if share is None else share * self.points["total"]
        options = ("--question", "total", "--reason", "Appeal")
        self.run("override", self.out, row.id, score, *options, statuses=[2 * row.dropped])
        if not row.dropped:
            row.override = share

    @rule(number=picks, share=shares)
    def mark(self, number, share):
        if (row := self.pick(number)).dropped:
            return
        self.clock += 1
        sheet = self.folder / f"marking-{self.clock}.csv"
        self.run("export", "written", self.out, "--out", sheet)
        fill_sheet(sheet, **{row.id: (share * self.points["why"], "")})
        self.run("mark", self.out, sheet)
        row.marks[row.version % 2] = share

    @rule(number=picks)
    def drop_or_restore(self, number):
        row = self.pick(number)
        self.run("drop", self.out, row.id, *["--undo"] * row.dropped)
        row.dropped = not row.dropped

    @invariant()
    def grades_agree_with_the_model(self):
        def shown(question, share):
            return "" if share is None else f"{share * self.points[question]:g}"

        assert {
            id: (row["total (question)"], row["why"]) for id, row in grades(self.out).items()
        } == {
            row.id: (
                shown("total", row.version / 4 if row.override is None else row.override),
                shown("why", row.marks.get(row.version % 2)),
            )
            for row in self.rows.values()
            if not row.dropped
        }


TestWeek = Week.TestCase
TestWeek.settings = settings(max_examples=8, stateful_step_count=20)
