"""`convolve` and `convert` from a folder to a folder."""

import gzip
import os
import re
import resource
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile
from astropy.io import fits

from program import assert_close, noise, reference

IMAGES = noise((12, 20, 30), "int16")
KERNEL = "[1 2 4]"


@pytest.fixture(autouse=True)
def _folder(_work_in_empty_folder):
    Path("in/deep").mkdir(parents=True)


def save(count):
    for index in range(count):
        np.save(f"in/{index}.npy", IMAGES[index])


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


def outcome(faltung, *arguments, **options):
    process = faltung.start(*arguments, **options)
    errors = process.communicate()[1]
    return process.returncode, errors.splitlines()


@pytest.mark.parametrize("flags", [[], ["--threads", "1"], ["--memory", "1M"]])
def test_every_file_gets_its_result_from_one_plan(faltung, flags):
    save(12)
    report = faltung.run("convolve", "in", KERNEL, "-o", "out", "--explain", *flags)
    assert (report.count("megapixels a second"), report.count("direct  ")) == (12, 1)
    for index, image in enumerate(IMAGES):
        assert_close(np.load(f"out/{index}.npy"), reference(image, [1, 2, 4]))


def test_files_keep_their_formats_and_places_and_the_rest_is_skipped(faltung):
    image = noise((20, 30), "uint8")
    imagecodecs.imwrite("in/deep/a.PNG", image, codec="png")
    tifffile.imwrite("in/b.ome.tif", image)
    fits.writeto("c.fits", image)
    Path("in/c.fits.gz").write_bytes(gzip.compress(Path("c.fits").read_bytes()))
    nibabel.Nifti1Pair(image.T, np.eye(4)).to_filename("in/d.hdr")
    for name in "e.mhd", "f.nhdr":
        SimpleITK.WriteImage(SimpleITK.GetImageFromArray(image), f"in/{name}")
    for name in "notes.txt", ".DS_Store", "._b.tif":
        Path("in", name).write_text("no image")
    skipped = ["faltung: note: skipped, as no images: in/notes.txt"]
    assert outcome(faltung, "convert", "in/", "-o", "out") == (0, skipped)
    assert files_in("out") == [
        "b.ome.tif",
        "c.fits",
        "d.nii",
        "deep/a.PNG",
        "e.mhd",
        "e.mhd.raw",
        "f.nhdr",
        "f.nhdr.raw",
    ]
    faltung.run("convert", "out", "--format", "npy", "-o", "arrays")
    assert files_in("arrays") == [f"{name}.npy" for name in ("b", "c", "d", "deep/a", "e", "f")]
    for path in Path("arrays").rglob("*.npy"):
        assert np.array_equal(np.load(path).squeeze(), image), path


def test_a_folder_of_raw_files(faltung):
    IMAGES[0].tofile("in/a.raw")
    faltung.run(
        "convert", "in", "--raw-shape", "20,30", "--raw-dtype", "int16", "--format", ".tif", "-o", "out"
    )
    assert np.array_equal(tifffile.imread("out/a.tif"), IMAGES[0])


def test_a_bad_file_is_named_and_stops_no_other(faltung):
    save(5)
    os.truncate("in/1.npy", 200)
    np.save("in/3.npy", np.float32(1))
    status, lines = outcome(faltung, "convolve", "in", KERNEL, "-o", "out")
    assert (status, lines[-1]) == (2, "faltung: in: 2 of 5 files failed")
    assert sorted(line.split(": ")[1] for line in lines[:-1]) == ["in/1.npy", "in/3.npy"]
    assert files_in("out") == ["0.npy", "2.npy", "4.npy"]


def test_a_failure_to_write_has_status_1(faltung):
    save(2)
    np.save("in/large.npy", IMAGES)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))}
    status, lines = outcome(faltung, "convert", "in", "-o", "out", **limit)
    assert (status, files_in("out")) == (1, ["0.npy", "1.npy"])
    assert "in/large.npy" in lines[0]


def test_in_place_each_file_is_filtered_once_and_the_kernel_is_left_alone(faltung):
    save(3)
    np.save("in/kernel.npy", [1.0, 2, 4])
    faltung.run("convolve", "in", "in/kernel.npy", "-o", "./in/")
    assert np.load("in/kernel.npy").tolist() == [1, 2, 4]
    assert_close(
        np.array([np.load(f"in/{index}.npy") for index in range(3)]), reference(IMAGES[:3], [1, 2, 4])
    )


def test_results_inside_the_input_folder_are_no_inputs(faltung):
    save(1)
    for _ in range(2):
        faltung.run("convert", "in", "-o", "in/results")
    assert files_in("in") == ["0.npy", "results/0.npy"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("convert in -o out --format tif", "in/0.npy and in/0.tif would both become out/0.tif"),
        ("convert in -o .", "would replace the input in/0.npy"),
        ("convert in -o out.tif", "the output must be one too"),
        ("convert in -o in/1.npy", "the output must be one too"),
        ("convert in/deep -o out", "holds no images"),
        ("convert in -o out --format jpg", "--format"),
        ("convert in/0.npy -o out.npy --format tif", "--format"),
        ("convolve in absent.txt -o out", "absent.txt"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(faltung, arguments, cause):
    save(2)
    tifffile.imwrite("in/0.tif", IMAGES[0])
    Path("in/in").mkdir()
    np.save("in/in/0.npy", IMAGES[1])
    assert cause in faltung.refuse(*arguments.split())


def test_a_terminal_sees_the_progress_of_a_folder(faltung):
    np.save("in/0.npy", np.ones((400, 400), "uint8"))
    for index in range(1, 2000):
        os.link("in/0.npy", f"in/{index}.npy")
    np.save("wide.npy", noise((101, 101), "float32"))
    ours, theirs = os.openpty()
    process = faltung.start(
        "convolve", "in", "wide.npy", "--method", "direct", "--threads", 1, "-o", "out", stderr=theirs
    )
    os.close(theirs)
    shown = os.read(ours, 100)
    process.kill()
    process.communicate()
    os.close(ours)
    assert re.search(rb"\d+% done", shown)
