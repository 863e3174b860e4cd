"""Progress and notices on standard error."""

import sys
import time
from collections.abc import Iterable


class Console:
    def __init__(self) -> None:
        self._shown, self._when = "", time.monotonic()

    def progress(self, fraction: float, text: str) -> None:
        """One line, rewritten in place, and only on a terminal."""
        if time.monotonic() - self._when > 0.2 and sys.stderr.isatty():
            self._show(f"{fraction:4.0%} {text}"[:78])

    def say(self, *lines: object) -> None:
        self.say_all(lines)

    def say_all(self, lines: Iterable[object]) -> None:
        if self._shown:
            self._show("")
        for line in lines:
            print(line, file=sys.stderr)

    def _show(self, line: str) -> None:
        print(line.ljust(len(self._shown)), end="\r", file=sys.stderr, flush=True)
        self._shown, self._when = line, time.monotonic()
