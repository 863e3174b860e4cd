"""Checking a submission, and writing its files as one zip."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from barcodegui.core.atomic import replacing
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.project.model import Project
from barcodegui.report.submissions import bold, gbif, genbank
from barcodegui.report.submissions.findings import Submission
from barcodegui.report.submissions.settings import Destination, SubmissionSettings
from barcodegui.report.submissions.specimens import Specimen, eligible_specimens

COMPRESSION = 3  # Higher levels take several times as long on DNA, for a slightly smaller file.
_PREPARERS: dict[Destination, Callable[[Project, Sequence[Specimen], Job], Submission]] = {
    Destination.GENBANK: genbank.prepare,
    Destination.BOLD: bold.prepare,
    Destination.GBIF: gbif.prepare,
}


def check(project: Project, destination: Destination, job: Job) -> Submission:
    """Find which samples pass, and what the others lack. Nothing is written."""
    step = job.part(0, 0.4, f"Checking the submission to {destination.title_text}")
    specimens, findings = eligible_specimens(project, SubmissionSettings.of(project.submission), step)
    submission = _PREPARERS[destination](project, specimens, job.part(0.4, 1))
    return replace(submission, findings=(*submission.findings, *findings))


def write(submission: Submission, path: Path, job: Job) -> None:
    """The findings stay out of the zip, since it is meant to be passed on."""
    if not submission.is_ready:
        raise InputError("\n".join([f"{path} was not written. {submission.summary}", *submission.lines()]))
    with replacing(path) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=COMPRESSION) as archive:
        for name, content in submission.files().items():
            job.check()
            archive.writestr(name, content)


def _check_and_write(destination: Destination, project: Project, path: Path, job: Job) -> str:
    submission = check(project, destination, job.part(0, 0.8))
    write(submission, path, job)
    return "\n".join([submission.summary, *submission.lines()])


write_genbank = partial(_check_and_write, Destination.GENBANK)
write_bold = partial(_check_and_write, Destination.BOLD)
write_gbif = partial(_check_and_write, Destination.GBIF)
