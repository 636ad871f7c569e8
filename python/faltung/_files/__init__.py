"""Image files, in the formats and by the rules of the command line."""

from faltung._files.calibration import Calibration
from faltung._files.reading import read
from faltung._files.writing import write

__all__ = ["Calibration", "read", "write"]
