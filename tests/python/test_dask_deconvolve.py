"""faltung.dask.deconvolve against one call on the whole array."""

import numpy as np
import pytest

import faltung
from deconvolution_oracle import bell, distance, observed

da = pytest.importorskip("dask.array")
dask = pytest.importorskip("dask")

PSF = bell((7, 9))
IMAGE = observed((96, 120), PSF) * np.linspace(0.1, 2, 120, dtype=np.float32)


def both(image, chunks, psf, scheduler="synchronous", **options):
    """The chunked result and the whole one, whose reports must agree."""
    options |= {"device": "cpu", "return_reports": True}
    chunked = da.from_array(image, chunks)
    lazy, reports = faltung.dask.deconvolve(chunked, psf, **options)
    found, reports = dask.compute(lazy, reports, scheduler=scheduler)
    whole, expected = faltung.deconvolve(image, psf, **options)
    assert (lazy.shape, lazy.dtype) == (found.shape, found.dtype) == (whole.shape, whole.dtype)
    assert lazy.chunks == chunked.chunks or lazy.shape != image.shape
    assert [each.iterations for each in reports] == [each.iterations for each in expected]
    return found, whole


@pytest.mark.parametrize(
    "options", [{}, {"iterations": 60}, {"iterations": 20, "background": 9, "tv": 0.002}]
)
def test_no_seam_shows(options):
    image = IMAGE - 15
    image[44:52, 30:50] = np.nan
    found, whole = both(image, (48, 40), PSF, "threads", **options)
    for part in (np.s_[:], np.s_[47:49], np.s_[:, 39:41], np.s_[:, 79:81]):
        assert distance(found[part], whole[part]) < 0.01


@pytest.mark.filterwarnings("ignore:still improving")
@pytest.mark.parametrize("iterations", [200, None])
def test_no_seam_shows_after_many_iterations_with_a_sharp_psf(iterations):
    psf, rng = faltung.kernels.box(7), np.random.default_rng(1)
    stars = 5e3 + 1e6 * (rng.random((64, 256)) < 0.004)
    found, whole = both(rng.poisson(faltung.convolve(stars, psf)), 128, psf, iterations=iterations)
    assert distance(found[:, 126:130], whole[:, 126:130]) < 0.01


@pytest.mark.parametrize("chunks", [-1, (7, 60), ((0, 1, 90, 0, 5), (119, 1))])
def test_any_chunks_serve(chunks):
    masked = np.ma.masked_greater(IMAGE.astype(np.int32), 300)
    assert distance(*both(masked, chunks, PSF, iterations=5)) < 0.01


@pytest.mark.parametrize(
    ("batch", "stack", "iterations"),
    [((3,), (), None), ((3,), (3,), None), ((3,), (3,), [2, 5, 3]), ((), (2,), None), ((3, 1), (2, 1, 2), 3)],
)
def test_each_chunk_gets_its_psfs_and_their_iterations(batch, stack, iterations):
    rng = np.random.default_rng(0)
    image = rng.poisson(IMAGE[:40, :60] * rng.uniform(0.1, 9, (*batch, 1, 1))).astype(np.uint16)
    psfs = PSF ** rng.uniform(1, 2, (*stack, 1, 1))
    image, axes = np.moveaxis(image, -1, 0), (-1, 0)
    chunks = (30, *(2 for _ in batch), 20)
    assert distance(*both(image, chunks, psfs, axes=axes, iterations=iterations)) < 0.01


def test_a_large_image_is_tried_where_its_light_is(monkeypatch):
    monkeypatch.setattr("faltung.dask._survey._SAMPLES_OF_A_TRIAL", 1)
    random = np.random.default_rng(0)
    scene = np.zeros((200, 480))
    scene[100:196, 360:] = np.kron(random.random((24, 30)) < 0.3, np.full((4, 4), 300))
    image = random.poisson(faltung.convolve(scene, PSF)).astype(np.float32)
    error = distance(faltung.dask.deconvolve(da.from_array(image, (100, 120)), PSF).compute(), scene)
    assert error < 1.1 * distance(faltung.deconvolve(image, PSF), scene)
    # A trial in the dark would find one iteration.
    assert error < 0.7 * distance(faltung.deconvolve(image, PSF, iterations=1), scene)


@pytest.mark.parametrize(("iterations", "passes"), [(2, 2), (None, 3)])
def test_chunks_are_read_anew_in_each_pass_and_not_before(iterations, passes):
    reads = []

    def read(block, block_id):
        reads.append(block_id)
        return block

    image = da.from_array(IMAGE, 48).map_blocks(read, meta=IMAGE[:0, :0])
    lazy = faltung.dask.deconvolve(image, faltung.kernels.gaussian(1), iterations=iterations)
    assert not reads
    lazy.compute(scheduler="synchronous")
    assert [len(set(reads[i : i + 6])) for i in range(0, len(reads), 6)] == [6] * passes


def test_the_image_may_come_from_any_graph():
    image = da.from_array(IMAGE.T, 50).T[::-1].rechunk(40).map_overlap(np.abs, 1, boundary="none")[::-1]
    found = faltung.dask.deconvolve(image, PSF, device="cpu").compute()
    assert distance(found, faltung.deconvolve(IMAGE, PSF, device="cpu")) < 0.01


def test_the_distributed_scheduler_takes_a_persisted_image():
    distributed = pytest.importorskip("distributed")
    settings = {"processes": False, "n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(**settings):
        found = faltung.dask.deconvolve(
            da.from_array(IMAGE, 40).persist().rechunk(48), PSF, device="cpu"
        ).compute()
    assert distance(found, faltung.deconvolve(IMAGE, PSF, device="cpu")) < 0.01


def test_an_empty_image_gives_an_empty_result():
    assert faltung.dask.deconvolve(da.zeros((0, 9, 9), chunks=3), PSF).compute().shape == (0, 9, 9)


@pytest.mark.parametrize(
    ("psf", "options", "cause"),
    [(0 * PSF, {}, "PSF"), (PSF, {"iterations": 0}, "iterations"), (PSF, {"axes": (0, 2)}, "axis")],
)
def test_bad_arguments_are_refused_before_any_work(psf, options, cause):
    with pytest.raises(ValueError, match=cause):
        faltung.dask.deconvolve(da.from_array(IMAGE, 48), psf, **options)
