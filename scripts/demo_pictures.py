"""The demo's pictures, made with the standard library alone so that the demo starts soon.

demo_pictures.py pattern OUT.png          rings that grow finer outwards
demo_pictures.py show IN.npy OUT.png      a C-order float32 array, with its contrast stretched
"""

import ast
import math
import mmap
import struct
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path

PATTERN_SIDE = 1024
LONGEST_SHOWN_SIDE = 2048


def write_png(path: Path, rows: list[bytes], channels: int = 1) -> None:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    colour_type = {1: 0, 3: 2}[channels]
    header = struct.pack(">IIBBBBB", len(rows[0]) // channels, len(rows), 8, colour_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


def pattern(path: Path) -> None:
    phases = [(index - PATTERN_SIDE / 2) ** 2 / (1.5 * PATTERN_SIDE) for index in range(PATTERN_SIDE)]
    write_png(path, [bytes(round(127.5 * (1 + math.cos(y + x))) for x in phases) for y in phases])


def middle_plane(path: Path) -> tuple[list[list[float]], int]:
    """The rows of the middle image, thinned out if it is large and without alpha, and their channels."""
    with path.open("rb") as file:
        contents = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 10 + int.from_bytes(contents[8:10], "little")
    shape = ast.literal_eval(contents[10:start].decode())["shape"]
    if math.prod(shape) == 0:
        sys.exit("The image is empty, so there is no picture.")
    has_colour = len(shape) > 2 and shape[-1] <= 4
    *planes, height, width, stored = shape if has_colour else (1, *shape, 1)
    values = memoryview(contents)[start:].cast("f")[math.prod(planes) // 2 * height * width * stored :]
    step = math.ceil(max(height, width) / LONGEST_SHOWN_SIDE)
    channels = 3 if stored >= 3 else 1
    columns = [x * stored + channel for x in range(0, width, step) for channel in range(channels)]
    return [[values[y * width * stored + i] for i in columns] for y in range(0, height, step)], channels


def show(source: Path, path: Path) -> None:
    rows, channels = middle_plane(source)
    levels = sorted(value for row in rows[::4] for value in row if math.isfinite(value)) or [0.0]
    black, white = levels[len(levels) // 500], levels[-1 - len(levels) // 500]
    gain = 255 / ((white - black) or 1)

    def shades(row: Iterable[float]) -> bytes:
        return bytes(round((min(value, white) - black) * gain) if value > black else 0 for value in row)

    write_png(path, [shades(row) for row in rows], channels)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["pattern", out]:
            pattern(Path(out))
        case ["show", array, out]:
            show(Path(array), Path(out))
        case _:
            sys.exit(__doc__)
