import os
from pathlib import Path

import pytest

import libraries


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FALTUNG_DEVICE", raising=False)
        # Each worker has its own cache, so that its plans do not change with what another one tunes.
        cache = os.environ.get("FALTUNG_CACHE_DIR") or tmp_path_factory.mktemp("cache")
        patch.setenv("FALTUNG_CACHE_DIR", str(Path(cache, os.environ.get("PYTEST_XDIST_WORKER", ""))))
        if "XLA_PYTHON_CLIENT_PREALLOCATE" not in os.environ:
            patch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        yield


@pytest.fixture(scope="session", params=libraries.ALL)
def library(request):
    """Each kind of array on each of its devices."""
    return libraries.load(request.param)


@pytest.fixture(scope="session")
def masks():
    """The folder of real label volumes. FALTUNG_MASKS names it, if it is not beside the checkout."""
    folder = Path(os.environ.get("FALTUNG_MASKS", Path(__file__).parents[3] / "shared/data/masks"))
    if not folder.is_dir():
        pytest.skip(f"no label volumes in {folder}")
    return folder


@pytest.fixture(scope="session", params=["cupy", "torch-cuda"])
def cuda_library(request):
    return libraries.load(request.param)
