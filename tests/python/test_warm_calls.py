"""A call that repeats an earlier one takes a short route, and means the same."""

import numpy as np
import pytest

import faltung
from faltung import _convolve
from faltung.scipy import ndimage
from oracle import assert_close, convolved, random

IMAGE, KERNEL = random((20, 24)), random((3, 3), seed=1)


@pytest.mark.parametrize("has_taps_beside_it", [False, True])
def test_new_samples_and_taps_take_the_short_route(library, monkeypatch, has_taps_beside_it):
    if library.name.startswith(("jax", "pyopencl")):
        pytest.skip("its calls always go the whole way")
    place = library.put if has_taps_beside_it else np.asarray
    faltung.convolve(library.put(IMAGE), place(KERNEL))
    monkeypatch.delattr(_convolve, "_with_plan")
    for seed in (2, 2, 3, 1):
        image, kernel = random((20, 24), seed=seed), random((3, 3), seed=seed)
        result = faltung.convolve(library.put(image), place(kernel))
        assert_close(library.get(result), convolved(image, kernel))


@pytest.mark.parametrize("function", [faltung.convolve, ndimage.convolve])
def test_views_and_changes_in_place_are_seen(function):
    image, kernel = IMAGE.copy(), KERNEL.copy()
    for x, k in [(image, kernel), (image[::-1], kernel.T), (image.T, kernel[::-1]), (image[:, ::2], kernel)]:
        results = []
        for _ in range(3):
            kernel[0, 1] += 1
            results += [(function(x, k), x.copy(), k.copy()) for _ in range(2)]
        for result, samples, taps in results:
            faltung.clear_cache()
            assert_close(result, function(samples, taps))


@pytest.mark.parametrize("function", [faltung.convolve, ndimage.convolve])
@pytest.mark.parametrize(("good", "bad"), [(1, 1.0), ((1, 0), (1.0, 0))])
def test_equal_values_of_a_wrong_type_are_refused(function, good, bad):
    function(IMAGE, KERNEL, origin=good)
    with pytest.raises(TypeError):
        function(IMAGE, KERNEL, origin=bad)


def test_bad_arrays_are_still_refused():
    out = np.empty_like(IMAGE)
    for _ in range(2):
        assert faltung.convolve(IMAGE, KERNEL, out=out) is out
    with pytest.raises(ValueError, match="overlap"):
        faltung.convolve(out, KERNEL, out=out)
    faltung.convolve(IMAGE, KERNEL, out=out)
    with pytest.raises(ValueError, match="finite"):
        faltung.convolve(IMAGE, KERNEL * np.nan, out=out)
    faltung.convolve(IMAGE, KERNEL, out=out)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        faltung.convolve(IMAGE, KERNEL, out=out)
