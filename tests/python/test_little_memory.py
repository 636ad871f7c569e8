"""Work by GMP, which aborts when memory runs out, raises `MemoryError` first."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import resource
import faltung
from faltung import mersenne

a, b = (1 << 20_000_000) // 3, (1 << 20_000_000) // 7
with open("/proc/self/statm") as sizes:
    taken = int(sizes.read().split()[0]) * resource.getpagesize()
for spare in range(1, 400):
    resource.setrlimit(resource.RLIMIT_AS, (taken + (spare << 20), resource.RLIM_INFINITY))
    try:
        {call}
    except MemoryError:
        continue
    print(spare)
    break
"""


@pytest.mark.parametrize(
    "call",
    [
        "faltung.multiply(a, b, method='gmp')",
        "faltung.multiply(a, a, method='gmp')",
        "mersenne.prp(6972593, iterations=25, method='gmp')",
        "mersenne.lucas_lehmer(1257787, iterations=25, method='gmp')",
    ],
)
def test_every_amount_that_is_too_little_is_an_exception(call):
    variables = os.environ | {"FALTUNG_NUM_THREADS": "1", "FALTUNG_DEVICE": "cpu"}
    variables["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", SCRIPT.format(call=call)]
    run = subprocess.run(command, env=variables, capture_output=True, text=True, check=False, timeout=120)
    assert (run.returncode, run.stderr) == (0, "")
    assert int(run.stdout) > 1
