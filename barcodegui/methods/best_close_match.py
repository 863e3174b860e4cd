"""Best close match (Meier et al. 2006)."""

from dataclasses import dataclass, replace

import numpy as np

from barcodegui.core.arrays import Codes, Floats, Ints, group_members
from barcodegui.core.distance import Metric, distance_matrix
from barcodegui.core.job import Job
from barcodegui.core.parameters import parameter
from barcodegui.methods.base import Method
from barcodegui.methods.knn import nearest_voters
from barcodegui.methods.neighbours import aligned_around
from barcodegui.methods.training import Training
from barcodegui.methods.vote import Outcome, Vote, majority

FALLBACK_THRESHOLD = 0.01  # BOLD's, for a library with no two specimens of a species
MOST_ROWS = 400  # of a species; a larger one is sampled and its pairs weighted up
MOST_SPECIES = 20_000


@dataclass(frozen=True)
class BestCloseMatch(Metric, Method):
    name = "best-close-match"
    title = "Best close match"
    summary = (
        "Takes the species of the nearest specimen if that lies within a threshold; a tie between species is ambiguous."
    )
    citation = (
        "Meier R, Shiyang K, Vaidya G, Ng PKL (2006). DNA barcoding and taxonomy in Diptera: a tale of high "
        "intraspecific variability and low identification success. Systematic Biology 55: 715–728."
    )
    needs_columns = False

    threshold: float = parameter(
        0.0,
        "Threshold",
        "The furthest that a match may be. 0 takes the 95th percentile of the distances within species.",
        low=0,
        high=50,
        unit="%",
    )

    def classify(self, training: Training, queries: Codes, job: Job) -> Outcome:
        return self._vote(training, queries, job, None)

    def leave_one_out(self, training: Training, rows: Ints, job: Job) -> Outcome:
        """As in TaxonDNA, one threshold from the whole library serves all."""
        return self._vote(training, training.codes[rows], job, training.owners[rows])

    def _vote(self, training: Training, queries: Codes, job: Job, skip: Ints | None) -> Outcome:
        limit = self.threshold / 100 or intraspecific_threshold(training, self, job.part(0, 0.3))
        voters = nearest_voters(training, queries, 1, self, job.part(0.3, 1), skip)
        hits = training.nearest_species(queries, self, job.inner(), skip)
        votes = []
        for counts, query, distance in zip(voters, queries, hits.distance[:, 0].tolist(), strict=True):
            vote = majority(dict.fromkeys(counts, 1.0), job, query.tobytes())
            if counts and distance > limit:
                vote = Vote(doubt=f"No match: the nearest specimen is {distance:.2%} away, beyond {limit:.2%}.")
            elif vote.tied:
                vote = replace(vote, doubt="Ambiguous: several species are equally near.")
            votes.append(vote)
        return Outcome(votes, (f"The threshold for a close match was {limit:.2%}.",))


def intraspecific_threshold(training: Training, metric: Metric, job: Job) -> float:
    """The distance below which 95% of the pairs within species lie."""

    def learn() -> float:
        members, starts = group_members(training.labels, len(training.species))
        species = np.flatnonzero(np.diff(starts) > 1)
        species = species[:: -(-len(species) // MOST_SPECIES) or 1]
        found = job.map(lambda s: _pairs(training, members[starts[s] : starts[s + 1]], metric, job), species.tolist())
        distances = np.concatenate([np.empty(0), *(values for values, _ in found)])
        if not len(distances):
            return FALLBACK_THRESHOLD
        weights = np.concatenate([np.full(len(values), weight) for values, weight in found])
        return float(np.quantile(distances, 0.95, weights=weights, method="inverted_cdf"))

    return training.derived(("threshold", metric.metric), learn)


def _pairs(training: Training, rows: Ints, metric: Metric, job: Job) -> tuple[Floats, float]:
    most = MOST_ROWS if training.aligned else MOST_ROWS // 10
    chosen = rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]
    codes = aligned_around(training, chosen, training.codes[chosen[0]])[0].codes
    matrix = distance_matrix(codes, metric, job.inner(), training.diploid)
    owners = training.owners[chosen]
    weight = len(rows) * (len(rows) - 1) / (len(chosen) * (len(chosen) - 1))
    return matrix[(owners[:, np.newaxis] < owners) & ~np.isnan(matrix)], weight
