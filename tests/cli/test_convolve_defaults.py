"""What `faltung convolve` does unasked, and the requests that it refuses as doubtful."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from astropy.convolution import RickerWavelet2DKernel
from astropy.io import fits

from program import assert_close, noise, reference

MEAN = np.full((3, 3), 1 / 9)
RED = np.tile(np.uint8([255, 0, 0]), (32, 32, 1))


@pytest.mark.parametrize("slices", [1, 3])
@pytest.mark.parametrize("kernel", ["gaussian:2", "disk:2", "box:4"])
def test_a_built_in_keeps_a_thin_flat_volume_flat(faltung, slices, kernel):
    np.save("in.npy", np.full((slices, 20, 24), 100, np.float32))
    np.testing.assert_allclose(faltung.convolve("in.npy", kernel), 100, rtol=1e-5)


@pytest.mark.parametrize(
    ("flags", "meaning"),
    [
        ("", {"boundary": "reflect"}),
        ("--memory 1M", {"boundary": "reflect"}),
        ("--fill 0", {}),
        ("--fill 7", {"fill": 7}),
        ("--boundary constant", {}),
        ("--boundary wrap", {"boundary": "wrap"}),
        ("--mode full", {"mode": "full"}),
    ],
)
def test_a_built_in_reflects_in_mode_same_unless_told_otherwise(faltung, flags, meaning):
    image = noise((11, 13))
    np.save("in.npy", image)
    result = faltung.convolve("in.npy", "box:5", *flags.split())
    assert_close(result, reference(image, np.full((5, 5), 1 / 25), **meaning))


def test_a_file_with_the_name_of_a_built_in_keeps_the_constant_boundary(faltung):
    np.save("in.npy", np.ones(4))
    Path("box:3").write_text("1 1 1\n")
    assert faltung.convolve("in.npy", "box:3").tolist() == [2, 3, 3, 2]


@pytest.mark.parametrize(("kernel", "spatial"), [("k.npy", "1,2"), ("box:3", "0,1,2")])
@pytest.mark.parametrize("image", ["in.npy", "in.raw --raw-shape 32,32,3 --raw-dtype uint8"])
def test_an_array_that_may_be_colour_needs_axes(faltung, image, kernel, spatial):
    np.save("in.npy", RED)
    RED.tofile("in.raw")
    np.save("k.npy", MEAN)
    image, *flags = image.split()
    message = faltung.refuse("convolve", image, kernel, "-o", "out.npy", *flags)
    assert message.startswith(f"faltung: {image}: ")
    assert f"--axes 0,1 to filter each colour, or --axes {spatial} if" in message
    assert faltung.convolve(image, kernel, "--axes", "0,1", *flags)[9, 9] == pytest.approx([255, 0, 0])
    assert faltung.convolve(image, kernel, "--axes", spatial, *flags)[9, 9, 1] == pytest.approx(85)


def test_a_file_that_names_its_axes_needs_none(faltung):
    np.save("k.npy", MEAN)
    tifffile.imwrite("colour.tif", RED, photometric="rgb")
    assert faltung.convolve("colour.tif", "k.npy")[9, 9] == pytest.approx([255, 0, 0])
    tifffile.imwrite("stack.tif", RED, photometric="minisblack")
    fits.writeto("cube.fits", RED)
    for narrow in ("stack.tif", "cube.fits"):
        assert faltung.convolve(narrow, "k.npy", "--memory", "1M")[9, 9] == pytest.approx([85, 85, 0])


def difference_of_gaussians():
    squares = np.sum(np.square(np.mgrid[-8:9, -8:9]), axis=0)
    narrow, wide = (np.exp(-squares / (2 * sigma**2)).astype(np.float32) for sigma in (1, 2))
    return narrow / narrow.sum() - wide / wide.sum()


@pytest.mark.parametrize("kernel", [RickerWavelet2DKernel(2).array, difference_of_gaussians()])
@pytest.mark.parametrize("flag", ["--normalize", "--nan=interpolate", "--nan=preserve"])
def test_a_kernel_that_nearly_sums_to_zero_is_not_divided_by(faltung, kernel, flag):
    np.save("in.npy", np.where(np.eye(40), np.nan, 1))
    np.save("k.npy", kernel)
    assert "under 1%" in faltung.refuse("convolve", "in.npy", "k.npy", flag, "-o", "out.npy")


@pytest.mark.parametrize("flags", ["", "--memory 4M"])
def test_a_wide_integer_result_is_exact(faltung, flags):
    image = noise((300, 310))
    np.save("in.npy", image)
    np.save("k.npy", np.ones((101, 101)))
    totals = np.pad(image.astype(np.int64), (51, 50)).cumsum(0).cumsum(1)
    expected = totals[101:, 101:] - totals[:-101, 101:] - totals[101:, :-101] + totals[:-101, :-101]
    result = faltung.convolve("in.npy", "k.npy", "--dtype", "int64", *flags.split())
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("flags", ["", "--memory 512K", "--memory 512K --origin 1,-1"])
def test_preserve_keeps_the_gaps_and_fills_nothing_else(faltung, flags):
    image = np.where(noise((300, 310), "uint8") < 9, np.nan, 100).astype(np.float32)
    np.save("in.npy", image)
    result = faltung.convolve("in.npy", "box:3", "--nan", "preserve", *flags.split())
    np.testing.assert_allclose(result, image, rtol=1e-5)


def test_preserve_needs_mode_same(faltung):
    np.save("in.npy", np.ones(9))
    flags = ("--nan", "preserve", "--mode", "valid")
    assert "needs mode same" in faltung.refuse("convolve", "in.npy", "box:3", *flags, "-o", "out.npy")
