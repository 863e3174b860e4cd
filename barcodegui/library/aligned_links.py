"""The minimum spanning forest of aligned haplotypes."""

from threading import Lock

import numpy as np

from barcodegui.core.arrays import Bools, Codes, Floats, Ints, Words, aligned_zeros, group_members
from barcodegui.core.components import find_root, unite
from barcodegui.core.distance import DEFAULT_METRIC, K2P, corrected_distance, enough_overlap
from barcodegui.core.job import Job
from barcodegui.core.kernels import borrowed, inline, kernel
from barcodegui.core.planes import (
    BLOCK,
    FEW_RIVALS,
    Planes,
    add_block_differences,
    block_rivals,
    compare_pair,
    lowest_bit,
    pack,
    planes_of,
    variable_sites_first,
)

_PAIRS_PER_STEP = 30_000_000  # between two looks at Cancel
_PART = 4096  # haplotypes, whose planes fit the processor's cache
_WORDS_PER_STEP = 3  # of 64 sites each, which put most unrelated sequences out of reach
_QUERIES = 256  # that are compared with one block while it is at hand


def aligned_links(codes: Codes, fragments: Bools, diploid: bool, reach: float, job: Job) -> tuple[Ints, Floats]:
    """The pairs of rows that are linked, and their distances.

    A forest grows on one thread, so many rows are first divided into parts between which there can be no link.
    """
    sites = variable_sites_first(codes)
    parts: list[Ints] = [np.arange(len(codes))]
    if len(codes) > _PART:
        parts = _separate_parts(pack(codes, diploid, sites=sites), reach, job.part(0, 0.5))
        job = job.part(0.5, 1)

    def link(rows: Ints) -> tuple[Ints, Floats]:
        step = job if rows is parts[0] else job.inner()  # The largest part stands for the progress.
        ends, lengths = _spanning_forest(pack(codes, diploid, rows, sites), fragments[rows], reach, step)
        return rows[ends], lengths

    ends, lengths = zip(*job.silent().map(link, parts), strict=True)
    return np.concatenate(ends), np.concatenate(lengths)


def _separate_parts(planes: Planes, reach: float, job: Job) -> list[Ints]:
    """Sets of rows, the largest first, each of which holds whole groups of those that chains of close pairs connect."""
    by_sequence, least = planes.by_sequence(), DEFAULT_METRIC.min_overlap * planes.copies
    groups, lock = np.arange(len(planes)), Lock()  # each row's group, as its first row

    def connect(start: int, stop: int) -> None:
        roots, differences = np.arange(stop), aligned_zeros((BLOCK,), np.int64)
        _connect(by_sequence, planes.blocks, planes.lengths, least, reach, start, differences, roots)
        joined = np.flatnonzero(roots != np.arange(stop))
        with lock:
            unite(np.column_stack([joined, roots[joined]]), groups, np.zeros(len(joined), np.uint8))

    job.map_ranges(connect, len(planes), _QUERIES)
    part_of_group = np.cumsum(np.bincount(groups)) // _PART
    members, starts = group_members(part_of_group[groups], part_of_group[-1] + 1)
    return sorted(filter(len, np.split(members, starts[1:-1])), key=len, reverse=True)


