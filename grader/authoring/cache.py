"""Getting an assignment's cases: from the last draw if nothing that it read has changed.

A rubric runs in an interpreter of its own. So a seed gives the same cases whoever asks, and the
grading process never pays for Hypothesis.
"""

import contextlib
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

import msgspec
from msgspec.structs import replace
from platformdirs import user_cache_path

from grader.authoring.course import Assignment, Course
from grader.errors import GraderError
from grader.records.folders import SHIPPED, content_hash, write_whole
from grader.records.suite import Suite

Stamp = tuple[int, int] | None


class Proposal(msgspec.Struct, frozen=True):
    """What a rubric offers `verify` about one question."""

    alternatives: dict[str, bytes] = {}  # each right answer's values
    waivers: dict[str, str] = {}
    lazy_answer: str = ""  # a sentence on one that earns marks


class Draw(msgspec.Struct, frozen=True):
    suite: Suite
    problems: tuple[str, ...] = ()  # mistakes in the rubric, each with its file and line
    proposals: dict[str, Proposal] = {}
    inputs: dict[str, Stamp] | None = None  # every file that was read; None if one was in flux
    data: dict[str, str] = {}  # in the cache, the hashes of the course's files stand for them


def cache_folder() -> Path:
    return user_cache_path("grader").resolve()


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
        raise GraderError(f"{drawn.problems[0]} Mend it, then run `grader verify {name}`.")
    return drawn.suite


def draw(
    assignment: Assignment,
    seed: int,
    *,
    with_alternatives: bool = False,
    more_for: Collection[str] = (),
) -> Draw:
    """With `more_for`, the suite has only those questions, with many other cases."""
    with tempfile.TemporaryDirectory(prefix="grader-draw-") as folder:
        result = Path(folder, "draw")
        start = (
            "import sys; sys.path[0] = sys.argv[1]\n"
            "from grader.authoring.build_suite import main; main()"
        )
        arguments = (
            SHIPPED,
            *(part or "" for part in assignment),
            seed,
            int(with_alternatives),
            result,
            *more_for,
        )
        process = subprocess.run(
            [sys.executable, "-c", start, *map(str, arguments)],
            env=os.environ | {"PYTHONHASHSEED": "0", "HYPOTHESIS_STORAGE_DIRECTORY": folder},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        if not result.exists():
            last_words = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise GraderError(
                f"Drawing cases from {assignment.source or assignment.rubric} stopped. {last_words}"
            )
        drawn = msgspec.msgpack.decode(result.read_bytes(), type=Draw)
    if not drawn.problems and not more_for:
        _keep(drawn, _cache_file(assignment, seed))
    return drawn


def _keep(drawn: Draw, file: Path) -> None:
    """Each of the course's files is kept once, however many seeds are drawn."""
    hashes = {name: content_hash(content) for name, content in drawn.suite.data.items()}
    for name, id_ in hashes.items():
        if not (cache_folder() / id_).exists():
            store(cache_folder() / id_, drawn.suite.data[name])
    bare = replace(drawn, suite=replace(drawn.suite, data={}), data=hashes)
    store(file, msgspec.msgpack.encode(bare))


def _cache_file(assignment: Assignment, seed: int) -> Path:
    key = repr((sys.executable, sys.version, SHIPPED, assignment, seed))
    return cache_folder() / hashlib.sha256(key.encode()).hexdigest()


def store(file: Path, data: bytes) -> None:
    with contextlib.suppress(OSError):  # without a cache it is only slower
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(file, data)
