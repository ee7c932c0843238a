"""Files and folders that look the same on disk and inside a zip.

Nothing is extracted, no link is followed, and only regular files are opened.
"""

import io
import os
import stat
import struct
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from grader.errors import UsageError
from grader.submissions import limits
from grader.submissions.limits import Unreadable

Kind = Literal["file", "folder", "link", "device or pipe"]

# What zipfile raises for a damaged archive, besides its own error.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError)


@dataclass(frozen=True, slots=True)
class Entry(ABC):
    name: str
    parent: str  # the `place` of the folder or zip that holds it
    kind: Kind
    size: int

    @property
    def place(self) -> str:
        """Its full path, which may lead through a zip: /home/class.zip/ann/hw.py."""
        return f"{self.parent}/{self.name}"

    @property
    def is_zip(self) -> bool:
        return self.kind == "file" and self.name.lower().endswith(".zip")

    @property
    def is_container(self) -> bool:
        return self.kind == "folder" or self.is_zip

    def read(self) -> bytes:
        if self.kind != "file":
            raise Unreadable(f"is a {self.kind}, which is never opened")
        if self.size > limits.FILE_BYTES:
            raise Unreadable(f"is larger than {limits.FILE_BYTES // limits.MB} MB")
        try:
            return self._bytes()
        except OSError as error:
            raise Unreadable(f"cannot be opened ({error.strerror})") from error

    def children(
        self, zips: ExitStack, index_bytes: int = limits.SUBMISSION_INDEX_BYTES
    ) -> list["Entry"]:
        """What a folder or zip holds, by name. A zip's members are readable until `zips` closes."""
        try:
            if self.is_zip:
                stream = zips.enter_context(_ZipStream(self._open()))
                found = _members(stream, self.place, index_bytes)
            else:
                found = self._listing()
        except OSError as error:
            raise Unreadable(f"cannot be opened ({error.strerror})") from error
        return sorted(found, key=lambda entry: entry.name)

    @abstractmethod
    def _bytes(self) -> bytes: ...

    @abstractmethod
    def _open(self) -> io.FileIO | io.BytesIO: ...

    @abstractmethod
    def _listing(self) -> list["Entry"]: ...


@dataclass(frozen=True, slots=True)
class OnDisk(Entry):
    path: str
    ignored: frozenset[str]  # paths below it that are never listed, such as the results' folder

    @classmethod
    def at(cls, path: str, ignored: frozenset[str] = frozenset()) -> "OnDisk":
        status = os.lstat(path)
        # A name on disk need not be valid text. Escaping its odd bytes keeps two such names apart.
        parent, _, name = os.fsencode(path).decode(errors="backslashreplace").rpartition("/")
        return cls(name, parent, _kind(status.st_mode), status.st_size, path, ignored)

    @classmethod
    def named(cls, paths: Sequence[Path], ignored: frozenset[str]) -> list["Entry"]:
        """What the instructor's paths lead to, each once."""
        entries: dict[str, Entry] = {}
        for path in paths:
            # A link named alone is the instructor's. One among class/* may be a student's.
            follow = len(paths) == 1 or path.name in ("", "..")
            real = str(path.resolve() if follow else path.parent.resolve() / path.name)
            try:
                entries[real] = cls.at(real, ignored)
            except OSError as error:
                raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        return list(entries.values())

    def _bytes(self) -> bytes:
        with self._open() as file:
            return file.readall()

    def _listing(self) -> list[Entry]:
        with os.scandir(self.path) as listing:
            paths = [found.path for found in listing if found.path not in self.ignored]
        return [OnDisk.at(path, self.ignored) for path in paths]

    def _open(self) -> io.FileIO:
        return io.FileIO(os.open(self.path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK))


@dataclass(frozen=True, slots=True)
class InZip(Entry):
    archive: zipfile.ZipFile
    member: zipfile.ZipInfo
    below: list[tuple[str, zipfile.ZipInfo]] = field(default_factory=list)  # a folder's members

    def _bytes(self) -> bytes:
        # zipfile unpacks the other methods in one piece, however large that turns out to be.
        if self.member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("is compressed with a method other than deflate")
        try:
            with self.archive.open(self.member) as file:
                return file.read(self.size)  # the stated size may be a lie, so it is also the cap
        except RuntimeError as error:
            raise Unreadable("is protected by a password") from error
        except _ZIP_ERRORS as error:
            raise Unreadable("is damaged") from error

    def _open(self) -> io.BytesIO:
        return io.BytesIO(self.read())

    def _listing(self) -> list[Entry]:
        return _level(self.archive, self.place, self.below)


class _ZipStream(io.BufferedReader):
    """Limits the size of a zip's table of contents, which zipfile takes in a single read."""

    longest_read: int | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        if size and self.longest_read and size > self.longest_read:
            raise Unreadable("holds too many files")
        return super().read(size)


def _members(stream: _ZipStream, place: str, index_bytes: int) -> list[Entry]:
    stream.longest_read = index_bytes
    try:
        archive = zipfile.ZipFile(stream)
    except (*_ZIP_ERRORS, NotImplementedError) as error:
        raise Unreadable("is not a whole zip file") from error
    stream.longest_read = None
    return _level(archive, place, [(_path(member), member) for member in archive.infolist()])


def _level(
    archive: zipfile.ZipFile, place: str, members: list[tuple[str, zipfile.ZipInfo]]
) -> list[Entry]:
    """One level of a zip's tree. ".." is a name like any other here, so it leads nowhere."""
    files: list[Entry] = []
    folders: dict[str, InZip] = {}
    for path, member in members:
        name, slash, rest = path.partition("/")
        if slash:
            if name not in folders:
                folders[name] = InZip(name, place, "folder", 0, archive, member)
            folders[name].below.append((rest, member))
        elif name:
            kind: Kind = "link" if stat.S_ISLNK(member.external_attr >> 16) else "file"
            files.append(InZip(name, place, kind, member.file_size, archive, member))
    return [*files, *folders.values()]


def _path(member: zipfile.ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & 0x800:  # the name is not declared to be UTF-8
        with suppress(UnicodeError):  # macOS writes UTF-8 all the same
            raw = member.orig_filename.encode("cp437")
            path = (_unicode_path(member.extra, raw) or raw).decode()
    path = path.replace("\\", "/")
    *folders, name = path.split("/")
    return "/".join([*(folder for folder in folders if folder not in ("", ".")), name])


def _unicode_path(extra: bytes, name: bytes) -> bytes | None:
    """The name in Info-ZIP's extra field 0x7075, which zipfile reads only from Python 3.12 on."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == 0x7075 and field[:5] == struct.pack("<BL", 1, zlib.crc32(name)):
            return field[5:]
    return None


def _kind(mode: int) -> Kind:
    if stat.S_ISREG(mode):
        return "file"
    if stat.S_ISDIR(mode):
        return "folder"
    return "link" if stat.S_ISLNK(mode) else "device or pipe"
