"""Sequences as three bit planes, so that one XOR compares 64 sites."""

from dataclasses import dataclass

import numpy as np

from barcodegui.core.arrays import Codes, Floats, Ints, Words, aligned_zeros
from barcodegui.core.kernels import inline, kernel, popcount

BLOCK = 128  # sequences stored side by side: a block fits the cache and its loops vectorise
FEW_RIVALS = 4  # So few sequences of a block are quicker to compare one by one than with all the others.
FIELD = 21  # bits, enough to count the alleles of a million sites
KNOWN, PYRIMIDINE, KETO = 0, 1, 2  # keto bases are G and T


@dataclass(frozen=True, eq=False)
class Planes:
    blocks: Words  # block, word, plane, sequence within the block
    lengths: Ints  # known bits of each sequence
    copies: int  # bits per site: two at a diploid locus, one for each allele

    def __len__(self) -> int:
        return len(self.lengths)

    def by_sequence(self) -> Words:
        """By sequence, word and plane. In a block, one sequence's words compete for a few lines of the cache."""
        count, words, planes, _ = self.blocks.shape
        return np.ascontiguousarray(self.blocks.transpose(0, 3, 1, 2)).reshape(count * BLOCK, words, planes)

    def base_frequencies(self, weights: Ints | None = None) -> Floats:
        known, pyrimidine, keto = (self.blocks[:, :, plane] for plane in range(3))
        masks = (known & ~pyrimidine & ~keto, pyrimidine & ~keto, keto & ~pyrimidine, pyrimidine & keto)
        counts = np.array([np.bitwise_count(mask).sum(axis=1).ravel()[: len(self)] for mask in masks], float)
        totals: Floats = (counts if weights is None else counts * weights).sum(axis=1)
        return totals / max(1.0, float(totals.sum()))


