"""From files to a report, by clicking."""

import csv
import re
import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication
from python_calamine import CalamineWorkbook

import barcodegui
from barcodegui.cli import main
from barcodegui.gui.banner import Banner
from barcodegui.identify.calls import Verdict
from barcodegui.io.formats.newick import read_tree
from barcodegui.library.example import LIBRARY, SAMPLES
from barcodegui.methods.registry import method_class
from barcodegui.project import workflow
from tests.gui.driver import choosing, pump, wait


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def drop(user, path, across):
    data, window = QMimeData(), user.window
    data.setUrls([QUrl.fromLocalFile(path)])
    where = QPointF(window.width() * across, 300)
    held = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(where, *held))
    QApplication.sendEvent(window, QDropEvent(where, *held))
    user.settle()


@pytest.fixture
def held_run(monkeypatch):
    """Assigning goes on until it is cancelled, or until this event is set."""
    release, really = threading.Event(), workflow.run_method

    def run_method(project, job, name=None):
        while not release.wait(0.002):
            job.report(0.5, "Waiting")
        return really(project, job, name)

    monkeypatch.setattr(workflow, "run_method", run_method)
    return release


def test_the_example_is_one_click_away(user):
    user.open_example()
    calls = user.queue.review.calls
    assert {call.verdict for call in calls.values()} == set(Verdict)
    first = calls[user.queue.current]
    assert first.verdict is Verdict.DOUBTFUL
    assert first.reason in user.evidence.heading.toPlainText()
    assert user.evidence.evidence.subject == first.query
    assert not user.window.isWindowModified()


def test_the_example_opens_calmly_and_its_turned_plate_is_a_click_further(user):
    user.open_example()
    tabs, offer = user.window.workbench.tabs, user.window.status.offer
    assert not any(banner.isVisible() for banner in user.window.findChildren(Banner))
    assert not user.identify.show_plates.isVisible() and not tabs.isTabVisible(tabs.count() - 1)
    user.press("A")
    decisions = dict(user.project.decisions)
    user.settle()
    user.click(offer)
    user.settle()
    assert [banner for banner in user.window.findChildren(Banner) if banner.isVisible()] == [user.identify.mix_up]
    assert "turned by 180°" in user.identify.mix_up.message.text() and not offer.isVisible()
    user.click_button("Show the Plate")
    user.settle()
    user.click_button("Turn the Plate")
    user.settle()
    assert user.project.mended and user.project.decisions == decisions
    user.press("Ctrl+Z", "Ctrl+Z")
    user.settle()
    assert offer.isVisible() and len(user.project.sample_ids) == 33


def test_the_main_job(user, assigned_example, tmp_path):
    with choosing(LIBRARY):
        user.click(user.window.start.library)
    user.settle()
    user.click_button("Use as Library")
    user.settle()
    assert not user.toolbar.assign.isEnabled()
    with choosing(SAMPLES):
        user.click(user.identify.next_step.button)
    user.settle()
    user.click_button("Use as Samples")
    user.settle()
    user.click(user.identify.next_step.button)
    user.settle()
    assert user.project.assignment.calls == assigned_example.assignment.calls

    user.press("Down")
    user.settle()
    assert user.evidence.evidence.subject == user.queue.listed[1]
    user.export("Calls, tab-separated", tmp_path / "calls")
    assert "Saved calls.tsv" in user.message
    assert [row["query"] for row in rows_of(tmp_path / "calls.tsv")] == list(user.project.sample_ids)
    user.export("Tree in Newick", tmp_path / "tree.nwk")
    assert any(name.startswith(user.queue.current) for name in read_tree(tmp_path / "tree.nwk").names)


