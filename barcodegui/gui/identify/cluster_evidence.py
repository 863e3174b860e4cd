"""The evidence for one cluster: its tree among its neighbours, the fixed thresholds, and its samples."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from html import escape

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QMenu, QTextBrowser, QWidget

from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.core.table import Cell, Table
from barcodegui.evidence.cluster_tree import ClusterTree, cluster_tree
from barcodegui.figures.parts import count
from barcodegui.figures.renderer import Target
from barcodegui.figures.style import Theme, name_html
from barcodegui.gui.identify.cluster_actions import ClusterCommands
from barcodegui.gui.identify.heading import GAP
from barcodegui.gui.identify.rows import size_text
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.views.canvas import theme_of
from barcodegui.gui.views.tree import TreeView
from barcodegui.gui.widgets import button, column, configured, panel, row, splitter
from barcodegui.gui.worker import Activity
from barcodegui.identify.calls import Verdict
from barcodegui.identify.clusters.clustering import FIXED_THRESHOLDS, Cluster
from barcodegui.identify.clusters.members import Suggestion, suggest_specimens
from barcodegui.identify.clusters.thresholds import REACH
from barcodegui.project.review import Review
from barcodegui.report.wording import about_call

GATHERING = Activity("Drawing a cluster")
NAMES_IN_HEADING = 3


class ClusterTreeView(TreeView):
    """A branch's menu splits the cluster there, or merges it with the clusters on that branch."""

    def __init__(self, commands: ClusterCommands) -> None:
        super().__init__()
        self._commands = commands
        self.shown: ClusterTree | None = None

    def _extend_menu(self, menu: QMenu, target: Target | None) -> None:
        if self.shown and self.figure and target and target.address:
            tips = self.figure.shape.members(target.address[0])
            own, others = self.shown.own_samples(tips), self.shown.other_clusters(tips)
            if 0 < len(set(own)) < len(set(self.shown.own_samples(self.shown.tree.tips))):
                menu.addAction(f"Split off {count(len(set(own)), 'sample')}", partial(self._commands.split, set(own)))
            if others:
                merging = partial(self._commands.merge, [self.shown.code, *others])
                menu.addAction(f"Merge with {', '.join(others)}", merging)
            menu.addSeparator()
        super()._extend_menu(menu, target)


class ClusterPanel(QWidget):
    sample_opened = Signal(str)  # to be seen alone

    def __init__(self, session: Session, commands: ClusterCommands) -> None:
        super().__init__()
        self._session = session
        self._review = Review.of(session.project)
        self._cluster: Cluster | None = None
        self._suggestion: Suggestion | None = None
        self._drawn: tuple[object, ...] = ()
        self.heading = configured(QTextBrowser(), accessibleName="About the cluster", openLinks=False)
        self.heading.document().setDocumentMargin(7)
        self.heading.setMinimumHeight(round(self.fontMetrics().height() * 4.6) + 20)
        self.tree = ClusterTreeView(commands)
        self.tree.setToolTip("Right-click a branch to split the cluster there, or to merge it with a neighbour.")
        self.thresholds = TableView("The cluster at fixed thresholds")
        self.thresholds.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        lines = len(FIXED_THRESHOLDS) + 1
        self.thresholds.setFixedHeight(lines * self.thresholds.verticalHeader().defaultSectionSize() + 6)
        colours = {"verdict": lambda verdict: theme_of(self).verdict(Verdict(verdict)) if verdict else ""}
        tips = {"look_at": "The two most distant haplotypes and the commonest: the specimens to examine."}
        self.members = TableView("The cluster's samples", italic=("name",), colours=colours, tips=tips)
        self.split = button("Split Off", lambda: commands.split(self._chosen()), "Make the selected samples a cluster")
        self.name = button("Interim Names…", commands.interim.trigger, "Name this or all unnamed clusters (I)")
        self.diagnose = button("Diagnosis…", commands.diagnosis.trigger, "Its diagnostic sites, as text for a paper")
        commands.diagnosis.enabledChanged.connect(self.diagnose.setEnabled)
        side = panel(column(self.thresholds, self.members, row(self.split, None, self.name, self.diagnose), spacing=4))
        middle = splitter("cluster middle", Qt.Orientation.Horizontal, {self.tree: 520, side: 410})
        body = splitter("cluster", Qt.Orientation.Vertical, {self.heading: 1, middle: 520})
        body.setStretchFactor(0, 0)
        self.setLayout(column(body))
        self.tree.sample_selected.connect(self._select_tip)
        self.members.row_selected.connect(lambda index: self.tree.select(self._sample_at(index)))
        self.members.row_activated.connect(lambda index: self.sample_opened.emit(self._sample_at(index)))
        self.members.selectionModel().selectionChanged.connect(self._enable)

    def show_cluster(self, review: Review, cluster: Cluster) -> None:
        if (review, cluster) == (self._review, self._cluster):
            return
        project = review.project
        self._review, self._cluster = review, cluster
        rows = [(f"{threshold:.0%}", cluster.at_threshold(index)) for index, threshold in enumerate(FIXED_THRESHOLDS)]
        self.thresholds.set_table(Table("Fixed thresholds", ("fixed_threshold", "this_cluster"), rows))
        wanted = (cluster, project.clustering, project.samples, project.library, project.assignment)
        if wanted != self._drawn:
            self._drawn, self._suggestion, self.tree.shown = wanted, None, None
            self.tree.clear("Drawing the tree…")
            work = partial(_gather, review, cluster)
            self._session.run(GATHERING, work, self._show_gathered, failed=self.tree.clear, quiet=True)
        self._describe()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self._describe()

    def _show_gathered(self, gathered: tuple[Suggestion, ClusterTree | str]) -> None:
        self._suggestion, tree = gathered
        if isinstance(tree, str):
            self.tree.clear(tree)
        else:
            self.tree.shown = tree
            self.tree.show_tree(tree.tree)
        self._describe()

    def _describe(self) -> None:
        if self._cluster:
            self.heading.setHtml(_heading(self._review, self._cluster, self._suggestion, theme_of(self)))
            self.members.set_table(_members_table(self._review, self._cluster, self._suggestion))
            self._enable()

    def _sample_at(self, index: int) -> str:
        return str(self.members.table.rows[index][0])

    def _chosen(self) -> list[str]:
        return list(map(self._sample_at, self.members.selected_rows()))

    def _enable(self) -> None:
        self.split.setEnabled(0 < len(self.members.selected_rows()) < len(self.members.table.rows))

    def _select_tip(self, sample: str) -> None:
        if shown := self.tree.shown:
            twins = set(shown.own_samples(tip for tip in shown.tree.tips if tip.id == sample))
            self.members.select_rows([row for row, cells in enumerate(self.members.table.rows) if cells[0] in twins])


