"""Running a submission one top-level statement at a time: whole, or only its definitions.

A script runs as `python hw.py` would, but goes on after a statement fails. A notebook runs as
Jupyter's Run All would, but goes on after a cell fails.
"""

import ast
import builtins
import contextlib
import inspect
import random
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from . import definitions, ipython_shell, obstacles, surroundings
from .cells import Cell
from .loaded import Answer, Loaded
from .parsing import Broken, with_magics_restored
from .positions import END, START, Position
from .statements import Statement, place, statements
from .values.plain import Raised

MAX_LISTED = 40
MAX_NAMES = 500
MAX_STOPPED_STATEMENTS = 5  # after this many have hung or crashed, only definitions and imports run
STEPS_PER_CELL = 1 << 24

_SET_ASIDE = "was set aside, so your answer above it counts."
_DRAWS = {"random", "numpy.random", "rvs", "sample", "get_ipython"}
_NEEDS_A_LOOP = {"create_task", "ensure_future", "gather", "get_running_loop"}  # Jupyter runs one
_HISTORY = re.compile(r"_{1,3}|_i{0,3}\d*|_[iod]h|In|Out")  # IPython's names for earlier cells


class Program:
    """Each statement is a step. Those in `stopped` ended an earlier process, and are left out.

    `announce` is called before each step, and `after` once a statement has run.
    """

    def __init__(
        self,
        file: str,
        cells: Sequence[Cell],
        answers: Sequence[str],
        *,
        whole: bool,
        stopped: Mapping[int, str] = {},
        announce: Callable[[int], object] = lambda step: None,
        after: Callable[[ModuleType, Statement], object] | None = None,
    ) -> None:
        self._cells, self._stopped, self._announce = cells, stopped, announce
        self._is_notebook = any(cell.number is not None for cell in cells)
        source = "\n".join(cell.source for cell in cells)
        self.module = surroundings.main_module(file, source, is_notebook=self._is_notebook)
        self._namespace = vars(self.module)
        self._after = after
        self._answers = dict.fromkeys(answers, Answer())
        self._values: dict[str, object] = {}  # of the answers, to see which statement changes one
        self._notes: list[str] = []
        self._names: set[str] = set()
        self._imports: set[str] = set()
        self._mentions: set[str] = set()
        self._unset_by_obstacle: set[str] = set()  # names that an obstacle has kept from being set
        self._futures = 0 if whole else definitions.FUTURES
        self._results: list[Any] = []  # of each cell so far
        self._shell: Any = None
        self._loop: Any = None
        self._shown_errors: list[BaseException] = []
        self.draws_at_random = False  # if so, every call is seeded, which is slow
        # Only notebooks and their exports get it: a script may test for it, to tell where it runs.
        if self._is_notebook or "get_ipython()." in with_magics_restored(source):
            vars(builtins)["get_ipython"] = self._ipython

        self._positions = self._run_whole() if whole else self._run_definitions()
        self._next = START

    def run_to(self, position: Position = END) -> Loaded:
        """Go on, up to and including the statement at `position`."""
        while self._next <= position and self._next != END:
            self._next = next(self._positions, END)
        answers = {name: self._described(name) for name in self._answers}
        is_complete = all(answer.defined and not answer.placeholder for answer in answers.values())
        more, packages = len(self._notes) - MAX_LISTED, libraries(self._imports)
        own_modules = self._imports - packages - sys.stdlib_module_names
        self.draws_at_random = bool(own_modules or self._mentions & _DRAWS)
        return Loaded(
            answers,
            () if is_complete else tuple(name[:100] for name in sorted(self._names)[:MAX_NAMES]),
            (*self._notes[:MAX_LISTED], *([f"and {more:,} more"] if more > 0 else [])),
            tuple(obstacles.met),
            tuple(sorted(packages)[:MAX_LISTED]),
            tuple(sorted(name for name in packages if name not in sys.modules)[:MAX_LISTED]),
        )

    def _run_definitions(self) -> Iterator[Position]:
        found: list[Statement] = []
        for index, cell in enumerate(self._cells):
            if cell.source and (step := (index + 1) * STEPS_PER_CELL) not in self._stopped:
                self._announce(step)
                found += statements(cell)
        self._announce(0)
        for step, statement in enumerate(definitions.definitions(found, self._answers), start=1):
            self._step(step, statement)
        # Drop the failures: they may be due only to the statements that we skipped.
        self._notes = [note for note in self._notes if note.endswith(_SET_ASIDE)]
        yield END

    def _run_whole(self) -> Iterator[Position]:
        """Yields each statement's position, and runs it when resumed."""
        for index, cell in enumerate(self._cells):
            self._results.append(None)
            if (step := index * STEPS_PER_CELL) in self._stopped:
                self._fail(f"Cell {cell.number or 1} could not be read.", self._stopped[step])
            elif cell.source:
                self._announce(step)
                yield from self._run_cell(cell, step + 1)
            if self._is_notebook and (pyplot := sys.modules.get("matplotlib.pyplot")):
                with contextlib.suppress(Exception):  # as Jupyter does once it has shown them
                    pyplot.close("all")

    def _run_cell(self, cell: Cell, first_step: int) -> Iterator[Position]:
        found = statements(cell, self._translate)
        if found and not self._is_notebook and isinstance(first := found[0].node, ast.Expr):
            self.module.__doc__ = ast.get_docstring(ast.Module([first], []), clean=False)
        # Python would not run a cell that has a syntax error, nor what follows a script's exit. We
        # still run the statements there that define new names, since those can only add marks.
        has_error = self._is_notebook and any(self._is_unreadable(s) for s in found)
        already_set = self._names_already_set() if has_error else None
        for index, statement in enumerate(found):
            yield cell.number or 0, statement.lineno
            is_new = already_set is None or (
                statement.binds and already_set.isdisjoint(statement.binds)
            )
            if not is_new and not isinstance(statement.node, Broken):
                continue
            error = self._step(first_step + index, statement)
            if error and self._is_notebook and not has_error:
                for unreached in found[index + 1 :]:
                    self._note_error(unreached, f"Its cell stopped before it. {self._notes[-1]}")
                return
            if isinstance(error, SystemExit) and already_set is None:
                already_set = self._names_already_set()

    def _step(self, step: int, statement: Statement) -> BaseException | None:
        """Run one statement. Returns its error, unless the conditions of grading caused that."""
        self._announce(step)
        self._names.update(statement.binds)
        if step in self._stopped:
            self._fail_at(statement, "was stopped", obstacle=self._stopped[step])
        elif (code := statement.code(self._futures)) is None:
            why = getattr(statement.node, "message", "")
            self._fail_at(statement, "could not be read", why, obstacles.behind_syntax_error(why))
        elif self._is_stale_stub(statement):
            self._notes.append(
                f"{_where(statement).capitalize()}: the untouched stub of {statement.binds[0]} "
                + _SET_ASIDE
            )
        elif len(self._stopped) < MAX_STOPPED_STATEMENTS or statement.role != "other":
            return self._execute(statement, code)
        return None

    def _execute(self, statement: Statement, code: CodeType) -> BaseException | None:
        self._futures |= statement.futures
        self._imports |= statement.imports
        self._mentions |= statement.mentions
        try:
            if self._is_notebook and _needs_the_shell(statement):
                self._ipython()
            if self._is_notebook and statement.mentions & _NEEDS_A_LOOP:
                result = self._await(_evaluated(code, self._namespace))
            else:
                result = eval(code, self._namespace)
            if code.co_flags & inspect.CO_COROUTINE:  # it has a top-level `await`
                result = self._await(result)
            self._keep_result(result)
            if self._shown_errors:
                raise self._shown_errors.pop()
        except BaseException as error:
            self._shown_errors.clear()
            return error if self._note_failure(statement, error) else None
        finally:
            if self._after:
                self._after(self.module, statement)
            self._note_answers(statement)
        return None

    def _note_failure(self, statement: Statement, error: BaseException) -> bool:
        """Note the error, and return whether it would have happened at home too."""
        if isinstance(error, SystemExit) and not error.code and not self._is_notebook:
            return True
        obstacle = obstacles.behind(error)
        # The obstacle's text replaces the error's, unless it may be about an earlier error.
        said = "" if obstacle and not error.__context__ else Raised.of(error).last_line
        self._fail_at(statement, "failed", said, obstacle or "")
        if isinstance(error, NameError) and not self._unset_by_obstacle.isdisjoint(
            {"*", error.name}
        ):
            self._unset_by_obstacle.update(statement.binds)
            return False
        return not obstacle

    def _fail_at(self, statement: Statement, how: str, error: str = "", obstacle: str = "") -> None:
        what = f"{_where(statement).capitalize()}: `{statement.text}` {how}. {error}".strip()
        self._fail(what, obstacle)
        self._note_error(statement, self._notes[-1])
        if obstacle:
            self._unset_by_obstacle.update(statement.binds)

    def _fail(self, what: str, obstacle: str) -> None:
        self._notes.append(f"{what.rstrip('.')}. {obstacle}" if obstacle else what)
        if obstacle:
            obstacles.record(self._notes[-1])

    def _note_error(self, statement: Statement, error: str) -> None:
        for name in self._answers.keys() & statement.binds:
            self._answers[name] = self._answers[name]._replace(error=error)

    def _note_answers(self, statement: Statement) -> None:
        for name in self._answers:
            value = self._namespace.get(name, self)
            if value is not self._values.get(name, self):
                self._values[name] = value
                # A decorator may make a real answer of an empty function, as `singledispatch` does.
                is_blank = statement.is_stub and not getattr(statement.node, "decorator_list", ())
                self._answers[name] = Answer(placeholder=is_blank, set_at=_where(statement))

    def _described(self, name: str) -> Answer:
        if name not in self._namespace:
            return self._answers[name]
        return describe(self._namespace[name], self._answers[name])

    def _is_stale_stub(self, statement: Statement) -> bool:
        answers = (self._answers.get(name, Answer()) for name in statement.binds)
        return any(a.set_at and not a.placeholder for a in answers) and statement.is_stub

    def _is_unreadable(self, statement: Statement) -> bool:
        return statement.code(self._futures) is None

    def _names_already_set(self) -> set[str]:
        return self._namespace.keys() - {n for n, a in self._answers.items() if a.placeholder}

    def _await(self, coroutine: Any) -> Any:
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(coroutine)

    def _ipython(self) -> Any:
        if self._shell is None:
            self._shell = ipython_shell.attach(self.module, self._shown_errors.append)
        self._update_history()
        return self._shell

    def _update_history(self) -> None:
        """Tell the shell of the cells that ran without it, for the sake of `_` and `Out`."""
        shell = self._shell
        while (count := shell.execution_count) < len(self._results):
            shell.history_manager.store_inputs(count, self._cells[count - 1].source or "pass")
            shell.execution_count += 1
            if (result := self._results[count - 1]) is not None:
                shell.displayhook.check_for_underscore()
                shell.displayhook.update_user_ns(result)

    def _keep_result(self, result: Any) -> None:
        if self._results:
            self._results[-1] = result

    def _translate(self, source: str) -> str:
        try:
            return str(self._ipython().transform_cell(source))
        except ImportError:
            obstacles.record("IPython is not installed here, so magics were not run.")
        except Exception as error:  # such as hundreds of magics in one statement
            obstacles.record(f"IPython could not read a cell. {error}")
        return source