def test_files_are_dropped_and_sequences_pasted(user):
    drop(user, LIBRARY, 0.25)
    user.click_button("Use as Library")
    user.settle()
    drop(user, SAMPLES, 0.75)
    user.click_button("Use as Samples")
    user.settle()
    QGuiApplication.clipboard().setText(f">pasted\n{user.project.records[0].sequence}")
    user.menu("Edit", "Paste Sequences")
    user.settle()
    user.click_button("Use as Samples")
    user.settle()
    assert user.queue.listed[-1] == "pasted"
    count = len(user.queue.listed)
    user.add_samples(SAMPLES)
    assert len(user.queue.listed) == count
    assert "already open" in user.message


def test_files_on_the_command_line_are_the_library_and_the_samples(user, assigned_example):
    user.window.begin([LIBRARY, SAMPLES])
    wait(lambda: user.project.samples is not None)
    assert user.project.samples.checksum == assigned_example.samples.checksum


@pytest.mark.parametrize(("method", "least"), [("knn", 0.95), ("nj", 0.93)])
def test_the_cowries_get_the_same_calls_as_in_the_shell(user, shared, tmp_path, method, least):
    library, named = shared / "data/cowries/train.fasta.gz", (shared / "data/cowries/test.fasta").read_text()
    truth, samples = dict(re.findall(r">(.*)\|(.*)", named)), tmp_path / "samples.fasta"
    samples.write_text(re.sub(r"\|.*", "", named))
    user.open_library(library)
    user.add_samples(samples)
    user.pick(user.toolbar.method, method_class(method).title)
    user.assign()
    user.export("Calls, tab-separated", tmp_path / "window.tsv")
    shell = ["assign", "-r", library, "-q", samples, "--method", method, "-o", tmp_path / "shell.tsv"]
    assert main(list(map(str, shell))) == 0
    rows = rows_of(tmp_path / "window.tsv")
    assert rows == rows_of(tmp_path / "shell.tsv")
    assert sum(row["species"] == truth[row["query"]] for row in rows) >= least * len(truth)


def write_plate(download, path):
    """96 of the download's COI sequences, as they come from a sequencer: nameless, uneven and in either direction."""
    with download.open(encoding="utf-8", errors="replace") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    found = [row["nucleotides"].replace("-", "") for row in rows if row["markercode"] == "COI-5P"]
    with path.open("w") as file:
        for well in range(96):
            letters = found[well % len(found)][well % 17 : 40 if well == 95 else None]
            if well % 2:
                letters = letters[::-1].translate(str.maketrans("ACGTRYKM", "TGCAYRMK"))
            file.write(f">{'ABCDEFGH'[well // 12]}{well % 12 + 1:02}\n{letters}\n")


def write_download(path):
    """The example's library, with the columns of a combined download from BOLD."""
    lines = ["processid\tsampleid\tgenus_name\tspecies_name\tcountry\tmarkercode\tnucleotides"]
    for number, record in enumerate(barcodegui.read(LIBRARY).records[:120]):
        cells = [
            f"SIM{number:03}-24",
            record.id,
            record.taxon.genus,
            str(record.taxon),
            "Peru",
            "COI-5P",
            record.sequence,
        ]
        lines.append("\t".join(cells))
    path.write_text("\n".join(lines), "utf-8")
    return path


