"""A run's samples without repeats: those with the same sequences and place are weighed once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from barcodegui.core.arrays import Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify.probability import geography
from barcodegui.identify.probability.calibration import Search, search_locus
from barcodegui.identify.probability.geography import PlaceKind
from barcodegui.library.neighbours import locus_training
from barcodegui.library.places import Places, Ranges, places_of
from barcodegui.library.specimens import Locus, Reference, Samples

Held = tuple[tuple[int, int], ...]  # a sample's sequences, each as a search and a query of it


@dataclass(frozen=True, eq=False)
class Sequences:
    """The sequences that the cases have at one locus."""

    search: Search
    queries: Ints  # of the search
    owners: Ints  # the case of each


@dataclass(frozen=True, eq=False)
class Cases:
    """Their order depends on the sequences and places alone, and not on the order of the samples."""

    searches: Sequence[Search]  # one for each locus that both the library and the samples have
    of_sample: Ints
    held: list[Held]
    kinds: list[PlaceKind]
    places: Places

    @classmethod
    def of(cls, reference: Reference, samples: Samples, metric: Metric, job: Job) -> "Cases":
        searches, held = _search(reference, samples, metric, job)
        places, kinds = places_of(samples), [PlaceKind.NONE] * len(samples)
        keys: Sequence[tuple[object, ...]] = held
        if places.located.any() or any(places.countries):
            kinds = geography.place_kinds(Ranges.of(reference), places)
            keys = [
                (own, kind, "" if not kind else country if kind is PlaceKind.COUNTRY else point.tobytes())
                for own, kind, country, point in zip(held, kinds, places.countries, places.points, strict=True)
            ]
        example = dict(zip(keys, range(len(keys)), strict=True))
        chosen = [example[key] for key in sorted(example)]
        numbers = {keys[sample]: number for number, sample in enumerate(chosen)}
        return cls(
            searches=searches,
            of_sample=np.array([numbers[key] for key in keys], np.int64),
            held=[held[sample] for sample in chosen],
            kinds=[kinds[sample] for sample in chosen],
            places=Places(places.points[chosen], tuple([places.countries[sample] for sample in chosen])),
        )

    def __len__(self) -> int:
        return len(self.held)

    def has_unaligned_locus(self, case: int) -> bool:
        return any(not self.searches[search].training.aligned for search, _ in self.held[case])

    @cached_property
    def sequences(self) -> list[Sequences]:
        """For each search."""
        searches, queries = np.fromiter(chain.from_iterable(chain.from_iterable(self.held)), np.int64).reshape(-1, 2).T
        owners = np.repeat(np.arange(len(self)), list(map(len, self.held)))
        return [
            Sequences(search, queries[searches == number], owners[searches == number])
            for number, search in enumerate(self.searches)
        ]

    @cached_property
    def matched(self) -> list[Sequences]:
        """Of `sequences`, those that can be compared with some named record."""
        found = []
        for held in self.sequences:
            kept = held.search.scores.matches.lengths[held.queries] > 0
            found.append(Sequences(held.search, held.queries[kept], held.owners[kept]))
        return found


def shared_loci(reference: Reference, samples: Samples) -> dict[Locus, Locus]:
    """Each locus of the library that has named sequences, with the samples' sequences there, if they have any."""
    pairs = ((locus, samples.locus(locus.name)) for locus in reference.loci)
    return {
        locus: placed
        for locus, placed in pairs
        if placed and len(placed.owners) and locus_training(reference, locus).row_counts.any()
    }


def search_samples(reference: Reference, loci: Mapping[Locus, Locus], metric: Metric, job: Job) -> None:
    """Make the searches of `Cases.of` ahead of it, at the `shared_loci`. The library keeps their results."""
    for number, (locus, placed) in enumerate(loci.items()):
        step = job.part(number / len(loci), (number + 1) / len(loci))
        locus_training(reference, locus).nearest_species(placed.haplotypes[0], metric, step)


def _search(reference: Reference, samples: Samples, metric: Metric, job: Job) -> tuple[list[Search], list[Held]]:
    searches: list[Search] = []
    held: list[Held] = [()] * len(samples)
    loci = shared_loci(reference, samples)
    for number, (locus, placed) in enumerate(loci.items()):
        distinct, queries = placed.haplotypes
        order = np.argsort(queries, kind="stable")
        for owner, query in zip(placed.owners[order].tolist(), queries[order].tolist(), strict=True):
            held[owner] += ((number, query),)
        step = job.part(number / len(loci), (number + 1) / len(loci))
        searches.append(search_locus(reference, locus, distinct, metric, step))
    return searches, held
