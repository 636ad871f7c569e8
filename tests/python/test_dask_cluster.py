"""A Zarr volume four times a worker's memory limit, on two worker processes."""

import os
import signal
import time

import numpy as np
import pytest

import faltung

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")
zarr = pytest.importorskip("zarr", minversion="3")

MEMORY_LIMIT = 256 << 20
CHUNK = (16, 128, 512)
SHAPE = (512, 512, 512)
# Integers in float64 take the most bytes for the least work, and their direct sums are exact.
KERNEL = np.array([-5, 3, 1, 7, -2, 4]).reshape(3, 2, 1)
OPTIONS = {"boundary": "wrap", "origin": (1, -1, 0), "dtype": "int16", "method": "direct", "device": "cpu"}
QUICK_STORAGE = {
    "compressors": zarr.codecs.BloscCodec(cname="lz4", shuffle="noshuffle"),
    "config": {"write_empty_chunks": True},
}
PATIENCE = 240  # Seconds.


@pytest.fixture
def volume(tmp_path):
    """The stored volume, and the result of a single call."""
    samples = np.resize(np.random.default_rng(1).integers(0, 100, 10_007).astype(np.float64), SHAPE)
    assert samples.nbytes >= 4 * MEMORY_LIMIT
    stored = zarr.create_array(tmp_path / "volume.zarr", data=samples, chunks=CHUNK, **QUICK_STORAGE)
    return stored, faltung.convolve(samples, KERNEL, **OPTIONS)


@pytest.fixture
def client(tmp_path):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT,
            host="127.0.0.1",
            # Without a dashboard there are still status pages, which must not take a fixed or public port.
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address="127.0.0.1:0",
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_a_volume_beyond_the_workers_memory_survives_the_death_of_one(volume, client, tmp_path):
    source, expected = volume
    result = faltung.dask.convolve(da.from_zarr(source), KERNEL, **OPTIONS)
    target = zarr.create_array(
        tmp_path / "result.zarr", shape=SHAPE, chunks=CHUNK, dtype=result.dtype, **QUICK_STORAGE
    )
    victim, survivor = client.run(os.getpid).values()
    stored = client.compute(da.store(result, target, lock=False, compute=False))

    deadline = time.monotonic() + PATIENCE
    while target.nchunks_initialized < target.nchunks // 4 and not stored.done():
        assert time.monotonic() < deadline
        time.sleep(0.25)
    os.kill(victim, signal.SIGKILL)
    assert target.nchunks_initialized < target.nchunks
    stored.result(timeout=PATIENCE)

    # Dask would have replaced a worker that passed its limit.
    assert {victim, survivor} & set(client.run(os.getpid).values()) == {survivor}
    assert np.array_equal(target[:], expected)
