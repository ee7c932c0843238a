"""What `grade` prints when it is done."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from grader.cli.terminal import listing, say, table
from grader.operations.grade import Run
from grader.records.results import FinalGrade
from grader.records.suite import Suite
from grader.records.work import Student
from grader.reports import folder
from grader.reports.pages import counted, page_name
from grader.reports.report import tally
from grader.reports.spreadsheet import number
from grader.reports.text import explanation

_MISTAKES_NAMED = 3  # for each question; the report has more


def print_summary(run: Run, seconds: float) -> None:
    out, final_grades = run.book.folder, run.grades
    _print_how_it_was_read(run.paths, run.handed_in)
    if len(run.handed_in) > 1:
        print_questions(run.suite, final_grades)
    else:
        for grade in final_grades:
            if grade.student.id == run.handed_in[0].id:
                _print_feedback(grade)
    listed = {grade.student.id for grade in final_grades}
    dropped = [student.id for student in run.handed_in if student.id not in listed]
    listing("Left out, since you dropped them; `grader drop --undo` brings them back", dropped)
    moves = [
        f"{m.student}: {number(m.before) or 'none'} → {number(m.after) or 'none'}, {m.reason}"
        if m.before != m.after
        else f"{m.student}: {m.reason}"
        for m in run.moves
    ]
    listing("Scores that moved", sorted(moves), str(out / folder.HISTORY))
    report = str(out / folder.REPORT)
    needs = [
        f"{s.student.id} ({s.status}): {' '.join(s.attention)}" for s in final_grades if s.concerns
    ]
    listing("For you to look at", needs, report)
    listing("Kept the later attempt that was graded before", run.deliveries.superseded)
    listing("Attributed to no student", run.download.unattributed, report)

    statuses = Counter(grade.status for grade in final_grades)
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    unchanged = f", {run.students - run.graded:,} unchanged" if run.graded < run.students else ""
    say(
        f"\n{counted(len(final_grades), 'student')}: {counts}. Took {seconds:.1f} s{unchanged}.",
        bold=True,
    )
    for confinement in sorted(run.confinements):
        say(f"Confinement: {confinement}.")
    page = page_name(final_grades[0].student.id) if len(final_grades) == 1 else ""
    say(f"Open {report}\n     {out / folder.GRADES}\n     {out / folder.FEEDBACK}/{page}")
    say(f"To see the code and mark it: grader serve {shlex.quote(str(out))}")


def _print_how_it_was_read(paths: Sequence[Path], students: Sequence[Student]) -> None:
    named = ", ".join(map(str, paths[:3])) + (f" and {len(paths) - 3:,} more" if paths[3:] else "")
    formats = " and ".join(dict.fromkeys(map(_format, students)))
    say(f"Read {named} as {formats}: {counted(len(students), 'submission')}.\n")


def _format(student: Student) -> str:
    if student.origin != "files":
        return f"a {student.origin.title()} download"
    return "a class with a file or folder for each student" if student.source else "individual work"


def print_questions(suite: Suite, final_grades: Sequence[FinalGrade]) -> None:
    rows = []
    for question in suite.questions:
        found = tally(question, final_grades)
        counts = [(len(m.students), m.name) for m in found.mistakes[:_MISTAKES_NAMED]]
        if rest := found.mistakes[_MISTAKES_NAMED:]:
            others = sum(len(mistake.students) for mistake in rest)
            counts.append((others, f"in {counted(len(rest), 'more group')}"))
        first, *more = [(f"{count:,}", name) for count, name in counts] or [("", "")]
        full = f"{found.credits['full']:,}/{found.scored:,}"
        mean = f"{found.mean:.2f}" if found.scored else "–"
        rows.append((question.name, full, f"{mean}/{number(question.points)}", *first))
        rows += [("", "", "", *line) for line in more]
    table((suite.name, "full marks", "mean", "lost", "why"), rows, numeric=(1, 2, 3))


def _print_feedback(grade: FinalGrade) -> None:
    result = grade.result
    total = number(grade.total) or "no total yet"
    graded = f" ({result.file})" if result.file else ""
    say(f"{grade.student.id}{graded}: {total} of {number(grade.maximum)}\n", bold=True)
    for mark in result.marks:
        sign, colour = {"correct": ("✓", "green"), "written": ("…", None)}.get(
            mark.verdict, ("✗", "red")
        )
        score = f"{number(grade.scores[mark.question]) or '?'}/{number(mark.points)}"
        say(f"{sign} {mark.question}  {score}  {mark.verdict}", colour=colour)
        if text := explanation(mark):
            say(f"{text}\n", indent=4)
    listing("Remarks", list(grade.remarks.values()))
    listing("Notes on the code", result.notes)
    listing("Files not used", result.unused, "the feedback page")
