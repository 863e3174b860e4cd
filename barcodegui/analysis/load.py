"""From files to a library and samples."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from barcodegui.align.library import build_reference
from barcodegui.align.samples import place_samples
from barcodegui.core import cache
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.core.records import Notice
from barcodegui.core.specimens import Reference, Samples
from barcodegui.core.taxon import Rank
from barcodegui.io.loci import locus_name
from barcodegui.io.read import Reading, read
from barcodegui.io.specimen_arrays import reference_from, to_arrays

CACHED_FROM = 500_000  # bytes of input


@dataclass(frozen=True)
class Sources:
    """Files, each with the locus that the user gave it or none, and the tables that name their records."""

    files: tuple[tuple[str, Path], ...]
    taxonomy: Path | None = None
    synonyms: Path | None = None

    @property
    def name(self) -> str:
        return ", ".join(path.name for _, path in self.files)

    def read(self, job: Job) -> list[Reading]:
        loci, readings = list(dict.fromkeys(locus for locus, _ in self.files)), []
        for place, locus in enumerate(loci):
            step = job.part(place / len(loci), (place + 1) / len(loci), "Reading")
            paths = [path for named, path in self.files if named == locus]
            reading = read(paths, step, taxonomy=self.taxonomy, synonyms=self.synonyms)
            readings.append(_at_locus(reading, locus_name(locus)) if locus else reading)
        return readings

    def fingerprint(self) -> list[tuple[str, str, str]] | None:
        """The files' names and content, if they are worth caching."""
        files = [*self.files, *((kind, path) for kind, path in vars(self).items() if isinstance(path, Path))]
        try:
            if not all(path.is_file() for _, path in files) or sum(p.stat().st_size for _, p in files) < CACHED_FROM:
                return None
            return [(locus, path.name, _digest(path)) for locus, path in files]
        except OSError:
            return None  # reading will say why


def library_from(
    readings: Sequence[Reading], job: Job, rank: Rank = Rank.SPECIES, diploid: Collection[str] = ()
) -> Reference:
    records = [record for reading in readings for record in reading.records]
    if not any(record.taxon.name_at(rank) for record in records):
        first = f" The first record is '{records[0].id}'." if records else ""
        raise InputError(
            f"{', '.join(reading.name for reading in readings)} cannot serve as a library: no record has a "
            f"{'genus' if rank is Rank.GENUS else 'species'} name.{first} Write headers such as '>id|Genus species', "
            "or add a table of names by id."
        )
    return specimens_from(readings, job, rank, diploid)


def specimens_from(
    readings: Sequence[Reading], job: Job, rank: Rank = Rank.SPECIES, diploid: Collection[str] = ()
) -> Reference:
    """Aligned like a library, whether or not they are named."""
    records = [record for reading in readings for record in reading.records]
    reference = build_reference(records, job, rank, [locus_name(name) for name in diploid])
    name = ", ".join(reading.name for reading in readings)
    return replace(reference, notices=(*_notices(readings), *reference.notices), name=name)


def samples_from(readings: Sequence[Reading], reference: Reference, job: Job) -> Samples:
    samples = place_samples([record for reading in readings for record in reading.all_records()], reference, job)
    return replace(samples, notices=(*_notices(readings), *samples.notices))


def load_library(sources: Sources, job: Job, rank: Rank = Rank.SPECIES, diploid: Collection[str] = ()) -> Reference:
    """Read and align, or take the result from the cache if these files were opened before."""
    fingerprint = sources.fingerprint()
    key = cache.key("library", fingerprint, rank, sorted(diploid))
    if fingerprint and (arrays := cache.load(key)):
        return replace(reference_from(arrays), name=sources.name)
    reference = library_from(sources.read(job.part(0, 0.4)), job.part(0.4, 1), rank, diploid)
    if fingerprint:
        cache.store(key, to_arrays(reference))
    return reference


def _at_locus(reading: Reading, locus: str) -> Reading:
    """A file of one marker takes the given name. In a file of several, the name picks one."""
    stated = {record.locus for record in reading.records} - {""}
    if len(stated) > 1:
        if locus not in stated:
            raise InputError(f"{reading.name} has no locus '{locus}'. It has: {', '.join(sorted(stated))}.")
        reading.notify(f"Left out, not being {locus}", [r.id for r in reading.records if r.locus not in ("", locus)])
    kept = [replace(r, locus=locus) for r in reading.records if len(stated) <= 1 or r.locus in ("", locus)]
    aside = [replace(item, record=replace(item.record, locus=locus)) for item in reading.set_aside]
    return replace(reading, records=kept, set_aside=aside)


def _notices(readings: Sequence[Reading]) -> list[Notice]:
    return [notice for reading in readings for notice in reading.notices]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
