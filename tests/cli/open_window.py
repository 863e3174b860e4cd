"""Run `barcodegui ARGUMENTS` until its window is idle, print how many samples it has named, and end."""

import os
import sys

from PySide6.QtCore import QTimer

from barcodegui.cli import main
from barcodegui.gui.window import warm_up
from barcodegui.gui.window.main import MainWindow


def end(text, status):
    print(text, flush=True)
    os._exit(status)


def begin_and_watch(window, *arguments, begin=MainWindow.begin):
    def look():
        if window.session.workers.idle:
            run = window.session.project.assignment
            end(f"{len(run.calls) if run else 0} calls", 0)

    window.session.failed.connect(lambda message: end(message, 1))
    QTimer(window, interval=50, timeout=look).start()
    begin(window, *arguments)


if __name__ == "__main__":
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    MainWindow.begin = begin_and_watch
    warm_up.load_kernels = lambda job: None
    sys.exit(main())
