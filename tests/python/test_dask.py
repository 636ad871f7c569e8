"""faltung.dask against one call on the whole array."""

import numpy as np
import pytest

import faltung
from scipy_cases import assert_matches, both, spoiled, values
from scipy_strategies import for_all, seeds, shapes, st

da = pytest.importorskip("dask.array")

BOUNDARIES = ["constant", "nearest", "reflect", "mirror", "wrap"]


def compare(name, image, chunks, kernel, **options):
    def chunked(image, kernel, **options):
        lazy = getattr(faltung.dask, name)(da.from_array(image, chunks), kernel, **options)
        blocks = da.map_blocks(checked_block, lazy, dtype=lazy.dtype)
        return blocks.compute(scheduler="synchronous")

    if results := both(chunked, getattr(faltung, name), image, kernel, **options):
        assert_matches(*results, image, kernel, options.get("fill", 0))


def checked_block(block, block_info):
    assert (block.shape, block.dtype) == (block_info[None]["chunk-shape"], block_info[None]["dtype"])
    return block


@st.composite
def problems(draw):
    rank = draw(st.sampled_from([1, 2, 3]))
    sizes = st.lists(st.integers(0, 5), min_size=1, max_size=5 - rank).filter(sum).map(tuple)
    chunks = draw(st.tuples(*[sizes] * rank))
    axes = draw(st.lists(st.integers(-rank, rank - 1), min_size=1, unique_by=lambda axis: axis % rank))
    kernel_shape = draw(shapes(len(axes), {1: 16, 2: 8, 3: 5}[len(axes)]))
    options = {
        "mode": draw(st.sampled_from(["same", "full", "valid"])),
        "boundary": draw(st.sampled_from(BOUNDARIES)),
        "fill": draw(st.sampled_from([0, 3, -0.1])),
        "axes": draw(st.sampled_from([axes, None])),
        "dtype": draw(st.sampled_from([None, "complex128"])),
    }
    if options["mode"] == "same":
        options["origin"] = [draw(st.integers(-(n // 2), (n - 1) // 2)) for n in kernel_shape]
    image = values(
        draw(seeds),
        [sum(each) for each in chunks],
        draw(st.sampled_from(["float32", "uint8", "int64", "complex64"])),
        99,
    )
    return image, chunks, values(draw(seeds), kernel_shape, "float64"), options


@for_all(150, st.sampled_from(faltung.dask.__all__), problems())
def test_any_chunks_give_the_single_call_result(name, problem):
    image, chunks, kernel, options = problem
    compare(name, image, chunks, kernel, **options)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("origin", [-6, 0, 5])
def test_single_sample_chunks_under_a_kernel_longer_than_the_image(boundary, origin):
    image, kernel = values(1, 5, "uint8"), values(2, 12, "int8")
    compare("convolve", image, 1, kernel, boundary=boundary, origin=origin, fill=-300, dtype="int32")


def test_interpolation_with_a_missing_outside():
    image = spoiled(1, values(1, (12, 11), "float32"), [np.nan])
    compare("convolve", image, 4, np.ones((5, 3)), nan="interpolate", fill=np.nan, normalize=True)


@pytest.mark.parametrize("mode", ["same", "full", "valid"])
@pytest.mark.parametrize("shape", [(0, 4, 4), (2, 0, 4)])
def test_an_empty_image(shape, mode):
    compare("convolve", np.ones(shape), 2, np.ones((3, 3)), mode=mode)


def never_computed(block):
    raise AssertionError("a chunk was computed")


def test_the_result_is_lazy_and_keeps_the_chunks():
    image = da.ones((10**6, 10**6), "uint16", chunks=(300_000, 400_000)).map_blocks(
        never_computed, meta=np.empty((0, 0), "uint16")
    )
    result = faltung.dask.convolve(image, np.ones((4, 7)), boundary="wrap")
    assert (result.chunks, result.dtype) == (image.chunks, np.float32)


def test_the_name_follows_the_problem_and_the_kernel_is_copied():
    image, kernel = da.ones(6, chunks=2), np.ones(3)
    first = faltung.dask.convolve(image, kernel)
    assert first.name == faltung.dask.convolve(image, kernel).name
    assert first.name != faltung.dask.convolve(image, kernel, fill=1).name
    kernel *= 2
    assert (faltung.dask.convolve(image, kernel) - first).compute().tolist() == [2, 3, 3, 3, 3, 2]


@pytest.mark.parametrize(
    ("kernel", "options", "cause"),
    [
        (np.ones(3), {"boundary": "symm"}, "boundary"),
        (np.ones(3), {"origin": 2}, "origin"),
        (np.ones(3), {"axes": 2}, "axis"),
        (np.ones(7), {"mode": "valid"}, "valid"),
        (np.ones((1, 1, 1)), {}, "axes"),
        (np.array([np.nan]), {}, "kernel"),
        (2.0, {}, "has 0 axes"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(kernel, options, cause):
    with pytest.raises(ValueError, match=cause):
        faltung.dask.convolve(da.ones((6, 6), chunks=2), kernel, **options)


def test_unknown_chunk_sizes_are_refused():
    image = da.arange(6, chunks=2)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        faltung.dask.convolve(image[image > 1], [1])


@pytest.mark.parametrize("options", [{}, {"mode": "full", "boundary": "wrap"}, {"nan": "preserve"}])
@pytest.mark.parametrize(
    ("shape", "stack", "axes"),
    [
        ((9, 8), (4,), (0, 1)),
        ((7, 9, 8), (7,), (1, 2)),
        ((9, 8, 7), (2, 7), (1, 0)),
        ((7, 9, 8, 4), (4,), (1, 2)),
        ((7, 9, 8, 1), (1, 7, 5), (1, -2)),
        ((0, 9, 8), (2, 0), (1, 2)),
        ((7, 9, 8), (6,), (1, 2)),
    ],
)
def test_each_chunk_gets_its_part_of_a_stack(shape, stack, axes, options):
    image, kernels = values(1, shape, "float32"), np.abs(values(2, (*stack, 3, 2), "float32"))
    image.reshape(-1)[::17] = np.nan
    compare("convolve", image, 3, kernels, axes=axes, **options)
