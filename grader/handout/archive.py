"""Zips that are the same for the same files, and that show whether anyone has changed them."""

import hashlib
import io
import stat
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

Files = Mapping[str, bytes]  # by path, with forward slashes

_UNIX = 3


def python_files(package: ModuleType, folder: str) -> dict[str, bytes]:
    """A copy of the package's source, to be put in `folder`."""
    root = Path(package.__path__[0])
    paths = sorted(root.rglob("*.py"))
    return {f"{folder}/{path.relative_to(root).as_posix()}": path.read_bytes() for path in paths}


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            member = zipfile.ZipInfo(path)  # dated 1980, not now
            member.create_system = _UNIX
            mode = 0o755 if content.startswith(b"#!") else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=9)
        archive.comment = _seal(archive)
    return buffer.getvalue()


def is_sealed(data: bytes) -> bool:
    """Whether `zipped` made it, and its members are still the same."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return archive.comment == _seal(archive)
    except (zipfile.BadZipFile, zlib.error, ValueError, NotImplementedError):
        return False


def _seal(archive: zipfile.ZipFile) -> bytes:
    members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    return f"grader {hashlib.sha256(ascii(members).encode()).hexdigest()[:16]}".encode()
