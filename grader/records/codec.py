"""The one encoding for values: MessagePack, with extension types for tuples, sets and the like.

`decode` builds plain data only, so it is safe on bytes from a student's process. Real objects, such
as arrays and data frames, are built only by `decode_arguments`, whose bytes come from the rubric.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from types import GenericAlias
from typing import Any, get_type_hints

import msgspec
from msgspec.msgpack import Decoder, Encoder, Ext

from grader.runtime.values.objects import KINDS, PlainObject, plain_kind


class Tag(IntEnum):
    """The extension types of built-in values. Each subclass of PlainObject declares its own."""

    TUPLE = 1
    SET = 2
    FROZENSET = 3
    BIG_INT = 4
    COMPLEX = 5
    PAIRS = 8  # a dict with keys that MessagePack cannot hold


class Malformed(Exception):
    """The bytes are not an encoded value."""


_pack = Encoder().encode
# What MessagePack holds as it is. It cannot hold a huge int, or text with half a surrogate pair.
_ALWAYS_NATIVE = frozenset({type(None), bool, float, bytes})
_MOSTLY_NATIVE = _ALWAYS_NATIVE | {int, str}
_COLLECTIONS: dict[type, Tag] = {tuple: Tag.TUPLE, set: Tag.SET, frozenset: Tag.FROZENSET}
# Tag.SET is missing on purpose: in plain data every set is frozen, so only an argument has it.
_BUILT_IN: dict[int, Callable[[Any], Any]] = {
    Tag.TUPLE: tuple,
    Tag.FROZENSET: frozenset,
    Tag.BIG_INT: lambda digits: int(digits, 16),
    Tag.COMPLEX: lambda parts: complex(*parts),
    Tag.PAIRS: dict,
}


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


def decode_arguments(data: bytes, namespace: Mapping[str, Any] | None = None) -> Any:
    """The real objects. Dataclasses and named tuples get their classes from `namespace`."""

    def real_part(tag: int, part: memoryview) -> Any:
        if tag in KINDS:
            return _described_argument(tag, part).rebuilt(namespace or {})
        return _BUILT_IN.get(tag, set)(unpack(part))

    unpack = Decoder(ext_hook=real_part).decode
    return unpack(data)


def libraries_for(arguments: bytes) -> set[str]:
    """The modules that `decode_arguments` will import for these, such as pandas for a frame."""
    found: set[str | None] = set()

    def note(tag: int, part: memoryview) -> Any:
        value = _described(tag, unpack(part))
        if tag in KINDS:
            found.add(value.library())
        return value

    unpack = Decoder(ext_hook=note).decode
    unpack(arguments)
    return set(filter(None, found))


def describe_arguments(data: bytes) -> Any:
    """Arguments as plain data, which is enough to show them."""
    return _unpack_described_arguments(data)


def _tagged(value: Any, native: frozenset[type]) -> Any:
    """The value with each part that is not of a `native` type turned into an extension type."""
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
    if known := plain_kind(kind):
        return _tagged(known.of(value), native)
    is_numpy_scalar = kind.__module__ == "numpy" and getattr(value, "shape", None) == ()
    if is_numpy_scalar and type(item := value.item()) is not kind:
        return _tagged(item, native)
    tag, parts = _take_apart(value)
    return Ext(int(tag), _pack(_tagged(parts, native)))


def _has_native_keys(mapping: dict[Any, Any], native: frozenset[type]) -> bool:
    # A key that was packed as an array is unpacked as a tuple.
    return native.issuperset(map(type, mapping)) or all(
        type(key) is tuple and native.issuperset(map(type, key)) for key in mapping
    )


def _take_apart(value: Any) -> tuple[int, Any]:
    kind = type(value)
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind], list(value)
    if kind is dict:
        return Tag.PAIRS, [list(pair) for pair in value.items()]
    if kind is int:
        return Tag.BIG_INT, hex(value)
    if kind is complex:
        return Tag.COMPLEX, [value.real, value.imag]
    if isinstance(value, PlainObject):
        parts = list(vars(value).values())
        return value.tag, parts if len(parts) > 1 else parts[0]
    raise TypeError(f"a value of type {kind.__name__} cannot be sent to a student's process")


def _put_together(kind: Any, parts: Any) -> PlainObject:
    """Raises unless the parts have the types of the class's fields, and fit together."""
    types = _field_types(kind)
    made: PlainObject = kind(*msgspec.convert(parts if len(types.__args__) > 1 else [parts], types))
    if not made.is_valid():
        raise Malformed
    return made


@functools.cache
def _field_types(kind: Any) -> Any:
    hints = get_type_hints(kind)
    return GenericAlias(tuple, tuple(hints[field.name] for field in dataclasses.fields(kind)))


def _plain_part(tag: int, data: memoryview) -> Any:
    parts = _unpack_plain(data)
    if tag in _BUILT_IN:
        return _BUILT_IN[tag](parts)
    if KINDS[tag].is_argument_only:
        raise Malformed
    return _put_together(KINDS[tag], parts)


def _described_argument(tag: int, data: memoryview) -> Any:
    return _described(tag, _unpack_described_arguments(data))


def _described(tag: int, parts: Any) -> Any:
    """Arguments come from the rubric, so they need no checking."""
    if tag not in KINDS:
        return _BUILT_IN.get(tag, set)(parts)
    kind: Any = KINDS[tag]
    return kind(*parts) if type(parts) is list else kind(parts)


_unpack_plain = Decoder(ext_hook=_plain_part).decode
_unpack_described_arguments = Decoder(ext_hook=_described_argument).decode
