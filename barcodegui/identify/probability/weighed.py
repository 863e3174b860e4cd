"""A run's probabilities, held as arrays. Those of a few samples at a time are read out for their verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, repeat

import numpy as np

from barcodegui.core.arrays import Bools, Floats, Ints, group_members, ranges
from barcodegui.core.job import Job
from barcodegui.identify.calls import MissingShare
from barcodegui.identify.probability.cases import Cases
from barcodegui.identify.probability.combination import Joined
from barcodegui.identify.probability.geography import PlaceKind
from barcodegui.identify.probability.ladder import Ladder
from barcodegui.identify.probability.locus_hits import CaseHits
from barcodegui.identify.probability.species import SpeciesProbabilities


@dataclass(frozen=True, eq=False, kw_only=True)
class Weighed:
    """The probabilities are by candidate, and are described in `SpeciesProbabilities`."""

    cases: Cases
    hits: CaseHits
    candidates: Joined
    species: Floats
    by_barcode: Floats | None
    by_place: Floats | None
    range_km: Floats | None
    ladder: Ladder
    in_series: Bools  # by case
    series_counted: bool  # series clearly changed the odds of some case, in either direction
    missing: tuple[MissingShare, ...]  # from the library's own rank upwards

    def of(self, samples: Ints, job: Job) -> Iterator[SpeciesProbabilities]:
        """For each of these samples. Made only as it is asked for, each is gone before the garbage collector looks."""
        cases = self.cases.of_sample[samples]
        entries, lengths = self._entries(cases)
        numbers = self.candidates.species[entries]

        def by_species(values: Floats | None) -> Iterator[dict[int, float]]:
            if values is None:
                return repeat({})
            pairs = zip(numbers.tolist(), values[entries].tolist(), strict=True)
            return (dict(islice(pairs, length)) for length in lengths.tolist())

        likeliest = np.append(numbers, -1)[np.cumsum(lengths) - lengths].tolist()
        all_hits, ranks = self.hits.of(cases, likeliest, job), self.ladder.likeliest(cases)
        mappings = zip(*map(by_species, (self.species, self.by_barcode, self.by_place, self.range_km)), strict=False)
        for index, (case, hits) in enumerate(zip(cases.tolist(), all_hits, strict=True)):
            kind, (species, by_barcode, by_place, range_km) = self.cases.kinds[case], next(mappings)
            yield SpeciesProbabilities(
                hits=hits,
                sites=sum([one.nearest.overlap for one in hits]),
                species=species,
                ranks=ranks[index],
                genera=partial(self.ladder.genera, case),
                by_barcode=None if self.by_barcode is None else by_barcode,
                by_place=by_place if kind else None,
                range_km=range_km if kind is PlaceKind.COORDINATES else {},
                place=kind,
                in_series=self.in_series.item(case),
                unalignable=not hits and self.cases.has_unaligned_locus(case),
            )

    @cached_property
    def _by_case(self) -> tuple[Ints, Ints]:
        return group_members(self.candidates.sample, len(self.cases))

    def _entries(self, cases: Ints) -> tuple[Ints, Ints]:
        """The candidates of each case, the likeliest first, and how many it has."""
        members, starts = self._by_case
        lengths = starts[cases + 1] - starts[cases]
        indices, owners = ranges(starts[cases], lengths)
        entries = members[indices]
        return entries[np.lexsort((-self.species[entries], owners))], lengths  # Equals keep the order of their species.
