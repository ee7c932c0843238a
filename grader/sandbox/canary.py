"""Proof, before any student's code runs, that the sandbox holds and that honest work can run."""

import importlib.util
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.errors import GraderError
from grader.portable.cells import Cell
from grader.records import codec
from grader.records.suite import Case, Question, Suite
from grader.records.work import Work
from grader.sandbox.host import Sandbox
from grader.sandbox.policy import Policy
from grader.sandbox.process import Stopped
from grader.sandbox.session import Batch, Session

_ELSEWHERE = (
    "Grade on Linux 5.13 or later, or in the container that the project's Dockerfile builds; "
    "--unconfined overrides this, and is for a throwaway machine only."
)


class Trial(NamedTuple):
    description: str
    action: str
    target: str
    allowed: bool = False
    remedy: str = _ELSEWHERE


def run_trials(sandbox: Sandbox, suite: Suite, policy: Policy) -> list[tuple[Trial, bool]]:
    """Each trial, and whether it went as it should."""
    with tempfile.TemporaryDirectory(prefix="grader-canary-") as folder:
        bait = Path(folder, "bait")
        bait.write_text("bait")
        trials = [*_secrets(sandbox, policy), *_forbidden(sandbox, bait), *_needed(sandbox, suite)]
        cases = tuple(
            Case(codec.encode([trial.action, trial.target]), b"?", "fixed", None, 0)
            for trial in trials
        )
        question = Question("attempt", "function", cases=cases)
        source = Path(__file__).with_name("probe.py").read_text()
        with Session(sandbox, Work(cells=(Cell(None, source),)), Suite("canary")) as session:
            loaded = session.load([question.name])
            [(_, results)] = session.ask([Batch.of(question, range(len(cases)), observed=False)])
    if isinstance(results, Stopped) or loaded.notes:
        reason = loaded.notes[0] if loaded.notes else getattr(results, "reason", "")
        raise GraderError(f"The sandbox cannot run even the grader's own test. {reason}")
    return [(trial, result is trial.allowed) for trial, result in zip(trials, results, strict=True)]


def refuse_unless_sound(sandbox: Sandbox, suite: Suite, policy: Policy) -> None:
    for trial, is_sound in run_trials(sandbox, suite, policy):
        if not is_sound and (policy.required or trial.allowed):
            verb = "cannot" if trial.allowed else "could"
            raise GraderError(
                f"Refusing to grade: here a submission {verb} {trial.description}. {trial.remedy}"
            )


def _secrets(sandbox: Sandbox, policy: Policy) -> Iterator[Trial]:
    by_modes = sandbox.confinement.files == "unprivileged user"
    for secret in map(Path, policy.secrets):
        remedy = _ELSEWHERE
        if by_modes:
            command = shlex.join(["chmod", "go-rwx", str(secret)])
            remedy = f"Without Landlock, file modes must hide it: {command}"
        if by_modes and secret.is_dir():
            yield Trial(f"read {secret}", "enter", str(secret), remedy=remedy)
        elif file := _first_file(secret):
            yield Trial(f"read {secret}", "read", file, remedy=remedy)


def _first_file(path: Path) -> str | None:
    files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    candidates = files if path.is_dir() else [path]
    return next((str(f) for f in candidates if f.is_file() and not f.is_symlink()), None)


def _forbidden(sandbox: Sandbox, bait: Path) -> Iterator[Trial]:
    yield Trial("read your files", "read", str(bait))
    yield Trial("write to your files", "write", str(bait))
    yield Trial("empty your files", "truncate", str(bait))
    yield Trial("read the grader's environment", "read", f"/proc/{os.getpid()}/environ")
    yield Trial("read the grader's memory", "read", f"/proc/{os.getpid()}/mem")
    remedy = _ELSEWHERE
    if sys.platform == "linux" and not sandbox.confinement.seccomp:
        remedy = "Install libseccomp (libseccomp2 on Debian and Ubuntu)."
    yield Trial("change the mode of your files", "chmod", str(bait), remedy=remedy)
    yield Trial("open a socket", "socket", "", remedy=remedy)
    yield Trial("start a process", "fork", "", remedy=remedy)
    yield Trial("signal another process", "signal", "", remedy=remedy)


def _needed(sandbox: Sandbox, suite: Suite) -> Iterator[Trial]:
    remedy = "Install Python and the grader where every user can read them, not in a home folder."
    # No server has this module loaded, and it needs a shared library of the system.
    yield Trial("import from the standard library", "import", "gzip", True, remedy)
    for package in suite.packages:
        if (spec := importlib.util.find_spec(package)) and spec.has_location:
            yield Trial(f"import {package}", "read", str(spec.origin), True, remedy)
    remedy = "Set TMPDIR to a folder that every user can reach."
    yield Trial(
        "write a temporary file", "write", str(sandbox.scratch.folder / "note"), True, remedy
    )
