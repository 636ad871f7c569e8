"""`scipy.signal` takes two operands of equal standing. One becomes the image, and the other the kernel."""

from typing import Any

import numpy as np

from faltung._arithmetic import cast, conjugate, flip, is_numpy, supported_operand, with_arithmetic
from faltung._arrays import Array, Operand, kind_of
from faltung._convert import convert
from faltung._options import Mode
from faltung.scipy._exact import exact_sums
from faltung.scipy._floating import floating_sums
from faltung.scipy._sums import Placement, Taps, in_c_order


def pair(in1: Array, in2: Array) -> tuple[Operand, Operand]:
    first, second = supported_operand(in1, "first input"), supported_operand(in2, "second input")
    if len(first.shape) != len(second.shape):
        raise ValueError(
            f"in1 and in2 should have the same dimensionality, but are {first.shape} and {second.shape}"
        )
    return first, second


def checked_mode(mode: Any) -> Mode:
    modes: tuple[Mode, ...] = ("valid", "same", "full")
    if mode not in modes:
        raise ValueError(f"Acceptable mode flags are 'valid', 'same', or 'full', not {mode!r}")
    return modes[modes.index(mode)]


def second_is_larger(first: Operand, second: Operand, axes: Any) -> bool:
    """For mode "valid", where one operand must cover the other."""
    if all(first.shape[axis] >= second.shape[axis] for axis in axes):
        return False
    if all(first.shape[axis] <= second.shape[axis] for axis in axes):
        return True
    raise ValueError(
        "For 'valid' mode, one must be at least as large as the other in every dimension, but the shapes are "
        f"{first.shape} and {second.shape}"
    )


def image_and_taps(
    first: Operand, second: Operand, *, swaps: bool, correlates: bool = False, reads_back: bool = True
) -> tuple[Array, Taps]:
    """The image lies where the result belongs: with the operand that is not NumPy's, if there is one."""
    larger, smaller = (second, first) if swaps else (first, second)
    image, taps = larger.array, smaller.kind.to_host(smaller.array) if reads_back else smaller.array
    if correlates and swaps:
        image = conjugate(flip(image))
    elif correlates:
        taps = conjugate(np.flip(taps))
    if is_numpy(image) and not is_numpy(smaller.array):
        image = smaller.kind.from_host(image, smaller.array)
    return image, taps


def typed_sums(image: Array, taps: Taps, placement: Placement, dtype: Any, method: str = "auto") -> Array:
    """Convolves in the arithmetic of `dtype`: integers wrap around, and bool has "and" and "or"."""
    if np.dtype(dtype).kind in "biu":
        return in_c_order(with_arithmetic(image, lambda x: cast(exact_sums(x, taps, placement), dtype)))
    if dtype == np.float16:
        return convert(floating_sums(image, taps, placement, np.float32, method=method), dtype)
    return in_c_order(floating_sums(image, taps, placement, dtype, method=method))


def product(image: Array, taps: Taps, dtype: Any) -> Array:
    """The element-wise product, with broadcasting."""
    # PyTorch cannot multiply the wider unsigned types, and the low bits are the same.
    working = np.int64 if np.dtype(dtype).kind == "u" else dtype

    def multiply(values: Array) -> Array:
        factors = kind_of(values).from_host(cast(taps, working), values)
        return cast(cast(values, working) * factors, dtype)

    return with_arithmetic(image, multiply)
