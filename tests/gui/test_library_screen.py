import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from python_calamine import CalamineWorkbook

from barcodegui.core.alignment import Alignment
from barcodegui.core.alphabet import decode
from barcodegui.gui.exporting import unfinished_exports
from barcodegui.gui.views import panel
from barcodegui.io.formats.fasta import fasta_text
from barcodegui.io.read import read
from barcodegui.library import species_distances
from barcodegui.library.curation import Amendment
from barcodegui.library.specimens import Locus
from barcodegui.project.decisions import Action, Decision
from barcodegui.project.model import Project
from barcodegui.taxonomy.identification import Identification
from tests.gui.driver import choosing, pump, wait
from tests.support import make_reference, simulate

NAMES, CODES = simulate(within=0.002)
NAMES[0], NAMES[25:27] = "Aus abus", ["Aus afum"] * 2  # a mislabel, and a misspelling of Aus afus
IDS = ["<b>r0", *(f"r{row}" for row in range(1, 30))]


def library_screen(user, reference=None):
    user.adopt(Project().with_library(reference or make_reference(NAMES, CODES, IDS), "Test"))
    return user.screen("library")


def turn_to(user, screen, page):
    bar = screen.tabs.tabBar()
    user.click(bar, bar.tabRect(screen.tabs.indexOf(page)).center())
    user.settle()
    return page


def click(user, text):
    user.click_button(text)
    user.settle()


def tips(view):
    return {tip.id: tip.name for tip in view.figure.shape.labelled.tips}


def saved_sheets(user, path):
    with choosing(path):
        click(user, "Save…")
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def test_findings_are_mended_undone_and_exported_without_touching_the_source(user, tmp_path):
    source, curated = tmp_path / "library.fasta", tmp_path / "curated.fasta"
    source.write_text(text := fasta_text((f"r{row}|{NAMES[row]}", decode(CODES[row])) for row in range(30)))
    user.open_library(source)
    screen = user.screen("library")
    page = screen.findings
    assert page.table.table.rows[0] == ("likely mislabel", "r0", "Aus abus", "Aus aaus")
    assert {"Aus aaus", "Aus abus"} <= set(tips(page.specimen.tree).values())

    click(user, "Rename to Aus aaus")
    assert page.table.table.column("problem") == ["likely misspelling"]
    click(user, "Exclude 2 specimens")
    assert not page.table.table.rows
    assert screen.summary.text().endswith("28 specimens of 6 species")

    with choosing(curated):
        screen.export.menu().actions()[0].trigger()
    user.settle()
    names = {record.id: record.taxon.species for record in read([curated]).records}
    assert (len(names), names["r0"], "r25" in names) == (28, "Aus aaus", False)

    user.press("Ctrl+Z", "Ctrl+Z")
    user.settle()
    assert page.table.table.column("problem") == ["likely mislabel", "likely misspelling"]
    assert source.read_text() == text


def test_findings_are_searched_filtered_and_saved(user, tmp_path):
    page = library_screen(user).findings
    assert "&lt;b&gt;r0" in page.specimen.heading.text()
    user.click(page.search)
    user.type("afum")
    assert sorted(page.specimen.targets) == ["r25", "r26"]
    page.search.clear()
    user.pick(page.kind, "Likely mislabel (1)")
    assert page.specimen.targets == ["<b>r0"]
    assert [row[0] for row in saved_sheets(user, tmp_path / "x.xlsx")["Findings"][:2]] == ["id", "<b>r0"]


def test_a_click_in_the_tree_narrows_the_buttons_to_one_specimen(user):
    page = library_screen(user).findings
    user.click_row(page.table, 1)
    user.settle()
    page.specimen.tree.specimen_selected.emit("r25")
    assert page.specimen.targets == ["r25"]
    user.click_row(page.table, 1)
    assert len(page.specimen.targets) == 2


def test_a_species_is_renamed_with_a_note_and_restored(user):
    screen = library_screen(user)
    page = turn_to(user, screen, screen.species)
    user.click_row(page.table, page.table.table.column("species").index("Aus acus"))
    click(user, "Rename 5 specimens…")
    user.type("Bus novus")
    user.dialog.note.setText("=revised")
    click(user, "OK")
    assert "Aus acus" not in page.table.table.column("species")

    changes = turn_to(user, screen, screen.changes)
    assert {row[1:] for row in changes.table.table.rows} == {("renamed by user", "Aus acus", "Bus novus", "=revised")}
    user.click_row(changes.table, 0)
    click(user, "Restore")
    assert len(user.project.curation) == len(changes.table.table.rows) == 4


