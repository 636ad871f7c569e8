"""`exact`: its operands' forms, its options and its refusals."""

from pathlib import Path

import nrrd
import numpy as np
import pytest
import tifffile

from program import noise
from volumes import assert_opens_as, oblique_affine, save_nifti


def exact(faltung, a, b, *flags):
    assert faltung.run("exact", a, b, "-o", "out.npy", *flags) == ""
    return np.load("out.npy")


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("full", [4, 13, 4, -3, -18]),
        ("same", [13, 4, -3]),
        ("valid", [4]),
        ("cyclic", [1, -5, 4]),
        ("negacyclic", [7, 31, 4]),
    ],
)
def test_modes_with_and_without_a_modulus(faltung, mode, expected):
    operands = ["[1 2 -3]", "[4 5 6]", "--mode", mode]
    np.testing.assert_array_equal(exact(faltung, *operands), np.int64(expected), strict=True)
    residues = np.uint64([value % (2**64 - 1) for value in expected])
    np.testing.assert_array_equal(exact(faltung, *operands, "--modulus", 2**64 - 1), residues, strict=True)


@pytest.mark.parametrize(
    ("mode", "shape", "first", "out"),
    [
        ("full", (2, 3, 4), (-1, -1, -2), "out.nrrd"),
        ("same", (2, 3, 4), (0, 0, 0), "out.nii.gz"),
        ("valid", (2, 3, 4), (0, 1, 1), "out.mha"),
        ("valid", (5, 7, 8), (1, 1, 1), "out.nrrd"),
        ("cyclic", (4, 5, 6), (0, 0, 0), "out.nii"),
    ],
)
def test_medical_geometry_carries_over(faltung, mode, shape, first, out):
    affine = oblique_affine()
    save_nifti("a.nii", noise((4, 5, 6)), affine)
    np.save("b.npy", noise(shape, "int8"))
    expected = exact(faltung, "a.nii", "b.npy", "--mode", mode)
    faltung.run("exact", "a.nii", "b.npy", "--mode", mode, "-o", out)
    affine[:, 3] = affine @ [*first[::-1], 1]
    assert_opens_as(out, expected, affine)


def test_a_result_is_compressed_on_request(faltung):
    faltung.run("exact", "[1 2 -3]", "[4 5 6]", "--compress", "-o", "out.nrrd")
    values, header = nrrd.read("out.nrrd")
    assert (values.tolist(), header["encoding"]) == ([4, 13, 4, -3, -18], "gzip")


@pytest.mark.parametrize("method", ["direct", "ntt", "galois", "nussbaumer"])
def test_images_by_each_method(faltung, method):
    a, b = noise((9, 20), "uint16"), noise((3, 4), "int32")
    tifffile.imwrite("a.tif", a)
    np.save("b.npy", b)
    windows = np.lib.stride_tricks.sliding_window_view(a.astype(np.int64), b.shape)
    flags = ["--mode", "valid", "--method", method, "--explain"]
    assert f"ran {method} on cpu" in faltung.run("exact", "a.tif", "b.npy", "-o", "out.npy", *flags)
    assert np.array_equal(np.load("out.npy"), np.einsum("yxij,ij->yx", windows, np.flip(b)))


@pytest.mark.parametrize(
    "text",
    [
        "9007199254740993 -9223372036854775808 0",
        "\ufeffterm\r\n9007199254740993\r\n−9223372036854775808\r\n-0\r\n",
        '"9007199254740993";"-9223372036854775808";"0"',
        "array([ 9007199254740993, -9223372036854775808, 0], dtype=int64)",
        "+9007199254740993,-9223372036854775808,0.0 # comment",
        "9007199254740993 -9223372036854775808 0e+00",
    ],
)
def test_tables_keep_every_digit(faltung, text):
    Path("a.txt").write_bytes(text.encode())
    assert exact(faltung, "a.txt", "[1]").tolist() == [2**53 + 1, -(2**63), 0]


@pytest.mark.parametrize("heading", ["", "term\n"])
@pytest.mark.parametrize("first", ["1o0", "-12L", "0x10"])
def test_a_slip_at_the_top_of_a_column_is_no_title(faltung, heading, first):
    Path("a.txt").write_text(f"{heading}{first}\n2\n3\n")
    assert f"'{first}' is not a number" in faltung.refuse("exact", "a.txt", "[1]", "-o", "out.npy")


def test_the_other_operand_says_what_a_row_or_column_is(faltung):
    np.savetxt("column.txt", [1, -20])
    assert exact(faltung, "column.txt", "column.txt").tolist() == [1, -40, 400]
    assert exact(faltung, "[1 2]", "column.txt").tolist() == [1, -18, -40]
    assert exact(faltung, "[1 2; 3 4]", "column.txt", "--mode", "valid").tolist() == [[-17, -36]]
    assert exact(faltung, "[1 2; 3 4]", "[1 -20]", "--mode", "valid").tolist() == [[-18], [-56]]
    assert exact(faltung, f"[{2**64 - 1}]", "[1]", "--modulus", 1000).tolist() == [615]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["floats.npy"], "floats.npy: the values are float64"),
        (["[1 2.5]"], "line 1: the value near 2.5"),
        (["[1 1.000]"], "not written as an integer"),
        (["[1.23457E+11]"], "not written as an integer"),
        (["[9007199254740993.0]"], "not written as an integer"),
        ([f"[{2**64}]"], "below 2^64"),
        ([f"[-1 {2**63}]"], "does not fit int64"),
        (["[2 4] / 2"], "factor"),
        (["[1 2x]"], "'2x' is not a number"),
        ([f"[{2**62} {2**62}]"], "a sum does not fit int64"),
        (["[1 2 3]", "--mode", "cyclic"], "cyclic"),
        (["missing.txt"], "missing.txt: cannot open"),
        *((["[1]", "--modulus", bad], "--modulus") for bad in (0, 1, -7, 2**64, "1e9")),
    ],
)
def test_refusals_leave_the_older_output(faltung, arguments, cause):
    np.save("floats.npy", np.ones(2))
    Path("out.npy").write_text("older")
    assert cause in faltung.refuse("exact", "[1 1]", *arguments, "-o", "out.npy")
