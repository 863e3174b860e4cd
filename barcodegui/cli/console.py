"""Results on standard output, and progress and notices on standard error."""

import os
import sys
import time

from barcodegui.core.errors import BarcodeError


class Console:
    def __init__(self) -> None:
        self._shown, self._when = "", time.monotonic()

    def progress(self, fraction: float, text: str) -> None:
        """One line, rewritten in place, and only on a terminal."""
        if time.monotonic() - self._when > 0.2 and sys.stderr.isatty():
            self._show(f"{fraction:4.0%} {text}"[:78])

    def say(self, *lines: object) -> None:
        if self._shown:
            self._show("")
        for line in lines:
            print(line, file=sys.stderr)

    def print(self, text: str) -> None:
        self.say()
        try:
            print(text, end="", flush=True)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
            if isinstance(error, BrokenPipeError):
                raise
            raise BarcodeError(f"The output could not be written: {error.strerror}.") from error

    def _show(self, line: str) -> None:
        print(line.ljust(len(self._shown)), end="\r", file=sys.stderr, flush=True)
        self._shown, self._when = line, time.monotonic()
