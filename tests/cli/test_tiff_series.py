"""TIFF files of several images, with their thumbnails, pyramids and masks."""

import resource

import numpy as np
import pytest
import tifffile

from program import assert_close, noise, reference
from tiff_files import GREY, MEAN, all_series, images_in, ome_of, run_with_note, tags_of

STACKS = noise((3, 5, 8, 9))
BOX = "[1 1 1; 1 1 1; 1 1 1]/9"


def save(name, images, writer=None, **options):
    with tifffile.TiffWriter(name, **(writer or {})) as file:
        for image in images:
            file.write(image, **GREY, **options)


@pytest.mark.parametrize("name", ["in.tif", "in.ome.tif"])
def test_every_series_is_filtered_also_in_place(faltung, name):
    save(name, STACKS, metadata={"axes": "ZYX"})
    assert_close(faltung.convolve(name, BOX), reference(STACKS, MEAN))
    faltung.convolve(name, BOX, out=name)
    assert_close(np.array(all_series(name)), reference(STACKS, MEAN))


@pytest.mark.parametrize("name", ["in.tif", "in.ome.tif"])
@pytest.mark.parametrize(
    ("writer", "options"),
    [
        ({}, {}),
        ({"byteorder": ">"}, {"compression": "zlib", "predictor": True}),
        ({"bigtiff": True}, {"compression": "lzw", "tile": (16, 16)}),
    ],
)
def test_series_that_are_not_chosen_are_copied(faltung, name, writer, options):
    save(name, STACKS, writer, metadata={"axes": "ZYX"}, **options)
    faltung.convolve(name, "box:3", "--image", 1, "--mode", "valid", out=name)
    first, second, third = all_series(name)
    assert_close(second, reference(STACKS[1], np.ones((3, 3, 3)) / 27, mode="valid"))
    assert np.array_equal([first, third], STACKS[::2])
    assert first.dtype == np.uint16


def test_a_series_of_one_directory_is_copied_whole(faltung):
    with tifffile.TiffWriter("in.tif") as file:
        file.write(STACKS[0, 0])
        file.write(STACKS[1], truncate=True)
    faltung.convolve("in.tif", BOX, "--image", 0, out="out.tif")
    assert np.array_equal(all_series("out.tif")[1], STACKS[1])


def test_appended_pages_are_a_batch(faltung):
    for page in STACKS[0]:
        tifffile.imwrite("in.tif", page, append=True)
    assert_close(faltung.convolve("in.tif", "box:3"), reference(STACKS[0], MEAN, boundary="reflect"))


def test_pages_of_differing_size_keep_their_order(faltung):
    pages = [STACKS[0, 0], noise((5, 5)), STACKS[0, 1]]
    save("in.tif", pages, metadata=None)
    assert [image["shape"] for image in images_in(faltung, "in.tif")] == [[2, 8, 9], [5, 5]]
    assert "--image" in faltung.refuse("convert", "in.tif", "-o", "out.npy")
    faltung.convolve("in.tif", BOX, out="out.tif")
    for index, page in enumerate(pages):
        assert_close(tifffile.imread("out.tif", key=index), reference(page, MEAN))


def test_pages_that_differed_only_in_type_stay_apart(faltung):
    save("in.tif", [noise((8, 9), "uint8"), noise((8, 9))], metadata=None)
    faltung.convolve("in.tif", BOX, out="out.tif")
    assert [series.shape for series in all_series("out.tif")] == [(8, 9), (8, 9)]


def test_series_become_ome_images_with_their_names_and_entries(faltung):
    with tifffile.TiffWriter("in.tif") as file:
        file.write(STACKS[0], metadata={"name": "left <&>", "lens": 40})
        file.write(STACKS[1, 0, :4], metadata={"name": "right"}, compression="zlib")
    faltung.run("convert", "in.tif", "--image", "left <&>", "-o", "out.ome.tif")
    for found, expected in zip(all_series("out.ome.tif"), all_series("in.tif"), strict=True):
        assert np.array_equal(found, expected)
    ome = ome_of("out.ome.tif")
    assert [image["Name"] for image in ome["Image"]] == ["left <&>", "right"]
    assert ome["StructuredAnnotations"]["MapAnnotation"]["Value"]["M"] == {"K": "lens", "value": 40}


@pytest.mark.parametrize("out", ["out.tif", "out.ome.tif"])
def test_a_run_of_images_from_another_format_reads_back_as_a_batch(faltung, out):
    save("in.tif", STACKS[:, 0], metadata={"axes": "YX"})
    faltung.run("convert", "in.tif", "-o", "run.nrrd")
    faltung.run("convert", "run.nrrd", "-o", out)
    assert_close(faltung.convolve(out, "box:3"), reference(STACKS[:, 0], MEAN, boundary="reflect"))


