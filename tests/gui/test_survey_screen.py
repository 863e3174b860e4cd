"""A survey by clicking, in the real window."""

import csv

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication

from barcodegui.gui.window.commands import SCREENS
from tests.gui.driver import caption, choosing
from tests.survey.traps import write_survey

TAB = list(SCREENS).index("survey")


@pytest.fixture
def names(tmp_path):
    return write_survey(tmp_path)


def assign(user, folder, *samples):
    user.open_library(folder / "library.fasta")
    user.add_samples(*(folder / name for name in samples))
    user.assign()


def attach(user, sheet):
    with choosing(sheet):
        user.menu("File", "Attach a Sample Sheet…")
    user.settle()
    user.click(user.dialog.use_button)
    user.settle()


def turn_to(user, tabs, index):
    user.click(tabs.tabBar(), tabs.tabBar().tabRect(index).center())
    user.settle()


def open_survey(user):
    turn_to(user, user.window.workbench.tabs, TAB)
    return user.window.workbench.screens["survey"]


def click_cell(user, view, name, heading):
    index = view.model().index(view.shown_rows.index(name), view.counts.columns.index(heading))
    user.click(view.viewport(), view.visualRect(index).center())
    return index.data()


def pick(user, combo, text):
    user.pick(combo, text)
    user.settle()


def test_from_samples_and_a_sheet_to_the_table_by_site(user, tmp_path, names):
    assign(user, tmp_path, "samples.fasta")
    assert not user.window.workbench.tabs.isTabVisible(TAB)
    attach(user, tmp_path / "sheet.csv")
    user.click(user.queue.by_cluster)
    screen = open_survey(user)
    table = screen.taxa.table
    assert click_cell(user, table, names[0], "Trap A") == "3"
    user.click_button("Show 3 Samples in Identify")
    assert sorted(user.queue.view.selected()) == ["M000", "M001", "M002"]
    user.press("X")
    open_survey(user)
    assert click_cell(user, table, "(rejected)", "Total") == "3"
    table.copy()
    assert QGuiApplication.clipboard().text() == "name\tTotal\n(rejected)\t3\n"
    user.press("Ctrl+Z")
    user.settle()

    (command,) = [one for one in screen.save.menu().actions() if caption(one) == "This Table as CSV…"]
    with choosing(tmp_path / "by site.csv"):
        command.trigger()
    user.settle()
    rows = {row["name"]: row for row in csv.DictReader((tmp_path / "by site.csv").read_text().splitlines())}
    assert [rows[names[0]][trap] for trap in ("Trap A", "Trap B", "Trap C")] == ["3", "1", "0"]
    assert sum(int(row["total"]) for row in rows.values()) == 14

    header = table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 15, 8))
    assert table.shown_rows[0] == names[1]
    user.click(screen.taxa.search)
    user.type("unus")
    assert table.shown_rows == ["(unusable)"]

    turn_to(user, screen.tabs, 1)
    user.click_row(screen.overview.table, 0)
    assert len(user.queue.view.selected()) == screen.overview.table.table.column("specimens")[0]
    turn_to(user, screen.tabs, 2)
    user.click_row(screen.richness.table, 2)
    assert [one.name for one in screen.richness.figure.canvas.figure.assemblages] == ["Trap B"]
    turn_to(user, screen.tabs, 3)
    assert click_cell(user, screen.shared.table, "Trap A", "Trap C") == "1"
    assert sorted(user.queue.view.selected()) == ["M006", "M007", "M009"]
    assert click_cell(user, screen.shared.table, "Trap B", "Only here") == "1"
    assert sorted(user.queue.view.selected()) == ["M004", "M005"]

    assert not screen.period.isVisible()
    pick(user, screen.by, "Emptied")
    pick(user, screen.period, "by month")
    assert table.counts.columns == ["Total", "2026-05", "2026-06", "(not given)"]


def test_read_counts_with_their_blanks_and_a_sheet_of_sites(user, tmp_path, names):
    assign(user, tmp_path, "asvs.fasta", "counts.csv")
    screen = open_survey(user)
    assert click_cell(user, screen.taxa.table, f"{names[0]} †", "In blanks") == "3"
    turn_to(user, screen.tabs, 4)
    user.click_row(screen.controls.sites, 1)
    user.click_button("Blank")
    user.settle()
    assert ("pond-B", "negative control", names[0], 10, 90) in screen.controls.table.table.rows
    attach(user, tmp_path / "sites.csv")
    open_survey(user)
    pick(user, screen.by, "Habitat")
    assert screen.taxa.table.counts.columns == ["Total", "In blanks", "still"]
