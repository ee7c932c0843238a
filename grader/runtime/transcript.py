"""A probe on one case, written out as code that a student can paste below their own.

Loops and branches that depend only on the case's arguments are unrolled, and the code stops at the
step that went wrong. Nothing of the student's runs here.
"""

import ast
import copy
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from .values import show
from .values.objects import ATOMS, Raised

MAX_LINES = 30
MAX_INLINE = 60  # characters; a longer argument gets a line of its own

_PURE = {f.__name__: f for f in (enumerate, len, map, range, reversed, sorted, str, zip)}
_BRANCHES = (ast.For, ast.While, ast.If, ast.IfExp, ast.Match, ast.Try, ast.YieldFrom)
_FIND_HELPERS = 'import site; site.addsitedir("tests/.lib")  # in the handout\'s folder'


class _Unknown(Exception):
    """What the probe does next cannot be told without running the student's code."""


def transcript(
    source: str,
    arguments: Sequence[Any],
    expected: Sequence[Any] = (),
    last: int | None = None,
    *,
    whole: bool = False,
) -> str:
    """The probe's steps, up to the yield at index `last`.

    Each earlier yield gets its `expected` value as a comment. Unless `whole` is set, long values
    and long runs of steps are cut short.
    """
    module = ast.parse(source).body
    probe = next(n for n in module if isinstance(n, ast.FunctionDef) and n.name == "probe")
    lines_above = [ast.unparse(node) for node in module if node is not probe]
    wrappers = {line.split()[-1] for line in lines_above if line.startswith("from .values")}
    given = _bound(probe.args, arguments)
    write = show.literal if whole else show.short
    try:
        lines = list(_Steps(given, write, wrappers, expected, last).unrolled(probe.body))
    except _Unknown:
        lines = list(_Steps(given, write, wrappers, (), None).as_written(probe.body))
        lines += [] if last is None else [f"# Look at value number {last + 1} that this prints."]
    if not whole and (hidden := len(lines) - MAX_LINES) > 1:
        lines[3 : 3 + hidden] = [f"# … {hidden:,} more steps …"]
    return "\n".join([*_preamble(lines_above, "\n".join(lines)), *lines])


def _bound(parameters: ast.arguments, arguments: Sequence[Any]) -> dict[str, Any]:
    names = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)][1:]
    rest = {parameters.vararg.arg: tuple(arguments[len(names) :])} if parameters.vararg else {}
    return dict(zip(names, arguments, strict=False)) | rest


def _preamble(lines: list[str], steps: str) -> list[str]:
    """The probe's own imports and definitions, and those of our helpers that are still called."""
    own = [line for line in lines if not line.startswith("from .")]
    called = set(re.findall(r"(\w+)\(", "\n".join([*own, steps])))
    ours = [line for line in lines if line not in own and line.split()[-1] in called]
    ours = [line.replace("from .", "from selfcheck.") for line in ours]
    if re.search(r"\bstudent\b", steps):
        own.append("import __main__ as student")
    return [_FIND_HELPERS, *ours, *own] if ours else own


