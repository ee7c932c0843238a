"""What a probe can use to watch a student's code. `grader.rubric` exports these."""

import builtins
import contextlib
import inspect
import io
import itertools
import math
import sys
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any

from .values.grids import tidy_lines
from .values.plain import Raised


def attempt(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """What the call returns, or else the exception that it raises. Its message is not compared."""
    try:
        return function(*arguments, **keywords)
    except (MemoryError, NotImplementedError):  # a limit or an unfilled stub ends the whole case
        raise
    except (Exception, SystemExit) as error:
        return Raised.of(error)


def run(
    program: ModuleType | Callable[[], object],
    *argv: object,
    input: str = "",
    prompts: bool = False,
) -> str:
    """What `program` prints, given this input. It is `student` (the whole file) or a function.

    Spaces at the end of a line, and blank lines at the start and the end, are dropped. So is the
    text of each `input("...")`, unless `prompts` is set. A failing exit adds a last line.
    """
    printed = _KeptOpen()
    stdout = io.TextIOWrapper(printed, "utf-8", "replace", write_through=True)
    stdin = io.TextIOWrapper(io.BytesIO(input.encode()), "utf-8")

    def read_line(prompt: object = "") -> str:
        if not (line := sys.stdin.readline()):
            raise EOFError("the program asked for more input than there is")
        line = line.removesuffix("\n")
        if prompts:
            print(prompt, line, sep="")  # as a terminal shows it
        return line

    ending = ""
    with (
        _replaced(sys, stdin=stdin, stdout=stdout, argv=[sys.argv[0], *map(str, argv)]),
        _replaced(builtins, input=read_line),
    ):
        try:
            _run_file(program) if isinstance(program, ModuleType) else program()
        except SystemExit as exit:
            if exit.code:
                ending = f"\n[exit status {exit.code if isinstance(exit.code, int) else 1}]"
        sys.stdout.flush()  # the program may have put its own stream over ours
    lines = tidy_lines(printed.getvalue().decode(errors="replace"))
    return ("\n".join(lines) + ending).lstrip("\n")


class _KeptOpen(io.BytesIO):
    def close(self) -> None:
        """A text stream closes its buffer when it is collected, but we have yet to read it."""


def _run_file(program: Any) -> None:
    main = ModuleType("__main__")
    main.__file__ = vars(program).get("__file__", "program.py")
    code = compile(program.__loader__.get_source(program.__name__), main.__file__, "exec")
    before, sys.modules["__main__"] = sys.modules["__main__"], main
    try:
        exec(code, vars(main))
    finally:
        sys.modules["__main__"] = before


@contextlib.contextmanager
def _replaced(owner: object, **values: object) -> Iterator[None]:
    """Set these attributes for the length of the block."""
    with contextlib.ExitStack() as afterwards:
        for name, value in values.items():
            afterwards.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def calls(
    function: Callable[..., Any],
    /,
    *arguments: Any,
    helper: Callable[..., Any],
    replaced_by: Callable[..., Any],
    **keywords: Any,
) -> Any:
    """What the call returns while `helper` is replaced, under whatever name the code knows it.

    Only code that really uses the helper's results gives the right value.
    """
    inner = inspect.unwrap(helper)
    if not inspect.isfunction(inner):
        raise TypeError(f"{helper!r} must be a function that you define yourself")
    signature, before = inspect.signature(inner), (inner.__code__, inner.__kwdefaults__)

    def forward(*given: Any, **named: Any) -> Any:
        bound = signature.bind(*given, **named)
        return replaced_by(*bound.args, **bound.kwargs)

    def become(code: CodeType, defaults: dict[str, Any] | None) -> None:
        inner.__code__, inner.__kwdefaults__ = code, defaults
        for cached in (function, helper):
            getattr(cached, "cache_clear", bool)()

    # Swapping the helper's code, not its name, also reaches aliases and default arguments. Python
    # requires the new code to have as many free variables as the old, so it mentions them all.
    free = ", ".join(inner.__code__.co_freevars)
    outer = eval(f"lambda {free}: lambda *_a, _to, **_k: [_to(*_a, **_k), {free}][0]")
    become(outer(*inner.__code__.co_freevars).__code__, {"_to": forward})
    try:
        return function(*arguments, **keywords)
    finally:
        become(*before)


def figure(drawing: Any, /, *arguments: Any, **keywords: Any) -> list[dict[str, Any]]:
    """A Matplotlib figure as data: for each of its axes, the labels, the scales and what is drawn.

    `drawing` is a figure, an axes, or a function that draws when given these arguments.
    """
    with _drawn(drawing, arguments, keywords) as figures:
        return [_axes(a) for f in figures for a in f.axes if a.get_label() != "<colorbar>"]


def picture(drawing: Any, /, *arguments: Any, **keywords: Any) -> list[bytes]:
    """Each figure as a PNG, for a person to mark. It takes the same arguments as `figure`."""
    pictures = []
    with _drawn(drawing, arguments, keywords) as figures:
        for each in figures:
            each.savefig(file := io.BytesIO(), format="png", dpi=640 / max(each.get_size_inches()))
            pictures.append(file.getvalue())
    return pictures


def exhibit(value: Any) -> list[bytes] | str:
    """A variable as the marker sees it: pictures if it holds a figure, or else its text."""
    if hasattr(value, "savefig") or hasattr(value, "get_figure"):
        return picture(value)
    return "" if callable(value) else str(value)


@contextlib.contextmanager
def _drawn(drawing: Any, arguments: Any, keywords: Any) -> Iterator[list[Any]]:
    """The figures that were made, even if they were then shown or closed."""
    from matplotlib import pyplot
    from matplotlib.figure import Figure

    if not callable(drawing):
        yield [drawing.figure]
        return
    made: list[Figure] = []
    original = Figure.__init__

    def remember(self: Figure, *given: Any, **named: Any) -> None:
        original(self, *given, **named)
        made.append(self)

    pyplot.close("all")
    try:
        with (
            _replaced(Figure, __init__=remember),
            _replaced(pyplot, show=lambda *_, **__: pyplot.close("all")),
        ):
            drawing(*arguments, **keywords)
        yield [each for each in made if each.axes]
    finally:
        pyplot.close("all")


def _axes(axes: Any) -> dict[str, Any]:
    """Markers with no line are points, whether `plot` or `scatter` drew them."""
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer

    def placed(xy: Any) -> list[Any]:
        return list(map(_as_plotted, (axes.xaxis, axes.yaxis), xy))

    plotted = [(line.get_linestyle() != "None", line.get_xydata()) for line in axes.lines]
    dots: list[Any] = [(xy, [0]) for is_line, xy in plotted if not is_line]
    dots += [
        (c.get_offsets(), c.get_sizes()) for c in axes.collections if type(c) is PathCollection
    ]
    points = sorted(
        (placed(point), size)
        for xy, sizes in dots
        for point, size in zip(xy.tolist(), itertools.cycle([*sizes] or [0]))
        if None not in point and all(map(math.isfinite, point))
    )
    legend = axes.get_legend()
    return {
        "title": "".join(map(axes.get_title, ("left", "center", "right"))).strip(),
        "xlabel": axes.get_xlabel().strip(),
        "ylabel": axes.get_ylabel().strip(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [[*map(placed, xy.tolist())] for is_line, xy in plotted if is_line and len(xy)],
        "points": [point for point, _ in points],
        "sizes": [size for _, size in points],
        "bars": [_bars(axes, bars) for bars in axes.containers if isinstance(bars, BarContainer)],
        "images": [image.get_array().tolist() for image in axes.images],
    }


def _as_plotted(axis: Any, position: float) -> Any:
    """The date or the category that a position on this axis stands for, or else the number."""
    from matplotlib.dates import num2date

    # Matplotlib 3.9 has only the attribute.
    converter = axis.get_converter() if hasattr(axis, "get_converter") else axis.converter
    if not math.isfinite(position):
        return position
    if hasattr(axis, "freq"):  # pandas counts evenly spaced dates in periods
        period = sys.modules["pandas"].Period(ordinal=round(position), freq=axis.freq)
        return period.to_timestamp()
    if "Date" in type(converter).__name__:
        return num2date(position).replace(tzinfo=None)  # type: ignore[no-untyped-call]
    if "Category" in type(converter).__name__:
        return axis.get_major_formatter()(position)
    return position


def _bars(axes: Any, bars: Any) -> list[list[Any]]:
    """Each bar's place and length. The place is its centre, or the name on the nearest tick."""
    from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter

    is_horizontal = bars.orientation == "horizontal"
    axis = axes.yaxis if is_horizontal else axes.xaxis
    names = {}
    if isinstance(axis.get_major_locator(), FixedLocator) and isinstance(
        formatter := axis.get_major_formatter(), FixedFormatter | FuncFormatter
    ):
        ticks = axis.get_majorticklocs()
        names = dict(zip(ticks, formatter.format_ticks(ticks), strict=True))

    def place(centre: float) -> Any:
        if names:
            centre = min(names, key=lambda tick: abs(tick - centre))
        name = names[centre] if names else _as_plotted(axis, centre)
        with contextlib.suppress(ValueError):  # pandas writes the year 2024 as the text "2024"
            return float(name) if isinstance(name, str) else name
        return name

    centres = (bar.get_center()[int(is_horizontal)] for bar in bars)
    return [[place(c), length] for c, length in zip(centres, bars.datavalues, strict=True)]
