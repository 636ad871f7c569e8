"""PNG's frames, pixel sizes and other chunks, against imagecodecs and the chunks themselves."""

import struct
import zlib
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile

from program import noise, reference

FRAMES = noise((3, 6, 7, 3), "u1")
RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


def save(name, *chunks):
    parts = [b"\x89PNG\r\n\x1a\n"]
    for kind, data in (*chunks, (b"IEND", b"")):
        parts += [struct.pack(">I", len(data)), kind, data, struct.pack(">I", zlib.crc32(kind + data))]
    Path(name).write_bytes(b"".join(parts))


def chunks_of(name):
    rest, found = Path(name).read_bytes()[8:], []
    while rest:
        end = 8 + struct.unpack_from(">I", rest)[0]
        assert rest[end : end + 4] == struct.pack(">I", zlib.crc32(rest[4:end]))
        found.append((rest[4:8], rest[8:end]))
        rest = rest[end + 4 :]
    return found


def start(height, width, bits=8, colour_type=0):
    return b"IHDR", struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, 0)


def packed(rows):
    return zlib.compress(b"".join(b"\0" + np.uint8(row).tobytes() for row in rows))


def animation(frames, default=None, plays=5):
    """Each frame is pixels and, if need be, left, top, disposal and blending. Each has its own delay."""
    height, width, channels = np.shape(frames[0][0] if default is None else default)
    chunks = [
        start(height, width, 8, {3: 2, 4: 6}[channels]),
        (b"acTL", struct.pack(">II", len(frames), plays)),
    ]
    chunks += [] if default is None else [(b"IDAT", packed(default))]
    sequence = iter(range(99))
    for index, (pixels, *how) in enumerate(frames):
        left, top, disposal, blending = how or (0, 0, 0, 0)
        fields = (len(pixels[0]), len(pixels), left, top, index + 1, 7, disposal, blending)
        chunks.append((b"fcTL", struct.pack(">5I2H2B", next(sequence), *fields)))
        if index == 0 and default is None:
            chunks.append((b"IDAT", packed(pixels)))
        else:
            chunks.append((b"fdAT", struct.pack(">I", next(sequence)) + packed(pixels)))
    return chunks


def timing_of(name):
    chunks = chunks_of(name)
    delays = [struct.unpack_from(">2H", data, 20) for kind, data in chunks if kind == b"fcTL"]
    return struct.unpack(">II", dict(chunks)[b"acTL"]), delays


def read(faltung, name, *flags):
    faltung.run("convert", name, *flags, "-o", "read.npy")
    return np.load("read.npy")


def frames_of(name):
    return imagecodecs.apng_decode(Path(name).read_bytes())


@pytest.mark.parametrize(("dtype", "channels"), [("u1", ()), ("u1", (4,)), ("u2", (3,))])
def test_frames_are_images(faltung, dtype, channels):
    frames = noise((3, 6, 7, *channels), dtype)
    Path("in.png").write_bytes(imagecodecs.apng_encode(frames))
    np.testing.assert_array_equal(read(faltung, "in.png"), frames, strict=True)
    np.testing.assert_array_equal(read(faltung, "in.png", "--image", "2,0"), frames[[2, 0]])


def test_frames_are_drawn_over_each_other(faltung):
    keep, clear, restore = range(3)
    frames = [
        ([[RED, RED, RED]], 0, 0, keep, 0),
        ([[(0, 0, 255, 51), CLEAR]], 1, 0, restore, 1),
        ([[BLUE]], 0, 0, clear, 0),
        ([[(0, 255, 0, 102), CLEAR]], 0, 0, keep, 1),
        ([[(255, 0, 0, 102)]], 0, 0, keep, 1),
        ([[CLEAR]], 2, 0, keep, 0),
    ]
    save("in.png", *animation(frames))
    mixed = (159, 96, 0, 163)
    shown = [
        [RED, RED, RED],
        [RED, (204, 0, 51, 255), RED],
        [BLUE, RED, RED],
        [(0, 255, 0, 102), RED, RED],
        [mixed, RED, RED],
        [mixed, RED, CLEAR],
    ]
    np.testing.assert_array_equal(read(faltung, "in.png")[:, 0], shown)
    np.testing.assert_array_equal(read(faltung, "in.png", "--image", "3")[0], shown[3])


