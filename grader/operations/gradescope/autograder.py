"""What `run_autograder` runs, as root, in Gradescope's container: one submission, confined.

The script has already put the report of a fault in place, so whatever stops this leaves that.
Standard output reaches the course staff alone.
"""

import json
import sys
from pathlib import Path

import msgspec

from grader.errors import GraderError
from grader.grading.submission import SubmissionGrader
from grader.handout.public import public_indexes, public_question
from grader.operations.gradescope.results import Visibility, results
from grader.records.results import Result
from grader.records.suite import Suite
from grader.records.work import Student, Work
from grader.runtime.calling import Observation
from grader.runtime.public_tests import Unfinished, objection
from grader.sandbox.policy import Policy
from grader.sandbox.process import Stopped
from grader.sandbox.session import Session
from grader.submissions.entries import OnDisk
from grader.submissions.reading import read_work
from grader.submissions.submission import File, Submission

EXPORT = "cases.msgpack"


class AutograderSettings(msgspec.Struct, frozen=True):
    suite: Suite
    hidden: Visibility


def run(root: Path) -> None:
    export = msgspec.msgpack.decode(
        (root / "source" / EXPORT).read_bytes(), type=AutograderSettings
    )
    suite = export.suite
    folder = File("", OnDisk.at(str(root / "submission"), frozenset()))
    work = read_work(Submission(Student("student"), (folder,)), suite.name, suite.names)
    with SubmissionGrader(suite, Policy(secrets=(str(root),), required=True)) as grader:
        print(f"Confinement: {grader.sandbox.confinement}")
        result = grader.grade(work)
        if result.fault:
            raise GraderError(result.fault)
        objections = _objections(grader, work, result)
    for flag in (*result.flags, *(f"{m.question}: {m.flag}" for m in result.marks if m.flag)):
        print(f"Flagged: {flag!a}")
    partial = root / "results" / "results.partial"
    partial.write_text(json.dumps(results(suite, result, objections, export.hidden), indent=1))
    partial.replace(partial.with_suffix(".json"))


def _objections(grader: SubmissionGrader, work: Work, result: Result) -> dict[str, str]:
    """A mark's failure and hint draw on hidden cases, so children that see none are asked anew."""
    names = [mark.question for mark in result.marks if mark.verdict not in ("correct", "written")]
    if not names:
        return {}
    with Session(grader.sandbox, work, grader.suite) as session:
        return {name: text for name in names if (text := _objection(grader, session, name))}


def _objection(grader: SubmissionGrader, session: Session, name: str) -> str | None:
    key = grader.keys[name]
    indexes = public_indexes(key.question)

    def observe(index: int) -> Observation:
        seen = session.observe(key.question, indexes[index])
        if isinstance(seen, Stopped):
            raise Unfinished(seen.reason)
        return seen

    return objection(public_question(key), session.load([name]), observe, grader.suite.names)


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]).resolve())
    except GraderError as error:
        sys.exit(f"Grader fault: {error}")
