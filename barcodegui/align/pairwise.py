"""Searching a locus that cannot be aligned as a whole: candidates by shared k-mers, distances from pairs."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from barcodegui.align.anchored import Aligner, Strings, align_pair, bases_of, drop_query, hold_query
from barcodegui.align.reads import Reads
from barcodegui.core.alignment import haplotypes
from barcodegui.core.alphabet import LETTERS
from barcodegui.core.arrays import Bools, Codes, Floats, Ints, group_members
from barcodegui.core.distance import DEFAULT_METRIC, Metric, P, corrected_distance
from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job
from barcodegui.core.kernels import borrowed, inline, kernel
from barcodegui.core.search import GROUP, Hits, offer

MAX_MATRIX_HAPLOTYPES = 10_000
_KMER = 11  # bases in a k-mer of the index
_LEVELS = 2048  # of the share of k-mers in common, by which candidates are sorted
_LAST = 2**32 - 1  # The low bits of a rank count down from this, so that the earlier of two equals comes first.
_FIELD, _SUMMED = 16, 8192  # bits of a count of sites, and the sites that can be added up in so many
_PATIENCE = 6  # candidates in a row that change nothing before a search ends
_ROUGHNESS = 0.002  # by which a rough distance may pass the true one
_RIVAL = 0.03  # a group this close behind the nearest is searched as hard
# A short list is asked for to find the nearest group. If even that is distant, the others tell nothing more.
_SHORT_LIST, _DISTANT = 8, 0.15
_DISTANT_PATIENCE, _UNMATCHED_PATIENCE = 4, 12  # candidates in a row that bring it no nearer, or that do not align
_TRIES, _TRIES_OF_NEAREST = 2, 24  # fruitless candidates of one group


class Measure(NamedTuple):
    """How an aligned pair is turned into a distance."""

    kinds: Ints  # for two codes, as in `_site_kinds`
    copies: int  # alleles at a site
    model: int
    least: int  # sites
    frequencies: Floats

    @classmethod
    def of(cls, metric: Metric, diploid: bool, frequencies: Floats) -> "Measure":
        return cls(_site_kinds(diploid), 1 + diploid, metric.model_index, metric.min_overlap, frequencies)


@cache
def _site_kinds(diploid: bool) -> Ints:
    """For two codes: the alleles compared, and the transversions, transitions and C-T transitions among them.

    The four counts are fields of one number, so that one addition does for all.
    """
    kinds = np.zeros((16, 16, 4), np.int64)
    options = [[base for base in range(4) if code >> base & 1] for code in range(len(LETTERS))]
    readable = [code for code, bases in enumerate(options) if 0 < len(bases) <= 1 + diploid]
    for ours in readable:
        for theirs in readable:
            for allele in (0, -1) if diploid else (0,):
                a, b = options[ours][allele], options[theirs][allele]
                kinds[ours, theirs] += (1, (a ^ b) & 1, a ^ b == 2, a ^ b == 2 and a & 1)
    packed: Ints = (kinds << _FIELD * np.arange(4)).sum(axis=2).ravel()
    return packed


def measure_pairs(strings: Strings, firsts: Ints, seconds: Ints, measure: Measure, limit: float = math.inf) -> Floats:
    """The distance of each pair of reads; NaN if it overlaps too little, or plainly differs by more than `limit`.

    It is quickest if the pairs with the same first read come together.
    """
    distances, pairs = np.empty(len(firsts)), np.array([firsts, seconds], np.int64)
    _measure_pairs(strings, pairs, Aligner.of(strings, strings), measure, limit, distances)
    return distances


def sampled_kmers(reads: Reads, bits: int) -> tuple[Ints, Ints]:
    """A fixed third of all possible k-mers, hashed to so many bits: each read's distinct ones, and the read of each."""
    kmers = reads.kmers(_KMER)
    _hash_sampled(kmers, bits)
    keys, owners = reads.distinct(kmers, bits)
    return keys.astype(np.int64), owners


@kernel
def _hash_sampled(kmers: Ints, bits: int) -> None:
    for index in range(len(kmers)):
        mixed = np.int64(kmers[index]) * 0x9E3779B1 & 0xFFFFFFFF
        kmers[index] = 3 * mixed >> 32 - bits if kmers[index] >= 0 and mixed < 2**32 // 3 else -1


