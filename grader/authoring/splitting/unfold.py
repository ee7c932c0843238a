"""Rewriting a test so that it does the same, with each comparison in plain view.

A call of a helper becomes the helper's body, and a loop over a table of cases becomes one copy of
its body for each case.
"""

import ast
import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from grader.authoring.splitting.names import bound, read, substituted
from grader.authoring.splitting.sides import called, is_check

MAX_CASES = 100
MAX_DEPTH = 4  # of helpers that call helpers


class Helper(NamedTuple):
    definition: ast.FunctionDef
    imports: Mapping[str, ast.stmt] = {}  # a statement for each global, if it is from a module


class Unfolder(ast.NodeTransformer):
    """Takes the instructor's functions so far, and the support modules by their names."""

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

    def unfold(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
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
        return list(single_imports(node))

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
        if cases and not read(*cases):  # each is written out wherever its name stands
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
        holder: Any = node
        field = "test" if isinstance(node, ast.Assert) else "value"
        call = getattr(node, field)
        if is_wrapped := called(call) in ("_display", "_number"):
            holder, field, call = call, "args", call.args[0]
        if not isinstance(call, ast.Call):
            return node
        if isinstance(node, ast.Expr) and (block := _as_with(call)):
            return block
        if not (inlined := self._inlined(call)):
            return node
        body, result = inlined
        setattr(holder, field, [result] if is_wrapped else result)
        return [*body, node]

    visit_Assign = visit_Assert = visit_Expr

    def _inlined(self, call: ast.Call) -> tuple[list[ast.stmt], ast.expr] | None:
        """The body and the result of a call, if it is of a helper that checks something."""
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
        for statement in body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                imports |= {name: s for s in single_imports(statement) for name in bound(s)}
        return {s.name: Helper(s, imports) for s in body if isinstance(s, ast.FunctionDef)}

    def _cases(self, iterable: ast.expr) -> list[ast.expr]:
        """The items of a table that is written out in the test."""
        if isinstance(iterable, ast.List | ast.Tuple):
            is_plain = not any(isinstance(item, ast.Starred) for item in iterable.elts)
            return iterable.elts if is_plain and len(iterable.elts) <= MAX_CASES else []
        names = {"zip": zip, "enumerate": enumerate, **self._tables}
        if not read(iterable) <= names.keys():
            return []
        try:
            items = list(eval(ast.unparse(iterable), copy.deepcopy(names)))
        except Exception:  # the test will fail in the same way when it is run
            return []
        table = ast.parse(repr(items), mode="eval").body
        return [] if read(table) else self._cases(table)


def single_imports(node: ast.Import | ast.ImportFrom) -> Iterator[ast.stmt]:
    for alias in node.names:
        single = copy.copy(node)
        single.names = [alias]
        yield single


def _tables(module: ast.Module) -> Iterator[tuple[str, Any]]:
    """The literals that are given a name once, and then only looped over."""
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


def _pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    match target, value:
        case ast.Tuple(targets), ast.Tuple(values) | ast.List(values) if len(targets) == len(
            values
        ) and not any(isinstance(part, ast.Starred) for part in (*targets, *values)):
            for pair in zip(targets, values, strict=True):
                yield from _pairs(*pair)
        case _:
            yield target, value


def _assignments(target: ast.expr, value: ast.expr) -> list[ast.stmt]:
    return [ast.Assign([name], part, lineno=0) for name, part in _pairs(target, value)]


def _arguments(function: ast.FunctionDef, call: ast.Call) -> dict[str, ast.expr] | None:
    """The expression for each parameter, unless the call or the signature is an unusual one."""
    signature = function.args
    names = [parameter.arg for parameter in signature.args]
    given = dict(zip(names, call.args, strict=False)) | {
        k.arg or "": k.value for k in call.keywords
    }
    values = dict(zip(reversed(names), reversed(signature.defaults), strict=False)) | given
    is_plain = bound(signature) == set(names) == values.keys() and len(call.args) <= len(names)
    is_starred = any(isinstance(argument, ast.Starred) for argument in call.args)
    return values if is_plain and not is_starred and not function.decorator_list else None


def _as_with(call: ast.Call) -> ast.stmt | None:
    """`assert_raises(Error, f, 1)` as `with assert_raises(Error): f(1)`."""
    name = called(call).lower()
    count = 2 if "regex" in name else 1
    if not name.removeprefix("assert").lstrip("_").startswith("raises") or len(call.args) <= count:
        return None
    attempt = ast.Call(call.args[count], call.args[count + 1 :], call.keywords)
    return ast.With([ast.withitem(ast.Call(call.func, call.args[:count], []))], [ast.Expr(attempt)])
