"""On Mesa's rusticl, a command gives what the CPU gives or says that it refuses the driver."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from program import noise

REFUSAL = r"the driver of opencl:0 \(llvmpipe.*\) has not passed the known-answer test of \w"


@pytest.fixture
def rusticl(tmp_path_factory):
    library = os.environ.get("FALTUNG_TEST_RUSTICL")
    if not library:
        pytest.skip("scripts/test-vendors brings rusticl")
    vendors = tmp_path_factory.mktemp("vendors")
    (vendors / "only.icd").write_text(library + "\n")
    return {"OCL_ICD_VENDORS": str(vendors), "OCL_ICD_FILENAMES": library, "RUSTICL_ENABLE": "llvmpipe"}


def result_of(command, out):
    if "out.npy" in command:
        return np.load("out.npy")
    return json.loads(out)["res64"] if "mersenne" in command else out


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"convolve a.npy box:5 -o out.npy --method {each}"
            for each in ("auto", "direct", "fft", "separable")
        ),
        "deconvolve a.npy gaussian:1 -o out.npy --iterations 2",
        "convert a.npy -o out.npy --dtype float32 --transpose 1,0",
        "fft a.npy -o out.npy",
        "exact a.npy b.npy -o out.npy",
        "multiply a.txt a.txt --method ntt",
        "compare a.npy b.npy --distances",
        "mersenne ll 11213 --iterations 20 --json",
        "mersenne prp 11213 --iterations 20 --json",
    ],
)
def test_a_command_is_right_or_refused(faltung, rusticl, command):
    np.save("a.npy", noise((20, 30), "uint8") // 64)
    np.save("b.npy", noise((20, 30), "uint8") % 4)
    Path("a.txt").write_text("123456789" * 20)
    expected = result_of(command, faltung.run(*command.split()))
    process = faltung.start(*command.split(), "--device", "opencl:0", environment=rusticl)
    out, errors = process.communicate()
    if process.returncode != 0:
        assert (process.returncode, errors.count("\n")) == (2, 1), errors
        assert re.search(REFUSAL, errors)
    elif isinstance(expected, str):
        assert result_of(command, out) == expected
    else:
        assert np.allclose(result_of(command, out), expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("work", ["convolve --size 64,64 --kernels 3", "fft --sizes 64", "exact --terms 100"])
def test_tuning_is_refused(faltung, rusticl, work):
    process = faltung.start("tune", *work.split(), "--device", "opencl:0", environment=rusticl)
    said = "".join(process.communicate())
    assert re.search(REFUSAL, said)
    assert "measured" not in said


def test_the_check_reports_on_every_family_and_fails_if_one_does(faltung, rusticl):
    process = faltung.start("devices", "--check", environment=rusticl)
    out, errors = process.communicate()
    verdicts = dict(re.findall(r"^  (\w.*?)  +(passed|skipped|WRONG|FAILED)", out, re.MULTILINE))
    assert {"convert", "convolve by tile-fft", "mask counts", "mersenne by direct"} <= verdicts.keys()
    assert verdicts["fft in float64 by native"] == "skipped"
    faults = sum(verdict.isupper() for verdict in verdicts.values())
    assert process.returncode == (1 if faults else 0)
    assert faults == 0 or f"{faults} of the tests failed" in errors
