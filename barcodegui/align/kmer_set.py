"""Recognising and orienting sequences of a length-variable locus by the long k-mers that they share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from barcodegui.align.composition import Composition
from barcodegui.align.placing import Placed
from barcodegui.align.reads import Reads, bare, spaced, spread, turned
from barcodegui.core.alphabet import encode_rows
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


class _Found(NamedTuple):
    """What was recognised in some reads, each on its better strand."""

    matched: Ints  # bases, or 0 if too few
    reverse: Bools
    first: Ints  # the bases to keep, which are all but for a whole genome
    stop: Ints


class KmerSet:
    """The k-mers of one strand of a locus, as a hashed set of bits."""

    def __init__(self, bases: int, examples: Reads) -> None:
        self._examples = examples
        self._bits = np.zeros(min(_MOST_BYTES, max(_LEAST_BYTES, 1 << bases.bit_length())), np.uint8)
        self._lengths: Ints = np.zeros(0, np.int64)
        self._usual_length = 0

    @cached_property
    def _composition(self) -> Composition:
        return Composition(self._examples)

    def learn(self, kmers: Ints, firsts: Ints, stops: Ints) -> None:
        """Take in the k-mers of the reads that lie in these ranges."""
        _insert(kmers, firsts, stops, self._bits)
        self._lengths = np.concatenate([self._lengths, stops - firsts])
        self._usual_length = int(np.median(self._lengths))

    def grow(self, reads: Reads, job: Job) -> None:
        """Learn from each read that is recognised, until no more are."""
        strands, waiting = reads.both_strands(), np.arange(len(reads))
        kmers = strands.kmers(KMER_LENGTH)
        while (known := (found := self._recognise(kmers, strands.starts, waiting)).matched > 0).any():
            job.check()
            starts = strands.starts[np.where(found.reverse, len(strands) - 1 - waiting, waiting)]
            self.learn(kmers, (starts + found.first)[known], (starts + found.stop)[known])
            waiting = waiting[~known]

    def _recognise(self, kmers: Ints, starts: Ints, reads: Ints) -> _Found:
        """The k-mers and starts are those of `Reads.both_strands`."""
        lengths = starts[reads + 1] - starts[reads]
        forward, backward = np.zeros((2, 3, len(reads)), np.int64)
        _look_up(kmers, starts, reads, self._bits, forward)
        unsure = np.where(2 * forward[0] < lengths, len(starts) - 2 - reads, -1)
        _look_up(kmers, starts, unsure, self._bits, backward)
        reverse = backward[0] > forward[0]
        bases, first, last = np.where(reverse, backward, forward)
        known = bases >= min(_LEAST_MATCHED, self._usual_length)
        is_genome = known & (lengths > 4 * self._usual_length)
        return _Found(
            matched=np.where(known, bases, 0),
            reverse=known & reverse,
            first=np.where(is_genome, np.maximum(0, first - _FLANK), 0),
            stop=np.where(is_genome, np.minimum(lengths, last + _FLANK), lengths),
        )

    def orient(self, sequences: Sequence[str], job: Job) -> tuple[list[str], Ints, Bools]:
        """The sequences on this strand, the bases recognised in each (0 if too few), and which were turned."""
        oriented = [bare(sequence) for sequence in sequences]
        matched, reverse = np.zeros(len(oriented), np.int64), np.zeros(len(oriented), np.bool_)

        def orient_batch(start: int, stop: int) -> None:
            strands = Reads.of(oriented[start:stop]).both_strands()
            found = self._recognise(strands.kmers(KMER_LENGTH), strands.starts, np.arange(stop - start))
            matched[start:stop], reverse[start:stop] = found.matched, found.reverse
            is_cut = found.stop - found.first < np.diff(strands.starts[: stop - start + 1])
            for read in np.flatnonzero(found.reverse | is_cut).tolist():
                sequence = turned(oriented[start + read]) if found.reverse[read] else oriented[start + read]
                oriented[start + read] = sequence[found.first[read] : found.stop[read]]

        job.map_ranges(orient_batch, len(oriented), _BATCH)
        return oriented, matched, reverse

    def place(
        self, sequences: Sequence[str], job: Job, stated: Bools | None = None, unstated: Bools | None = None
    ) -> Placed:
        """A sequence that is `stated` to be of this locus needs only a fitting length: distant clades share little.

        So does one whose locus is `unstated`, if the others show that such distant clades are to be expected.
        """
        oriented, matched, reverse = self.orient(sequences, job)
        if len(distant := np.flatnonzero(matched == 0)):
            composition, rest = self._composition, [oriented[row] for row in distant.tolist()]
            known, turn = composition.recognise(rest)
            fitting = composition.fits_length(rest) & ~known
            if unstated is not None and _are_outermost(known, fitting):
                known |= unstated[distant] & fitting
            if stated is not None:
                known |= stated[distant] & fitting
            matched[distant[known]], reverse[distant] = 1, turn  # any real match to another locus outweighs this
            for row in distant[turn].tolist():
                oriented[row] = turned(oriented[row])
        codes = encode_rows([sequence if bases else "" for sequence, bases in zip(oriented, matched, strict=True)])
        placed = replace(
            Placed.empty(len(codes), 0), codes=codes, score=matched.copy(), matched=matched, reverse=reverse
        )
        placed.trimmed[:] = [len(bare(whole)) - len(cut) for whole, cut in zip(sequences, oriented, strict=True)]
        return placed


def _are_outermost(recognised: Bools, unrecognised: Bools) -> bool:
    """Where composition alone recognises many reads, a few that it misses are more of the same, only further out.

    Composition recognises about one in a hundred reads of another locus, so those cannot pass in bulk.
    """
    return bool(recognised.sum() >= max(_LEAST_DISTANT, _DISTANT_PER_PRESUMED * unrecognised.sum()))


def kmer_set_of(codes: Codes) -> KmerSet:
    rows = spaced(len(codes), _LEARNT_ROWS)
    bases = len(rows) * int(np.count_nonzero(codes[spaced(len(codes), 100)])) // min(100, len(rows))
    kmer_set = KmerSet(bases, Reads.of_rows(codes, spaced(len(codes), _COMPOSITION_ROWS)))
    for start in range(0, len(rows), _BATCH):
        reads = Reads.of_rows(codes, rows[start : start + _BATCH])
        kmer_set.learn(reads.kmers(KMER_LENGTH), reads.starts[:-1], reads.starts[1:])
    return kmer_set


def grow_kmer_set(seed: Codes, sequences: Sequence[str], job: Job) -> KmerSet:
    """Start from some oriented rows, and learn from each sequence that is then recognised."""
    kmer_set = kmer_set_of(seed)
    kmer_set.grow(Reads.of([bare(sequence) for sequence in spread(sequences, _GROWN_ROWS)]), job)
    return kmer_set


@kernel
def _insert(kmers: Ints, firsts: Ints, stops: Ints, bits: Codes) -> None:
    for read in range(len(firsts)):
        for index in range(firsts[read] + KMER_LENGTH - 1, stops[read]):
            kmer = kmers[np.uint64(index)]
            if kmer >= 0:
                slot = _slot(kmer, bits)
                bits[np.uint64(slot >> 3)] |= 1 << (slot & 7)


@kernel
def _look_up(kmers: Ints, starts: Ints, reads: Ints, bits: Codes, found: Ints) -> None:
    """For each of these reads but -1: the bases in known k-mers, and where the first and the last of them lie."""
    for read in range(len(reads)):
        if reads[read] < 0:
            continue
        first, stop = starts[reads[read]], starts[reads[read] + 1]
        # The k-mers of the run that ends at `index` are known to be in the set up to `checked`.
        index, checked = first + _RUN - 1, first
        while index < stop:
            # The run is read from its end, so that an unknown k-mer spares looking up those before it.
            back = index
            while back >= checked and _is_known(kmers[np.uint64(back)], bits):
                back -= 1
            if back >= checked:
                index, checked = back + _RUN, index + 1
                continue
            kmer, base = kmers[np.uint64(index)], index - first
            # Runs of one base, or of two or three in turn, occur at any locus.
            if kmer != kmers[np.uint64(index - 2)] and kmer != kmers[np.uint64(index - 3)]:
                if found[0, read] == 0:
                    found[1, read] = base - KMER_LENGTH - _RUN
                found[0, read] += min(base + 1 - found[2, read], KMER_LENGTH + _RUN - 1)
                found[2, read] = base + 1
            index = checked = index + 1


@inline
def _slot(kmer: int, bits: Codes) -> int:
    return int(np.int64(kmer) * 0x9E3779B1 >> 16 & 8 * len(bits) - 1)


@inline
def _is_known(kmer: int, bits: Codes) -> bool:
    slot = _slot(kmer, bits)
    return bool((kmer >= 0) & bits[np.uint64(slot >> 3)] >> (slot & 7) & 1)
