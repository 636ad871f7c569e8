"""That each option and each NumPy layout reaches the engine, whose own suites test the arithmetic."""

import array
import ctypes
import tracemalloc

import numpy as np
import pytest

import faltung
from faltung import _native
from oracle import BOUNDARIES, MODES, assert_close, convolved, random

IMAGE = random((3, 11, 14))
KERNEL = random((4, 3), seed=1)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("mode", MODES)
def test_modes_and_boundaries(mode, boundary):
    options = {"mode": mode, "boundary": boundary, "fill": 2, "axes": (2, 1)}
    options["origin"] = (-1, 1) if mode == "same" else 0
    kernel = random((4, 3), "complex64")
    assert_close(faltung.convolve(IMAGE, kernel, **options), convolved(IMAGE, kernel, **options))
    assert_close(
        faltung.correlate(IMAGE, kernel, **options), convolved(IMAGE, kernel, **options, correlate=True)
    )


@pytest.mark.parametrize(
    ("result", "images"),
    [
        ("float32", ["bool", "int8", "uint8", "int16", "uint16", "float16", "float32"]),
        ("float64", ["int32", "uint32", "int64", "uint64", "longlong", "float64"]),
        ("complex64", ["complex64"]),
        ("complex128", ["complex128"]),
    ],
)
def test_types_in_both_byte_orders(result, images):
    for dtype in (np.dtype(name).newbyteorder(order) for name in images for order in "<>"):
        x = random((9, 8), dtype)
        found = faltung.convolve(x, KERNEL.astype(">f4"))
        assert found.dtype == result
        assert_close(found, convolved(x, KERNEL))


def field_of_records(values):
    """Misaligned, with strides that are no multiple of the element's size."""
    records = np.zeros(values.shape, [("flag", "u1"), ("value", values.dtype)])
    records["value"] = values
    return records["value"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda values: values[::-1, ::-1].copy()[::-1, ::-1],
    "records": field_of_records,
    "swapped": lambda values: values.astype(">f4"),
}


@pytest.mark.parametrize("method", ["direct", "fft"])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(layout, method):
    out = layout(np.zeros_like(IMAGE))
    assert faltung.convolve(layout(IMAGE), layout(KERNEL), out=out, method=method) is out
    assert_close(out.astype("float32"), convolved(IMAGE, KERNEL))


def test_whatever_numpy_reads_is_an_image():
    class OnlyDlpack:
        values = np.arange(1.0, 4)
        __dlpack__, __dlpack_device__ = values.__dlpack__, values.__dlpack_device__

    for x in (
        [1, 2, 3],
        (1.0, 2, 3),
        range(1, 4),
        array.array("h", [1, 2, 3]),
        np.ma.array([1, 2, 3]),
        OnlyDlpack(),
    ):
        found = faltung.convolve(x, [1, 10], mode="full")
        assert type(found) is np.ndarray
        assert found.tolist() == [1, 12, 23, 30]
    assert faltung.convolve(np.broadcast_to(2.0, (3,)), [1, 1, 1]).tolist() == [4, 6, 4]


def test_an_array_with_only_the_cuda_interface_is_told_its_way_in():
    class OnlyCuda:
        @property
        def __cuda_array_interface__(self):
            return {"shape": (3,), "typestr": "<f4", "data": (0, False), "version": 3}

    with pytest.raises(TypeError, match=r"on a device; wrap it with cupy\.asarray"):
        faltung.convolve(OnlyCuda(), [1])


def test_a_capsule_of_another_makers_gpu_is_not_taken_for_host_memory():
    capsule = np.ones(3).__dlpack__()
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    # The type of device follows the data pointer, and 10 is ROCm.
    ctypes.c_int.from_address(pointer_in(capsule, b"dltensor") + 8).value = 10
    with pytest.raises(ValueError, match="expected the CPU or an NVIDIA GPU"):
        _native.View.of_capsule(capsule, "float64")


def test_a_strided_image_is_not_copied():
    x = np.ones((1000, 2000), np.float32)[::-1, ::2]
    out = np.empty(x.shape, np.float32)
    tracemalloc.start()
    faltung.convolve(x, KERNEL, out=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < out.nbytes / 10


def test_normalize_nan_and_dtype():
    holed = [1, np.nan, 5, 7]
    assert faltung.convolve(
        holed, [2, 2, 2], nan="interpolate", normalize=True, fill=np.nan
    ) == pytest.approx([1, 3, 6, 6])
    assert np.isnan(faltung.convolve(holed, [1, 1, 1])).tolist() == [True, True, True, False]
    assert faltung.convolve([1, 3, 999], [0.5], dtype=np.uint8).tolist() == [0, 2, 255]
    assert faltung.convolve([1, 3, 999], [0.5], out=np.empty(3, np.int8)).tolist() == [0, 2, 127]


def test_options_may_be_numpy_values():
    found = faltung.convolve(IMAGE, KERNEL, fill=IMAGE.max(), origin=np.array([1, 0]), normalize=np.False_)
    assert_close(found, convolved(IMAGE, KERNEL, fill=IMAGE.max(), origin=(1, 0)))
    assert_close(faltung.convolve(IMAGE, [1, 2], axes=np.int64(1)), convolved(IMAGE, [1, 2], axes=[1]))


def test_conversion_defaults():
    big = np.array([2**63 - 1, -5])
    assert faltung.convert(big).tolist() == big.tolist()
    assert faltung.convert(big, out=np.empty(2, "uint64")).tolist() == [2**63 - 1, 0]
    assert faltung.convert(2.5, int).shape == ()
    assert np.array_equal(faltung.convert(IMAGE, transpose=(-1, 0, 1)), IMAGE.transpose(2, 0, 1))


def test_a_conversion_gives_the_byte_order_that_is_asked_for():
    assert faltung.convert([1, 258], ">i2").tobytes() == bytes([0, 1, 1, 2])
    assert faltung.convert([1, 258], "<i2").tobytes() == bytes([1, 0, 2, 1])
    assert faltung.convert([1 + 2j], ">c8").tolist() == [1 + 2j]
