"""Take the manual's screenshots of the real window on the example: `python packaging/make_screenshots.py`."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

ROOT = Path(__file__).resolve().parents[1]
REPLICATES = 100
sys.path.insert(0, str(ROOT))


def shrink(path: Path) -> None:
    """Down to 256 colours: the commonest exactly, and the rest from a coarse grid."""
    image = QImage(path).convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32).tolist()
    exact = [colour for colour, _ in Counter(pixels).most_common(96)]
    coarse = [colour for colour, _ in Counter(pixel & 0xFFE0E0E0 | 0x101010 for pixel in pixels).most_common(160)]
    image.convertToFormat(QImage.Format.Format_Indexed8, exact + coarse).save(str(path), quality=0)


def take(folder: Path) -> None:
    from barcodegui.gui.window.appearance import choose_appearance, follow_preference
    from barcodegui.library.example import LIBRARY
    from tests.gui.driver import Driver, choosing

    follow_preference()
    choose_appearance("light")
    user = Driver()

    def save(name: str) -> None:
        user.settle()
        user.screenshot(folder / name)
        shrink(folder / name)

    with choosing(LIBRARY):
        user.click(user.window.start.library)
    save("import.png")
    user.click_button("Cancel")
    user.open_example()
    user.select(next(sample for sample, call in user.queue.review.calls.items() if "cf." in call.identification))
    save("identify.png")
    user.click(user.window.status.offer)
    user.settle()
    user.click_button("Show the Plate")
    user.settle()
    save("plates.png")
    user.click_button("Turn the Plate")
    user.settle()
    user.pick(user.screen("survey").by, "Site")
    save("survey.png")
    user.screen("library")
    save("library.png")
    user.click(user.screen("compare").start)
    save("compare.png")
    design = user.screen("simulate").design
    user.pick(design.choice, "Austerlitz Table 3: specimens")
    design.effort.editor("replicates").selectAll()
    QTest.keyClicks(design.effort.editor("replicates"), str(REPLICATES))
    user.click(design.start)
    save("simulate.png")
    user.quit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "docs/manual/images")
    target = parser.parse_args().folder
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(BARCODEGUI_HOME=home, QT_QPA_PLATFORM="offscreen")
        application = QApplication([])
        take(target)
