"""What the grading process, the fork server and a child say to each other."""

import struct

from msgspec import Struct

from grader.runtime.cells import Cell

HEADER = struct.Struct("<I")  # a frame is its length, then that many bytes
NUMBER = struct.Struct("<q")  # the server's replies: a process id, or an exit code
FORK, REAP = b"f", b"r"
NO_STEP = -1
CONFINED = b"c"  # a child's first byte, sent before any code of the student's has run
OUT_OF_MEMORY = 71  # a child's exit code


class Setup(Struct, frozen=True):
    """How a fork server prepares itself."""

    libraries: tuple[str, ...]
    preload: tuple[str, ...]
    stub: tuple[Cell, ...]  # public, and mostly handed back unchanged, so worth compiling once
    scratch: str
    data: dict[str, str]  # where each of the assignment's files is, by its name in `scratch`
    readable: tuple[str, ...] | None  # None without Landlock
    user: int | None
    syscall_filter: bytes
    memory: int
    file_size: int


class Load(Struct, frozen=True):
    """A child's first request. The reply is a `Loaded`."""

    cells: tuple[Cell, ...]
    beside: dict[str, bytes]
    names: tuple[str, ...]
    stopped: dict[int, str]


class Ask(Struct, frozen=True):
    """Every later request. The reply lists a value for each call, or with `observe` a triple."""

    name: str
    is_function: bool
    arguments: bytes
    observe: bool
    repeat: int | None
    forbid: tuple[str, ...]
    max_reply: int


def frame(payload: bytes) -> bytes:
    return HEADER.pack(len(payload)) + payload
