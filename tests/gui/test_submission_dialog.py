import zipfile

import barcodegui
from barcodegui import example
from tests.gui.driver import choosing, wait


def test_a_submission_is_checked_as_its_details_are_typed_and_then_saved(user, tmp_path):
    user.adopt(barcodegui.assign(example.LIBRARY, example.SAMPLES, sheet=example.SHEET).project)
    user.menu("File", "Export", "Submission to GenBank, BOLD or GBIF…")
    user.settle()
    dialog = user.dialog
    user.click_row(dialog.findings, dialog.findings.table.column("field").index("geo_loc_name"))
    assert dialog.detail.toPlainText().startswith("geo_loc_name: The country is missing.\nS-001, S-002")
    assert not dialog.save.isEnabled()
    user.pick(dialog.form.editor("genetic_code"), "invertebrate")
    dialog.form.editor("country").setFocus()
    user.type("Costa Rica")
    wait(dialog.save.isEnabled)
    with choosing(tmp_path / "moths"):
        user.click_button("Save…")
    user.settle()
    assert b"S-001\tS-001\t01-Jun-2026\tCosta Rica: Ridge" in zipfile.ZipFile(tmp_path / "moths.genbank.zip").read(
        "COI/source.tsv"
    )
    assert user.project.submission == {"country": "Costa Rica", "genetic_code": "invertebrate"}


def test_it_opens_on_the_destination_that_was_chosen_last(reviewer):
    for expected in ("GenBank", "BOLD"):
        reviewer.menu("File", "Export", "Submission to GenBank, BOLD or GBIF…")
        assert reviewer.dialog.target.currentText() == expected
        reviewer.pick(reviewer.dialog.target, "BOLD")
        reviewer.click_button("Close")
