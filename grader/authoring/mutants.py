"""Mutants: copies of a solution with one small mistake each, such as `<` in place of `<=`."""

import ast
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

_OPERATORS: dict[type[ast.AST], tuple[type[Any], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPPOSITES = {"min": "max", "max": "min", "all": "any", "any": "all", "sum": "len"}


class Mutant(NamedTuple):
    source: str
    function: str  # the top-level function or class that holds the change, or "" outside any
    line: int
    before: str
    after: str


def mutants(source: str, stub: str = "") -> list[Mutant]:
    """Lines that the stub also has are left alone, since students do not write them."""
    lines = source.encode().split(b"\n")  # the parser counts columns in bytes
    found = {}
    for statement in ast.parse(source).body:
        function = statement if isinstance(statement, ast.FunctionDef) else None
        parameters = [a.arg for a in function.args.args] if function else []
        for node, parent in _mutable_nodes(statement):
            for changed in _mutations(node, parameters):
                mutant = _apply(lines, node, changed, parent, getattr(statement, "name", ""))
                found[mutant.source] = mutant
    given = {line.strip() for line in stub.split("\n")}
    return [mutant for mutant in found.values() if mutant.before not in given]


def by_statement(source: str, stub: str) -> Iterator[tuple[str, list[Mutant]]]:
    """For each top-level statement or member of a class: the source without it, and its mutants."""
    tree, found = ast.parse(source), mutants(source, stub)
    for block in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        for index, node in enumerate(block):
            own = [m for m in found if node.lineno <= m.line <= (node.end_lineno or 0)]
            if own and not (block is tree.body and isinstance(node, ast.ClassDef)):
                block[index] = ast.Pass()
                yield ast.unparse(tree), own
                block[index] = node


def _mutable_nodes(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node with its parent. Annotations and messages are skipped: no case depends on them."""
    if isinstance(parent, ast.Raise | ast.Assert | ast.JoinedStr):
        return
    for field, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            if isinstance(node, ast.AST) and field not in ("annotation", "returns"):
                yield node, parent
                yield from _mutable_nodes(node)


def _mutations(node: ast.AST, parameters: list[str]) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            for operator in _OPERATORS.get(type(node.op), ()):
                yield _with(node, op=operator())
        case ast.Compare(ops=[first, *rest]):
            for operator in _OPERATORS[type(first)]:
                yield _with(node, ops=[operator(), *rest])
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1)
        case ast.Call(ast.Name(name)) if name in _OPPOSITES:
            yield _with(node, func=ast.Name(_OPPOSITES[name]))
        case ast.Name(name, ast.Load()) if name in parameters and len(parameters) > 1:
            yield ast.Name(parameters[parameters.index(name) - 1])
        case ast.Raise():
            yield ast.Return(ast.Constant(0))


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _apply(
    lines: list[bytes], node: Any, changed: ast.AST, parent: ast.AST, function: str
) -> Mutant:
    """Only the node's own text is replaced, so that line numbers stay those of the solution."""
    first, last = node.lineno - 1, node.end_lineno - 1
    head, tail = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
    text = ast.unparse(changed)
    is_bracketed = head.endswith(b"(") and tail.startswith(b")")
    is_operand = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Attribute)
    if is_operand and not is_bracketed and not text.replace(".", "").replace("_", "").isalnum():
        text = f"({text})"
    line = head + text.encode() + tail
    before = " ".join(part.decode().strip() for part in lines[first : last + 1])
    source = b"\n".join([*lines[:first], line, *lines[last + 1 :]]).decode()
    return Mutant(source, function, node.lineno, before, line.decode().strip())
