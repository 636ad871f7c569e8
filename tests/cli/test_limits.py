"""Past each limit in the manual the refusal takes little memory and time. Large files are holes."""

import resource
import struct
from pathlib import Path

import numpy as np
import pytest

ONE_THREAD = {"FALTUNG_NUM_THREADS": "1"}


def capped(mebibytes=384, seconds=3):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

    return {"preexec_fn": cap, "environment": ONE_THREAD}


@pytest.fixture
def large(tmp_path_factory):
    """A place beside the program's folder, all of which `refuse` reads."""
    path = tmp_path_factory.mktemp("large") / "large"
    yield path
    for file in path.parent.iterdir():
        file.unlink()


@pytest.fixture(autouse=True)
def _small_operands(faltung):
    np.save(faltung.folder / "small.npy", np.ones(4, "uint8"))
    (faltung.folder / "two.txt").write_text("2")


def hollow(path, start, length):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(len(start) + length)
    return path


def hollow_npy(path, shape, length=None):
    header = str({"descr": "|u1", "fortran_order": False, "shape": shape}).encode() + b"\n"
    start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header
    return hollow(path.with_suffix(".npy"), start, int(np.prod(shape)) if length is None else length)


@pytest.mark.parametrize(
    ("shape", "arguments", "limit"),
    [
        ((2**28 + 1,), ["convolve", "small.npy", "LARGE"], "2^28"),
        ((2**29 + 1,), ["fft", "LARGE"], "2^29"),
        ((2**30 - 2,), ["exact", "LARGE", "small.npy"], "2^30"),
        ((2**30 - 2,), ["exact", "small.npy", "LARGE"], "2^30"),
        ((2**14 + 1, 2**14 + 1), ["exact", "LARGE", "LARGE"], "2^30"),
    ],
)
def test_an_array_past_a_limit_is_refused_unread(faltung, large, shape, arguments, limit):
    arguments = [hollow_npy(large, shape) if word == "LARGE" else word for word in arguments]
    assert limit in faltung.refuse(*arguments, "-o", "out.npy", **capped())


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (f"convolve small.npy box:{2**24 + 1} -o out.npy", "2^24"),
        ("convolve small.npy gaussian:1e30 -o out.npy", "2^24"),
        ("convolve small.npy [1] -o out.npy --threads 4097", "4096"),
        (f"fft small.npy --shape {2**29 + 1} -o out.npy", "2^29"),
        (f"exact [1] [1] --modulus {2**64} -o out.npy", "2^64"),
        (f"convert two.txt --raw-shape {2**28},{2**28 + 1} --raw-dtype uint8 -o out.npy", "2^56"),
        ("mersenne ll 2000000011", "2000000000"),
        (f"mersenne prp 127 --length {2**28}", str(2**27)),
        (f"mersenne prp 127 --iterations {10**12 + 1}", str(10**12)),
        ("mersenne prp 127 --proof 13", "12"),
    ],
)
def test_an_option_past_a_limit_is_refused(faltung, arguments, limit):
    assert limit in faltung.refuse(*arguments.split(), **capped()).replace(",", "")


@pytest.mark.parametrize(
    ("start", "line", "mebibytes", "arguments"),
    [
        ("", "1 2 3 4\n", 64, ["convolve", "small.npy"]),
        ("", "1 2 3 4\n", 64, ["exact", "small.npy"]),
        ("NRRD0004\n", "# words\n", 16, ["convert"]),
        ("ObjectType = Image\nNDims = 1\n", "Comment = words\n", 16, ["convert"]),
    ],
)
def test_text_past_a_limit_is_refused(faltung, large, start, line, mebibytes, arguments):
    large.write_text(start + line * ((mebibytes << 20) // len(line) + 1))
    assert f"{mebibytes} MiB" in faltung.refuse(*arguments, large, "-o", "out.npy", **capped())


def test_a_factor_past_the_limit_is_refused_unread(faltung, large):
    assert "2^34 bits" in faltung.refuse("multiply", hollow(large, b"1", 2**33), "two.txt", **capped())


def test_a_work_file_past_the_limit_is_refused(faltung, large):
    hollow(large.parent / "worktodo.txt", b"Test=127\n", 2**33)
    assert "worktodo.txt" in faltung.refuse("mersenne", "work", "--dir", large.parent, **capped())


def test_known_factors_past_the_limit_are_refused(faltung, large):
    large.with_name("worktodo.txt").write_text(f'PRP=1,2,127,-1,"{"7" * 50_001}"\n')
    process = faltung.start("mersenne", "work", "--dir", large.parent, **capped())
    assert "50000" in process.communicate()[1]
    assert process.returncode == 2


def test_a_proof_that_is_too_long_is_refused_unread(faltung, large):
    header = b"PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER=1\nNUMBER=M127\n"
    assert "too long" in faltung.refuse("mersenne", "verify", hollow(large, header, 2**33), **capped())


def test_a_tile_past_the_limit_is_refused(faltung):
    tags = {256: 16, 257: 16, 258: 8, 259: 8, 262: 1, 322: 2**16, 323: 2**16, 324: 8, 325: 16}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    Path("in.tif").write_bytes(b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4))
    assert "in.tif" in faltung.refuse("convert", "in.tif", "-o", "out.npy", **capped())


@pytest.mark.parametrize(("out", "axes"), [("nii", 7), ("mha", 10), ("nrrd", 16)])
def test_more_axes_than_a_format_holds_are_refused(faltung, large, out, axes):
    path = hollow_npy(large, (2,) * axes + (2**20,))
    assert str(axes) in faltung.refuse("convert", path, "-o", f"out.{out}", **capped())


def test_a_fits_file_of_too_many_axes_is_refused(faltung, large):
    faltung.run("convert", hollow_npy(large, (2,) * 10), "-o", "in.fits")
    assert "9" in faltung.refuse("convert", "in.fits", "-o", "out.npy", **capped())


def test_too_many_pairs_of_labels_are_refused(faltung, large):
    """Only counting shows this, so the caps are wider."""
    rows = np.repeat(np.arange(4097, dtype="uint16"), 4097).reshape(4097, 4097)
    np.save(first := large.with_name("rows.npy"), rows)
    np.save(second := large.with_name("columns.npy"), np.ascontiguousarray(rows.T))
    assert str(2**24) in faltung.refuse("compare", first, second, **capped(3072, 20)).replace(
        "2^24", str(2**24)
    )


@pytest.mark.parametrize("command", [["convert", "--transpose", "1,0"], ["fft"], ["compare"]])
def test_too_little_memory_for_a_good_file_is_no_damage(faltung, large, command):
    file = large.with_suffix(".npy")
    np.lib.format.open_memmap(file, "w+", "uint8", (2**15, 2**14))
    rest = [file] if command == ["compare"] else ["-o", "out.npy"]
    message = faltung.refuse(*command, file, *rest, status=1, **capped())
    assert file.name in message
    assert "memory" in message
