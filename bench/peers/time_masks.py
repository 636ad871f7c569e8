"""Times one peer on the volumes that `faltung bench compare --save` wrote, and prints JSON for each case.

As in faltung's benchmark, the data lies on the device and a call ends with its result on the host.
"""

import argparse
import ctypes
import importlib
import json
import subprocess
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from peers.convolution import Variant
from peers.time_convolution import median_ms

FOLDER = Path(__file__).resolve().parent
MATRIX_WIDTH = 106
SLOW_MS = 100

# The name of a case of `faltung bench compare`, and a call that returns its counts.
Cases = Iterator[tuple[str, Callable[[], Any]]]


def mask_of(xp: Any, labels: Any) -> Any:
    """As in bench/program/label_volumes.cpp."""
    mixed = labels * 157
    return xp.concatenate([mixed & (1 << bit) != 0 for bit in range(8)]).reshape([2 * len(labels)] * 3)


def cast(xp: Any, array: Any, dtype: str) -> Any:
    return xp.asarray(array, dtype=getattr(xp, dtype))


def probabilities_of(xp: Any, predicted: Any, actual: Any) -> tuple[Any, Any]:
    slices = len(predicted) // 8
    return cast(xp, predicted[:slices], "float32") * 0.6 + 0.2, actual[:slices]


def array_cases(xp: Any, prediction: Any, reference: Any) -> Cases:
    """NumPy, CuPy and PyTorch spell all of this alike."""

    def count(predicted: Any, actual: Any, *axes: tuple[int, ...]) -> Any:
        return [xp.count_nonzero(mask, *axes).tolist() for mask in (predicted & actual, predicted, actual)]

    def confuse(predicted: Any, actual: Any, dtype: str) -> Any:
        codes = cast(xp, predicted, dtype) * MATRIX_WIDTH + actual
        return xp.bincount(codes.ravel(), minlength=MATRIX_WIDTH**2).tolist()

    masks = mask_of(xp, prediction), mask_of(xp, reference)
    yield "bytes", partial(count, *masks)
    yield "slices", partial(count, *masks, (1, 2))
    probabilities, actual = probabilities_of(xp, *masks)
    yield "probabilities", lambda: count(probabilities >= 0.5, actual)
    yield "confusion", partial(confuse, prediction, reference, "int16")
    wide = cast(xp, prediction, "int64"), cast(xp, reference, "int64")
    yield "confusion-int64", partial(confuse, *wide, "int64")


def numpy_cases(prediction: Any, reference: Any) -> Cases:
    yield from array_cases(np, prediction, reference)
    if hasattr(np, "bitwise_count"):
        first, second = (np.packbits(mask_of(np, each)).view(np.uint64) for each in (prediction, reference))
        yield "packed", lambda: [np.bitwise_count(words).sum() for words in (first & second, first, second)]


def gpu_cases(module: str, *volumes: Any) -> Cases:
    xp = importlib.import_module(module)
    place = {"device": "cuda"} if module == "torch" else {}
    return array_cases(xp, *(xp.asarray(volume, **place) for volume in volumes))


def thrust_library() -> ctypes.CDLL:
    library = FOLDER.parents[1] / "build/libthrust_masks.so"
    if not library.exists():
        library.parent.mkdir(exist_ok=True)
        flags = ["-O2", "-arch=native", "-shared", "-Xcompiler", "-fPIC"]
        subprocess.run(["nvcc", FOLDER / "thrust_masks.cu", "-o", library, *flags], check=True)
    return ctypes.CDLL(str(library))


def thrust_cases(*volumes: Any) -> Cases:
    import cupy

    library = thrust_library()

    def count(case: str, predicted: Any, actual: Any) -> Any:
        sums = (ctypes.c_uint * 3)()
        pointers = (ctypes.c_void_p(array.data.ptr) for array in (predicted, actual))
        getattr(library, f"count_{case}")(*pointers, ctypes.c_int64(predicted.size), sums)
        return list(sums)

    masks = [mask_of(cupy, cupy.asarray(volume)) for volume in volumes]
    words = [cupy.packbits(mask.ravel()).view(np.uint64) for mask in masks]
    operands = {"bytes": masks, "packed": words, "probabilities": probabilities_of(cupy, *masks)}
    for case, pair in operands.items():
        yield case, partial(count, case, *pair)


PEERS: dict[str, Callable[..., Cases]] = {
    "Thrust": thrust_cases,
    "CuPy": partial(gpu_cases, "cupy"),
    "PyTorch": partial(gpu_cases, "torch"),
    "NumPy": numpy_cases,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--milliseconds", type=float, default=30)
    arguments = parser.parse_args()
    volumes = [np.load(arguments.folder / f"blobs_{role}.npy") for role in ("prediction", "reference")]
    for case, call in PEERS[arguments.peer](*volumes):
        start = time.perf_counter()
        answer = zlib.crc32(np.array(call(), np.int64).tobytes())
        ms = 1e3 * (time.perf_counter() - start)
        # NumPy compiles nothing, so a long first call is like any other.
        if arguments.peer != "NumPy" or ms < SLOW_MS:
            ms = median_ms(Variant(call), arguments.milliseconds)
        print(json.dumps({"case": case, "ms": ms, "answer": answer}), flush=True)


if __name__ == "__main__":
    main()
