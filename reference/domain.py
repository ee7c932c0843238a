"""How input outside a formula's domain is refused."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def finite_array(values: ArrayLike, name: str, *, dimensions: int = 1) -> Array:
    array = np.asarray(values, dtype=float)
    require(array.ndim == dimensions, f"{name} must be {dimensions}-D, not {array.ndim}-D")
    require(np.isfinite(array).all(), f"{name} must be finite")
    return array
