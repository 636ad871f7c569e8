"""The problems: seeded random ones, and shapes on which a peer is known to be strong."""

import math
import random
from dataclasses import dataclass, replace
from typing import TypeVar

from results import shape_text

Shape = tuple[int, ...]
Choice = TypeVar("Choice")

# Few values, so that problems share their compiled programs.
EXTENTS = {
    1: (1000, 4096, 16000, 48000, 100_000, 441_000, 2**20, 2_880_000, 10**7, 2**26),
    2: (28, 64, 128, 224, 256, 480, 512, 640, 1000, 1024, 1080, 1920, 2048, 3000, 4096, 8192),
    3: (16, 32, 50, 64, 96, 128, 181, 256, 300, 512, 1024),
}
TAPS = {
    1: (3, 5, 9, 31, 101, 255, 1025, 4097, 16385, 65537),
    2: (3, 3, 5, 5, 7, 9, 11, 15, 16, 21, 31, 63, 127, 255),
    3: (3, 3, 5, 7, 9, 15, 31, 63),
}
LARGEST_SEPARABLE = 63


@dataclass(frozen=True)
class Problem:
    extents: Shape  # Of the filtered axes.
    taps: Shape
    dtype: str = "float32"
    out: str = "float32"
    batch: int = 0  # Items or channels; 0 for no such axis.
    layout: str = "C"  # Or "Fortran", "channels-last" or "cropped".
    mode: str = "same"
    boundary: str = "constant"
    kernel: str = "dense"  # Or "complex", "separable", "Gaussian" or "Laplacian".
    stack: int = 0  # Kernels: one for each item, or a bank if there is no batch.
    drop_in: bool = False  # Whether faltung.scipy.ndimage is called, and not a plan.

    @property
    def shape(self) -> Shape:
        batch = (self.batch,) if self.batch else ()
        return self.extents + batch if self.layout == "channels-last" else batch + self.extents

    @property
    def axes(self) -> Shape:
        first = int(self.batch > 0 and self.layout != "channels-last")
        return tuple(range(first, first + len(self.extents)))

    @property
    def samples(self) -> int:
        return math.prod(self.extents) * max(1, self.batch, self.stack)

    @property
    def padded_samples(self) -> int:
        return math.prod(map(sum, zip(self.extents, self.taps, strict=True))) * max(1, self.batch, self.stack)

    @property
    def sigma(self) -> float:
        """Of a Gaussian, which ends at four of them."""
        return self.taps[0] // 2 / 4

    def __str__(self) -> str:
        image = f"{shape_text(self.shape)} {self.dtype}"
        if "int" in self.out:
            image += " in and out"
        kernel = f"{self.kernel} {shape_text(self.taps)}"
        if self.kernel == "Gaussian":
            kernel = f"Gaussian of sigma {self.sigma:g}"
        if self.stack:
            kernel += " for each item" if self.batch else f" in a bank of {self.stack}"
        options = [
            word for word in (self.layout, self.mode, self.boundary) if word not in ("C", "same", "constant")
        ]
        return ", ".join([*["`ndimage.convolve`"] * self.drop_in, image, kernel, *options])


def weighted(rng: random.Random, weights: dict[Choice, int]) -> Choice:
    return rng.choices(list(weights), list(weights.values()))[0]


def draw_sizes(rng: random.Random, rank: int) -> tuple[Shape, Shape]:
    """Rows and columns are alike in both the image and most kernels; depth is on its own."""
    sides = EXTENTS[rank]
    place = rng.randrange(len(sides))
    width = sides[min(place + rng.choice((0, 0, 1)), len(sides) - 1)]
    extents = (rng.choice(sides[:-2]), sides[place], width)[-rank:]
    side = rng.choice(TAPS[rank])
    taps = weighted(
        rng,
        {
            (side,) * rank: 16,
            (rng.choice(TAPS[rank]), *(side,) * (rank - 1)): 3,
            extents: 1 if rank < 3 else 0,
        },
    )
    return extents, taps


def draw(rng: random.Random, rank: int) -> Problem:
    extents, taps = draw_sizes(rng, rank)
    dtype = weighted(rng, {"float32": 9, "uint8": 3, "uint16": 3, "float64": 3, "complex64": 2})
    is_integer = "int" in dtype
    layout = weighted(
        rng, {"C": 12, "Fortran": 2 * (rank > 1), "channels-last": 3 * (rank < 3), "cropped": 2}
    )
    batch = weighted(rng, {0: 12, 4: 2, 16: 2, 100: 2, 1000: 1})
    mode = weighted(rng, {"same": 7, "valid": 1 + (taps != extents), "full": 1})
    boundary = weighted(rng, {"constant": 5, "reflect": 3, "nearest": 1, "wrap": 1})
    kernel = "complex" if dtype == "complex64" and rng.random() < 0.7 else "dense"
    if kernel == "dense" and rank > 1 and max(taps) <= LARGEST_SEPARABLE and rng.random() < 0.35:
        kernel = "separable"
    if taps == extents:
        mode = "full"
    problem = Problem(
        extents,
        taps,
        dtype,
        out="float32" if is_integer and rng.random() < 0.5 else dtype,
        batch=(2 if rank == 1 else 3) if layout == "channels-last" else batch,
        layout=layout,
        mode=mode,
        boundary=boundary if mode == "same" else "constant",
        kernel=kernel,
    )
    if kernel == "dense" and layout == "C" and rng.random() < 0.15:
        return replace(problem, stack=batch or 8)
    return problem


def random_problem(number: int, most_samples: int) -> Problem:
    """Each number has its own seed, so a problem is the same whichever others are drawn."""
    rng = random.Random(number)
    rank = weighted(rng, {1: 2, 2: 5, 3: 3})
    limit = most_samples // rng.choice((1, 4, 16))
    while True:
        problem = draw(rng, rank)
        fits = all(taps <= extent for taps, extent in zip(problem.taps, problem.extents, strict=True))
        if fits and problem.samples <= limit and problem.padded_samples <= 2 * most_samples:
            return problem


SHAPES = (
    Problem((64, 1024, 1024), (31, 63, 63)),
    Problem((64, 1024, 1024), (63, 127, 127)),
    Problem((128, 512, 512), (127, 127, 127)),
    Problem((2048, 2048), (2048, 2048), mode="full"),
    Problem((2**26,), (65537,)),
    Problem((4096, 4096), (31, 31), "complex64", "complex64", kernel="complex"),
    Problem((4096, 4096), (255, 255), "complex64", "complex64", kernel="complex"),
    Problem((2160, 3840), (3, 3), "uint8", "uint8", batch=3, layout="channels-last"),
    Problem((2160, 3840), (3, 3), "uint8", "uint8", batch=3),
    Problem((8192, 8192), (17, 17), boundary="reflect", kernel="Gaussian"),
    Problem((256, 512, 512), (9, 9, 9), boundary="reflect", kernel="Gaussian"),
    Problem((4096, 4096), (3, 3), "uint8", "uint8", boundary="reflect", drop_in=True),
    Problem((4096, 4096), (3, 3), boundary="reflect", kernel="Laplacian", drop_in=True),
)


def shrunk(problem: Problem, most_samples: int) -> Problem:
    """Halves the image until it fits, and cuts the kernel to it."""
    while problem.samples > most_samples:
        extents = tuple(max(1, extent // 2) for extent in problem.extents)
        problem = replace(problem, extents=extents, taps=tuple(map(min, problem.taps, extents)))
    return problem