@pytest.mark.parametrize("chosen", [[0, 1, 2], [0], [1], [0, 2]])
def test_an_animation_is_filtered_in_place(faltung, chosen):
    save("a.png", *animation([(FRAMES[0],), (FRAMES[1, 2:, 1:], 1, 2, 0, 0), (FRAMES[2],)]))
    expected, timing = frames_of("a.png"), timing_of("a.png")
    flags = ("--image", ",".join(map(str, chosen))) if len(chosen) < 3 else ()
    faltung.convolve("a.png", "[0 0 1]", "--method", "direct", *flags, out="a.png")
    expected[chosen] = reference(expected[chosen], [0, 0, 1], axes=[2])
    np.testing.assert_array_equal(frames_of("a.png"), expected)
    assert timing_of("a.png") == timing


def test_frames_cannot_differ_in_size(faltung):
    save("a.png", *animation([(frame,) for frame in FRAMES]))
    flags = ("box:3", "--mode", "valid", "-o", "a.png")
    assert "--image all" in faltung.refuse("convolve", "a.png", *flags, "--image", "1")
    faltung.run("convolve", "a.png", *flags)
    assert frames_of("a.png").shape == (3, 4, 5, 3)


def test_a_default_picture_is_no_frame(faltung):
    save("in.png", *animation([([[BLUE]], 1, 0, 0, 1), ([[RED]], 0, 0, 0, 0)], default=[[RED, RED]]))
    shown = np.uint8([[[RED, RED]], [[CLEAR, BLUE]], [[RED, BLUE]]])
    np.testing.assert_array_equal(read(faltung, "in.png"), shown)
    np.testing.assert_array_equal(read(faltung, "in.png", "--image", "default"), shown[0])
    faltung.run("convert", "in.png", "--transpose", "1,0,2", "-o", "out.png")
    np.testing.assert_array_equal(read(faltung, "out.png"), shown.swapaxes(1, 2))
    assert timing_of("out.png") == timing_of("in.png")


def test_a_time_series_becomes_frames(faltung):
    series = SimpleITK.GetImageFromArray(FRAMES[:, None, ..., 0], isVector=False)
    series.SetSpacing([1, 1, 1, 0.25])
    SimpleITK.WriteImage(series, "in.nii")
    faltung.run("convert", "in.nii", "-o", "out.png")
    np.testing.assert_array_equal(frames_of("out.png"), FRAMES[..., 0])
    counts, delays = timing_of("out.png")
    assert (counts, [a / b for a, b in delays]) == ((3, 0), [0.25] * 3)


@pytest.mark.parametrize("extension", ["nii", "nrrd", "mha"])
def test_stacked_frames_stay_a_batch(faltung, extension):
    Path("in.png").write_bytes(imagecodecs.apng_encode(FRAMES[..., 0].copy()))
    faltung.run("convert", "in.png", "-o", f"stack.{extension}")
    blurred = faltung.convolve(f"stack.{extension}", "box:3").squeeze()
    np.testing.assert_allclose(blurred, faltung.convolve("in.png", "box:3"), atol=1e-3)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda chunks: chunks[:-2], "counts 3 frames and holds 2"),
        (lambda chunks: chunks[:-1], "no pixels"),
        (lambda chunks: chunks[:4] + chunks[6:], "out of order"),
        (lambda chunks: [start(5, 7, 8, 2), *chunks[1:]], "passes the picture's edge"),
        (lambda chunks: [*chunks[:-1], (b"fdAT", chunks[-1][1][:-9])], "damaged"),
        (lambda chunks: [*chunks, (b"NEWS", b"")], "chunk 'NEWS'"),
    ],
    ids=range(6),
)
def test_a_broken_animation_is_refused(faltung, spoil, cause):
    save("in.png", *spoil(animation([(frame,) for frame in FRAMES])))
    for output in ("in.png", "out.npy"):
        assert cause in faltung.refuse("convert", "in.png", "-o", output)


@pytest.mark.parametrize(
    ("bits", "colour_type", "colours"),
    [
        (4, 3, [(b"PLTE", b"aaabbbaaaccc"), (b"tRNS", b"\0")]),
        (8, 3, [(b"PLTE", b"aaabbbaaaccc")]),
        (2, 0, []),
        (8, 0, [(b"tRNS", b"\0\2")]),
    ],
)
def test_a_copy_keeps_indices_palette_and_depth(faltung, bits, colour_type, colours):
    def save_labels(name, labels):
        digits = np.unpackbits(labels[..., None], axis=-1)[..., -bits:].reshape(len(labels), -1)
        save(
            name,
            start(*labels.shape, bits, colour_type),
            *colours,
            (b"IDAT", packed(np.packbits(digits, axis=1))),
        )

    labels = noise((5, 7), "u1") % 4
    save_labels("in.png", labels)
    faltung.run("convert", "in.png", "-o", "out.png")
    assert chunks_of("out.png") == chunks_of("in.png")
    save_labels("turned.png", labels.T)
    order = "1,0,2" if colours else "1,0"
    faltung.run("convert", "in.png", "--transpose", order, "-o", "out.png")
    assert chunks_of("out.png")[:-2] == chunks_of("turned.png")[:-2]
    np.testing.assert_array_equal(imagecodecs.imread("out.png"), imagecodecs.imread("turned.png"))
    if colour_type == 3:
        np.save("turned.npy", labels.T)
        found, expected = (faltung.run("compare", name, "turned.npy") for name in ("out.png", "turned.npy"))
        assert found.splitlines()[1:] == expected.splitlines()[1:]


