"""What the survey found: its taxa by site, trap or date, an overview, its richness, and what the sites share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QStackedLayout, QTabWidget, QWidget

from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job
from barcodegui.figures.parts import count
from barcodegui.gui.actions import action, fill
from barcodegui.gui.banner import WARNING, Banner
from barcodegui.gui.exporting import TABLE_FORMATS, save_table, save_workbook
from barcodegui.gui.session import Session
from barcodegui.gui.survey.pages import Content, ControlsPage, OverviewPage, RichnessPage, SharedPage, TaxaPage
from barcodegui.gui.widgets import button, column, configured, label, panel, row
from barcodegui.gui.worker import Activity
from barcodegui.project.model import Project
from barcodegui.project.plates import mix_up_note
from barcodegui.project.survey_options import DateOrder, Period, rank_of_level
from barcodegui.report.project_tables import outdated_note
from barcodegui.survey.census import Census, take_census
from barcodegui.survey.grouping import groupable_headings
from barcodegui.survey.survey import Survey, survey_of
from barcodegui.survey.tables import survey_table, survey_tables

COUNTING = Activity("Counting the taxa")
NOTHING_YET = "Add samples and assign them, to see what was found where."
DATE_ORDERS = {"Dates as written": "", "Day first": DateOrder.DAY_FIRST, "Month first": DateOrder.MONTH_FIRST}
_CENSUS_INPUTS = ("records", "samples", "details", "sheets", "site_roles", "runs", "decisions")
_INPUTS = (*_CENSUS_INPUTS, "clustering", "survey", "library", "checklist")


@dataclass(frozen=True, kw_only=True)
class _Counted:
    census: Census
    headings: Sequence[str]  # by which it can be grouped
    warning: str  # that the calls are out of date, or that a plate is mixed up
    contents: Sequence[Content] = ()  # for each page
    refusal: str = ""  # why there are none


class SurveyScreen(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.survey: Survey | None = None
        self._asked: Project | None = None  # the latest that was given to a worker
        self._census: tuple[Project, Census] | None = None
        self._samples: Sequence[str] = ()
        self.level, self.by, self.then_by, self.period, self.date_order = (
            self._choice(name) for name in ("Rows", "Group by", "And by", "Period", "Order of day and month")
        )
        self._by, self._and = label("by"), label("and")
        self.summary, self.notes = label(wrap=True), label(wrap=True, muted=True)
        self.notice = configured(label(wrap=True, muted=True), alignment=Qt.AlignmentFlag.AlignCenter)
        self.taxa, self.overview, self.richness = TaxaPage(), OverviewPage(), RichnessPage()
        self.shared, self.controls = SharedPage(), ControlsPage(session)
        self._pages = (self.taxa, self.overview, self.richness, self.shared, self.controls)
        self.tabs = configured(QTabWidget(), documentMode=True, accessibleName="Pages of the survey")
        for page in self._pages:
            self.tabs.addTab(page, page.title)
            page.chosen.connect(self._select)
            page.opened.connect(self._open)
        self.show_samples = button("", self._open, "The selected cells' samples are selected there")
        self._make_save_button()
        choices = (self.level, self._by, self.by, self._and, self.then_by, self.period, self.date_order)
        self._bar = panel(row(label("Count"), *choices, None, self.show_samples, self.save))
        self.warning = Banner("Doubts about the survey", stays=True)
        body = column(self.warning, self.summary, self.notes, self.tabs, spacing=4)
        body.setStretchFactor(self.tabs, 1)
        self._stack = QStackedLayout()
        self._stack.addWidget(self.notice)
        self._stack.addWidget(panel(body))
        self.setLayout(column(self._bar, self._stack, margin=8))
        self._say("")
        session.changed.connect(self._follow)
        session.replaced.connect(self._start_afresh)

    def _choice(self, name: str) -> QComboBox:
        combo = configured(QComboBox(), accessibleName=name, toolTip=name, maximumWidth=230)
        combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        combo.activated.connect(partial(self._choose, combo))
        return combo

    def _make_save_button(self) -> None:
        tables = [
            action(self, f"This Table as {extension[1:].upper()}…", partial(self._save_table, extension))
            for extension in TABLE_FORMATS
        ]
        figure = action(self, "This Figure…", self._save_figure)
        menu = fill(QMenu(self), [*tables, action(self, "All Tables in a Workbook…", self._save_all), None, figure])
        menu.aboutToShow.connect(lambda: figure.setEnabled(bool(self._page.content and self._page.content.figure)))
        self.save = configured(QPushButton("Save", autoDefault=False), menu=menu)

    @property
    def _page(self) -> TaxaPage | OverviewPage | RichnessPage | SharedPage | ControlsPage:
        return self._pages[self.tabs.currentIndex()]

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _start_afresh(self) -> None:
        self._asked = self._census = None
        self._say("")
        self._follow()

    def _follow(self) -> None:
        """Nothing is counted while the screen is out of sight, and the last tables stay until the next are ready."""
        project = self._session.project
        if not self.isVisible() or (self._asked and _same(self._asked, project, _INPUTS)):
            return
        self._asked = project
        if not (project.assignment or project.clustering):
            self._session.workers.cancel(COUNTING)
            self._say(NOTHING_YET)
            return
        known = self._census[1] if self._census and _same(self._census[0], project, _CENSUS_INPUTS) else None
        makers = [page.content_of for page in self._pages]

        def work(job: Job) -> _Counted:
            census = known or take_census(project, job.part(0, 0.3))
            warning = f"{outdated_note(project)} {mix_up_note(project)}".strip()
            counted = _Counted(census=census, headings=groupable_headings(census), warning=warning)
            try:
                survey = survey_of(project, job.part(0.3, 0.9), census)
            except LimitError as error:
                return replace(counted, refusal=str(error))
            return replace(counted, contents=[make(survey) for make in makers])

        def done(counted: _Counted) -> None:
            self._asked, self._census = project, (project, counted.census)
            if counted.refusal:
                self._say(counted.refusal)
            else:
                self._show(counted.contents)
            if counted.warning:
                self.warning.say(counted.warning, WARNING, {})
            else:
                self.warning.hide()
            self._offer_choices(project, counted.headings)

        self._session.run(COUNTING, work, done, ended=partial(self._ended, project))

    def _ended(self, project: Project) -> None:
        """Work that was cancelled is done again at the next chance."""
        if self._asked is project:
            self._asked = None

    def _say(self, message: str) -> None:
        self.survey = None
        self.notice.setText(message)
        self._stack.setCurrentIndex(0)
        self._bar.hide()
        self._select(())

    def _show(self, contents: Sequence[Content]) -> None:
        survey = self.survey = contents[0].survey
        for page, content in zip(self._pages, contents, strict=True):
            page.show_content(content)
        self.tabs.setTabVisible(self.tabs.indexOf(self.controls), survey.census.of_reads)
        self.summary.setText(survey.summary)
        self.notes.setText(" ".join(survey.notes))
        self.notes.setVisible(bool(self.notes.text()))
        self._stack.setCurrentIndex(1)
        self._select(())

    def _offer_choices(self, project: Project, headings: Sequence[str]) -> None:
        """If the groups were too many to count, the choices stay, so that others can be made."""
        options, survey = project.survey, self.survey
        first, second, *_ = (*(survey.grouping.by if survey else options.by), "", "")
        offered = {heading: heading for heading in (*headings, first, second) if heading}
        levels = survey.levels if survey else dict.fromkeys((options.level, "family", "order"))
        _offer(self.level, {level.capitalize(): level for level in levels}, options.level)
        _offer(self.by, offered if first else {"nothing": "", **offered}, first)
        _offer(self.then_by, {"nothing else": "", **{one: one for one in offered if one != first}}, second)
        _offer(self.period, {f"by {period}": period.value for period in Period}, options.period.value)
        _offer(self.date_order, DATE_ORDERS, options.date_order or "")
        for widget in (self._by, self.by):
            widget.setVisible(bool(offered))
        for widget in (self._and, self.then_by):
            widget.setVisible(bool(first) and len(offered) > 1)
        self.period.setVisible(survey is None or survey.grouping.has_dates)
        self.date_order.setVisible(bool(survey and survey.grouping.ambiguous_date))
        self.save.setEnabled(survey is not None)
        self._bar.show()

    def _choose(self, combo: QComboBox, _index: int) -> None:
        project, chosen = self._session.project, combo.currentData()
        change: dict[str, Any]
        if combo is self.level:
            change = {"rank": rank_of_level(chosen)}
        elif combo is self.period:
            change = {"period": Period(chosen)}
        elif combo is self.date_order:
            change = {"date_order": DateOrder(chosen) if chosen else None}
        else:
            change = {"by": tuple(dict.fromkeys(filter(None, (self.by.currentData(), self.then_by.currentData()))))}
        if (options := replace(project.survey, **change)) != project.survey:
            self._session.apply("Lay out the survey", replace(project, survey=options))

    def _select(self, samples: Sequence[str]) -> None:
        self._samples = samples
        noun = "Variant" if self.survey and self.survey.census.of_reads else "Sample"
        self.show_samples.setText(f"Show {count(len(samples), noun)} in Identify")
        self.show_samples.setVisible(bool(samples))
        if samples:
            self._session.samples_chosen.emit(samples)

    def _open(self) -> None:
        if self._samples:
            self._session.samples_chosen.emit(self._samples)
            self._session.screen_requested.emit("identify")

    def _save_table(self, extension: str) -> None:
        if self.survey:
            name = self._page.table_name
            save_table(self._session, self, f"Survey {name}", partial(survey_table, self.survey, name), extension)

    def _save_all(self) -> None:
        if self.survey:
            save_workbook(self._session, self, "Survey", partial(survey_tables, self.survey))

    def _save_figure(self) -> None:
        if figure := self._page.figure:
            figure.save_figure()


def _same(one: Project, other: Project, parts: Sequence[str]) -> bool:
    return all(getattr(one, part) is getattr(other, part) for part in parts)


def _offer(combo: QComboBox, choices: dict[str, str], chosen: str) -> None:
    combo.clear()
    for text, value in choices.items():
        combo.addItem(text, str(value))
    combo.setCurrentIndex(combo.findData(str(chosen)))
