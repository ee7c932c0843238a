"""Spreading submissions over cores or a cluster. Only the executor differs between the two."""

import contextlib
import functools
import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from typing import Any, NamedTuple

import msgspec

from grader.authoring.course import SHIPPED, Course
from grader.grading.bench import Bench
from grader.grading.processes import ProcessPool
from grader.records.results import Result
from grader.records.suite import Suite
from grader.records.work import Work
from grader.sandbox.policy import Policy

MAX_CHUNK = 16

_benches: dict[tuple[bytes, int], Bench] = {}  # by run and thread, kept warm between chunks


class Task(NamedTuple):
    student: str
    work: Work
    questions: tuple[str, ...]


class Outcome(NamedTuple):
    student: str
    result: Result
    confinement: str


class Job(msgspec.Struct, frozen=True):
    suite: Suite
    policy: Policy


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_all(
    job: Job, tasks: Iterable[Task], at_most: int, jobs: int, scheduler: str | None
) -> Iterator[list[Outcome]]:
    """Outcomes as they arrive. Tasks are taken only as workers need them, so memory stays flat."""
    tasks = iter(tasks)
    if (first := next(tasks, None)) is None:
        return
    tasks = itertools.chain([first], tasks)
    encoded = msgspec.msgpack.encode(job)
    token = os.urandom(16)  # a cluster may serve several runs at once
    with _executor(min(jobs, at_most), scheduler, token) as (executor, width):
        running: set[futures.Future[bytes]] = set()
        while True:
            # Chunks shrink toward the end, so that no worker is left with a long tail.
            size = max(1, min(MAX_CHUNK, at_most // (4 * width)))
            if chunk := list(itertools.islice(tasks, size)):
                at_most -= len(chunk)
                running.add(
                    executor.submit(grade_chunk, token, encoded, msgspec.msgpack.encode(chunk))
                )
            elif not running:
                return
            is_saturated = not chunk or len(running) >= 2 * width
            done, running = futures.wait(
                running, None if is_saturated else 0, futures.FIRST_COMPLETED
            )
            for future in done:
                yield msgspec.msgpack.decode(future.result(), type=list[Outcome])


def grade_chunk(token: bytes, job: bytes, tasks: bytes) -> bytes:
    """What every worker runs, here or elsewhere. It needs nothing but its arguments."""
    bench = _bench(token, job)
    confinement = str(bench.sandbox.confinement)
    return msgspec.msgpack.encode(
        [
            Outcome(task.student, bench.grade(task.work, task.questions), confinement)
            for task in msgspec.msgpack.decode(tasks, type=list[Task])
        ]
    )


def _bench(token: bytes, encoded: bytes) -> Bench:
    owner = token, threading.get_ident()
    if owner not in _benches:
        job = msgspec.msgpack.decode(encoded, type=Job)
        # On another machine, the shipped course may be installed somewhere else.
        secrets = dict.fromkeys((*job.policy.secrets, *map(str, Course(SHIPPED).secrets)))
        _benches[owner] = Bench(job.suite, Policy(tuple(secrets), job.policy.required))
    return _benches[owner]


def _close_benches(token: bytes | None = None) -> None:
    for owner in list(_benches):
        if token in (None, owner[0]):
            _benches.pop(owner).close()


@contextlib.contextmanager
def _executor(
    jobs: int, scheduler: str | None, token: bytes
) -> Iterator[tuple[futures.Executor, int]]:
    if scheduler:
        from grader.grading.cluster import cluster

        with cluster(scheduler, functools.partial(_close_benches, token)) as connected:
            yield connected
    elif jobs == 1:
        try:
            yield _InThisProcess(), 1
        finally:
            _close_benches()
    else:
        with ProcessPool(jobs, _close_benches) as pool:
            yield pool, jobs


class _InThisProcess(futures.Executor):
    def submit(
        self, function: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> futures.Future[Any]:
        future: futures.Future[Any] = futures.Future()
        future.set_result(function(*args, **kwargs))
        return future
