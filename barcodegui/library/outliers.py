"""Lone references that are far from the rest of their species and genus, as contaminants and gross mislabels are."""

import math
from dataclasses import dataclass

import numpy as np

from barcodegui.align.reads import spaced
from barcodegui.core.arrays import Floats, Ints, group_members, ranges
from barcodegui.core.distance import SATURATED, Metric
from barcodegui.core.job import Job
from barcodegui.library.specimens import Reference
from barcodegui.library.training import Training
from barcodegui.taxonomy.ranks import Rank

# How far is far: at least this distance, and this many times as far as nine in ten species are from the next one.
LEAST_STRAY_DISTANCE, STRAY_FACTOR = 0.1, 1.25
SOLE_STRAY_FACTOR = 2.5  # for a species' only specimen, which has just its congeners to contradict it
STRAY_LEAD = 2.0  # and this many times as far from them as two of them are from each other
_GAUGED_SPECIES, _MOST_RELATIVES, _FIRST_RELATIVES = 150, 40, 3
_PAIRS = 1000  # for one thread at a time


@dataclass(frozen=True)
class Outlier:
    row: int
    distance: float  # to the nearest other specimen of its genus; infinite if none can be aligned with it
    conspecifics: int  # other specimens of its species

    @property
    def how_far(self) -> str:
        """To go before "the rest of the genus"."""
        return f"{self.distance:.0%} from" if self.distance <= 1 else "quite unlike"


def find_outliers(reference: Reference, training: Training, rows: Ints, metric: Metric, job: Job) -> list[Outlier]:
    """Those of these named rows that are far from all the others of their genus, which do agree with each other."""
    genera = genus_numbers(reference)
    members, starts = training.derived(
        "rows by genus", lambda: group_members(np.append(genera, -1)[training.labels], int(genera.max()) + 1)
    )
    rows = rows[np.diff(starts)[genera[training.labels[rows]]] > 2]
    gap = _usual_gap(training, metric, job) if len(rows) else 0.0
    factors = np.where(training.sizes[training.labels[rows]] > 1, STRAY_FACTOR, SOLE_STRAY_FACTOR)
    limits = np.maximum(LEAST_STRAY_DISTANCE, factors * gap)
    # A few rows of its species, or else of its genus, nearly always clear a row.
    by_species = training.derived("members of species", lambda: group_members(training.labels, len(genera)))
    for (held, bounds), group_of in ((by_species, np.arange(len(genera))), ((members, starts), genera)):
        groups = group_of[training.labels[rows]]
        indices, asker = ranges(bounds[groups], np.minimum(np.diff(bounds)[groups], _FIRST_RELATIVES))
        is_other = training.owners[held[indices]] != training.owners[rows[asker]]
        asker, others = asker[is_other], held[indices[is_other]]
        distances = _distances(training, rows[asker], others, metric, job)
        cleared = asker[(distances <= limits[asker]) & (distances < SATURATED)]
        rows, limits = np.delete(rows, cleared), np.delete(limits, cleared)

    def examine(suspect: tuple[int, float]) -> Outlier | None:
        (row, limit), label = suspect, training.labels[suspect[0]]
        relatives = members[starts[genera[label]] : starts[genera[label] + 1]]
        relatives = relatives[training.owners[relatives] != training.owners[row]]
        own = relatives[training.labels[relatives] == label]
        if len(own) and not _nearest(training, row, own[spaced(len(own), _MOST_RELATIVES)], metric) > limit:
            return None
        distance = _nearest(training, row, relatives, metric)
        if distance > limit and STRAY_LEAD * _closest_pair(training, relatives, metric) < distance:
            return Outlier(row, distance, len(np.unique(training.owners[own])))
        return None

    return list(filter(None, job.silent().map(examine, list(zip(rows.tolist(), limits.tolist(), strict=True)))))


def genus_numbers(reference: Reference) -> Ints:
    """A number for each species, which it shares with its congeners."""

    def number() -> Ints:
        nodes = reference.taxonomy.ancestors(Rank.GENUS)[reference.species_nodes]
        return np.unique(np.where(nodes >= 0, nodes, -1 - np.arange(len(nodes))), return_inverse=True)[1]

    return reference.derived("genus numbers", number)


def _usual_gap(training: Training, metric: Metric, job: Job) -> float:
    def measure() -> float:
        labels, rows = np.unique(training.labels, return_index=True)
        rows = rows[labels >= 0][spaced(int((labels >= 0).sum()), _GAUGED_SPECIES)]
        hits = training.search_species(training.codes[rows], training.labels, metric, job.silent(), None, keep=2)
        gaps = hits.distance[:, 1][np.isfinite(hits.distance[:, 1])]
        return float(np.quantile(gaps, 0.9, method="lower")) if len(gaps) else 0.0

    return training.derived(("usual gap", metric.metric), measure)


def _distances(training: Training, firsts: Ints, seconds: Ints, metric: Metric, job: Job) -> Floats:
    def measure(start: int, stop: int) -> Floats:
        return training.index.pair_distances(firsts[start:stop], seconds[start:stop], metric)

    return np.concatenate([np.empty(0), *job.silent().map_ranges(measure, len(firsts), _PAIRS)])


def _nearest(training: Training, row: int, others: Ints, metric: Metric) -> float:
    """Aligned rows that do not overlap show nothing, and give NaN. Unaligned ones with nothing in common are far."""
    distances = training.index.pair_distances(np.full(len(others), row), others, metric)
    if np.isnan(distances).all():
        return math.nan if training.aligned else math.inf
    least = float(np.nanmin(distances))
    return least if least < SATURATED else math.inf


def _closest_pair(training: Training, rows: Ints, metric: Metric) -> float:
    some = rows[np.argsort(training.labels[rows], kind="stable")][:_MOST_RELATIVES]
    others = (some[training.owners[some] != training.owners[row]] for row in some[:3].tolist())
    found = [_nearest(training, row, rest, metric) for row, rest in zip(some.tolist(), others, strict=False)]
    return min((distance for distance in found if not math.isnan(distance)), default=math.inf)
