"""Which protections this machine offers, and which of them a run uses."""

import os
import sys
from typing import Literal

from msgspec import Struct

from grader.sandbox.inside import landlock
from grader.sandbox.syscalls import syscall_filter


class Policy(Struct, frozen=True):
    """What the instructor asks of confinement, on whichever machine does the work."""

    secrets: tuple[str, ...] = ()  # absolute paths that no submission may read
    required: bool = True  # if not, use what there is, and never refuse
    run: str = ""  # sandboxes with the same random name here share one copy of the course's data


class Confinement(Struct, frozen=True):
    files: Literal["landlock", "unprivileged user", "none"]
    landlock_version: int
    seccomp: bool

    def __str__(self) -> str:
        files = f"Landlock {self.landlock_version}" if self.files == "landlock" else self.files
        return f"files: {files}; system calls: {'seccomp' if self.seccomp else 'none'}"


def confinement(policy: Policy) -> Confinement:
    seccomp = bool(syscall_filter())
    if version := landlock.version():
        return Confinement("landlock", version, seccomp)
    if policy.required and sys.platform == "linux" and os.geteuid() == 0:
        return Confinement("unprivileged user", 0, seccomp)
    return Confinement("none", 0, seccomp)
