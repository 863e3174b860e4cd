"""Exact search for each query's nearest groups of references, with no queries-by-references matrix."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from barcodegui.core.alignment import haplotypes
from barcodegui.core.arrays import Codes, Floats, Ints, Words, aligned_zeros, group_members
from barcodegui.core.distance import SATURATED, Metric, P, corrected_distance, enough_overlap, listed_distances
from barcodegui.core.job import Job
from barcodegui.core.kernels import borrowed, kernel
from barcodegui.core.memo import Memo
from barcodegui.core.planes import BLOCK, block_rivals, compare_pair, lowest_bit, pack, planes_of, variable_sites_first

GROUP, ROW, OVERLAP, DIFFERENCES, COUNT, SECOND = range(6)
MILLIONTHS = 1e6  # the unit of SECOND, which shares an array with whole numbers


@dataclass(frozen=True, eq=False)
class Hits:
    """For each query, its nearest groups in order. An empty slot has group -1 and infinite distance.

    Equal distances are ordered by longer overlap, then by group.
    """

    distance: Floats  # query, rank
    facts: Ints  # query, rank, one of GROUP to SECOND

    @classmethod
    def empty(cls, queries: int, keep: int) -> "Hits":
        facts = np.zeros((queries, keep, SECOND + 1), np.int32)
        facts[..., GROUP] = facts[..., ROW] = -1
        return cls(np.full((queries, keep), np.inf), facts)

    def take(self, queries: Ints) -> "Hits":
        return Hits(self.distance[queries], self.facts[queries])

    @property
    def group(self) -> Ints:
        return self.facts[..., GROUP]

    @property
    def row(self) -> Ints:
        """The group's nearest row."""
        return self.facts[..., ROW]

    @property
    def overlap(self) -> Ints:
        return self.facts[..., OVERLAP]

    @property
    def differences(self) -> Ints:
        return self.facts[..., DIFFERENCES]

    @property
    def count(self) -> Ints:
        """How many of the group's rows are that near."""
        return self.facts[..., COUNT]

    @property
    def second(self) -> Floats:
        """The distance to the group's second nearest row, or to the last group kept if that is less."""
        return np.minimum(self.facts[..., SECOND] / MILLIONTHS, self.distance[..., -1:])


class Index(Protocol):
    """The rows of one locus, made ready for searching."""

    haplotype: Ints  # of each row

    def search(
        self, queries: Codes, groups: Ints, keep: int, metric: Metric, job: Job, skip: Ints | None = None
    ) -> Hits:
        """The `keep` nearest groups of each query.

        `groups` gives each row's group, or -1 to ignore it. `skip` gives each query a specimen
        whose rows it must not see, for leave-one-out.
        """
        ...

    def pair_distances(self, firsts: Ints, seconds: Ints, metric: Metric) -> Floats:
        """The distance of each of these pairs of rows; NaN where it overlaps too little."""
        ...