def _gather(review: Review, cluster: Cluster, job: Job) -> tuple[Suggestion, ClusterTree | str]:
    project = review.project
    if project.samples is None or project.clustering is None:
        raise InputError("The samples have not been aligned.")
    suggestion = suggest_specimens(project.samples, cluster.samples, job)
    try:
        return suggestion, cluster_tree(
            project.reference, project.samples, review.calls, project.clustering, cluster.code, job
        )
    except InputError as error:
        return suggestion, str(error)


def _members_table(review: Review, cluster: Cluster, suggestion: Suggestion | None) -> Table:
    """The specimens to look at come first."""
    why = {}
    if suggestion and len(cluster.samples) > 1:
        why = dict.fromkeys(suggestion.extremes, "most distant")
        why.setdefault(suggestion.typical, "typical")
    fields: dict[str, Callable[[str], Cell]] = {"sample": str, "look_at": lambda sample: why.get(sample, "")}
    if review.calls:
        fields["verdict"] = lambda sample: review.calls[sample].verdict.value if sample in review.calls else ""
    return Table.of("Samples", fields | {"name": review.name}, dict.fromkeys((*why, *cluster.samples)))


def _heading(review: Review, cluster: Cluster, suggestion: Suggestion | None, theme: Theme) -> str:
    names = Counter(map(review.name, cluster.samples)).most_common()
    title = name_html(review.cluster_name(cluster.samples).label) or "No name"
    sentences = []
    if suggestion and len(cluster.samples) > 1:
        spread = f"differ by up to {suggestion.distance:.1%}" if suggestion.distance else "are identical"
        sentences.append(f"Its samples {spread}.")
    if cluster.gap is None:
        sentences.append(f"No other cluster is within {REACH:.0%}.")
    else:
        sentences.append(f"The nearest cluster, {escape(cluster.neighbour)}, is {cluster.gap:.1%} away.")
    calls = [call for sample in cluster.samples if (call := review.calls.get(sample))]
    if len(names) > 1:
        listed = [f"{name_html(name) or 'no name'} ({number:,})" for name, number in names[:NAMES_IN_HEADING]]
        sentences.append(f"Its samples are called {', '.join(listed)}{' and more' if names[len(listed) :] else ''}.")
    elif calls:
        reason = about_call(calls[0].reason, calls[0], review.project)
        sentences.append(f"{escape(calls[0].query)}: {name_html(reason)}")
    warnings = []
    if cluster.edited:
        sentences.append("You split or merged it.")
    elif cluster.unstable:
        warnings.append(
            f"Unstable: it is the same at {cluster.agreeing} of the 5 fixed thresholds. Check its specimens."
        )
    flags = Counter(kind for call in calls for kind in {flag.kind for flag in call.flags if flag.severe})
    warnings += [f"Flagged: {', '.join(f'{kind} ({number:,})' for kind, number in flags.items())}."] if flags else []
    return (
        f"<div style='margin-bottom:3px'><span style='font-size:x-large'><span style='color:{theme.muted}'>"
        f"{escape(cluster.code)}</span>{GAP}{title}</span>{GAP}<b>{size_text(review, cluster)}</b></div>"
        f"<div><span style='color:{theme.verdict(Verdict.DOUBTFUL)}'>{' '.join(warnings)}</span> "
        f"{' '.join(sentences)}</div>"
    )
