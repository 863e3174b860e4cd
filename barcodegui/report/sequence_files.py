"""The samples and the curated library with their sequences, in forms that can be opened again."""

from barcodegui.align.neighbourhood import align_rows
from barcodegui.core.alphabet import decode
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.io.formats.fasta import fasta_text
from barcodegui.io.layout import CURATED_MARK, LINEAGE_TAG, LOCUS_TAG
from barcodegui.io.loci import locus_in
from barcodegui.library.build import UNNAMED_LOCUS
from barcodegui.library.provenance import PROCESS_ID_KEY
from barcodegui.project.model import Project
from barcodegui.report.project_tables import RENAMED, curation_table, latest_run, library_of, status_of
from barcodegui.report.sample_sequences import sample_sequences

# The table has its own columns for these. Projects of format 1 keep one "marker" for all the loci of a specimen.
_NOT_METADATA = ("curation", "marker")


def samples_fasta(project: Project) -> str:
    """Write `>id|name|status`, with the locus before the status if there are several."""
    calls = {call.query: call for call in latest_run(project).calls}
    sequences = list(sample_sequences(project, project.sample_ids))
    several = len({each.locus for each in sequences} - {""}) > 1
    entries = []
    for sample, locus, bases in sequences:
        call = calls.get(sample)
        name, status = (project.final_name(call).name, status_of(project, call)) if call else ("", "not assigned")
        fields = [sample, name, locus, status] if several else [sample, name, status]
        entries.append(("|".join(fields), bases))
    return fasta_text(entries)


def library_fasta(project: Project, aligned: bool, job: Job) -> str:
    """`>id|name`, then the locus and the higher taxa where they are known, and a mark if the user gave the name."""
    reference = library_of(project)
    entries: list[tuple[str, str]] = []
    for locus in reference.loci:
        codes = locus.alignment.codes
        if aligned and not locus.aligned:
            codes = align_rows(codes, job.part(0, 1, f"Aligning {locus.name}"))
        for row, owner in enumerate(locus.owners.tolist()):
            job.check()
            specimen, sequence = reference.ids[owner], decode(codes[row])
            fields = [specimen, str(reference.taxa[owner])]
            if locus.name != UNNAMED_LOCUS or len(reference.loci) > 1:
                fields.append(_locus_field(locus.name))
            if lineage := reference.taxa[owner].lineage:
                fields.append(LINEAGE_TAG + ";".join(f"{rank}__{name}" for rank, name in lineage))
            if specimen in project.curation:
                fields.append(RENAMED)
            elif not entries and project.curation and all(change.excluded for change in project.curation.values()):
                fields.append(CURATED_MARK)  # Nothing else would tell this file from a download.
            entries.append(("|".join(fields), sequence if aligned else sequence.replace("-", "")))
    return fasta_text(entries)


def _locus_field(name: str) -> str:
    """A name such as "H3" could as well be a well or a voucher, so it is tagged."""
    return name if locus_in(name) == name else LOCUS_TAG + name


def library_table(project: Project, job: Job) -> Table:
    """One row for each sequence, with its specimen's names, higher ranks and metadata."""
    reference = library_of(project)
    ranks = tuple(dict.fromkeys(rank for taxon in reference.taxa for rank, _ in taxon.lineage))
    keys = tuple(dict.fromkeys(key for meta in reference.meta for key in meta if key not in _NOT_METADATA))
    marks = {
        specimen: f"{change} from {was or 'no name'}. {note}".strip()
        for specimen, change, was, _, note in curation_table(project).rows
    }
    rows = []
    for locus in reference.loci:
        for row, owner in enumerate(locus.owners.tolist()):
            job.check()
            specimen, taxon, meta = reference.ids[owner], reference.taxa[owner], reference.meta[owner]
            rows.append(
                (
                    specimen,
                    str(taxon),
                    *map(dict(taxon.lineage).get, ranks),
                    *map(meta.get, keys),
                    marks.get(specimen),
                    locus.name,
                    locus.alignment.sequence(row).replace("-", ""),
                )
            )
    # A column that is headed "process id" would be read back as the id.
    headings = [f"BOLD {key}" if key == PROCESS_ID_KEY else key for key in keys]
    return Table("Library", ("id", "species", *ranks, *headings, "curation", "locus", "sequence"), rows)
