"""From a file to an array and its calibration."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._files.calibration import Calibration, calibration_as_read, path_of, stamp_of
from faltung._files.gaps import Mask, marked_gaps, view_of
from faltung._files.messages import warn_caller, with_keywords
from faltung._options import integers


def numbers_of(reader: _native.Reader, *, as_stored: bool = False) -> NDArray[Any]:
    """Of the selected image, with its no-data value in the gaps."""
    header = reader.stored_header() if as_stored else reader.header()
    numbers = np.empty(header.shape, header.dtype)
    reader.read(view_of(numbers), as_stored)
    return numbers


def samples_of(reader: _native.Reader) -> tuple[NDArray[Any], Mask | None]:
    """Of the selected image. Floats have NaN in their gaps, and integers a mask."""
    values = numbers_of(reader)
    gaps = marked_gaps(values, reader.header())
    if gaps is None or values.dtype.kind not in "fc":
        return values, gaps
    values[gaps] = np.nan
    return values, None


def joint_header(reader: _native.Reader, images: Iterable[int], path: Path) -> _native.Header:
    """Of the one image, or of the stack of several."""
    headers = []
    for image in (images := list(images)):
        reader.select(image)
        headers.append(reader.header())
    if header := headers[0] if len(headers) == 1 else _native.stacked(headers):
        return header
    cause = "their no-data values" if all(each.shape == headers[0].shape for each in headers) else "shape"
    raise ValueError(
        f"{path}: the images {reader.list_images(images)} differ in {cause}, so one array cannot hold them; "
        f"read each by itself, as with image={images[0]}"
    )


def _chosen(reader: _native.Reader, image: Any) -> list[int]:
    if image is None:
        return reader.default_images()
    if isinstance(image, str):
        return reader.chosen_images(image)
    return reader.chosen_images(",".join(str(int(number)) for number in integers("image", image)))


def _stack(
    reader: _native.Reader, images: list[int], header: _native.Header
) -> tuple[NDArray[Any], Mask | None]:
    values = np.empty(header.shape, header.dtype)
    has_mask = values.dtype.kind in "biu" and header.nodata is not None
    mask = np.zeros(header.shape, bool) if has_mask else None
    for index, image in enumerate(images):
        reader.select(image)
        values[index], gaps = samples_of(reader)
        if gaps is not None and mask is not None:
            mask[index] = gaps
        elif gaps is not None:
            values[index][gaps] = np.nan
    return values, mask


def read(
    path: str | os.PathLike[str], *, image: SupportsIndex | str | Iterable[SupportsIndex] | None = None
) -> tuple[NDArray[Any], Calibration]:
    """Reads a TIFF, PNG, FITS, NIfTI, NRRD, MetaImage or .npy file, whose format its contents tell.

    Args:
        path: The file.
        image: Which of a file's images to read: a number from 0, several numbers, a name such as "SCI", or
            "all". By default the first and its peers, which are the FITS extensions of its name, all series
            of a TIFF, and all frames of a PNG. Several images are stacked along a new first axis R.

    Returns:
        The values and their `Calibration`. The array has its slowest axis first, as in (z, y, x), in every
        format. Gaps in floats are NaN. Integers that have a no-data value come as a masked array.
    """
    file = path_of(path)
    stamp = stamp_of(file)
    with with_keywords():
        reader = _native.Reader(file, False)
        images = _chosen(reader, image)
        header = joint_header(reader, images, file)
        values, mask = samples_of(reader) if len(images) == 1 else _stack(reader, images, header)
    notes = [*reader.notes(), reader.header().meaning_lost_in(_native.Format.npy)]
    warn_caller(f"{file}: {note}" for note in notes if note)
    calibration = calibration_as_read(header, file, reader.format, images, stamp)
    return values if mask is None else np.ma.MaskedArray(values, mask), calibration
