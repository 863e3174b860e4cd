"""Weighing a run's samples: each locus, then loci and places together, the share of missing taxa, and each rank."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from barcodegui.core.arrays import Bools, Floats, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify.calls import MissingShare, ShareSource
from barcodegui.identify.constants import MOST_REPEATS, ODD_REFERENCE_TRUST, UNLISTED_ODDS
from barcodegui.identify.probability import geography
from barcodegui.identify.probability.calibration import calibrate
from barcodegui.identify.probability.cases import Cases
from barcodegui.identify.probability.combination import Evidence, Joined, Source, combined_weights
from barcodegui.identify.probability.conditional_logit import probabilities
from barcodegui.identify.probability.geography import PlaceEvidence, PlaceKind
from barcodegui.identify.probability.higher_ranks import asked_ranks, calibrate_ranks
from barcodegui.identify.probability.ladder import Ladder
from barcodegui.identify.probability.locus_hits import CaseHits
from barcodegui.identify.probability.series import series_evidence
from barcodegui.identify.probability.shares import learnt_share, library_share, prior_log_odds
from barcodegui.identify.probability.unnamed import unnamed_shares
from barcodegui.identify.probability.weighed import Weighed
from barcodegui.library.neighbours import locus_training
from barcodegui.library.places import Places, Ranges
from barcodegui.library.relatives import Kinship
from barcodegui.library.specimens import Locus, Reference, Samples

TELLING_SERIES = 2.0  # the factor on the odds from which a reason speaks of the other samples


def learn_from_library(reference: Reference, loci: Collection[Locus], metric: Metric, job: Job) -> None:
    """Do the part of `weigh_samples` that needs no sample. The library keeps what is learnt."""
    for number, locus in enumerate(loci):
        step = job.part(number / len(loci), (number + 1) / len(loci))
        if asked_ranks(reference):
            Kinship.of(locus_training(reference, locus), step.part(0, 0.1))
            calibrate_ranks(reference, locus, False, step.part(0.1, 0.4))
        calibrate(reference, locus, metric, step.part(0.4, 1))


def weigh_samples(
    reference: Reference,
    samples: Samples,
    metric: Metric,
    job: Job,
    missing_share: float = 0.0,
    listed: Bools | None = None,
) -> Weighed:
    """A `missing_share` of 0 is learnt from the samples. `listed` tells which species are on the checklist."""
    cases = Cases.of(reference, samples, metric, job.part(0, 0.65))
    hits = CaseHits(reference, cases, metric, job.part(0.65, 0.65))
    barcode, placed = _join(reference, cases, metric, job.part(0.65, 0.75))
    counts, expected = _independent_counts(cases), library_share(reference)
    series: Floats = np.zeros(len(cases))
    if not missing_share:
        series = series_evidence(samples, cases, (placed or barcode).known, counts, expected, job.part(0.75, 0.75))
    barcode, placed = barcode.with_odds(series), placed and placed.with_odds(series)
    whole = placed or barcode
    share = missing_share or learnt_share(whole.known, counts, expected)
    if listed is not None:
        whole = _with_checklist(whole, listed)
    source = ShareSource.SET if missing_share else ShareSource.of(float(counts.sum()))

    def chances(joined: Joined) -> Floats:
        found: Floats = probabilities(joined.known + prior_log_odds(share))[joined.sample] * joined.which
        return found

    named = chances(whole)
    unnamed, kept = unnamed_shares(reference, hits.behind_unnamed(), hits.sequences, whole, named)
    final = named * kept[whole.sample]
    ladder = Ladder(reference, len(cases), whole.sample, reference.species_nodes[whole.species], final)
    ladder.add(*unnamed)
    higher = ladder.climb(cases.sequences, counts, job.part(0.75, 0.95))
    # What rests on a suspect reference alone is as likely false as true, at every rank.
    suspect = hits.count(lambda own: own.on_outlier) == np.maximum(1, hits.sequences)
    trust = np.where(suspect, ODD_REFERENCE_TRUST, 1.0)
    ladder.scale(trust)
    final, kept = final * trust[whole.sample], (kept * trust)[whole.sample]
    likely_alone = whole.known - series + prior_log_odds(share) > 0
    return Weighed(
        cases=cases,
        hits=hits,
        candidates=whole,
        species=final,
        by_barcode=None if whole is barcode else chances(barcode) * kept,
        by_place=chances(placed) * kept if placed else None,
        range_km=_range_km(reference, cases, whole) if placed else None,
        ladder=ladder,
        in_series=likely_alone & (series <= -math.log(TELLING_SERIES)),
        series_counted=bool((np.abs(series) >= math.log(TELLING_SERIES)).any()),
        missing=(MissingShare(reference.rank, share, source), *higher),
    )


def _join(reference: Reference, cases: Cases, metric: Metric, job: Job) -> tuple[Joined, Joined | None]:
    """All cases by their barcodes alone, and with their places if any has one."""
    sequenced = [(np.bincount(held.owners, minlength=len(cases)) > 0).tolist() for held in cases.matched]
    patterns: dict[tuple[tuple[bool, ...], PlaceKind], list[int]] = defaultdict(list)
    for case, (has, kind) in enumerate(zip(zip(*sequenced, strict=True), cases.kinds, strict=False)):
        if any(has):
            patterns[has, kind].append(case)
    barcode, placed = [], []
    for number, ((has, kind), members) in enumerate(patterns.items()):
        step = job.part(number / len(patterns), (number + 1) / len(patterns))
        member, used = np.full(len(cases), -1), list(compress(cases.matched, has))
        member[members] = np.arange(len(members))
        sources = []
        for held in used:
            own, search = member[held.owners] >= 0, held.search
            sources.append(
                Source(search.scores, held.queries[own], member[held.owners[own]], search.training.row_counts > 0)
            )
        evidence, loci = Evidence.of(sources, len(members)), [held.search.locus for held in used]
        alone = evidence.joined(*combined_weights(reference, loci, PlaceKind.NONE, metric, step.inner()), None)
        barcode.append((members, alone))
        if kind:
            place = _place(reference, cases.places, np.array(members), kind, evidence)
            alone = evidence.joined(*combined_weights(reference, loci, kind, metric, step), place)
        placed.append((members, alone))
    return _merged(barcode, len(cases)), _merged(placed, len(cases)) if any(cases.kinds) else None


def _place(reference: Reference, places: Places, members: Ints, kind: PlaceKind, evidence: Evidence) -> PlaceEvidence:
    ranges = Ranges.of(reference)
    if kind is PlaceKind.COORDINATES:
        return geography.by_coordinates(ranges, places.points[members], evidence.sample, evidence.species)
    return geography.by_country(
        ranges, ranges.country_numbers(places.countries)[members], evidence.sample, evidence.species
    )


def _merged(parts: Sequence[tuple[list[int], Joined]], cases: int) -> Joined:
    known = np.full(cases, -np.inf)
    columns: list[tuple[Ints, Ints, Floats]] = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for members, part in parts:
        known[members] = part.known
        columns.append((np.array(members)[part.sample], part.species, part.which))
    sample, species, which = map(np.concatenate, zip(*columns, strict=True))
    return Joined(sample, species, which, known)


def _with_checklist(joined: Joined, listed: Bools) -> Joined:
    """An unlisted species loses odds both to the other candidates and to a missing species."""
    odds, cases = joined.which * np.where(listed[joined.species], 1, UNLISTED_ODDS), len(joined.known)
    kept = np.bincount(joined.sample, odds, cases).clip(1e-300) / np.bincount(joined.sample, joined.which, cases).clip(
        1e-300
    )
    return Joined(joined.sample, joined.species, odds / kept[joined.sample], joined.known + np.log(kept))


def _independent_counts(cases: Cases) -> Floats:
    """How many samples each case counts as, when the share of missing taxa is learnt.

    Cases have the same match if their first sequence is as far, to 0.1%, from the same species.
    """
    match = np.full((3, len(cases)), -1)  # the locus, the species and the distance in thousandths
    for number, held in enumerate(cases.matched):
        owners, own = np.unique(held.owners, return_index=True)
        waiting, matches = match[0, owners] < 0, held.search.scores.matches
        owners, nearest = owners[waiting], matches.starts[held.queries[own[waiting]]]
        match[0, owners], match[1, owners] = number, matches.group[nearest]
        match[2, owners] = np.rint(1000 * matches.distance[nearest])
    counts = np.where(match[0] >= 0, np.bincount(cases.of_sample, minlength=len(cases)), 0)
    kind = np.unique(np.ravel_multi_index(match + 1, match.max(axis=1, initial=0) + 2), return_inverse=True)[1]
    limited: Floats = counts * np.minimum(1, MOST_REPEATS / np.bincount(kind, counts).clip(1))[kind]
    return limited


def _range_km(reference: Reference, cases: Cases, joined: Joined) -> Floats:
    return Ranges.of(reference).to_nearest_record(cases.places.points[joined.sample], joined.species)
