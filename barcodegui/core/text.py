"""Small things that are done to text throughout: listing names in a sentence, and making users' text printable."""

import re
from collections.abc import Sequence

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def listed(names: Sequence[str], most: int = 3) -> str:
    """As in "a, b and c". Two or more names after the first `most` are only counted."""
    shown = names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def printable(text: str) -> str:
    """The text with a space for each character that would break a line, or that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)