def test_chunks_are_kept_while_they_hold(faltung):
    lasting = [
        (b"gAMA", struct.pack(">I", 45455)),
        (b"iCCP", b"name\0\0" + zlib.compress(b"profile")),
        (b"cICP", b"\1\x0d\0\1"),
        (b"eXIf", b"MM\0*\0\0\0\x08\0\0"),
        (b"prIv", b"safe"),
    ]
    stale = [(b"sBIT", b"\5\5\5"), (b"prIV", b"unsafe"), (b"tIME", bytes(7))]
    palette = [(b"PLTE", b"abcdef"), (b"bKGD", b"\1"), (b"hIST", bytes(4))]
    text = (b"tEXt", b"Title\0last")
    save("in.png", start(2, 2, 8, 3), *lasting, *stale, *palette, (b"IDAT", packed([[0, 1], [1, 0]])), text)
    faltung.convolve("in.png", "box:3", out="out.png")
    found = chunks_of("out.png")
    assert found[:-3] == [start(2, 2, 8, 2), *lasting, (b"bKGD", b"\0d\0e\0f")]
    assert found[-2] == text
    faltung.run("convert", "in.png", "--transpose", "1,0,2", "-o", "out.png")
    assert b"eXIf" not in dict(chunks_of("out.png"))


def test_the_print_size_and_corner_follow_the_pixels(faltung):
    size, corner = struct.pack(">IIB", 11811, 5905, 1), struct.pack(">iiB", 10, -20, 0)
    save("in.png", start(6, 7), (b"pHYs", size), (b"oFFs", corner), (b"IDAT", packed(FRAMES[0, ..., 0])))
    faltung.convolve("in.png", "[1 1 1 1 1]/5", "--mode", "full", out="out.png")
    found = dict(chunks_of("out.png"))
    assert (found[b"pHYs"], found[b"oFFs"]) == (size, struct.pack(">iiB", 8, -20, 0))
    faltung.run("convert", "in.png", "--transpose", "1,0", "-o", "out.png")
    found = dict(chunks_of("out.png"))
    assert (found[b"pHYs"], found[b"oFFs"]) == (
        struct.pack(">IIB", 5905, 11811, 1),
        struct.pack(">iiB", -20, 10, 0),
    )
    assert b"sCAL" not in found


def test_a_print_size_is_no_anatomy(faltung):
    for name, dots in (("a.png", 2835), ("b.png", 11811)):
        size = (b"pHYs", struct.pack(">IIB", dots, dots, 1))
        save(name, start(2, 3), size, (b"IDAT", packed([[0, 1, 1], [0, 0, dots % 2]])))
    assert "--spacing" in faltung.run("compare", "a.png", "b.png", "--distances", "--spacing", "2", "--json")
    faltung.run("convert", "a.png", "-o", "out.nii")
    assert nibabel.load("out.nii").header.get_zooms() == (1, 1)


def test_a_true_pixel_size_passes_through_png(faltung):
    picture = SimpleITK.GetImageFromArray(FRAMES[0, ..., 0])
    picture.SetSpacing([0.3, 0.7])
    SimpleITK.WriteImage(picture, "in.mha")
    faltung.run("convert", "in.mha", "-o", "out.png")
    assert dict(chunks_of("out.png"))[b"pHYs"] == struct.pack(">IIB", 3333, 1429, 1)
    faltung.run("convert", "out.png", "-o", "back.mha")
    assert SimpleITK.ReadImage("back.mha").GetSpacing() == pytest.approx((0.3, 0.7), rel=1e-12)


def test_premultiplied_colours_are_divided_by_alpha(faltung):
    pixels = np.uint8([[[51, 20, 0, 51], [9, 8, 7, 255], [0, 0, 0, 0]]])
    tifffile.imwrite("in.tif", pixels, photometric="rgb", extrasamples=["assocalpha"])
    faltung.run("convert", "in.tif", "-o", "out.png")
    assert imagecodecs.imread("out.png").tolist() == [[[255, 100, 0, 51], [9, 8, 7, 255], [0, 0, 0, 0]]]
