"""A seeded random walk over the window's controls on every screen and dialog, with clicks and cancels in jobs.

Now and then it goes straight to the dialog or page where it has been least. BOLD, NCBI and GBIF are imitated on
loopback. The seed fixes the choices, but not how far a job has come when the next one is made.
"""

import argparse
import os
import random
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter, deque
from pathlib import Path
from unittest.mock import patch

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QDesktopServices, QGuiApplication, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QTabBar,
    QWidget,
)

from barcodegui import LibraryFile
from barcodegui.gui.window.appearance import follow_preference
from barcodegui.gui.window.commands import SCREENS
from barcodegui.io.records import Record
from barcodegui.library.example import LIBRARY, SAMPLES, SECOND_PLATE, SHEET
from barcodegui.project.storage.file import open_project
from tests.gui.driver import NO_KEYS, Driver, caption, pump, wait
from tests.library.downloads import three_downloads
from tests.project.sample import FORMAT_1, traced
from tests.services.server import serving
from tests.validation.command import fail_if_missed
from tests.validation.errands import Errands, name_of, places

KEYS = (
    "Down",
    "Down",
    "Up",
    "End",
    "Home",
    "Shift+Down",
    "Ctrl+A",
    "Ctrl+C",
    "Ctrl+Z",
    "Ctrl+Shift+Z",
    "Return",
    "Tab",
)
LETTERS = (*"AAXRTNNPUCG[]+-0", "Right", "Left")
TEXTS = ("", "S-0", "Fabulodes", "Aus bus", "<b>&", "=1+1", "O'Brien (1)", "0.9", "-1", "2", "1e999", "0.01, 0.1")
FITTING_TEXTS = {"Taxa": "Lepidoptera", "Accessions": "ZZ000001 ZZ000002"}  # by field; the imitated services know them
NEVER = ("Quit", "About BarcodeGUI")  # one ends the walk, and the other runs a loop of its own
LONGEST_STOP = 60  # seconds, since a kernel that is being compiled cannot be stopped
STEPS_OF_ERRAND = 10  # what an errand counts for, so that one that fails is not run for ever
CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QSpinBox, QTabBar, QAbstractItemView, QGraphicsView)
WEIGHTS = {"QTabBar": 4, "SampleView": 6, "TableView": 4, "Canvas": 8, "_TraceCanvas": 30}  # of the others, 1
LEFT = Qt.MouseButton.LeftButton


