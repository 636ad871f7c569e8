"""Filters a Zarr volume four times a worker's memory limit on two worker processes, and kills one midway.

Usage: losing_a_worker.py FOLDER
"""

import os
import signal
import sys
import time
from pathlib import Path

import dask
import dask.array as da
import distributed
import numpy as np
import zarr
from numpy.lib.stride_tricks import as_strided

import faltung

MEMORY_LIMIT = 256 << 20
CHUNK = (16, 128, 512)
SHAPE = (512, 512, 512)
# Integers in float64 take the most bytes for the least work, and their direct sums are exact.
KERNEL = np.array([-5, 3, 1, 7, -2, 4]).reshape(3, 2, 1)
OPTIONS = {"boundary": "wrap", "origin": (1, -1, 0), "dtype": "int8", "method": "direct", "device": "cpu"}
QUICK_STORAGE = {
    "compressors": zarr.codecs.BloscCodec(cname="lz4", shuffle="noshuffle"),
    "config": {"write_empty_chunks": True},
}
SETTINGS = {
    # A paused worker never resumes if it has nothing left to spill. One that passes its limit is still ended.
    "distributed.worker.memory.pause": False,
    # Otherwise the cluster may close the replacement while it starts.
    "distributed.deploy.lost-worker-timeout": "1h",
    "distributed.worker.profile.enabled": False,
    # Idle threads spin, and the two workers have a core each at best.
    "distributed.nanny.pre-spawn-environ.FALTUNG_NUM_THREADS": 1,
}


def samples():
    """Rows that overlap in memory, so that only the stored volume is large. No sum leaves int8."""
    steps = (1031, 3, 1)
    values = np.random.default_rng(1).integers(0, 9, np.dot(steps, SHAPE)).astype(np.float64)
    return as_strided(values, SHAPE, [step * values.itemsize for step in steps], writeable=False)


def local_cluster(folder):
    return distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=MEMORY_LIMIT,
        host="127.0.0.1",
        # Without a dashboard there are still status pages, which must not take a fixed or public port.
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
        local_directory=folder,
    )


def store_and_kill(client, result, target):
    victim, survivor = client.run(os.getpid).values()
    stored = client.compute(da.store(result, target, lock=False, compute=False))
    while target.nchunks_initialized < target.nchunks // 4 and not stored.done():
        time.sleep(0.25)
    os.kill(victim, signal.SIGKILL)
    assert target.nchunks_initialized < target.nchunks
    stored.result()

    # Dask would have replaced a worker that passed its limit.
    assert {victim, survivor} & set(client.run(os.getpid).values()) == {survivor}


def main(folder):
    volume = samples()
    source = zarr.create_array(folder / "volume.zarr", data=volume, chunks=CHUNK, **QUICK_STORAGE)
    assert source.nbytes >= 4 * MEMORY_LIMIT
    result = faltung.dask.convolve(da.from_zarr(source), KERNEL, **OPTIONS)
    target = zarr.create_array(
        folder / "result.zarr", shape=SHAPE, chunks=CHUNK, dtype=result.dtype, **QUICK_STORAGE
    )
    with dask.config.set(SETTINGS), local_cluster(folder) as cluster, distributed.Client(cluster) as client:
        store_and_kill(client, result, target)
    assert np.array_equal(target[:], faltung.convolve(volume, KERNEL, **OPTIONS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
