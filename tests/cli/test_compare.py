"""`faltung compare`: meanings, geometry, folders and reports."""

import csv
import itertools
import json
import os
import struct
import zlib
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import pytest
import tifffile

from comparing import COUNTS, array_scores, counts, report, scores
from volumes import oblique_affine, save_itk, save_nifti

LABELS = np.random.default_rng(1).integers(0, 4, (2, 4, 5, 6), "u1")
RATIOS = ["dice", "iou", "precision", "recall", "specificity"]
GREY, ORANGE, BLUE, WHITE = (72, 72, 72), (230, 159, 0), (0, 114, 178), (255, 255, 255)


def line(*voxels):
    values = np.zeros((3, 100), "u1")
    values[1, list(voxels)] = 1
    return values


def save_folders(cases):
    for name, pair in cases.items():
        for folder, values in zip("pr", pair, strict=True):
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            save_nifti(f"{folder}/{name}.nii.gz", np.uint8(values))


def test_worked_examples(faltung):
    assert array_scores(faltung, line(0), line(0, 1, 2, 3), "--distances")["1"]["assd"] == pytest.approx(1.2)
    far = array_scores(faltung, line(*range(20)), line(*range(20), 59, 60), "--distances")
    assert far["1"]["hd95"] == pytest.approx(38)
    cube = array_scores(faltung, np.ones((3, 3, 3), "u1"), np.pad([[[1]]], 1), "--distances")
    assert cube["1"]["hd"] == pytest.approx(3**0.5)
    assert counts(array_scores(faltung, np.arange(10) < 3, np.arange(10) < 1)["1"]) == [1, 2, 0, 7]
    ignoring = array_scores(faltung, [1, 1], [1, 255], "--ignore", "255")
    assert {label: counts(score) for label, score in ignoring.items()} == {"1": [1, 0, 0, 0]}


def test_json_has_exactly_its_keys(faltung):
    save_nifti("case.1.nii.gz", LABELS[0])
    save_nifti("r.nii", LABELS[1])
    found = report(
        faltung, "case.1.nii.gz", "r.nii", "--labels", "3,1", "--region", "a=1,2", "--region", "b=3"
    )
    assert list(found) == ["format", "conventions", "cases", "summary", "over_labels"]
    (case,) = found["cases"]
    assert (found["format"], list(case), case["name"]) == (1, ["name", "labels"], "case.1")
    assert list(case["labels"]) == list(found["summary"]) == ["3", "1", "a", "b"]
    p, r = np.isin(LABELS, [1, 2])
    tp, fp, fn, tn = (int(np.sum(a & b)) for a, b in ((p, r), (p, ~r), (~p, r), (~p, ~r)))
    ratios = [
        2 * tp / (2 * tp + fp + fn),
        tp / (tp + fp + fn),
        tp / (tp + fp),
        tp / (tp + fn),
        tn / (tn + fp),
    ]
    assert case["labels"]["a"] == dict(zip(COUNTS + RATIOS, [tp, fp, fn, tn, *ratios], strict=True))
    assert found["summary"]["a"]["dice"] == {"mean": ratios[0], "median": ratios[0], "cases": 1}


def test_labels_are_any_64_bit_numbers(faltung):
    large = np.array([2**64 - 1, 2**63, 7, 0], "u8")
    assert list(array_scores(faltung, large, large, "--ignore", 2**63, "--labels", 2**64 - 1)) == [
        str(2**64 - 1)
    ]
    assert set(array_scores(faltung, [-3.0, 7e4, 2**40], [-3, 0, 0])) == {"-3", "70000", str(2**40)}


def test_all_axis_orders_and_flips_score_alike(faltung):
    save_nifti("p.nii", LABELS[0], oblique_affine())
    save_nifti("r.nii", LABELS[1], oblique_affine())
    expected = scores(faltung, "p.nii", "r.nii", "--distances")
    flips = itertools.cycle([(1, 1, -1), (-1, 1, 1), (-1, -1, -1), (1, -1, 1), (1, 1, 1)])
    for order, extension in zip(itertools.permutations(range(3)), ["nii", "nrrd", "mha"] * 2, strict=True):
        for name in "pr":
            image = nibabel.load(f"{name}.nii").as_reoriented(np.transpose([order, next(flips)]))
            save_itk(f"turned_{name}.{extension}", np.asarray(image.dataobj).T, image.affine)
        for pair in ((f"turned_p.{extension}", "r.nii"), ("p.nii", f"turned_r.{extension}")):
            found = scores(faltung, *pair, "--distances")
            assert found == {label: pytest.approx(score, abs=1e-5) for label, score in expected.items()}


