"""Deciding where an expression of a test can be evaluated. Here `f` and `data` are the student's.

- `np.sqrt(2)` is *known*: it needs nothing from the student's process.
- `f(2) > 1` *has a comparison* that can be made outside, once `f(2)` has been recorded.
- `np.mean(data) / 2` is a *formula*: only operators and libraries act on the student's values.
"""

import ast
import builtins
import re
from collections.abc import Collection, Iterator, Sequence

from grader.authoring.names import bound, read

# Pure code gives the same result in any process, so it may run outside. That is everything in these
# modules, except for the names in `_IMPURE`.
_PURE_MODULES = re.compile(
    r"(c?math|numbers|decimal|fractions|statistics|string|re|itertools|collections|typing|hashlib"
    r"|datetime|numpy|pandas|scipy|pytest|nose|unittest)\b"
)
_IMPURE = re.compile(
    r"\b(random|rvs|sample|now|today|io|mock|main|eval|query|memmap|seterr|options|\w*warn\w*"
    r"|setcontext|(load|save|read_|set_|genfrom)\w*|(to|from)_?(file|csv|pickle))\b"
)
_PURE_FUNCTIONS = "abs all any divmod enumerate isinstance len max min pow print range repr round"
PURE_BUILTINS = {
    *f"{_PURE_FUNCTIONS} sorted sum _display _number".split(),
    *(name for name, value in vars(builtins).items() if isinstance(value, type) and name[0] != "_"),
}

# `assertIsNot` is left out: recorded values are copies, so it would always pass.
_COMPARING_FUNCTION = re.compile(
    r"assert(?!_?is_?not$)\w*|\w*(close|equal|equiv)\w*|eq_|ok_|isinstance", re.IGNORECASE
)
_COMPARING_METHODS = ("equals", "issubset", "issuperset", "startswith", "endswith")
# Common methods of arrays and data frames. Any other method may be one that the student wrote.
_FORMULA_METHODS = re.compile(r"(cum)?(sum|min|max)|mean|median|std|var|corr|dot|reshape|groupby")


def called(node: ast.AST) -> str:
    """The function's name, such as "isclose" for `np.isclose(a, b)`. "" if this is no call."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def is_comparing_call(node: ast.AST) -> bool:
    return called(node) in _COMPARING_METHODS or bool(_COMPARING_FUNCTION.fullmatch(called(node)))


def is_check(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert | ast.Raise | ast.Compare) or is_comparing_call(node)


def is_library(statement: ast.stmt) -> bool:
    """Whether it only gives a name to something pure, such as `np` or a `TestCase()`."""
    match statement:
        case ast.Import([alias]):
            name = alias.name
        case ast.ImportFrom(str(module), [alias], 0) if alias.name != "*":
            name = f"{module}.{alias.name}"
        case _:
            return isinstance(statement, ast.Assign) and called(statement.value) == "TestCase"
    return bool(_PURE_MODULES.match(name)) and not _IMPURE.search(name)


class Classifier:
    """`known_names` are those that the outside half has, such as `np` and a test's constants."""

    def __init__(self, known_names: Collection[str]) -> None:
        self.names = set(known_names)

    def is_known(self, node: ast.AST) -> bool:
        return read(node) | bound(node) <= self.names and all(map(_is_pure, ast.walk(node)))

    def has_comparison(self, node: ast.AST) -> bool:
        if self.is_known(node):
            return False
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
                return self.is_known(left) or self.is_known(right)
            case ast.Compare():
                return True
            case ast.BinOp(left, ast.Sub(), right) if self.is_known(left) or self.is_known(right):
                return True  # a difference from the expected value
            case ast.Call(function, arguments, keywords):
                if self.is_known(function):
                    values = (*arguments, *(keyword.value for keyword in keywords))
                    return is_comparing_call(node) or any(map(self.has_comparison, values))
                return self.has_comparison(function) or called(node) in _COMPARING_METHODS
            case ast.Attribute(value) | ast.Subscript(value):
                return self.has_comparison(value) and _is_pure(node)
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]) if not loop.ifs:
                return self.has_comparison(item)
            case ast.BoolOp() | ast.BinOp() | ast.UnaryOp() | ast.List() | ast.Tuple():
                return any(map(self.has_comparison, ast.iter_child_nodes(node)))
        return False

    def is_formula(self, node: ast.AST) -> bool:
        if self.is_known(node) or is_check(node) or called(node) == "type":
            return False
        match node:
            case ast.Call(function):
                return self.is_known(function) or self.is_formula(function)
            case ast.Attribute(value, name):
                is_usual = bool(_FORMULA_METHODS.fullmatch(name))
                return is_usual or (self.is_formula(value) and _is_pure(node))
            case ast.Subscript(value):
                return self.is_formula(value)
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]):
                in_loop = Classifier(self.names | bound(loop.target))
                return all(map(in_loop.is_known, (item, *loop.ifs)))
        return isinstance(node, ast.BinOp | ast.UnaryOp | ast.List | ast.Tuple | ast.Slice)

    def differences(self, node: ast.AST) -> Iterator[list[ast.expr]]:
        """The operands of each subtraction, since `abs(a - b) < 0.1` really compares a with b."""
        match node:
            case ast.BinOp(left, ast.Sub(), right) if not self.is_known(node):
                yield [left, right]
            case _ if self.is_formula(node):
                for child in ast.iter_child_nodes(node):
                    yield from self.differences(child)


def _is_pure(node: ast.AST) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return is_library(node)
    return not isinstance(node, ast.Attribute) or not _IMPURE.match(node.attr)


def constants(statements: Sequence[ast.stmt]) -> set[str]:
    """The names that only ever hold immutable literals. Each half can set its own copy of those."""
    bindings = [binding for statement in statements for binding in _bindings(statement)]
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            # A comprehension's variable counts only once `inlining` has made its name unique.
            case ast.comprehension(ast.Name(n), ast.Call(ast.Name("range"), limits)) if "__" in n:
                bindings.append(({n}, ast.Tuple(limits)))
    names = bound(*statements).union(*(targets for targets, _ in bindings))
    while varying := {
        name
        for targets, value in bindings
        if value is None or not _is_constant(value, names)
        for name in targets & names
    }:
        names -= varying
    return names


def _bindings(node: ast.AST) -> Iterator[tuple[set[str], ast.expr | None]]:
    """The names that each statement sets, and the value assigned. None if it is no assignment."""
    match node:
        case ast.stmt() if is_library(node):
            pass
        case ast.Assign(value=value) | ast.AugAssign(value=value):
            yield bound(node), value
        case ast.For(target, ast.Call(ast.Name("range"), arguments), body):
            yield bound(target), ast.Tuple(arguments)
            yield from (binding for statement in body for binding in _bindings(statement))
        case ast.For() | ast.If() | ast.Try() | ast.With() | ast.ExceptHandler():
            if isinstance(node, ast.ExceptHandler) and node.name:
                yield {node.name}, None
            for child in ast.iter_child_nodes(node):
                yield from _bindings(child)
        case _:
            yield bound(node), None


def _is_constant(value: ast.expr, names: set[str]) -> bool:
    kinds = (ast.Constant, ast.Name, ast.Tuple, ast.BinOp, ast.UnaryOp)
    parts = (part for part in ast.walk(value) if isinstance(part, ast.expr))
    return read(value) <= names and all(isinstance(part, kinds) for part in parts)
