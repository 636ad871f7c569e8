"""What passes from one TIFF file to the next while it holds."""

import struct

import numpy as np
import pytest
import tifffile

from program import assert_close, noise, reference
from tiff_files import GREY, MEAN, all_series, imagej_of, ome_of, rename_tag, run_with_note, tags_of

STACK = noise((5, 8, 9))
RAMP = np.outer([257, 128, 0], np.arange(256)).astype("uint16")


def test_each_sample_file_is_its_own_copy(faltung, samples):
    for path in sorted(samples.glob("*.tif")):
        faltung.run("convert", path, "-o", "out.tif")
        for found, expected in zip(all_series("out.tif"), all_series(path), strict=True):
            np.testing.assert_array_equal(found, expected, strict=True)
        before, after = tags_of(path), tags_of("out.tif")
        for code in before.keys() - {258, 259, 266, 270, 273, 278, 279, 317, 322, 323, 324, 325, 339}:
            np.testing.assert_equal(after[code], before[code], f"{path.name}: tag {code}")
        if imagej_of(path):
            expected = imagej_of(path) | {"ImageJ": "1.11a"}
            np.testing.assert_equal({key: imagej_of("out.tif")[key] for key in expected}, expected)


@pytest.mark.parametrize("byteorder", "<>")
def test_imagej_s_extras_are_kept_while_they_hold(faltung, byteorder):
    extras = {
        "Info": "Objective = 63× oil",
        "Labels": [f"z{z} c{c}" for z in range(5) for c in range(2)],
        "LUTs": list(noise((2, 3, 256), "uint8")),
        "Ranges": (0.0, 9.0, 1.0, 7.0),
        "ROI": b"Iout" + bytes(60),
        "Overlays": [b"Iout" + bytes(60)] * 2,
    }
    metadata = {"axes": "ZCYX", "mode": "composite", **extras}
    tifffile.imwrite("in.tif", noise((5, 2, 8, 9)), imagej=True, byteorder=byteorder, metadata=metadata)

    def kept(*arguments):
        faltung.run(*arguments, "-o", "out.tif")
        found = imagej_of("out.tif")
        assert found["mode"] == "composite"
        return {key: found[key] for key in extras if key in found}

    np.testing.assert_equal(kept("convert", "in.tif"), extras)
    expected = {key: value for key, value in extras.items() if key != "Ranges"}
    np.testing.assert_equal(kept("convolve", "in.tif", "box:3"), expected)
    expected = {"Info": extras["Info"], "Labels": extras["Labels"][2:-2], "LUTs": extras["LUTs"]}
    np.testing.assert_equal(kept("convolve", "in.tif", "box:3", "--mode", "valid"), expected)
    assert kept("convolve", "in.tif", "box:3", "--mode", "full")["Labels"] == ["", "", *extras["Labels"]]


def save_ome(name):
    planes = {
        "PositionX": [1.0] * 5,
        "PositionXUnit": ["mm"] * 5,
        "PositionZ": [10.0 + 2 * z for z in range(5)],
    }
    planes |= {"PositionZUnit": ["µm"] * 5, "DeltaT": [0.5 * z for z in range(5)]}
    metadata = {
        "axes": "ZYX",
        "PhysicalSizeX": 250,
        "PhysicalSizeZ": 2,
        "SignificantBits": 12,
        "Plane": planes,
    }
    metadata |= {"AcquisitionDate": "2020-01-02T03:04:05", "MapAnnotation": {"line": 'a <"&">\nb'}}
    tifffile.imwrite(name, STACK, ome=True, metadata=metadata)
    xml = tifffile.tiffcomment(name).replace("<Image ", '<Instrument ID="Instrument:0"/><Image ')
    xml = xml.replace("</Pixels>", '</Pixels><ROIRef ID="ROI:0"/>').replace(
        "</OME>", '<ROI ID="ROI:0"/></OME>'
    )
    tifffile.tiffcomment(name, xml.encode())


@pytest.mark.parametrize("out", ["out.tif", "out.ome.tif"])
def test_a_copy_has_the_whole_ome_xml(faltung, out):
    save_ome("in.ome.tif")
    faltung.run("convert", "in.ome.tif", "-o", out)
    assert ome_of(out) == ome_of("in.ome.tif")


def test_ome_s_planes_follow_the_grid(faltung):
    save_ome("in.ome.tif")
    faltung.convolve("in.ome.tif", "box:3", "--mode", "valid", out="out.ome.tif")
    before, after = ome_of("in.ome.tif"), ome_of("out.ome.tif")
    pixels = after["Image"]["Pixels"]
    assert [
        [plane[key] for key in ("TheZ", "PositionZ", "PositionX", "DeltaT")] for plane in pixels["Plane"]
    ] == [[z, 12 + 2 * z, 1.25, 0.5 + 0.5 * z] for z in range(3)]
    assert (pixels["Type"], "SignificantBits" in pixels) == ("float", False)
    assert (before.keys() - after.keys(), "ROIRef" in after["Image"]) == ({"ROI"}, False)
    assert after["StructuredAnnotations"] == before["StructuredAnnotations"]


