"""The species that a sequence is most akin to, by a measure that still tells something at great distances.

Plain distances saturate between genera and families. Here a slowly changing site, or a rare k-mer, counts for more.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barcodegui.align.reads import Lists, Reads, prefetch_lists, spaced
from barcodegui.core.alphabet import BASE_INDEX, MISSING
from barcodegui.core.arrays import Codes, Floats, Ints, Words, aligned_zeros
from barcodegui.core.job import Job
from barcodegui.core.kernels import borrowed, fast_kernel, kernel, popcount
from barcodegui.core.planes import BLOCK, KETO, KNOWN, PYRIMIDINE, lowest_bit, pack
from barcodegui.library.signatures import Signatures
from barcodegui.library.training import Training, read_lengths

KMER_LENGTH = 8
_COMMON_SHARE, _COMMON_SPECIES = 0.1, 50  # a k-mer that more species hold is passed over
_PAIRS, _PARTNER = 400, 2  # the rates of the sites are learnt from species and their second nearest
_FREE_SHARE = 0.8  # of a query's sites; a reference that covers fewer is taken to be less akin
_LEAST_SHARED = 1e-3  # of the k-mers
_STRIDE = 64  # dissimilarities that are looked at together, and so the most that a list can be cut down to quickly
_SUM_BITS = 25  # One number holds the weighted differences in so many bits, and the weighted sites above them.
_FINITE = np.finfo(np.float32).max
_CELLS = 1 << 18  # dissimilarities that are held at a time


@dataclass(frozen=True, eq=False)
class Relatives:
    """By query, its most akin species in order. An empty slot has species -1."""

    species: Ints
    dissimilarity: Floats  # on about the scale of substitutions per site
    outsiders: Ints  # by query and rank: where one taxon fills the list, the most akin species of another; else -1
    outsider_dissimilarity: Floats


class Kinship:
    """The longest row of each species at one locus."""

    def __init__(self, training: Training, job: Job) -> None:
        named = np.flatnonzero(training.labels >= 0)
        lengths = training.derived("lengths", lambda: read_lengths(training.codes))[named]
        named = named[np.argsort(-np.minimum(lengths, int(training.usual_length)), kind="stable")]
        self.species, first = np.unique(training.labels[named], return_index=True)
        self.codes = training.codes[named[first]]
        self.signatures = Signatures(self.codes, training.aligned)
        self._measure: _Sites | _Kmers
        if training.aligned:
            self._measure = _Sites(self.codes, np.ones((2, self.codes.shape[1])))
            some = spaced(len(self.codes), _PAIRS)
            nearest = self.nearest(self.codes[some], _PARTNER, job, (), np.arange(len(first))[np.newaxis], some)[
                0
            ].species
            partners = nearest[np.arange(len(some)), np.maximum((nearest >= 0).sum(axis=1) - 1, 0)]
            weights = _site_weights(self.codes[some], self.codes[np.searchsorted(self.species, partners)])
            self._measure = _Sites(self.codes, weights)
        else:
            self._measure = _Kmers(self.codes)

    @classmethod
    def of(cls, training: Training, job: Job) -> "Kinship":
        return training.derived("kinship", lambda: cls(training, job))

    def nearest(
        self,
        queries: Codes,
        keep: int,
        job: Job,
        taxa: Sequence[Ints] = (),
        groups: Ints | None = None,
        own: Ints | None = None,
    ) -> list[Relatives]:
        """One list for each row of `groups`, which hides from query q the species in the group of species `own[q]`.

        Without them there is one list, and nothing is hidden. `taxa` has, for some ranks, the taxon of each species.
        All three count species as `self.species` does.
        """
        if groups is None or own is None:
            groups, hidden = np.zeros((1, len(self.species)), np.int64), np.full((1, len(queries)), -1)
        else:
            hidden = groups[:, own]
        found = np.full((len(groups), len(queries), keep + len(taxa)), -1)
        values = np.full(found.shape, np.inf, np.float32)
        labels, by_rank = groups.astype(np.int32), np.array(taxa, np.int32).reshape(len(taxa), len(self.species))

        def search(start: int, stop: int) -> None:
            table = self._measure.table(queries[start:stop])
            for level in range(len(labels)):
                part = level, slice(start, stop)
                _keep_least(table, labels[level], hidden[part].astype(np.int32), by_rank, found[part], values[part])

        job.map_ranges(search, len(queries), max(16, min(256, _CELLS // len(self.species))))
        species, scaled = np.append(self.species, -1)[found], self._measure.scaled(values)
        return [
            Relatives(one[:, :keep], far[:, :keep], one[:, keep:], far[:, keep:])
            for one, far in zip(species, scaled, strict=True)
        ]


class _Sites:
    """The weighted share of sites that differ. Sites of like weight share a word of 64, and its mean weight."""

    def __init__(self, codes: Codes, weights: Floats) -> None:
        filled = np.count_nonzero(codes[spaced(len(codes), 1000)], axis=0) > 0
        self._sites = np.flatnonzero(filled)[np.argsort(weights.sum(axis=0)[filled], kind="stable")]
        starts = np.arange(0, len(self._sites), 64)
        means = np.add.reduceat(weights[:, self._sites], starts, axis=1) / np.diff(starts, append=len(self._sites))
        self._weights = np.round(16 * means).astype(np.int64)
        self._blocks, self._count = pack(codes, sites=self._sites).blocks, len(codes)
        self._unrelated = 0.0
        self._unrelated = float(np.median(np.minimum(self.table(codes[spaced(len(codes), 16)]), 1)))

    def table(self, queries: Codes) -> Floats:
        table = np.empty((len(queries), len(self._blocks) * BLOCK), np.float32)
        sums = aligned_zeros((BLOCK,), np.uint64)
        _weigh_sites(
            pack(queries, sites=self._sites).by_sequence(), self._blocks, self._weights, self._unrelated, sums, table
        )
        return table

    @staticmethod
    def scaled(values: Floats) -> Floats:
        return 3.0 * values


def _site_weights(ours: Codes, theirs: Codes) -> Floats:
    """How surprising a difference is at each site between these pairs, and how much more so a transversion."""
    first, second = BASE_INDEX[ours], BASE_INDEX[theirs]
    both = (first != MISSING) & (second != MISSING)
    changes = [(both & (first != second)).sum(axis=0), (both & ((first ^ second) & 1 > 0)).sum(axis=0)]
    difference, transversion = -np.log((np.array(changes) + 1) / (both.sum(axis=0) + 4))
    return np.array([difference, transversion - difference])


class _Kmers:
    """The cosine between sets of k-mers, each weighted by how few species hold it."""

    def __init__(self, codes: Codes) -> None:
        kmers = Reads.of_rows(codes).distinct_kmers(KMER_LENGTH)
        self._holders = kmers.holders(4**KMER_LENGTH)
        counts = np.diff(self._holders.starts)
        rare = counts <= max(_COMMON_SPECIES, _COMMON_SHARE * len(codes))
        self._weights = (rare * np.log((len(codes) + 2) / (counts + 1)) ** 2).astype(np.float32)
        self._scales = np.empty(len(codes), np.float32)
        _inverse_lengths(kmers, self._weights, self._scales)

    def table(self, queries: Codes) -> Floats:
        """The cosines, negated so that the least is the most akin."""
        kmers, scales = Reads.of_rows(queries).distinct_kmers(KMER_LENGTH), np.empty(len(queries), np.float32)
        table = np.empty((len(queries), len(self._scales)), np.float32)
        _inverse_lengths(kmers, self._weights, scales)
        _cosines(kmers, scales, self._weights, self._holders, self._scales, table)
        return table

    @staticmethod
    def scaled(values: Floats) -> Floats:
        scaled: Floats = -np.log(np.clip(-values, _LEAST_SHARED, 1)) / KMER_LENGTH
        return scaled


@kernel
def _inverse_lengths(kmers: Lists, weights: Floats, scales: Floats) -> None:
    for row in range(len(scales)):
        total = 0.0
        for index in range(kmers.starts[row], kmers.starts[row + 1]):
            total += weights[np.uint32(kmers.values[np.uint64(index)])]
        scales[row] = max(total, 1e-9) ** -0.5


@kernel
def _cosines(
    kmers: Lists, scales: Floats, weights: Floats, holders: Lists, their_scales: Floats, table: Floats
) -> None:
    for query in range(len(table)):
        row, own = table[query], kmers.values[kmers.starts[query] : kmers.starts[query + 1]]
        prefetch_lists(holders, own)
        for species in range(len(row)):
            row[species] = 0
        for kmer in own:
            weight = -weights[kmer] * scales[query]
            for posting in range(holders.starts[kmer], holders.starts[kmer + 1] if weight else 0):
                row[np.uint32(holders.values[np.uint64(posting)])] += weight
        for species in range(len(row)):
            row[species] *= their_scales[species]


@fast_kernel
def _weigh_sites(ours: Words, theirs: Words, weights: Ints, unrelated: float, sums: Words, table: Floats) -> None:
    for block in range(len(theirs)):
        for query in range(len(table)):
            own = 0
            for lane in range(BLOCK):
                sums[lane] = 0
            for word in range(ours.shape[1]):
                known, pyrimidine, keto = (
                    ours[query, word, KNOWN],
                    ours[query, word, PYRIMIDINE],
                    ours[query, word, KETO],
                )
                any_change, transversion = np.uint32(weights[0, word]), np.uint32(weights[1, word])
                whole = np.uint32(any_change + transversion)
                own += popcount(known) * int(whole)
                for lane in range(BLOCK):
                    both = known & theirs[block, word, KNOWN, lane]
                    across = (pyrimidine ^ theirs[block, word, PYRIMIDINE, lane]) & both
                    within = (keto ^ theirs[block, word, KETO, lane]) & both & ~across
                    counts = np.uint32(popcount(both) << _SUM_BITS | popcount(across))
                    sums[lane] += np.uint64(counts) * whole + np.uint32(popcount(within)) * any_change
            first, least, filler = block * BLOCK, np.float32(_FREE_SHARE * own), np.float32(unrelated)
            for lane in range(BLOCK):
                seen = np.float32(np.int32(sums[lane] >> np.uint64(_SUM_BITS)))
                unseen = max(np.float32(0), least - seen) * np.float32(0.5)
                unlike = np.float32(np.int32(sums[lane] & np.uint64(2**_SUM_BITS - 1)))
                share = (unlike + unseen * filler) / (seen + unseen)
                table[query, np.uint64(first + lane)] = share if seen > 0 else math.inf


@kernel
def _keep_least(table: Floats, groups: Ints, hidden: Ints, taxa: Ints, found: Ints, values: Floats) -> None:
    """For each row of the table, its least values in order and their columns, and then an outsider for each rank."""
    table, groups, taxa, found, values = borrowed((table, groups, taxa, found, values))
    keep, species = found.shape[1] - len(taxa), len(groups)
    row, lowest = np.full(-(-species // _STRIDE) * _STRIDE, np.inf, np.float32), np.empty(_STRIDE, np.float32)
    others, columns = row.copy(), np.empty(species, np.int64)
    for query in range(len(found)):
        for column in range(species):
            value = table[query, column]
            row[column] = np.float32(np.inf) if groups[column] == hidden[query] else value
        _list_least(row, lowest, columns, found[query, :keep], values[query, :keep])
        for rank in range(len(taxa) if found[query, keep - 1] >= 0 else 0):
            own, slot, filled = taxa[rank], keep + rank, True
            taxon = own[found[query, 0]]
            for listed in found[query, :keep]:
                filled &= own[listed] == taxon
            if filled:
                for column in range(species):
                    others[column] = np.float32(np.inf) if (own[column] == taxon) | (own[column] < 0) else row[column]
                _list_least(others, lowest, columns, found[query, slot : slot + 1], values[query, slot : slot + 1])


@kernel
def _list_least(row: Floats, lowest: Floats, columns: Ints, found: Ints, least: Floats) -> None:
    """List the least finite values in order, with the earlier of equals first. `lowest` and `columns` are scratch.

    The least value at each place of a stride gives a bar that few more than the wanted values reach.
    """
    for place in range(_STRIDE):
        lowest[place] = np.inf
    for start in range(0, len(row), _STRIDE):
        for place in range(_STRIDE):
            value = row[np.uint64(start + place)]
            lowest[place] = value if value < lowest[place] else lowest[place]
    bar = _FINITE
    for place in range(_STRIDE):
        reached = np.int32(0)
        for other in range(_STRIDE):
            reached = np.int32(reached + (lowest[other] <= lowest[place]))
        bar = min(bar, lowest[place] if reached >= len(found) else _FINITE)
    count = 0
    for start in range(0, len(row), _STRIDE):
        marks = np.uint64(0)
        for place in range(_STRIDE):
            marks |= np.uint64(row[np.uint64(start + place)] <= bar) << np.uint64(place)
        while marks:
            columns[np.uint64(count)] = start + lowest_bit(marks)
            count += 1
            marks &= marks - np.uint64(1)
    last = len(found) - 1
    for column in columns[:count]:
        value = row[np.uint64(column)]
        if value < least[last]:
            slot = last
            while slot and least[np.uint64(slot - 1)] > value:
                least[np.uint64(slot)], found[np.uint64(slot)] = least[np.uint64(slot - 1)], found[np.uint64(slot - 1)]
                slot -= 1
            least[np.uint64(slot)], found[np.uint64(slot)] = value, column
