import importlib
import os

import pytest


def pytest_sessionstart(session):
    """The tests of an absent library skip, so the run stops if FALTUNG_TEST_REQUIRE names one."""
    if hasattr(session.config, "workerinput"):
        return
    for name in sorted({"jax", "torch"}.intersection(os.environ.get("FALTUNG_TEST_REQUIRE", "").split(","))):
        try:
            importlib.import_module(name)
        except ImportError as error:
            raise pytest.UsageError(f"FALTUNG_TEST_REQUIRE names {name}, but: {error}") from error
