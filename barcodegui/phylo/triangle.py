"""The distances among a tree's sequences, with each pair stored once."""

import ctypes
import sys
from dataclasses import dataclass

import numpy as np

from barcodegui.core.arrays import Codes, Floats, Ints
from barcodegui.core.distance import MAX_MATRIX_BYTES, Metric, measure_lower_triangle
from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job
from barcodegui.core.kernels import inline

MOST_IN_DOUBLE_PRECISION = 5000  # sequences; single precision still keeps seven digits of a distance
LARGE_BYTES = 2**25  # glibc never takes a larger block from the memory that it keeps


@dataclass(frozen=True, eq=False)
class Triangle:
    """Row after row of a distance matrix, each up to but not including the diagonal. NaN is a missing distance."""

    values: Floats
    size: int

    @classmethod
    def measure(cls, codes: Codes, metric: Metric, job: Job, diploid: bool = False) -> "Triangle":
        size = len(codes)
        if (needed := bytes_needed(size)) > MAX_MATRIX_BYTES:
            raise LimitError(
                f"The distances among {size:,} distinct sequences would take {needed / 1e9:.1f} GB, and the limit is "
                f"{MAX_MATRIX_BYTES / 1e9:.0f} GB. Work on one family or genus at a time."
            )
        if needed > LARGE_BYTES:
            _return_free_memory()
        values = np.empty(_pairs(size), _precision(size))
        measure_lower_triangle(codes, metric, job, diploid, values)
        return cls(values, size)

    def __len__(self) -> int:
        return self.size

    def positions(self, row: int, others: Ints) -> Ints:
        """Where the distances from a row to some other rows stand in `values`."""
        later = np.maximum(row, others)
        positions: Ints = later * (later - 1) // 2 + np.minimum(row, others)
        return positions

    def take(self, rows: Ints, job: Job, overwrite: bool = False) -> "Triangle":
        """The distances among these ascending rows. With `overwrite` they reuse the memory of the whole."""
        if len(rows) == self.size:
            return self
        pairs = _pairs(len(rows))
        values = self.values[:pairs] if overwrite else np.empty(pairs, self.values.dtype)
        for index, row in enumerate(rows.tolist()):
            job.check()
            values[_pairs(index) : _pairs(index + 1)] = self.values[_pairs(row) + rows[:index]]
        return Triangle(values, len(rows))


def bytes_needed(size: int) -> int:
    return _pairs(size) * np.dtype(_precision(size)).itemsize


@inline
def row_start(row: int) -> int:
    return row * (row - 1) >> 1


@inline
def position(row: int, other: int) -> int:
    """Where the distance between two different rows stands in a triangle's values."""
    return row_start(row) + other if other < row else row_start(other) + row


def _return_free_memory() -> None:
    """glibc keeps what earlier work has freed, which would otherwise lie idle beside a large triangle."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _pairs(size: int) -> int:
    return size * (size - 1) // 2


def _precision(size: int) -> type[np.floating]:
    return np.float64 if size <= MOST_IN_DOUBLE_PRECISION else np.float32
