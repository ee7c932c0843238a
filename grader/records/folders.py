"""The grader's own files and a course's secret folders: knowing them, and writing them."""

import hashlib
import os
from pathlib import Path

from msgspec import Struct
from platformdirs import user_cache_path

SHIPPED = Path(__file__).resolve().parents[2]  # the course that comes with the grader
GRADEBOOK = "gradebook.sqlite"
FETCHED = "canvas"  # the folder in the results that holds every file fetched from Canvas
MANIFEST = ".handout.json"


class Manifest(Struct, frozen=True):
    """What the last release wrote into a folder."""

    assignment: str
    digests: dict[str, str] = {}


def cache_folder() -> Path:
    return user_cache_path("grader").resolve()


def secret_folders(course: Path) -> list[Path]:
    return [course / "solutions", course / "reference"]


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def hash_at(path: Path) -> str | None:
    """The hash of a plain file, None where there is nothing, and "" for anything else."""
    if not os.path.lexists(path):
        return None
    return content_hash(path.read_bytes()) if path.is_file() and not path.is_symlink() else ""


def write_whole(path: Path, data: bytes) -> None:
    """Write all of it or nothing. A file cut short would later pass for someone's edit."""
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