def save_pyramid(name, kind):
    image = noise((2, 64, 96))
    options = GREY | {"tile": (16, 16), "compression": "zlib"}
    if kind in ("chain", "unmarked"):
        image, options = image[0], options | {"metadata": None}
    with tifffile.TiffWriter(name, ome=kind == "ome") as file:
        file.write(image, subifds=2 if kind in ("ome", "nested") else None, **options)
        for step in (2, 4):
            file.write(image[..., ::step, ::step], subfiletype=int(kind != "unmarked"), **options)
    return image


@pytest.mark.parametrize("kind", ["ome", "nested", "shaped", "chain", "unmarked"])
def test_a_pyramid_is_copied_until_its_image_changes(faltung, kind):
    image = save_pyramid("in.tif", kind)
    assert [entry["default"] for entry in images_in(faltung, "in.tif")] == [True, False, False]
    assert np.array_equal(faltung.copy("in.tif", "--image", 2), image[..., ::4, ::4])
    for flags in ([], ["--image", "all"]):
        faltung.run("convert", "in.tif", "-o", "out.tif", *flags)
        assert [entry["default"] for entry in images_in(faltung, "out.tif")] == [True, False, False]
        with tifffile.TiffFile("out.tif") as file:
            (series,) = file.series
            for level, step in zip(series.levels, (1, 2, 4), strict=True):
                assert np.array_equal(level.asarray(), image[..., ::step, ::step])
    faltung.convolve("in.tif", BOX, out="out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert [len(series.levels) for series in file.series] == [1]
        assert_close(file.asarray(), reference(image, MEAN))


def test_a_filtered_level_is_an_image_of_its_own(faltung):
    image = save_pyramid("in.tif", "ome")
    faltung.convolve("in.tif", BOX, "--image", 1, out="out.tif")
    whole, filtered = all_series("out.tif")
    assert np.array_equal(whole, image)
    assert_close(filtered, reference(image[:, ::2, ::2], MEAN))


@pytest.mark.parametrize("name", ["thumbnail", "Label", "macro image", "overview"])
def test_a_small_ome_picture_of_the_slide_is_no_peer(faltung, name):
    small = noise((4, 4), "uint8")
    with tifffile.TiffWriter("in.ome.tif") as file:
        file.write(STACKS[0, 0])
        file.write(small, metadata={"Name": name})
    faltung.run("convert", "in.ome.tif", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), STACKS[0, 0])
    faltung.convolve("in.ome.tif", BOX, out="out.ome.tif")
    filtered, copied = all_series("out.ome.tif")
    assert_close(filtered, reference(STACKS[0, 0], MEAN))
    assert np.array_equal(copied, small)


def test_a_thumbnail_goes_and_a_label_stays(faltung):
    label = noise((6, 6, 3), "uint8")
    with tifffile.TiffWriter("in.tif") as file:
        file.write(STACKS[0, 0, :4, :4], subfiletype=1, metadata=None)
        file.write(STACKS[0, 0], metadata=None)
        file.write(label, subfiletype=1, metadata=None, description="label 6x6")
    assert np.array_equal(faltung.copy("in.tif"), STACKS[0, 0])
    faltung.run("convert", "in.tif", "-o", "copy.tif")
    assert [series.shape for series in all_series("copy.tif")] == [(4, 4), (8, 9), (6, 6, 3)]
    faltung.convolve("in.tif", BOX, out="out.tif")
    _, kept = all_series("out.tif")
    assert np.array_equal(kept, label)


def test_a_transparency_mask_is_copied_and_forbids_filtering(faltung):
    mask = noise((8, 9), "bool")
    with tifffile.TiffWriter("in.tif") as file:
        file.write(STACKS[0, 0], metadata=None)
        file.write(mask, subfiletype=4, photometric="mask", metadata=None)
    faltung.run("convert", "in.tif", "--dtype", "float32", "-o", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif", key=1), mask)
    assert tags_of("out.tif", 1)[254] == 4
    assert "transparency mask" in faltung.refuse("convolve", "in.tif", BOX, "-o", "new.npy")
    assert "transparency mask" in faltung.refuse("convert", "in.tif", "--transpose", "1,0", "-o", "new.tif")


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((5, 20, 21), GREY),
        ((5, 20, 21), GREY | {"compression": "lzw", "predictor": True, "rowsperstrip": 7, "byteorder": ">"}),
        ((2, 5, 20, 21), GREY | {"tile": (2, 16, 16), "compression": "zlib"}),
        ((5, 20, 21, 3), {"photometric": "rgb", "tile": (16, 16), "metadata": None}),
        ((3, 5, 20, 21), {"photometric": "rgb", "planarconfig": "separate", "rowsperstrip": 8}),
    ],
)
def test_a_page_may_be_a_volume(faltung, shape, options):
    image = noise(shape)
    tifffile.imwrite("in.tif", image, volumetric=True, **options)
    assert np.array_equal(faltung.copy("in.tif"), image)
    faltung.run("convert", "in.tif", "-o", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), image)


