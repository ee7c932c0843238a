"""Questioning one submission. A child that dies is replaced, so one failure costs one request."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from grader.portable.calling import Observation
from grader.portable.plain import plain
from grader.portable.program import PATIENCE, Answer, Loaded
from grader.records import codec
from grader.records.suite import Question, Suite
from grader.records.work import Work
from grader.sandbox.host import Sandbox
from grader.sandbox.inside.protocol import Ask, Load
from grader.sandbox.process import STEPS_PER_REQUEST, Allowance, Process, Stopped

MAX_LOADED_SIZE = 1 << 20
REPLY_ALLOWANCE = 256 << 10  # on top of a multiple of the expected values' size
REPLY_MULTIPLE = 10
SLOW_SECONDS = 0.25


class Batch(NamedTuple):
    """Some of one question's cases, encoded once for the whole class."""

    question: Question
    indexes: tuple[int, ...]
    observed: bool  # whether the reply has each call's output and traceback
    request: bytes
    max_reply: int

    @classmethod
    def of(cls, question: Question, indexes: Sequence[int], *, observed: bool) -> "Batch":
        cases = [question.cases[index] for index in indexes]
        max_reply = REPLY_ALLOWANCE + REPLY_MULTIPLE * sum(len(case.expected) for case in cases)
        ask = Ask(
            question.name,
            question.kind == "function",
            codec.join(case.arguments for case in cases),
            observed,
            question.repeat,
            question.forbid,
            max_reply,
        )
        return cls(question, tuple(indexes), observed, msgspec.msgpack.encode(ask), max_reply)


class Session:
    def __init__(self, sandbox: Sandbox, work: Work, suite: Suite) -> None:
        self._scratch, self._server = sandbox.scratch, sandbox.server_for(work)
        self._cells = tuple(cell for cell in work.cells if cell.source not in suite.added_cells)
        self._beside, self._setup_seconds = work.beside, suite.setup_seconds
        self._all_names = self._names = suite.names
        steps = suite.setup_seconds + sum(question.seconds for question in suite.questions)
        self._allowance = Allowance(STEPS_PER_REQUEST * steps)
        self._stopped: dict[int, str] = {}
        self._process: Process | None = None
        self._is_slow = self._knows_hidden_cases = False

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self, names: Sequence[str]) -> Loaded:
        """Start afresh, in a child that has seen no case, with what these answers need."""
        self.close()
        self._names, self._knows_hidden_cases = tuple(names), False
        while True:
            self._process = process = Process(self._server, self._scratch, self._allowance)
            load = Load(self._cells, self._beside, self._names, self._stopped)
            process.send(msgspec.msgpack.encode(load))
            started = time.monotonic()
            try:
                reply = process.receive(self._setup_seconds, MAX_LOADED_SIZE)
                self._is_slow = time.monotonic() - started > SLOW_SECONDS
                return msgspec.convert(codec.decode(reply), Loaded)
            except (codec.Malformed, msgspec.ValidationError):
                stop = process.garbled()
            except Stopped as stopped:
                stop = stopped
            self._process = None
            if stop.step < 0 or stop.step in self._stopped or len(self._stopped) >= 2 * PATIENCE:
                note = f"The code could not be loaded. {stop.reason}"
                return Loaded(dict.fromkeys(names, Answer(error=note)), notes=(note,))
            self._stopped[stop.step] = stop.reason

    def prepare_to_show(self, name: str) -> None:
        """Get a child that knows no case but those that feedback shows.

        That is a new child for each question, unless the top-level code is slow to run again.
        """
        if not self._is_slow:
            self.load([name])
        elif self._knows_hidden_cases or name not in self._names:
            self.load(self._all_names)

    def ask(self, batches: Sequence[Batch]) -> Iterator[tuple[Batch, list[Any] | Stopped]]:
        """Each batch's results. After a stop, that question's later batches are left out."""
        pending = list(batches)
        while pending:
            if self._process is None:
                self.load(self._names)
            if (process := self._process) is None:
                reason = "The code could not be loaded again."
                yield from ((batch, Stopped("crashed", reason, 0)) for batch in pending)
                return
            self._knows_hidden_cases |= not all(batch.observed for batch in pending)
            process.send(*(batch.request for batch in pending))
            try:
                while pending:
                    batch = pending.pop(0)
                    yield batch, _results(process, batch)
            except Stopped as stopped:
                self._process = None
                pending = [later for later in pending if later.question is not batch.question]
                yield batch, stopped

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None


def _results(process: Process, batch: Batch) -> list[Any]:
    reply = process.receive(batch.question.seconds, batch.max_reply)
    try:
        results = codec.decode(reply)
    except codec.Malformed:
        raise process.garbled() from None
    if type(results) is not list or len(results) != len(batch.indexes):
        raise process.garbled()
    if not batch.observed:
        return results
    observations = []
    for result in results:
        match result:
            case [value, str(printed), str(traceback)]:
                observations.append(Observation(plain(value), printed, traceback))
            case _:
                raise process.garbled()
    return observations
