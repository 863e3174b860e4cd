"""Everything that a project can be saved as, chosen by the file's extension.

The window imports this for its file dialog, so each writer is imported only when it is used.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from barcodegui.core.atomic import check_writable
from barcodegui.core.errors import InputError

if TYPE_CHECKING:
    from barcodegui.core.job import Job
    from barcodegui.core.table import Table
    from barcodegui.project.model import Project


@dataclass(frozen=True)
class Kind:
    extension: str
    title: str
    writer: str  # a function of project, path and job in this package; it may return a remark for the user
    aliases: tuple[str, ...] = ()

    @property
    def filter(self) -> str:
        return f"{self.title} (*{self.extension})"


REDO_LIST = Kind(".redo.csv", "Wells to redo", "writers:write_redo_list", (".redo.tsv",))
TREE_KINDS = (
    Kind(".nwk", "Tree in Newick", "writers:write_newick", (".newick", ".tre", ".tree")),
    Kind(".plain.nwk", "Tree in Newick with plain labels", "writers:write_plain_newick"),
    Kind(".nex", "Tree in NEXUS", "writers:write_nexus", (".nexus",)),
    Kind(".nhx", "Tree in NHX", "writers:write_nhx"),
)
KINDS = (
    Kind(".pdf", "PDF report", "documents.pdf:write_pdf"),
    Kind(".docx", "Word report", "documents.word:write_word"),
    Kind(".html", "Web page report", "documents.html:write_html", (".htm",)),
    Kind(".xlsx", "Excel workbook", "writers:write_workbook"),
    Kind(".tsv", "Calls, tab-separated", "sample_table:write_calls", (".txt", ".tab")),
    Kind(".csv", "Calls, comma-separated", "sample_table:write_calls"),
    REDO_LIST,
    Kind(".dwc.csv", "Darwin Core identifications", "writers:write_darwin_core", (".dwc.tsv", ".dwc.txt", ".dwc")),
    Kind(".spart", "Candidate species in SPART", "writers:write_spart"),
    Kind(".clusters.tsv", "Clusters", "writers:write_clusters", (".clusters.csv",)),
    Kind(".partitions.tsv", "Samples by cluster, and at 1 to 5%", "writers:write_partitions", (".partitions.csv",)),
    Kind(".clusters.spart", "All clusters in SPART", "writers:write_clusters_spart"),
    Kind(".survey.tsv", "Taxa by site", "writers:write_survey_table", (".survey.csv",)),
    Kind(".survey.xlsx", "Survey tables in Excel", "writers:write_survey_workbook"),
    Kind(".fasta", "Samples with their names in FASTA", "writers:write_fasta", (".fas", ".fa", ".fna")),
    Kind(".dist.tsv", "Distance matrix", "writers:write_distances", (".dist.csv", ".dist")),
    *TREE_KINDS,
)
# These need no calls, so they can be written for samples that were only clustered.
OF_CLUSTERS = tuple(
    kind for kind in KINDS if kind.extension.startswith((".xlsx", ".clusters.", ".partitions.", ".survey."))
)
SUBMISSION_KINDS = (
    Kind(".genbank.zip", "Submission to GenBank", "submissions.package:write_genbank"),
    Kind(".bold.zip", "Submission to BOLD", "submissions.package:write_bold"),
    Kind(".dwca.zip", "Darwin Core Archive for GBIF", "submissions.package:write_gbif", (".gbif.zip", ".dwc.zip")),
)
LIBRARY_KINDS = (
    Kind(".fasta", "Library in FASTA", "writers:write_library_fasta", (".fas", ".fa", ".fna")),
    Kind(".aligned.fasta", "Aligned library in FASTA", "writers:write_aligned_library", (".afa",)),
    Kind(".tsv", "Library with its metadata, tab-separated", "writers:write_library_table", (".txt", ".csv")),
    Kind(".xlsx", "Library with its metadata and changes in Excel", "writers:write_library_workbook"),
)


def kind_of(path: Path, kinds: tuple[Kind, ...] = (*KINDS, *SUBMISSION_KINDS)) -> Kind:
    """The longest ending decides, so that "x.dwc.csv" is not taken for a table of calls."""
    endings = {ending: kind for kind in kinds for ending in (kind.extension, *kind.aliases)}
    if fitting := [ending for ending in endings if path.name.lower().endswith(ending)]:
        return endings[max(fitting, key=len)]
    known = ", ".join(kind.extension for kind in kinds)
    raise InputError(f"{path}: the format is chosen by the extension, which must be one of {known}.")


def make_room_for(project: Project, path: Path) -> None:
    """Free the library's search indexes if a tree is to be written, whose distances need the memory.

    It is for a program that has done its searching, and so not for the window.
    """
    endings = tuple(ending for kind in TREE_KINDS for ending in (kind.extension, *kind.aliases))
    if path.name.lower().endswith(endings) and (reference := project.reference):
        for holder in (reference, *reference.loci):
            holder.forget_derived()


def export(project: Project, path: Path, job: Job, kind: Kind | None = None) -> str:
    """Write the file whole or not at all, and say in a sentence or two what it holds."""
    from barcodegui.project.plates import mix_up_note
    from barcodegui.report.project_tables import outdated_note

    kind = kind or kind_of(path)
    check_writable(path)
    remark = resolve_name(f"barcodegui.report.{kind.writer}")(project, path, job)
    warnings = [outdated_note(project), mix_up_note(project)] if kind in KINDS else []
    return " ".join(filter(None, [f"Saved {path.name}.", remark, *warnings]))


def write_table(table: Table, path: Path, job: Job | None = None) -> None:
    """Write one table: as a workbook for .xlsx, CSV for .csv, and otherwise TSV."""
    from barcodegui.io.tables.write import write_delimited
    from barcodegui.report.workbook import write_tables

    if path.suffix.lower() == ".xlsx":
        write_tables([table], path, job)
    else:
        write_delimited(table, path)
