"""Menus, looks, tables, forms and the manual."""

import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QGuiApplication, QTextDocument
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QHeaderView, QLineEdit, QSplitter, QWidget

from barcodegui.core.table import Table
from barcodegui.figures.style import DARK, LIGHT
from barcodegui.gui.forms import SettingsForm
from barcodegui.gui.library import forms as library
from barcodegui.gui.tables import TableView
from barcodegui.gui.trees import ticks as trees
from barcodegui.gui.views.canvas import theme_of
from barcodegui.gui.window.appearance import choose_appearance
from barcodegui.gui.window.commands import SCREENS
from barcodegui.gui.window.help import PAGES
from barcodegui.identify.verdict import Policy
from barcodegui.methods.registry import METHOD_NAMES, make_method
from tests.gui.driver import Driver, pump
from tests.validation.random_walk import Walk

ROOT = Path(__file__).parents[2]


def test_the_window_opens_before_anything_slow_is_imported():
    code = "import sys, barcodegui.gui.app; print({'numba', 'pyqtgraph', 'Bio'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_every_screen_fits_and_names_its_controls(reviewer):
    for name in SCREENS:
        reviewer.screen(name)
        assert reviewer.window.size().toTuple() == (1280, 720)
    kinds = QAbstractItemView | QComboBox | QLineEdit
    controls = [w for w in reviewer.window.workbench.findChildren(QWidget) if isinstance(w, kinds)]
    whole = [w for w in controls if w.window() is reviewer.window and not isinstance(w, QHeaderView)]
    assert [w for w in whole if not (w.accessibleName() or w.parentWidget().accessibleName())] == []


def test_no_key_has_two_commands(reviewer):
    commands = reviewer.window.findChildren(QAction)
    wide = [one for one in commands if one.shortcutContext() is Qt.ShortcutContext.WindowShortcut]
    keys = [key.toString() for one in wide for key in one.shortcuts()]
    assert len(keys) == len(set(keys)) > 15


def test_the_figures_follow_the_appearance(reviewer, qapp):
    usual = qapp.palette()
    for name, theme in (("Dark", DARK), ("Light", LIGHT)):
        reviewer.menu("View", "Appearance", name)
        canvas = reviewer.evidence.sites.canvas
        assert theme_of(reviewer.window) is theme
        assert canvas.grab().toImage().pixelColor(canvas.width() - 2, 2).name() == theme.background
    choose_appearance("system")
    qapp.setPalette(usual)


def test_an_empty_tick_box_can_be_seen_in_the_dark(qtbot, qapp, private_user_folders):
    usual = qapp.palette()
    choose_appearance("dark")
    for ticks in (trees.TickList("Labels"), library.TickList("Questions", ["Id"], [], ())):
        qtbot.addWidget(ticks)
        palette = ticks.findChildren(QAbstractItemView)[0].palette()  # The outline is a shade of its window colour.
        assert palette.window().color().lightness() > palette.base().color().lightness() + 60
    choose_appearance("system")
    qapp.setPalette(usual)


def test_the_layout_is_remembered_and_reset(reviewer):
    def list_width(user):
        return user.window.findChild(QSplitter, "identify").sizes()[0]

    usual = list_width(reviewer)
    reviewer.window.findChild(QSplitter, "identify").moveSplitter(usual + 100, 1)
    later = Driver()
    later.adopt(reviewer.project)
    assert list_width(later) == usual + 100
    later.menu("View", "Reset Layout")
    assert list_width(later) == usual
    later.quit()


def test_a_pane_is_enlarged_and_restored(reviewer):
    tree, corner = reviewer.evidence.tree, reviewer.evidence.figures.cornerWidget()
    usual = tree.size()
    reviewer.click_button("Enlarge", corner)
    assert tree.width() > 1.5 * usual.width() and tree.height() > 1.3 * usual.height()
    reviewer.click_button("Enlarge", corner)
    assert tree.size() == usual


@pytest.mark.parametrize("name", [*METHOD_NAMES, "policy"])
def test_a_form_explains_every_setting_and_gives_it_back(qtbot, name):
    settings = Policy() if name == "policy" else make_method(name)
    qtbot.addWidget(form := SettingsForm(settings))
    assert form.settings() == settings
    assert all(len(form.editor(key).toolTip()) > 20 for key in settings.parameters())


