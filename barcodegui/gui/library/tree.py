"""The tree of the whole library, and how it differs from another."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from barcodegui.analysis.labelled_tree import TREE_TITLES, LabelledTree, label_tree, whole_tree
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.gui.library.curation import RenameDialog, exclude
from barcodegui.gui.library.page import split
from barcodegui.gui.session import Session
from barcodegui.gui.tables import TableView
from barcodegui.gui.views.tree import TreeView
from barcodegui.gui.widgets import button, column, label, row
from barcodegui.gui.window.choosing import files_to_open
from barcodegui.io.newick import TREE_FORMATS, plain_label, read_tree
from barcodegui.phylo.compare import compare_trees
from barcodegui.phylo.tree import Tree

BUILT_UNASKED = 5000  # specimens at an aligned locus; a larger tree waits for the button
BUILDING, LOADING = "Building the library's tree", "Comparing the trees"
Loaded = tuple[LabelledTree, str, Table | None]


class TreePage(QWidget):
    """A tree may take minutes, so unlike the other pages this one is not rebuilt at every change."""

    title, by_locus = "Tree", True

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._locus, self._specimen = session, "", ""
        self._built: LabelledTree | None = None
        self._source: object = None  # the library, before curation, that the page was last opened on
        self.method = QComboBox(accessibleName="Tree method")
        for name, title in TREE_TITLES.items():
            self.method.addItem(title, name)
        self.bootstrap = QSpinBox(maximum=1000, singleStep=100, suffix=" bootstraps", accessibleName="Bootstraps")
        self.bootstrap.setSpecialValueText("No bootstrap")
        self.with_samples = QCheckBox("With the samples")
        self.build, self.load = button("&Build", self._build), button("Compare with a tree file…", self._ask_path)
        self.rename = button("Rename…", self._rename, "The specimen selected in the tree")
        self.exclude = button(
            "Exclude", lambda: exclude(session, [self._specimen]), "The specimen selected in the tree"
        )
        self.tree, self.other, self.details = TreeView(), TreeView(), TableView("Details of the tree")
        self.note = label(wrap=True)
        for view, partner in ((self.tree, self.other), (self.other, self.tree)):
            view.specimen_selected.connect(partner.select)
            view.specimen_selected.connect(self._select)
        tools = row(
            self.method, self.bootstrap, self.with_samples, self.build, self.load, None, self.rename, self.exclude
        )
        trees = split((split((self.tree, 1), (self.other, 1)), 4), (self.details, 1), down=True)
        layout = column(tools, self.note, trees, margin=8)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        session.library_changed.connect(self._outdate)
        session.changed.connect(self._enable)
        self._reset()

    def set_locus(self, name: str) -> None:
        if name != self._locus:
            self._locus = name
            self._reset()

    def showEvent(self, event: object) -> None:
        self._start()

    def compare_with(self, path: Path) -> None:
        built, reference = self._built, self._session.project.reference

        def load(_job: Job) -> Loaded:
            tree = _with_ids(read_tree(path), reference.ids if reference else ())
            labelled = label_tree(tree, reference)
            labelled.caption = path.name
            if built is None:
                return labelled, "Build the library's tree, and open this file again to compare the two.", None
            difference = compare_trees(built.tree, tree)
            return (
                labelled,
                f"The library's tree is the first, and {path.name} the second. {difference}",
                difference.clades,
            )

        self._session.run(LOADING, load, self._show_other)

    def _reset(self) -> None:
        for title in (BUILDING, LOADING):
            self._session.workers.cancel(title)
        self._built, self._source, self._specimen = None, None, ""
        self._annotate("", None)
        self.other.hide()
        self.tree.clear(
            "Choose a method and press Build." if self._session.project.library else "Open a library first."
        )
        self._enable()
        if self.isVisible():
            self._start()

    def _start(self) -> None:
        library = self._session.project.library
        if library and self._source is None:
            self._source = library.source
            quick = self.method.currentIndex() == self.bootstrap.value() == 0
            if quick and len(library.source) <= BUILT_UNASKED and all(locus.aligned for locus in library.source.loci):
                self._build()

    def _outdate(self) -> None:
        library = self._session.project.library
        if library and library.source is self._source and self._built:
            self._session.workers.cancel(BUILDING)
            self._annotate(
                "The library has changed since this tree was built. Press Build to bring it up to date.", None
            )
        else:
            self._reset()

    def _enable(self) -> None:
        project = self._session.project
        self.build.setEnabled(project.library is not None)
        self.with_samples.setEnabled(project.samples is not None)
        known = bool(self._specimen) and project.reference is not None and self._specimen in project.reference.positions
        self.rename.setEnabled(known)
        self.exclude.setEnabled(known)

    def _build(self) -> None:
        project, waiting = self._session.project, "Choose a method and press Build."
        if project.reference is None:
            return
        samples = project.samples if self.with_samples.isChecked() else None
        calls = {call.query: call for call in project.assignment.calls} if project.assignment else {}
        options = {"locus": self._locus, "method": self.method.currentData(), "bootstrap": self.bootstrap.value()}
        work = partial(whole_tree, project.reference, samples, calls, **options)
        self._session.run(BUILDING, work, self._show_built, ended=lambda: self._placeholder(waiting))
        self._placeholder(f"{BUILDING}…")

    def _placeholder(self, text: str) -> None:
        if self._built is None:
            self.tree.clear(text)

    def _show_built(self, built: LabelledTree) -> None:
        self._built = built
        self.tree.show_tree(built)
        self.other.hide()
        self._annotate(" ".join(map(str, built.notices)), built.tables[0] if built.tables else None)

    def _show_other(self, loaded: Loaded) -> None:
        self.other.show()
        self.other.show_tree(loaded[0])
        self._annotate(*loaded[1:])

    def _annotate(self, note: str, details: Table | None) -> None:
        self.note.setText(note)
        self.note.setVisible(bool(note))
        self.details.set_table(details)
        self.details.setVisible(bool(details and details.rows))

    def _select(self, specimen: str) -> None:
        self._specimen = specimen
        self._enable()

    def _rename(self) -> None:
        if reference := self._session.project.reference:
            name = str(reference.taxa[reference.positions[self._specimen]])
            RenameDialog(self._session, [self._specimen], name, self).open()

    def _ask_path(self) -> None:
        kinds = f"Trees ({' '.join('*' + extension for extension in TREE_FORMATS)});;All files (*)"
        for path in files_to_open(self, "Compare with a tree", kinds)[:1]:
            self.compare_with(path)


def _with_ids(tree: Tree, ids: Iterable[str]) -> Tree:
    """Other programs add names to the ids and change their punctuation. Find the id that each tip starts with."""
    exact = set(ids)
    plain = {_underscored(specimen): specimen for specimen in sorted(exact)}

    def id_of(tip: str) -> str:
        if (first := tip.partition("|")[0]) in exact:
            return first
        words = _underscored(tip).split("_")
        starts = ("_".join(words[:length]) for length in range(len(words), 0, -1))
        return tip if tip in exact else next((plain[start] for start in starts if start in plain), tip)

    return replace(tree, names=tuple(map(id_of, tree.names)))


def _underscored(text: str) -> str:
    return plain_label(text).replace(".", "_")