def test_diagnostic_sites_against_the_species_that_the_user_picks(user, tmp_path):
    screen = library_screen(user)
    page = turn_to(user, screen, screen.species)
    user.click_row(page.table, 2)
    user.click_row(page.table, 3, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    plain = [s + 1 for s in range(400) if len(set(CODES[10:15, s])) == 1 and CODES[10, s] not in CODES[15:20, s]]
    assert page.sites.table.column("site") == plain != []
    assert saved_sheets(user, tmp_path / "x.xlsx")["Diagnostic sites"][1][:3] == ["Aus acus", "Aus adus", plain[0]]


def test_the_barcode_gap_follows_the_threshold_and_leads_to_a_tree(user, tmp_path):
    screen = library_screen(user)
    page = turn_to(user, screen, screen.gap)
    assert all(view.canvas.figure for view in (page.plot, page.errors, page.histogram))
    page.threshold.setValue(50)
    assert page.criteria.table.column("no_match") == [0, 0, 0]
    page.threshold.setValue(0)
    assert page.criteria.table.column("no_match")[1] > 0
    sheets = saved_sheets(user, tmp_path / "x.xlsx")
    assert list(sheets) == ["Barcode gap", "Threshold optimisation", "Identification success"]
    assert sum(row[2] for row in sheets["Barcode gap"][1:]) == 30

    page.plot.specimen_selected.emit("r7")
    user.settle()
    click(user, "Exclude")
    assert user.dialog is None
    assert sum(page.criteria.table.rows[0][1:5]) == 29


def test_the_reliability_curve_is_that_of_the_run(reviewer):
    screen = reviewer.screen("library")
    page = turn_to(reviewer, screen, screen.reliability)
    assert page.curve.canvas.figure
    assert tuple(page.table.table.column("stated")) == reviewer.project.assignment.reliability.stated != ()


def test_candidate_species_have_trees_and_lose_what_the_user_names(reviewer, tmp_path):
    screen = reviewer.screen("library")
    page = turn_to(reviewer, screen, screen.candidates)
    calls = [call for call in reviewer.project.assignment.calls if call.verdict == "unknown"]
    unknown = [call.query for call in calls if not any(flag.severe for flag in call.flags)]
    assert len(unknown) < len(calls)  # The example's contaminant is no candidate.
    _, _, size, relative, *_ = page.table.table.rows[0]
    assert sum(page.table.table.column("samples")) == len(unknown)
    assert len(set(unknown) & set(tips(page.tree))) == size
    assert relative in tips(page.tree).values()

    with choosing(tmp_path / "x.spart"):
        click(reviewer, "Save SPART…")
    assert f"N_individuals = {len(unknown)};" in (tmp_path / "x.spart").read_text()
    reviewer.session.apply(
        "Rename", reviewer.project.with_decisions({unknown[0]: Decision(Action.RENAMED, Identification.parse("Aus b"))})
    )
    reviewer.settle()
    assert sum(page.table.table.column("samples")) == len(unknown) - 1


def test_each_locus_has_its_own_statistics(user):
    reference = make_reference(NAMES, CODES, IDS)
    second = Locus("CAD", Alignment(reference.ids[10:20], simulate(2, 5, seed=1)[1]), np.arange(10, 20))
    screen = library_screen(user, replace(reference, loci=(*reference.loci, second)))
    page = turn_to(user, screen, screen.species)
    user.pick(screen.locus, "CAD")
    user.settle()
    assert page.table.table.column("species") == ["Aus acus", "Aus adus"]


@pytest.mark.parametrize(
    ("names", "codes"),
    [
        (["Aus bus"], CODES[:1]),
        (["Aus bus", "Aus cus"] * 3, CODES[[0] * 6]),
        (["Aus bus", "Aus cus"] * 2, CODES[:4] * (np.arange(400) // 200 == np.arange(4)[:, None] // 2)),
    ],
    ids=["one sequence", "identical", "halves"],
)
def test_every_page_copes_with_a_poor_library(user, names, codes):
    screen = library_screen(user, make_reference(names, codes))
    for page in (screen.findings, screen.species, screen.gap, screen.reliability):
        assert turn_to(user, screen, page).ready, page.notice.text()
        user.window.grab()
    assert user.screen("trees").view.figure
    user.screen("library")
    assert "Assign some samples first" in turn_to(user, screen, screen.candidates).notice.text()


def test_the_last_sequence_cannot_be_excluded(user):
    screen = library_screen(user, make_reference(["Aus bus"], CODES[:1]))
    turn_to(user, screen, screen.species)
    click(user, "Exclude")
    assert "no COI sequence" in user.message
    assert not user.project.curation


def test_a_refusal_or_a_stop_is_said_in_place_and_can_be_tried_again(user, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(species_distances, "MOST_HAPLOTYPES", 5)
        page = library_screen(user).findings
    assert "at most 5" in page.notice.text()

    user.session.workers.progressed.connect(user.session.workers.cancel, Qt.ConnectionType.SingleShotConnection)
    click(user, "Try Again")
    pump()
    assert page.notice.text() == "Stopped."
    click(user, "Try Again")
    assert page.ready


@pytest.mark.parametrize(
    ("answer", "size", "kept"), [("Carry Over", 20, 1), ("Leave Behind", 20, 0), ("Cancel", 30, 1)]
)
def test_another_library_drops_no_correction_unasked(user, tmp_path, answer, size, kept):
    library_screen(user)
    user.session.curate("Exclude", {"r3": Amendment(excluded=True)})
    newer = tmp_path / "newer.fasta"
    newer.write_text("".join(f">r{row}|{NAMES[row]}\n{decode(CODES[row])}\n" for row in range(20)))
    user.open_library(newer)
    assert "1 correction" in user.dialog.text()
    user.click_button(answer)
    user.settle()
    assert (len(user.project.library.source), len(user.project.curation)) == (size, kept)


def test_a_figure_is_saved_even_if_its_dialog_is_closed_meanwhile(reviewer, tmp_path, monkeypatch):
    screen, closed, really = reviewer.screen("library"), threading.Event(), panel.save_figure
    monkeypatch.setattr(panel, "save_figure", lambda *given: closed.wait(20) and really(*given))
    screen.gap._inspect(reviewer.project.reference.ids[0])
    reviewer.settle()
    view = next(one for one in reviewer.dialog.findChildren(panel.FigureView) if one.canvas.figure)
    with choosing(tmp_path / "tree.svg"):
        view.save_figure()
    reviewer.dialog.reject()
    pump()
    closed.set()
    wait(lambda: not unfinished_exports(), 20)
    assert (tmp_path / "tree.svg").exists()
