"""Spreading submissions over cores or a cluster. Only the executor differs between the two."""

import functools
import itertools
import os
import threading
from collections.abc import Iterable, Iterator
from concurrent import futures
from typing import NamedTuple

from msgspec import Struct, msgpack

from grader.errors import GraderError
from grader.grading.engine import engine
from grader.grading.executors import cluster, local
from grader.grading.submission import SubmissionGrader
from grader.records.folders import SHIPPED, secret_folders
from grader.records.results import Result
from grader.records.suite import Suite
from grader.records.work import Work
from grader.sandbox.policy import Policy

MAX_CHUNK = 16

# One for each run and thread, reused from chunk to chunk.
_graders: dict[tuple[bytes, int], SubmissionGrader] = {}
# By run. A forked worker inherits these, so the course's data is neither sent nor held twice.
_jobs: dict[bytes, "Job"] = {}


class Task(NamedTuple):
    student: str
    work: Work
    questions: tuple[str, ...]


class GradedTask(NamedTuple):
    student: str
    result: Result
    confinement: str


class Job(Struct, frozen=True):
    suite: Suite
    policy: Policy
    engine: str


def grade_all(
    job: Job, tasks: Iterable[Task], at_most: int, jobs: int, scheduler: str | None
) -> Iterator[list[GradedTask]]:
    """Outcomes as they arrive. Tasks are taken only as workers need them, so memory stays flat."""
    tasks = iter(tasks)
    if (first := next(tasks, None)) is None:
        return
    tasks = itertools.chain([first], tasks)
    token = os.urandom(16)  # a cluster may serve several runs at once
    clean_up = functools.partial(_close_graders, token)
    if not scheduler:
        _jobs[token] = job
    with (
        cluster(scheduler, clean_up)
        if scheduler
        else local(min(jobs, at_most), clean_up) as workers
    ):
        shared = workers.share(msgpack.encode(job)) if workers.share else b""
        running: set[futures.Future[bytes]] = set()
        while True:
            width = workers.size()
            while len(running) < 2 * width and not any(future.done() for future in running):
                # Chunks shrink toward the end, so that no worker is left with a long tail.
                size = max(1, min(MAX_CHUNK, at_most // (4 * width)))
                if not (chunk := list(itertools.islice(tasks, size))):
                    break
                at_most -= len(chunk)
                running.add(
                    workers.executor.submit(grade_chunk, token, shared, msgpack.encode(chunk))
                )
            if not running:
                return
            done, running = futures.wait(running, return_when=futures.FIRST_COMPLETED)
            for future in done:
                yield msgpack.decode(future.result(), type=list[GradedTask])


def grade_chunk(token: bytes, job: bytes, tasks: bytes) -> bytes:
    """What every worker runs, here or elsewhere. It needs nothing but its arguments."""
    grader = _grader(token, job)
    confinement = str(grader.sandbox.confinement)
    return msgpack.encode(
        [
            GradedTask(task.student, grader.grade(task.work, task.questions), confinement)
            for task in msgpack.decode(tasks, type=list[Task])
        ]
    )


def _grader(token: bytes, encoded: bytes) -> SubmissionGrader:
    owner = token, threading.get_ident()
    if owner not in _graders:
        job = _jobs.get(token) or msgpack.decode(encoded, type=Job)
        if job.engine != engine():
            raise GraderError("A worker runs another version of the grader; install the same one.")
        # On another machine, the shipped course may be installed somewhere else.
        secrets = dict.fromkeys((*job.policy.secrets, *map(str, secret_folders(SHIPPED))))
        policy = Policy(tuple(secrets), job.policy.required, token.hex())
        _graders[owner] = SubmissionGrader(job.suite, policy)
    return _graders[owner]


def _close_graders(token: bytes) -> None:
    _jobs.pop(token, None)
    for owner in list(_graders):
        if owner[0] == token:
            _graders.pop(owner).close()
