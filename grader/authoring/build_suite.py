"""The process that runs a rubric and turns it into a suite. `cache.draw` starts it."""

import importlib
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.authoring.cache import Draw, stamp
from grader.authoring.course import Assignment
from grader.authoring.rubric_errors import describe
from grader.records.folders import content_hash
from grader.records.suite import Question, Suite


def main() -> None:
    course, name, source, seed, with_alternatives, result, *more_for = sys.argv[2:]
    assignment = Assignment(Path(course), name, Path(source) if source else None)
    started, read = time.time_ns(), _watch_reads(assignment.course)
    tempfile.tempdir = str(Path(result).parent)  # which is removed afterwards, and is no input
    os.environ["MPLBACKEND"] = "Agg"
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    # Where JupyterLab is installed, nbformat's validator spends a second on this unused grammar.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    form = importlib.import_module(f"grader.authoring.sources.{'imported' if source else 'rubric'}")
    try:
        if more_for:
            drawn = form.draw_more(assignment, int(seed), more_for)
        else:
            drawn = _with_digests(form.draw(assignment, int(seed), with_alternatives == "1"))
    except (Exception, SystemExit) as error:
        drawn = Draw(Suite(name), (describe(error, assignment),))

    modules = (
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    )
    ignored = ("/proc/", "/sys/", "/dev/", str(Path(result).parent))
    paths = {
        p for p in (*read, *modules) if p and not p.startswith(ignored) and "__pycache__" not in p
    }
    inputs = {path: stamp(path) for path in paths}
    # Keeping the cases has just changed a lock file, and the folder that holds it.
    others = (p for p in paths if not p.endswith(".lock") and p != str(assignment.rubric.parent))
    if all(was is None or was[0] < started for was in map(inputs.get, others)):
        drawn = replace(drawn, inputs=inputs)
    Path(result).write_bytes(msgspec.msgpack.encode(drawn))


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
    suite = drawn.suite
    data = {name: content_hash(content) for name, content in suite.data.items()}
    questions = tuple(replace(q, digest=_digest(q, suite, data)) for q in suite.questions)
    return replace(drawn, suite=replace(suite, questions=questions))


def _digest(question: Question, suite: Suite, data: dict[str, str]) -> str:
    limits = (suite.packages, suite.memory_mb, suite.setup_seconds, suite.locked, suite.notebooks)
    parts = (question, limits, data, suite.checks if question.check else "")
    return content_hash(msgspec.msgpack.encode(parts))[:16]
