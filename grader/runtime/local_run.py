"""One run of a saved file on the student's own machine, loaded and asked as in grading."""

from collections.abc import Sequence
from types import ModuleType

from . import obstacles, surroundings
from .calling import Caller, Observation
from .cells import Cell
from .loaded import Loaded
from .positions import Position
from .program import Program, reseed
from .public_tests import PublicTest, Unfinished
from .values.objects import Raised
from .watchdog import TookTooLong, watchdog

# Time limits are this many times grading's, which counts only CPU time and has libraries loaded.
SLACK = 3


class LocalRun:
    """This changes global state for good, so make it only in a process started for the run."""

    def __init__(
        self,
        assignment: str,
        file: str,
        cells: Sequence[Cell],
        names: Sequence[str],
        setup_seconds: float,
        *,
        whole: bool,
    ) -> None:
        surroundings.add_conveniences(assignment)
        obstacles.watch((), refuse=True)
        reseed()
        self._seconds = SLACK * setup_seconds
        self._program = Program(
            file, cells, names, whole=whole, announce=lambda step: self._restart_clock(step)
        )

    def run_to(self, position: Position) -> Loaded:
        with watchdog(self._seconds) as self._restart_clock:
            return self._program.run_to(position)

    def observe(self, test: PublicTest, index: int) -> Observation:
        if not test.probe.in_place:
            reseed()
        return observe(self._program.module, test, index)


def observe(student: ModuleType, test: PublicTest, index: int) -> Observation:
    probe = test.probe
    caller = Caller(probe.function(student), probe.repeat, probe.forbid)
    try:
        with watchdog(SLACK * test.seconds):
            seen = caller.observe(test.examples[index].real_arguments(vars(student)))
    except MemoryError:
        raise Unfinished("It ran out of memory.") from None
    kind = seen.value.kinds[0] if type(seen.value) is Raised else None
    if kind == "KeyboardInterrupt":
        raise KeyboardInterrupt
    if kind == TookTooLong.__name__:
        raise Unfinished(
            f"It took too long: grading allows {test.seconds:g} s. "
            f"Look for a loop that never ends.\n{seen.traceback}"
        )
    return seen
