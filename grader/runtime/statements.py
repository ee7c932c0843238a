"""A submission's top-level statements, each compiled alone, with the names it binds and uses."""

import __future__

import ast
import functools
import linecache
import re
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from .cells import Cell
from .parsing import UNPARSABLE, Broken, broken, parse

# Annotations stay unevaluated, so no answer depends on a name that only its type hints use.
_FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINES = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.M)
_NOTHING: frozenset[str] = frozenset()


class Statement(NamedTuple):
    place: str  # "cell 3, line 2"
    text: str  # that line
    code: CodeType | None  # None if it has a syntax error
    binds: frozenset[str]
    uses: frozenset[str] = _NOTHING  # attribute names too: too many is safe, too few is not
    inert: bool = False  # it only binds a function, a module or a constant
    rebinds: frozenset[str] = _NOTHING  # what its functions declare `global`
    imports: frozenset[str] = _NOTHING
    placeholder: bool = False  # an untouched stub
    error: str = ""
    is_main_only: bool = False  # it stands under `if __name__ == "__main__":`


def statements(cell: Cell) -> list[Statement]:
    file, lines, found = _compiled(cell.source)
    label = "" if cell.number is None else f"cell {cell.number}, "
    linecache.cache[file] = (len(cell.source), None, lines, label)
    return [statement._replace(place=label + statement.place) for statement in found]


def place(file: str, line: int) -> str | None:
    """Where a line of compiled code is in the submission; None if it is from elsewhere."""
    entry = linecache.cache.get(file, ())
    return f"{entry[-1]}line {line}" if file.startswith("<submission") and entry else None


@functools.lru_cache(maxsize=256)
def _compiled(source: str) -> tuple[str, list[str], list[Statement]]:
    """Nothing here depends on the cell's number, so a stub's cells can be compiled in advance."""
    file = f"<submission {hash(source):x}>"
    source = source.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    lines = source.split("\n")
    found = [
        _describe(piece, file, lines)._replace(is_main_only=is_main_only)
        for node in parse(source)
        for piece, is_main_only in _pieces(node)
    ]
    return file, lines, found


def _pieces(
    node: ast.stmt | Broken, is_main_only: bool = False
) -> Iterator[tuple[ast.stmt | Broken, bool]]:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            pass
        case ast.Import([_, _, *_]):  # one missing package must not cost the others on its line
            for alias in node.names:
                yield ast.copy_location(ast.Import([alias]), node), is_main_only
        case ast.If(
            ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), body, []
        ):
            for inner in body:
                yield from _pieces(inner, is_main_only=True)
        case _:
            yield node, is_main_only


def _describe(node: ast.stmt | Broken, file: str, lines: list[str]) -> Statement:
    where = f"line {node.lineno}"
    text = lines[min(node.lineno, len(lines)) - 1].strip()[:100]
    if isinstance(node, Broken):
        binds = frozenset(a or b for a, b in _DEFINES.findall(node.source))
        return Statement(where, text, None, binds, error=node.message)
    source = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    try:
        code = compile(ast.Module([node], []), file, "exec", _FLAGS, dont_inherit=True)
    except UNPARSABLE as error:
        return _describe(broken(source, node.lineno, error), file, lines)
    # Walking a tree is the slow part of loading, and few statements hold either word.
    inner = list(ast.walk(node)) if "global" in source or "import" in source else []
    return Statement(
        where,
        text,
        code,
        binds=frozenset(_bound(node)),
        uses=frozenset(_names(code)),
        inert=_is_inert(node),
        rebinds=frozenset(name for n in inner if isinstance(n, ast.Global) for name in n.names),
        imports=frozenset(package for n in inner for package in _packages(n)),
        placeholder=_is_placeholder(node),
    )


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if type(constant) is CodeType)
    return set(".".join(code.co_names).split(".")).union(*inner)  # a module's name may be dotted


def _bound(statement: ast.stmt) -> Iterator[str]:
    pending: list[ast.AST] = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.alias():
                yield node.asname or node.name.partition(".")[0]
            case ast.Name(name, ast.Store()) | ast.MatchAs(name=str(name)):
                yield name
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                while isinstance(node, ast.Attribute | ast.Subscript):
                    node = node.value
                if isinstance(node, ast.Name):
                    yield node.id
            case ast.Constant() | ast.Name():
                pass
            case _:
                pending.extend(ast.iter_child_nodes(node))


def _packages(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(aliases):
            yield from (alias.name.partition(".")[0] for alias in aliases)
        case ast.ImportFrom(str(module)):
            yield module.partition(".")[0]


def _is_inert(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()], ast.Constant()) | ast.AnnAssign(
            ast.Name(), _, ast.Constant()
        ):
            return True
        case ast.FunctionDef(args=arguments, decorator_list=[]):
            defaults = (*arguments.defaults, *arguments.kw_defaults)
            return all(isinstance(default, ast.Constant | None) for default in defaults)
    return isinstance(node, ast.Import | ast.ImportFrom)


def _is_placeholder(node: ast.stmt) -> bool:
    if isinstance(node, _FUNCTIONS):
        return all(map(_does_nothing, node.body))
    match node:
        case ast.Assign(value=ast.Constant(value)) | ast.AnnAssign(value=ast.Constant(value)):
            return value is Ellipsis or (isinstance(value, str) and value.strip() == "...")
    return False


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False
