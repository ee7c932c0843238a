"""The folders that the grader knows: those that it wrote, and a course's secret ones."""

import hashlib
from pathlib import Path

from msgspec import Struct

SHIPPED = Path(__file__).resolve().parents[2]  # the course that comes with the grader
GRADEBOOK = "gradebook.sqlite"
MANIFEST = ".handout.json"


class Manifest(Struct, frozen=True):
    """What the last release wrote into a folder."""

    assignment: str
    digests: dict[str, str] = {}


def secret_folders(course: Path) -> list[Path]:
    return [course / "solutions", course / "reference"]


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
