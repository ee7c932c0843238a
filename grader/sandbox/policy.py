"""Which protections this machine offers, and which of them a run uses."""

import ctypes
import os
import sys
from typing import Literal

from msgspec import Struct

from grader.sandbox.syscalls import syscall_filter

LANDLOCK_CREATE_RULESET, LANDLOCK_CREATE_RULESET_VERSION = 444, 1


class Policy(Struct, frozen=True):
    """What the instructor asks of confinement, on whichever machine does the work."""

    secrets: tuple[str, ...] = ()  # absolute paths that no submission may read
    required: bool = True  # if not, use what there is, and never refuse


class Confinement(Struct, frozen=True):
    files: Literal["landlock", "unprivileged user", "none"]
    landlock_version: int
    seccomp: bool

    def __str__(self) -> str:
        files = f"Landlock {self.landlock_version}" if self.files == "landlock" else self.files
        return f"files: {files}; system calls: {'seccomp' if self.seccomp else 'none'}"


def confinement(policy: Policy) -> Confinement:
    seccomp = bool(syscall_filter())
    if version := _landlock_version():
        return Confinement("landlock", version, seccomp)
    if policy.required and sys.platform == "linux" and os.geteuid() == 0:
        return Confinement("unprivileged user", 0, seccomp)
    return Confinement("none", 0, seccomp)


def _landlock_version() -> int:
    # Not the binding's own query, whose error path fails on kernel names such as "6.1.0+".
    if sys.platform != "linux":
        return 0
    ask = ctypes.CDLL(None).syscall
    return max(0, int(ask(LANDLOCK_CREATE_RULESET, None, 0, LANDLOCK_CREATE_RULESET_VERSION)))
