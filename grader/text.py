"""The one place where the encoding of a user's file is worked out."""

import math

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the last gives any bytes back unchanged


def encoding_of(data: bytes) -> str | None:
    """The encoding in which `data` decodes, with any byte order mark kept, and encodes back."""
    from charset_normalizer import from_bytes  # slow to import, and many commands do without

    # Code and ids look like noise to a test made for prose, so it is given one character to judge:
    # the first encoding in which the bytes are valid wins.
    match = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match and match.encoding == "utf_16":  # which would write this machine's byte order
        return "utf_16_be" if data.startswith(b"\xfe") else "utf_16_le"
    return match.encoding if match else None
