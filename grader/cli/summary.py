"""What `grade` prints when it is done."""

from collections import Counter
from collections.abc import Sequence

from grader.cli.terminal import listing, say, table
from grader.grading.run import Run
from grader.outputs import folder
from grader.outputs.overview import mistakes, tally
from grader.outputs.pages import counted, page_name
from grader.outputs.spreadsheet import number
from grader.outputs.text import explanation
from grader.records.results import Standing
from grader.records.suite import Suite


def print_summary(suite: Suite, standings: Sequence[Standing], run: Run, seconds: float) -> None:
    out = run.book.folder
    if len(run.download.submissions) > 1:
        _print_questions(suite, standings)
    moves = [
        f"{m.student}: {number(m.before) or 'none'} → {number(m.after) or 'none'}, {m.reason}"
        for m in run.moves
    ]
    listing("Scores that moved", sorted(moves), str(out / folder.HISTORY))
    report = str(out / folder.REPORT)
    needs = [
        f"{s.student.id} ({s.status}): {' '.join(s.attention)}" for s in standings if s.attention
    ]
    listing("For you to look at", needs, report)
    listing("Kept the later attempt that was graded before", run.superseded)
    listing("Attributed to no student", run.download.unattributed, report)

    statuses = Counter(standing.status for standing in standings)
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    unchanged = f", {run.students - run.graded:,} unchanged" if run.graded < run.students else ""
    say(
        f"\n{counted(len(standings), 'student')}: {counts}. Took {seconds:.1f} s{unchanged}.",
        bold=True,
    )
    for confinement in sorted(run.confinements):
        say(f"Confinement: {confinement}.")
    page = page_name(standings[0].student.id) if len(standings) == 1 else ""
    say(f"Open {report}\n     {out / folder.GRADES}\n     {out / folder.FEEDBACK}/{page}")


def _print_questions(suite: Suite, standings: Sequence[Standing]) -> None:
    found = mistakes(suite.questions, standings)
    commonest: dict[str, str] = {}
    for mistake in sorted(found.misconceptions + found.diagnoses, key=lambda m: -len(m.students)):
        commonest.setdefault(mistake.question.name, f"{mistake.name} ({len(mistake.students):,})")
    tallies = [tally(question, standings) for question in suite.questions]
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


def print_feedback(standing: Standing) -> None:
    result = standing.result
    total = number(standing.total) or "no total yet"
    graded = f" ({result.file})" if result.file else ""
    say(f"{standing.student.id}{graded}: {total} of {number(standing.maximum)}\n", bold=True)
    for mark in result.marks:
        sign, colour = {"correct": ("✓", "green"), "written": ("…", None)}.get(
            mark.verdict, ("✗", "red")
        )
        score = f"{number(standing.scores[mark.question]) or '?'}/{number(mark.points)}"
        say(f"{sign} {mark.question}  {score}  {mark.verdict}", colour=colour)
        if text := explanation(mark):
            say(f"{text}\n", indent=4)
    listing("Remarks", list(standing.remarks.values()))
    listing("Notes on the code", result.notes)
    listing("Not run, since no answer depends on it", result.skipped, "the feedback page")
    listing("Files not used", result.unused, "the feedback page")
