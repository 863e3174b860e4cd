"""Sequences as three bit planes, so that one XOR compares 64 sites."""

from dataclasses import dataclass

import numpy as np

from barcodegui.core.arrays import Codes, Floats, Ints, Words
from barcodegui.core.kernels import inline, kernel, popcount

BLOCK = 128  # sequences stored side by side: a block fits the cache and its loops vectorise
KNOWN, PYRIMIDINE, KETO = 0, 1, 2  # keto bases are G and T


@dataclass(frozen=True, eq=False)
class Planes:
    blocks: Words  # block, word, plane, sequence within the block
    lengths: Ints  # known bits of each sequence
    copies: int  # bits per site: two at a diploid locus, one for each allele

    def __len__(self) -> int:
        return len(self.lengths)

    def base_frequencies(self, weights: Ints | None = None) -> Floats:
        known, pyrimidine, keto = (self.blocks[:, :, plane] for plane in range(3))
        masks = (known & ~pyrimidine & ~keto, pyrimidine & ~keto, keto & ~pyrimidine, pyrimidine & keto)
        counts = np.array([np.bitwise_count(mask).sum(axis=1).ravel()[: len(self)] for mask in masks], float)
        totals: Floats = (counts if weights is None else counts * weights).sum(axis=1)
        return totals / max(1.0, float(totals.sum()))


def pack(codes: Codes, diploid: bool = False, rows: Ints | None = None) -> Planes:
    """At a diploid locus a two-base code is a heterozygous site; elsewhere any ambiguity is missing."""
    rows = np.arange(len(codes)) if rows is None else rows.astype(np.int64)
    alleles = _DIPLOID if diploid else _HAPLOID
    words = -(-codes.shape[1] // 64) * len(alleles)
    blocks = np.zeros((-(-len(rows) // BLOCK), words, 3, BLOCK), np.uint64)
    lengths = np.zeros(len(rows), np.int64)
    _fill(np.require(codes, requirements=["C", "W"]), rows, alleles, blocks, lengths)
    return Planes(blocks, lengths, len(alleles))


def _allele_bits(most_bases: int, allele: int) -> list[int]:
    bits = (0b001, 0b011, 0b101, 0b111)
    options = [[bits[base] for base in range(4) if code >> base & 1] for code in range(16)]
    return [bases[allele] if 0 < len(bases) <= most_bases else 0 for bases in options]


_HAPLOID = np.array([_allele_bits(1, 0)], np.uint64)
_DIPLOID = np.array([_allele_bits(2, 0), _allele_bits(2, -1)], np.uint64)


@kernel
def _fill(codes: Codes, rows: Ints, alleles: Words, blocks: Words, lengths: Ints) -> None:
    one = np.uint64(1)
    for place in range(len(rows)):
        sequence = codes[rows[place]]
        for word in range(blocks.shape[1]):
            table, first = alleles[word % len(alleles)], word // len(alleles) * 64
            known = pyrimidine = keto = np.uint64(0)
            for site in range(min(64, len(sequence) - first)):
                bits, shift = table[sequence[first + site]], np.uint64(site)
                known |= (bits & one) << shift
                pyrimidine |= (bits >> one & one) << shift
                keto |= (bits >> one >> one) << shift
            blocks[place // BLOCK, word, KNOWN, place % BLOCK] = known
            blocks[place // BLOCK, word, PYRIMIDINE, place % BLOCK] = pyrimidine
            blocks[place // BLOCK, word, KETO, place % BLOCK] = keto
            lengths[place] += popcount(known)


@inline
def compare_pair(ours: Words, i: int, theirs: Words, j: int) -> tuple[int, int, int, int]:
    """Shared sites, transversions, transitions and C-T transitions between two packed sequences."""
    shared = transversions = transitions = pyrimidine_transitions = 0
    a, x, b, y = np.uint64(i // BLOCK), np.uint64(i % BLOCK), np.uint64(j // BLOCK), np.uint64(j % BLOCK)
    for word in range(ours.shape[1]):
        both = ours[a, word, KNOWN, x] & theirs[b, word, KNOWN, y]
        across = (ours[a, word, PYRIMIDINE, x] ^ theirs[b, word, PYRIMIDINE, y]) & both
        within = (ours[a, word, KETO, x] ^ theirs[b, word, KETO, y]) & both & ~across
        shared += popcount(both)
        transversions += popcount(across)
        transitions += popcount(within)
        pyrimidine_transitions += popcount(within & ours[a, word, PYRIMIDINE, x])
    return shared, transversions, transitions, pyrimidine_transitions


@kernel
def count_block_differences(ours: Words, i: int, theirs: Words, block: int, differences: Ints) -> None:
    """Differing sites between one sequence and each of a block."""
    for j in range(BLOCK):
        differences[j] = 0
    for word in range(ours.shape[1]):
        known = ours[i // BLOCK, word, KNOWN, i % BLOCK]
        pyrimidine = ours[i // BLOCK, word, PYRIMIDINE, i % BLOCK]
        keto = ours[i // BLOCK, word, KETO, i % BLOCK]
        if known:
            for j in range(BLOCK):
                unlike = (pyrimidine ^ theirs[block, word, PYRIMIDINE, j]) | (keto ^ theirs[block, word, KETO, j])
                differences[j] += popcount(unlike & known & theirs[block, word, KNOWN, j])
