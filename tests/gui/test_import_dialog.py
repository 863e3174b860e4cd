import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

import barcodegui
from barcodegui.gui.importing.dialog import ImportDialog
from barcodegui.gui.importing.preview import Preview
from barcodegui.gui.session import Session
from barcodegui.library.example import LIBRARY, SAMPLES
from tests.io.writers import DNA
from tests.sanger.abif_writer import write_files
from tests.sanger.test_abif import PAIR


@pytest.fixture
def session(qtbot):
    session = Session()
    yield session
    qtbot.waitUntil(lambda: session.workers.idle, timeout=60_000)


@pytest.fixture
def settle(qtbot, session):
    return lambda: qtbot.waitUntil(lambda: session.workers.idle, timeout=60_000)


@pytest.fixture
def preview(qtbot, session, settle):
    def open_dialog(text="", paths=(), library=True):
        dialog = ImportDialog(session, paths, library=library, text=text.replace("$", DNA))
        qtbot.addWidget(dialog)
        dialog.show()
        settle()
        return dialog

    return open_dialog


def choose(box, data):
    box.setCurrentIndex(box.findData(data))
    box.activated.emit(box.currentIndex())


def test_the_preview_counts_and_explains(preview, qtbot):
    dialog = preview(">a1|Aus bus|CO1\n$\n>a1|Aus bus|CAD\n$\n>b2|Aus cus|CO1\n")
    assert dialog.summary.text().startswith("2 records  ·  1 species  ·  COI, CAD  ·  1 left out")
    assert dialog.left_out.table.rows == [("b2", "Aus cus", "It has no sequence.")]
    assert dialog.loci.count() == 1  # COI cannot be diploid
    dialog.loci.item(0).setCheckState(Qt.CheckState.Checked)
    with qtbot.waitSignal(dialog.accepted):
        qtbot.mouseClick(dialog.use_button, Qt.MouseButton.LeftButton)
    assert (len(dialog.reading.records), dialog.diploid) == (2, ("CAD",))


def test_header_fields_are_corrected_and_reset(preview, settle):
    dialog = preview(">1_albus_Exemplus\n$\n")
    assert not dialog.use_button.isEnabled()
    choose(dialog.fields.separator_box, "_")
    for box, role in zip(dialog.fields.role_boxes, ("id", "species", "genus"), strict=True):
        choose(box, role)
    assert dialog.reading is None  # until the new reading arrives
    settle()
    assert dialog.records.table.rows[0][:2] == ("1", "Exemplus albus")
    assert dialog.use_button.isEnabled()
    dialog.fields.reset_button.click()
    settle()
    assert dialog.records.table.column("species") == [""]


def test_a_wrong_column_can_be_taken_back(preview, settle):
    dialog = preview("id,species,seq\na1,Aus bus,$\n")
    choose(dialog.fields.role_boxes[2], "ignore")
    settle()
    assert "no sequences" in dialog.problem.text()
    assert not dialog.use_button.isEnabled()
    choose(dialog.fields.role_boxes[2], "sequence")
    settle()
    assert (dialog.problem.text(), dialog.use_button.isEnabled()) == ("", True)


def test_taxonomy_and_synonym_tables_are_added(preview, settle, tmp_path, monkeypatch):
    dialog = preview(">a1\n$\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda _, title, *rest: (str(tmp_path / title), ""))
    (tmp_path / "Taxonomy table").write_text("id,species\na1,Aus bus\n")
    (tmp_path / "Synonym table").write_text("Aus bus,Aus cus\n")
    for chooser, species in ((dialog.taxonomy, "Aus bus"), (dialog.synonyms, "Aus cus"), (dialog.synonyms, "Aus bus")):
        chooser.button.click()
        settle()
        assert dialog.reading.records[0].taxon.species == species


def test_trace_pairing_is_mended(preview, settle, tmp_path):
    dialog = preview(paths=[write_files(tmp_path, PAIR)], library=False)
    assert dialog.tabs.currentWidget() is dialog.traces
    dialog.traces.table.item(1, 1).setText("other")
    settle()
    assert [record.id for record in dialog.reading.records] == ["s1", "other"]


def test_another_encoding_can_be_chosen_only_where_one_was_assumed(preview, settle, tmp_path):
    fasta = f">Piešťany1|Aus bus\n{DNA}\n"
    write_files(tmp_path, {"old.fa": fasta.encode("cp1250"), "new.fa": fasta})
    assert not preview(paths=[tmp_path / "new.fa"]).encoding.isVisible()
    dialog = preview(paths=[tmp_path / "old.fa"])
    assert dialog.encoding.isVisible()
    assert dialog.encoding.menu.currentText().startswith("Western")
    choose(dialog.encoding.menu, "cp1250")
    settle()
    assert dialog.reading.records[0].id == "Piešťany1"
    assert dialog.encoding.example.text().endswith("Piešťany")


def test_closing_drops_the_reading_under_way(qtbot, session, settle):
    dialog = ImportDialog(session, (), library=False, text=DNA)
    qtbot.addWidget(dialog)
    dialog.reject()
    settle()
    assert dialog.reading is None


def test_the_preview_shows_the_read_counts_of_a_table_of_variants(preview):
    dialog = preview(",pond,lake\n$,7,2\n$A,0,4\n", library=False)
    assert "read counts at 2 sites" in dialog.summary.text()
    table = dialog.records.table
    assert [row[table.columns.index("reads")] for row in table.rows] == [9, 4]


def test_the_preview_names_the_file_of_each_record_only_among_several():
    assert "file" not in Preview.of(barcodegui.read(SAMPLES)).records.columns
    assert set(Preview.of(barcodegui.read([SAMPLES, LIBRARY])).records.column("file")) == {SAMPLES.name, LIBRARY.name}
