"""IPython's own shell, for what is not plain Python. Most submissions never start it."""

import functools
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import obstacles

# A package that is really missing fails at its import, and the other commands only print.
_HARMLESS = re.compile(
    r"(?:\S+ -m |uv )?\S*(?:pip3?|conda|mamba) |(?:ls|dir|pwd|cat|head|tail|wc|echo)\b[^>;&|]*\Z"
)


def attach(module: ModuleType, on_error: Callable[[BaseException], object]) -> Any:
    """The shell, working in `module`. Magics such as `%run` show errors instead of raising them."""
    shell = warm_shell()
    shell.init_create_namespaces(module)
    shell.init_sys_modules()
    shell.init_user_ns()
    shell.showtraceback = lambda *_, **__: on_error(sys.exc_info()[1] or RuntimeError())
    shell.showsyntaxerror = shell.showtraceback
    return shell


@functools.cache
def warm_shell() -> Any:
    """Making a shell is slow, so a fork server does it once for all its children."""
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.core.profiledir import ProfileDir
    from traitlets.config import Config

    config = Config()
    config.HistoryManager.enabled = False  # it would need a database and a thread
    config.DisplayFormatter.active_types = ["text/plain"]
    main = sys.modules["__main__"]
    # With an empty profile it writes no files, and reads none of a student's.
    shell: Any = InteractiveShell.instance(config=config, ipython_dir="", profile_dir=ProfileDir())
    sys.modules["__main__"] = main
    shell.system = _leave_unrun
    shell.getoutput = _no_output
    shell.enable_gui = shell.ask_exit = lambda *_: None
    shell.enable_matplotlib = lambda gui=None: ("inline", "agg")  # nobody looks, so draw nothing
    for installer in ("pip", "conda", "mamba"):
        shell.register_magic_function(lambda line: None, "line", installer)
    shell.register_magic_function(_once(shell.find_line_magic("timeit")), "line_cell", "timeit")
    # IPython loads these on first use, and most notebooks with a magic need both.
    shell.transform_cell("%time x")
    shell.find_line_magic("matplotlib")
    return shell


def _leave_unrun(command: str) -> None:
    if not _HARMLESS.match(command.strip()):
        _no_output(command)


def _no_output(command: str, split: bool = True, depth: int = 0) -> list[str]:
    obstacles.record(f"Shell commands are not run in grading: `!{command.strip()[:100]}`.")
    return []


def _once(timeit: Callable[..., Any]) -> Callable[..., Any]:
    """Left alone, `%timeit` repeats its code for many seconds."""

    @functools.wraps(timeit)
    def timed_once(line: str = "", cell: str | None = None, local_ns: Any = None) -> Any:
        unset = (
            flag for flag in ("-n", "-r") if not re.match(rf"(?:-\w+ +(?:\d+ +)?)*{flag}", line)
        )
        return timeit("".join(f"{flag}1 " for flag in unset) + line, cell, local_ns)

    return timed_once
