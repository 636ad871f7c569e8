"""Real label volumes and their listed scores, on every device under test. This needs only pytest and NumPy.

FALTUNG_MASKS names the folder of the volumes, if it is not beside the checkout.
"""

import csv
import gzip
import json
import math
import os
from pathlib import Path

import numpy as np
import pytest

from comparing import dices, scores

MASKS = Path(os.environ.get("FALTUNG_MASKS", Path(__file__).parents[3] / "shared/data/masks")).resolve()
DEVICES = os.environ.get("FALTUNG_TEST_DEVICES", "cpu").split(",")
FAST, FULL = "totalseg_fast.nii.gz", "totalseg_full.nii.gz"
METRICS = {
    "monai": {"dice": "Dice", "hd": "HD", "hd95": "HD95", "assd": "ASSD", "nsd": "NSD_2mm"},
    "medpy": {"hd": "HD", "hd95": "HD95_pooled", "assd": "ASSD"},
    "deepmind": {"hd95": "deepmind_HD95", "nsd": "deepmind_NSD_2mm"},
}
REFUSALS = {
    "derived/bad_identity_affine.nii.gz": "its spacing is 1 x 1 x 1 mm, not 3 x 3 x 3",
    "derived/bad_nan_background.nii.gz": "holds NaN at (0, 0, 0)",
    "derived/bad_origin.nii.gz": "its origin is 30 mm away, by (30, 0, 0)",
}

pytestmark = pytest.mark.skipif(not MASKS.is_dir(), reason=f"no label volumes in {MASKS}")


def table(name):
    """One blank row where the folder is absent, so that the tests are there to be skipped."""
    if not MASKS.is_dir():
        return [dict.fromkeys(["file", "prediction", "reference"], "derived/absent")]
    return list(csv.DictReader((MASKS / name).read_text().splitlines(), delimiter="\t"))


FILES = table("expected.tsv")
ROWS = [row for row in table("pairs.tsv") if row["prediction"] != "prediction"]
PAIRS = sorted({(row["prediction"], row["reference"]) for row in ROWS})
DERIVED = [row["file"] for row in FILES if row["file"].startswith("derived/")]


def assert_listed_scores(faltung, file, pair, device, *flags, convention="monai"):
    rows = [row for row in ROWS if (row["prediction"], row["reference"]) == pair]
    names = [row["label"] for row in rows]
    flags += tuple(f"--region={name}={name.replace('+', ',')}" for name in names if "+" in name)
    if labels := ",".join(name for name in names if "+" not in name):
        flags += ("--labels", labels)
    flags += ("--distances", "--convention", convention, "--device", device)
    found = scores(faltung, MASKS / file, MASKS / pair[1], *flags)
    assert rows
    for row in rows:
        score = found[row["label"]]
        for count in ("tp", "fp", "fn", "tn"):
            assert score[count] == int(row[count.upper()]), (row["label"], count)
        for metric, column in METRICS[convention].items():
            # The table has no area-weighted values where a mask is empty, and the rule is the same for all.
            listed = float(row[METRICS["monai"][metric] if row[column] == "nan" else column])
            special = None if math.isnan(listed) else "inf"
            expected = pytest.approx(listed, rel=0, abs=1e-5) if math.isfinite(listed) else special
            assert score[metric] == expected, (row["label"], metric)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("pair", PAIRS, ids="-".join)
@pytest.mark.parametrize("convention", METRICS)
def test_pairs_have_their_listed_scores(faltung, pair, device, convention):
    assert_listed_scores(faltung, pair[0], pair, device, convention=convention)


@pytest.mark.parametrize("device", DEVICES)
def test_spine_instances_match_as_in_panoptica(faltung, device):
    pair = [MASKS / f"spine_instance_{role}.nii.gz" for role in ("pred", "ref")]
    (score,) = scores(faltung, *pair, "--instances", "labels", "--device", device).values()
    assert [score[f"instance_{count}"] for count in ("tp", "fp", "fn")] == [19, 3, 3]
    assert score["pq"] == pytest.approx(0.719252280051296, rel=1e-12)


