import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile

from program import assert_close, noise, reference


def refusal(faltung):
    return faltung.refuse("convolve", "in.tif", "box:3", "-o", "out.npy")


def overwrite_tags(**values):
    with tifffile.TiffFile("in.tif", mode="r+") as file:
        for name, value in values.items():
            file.pages[0].tags[name].overwrite(value)


@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        ((40, 50), "uint16", {"compression": "lzw", "predictor": True, "byteorder": ">"}),
        ((40, 50), "float32", {"compression": "zlib", "predictor": True, "byteorder": ">", "tile": (16, 32)}),
        ((40, 50), "float64", {"compression": "zstd", "predictor": True, "rowsperstrip": 7}),
        ((40, 50), "int32", {"compression": "lzma", "bigtiff": True}),
        ((40, 50), "uint8", {"compression": "packbits"}),
        ((40, 50), "float16", {"byteorder": ">"}),
        ((40, 51), "bool", {}),
        ((5, 40, 50, 3), "uint8", {"photometric": "rgb", "tile": (16, 16)}),
        ((5, 3, 40, 50), "uint16", {"photometric": "rgb", "planarconfig": "separate", "rowsperstrip": 7}),
        ((40, 50, 6), "int16", {"photometric": "minisblack", "planarconfig": "contig"}),
        ((2, 5, 6, 7), "uint8", {}),
        ((2, 5, 6, 7), "uint16", {"truncate": True}),
        ((5, 6, 7), "uint8", {"metadata": None}),
        ((1, 6, 1, 7), "uint8", {}),
        ((7,), "uint8", {}),
        ((1, 1), "uint8", {}),
        ((2, 5, 3, 6, 7), "uint16", {"imagej": True, "truncate": True, "byteorder": ">"}),
        ((5, 6, 7, 3), "uint8", {"imagej": True, "metadata": {"axes": "TYXS"}}),
        ((2, 5, 6, 7, 8), "uint16", {"ome": True, "metadata": {"axes": "CZTYX"}}),
        ((5, 6, 7, 3), "uint8", {"ome": True, "photometric": "rgb", "metadata": {"axes": "ZYXS"}}),
    ],
)
def test_layouts_go_in_and_out(faltung, shape, dtype, options):
    image = noise(shape, dtype)
    tifffile.imwrite("in.tif", image, **options)
    assert np.array_equal(faltung.copy("in.tif"), image)
    faltung.copy("in.tif", out="out.tif")
    with tifffile.TiffFile("in.tif") as before, tifffile.TiffFile("out.tif") as after:
        assert np.array_equal(after.asarray(), image)
        assert after.series[0].axes == before.series[0].axes.replace("I", "Q")
        assert (after.is_imagej, after.is_ome) == (before.is_imagej, before.is_ome)


def test_a_last_axis_of_length_one_is_the_only_colour(faltung):
    image = noise((6, 7, 1))
    tifffile.imwrite("in.tif", image)
    faltung.convolve("in.tif", "box:3", out="out.tif")
    assert_close(
        tifffile.imread("out.tif"), reference(image, np.ones((3, 3)) / 9, boundary="reflect", axes=(0, 1))
    )


def test_jpeg_is_read_as_rgb(faltung):
    image = np.full((40, 50, 3), (200, 100, 50), "uint8")
    tifffile.imwrite("in.tif", image, compression="jpeg", tile=(32, 32))
    assert np.array_equal(faltung.copy("in.tif"), tifffile.imread("in.tif"))


