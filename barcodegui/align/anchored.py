"""Fast pairwise alignment by seed and chain: only the stretches between exact matches need dynamic programming."""

from typing import NamedTuple

import numpy as np

from barcodegui.align.banded import TO_AN_END, TO_BOTH_ENDS, align_band
from barcodegui.align.narrow_band import (
    EXTENSION,
    MARGIN,
    MATCH,
    MISMATCH,
    MOST_BASES,
    MOST_DIAGONALS,
    OPENING,
    Band,
    add_block,
    align_narrow_band,
    spell_backwards,
    spell_out,
    with_margins,
)
from barcodegui.align.reads import Reads
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.kernels import borrowed, inline, kernel, prefetch
from barcodegui.core.lanes import WIDTH, Lanes, equal_at_end, equal_at_start, load

KMER_LENGTH = 8
_BAND = 5
_SLACK = 3  # bases given up at each end of an anchor, so that a gap can settle there
_ANCHOR_COST = 12  # subtracted from each anchor's score, since a short match may be chance
_LOOK_BACK = 24
_PREFETCHED = 256  # bases; the processor itself fetches ahead along the rest
_UNANCHORED = 0.4  # about how often the sites that no anchor covers differ
# A short end that does not match is primer or a poor read. A long one is real difference, and must count.
_SHORT_END, _SHORT_END_SHARE, _CLIP = 50, 0.18, 8

SCORES = np.zeros((16, 16), np.int32)
SCORES[np.ix_([1, 2, 4, 8], [1, 2, 4, 8])] = np.where(np.eye(4), MATCH, MISMATCH)


class Strings(NamedTuple):
    """Reads in the form that the kernels take."""

    bases: Codes  # with `WIDTH` blanks after the last read
    starts: Ints
    kmers: Ints
    longest: int

    @classmethod
    def of(cls, reads: Reads) -> "Strings":
        bases = np.append(reads.bases, np.zeros(WIDTH, np.uint8))
        return cls(bases, reads.starts, reads.kmers(KMER_LENGTH), reads.longest)


class Aligner(NamedTuple):
    """The memory in which one thread aligns a query with one target after another."""

    held: Ints  # the number of the query, or -1
    table: Ints  # by k-mer: where it ends in the query plus one, or -1 if it repeats
    query: Lanes  # as `spell_out` writes it
    runs: Ints
    scores: Ints
    band: Band
    blocks: Ints  # the result, as `add_block` writes it

    @classmethod
    def of(cls, queries: Strings, targets: Strings) -> "Aligner":
        return cls(
            held=np.full(1, -1, np.int64),
            table=np.zeros(4**KMER_LENGTH, np.int32),
            query=with_margins(queries.longest),
            runs=np.empty((targets.longest + 1, 5), np.int64),
            scores=SCORES,
            band=Band.of(queries.longest, targets.longest),
            blocks=np.empty((queries.longest + 1, 3), np.int64),
        )


def align_to_each(query: Codes, targets: Reads) -> Ints:
    """For each target, return the position in it of each base of the query, or -1."""
    ours, theirs = Strings.of(Reads(query, np.array([0, len(query)]))), Strings.of(targets)
    return align_pairs(ours, theirs, np.zeros(len(targets), np.int64), np.arange(len(targets)))


def align_pairs(ours: Strings, theirs: Strings, queries: Ints, targets: Ints) -> Ints:
    """For each pair, the position in its target of each base of its query, or -1.

    It is quickest if the pairs with the same query come together.
    """
    width = int((ours.starts[queries + 1] - ours.starts[queries]).max(initial=0)) if len(queries) else ours.longest
    where = np.full((len(queries), width), -1, np.int32)
    _align_pairs(ours, theirs, np.array([queries, targets], np.int64), Aligner.of(ours, theirs), where)
    return where


@kernel
def _align_pairs(ours: Strings, theirs: Strings, pairs: Ints, aligner: Aligner, where: Ints) -> None:
    ours, theirs, aligner = borrowed((ours, theirs, aligner))
    for pair in range(len(where)):
        query = hold_query(ours, pairs[0, pair], aligner)
        for i, j, length in aligner.blocks[: align_pair(query, theirs, pairs[1, pair], np.inf, aligner)]:
            for step in range(length):
                where[pair, i + step] = j + step


