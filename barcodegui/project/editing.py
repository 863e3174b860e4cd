"""Adding samples, and moving identified ones into the library."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from barcodegui.core.errors import InputError
from barcodegui.core.notices import Notice, NoticeKind
from barcodegui.io.import_result import ImportResult
from barcodegui.io.records import Record
from barcodegui.io.wells import places_of
from barcodegui.library.controls import is_local_id
from barcodegui.library.curation import Library
from barcodegui.library.merge import joined_library
from barcodegui.library.samples import Batch
from barcodegui.project.model import Project
from barcodegui.taxonomy.taxon import NO_TAXON, Taxon

_ON_NAMES = (NoticeKind.NONE_NAMED, NoticeKind.NOT_NAMED)  # Samples need no names.


def add_batch(project: Project, readings: Sequence[ImportResult]) -> tuple[Project, list[Notice]]:
    """The project with these records as a new batch, not yet placed, and a notice of any that it had already."""
    number = max((batch.number for batch in project.batches), default=0) + 1
    held: dict[tuple[str, str, tuple[str, ...]], set[str]] = defaultdict(set)
    for record in project.records:
        held[record.id, record.sequence, record.origin.sites].add(record.plate)

    def is_held(record: Record) -> bool:
        """The same well of another plate may well hold the same sequence, and so may another table of read counts."""
        plates = held.get((record.id, record.sequence, record.origin.sites))
        return plates is not None and (
            not plates.isdisjoint(("", record.plate)) or not is_local_id(record.id, record.well)
        )

    given, sources = _filed(readings, number, [source for batch in project.batches for source in batch.sources])
    repeats = tuple(record.id for record in given if is_held(record)) if held else ()
    new = [record for record in given if not is_held(record)] if repeats else given
    remarks = [Notice("Samples that were already open were not added again", repeats)] if repeats else []
    if not new:
        return project, remarks
    notices = tuple(notice for reading in readings for notice in reading.notices if notice.kind not in _ON_NAMES)
    batch = Batch(
        number=number,
        name=", ".join(reading.name for reading in readings),
        notices=notices,
        sources=sources,
        files=tuple(file for reading in readings for file in reading.paths),
    )
    return replace(project, records=(*project.records, *new), batches=(*project.batches, batch)), remarks


def _filed(
    readings: Sequence[ImportResult], batch: int, earlier: Sequence[str]
) -> tuple[list[Record], tuple[str, ...]]:
    """Copies of the records, each with its batch, plate and well, and the sources of those plates."""
    records = [record.filed(batch, "") for reading in readings for record in reading.all_records()]
    paths = {name: path for reading in readings for name, path in reading.paths.items()}
    places, sources = places_of(records, paths, earlier)
    for record, (plate, well) in zip(records, places, strict=True):
        record.plate, record.well = plate, well
    return records, sources


def fit_for_library(project: Project, ids: Sequence[str]) -> tuple[dict[str, Taxon], list[Notice]]:
    """Which of these samples may become references, under what name, and why the others may not."""
    fit: dict[str, Taxon] = {}
    unfit: dict[str, list[str]] = {}
    if project.library is None or project.samples is None:
        return fit, []
    samples, source = project.samples, project.library.source
    placed = {sample for locus in samples.loci for sample in locus.alignment.ids}
    present = set(source.ids)
    findings = project.assignment.plates if project.assignment else ()
    mixed_up = {key for finding in findings if finding.fault.is_mix_up for key in finding.samples}
    for sample in ids:
        named = project.decision(sample).named
        taxon = named.single or NO_TAXON
        faults = {
            "It is a control": sample in samples.controls,
            "Its plate does not fit the sample sheet": sample in mixed_up,
            "Not accepted or renamed": not named,
            "Not named to one species": not taxon.species or taxon.compared_with,
            "The library already has this id": sample in present,
            "The sequence is unusable or suspect": sample not in placed
            or any(flag.severe for flag in samples.flags.get(sample, ())),
        }
        if fault := next((text for text, holds in faults.items() if holds), None):
            unfit.setdefault(fault, []).append(sample)
        else:
            fit[sample] = taxon
    return fit, [Notice(text, tuple(found)) for text, found in unfit.items()]


def enlarged_library(project: Project, named: Mapping[str, Taxon], determiner: str, date: str) -> Library:
    """The library with these samples on its own columns, so that nothing is aligned again."""
    if project.library is None or project.samples is None or not named:
        raise InputError("There are no samples to add to the library.")
    source, samples = project.library.source, project.samples
    new = samples.take(np.array([samples.positions[sample] for sample in named]))
    taxa = tuple(map(source.taxonomy.classified, named.values()))
    meta = tuple({**meta, "determiner": determiner, "date determined": date} for meta in new.meta)
    return joined_library(project.library, replace(new, taxa=taxa, meta=meta))