def awkward_files(folder):
    sequences = ["".join(record.splitlines()[1:]) for record in LIBRARY.read_text().split(">")[1:]]
    one, noise = sequences[0].replace("-", ""), random.Random(0)
    flank = "".join(noise.choices("ACGT", k=15_000))
    texts = {
        "single": f">only|Aus bus\n{one}\n",
        "identical": "".join(f">i{n}|Aus {('bus', 'cus')[n % 2]}\n{one}\n" for n in range(6)),
        "all-n": f">n1|Aus bus\n{'N' * 600}\n>n2|Aus cus\n{'N' * 600}\n",
        "halves": f">h1|Aus bus\n{one[:300]}{'-' * 300}\n>h2|Aus cus\n{'-' * 300}{one[300:600]}\n",
        "mitogenome": f">whole|Aus bus\n{flank[:4000]}{one}{flank[4000:]}\n",
        "same-ids": f">S-001\n{sequences[40]}\n>S-001\n{sequences[80]}\n",
        "two-loci": "".join(
            f">t{n}|Aus {('bus', 'cus')[n // 3]}|{locus}\n{letters}\n"
            for n in range(6)
            for locus, letters in (("COI", sequences[n // 3 * 60]), ("CAD", flank[: 480 + n] + "ACGT"[n // 3] * 9))
        ),
        "empty": "",
    }
    for name, text in texts.items():
        (folder / f"{name}.fasta").write_text(text)
    return [folder / f"{name}.fasta" for name in texts]


def other_files(folder):
    """Files for the dialogs that ask for anything but sequences, by a word in the dialog's title."""
    sequences = ["".join(record.splitlines()[1:]) for record in SAMPLES.read_text().split(">")[1:]]
    texts = {
        "grid.csv": "Plate: 1\n,1,2\nA,S-001,S-002\nB,NTC,S-001\n",
        "traps.csv": "Sample ID,Site,Date,Lat,Lon\n"
        + "".join(f"S-{n:03},<b>Trap {n % 3},2026-0{n % 4 + 5}-13,{60 + n % 3},25\n" for n in range(1, 34)),
        "reads.csv": "ASV,Pond,Lake,Blank,sequence\n"
        + "".join(f"ASV{n},{n % 3 * 40},{n * 7},{n // 9},{bases}\n" for n, bases in enumerate(sequences[:12])),
        "list.txt": "Fabulodes quieta\nFictilia dubia\nAus bus\n",
        "few.nwk": "((SIM001:1,SIM002:1)90:1,(SIM128:1,'S-016':0):2,stranger:1);",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    downloads, library = three_downloads(folder), LibraryFile(folder / "lab.barcodelib")
    library.apply(library.preview(downloads[0]))
    return {
        "sheet": [SHEET, folder / "grid.csv", folder / "traps.csv"],
        "samples": [SAMPLES, SECOND_PLATE, folder / "reads.csv"],
        "reads": [folder / "reads.csv"],
        "list": [folder / "list.txt"],
        "download": downloads,
        "release": downloads,
        "open a library": [LIBRARY, library.path, downloads[0]],
    }


class Walk:
    """The services must be those of `tests.services.server`, or out of reach."""

    def __init__(self, user, folder, seed):
        self.user, self.folder, self.rng = user, folder, random.Random(seed)
        self.inputs = [LIBRARY, SAMPLES] * 5 + awkward_files(folder)
        self.fitting = other_files(folder)
        self.visits = dict.fromkeys(places(), 0)  # the steps taken in each kind of dialog, page and panel
        self.errands, self._errands_run = Errands(user, self.rng, self.fitting), Counter()
        (folder / "old.barcodegui").write_bytes(FORMAT_1.read_bytes())
        self.trail, self.counts = deque(maxlen=12), Counter()
        self._project, self._sequence = user.project, user.project.records[0].sequence
        user.session.changed.connect(self._check_change)

    def run(self, steps, errands=2):
        """`errands` is about the number of them in a hundred steps."""
        moves = {self.control: 55, self.command: 11, self.key: 18, self.turn: 4, self.cancel: 3, self.linger: 9}
        moves[self.errand] = errands
        dialogs = {
            "getOpenFileNames": lambda _parent, title, *_: ([self._file_to_open(title)], ""),
            "getOpenFileName": lambda _parent, title, *_: (self._file_to_open(title), ""),
            "getSaveFileName": self._file_to_write,
            "getExistingDirectory": lambda *_: str(LIBRARY.parent),
        }
        with patch.multiple(QFileDialog, **dialogs), patch.object(QDesktopServices, "openUrl"):
            for _ in range(steps):
                (move,) = self.rng.choices(list(moves), list(moves.values()))
                self.counts["during a job"] += bool(self.user.session.workers.seen)
                self.counts[list(SCREENS)[self.user.window.workbench.tabs.currentIndex()]] += 1
                for place in self._places_in_view():
                    self.visits[place] += 1
                move()
                pump()
                self._check()
                yield
            self.user.session.workers.cancel()
            wait(lambda: self.user.session.workers.idle, LONGEST_STOP)
        for saved in self.folder.glob("*.barcodegui"):
            open_project(saved)
        for saved in self.folder.glob("*.barcodelib"):
            LibraryFile(saved).open()

    def errand(self):
        place = min(self.visits, key=lambda place: self.visits[place] + STEPS_OF_ERRAND * self._errands_run[place])
        self._errands_run[place] += 1
        self._note(f"errand to {name_of(place)}")
        self.errands.go_to(place)

    def _places_in_view(self):
        top = self._top()
        shown = [top] if isinstance(top, QDialog) else [one for one in top.findChildren(QWidget) if one.isVisible()]
        return set(map(type, shown)) & self.visits.keys()

    def _top(self):
        """The dialog that is open, or else the manual, or else the window."""
        manual = self.user.window.commands.manual
        return self.user.dialog or (manual if manual and manual.isVisible() else self.user.window)

    def control(self):
        top = self._top()
        if self.user.dialog and self.rng.random() < 0.15:
            self._note("key Return")
            self.user.press("Return")
            return
        if (use := getattr(top, "use_button", None)) and self.rng.random() < 0.3:  # to get to what follows an import
            self._note(f"button {caption(use)}")
            use.click()
            return
        found = [w for w in top.findChildren(QWidget) if isinstance(w, CONTROLS) and w.isVisible() and w.isEnabled()]
        found = [widget for widget in found if widget.window() is top]
        widget = self.rng.choices(found, [WEIGHTS.get(type(w).__name__, 1) for w in found])[0]
        name = caption(widget) if isinstance(widget, QAbstractButton) else widget.accessibleName()
        self._note(f"{type(widget).__name__} {name}")
        self._work(widget)
        if popup := QApplication.activePopupWidget():
            popup.hide()
            self._choose(popup)

    def command(self):
        if not self.user.dialog:
            self._choose(self.user.window.menuBar())

    def key(self):
        self._note(f"key {(key := self.rng.choice(KEYS + LETTERS))}")
        self.user.press(key)

    def turn(self):
        if self.user.dialog:
            return
        if self.user.project.assignment is None and self.rng.random() < 0.4:
            self._note("example")
            self.user.menu("File", "Open the Example")
        elif self.user.project.library and self.rng.random() < 0.1:
            self._note("chromatogram")
            read = traced(Record(f"read{self.rng.randrange(3)}", self._sequence))
            self.user.session.set_records("Add a read", [read, *self.user.session.records])
        elif self.user.project.library and self.rng.random() < 0.15:
            self._note("sheet or samples")
            self.user.menu("File", self.rng.choice(["Attach a Sample Sheet…", "Add Samples…"]))
        elif self.user.project.library and self.rng.random() < 0.2:
            self._note("screen Library, and its Update menu")
            self.user.menu("View", SCREENS["library"])
            self._choose(self.user.window.workbench.screens["library"].keeping.more.menu())
        else:
            self._note(f"screen {(title := self.rng.choice([*SCREENS.values(), 'Identify']))}")
            self.user.menu("View", title)

    def cancel(self):
        self._note("key Esc")
        self.counts["cancels"] += bool(self.user.session.workers.seen) and not self.user.dialog
        self.user.press("Esc")

    def linger(self):
        """Let short work finish. Work that outlasts that is often cancelled, and must then stop."""
        self._note("linger")
        workers, deadline = self.user.session.workers, time.monotonic() + 0.5
        wait(lambda: workers.idle or time.monotonic() > deadline)
        if workers.seen and self.rng.random() < 0.5:
            self.counts["cancels"] += 1
            while workers.seen:
                self.user.window.status.cancel()
            wait(lambda: workers.idle or workers.seen, LONGEST_STOP)

    def _work(self, widget):
        rng = self.rng
        if isinstance(widget, QPushButton) and widget.menu():
            self._choose(widget.menu())
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox):
            if widget.count():
                self.user.pick(widget, widget.itemText(rng.randrange(widget.count())))
        elif isinstance(widget, QSpinBox):
            widget.setValue(rng.choice([widget.minimum(), widget.minimum() + 2, widget.value() + 1]))
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            fitting = FITTING_TEXTS.get(widget.accessibleName(), "")
            widget.insert(fitting if rng.random() < (0.8 if fitting else 0.2) else rng.choice(TEXTS))
        elif isinstance(widget, QTabBar):
            if shown := [index for index in range(widget.count()) if widget.isTabVisible(index)]:
                QTest.mouseClick(widget, LEFT, NO_KEYS, widget.tabRect(rng.choice(shown)).center())
        else:
            self._point_at(widget.viewport(), is_figure=isinstance(widget, QGraphicsView))

    def _point_at(self, area, is_figure):
        rng = self.rng
        where = QPoint(rng.randrange(max(1, area.width())), int(area.height() * rng.random() ** (2 - is_figure)))
        if not is_figure and rng.random() < 0.3:
            where.setX(10)  # where a row's tick box is
        way = rng.choice(["click", "click", "click", "double", "menu", "wheel", "drag"])
        self._note(f"  {way} at {where.x()}, {where.y()}")
        if way == "menu" and not is_figure:  # Qt's own menu of a table's actions would run a loop of its own
            self._choose(area.parentWidget())
        elif way == "menu":
            QApplication.sendEvent(area, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, where, where))
        elif way == "wheel":
            turn, at = QPoint(0, rng.choice([-480, 480])), QPointF(where)
            still = Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(area, QWheelEvent(at, at, QPoint(), turn, *still))
        elif way == "drag":
            QTest.mousePress(area, LEFT, NO_KEYS, where)
            QTest.mouseMove(area, area.rect().center())
            QTest.mouseRelease(area, LEFT, NO_KEYS, area.rect().center())
        else:
            QTest.mouseClick(area, LEFT, rng.choice([NO_KEYS] * 4 + [Qt.KeyboardModifier.ShiftModifier]), where)
            if way == "double" and not self.user.dialog:
                QTest.mouseDClick(area, LEFT, NO_KEYS, where)

    def _choose(self, menu):
        choices = [one for one in menu.actions() if one.isEnabled() and one.text() and caption(one) not in NEVER]
        if choices:
            choice = self.rng.choice(choices)
            self._note(f"menu {caption(choice)}")
            if inner := choice.menu():
                inner.aboutToShow.emit()
                self._choose(inner)
            else:
                choice.trigger()

    def _file_to_open(self, title):
        """Mostly a file of the kind that is asked for, and now and then any other."""
        written = {"project": "*.barcodegui", "tree": "*.nwk", "open a library": "*.barcodelib"}
        files = [path for word, paths in self.fitting.items() if word in title.lower() for path in paths]
        for word, pattern in written.items():
            files += sorted(self.folder.glob(pattern)) if word in title.lower() else []
        chosen = self.rng.choice(files if files and self.rng.random() < 0.75 else self.inputs)
        self._note(f"  opens {chosen.name}")
        return str(chosen)

    def _file_to_write(self, _parent, _title, _start, kinds):
        return str(self.folder / f"out{self.rng.randrange(3)}"), self.rng.choice(kinds.split(";;"))

    def _note(self, text):
        self.trail.append(text)

    def _check_change(self):
        before, self._project = self._project, self.user.project
        if before.assignment and self._project.previous is before.assignment:
            assert self._project.decisions == before.decisions, "a run changed a decision"

    def _check(self):
        user = self.user
        project, window = user.project, user.window
        for other in window.findChildren(QDialog):
            if other.isVisible() and not other.isModal() and self.rng.random() < 0.1:
                other.close()
        if dialog := user.dialog:
            least = dialog.minimumSizeHint()
            assert least.width() <= 1280 and least.height() <= 720, "the dialog does not fit the screen"
        assert user.queue.review.project is project, "the queue shows another project"
        assert project.decisions.keys() <= set(project.sample_ids), "a decision has no sample"
        assert user.queue.review.calls.keys() <= set(project.sample_ids), "a call has no sample"
        shown = user.evidence.evidence
        if shown and user.evidence.isVisible():
            assert shown.subject == user.queue.current, "the evidence is another sample's"
        assert window.minimumSizeHint().width() <= 1280, "the window no longer fits the screen"
        assert window.minimumSizeHint().height() <= 720, "the window no longer fits the screen"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="random-walk-") as folder,
        pytest.MonkeyPatch.context() as changes,
        serving(changes),
    ):
        for name in ("NCBI_EMAIL", "NCBI_API_KEY"):
            changes.delenv(name, raising=False)
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="default.warning=false", BARCODEGUI_HOME=folder)
        _application = QApplication([])
        follow_preference()
        user, faults = Driver(), Counter()
        sys.excepthook = lambda _kind, error, _trace: user.faults.append("".join(traceback.format_exception(error)))
        threading.excepthook = lambda raised: sys.excepthook(*raised[:3])
        user.open_example()
        QGuiApplication.clipboard().setText(SAMPLES.read_text()[:2000])
        walk = Walk(user, Path(folder), options.seed)
        try:
            for step, _ in enumerate(walk.run(options.steps)):
                while user.faults:
                    fault = user.faults.pop()
                    faults[last := "\n".join(fault.strip().splitlines()[-3:])] += 1
                    if faults[last] == 1:
                        print(f"Step {step}, after {list(walk.trail)}:\n{fault}", file=sys.stderr)
        except Exception:
            sys.exit(f"After {list(walk.trail)}:\n{''.join(user.faults)}{traceback.format_exc()}")
        user.quit()
    columns = {"steps": options.steps} | {key: walk.counts[key] for key in (*SCREENS, "during a job", "cancels")}
    columns["errors"] = faults.total()
    print(f"| {' | '.join(map(str.capitalize, columns))} |\n{'| --- ' * len(columns)}|")
    print(f"| {' | '.join(f'{count:,}' for count in columns.values())} |")
    visits = sorted((steps, name_of(place)) for place, steps in walk.visits.items())
    print(f"\nSteps in {len(visits)} dialogs, pages and panels: {', '.join(f'{name} {n:,}' for n, name in visits)}.")
    fail_if_missed([name for steps, name in visits if not steps])
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
