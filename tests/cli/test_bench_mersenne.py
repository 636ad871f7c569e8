"""`bench mersenne` and `tune mersenne`."""

import json

import pytest

QUICK = ["bench", "mersenne", "--device", "cpu", "--milliseconds", 1]


def rows_of(faltung, *flags):
    (device,) = json.loads(faltung.run(*QUICK, *flags, "--json"))["devices"]
    assert {row["status"] for row in device["results"]} == {"ok"}
    return device["results"]


def test_each_method_is_timed_at_lengths_that_hold_the_exponent(faltung):
    rows = rows_of(faltung, "--exponents", "2,86243")
    assert [row["method"] for row in rows if row["exponent"] == 2] == ["gmp"]
    assert {row["method"] for row in rows if row["exponent"] == 86243} >= {"gmp", "m31-m61", "m61"}
    for row in rows:
        assert row["bits_per_word"] == pytest.approx(row["exponent"] / row["length"])
        assert row["method"] == "gmp" or row["largest_exponent"] >= row["exponent"]
        assert row["share_of_copy_rate"] > 0


def test_a_range_takes_each_length_that_it_needs(faltung):
    rows = rows_of(faltung, "--range", "150000,300000", "--methods", "m31-m61", "--test", "ll")
    assert [row["length"] for row in rows] == [4096, 4608, 6144, 7168, 8192]
    assert all(row["exponent"] == row["largest_exponent"] for row in rows)


def test_a_checked_run_gives_the_residue(faltung):
    flags = ["--checked", "--exponents", 23209, "--iterations", 100, "--methods", "gmp,m31-m61"]
    res64 = f"{pow(3, 2**100, 2**23209 - 1) % 2**64:016x}"
    rows = rows_of(faltung, *flags)
    assert [(row["chosen"], row["res64"]) for row in rows] == [("gmp", res64), ("m31-m61", res64)]
    assert all(row["checks_passed"] > 0 for row in rows)
    assert faltung.run(*QUICK, *flags).endswith(f"{res64}\n")


def test_the_table_says_when_nothing_serves(faltung):
    assert "None of these methods" in faltung.run(*QUICK, "--exponents", 127, "--methods", "m61")
    *_, row = faltung.run(*QUICK, "--exponents", 127).splitlines()
    assert row.split()[:4] == ["127", "gmp", "2", "63.50"]


@pytest.mark.parametrize(
    "flags",
    [
        ["--exponents=1"],
        ["--exponents=2000000001"],
        ["--exponents=9999", "--checked"],
        ["--range=5"],
        ["--range=5,9", "--checked"],
        ["--iterations=5"],
        ["--methods=fft"],
    ],
)
def test_bad_flags_are_refused(faltung, flags):
    assert flags[0].partition("=")[0] in faltung.refuse("bench", "mersenne", *flags)


def test_tune_times_the_methods_of_an_exponent(faltung):
    text = faltung.run("tune", "mersenne", "--device", "cpu", "--exponents", 86243, "--candidates", 1)
    assert "M86243" in text
    assert "m31-m61" in text
    assert "taps" not in text
