"""`bench compare`, and the volumes that it times."""

import json

import numpy as np
import pytest

CASES = ["bytes", "slices", "packed", "probabilities", "confusion", "confusion-int64", "scores", "distances"]
CASES += ["components", "components-noise"]


def test_each_case_is_timed_and_checked_on_the_saved_volumes(faltung, tmp_path):
    flags = ["--device", "cpu", "--side", 65, "--milliseconds", 1, "--save", tmp_path, "--json"]
    (device,) = json.loads(faltung.run("bench", "compare", *flags))["devices"]
    assert [(row["case"], row["status"]) for row in device["results"]] == [(case, "ok") for case in CASES]
    first = device["results"][0]
    assert first["gigabytes_per_second"] == pytest.approx(2 * 130**3 / first["ms"] / 1e6)
    for name in ("blobs", "organs"):
        prediction, reference = (
            np.load(tmp_path / f"{name}_{role}.npy") for role in ("prediction", "reference")
        )
        assert np.array_equal(prediction[:-1, :-2, :-3], reference[1:, 2:, 3:])
        assert 0.05 < np.mean(prediction != reference) < 0.5
    assert np.unique(reference).tolist() == list(range(106))


@pytest.mark.parametrize("side", ["63", "64,64", "99999"])
def test_a_side_out_of_range_is_refused(faltung, side):
    assert "--side" in faltung.refuse("bench", "compare", "--side", side)
