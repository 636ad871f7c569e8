"""SciPy's convolutions, computed by faltung: `from faltung.scipy import ndimage, signal`."""

from faltung.scipy import ndimage, signal

__all__ = ["ndimage", "signal"]
