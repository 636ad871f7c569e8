"""`faltung compare`: conventions, tolerances, instances and summaries."""

import csv
from pathlib import Path

import numpy as np
import pytest

from comparing import array_scores, report, scores

INSTANCE_COLUMNS = ["instance_tp", "instance_fp", "instance_fn", "f1", "pq", "instance_dice"]


def instances(score):
    return [score[name] for name in INSTANCE_COLUMNS]


def save_folders(cases):
    for name, pair in cases.items():
        for folder, values in zip("pr", pair, strict=True):
            Path(folder).mkdir(exist_ok=True)
            np.save(f"{folder}/{name}.npy", np.uint8(values))


def test_conventions_differ_and_every_report_names_its_own(faltung):
    prediction, reference = np.zeros((2, 3, 100), "u1")
    prediction[1, :20] = reference[1, :20] = reference[1, 59:61] = 1
    found = {
        name: array_scores(faltung, prediction, reference, "--distances", "--convention", name)["1"]
        for name in ("monai", "medpy", "deepmind")
    }
    assert found["monai"] == scores(faltung, "p.npy", "r.npy", "--distances")["1"]
    assert [score["hd95"] for score in found.values()] == pytest.approx([38, 0, 40])
    assert found["medpy"]["nsd"] == pytest.approx(40 / 42)
    # A bar of n pixels has 2 (n - 1) whole edges, and four corners that are cut off.
    near, far = (2 * (pixels - 1) + 4 * 0.5**0.5 for pixels in (20, 2))
    assert found["deepmind"]["nsd"] == pytest.approx(2 * near / (2 * near + far))

    definitions = set()
    for name in found:
        command = ("p.npy", "r.npy", "--convention", name)
        conventions = report(faltung, *command)["conventions"]
        definitions.add(conventions["hd95"])
        assert conventions["convention"] == name
        assert f"The convention is {name}." in faltung.run("compare", *command)
        (row,) = csv.DictReader(faltung.run("compare", *command, "--csv").splitlines())
        assert row["convention"] == name
    assert len(definitions) == 3


def test_a_row_may_have_its_own_tolerance(faltung):
    prediction, reference = np.zeros((2, 3, 9), "u1")
    prediction[:, 0] = reference[:, 3] = [1, 2, 5]
    flags = ["--distances", "--region", "a=b=1,2", "--tolerance", "5=3.5", "--tolerance", "a=b=3"]
    found = array_scores(faltung, prediction, reference, *flags, "--tolerance", "77=1")
    assert [score["nsd"] for score in found.values()] == [0, 0, 1, 1]
    flags += ["--tolerance", "4", "--tolerance", "2=0"]
    found = report(faltung, "p.npy", "r.npy", *flags)
    assert [score["nsd"] for score in found["cases"][0]["labels"].values()] == [1, 0, 1, 1]
    assert found["conventions"]["tolerances"] == {"5": 3.5, "a=b": 3, "2": 0}
    assert "4 mm, 0 mm for 2, 3.5 mm for 5, 3 mm for a=b." in faltung.run("compare", "p.npy", "r.npy", *flags)


def test_instances_are_in_every_report(faltung):
    prediction, reference = [1, 1, 1, 0, 0, 0, 0, 1, 0, 3, 3], [1, 1, 1, 1, 0, 1, 0, 0, 0, 2, 2]
    found = array_scores(faltung, prediction, reference, "--instances", "components")
    assert instances(found["1"]) == pytest.approx([1, 1, 1, 0.5, 0.75 / 2, 6 / 7 / 3])
    assert list(found["1"])[-6:] == INSTANCE_COLUMNS
    command = ("p.npy", "r.npy", "--instances", "labels", "--distances")
    found = report(faltung, *command)
    assert found["conventions"]["instances"] == {"kind": "labels"}
    assert instances(found["cases"][0]["labels"]["1"]) == pytest.approx([1, 1, 1, 0.5, 0.5, 1 / 3])
    assert found["summary"]["1"]["pq"]["mean"] == 0.5
    (row,) = csv.DictReader(faltung.run("compare", *command, "--csv").splitlines())
    assert list(row)[-9:] == [*INSTANCE_COLUMNS, "instance_hd95", "convention", "instances"]
    assert list(row.values())[-9:] == ["1", "1", "1", "0.5", "0.5", str(1 / 3), "0", "monai", "labels"]
    header, cells = (line.split()[-7:] for line in faltung.run("compare", *command).splitlines()[1:3])
    assert header == [*INSTANCE_COLUMNS, "instance_hd95"]
    assert cells == ["1", "1", "1", "0.5000", "0.5000", "0.3333", "0.0000"]


