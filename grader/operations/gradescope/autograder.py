"""What `run_autograder` runs, as root, in Gradescope's container: one submission, confined.

The script has already written a results.json that reports a fault, in case this does not finish.
Only the course staff see standard output.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.errors import GraderError
from grader.grading.follow_through import is_wrong
from grader.grading.submission import SubmissionGrader
from grader.handout.archive import AUTOGRADER_CASES
from grader.handout.public import public_indexes, public_question
from grader.operations.gradescope.results import Visibility, results
from grader.records.folders import write_whole
from grader.records.results import Result
from grader.records.suite import Suite
from grader.records.work import Student, Work
from grader.reports.text import explanation
from grader.runtime.calling import Observation
from grader.runtime.loaded import Loaded
from grader.runtime.positions import END, Position
from grader.runtime.public_tests import PublicTest, Unfinished, objections
from grader.sandbox.policy import Policy
from grader.sandbox.process import Stopped
from grader.sandbox.session import Session
from grader.submissions.entries import OnDisk
from grader.submissions.reading import read_work
from grader.submissions.submission import File, Submission


class AutograderSettings(msgspec.Struct, frozen=True):
    suite: Suite
    hidden: Visibility


def run(root: Path) -> None:
    stored = (root / "source" / AUTOGRADER_CASES).read_bytes()
    export = msgspec.msgpack.decode(stored, type=AutograderSettings)
    suite = export.suite
    folder = File("", OnDisk.at(str(root / "submission")))
    submission = Submission(Student("student"), (folder,))
    work = read_work(
        submission,
        suite.name,
        suite.answer_names,
        prose=suite.has_written,
        notebooks=suite.notebooks,
    )
    with SubmissionGrader(suite, Policy(secrets=(str(root),), required=True)) as grader:
        print(f"Confinement: {grader.sandbox.confinement}")
        result = grader.grade(work)
        if result.fault:
            raise GraderError(result.fault)
        failures = _objections(grader, work, result)
        if not work.unreadable:
            result = replace(result, notes=tuple(_notes(grader, work)))
    for flag in (*result.flags, *(f"{m.question}: {m.flag}" for m in result.marks if m.flag)):
        print(f"Flagged: {flag!a}")
    report = json.dumps(results(suite, result, failures, export.hidden), indent=1)
    write_whole(root / "results" / "results.json", report.encode())


def _objections(grader: SubmissionGrader, work: Work, result: Result) -> dict[str, str]:
    """Why each public test fails, by question.

    A mark's own explanation may quote a hidden case, so the public cases are run again, in a
    process that has seen no others.
    """
    # A mark that was kept by follow-through is right, though it fails the public test.
    failed = [
        m for m in result.marks if is_wrong(m) or (m.verdict == "correct" and not m.public_passed)
    ]
    found = {m.question: m.hint for m in failed if grader.keys[m.question].question.written}
    if grader.suite.notebooks:  # an imported test's failure is quoted from public tests alone
        return found | {
            mark.question: explanation(replace(mark, hint="")) or "It fails a public test."
            for mark in failed
            if mark.question not in found and not mark.public_passed
        }
    names = [mark.question for mark in failed if mark.question not in found]
    for session, own in grader.sessions(work, names):
        tests = [public_question(grader.keys[name]) for name in own]
        checks = {name: session.position_of(name) for name in own}
        session.start(whole=False)
        called = [test for test in tests if not test.probe.in_place]
        failing = objections(called, _SandboxedRun(grader, session), {})
        session.start(whole=True)
        rest = [test for test in tests if test.probe.in_place or test.name in failing]
        found |= objections(rest, _SandboxedRun(grader, session), checks)
    return found


def _notes(grader: SubmissionGrader, work: Work) -> Iterator[str]:
    """What went wrong in loading the work, from a run of its own.

    The notes from grading could quote a hidden case, or give away that one failed.
    """
    yield from grader.notes_on_files(work)
    for session, _ in grader.sessions(work, grader.suite.names):
        session.start(whole=True)
        for note in session.run_to(END).notes:
            yield f"{session.file}: {note}" if work.parts else note


class _SandboxedRun:
    """Runs the handout's public tests in the sandbox, where students run them at home."""

    def __init__(self, grader: SubmissionGrader, session: Session) -> None:
        self._keys, self._session = grader.keys, session

    def run_to(self, position: Position) -> Loaded:
        return self._session.run_to(position)

    def observe(self, test: PublicTest, index: int) -> Observation:
        question = self._keys[test.name].question
        seen = self._session.observe(question, public_indexes(question)[index])
        if isinstance(seen, Stopped):
            raise Unfinished(seen.reason)
        return seen


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]).resolve())
    except GraderError as error:
        sys.exit(f"Grader fault: {error}")
