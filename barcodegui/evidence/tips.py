"""A sequence as the figures label it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields

from barcodegui.core.values import value
from barcodegui.identify.calls import Call, Verdict
from barcodegui.io.records import NO_META
from barcodegui.library.specimens import Reference
from barcodegui.taxonomy.identification import Identification, Label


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

    def stands_for(self, id: str) -> bool:
        return id == self.id or id in self.twins

    @property
    def title(self) -> str:
        return f"{self.id}|{self.name}" if self.name else self.id


def specimen_tip(reference: Reference, specimen: int, twins: tuple[str, ...] = ()) -> Tip:
    species = reference.names[specimen]
    name = species or str(reference.taxa[specimen])
    return Tip(reference.ids[specimen], name, species, twins=twins, meta=reference.meta[specimen])


@value
class DecidedCall(Call):
    """A call with the name, or the lack of one, that the user has decided on."""

    _: KW_ONLY
    decided: Identification


def as_decided(calls: Mapping[str, Call], names: Mapping[str, Identification]) -> dict[str, Call]:
    """The calls for labelling figures, where the user's names show and are marked as theirs."""
    return dict(calls) | {
        sample: DecidedCall(**{held.name: getattr(call, held.name) for held in fields(Call)}, decided=named)
        for sample, named in names.items()
        if (call := calls.get(sample))
    }


def sample_tip(sample: str, call: Call | None) -> Tip:
    """Only a sample that nobody need look at counts under a species, and so may be folded away with it."""
    if call is None:
        return Tip(sample, sample=True)
    name, species = call.identification, "" if call.needs_review else call.species
    if isinstance(call, DecidedCall):
        name = Label.naming(f"{call.decided.label or 'no name'} (by user)", call.decided.taxa)
        species = species if call.decided.label == species else ""
    return Tip(sample, name, species, True, call.verdict, call.needs_review)
