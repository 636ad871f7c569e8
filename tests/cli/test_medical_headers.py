"""What NIfTI, NRRD and MetaImage hold besides voxels and one geometry."""

import gzip
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
from astropy.io import fits

from program import noise
from volumes import assert_opens_as, load_itk, oblique_affine, save_itk, save_nifti

VALUES = noise((4, 5, 6), "int16")
FIELD = noise((4, 5, 6, 3), "f4")
AFFINE = oblique_affine()
ATLAS = nibabel.affines.from_matvec([[2, 0.5, 0], [0, 2, 0], [0, 0, 2]], [-90, -126, -72])
UNUSED_FIELDS = {"data_type", "db_name", "extents", "session_error", "regular", "glmax", "glmin"}
TRANSPOSE = ("--transpose", "2,0,1")


def shifted(affine, first):
    return affine @ nibabel.affines.from_matvec(np.eye(3), first)


def array_of(name):
    return SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(name))


def write_nrrd(values, **fields):
    nrrd.write(
        "in.nrrd", values, {key.replace("__", " "): value for key, value in fields.items()}, index_order="C"
    )


def fields_of(name):
    lines = Path(name).read_bytes().split(b"ElementDataFile")[0].decode().splitlines()
    return dict(line.split(" = ", 1) for line in lines)


def test_both_forms_are_kept(faltung):
    image = nibabel.Nifti1Image(VALUES.T, None)
    image.set_qform(AFFINE, 1)
    image.set_sform(ATLAS, 4)
    nibabel.save(image, "in.nii")
    for command, follow in (
        (("convert",), lambda form: form),
        (("convert", *TRANSPOSE), lambda form: form[:, [1, 2, 0, 3]]),
        (("convolve", "box:3", "--mode", "full"), lambda form: shifted(form, [-1, -1, -1])),
        (("convolve", "[1 1 1 1 1]", "--mode", "valid"), lambda form: shifted(form, [2, 0, 0])),
    ):
        faltung.run(command[0], "in.nii", *command[1:], "-o", "out.nii")
        header = nibabel.load("out.nii").header
        assert (header["qform_code"], header["sform_code"]) == (1, 4)
        np.testing.assert_allclose(header.get_qform(), follow(AFFINE), atol=1e-5)
        np.testing.assert_allclose(header.get_sform(), follow(ATLAS), atol=1e-5)
        np.testing.assert_allclose(load_itk("out.nii")[1], follow(AFFINE), atol=1e-5)


def save_annotated(name, kind=nibabel.Nifti1Image, order="<"):
    image = kind(noise((3, 4, 5, 6), "i2").T, AFFINE, kind.header_class(endianness=order), dtype="i2")
    header = image.header
    header.set_intent("t test", (12,), "contrast")
    header.set_dim_info(freq=1, phase=0, slice=2)
    header.set_xyzt_units("micron", "msec")
    header.set_slope_inter(0.25, -7)
    header["pixdim"][4] = 1500
    fields = {"descrip": "a scan", "aux_file": "colours.lut", "toffset": 250, "cal_min": -3, "cal_max": 80}
    for field, value in (fields | {"slice_code": 3, "slice_end": 3, "slice_duration": 60}).items():
        header[field] = value
    for code, text in ((6, b"a comment"), (4, b"<AFNI_attributes/>"), (0, b"<CaretExtension>labels")):
        header.extensions.append(nibabel.nifti1.Nifti1Extension(code, text))
    nibabel.save(image, name)
    return nibabel.load(name)


@pytest.mark.parametrize(
    ("name", "kind", "order"),
    [
        ("in.nii", nibabel.Nifti1Image, "<"),
        ("in.nii.gz", nibabel.Nifti2Image, ">"),
        ("in.hdr", nibabel.Nifti1Pair, ">"),
    ],
)
def test_a_copy_of_nifti_keeps_every_field(faltung, name, kind, order):
    before = save_annotated(name, kind, order)
    faltung.run("convert", name, "-o", "out.nii.gz")
    after = nibabel.load("out.nii.gz")
    for field in set(before.header) - {"magic"}:
        np.testing.assert_array_equal(after.header[field], before.header[field], field)
    assert after.header.extensions == before.header.extensions
    assert (after.dataobj.slope, after.dataobj.inter) == (0.25, -7)
    np.testing.assert_array_equal(after.dataobj.get_unscaled(), before.dataobj.get_unscaled())


