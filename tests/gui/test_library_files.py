"""Getting, curating and updating a library file by clicking."""

import gzip

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices

from barcodegui import LibraryFile
from barcodegui.core.alphabet import decode
from barcodegui.project.storage.file import open_project
from tests.cli.shell import write_fasta
from tests.gui.driver import caption, choosing, wait
from tests.gui.test_library_screen import turn_to
from tests.library.downloads import CODES, EXPECTED, NAMES, names_in, pid, three_downloads, write_download


@pytest.fixture
def lab(user, tmp_path):
    """A library file of thirty records, open in the window."""
    file = LibraryFile(tmp_path / "lab.barcodelib")
    file.apply(file.preview(write_download(tmp_path / "all.tsv", range(30), names={0: NAMES[29]})))
    with choosing(file.path):
        user.click(user.window.start.library)
    user.settle()
    return file


def update(user, title, *paths):
    (command,) = [one for one in user.screen("library").keeping.more.menu().actions() if caption(one) == title]
    with choosing(*paths):
        command.trigger()
    user.settle()


def press(user, text, *paths):
    with choosing(*paths):
        user.click_button(text)
        user.settle()


def records_page(user):
    screen = user.screen("library")
    return turn_to(user, screen, screen.records)


def find(user, page, text):
    page.search.setText(text)
    wait(lambda: page.ready)
    user.settle()
    return page.table.table.column("id")


def act_on(user, text, action):
    find(user, records_page(user), text)
    press(user, "Select All")
    press(user, action)


def rename(user, text, name):
    act_on(user, text, "Rename…")
    user.dialog.name.setText(name)
    press(user, "OK")


def tick(user, ticks, index):
    box = ticks.list.visualItemRect(ticks.items[index])
    user.click(ticks.list.viewport(), QPoint(box.left() + 10, box.center().y()))
    user.settle()


def test_two_downloads_a_curation_and_a_third_by_clicking(user, tmp_path):
    path, (first, second, third) = tmp_path / "lab.barcodelib", three_downloads(tmp_path)
    user.open_library(first)
    rename(user, pid(1), "Aus novus")  # before there is a library file
    update(user, "Add a Download…", second)
    press(user, "Compare with the Library")
    press(user, "Choose a Name…", path)
    assert user.dialog.summary.text() == "10 new, 0 renamed at the source, 0 withdrawn, 5 unchanged."
    press(user, "Update the Library")

    rename(user, pid(2), "Aus secundus")
    act_on(user, pid(3), "Exclude")
    act_on(user, pid(6), "Verify")
    press(user, "Save Library…")
    user.dialog.signature.author.setText("A. Smith")
    press(user, "Save")
    user.add_samples(write_fasta(tmp_path / "q.fasta", [("known", decode(CODES[20])), ("novel", decode(CODES[25]))]))
    user.assign()

    update(user, "Add a Download…", third)
    press(user, "Compare with the Library")
    assert [item.text(0) for item in user.dialog.questions.items] == [pid(2), pid(6)]
    assert [(row[0], row[3]) for row in user.dialog.calls.table.rows] == [("novel", NAMES[25])]
    press(user, "Update the Library")
    assert names_in(user.project.library) == names_in(LibraryFile(path).open()) == EXPECTED
    assert user.project.library.title == "lab.barcodelib, version 4" and "library" in user.project.outdated()
    screen = user.screen("library")
    log = turn_to(user, screen, screen.log).table.table
    assert (3, "A. Smith", "excluded", pid(3)) in [(row[0], *row[2:5]) for row in log.rows]


def test_a_ticked_conflict_follows_the_download_and_cancel_writes_nothing(user, lab, tmp_path):
    rename(user, pid(1), "Aus novus")
    newer = write_download(tmp_path / "newer.tsv", [1], names={1: "Aus alius"})
    for answer, name in (("Cancel", "Aus novus"), ("Update the Library", "Aus alius")):
        update(user, "Add a Download…", newer)
        press(user, "Compare with the Library")
        tick(user, user.dialog.questions, 0)
        press(user, answer)
        assert names_in(lab.open())[pid(1)] == name


