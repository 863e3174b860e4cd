"""One spelling for a species that a library writes in several ways."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from barcodegui.core.notices import Notice
from barcodegui.io.records import Record
from barcodegui.taxonomy.taxon import Taxon

RESPELT = "Names that differ only in their capitals or full stops were taken for one"


def with_one_spelling(records: Sequence[Record]) -> tuple[Sequence[Record], list[Notice]]:
    """The commonest spelling wins. It also names a record such as "Aglais Io", whose epithet passed for an author."""
    taxa = {id(record.taxon): record.taxon for record in records}
    species = {taxon.species for taxon in taxa.values()} - {""}
    written = species | {taxon.label for taxon in taxa.values() if not taxon.species}
    if len({_key(name) for name in written}) == len(written):
        return records, []
    counts = Counter(record.taxon.species for record in records)
    usual: dict[str, Taxon] = {}
    for taxon in sorted(taxa.values(), key=lambda one: (-counts[one.species], one.species, str(one), one.label)):
        if taxon.species:
            usual.setdefault(_key(taxon.species), taxon)
    respelt = {
        key: replace(model, label=taxon.label, subspecies=taxon.subspecies, lineage=taxon.lineage)
        for key, taxon in taxa.items()
        if (model := usual.get(_key(taxon.species or taxon.label))) and model.species != taxon.species
    }
    changes = tuple(sorted({f"{taxa[key]} → {taxon}" for key, taxon in respelt.items()}))
    mended = [replace(one, taxon=respelt[id(one.taxon)]) if id(one.taxon) in respelt else one for one in records]
    return mended, [Notice(RESPELT, changes)] if changes else []


def _key(name: str) -> str:
    """The same for `A. bus` and `A bus`, and for `Aus sp. 1` and `Aus sp1`."""
    plain = name.casefold().replace(". ", " ")
    return re.sub(r"(?<= sp) (?=\d)", "", plain) if " sp " in plain else plain
