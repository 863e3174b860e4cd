"""What the map of a plate shows in each well."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from barcodegui.identify.calls import Call, Verdict
from barcodegui.identify.contamination import field_disagreement
from barcodegui.io.wells import plate_shape
from barcodegui.library.read_checks import usual_length
from barcodegui.library.samples import Sample, SampleRole
from barcodegui.library.specimens import FlagKind, Samples
from barcodegui.project.model import Project
from barcodegui.project.season import controls, specimen_id
from barcodegui.taxonomy.taxon import NO_TAXON, Taxon

GOOD_LENGTH, FAIR_LENGTH = 0.85, 0.5  # clear bases, as a share of the library's usual length
_READ_FAULTS = (FlagKind.AMBIGUOUS, FlagKind.STOP_CODON, FlagKind.FRAMESHIFT, FlagKind.SHORT, FlagKind.MIXED_TRACE)


class Quality(StrEnum):
    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"


class Agreement(StrEnum):
    AGREES = "agrees"
    DISAGREES = "disagrees"
    NOT_COMPARED = "not compared"


@dataclass(frozen=True, kw_only=True)
class Well:
    key: str = ""  # that of its sample; empty if it gave no sequence
    label: str
    role: SampleRole = SampleRole.SPECIMEN
    field_name: str = ""
    name: str = ""  # the user's identification, or else the program's
    short_name: str = ""  # its epithet, or else its lowest taxon
    short_field_name: str = ""
    verdict: Verdict | None = None
    awaits_review: bool = False
    quality: Quality | None = None
    bases: int = 0  # those that are clear
    agreement: Agreement = Agreement.NOT_COMPARED


@dataclass(frozen=True)
class PlateMap:
    name: str
    shape: tuple[int, int]
    wells: dict[str, Well]


def plate_map(project: Project, plate: str) -> PlateMap:
    """Where several samples share a well, the last stands for it."""
    return plate_maps(project, [plate])[0]


def plate_maps(project: Project, plates: Sequence[str]) -> list[PlateMap]:
    """One pass over the samples serves all the plates."""
    wells: dict[str, dict[str, Well]] = {plate: {} for plate in plates}
    for vacancy in project.vacancies:
        if (row := vacancy.row).well and row.plate in wells:
            wells[row.plate][row.well] = Well(
                label=row.id, role=vacancy.role, field_name=row.taxon.label, short_field_name=_short([row.taxon])
            )
    for sample, well in _sequenced_wells(project, wells.keys()):
        wells[sample.plate][sample.well] = well
    return [PlateMap(plate, plate_shape(held), held) for plate, held in wells.items()]


def _sequenced_wells(project: Project, plates: Collection[str]) -> Iterator[tuple[Sample, Well]]:
    samples, marked = project.samples, controls(project)
    held = {key: sample for key, sample in project.details.items() if sample.well and sample.plate in plates}
    calls = {call.query: call for call in project.assignment.calls if call.query in held} if project.assignment else {}
    lengths = {locus.name: usual_length(locus) for locus in samples.loci if len(locus.alignment)} if samples else {}
    if project.reference:
        lengths |= {locus.name: usual_length(locus) for locus in project.reference.loci if len(locus.alignment)}
    for key, sample in held.items():
        call = calls.get(key)
        taxon = samples.taxa[samples.positions[key]] if samples else NO_TAXON
        bases, quality = _read_quality(samples, key, lengths) if samples else (0, None)
        agreement = Agreement.NOT_COMPARED
        if call and project.reference and taxon.genus and call.verdict is not Verdict.UNUSABLE:
            if field_disagreement(call, taxon, project.reference):
                agreement = Agreement.DISAGREES
            elif _names_genus(call):
                agreement = Agreement.AGREES
        well = Well(
            key=key,
            label=specimen_id(sample),
            role=marked.get(key, SampleRole.SPECIMEN),
            field_name=taxon.label,
            name=project.final_name(call).name if call else "",
            short_name=_short(project.final_name(call).named.taxa) if call else "",
            short_field_name=_short([taxon]),
            verdict=call.verdict if call else None,
            awaits_review=bool(call and call.needs_review and not project.decision(key).decided),
            quality=quality,
            bases=bases,
            agreement=agreement,
        )
        yield sample, well


def _short(taxa: Sequence[Taxon]) -> str:
    lowest = (
        taxon.species.removeprefix(taxon.genus).strip() or (taxon.path[-1][1] if taxon.path else "") for taxon in taxa
    )
    return "/".join(lowest)


def _names_genus(call: Call) -> bool:
    return any(taxon.genus for taxon in call.named.taxa)


def _read_quality(samples: Samples, key: str, lengths: Mapping[str, float]) -> tuple[int, Quality]:
    """By the locus at which the sample is most complete."""
    index, best = samples.positions[key], (0.0, 0)
    for locus in samples.loci:
        for row in range(*np.searchsorted(locus.owners, [index, index + 1])):
            bases = int((np.bitwise_count(locus.alignment.codes[row]) == 1).sum())
            best = max(best, (bases / max(1, lengths[locus.name]), bases))
    share, bases = best
    is_faulty = any(flag.severe and flag.kind in _READ_FAULTS for flag in samples.flags.get(key, ()))
    if is_faulty or share < FAIR_LENGTH:
        return bases, Quality.POOR
    return bases, Quality.GOOD if share >= GOOD_LENGTH else Quality.FAIR
