"""Seed, progress and cancellation: the one thing that long work receives."""

import copy
import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from barcodegui.core.errors import Cancelled, InputError

T = TypeVar("T")
R = TypeVar("R")
POLL_SECONDS = 0.1  # between two looks at Cancel, while waiting for another thread or process


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Job:
    """`progress(fraction, text)` may be called from any thread."""

    def __init__(
        self, seed: int = 1, threads: int | None = None, progress: Callable[[float, str], None] | None = None
    ) -> None:
        if seed < 0:
            raise InputError(f"The seed must be 0 or more, not {seed}.")
        if threads is not None and threads < 1:
            raise InputError(f"The number of threads must be 1 or more, not {threads}.")
        self.seed = seed
        self.threads = threads or available_cores()
        self.stop = np.zeros(1, np.uint8)  # an array, so that a long kernel can poll it
        self._progress = progress
        self._start, self._span, self._text = 0.0, 1.0, ""

    def cancel(self) -> None:
        self.stop[0] = 1

    def check(self) -> None:
        if self.stop[0]:
            raise Cancelled

    def report(self, fraction: float, text: str = "") -> None:
        """Tell how far this job has come, and stop here if it was cancelled."""
        self.check()
        self._text = text or self._text
        if self._progress:
            self._progress(self._start + self._span * fraction, self._text)

    def part(self, start: float, end: float, text: str = "") -> "Job":
        """The step of this job that runs between two fractions of it."""
        step = copy.copy(self)
        step._start, step._span = self._start + self._span * start, self._span * (end - start)
        step.report(0, text)
        return step

    def silent(self) -> "Job":
        """A step that reports no progress, and keeps all the threads."""
        step = copy.copy(self)
        step._progress = None
        return step

    def inner(self, seed: int | None = None) -> "Job":
        """A silent job on one thread, cancelled with this one, for use inside `map`."""
        step = self.silent()
        step.threads = 1
        step.seed = self.seed if seed is None else seed
        return step

    def rng(self, *keys: int | str | bytes) -> np.random.Generator:
        """Random numbers that depend on the seed and the keys alone, not on order or threads."""
        digest = hashlib.blake2b(repr((self.seed, keys)).encode(), digest_size=16).digest()
        return np.random.default_rng(int.from_bytes(digest))

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Apply a function on all threads, in order, with progress and cancellation between items."""

        def run(item: T) -> R:
            self.check()
            return function(item)

        pool = ThreadPoolExecutor(self.threads) if min(self.threads, len(items)) > 1 else None
        results = []
        try:
            for result in pool.map(run, items) if pool else map(run, items):
                results.append(result)
                self.report(len(results) / len(items))
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)
        return results

    def map_ranges(self, function: Callable[[int, int], R], total: int, size: int) -> list[R]:
        """Apply `function(start, stop)` to consecutive ranges of `size` items."""
        return self.map(lambda start: function(start, min(total, start + size)), range(0, total, size))