def describe(value: Any, answer: Answer = Answer()) -> Answer:  # noqa: B008 - it is immutable
    code = value.__code__ if inspect.isfunction(value) else None
    is_plain = code is not None and not code.co_flags & inspect.CO_VARARGS
    return answer._replace(
        defined=True,
        callable=callable(value),
        parameters=code.co_varnames[: code.co_argcount] if code and is_plain else None,
    )


def libraries(imports: set[str]) -> set[str]:
    """The imports that are neither the standard library's nor files of the project."""
    names = {name[:100] for name in imports - sys.stdlib_module_names - {"otter", "IPython"}}
    return {name for name in names if not (Path(name).exists() or Path(f"{name}.py").exists())}


def reseed() -> None:
    """Put the global generators in a fixed state, so that every run gives the same marks."""
    random.seed(0)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(0)


async def _evaluated(code: CodeType, namespace: dict[str, Any]) -> Any:
    return eval(code, namespace)


def _needs_the_shell(statement: Statement) -> bool:
    if "get_ipython" in statement.binds:  # once imported, it finds only a shell that is running
        return True
    if not any(map(_HISTORY.fullmatch, statement.mentions)):
        return False
    names = [node for node in statement.nodes if isinstance(node, ast.Name)]
    unset = {n.id for n in names} - {n.id for n in names if isinstance(n.ctx, ast.Store)}
    return any(map(_HISTORY.fullmatch, unset))


def _where(statement: Statement) -> str:
    return place(statement.file, statement.lineno) or ""
