"""Values and calls as Python source: in full to paste, shortened to read, or for a handout."""

import cmath
import contextlib
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .objects import ATOMS, Expression, Opaque, PlainObject, Raised, plain_kind

SHORT = 400  # a text up to this long is shown whole
WIDTH = 100
INDENT = " " * 4
_RUNTIME = __name__.rsplit(".", 2)[0]


def literal(value: Any, items: int | None = None) -> str:
    """Python source for the value. With `items`, longer collections are cut to that many."""
    return _write(value, _Style(items))


def source(value: Any, depth: int = 0) -> str:
    """Source that gives the same plain data, for a handout's tests. Long lines are wrapped."""
    return _write(value, _Style(depth=depth, is_exact=True))


def short(value: Any) -> str:
    """The value whole if that is short, else with its collections cut until it is."""
    for items in (40, 12, 4, 2):
        if len(text := literal(value, items)) <= SHORT:
            return text
    return text if len(text) <= 2 * SHORT else f"{text[: 2 * SHORT]}…"


def call(name: str, arguments: Sequence[Any], *, whole: bool = False) -> str:
    return f"{name}({', '.join(map(literal if whole else short, arguments))})"


class _Style(NamedTuple):
    items: int | None = None  # how many of a collection to show; None shows all
    depth: int | None = None  # of the indentation; None keeps to one line
    is_exact: bool = False  # write `Table(...)`, and not the `pd.DataFrame(...)` that it stands for
    is_key: bool = False  # a set within a key or a set must be written `frozenset(...)`


def _write(value: Any, style: _Style) -> str:
    kind = type(value)
    if kind is float and math.isfinite(value):
        return repr(value)
    if kind in ATOMS:
        return _atom(value, style.items)
    inner = style if style.depth is None else style._replace(depth=style.depth + 1)
    if kind is list or kind is tuple:
        opening, closing = "[]" if kind is list else "()"
        if style.depth is not None and {*map(type, value)} <= {int, float}:
            style = style._replace(depth=None)
        return _enclose(opening, (_write(v, inner) for v in value), len(value), closing, style)
    if kind is dict or kind is set or kind is frozenset:
        return _braces(value, style, inner)
    if kind is Expression:
        return _expression(value, style, inner)
    if hasattr(kind, "_field_defaults") and kind.__module__.startswith(_RUNTIME):
        defaults = kind._field_defaults  # one of our own named tuples: leave out its defaults
        fields = {k: v for k, v in value._asdict().items() if k not in defaults or v != defaults[k]}
        return _write(Expression(kind.__name__, **fields), style)
    if isinstance(value, PlainObject):
        return _plain_object(value, style)
    if known := plain_kind(kind):
        with contextlib.suppress(TypeError):  # such as an array of objects, which has no plain form
            return _write(known.of(value), style)
    if (
        hasattr(kind, "tolist") and type(listed := value.tolist()) is not kind
    ):  # NumPy's and pandas'
        return _write(listed, style)
    return f"checks.{value.__name__}" if style.is_exact and callable(value) else repr(value)


def _atom(value: Any, items: int | None) -> str:
    kind = type(value)
    if (kind is float or kind is complex) and not cmath.isfinite(value):
        return f"{kind.__name__}('{value}')"
    if kind is int and value.bit_length() > 1000:  # Python refuses to print huge decimals
        return hex(value) if items is None else f"<an integer of {value.bit_length():,} bits>"
    if kind in (str, bytes) and items is not None and len(value) > 10 * items:
        return f"{value[: 10 * items]!r}… ({len(value):,} characters)"
    return repr(value)


def _braces(value: Any, style: _Style, inner: _Style) -> str:
    as_key = inner._replace(is_key=True)
    if type(value) is dict:
        pairs = (f"{_write(k, as_key)}: {_write(v, inner)}" for k, v in value.items())
        return _enclose("{", pairs, len(value), "}", style)
    members = sorted(_write(member, as_key) for member in value)
    text = _enclose("{", members, len(value), "}", style) if value else "set()"
    is_frozen = type(value) is frozenset and (style.is_key or style.is_exact)
    return f"frozenset({text})" if is_frozen else text


def _plain_object(value: PlainObject, style: _Style) -> str:
    if not style.is_exact and type(value) is Raised:
        return f"raises {value.kinds[0]}"
    if not style.is_exact and type(value) is Opaque:
        return f"<{value.description}>"
    wants_original = value.is_argument_only or not style.is_exact
    if wants_original and (expression := value.expression()) is not value:
        return _write(expression, style)
    return _write(Expression(type(value).__name__, *vars(value).values()), style)


def _expression(expression: Expression, style: _Style, inner: _Style) -> str:
    function, arguments = expression.function, expression.arguments
    if function.startswith(".") and arguments:
        function, arguments = _write(arguments[0], style) + function, arguments[1:]
    texts = [_write(argument, inner) for argument in arguments]
    texts += [f"{name}={_write(value, inner)}" for name, value in expression.keywords.items()]
    return _enclose(f"{function}(", texts, len(texts), ")", style._replace(items=None))


def _enclose(opening: str, texts: Iterable[str], count: int, closing: str, style: _Style) -> str:
    shown = list(itertools.islice(texts, style.items))
    if len(shown) < count:
        shown.append(f"… ({count:,} in all)")
    line = f"{opening}{', '.join(shown)}{',' * (opening == '(' and count == 1)}{closing}"
    if style.depth is None or (len(INDENT * style.depth + line) < WIDTH and "\n" not in line):
        return line
    body = "".join(f"{INDENT * (style.depth + 1)}{text},\n" for text in shown)
    return f"{opening}\n{body}{INDENT * style.depth}{closing}"
