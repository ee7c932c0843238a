"""A submission, loaded: the statements that its answers need have run, and failures are noted."""

import inspect
import random
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from .cells import Cell
from .slicing import needed
from .statements import Statement, statements
from .values.plain import Raised

MAX_LISTED = 40
MAX_NAMES = 500
MAX_STOPPED_STATEMENTS = (
    5  # once this many statements have hung or crashed, only definitions and imports run
)
_DRAWS_AT_RANDOM = {"random", "rvs", "sample"}


class Answer(NamedTuple):
    """What the submission has under a question's name."""

    defined: bool = False
    callable: bool = False
    placeholder: bool = False
    parameters: tuple[str, ...] | None = None  # None if it is no plain function
    error: str = ""  # why its last definition failed


class Loaded(NamedTuple):
    answers: dict[str, Answer]
    names: tuple[str, ...] = ()  # all that it defines, for finding a misspelling
    notes: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # what it needs from outside the standard library


class Program:
    def __init__(
        self, cells: Sequence[Cell], answers: Sequence[str], own_modules: Collection[str] = ()
    ) -> None:
        self.answers = answers
        self.notes: list[str] = []
        self.statements = self._without_stale_stubs([s for cell in cells for s in statements(cell)])
        self._needed, reached = needed(self.statements, answers, own_modules)
        self.imports = {name for i in self._needed for name in self.statements[i].imports}
        self._is_random = bool(reached & _DRAWS_AT_RANDOM or self.imports.intersection(own_modules))

        module = sys.modules["submission"] = ModuleType("submission")
        self.namespace = vars(module)
        self.namespace.update(display=print, breakpoint=lambda *_, **__: None)
        self.namespace["__file__"] = "submission.py"

    def run(
        self,
        stopped: Mapping[int, str] | None = None,
        announce: Callable[[int], object] = lambda index: None,
    ) -> Loaded:
        """Run the needed statements, but not those that `stopped` an earlier process."""
        stopped = stopped or {}
        wanted = {
            index: statement.code
            for index, statement in enumerate(self.statements)
            if statement.code and index in self._needed and index not in stopped
            if statement.inert or len(stopped) < MAX_STOPPED_STATEMENTS
        }
        self.reseed()
        failures = self._execute_all(wanted, announce)

        answers, skipped = dict.fromkeys(self.answers, Answer()), []
        for index, statement in enumerate(self.statements):
            error = statement.error or stopped.get(index, "")
            if raised := failures.get(index):
                error = raised.last_line
            if error:
                skip = "could not be read" if statement.error else "was skipped"
                error = f"{statement.place.capitalize()}: `{statement.text}` {skip}. {error}"
                self.notes.append(error)
            elif index not in wanted:
                skipped.append(f"{statement.place}: {statement.text}")
                continue
            for name in statement.binds.intersection(answers):
                fresh = Answer(placeholder=statement.placeholder)
                answers[name] = answers[name]._replace(error=error) if error else fresh
        missing = [name for raised in failures.values() for name in missing_package(raised)]
        names = sorted({name[:100] for s in self.statements for name in s.binds})
        return Loaded(
            {name: self._inspect(name, answer) for name, answer in answers.items()},
            tuple(names[:MAX_NAMES]),
            _first_few(self.notes),
            _first_few(skipped),
            tuple(sorted(self._packages(missing))[:MAX_LISTED]),
        )

    def _packages(self, missing: list[str]) -> Iterator[str]:
        for name in self.imports.union(missing).difference(sys.stdlib_module_names):
            if not (Path(name[:100]).exists() or Path(f"{name[:100]}.py").exists()):
                yield name

    def reseed(self) -> None:
        """Put the global generators in a fixed state, if the program could draw from them."""
        if self._is_random:
            random.seed(0)
            if numpy := sys.modules.get("numpy"):
                numpy.random.seed(0)

    def _without_stale_stubs(self, found: list[Statement]) -> list[Statement]:
        kept: list[Statement] = []
        answered: set[str] = set()
        for statement in found:
            if statement.placeholder and (names := statement.binds & answered):
                self.notes.append(
                    f"{statement.place}: the untouched stub of {min(names)} was set aside, "
                    "so your answer above it counts."
                )
                continue
            if not statement.placeholder:
                answered |= statement.binds
            kept.append(statement)
        return kept

    def _execute_all(
        self, codes: Mapping[int, CodeType], announce: Callable[[int], object]
    ) -> dict[int, Raised]:
        """The exceptions, by index. Cells get reordered, so what lacked a name is tried again."""
        failures: dict[int, Raised] = {}
        last_bound = {name: index for index in codes for name in self.statements[index].binds}
        pending = list(codes)
        while pending:
            for index in pending:
                announce(index)
                failures.pop(index, None)
                if raised := self._execute(codes[index]):
                    failures[index] = raised
            retries = [
                index
                for index, raised in sorted(failures.items())
                if raised.kinds[0] == "NameError" and _quoted(raised.message) in self.namespace
                if all(last_bound[name] == index for name in self.statements[index].binds)
            ]
            pending = retries if retries != pending else []
        return failures

    def _execute(self, code: CodeType) -> Raised | None:
        try:
            result = eval(code, self.namespace)
            if code.co_flags & inspect.CO_COROUTINE:  # it has a top-level `await`
                import asyncio

                asyncio.run(result)
        except BaseException as error:
            return Raised.of(error)
        return None

    def _inspect(self, name: str, answer: Answer) -> Answer:
        if name not in self.namespace:
            return answer
        value: Any = self.namespace[name]
        code = value.__code__ if inspect.isfunction(value) else None
        is_plain = code is not None and not code.co_flags & inspect.CO_VARARGS
        return answer._replace(
            defined=True,
            callable=callable(value),
            parameters=code.co_varnames[: code.co_argcount] if code and is_plain else None,
        )


def missing_package(raised: Raised) -> list[str]:
    """The top-level package whose absence the exception reports, if it reports one."""
    if "ModuleNotFoundError" not in raised.kinds:
        return []
    return [_quoted(raised.message).partition(".")[0][:100]]


def _quoted(message: str) -> str:
    return message.partition("'")[2].partition("'")[0]


def _first_few(lines: list[str]) -> tuple[str, ...]:
    more = [f"and {len(lines) - MAX_LISTED:,} more"] if len(lines) > MAX_LISTED else []
    return (*lines[:MAX_LISTED], *more)