def test_saving_the_project_saves_the_curation_beside_a_colleagues(user, lab, tmp_path):
    act_on(user, pid(1), "Exclude")
    lab.curate(rename={pid(1): "Aus suus"}, exclude=pid(2))
    user.save_as(tmp_path / "p.barcodegui")
    press(user, "Use Mine")
    assert {pid(1), pid(2)}.isdisjoint(names_in(lab.open())) and not user.window.document.unsaved
    assert pid(2) in names_in(open_project(tmp_path / "p.barcodegui").library)
    press(user, "Use Version 3")
    assert names_in(user.project.library) == names_in(lab.open())


def test_a_project_is_saved_even_if_its_library_file_is_gone(user, lab, tmp_path):
    act_on(user, pid(1), "Exclude")
    lab.path.unlink()
    user.save_as(tmp_path / "p.barcodegui")
    assert "still in the project" in user.message and open_project(tmp_path / "p.barcodegui").library.unsaved == 1


def test_records_are_filtered_sorted_and_excluded_in_bulk(user, lab):
    page = records_page(user)
    assert find(user, page, "bold:aaa0001") == [pid(row) for row in range(5, 10)]
    user.pick(page.country, "Peru")
    page.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    assert find(user, page, NAMES[5]) == [pid(9), pid(7), pid(5)]
    user.pick(page.method, "named by barcode")
    assert find(user, page, "Ausidae") == [pid(29), pid(19), pid(9)]
    act_on(user, "", "Exclude")
    assert set(user.project.curation) == {pid(29), pid(19), pid(9)}
    assert page.table.table.column("status") == ["excluded"] * 3
    page.shortest.setValue(401)
    assert find(user, page, "") == []


def test_a_checked_finding_stays_checked_after_a_download(user, lab, tmp_path):
    page = user.screen("library").findings
    assert page.table.table.rows[0][:2] == ("likely mislabel", pid(0))
    press(user, "Checked, Keep")
    update(user, "Add a Download…", write_download(tmp_path / "newer.tsv", [7], names={7: "Aus alius"}))
    press(user, "Compare with the Library")
    press(user, "Update the Library")
    assert user.project.library.file.number == 3 and pid(0) not in page.table.table.column("id")
    user.pick(page.kind, "Checked and kept (1)")
    press(user, "Reopen")
    assert page.table.table.rows[0][:2] == ("likely mislabel", pid(0))


