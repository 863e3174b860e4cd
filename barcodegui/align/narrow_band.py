"""What `banded.align_band` does for two sequences, with a whole anti-diagonal of the band in one row of lanes.

The cells of an anti-diagonal do not depend on each other. They lie on every second diagonal, so the steps take turns
between the band's even diagonals and its odd ones. Only the scores are kept, and the path is worked out from them.
"""

from typing import NamedTuple

import numpy as np

from barcodegui.align.banded import TO_AN_END, TO_BOTH_ENDS
from barcodegui.core.arrays import Codes, Ints, aligned_zeros
from barcodegui.core.kernels import inline, kernel
from barcodegui.core.lanes import WIDTH, Lanes, filled, if_greater, larger, load, moved, store

MATCH, MISMATCH, OPENING, EXTENSION = 2, -3, 7, 1
MOST_DIAGONALS = 2 * WIDTH - 1
MOST_BASES = 1000  # of the shorter stretch; with more, the scores would not fit in 16 bits
_NEVER, _OUTSIDE = -8000, 8000  # the score of no path, and the cost of coming back into the band
MARGIN = 4 * WIDTH  # blanks at both ends of a sequence, where the lanes may read
_LANE_NUMBERS = np.arange(WIDTH, dtype=np.int16)
# The first rows of `cells` hold the number of each lane, and each diagonal's highest score and the step that gave it.
_PEAKS, _PEAK_STEPS, _FIRST_STEP = WIDTH, 3 * WIDTH, 5 * WIDTH


class Band(NamedTuple):
    """The memory for aligning one pair after another."""

    ours: Lanes  # the query, backwards
    theirs: Lanes  # the target, as `spell_out` writes it
    cells: Lanes  # by step and lane: twice the score, plus one if a pair of bases gave it

    @classmethod
    def of(cls, longest_query: int, longest_target: int) -> "Band":
        cells = aligned_zeros((_FIRST_STEP + 2 * (MOST_BASES + 2 * WIDTH) * WIDTH,), np.int16)
        cells[:WIDTH] = _LANE_NUMBERS
        return cls(with_margins(longest_query), with_margins(longest_target), cells)


def with_margins(bases: int) -> Lanes:
    return np.zeros(bases + 2 * MARGIN, np.int16)


@kernel
def spell_out(bases: Codes, start: int, length: int, spelt: Lanes) -> None:
    """Put some of the bases between margins of blanks. There must be `WIDTH` more bases after them.

    An ambiguity code becomes a blank too, and scores nothing.
    """
    zero = filled(0)
    for done in range(0, length, WIDTH):
        codes = load(bases, start + done)
        store(spelt, MARGIN + done, if_greater(codes & codes - filled(1), zero, zero, codes))
    for blank in range(0, MARGIN, WIDTH):
        store(spelt, MARGIN + length + blank, zero)


@kernel
def spell_backwards(spelt: Lanes, length: int, backwards: Lanes) -> None:
    """Turn round what `spell_out` wrote, so that it ends at the last margin."""
    for base in range(length + MARGIN):
        backwards[np.uint64(len(backwards) - MARGIN - 1 - base)] = spelt[np.uint64(MARGIN + base)]


@inline
def add_block(blocks: Ints, count: int, i: int, j: int, length: int) -> int:
    """Put a stretch without gaps before the `count` blocks that an alignment has so far, and return their number.

    Each block has its start in the query, its start in the target and its length. The last comes first.
    """
    last = np.uint64(max(0, count - 1))
    if count and blocks[last, 0] == i + length and blocks[last, 1] == j + length:
        count, length = count - 1, length + blocks[last, 2]
    blocks[np.uint64(count), 0], blocks[np.uint64(count), 1], blocks[np.uint64(count), 2] = i, j, length
    return count + (length > 0)


@kernel
def align_narrow_band(
    ours: Lanes,
    theirs: Lanes,
    cells: Lanes,
    corner: tuple[int, int],
    size: tuple[int, int],
    diagonals: tuple[int, int],
    end_costs: tuple[int, int],
    blocks: Ints,
    count: int,
) -> int:
    """Align the stretches of this size that start at the corner, whose diagonal must be in the band.

    One end at most may be free, and only where the band leaves the sequences themselves.
    The path is added to the blocks, as by `add_block`.
    """
    (n, m), (start_cost, end_cost) = size, end_costs
    low, high = max(diagonals[0], -n), min(diagonals[1], m)
    half = low >> 1  # Lane 0 has the diagonals `2 * half` and `2 * half + 1`.
    first_ours, first_theirs = len(ours) - MARGIN - corner[0] + half, MARGIN + corner[1] + half - 1
    steps = min(n, m - low) + min(m, n + high)
    _fill(ours, theirs, cells, first_ours, first_theirs, steps, low, high, start_cost)
    i, j = (n, m) if end_cost == TO_BOTH_ENDS else _best_end(cells, n, m, low, high, end_cost)
    while i > 0 and j > 0:
        cell, length = _cell(i, j, half), 0
        while length < min(i, j) and cells[np.uint64(cell - 2 * WIDTH * length)] & 1:
            length += 1
        i, j = i - length, j - length
        count = add_block(blocks, count, corner[0] + i, corner[1] + j, length)
        if min(i, j) == 0:
            break
        # As in `align_band`, an insertion comes before a deletion, and a longer gap before a shorter one.
        opened, inserted, deleted = _score(cells, i, j, half) + OPENING, 0, 0
        for gap in range(1, min(i, high - j + i) + 1):
            inserted = gap if _score(cells, i - gap, j, half) == opened + EXTENSION * gap else inserted
        for gap in range(1, 1 if inserted else min(j, j - i - low) + 1):
            deleted = gap if _score(cells, i, j - gap, half) == opened + EXTENSION * gap else deleted
        if inserted + deleted == 0:
            break
        i, j = i - inserted, j - deleted
    return count