def test_nifti_fields_are_kept_while_they_hold(faltung):
    save_annotated("in.nii")

    def header_after(command, *flags):
        faltung.run(command, "in.nii", *flags, "-o", "out.nii")
        return nibabel.load("out.nii").header

    header = header_after("convolve", "box:3")
    assert (header["descrip"], header["toffset"], header.get_zooms()[3]) == (b"a scan", 250, 1500)
    assert (header["intent_code"], header["cal_max"], header["slice_code"]) == (0, 0, 0)
    assert header.extensions.get_codes() == [6]
    assert header_after("convolve", "box:3", "--axes", "2,3")["slice_code"] == 3
    assert header_after("convolve", "box:3", "--axes", "0", "--mode", "valid")["toffset"] == 1750
    header = header_after("convert", "--transpose", "0,3,1,2")
    assert (header.get_dim_info(), header.get_intent()) == ((0, 2, 1), ("t test", (12,), "contrast"))
    assert (header["cal_max"], header.extensions.get_codes()) == (80, [6, 0])


@pytest.mark.parametrize("extension", ["nrrd", "mha"])
def test_time_keeps_its_step_and_start(faltung, extension):
    save_annotated("in.nii")
    faltung.run("convert", "in.nii", "-o", f"out.{extension}")
    image = SimpleITK.ReadImage(f"out.{extension}")
    assert (image.GetSpacing()[3], image.GetOrigin()[3]) == (1.5, 0.25)
    faltung.run("convert", f"out.{extension}", "-o", "back.nii")
    header = nibabel.load("back.nii").header
    assert (header.get_zooms()[3], header["toffset"], header.get_xyzt_units()) == (1.5, 0.25, ("mm", "sec"))


def test_analyze_gives_the_origin_and_scale_of_spm(faltung):
    image = nibabel.Spm2AnalyzeImage(VALUES.T, None)
    image.header.set_zooms((2, 3, 4))
    image.header["origin"][:3] = (2, 3, 4)
    image.header["scl_slope"] = 2
    nibabel.save(image, "in.hdr")
    faltung.run("convert", "in.hdr", "-o", "out.mha")
    assert_opens_as("out.mha", 2 * np.float32(VALUES), nibabel.load("in.hdr").affine)
    Path("in.mat").write_bytes(b"")
    assert "in.mat is not read" in faltung.start("convert", "in.hdr", "-o", "out.mha").communicate()[1]


@pytest.mark.parametrize("extension", ["nrrd", "mha", "nii.gz"])
@pytest.mark.parametrize(
    ("intent", "shape"),
    [(1006, (1, 4, 5, 6, 3)), (1007, (1, 4, 5, 6, 3)), (1007, (1, 1, 5, 6, 2)), (1006, (2, 4, 5, 6, 3))],
)
def test_a_vector_field_stays_one(faltung, extension, intent, shape):
    affine = AFFINE if shape[1] > 1 else np.diag([2.0, 3, 1, 1])
    image = nibabel.Nifti1Image(noise(shape, "f4").transpose(3, 2, 1, 0, 4), affine)
    image.header.set_intent(intent)
    nibabel.save(image, "in.nii")
    faltung.run("convert", "in.nii", "-o", f"out.{extension}")
    faltung.run("convert", f"out.{extension}", "-o", "back.nii")
    for name in (f"out.{extension}", "back.nii"):
        assert SimpleITK.ReadImage(name).GetNumberOfComponentsPerPixel() == shape[-1]
        for found, expected in zip(load_itk(name), load_itk("in.nii"), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-5, strict=True)
    assert nibabel.load("back.nii").shape == image.shape


def test_components_are_filtered_apart(faltung):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(FIELD, isVector=True), "in.nii")
    np.save("in.npy", FIELD)
    faltung.convolve("in.nii", "box:3", "--memory", "256K", out="out.nii")
    expected = faltung.convolve("in.npy", "box:3", "--axes", "0,1,2")
    np.testing.assert_allclose(array_of("out.nii"), expected, atol=1e-6)


