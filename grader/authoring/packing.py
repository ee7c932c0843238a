"""Turning a rubric's function into source that stands alone.

A probe runs in the student's process, where the rubric cannot be imported. So its source is packed
together with every import, helper, class and constant that it uses.
"""

import ast
import builtins
import dis
import functools
import inspect
import linecache
import sys
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

from grader.authoring.names import bound, one_import_each
from grader.authoring.rubric_errors import RubricError, location
from grader.records import codec
from grader.rubric import QuestionSpec
from grader.runtime.statements import imported_by
from grader.runtime.values import show
from grader.runtime.values.objects import ALIASES

MAX_CONSTANT = 100_000  # characters; more belongs in a data file

_SECRET_PACKAGES = ("solutions", "reference")
_COURSE_PACKAGES = ("rubric", "assignments", *_SECRET_PACKAGES)

Definition = ast.FunctionDef | ast.ClassDef


def pack(function: Callable[..., Any], name: str, *, secret: bool = False) -> str:
    """A module that defines the function as `name`, with all that it uses.

    Run it with `__package__` set to the runtime's. Students can read it unless it is `secret`, so
    it may then use no solution or reference. Comments, docstrings and annotations are removed.
    """
    packer = _Packer(secret)
    packer.define(function, name)
    return "\n".join([*dict.fromkeys(packer.imports), *packer.definitions]) + "\n"


class _Packer:
    def __init__(self, secret: bool) -> None:
        self._secret = secret
        self._packed: dict[str, object] = {}
        self.imports: list[str] = []
        self.definitions: list[str] = []

    def define(self, value: Any, name: str) -> None:
        self._packed[name] = value
        node, file, scope = _find(value)
        node.name = name
        for used, line in _global_names(compile(ast.Module([node], []), file, "exec")):
            where = f"{file}:{line}"
            if used in scope:
                self._include(used, scope[used], file, where)
            elif not hasattr(builtins, used) and not used.startswith("__"):
                raise RubricError(where, f"`{used}` is not defined at the top level of the file")
        self.definitions.append(ast.unparse(node))

    def _include(self, name: str, value: Any, file: str, where: str) -> None:
        if isinstance(value, QuestionSpec):
            if not self._secret:
                raise RubricError(
                    where,
                    f"students can read a probe, so write `student.{name}`, not `{name}`",
                )
            value = value.reference
        if name in self._packed:
            if self._packed[name] is not value:
                raise RubricError(where, f"`{name}` names two things in this code; rename one")
            return
        self._packed[name] = value
        statement, package = _imports(file).get(name, ("", "rubric"))
        home = getattr(value, "__module__", "") if callable(value) else ""
        if str(home).startswith("grader.runtime."):  # that package has another name in a handout
            alias = "" if name == value.__name__ else f" as {name}"
            self.imports.append(
                f"from {home.removeprefix('grader.runtime')} import {value.__name__}{alias}"
            )
        elif package not in _COURSE_PACKAGES:
            self.imports.append(statement)
        elif package in _SECRET_PACKAGES and not self._secret:
            raise RubricError(
                where, f"students can read a probe, so it may not use `{name}` from {package}/"
            )
        elif inspect.ismodule(value):
            raise RubricError(
                where, f"the module `{name}` cannot be taken along; import its functions by name"
            )
        elif inspect.isfunction(inspect.unwrap(value)) or inspect.isclass(value):
            self.define(value, name)
        else:
            self._include_constant(name, value, where)

    def _include_constant(self, name: str, value: Any, where: str) -> None:
        try:
            codec.encode(value)
        except TypeError:
            raise RubricError(
                where,
                f"`{name}`, a {type(value).__name__}, cannot be taken along; "
                "make it inside the function",
            ) from None
        if len(text := show.literal(value)) > MAX_CONSTANT and not self._secret:
            raise RubricError(
                where, f"`{name}` is too large to take along; read it from a data file"
            )
        used = compile(text, name, "eval").co_names
        modules = {*ALIASES, "datetime", "decimal", "fractions", "zoneinfo"}
        self.imports += [f"import {ALIASES.get(m, m)} as {m}" for m in used if m in modules]
        self.definitions.append(f"{name} = {text}")


def _find(value: Any) -> tuple[Definition, str, dict[str, Any]]:
    """The definition of a function or class, its file, and the names that it can see."""
    value = inspect.unwrap(value)
    if inspect.isclass(value):
        scope = vars(sys.modules[value.__module__])
        file, line = scope["__file__"], None
    elif inspect.isfunction(value):
        file, line = value.__code__.co_filename, value.__code__.co_firstlineno
        scope = value.__globals__ | dict(inspect.getclosurevars(value).nonlocals)
    else:
        raise TypeError(f"{value!r} is no Python function, so it cannot be taken along")
    name = value.__name__ if line is None else value.__code__.co_name
    found = [
        node
        for node in map(_as_definition, ast.walk(_parsed(file)))
        if node and node.name == name
        if line in (None, *(part.lineno for part in (node, *node.decorator_list)))
    ]
    if len(found) != 1:
        where = f"{file}:{line}" if line else location(value)
        raise RubricError(
            where, f"the source of {name} is unclear; define it once, on lines of its own"
        )
    if line and scope.get(name) is not value:  # a decorator such as @probe has replaced it
        found[0].decorator_list = []
    return _stripped(found[0]), file, scope


def _parsed(file: str) -> ast.Module:
    return ast.parse("".join(linecache.getlines(file)), file)


def _as_definition(node: ast.AST) -> Definition | None:
    if not isinstance(node, ast.Lambda):
        return node if isinstance(node, Definition) else None
    function: Any = ast.parse("def f(): return").body[0]
    function.name, function.args, function.body[0].value = "<lambda>", node.args, node.body
    ast.copy_location(function.body[0], node)
    return ast.copy_location(function, node)  # type: ignore[no-any-return]


def _stripped(definition: Definition) -> Definition:
    """Without docstrings, which may give an answer away, and annotations, which need imports."""
    for node in ast.walk(definition):
        if isinstance(node, Definition) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.copy_location(ast.Pass(), node)]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return definition


def _global_names(code: CodeType) -> Iterator[tuple[str, int | None]]:
    """Each global that the code reads, with a line on which it does."""
    own = set()
    for instruction in dis.get_instructions(code):
        if instruction.opname == "STORE_NAME":  # in the body of a class
            own.add(instruction.argval)
        elif instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and instruction.argval not in own:
            yield instruction.argval, instruction.positions and instruction.positions.lineno
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


@functools.cache
def _imports(file: str) -> dict[str, tuple[str, str]]:
    """For each name that the file imports: the statements that do it, and the top-level package."""
    found: dict[str, tuple[str, str]] = {}
    for node in one_import_each(_parsed(file).body):
        for module in imported_by(node):
            [name] = bound(node)
            # `import a.b` and `import a.c` both bind `a`, and both are needed.
            earlier = f"{found[name][0]}\n" if name in found and type(node) is ast.Import else ""
            package = module.partition(".")[0] or "rubric"  # a relative import is the course's own
            found[name] = earlier + ast.unparse(node), package
    return found
