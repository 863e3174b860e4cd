"""A season in the lab, by clicking."""

import csv

import pytest
from PySide6.QtCore import QPoint

import barcodegui
from barcodegui.gui.importing.batches import add_samples
from barcodegui.library.example import LIBRARY, SAMPLES, SECOND_PLATE, SHEET
from barcodegui.library.samples import SampleRole
from barcodegui.project.plates import findings_of
from barcodegui.project.season import counted_samples, sample_columns
from tests.gui.driver import choosing, pump


def sequences(path):
    return {record.id: record.sequence for record in barcodegui.read(path).records}


def write(path, reads):
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in reads.items()))
    return path


def attach(user, path):
    with choosing(path):
        user.menu("File", "Attach a Sample Sheet…")
    user.settle()
    summary = user.dialog.summary.text()
    user.click_button("Attach")
    user.settle()
    return summary


def click_well(user, key):
    canvas = user.identify.plates.map.canvas
    canvas.grab()
    points = (QPoint(x, y) for x in range(0, canvas.width(), 15) for y in range(0, canvas.height(), 15))
    user.click(canvas.viewport(), next(point for point in points if (hit := canvas.pick(point)) and hit.id == key))
    user.settle()


def answer(user, text):
    user.click_button(text)
    user.settle()


def test_a_season(user, tmp_path):
    first = sequences(SAMPLES)
    user.open_library(LIBRARY)
    # The first day: a plate whose blank has picked up the DNA of S-002.
    user.add_samples(write(tmp_path / "May.fasta", first | {"Blank-1": first["S-002"]}))
    user.assign()
    identify = user.identify
    assert not identify.show_plates.isVisible()
    assert attach(user, SHEET) == "51 rows  ·  34 of 34 samples matched  ·  2 controls"
    assert user.project.outdated() == ()
    (finding,) = findings_of(user.project)
    assert finding.text.startswith("Plate 1: the negative control Blank-1 in C05 holds a sequence of Fictilia brumalis")
    assert "S-002" in finding.samples

    # The second day: a plate that was turned.
    user.add_samples(SECOND_PLATE)
    user.assign()
    turned = user.project
    assert "180°" in identify.mix_up.message.text()
    assert {call.verdict for call in turned.assignment.calls[34:]} == {"doubtful"}
    assert {flag.kind for call in turned.assignment.calls[34:] for flag in call.flags} == {"plate"}
    user.select("P2_H12")
    user.press("A")
    answer(user, "Show the Plate")
    click_well(user, "P2_A12")
    assert user.queue.current == "P2_A12"
    answer(user, "Turn the Plate")
    mended = user.project
    calls = [call for call in mended.assignment.calls if mended.details[call.query].plate == "2"]
    assert len(calls) == 15 and not any(flag.severe for call in calls for flag in call.flags)
    assert all(call.species.startswith(call.field_name.removesuffix(" sp.")) for call in calls)
    assert sample_columns(mended, "P2_A01")["Sample ID"] == "S-101"
    assert mended.records_of("P2_A01")[0].sequence == sequences(SECOND_PLATE)["P2_H12"]
    assert not any(decision.decided for decision in mended.decisions.values())
    user.menu("Edit", "Undo Turn the plate")
    assert user.project.assignment is turned.assignment and user.project.decision("P2_H12").decided
    user.menu("Edit", "Redo Turn the plate")
    user.settle()
    assert user.project is mended

    # The redo list goes to the bench, and its wells come back on a third day.
    user.export("Wells to redo", tmp_path / "bench.redo.csv")
    with (tmp_path / "bench.redo.csv").open(encoding="utf-8-sig") as file:
        redo = {row["sample"]: (row["well"], row["reason"]) for row in csv.DictReader(file)}
    assert redo["S-034"] == ("B05", "It gave no sequence.")
    assert "negative control" in redo["S-002"][1] and "too short" in redo["S-021"][1]
    assert identify.plates.redo.table.column("sample") == list(redo)
    counted = len(counted_samples(user.project))
    user.add_samples(write(tmp_path / "July.fasta", {"S-021": first["S-001"], "S-034": first["S-001"]}))
    assert "1 specimen has been sequenced before: S-021." in user.dialog.text()
    answer(user, "Replace")
    user.add_samples(write(tmp_path / "August.fasta", {"S-019": first["S-001"]}))
    answer(user, "Keep Both")
    user.assign()
    assert len(counted_samples(user.project)) == counted + 1
    assert "S-019_2" in counted_samples(user.project) and "S-019" not in counted_samples(user.project)
    assert {"S-019", "S-021", "S-034"}.isdisjoint(identify.plates.redo.table.column("sample"))

    user.select("S-001")
    user.menu("Review", "Mark as Positive Control")
    user.settle()
    user.save_as(tmp_path / "season.barcodegui")
    saved = user.project
    user.menu("File", "New Project")
    with choosing(tmp_path / "season.barcodegui"):
        user.menu("File", "Open Project…")
    user.settle()
    opened = user.project
    assert opened is not saved and opened.outdated() == ()
    assert (opened.details, opened.mended, findings_of(opened)) == (saved.details, saved.mended, findings_of(saved))
    assert opened.samples.controls == {"S-001": SampleRole.POSITIVE_CONTROL, "Blank-1": SampleRole.NEGATIVE_CONTROL}
    user.queue.search.setText("riverside")
    pump()
    assert {sample_columns(opened, key)["Site"] for key in user.queue.listed} == {"Riverside"}


@pytest.mark.parametrize("other", [False, True])
def test_merging_joins_two_halves_and_keeps_two_species_apart(user, tmp_path, other):
    genes = sequences(SAMPLES)
    whole = genes["S-001"]
    user.add_samples(write(tmp_path / "one.fasta", {"MT7": whole[:400]}))
    user.add_samples(write(tmp_path / "two.fasta", {"MT7": genes["S-002"] if other else whole[250:]}))
    answer(user, "Merge")
    assert [record.sequence for record in user.project.records] == ([whole[:400], genes["S-002"]] if other else [whole])
    assert ("Both sequences were kept" in user.window.message.message.text()) == other


def test_the_preview_maps_the_columns(reviewer, tmp_path):
    (tmp_path / "tubes.csv").write_text("Sample,Tube\nx1,S-001\nx2,S-002\n")
    with choosing(tmp_path / "tubes.csv"):
        reviewer.menu("File", "Attach a Sample Sheet…")
    reviewer.settle()
    assert "0 of 33" in reviewer.dialog.summary.text()
    for box, meaning in zip(reviewer.dialog.fields.role_boxes, ("—", "Id"), strict=True):
        reviewer.pick(box, meaning)
        reviewer.settle()
    answer(reviewer, "Attach")
    assert sample_columns(reviewer.project, "S-002") == {"Sample": "x2", "Tube": "S-002"}
    reviewer.menu("File", "Remove the Sample Sheets")
    reviewer.settle()
    assert sample_columns(reviewer.project, "S-002") == {}


def test_two_batches_that_are_added_at_once_both_arrive(user):
    user.open_library(LIBRARY)
    for path in (SAMPLES, SECOND_PLATE):
        add_samples(user.session, user.window, [barcodegui.read(path)])
    user.settle()
    assert (len(user.project.batches), len(user.project.sample_ids)) == (2, 48)
