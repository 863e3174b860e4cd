"""Recognising a distant sequence of a variable locus by its short k-mers, where it shares no long one."""

from collections.abc import Sequence

import numpy as np

from barcodegui.align.reads import Reads
from barcodegui.core.arrays import Bools, Floats, Ints
from barcodegui.core.kernels import kernel

ORDER = 7  # bases that predict the next one
_SHRINKAGE = 100  # counts that a context needs before it outweighs the next shorter one
_DAMPING = 0.75  # counts are raised to this power, since related references repeat each other
# In bits. Random DNA and other loci reach the first about once in a hundred, and seldom the second with it.
LEAST_FIT, LEAST_STRAND_LEAD = -12, 12
_LENGTH_SLACK = 1.25


class Composition:
    """An interpolated Markov chain of one strand of a locus."""

    def __init__(self, reads: Reads) -> None:
        chances = np.full(4, 0.25)
        for size in range(1, ORDER + 2):
            tally = np.zeros(4**size, np.int64)
            _tally(reads.kmers(size), tally)
            counts = tally.reshape(-1, 4) ** _DAMPING
            shorter = np.resize(chances, counts.shape)
            chances = ((counts + _SHRINKAGE * shorter) / (counts.sum(axis=1, keepdims=True) + _SHRINKAGE)).ravel()
        self._bits = np.log2(chances)
        self._shortest, self._longest = np.quantile(reads.lengths, [0.01, 0.99])

    def recognise(self, sequences: Sequence[str]) -> tuple[Bools, Bools]:
        """Which sequences are of this locus, and which of those are on the other strand."""
        fits = self._fit(Reads.of(sequences).both_strands())
        forward, backward = fits[: len(sequences)], fits[len(sequences) :][::-1]
        known = self.fits_length(sequences)
        known &= (np.maximum(forward, backward) >= LEAST_FIT) & (abs(forward - backward) >= LEAST_STRAND_LEAD)
        return known, known & (backward > forward)

    def fits_length(self, sequences: Sequence[str]) -> Bools:
        lengths = np.array([len(sequence) for sequence in sequences])
        fits: Bools = (lengths >= self._shortest / _LENGTH_SLACK) & (lengths <= self._longest * _LENGTH_SLACK)
        return fits

    def _fit(self, reads: Reads) -> Floats:
        """The bits by which the chain predicts each read better than its own base frequencies do."""
        counts, bits = np.zeros((len(reads), 4), np.int64), np.zeros(len(reads))
        _predict(reads.kmers(ORDER + 1), reads.starts, self._bits, counts, bits)
        alone = (counts * np.log2((counts + 1) / (counts.sum(axis=1, keepdims=True) + 4))).sum(axis=1)
        fit: Floats = bits - alone
        return fit


@kernel
def _tally(kmers: Ints, counts: Ints) -> None:
    for kmer in kmers:
        if kmer >= 0:
            counts[np.uint64(kmer)] += 1


@kernel
def _predict(kmers: Ints, starts: Ints, bits_of: Floats, counts: Ints, bits: Floats) -> None:
    """For each read, count the bases that end a k-mer, and add up the bits of those k-mers."""
    for read in range(len(bits)):
        for kmer in kmers[starts[read] : starts[read + 1]]:
            if kmer >= 0:
                counts[read, kmer & 3] += 1
                bits[read] += bits_of[np.uint64(kmer)]
