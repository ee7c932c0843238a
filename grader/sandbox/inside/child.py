"""What a child does: it runs one submission, and replies with the results of each case sent."""

from io import BufferedReader, BufferedWriter
from typing import Any

from msgspec import msgpack

from grader.records import codec
from grader.runtime import obstacles
from grader.runtime.calling import Caller, Observation
from grader.runtime.cells import module_cell
from grader.runtime.dependencies import built_from
from grader.runtime.program import Program, reseed
from grader.runtime.values.plain import Opaque
from grader.sandbox.inside.earlier import EarlierAnswers
from grader.sandbox.inside.files import lay_out
from grader.sandbox.inside.protocol import CONFINED, HEADER, Ask, Load, RunTo, Setup, Trace, frame

_decode_load = msgpack.Decoder(Load).decode
_decode_request = msgpack.Decoder(RunTo | Trace | Ask).decode


def serve(
    requests: BufferedReader, replies: BufferedWriter, step: memoryview, setup: Setup
) -> None:
    def receive() -> bytes:
        return requests.read(HEADER.unpack(requests.read(HEADER.size))[0])

    def send(data: bytes) -> None:
        replies.write(data)
        replies.flush()

    def announce(index: int) -> None:
        step[0] = index

    load = _decode_load(receive())
    lay_out(load.files, setup.data, load.file.rpartition("/")[0])
    send(CONFINED)
    if load.whole:
        obstacles.watch((*setup.data, *load.files.keys() - {load.file}), refuse=False)
        reseed()
    program = Program(
        load.file,
        load.cells,
        load.names,
        whole=load.whole,
        stopped=load.stopped,
        announce=announce,
        after=EarlierAnswers(load.earlier, setup.scratch).put_in if load.earlier else None,
    )
    while True:
        match _decode_request(receive()):
            case RunTo(position):
                send(frame(msgpack.encode(program.run_to(position))))
            case Trace():
                scripts = (d for n, d in load.files.items() if n.endswith(".py") and n != load.file)
                cells = (*load.cells, *map(module_cell, scripts))
                send(frame(msgpack.encode(built_from(cells, load.names))))
            case Ask() as ask:
                send(frame(_answer(ask, program, step)))


def _answer(ask: Ask, program: Program, step: memoryview) -> bytes:
    step[0] = 0
    probe = ask.probe
    caller = Caller(probe.function(program.module), probe.repeat, probe.forbid)
    # A question that is asked in place must leave the student's own random numbers as they are.
    must_reseed = program.draws_at_random and not probe.in_place
    results: list[Any] = []
    for index, arguments in enumerate(codec.decode_arguments(ask.arguments, vars(program.module))):
        step[0] = index
        if must_reseed:
            reseed()
        results.append(list(caller.observe(arguments)) if ask.observe else caller.call(arguments))
    if len(reply := codec.encode(results)) <= ask.max_reply:
        return reply
    return _without_the_largest(results, ask)


def _without_the_largest(results: list[Any], ask: Ask) -> bytes:
    """The reply, with the largest results replaced by a note until it is small enough."""
    too_large = Opaque("a value far larger than the answer")
    stand_in = codec.encode(list(Observation(too_large)) if ask.observe else too_large)
    parts = [codec.encode(result) for result in results]
    excess = len(codec.join(parts)) - ask.max_reply
    for index in sorted(range(len(parts)), key=lambda index: -len(parts[index])):
        if excess > 0:
            excess -= len(parts[index]) - len(stand_in)
            parts[index] = stand_in
    return codec.join(parts)
