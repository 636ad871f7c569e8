"""`faltung compare` on the segmentations of 3D Slicer."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from comparing import array_scores, counts, dices, report, save_segments, scores
from volumes import save_nifti

SHAPE = (7, 8, 9)
AFFINE = np.diag([1, 2, 3, 1])
PAIR = ("p.seg.nrrd", "r.seg.nrrd")


def box(*ranges):
    mask = np.zeros(SHAPE, "u1")
    mask[tuple(slice(*each) for each in ranges)] = 1
    return mask


# The tumour lies in the liver, so the two need two layers.
ACTUAL = {
    "liver": box((1, 5), (1, 5), (1, 5)),
    "spleen (left)": box((4, 7), (6, 8), (5, 9)),
    "tumour": box((2, 4), (2, 4), (2, 4)),
}
PREDICTED = {
    "liver": box((1, 5), (2, 5), (1, 6)),
    "spleen (left)": box((4, 6), (5, 7), (5, 8)),
    "tumour": box((2, 4), (2, 4), (2, 5)) + box((1, 2), (6, 7), (1, 2)),
}


def save_masks(file, masks, places, crop=((0, None),) * 3):
    layers = np.zeros((1 + max(layer for layer, _ in places), *SHAPE), "u1")
    for mask, (layer, value) in zip(masks.values(), places, strict=True):
        layers[layer] += mask * value
    segments = [(name, *place) for name, place in zip(masks, places, strict=True)]
    origin = np.multiply([first for first, _ in crop[::-1]], [1, 2, 3])
    save_segments(file, layers[(..., *(slice(*each) for each in crop))], segments, origin)


def save_pair():
    save_masks(PAIR[0], PREDICTED, [(1, 7), (0, 1), (0, 2)], [(0, 6), (2, 7), (0, 8)])
    save_masks(PAIR[1], ACTUAL, [(0, 1), (0, 2), (1, 1)], [(1, 7), (0, 8), (1, 9)])


def mask_score(faltung, prediction, reference, *flags):
    return array_scores(faltung, prediction, reference, "--spacing", "3,2,1", *flags)["1"]


@pytest.mark.parametrize(
    "flags",
    [
        "--instances components",
        "--instances brats --lesion-volume 2 --lesion-dilation 1 --convention deepmind",
    ],
)
def test_segments_pair_by_name_across_values_layers_and_extents(faltung, flags):
    save_pair()
    flags = ["--distances", *flags.split()]
    found = report(faltung, *PAIR, *flags, "--tolerance", "spleen (left)=1", "--region", "ill=liver,tumour")
    expected = {
        name: mask_score(faltung, PREDICTED[name], mask, *flags, "--tolerance", 1 if "(" in name else 2)
        for name, mask in ACTUAL.items()
    }
    unions = (masks["liver"] | masks["tumour"] for masks in (PREDICTED, ACTUAL))
    expected["ill"] = mask_score(faltung, *unions, *flags)
    assert found["cases"][0]["labels"] == {name: pytest.approx(score) for name, score in expected.items()}
    assert list(found["summary"]) == list(expected)
    assert found["conventions"]["regions"] == {"ill": ["liver", "tumour"]}
    (grid,) = found["conventions"]["grids"].values()
    assert (grid["shape"], grid["paired_by"]) == (list(SHAPE), "name")


def test_a_cropped_file_may_be_turned(faltung):
    save_masks(PAIR[1], {"liver": ACTUAL["liver"]}, [(0, 1)])
    turned = PREDICTED["liver"][1:5, 2:5, 1:6].T[::-1]
    save_segments(PAIR[0], [turned * 3], [("liver", 0, 3)], (5, 4, 3), [(0, 0, 3), (0, 2, 0), (-1, 0, 0)])
    expected = mask_score(faltung, PREDICTED["liver"], ACTUAL["liver"], "--distances")
    assert scores(faltung, *PAIR, "--distances") == {"liver": pytest.approx(expected)}


def test_extents_must_be_of_one_lattice(faltung):
    save_segments(PAIR[1], [ACTUAL["liver"]], [("liver", 0, 1)])
    save_segments(PAIR[0], [ACTUAL["liver"]], [("liver", 0, 1)], (2.5, 0, 0))
    assert "its origin is 2.5 mm away" in faltung.refuse("compare", *PAIR)
    assert dices(scores(faltung, *PAIR, "--ignore-geometry")) == {"liver": 1}
    save_segments(PAIR[0], [ACTUAL["liver"]], [("liver", 0, 1)], steps=2 * AFFINE[:3, :3])
    assert "its spacing is 6 x 4 x 2 mm" in faltung.refuse("compare", *PAIR)


def test_options_take_names(faltung):
    save_pair()
    assert list(scores(faltung, *PAIR, "--labels", "tumour, spleen (left)")) == ["tumour", "spleen (left)"]
    found = scores(faltung, *PAIR, "--ignore", "tumour", "--distances")
    reference = ACTUAL["liver"] + 8 * ACTUAL["tumour"]
    assert list(found) == ["liver", "spleen (left)"]
    expected = mask_score(faltung, PREDICTED["liver"], reference, "--ignore", 9, "--distances")
    assert found["liver"] == pytest.approx(expected)


def test_the_overlay_finds_the_worst_layer(faltung):
    save_masks(PAIR[0], ACTUAL | {"tumour": box((3, 4), (2, 4), (2, 4))}, [(1, 7), (0, 1), (0, 2)])
    save_masks(PAIR[1], ACTUAL, [(0, 1), (0, 2), (1, 1)])
    overlay = report(faltung, *PAIR, "--overlay", "o.png")["conventions"]["overlay"]
    assert overlay == {"case": "p", "axis": 0, "slice": 2, "disagreements": 4}


def test_a_name_that_one_file_lacks_scores_zero(faltung):
    line = [[[[1, 1, 2, 0]]]]
    save_segments(PAIR[1], line, [("a", 0, 1), ("b", 0, 2)])
    save_segments(PAIR[0], [[[[2, 2, 0, 0]]]], [("a", 0, 2)])
    assert dices(scores(faltung, *PAIR)) == dices(scores(faltung, *PAIR[::-1])) == {"a": 1, "b": 0}

    save_segments(PAIR[0], line, [("B", 0, 2), ("a", 0, 1)])
    out, errors = faltung.start("compare", *PAIR, "--json").communicate()
    assert list(dices(json.loads(out)["cases"][0]["labels"]).items()) == [("a", 1), ("b", 0), ("B", 0)]
    assert "names the other lacks, and they score 0: p (B, b)" in errors

    save_segments(PAIR[0], line, [("A", 0, 1), ("B", 0, 2)])
    message = faltung.refuse("compare", *PAIR)
    assert all(part in message for part in ("A, B", "a, b", "--pair-by value", "--pair-by name"))
    assert dices(scores(faltung, *PAIR, "--pair-by", "value")) == {"1": 1, "2": 1}
    assert dices(scores(faltung, *PAIR, "--pair-by", "name")) == dict.fromkeys("abAB", 0)


def test_segments_of_one_name_are_one_row_but_several_instances(faltung):
    lesions = [("lesion", 0, 1), ("lesion", 1, 1), ("organ", 0, 2)]
    save_segments(PAIR[1], [[[[1, 1, 0, 0, 2]]], [[[0, 0, 1, 1, 0]]]], lesions)
    save_segments(PAIR[0], [[[[5, 5, 0, 0, 1]]]], [("organ", 0, 1), ("lesion", 0, 5)])
    assert counts(scores(faltung, *PAIR)["lesion"]) == [2, 0, 2, 1]
    found = scores(faltung, *PAIR, "--instances", "labels", "--region", "lesions=lesion")
    matches = {name: [row[f"instance_{each}"] for each in ("tp", "fp", "fn")] for name, row in found.items()}
    assert matches == {"1": [2, 0, 1], "lesions": [1, 0, 1]}


def test_empty_and_old_segmentations(faltung):
    save_pair()
    save_masks(PAIR[0], {name: mask * 255 for name, mask in ACTUAL.items()}, [(0, 1), (1, 1), (2, 1)])
    header, voxels = Path(PAIR[0]).read_bytes().split(b"\n\n", 1)
    kept = [line for line in header.splitlines() if b"_La" not in line]
    Path(PAIR[0]).write_bytes(b"\n".join(kept) + b"\n\n" + voxels)
    assert dices(scores(faltung, *PAIR)) == dict.fromkeys(ACTUAL, 1)

    for segments in ([], [("liver", 0, 1), ("tumour", 1, 1)]):
        save_segments(PAIR[0], [[[[0]]]], segments, (0.3, 0, 0), np.eye(3))
        assert dices(scores(faltung, *PAIR, "--distances")) == dict.fromkeys(ACTUAL, 0)
        assert scores(faltung, *PAIR[::-1])["liver"]["fp"] == 64


def test_values_without_a_segment_are_background(faltung):
    save_segments(PAIR[0], [[[[1, 9]]]], [("a", 0, 1)])
    out, errors = faltung.start("compare", PAIR[0], PAIR[0], "--json").communicate()
    assert counts(json.loads(out)["cases"][0]["labels"]["a"]) == [1, 0, 0, 1]
    assert "belong to no segment" in errors


def test_a_plain_volume_pairs_by_value_and_is_not_cropped(faltung):
    save_nifti("plain.nii", 4 * ACTUAL["liver"], AFFINE)
    save_masks(PAIR[0], {"liver": PREDICTED["liver"]}, [(0, 4)], [(1, 5), (2, 5), (1, 6)])
    expected = mask_score(faltung, PREDICTED["liver"], ACTUAL["liver"], "--distances")
    assert scores(faltung, PAIR[0], "plain.nii", "--distances") == {"4": pytest.approx(expected)}
    assert scores(faltung, "plain.nii", PAIR[0])["4"]["fp"] == expected["fn"]
    assert "plain.nii: names no segments" in faltung.refuse(
        "compare", PAIR[0], "plain.nii", "--pair-by", "name"
    )
    save_nifti("small.nii", ACTUAL["liver"][:3], AFFINE)
    assert "is 4 x 3 x 5" in faltung.refuse("compare", PAIR[0], "small.nii")
    save_pair()
    assert "p.seg.nrrd: has segments in 2 layers" in faltung.refuse("compare", PAIR[0], "plain.nii")


def test_folders_summarize_by_name(faltung):
    for folder in "pr":
        Path(folder).mkdir()
        save_segments(f"{folder}/a.seg.nrrd", [[[[1, 2]]]], [("z", 0, 1), ("y", 0, 2)])
        save_segments(f"{folder}/b.seg.nrrd", [[[[1, 2 * (folder == "r")]]]], [("x", 0, 1), ("z", 0, 2)])
    summary = report(faltung, "p", "r", "--region", "all=x,y,z", "--tolerance", "x=1")["summary"]
    means = [(name, row["dice"]["mean"]) for name, row in summary.items()]
    assert means == [("z", 0.5), ("y", 1), ("x", 1), ("all", pytest.approx(5 / 6))]


def test_segment_names_stay_text(faltung):
    names = ["=1+1", "-1", 'a,"b"', "é\\nf\\\\n", "x:=y", "\x1b[31m"]
    save_segments(PAIR[0], [[[range(7)]]], [(name, 0, value + 1) for value, name in enumerate(names)])
    names[3] = "é\nf\\n"
    assert list(scores(faltung, PAIR[0], PAIR[0], "--tolerance", "=1+1=3")) == names
    rows = csv.DictReader(faltung.run("compare", PAIR[0], PAIR[0], "--csv").splitlines(keepends=True))
    assert [row["label"] for row in rows] == ["'=1+1", "'-1", *names[2:]]
    assert "\x1b" not in faltung.run("compare", PAIR[0], PAIR[0])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--labels 1", "--labels: no file has a segment named '1'"),
        ("--ignore 255", "--ignore: no file has a segment named '255'"),
        ("--region a=liver,lung", "--region: no file has a segment named 'lung'"),
        ("--region liver=tumour", "a segment is named 'liver' too"),
        ("--tolerance 1=3", "no row can be named '1'"),
        ("--tolerance liver=3 --labels tumour", "no row can be named 'liver'"),
        ("--threshold 0.5", "--pair-by value"),
        ("--instances labels", "segments overlap"),
        ("--pair-by value", "has segments in 2 layers"),
    ],
)
def test_options_that_do_not_fit_segments(faltung, flags, cause):
    save_pair()
    assert cause in faltung.refuse("compare", *PAIR, *flags.split())


@pytest.mark.parametrize(
    ("segments", "cause"),
    [
        ([("a", 1, 1)], "'a' is in layer 1"),
        ([("a", 0, "one")], "'Segment0_LabelValue' is 'one'"),
        ([("a", -1, 1)], "'Segment0_Layer' is '-1'"),
        ([("a", 0, 1), ("b", 0, 1)], "'a' and 'b' the same voxels"),
        ([("a", 0, 1), ("b", None, None)], "'b' and 'a' the same voxels"),
        ([("a\nSegmentation_MasterRepresentation:=Fractional labelmap", 0, 1)], "fractional"),
    ],
)
def test_segments_that_cannot_be_found(faltung, segments, cause):
    save_segments(PAIR[0], [[[[0, 1]]]], segments)
    assert cause in faltung.refuse("compare", PAIR[0], PAIR[0])
    assert dices(scores(faltung, PAIR[0], PAIR[0], "--pair-by", "value")) == {"1": 1}
