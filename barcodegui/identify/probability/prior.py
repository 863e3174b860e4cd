"""Where calibration starts, and what a small library leans on: the weight of each term.

The tables are fitted to the trials of published libraries of six markers by `python -m tests.validation.fit_prior`.
"""

from barcodegui.identify.constants import FITTED_SHARE
from barcodegui.identify.probability.conditional_logit import Weights
from barcodegui.identify.probability.shares import prior_log_odds

KNOWN = {
    "constant": -1.54,
    "identical": 0.2,
    "distance": 0.53,
    "distance over 0.5%": 0.83,
    "distance over 2%": 1.18,
    "next species": 0.19,
    "other species": 1.37,
    "distance among crowded species": 0.38,
    "several specimens": 1.17,
    "specimens as near": 0.26,
    "distance from many specimens": 0.26,
    "few sites": 0.01,
}
WHICH = {
    "constant": -0.73,
    "nearest": 0.89,
    "behind the nearest": 2.67,
    "ahead of the unlisted": 1.91,
    "specimens as near": 0.77,
    "specimens": 0.11,
    "fewer sites than a rival": 1.61,
}
TAXON = {
    "constant": -1.21,
    "dissimilarity": 0.21,
    "lead over the next taxon": 1.63,
    "lead over distant relatives": 0.26,
    "share of the relatives": 0.32,
    "some of the relatives": 0.77,
    "better fit than the next taxon": 1.76,
    "species in the taxon": 0.06,
}
# For coordinates and for a country: the weights of remoteness in the two questions, and of divergence abroad.
PLACE = {"coordinates": (0.8, 0.5, 0.2), "country": (0.8, 0.5, 0.2)}

_NEVER_NONE = 20.0  # in log odds; the choice among candidates has no other outcome


def combination(loci: int, place: str) -> tuple[Weights, Weights]:
    """For the two questions over several loci. They share a history, so each starts with less weight than alone."""
    which, known = {"one of them": _NEVER_NONE}, {"constant": prior_log_odds(FITTED_SHARE)}
    for locus in range(loci):
        which[f"{locus}: behind the best"] = loci**-0.25
        which[f"{locus}: not sequenced"] = which[f"{locus}: not sequenced, and another matches"] = 1.0
        known[f"{locus}: known"] = loci**-0.25
        known[f"{locus}: mild doubt"] = loci**-2.0
        known[f"{locus}: not sequenced"] = 0.5
    known["agreement"] = 0.2
    if place:
        which["remoteness"], known["remoteness"], known["divergence abroad"] = PLACE[place]
    return which, known
