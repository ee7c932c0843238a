"""Running an imported notebook's tests on one submission.

One child runs the student's code and records the values that each test needs. A second child, in
which none of that code runs, judges those values. Judging depends on nothing else, so values that
are the solution's to the last bit pass without it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import msgspec

from grader.records import codec
from grader.records.folders import content_hash
from grader.records.imported import Halves, ImportedNotebook
from grader.records.suite import Question, Suite
from grader.runtime.cells import Cell
from grader.runtime.judging import Outcome
from grader.runtime.loaded import Loaded
from grader.runtime.positions import END, Position
from grader.runtime.probe import Probe
from grader.sandbox.inside.protocol import Ask
from grader.sandbox.process import Stopped
from grader.sandbox.session import Batch, Session

TestId = tuple[str, int]  # a question's name, and the test's index in it

MAX_RECORDING = 64 << 20
SHARE_AFTER_A_STOP = 0.1  # of the time limit, or one endless loop would cost it for every test

# A recording stays encoded in the grader's process, which only passes it on.
_RECORD = Probe(
    """from grader.records import codec
from grader.runtime.recording import record
def probe(student, inside, in_copy):
    return codec.encode(record(inside, vars(student), in_copy=in_copy))
""",
    (),
    in_place=True,
)
_JUDGE = Probe(
    """from grader.records import codec
from grader.runtime.judging import judge
def probe(nobody, outside, texts, recording):
    return list(judge(outside, texts, codec.decode(recording)))
""",
    (),
    in_place=True,
)


class Tested(NamedTuple):
    outcomes: dict[TestId, Outcome | Stopped]
    loaded: Loaded
    pass_at_the_end: Collection[TestId] = ()  # of those that failed where they stand


class NotebookRun:
    def __init__(self, session: Session, notebook: ImportedNotebook, suite: Suite) -> None:
        self._session, self._seconds = session, suite.setup_seconds
        self._needs = {question.name: question.probe.needs for question in suite.questions}
        self._in_copy = notebook.tool == "otter"
        self._stopped: dict[TestId, Stopped] = {}
        self.known_passes = dict(suite.known_passes)  # and those of this submission, as they come

    def test(self, tests: Mapping[TestId, Halves], only_for: Sequence[TestId] = ()) -> Tested:
        """Run the notebook in a new child, which is sent these tests and no others.

        With `only_for`, the run ends after the last of those tests.
        """
        end = max(map(self._position, only_for), default=END)
        tests = {test: halves for test, halves in tests.items() if self._position(test) <= end}
        with self._session as session:
            # A process that had to be replaced has lost what earlier tests did, so start again.
            while (recorded := self._record(tests, end)) is None:
                pass
            recordings, at_check, loaded = recorded
            late = {} if only_for else self._record_if_changed(tests, at_check, loaded)
        with session.without_code() as judge:
            outcomes = self._judged(judge, tests, recordings)
            late = {test: each for test, each in late.items() if not has_passed(outcomes[test])}
            second = self._judged(judge, tests, late)
        return Tested(
            {test: self._stopped.get(test) or outcomes[test] for test in tests},
            loaded,
            [test for test, outcome in second.items() if has_passed(outcome)],
        )

    def _judged(
        self, judge: Session, tests: Mapping[TestId, Halves], recordings: Mapping[TestId, object]
    ) -> dict[TestId, Outcome | Stopped]:
        outcomes: dict[TestId, Outcome | Stopped] = {}
        requests: dict[tuple[TestId, str], Batch] = {}
        for test, recording in recordings.items():
            batch = self._request(test, _JUDGE, tests[test].outside, tests[test].texts, recording)
            if (digest := content_hash(batch.request)) in self.known_passes:
                outcomes[test] = Outcome(True, self.known_passes[digest])
            else:
                requests[test, digest] = batch
        replies = judge.ask(list(requests.values()))
        for (test, digest), (_, reply) in zip(requests, replies, strict=True):
            outcomes[test] = outcome = _outcome(reply)
            if isinstance(outcome, Outcome) and outcome.passed:
                self.known_passes[digest] = outcome.credit
        return outcomes

    def _record_if_changed(
        self, tests: Mapping[TestId, Halves], at_check: Mapping[TestId, Loaded], end: Loaded
    ) -> dict[TestId, object]:
        """Record again, at the end, the tests of any answer that was changed after its check."""
        recordings = {}
        for test, then in at_check.items():
            if any(
                then.answers.get(name) != end.answers.get(name) for name in self._needs[test[0]]
            ):
                request = self._request(test, _RECORD, tests[test].inside, True)
                [(_, reply)] = self._session.ask([request])
                if isinstance(reply, Stopped):
                    break
                recordings[test] = reply[0]
        return recordings

    def _record(
        self, tests: Mapping[TestId, Halves], end: Position
    ) -> tuple[dict[TestId, object], dict[TestId, Loaded], Loaded] | None:
        session, recordings = self._session, {}
        at_check: dict[TestId, Loaded] = {}
        session.start(whole=True, share=SHARE_AFTER_A_STOP if self._stopped else 1)
        stops = session.stopped_statements
        runnable = (test for test in tests if test not in self._stopped)
        for position, group in groupby(sorted(runnable, key=self._position), self._position):
            here = dict.fromkeys(group, session.run_to(position))
            at_check |= here
            requests = [self._request(t, _RECORD, tests[t].inside, self._in_copy) for t in here]
            for test, (_, reply) in zip(here, session.ask(requests), strict=True):
                if isinstance(reply, Stopped):
                    self._stopped[test] = reply
                    return None
                recordings[test] = reply[0]
        loaded = session.run_to(end)
        return (recordings, at_check, loaded) if session.stopped_statements == stops else None

    def _position(self, test: TestId) -> Position:
        return self._session.position_of(test[0])

    def _request(self, test: TestId, probe: Probe, *arguments: object) -> Batch:
        ask = Ask(probe, codec.encode([arguments]), False, MAX_RECORDING)
        question = Question(test[0], probe, seconds=self._seconds)
        return Batch(question, (0,), False, msgspec.msgpack.encode(ask), MAX_RECORDING)


def has_passed(outcome: Outcome | Stopped) -> bool:
    return isinstance(outcome, Outcome) and outcome.passed


def _outcome(reply: list[object] | Stopped) -> Outcome | Stopped:
    match reply:
        case [list(fields)]:
            return Outcome(*fields)
        case Stopped():
            return reply
    return Outcome(False, doubt="what the code gave was too large or too strange to be judged")


def cells_to_run(cells: Sequence[Cell], notebook: ImportedNotebook) -> Iterator[Cell]:
    """With locked cells restored, seeds set, and a check in place of each test cell."""
    last = {cell.tag: cell for cell in cells}
    tagged = set(map(notebook.by_tag.get, last))
    for cell in cells:
        # As in nbgrader, a pasted cell's id counts only on its last copy. The others just run.
        tag = cell.tag if notebook.tool == "otter" or cell is last[cell.tag] else ""
        if notebook.seed and not cell.source.startswith("%%"):
            yield Cell(cell.number, notebook.seed)
        source = notebook.locked.get(tag, cell.source)
        question = notebook.question_at(cell._replace(tag=tag))
        if question and (tag or question not in tagged):
            before = f"{source}\n{notebook.seed}\n" if notebook.tool == "otter" else ""
            source = f"{before}otter.check({question!r})"  # which only marks the place
        yield cell._replace(source=source)
