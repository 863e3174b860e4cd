"""From likelihoods to the posterior, the posterior risk and the least-risk call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from barcodegui.core.arrays import Bools, Floats
from barcodegui.core.job import Job
from barcodegui.core.table import Cell
from barcodegui.core.values import value
from barcodegui.methods.vote import Vote, majority

NATS_PER_DIFFERENCE = 3.0  # about the least that one more mutation costs
CHANCE_MATCH = 0.25
SAMPLING_ERROR = 0.01  # risks that are this close, as a share, are a tie
UNSHARED_SITES = 100  # what distances at different loci are worth, for two species with no locus in common
LOSSES = MATCH, DISTANCE, MATCH_AND_PLACE, PLACE = "match", "distance", "match-and-place", "place"


@dataclass(frozen=True)
class Fit:
    """How a query fits one species."""

    score: float  # its log likelihood less that of its strongest rival
    prior: float  # in any unit
    differences: int  # sites that differ from the species' consensus
    shared: int  # sites compared with it
    theta: float
    effective_size: float | None = None  # none where no genealogies were needed
    mixed: bool = True
    kilometres: float | None = None  # from the query to the nearest record, where the loss uses places
    nearness: float = 1.0  # that distance as a weight, from 1 at a record towards 0


@value
class Posterior(Vote):
    """A vote that keeps what is needed to multiply it with those of other loci."""

    fits: Mapping[int, Fit] = field(default_factory=dict)
    present: Bools = field(default_factory=lambda: np.zeros(0, bool), compare=False)  # species that have the locus


def decide(fits: Mapping[int, Fit], present: Bools, job: Job, key: bytes, loss: str = MATCH) -> Posterior:
    labels = list(fits)
    scores = np.array([fit.score for fit in fits.values()])
    posterior = np.exp(scores - scores.max()) * [fit.prior for fit in fits.values()]
    posterior /= posterior.sum()
    risks, is_least = _risks(list(fits.values()), posterior, loss)
    least = {label: 1 for label, chosen in zip(labels, is_least, strict=True) if chosen}
    choice = majority(least, job, key)
    risk, limit = risks[labels.index(choice.pick)], CHANCE_MATCH / len(present)
    doubt = f"The least risk, {risk:.2g}, is over the limit of {limit:.2g} for {len(present):,} species."
    unmixed = any(not fit.mixed and share > 0.001 for fit, share in zip(fits.values(), posterior, strict=True))
    return Posterior(
        pick=choice.pick,
        support={label: float(share) for label, share in zip(labels, posterior, strict=True) if share > 1e-6},
        tied=choice.tied,
        note="A candidate's chain had not mixed, so the posterior is rough. Keep more genealogies." if unmixed else "",
        doubt=doubt if risk > limit else "",
        values={label: _columns(fits[label], posterior[at], risks[at]) for at, label in enumerate(labels)},
        fits=fits,
        present=present,
    )


def _risks(fits: Sequence[Fit], posterior: Floats, loss: str) -> tuple[Floats, Bools]:
    """The expected loss of choosing each species, and which are the least but for sampling error."""
    distances = np.array([fit.differences / fit.shared if fit.shared else 0.0 for fit in fits])
    if loss == DISTANCE:  # A wrong choice loses the query's distance from the consensus of the species chosen.
        risks = np.where([fit.shared for fit in fits], distances, 1.0) * np.maximum(0, 1 - posterior)
        return risks, risks <= (1 + SAMPLING_ERROR) * risks.min()
    # A wrong choice loses the query's similarity to the true species: in sequence, in place, or in both.
    stakes = posterior * [fit.nearness for fit in fits]
    if loss != PLACE:
        stakes *= 1 - distances
    return stakes.sum() - stakes, stakes >= (1 - SAMPLING_ERROR) * stakes.max()


def with_places(vote: Posterior, kilometres: Floats, halving: float, loss: str, job: Job) -> Posterior:
    """Decide again, given how far the query is from each candidate's nearest record, or NaN if that is unknown.

    A candidate without a located record counts as near as the nearest one, so that missing data cost it nothing.
    """
    if np.isnan(kilometres).all():
        return vote
    nearness = 1 / (1 + np.nan_to_num(kilometres, nan=float(np.nanmin(kilometres))) / halving)
    fits = {
        label: replace(fit, kilometres=None if np.isnan(far) else float(far), nearness=float(near))
        for (label, fit), far, near in zip(vote.fits.items(), kilometres, nearness, strict=True)
    }
    placed = decide(fits, vote.present, job, kilometres.tobytes(), loss)
    return replace(vote, pick=placed.pick, tied=placed.tied, doubt=placed.doubt, values=placed.values, fits=fits)


def multiply(votes: Sequence[Posterior], job: Job, key: bytes, loss: str = MATCH) -> Posterior:
    """Join loci. Each pair of species is compared on the loci that both have."""
    labels = sorted({label for vote in votes for label in vote.fits})
    ratios, compared = np.zeros((len(labels), len(labels))), np.zeros((len(labels), len(labels)), bool)
    for vote in votes:
        worst = min(fit.score for fit in vote.fits.values())  # a species that was not listed fits no better
        scores = np.array([vote.fits[label].score if label in vote.fits else worst for label in labels])
        both = np.outer(vote.present[labels], vote.present[labels])
        ratios += both * (scores[:, np.newaxis] - scores)
        compared |= both
    parts = [[vote.fits[label] for vote in votes if label in vote.fits] for label in labels]
    differences = np.array([sum(fit.differences for fit in fits) for fits in parts])
    shared = np.array([sum(fit.shared for fit in fits) for fits in parts])
    rough = -NATS_PER_DIFFERENCE * UNSHARED_SITES * differences / np.maximum(1, shared)
    joined = against_strongest(np.where(compared, ratios, rough[:, np.newaxis] - rough))
    fits = {}
    for at, (label, own) in enumerate(zip(labels, parts, strict=True)):
        theta = float(np.average([fit.theta for fit in own], weights=[fit.shared + 1 for fit in own]))
        size = min((fit.effective_size for fit in own if fit.effective_size is not None), default=None)
        prior, mixed = max(fit.prior for fit in own), all(fit.mixed for fit in own)
        fits[label] = Fit(
            score=joined[at],
            prior=prior,
            differences=int(differences[at]),
            shared=int(shared[at]),
            theta=theta,
            effective_size=size,
            mixed=mixed,
        )
    return decide(fits, np.logical_or.reduce([vote.present for vote in votes]), job, key, loss)


def against_strongest(ratios: Floats) -> list[float]:
    """Each candidate's worst log likelihood ratio against another, given those of all pairs.

    Where all cover the same sites, these are the log likelihoods less their maximum. Elsewhere a candidate
    with short references cannot blur the comparison of two that have long ones.
    """
    scores: list[float] = ratios.min(axis=1).tolist()
    return scores


def _columns(fit: Fit, posterior: float, risk: float) -> dict[str, Cell]:
    size = fit.effective_size
    sampled = size is not None and bool(np.isfinite(size))
    columns: dict[str, Cell] = {
        "posterior": round(float(posterior), 4),
        "risk": round(float(risk), 4),
        "θ per site": float(f"{fit.theta:.3g}"),
        "effective sample size": round(size) if size is not None and sampled else None,
        "chain mixed": ("yes" if fit.mixed else "no") if sampled else "not needed",
    }
    if fit.kilometres is not None:
        columns["to nearest record (km)"] = round(fit.kilometres)
    return columns
