"""Kernel files with channels, and stacks of kernels under --axes."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from astropy.io import fits
from astropy.wcs import WCS
from PIL import Image

from program import assert_close, noise, reference

STACK = noise((3, 4, 5), "uint8").astype(np.float32) + 1
PICTURE = noise((21, 26, 4), "uint8")
STREAMED_OR_NOT = pytest.mark.parametrize("memory", [(), ("--memory", "600K")], ids=["whole", "tiles"])


def save_stack(name, array, axes, **options):
    tifffile.imwrite(name, array, metadata={"axes": axes}, **options)


def bank(image, kernels=STACK, **options):
    return np.stack([reference(image, kernel, **options) for kernel in kernels])


def described(faltung, name):
    return json.loads(faltung.run("info", name, "--json"))["images"]


@STREAMED_OR_NOT
@pytest.mark.parametrize(("axes", "dialect"), [("TZCYX", "imagej"), ("CTZYX", "ome")])
def test_each_channel_takes_its_own_psf(faltung, axes, dialect, memory):
    image = noise((3, 2, 6, 30, 40))
    psf = noise((3, 2, 3, 4), "uint8") + np.float32(1)
    save_stack("in.tif", np.einsum(f"CTZYX->{axes}", image), axes, **{dialect: True})
    save_stack("psf.tif", psf.swapaxes(0, 1), "ZCYX", imagej=True)
    result = faltung.convolve("in.tif", "psf.tif", "--normalize", *memory)
    for got, channel, kernel in zip(np.einsum(f"{axes}->CTZYX", result), image, psf, strict=True):
        assert_close(got, reference(channel, kernel / kernel.sum()))


def test_one_channel_serves_all_and_other_counts_are_refused(faltung):
    image = noise((2, 9, 11))
    save_stack("in.tif", image, "CYX", ome=True)
    save_stack("psf.tif", STACK[:1], "CYX")
    assert_close(faltung.convolve("in.tif", "psf.tif"), reference(image, STACK[0]))
    save_stack("psf.tif", STACK, "CYX", ome=True)
    assert "has 3 channels, but the image has 2" in faltung.refuse(
        "convolve", "in.tif", "psf.tif", "-o", "o.tif"
    )
    np.save("in.npy", noise((3, 9, 11)))
    assert "--axes" in faltung.refuse("convolve", "in.npy", "psf.tif", "-o", "o.tif")
    save_stack("psf.tif", STACK[:2], "TYX", ome=True)
    assert "--axes" in faltung.refuse("convolve", "in.tif", "psf.tif", "-o", "o.tif")
    assert "spatial axes" in faltung.refuse("convolve", "in.tif", "psf.tif", "--axes", "0,1,2", "-o", "o.tif")


@STREAMED_OR_NOT
def test_colours_pair_and_alpha_is_none_of_them(faltung, memory):
    Image.fromarray(np.moveaxis(STACK - 1, 0, -1).astype(np.uint8)).save("psf.png")
    picture = PICTURE.copy()
    picture[..., 3] = 200
    Image.fromarray(picture).save("in.png")
    result = faltung.convolve("in.png", "psf.png", *memory)
    for colour, kernel in enumerate(STACK - 1):
        assert_close(result[..., colour], reference(picture[..., colour], kernel))
    assert (result[..., 3] == 200).all()
    Image.fromarray(PICTURE).save("in.png")
    assert "alpha varies" in faltung.refuse("convolve", "in.png", "psf.png", "-o", "o.tif", *memory)


def test_a_folder_pairs_each_file_by_its_own_axes(faltung):
    Path("in").mkdir()
    image = noise((3, 3, 9, 11))
    save_stack("in/a.tif", image, "CTYX", ome=True, photometric="minisblack")
    save_stack("in/b.tif", image, "TCYX", imagej=True)
    save_stack("psf.tif", STACK, "CYX", imagej=True)
    faltung.run("convolve", "in", "psf.tif", "-o", "out", "--format", "npy")
    assert_close(np.load("out/a.npy")[1], reference(image[1], STACK[1]))
    assert_close(np.load("out/b.npy")[:, 1], reference(image[:, 1], STACK[1]))


@STREAMED_OR_NOT
def test_stacks_broadcast_under_axes(faltung, memory):
    image = noise((3, 150, 260))
    np.save("k.npy", STACK)
    np.save("in.npy", image[0])
    flags = ("--axes", "-2,-1", "--mode", "full", *memory)
    assert_close(faltung.convolve("in.npy", "k.npy", *flags), bank(image[0], mode="full"))
    assert "3 kernels" in faltung.run("convolve", "in.npy", "k.npy", "-o", "o.npy", *flags[:4], "--explain")
    assert "stack" in faltung.refuse("convolve", "in.npy", "k.npy", "-o", "o.npy")
    np.save("in.npy", image)
    assert_close(faltung.convolve("in.npy", "k.npy", *flags)[2], reference(image[2], STACK[2], mode="full"))
    np.save("k.npy", STACK[:2, None])
    assert_close(faltung.convolve("in.npy", "k.npy", *flags), bank(image, STACK[:2], mode="full"))
    np.save("k.npy", STACK[:2])
    assert "2 kernels meet 3 items" in faltung.refuse("convolve", "in.npy", "k.npy", "-o", "o.npy", *flags)


@STREAMED_OR_NOT
@pytest.mark.parametrize("picture", [PICTURE, PICTURE | np.uint8([0, 0, 0, 255])], ids=["clear", "opaque"])
def test_a_bank_treats_alpha_as_each_kernel_does(faltung, picture, memory):
    kernels = [STACK[0] / 99, STACK[1] - 100]
    Image.fromarray(picture).save("in.png")
    np.save("bank.npy", np.stack(kernels)[:, None])
    flags = ("--axes", "0,1", "--mode", "valid", "--fill", "3")
    for result, kernel in zip(faltung.convolve("in.png", "bank.npy", *flags, *memory), kernels, strict=True):
        np.save("k.npy", kernel)
        assert_close(result, faltung.convolve("in.png", "k.npy", *flags))
    assert "PNG cannot hold" in faltung.refuse("convolve", "in.png", "bank.npy", *flags, "-o", "o.png")


@pytest.mark.parametrize("source", ["tif", "fits", "nii", "nrrd", "mha"])
def test_a_bank_is_a_first_axis_that_leaves_the_calibration(faltung, source):
    image = noise((5, 9, 11))
    affine = np.diag([-0.5, -0.25, 2, 1])
    nibabel.save(nibabel.Nifti1Image(image.T, affine), "first.nii")
    faltung.run("convert", "first.nii", "-o", f"in.{source}")
    np.save("k.npy", STACK[:, None])
    for out in dict.fromkeys([f"out.{source}", "out.nrrd"]):
        faltung.convolve(f"in.{source}", "k.npy", "--axes", "1,2", out=out)
        faltung.run("convert", out, "-o", "back.npy")
        assert_close(np.load("back.npy").reshape(3, *image.shape), bank(image))
        faltung.run("convert", out, "-o", "back.nii")
        assert nibabel.load("back.nii").header.get_zooms()[:3] == pytest.approx([0.5, 0.25, 2])
        assert described(faltung, out)[0]["axes"][0] in "RCT"


def test_a_bank_keeps_world_coordinates_gaps_and_every_image(faltung):
    image = noise((9, 11), "float32")
    image[4, 4] = np.nan
    header = WCS(naxis=2).to_header()
    header.update(CTYPE1="RA---TAN", CTYPE2="DEC--TAN", CRVAL1=30, CRVAL2=40, CDELT1=-1e-3, CDELT2=1e-3)
    chips = [fits.ImageHDU(image * gain, header, name="SCI", ver=gain) for gain in (1, 2)]
    fits.HDUList([fits.PrimaryHDU(), *chips]).writeto("in.fits")
    np.save("k.npy", STACK)
    flags = ("--axes", "0,1", "--nan", "preserve")
    faltung.convolve("in.fits", "k.npy", *flags, out="out.fits")
    result = faltung.convolve("in.fits", "k.npy", *flags)
    assert result.shape == (2, 3, 9, 11)
    assert np.argwhere(np.isnan(result))[:, 2:].tolist() == [[4, 4]] * 6
    np.testing.assert_array_equal(fits.getdata("out.fits", 2), result[1])
    world = WCS(fits.getheader("out.fits", 2), fix=False).wcs_pix2world([[3, 4, 1]], 0)[0]
    assert world[:2] == pytest.approx(WCS(header, fix=False).wcs_pix2world([[3, 4]], 0)[0], abs=1e-9)
    header["CTYPE3"] = "FREQ"
    fits.writeto("radio.fits", image, header)
    assert "FREQ" in faltung.refuse("convolve", "radio.fits", "k.npy", *flags, "-o", "o.fits")
    fits.writeto("cube.fits", image[None], header)
    assert "describes one" in faltung.refuse(
        "convolve", "cube.fits", "k.npy", "--axes", "1,2", "-o", "o.fits"
    )
