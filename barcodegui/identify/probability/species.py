"""What the evidence says of one sample: its probability of being in each near species, and in each higher taxon."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from typing import NamedTuple

from barcodegui.core.arrays import Floats
from barcodegui.core.values import value
from barcodegui.identify.calls import RankCall
from barcodegui.identify.probability.geography import PlaceKind
from barcodegui.library.matches import Matches
from barcodegui.library.outliers import Outlier
from barcodegui.library.training import Training

LIKELY = 0.5


class Match(NamedTuple):
    distance: float
    row: int  # of the locus
    specimen: int
    overlap: int
    chance: float  # of this species by this sequence alone, if the sample's is in the library


def matches_from(found: Matches, training: Training, chances: Floats) -> Iterator[Match]:
    """A `Match` for each entry."""
    columns = found.distance, found.row, training.owners[found.row], found.overlap, chances
    return map(partial(tuple.__new__, Match), zip(*(column.tolist() for column in columns), strict=True))


@value
class LocusHits:
    """What the library shows around one sequence."""

    training: Training
    matches: dict[int, Match]  # by species, nearest first
    first: Match
    known: float  # the log odds, by this sequence alone, that its species is in the library
    variation: float  # hardly any specimen of the library is further than this from its own species
    unnamed: Match | None  # a record without a species that is nearer than all of them
    short: bool  # few sites could be compared
    far: bool  # from everything
    outlier: Outlier | None  # the nearest reference, if it is far from the rest of its genus

    @property
    def nearest(self) -> Match:
        """Named or not."""
        return self.unnamed or self.first

    @property
    def locus_name(self) -> str:
        return self.training.locus.name if self.training.locus else ""

    def rival_of(self, species: int) -> int | None:
        """The nearest other species."""
        for other in self.matches:
            if other != species:
                return other
        return None

    def support(self, species: int) -> float:
        """The probability of a species by this sequence alone, were a missing one as likely as not beforehand."""
        match = self.matches.get(species)
        return match.chance / (1 + math.exp(-self.known)) if match else 0.0


@value
class SpeciesProbabilities:
    """A sample with no usable sequence has no `ranks`."""

    hits: Sequence[LocusHits] = ()  # at the best-stocked locus first
    sites: int = 0  # compared with the nearest specimen, over all loci
    species: Mapping[int, float] = field(default_factory=dict)  # the likeliest first
    ranks: tuple[RankCall, ...] = ()  # the likeliest taxon at each higher rank, highest first
    genera: Callable[[], Mapping[int, float]] = dict  # the probability of each genus by node, which is seldom needed
    by_barcode: Mapping[int, float] | None = None  # `species` without the place and the checklist, if either counts
    by_place: Mapping[int, float] | None = None  # and with the place alone, if that counts
    range_km: Mapping[int, float] = field(default_factory=dict)  # from the sample to each species' nearest record
    place: PlaceKind = PlaceKind.NONE  # what was known of it, and counted
    in_series: bool = False  # it would be likely to be of a known species, and other samples like it count against that
    unalignable: bool = False  # it is of the locus, but too distant for any pairwise alignment

    @property
    def missing(self) -> float:
        return 1 - sum(self.species.values())

    @property
    def nearest_species(self) -> int:
        return next(iter(self.hits[0].matches))

    def match(self, species: int) -> Match | None:
        """At the first locus that has one."""
        for seen in self.hits:
            if species in seen.matches:
                return seen.matches[species]
        return None

    def distance(self, species: int) -> float | None:
        found = self.match(species)
        return found.distance if found else None

    def deciding_locus_first(self) -> "SpeciesProbabilities":
        """Sort the loci so that the one quoted in the reason comes first.

        That is the one most in favour of the likeliest species or, if that is unsure, the one most against it.
        """
        if len(self.hits) < 2:
            return self
        likeliest, probability = next(iter(self.species.items()))
        sign = -1 if probability > LIKELY else 1

        def support(seen: LocusHits) -> float:
            return sign * seen.support(likeliest) if likeliest in seen.matches else math.inf

        return replace(self, hits=sorted(self.hits, key=support))

    def as_near_as(self, species: int) -> Collection[int]:
        """Other species that no sequence of the sample puts further off than this one."""
        common: set[int] | None = None
        for seen in self.hits:
            if own := seen.matches.get(species):
                near = {other for other, match in seen.matches.items() if match.distance <= own.distance}
                common = near if common is None else near & common
        return common - {species} if common else ()
