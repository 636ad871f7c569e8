"""How a stack of kernels is shared out among the chunks of an image."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True)
class Stack:
    #: The extents of the leading axes that the image lacks.
    added: tuple[int, ...]
    #: For each axis of the image whose items have kernels of their own, the stack's axis.
    paired: dict[int, int]
    #: For each axis of the image with one item, how many kernels it meets.
    repeated: dict[int, int]

    @staticmethod
    def of(kernel: tuple[int, ...], axes: Sequence[int], image: tuple[int, ...]) -> "Stack":
        """Whether the shapes broadcast is for the engine to judge."""
        filtered = {axis % max(len(image), 1) for axis in axes}
        batch = [axis for axis in range(len(image)) if axis not in filtered]
        rank = max(len(kernel) - len(axes), 0)
        pairs = zip(reversed(batch), reversed(range(rank)), strict=False)
        varying = {axis: own for axis, own in pairs if kernel[own] != 1}
        return Stack(
            added=kernel[: max(rank - len(batch), 0)],
            paired={axis: own for axis, own in varying.items() if image[axis] != 1},
            repeated={axis: kernel[own] for axis, own in varying.items() if image[axis] == 1},
        )

    def chunks(self, of_one_kernel: Sequence[tuple[int, ...]]) -> tuple[tuple[int, ...], ...]:
        """Those of the result."""
        grown = (
            tuple(n * self.repeated.get(axis, 1) for n in sizes) for axis, sizes in enumerate(of_one_kernel)
        )
        return (*((extent,) for extent in self.added), *grown)

    def part(self, taps: NDArray[Any], spans: Sequence[slice]) -> NDArray[Any]:
        """The kernels of the chunk that has these items along the image's axes."""
        index = [slice(None)] * taps.ndim
        for axis, own in self.paired.items():
            index[own] = spans[axis]
        return taps[tuple(index)]
