"""Making the zips that the grader hands out. The same files always give the same bytes."""

import io
import stat
import zipfile
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

Files = Mapping[str, bytes]  # by path, with forward slashes

AUTOGRADER_CASES = "cases.msgpack"  # the file with the hidden cases, in the zip for Gradescope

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
    return buffer.getvalue()


def is_autograder(data: bytes) -> bool:
    """A zip holds the names of its files as plain text, so it need not be opened."""
    return data.startswith(b"PK") and AUTOGRADER_CASES.encode() in data
