"""A run's probabilities, held as arrays. Those of a few samples at a time are read out for their verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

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

    def of(self, samples: Ints, job: Job) -> list[SpeciesProbabilities]:
        """For each of these samples. Those with the same sequences and place share one object."""
        cases, of_sample = np.unique(self.cases.of_sample[samples], return_inverse=True)
        species, by_barcode, by_place, range_km = self._by_species(cases)
        hits = self.hits.of(cases, [next(iter(own), -1) for own in species], job)
        ranks, in_series = self.ladder.likeliest(cases), self.in_series[cases].tolist()
        found = []
        for index, (case, own) in enumerate(zip(cases.tolist(), hits, strict=True)):
            kind = self.cases.kinds[case]
            found.append(
                SpeciesProbabilities(
                    hits=own,
                    sites=sum([one.nearest.overlap for one in own]),
                    species=species[index],
                    ranks=ranks[index],
                    genera=partial(self.ladder.genera, case),
                    by_barcode=by_barcode[index] if by_barcode else None,
                    by_place=by_place[index] if kind else None,
                    range_km=range_km[index] if kind is PlaceKind.COORDINATES else {},
                    place=kind,
                    in_series=in_series[index],
                    unalignable=not own and self.cases.has_unaligned_locus(case),
                )
            )
        return [found[index] for index in of_sample.tolist()]

    @cached_property
    def _by_case(self) -> tuple[Ints, Ints]:
        return group_members(self.candidates.sample, len(self.cases))

    def _by_species(self, cases: Ints) -> list[Sequence[dict[int, float]]]:
        """Each kind of value as a mapping for each case, with the likeliest species first; empty if there is none."""
        members, starts = self._by_case
        lengths = starts[cases + 1] - starts[cases]
        indices, owners = ranges(starts[cases], lengths)
        entries = members[indices]
        entries = entries[np.lexsort((-self.species[entries], owners))]  # Equals stay in the order of their species.
        species = self.candidates.species[entries].tolist()

        def mappings(values: Floats) -> list[dict[int, float]]:
            pairs = zip(species, values[entries].tolist(), strict=True)
            return [dict(islice(pairs, length)) for length in lengths.tolist()]

        kinds = self.species, self.by_barcode, self.by_place, self.range_km
        return [[] if values is None else mappings(values) for values in kinds]