@inline
def bases_of(strings: Strings, read: int) -> Codes:
    return strings.bases[strings.starts[read] : strings.starts[read + 1]]


@inline
def prefetch_target(strings: Strings, read: int) -> None:
    start = strings.starts[read]
    for index in range(start, min(strings.starts[read + 1], start + _PREFETCHED), 16):
        prefetch(strings.bases, index)
        prefetch(strings.kmers, index)


@kernel
def hold_query(strings: Strings, read: int, aligner: Aligner) -> Codes:
    """Make this read the aligner's query, and return its bases. An aligner takes all its queries from one `strings`."""
    query, table, held = bases_of(strings, read), aligner.table, aligner.held[0]
    if held == read:
        return query
    if held >= 0:
        for index in range(strings.starts[held], strings.starts[held + 1]):
            table[np.uint64(max(0, strings.kmers[np.uint64(index)]))] = 0
    for index in range(len(query)):
        kmer = strings.kmers[np.uint64(strings.starts[read] + index)]
        if kmer >= 0:
            table[np.uint64(kmer)] = index + 1 if table[np.uint64(kmer)] == 0 else -1
    spell_out(strings.bases, strings.starts[read], len(query), aligner.query)
    spell_backwards(aligner.query, len(query), aligner.band.ours)
    aligner.held[0] = read
    return query


@kernel
def _chain(ours: Lanes, theirs: Lanes, lengths: tuple[int, int], table: Ints, kmers: Ints, runs: Ints) -> int:
    """Fill `runs` with exact matches (query start, target start, length, score, previous); return the best last one."""
    count, best, j = 0, -1, KMER_LENGTH - 1
    while j < lengths[1]:
        kmer = kmers[np.uint64(j)]  # An unsigned index spares the test for a negative one.
        i = table[np.uint64(kmer)] - 1 if kmer >= 0 else -1
        if i < 0:
            j += 1
            continue
        back = ahead = 0
        room, same = min(i, j), WIDTH
        while same == WIDTH and back < room:
            same = equal_at_end(load(ours, MARGIN + i - back - WIDTH), load(theirs, MARGIN + j - back - WIDTH))
            back = min(back + same, room)
        room, same = min(lengths[0] - i, lengths[1] - j), WIDTH
        while same == WIDTH and ahead < room:
            same = equal_at_start(load(ours, MARGIN + i + ahead), load(theirs, MARGIN + j + ahead))
            ahead = min(ahead + same, room)
        i, start, length = i - back, j - back, back + ahead
        # Starting costs a little for each base passed over, or a chance match far off the diagonal would win.
        score, previous = MATCH * length - _ANCHOR_COST - min(i, start) // 8, -1
        for other in range(max(0, count - _LOOK_BACK), count):
            run = np.uint64(other)
            passed, theirs_passed = i - runs[run, 0] - runs[run, 2], start - runs[run, 1] - runs[run, 2]
            gap = abs(passed - theirs_passed)
            joined = runs[run, 3] + MATCH * (length + min(0, passed, theirs_passed))
            joined -= _ANCHOR_COST + (gap >> 1) if gap else 0
            if (length + min(passed, theirs_passed) > 2 * _SLACK) & (joined > score):
                score, previous = joined, other
        runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3], runs[count, 4] = (
            i,
            start,
            length,
            score,
            previous,
        )
        if best < 0 or score > runs[best, 3]:
            best = count
        count += 1
        j += ahead + (KMER_LENGTH - 1 if length > 16 else 0)
    return best


