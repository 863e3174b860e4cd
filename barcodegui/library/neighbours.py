"""The part of a library that lies around a sequence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from barcodegui.core.arrays import Codes, Ints, group_members
from barcodegui.core.distance import DEFAULT_METRIC, Metric
from barcodegui.core.job import Job
from barcodegui.core.search import Hits
from barcodegui.library.matches import beyond_list
from barcodegui.library.specimens import Locus, Reference
from barcodegui.library.training import Training

ROWS_PER_HAPLOTYPE = 20


def locus_training(reference: Reference, locus: Locus) -> Training:
    """All rows of a locus, in its order, with label -1 for those that do not compete."""

    def make() -> Training:
        codes, labels = locus.alignment.codes, reference.labels[locus.owners]
        return Training(
            codes, labels, locus.owners, reference.species, reference.ids, locus.diploid, locus.aligned, locus=locus
        )

    return reference.derived(("training", locus), make)


def metric_of(settings: object) -> Metric:
    return settings.metric if isinstance(settings, Metric) else DEFAULT_METRIC


def neighbourhoods(
    training: Training,
    queries: Codes,
    size: int,
    job: Job,
    skip: Ints | None = None,
    metric: Metric = DEFAULT_METRIC,
    unnamed: bool = False,
) -> list[Ints]:
    """For each query, the rows of its `size` nearest haplotypes and the nearest row of each near species.

    A common haplotype is thinned, keeping its species' proportions. `skip` is as in `Index.search`;
    `unnamed` takes in rows that are not named to species too.
    """
    haplotype = training.index.haplotype
    groups = haplotype if unnamed else np.where(training.labels >= 0, haplotype, -1)
    near = training.index.search(queries, groups, size, metric, job.part(0, 0.6), skip).group
    rivals = training.nearest_species(queries, metric, job.part(0.6, 0.9), skip).row
    members, starts = training.derived(("members", unnamed), lambda: group_members(groups, int(haplotype.max()) + 1))
    found = []
    for query in range(len(queries)):
        job.check()
        parts = [rivals[query][rivals[query] >= 0]]
        for group in near[query][near[query] >= 0].tolist():
            rows = members[starts[group] : starts[group + 1]]
            rows = rows if skip is None else rows[training.owners[rows] != skip[query]]
            parts.append(rows if len(rows) <= ROWS_PER_HAPLOTYPE else _thin(rows, training.labels[rows]))
        found.append(np.unique(np.concatenate(parts)))
    return found


def aligned_around(training: Training, rows: Ints, query: Codes) -> tuple[Training, Codes]:
    """These rows and one query on common columns."""
    local = training.take(rows)
    if training.aligned:
        return local, query
    from barcodegui.align.neighbourhood import align_neighbourhood

    codes = align_neighbourhood(query, local.codes)
    return replace(local, codes=codes[1:], aligned=True), codes[0]


def widened(
    training: Training,
    hits: Hits,
    queries: Codes,
    groups: Ints,
    radius: Sequence[float],
    metric: Metric,
    job: Job,
    skip: Ints | None,
) -> list[Hits]:
    """Each query's hits, made longer where needed to hold every group within its radius."""
    found = [Hits(distance, facts) for distance, facts in zip(hits.distance, hits.facts, strict=True)]
    longer = beyond_list(training, hits, queries, groups, np.asarray(radius), metric, job, skip)
    for query in np.unique(longer.query).tolist():
        own = slice(*longer.starts[query : query + 2])
        found[query] = Hits(longer.distance[own], longer.facts[own])
    return found


def _thin(rows: Ints, labels: Ints) -> Ints:
    each = [rows[labels == label] for label in np.unique(labels)]
    return np.concatenate([own[: -(-len(own) * ROWS_PER_HAPLOTYPE // len(rows))] for own in each])
