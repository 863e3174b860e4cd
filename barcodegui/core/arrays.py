"""Names for the array types in use."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Codes = NDArray[np.uint8]
Words = NDArray[np.uint64]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
CACHE_LINE = 64  # bytes


def group_members(groups: Ints, size: int) -> tuple[Ints, Ints]:
    """Return `(members, starts)`: group g holds `members[starts[g]:starts[g + 1]]`. Negatives are in none."""
    order = np.argsort(groups, kind="stable")
    return order, np.searchsorted(groups[order], np.arange(size + 1))


def distinct_objects(values: Sequence[T]) -> tuple[list[T], Ints]:
    """The objects in the order in which they first occur, however often each is shared, and each value's index."""
    addresses = np.fromiter(map(id, values), np.uint64, len(values))
    _, first, indices = np.unique(addresses, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return [values[index] for index in first[order].tolist()], np.argsort(order)[indices]


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The numbers in each of some ranges, end to end, and the range that each number is from."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners], owners


def greatest(groups: Ints, values: Floats, size: int, least: float = -np.inf) -> Floats:
    """The greatest value in each of `size` groups, and at least `least`."""
    found = np.full(size, least, float)
    np.maximum.at(found, groups, values.astype(float, copy=False))
    return found


def aligned_zeros(shape: tuple[int, ...], kind: type[np.generic]) -> NDArray[Any]:
    """An array that starts at a cache line, so that a vector of its items is never split over two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % CACHE_LINE
    return memory[start : start + size].view(kind).reshape(shape)
