"""Evidence from the other samples of a run.

Specimens that are more like one another than like any reference form a series. In some runs the series are mostly of
species that the library lacks, and in others known species form them as often. Which holds is learnt from the run.
"""

from dataclasses import dataclass

import numpy as np

from barcodegui.align.differences import DIFFERENT, compare_sites
from barcodegui.core.arrays import Bools, Floats, Ints
from barcodegui.core.job import Job
from barcodegui.identify.constants import (
    COMMON_BARCODE,
    MOST_SERIES_RATE,
    PRIOR_SAMPLES,
    SERIES_RATE,
    SERIES_REACH,
)
from barcodegui.identify.probability.calibration import Search
from barcodegui.identify.probability.cases import Cases
from barcodegui.identify.probability.conditional_logit import probabilities
from barcodegui.identify.probability.shares import learnt_share, prior_log_odds
from barcodegui.library.specimens import Samples

_NEIGHBOURS = 2  # sequences on each side, in the order of their matches, that one is compared with
_SORTED_BY = 3  # distances to the nearest species
_LEAST_OVERLAP = 0.75  # of the sites at which a sequence was compared with its nearest reference
_ROUNDS = 6  # of expectation-maximisation
_BATCH = 512
_SEVERAL = -1


def series_evidence(
    samples: Samples, cases: Cases, known: Floats, counts: Floats, expected_share: float, job: Job
) -> Floats:
    """What to add to each case's log odds, `known`, that its species is in the library. It counts as `counts` samples.

    Loci share a history, so a case is judged only at the one of its loci that best tells species apart.
    Controls are in no series.
    """
    specimens, gain, waiting = _specimens(samples), np.zeros(len(cases)), np.ones(len(cases), bool)
    weights = counts / np.bincount(cases.of_sample, minlength=len(cases))
    for held in sorted(cases.matched, key=lambda held: -held.search.calibration.success):
        query = np.full(len(cases), -1)
        query[held.owners] = held.queries
        members = np.flatnonzero((query[cases.of_sample] >= 0) & (specimens >= 0))
        members = members[np.argsort(cases.of_sample[members], kind="stable")]
        own = cases.of_sample[members]
        if waiting[own].any():
            series = Series.of(held.search, query[own], specimens[members], job)
            found = series.evidence(known[own], weights[own], expected_share)
            gain[own], waiting[own] = np.where(waiting[own], found, gain[own]), False
    return gain


def _specimens(samples: Samples) -> Ints:
    """A number for each sample, which the repeats of one specimen share. A control has -1."""
    numbers = np.arange(len(samples))
    for repeats in samples.repeats:
        numbers[repeats] = min(repeats, default=0)
    numbers[[samples.positions[key] for key in samples.controls]] = -1
    return numbers


