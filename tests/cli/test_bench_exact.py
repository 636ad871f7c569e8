"""`bench exact`."""

import json

import pytest

SMALL = ["bench", "exact", "--device", "cpu", "--milliseconds", 1, "--bits", "1,70001", "--terms", 5000]


def test_each_case_is_timed_and_checked(faltung):
    (device,) = json.loads(faltung.run(*SMALL, "--json"))["devices"]
    rows = [(row["case"], row.get("bits") or row["terms"], row["method"]) for row in device["results"]]
    transforms = [method for case, _, method in rows if case == "methods"]
    assert {*transforms} >= {"ntt", "galois", "nussbaumer", "float64"}
    assert rows == [
        *(("integers", bits, method) for bits in (1, 70001) for method in ("auto", "gmp")),
        *((case, 5000, "auto") for case in ("polynomials", "cyclic", "negacyclic")),
        *(("methods", 5000, method) for method in transforms),
        *(("lengths", terms, method) for terms in (3750, 5000) for method in ("ntt", "galois")),
    ]
    assert {row["status"] for row in device["results"]} == {"ok"}
    assert [rate["status"] for rate in device["rates"]] == ["ok"] * 4


def test_the_table_names_the_device_and_only_what_was_asked_for(faltung):
    name = json.loads(faltung.run("devices", "--json"))[0]["name"]
    heading, _, row = faltung.run(*SMALL, "--cases", "polynomials", "--methods", "direct,gmp").splitlines()
    assert name in heading
    assert row.split()[:5] == ["polynomials", "5000", "terms", "998244353", "direct"]


@pytest.mark.parametrize("flag", ["--bits=0", "--terms=2000000000", "--cases=fft", "--methods=fft"])
def test_bad_flags_are_refused(faltung, flag):
    assert flag.partition("=")[0] in faltung.refuse("bench", "exact", flag)


def test_tune_stores_what_multiply_then_uses(faltung, tmp_path):
    text = faltung.run("tune", "exact", "--device", "cpu", "--bits", 6400, "--terms", 64, "--candidates", 1)
    assert "a product of 6400 bits each" in text
    assert "64 terms each, modulo 998244353" in text
    number = tmp_path / "number.txt"
    number.write_text(str(2**6400 - 1))
    product = tmp_path / "product.txt"
    assert "stored wisdom" in faltung.run(
        "multiply", number, number, "-o", product, "--device", "cpu", "--explain"
    )
