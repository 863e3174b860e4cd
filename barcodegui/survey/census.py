"""What was counted where, before any naming or grouping."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from barcodegui.core.arrays import Bools, Ints
from barcodegui.core.job import Job
from barcodegui.io.layout import Role
from barcodegui.library.samples import SampleRole
from barcodegui.library.site_links import control_sites, site_rows, sites_of, without_replicate
from barcodegui.project.model import Project
from barcodegui.project.season import controls, counted_samples, sample_columns, sample_headings

SITE, POOLED = "Sample", "Sample, replicates pooled"  # the headings of the names of an ASV table's sites
PLATE, FILE = "Plate", "File"
_FROM_HEADERS = (Role.LOCALITY, Role.COUNTRY, Role.DATE, Role.COLLECTOR)


@dataclass(frozen=True, eq=False, kw_only=True)
class Census:
    """A unit is what the sheet describes: a specimen, or a site of an ASV table.

    The three arrays have an entry for each sample at each unit where it was found.
    """

    of_reads: bool
    keys: Sequence[str]  # of the samples
    units: Sequence[str]
    columns: Mapping[str, Sequence[str]]  # by heading, a cell for each unit
    controls: Mapping[str, SampleRole]  # those of the units that are controls
    sample: Ints
    unit: Ints
    amount: Ints  # reads, or 1 for a specimen
    left_out: Mapping[str, int]  # the number of samples that are not among `keys`, by the reason

    @property
    def measure(self) -> str:
        return "reads" if self.of_reads else "specimens"

    @property
    def is_control(self) -> Bools:
        return np.array([unit in self.controls for unit in self.units], bool)

    def has_role(self, role: SampleRole) -> Bools:
        """Which units are controls of this kind."""
        return np.array([self.controls.get(unit) is role for unit in self.units], bool)


def take_census(project: Project, job: Job, chosen: Collection[str] | None = None) -> Census:
    """Of all the samples, or of those with the `chosen` keys."""
    wanted = [key for key in project.sample_ids if chosen is None or key in chosen]
    sites = sites_of(project.records)
    return _of_reads(project, wanted, sites, job) if sites else _of_specimens(project, wanted, job)


def _of_specimens(project: Project, wanted: Sequence[str], job: Job) -> Census:
    counted, marked = set(counted_samples(project)), controls(project)
    keys = [key for key in wanted if key in counted]
    columns: dict[str, list[str]] = {heading: [] for heading in sample_headings(project)}
    for number, key in enumerate(keys if columns else ()):
        if number % 2048 == 0:
            job.report(number / len(keys))
        cells = sample_columns(project, key)
        for heading, column in columns.items():
            column.append(cells.get(heading, ""))
    headed = {heading.casefold() for heading in columns}
    for heading, column in _known_otherwise(project, keys).items():
        if heading.casefold() not in headed and len(set(column)) > 1 and column not in columns.values():
            columns[heading] = column
    control_count, each = sum(key in marked for key in wanted), np.arange(len(keys))
    return Census(
        of_reads=False,
        keys=keys,
        units=keys,
        columns=columns,
        controls={},
        sample=each,
        unit=each,
        amount=np.ones(len(keys), np.int64),
        left_out={"controls": control_count, "repeat sequences": len(wanted) - len(keys) - control_count},
    )


def _known_otherwise(project: Project, keys: Sequence[str]) -> dict[str, list[str]]:
    """Columns made of what the headers of the sequences say, and of the samples' plates and files."""
    columns = {}
    if (samples := project.samples) is not None:
        meta = [samples.meta[samples.positions[key]] for key in keys]
        columns = {role.value.capitalize(): [known.get(role, "") for known in meta] for role in _FROM_HEADERS}
    details = [project.details.get(key) for key in keys]
    columns[PLATE] = [sample.plate if sample and sample.well else "" for sample in details]
    columns[FILE] = [sample.file if sample else "" for sample in details]
    return columns


def _of_reads(project: Project, wanted: Sequence[str], sites: Sequence[str], job: Job) -> Census:
    numbers, kept = {site: number for number, site in enumerate(sites)}, set(wanted)
    # A row with several loci gives several records, which share one set of counts.
    counted = {(record.key, id(record.origin.reads)): record for record in project.records if record.origin.sites}
    keys: dict[str, int] = {}
    units_of: dict[int, Ints] = {}
    entries = [np.zeros((3, 0), np.int64)]
    for number, record in enumerate(counted.values()):
        job.report(number / len(counted))
        if record.key in kept:
            origin = record.origin
            if id(origin.sites) not in units_of:
                units_of[id(origin.sites)] = np.array([numbers[site] for site in origin.sites], np.int64)
            reads = np.array(origin.reads, np.int64)
            found, sample = np.flatnonzero(reads), keys.setdefault(record.key, len(keys))
            entries.append(np.stack([np.full(len(found), sample), units_of[id(origin.sites)][found], reads[found]]))
    samples, units, amounts = np.concatenate(entries, axis=1)
    rows = site_rows(sites, project.sheets)
    described = [rows[site].origin.columns if site in rows else {} for site in sites]
    columns = {SITE: list(sites)}
    if len(set(stems := [without_replicate(site) for site in sites])) < len(sites):
        columns[POOLED] = stems
    for heading in dict.fromkeys(heading for cells in described for heading in cells):
        column = [cells.get(heading, "") for cells in described]
        if heading not in columns:
            columns[heading] = column
        elif any(cell not in ("", own) for cell, own in zip(column, columns[heading], strict=True)):
            columns[f"{heading} (sheet)"] = column
    return Census(
        of_reads=True,
        keys=list(keys),
        units=sites,
        columns=columns,
        controls=control_sites(sites, rows, project.site_roles),
        sample=samples,
        unit=units,
        amount=amounts,
        left_out={"sequences without read counts": len(wanted) - len(keys)},
    )
