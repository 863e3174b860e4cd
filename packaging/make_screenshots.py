"""Take the manual's screenshots of the real window on the example: `python packaging/make_screenshots.py`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))


def take(folder: Path) -> None:
    from barcodegui.analysis.example import LIBRARY
    from barcodegui.gui.window.appearance import choose_appearance, follow_preference
    from tests.gui.driver import Driver, choosing

    font = QApplication.font()
    font.setStyleStrategy(font.StyleStrategy.NoSubpixelAntialias)  # coloured fringes suit only one screen
    QApplication.setFont(font)
    follow_preference()
    choose_appearance("light")
    user = Driver()

    def save(name: str) -> None:
        user.settle()
        user.screenshot(folder / name, quality=0)  # for PNG, the tightest compression

    with choosing(LIBRARY):
        user.click(user.window.start.library)
    save("import.png")
    user.click_button("Cancel")
    user.open_example()
    user.select(next(sample for sample, call in user.queue.review.calls.items() if "cf." in call.identification))
    save("identify.png")
    user.screen("library")
    save("library.png")
    user.quit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "docs" / "images")
    target = parser.parse_args().folder
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(BARCODEGUI_HOME=home, QT_QPA_PLATFORM="offscreen")
        application = QApplication([])
        take(target)
