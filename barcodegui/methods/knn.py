"""k nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.core.parameters import parameter
from barcodegui.library.matches import with_ties
from barcodegui.library.training import Training
from barcodegui.methods.base import AUSTERLITZ, Method
from barcodegui.methods.vote import Outcome, majority


@dataclass(frozen=True)
class NearestNeighbour(Metric, Method):
    name = "knn"
    title = "Nearest neighbour"
    summary = "It takes the commonest species among the nearest library specimens; all at an equal distance vote."
    citation = AUSTERLITZ
    needs_columns = False

    k: int = parameter(1, "Neighbours", "How many of the nearest specimens vote. One is usually best.", low=1, high=100)

    def classify(self, training: Training, queries: Codes, job: Job) -> Outcome:
        return self._vote(training, queries, job, None)

    def leave_one_out(self, training: Training, rows: Ints, job: Job) -> Outcome:
        return self._vote(training, training.codes[rows], job, training.owners[rows])

    def _vote(self, training: Training, queries: Codes, job: Job, skip: Ints | None) -> Outcome:
        voters = nearest_voters(training, queries, self.k, self, job, skip)
        return Outcome([majority(counts, job, query.tobytes()) for counts, query in zip(voters, queries, strict=True)])


def nearest_voters(
    training: Training, queries: Codes, k: int, metric: Metric, job: Job, skip: Ints | None
) -> list[dict[int, int]]:
    """For each query, how many rows of each species are no further than its k-th nearest."""
    if k == 1:
        groups, hits = training.labels, training.nearest_species(queries, metric, job, skip)
    else:
        pairs = training.index.haplotype * len(training.species) + training.labels
        groups = np.where(training.labels >= 0, np.unique(pairs, return_inverse=True)[1], -1)
        hits = training.index.search(queries, groups, k + 4, metric, job, skip)
    reached = np.minimum((hits.count.cumsum(axis=1) < k).sum(axis=1), np.maximum(0, (hits.group >= 0).sum(axis=1) - 1))
    radius = hits.distance[np.arange(len(queries)), reached]
    found = with_ties(training, hits, queries, groups, radius, metric, job.silent(), skip)
    found = found.only(found.distance <= radius[found.query])
    voters: list[dict[int, int]] = [{} for _ in range(len(queries))]
    entries = found.query.tolist(), training.labels[found.row].tolist(), found.count.tolist()
    for query, species, count in zip(*entries, strict=True):
        voters[query][species] = voters[query].get(species, 0) + count
    return voters
