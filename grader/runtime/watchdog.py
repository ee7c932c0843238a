"""Breaking into an endless loop on a student's own machine, Windows included."""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TICK = 0.05
# Windows has no SIGALRM. `interrupt_main` only calls the signal's handler, so any signal will do.
_SIGNAL = getattr(signal, "SIGALRM", signal.SIGTERM)


class TookTooLong(BaseException):
    """Not an Exception, so that the loop's own `except Exception` lets it through."""


@contextmanager
def watchdog(seconds: float) -> Iterator[Callable[[object], None]]:
    """Raise TookTooLong in the block once time is up. Yields a function that restarts the clock."""
    started, done = time.monotonic(), threading.Event()

    def restart(_step: object) -> None:
        nonlocal started
        started = time.monotonic()

    def watch() -> None:
        while not done.wait(TICK):
            if time.monotonic() - started > seconds:
                restart(None)
                _thread.interrupt_main(_SIGNAL)

    def interrupt(*_: object) -> None:
        if not done.is_set():
            raise TookTooLong(f"it was still running after {seconds:g} s")

    is_debugged = sys.gettrace() is not None
    if is_debugged or threading.current_thread() is not threading.main_thread():
        yield restart
        return
    previous = signal.signal(_SIGNAL, interrupt)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield restart
    finally:
        done.set()
        watcher.join()
        signal.signal(_SIGNAL, previous)
