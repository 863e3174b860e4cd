"""Alignment with affine gaps inside a band of diagonals (Gotoh 1982)."""

import numpy as np

from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.kernels import kernel

# These clipping costs are too high ever to be paid.
TO_AN_END = 1 << 24  # the alignment runs to the end of one sequence or the other
TO_BOTH_ENDS = 1 << 25
_NEVER = -(1 << 30)
# Scores are kept shifted up, with the move that gave them in their lowest bits, so that `max` chooses both at once.
_START, _DELETION, _INSERTION, _MATCH, _LONGER_DELETION, _LONGER_INSERTION = 0, 1, 2, 3, 4, 8
_SHIFT, _SCORE = 4, ~15


@kernel
def align_band(
    query: Codes,
    target: Ints,
    scores: Ints,
    low: int,
    high: int,
    opening: int,
    extension: int,
    start_cost: int,
    end_cost: int,
    offset: int,
    where: Ints,
) -> int:
    """Set `where` to `offset` plus each base's position in the target, or -1, and return the score.

    Base i scores `scores[query[i], target[j]]` at position j, where j - i lies from `low` to `high`.
    The two costs are those of starting and of ending inside both sequences.
    """
    n, m = len(query), len(target)
    low, high = max(low, -n), min(high, m)
    width, free = high - low + 1, start_cost != TO_BOTH_ENDS
    opening, extension, fresh = opening << _SHIFT, extension << _SHIFT, -start_cost << _SHIFT
    # By position: the best score, and the best that end in an insertion, in a deletion and in anything but a deletion.
    cells, inserted = np.empty(m + 1, np.int32), np.empty(m + 1, np.int32)
    deleted, others = np.empty(m + 1, np.int32), np.empty(m + 1, np.int32)
    moves = np.empty((n + 1) * max(width, 1), np.uint8)
    for j in range(m + 1):
        cells[j] = inserted[j] = _NEVER
        if low <= j <= high:
            cells[j] = 0 if free or j == 0 else -opening - extension * j
    best, end_i, end_j = _NEVER, 0, 0
    for i in range(1, n + 1):
        where[i - 1] = -1
        first, last = max(1, i + low), min(m, i + high)
        if first > m or last < 0:
            continue
        # Only deletions depend on the cell before, so the rest is in loops that vectorise. Their indices are
        # unsigned, which spares the test for a negative one.
        row, count, cell = query[i - 1], last + 1 - first, i * width - i - low + first
        for step in range(count):
            others[np.uint64(first + step)] = scores[row, np.uint32(target[np.uint64(first + step - 1)])]
        for step in range(count):
            here, before = np.uint64(first + step), np.uint64(first + step - 1)
            match = np.int32(cells[before] + (others[here] << _SHIFT) + _MATCH)
            longer, opened = np.int32(inserted[here] | _LONGER_INSERTION), np.int32(cells[here] - opening)
            inserted[here] = inserting = np.int32(max(longer, opened) - extension)
            others[here] = max(match, np.int32(fresh), np.int32(inserting & _SCORE | _INSERTION))
        edge = _NEVER if i + low > 0 else 0 if free else -opening - extension * i
        cells[first - 1] = others[first - 1] = edge
        running = _NEVER  # the best start of a deletion so far, with its extensions up to this row's start repaid
        for step in range(count):
            start = (others[np.uint64(first + step - 1)] & _SCORE) - opening + extension * step
            is_longer, running = running >= start, max(running, start)
            deleted[np.uint64(first + step)] = running - extension * (step + 1) | _LONGER_DELETION * is_longer
        peak = np.int32(_NEVER)
        for step in range(count):
            here = np.uint64(first + step)
            score = max(others[here], np.int32(deleted[here] & _SCORE | _DELETION))
            longer = deleted[here] & _LONGER_DELETION | inserted[here] & _LONGER_INSERTION
            moves[np.uint64(cell + step)], cells[here], peak = score & 3 | longer, score & _SCORE, max(peak, score)
        if end_cost != TO_BOTH_ENDS:
            is_open = i == n or (end_cost < TO_AN_END and (peak >> _SHIFT) - end_cost >= best)
            for j in range(first if is_open else max(first, last), last + 1):
                ending = (cells[np.uint64(j)] >> _SHIFT) - (end_cost if i < n and j < m else 0)
                if ending >= best:
                    best, end_i, end_j = ending, i, j
    if end_cost == TO_BOTH_ENDS:
        best, end_i, end_j = cells[m] >> _SHIFT, n, m
    _trace_back(moves, -low, width, end_i, end_j, offset, where)
    return best


@kernel
def _trace_back(moves: Ints, origin: int, width: int, i: int, j: int, offset: int, where: Ints) -> None:
    """Follow the moves back from a cell. Cell (0, 0) is at `origin`."""
    state = _MATCH
    while i > 0 and j > 0:
        move = moves[np.uint64(origin + i * width + j - i)]
        if state == _MATCH:
            state = move & 3
        if state == _START:
            break
        if state == _MATCH:
            i, j = i - 1, j - 1
            where[np.uint64(i)] = offset + j
        elif state == _DELETION:
            j, state = j - 1, _DELETION if move & _LONGER_DELETION else _MATCH
        else:
            i, state = i - 1, _INSERTION if move & _LONGER_INSERTION else _MATCH
