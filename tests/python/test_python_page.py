"""Runs the examples of docs/python.md. Each one may use the names of the first."""

import re
from pathlib import Path

import pytest

import libraries

PAGE = (Path(__file__).resolve().parents[2] / "docs/python.md").read_text(encoding="utf-8")
FIRST, *OTHERS = re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
NEEDS = {"import cupy": "cupy", "import torch": "torch-cpu"}


@pytest.mark.parametrize("example", OTHERS, ids=lambda example: example.splitlines()[0])
def test_example(example):
    if needed := NEEDS.get(example.splitlines()[0]):
        libraries.load(needed)
    exec(FIRST + example, {})