@dataclass(frozen=True, eq=False)
class Series:
    """Where some sequences of one locus stand, between the library and the other specimens of their run."""

    to_library: Floats  # the share of sites that differ from the nearest reference
    to_sample: Floats  # and from the nearest other specimen; infinite if none has the same nearest species
    references: Ints  # that are identical to it

    @classmethod
    def of(cls, search: Search, queries: Ints, specimens: Ints, job: Job) -> "Series":
        """For these queries of the search, each of which is a sequence of the specimen beside it."""
        matches = search.scores.matches
        specimen = np.empty(matches.queries, np.int64)
        specimen[queries] = specimens
        specimen[queries[specimen[queries] != specimens]] = _SEVERAL
        sites = matches.nth(matches.overlap.astype(float), 0, 1)
        to_sample = np.where(specimen == _SEVERAL, 0, np.inf)
        these, those = _likely_pairs(search, np.unique(queries), specimen)
        differences, compared = _compare(search, these, those, job)
        for own in (these, those):
            enough = compared >= _LEAST_OVERLAP * sites[own]
            np.minimum.at(to_sample, own[enough], differences[enough] / compared[enough])
        identical = np.bincount(matches.query, matches.count * (matches.distance == 0), matches.queries)
        to_library = matches.nth(matches.differences.astype(float), 0, 1) / sites
        return cls(to_library[queries], to_sample[queries], identical[queries].astype(np.int64))

    def evidence(self, known: Floats, counts: Floats, expected_share: float) -> Floats:
        """The log likelihood ratio of each sample, known species against missing.

        Two questions are asked. Is another specimen identical? If not, is one nearer than any reference? The share of
        yeses among known and among missing species is learnt from the samples, each weighed by its probabilities.
        """
        identical = self.to_sample == 0
        nearer = ~identical & (self.to_sample < np.minimum(self.to_library, SERIES_REACH))
        # The nearer the library is, the less it says that no specimen is nearer still.
        room = np.where(nearer, 1, ~identical * np.sqrt(np.minimum(self.to_library / SERIES_REACH, 1)))
        # A barcode that is common in the library is likelier to recur among the samples.
        commonness, alike = np.minimum(self.references, COMMON_BARCODE), np.zeros(len(known), np.int64)
        gain: Floats = np.zeros(len(known))
        for _ in range(_ROUNDS):
            share = learnt_share(known + gain, counts, expected_share)
            is_known = probabilities(known + gain + prior_log_odds(share))
            weights = counts * is_known, counts * (1 - is_known)
            gain = _log_ratio(identical, np.ones(len(known)), commonness, *weights)
            gain += _log_ratio(nearer, room, alike, *weights)
        return gain


def _log_ratio(yes: Bools, asked: Floats, groups: Ints, known: Floats, missing: Floats) -> Floats:
    """The log likelihood ratio of each answer, known against missing. Known species have a rate for each group.

    Few samples leave the two rates equal, and a yes never counts in favour of a known species.
    """
    known, missing = known * asked, missing * asked
    if_missing = min(
        MOST_SERIES_RATE, (missing[yes].sum() + PRIOR_SAMPLES * SERIES_RATE) / (missing.sum() + PRIOR_SAMPLES)
    )
    yeses, answers = np.bincount(groups, known * yes)[groups], np.bincount(groups, known)[groups]
    expected = np.where(groups > 0, if_missing, SERIES_RATE)
    if_known = np.minimum((yeses + PRIOR_SAMPLES * expected) / (answers + PRIOR_SAMPLES), if_missing)
    ratios: Floats = np.where(yes, np.log(if_known / if_missing), asked * np.log((1 - if_known) / (1 - if_missing)))
    return ratios


def _likely_pairs(search: Search, queries: Ints, specimen: Ints) -> tuple[Ints, Ints]:
    """Sequences that are alike have the same nearest species at much the same distances, and so sort side by side."""
    matches = search.scores.matches
    species = matches.nth(matches.group.astype(float), 0, -1)
    distances = [matches.nth(matches.distance, position, np.inf)[queries] for position in range(_SORTED_BY)]
    ordered = queries[np.lexsort((*reversed(distances), species[queries]))]
    these = np.concatenate([ordered[:-step] for step in range(1, _NEIGHBOURS + 1)])
    those = np.concatenate([ordered[step:] for step in range(1, _NEIGHBOURS + 1)])
    wanted = (species[these] == species[those]) & (specimen[these] != specimen[those])
    return these[wanted], those[wanted]


def _compare(search: Search, these: Ints, those: Ints, job: Job) -> tuple[Ints, Ints]:
    """The differences in each pair of queries, and the sites compared."""
    differences, compared = np.zeros((2, len(these)), np.int64)

    def compare(start: int, stop: int) -> None:
        ours, rows = search.queries[these[start:stop]], those[start:stop, np.newaxis]
        states = compare_sites(ours, search.queries, rows, search.training.aligned)[:, 0]
        differences[start:stop], compared[start:stop] = np.count_nonzero([states == DIFFERENT, states], axis=2)

    job.map_ranges(compare, len(these), _BATCH)
    return differences, compared
