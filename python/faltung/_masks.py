"""How a predicted segmentation agrees with a reference."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, SupportsIndex

import numpy as np

from faltung import _native
from faltung._alignment import NamedAxes, aligned, values_of
from faltung._arrays import Array, on_stream, produce
from faltung._cache import with_room
from faltung._compare_options import Tolerance, lesion_rules, regions_of, spacing_of, tolerances_of
from faltung._images import is_image
from faltung._mask_operands import PackedMask, array_of, mask_operand, packed_shape, pair_of, threshold_for
from faltung._options import (
    CompareOptions,
    Convention,
    CountOptions,
    Instances,
    Integers,
    flag,
    integer,
    text,
)
from faltung._process import usable_device
from faltung._scores import ConfusionMatrix, Counts, scores_of_items


def compare(
    prediction: Array | PackedMask,
    reference: Array | PackedMask,
    *,
    labels: Integers | None = None,
    regions: Mapping[str, Integers] | None = None,
    ignore: SupportsIndex | None = None,
    threshold: float | None = None,
    reference_threshold: float | None = None,
    spacing: float | Iterable[float] | None = None,
    ignore_geometry: bool = False,
    distances: bool = False,
    convention: Convention = "monai",
    tolerance: Tolerance = 2.0,
    instances: Instances | None = None,
    lesions: Mapping[str, float] | None = None,
    batch_axes: int = 0,
    channel_axis: int | None = None,
    device: str = "auto",
    stream: Any = None,
) -> Any:
    """Scores a segmentation against a reference, and waits for the result.

    Args:
        prediction, reference: Arrays of one shape on one device, of any real types or bfloat16, or packed
            masks. Paths of files, and images of SimpleITK or nibabel, are aligned by their geometry.
            Floating-point labels within 0.001 of a whole number are rounded. With a threshold, if either is
            bool or packed, or for 0 and 255 against 0 and 1, both are masks of the one label 1.
        labels: Those to score. By default all that occur in either operand, except 0 and `ignore`. Where
            masks are compared, the reference's is the union of these.
        regions: Names for unions of labels, such as `{"lungs": [2, 3]}`, which are scored as well.
        ignore: Voxels where the reference has this label are left out of both operands.
        threshold: The prediction's numbers are true from this value up. A reference of fractions is cut
            alike, and one of whole numbers is true but for 0. If it has several such values and the threshold
            is over 1, it needs `labels` or `reference_threshold`.
        reference_threshold: The reference's numbers are true from this value up.
        spacing: Between voxel centres, for each spatial axis in the arrays' order, or one for all. By default
            that of the images, or else 1.
        ignore_geometry: Whether to compare images by index, with the reference's spacing.
        distances: Whether to measure `hd`, `hd95`, `assd` and `nsd`.
        convention: Whose surfaces and percentiles the distances follow.
        tolerance: Of `nsd`, in the unit of the spacing. A mapping such as `{5: 3.5}` gives it for single
            labels or regions, and under the key `None` for all others, which otherwise have 2.
        instances: What counts as one object, if objects are to be matched and scored too.
        lesions: For `instances="brats"`, any of `dilation`, `least_volume` and `penalty`. They are 3, 50 and
            374 by default.
        batch_axes: Each index along this many first axes is an item, which is scored by itself.
        channel_axis: Along this axis, channel c is the mask of label c.
        device, stream: As in `convolve`.

    Returns:
        A mapping with a `Score` for each label and then for each region's name: `result[1].dice`. It also
        has the attributes `convention`, `reference_rule` and `spacing`. With `batch_axes`, a list of such
        mappings, for the items in C order.
    """
    named = NamedAxes(
        integer("batch_axes", batch_axes),
        None if channel_axis is None else integer("channel_axis", channel_axis),
    )
    measures = flag("distances", distances)
    prediction, reference, own_spacing = aligned(
        prediction, reference, ignore_geometry, named, ignore, measures
    )
    with on_stream(array_of(prediction), stream) as predicted:
        pair = pair_of(predicted, prediction, reference)
        options = CompareOptions(
            None if labels is None else pair.labels("labels", labels),
            regions_of(regions, pair),
            pair.ignored(ignore),
            threshold_for(prediction, "threshold", threshold),
            threshold_for(reference, "reference_threshold", reference_threshold),
            spacing_of(spacing, own_spacing),
            measures,
            text("convention", convention),
            *tolerances_of(tolerance),
            None if instances is None else text("instances", instances),
            lesion_rules(lesions, instances),
            *named,
            pair.device(device),
        )
        found = pair.run(_native.compare, options, *pair.packed)
    items = scores_of_items(*found, options)
    return items if named.batch else items[0]


def count_masks(
    prediction: Array | PackedMask,
    reference: Array | PackedMask,
    *,
    threshold: float | None = None,
    reference_threshold: float | None = None,
    labels: Integers | None = None,
    ignore: SupportsIndex | None = None,
    ignore_geometry: bool = False,
    batch_axes: int = 0,
    device: str = "auto",
    stream: Any = None,
) -> Counts:
    """Counts how two masks agree, where every label but 0 is true, or in the reference those of `labels`.

    With a threshold, or if either is bool or packed, they are read and refused as in `compare`.
    Each index along the first `batch_axes` axes is counted by itself, as for slices or the items of a batch.
    The counts are then NumPy arrays of the shape of those axes. The other arguments are those of `compare`.
    """
    rank = integer("batch_axes", batch_axes)
    prediction, reference, _ = aligned(prediction, reference, ignore_geometry, NamedAxes(), ignore)
    with on_stream(array_of(prediction), stream) as predicted:
        pair = pair_of(predicted, prediction, reference)
        options = CountOptions(
            threshold_for(prediction, "threshold", threshold),
            threshold_for(reference, "reference_threshold", reference_threshold),
            None if labels is None else pair.labels("labels", labels),
            pair.ignored(ignore),
            rank,
            pair.device(device),
        )
        rows = np.frombuffer(pair.run(_native.count_masks, options, *pair.packed), np.int64)
    if rank == 0:
        return Counts(*rows.tolist())
    batch = (pair.packed[0] or pair.prediction.shape)[:rank]
    return Counts(*rows.reshape(-1, 4).T.copy().reshape(4, *batch))


def confusion_matrix(
    prediction: Array,
    reference: Array,
    *,
    ignore: SupportsIndex | None = None,
    ignore_geometry: bool = False,
    device: str = "auto",
    stream: Any = None,
) -> ConfusionMatrix:
    """Counts the voxels of each pair of labels that occurs. The arguments are those of `compare`."""
    if isinstance(prediction, PackedMask) or isinstance(reference, PackedMask):
        raise TypeError("an operand is a packed mask, which has no labels; use count_masks")
    prediction, reference, _ = aligned(prediction, reference, ignore_geometry, NamedAxes(), ignore)
    with on_stream(array_of(prediction), stream) as predicted:
        pair = pair_of(predicted, prediction, reference)
        found, pairs = pair.run(_native.confusion_matrix, pair.ignored(ignore), pair.device(device))
    labels = np.frombuffer(found, np.int64)
    *sides, counts = np.frombuffer(pairs, np.int64).reshape(-1, 3).T
    if len(labels) and labels[0] < 0:
        operands = zip((pair.prediction, pair.reference), sides, strict=True)
        if any(each.dtype == "uint64" and side.min() < 0 for each, side in operands):
            labels, sides = np.sort(labels.view(np.uint64)), [side.view(np.uint64) for side in sides]
    return ConfusionMatrix(labels=labels, prediction=sides[0], reference=sides[1], counts=counts)


def pack_mask(mask: Array, *, threshold: float | None = None, stream: Any = None) -> PackedMask:
    """Packs a mask to one bit a voxel, on its device, for `compare` and `count_masks`.

    Values of `threshold` or more are true. Without it, all but zero are.
    """
    if isinstance(mask, PackedMask):
        raise TypeError("the mask is packed already; expected an array")
    if is_image(mask):
        raise TypeError(
            "the mask is an image, and a packed mask has no geometry to align it by; compare the image "
            "itself, or pack its array to compare by index"
        )
    with on_stream(array_of(mask), stream) as array:
        source = mask_operand(array, "mask")
        usable_device("cpu", source.device)
        pack = partial(_native.pack_mask, threshold_for(mask, "threshold", threshold))
        size = (math.prod(source.shape) + 7) // 8
        return PackedMask(with_room(lambda: produce(pack, source, (size,), "uint8")), source.shape)


def label_components(
    labels: Array | PackedMask, *, threshold: float | None = None, device: str = "auto", stream: Any = None
) -> tuple[Array, int]:
    """Numbers the connected components of a mask or a label volume of up to three axes.

    Voxels of one label other than 0 are connected if they share a face, an edge or a corner. With
    `threshold`, all values of that or more are one mask. For a mask, `scipy.ndimage.label` with a full
    structure gives the same. The other arguments are those of `compare`.

    Returns:
        An int32 array beside the operand, and the count of components. The background is 0, and components
        count from 1 in the order of their first voxels in C order.
    """
    values = values_of(labels)
    with on_stream(array_of(values), stream) as array:
        source, packed = mask_operand(array, "mask"), packed_shape(values)
        worker = usable_device(text("device", device), source.device)
        label = partial(
            _native.label_components, threshold_for(values, "threshold", threshold), worker, packed
        )
        counts: list[int] = []
        shape = source.shape if packed is None else packed
        numbers = with_room(
            lambda: produce(lambda *views: counts.append(label(*views)), source, shape, "int32")
        )
    return numbers, counts[-1]
