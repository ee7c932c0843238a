"""The life of a child: load one submission, then say what it returns for the arguments given."""

import contextlib
import sys
from collections.abc import Mapping
from io import BufferedReader, BufferedWriter
from pathlib import Path
from typing import Any

from msgspec import msgpack

from grader.records import codec
from grader.runtime.calling import Caller
from grader.runtime.program import Program
from grader.runtime.values.plain import Opaque
from grader.sandbox.inside.protocol import HEADER, Ask, Load, frame

_decode_load = msgpack.Decoder(Load).decode
_decode_ask = msgpack.Decoder(Ask).decode


def serve(
    requests: BufferedReader, replies: BufferedWriter, step: memoryview, data: Mapping[str, str]
) -> None:
    def receive() -> bytes:
        return requests.read(HEADER.unpack(requests.read(HEADER.size))[0])

    def send(payload: bytes) -> None:
        replies.write(frame(payload))
        replies.flush()

    def announce(index: int) -> None:
        step[0] = index

    load = _decode_load(receive())
    own_modules = _lay_out(load.beside, data)
    program = Program(load.cells, load.names, own_modules)
    send(msgpack.encode(program.run(load.stopped, announce)))
    while True:
        step[0] = 0
        send(_answer(_decode_ask(receive()), program, step))


def _lay_out(beside: Mapping[str, bytes], data: Mapping[str, str]) -> set[str]:
    """Fill the scratch folder, and return the names that can be imported from it."""
    for name in (*data, *beside.keys() - data.keys()):
        path = Path(name)
        with contextlib.suppress(OSError):  # a name that cannot be; the code may not need it
            path.parent.mkdir(parents=True, exist_ok=True)
            if name in data:  # a student's stale copy of it does not count
                path.symlink_to(data[name])
            else:
                path.write_bytes(beside[name])
    return {name.partition("/")[0].removesuffix(".py") for name in (*data, *beside)}


def _answer(ask: Ask, program: Program, step: memoryview) -> bytes:
    answer = program.namespace.get(ask.name)
    function: Any = answer if ask.is_function else lambda: answer
    caller = Caller(function, ask.repeat, ask.forbid)
    sys.stdout = sys.__stdout__  # an earlier answer may have replaced it
    results: list[Any] = []
    for step[0], arguments in enumerate(codec.decode_arguments(ask.arguments)):
        program.reseed()
        results.append(list(caller.observe(arguments)) if ask.observe else caller.call(arguments))
    if len(reply := codec.encode(results)) <= ask.max_reply:
        return reply
    return _without_the_largest(results, ask)


def _without_the_largest(results: list[Any], ask: Ask) -> bytes:
    too_large = Opaque("a value far larger than the answer")
    stand_in = codec.encode([too_large, "", ""] if ask.observe else too_large)
    parts = [codec.encode(result) for result in results]
    excess = len(codec.join(parts)) - ask.max_reply
    for index in sorted(range(len(parts)), key=lambda index: -len(parts[index])):
        if excess > 0:
            excess -= len(parts[index]) - len(stand_in)
            parts[index] = stand_in
    return codec.join(parts)