def test_ome_xml_survives_a_type_that_ome_lacks(faltung):
    save_ome("in.ome.tif")
    faltung.run("convert", "in.ome.tif", "--dtype", "int64", "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert tifffile.xml2dict(file.shaped_metadata[0]["source_ome_xml"])["OME"] == ome_of("in.ome.tif")
        assert np.array_equal(file.asarray(), STACK)


@pytest.mark.parametrize("options", [{"metadata": None}, {"byteorder": ">", "bigtiff": True}])
def test_a_picture_s_tags_are_kept(faltung, options):
    tags = [(315, "s", 0, "Ada"), (33432, "s", 0, "CC0"), (700, "B", 4, b"<x/>"), (274, "H", 1, 6)]
    tags += [(65000, "i", 2, (-1, 2)), (281, "H", 3, (200,) * 3)]
    options = options | {
        "description": "Dawn",
        "datetime": "2020:01:02 03:04:05",
        "iccprofile": bytes(range(200)),
    }
    tifffile.imwrite("in.tif", noise((8, 9, 3), "uint8"), extratags=tags, **options)
    faltung.convolve("in.tif", "box:3", out="out.tif")
    before, after = tags_of("in.tif"), tags_of("out.tif")
    assert all(after[code] == before[code] for code in (274, 306, 315, 700, 33432, 34675, 65000))
    assert (tifffile.tiffcomment("out.tif"), 281 in after) == ("Dawn", False)
    faltung.run("convert", "in.tif", "-o", "out.ome.tif")
    assert ome_of("out.ome.tif")["Image"]["Description"] == "Dawn"


def test_exif_moves_with_its_page(faltung):
    tifffile.imwrite("in.tif", STACK[0], byteorder="<", extratags=[(34666, "I", 1, 0)])
    with tifffile.TiffFile("in.tif", mode="r+") as file:
        file.pages[0].tags[34666].overwrite(file.filehandle.size)
        file.filehandle.seek(0, 2)
        file.filehandle.write(struct.pack("<HHHIII", 1, 34855, 3, 1, 400, 0))
    rename_tag("in.tif", 34666, 34665)
    faltung.convolve("in.tif", "box:3", out="out.tif")
    assert tags_of("out.tif")[34665] == {"ISOSpeedRatings": 400}


def test_each_page_keeps_its_own_description(faltung):
    with tifffile.TiffWriter("in.tif") as file:
        for index, page in enumerate(STACK):
            file.write(page, description=f"frame {index}", metadata=None)
    faltung.convolve("in.tif", "box:3", "--mode", "valid", out="out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert [page.description for page in file.pages] == ["frame 1", "frame 2", "frame 3"]


def test_a_palette_of_unrelated_colours_is_copied_but_not_filtered(faltung):
    indices, colours = noise((8, 9), "uint8"), noise((3, 256))
    tifffile.imwrite("in.tif", indices, colormap=colours)
    faltung.run("convert", "in.tif", "-o", "out.tif")
    assert tags_of("out.tif")[262] == tifffile.PHOTOMETRIC.PALETTE
    assert np.array_equal(tags_of("out.tif")[320], colours)
    assert "palette" in faltung.refuse("convolve", "in.tif", "box:3", "-o", "new.tif")


@pytest.mark.parametrize("options", [{"colormap": RAMP}, {"colormap": noise((3, 256)), "imagej": True}])
def test_a_table_of_display_colours_leaves_levels(faltung, options):
    levels = noise((8, 9), "uint8")
    tifffile.imwrite("in.tif", levels, **options)
    faltung.convolve("in.tif", "box:3", out="out.tif")
    assert_close(tifffile.imread("out.tif"), reference(levels, MEAN, boundary="reflect"))
    assert tags_of("out.tif")[262] == tifffile.PHOTOMETRIC.MINISBLACK
    assert np.array_equal(tags_of("out.tif")[320], options["colormap"])


@pytest.mark.parametrize(("shape", "model"), [((8, 9), "miniswhite"), ((8, 9, 4), "separated")])
def test_the_colour_model_is_kept(faltung, shape, model):
    tifffile.imwrite("in.tif", noise(shape, "uint8"), photometric=model)
    faltung.convolve("in.tif", "box:3", "--dtype", "uint8", out="out.tif")
    assert tags_of("out.tif")[262].name == model.upper()


@pytest.mark.parametrize(
    ("options", "lost"),
    [
        ({"photometric": "miniswhite"}, "white as zero"),
        ({"colormap": noise((3, 256))}, "palette"),
        ({"extratags": [(274, "H", 1, 3)]}, "orientation"),
    ],
)
def test_a_note_names_what_another_format_cannot_show(faltung, options, lost):
    image = noise((8, 9), "uint8")
    tifffile.imwrite("in.tif", image, **options)
    assert lost in run_with_note(faltung, "convert", "in.tif", "-o", "out.png")
    faltung.run("convert", "in.tif", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), image)


def test_lab_is_not_filtered(faltung):
    tifffile.imwrite("in.tif", noise((8, 9, 3), "uint8"), photometric="cielab")
    assert "L*a*b*" in faltung.refuse("convolve", "in.tif", "box:3", "-o", "out.tif")


@pytest.mark.parametrize("extra", ["unassalpha", "assocalpha", "unspecified"])
def test_only_alpha_stays_opaque_under_an_edge_filter(faltung, extra):
    image = noise((8, 9, 4), "uint8")
    image[..., 3] = 255
    tifffile.imwrite("in.tif", image, photometric="rgb", extrasamples=[extra])
    faltung.convolve("in.tif", "[1 0 -1; 2 0 -2; 1 0 -1]", out="out.tif")
    assert tags_of("out.tif")[338] == tags_of("in.tif")[338]
    assert tifffile.imread("out.tif")[4, 4, 3] == (0 if extra == "unspecified" else 255)


def test_bands_that_are_called_channels_stay_on_one_page(faltung):
    image = noise((5, 8, 9))
    tifffile.imwrite("in.tif", image, planarconfig="separate", metadata={"axes": "CYX"}, **GREY)
    faltung.run("convert", "in.tif", "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert (len(file.pages), file.series[0].axes) == (1, "CYX")
        assert np.array_equal(file.asarray(), image)
