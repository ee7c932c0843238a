"""A pool of forked workers, each on a pipe of its own.

`ProcessPoolExecutor` shares one queue between its workers, and can hang for good when one of them
is killed while a large message is in flight. Here a dead worker is just the end of a pipe.
"""

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from grader.errors import GraderError


class ProcessPool(ThreadPoolExecutor):
    """Each thread hands its calls to a worker, which runs `clean_up` however it ends."""

    def __init__(self, size: int, clean_up: Callable[[], None]) -> None:
        super().__init__(size)
        context = multiprocessing.get_context("fork")
        self._idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        self._workers = []
        cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        for index in range(size):
            ours, theirs = context.Pipe()
            with theirs:
                worker = context.Process(target=_work, args=(theirs, clean_up))
                worker.start()
            if size == len(cores) and worker.pid:
                # A worker and its children take turns, which is quickest on one core.
                os.sched_setaffinity(worker.pid, [cores[index]])
            self._workers.append(worker)
            self._idle.put(ours)

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, function, args, kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop at once. Calls that are still running are lost."""
        for worker in self._workers:
            worker.terminate()
        super().shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.join()

    def _call(self, *call: Any) -> Any:
        connection = self._idle.get()
        try:
            connection.send(call)
            result = connection.recv()
        except (EOFError, OSError):
            raise GraderError(
                "A worker was killed. Run the same command again to continue."
            ) from None
        finally:
            self._idle.put(connection)
        if isinstance(result, Exception):
            raise result
        return result


def _work(connection: Connection, clean_up: Callable[[], None]) -> None:
    def end(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        try:
            clean_up()
        finally:
            os._exit(0)

    def stop_with_parent(main_thread: int) -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            signal.pthread_kill(main_thread, signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the main process's to handle
    signal.signal(signal.SIGTERM, end)
    threading.Thread(target=stop_with_parent, args=[threading.get_ident()], daemon=True).start()
    try:
        while True:
            function, args, kwargs = connection.recv()
            try:
                result = function(*args, **kwargs)
            except Exception as error:
                result = error
            connection.send(result)
    finally:
        end()
