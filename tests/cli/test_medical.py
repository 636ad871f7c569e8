"""NIfTI, NRRD and MetaImage, against nibabel, pynrrd and SimpleITK."""

import bz2
import gzip
import struct
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
import tifffile

from program import noise
from volumes import assert_opens_as, load_itk, oblique_affine, save_itk, save_nifti

VALUES = noise((4, 5, 6), "int16")
AFFINE = oblique_affine()
OUTPUTS = ["nii", "nii.gz", "nrrd", "nhdr", "mha", "mhd"]
OUTPUTS += [f"{extension} --compress" for extension in OUTPUTS[2:]]
NHDR = "NRRD0004\ntype: short\ndimension: 3\nsizes: 6 5 4\nendian: little\nencoding: raw\ndata file: v.raw\n"
MHD = "NDims = 3\nDimSize = 6 5 4\nElementType = MET_SHORT\nElementDataFile = v.raw\n"


def read(faltung, name):
    faltung.run("convert", name, "-o", "read.npy")
    return np.load("read.npy")


def patch(name, offset, layout, *values):
    contents = bytearray(Path(name).read_bytes())
    struct.pack_into(layout, contents, offset, *values)
    Path(name).write_bytes(contents)


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("source", ["nii.gz", "nrrd", "mhd"])
def test_geometry_carries_between_formats(faltung, source, output):
    save_itk(f"in.{source}", VALUES, AFFINE, compress=True)
    name, *flags = f"out.{output}".split()
    faltung.run("convert", f"in.{source}", "-o", name, *flags)
    assert_opens_as(name, VALUES, AFFINE)
    np.testing.assert_array_equal(read(faltung, name), VALUES, strict=True)