@pytest.mark.parametrize("extension", ["nii", "mha"])
def test_vectors_leave_their_measurement_frame(faltung, extension):
    frame = [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]
    fields = {"space": "RAS", "measurement__frame": frame, "kinds": ["domain"] * 3 + ["3-vector"]}
    fields["space__directions"] = np.vstack([np.eye(3), [np.nan] * 3])
    write_nrrd(np.moveaxis(FIELD, 3, 0), **fields)
    faltung.run("convert", "in.nrrd", "-o", f"out.{extension}")
    np.testing.assert_array_equal(array_of(f"out.{extension}"), FIELD @ frame * [-1, -1, 1])
    assert "turned into LPS" in faltung.refuse(
        "convert", "in.nrrd", "--dtype", "uint8", "-o", f"out.{extension}"
    )


def test_nrrd_fields_are_kept_while_they_hold(faltung):
    write_nrrd(
        noise((4, 5, 6, 2), "i2"),
        space="right-anterior-superior",
        space__directions=np.vstack([[np.nan] * 3, AFFINE[:3, :3].T]),
        space__origin=AFFINE[:3, 3],
        space__units=["cm"] * 3,
        measurement__frame=np.eye(3)[::-1],
        kinds=["list", "space", "space", "space"],
        labels=["b value", "x", "y", "z"],
        centerings=["???", "cell", "cell", "node"],
        thicknesses=[np.nan, np.nan, np.nan, 3],
        content="a scan",
        sample__units="HU",
        max=5,
        modality="DWMRI",
        DWMRI_gradient_0001="0 0.6 0.8",
        Segment0_Extent="0 5 1 4 2 3",
    )
    before = nrrd.read_header("in.nrrd")

    def lost_by(command, *flags):
        faltung.run(command, "in.nrrd", *flags, "--compress", "-o", "out.nrrd")
        after = nrrd.read_header("out.nrrd")
        return {key for key in before if str(after.get(key)) != str(before[key])} - {"type"}, after

    assert lost_by("convert")[0] == set()
    assert b"# This NRRD file was generated by pynrrd" in Path("out.nrrd").read_bytes()
    lost, after = lost_by("convolve", "box:3", "--mode", "full")
    assert lost == {"sizes", "space origin", "thicknesses", "max", "Segment0_Extent"}
    np.testing.assert_allclose(after["space origin"], shifted(AFFINE, [-1, -1, -1])[:3, 3])
    assert "DWMRI_gradient_0001" in lost_by("convolve", "[1 1]", "--axes", "3")[0]
    assert lost_by("convert", "--scale", "0.5")[0] == {"sample units", "max", "Segment0_Extent"}
    after = lost_by("convert", "--transpose", "3,2,0,1")[1]
    assert (after["labels"], after["Segment0_Extent"]) == (["y", "z", "x", "b value"], "1 4 2 3 0 5")
    np.testing.assert_allclose(after["space directions"][:3], AFFINE[:3, [1, 2, 0]].T)


@pytest.mark.parametrize("centering", ["cell", "node", "???"])
def test_the_ends_of_nrrd_axes_place_them(faltung, centering):
    write_nrrd(VALUES, spacings=[2, -3, 4], axis__mins=[10, 20, 30], centerings=[centering] * 3)
    affine = load_itk("in.nrrd")[1]
    faltung.run("convert", "in.nrrd", "-o", "out.nii")
    assert_opens_as("out.nii", VALUES, affine)
    faltung.convolve("in.nrrd", "box:3", "--mode", "full", out="out.nrrd")
    np.testing.assert_allclose(load_itk("out.nrrd")[1], shifted(affine, [-1, -1, -1]))


def test_a_step_that_is_no_length_does_not_become_one(faltung):
    write_nrrd(VALUES[0], spacings=[2, 3], units=["deg", "deg"])
    for name in ("out.nii", "out.mha"):
        faltung.run("convert", "in.nrrd", "-o", name)
        assert SimpleITK.ReadImage(name).GetSpacing() == (1, 1)
    assert nibabel.load("out.nii").header.get_xyzt_units()[0] == "unknown"
    cards = fits.Header({"CDELT1": 2.0, "CDELT2": 3.0, "CUNIT1": "deg", "CUNIT2": "deg"})
    fits.writeto("in.fits", VALUES[0], cards)
    faltung.run("convert", "in.fits", "-o", "out.nrrd")
    header = nrrd.read_header("out.nrrd")
    assert (header["spacings"].tolist(), header["units"]) == ([2, 3], ["deg", "deg"])


