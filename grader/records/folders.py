"""What marks a folder as one that the grader wrote."""

import hashlib

from msgspec import Struct

GRADEBOOK = "gradebook.sqlite"
MANIFEST = ".handout.json"


class Manifest(Struct, frozen=True):
    """What the last release wrote into a folder."""

    assignment: str
    digests: dict[str, str] = {}


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