@pytest.mark.parametrize("affine", [oblique_affine(), np.diag([-1.0, -2, 3, 1])])
def test_a_tiff_from_a_medical_file_is_compared_by_position(faltung, affine):
    save_nifti("r.nii", LABELS[1], affine)
    nibabel.load("r.nii").as_reoriented([[0, -1], [1, 1], [2, -1]]).to_filename("flipped.nii")
    expected = scores(faltung, "r.nii", "r.nii")
    for source, reference in itertools.permutations(["r.nii", "flipped.nii"]):
        faltung.run("convert", source, "-o", "p.tif")
        found = scores(faltung, "p.tif", reference)
        assert found == {label: pytest.approx(score) for label, score in expected.items()}


@pytest.mark.parametrize(
    ("place", "change", "difference"),
    [
        ((0, 3), 0.0006, None),
        ((2, 3), 0.029, None),
        ((0, 3), 0.011, "its origin is 0.011 mm away"),
        ((1, 3), -30, "its origin is 30 mm away, by (0, -30, 0) in RAS"),
        ((0, 0), 0.003, "its spacing is 3 x 2 x 1.003 mm, not 3 x 2 x 1"),
        ((1, 0), 0.01, "its axes are turned by 0.573 degrees"),
    ],
)
def test_corners_may_be_a_hundredth_of_a_voxel_apart(faltung, place, change, difference):
    affine = np.diag([1.0, 2, 3, 1])
    save_nifti("r.nii", LABELS[1], affine)
    affine[place] += change
    save_nifti("p.nii", LABELS[0], affine)
    if difference:
        message = faltung.refuse("compare", "p.nii", "r.nii")
        assert "p.nii is not on the grid of r.nii" in message
        assert difference in message
    flags = ["--ignore-geometry"] * bool(difference)
    expected = array_scores(faltung, *LABELS, "--distances", "--spacing", "3,2,1")
    assert scores(faltung, "p.nii", "r.nii", "--distances", *flags) == expected


def test_time_steps_and_later_axes_of_one_do_not_count(faltung):
    image = nibabel.Nifti1Image(LABELS[:1].T, np.eye(4))
    image.header.set_zooms((1, 1, 1, 2.5))
    nibabel.save(image, "p.nii")
    save_nifti("r.nii", LABELS[1])
    expected = array_scores(faltung, *LABELS, "--distances")
    assert scores(faltung, "p.nii", "r.nii", "--distances") == expected
    assert array_scores(faltung, LABELS[0][None, None], LABELS[1][..., None], "--distances") == expected


def test_grids_that_cannot_be_measured(faltung):
    sheared = np.eye(4)
    sheared[1, 2] = 0.3
    save_nifti("s.nii", LABELS[0], sheared)
    assert scores(faltung, "s.nii", "s.nii")["1"]["dice"] == 1
    assert "not at right angles" in faltung.refuse("compare", "s.nii", "s.nii", "--distances")
    np.save("turned.npy", LABELS[0].T)
    assert "turned.npy is 6 x 5 x 4, but s.nii is 4 x 5 x 6" in faltung.refuse(
        "compare", "turned.npy", "s.nii"
    )


def test_spacing_comes_from_the_file_if_it_has_one(faltung):
    expected = array_scores(faltung, *LABELS, "--distances", "--spacing", "2,0.5,0.25")
    save_nifti("v.nii", LABELS[0], np.diag([0.25, 0.5, 2, 1]))
    sizes = {
        "axes": "ZYX",
        "PhysicalSizeX": 250,
        "PhysicalSizeY": 500,
        "PhysicalSizeZ": 2,
        "PhysicalSizeZUnit": "mm",
    }
    tifffile.imwrite("r.ome.tif", LABELS[1], photometric="minisblack", metadata=sizes)
    tifffile.imwrite("print.tif", LABELS[1], photometric="minisblack", resolution=(72, 72))
    for pair in (("v.nii", "r.npy"), ("p.npy", "r.ome.tif"), ("v.nii", "r.ome.tif"), ("v.nii", "print.tif")):
        assert scores(faltung, *pair, "--distances") == expected
    out, errors = faltung.start(
        "compare", "v.nii", "r.npy", "--distances", "--spacing", "9", "--json"
    ).communicate()
    assert json.loads(out)["cases"][0]["labels"] == expected
    assert "--spacing is not used" in errors


