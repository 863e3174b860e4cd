"""Learning, from one locus of a library, how far a match there can be trusted."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from barcodegui.core import cache
from barcodegui.core.arrays import Bools, Codes, Floats, Ints, greatest
from barcodegui.core.distance import DEFAULT_METRIC, Metric
from barcodegui.core.job import Job
from barcodegui.identify.calls import Reliability
from barcodegui.identify.constants import (
    EXACT_MATCH_ODDS,
    FITTED_SHARE,
    FRAGMENT_SHARE,
    FULL_LENGTH,
    PRIOR_SPREAD,
    SURELY_SHORT,
)
from barcodegui.identify.probability import prior
from barcodegui.identify.probability.conditional_logit import Weights, fit, log_odds, probabilities
from barcodegui.identify.probability.features import known_terms, which_terms
from barcodegui.identify.probability.shares import library_share, prior_log_odds
from barcodegui.identify.probability.trials import (
    Trials,
    as_on_trial,
    drawn,
    leave_one_out_trials,
    most_trials,
    trial_labels,
    trial_weights,
)
from barcodegui.library.matches import Matches, with_ties
from barcodegui.library.neighbours import locus_training
from barcodegui.library.specimens import Locus, Reference
from barcodegui.library.training import Training, read_lengths

FEW_TRIALS = 100
CACHED_FROM = 2000  # rows; a smaller library is learnt faster than it is loaded


@dataclass(frozen=True, eq=False)
class Scores:
    """The answers of one locus to the two questions."""

    matches: Matches
    known: Floats  # by query, the log odds that its species is in the library, were that as likely as not beforehand
    which: Floats  # by entry, the probability of its species if so


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """What was learnt at one locus, for whole sequences or for fragments."""

    known: Weights
    which: Weights
    usual_length: float
    isolation: float  # hardly any of the library's species is further than this from the next
    variation: float  # hardly any trial was further than this from its own species
    sites: float  # hardly any trial overlapped its nearest specimen at fewer sites
    curve: list[list[float]]  # stated probability, observed success and trials, by tenth of probability
    present: int  # trials with the species present
    missing: int

    @property
    def success(self) -> float:
        """The share of trials, known and missing species together, whose likeliest species was right."""
        _, observed, trials = np.array(self.curve)
        return float(observed @ trials / max(1, trials.sum()))

    def scores(self, matches: Matches, sizes: Ints) -> Scores:
        odds = log_odds(known_terms(matches, sizes, self.usual_length), self.known) - prior_log_odds(FITTED_SHARE)
        exact = matches.nth(matches.distance, 0, 1.0) == 0
        odds = np.where(exact, np.maximum(odds, math.log(EXACT_MATCH_ODDS)), odds)
        chances = probabilities(log_odds(which_terms(matches, sizes), self.which), matches.query)
        return Scores(matches, np.where(matches.lengths > 0, odds, -np.inf), chances)


@dataclass(frozen=True, eq=False)
class Search:
    """Some distinct sequences, and what one locus of the library says of them."""

    locus: Locus
    training: Training
    queries: Codes
    scores: Scores
    short: Bools  # it overlaps its nearest specimen at few sites
    fragment: Bools  # and so was calibrated on cut specimens
    calibration: Calibration  # for whole sequences


def search_locus(reference: Reference, locus: Locus, queries: Codes, metric: Metric, job: Job) -> Search:
    training = locus_training(reference, locus)
    hits = training.nearest_species(queries, metric, job.part(0, 0.5))
    matches = with_ties(training, hits, queries, training.labels, hits.distance[:, 0], metric, job.part(0.5, 0.55))
    (matches, sizes), overlap = as_on_trial(matches, training.row_counts), hits.overlap[:, 0]
    whole = calibrate(reference, locus, metric, job.part(0.55, 0.85))
    scores = whole.scores(matches, sizes)
    usual = min(FULL_LENGTH, FRAGMENT_SHARE * training.usual_length)
    short = (overlap > 0) & (overlap < usual)
    fragment = short.copy()
    # A ragged library's own trials already show what a middling overlap is worth.
    fragment[short] = (overlap[short] < whole.sites) | (read_lengths(queries[short]) < min(SURELY_SHORT, usual))
    if fragment.any():
        cut = calibrate(reference, locus, metric, job.part(0.85, 1), fragments=True).scores(matches, sizes)
        known = np.where(fragment, np.minimum(cut.known, scores.known), scores.known)
        scores = Scores(matches, known, np.where(fragment[matches.query], cut.which, scores.which))
    return Search(locus, training, queries, scores, short, fragment, whole)


def remembered(reference: Reference, locus: Locus, question: tuple[object, ...], learn: Callable[[], Any]) -> Any:
    """Plain data that was learnt about a locus. It is kept with the library, and on disk for a large one."""

    def load() -> Any:
        if len(locus.owners) < CACHED_FROM:
            return learn()
        key = cache.key("calibration", reference.checksum, reference.rank, locus.name, question)
        if arrays := cache.load(key):
            return json.loads(str(arrays["json"]))
        learnt = learn()
        cache.store(key, {"json": np.array(json.dumps(learnt))})
        return learnt

    return reference.derived(("calibration", locus, question), load)


def calibrate(reference: Reference, locus: Locus, metric: Metric, job: Job, fragments: bool = False) -> Calibration:
    def learn() -> dict[str, Any]:
        training = locus_training(reference, locus)
        trials = locus_trials(training, metric, job, fragments)
        return asdict(_fitted(trials, training, library_share(reference)))

    return Calibration(**remembered(reference, locus, ("species", metric.metric, fragments), learn))


def locus_trials(training: Training, metric: Metric, job: Job, fragments: bool) -> Trials:
    rows = drawn(trial_labels(training), most_trials(training) // (2 if fragments else 1))
    return leave_one_out_trials(training, rows, metric, job, fragments)


def reliability(reference: Reference, job: Job, metric: Metric = DEFAULT_METRIC) -> Reliability:
    """The reliability curve of the locus with the most named sequences."""
    locus = max(reference.loci, key=lambda locus: int(locus_training(reference, locus).row_counts.sum()))
    learnt = calibrate(reference, locus, metric, job)
    note = (
        f"Calibrated on {learnt.present:,} specimens left out in turn, and {learnt.missing:,} left out with their "
        "whole species."
    )
    if min(learnt.present, learnt.missing) < FEW_TRIALS:
        note += " That is few, so the probabilities lean on a prior from published libraries of several markers."
    curve = np.array(learnt.curve)
    stated, observed, trials = curve[:, curve[2] > 0].tolist()
    return Reliability(tuple(stated), tuple(observed), tuple(map(int, trials)), note)


def _fitted(trials: Trials, training: Training, missing_share: float) -> Calibration:
    """For the curve, each half of the species is judged by a fit to the other."""
    matches, present = trials.matches, trials.present
    weights = trial_weights(training.row_counts[trials.truth], trials.testable)
    known, which = trials.known_choices(weights), trials.which_choices(weights)
    shift, chances = prior_log_odds(missing_share) - prior_log_odds(FITTED_SHARE), np.zeros(len(matches.query))
    for half in (trials.truth % 2 == 0, trials.truth % 2 == 1):
        is_known = probabilities(
            log_odds(known.terms, fit(known.only(~half), prior.KNOWN, spread=PRIOR_SPREAD)) + shift
        )
        if_known = probabilities(log_odds(which.terms, fit(which.only(~half), prior.WHICH)), matches.query)
        chances += half[matches.query] * is_known[matches.query] * if_known
    stated = greatest(matches.query, chances, matches.queries, 0)
    best = chances == stated[matches.query]
    right = np.bincount(matches.query, best & which.right, len(stated)) / np.bincount(
        matches.query, best, len(stated)
    ).clip(1)
    tried, tenth = trials.testable * np.maximum(weights, 1e-9), np.minimum(9, 10 * stated).astype(int)
    tried = tried * np.where(present, math.exp(shift), 1)
    total = np.maximum(np.bincount(tenth, tried, 10), 1e-300)
    curve = [np.bincount(tenth, tried * values, 10) / total for values in (stated, right)]
    to_next = matches.nth(matches.distance, 0, np.nan)[trials.testable & ~present]
    sites = matches.nth(matches.overlap.astype(float), 0, np.nan)[trials.testable & present]
    to_own = matches.distance[which.right]
    return Calibration(
        known=fit(known, prior.KNOWN, spread=PRIOR_SPREAD),
        which=fit(which, prior.WHICH),
        usual_length=trials.usual_length,
        isolation=float(np.quantile(to_next, 0.995)) if len(to_next) else 0.0,
        variation=float(np.quantile(to_own, 0.99)) if len(to_own) >= FEW_TRIALS else 0.0,
        sites=float(np.quantile(sites, 0.02)) if len(sites) >= FEW_TRIALS else math.inf,
        curve=np.array([*curve, np.bincount(tenth, trials.testable, 10)]).tolist(),
        present=len(sites),
        missing=len(to_next),
    )