@kernel
def _rough_distance(runs: Ints, run: int, query_length: int, target_length: int, short_end: float) -> float:
    """Estimate the p-distance from the stretches that a chain leaves uncovered."""
    differences, sites, i, j, is_end = 0.0, 0, query_length, target_length, True
    while True:
        length = runs[run, 2] if run >= 0 else 0
        between = min(i - runs[run, 0], j - runs[run, 1]) - length if run >= 0 else min(i, j)
        if not is_end and run >= 0:
            differences += 1 + _UNANCHORED * max(0, between - 2)
        elif between > short_end:
            differences += _UNANCHORED * between
        sites += between + length
        if run < 0:
            return differences / sites
        i, j, run, is_end = runs[run, 0], runs[run, 1], runs[run, 4], False


@kernel
def align_pair(query: Codes, theirs: Strings, other: int, limit: float, aligner: Aligner) -> int:
    """Align the query that is held with one of `theirs`, and return the number of `aligner.blocks` that this gives.

    There is none if they share no k-mer, or plainly differ at a greater share of their sites than `limit`.
    """
    target, runs, blocks, band = bases_of(theirs, other), aligner.runs, aligner.blocks, aligner.band
    spell_out(theirs.bases, theirs.starts[other], len(target), band.theirs)
    kmers = theirs.kmers[theirs.starts[other] :]
    run = _chain(aligner.query, band.theirs, (len(query), len(target)), aligner.table, kmers, runs)
    short_end = min(2 * _SHORT_END, max(_SHORT_END, _SHORT_END_SHARE * min(len(query), len(target))))
    if run < 0 or _rough_distance(runs, run, len(query), len(target), short_end) > limit:
        return 0
    # Work back from the last anchor. Each turn aligns what lies between one anchor and the next, or an end.
    i_stop, j_stop, is_last, count = len(query), len(target), True, 0
    while True:
        if run >= 0:
            length = min(runs[run, 2], i_stop - runs[run, 0], j_stop - runs[run, 1]) - _SLACK
            if length <= _SLACK and not is_last:
                run = runs[run, 4]
                continue
            i, j = runs[run, 0] + length, runs[run, 1] + length
        else:
            i, j = max(0, i_stop - j_stop - 2 * _BAND), max(0, j_stop - i_stop - 2 * _BAND)
        n, m = i_stop - i, j_stop - j
        loose = _CLIP if min(n, m) <= short_end else TO_AN_END
        start_cost, end_cost = loose if run < 0 else TO_BOTH_ENDS, loose if is_last else TO_BOTH_ENDS
        low, high = min(0, m - n) - _BAND, max(0, m - n) + _BAND
        if is_last or run < 0:
            low = (0 if is_last else m - n) - 2 * _BAND
            high = low + 4 * _BAND
        # Two gaps, or one where an end is free, would cost more than a few mismatches.
        is_end, shorter = is_last or run < 0, min(n, m)
        ours, facing = (i_stop - shorter, j_stop - shorter) if run < 0 else (i, j)
        spare = 1 if is_end else 3 if n == m else -1
        step = 0
        while step < shorter and spare >= 0:
            same = equal_at_start(load(aligner.query, MARGIN + ours + step), load(band.theirs, MARGIN + facing + step))
            spare -= (same < WIDTH) & (step + same < shorter)
            step += min(same + 1, WIDTH)
        if spare >= 0:
            count = add_block(blocks, count, ours, facing, shorter)
        elif shorter <= MOST_BASES and min(high, m) - max(low, -n) < MOST_DIAGONALS:
            costs = start_cost, end_cost
            count = align_narrow_band(
                band.ours, band.theirs, band.cells, (i, j), (n, m), (low, high), costs, blocks, count
            )
        else:
            where, stretch = np.empty(n, np.int32), target[j:j_stop].astype(np.int32)
            align_band(
                query[i:i_stop], stretch, aligner.scores, low, high, OPENING, EXTENSION, start_cost, end_cost, j, where
            )
            for base in range(n - 1, -1, -1):
                if where[base] >= 0:
                    count = add_block(blocks, count, i + base, where[base], 1)
        if run < 0:
            return count
        i_stop, j_stop, is_last = runs[run, 0] + _SLACK, runs[run, 1] + _SLACK, False
        count = add_block(blocks, count, i_stop, j_stop, i - i_stop)
        run = runs[run, 4]