def test_the_nearest_record_has_links_that_open_only_on_a_click(user, lab, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    user.add_samples(write_fasta(tmp_path / "q.fasta", [("q", decode(CODES[12]))]))
    user.assign()
    heading = user.evidence.heading
    assert f"BOLD {pid(12)} · GenBank ZZ000012 · BIN BOLD:AAA0002 · from Canada · voucher M12" in heading.toPlainText()
    assert not opened
    cursor = heading.document().find("AAA0002")
    cursor.setPosition(cursor.selectionStart())
    heading.setTextCursor(cursor)
    user.click(heading.viewport(), heading.cursorRect().center())
    assert opened == ["https://portal.boldsystems.org/bin/BOLD:AAA0002"]


def test_gaps_against_a_checklist(user, lab, tmp_path):
    (tmp_path / "list.txt").write_text(f"{NAMES[10]}\nAus absens\n")
    screen = user.screen("library")
    page = turn_to(user, screen, screen.coverage)
    press(user, "Choose a Checklist…", tmp_path / "list.txt")
    assert [row[:2] for row in page.table.table.rows] == [("Aus absens", "absent"), (NAMES[10], "covered")]


def test_from_the_start_page_to_a_library_with_a_stop_on_the_way(user, services, tmp_path):
    user.click(user.window.start.get)
    user.type("Lepidoptera")
    assert not services.requests
    press(user, "Count")
    assert user.dialog.status.text() == "BOLD has up to 12 records."
    services.fail("documents", hangs=True)
    with choosing(tmp_path / "moths.barcodelib"):
        user.click_button("Download")
    wait(services.hanging.is_set)
    press(user, "Stop")
    assert user.project.library is None and not list(tmp_path.glob("*.*"))
    press(user, "Resume")
    assert (user.project.library.name, len(user.project.reference)) == ("moths.barcodelib, version 1", 12)

    update(user, "Get More Records…")
    user.dialog.tabs.setCurrentIndex(1)
    user.dialog.accessions.edit.setText("ZZ000001 ZZ000002")
    press(user, "Download")
    assert "2 same specimen" in user.dialog.summary.text()
    press(user, "Cancel")

    update(user, "Check Names with GBIF…")
    assert not services.asked("gbif")
    press(user, "Ask GBIF")
    assert user.dialog.ticks.items[0].text(2) == "Dus cus"
    tick(user, user.dialog.ticks, 0)
    press(user, "Apply the Ticked")
    assert user.project.reference.species == ("Aus bus", "Dus cus", "Dus eus")


def test_nothing_is_downloaded_if_the_dialog_is_closed_while_the_library_is_saved(user, services, lab):
    rename(user, pid(1), "Aus novus")
    update(user, "Get More Records…")
    user.dialog.taxa.edit.setText("Lepidoptera")
    dialog = user.dialog
    dialog.get_button.click()
    dialog.reject()
    user.settle()
    assert not services.asked("") and not user.project.library.unsaved


def test_a_broken_download_makes_no_library(user, services, tmp_path):
    services.fail("documents", breaks=True, times=float("inf"))
    user.click(user.window.start.get)
    user.type("Lepidoptera")
    press(user, "Download", tmp_path / "moths.barcodelib")
    assert "BOLD" in user.dialog.status.text() and caption(user.dialog.get_button) == "Resume"
    assert user.project.library is None and not list(tmp_path.glob("*.*"))


def test_the_usual_contaminants_become_the_projects(user, services, tmp_path, monkeypatch):
    monkeypatch.setattr("barcodegui.services.download.contaminant_accessions", lambda: {"COI": ("ZZ000200",)})
    user.click(user.window.start.get)
    user.dialog.tabs.setCurrentIndex(1)
    user.dialog.contaminants.setChecked(True)
    press(user, "Download", tmp_path / "contaminants.gb")
    assert [record.id for record in user.project.contaminants.records] == ["ZZ000200.1"]


def test_a_release_is_filtered_into_a_library(user, tmp_path):
    release = tmp_path / "release.tsv.gz"
    release.write_bytes(gzip.compress(write_download(tmp_path / "all.tsv", range(30)).read_bytes()))
    user.click(user.window.start.get)
    user.dialog.tabs.setCurrentIndex(2)
    press(user, "Choose…", release)
    user.dialog.kept_countries.edit.setText("Peru")
    press(user, "Filter", tmp_path / "peru.barcodelib")
    assert set(user.project.reference.ids) == {pid(row) for row in range(1, 30, 2)}


def test_a_library_file_that_is_double_clicked_on_macos_opens(user, tmp_path):
    file = LibraryFile(tmp_path / "lab.barcodelib")
    file.apply(file.preview(write_download(tmp_path / "all.tsv", range(30))))
    user.window.open_dropped(file.path)  # The application passes the system's event on to this.
    user.settle()
    assert len(user.project.reference) == 30


def test_the_log_dates_a_correction_when_it_was_made(user, lab, tmp_path, monkeypatch):
    made = "2020-02-03T09:30:00+00:00"
    with monkeypatch.context() as earlier:
        earlier.setattr("barcodegui.library.history.time_now", lambda: made)
        act_on(user, pid(1), "Exclude")
    user.save_as(tmp_path / "p.barcodegui")
    log = lab.log()
    assert [id for id, date in zip(log.column("id"), log.column("date"), strict=True) if date == made] == [pid(1)]
