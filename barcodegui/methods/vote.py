"""A method's result for one sequence or specimen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from barcodegui.core.job import Job
from barcodegui.core.table import Cell, Table
from barcodegui.core.values import value


@value
class Vote:
    """Species are indices into `Training.species`. By default a vote has no pick."""

    pick: int = -1
    support: Mapping[int, float] = field(default_factory=dict)  # from 0 to 1, summing to at most 1
    tied: tuple[int, ...] = ()  # all that share first place, if several do
    note: str = ""  # how the pick came about, for the user
    doubt: str = ""  # why the method's own published rule doubts the pick
    values: Mapping[int, Mapping[str, Cell]] = field(default_factory=dict)  # more columns, by candidate
    on_neighbourhood: bool = field(default=False, kw_only=True)  # the method saw only the references near the query

    @property
    def first(self) -> tuple[int, ...]:
        """All the species in first place."""
        return self.tied or ((self.pick,) if self.pick >= 0 else ())


@dataclass(frozen=True)
class Outcome:
    votes: Sequence[Vote]
    notes: tuple[str, ...] = ()  # sentences on how the method was run
    tables: tuple[Table, ...] = ()


def majority(scores: Mapping[int, float], job: Job, key: bytes) -> Vote:
    """The species with the highest score. A tie is drawn at random, keyed by the query's codes less any padding."""
    total = sum(scores.values())
    if total <= 0:
        return Vote()
    if len(scores) == 1:
        return _unanimous(*scores)
    best = max(scores.values())
    first = sorted(species for species, score in scores.items() if score >= best * (1 - 1e-9))
    support = {species: score / total for species, score in scores.items() if score > 0}
    if len(first) == 1:
        return Vote(first[0], support)
    return Vote(first[job.rng("tie", key.rstrip(b"\0")).integers(len(first))], support, tuple(first))


@lru_cache(maxsize=1 << 16, typed=True)
def _unanimous(species: int) -> Vote:
    """Most votes of a large run are for one species alone, so they share one object."""
    return Vote(species, {species: 1.0})