def test_scaled_labels_are_rounded_within_half_their_step(faltung):
    labels = np.arange(120.0).reshape(4, 5, 6)
    np.save("r.npy", labels)
    nibabel.save(nibabel.Nifti1Image(labels.T, np.eye(4), dtype="u1"), "p.nii")
    assert np.abs(nibabel.load("p.nii").get_fdata().T - labels).max() > 0.2
    assert [score["dice"] for score in scores(faltung, "p.nii", "r.npy").values()] == [1] * 119
    nibabel.save(nibabel.Nifti1Image(labels.T / 119, np.eye(4), dtype="u1"), "p.nii")
    assert "p.nii: holds 0.007843138 at (0, 0, 1)" in faltung.refuse("compare", "p.nii", "r.npy")
    assert counts(scores(faltung, "p.nii", "r.npy", "--threshold", "0.5")["1"]) == [60, 0, 59, 1]


def test_fractions_need_a_threshold(faltung):
    found = array_scores(faltung, np.float32([0, 0.7, 0.69, 1]), [0, 2, 1, 0], "--threshold", "0.7")
    assert counts(found["1"]) == [1, 1, 1, 1]
    assert "p.npy: holds 0.7 at (1), which is no label" in faltung.refuse("compare", "r.npy", "p.npy")
    np.save("p.npy", [0.5, 0, np.nan, 0])
    assert "p.npy: holds NaN at (2)" in faltung.refuse("compare", "p.npy", "r.npy", "--threshold", "0.5")


