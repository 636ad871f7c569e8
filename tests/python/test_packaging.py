"""What can be checked without compiling the library again. scripts/test-packages does the rest."""

import os
import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import faltung

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def unpacked_source(tmp_path_factory):
    pytest.importorskip("scikit_build_core")
    folder = tmp_path_factory.mktemp("sdist")
    script = "import sys, scikit_build_core.build as backend; backend.build_sdist(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, folder], cwd=ROOT, check=True)
    with tarfile.open(folder / f"faltung-{faltung.__version__}.tar.gz") as archive:
        archive.extraction_filter = lambda member, _: member
        archive.extractall(folder)
    return folder / f"faltung-{faltung.__version__}"


def test_the_source_archive_holds_what_the_build_reads(unpacked_source):
    def sources(root):
        folders = ("bench/program", "cli", "cmake", "include", "kernels", "python", "src", "tuning")
        files = (path.relative_to(root) for folder in folders for path in (root / folder).rglob("*.*"))
        return {path for path in files if path.suffix != ".pyc"}

    assert sources(unpacked_source) == sources(ROOT)
    assert not (unpacked_source / "build").exists()


def test_missing_libraries_stop_the_build_with_the_line_that_installs_them(unpacked_source, tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "TBB")]
    done = subprocess.run(
        ["cmake", "-G", "Ninja", "-S", unpacked_source, "-B", tmp_path, *hidden], capture_output=True
    )
    assert done.returncode != 0
    assert b"sudo apt-get install libfmt-dev libtbb-dev\n" in done.stderr


def test_the_command_becomes_the_program_and_dies_of_a_closed_pipe(tmp_path):
    shutil.copy(ROOT / "python/_faltung_command.py", tmp_path)
    (tmp_path / "faltung").mkdir()
    (tmp_path / "faltung/faltung").symlink_to(os.environ.get("FALTUNG_PROGRAM", ROOT / "build/bin/faltung"))
    command = [sys.executable, "-c", "import _faltung_command; _faltung_command.main()"]

    done = subprocess.run([*command, "info", b"no \xb5.tif"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2 and done.stderr.startswith(b"faltung: no ")

    unread, pipe = os.pipe()
    os.close(unread)
    assert subprocess.run([*command, "--help"], cwd=tmp_path, stdout=pipe).returncode == -signal.SIGPIPE
    os.close(pipe)
