"""How `deconvolve` finds the PSF's voxel size and channels."""

import numpy as np
import pytest
import tifffile

from program import noise

OIL = "widefield:na=1.4,index=1.515,size=9,wavelength="
BELL = np.exp(-np.square(np.indices((15, 15)) - 7).sum(0) / 8)
IMAGE = np.abs(noise((2, 24, 28))) + 1


def save(path, image, pixel, unit="um"):
    description = {"axes": "CYX"[-image.ndim :], "unit": unit}
    tifffile.imwrite(
        path, image.astype(np.float32), imagej=True, resolution=(1 / pixel,) * 2, metadata=description
    )


def restore(faltung, *psf):
    said = faltung.run("deconvolve", "in.tif", *psf, "--iterations", 3, "--explain", "-o", "out.npy")
    return said, np.load("out.npy")


def test_the_voxel_size_comes_from_the_file_or_the_flag(faltung):
    save("in.tif", IMAGE, 0.1)
    save("psf.tif", BELL, 50, "nm")
    said, expected = restore(faltung, "psf.tif")
    assert "from voxels of 0.05 x 0.05 to the image's 0.1 x 0.1" in said
    save("psf.tif", BELL, 0.1)
    assert "Resampled" not in restore(faltung, "psf.tif")[0]
    for spacing in "0.05", "50,50nm", "0.05um,50nm":
        np.testing.assert_allclose(
            restore(faltung, "psf.tif", "--psf-spacing", spacing)[1], expected, rtol=1e-4
        )


def test_each_channel_has_its_wavelength(faltung):
    save("in.tif", IMAGE, 0.1)
    both = restore(faltung, f"{OIL}450nm,600nm")[1]
    for channel, wavelength in enumerate(("450nm", "600nm")):
        np.testing.assert_allclose(both[channel], restore(faltung, OIL + wavelength)[1][channel], rtol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("in.tif volume.npy", "has 3 spatial axes"),
        ("in.tif psf.npy --psf-spacing 1,2,3", "has 3 values"),
        ("in.tif psf.npy --psf-spacing 0", "above 0"),
        ("in.tif psf.npy --psf-spacing 1arcsec", "is in um"),
        ("in.tif psf.npy --psf-spacing 50", "one unit"),
        ("psf.npy psf.npy --psf-spacing 50nm", "the image has no voxel size"),
        ("in.tif gaussian:1 --psf-spacing 50nm", "for a PSF from a file"),
        (f"in.tif {OIL}450nm,520nm,600nm", "the image has 2 channels"),
    ],
)
def test_what_does_not_fit_is_named(faltung, arguments, words):
    save("in.tif", IMAGE, 0.1)
    np.save("psf.npy", BELL)
    np.save("volume.npy", np.ones((5, 5, 5)))
    assert words in faltung.refuse("deconvolve", *arguments.split(), "-o", "out.npy")
