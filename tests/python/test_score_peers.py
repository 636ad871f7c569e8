"""The conventions against the packages that define them, and the lesion rules against SciPy."""

import csv
import itertools
import math

import numpy as np
import pytest

import faltung
from libraries import require_device
from mask_oracle import distances_in, label_volume

ndimage = pytest.importorskip("scipy.ndimage")

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:surface_distance")


@pytest.fixture(params=["cpu", "opencl", "cuda"])
def device(request):
    if request.param != "cpu":
        require_device(request.param)
    return request.param


def random_shapes(count):
    """Pairs of blobs in two and three axes, with an unequal spacing and a tolerance."""
    random = np.random.default_rng(0)
    for index in range(count):
        shape, blur = random.integers(2, 26, 2 + index % 2), random.uniform(0, 2.5)
        fields = [ndimage.gaussian_filter(random.random(shape), blur) for _ in range(2)]
        masks = [field > np.quantile(field, 0.6) for field in fields]
        yield *masks, random.uniform(0.3, 4, len(shape)), random.uniform(0.5, 4)


def deepmind_distances(predicted, actual, spacing, tolerance):
    package = pytest.importorskip("surface_distance")
    found = package.compute_surface_distances(actual, predicted, spacing)
    lengths = np.r_[found["distances_gt_to_pred"], found["distances_pred_to_gt"]]
    return [
        package.compute_robust_hausdorff(found, 100 - 1e-9),
        package.compute_robust_hausdorff(found, 95),
        np.average(lengths, weights=np.r_[found["surfel_areas_gt"], found["surfel_areas_pred"]]),
        package.compute_surface_dice_at_tolerance(found, tolerance),
    ]


def test_deepmind_matches_its_package(device):
    for *pair, spacing, tolerance in random_shapes(40):
        options = {"spacing": spacing, "tolerance": tolerance, "convention": "deepmind", "device": device}
        found = distances_in(faltung.compare(*pair, distances=True, **options)[1])
        assert found == pytest.approx(deepmind_distances(*pair, spacing, tolerance), abs=1e-4)


def test_medpy_matches_its_package(device):
    binary = pytest.importorskip("medpy.metric.binary")
    for *pair, spacing, _ in random_shapes(40):
        score = faltung.compare(*pair, spacing=spacing, distances=True, convention="medpy", device=device)[1]
        expected = [metric(*pair, spacing) for metric in (binary.hd, binary.hd95, binary.assd)]
        assert distances_in(score)[:3] == pytest.approx(expected, abs=1e-4)


def test_the_listed_scores_of_real_volumes(masks, device):
    sitk = pytest.importorskip("SimpleITK")
    table = csv.DictReader((masks / "pairs.tsv").read_text().splitlines(), delimiter="\t")
    checked = 0
    for names, group in itertools.groupby(table, lambda row: (row["prediction"], row["reference"])):
        rows = {row["label"]: row for row in group}
        pair = [sitk.ReadImage(masks / name) for name in names]
        options = {"labels": [], "regions": {f"_{key}": [*map(int, key.split("+"))] for key in rows}}
        options |= {"ignore_geometry": True, "distances": True, "device": device}
        medpy, deepmind = (
            faltung.compare(*pair, convention=name, **options) for name in ("medpy", "deepmind")
        )
        for key, row in rows.items():
            pooled = float(row["HD95_pooled"])
            listed = [pooled, float(row["deepmind_HD95"]), float(row["deepmind_NSD_2mm"])]
            if math.isinf(pooled):  # The package has no result for one empty mask.
                listed = [math.inf, math.inf, 0]
            found = [medpy[f"_{key}"].hd95, deepmind[f"_{key}"].hd95, deepmind[f"_{key}"].nsd]
            assert found == pytest.approx(listed, abs=1e-4, nan_ok=True), (names, key)
            checked += 1
    assert checked > 80


def lesion_case(seed):
    """Boxes of all sizes. The prediction shifts, splits, merges and misses them, and has false ones."""
    random = np.random.default_rng(seed)
    predicted, actual = np.zeros((2, 36, 44, 52), bool)
    for fate in [*range(5), *random.integers(5, size=5)]:
        corner, sides = random.integers(1, np.array(actual.shape) - 3), random.integers(1, 8, 3)
        actual[*map(slice, corner, corner + sides)] |= fate != 0
        corner += random.integers(-1, 2, 3)
        box = tuple(map(slice, corner, corner + sides + (12 if fate == 3 else 0)))
        predicted[box] |= fate != 1
        if fate == 2:
            predicted[box][sides[0] // 2 :][:1] = False
    return predicted, actual


def lesion_scores(predicted, actual, spacing, dilation=3, least_volume=50, penalty=374):
    """The rules of BraTS 2023."""
    full, edges = np.ones((3, 3, 3)), ndimage.generate_binary_structure(3, 2)
    components, found = ndimage.label(predicted, full)
    groups, lesions = ndimage.label(ndimage.binary_dilation(actual, edges, dilation), full)
    false, missed, dices, lengths = set(range(1, found + 1)), 0, [], []
    for number in range(1, lesions + 1):
        lesion = actual & (groups == number)
        serving = set(components[ndimage.binary_dilation(lesion, edges, dilation)]) - {0}
        false -= serving
        if lesion.sum() * np.prod(spacing) <= least_volume:
            continue
        match = np.isin(components, list(serving))
        missed += not serving
        dices.append(2 * np.sum(match & lesion) / (match.sum() + lesion.sum()))
        lengths.append(deepmind_distances(match, lesion, spacing, 2)[1] if serving else penalty)
    count = len(dices) + len(false)
    return [
        len(dices) - missed,
        len(false),
        missed,
        sum(dices) / count,
        (sum(lengths) + penalty * len(false)) / count,
    ]


@pytest.mark.parametrize(
    "rules", [{}, {"dilation": 1, "least_volume": 2, "penalty": 100}], ids=["glioma", "own"]
)
def test_brats_follows_its_rules(device, rules):
    kinds = np.zeros(3)
    for seed in range(6):
        pair, spacing = lesion_case(seed), (1.5, 0.9, 1.1) if seed % 2 else (1, 1, 1)
        options = {"instances": "brats", "lesions": rules, "distances": True, "device": device}
        score = faltung.compare(*pair, spacing=spacing, **options)[1]
        found = [
            score.instance_tp,
            score.instance_fp,
            score.instance_fn,
            score.instance_dice,
            score.instance_hd95,
        ]
        assert found == pytest.approx(lesion_scores(*pair, spacing, **rules), abs=1e-4), seed
        kinds += found[:3]
    assert kinds.all()


def test_components_match_scipy(device):
    values = label_volume((9, 14, 37), [0] * 9 + [1, 2]) * np.float32(0.3)
    numbers, count = faltung.label_components(values, threshold=0.5, device=device)
    expected, number = ndimage.label(values >= 0.5, np.ones((3, 3, 3)))
    assert (count, numbers.dtype) == (number, np.int32)
    assert np.array_equal(numbers, expected)
