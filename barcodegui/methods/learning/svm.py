"""One-against-one support vector machines on a given kernel, solved by SMO (Fan, Chen and Lin 2005)."""

import math
from dataclasses import dataclass

import numpy as np

from barcodegui.core.arrays import Codes, Floats, Ints
from barcodegui.core.job import Job
from barcodegui.core.kernels import kernel

TOLERANCE = 1e-3  # as in LIBSVM
MOST_STEPS = 1_000_000


@dataclass(frozen=True, eq=False)
class Machines:
    """Class c holds the examples starts[c]:starts[c + 1]."""

    gram: Floats
    starts: Ints
    bounds: Floats  # on each example's multipliers: the cost, times the rows that it stands for
    alphas: Floats  # example, opposing class
    biases: Floats  # class, opposing class

    @classmethod
    def fit(cls, gram: Floats, starts: Ints, bounds: Floats, job: Job) -> "Machines":
        classes = len(starts) - 1
        machines = cls(gram, starts, bounds, np.zeros((len(gram), classes)), np.zeros((classes, classes)))

        def train(first: int, last: int) -> None:
            for own in range(first, last):
                machines._train(own, np.arange(own + 1, classes), job)

        job.map_ranges(train, classes - 1, 16)
        return machines

    def margins(self, similarity: Floats) -> Floats:
        """How far a query lies on the side of each class against each other class."""
        pulls = np.zeros_like(self.biases)
        _sum_pulls(self.alphas, self.starts, similarity, pulls)
        margins: Floats = pulls - pulls.T + self.biases
        return margins

    def margins_without(self, similarity: Floats, own: int, bounds: Floats, job: Job) -> Floats:
        """The margins had class `own` been trained with these lower bounds. Only machines that change are refitted."""
        margins = self.margins(similarity)
        lowered = np.flatnonzero(bounds < self.bounds)
        alphas = self.alphas[lowered]
        opponents = np.flatnonzero(((alphas > 0) & (alphas >= bounds[lowered, None])).any(axis=0))
        if len(opponents):
            _train(
                self.gram, self.starts, bounds, own, opponents, job.stop, *self._scratch(),
                self.alphas, margins, similarity,
            )  # fmt: skip
            job.check()
        return margins

    def _train(self, own: int, opponents: Ints, job: Job) -> None:
        _train(
            self.gram, self.starts, self.bounds, own, opponents, job.stop, *self._scratch(),
            self.alphas, self.biases, np.empty(0, np.float32),
        )  # fmt: skip
        job.check()

    def _scratch(self) -> tuple[Ints, Floats]:
        return np.empty(len(self.gram), np.uint32), np.empty((4, len(self.gram)))


@kernel
def _sum_pulls(alphas: Floats, starts: Ints, similarity: Floats, pulls: Floats) -> None:
    for own in range(len(pulls)):
        totals = pulls[own]
        for example in range(starts[own], starts[own + 1]):
            row, weight = alphas[example], similarity[example]
            for other in range(len(totals)):
                totals[other] += weight * row[other]


@kernel
def _train(
    gram: Floats, starts: Ints, bounds: Floats, own: int, opponents: Ints, stop: Codes, members: Ints,
    scratch: Floats, alphas: Floats, results: Floats, similarity: Floats,
) -> None:  # fmt: skip
    """Solve the machines of `own` against each opponent, starting from `alphas`.

    Without a query's `similarity`, the solutions go to `alphas` and their biases to `results`.
    With one, `alphas` is left as it is and `results` gets the query's margins.
    """
    signed, low, high, errors = scratch[0], scratch[1], scratch[2], scratch[3]
    for other in opponents:
        size = 0
        before = after = 0.0
        for example in range(starts[own], starts[own + 1]):
            members[size], low[size], high[size] = example, 0, bounds[example]
            signed[size] = min(alphas[example, other], bounds[example])
            before += alphas[example, other]
            after += signed[size]
            size += 1
        ours = size
        for example in range(starts[other], starts[other + 1]):
            members[size], low[size], high[size] = example, -bounds[example], 0
            signed[size] = -alphas[example, own] * (after / before if before else 0)  # both sides must sum alike
            size += 1
        for i in range(size):
            errors[i] = 1 if i < ours else -1
        for i in range(size):
            if signed[i]:
                for j in range(size):
                    errors[j] -= signed[i] * gram[members[i], members[j]]

        result = _solve(gram, members[:size], low, high, signed, errors, stop)
        for i in range(size):
            if len(similarity):
                result += signed[i] * similarity[members[i]]
            else:
                alphas[members[i], other if i < ours else own] = abs(signed[i])
        results[own, other], results[other, own] = result, -result


@kernel
def _solve(
    gram: Floats, members: Ints, low: Floats, high: Floats, signed: Floats, errors: Floats, stop: Codes
) -> float:
    """Improve the signed multipliers until optimal, and return the bias. The kernel's diagonal must be 1."""
    most = least = 0.0
    for _ in range(MOST_STEPS):
        most, least, up = -math.inf, math.inf, 0
        for i in range(len(members)):
            if signed[i] < high[i] and errors[i] > most:
                most, up = errors[i], i
            if signed[i] > low[i] and errors[i] < least:
                least = errors[i]
        if most - least < TOLERANCE or stop[0]:
            break
        rising = gram[members[up]]
        best, step, down = 0.0, 0.0, 0
        for i in range(len(members)):
            if signed[i] > low[i] and errors[i] < most:
                length = (most - errors[i]) / max(1e-12, 2.0 - 2.0 * rising[members[i]])
                if length * (most - errors[i]) > best:
                    best, step, down = length * (most - errors[i]), length, i
        step = min(step, high[up] - signed[up], signed[down] - low[down])
        signed[up] = high[up] if high[up] - signed[up] - step < 1e-12 else signed[up] + step
        signed[down] = low[down] if signed[down] - low[down] - step < 1e-12 else signed[down] - step
        falling = gram[members[down]]
        for i in range(len(members)):
            errors[i] -= step * (rising[members[i]] - falling[members[i]])
    return (most + least) / 2
