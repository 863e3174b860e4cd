"""The tables and sentences of the import preview. They are made in the worker, with the reading."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from barcodegui.core.table import Cell, Table
from barcodegui.io.import_result import ImportResult, given_length
from barcodegui.io.layout import TRACE
from barcodegui.io.loci import may_be_diploid


@dataclass(frozen=True)
class Preview:
    reading: ImportResult
    summary: str
    records: Table
    species: Table
    left_out: Table
    loci: dict[str, int]  # records at each that may be diploid, under the names that the library will use
    traces: list[tuple[str, str, str, str]]  # file, specimen, direction, bases kept

    @classmethod
    def of(cls, reading: ImportResult) -> "Preview":
        loci = dict(Counter(record.locus for record in reading.records).most_common())
        if list(loci) == [""]:
            from barcodegui.library.build import UNNAMED_LOCUS

            choices = {UNNAMED_LOCUS: loci[""]}
        else:
            choices = {locus: count for locus, count in loci.items() if locus and may_be_diploid(locus)}
        species = _species(reading)
        causes = [(item.record.id, str(item.record.taxon), f"It {item.cause}.") for item in reading.set_aside]
        left_out = Table("Left out", ("id", "species", "why"), causes)
        summary = _summary(reading, len(species.rows), [locus for locus in loci if locus])
        return cls(reading, summary, _records(reading), species, left_out, choices, _traces(reading))


def _records(reading: ImportResult) -> Table:
    records = reading.records
    taxa, files = [record.taxon for record in records], [record.origin.file for record in records]
    columns: dict[str, Sequence[Cell]] = {
        "id": [record.id for record in records],
        "species": [taxon.species for taxon in taxa],
        "locus": [record.locus for record in records],
        "length": list(map(given_length, records)),
        "reads": [sum(record.origin.reads) if record.origin.sites else None for record in records],
        "family": [taxon.family if taxon.lineage else "" for taxon in taxa],
        "written as": [taxon.label if taxon.label != taxon.species else "" for taxon in taxa],
        "file": files if len(set(files)) > 1 else (),
    }
    return filled_columns("Records", columns)


def filled_columns(title: str, columns: Mapping[str, Sequence[Cell]]) -> Table:
    """Only the columns that hold something, besides the species."""
    shown = {name: cells for name, cells in columns.items() if name == "species" or any(cells)}
    return Table(title, tuple(shown), list(zip(*shown.values(), strict=True)))


def _species(reading: ImportResult) -> Table:
    counts = Counter(record.taxon.species for record in reading.records)
    taxa = {record.taxon.species: record.taxon for record in reading.records}
    names = sorted(taxa.keys() - {""})
    columns: dict[str, Sequence[Cell]] = {
        "species": names,
        "status": ["provisional" if taxa[name].provisional else "named" for name in names],
        "family": [taxa[name].family for name in names],
        "records": [counts[name] for name in names],
    }
    return filled_columns("Species", columns)


def _summary(reading: ImportResult, species: int, loci: list[str]) -> str:
    count, formats = len(reading.records), dict.fromkeys(part.format for part in reading.parts)
    sites = set().union(*{id(record.origin.sites): record.origin.sites for record in reading.records}.values())
    facts = [
        f"{count:,} {'record' if count == 1 else 'records'}",
        f"{species:,} species" if species else "no species names",
        ", ".join(loci) if len(loci) < 4 else f"{len(loci):,} loci",
        f"read counts at {len(sites):,} {'site' if len(sites) == 1 else 'sites'}" if sites else "",
        f"{len(reading.set_aside):,} left out" if reading.set_aside else "",
        "read as " + " and ".join(formats),
    ]
    return "  ·  ".join(filter(None, facts))


def _traces(reading: ImportResult) -> list[tuple[str, str, str, str]]:
    if all(part.format != TRACE for part in reading.parts):
        return []
    return sorted(
        (
            trace.name,
            record.id,
            "reverse" if trace.reverse else "forward",
            f"{len(trace.kept_bases):,} of {len(trace.bases):,}",
        )
        for record in reading.records
        for trace in record.traces
    )
