"""The one encoding for values: MessagePack, with extension types for what it would blur.

`decode` builds plain data only, so it is safe on bytes from a student's process. Arrays and
generators travel the other way alone, as arguments.
"""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any

import msgspec
from msgspec.msgpack import Decoder, Encoder, Ext

from grader.runtime.values.plain import Opaque, Raised


class Tag(IntEnum):
    TUPLE = 1
    SET = 2
    FROZENSET = 3
    BIG_INT = 4
    COMPLEX = 5
    RAISED = 6
    OPAQUE = 7
    PAIRS = 8  # a dict with keys that MessagePack cannot hold
    ARRAY = 9
    GENERATOR = 10


class Malformed(Exception):
    """The bytes are not an encoded value."""


_pack = Encoder().encode
_ALWAYS_NATIVE = frozenset({type(None), bool, float, bytes})
_MOSTLY_NATIVE = _ALWAYS_NATIVE | {int, str}
_COLLECTIONS: dict[type, Tag] = {tuple: Tag.TUPLE, set: Tag.SET, frozenset: Tag.FROZENSET}


def encode(value: Any) -> bytes:
    """Raises TypeError, naming the type, for a value that has no encoding."""
    try:
        return _pack(_tagged(value, _MOSTLY_NATIVE))
    except (OverflowError, UnicodeEncodeError):  # rare, so only now look at every int and str
        return _pack(_tagged(value, _ALWAYS_NATIVE))


def join(encoded: Iterable[bytes]) -> bytes:
    """The encoding of a list, from the encodings of its items."""
    return _pack([msgspec.Raw(item) for item in encoded])


def decode(data: bytes) -> Any:
    try:
        return _unpack_plain(data)
    except Exception as error:  # each builder refuses odd parts in its own way
        raise Malformed from error


def decode_arguments(data: bytes) -> Any:
    return _unpack_arguments(data)


def _tagged(value: Any, native: frozenset[type]) -> Any:
    kind = type(value)
    if kind in native:
        return value
    if kind is list:
        return value if native.issuperset(map(type, value)) else [_tagged(v, native) for v in value]
    if kind is dict and _has_native_keys(value, native):
        if native.issuperset(map(type, value.values())):
            return value
        return {key: _tagged(item, native) for key, item in value.items()}
    if kind is int and -(2**63) <= value < 2**64:
        return value
    if kind is str:
        return value.encode(errors="backslashreplace").decode()  # half a surrogate pair
    if kind.__module__ == "numpy" and hasattr(kind, "itemsize") and kind.__name__ != "ndarray":
        return _tagged(value.item(), native)
    tag, parts = _take_apart(value)
    return Ext(tag.value, _pack(_tagged(parts, native)))


def _has_native_keys(mapping: dict[Any, Any], native: frozenset[type]) -> bool:
    # A key that was packed as an array is unpacked as a tuple.
    return native.issuperset(map(type, mapping)) or all(
        type(key) is tuple and native.issuperset(map(type, key)) for key in mapping
    )


def _take_apart(value: Any) -> tuple[Tag, Any]:
    kind = type(value)
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind], list(value)
    if kind is dict:
        return Tag.PAIRS, [list(pair) for pair in value.items()]
    if kind is int:
        return Tag.BIG_INT, hex(value)
    if kind is complex:
        return Tag.COMPLEX, [value.real, value.imag]
    if kind is Raised:
        return Tag.RAISED, [list(value.kinds), value.message]
    if kind is Opaque:
        return Tag.OPAQUE, value.description
    if kind.__name__ == "ndarray" and value.dtype.kind in "biufcU":
        return Tag.ARRAY, [value.dtype.str, list(value.shape), value.tobytes()]
    if kind.__name__ == "Generator" and _is_fresh(value):
        return Tag.GENERATOR, int(value.bit_generator.seed_seq.entropy)
    raise TypeError(f"a value of type {kind.__name__} cannot be sent to a student's process")


def _is_fresh(generator: Any) -> bool:
    bits = generator.bit_generator
    return bool(_generator(bits.seed_seq.entropy).bit_generator.state == bits.state)


def _raised(parts: Any) -> Raised:
    kinds, message = msgspec.convert(parts, tuple[tuple[str, ...], str])
    return Raised((kinds[0], *kinds[1:]), message)


def _array(parts: Any) -> Any:
    import numpy

    dtype, shape, data = parts
    return numpy.ndarray(shape, dtype, data).copy()


def _generator(seed: int) -> Any:
    import numpy

    return numpy.random.default_rng(seed)


def _decoder(builders: dict[int, Callable[[Any], Any]]) -> Callable[[bytes | memoryview], Any]:
    unpack: Callable[[bytes | memoryview], Any] = Decoder(
        ext_hook=lambda tag, data: builders[tag](unpack(data))
    ).decode
    return unpack


_PLAIN: dict[int, Callable[[Any], Any]] = {
    Tag.TUPLE: tuple,
    Tag.FROZENSET: frozenset,
    Tag.BIG_INT: lambda digits: int(digits, 16),
    Tag.COMPLEX: lambda parts: complex(*parts),
    Tag.RAISED: _raised,
    Tag.OPAQUE: lambda description: Opaque(msgspec.convert(description, str)),
    Tag.PAIRS: dict,
}
_unpack_plain = _decoder(_PLAIN)
_unpack_arguments = _decoder({**_PLAIN, Tag.SET: set, Tag.ARRAY: _array, Tag.GENERATOR: _generator})
