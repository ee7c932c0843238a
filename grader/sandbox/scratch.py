"""The one folder that a child may write to, emptied before the next child sees it."""

import contextlib
import fcntl
import os
import pwd
import shutil
import socket
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.errors import GraderError

PREFIX = "grader-scratch-"
MAX_FILE_SIZE = 32 << 20
MAX_BYTES = 256 << 20
MAX_ENTRIES = 5000
SPARE_USERS = range(65000, 65534)  # reserved by Debian policy, and unused by systemd
# Without Landlock, any user can write to these, so they are watched and swept too.
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock", "/var/crash")


class Scratch:
    def __init__(self, data: Mapping[str, bytes], *, as_spare_user: bool) -> None:
        _remove_abandoned()
        self._root = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
        self._lock = os.open(self._root, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self.folder = self._root / "work"
        self.folder.mkdir(mode=0o700)
        self.data = {name: str(self._root / f"data-{index}") for index, name in enumerate(data)}
        for name, path in self.data.items():
            Path(path).write_bytes(data[name])
            Path(path).chmod(0o444)
        # A child may rewrite the course's data, so the limits come on top of its size.
        self.max_file_size = MAX_FILE_SIZE + 2 * max(map(len, data.values()), default=0)
        self._max_bytes = MAX_BYTES + 2 * sum(map(len, data.values()))
        self._max_entries = MAX_ENTRIES + 2 * len(data)
        self.user: int | None = None
        self._claim: socket.socket | None = None
        if as_spare_user:
            self.user, self._claim = _claim_spare_user()
            os.chown(self.folder, self.user, self.user)
            self._root.chmod(0o711)

    def is_overfull(self) -> bool:
        size = count = 0
        pending = self._litter()
        while pending:
            try:
                status = os.lstat(path := pending.pop())
                size, count = size + status.st_blocks * 512, count + 1
                if size > self._max_bytes or count > self._max_entries:
                    return True
                if stat.S_ISDIR(status.st_mode):
                    pending += [entry.path for entry in os.scandir(path)]
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # a folder made unreadable or too deep, which could hide anything
                return True
        return False

    def empty(self) -> None:
        stubborn = []
        for path in self._litter():
            try:
                if stat.S_ISDIR(os.lstat(path).st_mode):
                    shutil.rmtree(path)
                else:
                    Path(path).unlink()
            except (OSError, RecursionError):
                stubborn.append(path)
        if stubborn:
            _remove_trees(*stubborn)
            if any(map(os.path.lexists, stubborn)):
                raise GraderError(f"Cannot clear {self.folder} for the next student; remove it.")

    def close(self) -> None:
        self.empty()
        shutil.rmtree(self._root)
        os.close(self._lock)
        if self._claim:
            self._claim.close()

    def _litter(self) -> list[str]:
        litter = [entry.path for entry in os.scandir(self.folder)]
        if self.user is not None:
            litter += [entry.path for entry in _shared_entries() if _owner(entry) == self.user]
        return litter


def _shared_entries() -> Iterator[os.DirEntry[str]]:
    """What is in the shared folders, and in folders within them that anyone may write to."""
    pending = list(SHARED_FOLDERS)
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                yield entry
                with contextlib.suppress(FileNotFoundError):
                    mode = entry.stat(follow_symlinks=False).st_mode
                    if stat.S_ISDIR(mode) and mode & stat.S_IWOTH:
                        pending.append(entry.path)


def _owner(entry: os.DirEntry[str]) -> int | None:
    try:
        return entry.stat(follow_symlinks=False).st_uid
    except FileNotFoundError:
        return None


def _remove_trees(*paths: str) -> None:
    # Unlike shutil, these cope with any depth. Neither follows a link inside a tree.
    names = os.fsencode("\0".join(paths))
    for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
        subprocess.run(
            ["xargs", "-0", *command], input=names, stderr=subprocess.DEVNULL, check=False
        )


def _remove_abandoned() -> None:
    """Remove the scratch folders of runs that were killed. A live run holds a lock on its own."""
    for entry in os.scandir(tempfile.gettempdir()):
        if not entry.name.startswith(PREFIX) or _owner(entry) != os.geteuid():
            continue
        try:
            lock = os.open(entry.path, os.O_RDONLY | os.O_NOFOLLOW)
        except OSError:
            continue
        try:
            if (Path(entry) / "work").exists():  # else its owner has yet to take the lock
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _remove_trees(entry.path)
        except BlockingIOError:
            pass
        finally:
            os.close(lock)


def _claim_spare_user() -> tuple[int, socket.socket]:
    """A user id that no account has, held against other runs for as long as the socket is open."""
    accounts = {account.pw_uid for account in pwd.getpwall()}
    claim = socket.socket(socket.AF_UNIX)
    for user in SPARE_USERS:
        try:
            if user not in accounts:
                claim.bind(f"\0{PREFIX}{user}")
                return user, claim
        except OSError:
            continue
    raise GraderError("No spare user id is left for a sandbox; run with fewer --jobs.")
