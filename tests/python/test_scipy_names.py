"""Changing the import breaks no program: a name is SciPy's own, or passes SciPy's tests."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
import scipy

import faltung.scipy


@pytest.mark.parametrize("module", ["ndimage", "signal"])
def test_other_names_are_scipys(module):
    ours, theirs = getattr(faltung.scipy, module), importlib.import_module(f"scipy.{module}")
    imported = {}
    exec(f"from faltung.scipy.{module} import *", imported)
    for name in theirs.__all__:
        assert name in dir(ours)
        assert (imported[name] is getattr(theirs, name)) == (name not in ours._OWN)
    assert not hasattr(ours, "abacus")


def test_a_missing_scipy_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.ndimage", None)
    assert dir(faltung.scipy.ndimage) == sorted(faltung.scipy.ndimage._OWN)
    with pytest.raises(ImportError, match=r"leaves ndimage\.label to SciPy, which is not installed"):
        exec("from faltung.scipy.ndimage import label")


RUN_SCIPYS_TESTS = """
import sys
import pytest
import scipy.ndimage
from scipy._lib._array_api import xp_capabilities_table as table
from faltung.scipy import ndimage

for name in ndimage._OWN:
    table[getattr(ndimage, name)] = table[getattr(scipy.ndimage, name)]  # The tests take their marks from it.
    setattr(scipy.ndimage, name, getattr(ndimage, name))
sys.exit(pytest.main(sys.argv[1:]))
"""


def test_scipys_own_tests_pass(tmp_path):
    pytest.importorskip("hypothesis")
    tests = Path(scipy.__file__).parent / "ndimage/tests/test_filters.py"
    others = "not (rank or median or minimum or maximum or minmax or percentile or Vectorized or gh_2 or gh2)"
    command = [sys.executable, "-c", RUN_SCIPYS_TESTS, tests, "-k", others]
    command += ["-q", "--tb=short", "-pno:cacheprovider", "-c", os.devnull]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-8000:] + run.stderr
