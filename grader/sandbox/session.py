"""Questioning one submission. A child that dies is replaced, so one failure costs one request."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from grader.records import codec
from grader.records.suite import Question, Suite
from grader.records.work import Work
from grader.runtime.calling import Observation
from grader.runtime.program import MAX_STOPPED_STATEMENTS, Answer, Loaded
from grader.runtime.values.plain import leaves, plain
from grader.sandbox.host import Sandbox
from grader.sandbox.inside.protocol import Ask, Load
from grader.sandbox.process import STEPS_PER_REQUEST, Allowance, Process, Stopped

MAX_LOADED_SIZE = 512 << 10
REPLY_ALLOWANCE = 128 << 10  # on top of twice the size of the largest answer that the rubric knows
FLOAT_SIZE = 9  # an expected int may come back as a float
SLOW_SECONDS = 0.15
DECODE_SECONDS_PER_MB = 2

_decode_loaded = msgspec.msgpack.Decoder(Loaded).decode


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
        expected = codec.join(case.expected for case in cases)
        ints = sum(type(leaf) is int for leaf in leaves(codec.decode(expected)))
        known = max([len(expected), *(len(mistake.values) for mistake in question.misconceptions)])
        max_reply = REPLY_ALLOWANCE + 2 * known + FLOAT_SIZE * ints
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
        self._beside, self._setup_seconds = work.files, suite.setup_seconds
        self._all_names = self._names = suite.names
        steps = suite.setup_seconds + sum(question.seconds for question in suite.questions)
        self._allowance = Allowance(STEPS_PER_REQUEST * steps)
        self._stopped: dict[int, str] = {}
        self._process: Process | None = None
        self._is_slow = self._knows_hidden_cases = self._is_barred = False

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
            left = self._allowance.seconds
            try:
                reply = process.receive(self._setup_seconds, MAX_LOADED_SIZE)
                self._is_slow = left - self._allowance.seconds > SLOW_SECONDS
                return _decode_loaded(reply)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                stop = process.garbled()
            except Stopped as stopped:
                stop = stopped
            self._process = None
            if (
                stop.step < 0
                or stop.step in self._stopped
                or len(self._stopped) >= 2 * MAX_STOPPED_STATEMENTS
            ):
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
            if self._process is None and not self._is_barred:
                self.load(self._names)
            if (process := self._process) is None or self._is_barred:
                reason = "The code could not be run again."
                yield from ((batch, Stopped("crashed", reason, 0)) for batch in pending)
                return
            self._knows_hidden_cases |= not all(batch.observed for batch in pending)
            process.send(*(batch.request for batch in pending))
            try:
                while pending:
                    batch = pending.pop(0)
                    yield batch, self._results(process, batch)
            except Stopped as stopped:
                self._process = None
                pending = [later for later in pending if later.question is not batch.question]
                yield batch, stopped

    def observe(self, question: Question, index: int) -> Observation | Stopped:
        """One case, with its output and traceback."""
        [(_, results)] = self.ask([Batch.of(question, [index], observed=True)])
        return results if isinstance(results, Stopped) else results[0]

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _results(self, process: Process, batch: Batch) -> list[Any]:
        reply = process.receive(batch.question.seconds, batch.max_reply)
        started = time.thread_time()
        try:
            results = codec.decode(reply)
        except codec.Malformed:
            results = None
        # Only keys that were crafted to collide take this long, and no limit reaches us out here.
        self._is_barred = time.thread_time() - started > DECODE_SECONDS_PER_MB * max(
            0.25, len(reply) / 1e6
        )
        if self._is_barred or type(results) is not list or len(results) != len(batch.indexes):
            raise process.garbled()
        return [_observation(process, r) for r in results] if batch.observed else results


def _observation(process: Process, result: Any) -> Observation:
    match result:
        case [value, str(printed), str(traceback)]:
            return Observation(plain(value), printed, traceback)
    raise process.garbled()