class AlignedIndex(Memo):
    def __init__(self, codes: Codes, owners: Ints, diploid: bool = False) -> None:
        distinct, self.haplotype = haplotypes(codes)
        self._members, self._starts = group_members(self.haplotype, len(distinct))
        self._sites = variable_sites_first(codes[distinct[:: len(distinct) // 200 + 1]])
        self._planes = pack(codes, diploid, distinct, self._sites)
        self._owners = owners.astype(np.int64)

    def search(
        self, queries: Codes, groups: Ints, keep: int, metric: Metric, job: Job, skip: Ints | None = None
    ) -> Hits:
        planes, copies = self._planes, self._planes.copies
        packed = pack(queries, copies == 2, sites=self._sites)
        hits, by_query = Hits.empty(len(queries), keep), packed.by_sequence()
        frequencies = self._frequencies(metric)
        skipped = np.full(len(queries), -1, np.int64) if skip is None else skip.astype(np.int64)
        groups = np.require(groups, np.int64, ["C", "W"])

        def scan(start: int, stop: int) -> None:
            _scan(
                by_query,
                packed.lengths,
                planes.blocks,
                planes.lengths,
                self._members,
                self._starts,
                groups,
                self._owners,
                skipped,
                metric.model_index,
                metric.min_overlap * copies,
                frequencies,
                start,
                stop,
                aligned_zeros((BLOCK,), np.int64),
                hits.distance,
                hits.facts,
            )

        job.map_ranges(scan, len(queries), max(8, min(128, 20_000_000 // max(1, len(planes)))))
        hits.facts[..., OVERLAP : DIFFERENCES + 1] = -(-hits.facts[..., OVERLAP : DIFFERENCES + 1] // copies)
        return hits

    def pair_distances(self, firsts: Ints, seconds: Ints, metric: Metric) -> Floats:
        pairs = self.haplotype[firsts], self.haplotype[seconds]
        return listed_distances(self._planes, *pairs, metric, self._frequencies(metric))

    def _frequencies(self, metric: Metric) -> Floats:
        return self.derived(metric.distance, lambda: metric.frequencies(self._planes, np.diff(self._starts)))


@kernel
def differing_share(model: int, distance: float) -> float:
    """The most that a pair within this distance can differ, as a share of its sites. No model gives less than JC69."""
    if distance >= SATURATED:
        return 1.0
    return distance if model == P else 0.75 - 0.75 * math.exp(-distance / 0.75)


@kernel
def offer(
    distances: Floats, facts: Ints, distance: float, group: int, row: int, overlap: int, differences: int
) -> None:
    """Put one row into a query's ordered list of its nearest groups, if it belongs there."""
    index, count, second = len(distances) - 1, 1, int(SATURATED * MILLIONTHS)
    for held in range(len(distances)):
        if facts[held, GROUP] == group or facts[held, GROUP] < 0:
            index = held
            break
    if facts[index, GROUP] == group:
        second = min(facts[index, SECOND], int(max(distance, distances[index]) * MILLIONTHS))
        facts[index, SECOND] = second
        if distance == distances[index]:
            facts[index, COUNT] += 1
            count = facts[index, COUNT]
    if not _comes_before(distances, facts, index, distance, overlap, group):
        return
    while index and _comes_before(distances, facts, index - 1, distance, overlap, group):
        distances[index] = distances[index - 1]
        for fact in range(facts.shape[1]):
            facts[index, fact] = facts[index - 1, fact]
        index -= 1
    distances[index] = distance
    facts[index, GROUP], facts[index, ROW], facts[index, COUNT] = group, row, count
    facts[index, OVERLAP], facts[index, DIFFERENCES], facts[index, SECOND] = overlap, differences, second


@kernel
def _comes_before(distances: Floats, facts: Ints, index: int, distance: float, overlap: int, group: int) -> bool:
    if distance != distances[index]:
        return bool(distance < distances[index])
    return bool(overlap > facts[index, OVERLAP] or (overlap == facts[index, OVERLAP] and group < facts[index, GROUP]))


@kernel
def _scan(
    by_query: Words,
    query_lengths: Ints,
    blocks: Words,
    lengths: Ints,
    members: Ints,
    starts: Ints,
    groups: Ints,
    owners: Ints,
    skip: Ints,
    model: int,
    least: int,
    frequencies: Floats,
    start: int,
    stop: int,
    differences: Ints,
    distances: Floats,
    facts: Ints,
) -> None:
    by_query, blocks, differences = borrowed((by_query, blocks, differences))
    frequencies, distances, facts = borrowed((frequencies, distances, facts))
    last, half = distances.shape[1] - 1, blocks.shape[1] // 2 + 1
    shares = np.ones(stop - start)  # of its sites, the most at which a better hit can differ from each query
    for block in range(len(blocks)):
        for query in range(start, stop):
            share = shares[query - start]
            most = int(share * query_lengths[query] + 1e-6)
            rivals = block_rivals(by_query[query], blocks, block, most, half, differences)
            for first, marks in ((0, rivals[0]), (64, rivals[1])):
                while marks:
                    lane, marks = first + lowest_bit(marks), marks & marks - np.uint64(1)
                    haplotype = block * BLOCK + lane
                    if haplotype >= len(lengths):
                        break
                    if differences[lane] > share * min(query_lengths[query], lengths[haplotype]) + 1e-6:
                        continue
                    shared, transversions, transitions, ct = compare_pair(by_query[query], planes_of(blocks, haplotype))
                    unlike = transversions + transitions
                    if unlike > share * shared + 1e-6:
                        continue
                    if not enough_overlap(shared, query_lengths[query], lengths[haplotype], least):
                        continue
                    distance = corrected_distance(model, shared, transversions, transitions, ct, frequencies)
                    worst = distances[query, last]
                    if distance > worst:
                        continue
                    for member in range(starts[haplotype], starts[haplotype + 1]):
                        row = members[member]
                        if groups[row] >= 0 and owners[row] != skip[query]:
                            offer(distances[query], facts[query], distance, groups[row], row, shared, unlike)
                    if distances[query, last] < worst:
                        share = shares[query - start] = differing_share(model, distances[query, last])
