"""`multiply`, and the ways in which people write a number."""

import os
import random
from pathlib import Path

import pytest


def factors(a, b):
    for name, text in (("a.txt", a), ("b.txt", b)):
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return "multiply", "a.txt", "b.txt"


@pytest.mark.parametrize(
    ("a", "b", "product"),
    [
        ("-12", "0x10", "-192"),
        ("-0XfF", "-2", "0x1fe"),
        ("0x1", "-255", "-0xff"),
        ("-5", "000", "0"),
        ("-0x0", "7", "0x0"),
        ("010", "+1", "10"),
        ("1,234", "1", "1234"),
        ("0xd ea db\nee f0 0", "1", "0xdeadbeef00"),
        ("0x_dead_beef'00", "1", "0xdeadbeef00"),
        (str(2**64 - 1), str(2**64 + 1), str(2**128 - 1)),
        ("9" * 19 * 40, "1", "9" * 19 * 40),
    ],
    ids=lambda text: text[:20],
)
def test_the_product_is_in_the_base_of_the_first(faltung, a, b, product):
    assert faltung.run(*factors(a, b)) == product + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff-12345678\r\n",
        "\n  - 1234\r\n\t5678\n\n",
        "−12\u202f345\u00a0678",
        "-12345 678",
        "-123 456 78 \n",
        "-1 \r\n 2345678",
        "-12,345,\r\n  678",
        "-12_345_678",
        "-12,345,678",
        "-1,23,45,678",
        "-12.345.678",
        "-12'345’678",
        "-12345\\\n678\n",
    ],
)
def test_spaces_and_separators_are_fine(faltung, text):
    assert faltung.run(*factors(text, "2")) == "-24691356\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("12\n3\u00a04o5", "line 2, column 4: 'o' is not a decimal digit"),
        ("\ufeff12é", "line 1, column 3: 'é'"),
        ("1e9", "column 2: 'e'"),
        ("0x1g", "column 4: 'g' is not a hexadecimal digit"),
        ("10x1", "column 3: 'x'"),
        ("0x-1", "column 3: '-'"),
        ("--1", "column 2: '-'"),
        ("1\n-2", "line 2, column 1: '-'"),
        ("1\x07", "the control character 7"),
        ("1.5", "column 2: '.' may be a decimal point"),
        ("1.234", "decimal point"),
        ("1,234.567", "decimal point"),
        ("1.234.567,890", "decimal point"),
        ("12,5", "column 3: ',' may be a decimal comma"),
        ("1,5,3", "column 2: ',' may divide several numbers"),
        ("1,5,345", "several numbers"),
        ("1234,567,890", "several numbers"),
        ("1,,234", "several numbers"),
        ("1,234,", "several numbers"),
        ("123, 456", "or divide two numbers"),
        ("1.5.345", "decimal point"),
        ("1 5 3", "column 2: the space may divide two numbers"),
        ("12\t34\n", "column 3: the space"),
        ("0x1 5", "column 4: the space"),
        ("0x12,34", "column 5: ',' is not a hexadecimal digit"),
        ("1\\5", "column 2: '\\' may only end a line"),
        ("0,125", "decimal comma"),
        ("123".encode("utf-16"), "not UTF-8"),
        (" \n", "no digits"),
        ("0x", "no digits"),
    ],
)
def test_anything_else_is_refused_with_its_place(faltung, text, cause):
    message = faltung.refuse(*factors("1", text), "-o", "out.txt")
    assert "b.txt: " in message
    assert cause in message


@pytest.mark.parametrize("method", ["gmp", "ntt", "galois", "nussbaumer"])
def test_a_long_product_goes_to_a_file(faltung, method):
    a, b = random.Random(1).getrandbits(200_001), 1 - 2**70_000
    said = faltung.run(*factors(hex(a), hex(b)), "-o", "out.txt", "--method", method, "--explain")
    assert f"ran {method} on cpu" in said
    assert Path("out.txt").read_text() == hex(a * b) + "\n"


@pytest.mark.parametrize(
    ("output", "cause"),
    [("pipe", "is not a file"), (".", "is not a file"), ("absent/out.txt", "does not exist")],
)
def test_an_output_that_can_never_be_written_is_refused(faltung, output, cause):
    os.mkfifo("pipe")
    assert cause in faltung.refuse(*factors("2", "3"), "-o", output)
    assert Path("pipe").is_fifo()


def test_a_dash_is_standard_output(faltung):
    assert faltung.run(*factors("2", "3"), "-o", "-") == "6\n"
    assert not Path("-").exists()


@pytest.mark.parametrize(("output", "descriptor"), [("/dev/stdout", 1), ("/dev/fd/3", 3)])
def test_a_file_that_the_shell_appends_to_is_not_replaced(faltung, output, descriptor):
    Path("log.txt").write_text("older\n")
    shell = ["sh", "-c", f'"$@" {descriptor}>> log.txt', "sh"]
    assert "is an open stream" in faltung.refuse(*factors("2", "3"), "-o", output, under=shell)


def test_a_file_past_the_limit_is_refused_unread(faltung, tmp_path_factory):
    path = tmp_path_factory.mktemp("sparse") / "huge.txt"
    with path.open("wb") as file:
        file.truncate(2**33 + 1)
    assert "2^34 bits" in faltung.refuse("multiply", path, path)
    path.unlink()


def test_gmp_does_not_override_the_device_of_the_environment(faltung):
    arguments = *factors("2", "3"), "--method", "gmp"
    assert "cuda" in faltung.refuse(*arguments, environment={"FALTUNG_DEVICE": "cuda:99"})
