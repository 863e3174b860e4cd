"""Distances with pairwise deletion, as `ape::dist.dna` computes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from barcodegui.core.alignment import haplotypes
from barcodegui.core.arrays import Codes, Floats, Ints, Words
from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job
from barcodegui.core.kernels import inline, kernel
from barcodegui.core.parameters import Settings, parameter
from barcodegui.core.planes import BLOCK, FIELD, Planes, compare_block, compare_pair, pack, planes_of

MODELS = ("K2P", "p", "JC69", "TN93")
K2P, P, JC69, TN93 = range(4)
SATURATED = 5.0  # stands for a pair too different to measure: far, not missing
MAX_MATRIX_BYTES = 4e9
MAX_DIAMETER_ROWS = 5000  # a larger group is thinned evenly


@dataclass(frozen=True)
class Metric(Settings):
    """How two sequences are compared. Methods that use distances inherit these parameters."""

    distance: str = parameter(
        "K2P", "Distance", "The substitution model that turns differences into a distance.", choices=MODELS
    )
    min_overlap: int = parameter(
        100,
        "Least overlap",
        "A pair that shares fewer sites than this, or than half of the shorter sequence if that is less, "
        "has no distance.",
        low=1,
        high=10_000,
        unit="sites",
    )

    @property
    def metric(self) -> "Metric":
        """These settings alone, without those of a subclass."""
        return Metric(self.distance, self.min_overlap)

    @property
    def model_index(self) -> int:
        return MODELS.index(self.distance)

    def frequencies(self, planes: Planes, weights: Ints | None = None) -> Floats:
        """The base frequencies, which only TN93 needs."""
        return planes.base_frequencies(weights) if self.model_index == TN93 else np.full(4, 0.25)


DEFAULT_METRIC = Metric()


@inline
def enough_overlap(shared: int, length: int, other_length: int, least: int) -> bool:
    return shared > 0 and (shared >= least or 2 * shared >= min(length, other_length))


@kernel
def corrected_distance(
    model: int, shared: int, transversions: int, transitions: int, ct_transitions: int, frequencies: Floats
) -> float:
    """Rounded to 12 decimals, so that equal proportions are exact ties."""
    if transversions + transitions == 0:
        return 0.0
    p, q = transitions / shared, transversions / shared
    if model == P:
        distance = p + q
    elif model == JC69:
        distance = -0.75 * math.log(max(0.0, 3 * shared - 4 * (transitions + transversions)) / (3 * shared))
    elif model == K2P:
        first = max(0, shared - 2 * transitions - transversions) / shared
        distance = -0.25 * math.log(first * first * max(0.0, 1 - 2 * q))
    else:
        a, c = max(frequencies[0], 1e-9), max(frequencies[1], 1e-9)
        g, t = max(frequencies[2], 1e-9), max(frequencies[3], 1e-9)
        r, y, ct = a + g, c + t, ct_transitions / shared
        k1, k2 = 2 * a * g / r, 2 * c * t / y
        distance = (
            -k1 * math.log(max(0.0, 1 - (p - ct) / k1 - q / (2 * r)))
            - k2 * math.log(max(0.0, 1 - ct / k2 - q / (2 * y)))
            - (2 * r * y - k1 * y - k2 * r) * math.log(max(0.0, 1 - q / (2 * r * y)))
        )
    return math.floor(distance * 1e12 + 0.5) / 1e12 if distance < SATURATED else SATURATED


def distance_matrix(
    codes: Codes, metric: Metric = DEFAULT_METRIC, job: Job | None = None, diploid: bool = False
) -> Floats:
    """All distances among aligned rows; NaN where a pair shares too few sites."""
    _check_size(len(codes), len(codes))
    job = job or Job()
    distinct, indices = haplotypes(codes)
    if len(distinct) > 0.75 * len(codes):  # too few repeats to pay for a second matrix
        distinct = indices = np.arange(len(codes))
    planes = pack(codes, diploid, distinct)
    frequencies = metric.frequencies(planes, np.bincount(indices))
    matrix = _fill(planes, planes, metric, frequencies, job)
    if len(distinct) == len(codes):
        return matrix
    whole = np.empty((len(codes), len(codes)))
    job.part(1, 1).map_ranges(lambda a, b: _expand_to_rows(matrix, indices, a, b, whole), len(codes), 256)
    return whole


def distances_between(
    queries: Codes,
    codes: Codes,
    metric: Metric = DEFAULT_METRIC,
    job: Job | None = None,
    diploid: bool = False,
) -> Floats:
    """One row of distances per query; NaN where a pair shares too few sites."""
    _check_size(len(queries), len(codes))
    planes = pack(codes, diploid)
    return _fill(pack(queries, diploid), planes, metric, metric.frequencies(planes), job or Job())


def measure_lower_triangle(codes: Codes, metric: Metric, job: Job, diploid: bool, values: Floats) -> None:
    """Fill `values` with each row's distances to the rows before it, one row after another."""
    planes = pack(codes, diploid)
    frequencies = metric.frequencies(planes)

    def fill(start: int) -> None:
        stop = min(start + BLOCK, len(codes))
        block = np.empty((stop - start, stop))
        ours = replace(planes, blocks=planes.blocks[start // BLOCK :], lengths=planes.lengths[start:stop])
        _fill_range(ours, replace(planes, lengths=planes.lengths[:stop]), metric, frequencies, 0, stop - start, block)
        for row in range(start, stop):
            values[row * (row - 1) // 2 :][:row] = block[row - start, :row]

    # The longest rows come first, so that their scratch blocks are gone by the time that `values` is full.
    job.map(fill, range(0, len(codes), BLOCK)[::-1])


def listed_distances(planes: Planes, firsts: Ints, seconds: Ints, metric: Metric, frequencies: Floats) -> Floats:
    """The distance of each of these pairs of sequences; NaN where it shares too few sites."""
    pairs, distances = np.array([firsts, seconds], np.int64), np.empty(len(firsts))
    least = metric.min_overlap * planes.copies
    _measure_listed(planes.blocks, planes.lengths, metric.model_index, least, frequencies, pairs, distances)
    return distances


def diameters(codes: Codes, groups: Sequence[Ints], metric: Metric, job: Job, diploid: bool = False) -> Floats:
    """The greatest distance within each group of rows; NaN where no pair has one."""
    groups = [rows[:: -(-len(rows) // MAX_DIAMETER_ROWS) or 1] for rows in groups]
    starts = np.cumsum([0, *map(len, groups)])
    planes = pack(codes, diploid, np.concatenate([np.empty(0, np.int64), *groups]))
    frequencies, least = metric.frequencies(planes), metric.min_overlap * planes.copies
    ends, furthest = np.repeat(starts[1:], np.diff(starts)), np.full(len(planes), np.nan)

    def measure(start: int, stop: int) -> None:
        _furthest(planes.blocks, planes.lengths, metric.model_index, least, frequencies, ends, start, stop, furthest)

    job.map_ranges(measure, len(planes), 512)
    greatest = np.full(len(groups), np.nan)
    np.fmax.at(greatest, np.repeat(np.arange(len(groups)), np.diff(starts)), furthest)
    return greatest


def _check_size(rows: int, columns: int) -> None:
    if 8 * rows * columns > MAX_MATRIX_BYTES:
        raise LimitError(
            f"A matrix of {rows:,} by {columns:,} distances would take {8e-9 * rows * columns:.1f} GB, and the "
            f"limit is {MAX_MATRIX_BYTES / 1e9:.0f} GB. Work on one family or genus at a time."
        )


def _fill(ours: Planes, theirs: Planes, metric: Metric, frequencies: Floats, job: Job) -> Floats:
    matrix = np.empty((len(ours), len(theirs)))
    job.map_ranges(lambda a, b: _fill_range(ours, theirs, metric, frequencies, a, b, matrix), len(ours), BLOCK)
    return matrix


def _fill_range(
    ours: Planes, theirs: Planes, metric: Metric, frequencies: Floats, start: int, stop: int, matrix: Floats
) -> None:
    slots = 1 << min(15, ((stop - start) * len(theirs)).bit_length())
    _fill_rows(
        ours.blocks,
        ours.lengths,
        theirs.blocks,
        theirs.lengths,
        metric.model_index,
        metric.min_overlap * ours.copies,
        frequencies,
        ours is theirs,
        start,
        stop,
        np.empty(BLOCK, np.int64),
        np.full(slots, -1),
        np.empty(slots),
        matrix,
    )


@inline
def _pair_distance(
    ours: Words,
    i: int,
    length: int,
    theirs: Words,
    j: int,
    their_length: int,
    model: int,
    least: int,
    frequencies: Floats,
) -> float:
    shared, transversions, transitions, ct = compare_pair(planes_of(ours, i), planes_of(theirs, j))
    if not enough_overlap(shared, length, their_length, least):
        return math.nan
    return corrected_distance(model, shared, transversions, transitions, ct, frequencies)


@kernel
def _measure_listed(
    blocks: Words, lengths: Ints, model: int, least: int, frequencies: Floats, pairs: Ints, distances: Floats
) -> None:
    for pair in range(len(distances)):
        i, j = pairs[0, pair], pairs[1, pair]
        distances[pair] = _pair_distance(blocks, i, lengths[i], blocks, j, lengths[j], model, least, frequencies)


@kernel
def _furthest(
    blocks: Words,
    lengths: Ints,
    model: int,
    least: int,
    frequencies: Floats,
    ends: Ints,
    start: int,
    stop: int,
    furthest: Floats,
) -> None:
    for i in range(start, stop):
        for j in range(i + 1, ends[i]):
            distance = _pair_distance(blocks, i, lengths[i], blocks, j, lengths[j], model, least, frequencies)
            if distance > furthest[i] or math.isnan(furthest[i]):
                furthest[i] = distance


@kernel
def _fill_rows(
    ours: Words,
    lengths: Ints,
    theirs: Words,
    their_lengths: Ints,
    model: int,
    least: int,
    frequencies: Floats,
    symmetric: bool,
    start: int,
    stop: int,
    counts: Ints,
    seen: Ints,
    remembered: Floats,
    matrix: Floats,
) -> None:
    """Most pairs have the same counts as one just before, and take its distance without a logarithm."""
    columns = stop if symmetric else len(their_lengths)
    for first in range(0, columns, BLOCK):
        last = min(columns, first + BLOCK)
        for i in range(start, stop):
            compare_block(ours, i, theirs, first // BLOCK, counts)
            for j in range(first, last):
                key = counts[j - first]
                slot = (key + (key >> FIELD) * 181 + (key >> 2 * FIELD) * 12347) & (len(seen) - 1)
                if seen[slot] == key:
                    matrix[i, j] = remembered[slot]
                    continue
                distance = _pair_distance(ours, i, lengths[i], theirs, j, their_lengths[j], model, least, frequencies)
                matrix[i, j] = distance
                if model != TN93 and key >> 2 * FIELD >= least:  # else it depends on more than the counts
                    seen[slot], remembered[slot] = key, distance
        if symmetric:
            for j in range(first, min(last, start)):
                for i in range(start, stop):
                    matrix[j, i] = matrix[i, j]


@kernel
def _expand_to_rows(matrix: Floats, indices: Ints, start: int, stop: int, whole: Floats) -> None:
    for i in range(start, stop):
        for j in range(len(indices)):
            whole[i, j] = matrix[indices[i], indices[j]]
