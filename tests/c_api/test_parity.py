"""Whatever the C++ headers gain, the C headers must gain too."""

import re

import pytest

from public_headers import (
    C_ENUMS,
    C_FUNCTIONS,
    C_STRUCTS,
    CPP_ENUMS,
    CPP_FUNCTIONS,
    CPP_METHODS,
    CPP_STRUCTS,
    ROOT,
    code_of,
)

RENAMED = {
    "Address": "faltung_view",
    "ConstView": "faltung_view",
    "ErrorKind": "faltung_status",
    "confusion_matrix": "faltung_confusion_matrix_create",
    "devices": "faltung_device_at",
    "kernels::GaussianOptions": "faltung_gaussian_options",
    **{f"kernels::{name}": f"faltung_kernel_{name}" for name in ("box", "disk", "gaussian", "separable")},
    "kernels::WidefieldOptions": "faltung_widefield_options",
    "kernels::widefield": "faltung_kernel_widefield",
    "missing_back_ends": "faltung_missing_back_end_at",
}
ONLY_IN_CPP = {
    "element_type_of",  # A template.
    "ConstView::address",  # Its parts are fields of the view.
    "ConstView::data",
    "View::data",
    "Error::kind",  # The status.
    # A C caller has these in the lists and the rank that it gave.
    *(f"Kernel::{name}" for name in ("rank", "is_built_in", "is_separable", "shape", "lines")),
    "Kernel::taps",  # Its result is a new array, so its name ends in _new.
}


def c_name(name):
    return RENAMED.get(name, "faltung_" + re.sub(r"::|(?<=[a-z])(?=[A-Z])", "_", name).lower())


def test_the_headers_are_understood():
    assert {"convolve", "set_num_threads", "cuda::stream", "opencl::keep_programs"} <= CPP_FUNCTIONS
    assert {"run", "adjoint"} <= CPP_METHODS["ConvolutionPlan"]
    assert "output_shape" in CPP_METHODS["Plan"]
    assert CPP_STRUCTS["ConvertOptions"] >= {"dtype", "scale", "offset", "transpose", "device"}
    assert "on_progress" in CPP_STRUCTS["ConvolutionOptions"]
    assert CPP_STRUCTS["Counts"] == {"tp", "fp", "fn", "tn"}
    assert "dice" in CPP_METHODS["Counts"]
    assert CPP_ENUMS["Mode"] == ["same", "full", "valid"]


def test_functions():
    assert {c_name(name) for name in CPP_FUNCTIONS - ONLY_IN_CPP} - C_FUNCTIONS == set()


@pytest.mark.parametrize("owner", CPP_METHODS)
def test_methods_are_functions_or_fields(owner):
    fields = C_STRUCTS.get("faltung_plan_info" if owner.endswith("Plan") else c_name(owner), set())
    for method in CPP_METHODS[owner]:
        if f"{owner}::{method}" not in ONLY_IN_CPP:
            assert method in fields or f"{c_name(owner)}_{method}" in C_FUNCTIONS


@pytest.mark.parametrize("struct", sorted(CPP_STRUCTS.keys() - {"kernels::PerAxis"}))  # In C a list.
def test_fields(struct):
    wanted = {field for field in CPP_STRUCTS[struct] if f"{struct}::{field}" not in ONLY_IN_CPP}
    assert wanted - C_STRUCTS[c_name(struct)] == set()


@pytest.mark.parametrize("struct", [name for name in C_STRUCTS if name.endswith("_options")])
def test_every_option_is_read(struct):
    folder = ROOT / "src/c_api"
    reader = next(code for path in folder.glob("*.cpp") if f"{struct} given" in (code := code_of(path)))
    if "read_planning_options" in reader:
        reader += code_of(folder / "plan.hpp")
    assert C_STRUCTS[struct] - set(re.findall(r"given\.(\w+)", reader)) == {"size"}


@pytest.mark.parametrize("enum", CPP_ENUMS)
def test_constants_have_the_same_order(enum):
    constants = [
        name for name in C_ENUMS[c_name(enum)] if name not in {"FALTUNG_OK", "FALTUNG_ERROR_UNEXPECTED"}
    ]
    if enum == "Boundary":  # In C the default has the number 0, and so the constant boundary comes last.
        constants = [constants[-1], *constants[1:-1]]
    for constant, value in zip(constants, CPP_ENUMS[enum], strict=True):
        assert constant.endswith(f"_{value.upper()}")
