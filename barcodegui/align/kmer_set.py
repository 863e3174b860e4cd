"""Recognising and orienting sequences of a length-variable locus by the long k-mers that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from barcodegui.align.composition import Composition
from barcodegui.align.placing import Placed
from barcodegui.align.reads import Reads, bare, spaced, spread, write_kmers
from barcodegui.core.alphabet import COMPLEMENT
from barcodegui.core.arrays import Bools, Codes, Ints
from barcodegui.core.job import Job
from barcodegui.core.kernels import inline, kernel

KMER_LENGTH = 15
_RUN = 6  # k-mers in a row, 20 bases, which chance does not give
_LEAST_MATCHED = 32
_GROWN_ROWS, _LEARNT_ROWS, _COMPOSITION_ROWS = 5000, 100_000, 4000
_FLANK = 100
_LEAST_DISTANT, _DISTANT_PER_PRESUMED = 10, 2  # reads that only their composition recognises
_BATCH = 1000
_LEAST_BYTES, _MOST_BYTES = 1 << 22, 1 << 27


@dataclass(frozen=True, eq=False)
class Oriented:
    """What was recognised in some reads, each on its better strand."""

    reads: Reads
    matched: Ints  # bases, or 0 if too few
    reverse: Bools
    first: Ints  # on that strand, the bases to keep, which are all but for a whole genome
    stop: Ints

    @classmethod
    def unknown(cls, reads: Reads) -> "Oriented":
        matched, first = np.zeros((2, len(reads)), np.int64)
        return cls(reads, matched, np.zeros(len(reads), np.bool_), first, reads.lengths)

    def __len__(self) -> int:
        return len(self.reads)

    @property
    def lengths(self) -> Ints:
        return self.stop - self.first

    @property
    def trimmed(self) -> Ints:
        return self.reads.lengths - self.lengths

    def rows(self, wanted: Ints) -> Codes:
        """These reads, turned and cut. One that was not recognised is left empty."""
        first, stop = self.first[wanted], np.where(self.matched[wanted] > 0, self.stop[wanted], 0)
        codes = np.zeros((len(wanted), (stop - first).max(initial=0)), np.uint8)
        _lay(self.reads.bases, self.reads.starts, wanted, self.reverse[wanted], first, stop, codes)
        return codes


class KmerSet:
    """The k-mers of one strand of a locus, as a hashed set of bits."""

    def __init__(self, codes: Codes) -> None:
        """Learn from some oriented rows."""
        rows, self._codes = spaced(len(codes), _LEARNT_ROWS), codes
        bases = len(rows) * int(np.count_nonzero(codes[spaced(len(codes), 100)])) // min(100, len(rows))
        self._bits = np.zeros(min(_MOST_BYTES, max(_LEAST_BYTES, 1 << bases.bit_length())), np.uint8)
        self._lengths: Ints = np.zeros(0, np.int64)
        for start in range(0, len(rows), _BATCH):
            reads = Reads.of_rows(codes, rows[start : start + _BATCH])
            _learn(reads.kmers(KMER_LENGTH), self._bits)
            self._lengths = np.concatenate([self._lengths, reads.lengths])

    @cached_property
    def _composition(self) -> Composition:
        return Composition(Reads.of_rows(self._codes, spaced(len(self._codes), _COMPOSITION_ROWS)))

    def grow(self, sequences: Sequence[str], job: Job) -> None:
        """Learn from each of an even sample of the sequences that is recognised, until no more are."""
        found = Oriented.unknown(Reads.of([bare(sequence) for sequence in spread(sequences, _GROWN_ROWS)]))
        waiting = np.arange(len(found))
        while True:
            job.check()
            self._recognise(found, waiting, int(np.median(self._lengths)), learning=True)
            if not (known := found.matched[waiting] > 0).any():
                return
            self._lengths, waiting = np.concatenate([self._lengths, found.lengths[waiting[known]]]), waiting[~known]

    def orient(self, sequences: Sequence[str], job: Job) -> Oriented:
        found, usual = Oriented.unknown(Reads.of(list(map(bare, sequences)))), int(np.median(self._lengths))
        job.map_ranges(lambda start, stop: self._recognise(found, np.arange(start, stop), usual), len(found), _BATCH)
        return found

    def _recognise(self, found: Oriented, wanted: Ints, usual_length: int, learning: bool = False) -> None:
        reads, results = found.reads, (found.matched, found.reverse, found.first, found.stop)
        _recognise(reads.bases, reads.starts, reads.longest, wanted, usual_length, learning, self._bits, *results)

    def place(
        self, sequences: Sequence[str], job: Job, stated: Bools | None = None, unstated: Bools | None = None
    ) -> Placed:
        """A sequence that is `stated` to be of this locus needs only a fitting length: distant clades share little.

        So does one whose locus is `unstated`, if the others show that such distant clades are to be expected.
        """
        found = self.orient(sequences, job)
        if len(distant := np.flatnonzero(found.matched == 0)):
            composition, rest = self._composition, [bare(sequences[row]) for row in distant.tolist()]
            known, found.reverse[distant] = composition.recognise(rest)
            fitting = composition.fits_length(rest) & ~known
            if unstated is not None and _are_outermost(known, fitting):
                known |= unstated[distant] & fitting
            if stated is not None:
                known |= stated[distant] & fitting
            found.matched[distant[known]] = 1  # any real match to another locus outweighs this
        return replace(
            Placed.empty(len(sequences), 0),
            codes=found.rows(np.arange(len(sequences))),
            score=found.matched.copy(),
            matched=found.matched,
            reverse=found.reverse,
            trimmed=found.trimmed,
        )


def _are_outermost(recognised: Bools, unrecognised: Bools) -> bool:
    """Where composition alone recognises many reads, a few that it misses are more of the same, only further out.

    Composition recognises about one in a hundred reads of another locus, so those cannot pass in bulk.
    """
    return bool(recognised.sum() >= max(_LEAST_DISTANT, _DISTANT_PER_PRESUMED * unrecognised.sum()))


@kernel
def _recognise(
    bases: Codes,
    starts: Ints,
    longest: int,
    reads: Ints,
    usual_length: int,
    learning: bool,
    bits: Codes,
    matched: Ints,
    reverse: Bools,
    firsts: Ints,
    stops: Ints,
) -> None:
    """Fill in the fields of `Oriented` for each of these reads that is recognised."""
    kmers, turned = np.empty((2, longest), np.int32), np.empty(longest, np.uint8)
    for read in reads:
        length, strand = starts[read + 1] - starts[read], 0
        write_kmers(bases, starts[read], starts[read + 1], KMER_LENGTH, kmers[0], 0)
        known, first, last = _look_up(kmers[0, :length], bits)
        if 2 * known < length:
            _copy_strand(bases[starts[read] : starts[read + 1]], True, 0, length, turned)
            write_kmers(turned, 0, length, KMER_LENGTH, kmers[1], 0)
            backward = _look_up(kmers[1, :length], bits)
            if backward[0] > known:
                (known, first, last), strand = backward, 1
        if known >= max(1, min(_LEAST_MATCHED, usual_length)):
            matched[read], reverse[read] = known, strand
            if length > 4 * usual_length:
                firsts[read], stops[read] = max(0, first - _FLANK), min(length, last + _FLANK)
            if learning:
                _learn(kmers[strand, firsts[read] + KMER_LENGTH - 1 : stops[read]], bits)


@kernel
def _lay(bases: Codes, starts: Ints, reads: Ints, reverse: Bools, firsts: Ints, stops: Ints, codes: Codes) -> None:
    for row, read in enumerate(reads):
        _copy_strand(bases[starts[read] : starts[read + 1]], reverse[row], firsts[row], stops[row], codes[row])


@inline
def _copy_strand(read: Codes, reverse: bool, first: int, stop: int, copy: Codes) -> None:
    if reverse:
        for step in range(stop - first):
            copy[step] = COMPLEMENT[read[np.uint64(len(read) - 1 - first - step)]]
    else:
        for step in range(stop - first):
            copy[step] = read[np.uint64(first + step)]


@kernel
def _learn(kmers: Ints, bits: Codes) -> None:
    for index in range(len(kmers)):
        if kmers[index] >= 0:
            slot = _slot(kmers[index], bits)
            bits[np.uint64(slot >> 3)] |= 1 << (slot & 7)


@kernel
def _look_up(kmers: Ints, bits: Codes) -> tuple[int, int, int]:
    """The bases of a read that lie in known k-mers, and where the first and the last of them are."""
    known = first = last = 0
    index, checked = _RUN - 1, 0  # The k-mers of the run that ends at `index` are in the set up to `checked`.
    while index < len(kmers):
        # The run is read from its end, so that an unknown k-mer spares looking up those before it.
        back = index
        while back >= checked and _is_known(kmers[np.uint64(back)], bits):
            back -= 1
        if back >= checked:
            index, checked = back + _RUN, index + 1
            continue
        # Runs of one base, or of two or three in turn, occur at any locus.
        kmer = kmers[np.uint64(index)]
        if kmer != kmers[np.uint64(index - 2)] and kmer != kmers[np.uint64(index - 3)]:
            first = first if known else index - KMER_LENGTH - _RUN
            known, last = known + min(index + 1 - last, KMER_LENGTH + _RUN - 1), index + 1
        index = checked = index + 1
    return known, first, last


@inline
def _slot(kmer: int, bits: Codes) -> int:
    return int(np.int64(kmer) * 0x9E3779B1 >> 16 & 8 * len(bits) - 1)


@inline
def _is_known(kmer: int, bits: Codes) -> bool:
    slot = _slot(kmer, bits)
    return bool((kmer >= 0) & bits[np.uint64(slot >> 3)] >> (slot & 7) & 1)
