"""Running an imported course's tests on its own solution, before anyone is graded."""

import textwrap

from msgspec.structs import replace

from grader.authoring.sources.master import Imported, Master
from grader.grading.imported_marks import tests_of, without_place
from grader.grading.imported_run import NotebookRun, Tested, TestId, has_passed
from grader.grading.submission import SubmissionGrader
from grader.records.imported import ImportedNotebook, ImportedTest
from grader.records.suite import Suite
from grader.records.work import Work
from grader.runtime.judging import Outcome
from grader.sandbox.process import Stopped


def check_solution(suite: Suite, course: Imported) -> tuple[Suite, list[str]]:
    """The suite with each test split only as far as the solution passes, and any problems."""
    tests, problems, notebooks = tests_of(suite.questions), [], []
    with SubmissionGrader(suite) as grader:
        for notebook, master in zip(suite.notebooks, course.masters, strict=True):
            if master.cells:
                work = Work(master.file, master.solution, course.solution_files)
                own = {key: test for key, test in tests.items() if key[0] in notebook.questions}
                tested, passes = _run_with_fallbacks(own, grader, notebook, work)
                suite = replace(suite, known_passes=suite.known_passes | passes)
                tests |= {key: _without_spare_fallbacks(test) for key, test in own.items()}
                problems += [
                    _problem(own[key], outcome, tested)
                    for key, outcome in tested.outcomes.items()
                    if not has_passed(outcome)
                ] or _rubric_failures(grader, master, work)
                met = tuple(map(without_place, tested.loaded.obstacles))
                notebook = replace(notebook, harmless_obstacles=met)
            notebooks.append(notebook)
    questions = (replace(q, tests=tuple(tests[k] for k in tests_of([q]))) for q in suite.questions)
    return replace(suite, questions=tuple(questions), notebooks=tuple(notebooks)), problems


def _run_with_fallbacks(
    tests: dict[TestId, ImportedTest],
    grader: SubmissionGrader,
    notebook: ImportedNotebook,
    work: Work,
) -> tuple[Tested, dict[str, float | None]]:
    """Replace each failing test by its fallback, until none has one. Describes the last run."""
    while True:
        for session, _ in grader.sessions(work, notebook.questions[:1]):
            run = NotebookRun(session, notebook, grader.suite)
            tested = run.test({key: test.full for key, test in tests.items()})
        failed = (key for key in tests if not has_passed(tested.outcomes[key]))
        if not (fallbacks := {key: test for key in failed if (test := tests[key].fallback)}):
            return tested, run.known_passes
        tests |= fallbacks


def _without_spare_fallbacks(test: ImportedTest) -> ImportedTest:
    """The solution passes this test, so only a formula, which may round differently, keeps one."""
    fallback = test.fallback if "formula" in test.full.checks else None
    return replace(test, fallback=fallback and replace(fallback, fallback=None))


def _rubric_failures(grader: SubmissionGrader, master: Master, work: Work) -> list[str]:
    """Where the solution fails the rubric that lies beside the notebook."""
    own = {question.name for question in master.questions}
    names = [q.name for q in grader.suite.questions if q.added and q.name in own]
    return [
        f"{master.file}: the solution to {mark.question} fails the rubric at {mark.failure.call}."
        for mark in (grader.grade(work, names).marks if names else ())
        if mark.failure and mark.public_passed
    ]


def _problem(test: ImportedTest, outcome: Outcome | Stopped, tested: Tested) -> str:
    if isinstance(outcome, Stopped):
        why = outcome.reason
    elif outcome.error:
        why = outcome.traceback[max(outcome.traceback.rfind(outcome.error), 0) :]
    else:
        why = f"It gives `{outcome.returned}`, not `{outcome.expected}`"
    causes = tested.loaded.notes[:1] if why.startswith("NameError") else ()
    code = "" if isinstance(outcome, Stopped) else outcome.check or outcome.call
    at = f", at `{textwrap.shorten(code, 150)}`" if code else ""
    sentences = (f"{test.where}: the solution fails this test{at}", why, *causes)
    return " ".join(" ".join(f"{text[:300].rstrip('.')}." for text in sentences).split())
