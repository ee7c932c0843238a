"""Rewriting a test so that it does the same, but with no comparison hidden in a helper or a loop.

A call of a helper becomes the helper's body, and a loop over a table of cases becomes one copy of
its body for each case. A helper's variables get a suffix, as in `got__1`, to keep them apart.
"""

import ast
import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from grader.authoring.names import bound, one_import_each, read, substituted
from grader.authoring.splitting.classifying import called, is_check
from grader.runtime.statements import imported_by

MAX_CASES = 100
MAX_DEPTH = 4  # of helpers that call helpers


class Helper(NamedTuple):
    definition: ast.FunctionDef
    imports: Mapping[str, ast.stmt] = {}  # for one in a module: how to import each of its globals


class Inliner(ast.NodeTransformer):
    """`helpers` are the instructor's functions so far, and `modules` the course's Python files."""

    def __init__(self, helpers: Mapping[str, Helper], modules: Mapping[str, ast.Module]) -> None:
        self.helpers, self._modules = dict(helpers), modules
        self._tables: dict[str, Any] = {}
        self._serial = itertools.count(1)
        self._depth = 0

    def learn(self, statements: Sequence[ast.stmt]) -> None:
        """Take note of the functions that these statements define or import."""
        for statement in statements:
            if isinstance(statement, ast.FunctionDef | ast.Import | ast.ImportFrom):
                self.visit(statement)

    def inline(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        module = ast.Module(copy.deepcopy(list(statements)), [])
        self._tables = dict(_tables(module))
        return [ast.fix_missing_locations(statement) for statement in self.visit(module).body]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.helpers[node.name] = Helper(node)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        for alias in node.names:
            name = alias.asname or alias.name
            if isinstance(node, ast.Import):
                functions = self._functions(alias.name)
                self.helpers |= {f"{name}.{f}": helper for f, helper in functions.items()}
            elif name == "*":
                self.helpers |= self._functions(node.module or "")
            elif helper := self._functions(node.module or "").get(alias.name):
                self.helpers[name] = helper
        return list(one_import_each([node]))

    visit_ImportFrom = visit_Import

    def visit_For(self, node: ast.For) -> Any:
        leaves_early = any(isinstance(part, ast.Break | ast.Continue) for part in ast.walk(node))
        if leaves_early or node.orelse or not (cases := self._cases(node.iter)):
            return self.generic_visit(node)
        rounds = ([*_assignments(node.target, case), *copy.deepcopy(node.body)] for case in cases)
        return self._block([statement for statements in rounds for statement in statements])

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.AST:
        loop, *others = node.generators
        if others or loop.ifs or not any(map(is_check, ast.walk(node.elt))):
            return node
        cases = self._cases(loop.iter)
        if cases and not read(*cases):  # literals only, so each can replace the loop's variable
            values = [dict(_pairs(loop.target, case)) for case in cases]
            if all(isinstance(target, ast.Name) for value in values for target in value):
                named = ({ast.unparse(t): v for t, v in value.items()} for value in values)
                return ast.List([substituted(node.elt, names) for names in named], ast.Load())
        names = self._fresh(bound(loop.target))
        loop.target, node.elt = substituted(loop.target, names), substituted(node.elt, names)
        return node

    visit_GeneratorExp = visit_ListComp

    def visit_Expr(self, node: ast.Expr | ast.Assign | ast.Assert) -> Any:
        self.generic_visit(node)
        field = "test" if isinstance(node, ast.Assert) else "value"
        value = getattr(node, field)
        is_wrapped = called(value) in ("_display", "_number")
        call = value.args[0] if is_wrapped else value
        if not isinstance(call, ast.Call):
            return node
        if isinstance(node, ast.Expr) and (block := _as_with(call)):
            return block
        if not (inlined := self._inlined(call)):
            return node
        body, result = inlined
        setattr(node, field, ast.Call(value.func, [result], []) if is_wrapped else result)
        return [*body, node]

    visit_Assign = visit_Assert = visit_Expr

    def _inlined(self, call: ast.Call) -> tuple[list[ast.stmt], ast.expr] | None:
        """The statements and the result that replace a call, if it calls a helper with a check."""
        helper = self.helpers.get(ast.unparse(call.func))
        if not helper or self._depth == MAX_DEPTH:
            return None
        body, result = helper.definition.body, None
        if isinstance(last := body[-1], ast.Return):
            body, result = body[:-1], last.value
        result = result or ast.Constant(None)
        parts = [part for statement in body for part in ast.walk(statement)]
        arguments = _arguments(helper.definition, call)
        if (
            arguments is None
            or any(isinstance(p, ast.Return | ast.Yield | ast.Global | ast.Nonlocal) for p in parts)
            or not any(is_check(p) for p in (*parts, *ast.walk(result)))
        ):
            return None
        used = sorted(read(helper.definition) & helper.imports.keys())
        body = [*(helper.imports[name] for name in used), *body]
        local = bound(*body)
        names: dict[str, Any] = self._fresh(local | arguments.keys())
        passed: list[ast.stmt] = []
        for parameter, value in arguments.items():
            if isinstance(value, ast.Name) and parameter not in local:
                names[parameter] = value.id
            else:
                passed += _assignments(ast.Name(names[parameter], ast.Store()), value)
        body = [substituted(statement, names) for statement in body]
        self._tables |= _tables(ast.Module(body, []))
        self._depth += 1
        body = self._block(body)
        self._depth -= 1
        return [*passed, *body], self.visit(substituted(result, names))

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return list(self.visit(ast.Module(statements, [])).body)

    def _fresh(self, names: set[str]) -> dict[str, str]:
        serial = next(self._serial)
        return {name: f"{name}__{serial}" for name in names}

    def _functions(self, module: str) -> dict[str, Helper]:
        body = self._modules[module].body if module in self._modules else []
        imports = {n: ast.parse(f"from {module} import {n}").body[0] for n in bound(*body) - {"*"}}
        imports |= {n: s for s in one_import_each(body) if imported_by(s) for n in bound(s)}
        return {s.name: Helper(s, imports) for s in body if isinstance(s, ast.FunctionDef)}

    def _cases(self, iterable: ast.expr) -> list[ast.expr]:
        """The items of a table that is written out in the test."""
        if isinstance(iterable, ast.List | ast.Tuple):
            cases = iterable.elts
            return [] if _has_star(cases) or len(cases) > MAX_CASES else cases
        names = {"zip": zip, "enumerate": enumerate, **self._tables}
        if not read(iterable) <= names.keys():
            return []
        try:
            items = list(eval(ast.unparse(iterable), copy.deepcopy(names)))
        except Exception:  # the test will fail in the same way when it is run
            return []
        table = ast.parse(repr(items), mode="eval").body
        return [] if read(table) else self._cases(table)


def _tables(module: ast.Module) -> Iterator[tuple[str, Any]]:
    """Each name that is set once to a literal, such as `cases = [1, 2]`, and only looped over."""
    parts = list(ast.walk(module))
    loops = (part for part in parts if isinstance(part, ast.For | ast.comprehension))
    looped_over = {part for loop in loops for part in ast.walk(loop.iter)}
    other_uses = [p.id for p in parts if isinstance(p, ast.Name) and p not in looped_over]
    for part in parts:
        match part:
            case ast.Assign([ast.Name(name)], value) if other_uses.count(name) == 1:
                try:
                    yield name, ast.literal_eval(value)
                except (ValueError, TypeError):
                    continue


def _pairs(target: ast.expr, value: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    """`a, b = 1, 2` as the pairs (a, 1) and (b, 2)."""
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple | ast.List):
        targets, values = target.elts, value.elts
        if len(targets) == len(values) and not _has_star([*targets, *values]):
            return [pair for pairs in map(_pairs, targets, values) for pair in pairs]
    return [(target, value)]


def _has_star(items: Sequence[ast.expr]) -> bool:
    return any(isinstance(item, ast.Starred) for item in items)


def _assignments(target: ast.expr, value: ast.expr) -> list[ast.stmt]:
    return [ast.Assign([name], part, lineno=0) for name, part in _pairs(target, value)]


def _arguments(function: ast.FunctionDef, call: ast.Call) -> dict[str, ast.expr] | None:
    """The expression for each parameter, unless the call or the signature is an unusual one."""
    signature = function.args
    names = [parameter.arg for parameter in signature.args]
    values = dict(zip(reversed(names), reversed(signature.defaults), strict=False))
    values |= zip(names, call.args, strict=False)
    values |= {keyword.arg or "": keyword.value for keyword in call.keywords}
    is_plain = bound(signature) == set(names) == values.keys() and len(call.args) <= len(names)
    return values if is_plain and not _has_star(call.args) and not function.decorator_list else None


def _as_with(call: ast.Call) -> ast.stmt | None:
    """`assert_raises(Error, f, 1)` as `with assert_raises(Error): f(1)`."""
    name = called(call).lower()
    count = 2 if "regex" in name else 1
    if not name.removeprefix("assert").lstrip("_").startswith("raises") or len(call.args) <= count:
        return None
    attempt = ast.Call(call.args[count], call.args[count + 1 :], call.keywords)
    return ast.With([ast.withitem(ast.Call(call.func, call.args[:count], []))], [ast.Expr(attempt)])
