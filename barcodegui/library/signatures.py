"""How well a sequence fits a whole taxon, by how often its species have each base at each site, or each k-mer."""

import math
from typing import NamedTuple

import numpy as np

from barcodegui.align.reads import Reads
from barcodegui.core.alphabet import BASE_INDEX, MISSING
from barcodegui.core.arrays import Codes, Floats, Ints, group_members
from barcodegui.core.job import Job
from barcodegui.core.kernels import inline, kernel

SIGNATURE_KMER = 7
SIGNATURE_SMOOTHING = 3.0  # species with the library's own frequencies, which are added to every taxon
_KMER_SCALE = 0.1  # overlapping k-mers repeat each other, so this brings their fits to the scale of sites
_PAIRS = 2048  # for one thread at a time
_RUN = 32  # factors that are multiplied before a logarithm is taken


class Characters(NamedTuple):
    """Some sequences end to end: as their codes if they are aligned, or else as their distinct k-mers."""

    values: Ints
    starts: Ints

    @classmethod
    def of(cls, codes: Codes, aligned: bool) -> "Characters":
        if aligned:
            values = np.require(codes, requirements=["C", "W"]).ravel()
            return cls(values, np.arange(len(codes) + 1) * codes.shape[1])
        kmers = Reads.of_rows(codes).distinct_kmers(SIGNATURE_KMER)
        return cls(kmers.values, kmers.starts)


class Signatures:
    """Made from one sequence for each species."""

    def __init__(self, codes: Codes, aligned: bool) -> None:
        self._aligned, self._species = aligned, Characters.of(codes, aligned)
        counts = np.zeros(4 * codes.shape[1] if aligned else 4**SIGNATURE_KMER, np.int32)
        _tally(self._species, aligned, np.arange(len(codes)), 1, counts)
        totals = np.repeat(counts.reshape(-1, 4).sum(axis=1), 4) + 2 if aligned else len(codes) + 1
        self._rarities = totals / (counts + 0.5)

    def fits(
        self, queries: Characters, query: Ints, taxon: Ints, taxa: Ints, groups: Ints, hidden: Ints, job: Job
    ) -> Floats:
        """For pairs of a query and a taxon, the mean log ratio of its characters' frequencies there and in the library.

        `taxa` and `groups` number the species. Each pair leaves out the taxon's species of group `hidden`, unless -1.
        """
        members, starts = group_members(taxa, int(taxon.max(initial=0)) + 1)
        order, fits = np.lexsort((hidden, taxon)), np.zeros(len(query))
        pairs = np.stack([query, taxon, hidden]).astype(np.int64)[:, order].T.copy()

        def fit(start: int, stop: int) -> None:
            part, found = pairs[start:stop], fits[start:stop]
            _fit(queries, self._species, self._rarities, self._aligned, part, members, starts, groups, found)

        job.map_ranges(fit, len(pairs), _PAIRS)
        return fits[np.argsort(order)] * (1 if self._aligned else _KMER_SCALE)


@inline
def _character(values: Ints, start: int, step: int, aligned: bool) -> int:
    """The number of a k-mer, or of a base at its site; -1 for a base that is not known."""
    value = int(values[np.uint64(start + step)])
    if not aligned:
        return value
    return -1 if BASE_INDEX[value] == MISSING else 4 * step + int(BASE_INDEX[value])


@kernel
def _tally(characters: Characters, aligned: bool, rows: Ints, change: int, counts: Ints) -> None:
    for row in rows:
        start = characters.starts[row]
        for step in range(characters.starts[row + 1] - start):
            value = _character(characters.values, start, step, aligned)
            if value >= 0:
                counts[np.uint64(value)] += change


@kernel
def _fit(
    queries: Characters,
    species: Characters,
    rarities: Floats,
    aligned: bool,
    pairs: Ints,
    members: Ints,
    starts: Ints,
    groups: Ints,
    fits: Floats,
) -> None:
    """The pairs are in order of taxon and hidden group, so that the counts change as seldom as they can."""
    counts, seen = np.zeros(len(rarities), np.int32), np.zeros(len(rarities) // 4, np.float64)
    own, left_out, held, held_without = members[:0], members[:0], -1, -1
    for pair in range(len(pairs)):
        query, taxon, hidden = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2]
        if taxon != held or hidden != held_without:
            if taxon != held:
                counts[:] = 0
                own = members[starts[taxon] : starts[taxon + 1]]
                _tally(species, aligned, own, 1, counts)
            else:
                _tally(species, aligned, left_out, 1, counts)
            left_out = own[:0] if hidden < 0 else own[groups[own] == hidden]
            _tally(species, aligned, left_out, -1, counts)
            held, held_without = taxon, hidden
            for site in range(len(seen) if aligned else 0):
                seen[site] = counts[4 * site] + counts[4 * site + 1] + counts[4 * site + 2] + counts[4 * site + 3]
        start, length = queries.starts[query], queries.starts[query + 1] - queries.starts[query]
        size, total, known = float(len(own) - len(left_out)), 0.0, 0
        for first in range(0, length, _RUN):
            found = expected = 1.0
            for step in range(first, min(first + _RUN, length)):
                value = _character(queries.values, start, step, aligned)
                if value >= 0:
                    found *= counts[np.uint64(value)] * rarities[np.uint64(value)] + SIGNATURE_SMOOTHING
                    expected *= (seen[np.uint64(step)] if aligned else size) + SIGNATURE_SMOOTHING
                    known += 1
            total += math.log(found / expected)
        fits[pair] = total / max(1, known)