@pytest.mark.parametrize(
    ("shape", "axes", "claim", "read"),
    [
        ((4, 8, 9), "TYX", "images=10\nframes=10", "TYX"),
        ((2, 3, 8, 9), "TCYX", "images=30\nchannels=3\nframes=10", "TCYX"),
        ((4, 8, 9), "TYX", "images=30\nchannels=3\nframes=10", "RYX"),
    ],
)
def test_an_acquisition_that_stopped_early_is_read_with_a_note(faltung, shape, axes, claim, read):
    image = noise(shape)
    tifffile.imwrite("in.tif", image, imagej=True, metadata={"axes": axes})
    tifffile.tiffcomment("in.tif", f"ImageJ=1.54\n{claim}\n")
    assert "the file is whole" in run_with_note(faltung, "convert", "in.tif", "-o", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), image)
    assert images_in(faltung, "out.tif")[0]["axes"] == read.replace("R", "T")


@pytest.mark.parametrize(
    ("ome", "held", "claimed"), [(True, 'SizeT="3"', 'SizeT="10"'), (False, "[3,", "[10,")]
)
def test_other_descriptions_may_count_too_many_planes_too(faltung, ome, held, claimed):
    tifffile.imwrite("in.tif", STACKS, ome=ome, metadata={"axes": "TZYX"})
    tifffile.tiffcomment("in.tif", tifffile.tiffcomment("in.tif").replace(held, claimed))
    assert "the file is whole" in run_with_note(faltung, "convert", "in.tif", "-o", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), STACKS)


def test_metamorph_s_planes_follow_one_directory(faltung):
    planes = (33629, "2I", 5, (1, 1) * 5, True)
    tifffile.imwrite("in.tif", STACKS[0], truncate=True, extratags=[planes])
    tifffile.tiffcomment("in.tif", "Exposure: 50 ms")
    assert "microscope's own tags" in run_with_note(faltung, "convert", "in.tif", "-o", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), STACKS[0])


@pytest.mark.parametrize("tag", [33560, 33628, 34362])
def test_a_microscope_s_own_tags_are_not_lost_in_place(faltung, tag):
    tifffile.imwrite("in.tif", STACKS[0])
    tifffile.imwrite("in.tif", STACKS[1, 0], append=True, extratags=[(tag, "I", 2, (0, 0), True)])
    assert "microscope's own tags" in faltung.refuse("convolve", "in.tif", BOX, "--image", 0, "-o", "in.tif")


def test_a_file_of_an_ome_set_gives_its_own_image(faltung):
    def image(name):
        return (
            f'<Image ID="Image:{name}"><Pixels ID="Pixels:{name}" DimensionOrder="XYZCT" Type="uint16" '
            f'SizeX="9" SizeY="8" SizeZ="5" SizeC="1" SizeT="1"><TiffData IFD="0" PlaneCount="5">'
            f'<UUID FileName="{name}.ome.tif">urn:uuid:{name}</UUID></TiffData></Pixels></Image>'
        )

    for name, stack in zip("ab", STACKS, strict=False):
        root = f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{name}">'
        xml = f"{root}{image('a')}{image('b')}</OME>"
        tifffile.imwrite(f"{name}.ome.tif", stack, description=xml, metadata=None)
    assert np.array_equal(faltung.copy("b.ome.tif"), STACKS[1])
    faltung.run("convert", "b.ome.tif", "-o", "b.ome.tif")
    assert np.array_equal(all_series("b.ome.tif")[1], STACKS[1])
    assert ome_of("b.ome.tif")["Image"][0] == ome_of("a.ome.tif")["Image"][0]


def test_a_spectrum_replaces_its_image_among_others(faltung):
    save("in.ome.tif", STACKS[:2], metadata={"axes": "ZYX", "PhysicalSizeX": 2})
    faltung.run("fft", "in.ome.tif", "--image", 0, "-o", "out.ome.tif")
    other, spectrum = sorted(all_series("out.ome.tif"), key=np.iscomplexobj)
    assert np.array_equal(other, STACKS[1])
    assert_close(spectrum, np.fft.fftn(STACKS[0]))


def test_too_little_memory_is_not_damage(faltung):
    # One tile that does not shrink, so that libtiff needs as much again for its stored bytes.
    tifffile.imwrite("in.tif", noise((4096, 4096)), tile=(4096, 4096), compression="packbits")
    outcomes = set()
    for megabytes in range(48, 400, 16):
        limit = (megabytes << 20,) * 2
        process = faltung.start(
            *("convert", "in.tif", "-o", "out.npy", "--threads", 1),
            preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_DATA, limit),
        )
        _, errors = process.communicate()
        if process.returncode == 0:
            break
        assert (process.returncode, "memory" in errors, "damaged" in errors) == (1, True, False), errors
        outcomes.add(errors)
    assert any("decoding" in errors for errors in outcomes)
