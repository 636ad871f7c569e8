"""The shared library exports the public names, and no others."""

import re
import subprocess

import pytest

from public_headers import C_FUNCTIONS, CPP_CODE, CPP_FUNCTIONS, CPP_METHODS, ROOT

INLINE = {"element_type_of", "cuda::view", "cuda::stream"}
PUBLIC_TYPES = set(re.findall(r"(?<!<)(?:class|struct) (\w+)[^;{]*{", CPP_CODE))


def symbols(library, *flags, kind=r"\w"):
    command = ["nm", "--demangle", "--defined-only", *flags, ROOT / "build/src" / library]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return set(re.findall(rf"^\w+ {kind} (.*)", listing.replace("[abi:cxx11]", ""), re.M))


def name_of(symbol):
    return symbol.split("(")[0].removeprefix("faltung::")


def is_public(symbol):
    if symbol in C_FUNCTIONS or re.fullmatch(r"(typeinfo|typeinfo name|vtable) for faltung::Error", symbol):
        return True
    owner, _, member = name_of(symbol).removeprefix("kernels::").rpartition("::")
    methods = CPP_METHODS[owner] | {owner, f"~{owner}", "operator="} if owner in CPP_METHODS else set()
    # Inline methods of a view call these private ones.
    if owner == "ConstView":
        methods |= {"host_pointer", "require_type"}
    argument_types = set(re.findall(r"faltung::(?:[a-z]+::)?([A-Z]\w+)", symbol))
    is_declared = name_of(symbol) in CPP_FUNCTIONS | {"operator<<"} or member in methods
    return symbol.startswith("faltung::") and is_declared and argument_types <= PUBLIC_TYPES


@pytest.fixture(scope="module")
def exported():
    return symbols("libfaltung.so", "--dynamic", "--without-symbol-versions", kind="[^A]")


def test_nothing_private_is_exported(exported):
    assert [symbol for symbol in exported if not is_public(symbol)] == []


def test_every_public_function_is_exported(exported):
    assert (C_FUNCTIONS | CPP_FUNCTIONS) - INLINE - set(map(name_of, exported)) == set()


def test_every_public_method_is_exported(exported):
    public = set(filter(is_public, symbols("libfaltung.a", kind="T")))
    assert "faltung::Plan::summary() const" in public
    assert public - exported == set()


def test_only_the_cpp_names_carry_the_minor_version():
    minor = re.search(r"project\(faltung VERSION (\d+\.\d+)", (ROOT / "CMakeLists.txt").read_text())[1]
    versions = dict(symbol.split("@@") for symbol in symbols("libfaltung.so", "--dynamic", kind="[^A]"))
    assert {versions[name] for name in C_FUNCTIONS} == {"FALTUNG_C"}
    assert {versions[name] for name in versions.keys() - C_FUNCTIONS} == {f"FALTUNG_CXX_{minor}"}