def pack(codes: Codes, diploid: bool = False, rows: Ints | None = None, sites: Ints | None = None) -> Planes:
    """At a diploid locus a two-base code is a heterozygous site; elsewhere any ambiguity is missing."""
    sites = np.arange(codes.shape[1]) if sites is None else sites
    rows = np.arange(len(codes)) if rows is None else rows.astype(np.int64)
    words, copies = -(-len(sites) // 64), 2 if diploid else 1
    blocks = aligned_zeros((-(-len(rows) // BLOCK), words * copies, 3, BLOCK), np.uint64)
    lengths, row = np.zeros(len(rows), np.int64), np.zeros(64 * words, np.uint8)
    _fill(
        np.require(codes, requirements=["C", "W"]),
        rows,
        sites.astype(np.uint32),
        copies,
        row,
        row.view("<u8"),
        blocks,
        lengths,
    )
    return Planes(blocks, lengths, copies)


def variable_sites_first(codes: Codes) -> Ints:
    """An order of the sites in which a comparison soon shows that two rows are far apart."""
    some = codes[:: len(codes) // 201 + 1]
    return np.argsort(-((some[1:] & some[:-1] == 0) & (some[1:] > 0) & (some[:-1] > 0)).sum(axis=0))


@kernel
def _sites_with(octets: Words, word: int, base: int) -> np.uint64:
    """A bit for each of 64 codes that includes a base. The product gathers one bit from each of eight bytes."""
    bits = np.uint64(0)
    for octet in range(8):
        spread = octets[8 * word + octet] >> np.uint64(base) & np.uint64(0x0101010101010101)
        bits |= (spread * np.uint64(0x0102040810204080) >> np.uint64(56)) << np.uint64(8 * octet)
    return bits


@kernel
def _fill(
    codes: Codes, rows: Ints, sites: Ints, copies: int, row: Codes, octets: Words, blocks: Words, lengths: Ints
) -> None:
    """`row` and `octets` are the same scratch memory. A heterozygous site's alleles are in alphabetical order."""
    for index in range(len(rows)):
        sequence, block, lane = codes[rows[index]], blocks[index // BLOCK], index % BLOCK
        for site in range(len(sites)):
            row[site] = sequence[sites[site]]
        for word in range(len(octets) // 8):
            a, c = _sites_with(octets, word, 0), _sites_with(octets, word, 1)
            g, t = _sites_with(octets, word, 2), _sites_with(octets, word, 3)
            two, three = a & c | g & t | (a | c) & (g | t), a & c & (g | t) | g & t & (a | c)
            known = (a | c | g | t) & ~(three if copies == 2 else two)
            for allele in range(copies):
                block[word * copies + allele, KNOWN, lane] = known
                block[word * copies + allele, PYRIMIDINE, lane] = known & (t | c & ~g if allele else ~a & (c | ~g))
                block[word * copies + allele, KETO, lane] = known & (g | t if allele else ~(a | c))
            lengths[index] += copies * popcount(known)


@inline
def lowest_bit(word: np.uint64) -> int:
    """The place of the lowest bit that is set."""
    return popcount(~word & word - np.uint64(1))


@inline
def planes_of(blocks: Words, sequence: int) -> Words:
    """One sequence, by word and plane."""
    return blocks[np.uint64(sequence // BLOCK), :, :, np.uint64(sequence % BLOCK)]


@inline
def compare_pair(ours: Words, theirs: Words) -> tuple[int, int, int, int]:
    """Shared sites, transversions, transitions and C-T transitions between two sequences, each by word and plane."""
    shared = transversions = transitions = pyrimidine_transitions = 0
    for word in range(len(ours)):
        both = ours[word, KNOWN] & theirs[word, KNOWN]
        across = (ours[word, PYRIMIDINE] ^ theirs[word, PYRIMIDINE]) & both
        within = (ours[word, KETO] ^ theirs[word, KETO]) & both & ~across
        shared += popcount(both)
        transversions += popcount(across)
        transitions += popcount(within)
        pyrimidine_transitions += popcount(within & ours[word, PYRIMIDINE])
    return shared, transversions, transitions, pyrimidine_transitions


@inline
def add_block_differences(ours: Words, theirs: Words, block: int, first: int, last: int, differences: Ints) -> None:
    """Add the sites, in these words, at which one sequence differs from each of a block. It is by word and plane."""
    for word in range(first, last):
        known, pyrimidine, keto = ours[word, KNOWN], ours[word, PYRIMIDINE], ours[word, KETO]
        if known:
            for j in range(BLOCK):
                different = (pyrimidine ^ theirs[block, word, PYRIMIDINE, j]) | (keto ^ theirs[block, word, KETO, j])
                differences[j] += popcount(different & known & theirs[block, word, KNOWN, j])


@inline
def _lanes_within(differences: Ints, first: int, most: int) -> np.uint64:
    """A bit for each of 64 lanes that has at most so many differences."""
    marks = np.uint64(0)
    for lane in range(64):
        marks |= np.uint64(differences[np.uint64(first + lane)] <= most) << np.uint64(lane)
    return marks


@inline
def block_rivals(
    ours: Words, theirs: Words, block: int, most: int, step: int, differences: Ints
) -> tuple[np.uint64, np.uint64]:
    """A bit for each sequence of a block, by halves of it, that may differ from ours at no more than so many sites.

    `differences` are counted `step` words at a time, until few rivals are left. The variable sites should come first.
    """
    for lane in range(BLOCK):
        differences[lane] = 0
    rivals = ~np.uint64(0), ~np.uint64(0)
    for word in range(0, len(ours), step):
        add_block_differences(ours, theirs, block, word, min(len(ours), word + step), differences)
        rivals = _lanes_within(differences, 0, most), _lanes_within(differences, 64, most)
        if popcount(rivals[0]) + popcount(rivals[1]) <= FEW_RIVALS:
            break
    return rivals


@kernel
def compare_block(ours: Words, i: int, theirs: Words, block: int, counts: Ints) -> None:
    """The first three counts of `compare_pair`, for each of a block, as one number with FIELD bits for each."""
    for j in range(BLOCK):
        counts[j] = 0
    own = planes_of(ours, i)
    for word in range(len(own)):
        known, pyrimidine, keto = own[word, KNOWN], own[word, PYRIMIDINE], own[word, KETO]
        if known:
            for j in range(BLOCK):
                both = known & theirs[block, word, KNOWN, j]
                across = (pyrimidine ^ theirs[block, word, PYRIMIDINE, j]) & both
                within = (keto ^ theirs[block, word, KETO, j]) & both & ~across
                counts[j] += popcount(both) << 2 * FIELD | popcount(across) << FIELD | popcount(within)
