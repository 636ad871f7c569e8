"""What each format's own reader finds in a converted file."""

import itertools
import warnings
from pathlib import Path
from xml.etree import ElementTree

import imagecodecs
import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile
from astropy import units
from astropy.io import fits
from astropy.wcs import WCS

from program import noise
from tiff_files import run_with_note

DATA = Path(__file__).resolve().parents[3] / "shared/data"
# Resolution, orientation, colour map, position, GeoTIFF and GDAL.
TIFF_TAGS = [282, 283, 296, 274, 320, 286, 287, 33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113]
STORAGE_CARDS = {"SIMPLE", "XTENSION", "EXTEND", "PCOUNT", "GCOUNT", "CHECKSUM", "DATASUM", "COMMENT", ""}


def in_tiff(path):
    def value_of(tag):
        return tag.value[0] / tag.value[1] if tag.dtype == tifffile.DATATYPE.RATIONAL else tag.value

    def axes_of(series):
        return series.axes.replace("I", "Q")  # Both stand for an axis that the file does not name.

    with tifffile.TiffFile(path) as file:
        imagej = {key: value for key, value in (file.imagej_metadata or {}).items() if key != "ImageJ"}
        return {"ImageJ": imagej} | {
            index: {"values": each.asarray(), "type": each.dtype.name, "axes": axes_of(each)}
            | {code: value_of(each.keyframe.tags[code]) for code in TIFF_TAGS if code in each.keyframe.tags}
            for index, each in enumerate(file.series)
        }


def in_fits(path):
    with warnings.catch_warnings(), fits.open(path) as hdus:
        warnings.simplefilter("ignore")  # Real headers bend the standard.
        return {
            index: {"values": np.array(hdu.data), "history": list(hdu.header.get("HISTORY", []))}
            | {key: value for key, value in hdu.header.items() if key not in {*STORAGE_CARDS, "HISTORY"}}
            for index, hdu in enumerate(hdus)
        }


def in_itk(path):
    image = SimpleITK.ReadImage(path)
    grid = np.array([*image.GetSpacing(), *image.GetOrigin(), *image.GetDirection()])
    found = {key: image.GetMetaData(key) for key in image.GetMetaDataKeys() if key.startswith("Segment")}
    return found | {
        "values": SimpleITK.GetArrayFromImage(image),
        "type": image.GetPixelID(),
        "grid": grid.round(9),
    }


def in_nifti(path):
    image = nibabel.load(path)
    return {
        "values": np.asarray(image.dataobj),
        "type": image.get_data_dtype().name,
        "forms": [image.header.get_qform(coded=True), image.header.get_sform(coded=True)],
        "spacing": [image.header.get_zooms(), image.header.get_xyzt_units()],
        "extensions": [each.get_code() for each in image.header.extensions],
    }


READERS = {
    ".tif": in_tiff,
    ".fits": in_fits,
    ".gz": in_nifti,
    ".nii": in_nifti,
    ".nrrd": in_itk,
    ".mha": in_itk,
    ".png": lambda path: {"values": imagecodecs.imread(path)},
    ".npy": lambda path: {"values": np.load(path)},
}


def assert_holds_all_of(new, old, where):
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, (*where, key)
            assert_holds_all_of(new[key], value, (*where, key))
    elif isinstance(old, np.ndarray):
        assert new.shape == old.shape, where
        assert np.array_equal(new, old, equal_nan=old.dtype.kind == "f"), where
    else:
        np.testing.assert_equal(new, old, err_msg=str(where))


@pytest.mark.parametrize("folder", ["images", "masks"])
def test_a_real_file_converted_to_its_own_format_holds_the_same(faltung, folder):
    if not (DATA / folder).is_dir():
        pytest.skip(f"no sample files in {DATA / folder}")
    process = faltung.start("convert", DATA / folder, "-o", "out")
    notes = process.communicate()[1]
    assert process.returncode == 0, notes
    files = [path for path in (DATA / folder).rglob("*") if path.suffix in READERS]
    assert len(files) > 40
    for path in files:
        read, copy = READERS[path.suffix], "out" / path.relative_to(DATA / folder)
        assert_holds_all_of(read(copy), read(path), (path.name,))
        copy.unlink()