def test_gzip_voxels_are_counted_from_the_end(faltung):
    save_nifti("v.nii.gz", VALUES)
    header = (
        "NRRD0004\ntype: short\ndimension: 3\nsizes: 6 5 4\nendian: little\nencoding: gzip\nbyte skip: -1\n"
    )
    Path("v.nhdr").write_text(header + "data file: v.nii.gz\n")
    faltung.run("convert", "v.nhdr", "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), VALUES)
    Path("v.nii.gz").write_bytes(gzip.compress(VALUES.tobytes()[1:]))
    assert "cut short" in faltung.refuse("convert", "v.nhdr", "-o", "out.npy")


def test_metaimage_fields_are_kept_while_they_hold(faltung):
    lasting = {"Modality": "MET_MOD_CT", "Comment": "a = b", "Patient": "x: y", "DistanceUnits": "um"}
    others = {"AnatomicalOrientation": "RAI", "ElementMax": "9", "ElementSpacing": "2 3 4", "dim[1]": "6"}
    others |= {"ElementToIntensityFunctionSlope": "0.5", "ElementToIntensityFunctionOffset": "-7"}
    fields = {"NDims": "3", "DimSize": "6 5 4", "ElementType": "MET_SHORT"} | lasting | others
    text = "".join(f"{name} = {value}\n" for name, value in fields.items())
    Path("in.mha").write_bytes(text.encode() + b"ElementDataFile = LOCAL\n" + VALUES.tobytes())
    faltung.run("convert", "in.mha", "-o", "out.mha")
    assert fields_of("out.mha").items() >= fields.items()
    np.testing.assert_array_equal(array_of("out.mha"), VALUES)
    faltung.run("convert", "in.mha", *TRANSPOSE, "-o", "out.mha")
    assert fields_of("out.mha")["AnatomicalOrientation"] == "AIR"
    assert "dim[1]" not in fields_of("out.mha")
    faltung.convolve("in.mha", "box:3", out="out.mha")
    assert fields_of("out.mha").items() >= lasting.items()
    assert not {"ElementMax", "ElementToIntensityFunctionSlope"} & set(fields_of("out.mha"))
    faltung.run("convert", "in.mha", "-o", "out.nii")
    np.testing.assert_array_equal(array_of("out.nii"), VALUES / 2 - 7)
    assert SimpleITK.ReadImage("out.nii").GetSpacing() == pytest.approx((0.002, 0.003, 0.004))


@pytest.mark.parametrize("extension", ["mhd", "nhdr"])
@pytest.mark.parametrize("stem", [" a", "LIST", "LOCAL", "50%d b", '"a', "=a", "a\nb", "\u00e4 "])
def test_any_name_of_a_detached_header_reads_back(faltung, stem, extension):
    save_itk("in.mha", VALUES, AFFINE)
    name = f"{stem}.{extension}"
    faltung.run("convert", "in.mha", "-o", name)
    assert_opens_as(name, VALUES, AFFINE)
    faltung.run("convert", name, "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), VALUES)


def test_a_copy_of_each_sample_mask_is_the_same_image(faltung, samples):
    names = [
        path for path in (samples.parent / "masks").rglob("*") if path.suffix in (".gz", ".nrrd", ".mha")
    ]
    names = [path for path in names if path.stat().st_size < 100_000]
    for path in [*names, *(samples.parent / "faults").glob("*.nhdr")]:
        name = "out.nii" if path.suffix == ".gz" else f"out{path.suffix}"
        faltung.run("convert", path, "-o", name)
        if path.suffix == ".gz":
            before, after = nibabel.load(path), nibabel.load(name)
            np.testing.assert_array_equal(after.dataobj.get_unscaled(), before.dataobj.get_unscaled())
            for field in set(before.header) - UNUSED_FIELDS:
                np.testing.assert_array_equal(after.header[field], before.header[field], f"{path}: {field}")
        elif path.suffix == ".mha":
            for found, expected in zip(load_itk(name), load_itk(str(path)), strict=True):
                np.testing.assert_array_equal(found, expected)
        else:
            (values, before), (found, after) = nrrd.read(str(path)), nrrd.read(name)
            np.testing.assert_array_equal(found, values)
            for field in set(before) - {"type", "encoding", "byte skip", "data file"}:
                assert str(after[field]) == str(before[field])
