"""Runs the manual's shell, Python and C, and compiles its C++."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pages import BLOCK, PROGRAM, ROOT, TUTORIAL, examples, text_of

OPTIONAL_MODULES = {"cupy", "dask", "scipy", "torch", "zarr"}
# The arrays that the shell examples take as the reader's own.
IMAGES = {
    "cells.tif": (511, 767),
    "ct.tif": (8, 32, 32),
    "map.fits": (64, 64),
    "mosaic.npy": (512, 512),
    "p.npy": (100,),
    "psf.fits": (9, 9),
    "q.npy": (100,),
    "scan.raw": (64, 512, 512),
    "stack.fits": (8, 32, 32),
}
LABELS = ["prediction.nii.gz", "reference.nii.gz", "predictions/a.nii.gz", "labels/a.nrrd", "mask.npy"]
SEGMENTATION = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 1\nencoding: ascii\n{}\n0 1 2 3\n".format(
    "".join(
        f"Segment{number}_Name:={name}\nSegment{number}_LabelValue:={number + 1}\n"
        for number, name in enumerate(["ribs", "left lung", "right lung"])
    )
)


@pytest.fixture(autouse=True)
def _private_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("FALTUNG_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("FALTUNG_DEVICE", raising=False)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    source = tmp_path_factory.mktemp("source") / "array.npy"
    random = np.random.default_rng(1)
    arrays = {name: random.integers(1, 4096, shape, np.uint16) for name, shape in IMAGES.items()}
    arrays |= {name: random.integers(0, 4, (8, 16, 16), np.uint8) for name in LABELS}
    arrays["probability.npy"] = random.random((8, 16, 16))
    arrays["photo.png"] = random.integers(0, 256, (48, 64, 3), np.uint8)
    for name, array in arrays.items():
        np.save(source, array)
        (folder / name).parent.mkdir(exist_ok=True)
        subprocess.run([PROGRAM, "convert", source, "-o", folder / name, "--device", "cpu"], check=True)
    for name in ("resident.seg.nrrd", "expert.seg.nrrd"):
        (folder / name).write_text(SEGMENTATION)
    for name in ("a.txt", "b.txt"):
        (folder / name).write_text("1234567890" * 100)
    return folder


@pytest.mark.parametrize("example", examples("sh"), ids=str)
def test_shell(example, inputs):
    subprocess.run(["bash", "-n", "-c", example.code], check=True)
    example.skip_unless_it_can_run()
    for path in inputs.iterdir():
        Path(path.name).symlink_to(path)
    subprocess.run(["bash", "-euo", "pipefail", "-c", example.code], check=True, timeout=300)


@pytest.mark.parametrize("example", examples("python"), ids=str)
def test_python(example):
    """An example that does not import faltung goes on from the first of its page."""
    example.skip_unless_it_can_run()
    first = next(other for other in examples("python") if other.page == example.page)
    stands_alone = re.search(r"^(import|from) faltung", example.code, re.M)
    code = example.code if stands_alone else first.code + example.code
    for module in OPTIONAL_MODULES.intersection(re.findall(r"^import (\w+)", code, re.M)):
        pytest.importorskip(module)
    exec(code, {})


def test_the_tutorial_runs_from_top_to_bottom(capfd):
    """Its steps share one folder and one Python session."""
    session = {}
    for step in BLOCK.finditer(text_of(TUTORIAL)):
        if step["language"] == "python":
            exec(step["code"], session)
        else:
            subprocess.run(["bash", "-euo", "pipefail", "-c", step["code"]], check=True, timeout=300)
    scores = re.findall(r"^1(?: +\d+){4} +(\S+)", capfd.readouterr().out, re.M)
    assert [float(dice) for dice in scores] == pytest.approx([0.65, 1], abs=0.01)


def source_of(fragments, around="{}"):
    """The fragments' includes, and their statements with the manual's line numbers."""
    includes = [line for fragment in fragments for line in re.findall(r"^#include.*", fragment.code, re.M)]
    bodies = [f'\n#line {f.line} "{f.page}"\n' + re.sub(r"(?m)^#include.*", "", f.code) for f in fragments]
    return "\n".join([*includes, ""]), "".join(around.format(body) for body in bodies)


def test_the_c_fragments_make_one_program():
    includes, statements = source_of(examples("c"))
    Path("main.c").write_text(f"#include <stdio.h>\n{includes}int main(void) {{{statements}}}\n")
    library = ROOT / "build/src"
    flags = ["-std=c99", "-Wall", "-pedantic", "-Werror", f"-I{ROOT}/include", f"-Wl,-rpath,{library}"]
    subprocess.run(["cc", *flags, "main.c", library / "libfaltung.so", "-o", "main"], check=True)
    plan, result = subprocess.check_output(["./main"], text=True).splitlines()
    assert "native" in plan
    assert '"status":"P"' in result


def test_the_cpp_fragments_compile():
    fragments = [each for each in examples("cpp") if each.page.name != "adding-a-method.md"]
    includes, statements = source_of(fragments, around="{{{}}}")
    Path("main.cpp").write_text(f"{includes}void fragments() {{{statements}}}\n")
    flags = [
        "-std=c++20",
        "-fsyntax-only",
        f"-I{ROOT}/include",
        "-include",
        Path(__file__).with_name("given.hpp"),
    ]
    subprocess.run(["c++", *flags, "main.cpp"], check=True)


def test_the_solver_of_the_added_method_compiles():
    solver = next(each for each in examples("cpp") if each.page.name == "adding-a-method.md")
    Path("solver.cpp").write_text(solver.code)
    flags = ["-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", f"-I{ROOT}/src"]
    subprocess.run(["c++", *flags, "solver.cpp"], check=True)
