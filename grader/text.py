"""The one place where a user's file is turned from bytes into text."""

import math
from typing import NamedTuple

# Any bytes are valid Latin-1, so a file in some other code page can still be written back intact.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


class Decoded(NamedTuple):
    text: str
    encoding: str  # to write it back in, with a byte order mark if it had one


def decode(data: bytes) -> Decoded:
    from charset_normalizer import from_bytes  # slow to import, and many commands do without

    # The library rejects text that does not look like prose, as code and ids do not. These options
    # turn that test off, so that the first encoding in which the bytes are valid wins.
    match = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    )[0]
    encoding = "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding
    return Decoded(str(match), encoding)
