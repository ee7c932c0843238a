"""What the grading process, the fork server and a child say to each other."""

import errno
import struct

from msgspec import Struct

from grader.runtime.cells import Cell
from grader.runtime.positions import Position
from grader.runtime.probe import Probe

HEADER = struct.Struct("<I")  # a frame is its length, then that many bytes
NUMBER = struct.Struct("<q")  # the server's replies: a process id, or an exit code
FORK, REAP = b"f", b"r"
NO_STEP = -1
CONFINED = b"c"  # a child's first byte, sent before any code of the student's has run
OUT_OF_MEMORY = errno.ENOMEM  # a child's exit code


class Setup(Struct, frozen=True):
    """How a fork server prepares itself."""

    libraries: tuple[str, ...]
    preload: tuple[str, ...]
    stub: tuple[Cell, ...]  # the server compiles these, since most come back unchanged
    scratch: str
    data: dict[str, str]  # where each of the assignment's files is, by its name in `scratch`
    readable: tuple[str, ...] | None  # None without Landlock
    user: int | None
    syscall_filter: bytes
    memory: int
    file_size: int
    assignment: str = ""
    probes: tuple[str, ...] = ()  # their source. Like the stub, it holds no secret.


class Load(Struct, frozen=True):
    """A child's first request: what it is to run. It has no reply."""

    file: str
    cells: tuple[Cell, ...]
    files: dict[str, bytes]
    names: tuple[str, ...]  # the top-level names that the questions use
    whole: bool  # if not, only its definitions are run
    stopped: dict[int, str]  # the steps that ended an earlier child, and why
    earlier: dict[str, str]  # the solution's code, to stand in for the student's of these names


class RunTo(Struct, frozen=True, tag=True):
    """Continue the run as far as this position. The reply is a `Loaded`."""

    position: Position


class Trace(Struct, frozen=True, tag=True):
    """The reply gives, for each name that questions need, the others that it is built from."""


class Ask(Struct, frozen=True, tag=True):
    """The reply lists a value for each case, or with `observe` the fields of an `Observation`."""

    probe: Probe
    arguments: bytes
    observe: bool
    max_reply: int


def frame(payload: bytes) -> bytes:
    return HEADER.pack(len(payload)) + payload
