"""Records from fields whose roles are known, be they the cells of a row or the pieces of a header."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter

from barcodegui.io.layout import META_ROLES, TAXON_ROLES, Role
from barcodegui.io.loci import locus_name
from barcodegui.io.records import NO_META, NO_ORIGIN, Record
from barcodegui.taxonomy.lineage import LINEAGE, parse_lineage, taxon_from
from barcodegui.taxonomy.names import parse_name
from barcodegui.taxonomy.taxon import NO_TAXON, Taxon
from barcodegui.taxonomy.vocabulary import is_blank, is_plain


class RowReader:
    def __init__(self, roles: Sequence[Role], id_separator: str = " ") -> None:
        self._id_separator = id_separator
        self._ids = _cells_at([index for index, role in enumerate(roles) if role is Role.ID])
        self._names = _cells_at([index for index, role in enumerate(roles) if role in TAXON_ROLES])
        self._name_roles = [role.value for role in roles if role in TAXON_ROLES]
        self._has_one_name = self._name_roles == [Role.SPECIES]
        self._meta = [(index, role.value) for index, role in enumerate(roles) if role in META_ROLES]
        self._locus = roles.index(Role.LOCUS) if Role.LOCUS in roles else None
        self._taxa: dict[tuple[str, ...], Taxon] = {(): NO_TAXON}

    def record(self, cells: Sequence[str], sequence: str) -> Record:
        names = self._names(cells)
        taxon = self._taxa.get(names) or self._taxa.setdefault(names, self._taxon(names))
        meta = {}
        for index, key in self._meta:
            if not is_blank(value := cells[index].strip()):
                meta[key] = value
        identifier = self._id_separator.join(self._ids(cells)).strip()
        marker, locus = ("", "") if self._locus is None else _marker_and_locus(cells[self._locus])
        return Record(identifier, sequence, taxon, locus, meta or NO_META, (), NO_ORIGIN, marker)

    def _taxon(self, names: tuple[str, ...]) -> Taxon:
        if self._has_one_name and not LINEAGE.match(names[0]):
            return parse_name(names[0])
        ranks: dict[str, str] = {}
        for rank, name in zip(self._name_roles, names, strict=True):
            if not is_blank(name.strip()) or (rank == Role.QUALIFIER and "?" in name):
                ranks[rank] = " ".join([*ranks.get(rank, "").split(), *name.split()])
        other = ranks.get(Role.LINEAGE) or ranks.get(Role.IDENTIFICATION, "")
        name = ranks.get(Role.SPECIES, other)
        if LINEAGE.match(name) or (Role.LINEAGE in ranks and Role.SPECIES not in ranks):
            return parse_lineage(name)
        above = dict(parse_lineage(other).lineage) if Role.LINEAGE in ranks else {}
        return taxon_from(above | ranks | {Role.SPECIES: name})


def _cells_at(indices: Sequence[int]) -> Callable[[Sequence[str]], tuple[str, ...]]:
    if len(indices) > 1:
        return itemgetter(*indices)
    return (lambda cells: (cells[indices[0]],)) if indices else (lambda cells: ())


@lru_cache(maxsize=4096)
def _marker_and_locus(cell: str) -> tuple[str, str]:
    marker = cell.strip()
    return ("", "") if is_blank(marker) else (marker, locus_name(marker))


def take_labels_as_species(records: Sequence[Record]) -> None:
    """A field of species that holds no scientific name holds the user's own labels: epithets, clades or codes."""
    if any(record.taxon.species and (record.taxon.genus or record.taxon.lineage) for record in records):
        return
    for record in records:
        label = record.taxon.label
        is_remark = not re.search(r"\d", label) and any(map(is_plain, label.split()))
        if label and not is_remark and not re.fullmatch(r"[A-Z][a-z]+(?: \D+)?", label):
            doubted = re.fullmatch(r"cf\.?[ _](.+)", label)
            record.taxon = Taxon(
                label=label,
                species=label,
                provisional=True,
                compared_with=doubted[1] if doubted else "",
                lineage=record.taxon.lineage,
            )
