"""How many of the samples belong to taxa that the library lacks."""

import math

from barcodegui.core.arrays import Floats
from barcodegui.identify.constants import (
    BASE_SHARE,
    LEAST_SHARE,
    MOST_LIBRARY_SHARE,
    MOST_SAMPLES,
    MOST_SHARE,
    PRIOR_SAMPLES,
)
from barcodegui.identify.probability.conditional_logit import probabilities
from barcodegui.library.specimens import Reference

_HALVINGS = 14


def prior_log_odds(missing_share: float) -> float:
    return math.log((1 - missing_share) / missing_share)


def library_share(reference: Reference) -> float:
    """A library with many singletons is far from complete (the Good-Turing estimate)."""
    singletons = int((reference.sizes == 1).sum()) / max(1, int(reference.sizes.sum()))
    return min(MOST_LIBRARY_SHARE, BASE_SHARE + (1 - BASE_SHARE) * singletons)


def learnt_share(known: Floats, counts: Floats, expected: float, most: float = MOST_SHARE) -> float:
    """The share that equals the samples' mean probability of being missing under it (Saerens et al. 2002).

    `known` has the log odds against that at an even share, for `counts` samples each. `expected` counts as a few more.
    """
    counts = counts * MOST_SAMPLES / max(MOST_SAMPLES, counts.sum())
    low, high = LEAST_SHARE, most
    for _ in range(_HALVINGS):
        share = (low + high) / 2
        missing = counts @ (1 - probabilities(known + prior_log_odds(share))) + PRIOR_SAMPLES * expected
        low, high = (share, high) if missing > share * (counts.sum() + PRIOR_SAMPLES) else (low, share)
    return round((low + high) / 2, 3)
