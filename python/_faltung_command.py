"""The command that pip installs. It lies outside the package, so that it starts without importing NumPy."""

import os
import signal
import sys


def main() -> None:
    """Replaces this process by the program."""
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "faltung", "faltung")  # noqa: PTH118, PTH120
    os.execv(program, sys.argv)
