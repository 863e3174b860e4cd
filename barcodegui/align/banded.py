"""Alignment with affine gaps inside a band of diagonals (Gotoh 1982)."""

import numpy as np

from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.kernels import kernel

# Costs of leaving an end unaligned that are never paid.
TO_AN_END = 1 << 24  # the alignment runs to the end of one sequence or the other
TO_BOTH_ENDS = 1 << 25
_NEVER = -(1 << 28)
_MATCH, _DELETION, _INSERTION, _START, _LONGER_DELETION, _LONGER_INSERTION = 0, 1, 2, 3, 4, 8


@kernel
def align_band(
    query: Codes, target: Ints, scores: Ints, low: int, high: int, opening: int, extension: int,
    start_cost: int, end_cost: int, offset: int, where: Ints,
) -> int:  # fmt: skip
    """Set `where` to `offset` plus each base's place in the target, or -1, and return the score.

    Base i scores `scores[query[i], target[j]]` at place j, where j - i lies from `low` to `high`.
    The two costs are those of starting and of ending inside both sequences.
    """
    n, m = len(query), len(target)
    low, high = max(low, -n), min(high, m)
    width, free = high - low + 1, start_cost != TO_BOTH_ENDS
    above, inserting = np.empty(m + 1, np.int64), np.empty(m + 1, np.int64)
    moves = np.empty((n + 1) * max(width, 1), np.uint8)
    for j in range(m + 1):
        inserting[j] = above[j] = _NEVER
        if low <= j <= high:
            above[j] = 0 if free or j == 0 else -opening - extension * j
    best, end_i, end_j = _NEVER, 0, 0
    for i in range(1, n + 1):
        where[i - 1] = -1
        first, last = max(1, i + low), min(m, i + high)
        if first > m or last < 0:
            continue
        diagonal, left, deleting = above[first - 1], _NEVER, _NEVER
        if i + low <= 0:
            left = 0 if free else -opening - extension * i
        above[first - 1] = left
        row, cell, cost = query[i - 1], i * width - i - low, end_cost if i < n else 0
        for j in range(first, last + 1):
            at = np.uint64(j)  # unsigned, which spares the test for a negative index
            up = above[at]
            move = _LONGER_DELETION * (deleting > left - opening) + _LONGER_INSERTION * (inserting[at] > up - opening)
            deleting = max(deleting, left - opening) - extension
            insertion = max(inserting[at], up - opening) - extension
            match = diagonal + scores[row, np.uint64(target[np.uint64(j - 1)])]
            other = max(match, insertion, -start_cost)
            left = max(other, deleting)
            step = _MATCH if match == other else _INSERTION if insertion == other else _START
            moves[np.uint64(cell + j)] = move + (_DELETION if deleting > other else step)
            above[at], inserting[at], diagonal = left, insertion, up
            if left - cost >= best:
                best, end_i, end_j = left - cost, i, j
        if last == m and left >= best:
            best, end_i, end_j = left, i, m
    if end_cost == TO_BOTH_ENDS:
        best, end_i, end_j = above[m], n, m
    i, j, state = end_i, end_j, _MATCH
    while i > 0 and j > 0:
        move = moves[i * width + j - i - low]
        if state == _MATCH:
            state = move & 3
        if state == _START:
            break
        if state == _MATCH:
            i, j = i - 1, j - 1
            where[i] = offset + j
        elif state == _DELETION:
            j, state = j - 1, _DELETION if move & _LONGER_DELETION else _MATCH
        else:
            i, state = i - 1, _INSERTION if move & _LONGER_INSERTION else _MATCH
    return best
