"""Which names a piece of code reads, binds and imports."""

import ast
import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

N = TypeVar("N", bound=ast.AST)

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, *_COMPREHENSIONS)


def bound(*nodes: ast.AST) -> set[str]:
    """The names that the code sets or deletes in its own scope."""
    return {name for node in nodes for name, is_read in _uses(node) if not is_read}


def read(*nodes: ast.AST) -> set[str]:
    """The names that the code reads from its own scope or from further out."""
    return {name for node in nodes for name, is_read in _uses(node) if is_read}


def free(*nodes: ast.AST) -> set[str]:
    """The names that the code reads before it has set them."""
    first_use: dict[str, bool] = {}
    for node in nodes:
        for name, is_read in _uses(node):
            first_use.setdefault(name, is_read)
    return {name for name, is_read in first_use.items() if is_read}


def one_import_each(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The same statements, with `import a, b` written as `import a` and `import b`."""
    for statement in statements:
        match statement:
            case ast.Import(aliases):
                yield from (ast.Import([alias]) for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                yield from (ast.ImportFrom(module, [alias], level) for alias in aliases)
            case _:
                yield statement


def _uses(node: ast.AST) -> Iterator[tuple[str, bool]]:
    """Each name and whether it is read, in the order of evaluation."""
    children: Iterable[ast.AST] = ast.iter_child_nodes(node)
    if isinstance(node, _SCOPES):
        inner = [use for child in children for use in _uses(child)]
        local = {name for name, is_read in inner if not is_read}
        yield from ((name, True) for name, _ in inner if name not in local)
        children = ()
    match node:
        case ast.Name(name, context):
            if not isinstance(context, ast.Store):
                yield name, True
            if not isinstance(context, ast.Load):
                yield name, False
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0], False
        case ast.Assign(targets, value):
            children = (value, *targets)
        case ast.AugAssign(ast.Name(name)):
            yield name, True
        case (
            ast.arg(name) | ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name)
        ):
            yield name, False
        case ast.ExceptHandler(name=str(name)):
            yield name, False
    for child in children:
        yield from _uses(child)


def substituted(node: N, replacements: Mapping[str, str | ast.expr]) -> N:
    """A copy of the code with these names replaced, each by another name or by an expression."""

    class Substitution(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.alias) and (name := node.asname or node.name) in replacements:
                node.asname = name
            field = _NAME_FIELDS.get(type(node), "")
            new = replacements.get(getattr(node, field, ""))
            if isinstance(new, str):
                setattr(node, field, new)
            elif new and isinstance(node, ast.Name):
                return copy.deepcopy(new)
            return self.generic_visit(node)

    result: N = Substitution().visit(copy.deepcopy(node))  # type: ignore[assignment]
    return result


_NAME_FIELDS: dict[type[ast.AST], str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.alias: "asname",
    ast.FunctionDef: "name",
    ast.ClassDef: "name",
    ast.ExceptHandler: "name",
}
