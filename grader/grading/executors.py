"""Where submissions are graded: in this process, on this machine's cores, or on a Dask cluster."""

import contextlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from typing import Any, NamedTuple

from grader.errors import GraderError, UsageError

CONNECT_SECONDS = 15


class Workers(NamedTuple):
    executor: Executor
    size: Callable[[], int]  # a cluster can grow and shrink
    # Gives what to pass for an argument of every call. Local workers need none: they inherit.
    share: Callable[[bytes], Any] | None = None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def local(jobs: int, clean_up: Callable[[], None]) -> Iterator[Workers]:
    """Each worker runs `clean_up` at the end."""
    if jobs > 1:
        from grader.grading.processes import ProcessPool

        executor: Executor = ProcessPool(jobs, clean_up)
    else:
        executor = _InThisProcess()
    try:
        with executor:
            yield Workers(executor, lambda: jobs)
    finally:
        clean_up()


@contextlib.contextmanager
def cluster(address: str, clean_up: Callable[[], None]) -> Iterator[Workers]:
    """Dask's own configuration supplies TLS."""
    try:
        import distributed
    except ImportError:
        raise GraderError("--scheduler needs Dask; install the grader's `cluster` extra.") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise UsageError(
            f"Cannot reach a Dask scheduler at {address} ({error}); check the address and TLS."
        ) from None
    with client:
        try:
            yield Workers(
                client.get_executor(pure=False),
                lambda: max(1, sum(client.nthreads().values())),
                # A task's result, unlike scattered data, is made again if its worker is lost.
                lambda data: client.submit(bytes, data),
            )
        except (distributed.KilledWorker, CancelledError) as error:
            raise GraderError(
                f"The cluster failed ({error}). Run the same command again to continue."
            ) from None
        finally:
            with contextlib.suppress(OSError):
                client.run(clean_up, on_error="ignore")


class _InThisProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*args, **kwargs))
        return future
