"""The floor: a bare confined fork that runs a student's code on cases that are already in memory.

It reads no submission, sends nothing back, compares nothing and writes nothing.
"""

import contextlib
import gc
import os
import sys
import time
from types import ModuleType

import msgspec
import numpy.random  # noqa: F401 - loaded before the fork, as in the grader

from grader.records import codec
from grader.records.suite import Suite
from grader.sandbox.inside.confine import confine_server
from grader.sandbox.inside.protocol import Setup
from grader.sandbox.readable import libraries, readable
from grader.sandbox.syscalls import syscall_filter


def main(scratch: str) -> None:
    suite, sources = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=tuple[Suite, list[str]])
    calls = [
        (question.probe, [codec.decode_arguments(case.arguments) for case in question.cases])
        for question in suite.questions
    ]
    setup = Setup(
        libraries(), (), (), scratch, {}, readable([]), None, syscall_filter(), 1 << 29, 1 << 20
    )
    confine_child = confine_server(setup)
    gc.freeze()
    started = time.perf_counter()
    for source in sources:
        if os.fork() == 0:
            confine_child()
            exec(source, vars(student := ModuleType("student")))
            for probe, cases in calls:
                function = probe.function(student)
                for arguments in cases * (probe.repeat or 1):
                    with contextlib.suppress(Exception):
                        function(*arguments)
            os._exit(0)
        assert os.wait()[1] == 0
    print((time.perf_counter() - started) / len(sources))


if __name__ == "__main__":
    main(sys.argv[1])
