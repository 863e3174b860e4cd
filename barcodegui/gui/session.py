"""The open project, its undo history and its running work: what all screens share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from barcodegui.core.job import Job
from barcodegui.gui.actions import literal
from barcodegui.gui.worker import Activity, Inputs, Task, Workers
from barcodegui.library.curation import Amendment, Library
from barcodegui.project.model import Project

if TYPE_CHECKING:
    from barcodegui.identify.clusters.clustering import Clustering
    from barcodegui.io.records import Record
    from barcodegui.library.contaminants import Contaminants
    from barcodegui.library.samples import Batch
    from barcodegui.library.specimens import Locus, Reference, Samples
    from barcodegui.methods.base import Method

R = TypeVar("R")
LARGE_LIBRARY = 20_000  # specimens, from which rebuilding it after a correction would hold up the window
UNDO_STEPS = 500
PREPARING = Activity("Preparing the library")
STEPPING = Activity("Rebuilding the library")
PLACING = Activity("Placing the samples")


@dataclass(frozen=True)
class _Placing:
    title: str
    records: tuple[Record, ...]
    batches: tuple[Batch, ...]
    contaminants: Contaminants | None
    library: Library | None = None  # if it is to be replaced
    replacing: Library | None = None

    def applied_to(self, project: Project) -> Project:
        """The project with these inputs, whose samples are still to be placed."""
        return replace(
            project,
            library=self.library or project.library,
            records=self.records,
            batches=self.batches,
            contaminants=self.contaminants,
        )


class _Curating(NamedTuple):
    title: str
    change: Callable[[Library], Library]
    loci: tuple[Locus, ...]  # of the library that it is meant for, at whatever rank


class Session(QObject):
    changed = Signal()  # anything in the project; sent after the signals below
    replaced = Signal()  # it is another project altogether
    library_changed = Signal()  # another library, rank or curation
    samples_changed = Signal()
    setup_changed = Signal()
    runs_changed = Signal()
    decisions_changed = Signal()
    failed = Signal(str)  # for the window's message bar
    noticed = Signal(str)  # no failure, but it must be seen: also for the message bar
    written = Signal(str, object)  # a sentence on a file that was exported, and its path
    told = Signal(str)  # good news, for the status bar
    samples_chosen = Signal(object)  # keys, which another screen wants selected in Identify
    screen_requested = Signal(str)  # one of the keys of `SCREENS`

    def __init__(self, project: Project | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project or Project()
        self.undo_stack = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.workers = Workers(self)
        self._placing: _Placing | None = None
        self._curating: list[_Curating] = []  # The first is under way.
        self._heading_for: int | None = None  # the place in the history for which a library is being rebuilt
        self._is_passing = False  # through steps of the history that are not to be shown
        self._in_use: Reference | None = None  # held, so that the window's thread never has to rebuild it

    def apply(self, title: str, project: Project) -> None:
        """Make a change that can be undone. Derive `project` from `self.project` as it is now."""
        if project is not self.project:
            self.undo_stack.push(_Change(title, self._show, self.project, project))

    def undo(self) -> None:
        self._step(-1)

    def redo(self) -> None:
        self._step(1)

    def _step(self, steps: int) -> None:
        """Move in the history. A large library is rebuilt in a worker first, and only for the step that is reached."""
        stack = self.undo_stack
        place = (stack.index() if self._heading_for is None else self._heading_for) + steps
        if not stack.count() or not 0 <= place <= stack.count():
            return
        self.workers.cancel(STEPPING)
        change = cast(_Change, stack.command(max(0, place - 1)))
        wanted, shown = change.after if place else change.before, self.project

        def arrive(_held: Reference | None = None) -> None:
            self._is_passing = True
            stack.setIndex(place)
            self._is_passing = False
            self._show(wanted)

        library = wanted.library
        if library is None or len(library.source) < LARGE_LIBRARY or library.is_curated_as(shown.library):
            arrive()
            return
        self.run(
            STEPPING,
            lambda _job: _rebuilt(library),
            arrive,
            ended=lambda: setattr(self, "_heading_for", None),
            inputs=Inputs(lambda: [self.project]),
            stale=partial(self._say_not_done, "Undo" if steps < 0 else "Redo"),
        )
        self._heading_for = place

    def reset(self, project: Project) -> None:
        """Turn to another project, dropping the history and the running work."""
        self.workers.cancel()
        self.undo_stack.clear()
        self._show(project)
        self.replaced.emit()

    def curate(self, title: str, amendments: Mapping[str, Amendment | None]) -> None:
        from barcodegui.library.history import time_now

        date = time_now()
        dated = {specimen: change and replace(change, date=date) for specimen, change in amendments.items()}
        self.change_library(title, lambda library: library.amended(dated))

    def change_library(self, title: str, change: Callable[[Library], Library]) -> None:
        """Curate the library. A large one is rebuilt in a worker first, and changes take effect in their order."""
        if (library := self.project.library) is None:
            return
        if len(library.source) < LARGE_LIBRARY:
            self.apply(title, replace(self.project, library=change(library)))
            return
        self._curating.append(_Curating(title, change, library.source.loci))
        if len(self._curating) == 1:
            self._curate_next()

    def _curate_next(self) -> None:
        title, change, loci = self._curating[0]
        library, rest = self.project.library, self._curating
        if library is None or library.source.loci is not loci:
            self._curating = []
            self._say_not_done(title)
            return

        def ended() -> None:
            """After Cancel or a failure, nothing else is called, and the changes that wait are dropped too."""
            self._curating = []

        def done(result: tuple[Library, Reference]) -> None:
            changed, _held = result
            if self.project.library is library:  # Otherwise this change is made again, on the library as it is now.
                self.apply(title, replace(self.project, library=changed))
                del rest[0]
            self._curating = rest
            if rest:
                self._curate_next()

        def work(_job: Job) -> tuple[Library, Reference]:
            changed = change(library)
            return changed, _rebuilt(changed)

        self.run(title, work, done, ended=ended)

    def adopt(self, method: Method) -> None:
        if method != self.project.method():
            self.apply(f"Choose {method.title}", self.project.with_method(method))

    @property
    def records(self) -> tuple[Record, ...]:
        """The samples' records, with any change that is still being placed."""
        return self._pending.records

    @property
    def _pending(self) -> _Placing:
        return self._placing or _Placing("", self.project.records, self.project.batches, self.project.contaminants)

    def open_library(self, library: Library) -> None:
        """Use another library. Samples that are open are placed on it first, in a worker."""
        self._place(replace(self._pending, title="Open library", library=library, replacing=self.project.library))

    def set_contaminants(self, contaminants: Contaminants | None, then: Callable[[], object] | None = None) -> None:
        """Use another contaminant library, or none. Samples that are open are checked first, in a worker."""
        title = "Open contaminants" if contaminants else "Close contaminants"
        self._place(replace(self._pending, title=title, contaminants=contaminants), then)

    @property
    def pending(self) -> Project:
        """The project with any inputs that are still being placed."""
        return self._pending.applied_to(self.project)

    def set_batches(self, records: Sequence[Record], batches: Sequence[Batch]) -> None:
        """Add samples that may have taken the place of earlier ones."""
        self._place(replace(self._pending, title="Add samples", records=tuple(records), batches=tuple(batches)))

    def set_records(self, title: str, records: Sequence[Record], then: Callable[[], object] | None = None) -> None:
        """Change the samples, once they have been placed on the library in a worker."""
        self._place(replace(self._pending, title=title, records=tuple(records)), then)

    def _place(self, change: _Placing, then: Callable[[], object] | None = None) -> None:
        wanted = change.applied_to(self.project)

        def work(job: Job) -> tuple[Samples | None, Clustering | None]:
            from barcodegui.project.workflow import place, place_alone

            return (place(wanted, job), None) if wanted.library else place_alone(wanted, job)

        def done(placed: tuple[Samples | None, Clustering | None]) -> None:
            samples, clustering = placed
            project = replace(change.applied_to(self.project), records=self.project.records)
            project = project.with_samples(change.records, samples)
            self.apply(change.title, project.with_clustering(clustering) if clustering else project)
            if then:
                then()

        def depends_on(library: Library | None) -> Sequence[object]:
            """Curation alters no placing, but any made meanwhile would be lost with a library that is replaced."""
            edits = None if wanted.library else self.project.clustering  # Samples alone are clustered again.
            return self.project.records, library if change.library or not library else library.source.loci, edits

        self.workers.cancel(PLACING)
        if wanted.records:
            used = depends_on(change.replacing if change.library else self.project.library)
            inputs = Inputs(lambda: depends_on(self.project.library), used)
            stale = partial(self._say_not_done, change.title)
            self.run(PLACING, work, done, ended=lambda: setattr(self, "_placing", None), inputs=inputs, stale=stale)
            self._placing = change
        else:
            done((None, None))

    def _say_not_done(self, title: str) -> None:
        self.failed.emit(f"“{title}” was not done, because the project changed meanwhile.")

    def run(
        self,
        activity: Activity | str,
        work: Callable[[Job], R],
        done: Callable[[R], object] | None = None,
        **options: Any,
    ) -> Task:
        """Call `work(job)` in a worker, then `done(result)` here. The options are those of `stream`."""
        return self.stream(activity, lambda job, _emit: work(job), None, done, **options)

    def stream(
        self,
        activity: Activity | str,
        work: Callable[[Job, Callable[[Any], None]], R],
        each: Callable[[Any], Any] | None,
        done: Callable[[R], Any] | None = None,
        *,
        failed: Callable[[str], None] | None = None,
        ended: Callable[[], None] | None = None,
        inputs: Inputs | None = None,
        stale: Callable[[], object] | None = None,
        quiet: bool = False,
    ) -> Task:
        """Call `work(job, emit)` in a worker; whatever it emits reaches `each` on this thread.

        It takes the place of running work of the same `Activity`; work that has only a title replaces none.
        `failed` receives the message in place of the message bar. `ended` is called whatever the outcome, before
        `done` or `failed`. Once the `inputs` have changed, nothing more is delivered: `stale` is called instead,
        which by default tells the user. Quiet work shows no progress, and is dropped without a word.
        """
        task = Task(
            activity,
            work,
            seed=self.project.setup.seed,
            quiet=quiet,
            each=each,
            done=done,
            failed=failed or self.failed.emit,
            ended=ended,
            inputs=inputs,
            stale=stale or (None if quiet else partial(self._say_not_done, str(activity))),
        )
        return self.workers.start(task)

    def _show(self, project: Project) -> None:
        if self._is_passing:
            return
        old, self.project = self.project, project
        self._in_use = project.reference
        for signal, parts in (
            (self.library_changed, ("library",)),
            (self.samples_changed, ("records", "samples", "details", "sheets")),
            (self.setup_changed, ("setup",)),
            (self.runs_changed, ("runs",)),
            (self.decisions_changed, ("decisions",)),
        ):
            if any(getattr(old, part) is not getattr(project, part) for part in parts):
                signal.emit()
        self.changed.emit()


def _rebuilt(library: Library) -> Reference:
    reference = library.prepared().reference
    _ = reference.positions, reference.taxonomy  # The next correction needs these.
    return reference


class _Change(QUndoCommand):
    def __init__(self, title: str, show: Callable[[Project], None], before: Project, after: Project) -> None:
        super().__init__(literal(title))
        self._show, self.before, self.after = show, before, after

    def redo(self) -> None:
        self._show(self.after)

    def undo(self) -> None:
        self._show(self.before)