def test_a_table_sorts_searches_and_copies(qtbot):
    qtbot.addWidget(view := TableView("Test"))
    view.set_table(Table("Test", ("id", "size"), [("b", 10), ("a", None), ("=1+1", 9), ("Ab", 200)]))
    view.select_rows([2])
    view.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    assert (list(view.shown_rows()), view.selected_rows()) == ([3, 0, 2, 1], [2])
    view.copy()
    assert QGuiApplication.clipboard().text().splitlines() == ["id\tsize", "'=1+1\t9"]
    view.set_search("B")
    assert list(view.shown_rows()) == [3, 0]
    view.set_table(Table("Test", ("id", "size"), [("c", 1), ("bb", 2)]))
    assert list(view.shown_rows()) == [1]


def test_the_manual_shows_its_pictures_and_follows_its_links(user):
    user.press("F1")
    manual = user.window.commands.manual
    text = (ROOT / "docs/manual/first-steps.md").read_text("utf-8")
    assert text.partition("\n")[0].lstrip("# ") in manual.page.toPlainText()
    pictures = re.findall(r"images/\w+\.png", text)
    assert pictures
    for name in pictures:
        picture = manual.page.document().resource(QTextDocument.ResourceType.ImageResource, QUrl(name))
        assert 0 < picture.width() < manual.page.viewport().width()
    manual.page.anchorClicked.emit(QUrl("projects.md#after-a-crash"))
    pump()
    assert manual.contents.currentItem().text() == "Keep your work"
    assert manual.page.textCursor().block().text() == "After a crash"
    assert manual.page.viewport().rect().contains(manual.page.cursorRect())
    manual.search.setText("chromatogram")
    assert manual.page.textCursor().selectedText().lower() == "chromatogram"


def test_the_manual_wraps_long_commands_and_starts_each_table_with_its_heading(user):
    user.press("F1")
    manual = user.window.commands.manual
    manual.contents.setCurrentRow(PAGES.index("cli.md"))
    document = manual.page.document()
    assert not document.find("barcodegui assign --example").blockFormat().nonBreakableLines()
    assert document.rootFrame().childFrames()[0].firstCursorPosition().block().text() == "Command"


def test_every_link_between_the_manuals_pages_leads_there(user):
    user.menu("Help", "Manual")
    manual, folder = user.window.commands.manual, Path(files("barcodegui.docs")) / "manual"
    assert sorted(PAGES) == sorted(page.name for page in folder.rglob("*.md"))
    links = {
        (target or name, anchor)
        for name in PAGES
        for target, anchor in re.findall(r"]\(([\w./-]+\.md)?(#[\w-]+)?\)", (folder / name).read_text("utf-8"))
    }
    assert len(links) > len(PAGES)
    for target, anchor in sorted(links):
        manual.page.anchorClicked.emit(QUrl(target + anchor))
        assert PAGES[manual.contents.currentRow()] == target
        if anchor:
            heading = manual.page.textCursor().block().text()
            assert re.findall(r"\w+", heading.lower()) == re.findall(r"\w+", anchor), (target, anchor)


def test_a_short_random_walk(reviewer, tmp_path):
    walk = Walk(reviewer, tmp_path, seed=3)
    for _ in walk.run(150):
        assert not reviewer.faults, list(walk.trail)
    assert sum(map(bool, (walk.counts[name] for name in SCREENS))) > 1


def test_a_table_a_little_too_wide_does_not_scroll(qtbot):
    view = TableView("Candidates")
    qtbot.addWidget(view)
    view.show()
    view.set_table(Table("", ("species", "distance"), [("Aus bus", 0.1)]))
    view.resize(view.horizontalHeader().length() - 6, 200)
    assert view.horizontalHeader().length() <= view.viewport().width()
    view.set_table(Table("", tuple("abcde"), [tuple(range(5))]))


def test_no_row_of_the_old_table_is_selected_while_a_sorted_one_is_replaced(qtbot):
    view, selected = TableView("Findings"), []
    qtbot.addWidget(view)
    view.set_table(Table("", ("id",), [("aus",), ("bus",)]))
    view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    view.select_rows([1])
    view.selectionModel().selectionChanged.connect(lambda: selected.extend(view.selected_rows()))
    view.set_table(Table("", ("id", "name"), [("cus", "")]))
    assert selected == []
    assert view.horizontalHeader().sortIndicatorSection() == -1


def test_a_searched_and_sorted_table_takes_other_columns(qtbot):
    view = TableView("Findings")
    qtbot.addWidget(view)
    view.set_table(Table("", ("id",), [("aus",)]))
    view.set_search("aus")
    view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    view.set_table(Table("", ("id", "name"), [("bus", ""), ("cus", "Aus")]))
    assert view.shown_rows() == [1]
