"""Draws the demo's rings, which grow finer outwards, with the standard library alone so that it starts soon.

Usage: demo_pattern.py OUT.png
"""

import math
import struct
import sys
import zlib
from pathlib import Path

SIDE = 1024


def write_png(path: Path, rows: list[bytes]) -> None:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


def pattern(path: Path) -> None:
    phases = [(index - SIDE / 2) ** 2 / (1.5 * SIDE) for index in range(SIDE)]
    write_png(path, [bytes(round(127.5 * (1 + math.cos(y + x))) for x in phases) for y in phases])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    pattern(Path(sys.argv[1]))