@pytest.mark.parametrize("extension", ["nii", "nrrd", "mha"])
def test_every_type_is_written_and_read(faltung, extension):
    for dtype in ("bool", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"):
        values = noise((2, 3, 4), dtype)
        np.save("in.npy", values)
        faltung.run("convert", "in.npy", "-o", f"out.{extension}")
        stored = values.astype({"bool": "u1", "f2": "f4"}.get(dtype, dtype))
        np.testing.assert_array_equal(load_itk(f"out.{extension}")[0], stored, strict=True)
        np.testing.assert_array_equal(read(faltung, f"out.{extension}"), stored, strict=True)


@pytest.mark.parametrize("extension", ["nii", "nrrd", "mha"])
def test_voxels_keep_their_places(faltung, extension):
    save_nifti("in.nii", VALUES, AFFINE)
    out = f"out.{extension}"
    faltung.run("convert", "in.nii", "--transpose", "2,0,1", "-o", out)
    assert_opens_as(out, VALUES.transpose(2, 0, 1), AFFINE[:, [1, 2, 0, 3]])

    np.save("impulse.npy", np.pad([[[1.0]]], [(1, 1), (0, 0), (2, 2)]))
    modes = {
        "same": (VALUES, [0, 0, 0]),
        "full": (np.pad(VALUES, [(1, 1), (0, 0), (2, 2)]), [-2, 0, -1]),
        "valid": (VALUES[1:-1, :, 2:-2], [2, 0, 1]),
    }
    for mode, (values, first) in modes.items():
        faltung.convolve("in.nii", "impulse.npy", "--mode", mode, "--dtype", "int16", out=out)
        assert_opens_as(out, values, AFFINE @ nibabel.affines.from_matvec(np.eye(3), first))


@pytest.mark.parametrize("extension", ["nii.gz", "nrrd"])
def test_a_spectrum_leads_back_to_the_same_grid(faltung, extension):
    save_nifti("in.nii", VALUES.astype(float), AFFINE)
    faltung.run("fft", "in.nii", "--real", "-o", f"spectrum.{extension}")
    np.testing.assert_allclose(load_itk(f"spectrum.{extension}")[0], np.fft.rfftn(VALUES), atol=1e-6)
    faltung.run("fft", f"spectrum.{extension}", "--real", "--inverse", "-o", "back.mha")
    values, affine = load_itk("back.mha")
    np.testing.assert_allclose(values, VALUES, atol=1e-6)
    np.testing.assert_allclose(affine, AFFINE, atol=1e-5)
    assert "MetaImage cannot hold complex128" in faltung.refuse("fft", "in.nii", "-o", "spectrum.mha")


@pytest.mark.parametrize("extension", ["nii", "nrrd", "mha"])
def test_time_and_colour_are_not_filtered(faltung, extension):
    series = SimpleITK.GetImageFromArray(noise((3, 4, 5, 6), "f4"), isVector=False)
    series.SetSpacing([1, 2, 3, 0.5])
    colour = SimpleITK.GetImageFromArray(noise((4, 5, 6, 3), "u1"), isVector=True)
    picture = SimpleITK.GetImageFromArray(noise((5, 6), "f4"))
    picture.SetOrigin([3, 4])
    for image, source, axes in (
        (series, extension, "1,2,3"),
        (colour, "mha", "0,1,2"),
        (picture, extension, "0,1"),
    ):
        SimpleITK.WriteImage(image, f"in.{source}")
        np.save("in.npy", SimpleITK.GetArrayFromImage(image))
        flags = ("--dtype", np.load("in.npy").dtype)
        faltung.convolve(f"in.{source}", "box:3", *flags, out=f"out.{extension}")
        result = SimpleITK.ReadImage(f"out.{extension}")
        expected = faltung.convolve("in.npy", "box:3", "--axes", axes, *flags)
        np.testing.assert_array_equal(SimpleITK.GetArrayFromImage(result), expected)
        assert (result.GetSpacing(), result.GetOrigin()) == (image.GetSpacing(), image.GetOrigin())


def test_a_slice_keeps_its_place_in_space(faltung):
    save_nifti("in.nii", VALUES[0], AFFINE)
    for path in (["out.nii"], ["out.nrrd", "out.nii"], ["out.mha", "out.nii"]):
        for source, name in zip(["in.nii", *path], path, strict=False):
            faltung.run("convert", source, "-o", name)
        np.testing.assert_allclose(
            nibabel.load("out.nii").affine[:, [0, 1, 3]], AFFINE[:, [0, 1, 3]], atol=1e-5
        )


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", ["in.nii", "in.nii.gz", "in.hdr", "in.hdr.gz"])
@pytest.mark.parametrize("version", "12")
def test_nifti_versions_byte_orders_and_pairs(faltung, version, name, order):
    kind = getattr(nibabel, f"Nifti{version}{'Pair' if 'hdr' in name else 'Image'}")
    image = kind(VALUES.T, AFFINE, kind.header_class(endianness=order), dtype="i2")
    image.header.set_slope_inter(0.25, -7)
    nibabel.save(image, name)
    faltung.run("convert", name, "-o", "out.nrrd")
    assert_opens_as("out.nrrd", np.float32(VALUES / 4 - 7), AFFINE)


def test_nifti_scales_both_parts_of_a_complex_voxel(faltung):
    image = nibabel.Nifti1Image(np.complex64([[[1 + 2j, -3j]]]).T, AFFINE)
    image.header.set_slope_inter(2, 10)
    nibabel.save(image, "in.nii")
    faltung.run("convert", "in.nii", "-o", "out.npy")
    assert np.load("out.npy").tolist() == [[[12 + 14j, 10 + 4j]]]


def test_analyze_gives_its_spacing(faltung):
    save_nifti("in.hdr", VALUES, np.diag([2, 3, 4, 1]), nibabel.AnalyzeImage)
    faltung.run("convert", "in.hdr", "-o", "out.mha")
    assert_opens_as("out.mha", VALUES, np.diag([-2, -3, 4, 1]))
    assert "name the .hdr file" in faltung.refuse("convert", "in.img", "-o", "out.mha")


def test_the_sform_wins_and_units_count(faltung):
    image = nibabel.Nifti1Image(VALUES.T, None)
    image.set_qform(AFFINE, 1)
    image.header.set_xyzt_units("micron")
    other = np.diag([100, 200, 300, 1])
    for code, affine in ((0, AFFINE), (4, other)):
        image.set_sform(other, code)
        nibabel.save(image, "in.nii")
        faltung.run("convert", "in.nii", "-o", "out.mha")
        np.testing.assert_allclose(load_itk("out.mha")[1][:3] * 1000, affine[:3], atol=1e-5)
        faltung.run("convert", "in.nii", "-o", "out.nii")
        header = nibabel.load("out.nii").header
        assert (header["sform_code"], header.get_xyzt_units()[0]) == (code, "micron")
        np.testing.assert_allclose(header.get_best_affine(), affine, atol=1e-5)


def test_a_long_axis_needs_the_second_version(faltung):
    np.save("in.npy", noise((2, 40000)))
    faltung.run("convert", "in.npy", "-o", "out.nii")
    image = nibabel.load("out.nii")
    assert isinstance(image, nibabel.Nifti2Image)
    np.testing.assert_array_equal(np.asarray(image.dataobj).T, np.load("in.npy"))


def test_a_calibrated_tiff_gives_its_spacing(faltung):
    metadata = {"axes": "ZYX", "spacing": 500, "unit": "um"}
    tifffile.imwrite("in.tif", VALUES, imagej=True, resolution=(1 / 125, 1 / 250), metadata=metadata)
    faltung.run("convert", "in.tif", "-o", "out.nrrd")
    assert SimpleITK.ReadImage("out.nrrd").GetSpacing() == pytest.approx((0.125, 0.25, 0.5))


def test_gzip_members_padding_and_the_named_file(faltung):
    save_nifti("t.nii", VALUES)
    contents = Path("t.nii").read_bytes()
    members = [contents[:2], b"", contents[2:400], contents[400:]]
    Path("t.nii.gz").write_bytes(b"".join(map(gzip.compress, members)) + bytes(9))
    save_nifti("t.nii", ~VALUES)
    np.testing.assert_array_equal(read(faltung, "t.nii.gz"), VALUES)
    np.testing.assert_array_equal(read(faltung, "t.nii"), ~VALUES)


def test_a_compressed_volume_is_read_in_tiles(faltung):
    save_nifti("in.nii.gz", noise((40, 64, 64), "f4"), AFFINE)
    faltung.convolve("in.nii.gz", "[1]", "--method", "direct", "--memory", "256K", out="out.nii.gz")
    assert_opens_as("out.nii.gz", noise((40, 64, 64), "f4"), AFFINE)


@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
@pytest.mark.parametrize("name", ["in.nrrd", "in.nhdr"])
def test_nrrd_encodings(faltung, name, encoding):
    header = {"encoding": encoding, "space": "RAS", "space units": ["cm"] * 3}
    header |= {"space directions": AFFINE[:3, :3].T / 10, "space origin": AFFINE[:3, 3] / 10}
    nrrd.write(name, VALUES.astype(">i2"), header, index_order="C")
    faltung.run("convert", name, "-o", "out.nii")
    assert_opens_as("out.nii", VALUES, AFFINE)


@pytest.mark.parametrize(("name", "text"), [("v.nhdr", NHDR), ("v.mhd", MHD)], ids=["nhdr", "mhd"])
def test_an_output_does_not_replace_the_voxels_of_its_input(faltung, name, text):
    Path(name).write_text(text)
    Path("v.raw").write_bytes(VALUES.tobytes())
    assert "the input's voxels" in faltung.refuse("convolve", name, "gaussian:1", "-o", "v.raw")
    assert Path("v.raw").read_bytes() == VALUES.tobytes()


def test_slicer_layers_and_names_carry_over(faltung):
    header = {
        "space": "LPS",
        "space directions": np.vstack([[np.nan] * 3, np.eye(3)]),
        "Segment0_Name": "a: b",
    }
    nrrd.write("in.seg.nrrd", noise((4, 5, 6, 2), "u1"), header, index_order="C")
    faltung.run("convert", "in.seg.nrrd", "-o", "out.seg.nrrd")
    values, found = nrrd.read("out.seg.nrrd", index_order="C")
    np.testing.assert_array_equal(values, noise((4, 5, 6, 2), "u1"))
    assert (found["Segment0_Name"], found["kinds"]) == ("a: b", ["list", "domain", "domain", "domain"])
    assert "no 2 channels" in faltung.refuse("convert", "in.seg.nrrd", "-o", "out.nii")


RAW = VALUES.tobytes()


@pytest.mark.parametrize(
    ("name", "header", "voxels"),
    [
        ("v.nhdr", "\ufeff" + NHDR.replace("\n", " \r\n\r\n").replace("type: ", "Type :\t"), RAW),
        ("v.nhdr", NHDR.replace("raw\nd", "hex\nd").strip(), RAW.hex("\n", 8).encode()),
        ("v.nhdr", NHDR + "line skip: 2\nbyte skip: 1\n", b"a\nb\nc" + RAW),
        ("v.nhdr", NHDR + "byteskip: -1\n", b"junk" + RAW),
        ("v.nhdr", NHDR.replace("raw\nd", "bz2\nd"), bz2.compress(RAW[:9]) + bz2.compress(RAW[9:])),
        ("v.mhd", "\ufeff" + MHD.replace("\n", "\r\n\r\n").replace(" = ", "=").lower(), RAW),
        (
            "v.mhd",
            "HeaderSize = 4\nElementByteOrderMSB = True\n" + MHD,
            b"junk" + VALUES.byteswap().tobytes(),
        ),
        ("v.mhd", "HeaderSize = -1\r" + MHD.replace("\n", "\r"), b"junk" + RAW),
        ("v.mhd", "BinaryData = False\n" + MHD, " ".join(map(str, VALUES.flat)).encode()),
    ],
    ids=range(9),
)
def test_headers_as_people_write_them(faltung, name, header, voxels):
    Path("folder").mkdir()
    Path("folder", name).write_bytes(header.encode())
    Path("folder/v.raw").write_bytes(voxels)
    np.testing.assert_array_equal(read(faltung, f"folder/{name}"), VALUES)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (NHDR.replace("endian: little\n", ""), "lacks 'endian'"),
        (NHDR.replace("6 5 4", "6 5"), "'sizes' is '6 5'; expected 3 whole numbers"),
        (NHDR.replace("6 5 4", "6 5 3"), "there are 240 bytes of voxels, but 3 x 5 x 6 int16 takes 180"),
        (NHDR.replace("6 5 4", "99999 99999 99999"), "cut short"),
        (
            NHDR.replace("6 5 4", "99999 99999 99999").replace("raw\nd", "gz\nd"),
            "more than 240 bytes can hold",
        ),
        (NHDR + "spacing: 1 1 2\n", "line 8 of the header is 'spacing: 1 1 2'"),
        (NHDR + "spacings: 0,5 0,5 2\n", "expected 3 numbers"),
        (NHDR + "type: float\n", "gives 'type' twice"),
        (NHDR.replace("v.raw", "v%d.raw 1 4 1"), "several files"),
        (MHD.replace("v.raw", "w.raw"), "w.raw: cannot open"),
        (MHD.replace("SHORT", "UCHAR"), "shape or type is wrong"),
        (MHD.replace("6 5 4", "6 5 -4"), "expected 1 or more"),
        ("CompressedData = True\n" + MHD, "compressed data is damaged"),
    ],
    ids=range(13),
)
def test_mistakes_in_headers_are_named(faltung, header, cause):
    name = "v.nhdr" if header.startswith("NRRD") else "v.mhd"
    Path(name).write_text(header)
    Path("v.raw").write_bytes(RAW)
    message = faltung.refuse("convert", name, "-o", "out.npy")
    assert name in message
    assert cause in message


