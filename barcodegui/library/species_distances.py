"""Each species' distances, within it and to its neighbours: what the audit and the library's statistics rest on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barcodegui.align.neighbourhood import align_neighbourhood
from barcodegui.core.arrays import Codes, Floats, Ints, Words
from barcodegui.core.distance import DEFAULT_METRIC, Metric, corrected_distance, enough_overlap
from barcodegui.core.errors import InputError, LimitError
from barcodegui.core.job import Job
from barcodegui.core.kernels import kernel
from barcodegui.core.planes import compare_pair, pack, planes_of
from barcodegui.core.search import Hits
from barcodegui.library.neighbours import locus_training
from barcodegui.library.specimens import Locus, Reference
from barcodegui.library.training import Training
from barcodegui.library.within import species_rows

RIVALS = 5
MOST_HAPLOTYPES = 300_000  # every one is compared with every other
MOST_UNALIGNED = 60_000
MOST_IN_SPECIES = 50_000  # near pairs cost the most, as none can be passed over
QUERIES_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Profile:
    """One species at one locus. Most arrays have an entry for each of its haplotypes."""

    label: int
    rows: Ints  # all its rows
    haplotype_of: Ints  # the haplotype of each of `rows`
    first: Ints  # one row of each haplotype
    weights: Ints  # rows with that haplotype
    specimens: int
    nearest: Floats  # another specimen of the species; infinite if there is none
    furthest: Floats  # the same; NaN if there is none
    rivals: Hits  # the nearest other species
    parent: Ints  # in the minimum spanning tree; -1 where no sequence overlaps
    link: Floats  # the distance to `parent`
    diversity: float  # π, per site; NaN for a single sequence

    @property
    def other(self) -> Floats:
        """The distance to the nearest specimen of another species."""
        return self.rivals.distance[:, 0]

    def rows_of(self, haplotypes: Ints | int) -> Ints:
        return self.rows[np.isin(self.haplotype_of, haplotypes)]


Profiles = dict[int, Profile]  # by label; a species that lacks the locus has none


@dataclass(frozen=True, eq=False)
class Survey:
    training: Training
    metric: Metric
    profiles: Profiles


def survey(reference: Reference, job: Job, locus: Locus | None = None, metric: Metric = DEFAULT_METRIC) -> Survey:
    """All species at one locus, by default the first. It is kept with the library."""
    chosen = locus or reference.loci[0]

    def make() -> Survey:
        if not reference.species:
            raise InputError(f"No record of the library is named to {reference.rank}, so there is nothing to compare.")
        training = locus_training(reference, chosen)
        found, most = int(training.index.haplotype.max()) + 1, MOST_HAPLOTYPES if chosen.aligned else MOST_UNALIGNED
        if found > most:
            raise LimitError(
                f"The library has {found:,} different sequences, and at most {most:,} can all be compared with each "
                "other. Check one order or family at a time."
            )
        return Survey(training, metric, profile_species(training, range(len(reference.species)), metric, job))

    return reference.derived(("survey", chosen, metric), make)


def profile_species(training: Training, labels: Sequence[int], metric: Metric, job: Job) -> Profiles:
    """Profiles of these species, against the whole library."""
    rows_of = species_rows(training)
    labels = [label for label in labels if len(rows_of[label])]
    if not labels:
        return {}
    rows = [rows_of[label] for label in labels]
    distinct = [np.unique(training.index.haplotype[own], return_index=True, return_inverse=True)[1:] for own in rows]
    first = np.concatenate([own[indices] for own, (indices, _) in zip(rows, distinct, strict=True)])
    largest, label = max((len(indices), label) for label, (indices, _) in zip(labels, distinct, strict=True))
    if largest > MOST_IN_SPECIES:
        raise LimitError(
            f"{training.species[label]} has {largest:,} different sequences, and at most {MOST_IN_SPECIES:,} under one "
            "name can all be compared with each other. Use a library with fewer of them."
        )
    nearest, rivals = _neighbours(training, first, metric, job.part(0, 0.8, "Finding each record's neighbours"))
    ends = np.cumsum([0, *(len(indices) for indices, _ in distinct)])

    def profile(number: int) -> Profile:
        span, own, indices = np.arange(ends[number], ends[number + 1]), rows[number], distinct[number][1]
        weights, specimens = np.bincount(indices), len(np.unique(training.owners[own]))
        furthest, parent, link, diversity = _within(training, first[span], weights, metric, job)
        # Where the search was crowded out by other species, the nearest conspecific is a neighbour in the tree.
        linked = link.copy()
        np.minimum.at(linked, parent[parent >= 0], link[parent >= 0])
        closest = np.where(np.isfinite(nearest[span]), nearest[span], np.where(weights > 1, 0.0, linked))
        furthest = np.fmax(furthest, np.where(np.isfinite(closest), closest, np.nan))
        if specimens == 1:
            closest[:], furthest[:] = np.inf, np.nan
        return Profile(
            label=labels[number],
            rows=own,
            haplotype_of=indices,
            first=first[span],
            weights=weights,
            specimens=specimens,
            nearest=closest,
            furthest=furthest,
            rivals=rivals.take(span),
            parent=parent,
            link=link,
            diversity=diversity,
        )

    step = job.part(0.8, 1, "Measuring each species")
    batches = step.map_ranges(lambda start, stop: [profile(number) for number in range(start, stop)], len(labels), 50)
    return {made.label: made for batch in batches for made in batch}


def on_columns(training: Training, rows: Ints) -> Codes:
    return common_columns(training.codes[rows], training.aligned)


def common_columns(codes: Codes, aligned: bool) -> Codes:
    """Rows that are not aligned are put on the columns of one of typical length."""
    if aligned or len(codes) < 2:
        return codes
    typical = np.argsort(np.count_nonzero(codes, axis=1), kind="stable")[len(codes) // 2]
    return align_neighbourhood(codes[typical], codes)[1:]


def _neighbours(training: Training, rows: Ints, metric: Metric, job: Job) -> tuple[Floats, Hits]:
    """Each row's nearest conspecific, if that is among the nearest species, and its nearest other species."""
    nearest, rivals = np.empty(len(rows)), Hits.empty(len(rows), RIVALS)
    for start in range(0, len(rows), QUERIES_AT_ONCE):
        span = slice(start, start + QUERIES_AT_ONCE)
        some, step = rows[span], job.part(start / len(rows), min(1, span.stop / len(rows)))
        hits = training.index.search(
            training.codes[some], training.labels, RIVALS + 1, metric, step, training.owners[some]
        )
        own = hits.group == training.labels[some, np.newaxis]
        nearest[span] = np.where(own, hits.distance, np.inf).min(axis=1)
        kept = np.arange(len(some))[:, np.newaxis], np.argsort(own, axis=1, kind="stable")[:, :RIVALS]
        rivals.distance[span], rivals.facts[span] = hits.distance[kept], hits.facts[kept]
    return nearest, rivals


