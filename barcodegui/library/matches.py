"""Lists of nearest groups that are as long as each query needs, since any number of species can share a barcode."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from barcodegui.core.arrays import Bools, Codes, Floats, Ints, group_members, ranges
from barcodegui.core.distance import SATURATED, Metric
from barcodegui.core.job import Job
from barcodegui.core.search import COUNT, GROUP, MILLIONTHS, OVERLAP, ROW, SECOND, Hits
from barcodegui.library.training import Training

_FIRST_HAPLOTYPES, _GROWTH = 48, 6


@dataclass(frozen=True, eq=False)
class Matches(Hits):
    """`Hits` with one entry for each query and group, by query and then nearest first, and with no empty slots."""

    query: Ints
    queries: int

    @classmethod
    def of(cls, hits: Hits) -> "Matches":
        (queries, keep), facts = hits.distance.shape, hits.facts.reshape(-1, hits.facts.shape[2])
        slots = cls(hits.distance.ravel(), facts, np.repeat(np.arange(queries), keep), queries)
        return slots.only(slots.group >= 0)

    @classmethod
    def merged(cls, parts: Sequence["Matches"]) -> "Matches":
        """The lists of the same queries, where each query has a list in one part at most."""
        distance, facts, query = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("distance", "facts", "query")
        )
        return cls(distance, facts, query, parts[0].queries).only(np.argsort(query, kind="stable"))

    @cached_property
    def starts(self) -> Ints:
        """Query q has the entries from `starts[q]` up to `starts[q + 1]`."""
        return np.searchsorted(self.query, np.arange(self.queries + 1))

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @property
    def second(self) -> Floats:
        """The distance to the group's second nearest row, or more if that lay beyond the search."""
        return self.facts[:, SECOND] / MILLIONTHS

    def only(self, entries: Ints | Bools) -> "Matches":
        indices = np.flatnonzero(entries) if entries.dtype == np.bool_ else entries
        return Matches(self.distance[indices], self.facts.take(indices, axis=0), self.query[indices], self.queries)

    def entries_of(self, queries: Ints) -> tuple[Ints, Ints]:
        """The entries of these queries, and the index in `queries` of each."""
        return ranges(self.starts[queries], self.lengths[queries])

    def nth(self, values: Floats, position: int, otherwise: float) -> Floats:
        """For each query, the value of the entry at this position of its list."""
        return np.append(values, otherwise)[np.where(self.lengths > position, self.starts[:-1] + position, -1)]


def with_ties(
    training: Training,
    hits: Hits,
    queries: Codes,
    labels: Ints,
    radius: Floats,
    metric: Metric,
    job: Job,
    skip: Ints | None = None,
    most_rows: int | None = None,
) -> Matches:
    """The hits, and every further species within each query's radius."""
    listed = Matches.of(hits)
    longer = beyond_list(training, hits, queries, labels, radius, metric, job, skip, most_rows)
    return Matches.merged([listed.only(longer.lengths[listed.query] == 0), longer]) if len(longer.query) else listed


def beyond_list(
    training: Training,
    hits: Hits,
    queries: Codes,
    groups: Ints,
    radius: Floats,
    metric: Metric,
    job: Job,
    skip: Ints | None,
    most_rows: int | None = None,
) -> Matches:
    """Every group within the radius, for those queries whose list of hits ends inside it.

    The search is for haplotypes, which stay few however many groups share them. `most_rows` limits the rows
    that are read of each haplotype.
    """
    parts = [Matches.of(Hits.empty(len(queries), 0))]
    cut = np.flatnonzero(np.isfinite(hits.distance[:, -1]) & (hits.distance[:, -1] <= radius))
    if not len(cut):
        return parts[0]
    haplotype = np.where(groups >= 0, training.index.haplotype, -1)
    members, starts = group_members(haplotype, int(haplotype.max()) + 1)
    sizes, keep = np.minimum(np.diff(starts), most_rows or len(groups)), _FIRST_HAPLOTYPES
    while len(cut):
        found = training.index.search(queries[cut], haplotype, keep, metric, job, None if skip is None else skip[cut])
        whole = found.distance[:, -1] > radius[cut]
        # Whatever is nearer than the first hit is a short reference that the search set aside.
        inside = (found.distance <= radius[cut, np.newaxis]) & (found.distance >= hits.distance[cut, :1])
        asker, slot = np.nonzero(inside & whole[:, np.newaxis])
        indices, entry = ranges(starts[found.group[asker, slot]], sizes[found.group[asker, slot]])
        rows, asker, slot = members[indices], asker[entry], slot[entry]
        facts = found.facts[asker, slot]
        facts[:, GROUP], facts[:, ROW] = groups[rows], rows
        by_row = Matches(found.distance[asker, slot], facts, cut[asker], len(queries))
        parts.append(_by_group(by_row if skip is None else by_row.only(training.owners[rows] != skip[by_row.query])))
        cut, keep = cut[~whole], keep * _GROWTH
    return Matches.merged(parts)


def _by_group(by_row: Matches) -> Matches:
    """One entry for each query and group, from one for each query and row."""
    pairs = by_row.query * (int(by_row.group.max(initial=0)) + 1) + by_row.group
    _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
    nearest = by_row.only(first)
    nearest.facts[:, COUNT] = np.bincount(pair, by_row.distance == nearest.distance[pair], len(first))
    nearest.facts[:, SECOND] = np.where(nearest.count > 1, nearest.distance, SATURATED) * MILLIONTHS
    return nearest.only(np.lexsort((nearest.group, -nearest.facts[:, OVERLAP], nearest.distance, nearest.query)))
