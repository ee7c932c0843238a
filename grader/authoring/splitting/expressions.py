"""Splitting one expression of a test.

Each recorded value has a key: a serial number, then the iteration of each loop around it. The
inside half never learns how a comparison came out. So for `f(1) == 2 or f(3) == 4` it records both
calls, and the outside half reads only those that it reaches.
"""

import ast
import copy
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from grader.authoring.names import bound, read
from grader.authoring.splitting.classifying import Classifier, called, is_comparing_call

Lines = list[str]
Depth = Literal["whole", "operands", "formulas"]  # how far a test is taken apart

Event = Literal[
    "step",  # a statement runs inside
    "check",  # a statement that can fail the test runs outside
    "relation",  # two recorded values are compared outside
    "formula",  # a recorded value is compared with a formula that is worked out outside
    "verdict",  # the inside records only whether something is true
    "secret",  # a recorded value is compared with one that never goes inside
]

_EQUALITY = re.compile(r"(?!.*(not|less|greater)).*(close|equal|eq_|isinstance)", re.IGNORECASE)
_ASSERTS_ONE_VALUE = re.compile(r"assert_?(true|false)|ok_|assert_", re.IGNORECASE)


class Loop(NamedTuple):
    """A loop's whole inside half, and the parts of the outside's `for target in items`."""

    inside: Lines
    target: str
    items: str


