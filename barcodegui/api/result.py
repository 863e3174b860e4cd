"""A finished assignment, with everything needed to report or reopen it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from barcodegui.api.arguments import File
from barcodegui.api.reports import changed_options, known_samples, member
from barcodegui.core.job import Job
from barcodegui.core.notices import Notice
from barcodegui.core.table import Table
from barcodegui.identify.calls import Call, Verdict
from barcodegui.identify.clusters.clustering import Clustering
from barcodegui.project.model import Project
from barcodegui.project.storage.location import EXTENSION
from barcodegui.report.export import export
from barcodegui.report.project_tables import latest_run
from barcodegui.report.sample_table import samples_table

if TYPE_CHECKING:
    from barcodegui.api.surveys import SurveyResult
    from barcodegui.identify.clusters.diagnosis import Diagnosis


@dataclass(frozen=True)
class Result:
    """What `assign`, `cluster` and `open_project` return."""

    project: Project

    def __repr__(self) -> str:
        return f"<Result: {self.summary if self.project.assignment else 'not assigned'}>"

    @property
    def summary(self) -> str:
        """The count of each verdict, in words."""
        counts = Counter(call.verdict for call in self.calls)
        return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict)

    @property
    def calls(self) -> tuple[Call, ...]:
        """One per sample, in input order."""
        return latest_run(self.project).calls

    @property
    def clustering(self) -> Clustering | None:
        """Its `code_of` gives each sample's cluster, and its `clusters` and `changes` describe them."""
        return self.project.clustering

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What was left out, guessed or repaired in the library and the samples."""
        return self.project.notices

    @property
    def notes(self) -> tuple[str, ...]:
        """How the method was run, and what the probabilities assume."""
        return latest_run(self.project).notes

    def table(self) -> Table:
        """The calls as `barcodegui assign` prints them, with any decisions; after `cluster`, the samples' clusters."""
        return samples_table(self.project)

    def with_report(
        self,
        kind: str | None = None,
        *,
        title: str | None = None,
        client: str | None = None,
        author: str | None = None,
        logo: File | None = None,
        sections: Sequence[str] | None = None,
        samples: Sequence[str] | None = None,
        paper: str | None = None,
        label_size: str | None = None,
    ) -> "Result":
        """The same result with other choices for the reports that `save` writes. What is not given stays as it is.

        Args:
            kind: "short", "full", "certificates" or "labels".
            title: In place of the kind's own.
            client: For whom the report was prepared.
            author: By whom.
            logo: A PNG, JPEG or SVG file, or "" for none.
            sections: The keys of those to include, such as "summary" and "calls".
            samples: The ids of those to include, also in submissions. With none, all are included.
            paper: "a4" or "letter".
            label_size: "pin", "vial" or "sheet".

        Returns:
            A new result. Saving it as a project keeps the choices.

        Raises:
            BarcodeError: If a choice, a section or a sample is unknown, or the logo cannot be read.
        """
        options = changed_options(
            self.project.report,
            kind=kind,
            title=title,
            client=client,
            author=author,
            logo=logo,
            sections=sections,
            paper=paper,
            label_size=label_size,
        )
        if samples is not None:
            options = replace(
                options, samples=known_samples(self.project, [samples] if isinstance(samples, str) else samples)
            )
        return Result(replace(self.project, report=options))

    def with_survey(
        self,
        by: str | Sequence[str] = (),
        *,
        level: str | None = None,
        per: str | None = None,
        dates: str | None = None,
        sheet: File | Sequence[File] = (),
        blanks: str | Sequence[str] = (),
        not_controls: str | Sequence[str] = (),
    ) -> "Result":
        """The same result with other choices for `survey`, workbooks and reports. What is not given stays as it is.

        Args:
            by: The heading of the column to group by, or several to cross.
            level: What the rows are: "cluster", or a rank such as "species" or "family".
            per: For a column of dates: "day", "week", "month" or "year".
            dates: "day-first" or "month-first", for dates that do not show which.
            sheet: One more sheet of the samples or of the sites, or several.
            blanks: The samples of an ASV or OTU table that are negative controls, besides those named as such.
            not_controls: Those that are no controls, whatever their names or the sheet say.

        Returns:
            A new result. Saving it as a project keeps the choices.

        Raises:
            BarcodeError: If a column, a sample or a choice is unknown, or the dates can be read in two ways.
        """
        from barcodegui.api.surveys import laid_out

        project = laid_out(
            self.project,
            by=[by] if isinstance(by, str) else by,
            level=level,
            per=per,
            dates=dates,
            sheets=[sheet] if isinstance(sheet, str | PathLike) else sheet,
            blanks=[blanks] if isinstance(blanks, str) else blanks,
            not_controls=[not_controls] if isinstance(not_controls, str) else not_controls,
        )
        return Result(project)

    def survey(self, job: Job | None = None) -> "SurveyResult":
        """Count the taxa by site, or as `with_survey` has said.

        Args:
            job: Takes progress and cancellation.

        Returns:
            The survey, with its `summary`, `notes`, `table()` and `save()`.

        Raises:
            BarcodeError: If the samples are neither assigned nor clustered, or the groups are too many.
        """
        from barcodegui.api.surveys import SurveyResult
        from barcodegui.survey.survey import survey_of

        return SurveyResult(survey_of(self.project, job or Job()))

    def diagnosis(self, cluster: str, genus: str = "", numbered_on: str = "", job: Job | None = None) -> "Diagnosis":
        """Find the sites that set a cluster apart from all its congeners.

        Args:
            cluster: Its code.
            genus: The genus to compare it with, if not the one that is safe for it.
            numbered_on: The id of the specimen whose sequence gives the positions, if not the cluster's longest.
            job: Takes progress and cancellation.

        Returns:
            The diagnosis, whose `text` is a paragraph for a paper.

        Raises:
            BarcodeError: If there is no such cluster, no genus, or no congener.
        """
        from barcodegui.project.cluster_names import cluster_diagnosis
        from barcodegui.project.review import Review

        return cluster_diagnosis(Review.of(self.project), cluster, job or Job(), genus, numbered_on)

    def with_submission(self, **details: object) -> "Result":
        """The same result with details for the submissions that `save` writes, such as `country` or `licence`.

        Args:
            details: By the keys that `barcodegui methods` lists for "submission". The others stay as they are.

        Returns:
            A new result. Saving it as a project keeps the details.

        Raises:
            BarcodeError: If a key is unknown, or its value is not allowed.
        """
        from barcodegui.report.submissions.settings import SubmissionSettings

        settings = SubmissionSettings.from_values(SubmissionSettings.of(self.project.submission).values() | details)
        return Result(replace(self.project, submission=settings.given()))

    def check_submission(self, destination: str, job: Job | None = None) -> Table:
        """What a submission lacks, with a row for each sample and field. Nothing is written.

        Args:
            destination: "genbank", "bold" or "gbif".
            job: Takes progress and cancellation.

        Returns:
            The columns `sample`, `field`, `outcome` and `problem`, with the gravest rows first.

        Raises:
            BarcodeError: If the destination is unknown, or the samples have not been assigned.
        """
        from barcodegui.report.submissions.package import check
        from barcodegui.report.submissions.settings import Destination

        return check(self.project, member(Destination, destination, "destination"), job or Job()).table()

    def save(self, path: File, job: Job | None = None, *, overwrite: bool = False) -> str:
        """Write a report, a table or the project. A file that was read as an input is never replaced.

        Args:
            path: The file, whose extension chooses what is written.
            job: Takes progress and cancellation.
            overwrite: Replace a project even if it holds decisions, curation or trace edits that this result lacks.

        Returns:
            A remark on what was written.

        Raises:
            BarcodeError: If the extension is unknown, or the file cannot or must not be written.
        """
        if Path(path).suffix.lower() != EXTENSION:
            return export(self.project, Path(path), job or Job())
        from barcodegui.project.overwriting import refuse_to_lose_work
        from barcodegui.project.storage.file import save_project

        if not overwrite:
            refuse_to_lose_work(Path(path), "overwrite=True", self.project)
        save_project(self.project, Path(path), job)
        return f"Saved {Path(path).name}."
