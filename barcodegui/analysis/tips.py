"""A sequence as the figures label it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from barcodegui.core.calls import Call, Verdict
from barcodegui.core.records import NO_META
from barcodegui.core.specimens import Reference


@dataclass(frozen=True, slots=True)
class Tip:
    id: str
    name: str = ""  # a specimen's taxon, or a sample's identification
    species: str = ""  # the name that it counts under, if any
    sample: bool = False
    verdict: Verdict | None = None
    needs_review: bool = False
    twins: tuple[str, ...] = ()  # other specimens of that name with the same sequence, for which it stands
    meta: Mapping[str, str] = field(default_factory=lambda: NO_META)

    @property
    def specimens(self) -> int:
        return 0 if self.sample else 1 + len(self.twins)

    @property
    def title(self) -> str:
        return f"{self.id}|{self.name}" if self.name else self.id


def specimen_tip(reference: Reference, specimen: int, twins: tuple[str, ...] = ()) -> Tip:
    species = reference.names[specimen]
    name = species or str(reference.taxa[specimen])
    return Tip(reference.ids[specimen], name, species, twins=twins, meta=reference.meta[specimen])


def sample_tip(sample: str, call: Call | None) -> Tip:
    """Only a sample that nobody need look at counts under a species, and so may be folded away with it."""
    if call is None:
        return Tip(sample, sample=True)
    species = "" if call.needs_review else call.species
    return Tip(sample, call.identification, species, True, call.verdict, call.needs_review)