def test_other_ycbcr_keeps_its_values_and_their_meaning(faltung):
    image = noise((6, 8, 3), "uint8")
    tifffile.imwrite("in.tif", image, photometric="ycbcr", subsampling=(1, 1))
    faltung.run("convert", "in.tif", "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert (file.pages[0].photometric, file.pages[0].subsampling) == (tifffile.PHOTOMETRIC.YCBCR, (1, 1))
        assert np.array_equal(file.asarray(), image)


@pytest.mark.parametrize("side", [9, 3000])
def test_bytes_may_be_filled_from_the_low_bit(faltung, side):
    image = noise((side, side), "uint8")
    # tifffile writes no FillOrder, so the tag before it is renamed.
    tifffile.imwrite("in.tif", image, byteorder="<", rowsperstrip=side, extratags=[(265, "H", 1, 2, True)])
    before, after = (struct.pack("<HHI", tag, 3, 1) for tag in (265, 266))
    Path("in.tif").write_bytes(Path("in.tif").read_bytes().replace(before, after, 1))
    faltung.run("convert", "in.tif", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy").ravel(), np.packbits(np.unpackbits(image), bitorder="little"))


def test_packed_samples_are_unpacked(faltung):
    tifffile.imwrite("in.tif", np.array([[0xAB, 0xC1, 0x23, 0x45, 0x60]] * 2, "uint8"), metadata=None)
    overwrite_tags(ImageWidth=3, BitsPerSample=12)
    assert faltung.copy("in.tif").tolist() == [[0xABC, 0x123, 0x456]] * 2


def test_ome_planes_may_lie_in_any_order(faltung):
    image = noise((2, 8, 9))
    tifffile.imwrite("in.tif", image, ome=True, metadata={"axes": "ZYX"})
    runs = '<TiffData IFD="0" FirstZ="1"/><TiffData IFD="1" FirstZ="0"/>'
    tifffile.tiffcomment(
        "in.tif", tifffile.tiffcomment("in.tif").replace('<TiffData IFD="0" PlaneCount="2"/>', runs)
    )
    assert np.array_equal(faltung.copy("in.tif"), image[::-1])


def test_imagej_keeps_its_pixel_size(faltung):
    calibration = {"unit": "um", "spacing": 0.2, "finterval": 1.5}
    metadata = {"axes": "TZYX", "max": 9, **calibration}
    tifffile.imwrite(
        "in.tif", noise((2, 5, 8, 9)), imagej=True, resolution=((40, 13), (10, 3)), metadata=metadata
    )
    faltung.convolve("in.tif", "box:3", "--mode", "valid", out="out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.imagej_metadata.items() >= (calibration | {"slices": 3, "xorigin": -1}).items()
        assert "max" not in file.imagej_metadata
        assert [file.pages[0].tags[name].value for name in ("XResolution", "YResolution")] == [
            (40, 13),
            (10, 3),
        ]
        assert file.series[0].dataoffset is not None, "ImageJ needs the pixels in one run"


def test_ome_keeps_its_pixel_size_and_channels(faltung):
    names = ['DAPI <"&">', "α-tubulin"]
    size = {"PhysicalSizeX": 0.108, "PhysicalSizeXUnit": "µm", "PhysicalSizeZ": 0.3}
    tifffile.imwrite("in.ome.tif", noise((2, 5, 8, 9)), metadata={"axes": "CZYX", **size})
    xml = tifffile.tiffcomment("in.ome.tif").replace(
        '"Channel:0:0"', '"Channel:0:0" Name="DAPI &lt;&quot;&amp;&quot;>"'
    )
    tifffile.tiffcomment(
        "in.ome.tif", xml.replace('"Channel:0:1"', '"Channel:0:1" Name="α-tubulin"').encode()
    )
    faltung.convolve("in.ome.tif", "box:3", out="out.tif")
    pixels = tifffile.xml2dict(tifffile.tiffcomment("out.tif"))["OME"]["Image"]["Pixels"]
    assert pixels.items() >= size.items()
    assert [channel["Name"] for channel in pixels["Channel"]] == names


def test_the_name_can_ask_for_ome(faltung):
    np.save("in.npy", noise((5, 8, 9)))
    faltung.copy("in.npy", out="out.OME.tiff")
    with tifffile.TiffFile("out.OME.tiff") as file:
        assert (file.is_ome, file.series[0].axes) == (True, "ZYX")
        assert np.array_equal(file.asarray(), noise((5, 8, 9)))


def test_geotiff_stays_in_place(faltung):
    keys = (1, 1, 0, 1, 3072, 0, 1, 32633)
    tags = [
        (33550, "d", 3, (30, 30, 0)),
        (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)),
        (34735, "H", 8, keys),
        (34737, "s", 0, "UTM|"),
    ]
    tifffile.imwrite("in.tif", noise((8, 9)), extratags=tags)
    faltung.convolve("in.tif", "[1 1 1 1 1; 1 1 1 1 1; 1 1 1 1 1]", "--mode", "full", out="out.tif")
    with tifffile.TiffFile("out.tif") as file:
        values = [file.pages[0].tags[tag[0]].value for tag in tags]
    assert values == [(30, 30, 0), (2, 1, 0, 5e5, 4e6, 0), keys, "UTM|"]


@pytest.mark.parametrize(
    "options",
    [
        {"metadata": None},
        {"compression": "zlib"},
        {"imagej": True},
        {"imagej": True, "truncate": True},
        {"ome": True},
        {"tile": (16, 16)},
    ],
)
@pytest.mark.parametrize("kept", [0.3, 0.9, 0.97])
def test_a_cut_stack_is_an_error(faltung, options, kept):
    tifffile.imwrite("in.tif", noise((5, 30, 30)), **options)
    whole = Path("in.tif").read_bytes()
    Path("in.tif").write_bytes(whole[: int(kept * len(whole))])
    assert "cut short" in refusal(faltung)


@pytest.mark.parametrize("compression", ["zlib", "lzw", "zstd", "packbits", "jpeg"])
def test_a_strip_that_ends_early_is_an_error(faltung, compression):
    tifffile.imwrite("in.tif", noise((64, 64), "uint8"), compression=compression)
    overwrite_tags(StripByteCounts=1500)
    assert "damaged" in refusal(faltung)


@pytest.mark.parametrize(
    "options", [{}, {"compression": "zlib"}, {"compression": "zstd"}, {"tile": (16, 16)}]
)
@pytest.mark.parametrize("side", [31, 10**6])
def test_a_header_that_claims_too_much_is_refused(faltung, options, side):
    tifffile.imwrite("in.tif", noise((16, 16)), metadata=None, **options)
    overwrite_tags(ImageWidth=side, ImageLength=side, **({} if "tile" in options else {"RowsPerStrip": side}))
    assert "in.tif: the " in refusal(faltung)


def test_an_unknown_compression_is_named(faltung):
    tifffile.imwrite("in.tif", noise((16, 16)))
    overwrite_tags(Compression=12345)
    assert "compression 12345 is not supported" in refusal(faltung)
