"""What a method learns from: the library's rows at one locus."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock

import numpy as np

from barcodegui.core.alphabet import GAP, N
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.core.kernels import kernel
from barcodegui.core.memo import Memo
from barcodegui.core.search import AlignedIndex, Hits, Index
from barcodegui.library.specimens import Locus

NEAREST_SPECIES = 8
SHORT_SHARE = 0.5  # of the library's usual length and of the query's, below which a reference is short
SHORT_REACH = 0.02  # the greatest distance at which a short reference can be the nearest


@dataclass(frozen=True, eq=False)
class Training(Memo):
    """A method that needs columns gets only aligned rows named to species. A species may have no row."""

    codes: Codes
    labels: Ints  # each row's place in `species`, or -1
    owners: Ints  # each row's specimen; leave-one-out removes all of a specimen's rows
    species: tuple[str, ...]
    ids: tuple[str, ...]  # by specimen: a row's id is `ids[owners[row]]`
    diploid: bool = False
    aligned: bool = True
    query_ids: tuple[str, ...] = ()  # one per query, for a method that `uses_ids`
    locus: Locus | None = None  # where these are all of its rows, so that its index is shared
    _last_search: dict[object, tuple[Codes, Hits]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def index(self) -> Index:
        return locus_index(self.locus) if self.locus else _index(self.codes, self.owners, self.diploid, self.aligned)

    @cached_property
    def sizes(self) -> Ints:
        """Specimens per species, at this locus."""
        labels = self.labels[np.unique(self.owners, return_index=True)[1]]
        return np.bincount(labels[labels >= 0], minlength=len(self.species))

    def take(self, rows: Ints) -> "Training":
        return replace(self, codes=self.codes[rows], labels=self.labels[rows], owners=self.owners[rows], locus=None)

    def without(self, specimen: int) -> "Training":
        return self.take(np.flatnonzero(self.owners != specimen))

    def nearest_species(self, queries: Codes, metric: Metric, job: Job, skip: Ints | None = None) -> Hits:
        """The last answer is kept, since a method and then the verdicts ask the same question."""
        question = metric.metric, None if skip is None else skip.tobytes()
        asked, hits = self._last_search.get(question, (None, None))
        if asked is None or hits is None or not (asked is queries or np.array_equal(asked, queries)):
            hits = self.search_species(queries, self.labels, metric, job, skip)
            self._last_search.clear()
            self._last_search[question] = queries, hits
        return hits

    def search_species(
        self, queries: Codes, labels: Ints, metric: Metric, job: Job, skip: Ints | None, keep: int = NEAREST_SPECIES
    ) -> Hits:
        """The nearest species of each query, among the rows that have one of these labels.

        A short reference may cover only a conserved stretch, and so seem near to everything. It comes first only if
        it is close, and closer than any whole reference by more than one of its own sites.
        """
        hits = self.index.search(queries, labels, keep, metric, job, skip)
        short = SHORT_SHARE * self.usual_length
        asked = np.flatnonzero((hits.row[:, 0] >= 0) & (hits.overlap[:, 0] < short))
        lengths = read_lengths(self.codes[hits.row[asked, 0]])
        asked = asked[(lengths < short) & (lengths < SHORT_SHARE * read_lengths(queries[asked]))]
        if len(asked):
            whole = np.where(self.derived("lengths", lambda: read_lengths(self.codes)) < short, -1, labels)
            skipped = None if skip is None else skip[asked]
            again = self.index.search(queries[asked], whole, keep, metric, job.silent(), skipped)
            distance, site = hits.distance[asked, 0], 1 / hits.overlap[asked, 0]
            taken = (again.row[:, 0] >= 0) & ((distance > SHORT_REACH) | (again.distance[:, 0] <= distance + site))
            hits.distance[asked[taken]], hits.facts[asked[taken]] = again.distance[taken], again.facts[taken]
        return hits

    @cached_property
    def usual_length(self) -> float:
        """The median number of bases in a row."""
        return float(np.median(read_lengths(self.codes[:: len(self) // 2000 + 1]))) if len(self) else 0.0

    @cached_property
    def row_counts(self) -> Ints:
        """Rows per species."""
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.species))


def read_lengths(codes: Codes) -> Ints:
    """The bases in each row, without gaps and Ns."""
    lengths = np.empty(len(codes), np.int64)
    _count_bases(np.require(codes, requirements=["C", "W"]), lengths)
    return lengths


@kernel
def _count_bases(codes: Codes, lengths: Ints) -> None:
    for row in range(len(codes)):
        count = 0
        for site in range(codes.shape[1]):
            count += (codes[row, site] > GAP) & (codes[row, site] < N)
        lengths[row] = count


def locus_index(locus: Locus) -> Index:
    """The search index of a locus, built once even if two threads ask at the same time."""
    with locus.derived("lock of the index", Lock):
        return locus.derived("index", lambda: _index(locus.alignment.codes, locus.owners, locus.diploid, locus.aligned))


def _index(codes: Codes, owners: Ints, diploid: bool, aligned: bool) -> Index:
    if aligned:
        return AlignedIndex(codes, owners, diploid)
    from barcodegui.align.pairwise import UnalignedIndex

    return UnalignedIndex(codes, owners, diploid)
