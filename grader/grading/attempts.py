"""The runs that decide one program's marks.

1. The definitions alone. This is cheap, and a question that passes here is right.
2. A whole run for the questions that failed there. Marks are lost only in a whole run.
3. Another whole run for variables, and whatever else is asked "in place": at its check cell, in a
   run that none of our calls has disturbed.

Code that has been called with hidden arguments could print them, or return them. So feedback
quotes only from a child that has been given one failing case of each question, and no other.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from grader.grading import feedback, written
from grader.grading.answer_key import AnswerKey
from grader.grading.credit import Assessment
from grader.grading.findings import Findings, ask, one_batch
from grader.records.results import Mark
from grader.runtime.calling import Observation
from grader.runtime.diagnosis import NOT_ATTEMPTED, Diagnosis, diagnose_absence
from grader.runtime.loaded import Answer, Loaded
from grader.runtime.obstacles import NO_INPUT
from grader.runtime.positions import END, Position
from grader.runtime.values.plain import Raised
from grader.sandbox.process import Stopped
from grader.sandbox.session import Session

# The first attempt gets only this share of the time limit, or an endless loop would cost it twice.
FIRST_ATTEMPT_SHARE = 0.05

_SIGNS_OF_MISSING_STATE = {"NameError", "AttributeError", "KeyError", "ImportError", "OSError"}


class Attempts:
    def __init__(
        self,
        session: Session,
        keys: Mapping[str, AnswerKey],
        packages: Sequence[str] = (),
        obstacles: Sequence[str] = (),
    ) -> None:
        self._session, self._keys = session, keys
        self._packages, self._known_obstacles = packages, obstacles
        self._first: dict[str, Findings] = {}
        self.notes: Sequence[str] = ()

    def marks(self, names: Sequence[str]) -> dict[str, Mark]:
        in_place = [name for name in names if self._keys[name].question.probe.in_place]
        called = [name for name in names if name not in in_place]
        marks = {}
        if called:
            self._first = self._on_definitions(called, FIRST_ATTEMPT_SHARE)
            self.notes = self._first[called[0]].loaded.notes
            marks = {n: self._mark(f) for n, f in self._first.items() if not f.assessment.failing}
        for name in called:
            if name not in marks and self._keys[name].question.probe.is_program:
                if _timed_out(self._first[name]):
                    self._first |= self._on_definitions([name])
                marks[name] = self._mark(self._first[name])
        if failing := [name for name in called if name not in marks]:
            marks |= self._after_a_whole_run(failing)
        if in_place:
            marks |= self._in_place(in_place)
        return marks

    def with_earlier(self, name: str, earlier: Mapping[str, str]) -> Assessment:
        """What the question earns with the solution's code in place of some earlier answers."""
        session, best = self._session, Assessment(0)
        for whole in (True,) if self._keys[name].question.probe.in_place else (False, True):
            session.start(whole=whole, share=1 if whole else FIRST_ATTEMPT_SHARE, earlier=earlier)
            [found] = self._run_to(session.position_of(name) if whole else None, [name])
            ask(session, filter(_is_answered, [found]))
            session.close()
            best = max(best, found.assessment, key=lambda assessment: assessment.share)
            if best.share == 1:
                break
        return best

    def _on_definitions(self, names: Sequence[str], share: float = 1) -> dict[str, Findings]:
        self._session.start(whole=False, share=share)
        findings = {found.key.question.name: found for found in self._run_to(None, names)}
        if share < 1:  # a question that times out here is asked again, so one request will do
            for found in findings.values():
                found.batches = one_batch(found.key)
        ask(self._session, filter(_is_answered, findings.values()))
        return findings

    def _in_place(self, names: Sequence[str]) -> dict[str, Mark]:
        self._session.start(whole=True)
        findings: list[Findings] = []
        for here in self._at_each_check(names):
            ask(self._session, filter(_is_answered, here))
            findings += here
        marks = {found.key.question.name: self._mark(found) for found in findings}

        failed_at_check = [
            name
            for found in findings
            if found.position != END and not found.stop
            if marks[name := found.key.question.name].verdict not in ("correct", "written")
        ]
        at_the_end = self._run_to(END, failed_at_check)
        self.notes = self._session.run_to(END).notes
        ask(self._session, filter(_is_answered, at_the_end))
        for name, found in zip(failed_at_check, at_the_end, strict=True):
            if self._mark(found).verdict == "correct":
                marks[name] = feedback.right_only_at_the_end(marks[name], _subject(found))
        return marks

    def _after_a_whole_run(self, names: Sequence[str]) -> dict[str, Mark]:
        """Try each question's failing case at its check cell, then all its cases at the end.

        The questions go in reverse order this time. If one answer's side effects made another fail
        in the first attempt, they cannot do so again.
        """
        session, names = self._session, names[::-1]
        session.start(whole=True)
        at_check: dict[str, Findings] = {}
        for here in self._at_each_check(names):
            for found in here:
                at_check[name := found.key.question.name] = found
                if _is_answered(found):
                    index = self._first[name].shown_case
                    found.seen[index] = session.observe(found.key.question, index)

        at_the_end = dict(zip(names, self._run_to(END, names), strict=True))
        self.notes = at_the_end[names[0]].loaded.notes
        for name, found in at_check.items():
            for index, seen in found.seen.items():
                if isinstance(seen, Stopped):
                    at_the_end[name].record_stop(index, seen)
        ask(session, filter(_is_answered, at_the_end.values()))
        return {name: self._final_mark(at_check[name], at_the_end[name]) for name in names}

    def _final_mark(self, at_check: Findings, at_the_end: Findings) -> Mark:
        """The better of the first attempt and a whole run. If they disagree, it is run again."""
        name = at_check.key.question.name
        first = self._first[name]
        if is_unchanged := at_the_end.values == first.values:
            at_the_end.assessment = first.assessment
        if not at_the_end.assessment.failing:
            return self._mark(at_the_end)
        if _timed_out(first) and _timed_out(at_the_end):
            whole = at_the_end
        elif not _is_answered(at_check) and not _is_answered(at_the_end):
            whole = at_check
        elif is_unchanged and _still_fails(at_check):
            whole = at_check  # it fails the same way wherever it is called
            whole.values, whole.assessment = first.values, first.assessment
            whole.stop = at_the_end.stop
        else:
            whole = self._in_a_run_of_its_own(
                name, at_check.position if _is_answered(at_check) else END
            )
        if _timed_out(first) and whole.assessment.failing and not _timed_out(whole):
            first = self._first[name] = self._on_definitions([name])[name]
        return self._mark(first if first.assessment.share > whole.assessment.share else whole)

    def _in_a_run_of_its_own(self, name: str, position: Position | None) -> Findings:
        """No other answer is called in this run, so none can affect the result."""
        self._session.start(whole=True)
        [found] = self._run_to(position, [name])
        ask(self._session, filter(_is_answered, [found]))
        return found

    def _at_each_check(self, names: Sequence[str]) -> Iterator[list[Findings]]:
        position_of = self._session.position_of
        for position, group in groupby(sorted(names, key=position_of), position_of):
            yield self._run_to(position, list(group))

    def _run_to(self, position: Position | None, names: Sequence[str]) -> list[Findings]:
        loaded = self._session.run_to(position or END)
        return [Findings(self._keys[name], loaded, position) for name in names]

    def _mark(self, found: Findings) -> Mark:
        question = found.key.question
        absence = _absence(found)
        if question.written:
            why_not = absence.hint if absence else found.stop and found.stop.reason
            return written.of_run(question, why_not or found.values[0])
        if absence:
            mark = feedback.absent(question, absence)
            # A variable may still hold its stub because an `if` or a `with` that sets it failed.
            is_stub = absence.name == NOT_ATTEMPTED and not found.key.question.probe.in_place
            return mark if is_stub else _flagged_for(mark, self._obstacles_in_run(found))
        if not found.assessment.failing:
            mark = feedback.correct(question)
            # An undeclared package may offer a forbidden function under another name.
            undeclared = (name for name in found.loaded.packages if name not in self._packages)
            if question.probe.forbid and (names := _listed(undeclared)):
                flag = f"it imports {names}, which the assignment does not declare"
                return replace(mark, flag=flag)
            return mark

        index = found.shown_case
        seen = found.seen.get(index) or self._replay(found, index)
        mark = feedback.incorrect(
            found.key, found.values, found.assessment, _subject(found), index, seen
        )
        return _flagged_for(mark, self._obstacles(found, seen))

    def _replay(self, found: Findings, index: int) -> Observation | Stopped:
        self._session.start(whole=found.position is not None)
        self._session.run_to(found.position or END)
        return self._session.observe(found.key.question, index)

    def _obstacles(self, found: Findings, seen: Observation | Stopped) -> Sequence[str]:
        """The conditions of grading, such as having no network, that may be why it failed."""
        if isinstance(seen, Stopped):
            if seen.cause == "crashed":
                return [seen.reason]
            names = _listed(found.loaded.unloaded)
            return [f"Importing {names} counts toward the limits in grading."] if names else []
        if seen.obstacle:
            return [seen.obstacle]
        first = self._first.get(found.key.question.name)
        kinds = seen.value.kinds if type(seen.value) is Raised else ()
        is_self_contained = (
            first is not None
            and first.values == found.values
            and _SIGNS_OF_MISSING_STATE.isdisjoint(kinds)
            and not _subject(found).error
        )
        is_students_fault = is_self_contained or _is_unrelated_to_imports(seen.value, found.loaded)
        met = () if is_students_fault else self._obstacles_in_run(found)
        return met if "NameError" in kinds else unexpected(met, self._keys.values())

    def _obstacles_in_run(self, found: Findings) -> Sequence[str]:
        return (*self._known_obstacles, *found.loaded.obstacles)


