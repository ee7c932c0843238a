"""One child, seen from outside: its pipes, and the limits that it cannot lift."""

import os
import select
import signal
import time
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grader.errors import GraderError
from grader.sandbox.host import ForkServer
from grader.sandbox.inside.protocol import CONFINED, HEADER, OUT_OF_MEMORY, frame
from grader.sandbox.scratch import Scratch

TICK_MS = 25  # how often a child that has not replied is checked against its limits
STEPS_PER_REQUEST = 10  # a whole request gets this many times the limit of one step
MAX_THREADS = 256
_TOGETHER = "Taken together,"

Cause = Literal["timed out", "out of memory", "crashed"]


class Stopped(Exception):
    """The child crashed or passed a limit. We word the reason, so it is safe to quote."""

    def __init__(self, cause: Cause, reason: str, step: int) -> None:
        self.cause, self.reason, self.step = cause, reason, step
        self.is_shared = reason.startswith(_TOGETHER)  # no single step was too slow


@dataclass
class TimeBudget:
    """The time that is left to all of one submission's children together."""

    seconds: float


class Process:
    def __init__(self, server: ForkServer, scratch: Scratch, budget: TimeBudget) -> None:
        self._server, self._scratch, self._budget = server, scratch, budget
        their_requests, self._requests = os.pipe()
        self._replies, their_replies = os.pipe()
        self._is_alive = False
        try:
            self._pid = server.fork(their_requests, their_replies)
        except BaseException:
            self._close_pipes()
            raise
        finally:
            os.close(their_requests)
            os.close(their_replies)
        self._is_alive = True
        self._is_confined = False
        os.set_blocking(self._requests, False)
        self._outbox, self._inbox = bytearray(), bytearray()
        self._poll = select.poll()
        self._poll.register(self._replies, select.POLLIN)

    def send(self, *payloads: bytes) -> None:
        for payload in payloads:
            self._outbox += frame(payload)
        self._poll.register(self._requests, select.POLLOUT)

    def receive(self, seconds: float, max_size: int) -> bytes:
        """The next reply. Each step may take `seconds`. Raises Stopped if no reply comes."""
        meter = None
        next_tick = time.monotonic() + TICK_MS / 1000
        while (reply := self._take_reply(max_size)) is None:
            for descriptor, _ in self._poll.poll(TICK_MS):
                self._write() if descriptor == self._requests else self._read()
            if time.monotonic() >= next_tick:
                meter = meter or _Meter(self._pid)
                self._enforce_limits(meter.read(self._server.step), seconds)
                next_tick = time.monotonic() + TICK_MS / 1000
        self._scratch.require_room()
        return reply

    def stop(self, cause: Cause, reason: str) -> Stopped:
        step = self._server.step
        self.close()
        if not self._is_confined:  # no code of the student's has run
            raise GraderError("A process took too long to set up; is the disk slow or full?")
        return Stopped(cause, reason, step)

    def close(self) -> int:
        if not self._is_alive:
            return 0
        self._is_alive = False
        try:
            return self._server.reap()
        finally:
            self._close_pipes()
            self._scratch.empty()

    def _close_pipes(self) -> None:
        os.close(self._requests)
        os.close(self._replies)

    def _take_reply(self, max_size: int) -> bytes | None:
        if len(self._inbox) < HEADER.size:
            return None
        (size,) = HEADER.unpack_from(self._inbox)
        if size > max_size:
            raise self.garbled()
        if len(self._inbox) < (end := HEADER.size + size):
            return None
        reply = bytes(self._inbox[HEADER.size : end])
        del self._inbox[:end]
        return reply

    def garbled(self) -> Stopped:
        return self.stop("crashed", "It interfered with the grader's connection to it.")

    def _write(self) -> None:
        try:
            del self._outbox[: os.write(self._requests, self._outbox)]
        except BrokenPipeError:  # the child has gone; `_read` takes its last replies, and says why
            self._outbox.clear()
        if not self._outbox:
            self._poll.unregister(self._requests)

    def _read(self) -> None:
        if data := os.read(self._replies, 1 << 16):
            self._inbox += data if self._is_confined else data.removeprefix(CONFINED)
            self._is_confined = True
            return
        self._scratch.require_room()
        step, code = self._server.step, self.close()
        if not self._is_confined:
            why = f" ({os.strerror(code)})" if code > 1 else ""
            raise GraderError(f"A process could not be set up{why}; see `grader doctor`.")
        if code == OUT_OF_MEMORY:
            raise Stopped("out of memory", "It ran out of memory.", step)
        how = "crashed" if code == -signal.SIGSEGV else "exited"
        raise Stopped("crashed", f"The Python interpreter {how}.", step)

    def _enforce_limits(self, use: "_Usage", seconds: float) -> None:
        self._budget.seconds -= use.last_tick
        if use.step_cpu > seconds:
            raise self.stop("timed out", f"It ran past its limit of {seconds:g} s of CPU time.")
        if use.step_asleep > seconds:
            raise self.stop("timed out", f"It slept or waited for more than {seconds:g} s.")
        if use.total > (limit := seconds * STEPS_PER_REQUEST):
            raise self.stop(
                "timed out", f"{_TOGETHER} the calls ran past their limit of {limit:g} s."
            )
        if use.last_tick and self._budget.seconds < 0:
            raise self.stop("timed out", f"{_TOGETHER} the answers ran past the time limit.")
        if use.threads > MAX_THREADS:
            raise self.stop("crashed", f"It started more than {MAX_THREADS} threads.")
        if self._scratch.is_over_limit(self._pid):
            raise self.stop("crashed", "It wrote more to disk than a submission may.")
        self._scratch.require_room()


class _Usage(NamedTuple):
    step_cpu: float = 0
    step_asleep: float = 0
    total: float = 0
    last_tick: float = 0
    threads: int = 1


class _Meter:
    """Measures a child's CPU time and sleep. Time spent waiting for a core is not counted."""

    def __init__(self, pid: int) -> None:
        import psutil  # few requests last a tick, so most runs never need it

        self._process = psutil.Process(pid)
        self._idle = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
        self._cpu = sum(self._process.cpu_times()[:2])
        self._step: int | None = None
        self._usage = _Usage()

    def read(self, step: int) -> _Usage:
        cpu_before, self._cpu = self._cpu, sum(self._process.cpu_times()[:2])
        cpu = self._cpu - cpu_before
        asleep = max(0, TICK_MS / 1000 - cpu) if self._process.status() in self._idle else 0
        so_far = self._usage if step == self._step else _Usage(total=self._usage.total)
        self._step = step
        self._usage = _Usage(
            so_far.step_cpu + cpu,
            so_far.step_asleep + asleep,
            so_far.total + cpu + asleep,
            cpu + asleep,
            self._process.num_threads(),
        )
        return self._usage
