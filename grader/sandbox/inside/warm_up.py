"""Warming up the fork server by grading a made-up submission in it.

Python fills caches and specialises bytecode the first few times that code runs. That would take a
quarter of each child's time. If the server does it, every child inherits the result.
"""

import builtins
import contextlib
import struct
import sys
from io import BufferedReader, BufferedWriter, BytesIO

from msgspec import msgpack
from msgspec.structs import replace

from grader.records import codec
from grader.runtime.cells import Cell
from grader.runtime.definitions import FUTURES
from grader.runtime.positions import END
from grader.runtime.probe import calling, compiled
from grader.runtime.program import Program
from grader.runtime.statements import statements
from grader.sandbox.inside import child
from grader.sandbox.inside.protocol import Ask, Load, RunTo, Setup, frame

TIMES = 10  # Python 3.11 specialises a function after eight calls

_SOURCE = """import math
K = [1, 2.5]
---
def f(x: list[int], y: float) -> float:
    '''{turn}'''
    for k in K:
        y *= math.log(k + 1) ** sum(i for i in x if i == 1) / (1 - len(x))
    return y if y else (x, y)
---
f([1, 0], 1)
"""


def warm_up(setup: Setup) -> None:
    for cell in setup.stub:
        for statement in statements(cell):
            for futures in (0, FUTURES):  # a whole run's, and the first attempt's
                statement.code(futures)
    for probe in setup.probes:
        compiled(probe)
    if pyplot := sys.modules.get("matplotlib.pyplot"):  # its first figure loads the backend
        pyplot.subplots()
        pyplot.close()

    main, path, builtin_names = sys.modules["__main__"], list(sys.path), set(vars(builtins))
    arguments = codec.encode([[[1, 0], 0.5], [[1, 0], 0], [[1], 1]])
    asks = [Ask(calling("f"), arguments, observe, 1 << 20) for observe in (False, True)]
    for turn in range(TIMES):
        sources = _SOURCE.format(turn=turn).split("\n---\n")
        cells = tuple(Cell(number, source) for number, source in enumerate(sources, start=1))
        requests = (Load("f.ipynb", cells, {}, ("f",), False, {}, {}), RunTo(END), *asks)
        stream = BytesIO(b"".join(frame(msgpack.encode(request)) for request in requests))
        step = memoryview(bytearray(8)).cast("q")
        with contextlib.suppress(struct.error):  # the end of the requests
            child.serve(
                BufferedReader(stream), BufferedWriter(BytesIO()), step, replace(setup, data={})
            )
        Program("f.ipynb", cells, ("f",), whole=True).run_to(END)

    sys.modules["__main__"], sys.path[:] = main, path
    for name in vars(builtins).keys() - builtin_names:
        delattr(builtins, name)