class _Steps(ast.NodeTransformer):
    """Rewrites a probe's statements: `yield student.f(n)` becomes `print(f(3))`.

    `known` holds the variables whose values we have. One that a line declares is no longer known,
    since later lines may change it. `wrappers` names rules such as `any_order`, which are left out.
    """

    def __init__(
        self,
        known: dict[str, Any],
        write: Callable[[Any], str],
        wrappers: set[str],
        expected: Sequence[Any],
        last: int | None,
    ) -> None:
        self._known = copy.deepcopy(known)  # evaluating `if items.pop():` changes an argument
        self._part_of: dict[str, set[str]] = {}  # {"row": {"rows"}} after `for row in rows`
        self._outdated: set[str] = set()  # a part of each was declared, and so may have changed
        self._write, self._wrappers = write, wrappers
        self._expected, self._last = expected, last
        self._count = 0  # of the yields so far
        self._is_done = False

    def unrolled(self, body: Iterable[ast.stmt]) -> Iterator[str]:
        for node in body:
            if self._is_done:
                return
            try:
                blocks = self._blocks(node)
            except _Unknown:
                yield from self._step(node)
                continue
            wholes = self._taken_apart(node)
            for bindings, block in blocks:
                self._known |= bindings
                self._part_of |= dict.fromkeys(bindings, wholes)
                self._outdated -= bindings.keys()
                yield from self.unrolled(block)

    def as_written(self, body: Iterable[ast.stmt]) -> Iterator[str]:
        for node in body:
            yield from self._declarations(node)
            yield self._text(node)

    def _blocks(self, node: ast.stmt) -> list[tuple[dict[str, Any], list[ast.stmt]]]:
        """The blocks that a `for`, `if` or `match` runs, each with the variables that it sets."""
        if _holds(node, ast.Break, ast.Continue):
            raise _Unknown
        match node:
            case ast.For(target, items, body, []):
                unpack = f"{ast.unparse(target)} = _"
                return [(_bindings(unpack, item), body) for item in self._value(items)]
            case ast.If(test, body, otherwise):
                return [({}, body if self._value(test) else otherwise)]
            case ast.Match(subject, cases) if not any(case.guard for case in cases):
                for case in cases:
                    trial = f"match _:\n case {ast.unparse(case.pattern)}: _matched = True"
                    if (found := _bindings(trial, self._value(subject))).pop("_matched", False):
                        return [(found, case.body)]
                return []
        raise _Unknown

    def _taken_apart(self, node: ast.stmt) -> set[str]:
        """The variables whose parts a `for` or `match` may give names to."""
        match node:
            case ast.For(iter=whole) | ast.Match(subject=whole):
                names = self._known_in(whole)
                return set(names).union(*(self._part_of.get(name, ()) for name in names))
        return set()

    def _known_in(self, node: ast.AST) -> list[str]:
        names = (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
        return [name for name in dict.fromkeys(names) if name in self._known]

    def _require_current(self, name: str) -> None:
        """A step may have changed a value through a part of it, or through what holds it."""
        is_in_declared = not self._part_of.get(name, set()) <= self._known.keys()
        if (name in self._outdated or is_in_declared) and not _is_frozen(self._known[name]):
            raise _Unknown

    def _value(self, node: ast.expr) -> Any:
        for name in self._known_in(node):
            self._require_current(name)
        try:
            return eval(ast.unparse(node), {"__builtins__": _PURE, **self._known})
        except Exception:
            raise _Unknown from None

    def _step(self, node: ast.stmt) -> Iterator[str]:
        """The lines for a statement that is not unrolled."""
        yields = sum(isinstance(part, ast.Yield) for part in ast.walk(node))
        if _holds(node, *_BRANCHES) and _holds(node, ast.Yield, ast.YieldFrom):
            raise _Unknown
        index, self._count = self._count, self._count + yields
        is_last = self._last is not None and self._count > self._last
        self._is_done = is_last or isinstance(node, ast.Return)
        is_right = yields == 1 and not is_last and index < len(self._expected)
        match node:  # drop `attempt`, so that the student sees the exception itself
            case ast.Expr(
                ast.Yield(ast.Call(ast.Name("attempt"), [function, *given], named))
            ) | ast.Return(ast.Call(ast.Name("attempt"), [function, *given], named)):
                node = ast.Expr(ast.Yield(ast.Call(function, given, named)))
        if how := self._how_to_run(node):
            yield how
            return
        yield from self._declarations(node)
        text = self._text(node)
        if not is_right or "\n" in text:
            yield text
        elif type(value := self._expected[index]) is Raised:
            yield f"try: {text}\nexcept {value.kinds[0]}: pass  # as it should"
        else:
            yield f"{text}  # {show.short(value)}" if len(show.short(value)) < MAX_INLINE else text

    def _declarations(self, node: ast.stmt) -> Iterator[str]:
        """`name = value` for each known variable that is too long to inline, or may be changed."""
        names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
        rebound = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
        rebound |= {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        for name in self._known_in(node):
            self._require_current(name)
            if not _is_frozen(value := self._known[name]):
                self._outdated.update(self._part_of.get(name, ()))
            if name in rebound or not _is_frozen(value) or len(show.literal(value)) > MAX_INLINE:
                yield f"{name} = {self._write(self._known.pop(name))}"

    def _how_to_run(self, node: ast.stmt) -> str | None:
        """A whole program cannot be pasted into itself, so say what to type."""
        for part in ast.walk(node):
            match part:
                case ast.Call(ast.Name("run"), [ast.Name("student"), *argv], named):
                    words = shlex.join(map(str, self._value(ast.List(argv))))
                    typed = "".join(self._value(k.value) for k in named if k.arg == "input")
                    return "".join(
                        (
                            "# Run your program",
                            f" with the arguments: {words}" if words else "",
                            f"\n# Type these lines:\n{typed.rstrip()}" if typed else "",
                        )
                    )
        return None

    def _text(self, node: ast.stmt) -> str:
        if isinstance(node, ast.Return):
            node = ast.Expr(ast.Yield(node.value))
        return ast.unparse(ast.fix_missing_locations(self.visit(copy.deepcopy(node))))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._known:
            return node
        return ast.parse(show.literal(self._known[node.id]), mode="eval").body

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        match node:
            case ast.Attribute(ast.Name("student"), name):
                return ast.Name(name, node.ctx)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.args = [argument for given in node.args for argument in _spread(given)]
        match node:
            case ast.Call(ast.Name("getattr"), [ast.Name("student"), ast.Constant(str(name))]):
                return ast.Name(name, ast.Load())
            case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name))]):
                return ast.Attribute(owner, name, ast.Load())
            case ast.Call(ast.Name(name), [wrapped, *_]) if name in self._wrappers:
                return wrapped
        return node

    def visit_Yield(self, node: ast.Yield) -> ast.AST:
        return ast.Call(ast.Name("print"), [self.visit(node.value)] if node.value else [], [])

    def visit_YieldFrom(self, node: ast.YieldFrom) -> ast.AST:
        each = ast.keyword("sep", ast.Constant("\n"))
        return ast.Call(ast.Name("print"), [ast.Starred(self.visit(node.value))], [each])


def _spread(argument: ast.expr) -> list[ast.expr]:
    match argument:
        case ast.Starred(ast.Tuple(items)):
            return items
    return [argument]


def _bindings(statement: str, value: Any) -> dict[str, Any]:
    """The variables that the statement sets when `_` is this value."""
    found: dict[str, Any] = {}
    exec(statement, {"_": value}, found)
    return found


def _holds(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in ast.walk(node))


def _is_frozen(value: Any) -> bool:
    return type(value) in ATOMS or (type(value) is tuple and all(map(_is_frozen, value)))
