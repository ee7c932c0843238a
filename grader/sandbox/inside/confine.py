"""The kernel calls that confine a fork server, and the one that each child adds."""

import ctypes
import os
import resource
import signal
import struct
import sys
from collections.abc import Callable
from pathlib import Path

from grader.sandbox.inside.protocol import Setup

MAX_OPEN_FILES = 64

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522
BPF_INSTRUCTION_SIZE = 8

_libc = ctypes.CDLL(None, use_errno=True)


def confine_server(setup: Setup) -> Callable[[], None]:
    """Confine this process for good, and return the function that finishes the job in a child."""
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_FSIZE, setup.file_size)
    _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    os.umask(0o077)
    if sys.platform != "linux":
        return lambda: None

    pages = int(Path("/proc/self/statm").read_text().split()[0])
    _limit(resource.RLIMIT_AS, pages * resource.getpagesize() + setup.memory)
    if setup.readable is not None:
        _restrict_files(setup.readable, setup.scratch)
    if setup.user is not None:
        os.setgroups([])
        os.setgid(setup.user)
        os.setuid(setup.user)
    if setup.readable is not None or setup.user is not None:
        _check(_libc.capset(struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24)))
    _prctl(PR_SET_NO_NEW_PRIVS, 1)
    _prctl(PR_SET_DUMPABLE, 0)  # a child shares the server's user, but may not look into it

    instructions = ctypes.create_string_buffer(setup.syscall_filter)
    count = len(setup.syscall_filter) // BPF_INSTRUCTION_SIZE
    program = ctypes.create_string_buffer(struct.pack("HP", count, ctypes.addressof(instructions)))

    def confine_child() -> None:
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if count and instructions:  # naming the buffer here keeps it alive
            _prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program))

    return confine_child


def _restrict_files(readable: tuple[str, ...], scratch: str) -> None:
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)  # the binding reads errno without looking at the result
    ruleset = Ruleset()
    for path in readable:
        # A trailing slash marks a folder that holds a secret: imports may list it, but not read.
        rights = FSAccess(0) if path.endswith("/") else FSAccess.READ_FILE
        ruleset.allow(path, rules=rights | FSAccess.READ_DIR if Path(path).is_dir() else rights)
    ruleset.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    special = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK | FSAccess.MAKE_FIFO
    ruleset.allow(scratch, rules=FSAccess.all() & ~(special | FSAccess.EXECUTE))
    ruleset.apply()


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def _prctl(option: int, first: int, second: int = 0) -> None:
    word = ctypes.c_ulong
    _check(_libc.prctl(option, word(first), word(second), word(0), word(0)))


def _check(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