@pytest.mark.parametrize("source", ["simulated", "real"])
def test_a_new_user_goes_from_a_bold_download_to_a_reviewed_report(user, source, request, tmp_path):
    if source == "real":
        download = request.getfixturevalue("shared") / "formats/real/bold_v4_combined.tsv"
    else:
        download = write_download(tmp_path / "bold.tsv")
    write_plate(download, tmp_path / "plate.fasta")
    user.open_library(download)
    user.add_samples(tmp_path / "plate.fasta")
    user.assign()
    calls = user.queue.review.calls
    assert len(calls) == 96
    assert calls["H12"].verdict is Verdict.UNUSABLE
    assert sum(call.distance == 0 for call in calls.values()) > 85

    renamed = user.queue.current
    user.click_button("Rename…")
    user.type("Aus examinatus\tGenitalia\tA. Determiner")
    user.click_button("Rename")
    user.select("H12")
    user.click_button("Reject")
    user.menu("Review", "Accept All Confident")
    user.pick(user.queue.filter, "Needs review")
    user.queue.view.setFocus()
    user.press("Ctrl+A", "A")
    assert "none left to review" in user.queue.progress.text()

    user.export("PDF report", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().count(b"/Type /Page\n") >= 2
    user.export("Excel workbook", tmp_path / "report.xlsx")
    workbook = CalamineWorkbook.from_path(tmp_path / "report.xlsx")
    header, *lines = workbook.get_sheet_by_name("Calls", load_merged_cells=False).to_python()
    rows = {line[0]: dict(zip(map(str.lower, header), line, strict=True)) for line in lines}
    assert len(rows) == 96
    assert all(row["decision"].endswith("by user") for row in rows.values())
    assert [rows[renamed][key] for key in ("identification", "note")] == ["Aus examinatus", "Genitalia"]
    assert rows["H12"]["decision"] == "rejected by user"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "read|exist|found"), ("", "empty"), (">p\nMKLEFFPQLEELLPQ\n", "DNA|protein"), (">a\nACGTACGT\n", "names")],
)
def test_a_bad_library_leaves_the_open_work(reviewer, tmp_path, content, cause):
    before, path = reviewer.project, tmp_path / "bad.fasta"
    if content is not None:
        path.write_text(content)
    with choosing(path):
        reviewer.click(reviewer.toolbar.library)
    reviewer.settle()
    assert re.search(cause, reviewer.dialog.problem.text())
    assert not reviewer.dialog.use_button.isEnabled()
    reviewer.click_button("Cancel")
    reviewer.window.importer.take(path, [])
    reviewer.settle()
    assert "bad.fasta" in reviewer.message
    assert reviewer.project is before


def test_a_failed_export_is_a_message(reviewer, tmp_path):
    reviewer.export("Excel workbook", tmp_path / "no such folder" / "calls.xlsx")
    assert "cannot be written" in reviewer.message


def test_cancel_stops_the_run_and_keeps_the_old_calls(reviewer, held_run):
    before = reviewer.project
    reviewer.click(reviewer.toolbar.assign)
    assert not reviewer.toolbar.assign.isEnabled()
    reviewer.click(reviewer.window.status.cancel_button)
    assert reviewer.toolbar.assign.isEnabled()
    reviewer.settle()
    assert reviewer.project is before


def test_a_decision_made_during_a_run_stands(reviewer, held_run):
    sample = reviewer.queue.current
    reviewer.click(reviewer.toolbar.assign)
    reviewer.click_button("Reject")
    held_run.set()
    reviewer.settle()
    assert reviewer.project.previous
    assert reviewer.project.decision(sample).action == "rejected"


def test_a_run_that_ends_does_not_take_the_keys_from_a_search(reviewer, held_run):
    reviewer.click(reviewer.toolbar.assign)
    reviewer.press("Ctrl+F")
    held_run.set()
    reviewer.settle()
    reviewer.type("xa")
    assert (reviewer.queue.search.text(), reviewer.project.decisions) == ("xa", {})


def test_closing_during_a_run_asks_first(reviewer, held_run):
    reviewer.click(reviewer.toolbar.assign)
    reviewer.window.close()
    reviewer.click_button("Cancel")
    assert reviewer.window.isVisible() and reviewer.session.workers.seen
    reviewer.window.close()
    reviewer.click_button("Stop and Quit")
    pump()
    assert not reviewer.window.isVisible()
    reviewer.settle()


def test_an_unexpected_error_is_a_message(reviewer, monkeypatch):
    before = reviewer.project
    monkeypatch.setattr(workflow, "run_method", lambda *_: 1 / 0)
    reviewer.click(reviewer.toolbar.assign)
    wait(lambda: reviewer.message)
    assert "ZeroDivisionError" in reviewer.faults.pop()
    assert "Your work is unchanged" in reviewer.message
    assert reviewer.project is before
