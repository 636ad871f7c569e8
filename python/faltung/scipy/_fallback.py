"""The names of a SciPy module that faltung leaves to SciPy, which is imported when one is asked for."""

import importlib
from collections.abc import Sequence
from types import ModuleType
from typing import Any


class Fallback:
    """Gives a module its `__getattr__` and `__dir__`, and through the first its `__all__`."""

    def __init__(self, module: str, own: Sequence[str]) -> None:
        self._module, self._own = module, own

    def _theirs(self) -> ModuleType | None:
        try:
            return importlib.import_module(f"scipy.{self._module}")
        except ModuleNotFoundError as error:
            if error.name not in ("scipy", f"scipy.{self._module}"):
                raise
            return None

    def names(self) -> list[str]:
        return sorted({*self._own, *getattr(self._theirs(), "__all__", ())})

    def find(self, name: str) -> Any:
        if name == "__all__":
            return self.names()
        # Python and its tools probe modules for special names.
        theirs = None if name.startswith("__") else self._theirs()
        if theirs is not None:
            return getattr(theirs, name)
        if name.startswith("_"):
            raise AttributeError(f"module 'faltung.scipy.{self._module}' has no attribute {name!r}")
        raise ModuleNotFoundError(
            f"faltung leaves {self._module}.{name} to SciPy, which is not installed; run pip install scipy",
            name="scipy",
        )
