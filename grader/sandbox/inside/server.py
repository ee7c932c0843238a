"""The fork server: import once, confine once, then fork a child whenever asked."""

import gc
import importlib
import mmap
import os
import signal
import socket
import sys
from collections.abc import Callable
from io import BufferedReader, BufferedWriter, FileIO
from typing import NoReturn

import msgspec

from grader.runtime.ipython_shell import warm_shell
from grader.runtime.surroundings import add_conveniences
from grader.sandbox.inside import child
from grader.sandbox.inside.confine import MAX_OPEN_FILES, confine_server
from grader.sandbox.inside.protocol import FORK, NUMBER, OUT_OF_MEMORY, Setup
from grader.sandbox.inside.warm_up import warm_up


def main(control_fd: int, step_fd: int) -> None:
    setup = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Setup)
    # A child closes only descriptors below MAX_OPEN_FILES, so swap these two for low ones.
    control = socket.socket(fileno=os.dup(control_fd))
    step = memoryview(mmap.mmap(step_fd, NUMBER.size)).cast("q")
    os.close(control_fd)
    os.close(step_fd)
    sys.path[:] = setup.libraries
    for module in setup.preload:
        importlib.import_module(module)
    if "IPython" in setup.preload:
        warm_shell()
    add_conveniences(setup.assignment)
    warm_up(setup)
    _move_into(setup.scratch)
    confine_child = confine_server(setup)

    sys.dont_write_bytecode = True
    gc.freeze()  # or a child's first collection would copy every page that holds an object
    null = os.open(os.devnull, os.O_RDWR)
    control.send(NUMBER.pack(0))
    for standard in range(3):
        os.dup2(null, standard)
    sys.stdout.reconfigure(errors="ignore")  # type: ignore[union-attr]

    while True:
        command, pipes, _, _ = socket.recv_fds(control, len(FORK), 2)
        if command != FORK:
            return
        if (pid := os.fork()) == 0:
            _become_child(pipes, confine_child, step, setup)
        for pipe in pipes:
            os.close(pipe)
        try:
            control.send(NUMBER.pack(pid))
            control.recv(1)  # waits for REAP, or for the grading process to exit
        finally:
            os.kill(pid, signal.SIGKILL)
            _, status = os.waitpid(pid, 0)
        control.send(NUMBER.pack(os.waitstatus_to_exitcode(status)))


def _move_into(scratch: str) -> None:
    os.chdir(scratch)
    # With PATH empty, libraries find no programs to start. `Image.show()` opens no viewer.
    os.environ.update(HOME=scratch, TMPDIR=scratch, PATH="")
    del os.environ["MPLCONFIGDIR"]
    if tempfile := sys.modules.get("tempfile"):
        tempfile.tempdir = scratch  # type: ignore[attr-defined]


def _become_child(
    pipes: list[int], confine: Callable[[], None], step: memoryview, setup: Setup
) -> NoReturn:
    code = 1
    try:
        requests, replies = pipes
        _close_all_but(requests, replies)
        confine()
        # Closing the pipes early would get the child killed before it could set its exit code.
        reader, writer = FileIO(requests, "r", closefd=False), FileIO(replies, "w", closefd=False)
        child.serve(BufferedReader(reader), BufferedWriter(writer), step, setup)
    except MemoryError:
        code = OUT_OF_MEMORY
    except OSError as error:
        code = error.errno or code  # trusted only if the student's code has not run yet
    finally:
        os._exit(code)


def _close_all_but(*kept: int) -> None:
    low, high = sorted(kept)
    os.closerange(3, low)
    os.closerange(low + 1, high)
    os.closerange(high + 1, MAX_OPEN_FILES)