def _within(
    training: Training, rows: Ints, weights: Ints, metric: Metric, job: Job
) -> tuple[Floats, Ints, Floats, float]:
    furthest, parent, link = np.full(len(rows), -1.0), np.full(len(rows), -1, np.int64), np.full(len(rows), np.inf)
    sums = np.array([0.0, float((weights * (weights - 1) // 2).sum())])
    if len(rows) > 1:
        planes = pack(on_columns(training, rows), training.diploid)
        _spanning_tree(
            planes.blocks,
            planes.lengths,
            weights.astype(np.int64),
            metric.model_index,
            metric.min_overlap * planes.copies,
            metric.frequencies(planes, weights),
            np.arange(len(rows)),
            furthest,
            parent,
            link,
            sums,
            job.stop,
        )
        job.check()
    return np.where(furthest < 0, np.nan, furthest), parent, link, sums[0] / sums[1] if sums[1] else math.nan


@kernel
def _spanning_tree(
    blocks: Words,
    lengths: Ints,
    weights: Ints,
    model: int,
    least: int,
    frequencies: Floats,
    waiting: Ints,
    furthest: Floats,
    parent: Ints,
    link: Floats,
    sums: Floats,
    stop: Codes,
) -> None:
    """Prim's algorithm. It meets each pair once and holds no matrix, so the other figures are gathered on the way."""
    best = 0
    for left in range(len(waiting) - 1, 0, -1):
        if stop[0]:
            return
        joined = waiting[best]
        waiting[best] = waiting[left]
        best = 0
        for index in range(left):
            other = waiting[index]
            shared, transversions, transitions, ct = compare_pair(planes_of(blocks, joined), planes_of(blocks, other))
            if enough_overlap(shared, lengths[joined], lengths[other], least):
                distance = corrected_distance(model, shared, transversions, transitions, ct, frequencies)
                furthest[joined], furthest[other] = max(furthest[joined], distance), max(furthest[other], distance)
                sums[0] += weights[joined] * weights[other] * (transversions + transitions) / shared
                sums[1] += weights[joined] * weights[other]
                if distance < link[other]:
                    link[other], parent[other] = distance, joined
            if link[other] < link[waiting[best]]:
                best = index