@inline
def _cell(i: int, j: int, half: int) -> int:
    return _FIRST_STEP + (i + j) * WIDTH + (j - i >> 1) - half


@inline
def _score(cells: Lanes, i: int, j: int, half: int) -> int:
    return int(cells[np.uint64(_cell(i, j, half))] >> 1)


@inline
def _fill(
    ours: Lanes,
    theirs: Lanes,
    cells: Lanes,
    first_ours: int,
    first_theirs: int,
    steps: int,
    low: int,
    high: int,
    start_cost: int,
) -> None:
    zero, never, extension = filled(0), filled(_NEVER), filled(EXTENSION)
    fresh, lanes = filled(max(_NEVER, -start_cost)), load(cells, 0)
    diagonal = lanes + lanes + filled(low & ~1)
    inside, outside = filled(OPENING + EXTENSION), filled(_OUTSIDE)
    even_opening = if_greater(diagonal, filled(high), outside, if_greater(filled(low), diagonal, outside, inside))
    odd_opening = if_greater(diagonal, filled(high - 1), outside, inside)
    even = odd = zero
    if start_cost == TO_BOTH_ENDS:
        even, odd = if_greater(larger(diagonal, zero - diagonal), zero, never, zero), never
    inserting = deleting = even_peak = odd_peak = never
    even_step = odd_step = step = zero
    store(cells, _FIRST_STEP, even + even)
    for turn in range(1, (steps + 1) // 2 + 1):
        facing, step = load(theirs, first_theirs + turn), step + filled(2)
        opened = even - even_opening
        inserting, deleting = (
            moved(larger(inserting - extension, opened), -1, never),
            larger(deleting - extension, opened),
        )
        paired = odd + _gain(load(ours, first_ours - turn + 1), facing)
        odd = larger(larger(larger(paired, fresh), deleting), inserting)
        store(cells, _FIRST_STEP + (2 * turn - 1) * WIDTH, odd + odd + if_greater(odd, paired, zero, filled(1)))
        odd_step, odd_peak = if_greater(odd_peak, odd, odd_step, step), larger(odd_peak, odd)

        opened = odd - odd_opening
        inserting, deleting = (
            larger(inserting - extension, opened),
            moved(larger(deleting - extension, opened), 1, never),
        )
        paired = even + _gain(load(ours, first_ours - turn), facing)
        even = larger(larger(larger(paired, fresh), inserting), deleting)
        store(cells, _FIRST_STEP + 2 * turn * WIDTH, even + even + if_greater(even, paired, zero, filled(1)))
        even_step, even_peak = if_greater(even_peak, even, even_step, step), larger(even_peak, even)
    store(cells, _PEAKS, even_peak)
    store(cells, _PEAKS + WIDTH, odd_peak)
    store(cells, _PEAK_STEPS, even_step)
    store(cells, _PEAK_STEPS + WIDTH, odd_step - filled(1))


@inline
def _gain(ours: Lanes, theirs: Lanes) -> Lanes:
    zero = filled(0)
    unlike = if_greater(ours, zero, if_greater(theirs, zero, filled(MISMATCH), zero), zero)
    return if_greater(ours & theirs, zero, filled(MATCH), unlike)


@inline
def _best_end(cells: Lanes, n: int, m: int, low: int, high: int, end_cost: int) -> tuple[int, int]:
    """The last cell of a diagonal, or its highest one at a cost. Of equals, the latest in the query is taken.

    A cell is one number, its score followed by 16 bits each for `i` and `j`, so that `max` applies both rules.
    """
    best, half = _NEVER << 32, low >> 1
    for diagonal in range(max(low, 1 - n), min(high, m - 1) + 1):
        i = min(n, m - diagonal)
        best = max(best, _score(cells, i, i + diagonal, half) << 32 | i << 16 | i + diagonal)
        if end_cost < TO_AN_END:
            lane = (diagonal & 1) * WIDTH + (diagonal >> 1) - half
            i = int(cells[np.uint64(_PEAK_STEPS + lane)]) - diagonal >> 1
            best = max(best, int(cells[np.uint64(_PEAKS + lane)]) - end_cost << 32 | max(0, i << 16 | i + diagonal))
    return best >> 16 & 0xFFFF, best & 0xFFFF
