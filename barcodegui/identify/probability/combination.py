"""Joining several loci, and a place of collection, by asking the two questions again of what each one says.

The weights are learnt from library specimens that have the same loci as the sample, and the same kind of place.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from barcodegui.core.arrays import Bools, Floats, Ints, greatest
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify.constants import COMBINED_TRIALS, FITTED_SHARE, MOST_LACKING, TRIAL_REGIONS
from barcodegui.identify.probability import geography, prior
from barcodegui.identify.probability.calibration import Scores, calibrate, remembered
from barcodegui.identify.probability.conditional_logit import Choices, Terms, Weights, fit, log_odds
from barcodegui.identify.probability.geography import PlaceEvidence, PlaceKind
from barcodegui.identify.probability.shares import prior_log_odds
from barcodegui.identify.probability.trials import drawn, leave_one_out_trials, most_trials, trial_labels, trial_weights
from barcodegui.library.neighbours import locus_training
from barcodegui.library.places import Ranges
from barcodegui.library.specimens import Locus, Reference

_LEAST_LOG = -9.0  # no locus alone excludes a species more firmly
_UNLISTED_PENALTY = 1.0  # in log units, behind the last species of a locus's list
_MOST_LOG_ODDS, _MILD_DOUBT = 8.0, 2.0
_ABROAD_FROM, _ABROAD_SPAN = 4.0, 8.0  # the log odds below which a sample seems divergent, and how far that counts


@dataclass(frozen=True, eq=False)
class Source:
    """What one locus says of some samples. A sample has one sequence there, or one for each allele."""

    scores: Scores
    queries: Ints  # the query in `scores` of each sequence
    owners: Ints  # and its sample
    sequenced: Bools  # by species, whether the library has it at this locus


@dataclass(frozen=True, eq=False)
class Joined:
    """The candidates of some samples, by sample and then species."""

    sample: Ints
    species: Ints
    which: Floats  # the probability of each, if the sample's species is in the library
    known: Floats  # by sample, the log odds of that at an even share

    def with_odds(self, gain: Floats) -> "Joined":
        """With this added to each sample's log odds of being in the library."""
        return replace(self, known=self.known + gain)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What each locus says of the candidates that any of them names."""

    sample: Ints
    species: Ints
    behind: Floats  # locus, candidate: its log probability less that of the locus's best; 0 if it lacks the locus
    lacks: Bools  # locus, candidate
    known: Floats  # locus, sample
    listed: Floats  # by sample, the probability that the loci give to their whole lists

    @classmethod
    def of(cls, sources: Sequence[Source], samples: int) -> "Evidence":
        size = len(sources[0].sequenced)
        entries = [source.scores.matches.entries_of(source.queries) for source in sources]
        keys = [
            source.owners[sequence] * size + source.scores.matches.group[entry]
            for source, (entry, sequence) in zip(sources, entries, strict=True)
        ]
        pairs = np.sort(np.concatenate(keys))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # `np.unique` hashes, which is far slower on so many.
        sample, species = np.divmod(pairs, size)
        behind, known, listed = (
            np.zeros((len(sources), len(pairs))),
            np.zeros((len(sources), samples)),
            np.zeros(samples),
        )
        for locus, (source, (entry, sequence), own) in enumerate(zip(sources, entries, keys, strict=True)):
            count, alleles = len(source.queries), np.bincount(source.owners, minlength=samples).clip(1)
            logs = np.log(np.maximum(source.scores.which[entry], 1e-300))
            logs = np.maximum(logs - greatest(sequence, logs, count)[sequence], _LEAST_LOG)
            unlisted = np.maximum(-greatest(sequence, -logs, count, 0) - _UNLISTED_PENALTY, _LEAST_LOG)
            gains = np.bincount(np.searchsorted(pairs, own), logs - unlisted[sequence], len(pairs))
            behind[locus] = (np.bincount(source.owners, unlisted, samples)[sample] + gains) / alleles[sample]
            odds = np.clip(source.scores.known[source.queries], -2 * _MOST_LOG_ODDS, _MOST_LOG_ODDS)
            known[locus] = np.bincount(source.owners, odds, samples) / alleles
            listed = np.maximum(
                listed, np.bincount(source.owners[sequence], source.scores.which[entry], samples) / alleles
            )
        lacks = np.array([~source.sequenced[species] for source in sources])
        return cls(sample, species, np.where(lacks, 0, behind), lacks, known, listed)

    def which_terms(self, place: PlaceEvidence | None) -> Terms:
        """Lacking a locus is never a gain, and is a loss where the sample matches some other species there."""
        terms: dict[str, Floats] = {"one of them": np.ones(len(self.sample))}
        for locus, (behind, lacks, known) in enumerate(zip(self.behind, self.lacks, self.known, strict=True)):
            terms[f"{locus}: behind the best"] = behind
            terms[f"{locus}: not sequenced"] = -1.0 * lacks
            terms[f"{locus}: not sequenced, and another matches"] = -np.logaddexp(known[self.sample], 0) * lacks
        if place:
            terms["remoteness"] = -place.remoteness
        return terms

    def known_terms(self, which: Floats, place: PlaceEvidence | None) -> Terms:
        """Each term is a mean over the candidates, weighted by their probabilities."""
        samples = self.known.shape[1]

        def mean(values: Floats | Bools) -> Floats:
            totals = np.bincount(self.sample, which, samples).clip(1e-300)
            means: Floats = np.bincount(self.sample, which * values, samples) / totals
            return means

        terms: dict[str, Floats] = {"constant": np.ones(samples)}
        for locus, (lacks, known) in enumerate(zip(self.lacks, self.known, strict=True)):
            mild = np.clip(known, -_MILD_DOUBT, 0)  # A close match among crowded species is no evidence against.
            terms[f"{locus}: known"] = (known - mild) * mean(~lacks)
            terms[f"{locus}: mild doubt"] = mild * mean(~lacks)
            terms[f"{locus}: not sequenced"] = -mean(lacks)
        terms["agreement"] = greatest(self.sample, self.behind.sum(axis=0), samples, 2 * _LEAST_LOG)
        if place:
            terms["remoteness"] = -mean(place.remoteness)
            terms["divergence abroad"] = place.unvisited * np.clip(
                _ABROAD_FROM - self.known.mean(axis=0), 0, _ABROAD_SPAN
            )
        return terms

    def joined(self, which_weights: Weights, known_weights: Weights, place: PlaceEvidence | None) -> Joined:
        which = self.chances(which_weights, place)
        known = log_odds(self.known_terms(which, place), known_weights) - prior_log_odds(FITTED_SHARE)
        return Joined(self.sample, self.species, which, known)

    def chances(self, weights: Weights, place: PlaceEvidence | None) -> Floats:
        """The lists keep the share that the loci gave them; the evidence only divides it."""
        scores = log_odds(self.which_terms(place), weights)
        odds = np.exp(scores - greatest(self.sample, scores, len(self.listed))[self.sample])
        shares: Floats = self.listed[self.sample] * odds / np.bincount(self.sample, odds)[self.sample]
        return shares


def combined_weights(
    reference: Reference, loci: Sequence[Locus], kind: PlaceKind, metric: Metric, job: Job
) -> tuple[Weights, Weights]:
    """The weights of `which_terms` and of `known_terms`. One locus alone needs no trials."""
    which, known = prior.combination(len(loci), kind)
    if len(loci) == 1 and not kind:
        return which, known

    def learn() -> list[Weights]:
        parts = combined_trials(reference, loci, kind, metric, job)
        learnt = fit(Choices.joined([part.which_choices() for part in parts]), which) if parts else which
        return [learnt, fit(Choices.joined([part.known_choices(learnt) for part in parts]), known) if parts else known]

    question = ("combination", *(locus.name for locus in loci), kind.value, metric.metric)
    learnt_which, learnt_known = remembered(reference, loci[0], question, learn)
    return learnt_which, learnt_known


@dataclass(frozen=True, eq=False)
class CombinedTrials:
    """As in `Trials`, the first half have their species present."""

    evidence: Evidence
    place: PlaceEvidence | None
    truth: Ints
    weights: Floats

    def which_choices(self) -> Choices:
        """Only trials whose species is among the candidates can show how to choose among them."""
        sample = self.evidence.sample
        right = self.evidence.species == self.truth[sample]
        weights = self.weights * np.bincount(sample, right, len(self.truth))
        return Choices(self.evidence.which_terms(self.place), sample, right, weights)

    def known_choices(self, which_weights: Weights) -> Choices:
        terms = self.evidence.known_terms(self.evidence.chances(which_weights, self.place), self.place)
        trial = np.arange(len(self.truth))
        return Choices(terms, trial, trial < len(trial) // 2, self.weights)


def combined_trials(
    reference: Reference, loci: Sequence[Locus], kind: PlaceKind, metric: Metric, job: Job
) -> list[CombinedTrials]:
    """Trials of specimens that have all this evidence. With places, they are tried at home and as if abroad."""
    trainings, rows = [locus_training(reference, locus) for locus in loci], np.full((len(loci), len(reference)), -1)
    for own, training in zip(rows, trainings, strict=True):
        usable = np.flatnonzero(trial_labels(training) >= 0)[::-1]
        own[training.owners[usable]] = usable
    able, most = (rows >= 0).all(axis=0), min(COMBINED_TRIALS, *map(most_trials, trainings))
    hidings: list[Ints | None] = [None]
    if kind:
        ranges = Ranges.of(reference)
        able &= ranges.places.located if kind is PlaceKind.COORDINATES else ranges.countries >= 0
        hidings.append(geography.regions(ranges, kind, TRIAL_REGIONS))
    found, rng = [], np.random.default_rng(0)
    for number, regions in enumerate(hidings):
        step = job.part(number / len(hidings), (number + 1) / len(hidings))
        tried = drawn(np.where(able if regions is None else able & (regions >= 0), reference.labels, -1), most)
        if not len(tried):
            continue
        sources, both = [], np.arange(2 * len(tried))
        for locus, training, own in zip(loci, trainings, rows, strict=True):
            hidden = None if regions is None else regions[training.owners]
            trials = leave_one_out_trials(training, own[tried], metric, step.inner(), regions=hidden)
            scores = calibrate(reference, locus, metric, step.inner()).scores(trials.matches, trials.sizes)
            # These specimens have every locus, but a sample's species may lack one, as some of the library's do.
            lacking = reference.sizes[training.row_counts == 0].sum() / reference.sizes.sum()
            dropped = (rng.random(len(both)) < min(lacking, MOST_LACKING)) & trials.present & (len(loci) > 1)
            source = Source(scores, both + dropped * len(tried), both, training.row_counts > 0)
            sources.append((source, trials.testable & ~dropped))
        truth, evidence = np.tile(reference.labels[tried], 2), Evidence.of([source for source, _ in sources], len(both))
        # A species whose only sequence at a locus is the one on trial lacks that locus.
        testable = np.array([own for _, own in sources])
        lacks = evidence.lacks | (~testable[:, evidence.sample] & (evidence.species == truth[evidence.sample]))
        evidence = replace(evidence, lacks=lacks, behind=np.where(lacks, 0, evidence.behind))
        weights = trial_weights(reference.sizes[truth], testable.sum(axis=0) > 0)
        place = _place_on_trial(reference, kind, np.tile(tried, 2), evidence, regions) if kind else None
        found.append(CombinedTrials(evidence, place, truth, weights))
        step.report(1)
    return found


def _place_on_trial(
    reference: Reference, kind: PlaceKind, tried: Ints, evidence: Evidence, regions: Ints | None
) -> PlaceEvidence:
    ranges = Ranges.of(reference)
    if kind is PlaceKind.COORDINATES:
        groups = np.arange(len(reference)) if regions is None else regions
        points = ranges.places.points[tried]
        return geography.by_coordinates(ranges, points, evidence.sample, evidence.species, groups, groups[tried])
    countries = ranges.countries[tried] if regions is None else np.full(len(tried), -1)
    return geography.by_country(ranges, countries, evidence.sample, evidence.species, reference.labels[tried])
