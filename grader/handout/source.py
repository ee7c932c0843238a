"""Values as Python source that a student can read, and that evaluates to the same values."""

from collections.abc import Iterable
from typing import Any

from grader.runtime.values import show
from grader.runtime.values.plain import Raised

WIDTH = 100
INDENT = " " * 4

_Parts = Iterable[tuple[str, Any]]  # each value, after its label


def source(value: Any, depth: int = 0) -> str:
    """On one line if that fits at this depth of indentation, else with a line for each part."""
    if (shape := _shape(value)) is None:
        return _atom(value)
    opening, parts, closing = shape
    texts = [label + source(part, depth + 1) for label, part in parts]
    comma = "," if type(value) is tuple and len(value) == 1 else ""
    line = f"{opening}{', '.join(texts)}{comma}{closing}"
    is_flat = type(value) is list and all(type(item) in (int, float) for item in value)
    if is_flat or (len(INDENT * depth + line) < WIDTH and "\n" not in line):
        return line
    body = "".join(f"{INDENT * (depth + 1)}{text},\n" for text in texts)
    return f"{opening}\n{body}{INDENT * depth}{closing}"


def _shape(value: Any) -> tuple[str, _Parts, str] | None:
    kind = type(value)
    if hasattr(kind, "_fields"):  # a NamedTuple; its defaults go without saying
        fields = (
            (f"{name}=", part)
            for name, part in value._asdict().items()
            if name not in kind._field_defaults or part != kind._field_defaults[name]
        )
        return f"{kind.__name__}(", fields, ")"
    if kind is dict:
        return "{", ((f"{source(key)}: ", part) for key, part in value.items()), "}"
    if kind is list or kind is tuple:
        opening, closing = "[]" if kind is list else "()"
        return opening, (("", item) for item in value), closing
    if kind is set or kind is frozenset:
        return f"{kind.__name__}([", (("", item) for item in sorted(value, key=source)), "])"
    return None


def _atom(value: Any) -> str:
    if callable(value):
        return f"checks.{value.__name__}"
    if type(value) is complex:  # its repr can hold a bare `nan`
        return f"complex({show.literal(value.real)}, {show.literal(value.imag)})"
    return repr(value) if type(value) is Raised else show.literal(value)
