"""What a name that the user types means for the library's specimens."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from barcodegui.core.specimens import Reference
from barcodegui.core.taxon import Taxon
from barcodegui.io.names import parse_name

SAME_EPITHET = 0.75  # the share of letters that two spellings have in common


def renamed_taxa(reference: Reference, specimens: Sequence[str], name: str) -> dict[str, Taxon]:
    """When a whole species is respelt or moved, its specimens keep their subspecies."""
    new, chosen = _taxon(reference, name), set(specimens)
    staying = {old.species for i, old in zip(reference.ids, reference.taxa, strict=True) if i not in chosen}

    def renamed(old: Taxon) -> Taxon:
        if not old.subspecies or old.species in staying or new.subspecies or new.species in ("", old.species):
            return new
        if SequenceMatcher(None, old.species.partition(" ")[2], new.species.partition(" ")[2]).ratio() < SAME_EPITHET:
            return new
        below = new.species + old.subspecies.removeprefix(old.species)
        return replace(new, label=below, subspecies=below)

    return {specimen: renamed(reference.taxa[reference.positions[specimen]]) for specimen in specimens}


def _taxon(reference: Reference, name: str) -> Taxon:
    """A name that the library has is taken exactly as it stands there; a new one inherits its genus's lineage."""
    parsed, name = parse_name(name), " ".join(name.split())
    for taxon in reference.taxa:
        if name == taxon.subspecies:
            return taxon
        if name == taxon.species:
            return replace(taxon, label=name, subspecies="")
    kin = next((taxon for taxon in reference.taxa if parsed.genus and taxon.genus == parsed.genus), parsed)
    return replace(parsed, lineage=kin.lineage)