@kernel
def _connect(
    ours: Words, blocks: Words, lengths: Ints, least: int, reach: float, start: int, differences: Ints, roots: Ints
) -> None:
    """Join each sequence from `start` on to the earlier ones whose p-distance is within reach. No K2P is less."""
    ours, blocks, differences, roots = borrowed((ours, blocks, differences, roots))
    stop = len(roots)
    for block in range((stop + BLOCK - 1) // BLOCK):
        joined = -1  # a sequence whose group is known to hold this whole block
        for query in range(max(start, block * BLOCK + 1), stop):
            most, own, met = int(reach * lengths[query] + 1e-6), find_root(roots, query), 0
            if joined >= 0 and find_root(roots, joined) == own:
                continue
            rivals = block_rivals(ours[query], blocks, block, most, _WORDS_PER_STEP, differences)
            for first, marks in ((block * BLOCK, rivals[0]), (block * BLOCK + 64, rivals[1])):
                while marks:
                    other, marks = first + lowest_bit(marks), marks & marks - np.uint64(1)
                    if other < query and find_root(roots, other) != own:
                        shared, transversions, transitions, _ = compare_pair(ours[query], planes_of(blocks, other))
                        is_close = transversions + transitions <= reach * shared + 1e-6
                        if is_close and enough_overlap(shared, lengths[query], lengths[other], least):
                            roots[find_root(roots, other)] = own
                    met += other < query and find_root(roots, other) == own
            joined = query if met == BLOCK else joined


def _spanning_forest(planes: Planes, fragments: Bools, reach: float, job: Job) -> tuple[Ints, Floats]:
    """The planes are put out of order."""
    count, slots = len(planes), len(planes.blocks) * BLOCK
    held, parents, links = np.arange(count), np.full(count, -1), np.full(count, reach + 1e-9)
    delays = fragments * (2 * reach)  # Fragments are joined last, so no path between whole reads goes through one.
    limits, differences = np.full(slots, -1), aligned_zeros((BLOCK,), np.int64)
    limits[:count] = reach * planes.lengths
    turns = np.full(len(planes.blocks), -1)
    least, waiting = DEFAULT_METRIC.min_overlap * planes.copies, count
    while waiting:
        job.report(1 - (waiting / count) ** 2)
        until = max(0, waiting - 1 - _PAIRS_PER_STEP // waiting)
        _grow_forest(
            planes.blocks,
            planes.lengths,
            least,
            delays,
            held,
            parents,
            links,
            limits,
            turns,
            differences,
            waiting,
            until,
        )
        waiting = until
    linked = parents >= 0
    return np.column_stack([held[linked], parents[linked]]), links[linked]


@kernel
def _grow_forest(
    blocks: Words,
    lengths: Ints,
    least: int,
    delays: Floats,
    held: Ints,
    parents: Ints,
    links: Floats,
    limits: Ints,
    turns: Ints,
    differences: Ints,
    waiting: int,
    until: int,
) -> None:
    """Prim's algorithm. The sequences that wait are kept in the first slots, so that whole blocks are compared.

    `held` is the haplotype in each slot, `links` and `parents` its shortest link so far, and `limits` the most
    differences that a shorter one can have. `turns` is the slot of each block that would be joined next, or -1.
    """
    words = blocks.shape[1]
    for last in range(waiting - 1, until - 1, -1):
        best = last
        for block in range(last // BLOCK + 1):
            if turns[block] < 0:
                turns[block] = block * BLOCK
                for slot in range(block * BLOCK, min(last + 1, (block + 1) * BLOCK)):
                    if links[slot] + delays[slot] < links[turns[block]] + delays[turns[block]]:
                        turns[block] = slot
            if links[turns[block]] + delays[turns[block]] < links[best] + delays[best]:
                best = turns[block]
        _swap_sequences(blocks, best, last)
        lengths[best], lengths[last] = lengths[last], lengths[best]
        delays[best], delays[last] = delays[last], delays[best]
        held[best], held[last] = held[last], held[best]
        parents[best], parents[last] = parents[last], parents[best]
        links[best], links[last] = links[last], links[best]
        limits[best], limits[last] = limits[last], -1
        turns[best // BLOCK] = turns[last // BLOCK] = -1
        for block in range((last + BLOCK - 1) // BLOCK):
            start, rivals, word = block * BLOCK, BLOCK, 0
            block_limits = limits[start : start + BLOCK]
            for lane in range(BLOCK):
                differences[lane] = 0
            while word < words and rivals > FEW_RIVALS:
                end = min(words, word + (1 if word else 2))
                add_block_differences(planes_of(blocks, last), blocks, block, word, end, differences)
                rivals, word = 0, end
                for lane in range(BLOCK):
                    rivals += differences[lane] <= block_limits[lane]
            for lane in range(BLOCK if rivals else 0):
                if differences[lane] > block_limits[lane]:
                    continue
                slot = start + lane
                shared, transversions, transitions, ct = compare_pair(planes_of(blocks, last), planes_of(blocks, slot))
                if transversions + transitions > links[slot] * shared:
                    continue
                if enough_overlap(shared, lengths[last], lengths[slot], least):
                    distance = corrected_distance(K2P, shared, transversions, transitions, ct, links)
                    if distance < links[slot]:
                        links[slot], parents[slot], turns[block] = distance, held[last], -1
                        limits[slot] = int(distance * lengths[slot])


@inline
def _swap_sequences(blocks: Words, one: int, other: int) -> None:
    ours, theirs = blocks[one // BLOCK], blocks[other // BLOCK]
    for word in range(blocks.shape[1]):
        for plane in range(blocks.shape[2]):
            bits = ours[word, plane, one % BLOCK]
            ours[word, plane, one % BLOCK] = theirs[word, plane, other % BLOCK]
            theirs[word, plane, other % BLOCK] = bits