class ExpressionSplitter:
    """`wanted` is always the truth value that passes the test, or None if neither decides it.

    Under a `not` it is False. Feedback needs it to say "expected 3" only where 3 would pass.
    """

    def __init__(self, classifier: Classifier, needed: set[str], depth: Depth) -> None:
        self.classifier, self.depth = classifier, depth
        self.derived: set[str] = set()  # the test's names for formulas and differences
        self.needed = set(needed)  # the names that the inside half reads
        self.bound_inside: set[str] = set()
        self.events: list[Event] = []  # what the halves do, in order
        self.texts: list[str] = []  # the code behind each key, for feedback
        self._counters: list[str] = []  # one for each loop that we are in

    def key(self, text: str) -> str:
        """The source of a new key, such as `(3, _round0)`."""
        self.texts.append(text)
        return f"({len(self.texts) - 1}, {', '.join(self._counters)})"

    def for_inside(self, node: ast.AST) -> str:
        self.needed |= read(node)
        return ast.unparse(node)

    def begin_loop(self) -> None:
        self._counters.append(f"_round{len(self._counters)}")

    def end_loop(self, target: ast.expr, items: ast.expr, body: Lines) -> Loop:
        counter, names = self._counters.pop(), bound(target)
        key, numbered = self.key(as_written(items)), f"({counter}, {ast.unparse(target)})"
        is_known, inside = self.classifier.is_known(items), []
        if body or not is_known or not self.needed.isdisjoint(names):
            loop = nest(f"for {numbered} in _record.each({key}, {self.for_inside(items)})", body)
            inside = nest(f"with _record.step({key})", loop)
            self.needed |= names
        if is_known:
            return Loop(inside, numbered, f"enumerate({ast.unparse(items)})")
        self.bound_inside |= names
        return Loop(inside, counter, f"range(_judge.seen({key}))")

    def outside(
        self, node: ast.expr, inside: Lines, wanted: bool | None, *, as_truth: bool = False
    ) -> ast.expr:
        """The expression as the outside evaluates it. What that needs is added to `inside`."""
        if self.classifier.is_known(node):
            return node
        if isinstance(node, ast.Starred):
            return ast.Starred(self.outside(node.value, inside, None))
        if self.depth == "whole" or not self.classifier.has_comparison(node):
            return self._recorded(node, inside, as_truth)
        match node:
            case ast.BoolOp(operator, values):
                parts = [self.outside(v, inside, wanted, as_truth=as_truth) for v in values]
                return ast.BoolOp(operator, parts)
            case ast.UnaryOp(ast.Not(), operand):
                opposite = None if wanted is None else not wanted
                return ast.UnaryOp(node.op, self.outside(operand, inside, opposite, as_truth=True))
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node, inside, wanted)
            case ast.Compare():
                return self._comparison(node, inside, wanted)
            case ast.Call():
                return self._call(node, inside, wanted)
            case ast.BinOp(left, ast.Sub(), right):
                self.note_comparison([left, right])
        node = copy.copy(node)
        for field, value in ast.iter_fields(node):
            if isinstance(value, ast.expr):
                setattr(node, field, self.outside(value, inside, wanted))
            elif isinstance(value, list):
                setattr(node, field, [self.outside(item, inside, wanted) for item in value])
        return node

    def formula(self, node: ast.expr, inside: Lines) -> ast.expr:
        """Like `outside`, but for `np.mean(data)` it records `data` and leaves the call outside."""
        if self.depth != "formulas" or not self.classifier.is_formula(node):
            return self.outside(node, inside, None)
        node = copy.deepcopy(node)
        if isinstance(node, ast.ListComp | ast.GeneratorExp):
            node.generators[0].iter = self.formula(node.generators[0].iter, inside)
            return node
        for holder in (node, *getattr(node, "keywords", ())):
            for field, value in ast.iter_fields(holder):
                if isinstance(value, ast.expr):
                    setattr(holder, field, self.formula(value, inside))
                elif field in ("args", "elts"):
                    setattr(holder, field, [self.formula(item, inside) for item in value])
        return node

    def _recorded(self, node: ast.expr, inside: Lines, as_truth: bool) -> ast.expr:
        if as_truth:
            self.events.append("verdict")
        key, code = self.key(as_written(node)), self.for_inside(node)
        is_namespace = called(node) in ("locals", "globals", "vars")  # only its names are wanted
        conversion = "bool" if as_truth else "list" if is_namespace else ""
        see = f"_record.see({key}, {conversion}({code}))"
        inside += nest(f"with _record.operand({key})", [see])
        return expression(f"_judge.seen({key})")

    def _comprehension(
        self, node: ast.ListComp | ast.GeneratorExp, inside: Lines, wanted: bool | None
    ) -> ast.expr:
        body: Lines = []
        self.begin_loop()
        item = self.outside(node.elt, body, wanted)
        loop = self.end_loop(node.generators[0].target, node.generators[0].iter, body)
        inside += nest("with _record.ignoring_errors()", loop.inside)
        rounds = ast.comprehension(expression(loop.target), expression(loop.items), [], 0)
        return type(node)(item, [rounds])

    def _comparison(self, node: ast.Compare, inside: Lines, wanted: bool | None) -> ast.expr:
        operands, (first, *others) = [node.left, *node.comparators], node.ops
        if "type" in map(called, operands):  # a class is recorded as its name
            first = {ast.Is: ast.Eq(), ast.IsNot: ast.NotEq()}.get(type(first), first)
        is_equality = wanted is not None and isinstance(first, ast.Eq if wanted else ast.NotEq)
        left, *rights = self._compared(operands, inside, is_equality)
        return ast.Compare(left, [first, *others], rights)

    def _call(self, node: ast.Call, inside: Lines, wanted: bool | None) -> ast.expr:
        function, arguments, name = node.func, node.args, called(node)
        if name == "isinstance":
            kind = ast.Call(expression("type"), arguments[:1], [])
            function, arguments = expression("_judge.is_subclass"), [kind, *arguments[1:]]
        elif isinstance(function, ast.Attribute):
            function = ast.Attribute(self.outside(function.value, inside, wanted), function.attr)
        # The first two arguments are compared. Any others are tolerances and messages.
        count = 2 if is_comparing_call(node) and not _ASSERTS_ONE_VALUE.fullmatch(name) else 0
        compared = self._compared(arguments[:count], inside, bool(wanted and _EQUALITY.match(name)))
        others = [self.outside(value, inside, wanted) for value in arguments[count:]]
        keywords = [ast.keyword(k.arg, self.outside(k.value, inside, None)) for k in node.keywords]
        return ast.Call(function, compared + others, keywords)

    def _compared(
        self, operands: Sequence[ast.expr], inside: Lines, is_equality: bool
    ) -> list[ast.expr]:
        """The operands of a comparison, with the expected one marked for feedback."""
        is_secret = self.note_comparison(operands)
        results = [
            self.outside(each, inside, None) if is_secret else self.formula(each, inside)
            for each in operands
        ]
        if is_equality and len(operands) == 2:
            index = 0 if self.classifier.is_known(operands[0]) else 1
            results[index] = ast.Call(expression("_judge.expect"), [results[index]], [])
        return results

    def note_comparison(self, operands: Sequence[ast.expr]) -> bool:
        """Add this comparison's event, and return whether it is with a value that stays secret."""
        known = [each for each in operands if self.classifier.is_known(each)]
        if known and not read(*operands) & self.derived:
            if pairs := [pair for each in operands for pair in self.classifier.differences(each)]:
                are_secret = [self.note_comparison(pair) for pair in pairs]
                return all(are_secret)
            self.events.append("secret")
            return True
        if len(operands) > 1:
            formulas = [each for each in operands if self.classifier.is_formula(each)]
            is_formula = self.depth == "formulas" and (formulas or read(*known) & self.derived)
            self.events.append("formula" if is_formula else "relation")
        return False


def as_written(node: ast.AST) -> str:
    """The code as the instructor wrote it, without our wrappers and `inlining`'s suffixes."""
    match node:
        case ast.Expr(value) | ast.Call(ast.Name("_display" | "_number"), [value]):
            return as_written(value)
    return re.sub(r"(?<=\w)__\d+\b", "", ast.unparse(node))


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def nest(head: str, body: Lines) -> Lines:
    return [f"{head}:", *(f"    {line}" for code in body or ["pass"] for line in code.split("\n"))]
