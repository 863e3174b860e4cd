"""Running a method on specimens: one analysis per locus, then a vote of haplotypes and loci."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.library.neighbours import locus_training
from barcodegui.library.specimens import Locus, Reference, Samples, Specimens
from barcodegui.library.training import Training
from barcodegui.methods.base import Method
from barcodegui.methods.single_locus import (
    classify_rows,
    leave_rows_out,
    success,
    success_without_self,
    testable_rows,
)
from barcodegui.methods.vote import Outcome, Vote


@dataclass(frozen=True)
class MethodResult:
    """Species are places in `Reference.species`."""

    specimens: Ints  # of the samples, or of the library in leave-one-out
    votes: Sequence[Vote]  # one for each of those
    by_locus: Sequence[Mapping[str, Vote]]  # and its vote at each locus that it has
    notes: tuple[str, ...]
    tables: tuple[Table, ...]


@dataclass(frozen=True)
class _LocusRun:
    name: str
    training: Training
    owners: Ints
    codes: Codes
    outcome: Outcome
    weights: Sequence[float]
    left_out: Ints | None = None  # each row's own species, in leave-one-out

    def lacks(self, species: int, row: int) -> bool:
        """Whether this row was named without any reference of the species."""
        own = self.left_out is not None and self.left_out[row] == species
        return bool(self.training.sizes[species] <= own)


def classify_samples(reference: Reference, samples: Samples, method: Method, job: Job) -> MethodResult:
    """A vote for every sample; one with no usable sequence has no pick."""
    pairs = [(ours, theirs) for ours in reference.loci if (theirs := samples.locus(ours.name)) and len(theirs.owners)]
    runs = []
    for index, (locus, placed) in enumerate(pairs):
        step = job.part(index / len(pairs), (index + 1) / len(pairs))
        training, codes = locus_training(reference, locus), placed.alignment.codes
        weight = 1.0
        if len(pairs) > 1 and method.weighs_loci_by_success:
            weight, step = success(method, training, step.part(0, 0.5)), step.part(0.5, 1)
        outcome = classify_rows(method, training, codes, step, [samples.ids[i] for i in placed.owners.tolist()])
        runs.append(_LocusRun(locus.name, training, placed.owners, codes, outcome, [weight] * len(codes)))
    return _join(method, reference, samples, np.arange(len(samples)), runs, job)


def leave_one_out(reference: Reference, method: Method, job: Job, specimens: Ints | None = None) -> MethodResult:
    """A vote for each specimen whose species has another (or each of `specimens`), made without it."""
    specimens = testable_specimens(reference) if specimens is None else specimens
    runs = []
    for index, locus in enumerate(reference.loci):
        training = locus_training(reference, locus)
        # Also rows whose species has no other at this locus: leaving them out would use their name.
        rows = np.flatnonzero(np.isin(locus.owners, specimens))
        if not len(rows) or len(np.unique(locus.owners[training.labels >= 0])) < 2:
            continue
        step = job.part(index / len(reference.loci), (index + 1) / len(reference.loci))
        outcome = leave_rows_out(method, training, rows, step)
        weights = [1.0] * len(rows)
        if len(reference.loci) > 1 and method.weighs_loci_by_success:
            weights = success_without_self(training, rows, outcome.votes)
        owners, codes, labels = training.owners[rows], training.codes[rows], training.labels[rows]
        runs.append(_LocusRun(locus.name, training, owners, codes, outcome, weights, labels))
    return _join(method, reference, reference, specimens, runs, job)


def testable_specimens(reference: Reference) -> Ints:
    """Specimens that share a locus with another of their species."""
    return np.unique(np.concatenate([testable_at(reference, locus) for locus in reference.loci]))


def testable_at(reference: Reference, locus: Locus) -> Ints:
    return np.unique(locus.owners[testable_rows(locus_training(reference, locus))])


def _join(
    method: Method, reference: Reference, queries: Specimens, specimens: Ints, runs: Sequence[_LocusRun], job: Job
) -> MethodResult:
    held: dict[int, list[tuple[_LocusRun, int]]] = {specimen: [] for specimen in specimens.tolist()}
    for run in runs:
        for row, owner in enumerate(run.owners.tolist()):
            held[owner].append((run, row))
    joined = [_combine(method, rows, job) for rows in held.values()]
    placed = method.weigh_places(joined, reference, queries, specimens, job)
    by_locus = [
        {rows[0][0].name: vote}
        if len(rows) == 1
        else {run.name: _combine(method, [pair for pair in rows if pair[0] is run], job) for run, _ in rows}
        for rows, vote in zip(held.values(), placed.votes, strict=True)
    ]
    tables = tuple(
        replace(table, title=f"{run.name}: {table.title}") if len(runs) > 1 else table
        for run in runs
        for table in run.outcome.tables
    )
    return MethodResult(specimens, placed.votes, by_locus, (*_notes(runs), *placed.notes), tables)


def _notes(runs: Sequence[_LocusRun]) -> tuple[str, ...]:
    """Each note once, after the loci that it concerns unless that is all of them."""
    loci = {note: [run.name for run in runs if note in run.outcome.notes] for one in runs for note in one.outcome.notes}
    return tuple(note if len(names) == len(runs) else f"{', '.join(names)}: {note}" for note, names in loci.items())


def _combine(method: Method, rows: Sequence[tuple[_LocusRun, int]], job: Job) -> Vote:
    if len(rows) == 1:
        run, row = rows[0]
        return run.outcome.votes[row]
    if not rows:
        return Vote()
    job.check()
    votes = [run.outcome.votes[row] for run, row in rows]
    key = b"".join(sorted(run.codes[row].tobytes().rstrip(b"\0") for run, row in rows))
    leaders = sorted({species for vote in votes for species in vote.first})
    votes = [_ballot(run, row, leaders) for run, row in rows]
    joined = method.combine(votes, [run.weights[row] for run, row in rows], job, key)
    notes = dict.fromkeys(f"{run.name}: {vote.note}" for (run, _), vote in zip(rows, votes, strict=True) if vote.note)
    local = any(vote.on_neighbourhood for vote in votes)
    return replace(joined, note=joined.note or "\n".join(notes), on_neighbourhood=local)


def _ballot(run: _LocusRun, row: int, leaders: Sequence[int]) -> Vote:
    """A locus cannot speak against a species that it lacks: if that leads at another locus, it shares first place."""
    vote = run.outcome.votes[row]
    if vote.first and (absent := [species for species in leaders if run.lacks(species, row)]):
        level = dict.fromkeys(absent, max(vote.support.values()))
        vote = replace(vote, support={**vote.support, **level}, tied=(*vote.first, *absent))
    return replace(vote, doubt=f"{run.name}: {vote.doubt}") if vote.doubt else vote
