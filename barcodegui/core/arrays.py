"""Names for the array types in use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]
Words = NDArray[np.uint64]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def group_members(groups: Ints, size: int) -> tuple[Ints, Ints]:
    """Return `(members, starts)`: group g holds `members[starts[g]:starts[g + 1]]`. Negatives are in none."""
    order = np.argsort(groups, kind="stable")
    return order, np.searchsorted(groups[order], np.arange(size + 1))
