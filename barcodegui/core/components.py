"""Connected groups of items, by union-find."""

import numpy as np

from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.kernels import inline, kernel


def components(size: int, these: Ints, those: Ints) -> Ints:
    """Number the connected groups of `size` items, given the pairs that are joined."""
    roots = np.arange(size)
    unite(np.column_stack([these, those]).astype(np.int64), roots, np.zeros(len(these), np.uint8))
    numbers: Ints = np.cumsum(roots == np.arange(size)) - 1
    return numbers[roots]


@inline
def find_root(roots: Ints, item: int) -> int:
    while roots[item] != item:
        roots[item] = roots[roots[item]]
        item = roots[item]
    return item


@kernel
def unite(pairs: Ints, roots: Ints, needed: Codes) -> None:
    """Give each item the least item of its group, and mark the pairs that joined two groups."""
    for pair in range(len(pairs)):
        one, other = find_root(roots, pairs[pair, 0]), find_root(roots, pairs[pair, 1])
        roots[max(one, other)] = min(one, other)
        needed[pair] = one != other
    for item in range(len(roots)):
        roots[item] = roots[roots[item]]