def unexpected(notes: Iterable[str], keys: Iterable[AnswerKey]) -> list[str]:
    """Drops the note that `input()` failed, if the assignment asks for a program that calls it."""
    has_program = any(key.question.probe.gives_input for key in keys)
    return [note for note in notes if not (has_program and note.endswith(NO_INPUT))]


def _absence(found: Findings) -> Diagnosis | None:
    return diagnose_absence(found.key.question.probe, found.loaded)


def _is_answered(found: Findings) -> bool:
    return _absence(found) is None


def _subject(found: Findings) -> Answer:
    needs = found.key.question.probe.needs
    return found.loaded.answers.get(needs[0], Answer()) if needs else Answer()


def _listed(packages: Iterable[str]) -> str:
    return ", ".join(packages)[:200]


def _is_unrelated_to_imports(value: object, loaded: Loaded) -> bool:
    """Whether only imports failed in the run, and none of them is of the name that is missing."""
    if type(value) is not Raised or "NameError" not in value.kinds:
        return False
    name = "".join(re.findall(r"'(\w+)'", value.message))
    imports = [re.search(r"`(?:from \S+ )?import ([\w., ]{1,60})` failed", n) for n in loaded.notes]
    is_all = bool(imports) and {*loaded.obstacles} <= {*loaded.notes}
    return is_all and all(found and name not in found[1] for found in imports)


def _timed_out(found: Findings) -> bool:
    return found.stop is not None and found.stop.cause == "timed out"


def _still_fails(found: Findings) -> bool:
    return any(
        isinstance(seen, Stopped) or found.key.difference(index, seen.value)
        for index, seen in found.seen.items()
    )


def _flagged_for(mark: Mark, obstacles: Sequence[str]) -> Mark:
    return feedback.with_obstacles(mark, obstacles) if obstacles else mark
