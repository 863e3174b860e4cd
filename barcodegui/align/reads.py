"""Sequences without their gaps, end to end in one array, and the k-mers that they hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from barcodegui.core.alphabet import BASE_INDEX, MISSING, encode, reverse_complement
from barcodegui.core.arrays import Bools, Codes, Ints
from barcodegui.core.kernels import inline, kernel, prefetch

T = TypeVar("T")

LEAST_BASES = 50
_JOINED = 256  # sequences that are encoded together, so that the copies of them stay in the processor's cache
_COMPLEMENT = str.maketrans("ACMGRSVTWYHKDBN", "TGKCYSBAWRDMHVN")


@dataclass(frozen=True, eq=False)
class Reads:
    bases: Codes
    starts: Ints  # read r is `bases[starts[r]:starts[r + 1]]`

    @classmethod
    def of(cls, sequences: Sequence[str]) -> "Reads":
        starts = np.cumsum([0, *map(len, sequences)], dtype=np.int64)
        bases = np.empty(starts[-1], np.uint8)
        for first in range(0, len(sequences), _JOINED):
            joined = encode("".join(sequences[first : first + _JOINED]))
            bases[starts[first] : starts[first] + len(joined)] = joined
        return cls(bases, starts)

    @classmethod
    def of_rows(cls, codes: Codes, rows: Ints | None = None) -> "Reads":
        """The bases of these rows, or of all."""
        codes, rows = np.require(codes, np.uint8, ["C", "W"]), np.arange(len(codes)) if rows is None else rows
        starts, ends = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows), np.int64)
        _count_bases(codes, rows.astype(np.int64), starts, ends)
        bases = np.empty(starts[-1], np.uint8)
        _drop_gaps(codes, rows.astype(np.int64), starts, ends, bases)
        return cls(bases, starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, read: int) -> Codes:
        return self.bases[self.starts[read] : self.starts[read + 1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))

    def both_strands(self) -> "Reads":
        """These reads, and then their reverse complements in the opposite order."""
        starts = np.concatenate([self.starts, 2 * len(self.bases) - self.starts[-2::-1]])
        return Reads(np.concatenate([self.bases, reverse_complement(self.bases)]), starts)

    def kmers(self, size: int) -> Ints:
        """The k-mer that ends at each base, at two bits a base; -1 where there is none."""
        kmers = np.empty(len(self.bases), np.int32)
        _encode_kmers(self.bases, self.starts, size, kmers)
        return kmers

    def distinct_kmers(self, size: int, hashed_bits: int = 0) -> "Lists":
        """The k-mers of each read, each once. With `hashed_bits`, only the hashes of a fixed third of them."""
        bits = hashed_bits or 2 * size
        is_narrow = bits <= 16 and not hashed_bits  # Hashes have one type, so that each search is compiled once.
        values: Ints = np.empty(len(self.bases), "uint16" if is_narrow else "int32")
        seen, bounds = np.zeros(1 << bits, np.bool_), np.zeros_like(self.starts)
        _distinct_kmers(self.bases, self.starts, self.longest, size, hashed_bits, seen, values, bounds)
        return Lists(values[: bounds[-1]], bounds)


class Lists(NamedTuple):
    """Lists of numbers, end to end: list i is `values[starts[i]:starts[i + 1]]`."""

    values: Ints
    starts: Ints

    def holders(self, size: int) -> "Lists":
        """For each number below `size`, the lists that hold it, in order."""
        holders, starts = np.empty(self.starts[-1], np.int32), np.zeros(size + 2, np.uint32)
        _invert(self.values, self.starts, holders, starts)
        return Lists(holders, starts[:-1])


@inline
def prefetch_lists(lists: Lists, wanted: Ints) -> None:
    """Ask for the beginnings of some lists all at once, which spares waiting for each in turn."""
    for index in wanted:
        prefetch(lists.starts, index)
    for index in wanted:
        prefetch(lists.values, lists.starts[index])


@kernel
def _invert(values: Ints, starts: Ints, holders: Ints, bounds: Ints) -> None:
    """A counting sort. Each number's place is kept one further on, and so ends as the start of the next."""
    for index in range(starts[-1]):
        bounds[np.uint64(np.int64(values[index]) + 2)] += 1
    total = 0
    for value in range(len(bounds)):
        total += bounds[value]
        bounds[value] = total
    for holder in range(len(starts) - 1):
        for index in range(starts[holder], starts[holder + 1]):
            slot = np.uint64(np.int64(values[np.uint64(index)]) + 1)
            holders[np.uint64(bounds[slot])] = holder
            bounds[slot] += 1


