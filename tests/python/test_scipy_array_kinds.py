"""Each path of the SciPy and Dask layers gives an array of the input's kind, on its device."""

import numpy as np
import pytest
import scipy.fft
import scipy.ndimage
import scipy.signal

import faltung
import libraries
from scipy_cases import assert_matches, spoiled, values

# An OpenCL compile takes seconds, so the cases share one size of kernel, and few run there.
IMAGE, KERNEL = values(1, (9, 10), "float32"), values(2, (3, 3), "float32")
BYTES, STEPS = values(3, (9, 10), "uint8"), values(4, (3, 3), "int8", 5)
COMPLEX = values(5, (9, 10), "complex64")
ODD_KERNEL = np.float32([[0, 1, np.inf], [2, 0, -1], [0, 1, 0]])
ON_OPENCL = ["float", "zero taps"]

CASES = {
    "float": ("ndimage.convolve", IMAGE, KERNEL, {}),
    "zero taps": ("ndimage.correlate", spoiled(1, IMAGE), STEPS * np.eye(3), {"mode": "wrap"}),
    "infinite tap": ("ndimage.convolve", IMAGE, ODD_KERNEL, {"mode": "constant", "cval": 1}),
    "complex fill": ("ndimage.correlate", COMPLEX, KERNEL * (1 + 2j), {"mode": "constant", "cval": 1j}),
    "wrapped": ("ndimage.convolve", BYTES, STEPS, {}),
    "truncated": ("ndimage.convolve", BYTES.astype("uint16"), STEPS / 8, {}),
    "fractions": ("ndimage.convolve", BYTES, KERNEL.astype(float) / 3, {}),
    "positive fractions": ("ndimage.convolve", BYTES, np.abs(KERNEL.astype(float)) / 30, {}),
    "float to integer": ("ndimage.convolve", IMAGE * 99, KERNEL, {"output": np.int16}),
    "four axes": (
        "ndimage.convolve",
        values(6, (3, 4, 3, 4), "float32"),
        values(7, (2, 2, 2, 2), "float32"),
        {"mode": "constant", "cval": 2},
    ),
    "limbs": ("signal.convolve2d", values(8, (9, 10), "uint32"), values(9, (3, 3), "uint32"), {}),
    "swapped": ("signal.correlate", KERNEL, COMPLEX, {"mode": "valid"}),
    "swapped unsigned": ("signal.correlate", STEPS.astype("uint16"), BYTES.astype("uint16"), {}),
    "swapped 2d": ("signal.correlate2d", KERNEL, COMPLEX, {"mode": "valid"}),
    "method fft": ("signal.convolve", IMAGE, KERNEL, {"method": "fft"}),
    "one kernel a row": ("signal.fftconvolve", IMAGE, IMAGE[:, :3], {"axes": 1, "mode": "same"}),
    "one long kernel a row": (
        "signal.fftconvolve",
        values(10, (2, 300), "float32"),
        values(11, (2, 260), "float32"),
        {"axes": 1},
    ),
    "complex with gaps": (
        "ndimage.convolve",
        spoiled(2, COMPLEX),
        KERNEL * (1 + 2j),
        {"mode": "constant", "cval": 1j},
    ),
    "outer product": ("signal.oaconvolve", BYTES[:, :1], BYTES[:1], {}),
}


def find(package, path):
    module, name = path.split(".")
    return getattr(getattr(package, module), name)


def fetch(library, result, like):
    assert type(result) is type(like)
    assert library.place(result) == library.place(like)
    return library.get(result)


@pytest.mark.parametrize("case", CASES)
def test_convolutions(library, case):
    if library.name == "pyopencl" and case not in ON_OPENCL:
        pytest.skip("it takes the same path as with JAX, at a compile each")
    path, image, kernel, options = CASES[case]
    first = library.put(image)
    second = library.put(kernel) if path.startswith("signal") else kernel
    result = find(faltung.scipy, path)(first, second, **options)
    expected = find(scipy, path)(image, kernel, **options)
    assert_matches(fetch(library, result, first), expected, image, kernel, options.get("cval", 0))


@pytest.mark.parametrize("case", CASES)
def test_results_are_in_c_order_where_scipys_are(case):
    path, image, kernel, options = CASES[case]
    image, kernel = np.asfortranarray(image), np.asfortranarray(kernel)
    result, expected = (find(package, path)(image, kernel, **options) for package in (faltung.scipy, scipy))
    assert result.flags.c_contiguous or not expected.flags.c_contiguous
    assert_matches(result, expected, image, kernel, options.get("cval", 0))


def test_the_result_follows_the_operand_that_is_not_numpys(library):
    kernel = library.put(KERNEL)
    result = faltung.scipy.signal.convolve(IMAGE, kernel, "same")
    assert_matches(
        fetch(library, result, kernel), scipy.signal.convolve(IMAGE, KERNEL, "same"), IMAGE, KERNEL
    )


def test_output_in_place(library):
    library.require_out()
    image = library.put(IMAGE)
    assert faltung.scipy.ndimage.convolve(image, KERNEL, image) is image
    assert_matches(library.get(image), scipy.ndimage.convolve(IMAGE, KERNEL), IMAGE, KERNEL)


@pytest.mark.parametrize(
    ("name", "x"), [("fft", COMPLEX), ("hfft", COMPLEX), ("ihfft", IMAGE), ("fftshift", IMAGE)]
)
def test_transforms(library, name, x):
    if library.name == "pyopencl" and name in ("hfft", "ihfft"):
        pytest.skip("it takes the same path as with JAX, at a compile each")
    given, expected = library.put(x), getattr(scipy.fft, name)(x)
    result = fetch(library, getattr(faltung.fft, name)(given), given)
    assert result.dtype == expected.dtype
    assert np.linalg.norm(result - expected) <= 1.5e-6 * np.linalg.norm(expected)


@pytest.mark.parametrize("boundary", ["constant", "mirror"])
def test_dask_chunks_stay_with_cupy(boundary):
    cupy = libraries.load("cupy")
    da = pytest.importorskip("dask.array")
    image = cupy.put(IMAGE)
    result = faltung.dask.convolve(da.from_array(image, 4, asarray=False), KERNEL, boundary=boundary, fill=2)
    expected = faltung.convolve(IMAGE, KERNEL, boundary=boundary, fill=2, device="cpu")
    assert_matches(fetch(cupy, result.compute(), image), expected, IMAGE, KERNEL, 2)
