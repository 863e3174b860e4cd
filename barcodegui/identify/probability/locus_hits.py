"""What the library shows around each sequence, in the form that verdicts and checks read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from barcodegui.core.arrays import Bools, Codes, Ints, ranges
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify.constants import FAR_FROM_ALL
from barcodegui.identify.probability.calibration import Search
from barcodegui.identify.probability.cases import Cases
from barcodegui.identify.probability.species import LocusHits, Match, matches_from
from barcodegui.identify.probability.unnamed import nearer_unnamed
from barcodegui.library.outliers import LEAST_STRAY_DISTANCE, Outlier, find_outliers, genus_numbers
from barcodegui.library.specimens import Reference
from barcodegui.library.within import species_rows

_HARDLY_KNOWN = -3.0  # in log odds


@dataclass(frozen=True, eq=False)
class SearchHits:
    """For all the queries of one search."""

    search: Search
    unnamed: Mapping[int, Match]  # by query, as in `LocusHits`
    far: Bools
    outliers: Mapping[int, Outlier]  # by row

    @classmethod
    def find(cls, reference: Reference, search: Search, metric: Metric, job: Job) -> "SearchHits":
        matches, unnamed = search.scores.matches, nearer_unnamed(search, metric, job)
        far = matches.nth(matches.distance, 0, 0) > max(FAR_FROM_ALL, search.calibration.isolation)
        far[list(unnamed)] = False
        return cls(search, unnamed, far, _matched_outliers(reference, search, metric, job))

    @property
    def on_outlier(self) -> Bools:
        """By query, whether its nearest reference is one."""
        matches = self.search.scores.matches
        return np.isin(matches.nth(matches.row.astype(float), 0, -1), list(self.outliers))

    def of(self, queries: Ints) -> Iterator[LocusHits]:
        """These queries must have a match."""
        search, scores = self.search, self.search.scores
        entries, _ = scores.matches.entries_of(queries)
        matches = scores.matches.only(entries)
        pairs = zip(matches.group.tolist(), matches_from(matches, search.training, scores.which[entries]), strict=True)
        facts = [column[queries].tolist() for column in (scores.matches.lengths, scores.known, search.short, self.far)]
        for query, length, known, short, far in zip(queries.tolist(), *facts, strict=True):
            by_species = dict(islice(pairs, length))
            first = next(iter(by_species.values()))
            yield LocusHits(
                training=search.training,
                matches=by_species,
                first=first,
                known=known,
                variation=search.calibration.variation,
                unnamed=self.unnamed.get(query),
                short=short,
                far=far,
                outlier=self.outliers.get(first.row),
            )


class CaseHits:
    """For all the cases of a run, at each locus. Only sequences that can be compared with a named record count."""

    def __init__(self, reference: Reference, cases: Cases, metric: Metric, job: Job) -> None:
        by_size = sorted(cases.matched, key=lambda held: -len(held.search.training))
        self._loci = [(SearchHits.find(reference, held.search, metric, job), held) for held in by_size]
        self._cases, self._metric = len(cases), metric
        self.sequences = self.count(lambda hits: np.ones(len(hits.far), np.bool_))  # of each case

    def count(self, test: Callable[[SearchHits], Bools]) -> Ints:
        """By case, its sequences that pass a test, which answers for each query of a search."""
        owners = [held.owners[test(hits)[held.queries]] for hits, held in self._loci]
        return np.bincount(np.concatenate([np.empty(0, np.int64), *owners]), minlength=self._cases)

    def behind_unnamed(self) -> Iterator[tuple[int, LocusHits]]:
        """The case and hits of each sequence that is nearer to a record without a species."""
        for hits, held in self._loci:
            wanted = np.isin(held.queries, list(hits.unnamed))
            yield from zip(held.owners[wanted].tolist(), hits.of(held.queries[wanted]), strict=True)

    def of(self, cases: Ints, likeliest: Sequence[int], job: Job) -> Iterator[list[LocusHits]]:
        """For each of these cases, at the best-stocked locus first. Each list of matches has its likeliest species."""
        streams = []
        for hits, held in self._loci:
            starts = np.searchsorted(held.owners, cases)
            counts = np.searchsorted(held.owners, cases, "right") - starts
            queries = held.queries[ranges(starts, counts)[0]]
            streams.append((hits.search.queries, zip(queries.tolist(), hits.of(queries), strict=True), counts.tolist()))
        for index, (sequences, species) in enumerate(zip(self.sequences[cases].tolist(), likeliest, strict=True)):
            yield [
                _with_species(seen, codes[query], species, self._metric, job) if sequences > 1 else seen
                for codes, stream, lengths in streams
                for query, seen in islice(stream, lengths[index])
            ]


def _with_species(hits: LocusHits, query: Codes, species: int, metric: Metric, job: Job) -> LocusHits:
    """Add the match to a species that only the sample's other loci found, so that a conflict can be measured."""
    training = hits.training
    if species in hits.matches or not training.row_counts[species]:
        return hits
    rows = species_rows(training)[species]
    found = training.take(rows).index.search(query[np.newaxis], np.zeros(len(rows), np.int64), 1, metric, job.inner())
    if found.row[0, 0] < 0:
        return hits
    row = int(rows[found.row[0, 0]])
    match = Match(
        distance=float(found.distance[0, 0]),
        row=row,
        specimen=int(training.owners[row]),
        overlap=int(found.overlap[0, 0]),
        chance=0.0,
    )
    return replace(hits, matches={**hits.matches, species: match})


def _matched_outliers(reference: Reference, search: Search, metric: Metric, job: Job) -> dict[int, Outlier]:
    """By row. Only a reference that is some query's close match, with no congener as close, needs a look."""
    matches, genera = search.scores.matches, genus_numbers(reference)
    first = matches.starts[matches.query]
    is_first, near = first == np.arange(len(first)), LEAST_STRAY_DISTANCE - matches.distance[first]
    backed = (genera[matches.group] == genera[matches.group[first]]) & (
        np.where(is_first, matches.second, matches.distance) <= near
    )
    alone = (np.bincount(matches.query, backed, matches.queries) == 0) & (search.scores.known > _HARDLY_KNOWN)
    rows = np.unique(matches.row[is_first & alone[matches.query]])
    return {found.row: found for found in find_outliers(reference, search.training, rows, metric, job)}
