"""Landlock's three system calls, as <linux/landlock.h> defines them."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Mapping

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_GET_VERSION = _RULE_PATH_BENEATH = 1

WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = (1 << bit for bit in (1, 2, 3, 14))
# Making, moving and removing folders, links and ordinary files; not devices, sockets or pipes.
REARRANGE = sum(1 << bit for bit in (4, 5, 7, 8, 12, 13))
_RIGHTS_IN_VERSION = (0, 13, 14, 15, 15, 16)  # how many bits each knows; later ones add none we use

libc = ctypes.CDLL(None, use_errno=True)


def version() -> int:
    """0 where there is no Landlock."""
    try:
        return _call(_CREATE_RULESET, None, 0, _GET_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def restrict(allowed: Mapping[str, int]) -> None:
    """Refuse this thread and its children every right but these, at and below each path."""
    known = (1 << _RIGHTS_IN_VERSION[min(version(), 5)]) - 1
    ruleset = _call(_CREATE_RULESET, struct.pack("=Q", known), 8, 0)
    for path, rights in allowed.items():
        file = os.open(path, os.O_PATH)
        if not stat.S_ISDIR(os.fstat(file).st_mode):
            rights &= READ_FILE | WRITE_FILE | TRUNCATE
        _call(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, struct.pack("=Qi", rights & known, file), 0)
        os.close(file)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _call(*arguments: int | bytes | None) -> int:
    return checked(libc.syscall(*(ctypes.c_long(a) if type(a) is int else a for a in arguments)))
