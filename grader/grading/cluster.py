"""A Dask cluster as an executor. Dask's own configuration supplies TLS."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor

from grader.errors import GraderError, UsageError

PATIENCE_SECONDS = 15


@contextlib.contextmanager
def cluster(address: str, clean_up: Callable[[], None]) -> Iterator[tuple[Executor, int]]:
    """The executor and its number of threads. Each worker runs `clean_up` at the end."""
    try:
        import distributed
    except ImportError:
        raise GraderError("--scheduler needs Dask; install the grader's `cluster` extra.") from None
    try:
        client = distributed.Client(address, timeout=PATIENCE_SECONDS)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise UsageError(
            f"Cannot reach a Dask scheduler at {address} ({error}); check the address."
        ) from None
    with client:
        client.wait_for_workers(1)  # a batch queue may take its time
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (distributed.KilledWorker, CancelledError) as error:
            raise GraderError(
                f"The cluster failed ({error}); the same command goes on from here."
            ) from None
        finally:
            with contextlib.suppress(OSError):
                client.run(clean_up, on_error="ignore")
