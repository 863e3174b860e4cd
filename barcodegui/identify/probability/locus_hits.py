"""What the library shows around each sequence, in the form that verdicts and checks read."""

from itertools import islice

import numpy as np

from barcodegui.core.arrays import Codes
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify.constants import FAR_FROM_ALL
from barcodegui.identify.probability.calibration import Search
from barcodegui.identify.probability.species import LocusHits, Match, matches_from
from barcodegui.identify.probability.unnamed import nearer_unnamed
from barcodegui.library.outliers import LEAST_STRAY_DISTANCE, Outlier, find_outliers, genus_numbers
from barcodegui.library.specimens import Reference
from barcodegui.library.within import species_rows

_HARDLY_KNOWN = -3.0  # in log odds


def locus_hits(reference: Reference, search: Search, metric: Metric, job: Job) -> list[LocusHits | None]:
    """For each query, what it matches; nothing if it can be compared with no named record."""
    matches, scores = search.scores.matches, search.scores
    entries = zip(matches.group.tolist(), matches_from(matches, search.training, scores.which), strict=True)
    unnamed = nearer_unnamed(search, metric, job)
    far = matches.nth(matches.distance, 0, 0) > max(FAR_FROM_ALL, search.calibration.isolation)
    far[list(unnamed)] = False
    outliers = _matched_outliers(reference, search, metric, job)
    facts = zip(matches.lengths.tolist(), scores.known.tolist(), search.short.tolist(), far.tolist(), strict=True)
    found: list[LocusHits | None] = [None] * matches.queries
    for query, (length, known, short, is_far) in enumerate(facts):
        if length:
            by_species = dict(islice(entries, length))
            first = next(iter(by_species.values()))
            found[query] = LocusHits(
                training=search.training,
                matches=by_species,
                first=first,
                known=known,
                variation=search.calibration.variation,
                unnamed=unnamed.get(query),
                short=short,
                far=is_far,
                outlier=outliers.get(first.row),
            )
    return found


def with_species(hits: LocusHits, query: Codes, species: int, metric: Metric, job: Job) -> LocusHits:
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
    return hits._replace(matches={**hits.matches, species: match})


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
