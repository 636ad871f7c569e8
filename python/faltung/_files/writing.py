"""From an array and its calibration to a file."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays import Array, dtype_name, host_values
from faltung._arrays.masked import split_mask
from faltung._files.calibration import (
    Calibration,
    Provenance,
    calibration_of,
    changed_field,
    header_of,
    path_of,
    stamp_of,
)
from faltung._files.gaps import Mask, marked_gaps, numbers_to_store, view_of
from faltung._files.messages import warn_caller, with_keywords
from faltung._files.reading import joint_header, numbers_of, samples_of
from faltung._images import is_image
from faltung._options import Integers, flag, integers, real

_HISTORY = f"faltung {_native.version()}: values computed in Python"
_WITHOUT_SOURCE = "or write the calibration alone with dataclasses.replace(calibration, source=None)"


class Request(NamedTuple):
    path: Path
    values: NDArray[Any]
    mask: Mask | None
    #: Whether the samples that equal `nodata` are gaps. A file's own value says nothing about new samples.
    is_marked: bool
    calibration: Calibration
    offset: tuple[int, ...]
    dtype: str | None

    def item(self, index: int) -> "Request":
        mask = None if self.mask is None else self.mask[index]
        return self._replace(values=self.values[index], mask=mask, offset=self.offset[1:])

    @property
    def nodata(self) -> float | None:
        return None if self.calibration.nodata is None else real("nodata", self.calibration.nodata)


class Result(NamedTuple):
    header: _native.Header
    numbers: NDArray[Any]


def _offset(given: Integers | None, shape: tuple[int, ...], calibration: Calibration) -> tuple[int, ...]:
    grid = shape if calibration.shape is None else tuple(calibration.shape)
    fault = f"the array is {shape}, but the calibration is of {grid}"
    if len(grid) != len(shape):
        raise ValueError(f"{fault}; describe other axes with a Calibration of your own")
    if given is None and grid != shape:
        raise ValueError(
            f"{fault}; give the indices of the array's first element in that grid as offset or, if you have "
            "binned, subsampled or transposed it, a Calibration of your own"
        )
    offset = integers("offset", given, 64) or (0,) * len(shape)
    if len(offset) != len(shape):
        raise ValueError(f"offset is {offset}, but the array is {shape}; expected an index for each axis")
    return offset


def _result(request: Request, header: _native.Header) -> Result:
    header = header.on_shifted_grid(request.values.shape, request.offset)
    mask = request.mask
    if request.is_marked:
        marked = marked_gaps(np.asarray(request.values, order="C"), header)
        mask = marked if marked is not None and marked.any() else None
    return Result(header, numbers_to_store(request.values, mask, request.dtype, header, request.path))


def _described_result(request: Request) -> Result:
    header = header_of(request.calibration, request.values.shape)
    header.nodata = request.nodata
    return _result(request, header)


def _has_the_samples_of(reader: _native.Reader, request: Request) -> bool:
    """Whether the array is the selected image, or a box of it."""
    box = tuple(slice(at, at + n) for at, n in zip(request.offset, request.values.shape, strict=True))
    if any(part.start < 0 or part.stop > n for part, n in zip(box, reader.header().shape, strict=True)):
        return False
    own, own_mask = samples_of(reader)
    no_gaps = np.broadcast_to(False, request.values.shape)
    gaps = no_gaps if request.mask is None else request.mask
    if not np.array_equal(gaps, no_gaps if own_mask is None else own_mask[box]):
        return False
    own, values = own[box], request.values
    return bool(np.all((own == values) | ((own != own) & (values != values)) | gaps))


def _result_in_place_of(reader: _native.Reader, request: Request, whole: Calibration, dtype: str) -> Result:
    """For the selected image. `whole` and `dtype` are what `read` gave for all that were chosen."""
    header, given = reader.header(), request.calibration
    keeps_unit = given.value_unit == whole.value_unit
    is_unfiltered = request.values.dtype.name == dtype and _has_the_samples_of(reader, request)
    is_whole = request.values.shape == tuple(header.shape)
    if is_unfiltered and is_whole and keeps_unit and given.nodata == whole.nodata and not request.dtype:
        return Result(reader.stored_header(), numbers_of(reader, as_stored=True))
    header.note_new_values()
    if not is_unfiltered:
        header.note_unknown_filter(_HISTORY)
    if not keeps_unit:
        header.drop_unit_of_values()
        header.value_unit = given.value_unit
    if given.nodata != whole.nodata:
        header.nodata = request.nodata
    return _result(request, header)


def _results_in_source(request: Request, source: Path, known: Provenance) -> dict[int, Result]:
    """By the number of the image that each one replaces."""
    if not source.exists() or stamp_of(source) != known.stamp:
        raise ValueError(
            f"{source} has changed or gone since it was read, so its metadata cannot be carried over; read "
            f"it again, {_WITHOUT_SOURCE}"
        )
    reader = _native.Reader(source, False)
    header = joint_header(reader, known.images, source)
    if name := changed_field(request.calibration, header):
        raise ValueError(
            f"the calibration's {name} differs from that of {source}, whose metadata would contradict it; "
            f"leave it as it was, {_WITHOUT_SOURCE}"
        )
    is_stack = len(known.images) > 1
    if is_stack and (len(request.values), request.offset[0]) != (len(known.images), 0):
        raise ValueError(
            f"the array is {request.values.shape}, but {len(known.images)} images of {source} were read; "
            f"give a result for each, {_WITHOUT_SOURCE}"
        )
    results, whole = {}, calibration_of(header)
    for index, image in enumerate(known.images):
        reader.select(image)
        item = request.item(index) if is_stack else request
        results[image] = _result_in_place_of(reader, item, whole, known.dtype)
    return dict(sorted(results.items()))


def _refuse_loss_in_place(path: Path, format_: _native.Format, source: Path, known: Provenance) -> None:
    if not (path.exists() and source.exists() and path.samefile(source)):
        return
    if format_ != known.format:
        raise ValueError(f"{path}: is not in the format that its extension names; write to another name")
    if format_ == _native.Format.tiff and _native.has_microscope_tags(source):
        raise ValueError(
            f"{path}: would lose the microscope's own tags, which cannot be copied; write to another name"
        )


def write(
    path: str | os.PathLike[str],
    values: Array,
    calibration: Calibration | None = None,
    *,
    dtype: Any = None,
    offset: Integers | None = None,
    compress: bool = False,
) -> None:
    """Writes an array in the format that the path's extension names. The file appears only when it is whole.

    Args:
        path: It may be the file that was read.
        values: An array of any kind. NaN and masked samples are gaps.
        calibration: As `read` gave it, or your own. A file of the format that was read also gets all other
            metadata that is still true, and a copy of the images that were not read.
        dtype: The type to store, by default that of `values`. Integers are rounded and saturate.
        offset: The indices of the array's first element in the calibration's grid. It is needed if their
            shapes differ, as after cropping or the modes "valid" and "full".
        compress: For NRRD and MetaImage.
    """
    file = path_of(path)
    if calibration is None:
        calibration = Calibration()
    if not isinstance(calibration, Calibration):
        raise TypeError(f"calibration is of type {type(calibration).__name__}; expected a Calibration")
    if is_image(values):
        raise TypeError(
            "the array is an image, whose geometry would be lost; save it with its own library, or give its "
            "array and a Calibration"
        )
    known = calibration._provenance
    bare, mask = split_mask(values)
    samples = host_values(bare, "array")
    request = Request(
        file,
        samples,
        None if mask is None else np.broadcast_to(mask, samples.shape),
        bare is values and calibration.nodata != (known.nodata if known else None),
        calibration,
        _offset(offset, samples.shape, calibration),
        None if dtype is None else dtype_name(dtype),
    )
    source = None if calibration.source is None else path_of(calibration.source)
    if source and not known:
        raise ValueError(
            f"source is {source}, but only `read` can set it; start from that file's calibration"
        )
    with with_keywords():
        format_ = _native.format_of_output(file)
        if source and known:
            _refuse_loss_in_place(file, format_, source, known)
        if source and known and known.format == format_ != _native.Format.npy:
            results = _results_in_source(request, source, known)
        else:
            results, source = {0: _described_result(request)}, None
        headers = [result.header for result in results.values()]
        for header in headers:
            header.compress = flag("compress", compress)
        rest = source if _native.holds_several_images(format_) else None
        views = [view_of(result.numbers) for result in results.values()]
        _native.write_images(file, headers, views, rest, list(results) if rest else [])
    notes = []
    if headers[0].loses_pose(format_):
        notes.append("lacks the place and orientation in the patient; .nii, .nrrd, .mha and .tif keep them")
    if known and format_ not in (known.format, _native.Format.npy, _native.Format.raw):
        notes.append(known.loss)
    warn_caller(f"{file}: {note}" for note in notes if note)