@pytest.mark.parametrize("name", ["in.nii", "in.nii.gz", "in.nrrd", "in.mha"])
def test_cut_and_damaged_files_are_refused(faltung, name):
    save_itk(name, noise((20, 30, 40)), AFFINE, compress=True)
    whole = Path(name).read_bytes()
    spoiled = [whole[:length] for length in (3, 30, 349, len(whole) // 2, -5, -1)]
    if name != "in.nii":
        spoiled += [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (9000, -6, -2)]
    for contents in spoiled:
        Path(name).write_bytes(contents)
        assert name in faltung.refuse("convert", name, "-o", "out.nhdr")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ((42, "3h", 32000, 32000, 32000), "cut short"),
        ((40, "h", 8), "claims 8 axes"),
        ((44, "h", -5), "dim[2] is -5"),
        ((70, "h", 1536), "datatype 1536"),
        ((108, "f", np.nan), "start at byte nan"),
    ],
)
def test_impossible_nifti_headers_are_refused(faltung, change, cause):
    save_nifti("in.nii", VALUES)
    patch("in.nii", *change)
    Path("in.nii.gz").write_bytes(gzip.compress(Path("in.nii").read_bytes()))
    for name in ("in.nii", "in.nii.gz"):
        assert cause in faltung.refuse("convert", name, "-o", "out.npy")


def test_a_detached_header_spares_a_raw_input(faltung):
    Path("v.raw").write_bytes(RAW)
    flags = ("--raw-shape", "4,5,6", "--raw-dtype", "int16")
    faltung.run("convert", "v.raw", *flags, "--dtype", "float32", "-o", "v.mhd")
    assert Path("v.raw").read_bytes() == RAW
    np.testing.assert_array_equal(load_itk("v.mhd")[0], VALUES)
    assert "not written compressed" in faltung.refuse("convert", "v.mhd", "--compress", "-o", "v.nii")


@pytest.mark.parametrize("name", ["v.mhd", "v.nhdr"])
def test_a_detached_header_is_not_written_through_a_link(faltung, name):
    np.save("new.npy", VALUES + 1)
    Path("store").mkdir()
    save_itk(f"store/{name}", VALUES, AFFINE)
    Path(name).symlink_to(f"store/{name}")
    assert f"{name}: is a link" in faltung.refuse("convert", "new.npy", "-o", name)
    np.testing.assert_array_equal(read(faltung, f"store/{name}"), VALUES)
