"""Single linkage: the shortest links that connect the sequences of a locus, found with no matrix of distances."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from barcodegui.core.alignment import haplotypes
from barcodegui.core.arrays import Bools, Codes, Floats, Ints, Words, aligned_zeros
from barcodegui.core.distance import DEFAULT_METRIC, K2P, corrected_distance, enough_overlap
from barcodegui.core.job import Job
from barcodegui.core.kernels import inline, kernel
from barcodegui.core.planes import BLOCK, add_block_differences, compare_pair, pack, planes_of, variable_sites_first
from barcodegui.library.specimens import Locus

FRAGMENT = 0.6  # of the median length. A shorter read may match two species, so it never links them.
_FEW_RIVALS = 4  # in a block, below which it is quicker to finish their comparisons one by one
_PAIRS_PER_STEP = 30_000_000  # between two looks at Cancel


@dataclass(frozen=True, eq=False)
class Linkage:
    """A minimum spanning forest of haplotypes. Its links, shortest first, are the joins of a single-linkage tree."""

    haplotype: Ints  # of each row
    first: Ints  # one row of each haplotype
    ends: Ints  # the two haplotypes of each link
    lengths: Floats  # K2P

    def groups(self, kept: Bools) -> Ints:
        """The group of each haplotype, when only these links are kept."""
        return components(len(self.first), self.ends[kept, 0], self.ends[kept, 1])

    @cached_property
    def sides(self) -> Ints:
        """The two nodes that each link joins. Haplotypes are the first nodes, and each link then makes another."""
        sides = np.empty_like(self.ends)
        _join_nodes(self.ends, np.arange(len(self.first) + len(self.ends)), sides)
        return sides

    def totals(self, values: Floats) -> Floats:
        """For each node, the sum of these values of its haplotypes."""
        totals: Floats = np.r_[values.astype(float), np.zeros(len(self.ends))]
        _add_up(self.sides, totals)
        return totals


def link_rows(locus: Locus, reach: float, job: Job) -> Linkage:
    """Links longer than `reach` are left out. The order of the rows changes nothing."""
    codes = locus.alignment.codes
    first, haplotype = haplotypes(codes)
    if len(first) < 2:
        return Linkage(haplotype, first, np.empty((0, 2), np.int64), np.empty(0))
    distinct = codes[first]
    fragments = fragments_among(distinct)
    if locus.aligned:
        ends, lengths = _aligned_links(distinct, fragments, locus.diploid, reach, job)
    else:
        from barcodegui.align.near_pairs import near_pairs

        ends, lengths = near_pairs(distinct, fragments, locus.diploid, reach, job)
    order = np.argsort(lengths, kind="stable")
    needed = np.zeros(len(order), np.uint8)
    _unite(ends[order], np.arange(len(first)), needed)
    return Linkage(haplotype, first, ends[order[needed > 0]], lengths[order[needed > 0]])


def fragments_among(codes: Codes) -> Bools:
    """Which rows have far fewer known bases than most."""
    bases = np.count_nonzero(np.bitwise_count(codes) == 1, axis=1)
    short: Bools = bases < FRAGMENT * np.median(bases)
    return short


def components(size: int, these: Ints, those: Ints) -> Ints:
    """Number the connected groups of `size` items, given the pairs that are joined."""
    roots = np.arange(size)
    _unite(np.column_stack([these, those]).astype(np.int64), roots, np.zeros(len(these), np.uint8))
    numbers: Ints = np.cumsum(roots == np.arange(size)) - 1
    return numbers[roots]


def _aligned_links(codes: Codes, fragments: Bools, diploid: bool, reach: float, job: Job) -> tuple[Ints, Floats]:
    planes, count = pack(codes, diploid, sites=variable_sites_first(codes)), len(codes)
    slots = len(planes.blocks) * BLOCK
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
            while word < words and rivals > _FEW_RIVALS:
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


@inline
def find_root(roots: Ints, item: int) -> int:
    while roots[item] != item:
        roots[item] = roots[roots[item]]
        item = roots[item]
    return item


@kernel
def _unite(pairs: Ints, roots: Ints, needed: Codes) -> None:
    """Give each item the least item of its group, and mark the pairs that joined two groups."""
    for pair in range(len(pairs)):
        one, other = find_root(roots, pairs[pair, 0]), find_root(roots, pairs[pair, 1])
        roots[max(one, other)] = min(one, other)
        needed[pair] = one != other
    for item in range(len(roots)):
        roots[item] = roots[roots[item]]


@kernel
def _join_nodes(ends: Ints, roots: Ints, sides: Ints) -> None:
    for link in range(len(ends)):
        for side in range(2):
            sides[link, side] = find_root(roots, ends[link, side])
            roots[sides[link, side]] = len(roots) - len(ends) + link


@kernel
def _add_up(sides: Ints, totals: Floats) -> None:
    for link in range(len(sides)):
        totals[len(totals) - len(sides) + link] = totals[sides[link, 0]] + totals[sides[link, 1]]
