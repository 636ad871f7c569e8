import numpy as np
import pytest

import faltung

X = np.ones((6, 7), np.float32)
K = np.ones((3, 3))
READ_ONLY = np.frombuffer(bytes(X.nbytes), np.float32).reshape(X.shape)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"x": None}, TypeError, "the image is of type NoneType; expected an array"),
        ({"x": "cells.tif"}, TypeError, "the image is of type str"),
        ({"x": X.astype(object)}, TypeError, "the image has type object; expected bool"),
        ({"x": X.astype(np.longdouble)}, TypeError, "the image has type float128"),
        ({"x": X.astype("datetime64[s]")}, TypeError, "the image has type datetime64"),
        ({"x": np.ma.masked_equal(X, 1).astype(object)}, TypeError, "the image has type object"),
        ({"x": [[1, 2], [3]]}, ValueError, "inhomogeneous"),
        ({"x": X[0]}, ValueError, r"kernel \(3 x 3\) has more axes than the image \(7\)"),
        ({"k": ["a"]}, TypeError, "the kernel has type <U1"),
        ({"k": []}, ValueError, "is empty"),
        ({"k": 2}, ValueError, "has 0 axes; expected 1 to 3"),
        ({"k": [np.inf]}, ValueError, "must be finite"),
        ({"k": [1, -1], "normalize": True}, ValueError, "sums to zero"),
        ({"k": [1j], "dtype": float}, ValueError, "complex"),
        ({"mode": "reflect"}, ValueError, "unknown mode 'reflect'; expected one of same, full, valid"),
        ({"mode": 1}, TypeError, "mode is 1; expected a string"),
        ({"boundary": "symm"}, ValueError, "unknown boundary 'symm'; expected one of constant"),
        ({"nan": "omit"}, ValueError, "unknown nan 'omit'"),
        ({"fill": 1j}, TypeError, "fill is 1j; expected a real number"),
        ({"fill": "0"}, TypeError, "expected a real number"),
        ({"fill": 10**400}, ValueError, "fill is too large"),
        ({"origin": 0.5}, TypeError, "origin has 0.5; expected an integer"),
        ({"origin": 2}, ValueError, "expected -1 to 1"),
        ({"origin": 2**70}, ValueError, "expected a magnitude below"),
        ({"axes": ()}, ValueError, "axes is empty"),
        ({"axes": (0, 0)}, ValueError, "named twice"),
        ({"normalize": "no"}, TypeError, "expected True or False"),
        ({"dtype": str}, TypeError, "the result has type <U0"),
        ({"method": "magic"}, ValueError, "unknown method 'magic'"),
        ({"method": "texture", "device": "cpu"}, ValueError, "cannot serve on cpu"),
        ({"device": "gpu"}, ValueError, "unknown device 'gpu'"),
        ({"device": "cuda:99"}, ValueError, "cuda:99 is absent"),
        ({"stream": 0}, ValueError, "a stream was given for a NumPy array"),
        ({"out": READ_ONLY}, ValueError, "out is read-only"),
        ({"out": X.tolist()}, TypeError, "out is of type list"),
        ({"out": X.T.copy()}, ValueError, r"out is \(7, 6\) float32; expected \(6, 7\) float32"),
        ({"out": X.copy(), "dtype": float}, ValueError, r"expected \(6, 7\) float64"),
        ({"out": X}, ValueError, "overlaps the image"),
    ],
)
def test_convolve_names_the_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        faltung.convolve(**{"x": X, "k": K} | arguments)
    assert (X == 1).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: faltung.ConvolutionPlan(X, K)(X.T),
            "the image is 7 x 6 float32, but the plan expects 6 x 7",
        ),
        (lambda: faltung.ConvolutionPlan(X, K)(X.astype(float)), "float64, but the plan expects"),
        (lambda: faltung.ConvolutionPlan(X, K, mode="full").adjoint(X), r"expected \(8, 9\) float32"),
        (lambda: faltung.ConvolutionPlan(X, K, nan="interpolate").adjoint(X), "no adjoint"),
        (lambda: faltung.ConvolutionPlan(X, K, effort="patient"), "unknown effort 'patient'"),
        (lambda: faltung.FftPlan(X, norm="none"), "unknown norm 'none'"),
        (lambda: faltung.convert(X, transpose=(0, 2)), "the array has 2 axes"),
        (lambda: faltung.convert(X, out=READ_ONLY), "read-only"),
        (lambda: faltung.set_num_threads(-1), "cannot use -1 threads"),
    ],
)
def test_other_calls_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_result_beyond_memory_is_a_memory_error():
    with pytest.raises(MemoryError):
        faltung.convolve(np.broadcast_to(np.float32(1), (1 << 16,) * 3), [1], device="cpu")
