"""Each text file beside this one lists a part of the public interface, a line for each name.

What is released must keep working. So a line may be added, or gain a flag, a keyword or a last constant.
A C struct may gain a last field if it starts with its size, or if its comment says that it may grow.
Any other edit breaks somebody's program.
"""

import dataclasses
import importlib
import inspect
import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
MODULES = ["", ".dask", ".fft", ".kernels", ".mersenne", ".scipy.ndimage", ".scipy.signal", ".torch"]
COMMANDS = ["compare", "convert", "convolve", "deconvolve", "devices", "exact", "fft", "info", "multiply"]
COMMANDS += [f"mersenne {job}" for job in ("ll", "prp", "verify", "work")]


def listed(file, start=""):
    return [line for line in (HERE / file).read_text().splitlines() if line.startswith(start)]


def c_declarations():
    """Without the names of parameters, which no caller depends on."""
    for path in sorted((ROOT / "include/faltung").glob("*.h")):
        code = re.sub(r'//.*|^#.*|^extern "C" {|^}$|^FALTUNG_\w+$', "", path.read_text(), flags=re.M)
        code = re.sub(r"\([^*(][^()]*\)", lambda found: re.sub(r" \w+(?=[,)])", "", found[0]), code)
        for declaration in re.findall(r"(?:[^;{]|{[^}]*})+;", code):
            yield f"{path.name}: {' '.join(declaration.split())}"


def parameters(function):
    bare = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(bare))


def python_lines(name, value):
    if not inspect.isclass(value):
        return [name + parameters(value)]
    if issubclass(value, Exception):
        return [f"{name}: {value.__base__.__name__}"]
    if issubclass(value, dict):
        return [f"{name}: {', '.join(value.__annotations__)}"]
    fields = {field.name for field in dataclasses.fields(value)} if dataclasses.is_dataclass(value) else set()
    members = {member for member in fields.union(dir(value)) if member[0] != "_" or member == "__call__"}
    members -= set(inspect.signature(value).parameters) & fields
    lines = [name + parameters(value)]
    for member in sorted(members):
        method = getattr(value, member, None)
        lines.append(f"{name}.{member}{parameters(method) if inspect.isfunction(method) else ''}")
    return lines


def python_surface(module):
    """Without what the SciPy layer hands on to SciPy."""
    for name in module.__all__:
        value = getattr(module, name)
        if not inspect.ismodule(value) and not value.__module__.startswith("scipy"):
            yield from python_lines(f"{module.__name__}:{name}", value)


def usage(command):
    program = os.environ.get("FALTUNG_PROGRAM", ROOT / "build/bin/faltung")
    text = subprocess.run([program, *command.split(), "--help"], check=True, capture_output=True, text=True)
    flags = re.findall(r"^  (-\S+(?: \S+\|\S+)?)", text.stdout, re.M)
    return f"{command}: {' '.join(sorted(flags))}"


def test_c_declarations():
    assert list(c_declarations()) == listed("c.txt")


def test_c_symbols():
    command = ["nm", "--dynamic", "--defined-only", ROOT / "build/src/libfaltung.so"]
    symbols = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    functions = re.findall(r"(faltung_\w+)\(", "\n".join(listed("c.txt")))
    assert set(re.findall(r" T (\w+)@@FALTUNG_C$", symbols, re.M)) == set(functions)


@pytest.mark.parametrize("name", [f"faltung{module}" for module in MODULES])
def test_python(name):
    if name in ("faltung.dask", "faltung.torch"):
        pytest.importorskip(name.removeprefix("faltung."))
    module = importlib.import_module(name)
    assert list(python_surface(module)) == listed("python.txt", f"{name}:")


def test_command_line():
    assert [usage(command) for command in COMMANDS] == listed("command-line.txt")
