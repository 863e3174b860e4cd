"""Distances within the species of a library."""

import math
from itertools import pairwise

import numpy as np

from barcodegui.core.arrays import Floats, Ints, group_members
from barcodegui.core.distance import Metric, diameters, distance_matrix
from barcodegui.core.job import Job
from barcodegui.library.neighbours import aligned_around
from barcodegui.library.training import Training

FALLBACK_THRESHOLD = 0.01  # BOLD's, for a library with no two specimens of a species
THRESHOLD_QUANTILE = 0.95  # as Meier et al. 2006 chose
MOST_ROWS = 400  # of a species; a larger one is sampled and its pairs weighted up
MOST_SPECIES = 20_000
_BATCH = 200  # species


def species_rows(training: Training) -> list[Ints]:
    """The rows of each species, by label."""

    def group() -> list[Ints]:
        members, starts = group_members(training.labels, len(training.species))
        return [members[start:stop] for start, stop in pairwise(starts.tolist())]

    return training.derived("rows by species", group)


def pair_distances(training: Training, rows: Ints, metric: Metric, job: Job) -> Floats:
    """The distance of each pair of these rows that overlap, but not of the two haplotypes of one specimen.

    Unaligned rows are first aligned to the first of them.
    """
    codes = aligned_around(training, rows, training.codes[rows[0]])[0].codes
    matrix = distance_matrix(codes, metric, job.inner(), training.diploid)
    owners = training.owners[rows]
    return matrix[(owners[:, np.newaxis] < owners) & ~np.isnan(matrix)]


def intraspecific_threshold(training: Training, metric: Metric, job: Job) -> float:
    """The distance below which 95% of the pairs within species lie."""

    def learn() -> float:
        groups = [rows for rows in species_rows(training) if len(rows) > 1]
        groups = groups[:: math.ceil(len(groups) / MOST_SPECIES) or 1]
        found = job.map(lambda rows: _sampled_pairs(training, rows, metric, job), groups)
        distances = np.concatenate([np.empty(0), *(values for values, _ in found)])
        if not len(distances):
            return FALLBACK_THRESHOLD
        weights = np.concatenate([np.full(len(values), weight) for values, weight in found])
        return float(np.quantile(distances, THRESHOLD_QUANTILE, weights=weights, method="inverted_cdf"))

    return training.derived(("threshold", metric.metric), learn)


def spreads(training: Training, species: Ints, metric: Metric, job: Job) -> list[float]:
    """The greatest distance within each of these species; NaN where no two of its rows overlap."""
    rows_of = species_rows(training)
    groups = [rows_of[label] for label in species.tolist()]
    if training.aligned:
        return list(map(float, diameters(training.codes, groups, metric, job, training.diploid)))
    from barcodegui.align.neighbourhood import align_to_centres

    def measure(start: int, stop: int) -> Floats:
        chosen = [_sampled(training, rows) for rows in groups[start:stop]]
        ends = np.cumsum(sizes := [len(rows) for rows in chosen])
        codes = align_to_centres(training.codes[np.concatenate(chosen)], np.repeat(ends - sizes, sizes))
        return diameters(codes, np.split(np.arange(len(codes)), ends[:-1]), metric, job.inner(), training.diploid)

    return [float(spread) for batch in job.map_ranges(measure, len(groups), _BATCH) for spread in batch]


def _sampled(training: Training, rows: Ints) -> Ints:
    most = MOST_ROWS if training.aligned else MOST_ROWS // 10
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


def _sampled_pairs(training: Training, rows: Ints, metric: Metric, job: Job) -> tuple[Floats, float]:
    """The distances among an even sample of the rows, and how many pairs each stands for."""
    chosen = _sampled(training, rows)
    weight = len(rows) * (len(rows) - 1) / (len(chosen) * (len(chosen) - 1))
    return pair_distances(training, chosen, metric, job), weight
