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
# These leave room to spare above the largest project that can be handed in.
MAX_FILE_SIZE = 64 << 20
MAX_BYTES = 256 << 20
MAX_ENTRIES = 15_000
MIN_FREE_BYTES = 32 << 20
SPARE_USERS = range(65000, 65534)  # reserved by Debian policy, and unused by systemd
# Without Landlock, any user can write to these, so they are watched and swept too.
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock", "/var/crash")
_ADVICE = "make room there, or set TMPDIR to another folder."


class Scratch:
    def __init__(self, data: Mapping[str, bytes], run: str, *, as_spare_user: bool) -> None:
        _remove_abandoned()
        self.root = Path(tempfile.gettempdir()).resolve() / f"{PREFIX}{os.urandom(16).hex()}"
        self.folder = self.root / "work"
        self.store = self.root.with_name(f"{PREFIX}{run}") if run else self.root / "data"
        # Keep the suffix: pandas tells a file's format from the name that a link leads to.
        self.data = {name: f"{self.store}/{i}{Path(name).suffix}" for i, name in enumerate(data)}
        try:
            self._locks = [
                _lock_folder(self.root, as_spare_user),
                _lock_folder(self.store, as_spare_user),
            ]
            self.folder.mkdir(mode=0o700)
            with (self.store / "lock").open("w") as lock:  # the run's first worker writes the data
                fcntl.flock(lock, fcntl.LOCK_EX)
                for name, path in self.data.items():
                    if not Path(path).exists():
                        (part := self.store / "part").write_bytes(data[name])
                        part.replace(path).chmod(0o444)
        except OSError as error:
            problem = f"Cannot write to {self.root.parent} ({error.strerror})"
            raise GraderError(f"{problem}; {_ADVICE}") from None
        # A child may rewrite the course's data, so the limits come on top of its size.
        self.max_file_size = MAX_FILE_SIZE + 2 * max(map(len, data.values()), default=0)
        self._max_bytes = MAX_BYTES + 2 * sum(map(len, data.values()))
        self._max_entries = MAX_ENTRIES + 2 * len(data)
        self._most_free = self._free_bytes()  # since the folder was last emptied
        self.user: int | None = None
        self._claim: socket.socket | None = None
        if as_spare_user:
            self.user, self._claim = _claim_spare_user()
            os.chown(self.folder, self.user, self.user)

    def require_room(self) -> None:
        """A nearly full disk is our fault, since it may have made a student's write fail."""
        disk = os.statvfs(self.folder)
        has_inodes = disk.f_favail or not disk.f_files
        if disk.f_bavail * disk.f_frsize < MIN_FREE_BYTES or not has_inodes:
            raise GraderError(f"The disk of {self.root.parent} is nearly full; {_ADVICE}")

    def is_over_limit(self, pid: int) -> bool:
        # Looking for deleted files is slow, so it waits until the free space has dropped.
        self._most_free = max(self._most_free, free := self._free_bytes())
        has_dropped = self._most_free - free > MAX_BYTES // 16
        size, count = self._deleted_bytes(pid) if has_dropped else 0, 0
        pending = self._written_by_child()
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
        return size > self._max_bytes

    def empty(self) -> None:
        if not _remove(self._written_by_child()):
            raise GraderError(f"Cannot clear {self.folder} for the next student; remove it.")
        self._most_free = self._free_bytes()

    def close(self) -> None:
        self.empty()
        for lock in self._locks:
            os.close(lock)
        _remove_abandoned()  # ours is unlocked now. The last worker to close removes the data.
        if self._claim:
            self._claim.close()

    def _free_bytes(self) -> int:
        disk = os.statvfs(self.folder)
        return disk.f_bavail * disk.f_frsize

    def _deleted_bytes(self, pid: int) -> int:
        """The size of the deleted files that a process keeps on disk by holding them."""
        sizes: dict[int, int] = {}
        with contextlib.suppress(OSError, ValueError):  # no /proc, or no right to look
            *_, thread = Path(f"/proc/{pid}/task").iterdir()  # the main thread may have ended
            # A file that is only mapped into memory cannot be measured, so assume the most.
            for line in (thread / "maps").read_bytes().splitlines():
                if line.endswith(b"(deleted)") and os.fsencode(self.folder) in line:
                    sizes[int(line.split()[4])] = self.max_file_size
            for descriptor in (thread / "fd").iterdir():
                with contextlib.suppress(FileNotFoundError):
                    if (status := descriptor.stat()).st_nlink == 0:
                        sizes[status.st_ino] = status.st_blocks * 512
        return sum(sizes.values())

    def _written_by_child(self) -> list[str]:
        paths = [entry.path for entry in os.scandir(self.folder)]
        if self.user is not None:
            paths += [entry.path for entry in _shared_entries() if _owner(entry) == self.user]
        return paths


def _lock_folder(folder: Path, is_public: bool) -> int:
    """Make or join a folder, and return the lock that keeps other runs from removing it."""
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
    if os.fstat(lock).st_uid != os.geteuid():
        raise GraderError(f"{folder} belongs to another user; remove it.")
    fcntl.flock(lock, fcntl.LOCK_SH)
    os.fchmod(lock, 0o711 if is_public else 0o700)
    return lock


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


def _remove(paths: list[str]) -> bool:
    """Whether they are all gone. No link is followed."""
    remaining = []
    for path in paths:
        try:
            (shutil.rmtree if stat.S_ISDIR(os.lstat(path).st_mode) else os.unlink)(path)
        except (OSError, RecursionError):
            remaining.append(path)
    if remaining:  # these tools are slow to start, but cope with any depth and any mode
        names = os.fsencode("\0".join(remaining))
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run(["xargs", "-0", *command], input=names, capture_output=True, check=False)
    return not any(map(os.path.lexists, remaining))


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
            if any(Path(entry).iterdir()):  # an empty one may be about to be locked
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _remove([entry.path])
        except (BlockingIOError, FileNotFoundError):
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