def test_lesion_rules(faltung):
    """Two lesions of 27 voxels lie 5 apart, and one is found."""
    prediction, reference = np.zeros((2, 5, 5, 20), "u1")
    prediction[1:4, 1:4, 1:4] = reference[1:4, 1:4, 1:4] = reference[1:4, 1:4, 9:12] = 1

    def lesions(*flags):
        score = array_scores(faltung, prediction, reference, "--instances", "brats", *flags)["1"]
        return [score.get(f"instance_{name}") for name in ("tp", "fn", "dice", "hd95")]

    assert lesions() == [1, 0, pytest.approx(2 / 3), None]
    assert lesions("--lesion-dilation", 1) == [0, 0, 1, None]
    assert lesions("--lesion-dilation", 1, "--spacing", "2,1,1") == [1, 1, 0.5, None]
    small = ("--lesion-dilation", 1, "--lesion-volume", 2, "--distances")
    assert lesions(*small) == [1, 1, 0.5, 187]
    assert lesions(*small, "--lesion-penalty", 10) == [1, 1, 0.5, 5]
    rules = report(faltung, "p.npy", "r.npy", *small, "--instances", "brats")["conventions"]["instances"]
    assert rules == {
        "kind": "brats",
        "dilation": 1,
        "least_volume": 2,
        "penalty": 374,
        "convention": "deepmind",
    }


def test_brats_means_count_a_healthy_case(faltung):
    save_folders({"healthy": ([0, 0], [0, 0]), "missed": ([0, 0], [1, 1])})
    flags = ("--labels", 1, "--distances", "--instances")
    summary = report(faltung, "p", "r", *flags, "brats", "--lesion-volume", 0)["summary"]["1"]
    assert summary["instance_dice"] == {"mean": 0.5, "median": 0.5, "cases": 2}
    assert (summary["instance_hd95"]["mean"], summary["dice"]["cases"]) == (187, 1)
    assert report(faltung, "p", "r", *flags, "components")["summary"]["1"]["instance_dice"]["cases"] == 1


def test_an_empty_prediction_stays_in_the_mean_of_white_masks(faltung):
    save_folders({"found": ([0, 1], [0, 255]), "missed": ([0, 0], [0, 255])})
    summary = report(faltung, "p", "r")["summary"]
    assert {name: row["dice"]["mean"] for name, row in summary.items()} == {"1": 0.5}


def test_medians_means_over_labels_and_missing_distances(faltung):
    save_folders(
        {
            "a": ([1, 0, 0, 2], [1, 0, 0, 2]),
            "b": ([1, 0, 0, 0], [0, 0, 1, 0]),
            "c": ([0, 0, 0, 0], [1, 0, 0, 0]),
        }
    )
    flags = ("p", "r", "--distances", "--region", "all=1,2", "--labels", "1,2,3")
    found = report(faltung, *flags)
    assert found["summary"]["1"]["hd"] == {"mean": "inf", "median": 2, "cases": 3}
    assert found["over_labels"]["dice"] == pytest.approx({"mean": 2 / 3, "median": 2 / 3, "labels": 2})
    assert found["over_labels"]["hd"]["mean"] == "inf"
    capped = report(faltung, *flags, "--missing-distance", 10)
    assert capped["cases"] == found["cases"]
    assert capped["summary"]["1"]["hd"] == {"mean": 4, "median": 2, "cases": 3}
    assert (capped["over_labels"]["assd"]["mean"], capped["conventions"]["missing_distance"]) == (2, 10)
    means, medians = (
        faltung.run("compare", *flags, "--missing-distance", 10).split("Means of")[1].split("Medians")
    )

    def hd(text, name):
        return next(line.split()[-4] for line in text.splitlines() if line.startswith(f"{name} "))

    assert [hd(means, "1"), hd(medians, "1"), hd(medians, "mean")] == ["4.0000", "2.0000", "2.0000"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--convention itk", "not one of monai, medpy, deepmind"),
        ("--tolerance liver=3", "no row can be named 'liver'"),
        ("--tolerance 0=3", "'0', but no score can have"),
        ("--tolerance 05=3", "'05', but no score can have"),
        ("--tolerance 2=3 --labels 1", "'2', but no score can have"),
        ("--tolerance 2=3 --ignore 2", "'2', but no score can have"),
        ("--tolerance 2=3 --threshold 0.5", "'2', but no score can have"),
        ("--tolerance 2=3 --instances labels", "'2', but no score can have"),
        ("--tolerance 2=3 --tolerance 2=4", "twice for '2'"),
        ("--tolerance 3 --tolerance 4", "twice for all"),
        ("--tolerance 2=nan", "finite"),
        ("--missing-distance 5", "--distances"),
        ("--distances --missing-distance -5", "not negative"),
        ("--instances none", "not one of components, labels, brats"),
        ("--instances labels --threshold 0.5", "components"),
        ("--instances components --lesion-volume 2", "--instances brats"),
        ("--instances brats --lesion-dilation 1.5", "whole number"),
        ("--instances brats --lesion-dilation 51", "from 0 to 50"),
    ],
)
def test_options_that_mean_nothing(faltung, flags, cause):
    np.save("a.npy", [0, 1, 2])
    assert cause in faltung.refuse("compare", "a.npy", "a.npy", *flags.split())
