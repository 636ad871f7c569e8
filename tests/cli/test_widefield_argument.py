"""`widefield:...` as a kernel."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from program import assert_close, noise

OIL = "widefield:na=1.4,wavelength=520nm,index=1.515"


def save(path, image):
    description = {"axes": "ZYX"[-image.ndim :], "spacing": 0.25, "unit": "um"}
    tifffile.imwrite(path, image.astype(np.float32), imagej=True, resolution=(10, 10), metadata=description)


def test_the_voxel_size_comes_from_the_image_or_the_argument(faltung):
    point = np.pad([[[1.0]]], [(4, 4), (10, 10), (10, 10)])
    save("in.tif", point)
    np.save("in.npy", point)
    psf = faltung.convolve("in.tif", f"{OIL},size=9,21,21", "--fill", 0)
    assert psf[4, 10, 10] == pytest.approx(0.024385, rel=1e-3)
    assert_close(psf, faltung.convolve("in.npy", f"{OIL},size=9,21,21,spacing=0.25,0.1,0.1um", "--fill", 0))


def test_a_single_plane_takes_the_focal_plane(faltung):
    save("point.tif", np.pad([[1.0]], 4))
    psf = faltung.convolve("point.tif", f"{OIL},size=9", "--fill", 0)
    image = noise((1, 20, 24)).astype(np.float32)
    np.save("in.npy", image)
    said = faltung.run("convolve", "in.npy", f"{OIL},spacing=100nm", "-o", "out.npy", "--explain")
    assert "widefield of 1 x 91 x 91 taps" in said
    found = faltung.convolve("in.npy", f"{OIL},spacing=100nm,size=9", "--axes", "1,2")
    assert_close(found, ndimage.convolve(image, psf[None]))


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (OIL, "add it, as in ,spacing=250nm,100nm,100nm"),
        ("widefield", "na is missing"),
        ("widefield:1.4", "has no name"),
        (f"{OIL},na=1", "na is given twice"),
        (f"{OIL},pinhole=1", "unknown setting 'pinhole'"),
        (f"{OIL},spacing=1um,1um", "spacing has 2 values"),
        (f"{OIL},spacing=0.1nm", "one unit"),
        (OIL.replace("1.515", "1.33"), "less than the immersion"),
        (OIL.replace("1.515", "oil"), "index is 'oil'"),
        (OIL.replace("nm", ""), "a unit of length"),
        (OIL.replace("nm", "um"), "check its unit"),
        (OIL.replace("nm", "nm,600nm"), "2 wavelengths"),
    ],
)
def test_bad_settings_are_named(faltung, kernel, words):
    np.save("in.npy", noise((6, 20, 24)))
    assert words in faltung.refuse("convolve", "in.npy", kernel, "-o", "out.npy")
