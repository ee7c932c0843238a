"""The process that runs a rubric and turns it into a suite. `cache.draw` starts it."""

import importlib
import os
import pickle
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.authoring.cache import Draw, Stamp, stamp
from grader.authoring.course import Assignment
from grader.authoring.rubric_errors import describe
from grader.records.folders import content_hash
from grader.records.suite import Question, Suite

# Where JupyterLab is installed, nbformat and jupytext spend over a second importing these optional
# modules. An entry of None in `sys.modules` makes such an import fail at once.
_UNUSED = ("rfc3987_syntax", "jupytext.sync_contentsmanager", "jupytext.async_contentsmanager")


def main() -> None:
    assignment, seed, for_verify, more_for, result = pickle.load(sys.stdin.buffer)
    started, read = time.time_ns(), _watch_reads(assignment.course)
    tempfile.tempdir = str(result.parent)  # our caller removes this folder
    os.environ["MPLBACKEND"] = "Agg"
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    sys.modules.update(dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
    form = "imported" if assignment.source else "rubric"
    reader = importlib.import_module(f"grader.authoring.sources.{form}")
    try:
        if more_for:
            drawn = reader.draw_more(assignment, seed, more_for)
        else:
            drawn = _with_digests(reader.draw(assignment, seed, for_verify))
    except (Exception, SystemExit) as error:
        drawn = Draw(Suite(assignment.name), (describe(error, assignment),))
    drawn = replace(drawn, inputs=_inputs(read, assignment, started))
    result.write_bytes(msgspec.msgpack.encode(drawn))


def _inputs(read: list[str], assignment: Assignment, started: int) -> dict[str, Stamp]:
    """The files that the suite depends on. Empty if one of them changed while it was built."""
    modules = [getattr(m, "__dict__", {}).get("__file__") for m in list(sys.modules.values())]
    ignored = ("/proc/", "/sys/", "/dev/", tempfile.gettempdir())
    paths = (p for p in {*read, *modules} if p and not p.startswith(ignored))
    inputs = {path: stamp(path) for path in paths if "__pycache__" not in path}
    for path, found in inputs.items():
        is_our_change = path.endswith(".lock") or path == str(assignment.rubric.parent)
        if found and found[0] >= started and not is_our_change:
            return {}
    return inputs


def _watch_reads(course: Path) -> list[str]:
    """A list that grows with every file opened, and every folder listed inside the course."""
    read: list[str] = []

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "os.scandir", "os.listdir") and isinstance(arguments[0], str | Path):
            path = os.path.abspath(arguments[0])  # noqa: PTH100
            if event == "open" or f"{path}/".startswith(f"{course}/"):
                read.append(path)

    sys.addaudithook(hook)
    return read


def _with_digests(drawn: Draw) -> Draw:
    """A question's digest covers all that its marks depend on, so a new one means a regrade."""
    suite = drawn.suite
    data = {name: content_hash(content) for name, content in suite.data.items()}
    questions = tuple(replace(q, digest=_digest(q, suite, data)) for q in suite.questions)
    return replace(drawn, suite=replace(suite, questions=questions))


def _digest(question: Question, suite: Suite, data: dict[str, str]) -> str:
    limits = (suite.packages, suite.memory_mb, suite.setup_seconds, suite.locked, suite.notebooks)
    parts = (question, limits, data, suite.checks if question.check else "")
    return content_hash(msgspec.msgpack.encode(parts))[:16]
