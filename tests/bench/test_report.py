"""bench/report.py rewrites the tables that a run has data for, and nothing else."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGE = """# Page

### Scratch memory

An old caption.

| Kernel | `direct` | `fft` |
| --- | ---: | ---: |
| 9 x 9 | 0.000 | 1.000 |

Text after a table.

### Other GPU work

In ms. The copy is faltung's, of as many bytes.

| Work | faltung | Copy | Peers |
| --- | ---: | ---: | --- |
| first | 1.00 |  |  |
| second | 2.00 |  | NPP 3.00 |

### PRP tests

## The end
"""


@pytest.fixture
def rewritten(tmp_path):
    def rewrite(results, *options):
        page, data = tmp_path / "page.md", tmp_path / "results.json"
        page.write_text(PAGE)
        data.write_text(json.dumps(results))
        command = [sys.executable, ROOT / "bench/report.py", data, "--page", page, *options]
        printed = subprocess.check_output(command, text=True)
        return page.read_text(), printed

    return rewrite


def sweep_of(*methods):
    cell = {"kernel": [3, 3], "status": "ok", "ms": 1.0, "scratch_bytes": 32}
    cells = [cell | {"method": method} for method in methods]
    return {"sweeps": {"main": {"name": "Card", "size": [4, 4], "copy_ms": 1.0, "results": cells}}}


def test_no_results_change_nothing(rewritten):
    assert rewritten({})[0] == PAGE


def test_a_table_and_its_caption_are_replaced(rewritten):
    page, printed = rewritten(sweep_of("direct", "fft"))
    expected = PAGE.replace("An old caption.", "In float32 images.")
    assert page == expected.replace("| 9 x 9 | 0.000 | 1.000 |", "| 3 x 3 | 0.500 | 0.500 |")
    assert "Left out 'Methods': the page has no such heading" in printed


def test_a_column_is_dropped_only_on_request(rewritten):
    page, printed = rewritten(sweep_of("direct"))
    assert page == PAGE
    assert "the results lack `fft`" in printed
    assert "| 3 x 3 | 0.500 |\n\nText" in rewritten(sweep_of("direct"), "--drop-columns")[0]


def test_rows_of_other_sections_stay(rewritten):
    page, _ = rewritten({"others": {"first": {"faltung": 0.5}}})
    assert page == PAGE.replace("| first | 1.00 |", "| first | 0.500 |")


def test_a_bare_heading_gets_its_table(rewritten):
    test = {"exponent": 127, "method": "gmp", "chosen": "gmp", "length": 2, "microseconds": 1, "res64": "0"}
    page, _ = rewritten({"mersenne": {"CUDA": {"name": "Card", "squarings": [], "tests": [test]}}})
    assert page.startswith(PAGE.removesuffix("## The end\n"))
    assert page.endswith("| 127 | Card, CUDA | `gmp` | 2 | 1.00 | `0` |\n\n## The end\n")


def test_hard_data_gets_a_row_for_each_policy_and_no_time_for_a_wrong_result(tmp_path):
    case = {"data": "blank", "taps": "bell", "kernel": [7, 7], "status": "ok", "ms": 3.0, "clean_ratio": 1.5}
    cases = [
        case | {"nan": "propagate"},
        case | {"nan": "interpolate", "kernel": [31, 31]},
        case | {"nan": "interpolate", "status": "wrong"},
    ]
    data = tmp_path / "results.json"
    data.write_text(json.dumps({"hard_data": {"GPU": {"name": "Card", "size": [4, 4], "results": cases}}}))
    printed = subprocess.check_output([sys.executable, ROOT / "bench/report.py", data], text=True)
    assert "### Hard data on the GPU" in printed
    assert "| `blank`, `propagate` | `bell` | 3.00 (1.50 x) |  |" in printed
    assert "| `blank`, `interpolate` | `bell` |  | 3.00 (1.50 x) |" in printed
