"""A self-test before grading: the sandbox must stop what is forbidden, and allow the rest."""

import importlib.util
import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.errors import GraderError
from grader.records import codec
from grader.records.suite import Case, Question, Suite
from grader.runtime.cells import Cell
from grader.runtime.probe import calling
from grader.sandbox import ELSEWHERE
from grader.sandbox.host import Sandbox
from grader.sandbox.policy import Policy
from grader.sandbox.process import Stopped
from grader.sandbox.session import Session

_ELSEWHERE = f"{ELSEWHERE} On a throwaway machine only, --unconfined overrides this."
_HIDE = "Without Landlock, only file modes can hide secrets: chmod go-rwx"


class Trial(NamedTuple):
    description: str
    action: str
    target: str
    allowed: bool = False
    remedy: str = _ELSEWHERE


def run_trials(sandbox: Sandbox, suite: Suite, policy: Policy) -> list[tuple[Trial, bool]]:
    """Each trial, and whether it went as it should."""
    bait = sandbox.scratch.folder.with_name("bait")  # just outside what a child may touch
    bait.touch(mode=0o600)
    trials = [*_secrets(sandbox, policy), *_forbidden(sandbox, bait), *_needed(sandbox, suite)]
    calls = (codec.encode([trial.action, trial.target]) for trial in trials)
    cases = tuple(Case(arguments, codec.encode(None), "fixed", None, 0) for arguments in calls)
    question = Question("attempt", calling("attempt"), cases=cases)
    source = Path(__file__).with_name("canary_code.py").read_text()
    imports = "import numpy\n" if "numpy" in suite.packages else ""  # to test a server with NumPy
    with Session(sandbox, Suite("canary"), "", [Cell(None, source + imports)]) as session:
        session.start(whole=True)
        if notes := session.run_to().notes:
            raise GraderError(f"The sandbox cannot run even the grader's own test. {notes[0]}")
        # One at a time, so that a trial which crashes the interpreter is named.
        seen = [session.observe(question, index) for index in range(len(cases))]
    return [
        (trial, not isinstance(result, Stopped) and result.value is trial.allowed)
        for trial, result in zip(trials, seen, strict=True)
    ]


def refuse_unless_sound(sandbox: Sandbox, suite: Suite, policy: Policy) -> None:
    trials = run_trials(sandbox, suite, policy)
    if failed := [t for t, is_sound in trials if not is_sound and (policy.required or t.allowed)]:
        first = max(failed, key=lambda trial: trial.allowed)
        raise GraderError(
            f"Refusing to grade: here a submission {'cannot' if first.allowed else 'could'} "
            f"{first.description}. {remedy(first, failed)}"
        )


def remedy(trial: Trial, failed: Sequence[Trial]) -> str:
    """What to do about one failed trial. One `chmod` command hides every readable secret."""
    if trial.remedy != _HIDE:
        return trial.remedy
    return f"{_HIDE} {shlex.join(other.target for other in failed if other.remedy == _HIDE)}"


def _secrets(sandbox: Sandbox, policy: Policy) -> Iterator[Trial]:
    for secret in policy.secrets:
        if sandbox.confinement.files != "unprivileged user":
            if file := _first_file(Path(secret)):
                yield Trial(f"read {secret}", "read", file)
        elif Path(secret).exists():  # each file has its own mode, so a folder must be shut
            action = "enter" if Path(secret).is_dir() else "read"
            yield Trial(f"read {secret}", action, secret, remedy=_HIDE)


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
    advice = _ELSEWHERE
    if sys.platform == "linux" and not sandbox.confinement.seccomp:
        advice = "Install libseccomp (libseccomp2 on Debian and Ubuntu)."
    yield Trial("change the mode of your files", "chmod", str(bait), remedy=advice)
    yield Trial("open a socket", "socket", "", remedy=advice)
    yield Trial("start a process", "fork", "", remedy=advice)
    yield Trial("signal another process", "signal", "", remedy=advice)


def _needed(sandbox: Sandbox, suite: Suite) -> Iterator[Trial]:
    advice = "Install Python and the grader where every user can read them, not in a home folder."
    # No server has this module loaded, and it needs a shared library of the system.
    yield Trial("import from the standard library", "import", "gzip", True, advice)
    for package in suite.packages:
        if (spec := importlib.util.find_spec(package)) and spec.has_location:
            yield Trial(f"import {package}", "read", str(spec.origin), True, advice)
    if "numpy" in suite.packages:
        advice = "Install NumPy with pip, or from conda-forge with OpenBLAS."
        yield Trial("multiply matrices with NumPy", "compute", "", True, advice)
    advice = "Set TMPDIR to a folder that every user can reach."
    yield Trial(
        "write a temporary file", "write", str(sandbox.scratch.folder / "note"), True, advice
    )
