"""The grading process's end of the sandbox: its scratch folder and its fork servers."""

import importlib.util
import mmap
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

import msgspec
from platformdirs import user_cache_dir

import grader
from grader.errors import GraderError
from grader.records import codec
from grader.records.suite import Suite
from grader.sandbox.inside.protocol import FORK, NO_STEP, NUMBER, REAP, Setup
from grader.sandbox.policy import Policy, confinement
from grader.sandbox.preload import ALWAYS, Preloads
from grader.sandbox.readable import libraries, readable
from grader.sandbox.scratch import Scratch
from grader.sandbox.syscalls import syscall_filter

MAX_SERVERS = 8

_START = """import sys; sys.path[:] = sys.argv[3:]
from grader.sandbox.inside.server import main; main(*map(int, sys.argv[1:3]))"""
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "USER": "student",  # or `getpass.getuser` would need the list of accounts
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's `n_jobs` then starts no process
    "MPLBACKEND": "Agg",
    "MALLOC_ARENA_MAX": "1",  # each further arena would reserve 64 MB of the address space
    # Page faults are a tenth of a data notebook's time, so malloc reuses freed memory and asks for
    # huge pages. The thresholds are the highest that glibc would adapt to by itself.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    # Threads do not survive a fork, and every core has a submission of its own.
    **{f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL", "NUMBA", "RAYON")},
    "POLARS_MAX_THREADS": "1",
}
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")


class ForkServer:
    def __init__(self, setup: Setup) -> None:
        self._control, theirs = socket.socketpair()
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        # Libraries read settings from the home and working folders as they are imported. That is
        # before confinement, so the server starts in a folder that no child can write to.
        home = str(Path(setup.scratch).parent)
        fonts = user_cache_dir("grader-matplotlib")  # so that it lists them only once
        environment |= {**_ENVIRONMENT, "HOME": home, "TMPDIR": home, "MPLCONFIGDIR": fonts}
        with theirs, tempfile.TemporaryFile() as page, tempfile.TemporaryFile() as settings:
            page.truncate(mmap.PAGESIZE)
            self._page = mmap.mmap(page.fileno(), mmap.PAGESIZE)
            settings.write(msgspec.msgpack.encode(setup))
            settings.seek(0)
            shared = (theirs.fileno(), page.fileno())
            path = (*setup.libraries, str(Path(grader.__file__).parent.parent))
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-c", _START, *map(str, shared), *path],
                stdin=settings,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=shared,
                cwd=home,
                env=environment,
                start_new_session=True,  # no terminal to reach, and no Ctrl-C from it
            )
        self._is_ready = False

    @property
    def step(self) -> int:
        """The statement or call that the child says it is on."""
        return int(NUMBER.unpack_from(self._page)[0])

    def fork(self, requests: int, replies: int) -> int:
        if not self._is_ready:
            self._receive()
            self._is_ready = True
        self._page[:] = NUMBER.pack(NO_STEP).ljust(mmap.PAGESIZE, b"\0")
        socket.send_fds(self._control, [FORK], [requests, replies])
        return self._receive()

    def reap(self) -> int:
        """Kill the child, wait until it is gone, and return its exit code."""
        self._control.send(REAP)
        return self._receive()

    def close(self) -> str:
        """Stop the server, and return the last line of its error output."""
        self._control.close()
        if self._process.returncode is not None:
            return ""
        return self._process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]

    def _receive(self) -> int:
        if reply := self._control.recv(NUMBER.size):
            return int(NUMBER.unpack(reply)[0])
        raise GraderError(f"The sandbox's fork server stopped. {self.close()}".strip())


class Sandbox:
    """Runs one child at a time for one assignment."""

    def __init__(self, suite: Suite, policy: Policy) -> None:
        for package in suite.packages:
            if importlib.util.find_spec(package) is None:
                raise GraderError(
                    f"The assignment lets students use {package}, which is not installed here; "
                    "install it beside the grader."
                )
        self.confinement = confinement(policy)
        files = self.confinement.files
        self.scratch = Scratch(suite.data, policy.run, as_spare_user=files == "unprivileged user")
        secrets = [Path(secret) for secret in policy.secrets]
        self._setup = Setup(
            libraries=libraries(),
            preload=(*ALWAYS, "grader.runtime.judging") if suite.notebooks else ALWAYS,
            stub=suite.stub_cells,
            scratch=str(self.scratch.folder),
            data=self.scratch.data,
            readable=(*readable(secrets), str(self.scratch.store)) if files == "landlock" else None,
            user=self.scratch.user,
            syscall_filter=syscall_filter(),
            memory=suite.memory_mb << 20,
            file_size=self.scratch.max_file_size,
            assignment=suite.name,
            probes=tuple(question.probe.source for question in suite.questions),
        )
        arguments = (case.arguments for question in suite.questions for case in question.cases)
        # A function can be given a DataFrame without ever naming pandas.
        self._for_arguments = codec.libraries_for(codec.join(arguments))
        self._preloads = Preloads(suite.packages)
        self._servers: dict[frozenset[str], ForkServer] = {}

    def server_for(self, modules: Collection[str]) -> ForkServer:
        """A server that has loaded only what these imports need. A smaller one forks faster."""
        preload = self._preloads.for_imports({*modules, *self._for_arguments})
        server = self._servers.pop(preload, None) or ForkServer(
            msgspec.structs.replace(self._setup, preload=(*self._setup.preload, *sorted(preload)))
        )
        self._servers[preload] = server  # the most recently used comes last
        if len(self._servers) > MAX_SERVERS:
            self._servers.pop(next(iter(self._servers))).close()
        return server

    def stop_servers(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def close(self) -> None:
        self.stop_servers()
        self.scratch.close()
