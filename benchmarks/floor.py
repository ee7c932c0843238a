"""The floor: a bare confined fork that runs a student's code on cases that are already in memory.

It reads no submission, sends nothing back, compares nothing and writes nothing.
"""

import contextlib
import gc
import importlib
import os
import sys
import time
from pathlib import Path
from types import ModuleType

import msgspec
import numpy.random  # noqa: F401 - loaded before the fork, as in the grader

from grader.records import codec
from grader.records.suite import Suite
from grader.runtime.imports import imported_modules
from grader.sandbox.inside.confine import confine_server
from grader.sandbox.inside.protocol import Setup
from grader.sandbox.preload import Preloads
from grader.sandbox.readable import libraries, readable
from grader.sandbox.syscalls import syscall_filter


def main(scratch: str) -> None:
    suite, sources = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=tuple[Suite, list[str]])
    calls = [
        (question.probe, [codec.decode_arguments(case.arguments) for case in question.cases])
        for question in suite.questions
        if not question.written
    ]
    os.environ["MPLBACKEND"] = "Agg"
    os.chdir(scratch)
    for name, content in suite.data.items():
        Path(name).write_bytes(content)
    for module in Preloads(suite.packages).for_imports(
        imported_modules("\n".join(sources), whole=False)
    ):
        importlib.import_module(module)
    setup = Setup(
        libraries(), (), (), scratch, {}, readable([]), None, syscall_filter(), 1 << 29, 1 << 20
    )
    confine_child = confine_server(setup)
    gc.freeze()
    started = time.perf_counter()
    for source in sources:
        if os.fork() == 0:
            confine_child()
            student = sys.modules["student"] = ModuleType("student")
            student.__file__ = "student.py"
            exec(source, vars(student))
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
