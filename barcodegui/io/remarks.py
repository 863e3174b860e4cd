"""Notices about an import as a whole: its loci, names, repeated ids and gaps."""

from collections import Counter

from barcodegui.core.notices import NoticeKind
from barcodegui.io.import_result import ImportResult
from barcodegui.io.records import Record
from barcodegui.io.wells import places_of

_SHORT = 50  # bases; a hint that the column or the file is the wrong one


def add_remarks(reading: ImportResult) -> None:
    records = reading.records
    loci = Counter([record.locus for record in records])
    if len(loci.keys() - {""}) > 1:
        counts = [f"{locus or 'not stated'} ({count:,})" for locus, count in loci.most_common()]
        reading.notify("There are several loci, which are kept apart", counts)
    unnamed = [record.id for record in records if not record.taxon.species]
    if len(unnamed) == len(records):
        reading.notify("No record is named to species", kind=NoticeKind.NONE_NAMED)
    else:
        reading.notify("Not named to species", unnamed, NoticeKind.NOT_NAMED)
    provisional = {record.taxon.species for record in records if record.taxon.provisional}
    reading.notify("Provisional names, each kept as a label of its own", sorted(provisional))
    reading.notify("GenBank marks as unverified", [record.id for record in records if "flag" in record.meta])
    reading.notify(f"Shorter than {_SHORT} bases", [record.id for record in records if len(record.sequence) < _SHORT])
    if len({record.id for record in records}) < len(records):
        _remark_on_repeats(reading)
    for locus in loci:
        _remark_on_gaps(reading, [record for record in records if record.locus == locus] if len(loci) > 1 else records)


def _remark_on_gaps(reading: ImportResult, records: list[Record]) -> None:
    gapped = [record for record in records if "-" in record.sequence]
    if not gapped:
        return
    if len({len(record.sequence) for record in records}) > 1:
        at = f" at {records[0].locus}" if records[0].locus else ""
        reading.notify(f"The sequences{at} have gaps but differ in length, so they are not trusted as an alignment")
        return
    earliest_end = min(gapped, key=lambda record: len(record.sequence.rstrip("-")))
    latest_start = min(gapped, key=lambda record: len(record.sequence.lstrip("-")))
    if len(earliest_end.sequence.rstrip("-")) + len(latest_start.sequence.lstrip("-")) <= len(gapped[0].sequence):
        text = "Some sequences share no site, and cannot be compared with one another; for example"
        reading.notify(text, [earliest_end.id, latest_start.id])


def _remark_on_repeats(reading: ImportResult) -> None:
    """Each plate has its own A01 and its own blank, so an id repeats only within one plate."""
    places, _ = places_of(reading.records, reading.paths)
    with_wells = {plate for plate, well in places if well}
    seen: dict[tuple[str, str, str], set[tuple[str, str]]] = {}
    counts = Counter(record.id for record in reading.records)
    exact: dict[str, None] = {}
    for record, (plate, _) in zip(reading.records, places, strict=True):
        if counts[record.id] > 1:
            versions = seen.setdefault((record.id, record.locus, plate if plate in with_wells else ""), set())
            version = record.sequence, str(record.taxon)
            if version in versions:
                exact[record.id] = None
            versions.add(version)
    reading.notify("Repeated exactly, with the same name and sequence", exact)
    shared = {identifier: None for (identifier, *_), versions in seen.items() if len(versions) > 1}
    reading.notify("One id stands for different sequences or names at one locus", shared)
