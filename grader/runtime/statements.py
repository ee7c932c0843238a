"""A cell's top-level statements, which are compiled and run one at a time."""

import __future__

import ast
import functools
import io
import linecache
import re
from collections.abc import Iterator
from types import CodeType
from typing import Literal

from .cells import Cell, is_stub
from .parsing import UNPARSABLE, Broken, Translate, broken, parse, with_magics_restored

Role = Literal["import", "definition", "constant", "other"]

_LONE_FUNCTION = re.compile(r"def (\w+)\(.*(?:\n(?:[ \t#)].*)?)*", re.ASCII)
_DEFINES = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.M)


class Statement:
    def __init__(self, node: ast.stmt | Broken, file: str) -> None:
        self.node, self.file = node, file
        self.binds = bound(node)
        self._codes: dict[int, CodeType] = {}

    def code(self, futures: int) -> CodeType | None:
        """None if it has a syntax error. An expression's code gives its value."""
        if futures not in self._codes and not isinstance(node := self.node, Broken):
            flags = futures | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            try:
                self._codes[futures] = (
                    compile(ast.Expression(node.value), self.file, "eval", flags, True)
                    if isinstance(node, ast.Expr)
                    else compile(ast.Module([node], []), self.file, "exec", flags, True)
                )
            except UNPARSABLE as error:
                self.node = broken("", getattr(error, "lineno", None) or node.lineno, error)
        return self._codes.get(futures)

    @functools.cached_property
    def mentions(self) -> set[str]:
        """Every global name and attribute in its compiled code."""
        found = list(self._codes.values())
        for code in found:
            found += [constant for constant in code.co_consts if type(constant) is CodeType]
        return {name for code in found for name in code.co_names}

    @functools.cached_property
    def nodes(self) -> list[ast.AST]:
        """Every node of its syntax tree."""
        return [] if isinstance(self.node, Broken) else list(ast.walk(self.node))

    @property
    def imports(self) -> set[str]:
        """The top-level packages that it imports, inside its functions too."""
        # Walking a tree is slow, and few statements import anything.
        nodes = self.nodes if self.role == "import" or "import" in self.source else ()
        packages = {module.partition(".")[0] for node in nodes for module in imported_by(node)}
        return packages - {""}  # which a relative import gives

    @functools.cached_property
    def source(self) -> str:
        """The lines that it stands on, without its decorators."""
        last = getattr(self.node, "end_lineno", self.lineno)
        return "".join(linecache.getlines(self.file)[self.lineno - 1 : last])

    @property
    def lineno(self) -> int:
        return self.node.lineno

    @property
    def text(self) -> str:
        return linecache.getline(self.file, self.node.lineno).strip()[:100]

    @property
    def futures(self) -> int:
        """The compiler's flags that it turns on for the statements after it."""
        match self.node:
            case ast.ImportFrom("__future__", aliases):
                features = (getattr(__future__, alias.name, None) for alias in aliases)
                return sum({getattr(feature, "compiler_flag", 0) for feature in features})
        return 0

    @functools.cached_property
    def role(self) -> Role:
        match self.node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return "definition"
            case ast.Import() | ast.ImportFrom():
                return "import"
            case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, value) if value:
                if isinstance(value, ast.Lambda):
                    return "definition"
                return "constant" if _is_literal(value) else "other"
        return "other"

    @property
    def is_stub(self) -> bool:
        return is_stub(self.source)


class _LoneFunction(Statement):
    """A cell that is one function. Its syntax tree is slow to build, and is seldom needed."""

    role: Role = "definition"
    futures = 0

    def __init__(self, name: str, source: str, file: str) -> None:
        self.source, self.file, self.binds, self._codes = source, file, (name,), {}

    @functools.cached_property
    def node(self) -> ast.stmt | Broken:  # type: ignore[override]
        return parse(self.source)[0]

    def code(self, futures: int) -> CodeType | None:
        if futures not in self._codes:
            try:
                self._codes[futures] = compile(self.source, self.file, "exec", futures, True)
            except UNPARSABLE:
                return super().code(futures)
        return self._codes[futures]

    @property
    def lineno(self) -> int:
        return 1 if self._codes else super().lineno  # which is where its syntax error is

    @property
    def is_stub(self) -> bool:
        # Most answers use some name, which is quicker to see in the code than in the text.
        bodies = (c for code in self._codes.values() for c in code.co_consts if type(c) is CodeType)
        uses_a_name = any(set(body.co_names) - {"NotImplementedError"} for body in bodies)
        return not uses_a_name and super().is_stub


def statements(cell: Cell, translate: Translate | None = None) -> list[Statement]:
    source = with_magics_restored(cell.source) if cell.number is None else cell.source
    file, lines, found = _parsed(source)
    if translate and any(statement.code(0) is None for statement in found):
        found = _split(parse("".join(lines)[:-1], translate), file)
    label = "" if cell.number is None else f"cell {cell.number}, "
    linecache.cache[file] = (len(source), None, lines, label)
    return found


def place(file: str, line: int) -> str | None:
    """Where a line of compiled code is in the submission; None if it is from elsewhere."""
    entry = linecache.cache.get(file, ())
    return f"{entry[-1]}line {line}" if file.startswith("<submission") and entry else None


@functools.lru_cache(maxsize=256)
def _parsed(source: str) -> tuple[str, list[str], list[Statement]]:
    """Nothing here depends on the cell's number, so a stub's cells can be parsed in advance."""
    file = f"<submission {hash(source):x}>"
    source = source.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    source = source.replace('\n_unpack("")', "\n")  # what `cell_text` leaves of the packed handout
    lone = _LONE_FUNCTION.fullmatch(source)
    found = [_LoneFunction(lone[1], source, file)] if lone else _split(parse(source), file)
    return file, io.StringIO(f"{source}\n").readlines(), list(found)


def _split(nodes: list[ast.stmt | Broken], file: str) -> list[Statement]:
    return [Statement(piece, file) for node in nodes for piece in _one_import_each(node)]


def _one_import_each(node: ast.stmt | Broken) -> Iterator[ast.stmt | Broken]:
    """In `import seaborn, math`, a missing package must not cost the other one."""
    if isinstance(node, ast.Import) and len(node.names) > 1:
        yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
    else:
        yield node


def bound(node: ast.AST | Broken) -> tuple[str, ...]:
    """The names that it sets directly. Those set inside an `if`, a loop or a call are left out."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return (node.name,)
        case ast.Name(name):
            return (name,)
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return tuple(alias.asname or alias.name.partition(".")[0] for alias in aliases)
        case ast.Assign(targets) | ast.Tuple(targets) | ast.List(targets):
            return tuple(name for target in targets for name in bound(target))
        case ast.AnnAssign(target) | ast.AugAssign(target):
            return bound(target)
        case ast.Subscript(owner) | ast.Attribute(owner):
            return bound(owner)
        case Broken(source):
            return tuple(function or variable for function, variable in _DEFINES.findall(source))
    return ()


def imported_by(node: ast.AST) -> list[str]:
    """The modules that this statement imports. A relative name keeps its leading dots."""
    match node:
        case ast.Import(aliases):
            return [alias.name for alias in aliases]
        case ast.ImportFrom(module, _, level):
            return ["." * level + (module or "")]
    return []


def _is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (*UNPARSABLE, TypeError):
        return False
    return True
