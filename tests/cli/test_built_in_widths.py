"""Built-in kernels with a width for each axis, in physical units, or far wider than the image."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from scipy import ndimage

from program import assert_close, noise

STACK = noise((6, 20, 24)).astype(np.float32)


def save_stack(path, depth=0.5):
    description = {"axes": "ZYX", "spacing": depth, "unit": "um"}
    tifffile.imwrite(path, STACK, imagej=True, resolution=(10, 10), metadata=description)


@pytest.mark.parametrize(
    ("widths", "pixels"),
    [
        ("1,3,2", (1, 3, 2)),
        ("0,0.2um,100nm", (0, 2, 1)),
        *((width, (0.6, 3, 3)) for width in ("0.3um", "0.3\u00b5m", "0.3 \u03bcm", "3e-4mm")),
    ],
)
def test_gaussians(faltung, widths, pixels):
    save_stack("in.tif")
    assert_close(faltung.convolve("in.tif", f"gaussian:{widths}"), ndimage.gaussian_filter(STACK, pixels))


def test_boxes_and_disks_in_units(faltung):
    save_stack("in.tif", depth=0.3)
    assert_close(
        faltung.convolve("in.tif", "box:0.5um", "--axes", "1,2"), ndimage.uniform_filter(STACK, (1, 5, 5))
    )
    z, y, x = np.ogrid[-1:2, -3:4, -3:4]
    ball = 9 * z * z + y * y + x * x <= 9
    assert_close(faltung.convolve("in.tif", "disk:0.3um"), ndimage.convolve(STACK, ball / ball.sum()))


def test_angles_are_explained_in_pixels(faltung):
    axes = {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CDELT1": -0.5 / 3600, "CDELT2": 1 / 3600}
    fits.writeto("in.fits", STACK[0], fits.Header(axes))
    said = faltung.run("convolve", "in.fits", "gaussian:2arcsec", "-o", "out.npy", "--explain")
    assert "gaussian of 2, 4 pixels" in said
    assert_close(np.load("out.npy"), ndimage.gaussian_filter(STACK[0], (2, 4)))


def test_each_file_of_a_folder_has_its_own_pixel_size(faltung):
    Path("in").mkdir()
    depths = {"a.tif": 0.3, "b.tif": 0.31}  # Their kernels have one shape.
    for name, depth in depths.items():
        save_stack(f"in/{name}", depth)
    faltung.run("convolve", "in", "gaussian:0.3um", "-o", "out")
    for name, depth in depths.items():
        assert_close(tifffile.imread(f"out/{name}"), ndimage.gaussian_filter(STACK, (0.3 / depth, 3, 3)))


@pytest.mark.parametrize("flags", ["", "--memory 4M", "--nan interpolate --memory 4M"])
def test_a_huge_gaussian_on_a_volume(faltung, flags):
    np.save("in.npy", STACK)
    assert_close(
        faltung.convolve("in.npy", "gaussian:100", *flags.split()), ndimage.gaussian_filter(STACK, 100)
    )


@pytest.mark.parametrize(
    ("image", "kernel", "words"),
    [
        ("in.tif", "gaussian:1,-2,1", "the width is -2"),
        ("in.tif", "disk:inf", "the width is inf"),
        ("in.tif", "box:3,,3", "the width is missing"),
        ("in.tif", "gaussian:1,2", "2 widths were given, but the filtered axes are 0,1,2"),
        ("in.tif", "gaussian:1,2,2um", "only some of the widths have a unit"),
        ("in.tif", "gaussian:1parsec", "unknown unit 'parsec'"),
        ("in.tif", "gaussian:1arcsec", "is in um"),
        ("in.tif", "gaussian:1km", "limit"),
        ("in.tif", "disk:1000", "limit"),
        ("in.npy", "gaussian:1um", "no pixel size along axis 0"),
    ],
)
def test_bad_widths_are_named(faltung, image, kernel, words):
    save_stack("in.tif")
    np.save("in.npy", STACK)
    assert words in faltung.refuse("convolve", image, kernel, "-o", "out.npy")
