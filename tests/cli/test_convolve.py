import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from astropy.io import fits

from program import assert_close, noise, reference

IMAGE = noise((6, 11, 13))
KERNEL = np.arange(1.0, 13).reshape(3, 4)


@pytest.fixture(autouse=True)
def _operands(_work_in_empty_folder):
    np.save("in.npy", IMAGE)
    np.savetxt("k.txt", KERNEL)


@pytest.mark.parametrize(
    ("flags", "meaning"),
    [
        ("", {}),
        ("--mode full --boundary wrap", {"mode": "full", "boundary": "wrap"}),
        ("--mode valid --correlate", {"mode": "valid", "correlate": True}),
        ("--boundary nearest --threads 1", {"boundary": "nearest"}),
        ("--boundary reflect --method fft", {"boundary": "reflect"}),
        ("--boundary=mirror --plan measure", {"boundary": "mirror"}),
        ("--fill -2.5e4", {"fill": -2.5e4}),
        ("--fill -3.4e30", {"fill": -3.4e30}),
        ("--fill -.5e4", {"fill": -5e3}),
        ("--origin -1,1", {"origin": (-1, 1)}),
        ("--origin=1,-2 --correlate", {"origin": (1, -2), "correlate": True}),
        ("--origin -1", {"origin": -1}),
        ("--axes -1,0", {"axes": (2, 0)}),
    ],
)
def test_flags_have_their_meanings(faltung, flags, meaning):
    result = faltung.convolve("in.npy", "k.txt", *flags.split())
    assert result.dtype == np.float32
    assert_close(result, reference(IMAGE, KERNEL, **meaning))


def test_options_may_come_before_the_files(faltung):
    faltung.run("convolve", "--origin", "-1,1", "--axes", "0,1", "-o", "out.npy", "in.npy", "k.txt")
    assert_close(np.load("out.npy"), reference(IMAGE, KERNEL, origin=(-1, 1), axes=(0, 1)))


def test_normalize_divides_by_the_sum(faltung):
    assert_close(faltung.convolve("in.npy", "k.txt", "--normalize"), reference(IMAGE, KERNEL / KERNEL.sum()))


def test_an_integer_result_is_rounded_and_saturates(faltung):
    np.save("in.npy", np.array([-3, 1, 3, 5, 600], "int16"))
    result = faltung.convolve("in.npy", "[1/2]", "--dtype", "uint8", "--method", "direct")
    assert (result.dtype, result.tolist()) == (np.uint8, [0, 0, 2, 2, 255])


def test_an_empty_image_gives_an_empty_result(faltung):
    np.save("in.npy", np.zeros((0, 5), "uint8"))
    assert faltung.convolve("in.npy", "k.txt").shape == (0, 5)


@pytest.mark.parametrize(
    ("names", "spatial"), [("CYX", (1, 2)), ("TYX", (1, 2)), ("ZYX", (0, 1, 2)), ("ZCYX", (0, 2, 3))]
)
def test_a_built_in_spans_the_spatial_axes(faltung, names, spatial):
    image = noise((3, 4, 9, 8)[-len(names) :])
    tifffile.imwrite("in.tif", image, imagej=True, metadata={"axes": names})
    box = np.full((3,) * len(spatial), 3.0 ** -len(spatial))
    assert_close(faltung.convolve("in.tif", "box:3"), reference(image, box, boundary="reflect", axes=spatial))


def test_a_built_in_spans_the_given_axes(faltung):
    bell = np.exp(-0.5 * np.arange(-4, 5) ** 2)
    result = faltung.convolve("in.npy", "gaussian:1", "--axes", 0)
    assert_close(result, reference(IMAGE, bell / bell.sum(), boundary="reflect", axes=(0,)))


def test_colour_is_a_batch_unless_axes_says_otherwise(faltung):
    image = noise((9, 8, 3), "uint8")
    tifffile.imwrite("in.tif", image, photometric="rgb")
    assert_close(faltung.convolve("in.tif", "k.txt"), reference(image, KERNEL, axes=(0, 1)))
    np.save("k.npy", np.ones((2, 2, 2)))
    assert "--axes" in faltung.refuse("convolve", "in.tif", "k.npy", "-o", "new.npy")
    assert_close(faltung.convolve("in.tif", "k.npy", "--axes", "0,1,2"), reference(image, np.ones((2, 2, 2))))


def test_a_kernel_loses_spare_axes_of_length_one(faltung):
    np.save("in.npy", IMAGE[0, 0])
    np.savetxt("column.txt", [1, 2, 4])
    assert_close(faltung.convolve("in.npy", "column.txt"), reference(IMAGE[0, 0], [1, 2, 4]))


