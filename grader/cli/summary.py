"""What `grade` prints when it is done."""

from collections import Counter
from collections.abc import Sequence

from grader.cli.terminal import listing, say, table
from grader.operations.grade import Run
from grader.records.results import FinalGrade
from grader.records.suite import Suite
from grader.reports import folder
from grader.reports.overview import mistakes, tally
from grader.reports.pages import counted, page_name
from grader.reports.spreadsheet import number
from grader.reports.text import explanation


def print_summary(
    suite: Suite, final_grades: Sequence[FinalGrade], run: Run, seconds: float
) -> None:
    out = run.book.folder
    if len(run.download.submissions) > 1:
        _print_questions(suite, final_grades)
    moves = [
        f"{m.student}: {number(m.before) or 'none'} → {number(m.after) or 'none'}, {m.reason}"
        for m in run.moves
    ]
    listing("Scores that moved", sorted(moves), str(out / folder.HISTORY))
    report = str(out / folder.REPORT)
    needs = [
        f"{s.student.id} ({s.status}): {' '.join(s.attention)}" for s in final_grades if s.attention
    ]
    listing("For you to look at", needs, report)
    listing("Kept the later attempt that was graded before", run.superseded)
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


def _print_questions(suite: Suite, final_grades: Sequence[FinalGrade]) -> None:
    found = mistakes(suite.questions, final_grades)
    commonest: dict[str, str] = {}
    for mistake in sorted(found.misconceptions + found.diagnoses, key=lambda m: -len(m.students)):
        commonest.setdefault(mistake.question.name, f"{mistake.name} ({len(mistake.students):,})")
    tallies = [tally(question, final_grades) for question in suite.questions]
    table(
        (suite.name, "full marks", "mean", "commonest mistake"),
        (
            (
                t.question.name,
                f"{t.credits['full']:,}/{t.scored:,}",
                f"{t.mean:.2f}/{number(t.question.points)}",
                commonest.get(t.question.name, ""),
            )
            for t in tallies
        ),
        numeric=(1, 2),
    )


def print_feedback(grade: FinalGrade) -> None:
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
