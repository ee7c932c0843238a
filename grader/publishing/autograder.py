"""What `run_autograder` runs, as root, in Gradescope's container: one submission, confined.

The script has already put the report of a fault in place, so whatever stops this leaves that.
Standard output reaches the course staff alone.
"""

import json
import sys
from pathlib import Path

import msgspec

from grader.errors import GraderError
from grader.grading.bench import Bench
from grader.handout.public import public_indexes, public_question
from grader.intake.entries import OnDisk
from grader.intake.reading import read_work
from grader.intake.submission import File, Submission
from grader.portable.calling import Observation
from grader.portable.selfcheck import Unfinished, objection
from grader.publishing.results import Visibility, results
from grader.records.results import Result
from grader.records.suite import Suite
from grader.records.work import Student, Work
from grader.sandbox.policy import Policy
from grader.sandbox.process import Stopped
from grader.sandbox.session import Session

EXPORT = "cases.msgpack"


class Export(msgspec.Struct, frozen=True):
    suite: Suite
    hidden: Visibility


def run(root: Path) -> None:
    export = msgspec.msgpack.decode((root / "source" / EXPORT).read_bytes(), type=Export)
    suite = export.suite
    folder = File("", OnDisk.at(str(root / "submission"), frozenset()))
    work = read_work(Submission(Student("student"), (folder,)), suite.name, suite.names)
    with Bench(suite, Policy(secrets=(str(root),), required=True)) as bench:
        print(f"Confinement: {bench.sandbox.confinement}")
        result = bench.grade(work)
        if result.fault:
            raise GraderError(result.fault)
        objections = _objections(bench, work, result)
    for flag in (*result.flags, *(f"{m.question}: {m.flag}" for m in result.marks if m.flag)):
        print(f"Flagged: {flag!a}")
    partial = root / "results" / "results.partial"
    partial.write_text(json.dumps(results(suite, result, objections, export.hidden), indent=1))
    partial.replace(partial.with_suffix(".json"))


def _objections(bench: Bench, work: Work, result: Result) -> dict[str, str]:
    """A mark's failure and hint draw on hidden cases, so children that see none are asked anew."""
    names = [mark.question for mark in result.marks if mark.verdict not in ("correct", "written")]
    if not names:
        return {}
    with Session(bench.sandbox, work, bench.suite) as session:
        return {name: text for name in names if (text := _objection(bench, session, name))}


def _objection(bench: Bench, session: Session, name: str) -> str | None:
    key = bench.keys[name]
    indexes = public_indexes(key.question)

    def observe(index: int) -> Observation:
        seen = session.observe(key.question, indexes[index])
        if isinstance(seen, Stopped):
            raise Unfinished(seen.reason)
        return seen

    return objection(public_question(key), session.load([name]), observe, bench.suite.names)


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]).resolve())
    except GraderError as error:
        sys.exit(f"Grader fault: {error}")
