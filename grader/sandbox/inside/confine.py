"""The kernel calls that confine a fork server, and the one that each child adds."""

import ctypes
import os
import resource
import signal
import struct
import sys
from collections.abc import Callable
from pathlib import Path

from grader.sandbox.inside import landlock
from grader.sandbox.inside.landlock import READ_DIR, READ_FILE, WRITE_FILE, checked, libc
from grader.sandbox.inside.protocol import Setup

MAX_OPEN_FILES = 64

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522
BPF_INSTRUCTION_SIZE = 8

# These libraries fail unless they can read about their own process. scikit-learn uses the first.
_NEED_PROC = {"threadpoolctl", "duckdb", "psutil"}
_OWN_PROC_FILES = [f"/proc/self/{name}" for name in ("maps", "cgroup", "stat", "statm")]
_EVERYDAY_USE = READ_FILE | READ_DIR | WRITE_FILE | landlock.TRUNCATE | landlock.REARRANGE


def confine_server(setup: Setup) -> Callable[[], None]:
    """Confine this process for good, and return the function that finishes the job in a child."""
    _limit(resource.RLIMIT_CORE, 1)  # unlike 0, 1 also stops a dump from going to a crash reporter
    _limit(resource.RLIMIT_FSIZE, setup.file_size)
    _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    os.umask(0o077)
    if sys.platform != "linux":
        return lambda: None

    pages = int(Path("/proc/self/statm").read_text().split()[0])
    _limit(resource.RLIMIT_AS, pages * resource.getpagesize() + setup.memory)
    _prctl(PR_SET_NO_NEW_PRIVS, 1)
    for_child = {} if setup.readable is None else _restrict_files(setup.readable, setup.scratch)
    if setup.user is not None:
        os.setgroups([])
        os.setgid(setup.user)
        os.setuid(setup.user)
    if setup.readable is not None or setup.user is not None:
        checked(libc.capset(struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24)))
    _prctl(PR_SET_DUMPABLE, 0)  # a child shares the server's user, but may not look into it

    instructions = ctypes.create_string_buffer(setup.syscall_filter)
    count = len(setup.syscall_filter) // BPF_INSTRUCTION_SIZE
    program = ctypes.create_string_buffer(struct.pack("HP", count, ctypes.addressof(instructions)))

    def confine_child() -> None:
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if setup.user is None:
            _prctl(PR_SET_DUMPABLE, 1)  # so that the grading process can see its open files
        if for_child:
            for path in _OWN_PROC_FILES:
                os.open(path, os.O_PATH)  # a rule in /proc lasts only while its file is held
            landlock.restrict(for_child)
        if count and instructions:  # naming the buffer here keeps it alive
            _prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program))

    return confine_child


def _restrict_files(readable: tuple[str, ...], scratch: str) -> dict[str, int]:
    """Apply Landlock. Returns the rules that each child must add, if any."""
    # A trailing slash marks a folder that holds a secret: imports may list it, but not read.
    allowed = {path: READ_DIR if path.endswith("/") else READ_DIR | READ_FILE for path in readable}
    allowed |= {os.devnull: READ_FILE | WRITE_FILE, scratch: _EVERYDAY_USE}
    if _NEED_PROC.isdisjoint(sys.modules):
        landlock.restrict(allowed)
        return {}
    # A child's files in /proc do not exist yet. So the server keeps all of /proc, and each child
    # gives up the rest of it before a student's code runs.
    landlock.restrict(allowed | {"/proc": READ_FILE})
    tops = (path if path.startswith("/proc/") else "/" + path.split("/")[1] for path in allowed)
    return dict.fromkeys((*tops, *_OWN_PROC_FILES), _EVERYDAY_USE)


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def _prctl(option: int, first: int, second: int = 0) -> None:
    word = ctypes.c_ulong
    checked(libc.prctl(option, word(first), word(second), word(0), word(0)))
