"""Getting an assignment's suite. The last one is used again if no file behind it has changed.

Otherwise the rubric is run, in an interpreter of its own. So a seed gives the same cases whichever
command asks, and the grading process never has to import Hypothesis.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.authoring.course import Assignment, Course
from grader.errors import GraderError
from grader.records.folders import SHIPPED, cache_folder, content_hash, write_whole
from grader.records.suite import Suite

Stamp = tuple[int, int] | None  # a file's time of change and its size; None if it does not exist

_START = "import sys; sys.path[0] = sys.argv[1]; import grader.authoring.build_suite as b; b.main()"


class ToVerify(msgspec.Struct, frozen=True):
    """What `verify` needs to know about a question, and grading does not."""

    alternatives: dict[str, bytes]  # each right answer's values
    waivers: list[str]
    lazy_answer: str  # a sentence about one that earns marks, if any does


class Draw(msgspec.Struct, frozen=True):
    """The result of running a rubric."""

    suite: Suite
    problems: tuple[str, ...] = ()  # mistakes in the rubric, each with its file and line
    to_verify: dict[str, ToVerify] = {}
    inputs: dict[str, Stamp] = {}  # every file that was read; empty if one changed meanwhile
    data: dict[str, str] = {}  # the cache holds data files by hash, so all seeds share one copy


def stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 - there are a thousand, and start-up time counts
    except OSError:
        return None
    return status.st_ctime_ns, status.st_size


def load_suite(course: Course, name: str, seed: int = 0) -> Suite:
    assignment = course.assignment(name)
    with contextlib.suppress(OSError, msgspec.DecodeError):
        cached = msgspec.msgpack.decode(_cache_file(assignment, seed).read_bytes(), type=Draw)
        if cached.inputs and all(stamp(path) == was for path, was in cached.inputs.items()):
            data = {name: (cache_folder() / id_).read_bytes() for name, id_ in cached.data.items()}
            return replace(cached.suite, data=data)
    drawn = draw(assignment, seed)
    if drawn.problems:
        raise GraderError(f"{drawn.problems[0]} Fix it, then run `grader verify {name}`.")
    return drawn.suite


def draw(
    assignment: Assignment, seed: int, *, for_verify: bool = False, more_for: Collection[str] = ()
) -> Draw:
    """With `more_for`, the suite has only the questions named there, with many new cases."""
    with tempfile.TemporaryDirectory(prefix="grader-draw-") as folder:
        result = Path(folder, "draw")
        process = subprocess.run(
            [sys.executable, "-c", _START, SHIPPED],
            input=pickle.dumps((assignment, seed, for_verify, more_for, result)),
            env=os.environ | {"PYTHONHASHSEED": "0", "HYPOTHESIS_STORAGE_DIRECTORY": folder},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        if not result.exists():
            last_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise GraderError(
                f"Drawing cases from {assignment.source or assignment.rubric} stopped. {last_line}"
            )
        drawn = msgspec.msgpack.decode(result.read_bytes(), type=Draw)
    if not drawn.problems and not more_for:
        _save(drawn, _cache_file(assignment, seed))
    return drawn


def _save(drawn: Draw, file: Path) -> None:
    hashes = {name: content_hash(content) for name, content in drawn.suite.data.items()}
    for name, id_ in hashes.items():
        if not (cache_folder() / id_).exists():
            store(cache_folder() / id_, drawn.suite.data[name])
    cached = Draw(replace(drawn.suite, data={}), inputs=drawn.inputs, data=hashes)
    store(file, msgspec.msgpack.encode(cached))


def _cache_file(assignment: Assignment, seed: int) -> Path:
    key = repr((sys.executable, sys.version, SHIPPED, assignment, seed))
    return cache_folder() / content_hash(key.encode())


def store(file: Path, data: bytes) -> None:
    with contextlib.suppress(OSError):  # without a cache it is only slower
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(file, data)
