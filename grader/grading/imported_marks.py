"""Marks for an imported notebook, by its own tool's rules.

Code that has run beside a hidden test could print that test, or return it. So feedback quotes only
from a separate run, which is given the public tests alone.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from grader.grading.attempts import Attempts
from grader.grading.imported_run import NotebookRun, Tested, TestId, has_passed
from grader.records.behaviour import behaviour
from grader.records.folders import content_hash
from grader.records.imported import ImportedNotebook, ImportedTest
from grader.records.results import Failure, Mark, Shown, Verdict
from grader.records.suite import Question, Suite, add_up
from grader.runtime.diagnosis import NOT_ATTEMPTED, diagnose_absence
from grader.runtime.judging import Outcome
from grader.sandbox.process import Stopped
from grader.sandbox.session import Session

PASSES_AT_THE_END = "a test fails at its check, but passes at the end of the notebook"
PASSED_INSIDE = "a test passed only when run in the student's process, where it can be forged"


class ImportedAttempts:
    """`rubric` marks what a rubric beside the notebook has added to its questions."""

    def __init__(
        self, session: Session, suite: Suite, notebook: ImportedNotebook, rubric: Attempts
    ) -> None:
        self._run = NotebookRun(session, notebook, suite)
        self._notebook, self._rubric = notebook, rubric
        self._questions = [q for q in suite.questions if q.name in notebook.questions]
        self._doubts: dict[TestId, str] = {}
        self.notes: Sequence[str] = ()

    def marks(self, names: Sequence[str]) -> dict[str, Mark]:
        """Every test runs, whichever marks are wanted, since one may prepare for the next."""
        tests = tests_of(self._questions)
        shown = scored = self._run.test({key: test.full for key, test in tests.items()})
        outcomes = scored.outcomes
        retried: set[TestId] = set()
        while again := {k: t for k in tests if (t := _second_try(tests[k], outcomes[k]))}:
            tests |= again
            retried |= again.keys()
            second = self._run.test({key: test.full for key, test in tests.items()}, list(again))
            outcomes |= {key: second.outcomes[key] for key in again}
        self._doubts = {
            k: o.doubt for k, o in outcomes.items() if isinstance(o, Outcome) and o.doubt
        }
        self._doubts |= {key: PASSED_INSIDE for key in retried if has_passed(outcomes[key])}
        self._doubts |= dict.fromkeys(scored.pass_at_the_end, PASSES_AT_THE_END)
        failed = [key for key in tests if not has_passed(scored.outcomes[key])]
        if any(test.public != test.full for test in tests.values()):
            shown = Tested({}, scored.loaded._replace(answers={}, notes=()))
            if any(tests[key].public or scored.loaded.notes for key in failed):
                public = {key: test.public for key, test in tests.items() if test.public}
                only_for = () if scored.loaded.notes else [key for key in failed if key in public]
                shown = self._run.test(public, only_for)
        self.notes = shown.loaded.notes

        wanted = [question for question in self._questions if question.name in names]
        added = self._rubric.marks([each.name for question in wanted for each in question.added])
        return {
            q.name: _with_added(self._mark(q, scored, shown), [added[a.name] for a in q.added])
            for q in wanted
        }

    def _mark(self, question: Question, scored: Tested, shown: Tested) -> Mark:
        tests = tests_of([question])
        failed = [key for key in tests if not has_passed(scored.outcomes[key])]
        score = add_up(_earned(test, scored.outcomes[key]) for key, test in tests.items())
        score = 0 if failed and question.all_or_nothing else score
        flag = next((self._doubts[key] for key in tests if key in self._doubts), "")
        mark = Mark(question.name, question.digest, "correct", score, question.points, flag=flag)
        visible = [key for key in failed if not has_passed(shown.outcomes.get(key, Outcome(True)))]
        fingerprint = _hash([_result(scored.outcomes[key]) for key in tests])
        mark = replace(mark, public_passed=not visible, fingerprint=fingerprint)
        if not failed:
            is_full = score >= question.points
            return (
                mark if is_full else replace(mark, verdict="wrong", hint="It earns partial credit.")
            )

        key, source = (visible[0], shown) if visible else (failed[0], scored)
        outcome = source.outcomes[key]
        hint = [f"{len(tests) - len(failed)} of {len(tests)} tests passed."] * (len(tests) > 1)
        if isinstance(outcome, Stopped):
            text = " ".join((*hint, "A test was stopped.", outcome.reason))
            return replace(mark, verdict=outcome.cause, hint=text, flag=f"a test {outcome.cause}")
        absence = diagnose_absence(question.probe, source.loaded)
        if outcome.error == "NotImplementedError" or (absence and absence.name == NOT_ATTEMPTED):
            flag = flag if flag == PASSES_AT_THE_END else ""
            return replace(mark, verdict="not attempted", flag=flag, diagnosis=NOT_ATTEMPTED)
        verdict: Verdict = (
            "not found" if absence else "raised an error" if outcome.error else "wrong"
        )
        harmless = self._notebook.harmless_obstacles
        obstacles = (
            each for each in scored.loaded.obstacles if without_place(each) not in harmless
        )
        mark = replace(mark, verdict=verdict, flag=flag or next(obstacles, ""))
        if not visible and not self._notebook.show_hidden:
            hint.append("A hidden test failed.")
            return replace(mark, hint=" ".join(hint), hidden_test=key[1])
        hint += [tests[key].message, absence.hint if absence else ""]
        failure = _failure(outcome, tests[key].text, is_public=bool(visible))
        return replace(
            mark, hint=" ".join(filter(None, hint)), failure=failure, error=outcome.error
        )


def tests_of(questions: Sequence[Question]) -> dict[TestId, ImportedTest]:
    return {(q.name, index): test for q in questions for index, test in enumerate(q.tests)}


def without_place(obstacle: str) -> str:
    return re.sub(r"^Cell \d+, line \d+: ", "", obstacle)


def _second_try(test: ImportedTest, outcome: Outcome | Stopped) -> ImportedTest | None:
    """The test's fallback, if splitting the test may be why it failed.

    That is always possible for a formula: the sum of a copied array can differ in its last digit.
    """
    if isinstance(outcome, Stopped) or outcome.passed:
        return None
    is_formula = "formula" in test.full.checks and not outcome.error
    return test.fallback if outcome.doubt or is_formula else None


def _earned(test: ImportedTest, outcome: Outcome | Stopped) -> float:
    if not isinstance(outcome, Outcome) or not outcome.passed:
        return 0
    credit = outcome.credit
    return min(credit, test.points) if credit is not None and credit >= 0 else test.points


def _result(outcome: Outcome | Stopped) -> object:
    """What is the same for two answers that behave alike on a test."""
    if isinstance(outcome, Stopped):
        return outcome.cause
    return outcome.passed, outcome.credit, outcome.check, outcome.returned, outcome.error


def _hash(results: object) -> str:
    return content_hash(ascii(results).encode())[:16]


def _failure(outcome: Outcome, text: str, *, is_public: bool) -> Failure:
    return Failure(
        outcome.call or outcome.check,
        is_public,
        full_call=text if is_public and "\n" in text else "",
        expected=None if outcome.expected is None else Shown(outcome.expected),
        returned=None if outcome.returned is None else Shown(outcome.returned),
        problem="\n".join(filter(None, (outcome.problem, outcome.message))),
        traceback=outcome.traceback,
    )


def _with_added(mark: Mark, added: Sequence[Mark]) -> Mark:
    """Adds the marks from a rubric beside the notebook. Its tests share the remaining points."""
    if not added:
        return mark
    left = 1 - add_up(each.points for each in added) / (mark.points or 1)
    score = add_up((mark.score * left, *(each.score for each in added)))
    fingerprint = _hash([behaviour(each) for each in (mark, *added)])
    wrong = next((each for each in added if each.verdict != "correct"), None)
    if wrong and mark.public_passed:
        mark = replace(wrong, question=mark.question, digest=mark.digest, points=mark.points)
        mark = replace(mark, public_passed=True)
    elif wrong and wrong.misconception:
        mark = replace(mark, hint=wrong.hint, misconception=wrong.misconception)
    return replace(mark, score=score, fingerprint=fingerprint)
