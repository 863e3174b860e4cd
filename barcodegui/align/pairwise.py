"""Searching a locus that cannot be aligned as a whole: candidates by shared k-mers, distances from pairs."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from barcodegui.align.anchored import Aligner, Strings, align_pair, bases_of, hold_query, prefetch_target
from barcodegui.align.reads import Lists, Reads, prefetch_lists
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
_PLACE_BITS = 16  # The low bits of a rank count down, so that the earlier of two equals comes first.
_LAST = (1 << _PLACE_BITS) - 1
_COMMON_SHARE = 1 / 16  # of the haplotypes, from which adding a mark for each is quicker than going to the holders
_FEW_HOLDERS = 100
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


def sampled_kmers(reads: Reads, bits: int) -> Lists:
    """The keys by which reads are indexed."""
    return reads.distinct_kmers(_KMER, bits)


class _Postings(NamedTuple):
    """Which haplotypes hold each key."""

    holders: Lists
    key_counts: Ints  # by haplotype
    common: Ints  # the keys that many hold, in order
    marks: Bools  # by common key and haplotype

    @classmethod
    def of(cls, keys: Lists, bits: int) -> "_Postings":
        holders, key_counts = keys.holders(1 << bits), np.diff(keys.starts).astype(np.int32)
        common = np.flatnonzero(np.diff(holders.starts) > max(_FEW_HOLDERS, _COMMON_SHARE * len(key_counts)))
        marks = np.zeros((len(common), len(key_counts)), np.bool_)
        for row, key in zip(marks, common.tolist(), strict=True):
            row[holders.values[holders.starts[key] : holders.starts[key + 1]]] = True
        return cls(holders, key_counts, common, marks)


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
        reads = Reads.of_rows(codes, distinct)
        self.strings = Strings.of(reads)  # of each haplotype
        self._owners = owners.astype(np.int64)
        self._diploid = diploid
        self._bits = min(20, len(reads.bases).bit_length() + 4)
        self._postings = _Postings.of(sampled_kmers(reads, self._bits), self._bits)
        counts = np.array([np.count_nonzero(reads.bases == 1 << base) for base in range(4)])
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
            strings = Strings.of(reads)
            _search_each(
                strings,
                sampled_kmers(reads, self._bits),
                skipped[start:stop],
                self.strings,
                self._postings,
                wanted,
                rows,
                measure,
                Aligner.of(strings, self.strings),
                np.zeros(group_count, np.int32),
                job.stop,
                hits.distance[start:stop],
                hits.facts[start:stop],
            )
            job.check()

        job.map_ranges(search_batch, len(queries), max(8, min(128, -(-len(queries) // job.threads))))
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
            matrix[row, :row] = matrix[:row, row] = self._between(np.full(row, row), np.arange(row), metric)
            matrix[row, row] = 0

        (job or Job()).map(fill, range(count))
        whole: Floats = matrix[np.ix_(self.haplotype, self.haplotype)]
        return whole

    def pair_distances(self, firsts: Ints, seconds: Ints, metric: Metric) -> Floats:
        count = len(self._starts)
        pairs, indices = np.unique(self.haplotype[firsts] * count + self.haplotype[seconds], return_inverse=True)
        return self._between(pairs // count, pairs % count, metric)[indices]

    def _between(self, firsts: Ints, seconds: Ints, metric: Metric) -> Floats:
        return measure_pairs(self.strings, firsts, seconds, Measure.of(metric, self._diploid, self._frequencies))


@kernel
def _search_each(
    ours: Strings,
    keys: Lists,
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
    postings, wanted, distances, facts = borrowed((postings, wanted, distances, facts))
    side = int(math.sqrt(len(wanted))) // 16 * 16 + 16
    shared, ranks = np.zeros(len(wanted), np.int32), np.zeros(side * (len(wanted) // side + 1), np.int32)
    tops = np.zeros(len(ranks) // side, np.int32)
    for read in range(len(skip)):
        if stop[0]:
            return
        _rank(keys.values[keys.starts[read] : keys.starts[read + 1]], postings, wanted, shared, ranks, tops)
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
    (holders, starts), key_counts, common, marks = postings
    prefetch_lists(postings.holders, keys)
    for key in keys:
        if starts[key + 1] - starts[key] > max(_FEW_HOLDERS, _COMMON_SHARE * len(shared)):
            row = 0
            for other in common:
                row += other < key
            for haplotype in range(len(shared)):
                shared[haplotype] += marks[np.uint64(row), haplotype]
        else:
            for posting in range(starts[key], starts[key + 1]):
                shared[np.uint32(holders[np.uint64(posting)])] += 1
    own = np.int32(max(1, len(keys)))
    for haplotype in range(len(shared)):
        # Mostly the share of the shorter one's k-mers, so that a short reference is not passed over.
        kmers = np.float32(0.9) * np.float32(min(own, key_counts[haplotype])) + np.float32(0.1 * own)
        level = np.int32(np.float32(_LEVELS - 1) * np.float32(shared[haplotype]) / kmers) + 1
        ranks[haplotype] = level if (shared[haplotype] > 0) & wanted[haplotype] else 0
        shared[haplotype] = 0
    side = len(ranks) // len(tops)
    for block in range(len(tops)):
        tops[block] = _highest(ranks, block * side, side) >> _PLACE_BITS


@inline
def _highest(levels: Ints, start: int, count: int) -> int:
    """The highest of these levels, followed by bits that tell which is the first to have it."""
    highest = np.int32(0)
    for index in range(count):
        highest = max(highest, np.int32(levels[np.uint64(start + index)] << _PLACE_BITS | _LAST - index))
    return int(highest)


@kernel
def _next_candidate(ranks: Ints, tops: Ints) -> int:
    """Take out the haplotype of the highest rank, or return -1 if none is left."""
    top, side = _highest(tops, 0, len(tops)), len(ranks) // len(tops)
    if top >> _PLACE_BITS == 0:
        return -1
    block = _LAST - (top & _LAST)
    haplotype = block * side + _LAST - (_highest(ranks, block * side, side) & _LAST)
    ranks[haplotype] = 0
    tops[block] = _highest(ranks, block * side, side) >> _PLACE_BITS
    return haplotype


@kernel
def _compare(
    query: Codes, theirs: Strings, other: int, aligner: Aligner, measure: Measure, limit: float
) -> tuple[float, int, int]:
    """Distance (NaN for too little overlap), sites compared and differences. A gap is one site and one difference."""
    count = align_pair(query, theirs, other, limit, aligner)
    target, blocks, (kinds, copies, model, least, frequencies) = bases_of(theirs, other), aligner.blocks, measure
    shared = transversions = transitions = ct = spanned = 0
    mask = (1 << _FIELD) - 1
    for block in range(count):
        i, j, length = blocks[block, 0], blocks[block, 1], blocks[block, 2]
        if block and j - i != blocks[block - 1, 1] - blocks[block - 1, 0]:
            shared, transversions = shared + copies, transversions + copies
        for first in range(0, length, _SUMMED):
            counts = 0
            for step in range(first, min(first + _SUMMED, length)):
                counts += kinds[np.uint64(16 * query[np.uint64(i + step)] + target[np.uint64(j + step)])]
            shared, transversions = shared + (counts & mask), transversions + (counts >> _FIELD & mask)
            transitions, ct = transitions + (counts >> 2 * _FIELD & mask), ct + (counts >> 3 * _FIELD)
        spanned += length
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
    following = _next_candidate(ranks, tops)
    while following >= 0:
        haplotype, following = following, _next_candidate(ranks, tops)
        prefetch_target(theirs, max(0, following))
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


@kernel
def _measure_pairs(
    strings: Strings, pairs: Ints, aligner: Aligner, measure: Measure, limit: float, distances: Floats
) -> None:
    strings, aligner, measure = borrowed((strings, aligner, measure))
    for pair in range(len(distances)):
        query = hold_query(strings, pairs[0, pair], aligner)
        distances[pair] = _compare(query, strings, pairs[1, pair], aligner, measure, limit)[0]
