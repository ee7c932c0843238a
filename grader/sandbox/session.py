"""Running one submission and calling its answers. A child that dies is replaced by a new one."""

import functools
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from grader.records import codec
from grader.records.suite import Question, Suite
from grader.runtime.calling import Observation
from grader.runtime.cells import Cell, module_cell
from grader.runtime.imports import imported_modules
from grader.runtime.loaded import Answer, Loaded
from grader.runtime.positions import END, Position, check_positions
from grader.runtime.program import MAX_STOPPED_STATEMENTS
from grader.runtime.values.plain import leaves, plain
from grader.sandbox.host import Sandbox
from grader.sandbox.inside.protocol import Ask, Load, RunTo, Trace
from grader.sandbox.process import STEPS_PER_REQUEST, Process, Stopped, TimeBudget

MAX_LOADED_SIZE = 512 << 10
REPLY_MARGIN = 128 << 10  # on top of twice the size of the largest answer that the rubric knows
FLOAT_SIZE = 9  # an expected int may come back as a float
DECODE_SECONDS_PER_MB = 2

_UNDECODABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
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
        max_reply = REPLY_MARGIN + 2 * known + FLOAT_SIZE * ints
        ask = Ask(question.probe, codec.join(case.arguments for case in cases), observed, max_reply)
        return cls(question, tuple(indexes), observed, msgspec.msgpack.encode(ask), max_reply)


class Session:
    """One script or notebook. Each `start` begins a run of it, in a child that has seen no case."""

    def __init__(
        self,
        sandbox: Sandbox,
        suite: Suite,
        file: str,
        cells: Sequence[Cell],
        files: Mapping[str, bytes] = {},
    ) -> None:
        self.file, self._sandbox, self._suite = file or f"{suite.name}.py", sandbox, suite
        self._given_cells, self._files = cells, dict(files)
        # The handout's own set-up and checks would only take time.
        self._cells = tuple(
            cell._replace(source="") if cell.source in suite.added_cells else cell for cell in cells
        )
        if len(cells) == 1 and cells[0].number is None:
            self._files.setdefault(self.file, cells[0].source.encode())
        self._source = _all_code(self._cells, files, suite)
        self._names = tuple(dict.fromkeys(n for q in suite.questions for n in q.probe.needs))
        steps = suite.setup_seconds + sum(question.seconds for question in suite.questions)
        self._budget = TimeBudget(STEPS_PER_REQUEST * steps)
        self._stopped: dict[object, dict[int, str]] = {}
        self._process: Process | None = None
        self._whole, self._share, self._position = False, 1.0, END
        self._earlier: dict[str, str] = {}
        self._refuses_more = False

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def without_code(self) -> "Session":
        """A session in which nothing of the student's runs, with the same libraries at hand."""
        session = Session(self._sandbox, self._suite, "", ())
        session._source, session._whole = self._source, True
        return session

    @property
    def stopped_statements(self) -> int:
        return len(self._stopped_steps())

    def position_of(self, question: str) -> Position:
        return self._checks.get(question, END)

    @functools.cached_property
    def _checks(self) -> dict[str, Position]:
        return check_positions(self._given_cells)

    def start(self, *, whole: bool, share: float = 1, earlier: Mapping[str, str] = {}) -> None:
        """Begin a whole run, or one of the definitions. Calls get `share` of their usual time.

        `earlier` is the solution's code for some answers, by name, to stand in for the student's.
        """
        self.close()
        self._whole, self._share, self._earlier = whole, share, dict(earlier)

    def run_to(self, position: Position = END) -> Loaded:
        """If a statement hangs or crashes, the run begins again without it."""
        self._position, stopped = position, self._stopped_steps()
        while True:
            self._process = process = self._process or self._fork()
            process.send(msgspec.msgpack.encode(RunTo(position)))
            try:
                return _decode_loaded(process.receive(self._suite.setup_seconds, MAX_LOADED_SIZE))
            except _UNDECODABLE:
                stop = process.garbled()
            except Stopped as error:
                stop = error
            self._process = None
            if stop.step < 0 or stop.step in stopped or len(stopped) >= 2 * MAX_STOPPED_STATEMENTS:
                note = f"The code could not be run. {stop.reason}"
                return Loaded(dict.fromkeys(self._names, Answer(error=note)), (), (note,), (note,))
            stopped[stop.step] = stop.reason

    def ask(self, batches: Sequence[Batch]) -> Iterator[tuple[Batch, list[Any] | Stopped]]:
        """Each batch's results. If one hangs or crashes, the rest of that question is skipped."""
        pending = list(batches)
        while pending:
            if self._process is None and not self._refuses_more:
                self.run_to(self._position)
            if (process := self._process) is None or self._refuses_more:
                reason = "The code could not be run again."
                yield from ((batch, Stopped("crashed", reason, 0)) for batch in pending)
                return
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

    def built_from(self) -> dict[str, list[str]]:
        """For each answer, the others that its code uses. Empty if the child fails to reply."""
        self._process = process = self._process or self._fork()
        process.send(msgspec.msgpack.encode(Trace()))
        try:
            reply = process.receive(self._suite.setup_seconds, MAX_LOADED_SIZE)
            return msgspec.msgpack.decode(reply, type=dict[str, list[str]])
        except (Stopped, *_UNDECODABLE):
            self.close()
            return {}

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _stopped_steps(self) -> dict[int, str]:
        """The steps that have hung or crashed in runs of this kind, and why."""
        return self._stopped.setdefault((self._whole, *self._earlier), {})

    def _fork(self) -> Process:
        whole, stopped = self._whole, self._stopped_steps()
        source = "\n".join((self._source, *self._earlier.values()))
        runs_all = whole or any(question.probe.is_program for question in self._suite.questions)
        server = self._sandbox.server_for(imported_modules(source, whole=runs_all))
        process = Process(server, self._sandbox.scratch, self._budget)
        load = Load(self.file, self._cells, self._files, self._names, whole, stopped, self._earlier)
        process.send(msgspec.msgpack.encode(load))
        return process

    def _results(self, process: Process, batch: Batch) -> list[Any]:
        reply = process.receive(self._share * batch.question.seconds, batch.max_reply)
        started = time.thread_time()
        try:
            results = codec.decode(reply)
        except codec.Malformed:
            results = None
        # A dict whose keys were crafted to collide is slow to decode, and the time limits do not
        # cover our own process. So a submission gets to send such a reply only once.
        limit = DECODE_SECONDS_PER_MB * max(0.25, len(reply) / 1e6)
        self._refuses_more = time.thread_time() - started > limit
        if self._refuses_more or type(results) is not list or len(results) != len(batch.indexes):
            raise process.garbled()
        return [_observation(process, r) for r in results] if batch.observed else results


def _all_code(cells: Sequence[Cell], files: Mapping[str, bytes], suite: Suite) -> str:
    """Everything that may run in the child. It decides which libraries the server loads."""
    endings = (".py", ".ipynb") if any("%run" in cell.source for cell in cells) else ".py"
    modules = (data for name, data in {**suite.data, **files}.items() if name.endswith(endings))
    code = (cell.source for cell in (*cells, *map(module_cell, modules)))
    probes = (q.probe.source for q in suite.questions if "import " in q.probe.source)
    return "\n".join((*code, *probes))


def _observation(process: Process, result: Any) -> Observation:
    match result:
        case [value, str(printed), str(traceback), str(obstacle), [*yields], str(end), str(loop)]:
            return Observation(plain(value), printed, traceback, obstacle, plain(yields), end, loop)
    raise process.garbled()
