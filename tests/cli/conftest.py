import os
import shutil
import subprocess
from pathlib import Path

import pytest

from program import Program

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def faltung(tmp_path, tmp_path_factory):
    """The program, working in an empty folder."""
    path = Path(os.environ.get("FALTUNG_PROGRAM", ROOT / "build/bin/faltung")).resolve()
    return Program(path, tmp_path, cache=tmp_path_factory.getbasetemp() / "cache")


@pytest.fixture(autouse=True)
def _work_in_empty_folder(faltung, monkeypatch):
    monkeypatch.chdir(faltung.folder)


@pytest.fixture
def samples():
    folder = ROOT.parent / "shared/data/images"
    if not folder.is_dir():
        pytest.skip(f"no sample images in {folder}")
    return folder


@pytest.fixture(scope="module")
def strace():
    command = ["strace", "-qq", "-o", os.devnull]
    if not shutil.which("strace") or subprocess.run([*command, "true"], check=False).returncode != 0:
        pytest.skip("strace is absent or may not trace")
    return command
