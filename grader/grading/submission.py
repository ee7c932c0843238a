"""Grading submissions one after another, in one sandbox."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from grader.errors import GraderError
from grader.grading import written
from grader.grading.answer_key import keys
from grader.grading.attempts import Attempts, unexpected
from grader.grading.follow_through import follow_through, is_wrong
from grader.grading.imported_marks import ImportedAttempts
from grader.grading.imported_run import cells_to_run
from grader.grading.packages import answer_modules, as_handed_out
from grader.records.results import Mark, Result
from grader.records.suite import Suite
from grader.records.work import Part, Work
from grader.sandbox.canary import refuse_unless_sound
from grader.sandbox.host import Sandbox
from grader.sandbox.policy import Policy
from grader.sandbox.session import Session


class SubmissionGrader:
    """Raises GraderError when it is created, unless the sandbox passes its self-test."""

    def __init__(self, suite: Suite, policy: Policy = Policy(required=False)) -> None:  # noqa: B008
        self.suite = suite
        added = tuple(each for question in suite.questions for each in question.added)
        whole = replace(suite, questions=suite.questions + added)
        self._modules = [] if suite.notebooks else answer_modules(suite)
        self.sandbox = Sandbox(whole, policy)
        try:
            self.keys = {key.question.name: key for key in keys(whole, self.sandbox.scratch.root)}
            refuse_unless_sound(self.sandbox, suite, policy)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "SubmissionGrader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.sandbox.close()

    def grade(self, work: Work, only: Collection[str] | None = None) -> Result:
        """Marks for every question, or `only` some. A fault of ours gives none, never a zero."""
        result = Result((), work.file, work.unused, flags=work.flags, unreadable=work.unreadable)
        if work.unreadable:
            return result
        names = [name for name in self.suite.names if only is None or name in only]
        typed = written.as_typed(self.suite, work)
        # A mark can depend on earlier ones, so those are asked too.
        needed = self.suite.names[: max(map(self.suite.names.index, names), default=-1) + 1]
        try:
            marks, notes = self._ask(
                work, [name for name in needed if name not in typed or typed[name].answer_is_code]
            )
        except Exception as error:
            self.sandbox.stop_servers()
            reason = str(error) if isinstance(error, GraderError) else repr(error)
            return replace(result, fault=reason)
        for name, mark in typed.items():
            marks[name] = written.together(mark, marks[name]) if name in marks else mark
        return replace(result, marks=tuple(marks[name] for name in names), notes=tuple(notes))

    def sessions(self, work: Work, names: Collection[str]) -> Iterator[tuple[Session, list[str]]]:
        """A session for each of the work's programs, with the questions that it answers."""
        if self._modules:
            work = as_handed_out(work, self.suite, self._modules)
        main = Part(work.file, work.cells, ())
        asked: dict[str, tuple[Part, list[str]]] = {}
        for name in names:
            subject = {name, *self.keys[name].question.probe.needs[:1]}
            part = next((p for p in work.parts if not subject.isdisjoint(p.names)), main)
            asked.setdefault(part.file, (part, []))[1].append(name)
        replaced = self._replaced_files(work)
        files = {path: data for path, data in work.files.items() if path not in replaced}
        for part, own in asked.values():
            notebook = self.suite.notebook_of(own[0])
            cells = tuple(cells_to_run(part.cells, notebook)) if notebook else part.cells
            with Session(self.sandbox, self.suite, part.file, cells, files) as session:
                yield session, own

    def notes_on_files(self, work: Work) -> list[str]:
        return [
            f"The course's own {name} was used in place of yours, which differs."
            for name in self._replaced_files(work)
        ]

    def _ask(self, work: Work, names: list[str]) -> tuple[dict[str, Mark], list[str]]:
        """The marks, and notes on how the code ran."""
        replaced = self.notes_on_files(work)
        notes = list(replaced)
        marks: dict[str, Mark] = {}
        uses: dict[str, list[str]] = {}
        attempts_at: dict[str, Attempts] = {}
        for session, own in self.sessions(work, names):
            attempts = Attempts(session, self.keys, self.suite.packages, replaced)
            attempts_at |= dict.fromkeys(own, attempts)
            notebook = self.suite.notebook_of(own[0])
            runs = (
                ImportedAttempts(session, self.suite, notebook, attempts) if notebook else attempts
            )
            marks |= runs.marks(own)
            notes += [f"{session.file}: {note}" if work.parts else note for note in runs.notes]
            # An imported course keeps the scores that its own tool gives.
            if not notebook and sum(map(is_wrong, marks.values())) > (0 if work.parts else 1):
                uses |= session.built_from()
        if uses:
            questions = [self.keys[name].question for name in names]
            marks = follow_through(
                questions,
                marks,
                uses,
                lambda name, code: attempts_at[name].with_earlier(name, code),
            )
        return marks, unexpected(notes, self.keys.values())

    def _replaced_files(self, work: Work) -> list[str]:
        """The student's edited copies of the files that the assignment locks."""
        folder = work.file[: work.file.rfind("/") + 1]
        return [
            path
            for name, ours in self.suite.locked_files.items()
            for path in dict.fromkeys((name, folder + name))
            if path in work.files and _differs(work.files[path], ours)
        ]


def _differs(theirs: bytes, ours: bytes) -> bool:
    """Line endings do not count, since Git and editors change them."""
    return theirs != ours and theirs.splitlines() != ours.splitlines()
