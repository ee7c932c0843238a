"""NumPy's arrays and random generators as arguments. A returned array becomes a list instead."""

from dataclasses import dataclass
from typing import Any

from .objects import Expression, PlainObject


@dataclass  # not frozen, which would double the cost of reading a small one
class Array(PlainObject):
    tag = 9
    is_argument_only = True
    dtype: str
    shape: list[int]
    data: bytes

    @staticmethod
    def converts(kind: type) -> bool:
        return kind.__name__ == "ndarray"

    @classmethod
    def of(cls, value: Any) -> PlainObject:
        if value.dtype.kind not in "biufcUMm":
            raise TypeError(f"an array of {value.dtype} cannot be sent to a student's process")
        return cls(value.dtype.str, list(value.shape), value.tobytes())

    def library(self) -> str:
        return "numpy"

    def expression(self) -> Expression:
        array = self.rebuilt({})
        items = (array.astype(str) if array.dtype.kind == "M" else array).tolist()
        dtype = "str" if array.dtype.kind == "U" else array.dtype.name
        return array_expression(items, dtype, array.shape)

    def rebuilt(self, namespace: Any) -> Any:
        import numpy

        return numpy.ndarray(self.shape, self.dtype, self.data).copy()


@dataclass(frozen=True)
class UnusedGenerator(PlainObject):
    """A random generator that nothing has been drawn from, so that its seed describes it."""

    tag = 10
    is_argument_only = True
    seed: int

    @staticmethod
    def converts(kind: type) -> bool:
        return hasattr(kind, "bit_generator")

    @classmethod
    def of(cls, value: Any) -> PlainObject:
        unused = cls(int(value.bit_generator.seed_seq.entropy))
        if unused.rebuilt({}).bit_generator.state != value.bit_generator.state:
            raise TypeError("a Generator that has been used cannot be sent to a student's process")
        return unused

    def library(self) -> str:
        return "numpy.random"

    def expression(self) -> Expression:
        return Expression("np.random.default_rng", self.seed)


def array_expression(items: Any, dtype: str, shape: tuple[int, ...]) -> Expression:
    if 0 in shape:
        return Expression("np.empty", shape, dtype=dtype)
    is_inferred = dtype in ("float64", "int64", "bool", "str")
    return Expression("np.array", items).given(dtype=None if is_inferred else dtype)