@pytest.mark.parametrize("form", [repr, str, lambda array: str(array.tolist())])
@pytest.mark.parametrize("shape", [(17,), (3, 17), (2, 3, 9)])
def test_a_kernel_may_be_pasted_from_python(faltung, form, shape):
    kernel = noise(shape, "float32")
    Path("k.txt").write_text(form(kernel))
    assert_close(faltung.convolve("in.npy", "k.txt"), reference(IMAGE, kernel))


def test_a_table_may_come_through_a_pipe(faltung):
    process = faltung.start("convolve", "in.npy", "/dev/stdin", "-o", "out.npy", stdin=subprocess.PIPE)
    assert process.communicate("1 2 4\n") == ("", "")
    assert_close(np.load("out.npy"), reference(IMAGE, [1, 2, 4]))


def test_explain_names_the_choice_and_the_speed(faltung):
    text = faltung.run("convolve", "in.npy", "k.txt", "-o", "out.npy", "--method", "direct", "--explain")
    assert re.search(r"\nran direct on cpu in [\d.]+ ms: [\d.]+ megapixels a second\n$", text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.tif k.txt", "missing.tif: cannot open: No such file"),
        (". k.txt", "folder"),
        ("k.txt k.txt", "k.txt: not a TIFF"),
        ("in.npy missing.txt", "missing.txt: cannot open: No such file"),
        ("in.npy gauss:2", "gaussian:S"),
        ("in.npy gaussian:1e6", "limit"),
        ("in.npy [1,-1] --normalize", "sum"),
        ("in.npy k.txt --mode circular", "--mode: 'circular' is not one of same, full, valid"),
        ("in.npy k.txt --fill 1,5", "--fill"),
        ("in.npy k.txt --origin 0.5", "--origin"),
        ("in.npy k.txt --origin 2,0", "origin"),
        ("in.npy k.txt --origin 1,1 --mode full", "origin"),
        ("in.npy k.txt --axes 0,3", "ax"),
        ("in.npy k.txt --axes 1,1", "ax"),
        ("in.npy k.txt --axes 0,4294967297", "--axes"),
        ("in.npy box:7 --mode valid", "valid"),
        ("in.npy k.txt --dtype uint12", "uint12"),
        ("in.npy k.txt --method magic", "magic"),
        ("in.npy k.txt --method texture --device cpu", "texture"),
        ("in.npy k.txt --device cuda:99", "cuda"),
        ("in.npy k.txt --threads -1", "--threads"),
        ("in.npy k.txt --raw-shape 3,3", "--raw-dtype"),
    ],
)
def test_bad_input_is_refused_with_its_cause(faltung, arguments, cause):
    assert cause in faltung.refuse("convolve", *arguments.split(), "-o", "out.npy")


@pytest.mark.parametrize(
    ("out", "cause"),
    [("out.jpg", "extension"), ("out.png", "6 x 11 x 13"), ("no/out.npy", "folder"), (".", "not a file")],
)
def test_an_impossible_output_is_refused(faltung, out, cause):
    message = faltung.refuse("convolve", "in.npy", "k.txt", "-o", out)
    assert message.startswith(f"faltung: {out}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [([[1, np.nan]], "finite"), ([[np.inf]], "finite"), ([[]], "empty"), ([complex(1, np.nan)], "finite")],
)
def test_a_bad_kernel_file_is_named(faltung, kernel, cause):
    np.save("k.npy", kernel)
    assert re.search(f"k.npy: .*{cause}", faltung.refuse("convolve", "in.npy", "k.npy", "-o", "out.npy"))


def test_a_table_in_utf16_asks_for_utf8(faltung):
    Path("k.txt").write_text("1\t2\n", encoding="utf-16")
    assert "UTF-8" in faltung.refuse("convolve", "in.npy", "k.txt", "-o", "out.npy")


@pytest.mark.parametrize(
    ("image", "kernel", "read"),
    [
        ("u16_nuclei_2d.tif", "psf_hst_f64.fits", fits.getdata),
        ("u16_nuclei_3d_deflate.tif", "psf3d_imagej_f32.tif", tifffile.imread),
    ],
)
def test_real_images_with_real_point_spread_functions(faltung, samples, image, kernel, read):
    faltung.convolve(samples / image, samples / kernel, "--normalize", out="out.tif")
    taps = read(samples / kernel).astype(float)
    assert_close(tifffile.imread("out.tif"), reference(tifffile.imread(samples / image), taps / taps.sum()))