# Micrometres along x, y and z, to the first voxel's centre.
STEPS, STARTS = np.array([250.0, 500, 2000]), np.array([1000.0, 1500, 8000])
VOLUME = noise((5, 6, 7))


def microns(value, unit):
    return units.Quantity(float(value), {"micron": "um", "\u00b5m": "um"}.get(unit, unit)).to_value("um")


def write_imagej(name):
    origins = dict(zip(["xorigin", "yorigin", "zorigin"], -STARTS / STEPS, strict=True))
    metadata = {"axes": "ZYX", "unit": "um", "spacing": STEPS[2], **origins}
    tifffile.imwrite(name, VOLUME, imagej=True, resolution=1 / STEPS[:2], metadata=metadata)


def read_imagej(name):
    with tifffile.TiffFile(name) as file:
        entries, page = file.imagej_metadata, file.pages[0]
        steps = np.array([*(1 / np.array(page.resolution)), entries["spacing"]]) * microns(1, entries["unit"])
        return file.asarray(), steps, -steps * [entries[f"{axis}origin"] for axis in "xyz"]


def write_ome(name):
    planes = {f"Position{axis}": [STARTS[index]] * 5 for index, axis in enumerate("XY")}
    planes["PositionZ"] = list(STARTS[2] + STEPS[2] * np.arange(5))
    planes |= {f"Position{axis}Unit": ["\u00b5m"] * 5 for axis in "XYZ"}
    sizes = {f"PhysicalSize{axis}": step for axis, step in zip("XYZ", STEPS, strict=True)}
    tifffile.imwrite(name, VOLUME, metadata={"axes": "ZYX", "Plane": planes, **sizes})


def read_ome(name):
    def along_axes(element, key):
        return [microns(element.get(key + axis), element.get(f"{key}{axis}Unit", "um")) for axis in "XYZ"]

    with tifffile.TiffFile(name) as file:
        pixels = ElementTree.fromstring(file.ome_metadata).find(".//{*}Pixels")
        return (
            file.asarray(),
            along_axes(pixels, "PhysicalSize"),
            along_axes(pixels.find("{*}Plane"), "Position"),
        )


def write_fits(name):
    wcs = WCS(naxis=3)
    wcs.wcs.crpix, wcs.wcs.crval, wcs.wcs.cdelt, wcs.wcs.cunit = [1] * 3, STARTS, STEPS, ["um"] * 3
    fits.writeto(name, VOLUME, wcs.to_header())


def read_fits(name):
    wcs = WCS(fits.getheader(name))
    first, second = wcs.all_pix2world([[0] * 3, [1] * 3], 0) * [microns(1, unit) for unit in wcs.wcs.cunit]
    return fits.getdata(name), second - first, first


def write_medical(name):
    image = SimpleITK.GetImageFromArray(VOLUME)
    image.SetSpacing(STEPS / 1000)
    image.SetOrigin(STARTS / 1000)
    SimpleITK.WriteImage(image, name)


def read_medical(name):
    image = SimpleITK.ReadImage(name)
    assert image.GetDirection() == pytest.approx(np.eye(3).ravel())
    return SimpleITK.GetArrayFromImage(image), *(1000 * np.array([image.GetSpacing(), image.GetOrigin()]))


FORMATS = {
    "tif": (write_imagej, read_imagej),
    "ome.tif": (write_ome, read_ome),
    "fits": (write_fits, read_fits),
}
FORMATS |= dict.fromkeys(["nii", "nrrd", "mha"], (write_medical, read_medical))


@pytest.mark.parametrize("target", FORMATS)
@pytest.mark.parametrize("source", FORMATS)
def test_calibration_passes_between_any_two_formats(faltung, source, target):
    FORMATS[source][0](f"in.{source}")
    # OME's description stays with its TIFF file, whatever the name.
    read = read_ome if (source, target) == ("ome.tif", "tif") else FORMATS[target][1]
    faltung.run("convert", f"in.{source}", "-o", f"copy.{target}")
    values, *grid = read(f"copy.{target}")
    assert np.array_equal(values, VOLUME)
    np.testing.assert_allclose(grid, [STEPS, STARTS], 1e-6)
    faltung.convolve(f"in.{source}", "box:3", "--mode", "valid", out=f"smaller.{target}")
    np.testing.assert_allclose(read(f"smaller.{target}")[1:], [STEPS, STARTS + STEPS], 1e-6)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_pixel_size_passes_through_png(faltung, extension):
    metadata = {"axes": "YX", "unit": "um"}
    tifffile.imwrite("in.tif", VOLUME[0], imagej=True, resolution=1 / STEPS[:2], metadata=metadata)
    names = ["in.tif", f"a.{extension}", "b.png", f"c.{extension}", "d.mha"]
    for source, target in itertools.pairwise(names):
        faltung.run("convert", source, "-o", target)
    np.testing.assert_allclose(SimpleITK.ReadImage("d.mha").GetSpacing()[:2], STEPS[:2] / 1000, 1e-6)


