"""Every part reports the one version that CMakeLists.txt sets. test_packaging.py checks the archive's."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import faltung

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
(VERSION,) = re.findall(r"^project\(faltung VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(), re.M)


def test_the_package():
    assert faltung.__version__ == VERSION


def test_the_library():
    version = ctypes.CDLL(str(BUILD / f"src/libfaltung.so.{VERSION}")).faltung_version
    version.restype = ctypes.c_char_p
    assert version().decode() == VERSION


def test_the_program():
    program = os.environ.get("FALTUNG_PROGRAM", BUILD / "bin/faltung")
    assert subprocess.check_output([program, "--version"], text=True) == f"faltung {VERSION}\n"


def test_the_package_files():
    assert f"\nVersion: {VERSION}\n" in (BUILD / "faltung.pc").read_text()
    assert f'set(PACKAGE_VERSION "{VERSION}")' in (BUILD / "faltungConfigVersion.cmake").read_text()


def test_no_source_repeats_it():
    folders = ("cli", "cmake", "include", "python", "src")
    files = [ROOT / "pyproject.toml", *(path for name in folders for path in (ROOT / name).rglob("*.*"))]
    spelled = re.compile(rf"(?<![\d.]){re.escape(VERSION)}(?!\.?\d)".encode())
    assert [path for path in files if path.suffix != ".pyc" and spelled.search(path.read_bytes())] == []