class _Postings(NamedTuple):
    """The haplotypes that hold key k are `holders[starts[k]:starts[k + 1]]`."""

    holders: Ints
    starts: Ints
    key_counts: Ints  # by haplotype


class _Rows(NamedTuple):
    """The rows of haplotype h are `members[starts[h]:starts[h + 1]]`."""

    members: Ints
    starts: Ints
    groups: Ints  # by row
    owners: Ints


class UnalignedIndex:
    """Rows are oriented and hold no inner gaps. The search is a heuristic, as vsearch's and BLAST's are."""

    def __init__(self, codes: Codes, owners: Ints, diploid: bool = False) -> None:
        distinct, self.haplotype = haplotypes(codes)
        self._members, self._starts = group_members(self.haplotype, len(distinct))
        reads = Reads.of_rows(codes[distinct])
        self._strings = Strings.of(reads)
        self._owners = owners.astype(np.int64)
        self._diploid = diploid
        self._bits = min(20, len(reads.bases).bit_length() + 4)
        keys, holders = sampled_kmers(reads, self._bits)
        starts = np.zeros((1 << self._bits) + 1, np.int64)
        np.cumsum(np.bincount(keys, minlength=1 << self._bits), out=starts[1:])
        self._postings = _Postings(
            np.sort(keys << 32 | holders).astype(np.uint32), starts, np.bincount(holders, minlength=len(reads))
        )
        counts = np.bincount(reads.bases, minlength=16)[[1, 2, 4, 8]]
        self._frequencies = counts / max(1, counts.sum())

    def search(
        self, queries: Codes, groups: Ints, keep: int, metric: Metric, job: Job, skip: Ints | None = None
    ) -> Hits:
        hits = Hits.empty(len(queries), keep)
        skipped = np.full(len(queries), -1, np.int64) if skip is None else skip.astype(np.int64)
        groups = np.require(groups, np.int64, ["C", "W"])
        rows, group_count = _Rows(self._members, self._starts, groups, self._owners), int(groups.max(initial=0)) + 1
        wanted = np.zeros(len(self._postings.key_counts), np.bool_)
        wanted[self.haplotype[groups >= 0]] = True
        measure = Measure.of(metric, self._diploid, self._frequencies)

        def search_batch(start: int, stop: int) -> None:
            reads = Reads.of_rows(queries[start:stop])
            keys, askers = sampled_kmers(reads, self._bits)
            strings = Strings.of(reads)
            _search_each(
                strings,
                keys,
                np.searchsorted(askers, np.arange(len(reads) + 1)),
                skipped[start:stop],
                self._strings,
                self._postings,
                wanted,
                rows,
                measure,
                Aligner.of(strings, self._strings),
                np.zeros(group_count, np.int32),
                job.stop,
                hits.distance[start:stop],
                hits.facts[start:stop],
            )
            job.check()

        job.map_ranges(search_batch, len(queries), 128)
        return hits

    def distance_matrix(self, metric: Metric = DEFAULT_METRIC, job: Job | None = None) -> Floats:
        """All distances among the rows; NaN where a pair overlaps too little."""
        count = len(self._postings.key_counts)
        if count > MAX_MATRIX_HAPLOTYPES or len(self.haplotype) > 2 * MAX_MATRIX_HAPLOTYPES:
            raise LimitError(
                f"Aligning every pair of {len(self.haplotype):,} sequences would take too long; the limit is "
                f"{MAX_MATRIX_HAPLOTYPES:,} distinct ones. Work on one family or genus at a time."
            )
        matrix = np.empty((count, count))

        def fill(row: int) -> None:
            matrix[row, :row] = matrix[:row, row] = self._between(row, np.arange(row), metric)
            matrix[row, row] = 0

        (job or Job()).map(fill, range(count))
        whole: Floats = matrix[np.ix_(self.haplotype, self.haplotype)]
        return whole

    def distances_from(self, row: int, others: Ints, metric: Metric) -> Floats:
        """From one row to some others; NaN where a pair overlaps too little."""
        distinct, indices = np.unique(self.haplotype[others], return_inverse=True)
        return self._between(int(self.haplotype[row]), distinct, metric)[indices]

    def _between(self, haplotype: int, others: Ints, metric: Metric) -> Floats:
        measure = Measure.of(metric, self._diploid, self._frequencies)
        return measure_pairs(self._strings, np.full(len(others), haplotype), others, measure)


