"""A conditional logit: which of some candidates is right, or none of them."""

from dataclasses import dataclass

import numpy as np

from barcodegui.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Choices:
    terms: Floats  # trial, candidate, term
    offered: Bools  # trial, candidate
    right: Ints  # the right candidate of each trial, or -1
    weights: Floats

    def take(self, trials: Ints | Bools) -> "Choices":
        return Choices(self.terms[trials], self.offered[trials], self.right[trials], self.weights[trials])


def probabilities(log_odds: Floats) -> Floats:
    """Of each candidate, from its log odds against "none"."""
    odds = np.exp(np.minimum(log_odds, 30))
    shares: Floats = odds / (1 + odds.sum(axis=-1, keepdims=True))
    return shares


def fit(choices: Choices, prior: Floats, strength: float) -> Floats:
    """The most probable coefficients under a normal prior of this precision, by Newton's method."""
    flat = choices.terms.reshape(-1, len(prior))
    chosen = np.arange(choices.offered.shape[1]) == choices.right[:, np.newaxis]
    weights, coefficients = choices.weights[:, np.newaxis], prior.copy()
    for _ in range(50):
        p = probabilities(np.where(choices.offered, choices.terms @ coefficients, -np.inf))
        gradient = ((chosen - p) * weights).ravel() @ flat - strength * (coefficients - prior)
        means = np.matmul(p[:, np.newaxis], choices.terms)[:, 0]
        likely = np.flatnonzero(p.ravel() > 1e-4)  # the rest barely bend the curve, and the gradient stays exact
        curvature = (flat[likely].T * (p * weights).ravel()[likely]) @ flat[likely] - (means * weights).T @ means
        step = np.linalg.solve(curvature + strength * np.eye(len(prior)), gradient)
        largest = float(np.abs(step).max())
        coefficients += step / max(1.0, largest)
        if largest < 1e-2:
            break
    return coefficients
