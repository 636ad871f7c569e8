"""What the file formats say, in Python's terms."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_KEYWORD_OF_FLAG = {
    r"give --raw-shape and --raw-dtype": "use numpy.fromfile",
    r"give --image all": 'read it with image="all"',
    r"--dtype (float32)": r'dtype="\1"',
    r"--(dtype|compress|image)\b": r"\1",
}


@contextmanager
def with_keywords() -> Iterator[None]:
    """The formats' refusals name the command line's flags."""
    try:
        yield
    except ValueError as error:
        message = str(error)
        for flag, keyword in _KEYWORD_OF_FLAG.items():
            message = re.sub(f"(?<![^ ]){flag}", keyword, message)
        if message == str(error):
            raise
        raise ValueError(message) from None


def warn_caller(notes: Iterable[str]) -> None:
    """For a public function to call. Each note is given once, and empty ones are left out."""
    for note in dict.fromkeys(filter(None, notes)):
        warnings.warn(note, RuntimeWarning, stacklevel=3)