@pytest.mark.parametrize("device", DEVICES)
def test_slicer_segments_pair_by_name(faltung, device):
    chest, overlapping = MASKS / "slicer_chest.seg.nrrd", MASKS / "slicer_overlapping.seg.nrrd"
    header, body = chest.read_bytes().split(b"\n\n", 1)
    for segment, old, new in ((4, 5, 6), (5, 6, 5)):
        header = header.replace(*(b"Segment%d_LabelValue:=%d" % (segment, value) for value in (old, new)))
    voxels = gzip.decompress(body).translate(bytes.maketrans(b"\5\6", b"\6\5"))
    Path("exchanged.seg.nrrd").write_bytes(header + b"\n\n" + gzip.compress(voxels))
    flags = ("--distances", "--device", device)
    found = scores(faltung, "exchanged.seg.nrrd", chest, *flags)
    assert [(score["dice"], score["hd"]) for score in found.values()] == [(1, 0)] * 7
    assert [found[name]["tp"] for name in ("ribs", "right lung", "left lung")] == [8487, 34450, 33700]
    assert dices(scores(faltung, "exchanged.seg.nrrd", chest, "--pair-by", "value"))["5"] == 0

    header, body = overlapping.read_bytes().split(b"\n\n", 1)
    voxels = np.frombuffer(gzip.decompress(body), "u1").reshape(-1, 2) * np.uint8([1, 0])
    Path("erased.seg.nrrd").write_bytes(header + b"\n\n" + gzip.compress(voxels.tobytes()))
    for prediction in ("erased.seg.nrrd", chest):
        found_again = scores(faltung, prediction, overlapping, *flags)
        assert dices(found_again) == dices(found) | {"overlapping sphere": 0}
        assert found_again["overlapping sphere"]["fn"] == 27626 - 8487


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("file", DERIVED)
def test_other_encodings_score_alike_or_are_refused(faltung, file, device):
    if file.startswith("derived/bad_"):
        message = faltung.refuse("compare", MASKS / file, MASKS / FULL, "--device", device)
        assert file in message
        assert REFUSALS[file] in message
    else:
        assert_listed_scores(faltung, file, (FAST, FULL), device)


@pytest.mark.parametrize("file", ["derived/bad_identity_affine.nii.gz", "derived/bad_origin.nii.gz"])
def test_geometry_can_be_ignored(faltung, file):
    assert_listed_scores(faltung, file, (FAST, FULL), "cpu", "--ignore-geometry")


@pytest.mark.parametrize(
    ("prediction", "reference", "difference"),
    [
        ("elastix_lung_baseline_mask.mha", "elastix_lung_followup_mask.mha", "129 x 157 x 115"),
        ("monai_anatomical_label.nii.gz", "monai_reoriented_label.nii.gz", "4 x 4 x 4 mm"),
    ],
)
def test_different_grids_are_refused(faltung, prediction, reference, difference):
    message = faltung.refuse("compare", MASKS / prediction, MASKS / reference)
    assert all(part in message for part in (prediction, reference, difference))


@pytest.mark.parametrize("row", FILES, ids=lambda row: row["file"])
def test_files_have_their_listed_shape_spacing_and_counts(faltung, row):
    faltung.run("convert", MASKS / row["file"], "-o", "values.npy")
    values = np.load("values.npy")
    assert "x".join(map(str, values.shape[::-1])) == row["shape"]
    labels, counts = np.unique(np.rint(values), return_counts=True)
    found = [f"{label + 0:.0f}:{count}" for label, count in zip(labels, counts, strict=True)]
    assert ",".join(found) == row["label_counts"]

    faltung.start("convert", MASKS / row["file"], "--dtype", "uint8", "-o", "whole.nrrd").communicate()
    file = "whole.nrrd" if "nan" in row["label_counts"] else MASKS / row["file"]
    is_layered = row["file"] == "slicer_overlapping.seg.nrrd"
    flags = [] if is_layered else ["--pair-by", "value"]
    report = json.loads(faltung.run("compare", file, file, "--json", *flags))
    (grid,) = report["conventions"]["grids"].values()
    assert grid["spacing"][::-1] == pytest.approx([float(step) for step in row["spacing"].split(",")], 1e-8)
    if is_layered:
        return
    found = [f"{label}:{score['tp']}" for label, score in report["cases"][0]["labels"].items()]
    assert found == [item for item in row["label_counts"].split(",") if not item.startswith(("0:", "nan"))]
