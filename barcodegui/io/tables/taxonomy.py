"""Names from outside the sequence file: taxonomy tables joined by id, and synonyms."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from barcodegui.core.errors import InputError
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.column_roles import heading_key
from barcodegui.io.import_result import ImportResult
from barcodegui.io.records import Record, joined_origin
from barcodegui.io.tables.sheets import Sheet
from barcodegui.taxonomy.lineage import with_lineage
from barcodegui.taxonomy.names import parse_name
from barcodegui.taxonomy.taxon import Taxon

_REVERSED = "_R_"  # MAFFT puts this before the id of a sequence that it has turned round.
_ADDED_TO_ID = lazy_pattern(r"(?:_?\(reversed\)|[_-]reversed|/rc|/\d+-\d+|:\d+-\d+(?:\([+-]\))?|\.ab1|\.seq)$")
_NAME = lazy_pattern("(?:scientific|species|taxon)?name|species|taxon")
_ACCEPTED = lazy_pattern(f"(?:accepted|valid|current|new|correct|senior|to)(?:{_NAME.pattern}|nameusage)?")
_SYNONYM = lazy_pattern(f"(?:(?:junior)?synonyms?|old|original|invalid|former|from)(?:{_NAME.pattern})?")


def join_taxonomy(reading: ImportResult, labels: Sequence[Record], source: str) -> int:
    """Give records the names and details of the rows with their ids, and return how many were found."""
    rows: dict[str, Record] = {}
    disputed: dict[str, None] = {}
    for label in labels:
        known = rows.get(label.id)
        if known and known.taxon.species and label.taxon.species not in ("", known.taxon.species):
            disputed[label.id] = None
        rows[label.id] = _merged(known, label) if known else label
    for key in disputed:
        del rows[key]
    aliases = _aliases(rows.values()) if any(record.id not in rows for record in reading.records) else {}
    missing, renamed = [], []
    for index, record in enumerate(reading.records):
        match = rows.get(record.id) or next(filter(None, map(aliases.get, id_spellings(record))), None)
        if match is None:
            missing.append(record.id)
            continue
        if record.taxon.species and match.taxon.species not in ("", record.taxon.species):
            renamed.append(record.id)
        reading.records[index] = _merged(record, match)
    reading.notify(f"{source} gives two species for some ids, and was not used for them", disputed)
    reading.notify(f"Not found in {source}", missing)
    reading.notify(f"{source} overrules the species in the sequence file", renamed)
    return len(reading.records) - len(missing)


def _aliases(rows: Iterable[Record]) -> dict[str, Record | None]:
    """The row for each other spelling of an id. A spelling that two rows share finds neither."""
    aliases: dict[str, Record | None] = {}
    for row in rows:
        for key in id_spellings(row):
            aliases[key] = row if aliases.get(key, row) is row else None
    return aliases


def id_spellings(record: Record) -> Iterator[str]:
    """Other spellings of an id: in any case, as aligners and tree programs rewrite it, and without its additions."""
    whole = record.id.lstrip(">").strip("'\"").removeprefix(_REVERSED).casefold().replace(" ", "_")
    whole = _ADDED_TO_ID.sub("", whole)
    yield whole
    yield re.sub(r"[\W_]+", "_", whole).strip("_")
    yield re.split(r"[|;]", whole)[0]
    yield re.sub(r"^([a-z]{1,2}_?\d{5,})\.\d$", r"\1", whole)
    yield from (record.meta[key].casefold().replace(" ", "_") for key in ("sample", "accession") if key in record.meta)


@lru_cache(maxsize=1 << 16)
def _overruled(own: Taxon, given: Taxon) -> Taxon:
    """The table's name wins unless it says less. Records with equal names go on sharing one object."""
    if given.species or (not own.species and (given.genus or not own.genus) and given.label):
        return with_lineage(given, dict(own.lineage + given.lineage)) if own.genus == given.genus else given
    return with_lineage(own, dict(given.lineage))


def _merged(record: Record, label: Record) -> Record:
    meta = {**label.meta, **record.meta} if label.meta else record.meta
    return Record(
        id=record.id,
        sequence=record.sequence,
        taxon=_overruled(record.taxon, label.taxon),
        locus=record.locus or label.locus,
        meta=meta,
        traces=record.traces,
        origin=joined_origin((record.origin, label.origin)),
        marker=record.marker if record.locus else label.marker,
        unread_sites=record.unread_sites,
    )


def read_synonyms(sheet: Sheet) -> dict[str, Taxon]:
    """The accepted taxon for each synonym, with chains followed to their ends."""
    old, new = 0, 1
    accepted: dict[str, Taxon] = {}
    has_only_headings = False
    for cells in sheet.rows:
        if not accepted and (indices := _synonym_columns(cells)):
            old, new = indices
            has_only_headings = True
            continue
        has_only_headings &= not any(cells)
        if len(cells) <= max(old, new):
            continue
        target = parse_name(cells[new])
        for synonym in map(parse_name, re.split("[;|]", cells[old])):
            is_change = synonym.species and target.species and str(synonym) != str(target)
            if is_change and str(accepted.setdefault(str(synonym), target)) != str(target):
                raise InputError(f"{sheet.name} gives two accepted names for {synonym}.")
    if not accepted and not has_only_headings:
        raise InputError(f"{sheet.name} holds no synonyms. It needs two columns: a name, and the accepted name.")
    return {name: _final(name, accepted, sheet.name) for name in accepted}


def _synonym_columns(cells: list[str]) -> tuple[int, int] | None:
    """The places of the synonym and the accepted name, if these are headings."""
    keys = [heading_key(cell) for cell in cells]
    for old, new in ((_SYNONYM, _ACCEPTED), (_SYNONYM, _NAME), (_NAME, _ACCEPTED)):
        indices = [next((index for index, key in enumerate(keys) if kind.fullmatch(key)), -1) for kind in (old, new)]
        if min(indices) >= 0:
            return indices[0], indices[1]
    return None


def _final(name: str, accepted: Mapping[str, Taxon], source: str) -> Taxon:
    seen, taxon = {name}, accepted[name]
    while str(taxon) in accepted:
        if str(taxon) in seen:
            raise InputError(f"{source} goes round in a circle: {taxon} ends up as a synonym of itself.")
        seen.add(str(taxon))
        taxon = accepted[str(taxon)]
    return taxon


def apply_synonyms(reading: ImportResult, accepted: Mapping[str, Taxon]) -> None:
    @cache
    def renamed(taxon: Taxon) -> Taxon | None:
        if target := accepted.get(str(taxon)):
            return replace(target, lineage=taxon.lineage)
        if (target := accepted.get(taxon.species)) and taxon.subspecies:
            below = target.subspecies or taxon.subspecies.replace(taxon.species, target.species)
            return replace(target, label=below, subspecies=below, lineage=taxon.lineage)
        if target := accepted.get(taxon.compared_with):
            return replace(parse_name(target.species.replace(" ", " cf. ", 1)), lineage=taxon.lineage)
        return None

    changes: dict[str, None] = {}
    for index, record in enumerate(reading.records):
        if taxon := renamed(record.taxon):
            changes[f"{record.taxon} → {taxon}"] = None
            meta = {**record.meta, "original name": record.taxon.label}
            reading.records[index] = replace(record, taxon=taxon, meta=meta)
    reading.notify("Synonyms were replaced" if changes else "No name is in the table of synonyms", changes or None)
