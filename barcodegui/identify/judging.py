"""Making the calls of a run's samples."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from barcodegui.core.arrays import Ints, greatest
from barcodegui.core.job import Job
from barcodegui.identify.calls import Call
from barcodegui.identify.checks import Checked
from barcodegui.identify.listed import Listed
from barcodegui.identify.verdict import Judge, Policy
from barcodegui.library.specimens import Flag
from barcodegui.library.training import Training
from barcodegui.library.within import spreads
from barcodegui.methods.engine import MethodResult


class RunJudge:
    def __init__(self, run: Checked, opinions: MethodResult, policy: Policy, listed: Listed | None) -> None:
        self._run, self._opinions = run, opinions
        self._judge = Judge(run.reference, policy, _Spreads(run, policy.confidence), listed)

    def calls(self, flags: Mapping[int, tuple[Flag, ...]], job: Job) -> list[Call]:
        """A call for each of these samples. Those with the same sequences, place, vote and flags are judged once."""
        samples, votes, by_locus = self._run.samples, self._opinions.votes, self._opinions.by_locus
        cases = self._run.weighed.cases.of_sample[list(flags)].tolist()
        firsts: dict[tuple[int, int, tuple[Flag, ...]], int] = {}
        judged_as = [
            firsts.setdefault((case, id(votes[index]), own), index)
            for case, (index, own) in zip(cases, flags.items(), strict=True)
        ]
        distinct, judged = np.array(list(firsts.values()), np.int64), {}
        for index, chances in self._run.chances(distinct, job):
            judged[index] = self._judge.call(samples.ids[index], votes[index], by_locus[index], chances, flags[index])
        return [
            judged[index]
            if index == first and not samples.taxa[index].label
            else replace(judged[first], query=samples.ids[index], field_name=samples.taxa[index].label)
            for index, first in zip(flags, judged_as, strict=True)
        ]


class _Spreads:
    """The greatest distance within a species, for the reasons. Most that they will ask for are measured together."""

    def __init__(self, run: Checked, confidence: float) -> None:
        self._run, weighed = run, run.weighed
        self._known: dict[tuple[Training, int], float] = {}
        cases, species = weighed.candidates.sample, weighed.candidates.species
        most = greatest(cases, weighed.species, len(weighed.cases))
        likeliest = (weighed.species == most[cases]) & (weighed.species < confidence)
        for held in weighed.cases.matched:
            training, matches = held.search.training, held.search.scores.matches
            nearest = matches.group[matches.starts[held.queries[most[held.owners] < confidence]]]
            wanted = np.union1d(nearest, species[likeliest & np.isin(cases, held.owners)])
            self._measure(training, wanted[training.row_counts[wanted] > 1])

    def __call__(self, training: Training, species: int) -> float:
        if (training, species) not in self._known:
            if training.row_counts.item(species) < 2:
                return math.nan
            self._measure(training, np.array([species]))
        return self._known[training, species]

    def _measure(self, training: Training, species: Ints) -> None:
        found = spreads(training, species, self._run.metric, self._run.job.inner())
        self._known.update(((training, one), spread) for one, spread in zip(species.tolist(), found, strict=True))