@kernel
def _count_bases(codes: Codes, rows: Ints, starts: Ints, ends: Ints) -> None:
    """Add up the bases of the rows, and find the column after the last base of each."""
    for read, row in enumerate(rows):
        count = end = np.int32(0)
        for site in range(codes.shape[1]):
            count = np.int32(count + (codes[row, site] > 0))
            end = max(end, np.int32(site + 1 if codes[row, site] else 0))
        starts[read + 1], ends[read] = starts[read] + count, end


@kernel
def _drop_gaps(codes: Codes, rows: Ints, starts: Ints, ends: Ints, bases: Codes) -> None:
    for read, row in enumerate(rows):
        filled = starts[read]
        if starts[read + 1] - filled == ends[read]:  # Gaps only pad the end, so the bases are copied many at a time.
            for site in range(ends[read]):
                bases[np.uint64(filled + site)] = codes[row, site]
        else:
            for site in range(ends[read]):
                bases[np.uint64(filled)] = codes[row, site]
                filled += codes[row, site] > 0


@kernel
def _distinct_kmers(
    bases: Codes, starts: Ints, longest: int, size: int, hashed_bits: int, seen: Bools, values: Ints, bounds: Ints
) -> None:
    kmers, total = np.empty(longest, np.int32), 0
    for read in range(len(starts) - 1):
        length, count = starts[read + 1] - starts[read], 0
        write_kmers(bases, starts[read], starts[read + 1], size, kmers, 0)
        for index in range(length if hashed_bits else 0):
            mixed = np.int64(kmers[index]) * 0x9E3779B1 & 0xFFFFFFFF
            kmers[index] = 3 * mixed >> 32 - hashed_bits if (kmers[index] >= 0) & (mixed < 2**32 // 3) else -1
        for index in range(length):
            kmer = kmers[np.uint64(count)] = kmers[index]
            count += kmer >= 0
        for index in range(count):
            kmer = values[np.uint64(total)] = kmers[index]
            total += not seen[np.uint64(kmer)]
            seen[np.uint64(kmer)] = True
        for index in range(count):
            seen[np.uint64(kmers[index])] = False
        bounds[read + 1] = total


@kernel
def _encode_kmers(bases: Codes, starts: Ints, size: int, kmers: Ints) -> None:
    for read in range(len(starts) - 1):
        write_kmers(bases, starts[read], starts[read + 1], size, kmers, starts[read])


@inline
def write_kmers(bases: Codes, first: int, stop: int, size: int, kmers: Ints, start: int) -> None:
    """Write the k-mers of one read, as `Reads.kmers` gives them, from `start` on."""
    kmer, whole_from = 0, first + size - 1
    for position in range(first, stop):
        digit = int(BASE_INDEX[bases[np.uint64(position)]])
        kmer, whole_from = kmer << 2 | digit & 3, position + size if digit == MISSING else whole_from
        kmers[np.uint64(position - first + start)] = kmer & (1 << 2 * size) - 1 if position >= whole_from else -1


def bare(sequence: str) -> str:
    """Remove the gaps, and the Ns that pad the ends."""
    return sequence.replace("-", "").strip("N")


def turned(sequence: str) -> str:
    """Return the reverse complement."""
    return sequence.translate(_COMPLEMENT)[::-1]


def count_known(sequence: str) -> int:
    return sum(map(sequence.count, "ACGT"))


def least_bases(usual_length: float) -> int:
    """The fewest known bases that are of use, which is lower only where the whole locus is tiny."""
    return int(max(1, min(LEAST_BASES, usual_length // 2)))


def spaced(total: int, most: int) -> Ints:
    """Return up to `most` evenly spaced indices below `total`."""
    count = min(total, most)
    return (2 * np.arange(count) + 1) * total // (2 * max(1, count))


def spread(items: Sequence[T], most: int) -> list[T]:
    """Take an even sample of the sequences."""
    return [items[index] for index in spaced(len(items), most).tolist()]