def test_a_note_says_where_the_place_in_the_patient_is_lost(faltung):
    write_medical("in.nrrd")
    SimpleITK.WriteImage(SimpleITK.ReadImage("in.nrrd")[::-1], "flipped.nii")
    faltung.run("convert", "flipped.nii", "-o", "flipped.tif")
    for source in (["flipped.nii"], ["flipped.tif"], ["in.nrrd", "--transpose", "0,2,1"]):
        assert "orientation in the patient" in run_with_note(faltung, "convert", *source, "-o", "out.fits")


OBLIQUE = np.array([[0.3, 1.6, 0, 10], [0.4, -1.2, 0, -20], [0, 0, -3, 30], [0, 0, 0, 1]])


@pytest.mark.parametrize("name", ["a.tif", "a.ome.tif"])
@pytest.mark.parametrize("shape", [(6, 5), (6, 5, 1), (1, 5, 4), (6, 1, 4), (6, 5, 4), (6, 5, 4, 2)])
def test_the_place_in_the_patient_passes_through_tiff(faltung, shape, name):
    nibabel.Nifti1Image(noise(shape), OBLIQUE).to_filename("in.nii")
    faltung.run("convert", "in.nii", "-o", name)
    faltung.run("convert", name, "-o", "back.nii")
    back = nibabel.load("back.nii")
    assert np.array_equal(np.squeeze(back.dataobj), noise(shape).squeeze())
    np.testing.assert_allclose(back.affine, OBLIQUE, atol=1e-5)


@pytest.mark.parametrize("name", ["a.tif", "a.ome.tif"])
def test_a_tiff_keeps_its_place_in_the_patient_true_or_drops_it(faltung, name):
    nibabel.Nifti1Image(noise((6, 5, 4)), OBLIQUE).to_filename("in.nii")
    faltung.run("convert", "in.nii", "-o", name)

    def header_after(command, *flags):
        faltung.run(command, name, *flags, "-o", "b.tif")
        faltung.run("convert", "b.tif", "-o", "b.nii")
        return nibabel.load("b.nii").header

    moved = header_after("convolve", "box:3", "--mode", "valid").get_sform()
    np.testing.assert_allclose(moved[:, 3], OBLIQUE @ np.ones(4), atol=1e-5)
    turned = header_after("convert", "--transpose", "2,0,1").get_sform()
    np.testing.assert_allclose(turned, OBLIQUE[:, [1, 2, 0, 3]], atol=1e-5)
    assert header_after("fft")["sform_code"] == 0


def test_a_tiff_that_another_program_has_cut_loses_its_place_in_the_patient(faltung):
    nibabel.Nifti1Image(noise((6, 5, 4)), OBLIQUE).to_filename("in.nii")
    faltung.run("convert", "in.nii", "-o", "a.tif")
    description = tifffile.tiffcomment("a.tif")
    tifffile.imwrite(
        "cut.tif",
        tifffile.imread("a.tif")[..., 1:],
        description=description,
        metadata=None,
        photometric="minisblack",
    )
    faltung.run("convert", "cut.tif", "-o", "cut.nii")
    assert nibabel.load("cut.nii").header["sform_code"] == 0


def test_itk_finds_a_medical_spacing_in_a_tiff(faltung):
    write_medical("in.nrrd")
    faltung.run("convert", "in.nrrd", "-o", "out.tif")
    np.testing.assert_allclose(SimpleITK.ReadImage("out.tif").GetSpacing()[:2], STEPS[:2] / 1000, 1e-6)