def packed_png(indices, bits, *, has_palette=True):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    rows = np.packbits(
        np.unpackbits(indices[..., None], axis=2)[..., -bits:].reshape(len(indices), -1), axis=1
    )
    chunks = {
        b"IHDR": struct.pack(">2I5B", *indices.shape[::-1], bits, 3 * has_palette, 0, 0, 0),
        b"PLTE": bytes(range(50, 62)),
        b"IDAT": zlib.compress(np.pad(rows, [(0, 0), (1, 0)]).tobytes()),
        b"IEND": b"",
    }
    if not has_palette:
        del chunks[b"PLTE"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(itertools.starmap(chunk, chunks.items()))


@pytest.mark.parametrize("foreground", [1, 255])
def test_a_picture_of_one_bit_is_a_mask(faltung, foreground):
    mask = (LABELS[0, 0] > 1).astype(np.uint8)
    expected = array_scores(faltung, mask.astype(bool), mask * foreground)
    Path("p.png").write_bytes(packed_png(mask, 1, has_palette=False))
    assert scores(faltung, "p.png", "r.npy") == expected
    assert expected["1"]["dice"] == 1


def test_pictures_hold_labels_as_grey_or_palette_indices(faltung):
    grey = LABELS[0, 0]
    expected = array_scores(faltung, grey, LABELS[1, 0])
    opaque = np.dstack([grey, grey, grey, np.full_like(grey, 255)])
    for contents in (
        packed_png(grey, 2),
        packed_png(grey, 8),
        *map(imagecodecs.png_encode, (grey, opaque)),
    ):
        Path("p.png").write_bytes(contents)
        assert scores(faltung, "p.png", "r.npy") == expected
    opaque[1, 2, 1] = 99
    Path("p.png").write_bytes(imagecodecs.png_encode(opaque))
    assert "p.png: has colour or transparency at (1, 2, 1)" in faltung.refuse("compare", "p.png", "r.npy")


@pytest.mark.parametrize("flags", [[], ["--labels", "1,2,10"]])
def test_means_count_missed_labels_but_not_absent_ones(faltung, flags):
    save_folders(
        {"a": ([1, 10], [1, 10]), "b": ([0, 0], [1, 0]), "c": ([2, 0], [0, 0]), "d": ([0, 0], [0, 0])}
    )
    found = report(faltung, "p", "r", "--distances", *flags)
    missed = found["cases"][1]["labels"]["1"]
    assert [missed[name] for name in ("dice", "precision", "hd", "nsd")] == [0, None, "inf", 0]
    summary = found["summary"]
    assert list(summary) == ["1", "2", "10"]
    assert summary["1"]["dice"] == {"mean": 0.5, "median": 0.5, "cases": 2}
    assert summary["1"]["hd95"] == {"mean": "inf", "median": "inf", "cases": 2}
    assert summary["2"]["recall"] == {"mean": None, "median": None, "cases": 0}
    assert summary["10"]["specificity"] == {"mean": 1, "median": 1, "cases": 1}
    rows = [row.split() for row in faltung.run("compare", "p", "r", *flags).splitlines()]
    assert ["1", "0", "0", "1", "1", "0.0000", "0.0000", "-", "0.0000", "1.0000"] in rows
    assert ["1", "2", "0.5000", "0.5000", "1.0000", "(1)", "0.5000", "1.0000"] in rows


def test_folders_are_paired_by_name(faltung):
    names = [f"scan.{index:02}" for index in range(20)] + ["site/scan"]
    save_folders({name: ([1] * (index + 1), [1] * (index + 1)) for index, name in enumerate(names)})
    faltung.run("convert", "p/scan.00.nii.gz", "-o", "p/scan.00.MHD")
    faltung.run("convert", "r/scan.01.nii.gz", "-o", "r/scan.01.seg.nrrd")
    assert "case 'scan.00' is there twice, as p/scan.00.MHD and p/scan.00.nii.gz" in faltung.refuse(
        "compare", "p", "r"
    )
    Path("p/scan.00.nii.gz").rename("p/._scan.00.nii.gz")
    Path("r/scan.01.nii.gz").rename("r/dataset.json")
    found = report(faltung, "p/", "r", "--threads", "4")
    assert [(case["name"], case["labels"]["1"]["tp"]) for case in found["cases"]] == [
        (name, index + 1) for index, name in enumerate(names)
    ]
    assert found["conventions"]["skipped"] == ["r/dataset.json"]
    assert "r/dataset.json" in faltung.start("compare", "p", "r", "--csv").communicate()[1]

    cut = Path("r/scan.09.nii.gz")
    cut.write_bytes(cut.read_bytes()[:-3])
    assert f"{cut}: the file is cut short" in faltung.refuse("compare", "p", "r")
    Path("p/scan.07.nii.gz").unlink()
    assert "p has no prediction for r/scan.07.nii.gz" in faltung.refuse("compare", "p", "r")
    assert "p has no reference for r/scan.07.nii.gz" in faltung.refuse("compare", "r", "p")


def test_voxels_without_a_header_are_listed_as_skipped(faltung):
    save_folders({"a": ([1], [1])})
    Path("p/b.img").write_bytes(b"1")
    Path("r/b.raw.gz").write_bytes(b"1")
    assert report(faltung, "p", "r")["conventions"]["skipped"] == ["p/b.img", "r/b.raw.gz"]


def test_a_case_without_rows_is_named(faltung):
    save_folders({"ill": ([1], [1]), "healthy": ([0], [0])})
    out, errors = faltung.start("compare", "p", "r", "--csv").communicate()
    assert [row["case"] for row in csv.DictReader(out.splitlines())] == ["ill"]
    assert errors == "faltung: note: no rows, as neither file has a label: healthy\n"
    assert "healthy,1,0,0,0,1," in faltung.run("compare", "p", "r", "--csv", "--labels", "1")


def test_names_stay_text(faltung):
    names = ["+1", "-2", "=1+1", '@a,"b"', "é\nf"]
    save_folders(dict.fromkeys(names, ([0], [1])))
    flags = ("--region", "=SUM(A1)=1", "--labels", "-1", "--distances")
    rows = list(csv.reader(faltung.run("compare", "p", "r", *flags, "--csv").splitlines(keepends=True)))
    assert rows[0] == ["case", "label", *COUNTS, *RATIOS, "hd", "hd95", "assd", "nsd", "convention"]
    assert [row[0] for row in rows[1::2]] == ["'+1", "'-2", "'=1+1", '\'@a,"b"', "é\nf"]
    assert rows[1][1] == "-1"
    assert rows[2][1:-1] == ["'=SUM(A1)", "0", "0", "1", "0", "0", "0", "", "0", "", "inf", "inf", "inf", "0"]
    save_folders({os.fsdecode(b"\xff"): ([0], [1])})
    assert [case["name"] for case in report(faltung, "p", "r")["cases"]] == [*names, "\ufffd"]


def test_the_overlay_shows_the_worst_slice_of_all_cases(faltung):
    prediction, reference = np.zeros((2, 3, 2, 4), "u1")
    prediction[0, 0, :2] = 1
    prediction[1] = [[1, 1, 0, 1], [0, 0, 0, 1]]
    reference[1] = [[1, 0, 1, 2], [0, 0, 0, 9]]
    save_folders({"a": ([1, 1], [0, 0])})
    for folder, values in (("p", prediction), ("r", reference)):
        save_nifti(f"{folder}/b.nii", values, np.diag([-1, -3, 5, 1]))
    found = report(faltung, "p", "r", "--ignore", "9", "--overlay", "o.png")
    assert found["conventions"]["overlay"] == {"case": "b", "axis": 0, "slice": 1, "disagreements": 3}
    picture = imagecodecs.imread("o.png")
    side = picture.shape[1] // 4
    voxels = np.array([[GREY, ORANGE, BLUE, WHITE], [(0, 0, 0)] * 3 + [(32, 32, 32)]])
    np.testing.assert_array_equal(picture[: 6 * side], voxels.repeat(3 * side, 0).repeat(side, 1))

    # The same patient, stored the other way round.
    save_nifti(
        "r/b.nii", reference[:, ::-1, ::-1], nibabel.affines.from_matvec(np.diag([1, 3, 5]), [-3, -3, 0])
    )
    report(faltung, "p", "r", "--ignore", "9", "--overlay", "o.png")
    np.testing.assert_array_equal(imagecodecs.imread("o.png"), picture)


def test_the_overlay_follows_the_threshold(faltung):
    array_scores(
        faltung, np.float32([[0.7, 0.9, 0.6]]), [[5, 0, 5]], "--threshold", "0.7", "--overlay", "o.png"
    )
    np.testing.assert_array_equal(imagecodecs.imread("o.png")[0, [0, 256, -1]], [GREY, ORANGE, BLUE])


@pytest.mark.parametrize(("dtype", "threshold"), [("f2", "1e-8"), ("f4", "1e-300"), ("f8", "1e-300")])
def test_the_overlay_keeps_a_tiny_threshold_above_zero(faltung, dtype, threshold):
    np.save("p.npy", np.array([[0, 3, 0, 0.5]], dtype))
    np.save("r.npy", np.uint8([[0, 1, 0, 1]]))
    found = report(faltung, "p.npy", "r.npy", "--threshold", threshold, "--overlay", "o.png")
    assert counts(found["cases"][0]["labels"]["1"]) == [2, 0, 0, 2]
    assert found["conventions"]["overlay"]["disagreements"] == 0


def test_the_overlay_and_the_counts_agree_on_logits(faltung):
    found = array_scores(
        faltung, [[2.0, 0.0, -3.0]], [[-3.5, 0, 1]], "--threshold", "0", "--overlay", "o.png"
    )
    assert counts(found["1"]) == [0, 2, 1, 0]
    np.testing.assert_array_equal(imagecodecs.imread("o.png")[0, [0, 256, -1]], [ORANGE, ORANGE, BLUE])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.png .", ". is a folder and a.png is not"),
        ("a.png b.png", "b.png: cannot open"),
        ("empty empty", "hold no images"),
        ("a.png a.png --overlay a.png", "is one of the inputs"),
        ("a.png a.png --overlay o.jpg", "name it .png"),
        ("a.png a.png --overlay none/o.png", "does not exist"),
        ("a.png a.png --json --csv", "excludes"),
        ("a.png a.png --labels 1.5", "--labels: '1.5' is no label"),
        ("a.png a.png --region 1,2", "--region: expected a name"),
        ("a.png a.png --region a=1 --region a=2", "two regions"),
        ("a.png a.png --spacing 1,1,1", "has 2 spatial axes"),
        ("a.png a.png --spacing 0", "--spacing: expected sizes"),
        ("a.png a.png --tolerance -1", "not negative"),
        ("a.png a.png --device cuda:99", "cuda"),
    ],
)
def test_bad_usage(faltung, arguments, cause):
    Path("a.png").write_bytes(imagecodecs.png_encode(LABELS[0, 0]))
    Path("empty").mkdir()
    assert cause in faltung.refuse("compare", *arguments.split())