@kernel
def _search_each(
    ours: Strings,
    keys: Ints,
    key_starts: Ints,
    skip: Ints,
    theirs: Strings,
    postings: _Postings,
    wanted: Bools,
    rows: _Rows,
    measure: Measure,
    aligner: Aligner,
    failures: Ints,
    stop: Codes,
    distances: Floats,
    facts: Ints,
) -> None:
    ours, theirs, rows, measure, aligner = borrowed((ours, theirs, rows, measure, aligner))
    distances, facts = borrowed((distances, facts))
    side = int(math.sqrt(len(wanted))) // 16 * 16 + 16
    shared, ranks = np.zeros(len(wanted), np.int32), np.zeros(side * (len(wanted) // side + 1), np.int64)
    tops = np.zeros(len(ranks) // side, np.int64)
    for read in range(len(skip)):
        if stop[0]:
            return
        _rank(keys[key_starts[read] : key_starts[read + 1]], postings, wanted, shared, ranks, tops)
        for group in range(len(failures)):
            failures[group] = 0
        _try_candidates(
            ours, read, aligner, theirs, ranks, tops, rows, skip[read], measure, failures, distances[read], facts[read]
        )


@kernel
def _rank(keys: Ints, postings: _Postings, wanted: Bools, shared: Ints, ranks: Ints, tops: Ints) -> None:
    """Give a rank above 0 to each wanted haplotype that shares k-mers with a query, and a higher one if likelier.

    A search ends after a few dozen, so they are not sorted: `tops` has the highest rank in each block of them.
    """
    holders, starts, key_counts = postings
    for key in keys:
        for posting in range(starts[key], starts[key + 1]):
            shared[holders[np.uint64(posting)]] += 1
    for haplotype in range(len(shared)):
        # Mostly the share of the shorter one's k-mers, so that a short reference is not passed over.
        kmers = 0.9 * np.int32(min(len(keys), key_counts[haplotype])) + 0.1 * max(1, len(keys))
        level = 1 + np.int64(np.int32((_LEVELS - 1.0) * shared[haplotype] / kmers))
        ranks[haplotype] = level << 32 | _LAST - haplotype if (shared[haplotype] > 0) & wanted[haplotype] else 0
        shared[haplotype] = 0
    side = len(ranks) // len(tops)
    for block in range(len(tops)):
        tops[block] = _highest(ranks, block * side, side)


@inline
def _highest(values: Ints, start: int, count: int) -> int:
    highest = 0
    for index in range(count):
        highest = max(highest, values[np.uint64(start + index)])
    return highest


@kernel
def _next_candidate(ranks: Ints, tops: Ints) -> int:
    """Take out the haplotype of the highest rank, or return -1 if none is left."""
    rank = _highest(tops, 0, len(tops))
    if rank == 0:
        return -1
    haplotype, side = _LAST - (rank & _LAST), len(ranks) // len(tops)
    ranks[haplotype] = 0
    tops[haplotype // side] = _highest(ranks, haplotype // side * side, side)
    return haplotype


@kernel
def _compare(
    query: Codes, theirs: Strings, other: int, aligner: Aligner, measure: Measure, limit: float
) -> tuple[float, int, int]:
    """Distance (NaN for too little overlap), sites compared and differences. A gap is one site and one difference."""
    if not align_pair(query, theirs, other, limit, aligner):
        return math.nan, 0, 0
    target, where, (kinds, copies, model, least, frequencies) = bases_of(theirs, other), aligner.where, measure
    shared = transversions = transitions = ct = spanned = diagonal = 0
    gaps, mask = -1, (1 << _FIELD) - 1
    for first in range(0, len(query), _SUMMED):
        counts = 0
        for i in range(first, min(first + _SUMMED, len(query))):
            j = where[np.uint64(i)]
            if j >= 0:
                counts += kinds[np.uint64(16 * query[np.uint64(i)] + target[np.uint64(j)])]
                gaps += (j - i != diagonal) | (spanned == 0)
                spanned, diagonal = spanned + 1, j - i
        shared, transversions = shared + (counts & mask), transversions + (counts >> _FIELD & mask)
        transitions, ct = transitions + (counts >> 2 * _FIELD & mask), ct + (counts >> 3 * _FIELD)
    shared, transversions = shared + max(0, gaps) * copies, transversions + max(0, gaps) * copies
    sites, shorter = shared // copies, min(len(query), len(target))
    # Two sequences that meet only in a conserved flank would seem identical.
    if sites == 0 or 2 * spanned < shorter or (sites < least and 2 * sites < shorter):
        return math.nan, 0, 0
    distance = corrected_distance(model, shared, transversions, transitions, ct, frequencies)
    return distance, sites, -(-(transversions + transitions) // copies)


@kernel
def _bar(distances: Floats, facts: Ints, group: int) -> float:
    """The distance that a row of this group must reach to change a query's list."""
    for index in range(len(distances) - 1):
        if facts[index, GROUP] == group:
            return float(distances[index])
    return float(distances[len(distances) - 1])


@kernel
def _try_candidates(
    ours: Strings,
    read: int,
    aligner: Aligner,
    theirs: Strings,
    ranks: Ints,
    tops: Ints,
    rows: _Rows,
    skip: int,
    measure: Measure,
    failures: Ints,
    distances: Floats,
    facts: Ints,
) -> None:
    query, last, idle, no_nearer = hold_query(ours, read, aligner), len(distances) - 1, 0, 0
    members, starts, groups, owners = rows
    for _ in range(len(ranks)):
        haplotype = _next_candidate(ranks, tops)
        if haplotype < 0:
            break
        limit = -1.0
        for member in range(starts[haplotype], starts[haplotype + 1]):
            group = groups[members[member]]
            if group >= 0 and owners[members[member]] != skip:
                bar = _bar(distances, facts, group)
                near = bar <= distances[0] + _RIVAL
                if failures[group] < (_TRIES_OF_NEAREST if near else _TRIES):
                    share = bar if measure.model == P else 0.75 - 0.75 * math.exp(-bar / 0.75)
                    limit = max(limit, share + (_ROUGHNESS + share / 4 if near else 0))
        if limit < 0:
            continue
        distance, sites, differences = _compare(query, theirs, haplotype, aligner, measure, limit)
        idle, no_nearer = idle + 1, 0 if distance < distances[0] else no_nearer + 1
        for member in range(starts[haplotype], starts[haplotype + 1]):
            row = members[member]
            if groups[row] >= 0 and owners[row] != skip:
                bar = _bar(distances, facts, groups[row])
                if distance <= bar:
                    offer(distances, facts, distance, groups[row], row, sites, differences)
                failures[groups[row]] = 0 if distance <= bar <= distances[0] + _RIVAL else failures[groups[row]] + 1
                if distance <= bar or bar < distances[last]:
                    idle = 0
        if idle > (_PATIENCE + last // 2 if facts[last, GROUP] >= 0 else 10 * _PATIENCE):
            break
        patience = _DISTANT_PATIENCE if facts[0, GROUP] >= 0 else _UNMATCHED_PATIENCE
        if last < _SHORT_LIST and distances[0] > _DISTANT and no_nearer >= patience:
            break
    drop_query(ours, read, aligner)


@kernel
def _measure_pairs(
    strings: Strings, pairs: Ints, aligner: Aligner, measure: Measure, limit: float, distances: Floats
) -> None:
    strings, aligner, measure = borrowed((strings, aligner, measure))
    pair = 0
    while pair < len(distances):
        read = pairs[0, pair]
        query = hold_query(strings, read, aligner)
        while pair < len(distances) and pairs[0, pair] == read:
            distances[pair] = _compare(query, strings, pairs[1, pair], aligner, measure, limit)[0]
            pair += 1
        drop_query(strings, read, aligner)
