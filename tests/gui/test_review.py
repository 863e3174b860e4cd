"""Deciding, and the evidence to decide on."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from barcodegui.core.alphabet import decode
from barcodegui.identify.calls import Verdict
from barcodegui.io.read import read
from barcodegui.io.records import Record
from barcodegui.library.curation import Amendment
from barcodegui.methods.registry import method_class
from barcodegui.project.decisions import Action
from barcodegui.project.storage.file import open_project, save_project
from barcodegui.taxonomy.names import parse_name
from tests.gui.driver import choosing, pump
from tests.project.sample import traced
from tests.sanger.abif_writer import abif, write_files
from tests.support import simulate

SHIFT = Qt.KeyboardModifier.ShiftModifier


def first_with(user, verdict):
    calls = user.queue.review.calls
    return next(s for s in user.queue.listed if calls[s].verdict is verdict and not calls[s].flags)


def rerun(user, method):
    user.pick(user.toolbar.method, method_class(method).title)
    user.assign()


def spot(canvas, wanted):
    """A point of the figure at which there is such a target."""
    canvas.viewport().repaint()
    points = (QPoint(x, y) for y in range(2, canvas.height(), 5) for x in range(2, canvas.width(), 7))
    return next(point for point in points if (target := canvas.pick(point)) and wanted(target))


def test_keys_decide_and_undo_takes_it_back(reviewer):
    first, second, third, fourth = reviewer.queue.listed[:4]
    reviewer.press("A", "X", "R")
    reviewer.type("Aus  bus\tWings\tA. Determiner")
    reviewer.press("Return")
    assert reviewer.queue.current == fourth
    reviewer.press("T")
    reviewer.type("Again")
    reviewer.press("Return")
    made = reviewer.project.decisions
    assert [(d.action, d.name, d.note) for d in map(made.get, (first, second, third, fourth))] == [
        (Action.ACCEPTED, reviewer.queue.review.calls[first].identification, ""),
        (Action.REJECTED, "", ""),
        (Action.RENAMED, "Aus bus", "Wings"),
        (Action.UNDECIDED, "", "Again"),
    ]
    reviewer.select(third)
    tree = reviewer.evidence.evidence.tree
    assert tree.tips[tree.focus].name == "Aus bus (by user)"
    assert made[third].determiner == "A. Determiner"
    reviewer.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert (list(reviewer.project.decisions), reviewer.queue.current) == ([first], second)
    reviewer.press("Ctrl+Shift+Z", "U")
    assert list(reviewer.project.decisions) == [first]


def test_next_skips_what_needs_no_review(reviewer):
    listed = reviewer.queue.listed
    reviewer.press("Down", "A", "Home", "N")
    assert reviewer.queue.current == listed[2]
    reviewer.press("End", "N")
    assert reviewer.queue.current == listed[0]


def test_letters_decide_nothing_in_the_search_or_on_another_screen(reviewer):
    reviewer.press("Ctrl+F")
    reviewer.type("hesperia")
    assert reviewer.queue.listed
    assert all("hesperia" in reviewer.queue.review.name(sample) for sample in reviewer.queue.listed)
    reviewer.screen("compare")
    reviewer.press("A", "X")
    assert not reviewer.project.decisions


def test_bulk_decisions_leave_earlier_ones(reviewer):
    reviewer.click(reviewer.queue.verdicts[Verdict.UNKNOWN])
    listed = reviewer.queue.listed
    assert len(listed) == reviewer.queue.review.counts()[Verdict.UNKNOWN]
    reviewer.click_button("Reject")
    reviewer.click_row(reviewer.queue.view, 0)
    reviewer.click_row(reviewer.queue.view, len(listed) - 1, SHIFT)
    reviewer.click_button("Accept")
    assert [reviewer.project.decision(s).action for s in listed] == ["rejected"] + ["accepted"] * (len(listed) - 1)
    reviewer.menu("Review", "Accept All Confident")
    review = reviewer.queue.review
    assert reviewer.project.decisions.keys() == {*listed, *(set(review.ids) - review.flagged)}


def test_a_rerun_shows_what_changed_and_leaves_decisions(reviewer):
    sample = first_with(reviewer, Verdict.CONFIDENT)
    reviewer.select(sample)
    reviewer.click_button("Accept")
    decided, reference = reviewer.project.decision(sample), reviewer.project.reference
    members = [id for id, name in zip(reference.ids, reference.names, strict=True) if name == decided.name]
    new_name = f"{decided.name.split()[0]} novissima"
    reviewer.session.curate("Rename", dict.fromkeys(members, Amendment(parse_name(new_name))))
    reviewer.settle()
    assert "the library changed" in reviewer.identify.outdated.message.text()
    reviewer.click_button("Assign Again")
    reviewer.settle()
    assert not reviewer.identify.outdated.isVisible()
    assert reviewer.project.decision(sample) == decided
    assert "1 of them" in reviewer.identify.changes.message.text()
    reviewer.click_button("List Them")
    assert set(reviewer.queue.listed) == reviewer.project.changed_calls().keys()
    reviewer.select(sample)
    assert f"This run proposes {new_name}" in reviewer.evidence.heading.toPlainText()


def test_settings_outdate_the_calls_until_undone(reviewer):
    reviewer.click(reviewer.toolbar.settings)
    dialog = reviewer.dialog
    dialog.policy.editor("confidence").setText("2")
    assert "must be a number" in dialog.policy.problem.text()
    reviewer.press("Return")
    assert reviewer.dialog is dialog
    dialog.policy.editor("confidence").setText("0.99")
    reviewer.click_button("OK")
    reviewer.settle()
    assert reviewer.project.policy().confidence == 0.99
    assert "settings changed" in reviewer.identify.outdated.message.text()
    reviewer.press("Ctrl+Z")
    reviewer.settle()
    assert not reviewer.identify.outdated.isVisible()


def test_one_selection_in_all_views(reviewer):
    evidence, sample = reviewer.evidence, reviewer.queue.current
    canvas = evidence.tree.canvas
    point = spot(canvas, lambda target: target.id and not target.sample)
    specimen = canvas.pick(point).id
    reviewer.click(canvas.viewport(), point)
    assert evidence.nearest.table.rows[evidence.nearest.selected_rows()[0]][0] == specimen
    assert evidence.sites.canvas.figure.selected == specimen

    reviewer.click(reviewer.queue.verdicts[Verdict.DOUBTFUL])
    canvas, calls = evidence.histogram.canvas, reviewer.queue.review.calls
    point = spot(canvas, lambda target: target.id in calls and calls[target.id].verdict is Verdict.UNKNOWN)
    other = canvas.pick(point).id
    reviewer.click(canvas.viewport(), point)
    reviewer.settle()
    assert reviewer.queue.current == evidence.evidence.subject == other != sample

    reviewer.click_button("Tables")
    reviewer.settle()
    reviewer.click_row(reviewer.identify.results.view, 2)
    assert reviewer.queue.current == reviewer.project.sample_ids[2]


def test_samples_are_copied_and_removed(reviewer):
    sample = reviewer.queue.current
    reviewer.press("Ctrl+C")
    assert [line.split("\t")[0] for line in QGuiApplication.clipboard().text().splitlines()] == ["query", sample]
    reviewer.menu("Review", "Copy as FASTA")
    assert QGuiApplication.clipboard().text().startswith(f">{sample}|")
    reviewer.menu("Review", "Remove from Project")
    reviewer.settle()
    assert sample not in reviewer.queue.listed
    reviewer.press("Ctrl+Z")
    assert sample in reviewer.queue.review.calls


def test_a_base_is_corrected_on_the_chromatogram_and_the_sample_reassigned(reviewer):
    reference = reviewer.project.reference
    true = reference.loci[0].alignment.sequence(0).replace("-", "")
    wrong = true[:5] + ("A" if true[5] != "A" else "C") + true[6:]
    reviewer.session.set_records("Add", [traced(Record("read", wrong))])
    reviewer.settle()
    reviewer.assign()
    assert reviewer.queue.review.calls["read"].distance > 0
    panel = reviewer.evidence.traces
    reviewer.evidence.strip.setCurrentWidget(panel)
    pump()
    panel.view.canvas.setFocus()
    reviewer.press(*["Right"] * 6, true[5])
    reviewer.settle()
    assert reviewer.project.records[0].sequence == true
    assert not reviewer.project.decisions
    assert reviewer.identify.outdated.isVisible()
    reviewer.click(panel.reassign)
    reviewer.settle()
    assert reviewer.queue.review.calls["read"].distance == 0
    panel.view.canvas.setFocus()
    reviewer.press("[")
    reviewer.settle()
    assert reviewer.project.records[0].sequence == true[5:]
    reviewer.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert reviewer.project.records[0].sequence == wrong


def test_a_missed_base_is_inserted_saved_and_reverted(reviewer, tmp_path):
    true = reviewer.project.reference.loci[0].alignment.sequence(0).replace("-", "")
    missed = true[:6] + true[7:]
    records = read([write_files(tmp_path / "plate", {"read_R.ab1": abif(missed, reverse=True)})]).records
    reviewer.session.set_records("Add", records)
    reviewer.settle()
    reviewer.assign()
    panel = reviewer.evidence.traces
    reviewer.evidence.strip.setCurrentWidget(panel)
    pump()
    assert not panel.edits.isVisible()
    panel.view.canvas.setFocus()
    reviewer.press(*["Right"] * 6, "Ins", true[6])
    reviewer.settle()
    assert reviewer.project.records[0].sequence == true
    save_project(reviewer.project, tmp_path / "p")
    (saved,) = open_project(tmp_path / "p").records[0].traces
    assert (saved.bases, saved.edits) == (records[0].traces[0].bases, reviewer.project.records[0].traces[0].edits)
    action = panel.edits.menu().actions()[0]
    assert action.text() == f"Revert the inserted {true[6]} at {len(true) - 6} in read_R.ab1"
    action.trigger()
    reviewer.settle()
    assert reviewer.project.records[0].sequence == missed
    assert not panel.edits.isVisible()


def test_a_named_sample_joins_the_library_and_names_others(reviewer):
    sample = first_with(reviewer, Verdict.UNKNOWN)
    reviewer.select(sample)
    reviewer.menu("Review", "Add to Library…")
    assert "Not accepted or renamed" in reviewer.message
    reviewer.press("R")
    reviewer.type("Novus primus")
    reviewer.press("Return")
    reviewer.select(sample)
    reviewer.menu("Review", "Add to Library…")
    assert not reviewer.dialog.ok.isEnabled()
    reviewer.type("A. Determiner")
    reviewer.click_button("Add")
    reviewer.settle()
    reviewer.assign()
    assert reviewer.queue.review.calls[sample].species == "Novus primus"
    reference = reviewer.project.reference
    assert reference.meta[reference.positions[sample]]["determiner"] == "A. Determiner"


def test_other_methods_give_their_opinions(reviewer):
    latest, menu = reviewer.project.assignment, reviewer.evidence.ask.menu()
    menu.aboutToShow.emit()
    next(choice for choice in menu.actions() if choice.text() == method_class("nj").title).trigger()
    reviewer.settle()
    assert reviewer.evidence.opinions.table.column("method") == [method_class("nj").title]
    assert reviewer.project.assignment is latest


@pytest.fixture
def one_sample(reviewer):
    """Slow methods need no more."""
    sample = first_with(reviewer, Verdict.CONFIDENT)
    reviewer.session.set_records("Keep", [record for record in reviewer.project.records if record.id == sample])
    reviewer.settle()
    reviewer.evidence.strip.setCurrentWidget(reviewer.evidence.working)
    return reviewer


def test_cart_shows_its_key(one_sample):
    rerun(one_sample, "cart")
    assert "site " in one_sample.evidence.working.note.text().lower()


def test_the_coalescent_shows_posterior_risk_theta_and_mixing(one_sample):
    rerun(one_sample, "coalescent")
    scores = one_sample.evidence.working.scores.table
    assert {"posterior", "risk", "θ per site", "chain mixed"} <= set(scores.columns)
    assert scores.column("posterior")[0] > 0.9


def test_maximum_likelihood_shows_its_models(one_sample):
    rerun(one_sample, "ml")
    one_sample.click(next(iter(one_sample.evidence.working.links.values())))
    one_sample.settle()
    assert "aic" in map(str.lower, one_sample.identify.results.view.table.columns)


def test_a_tree_made_elsewhere_decides(one_sample, tmp_path):
    reference, (call,) = one_sample.project.reference, one_sample.project.assignment.calls
    strangers = [id for id, name in zip(reference.ids, reference.names, strict=True) if name != call.species]
    rest = ",".join(f"{id}:1" for id in reference.ids if id != strangers[0])
    (tmp_path / "tree.nwk").write_text(f"(({call.query}:1,{strangers[0]}:1):5,({rest}):5);")
    one_sample.pick(one_sample.toolbar.method, method_class("nj").title)
    one_sample.click(one_sample.toolbar.settings)
    with choosing(tmp_path / "tree.nwk"):
        one_sample.click_button("Choose…")
    one_sample.click_button("OK")
    one_sample.assign()
    (now,) = one_sample.project.assignment.calls
    assert now.species == reference.names[reference.positions[strangers[0]]]
    assert now.verdict is not Verdict.CONFIDENT


def test_loci_have_their_own_calls_and_trees(user, shared, tmp_path):
    library, sample = "", ""
    for locus, index in (("COI", 0), ("CAD", -1)):  # the sample takes its loci from two species
        lines = (shared / f"data/sarcophaga/{locus.lower()}.fasta").read_text().splitlines()
        records = sorted(zip(lines[::2], lines[1::2], strict=True), key=lambda record: record[0].split("|")[1])
        library += "".join(f"{header}|{locus}\n{letters}\n" for header, letters in records)
        sample += f">hybrid\n{records[index][1]}\n"
    (tmp_path / "library.fasta").write_text(library)
    (tmp_path / "sample.fasta").write_text(sample)
    user.open_library(tmp_path / "library.fasta")
    user.add_samples(tmp_path / "sample.fasta")
    user.assign()
    evidence = user.evidence
    assert user.queue.review.calls["hybrid"].verdict is not Verdict.CONFIDENT
    assert len(set(evidence.loci.table.column("species"))) == 2
    assert "▲ conflict" in evidence.loci.table.column("remark")
    evidence.lists.setCurrentWidget(evidence.loci)
    for row in (1, 0):
        user.click_row(evidence.loci, row)
        user.settle()
        assert evidence.evidence.locus == evidence.loci.table.rows[row][0]


def test_the_figures_open_on_the_locus_that_the_reason_quotes(user, tmp_path):
    names, strong = simulate(species=8, specimens=4, sites=500, seed=3)
    weak = simulate(species=8, specimens=4, sites=600, between=0.0005, within=0.0002, seed=4)[1]
    loci = {"matK": weak, "rbcL": strong}
    library = [
        f">r{row}|{name}|{locus}\n{decode(loci[locus][row])}\n" for locus in loci for row, name in enumerate(names)
    ]
    (tmp_path / "library.fasta").write_text("".join(library))
    (tmp_path / "sample.fasta").write_text("".join(f">q\n{decode(codes[0])}\n" for codes in loci.values()))
    user.open_library(tmp_path / "library.fasta")
    user.add_samples(tmp_path / "sample.fasta")
    user.assign()
    call = user.queue.review.calls["q"]
    assert call.loci[0].locus == "matK" and "those at rbcL" in call.reason
    assert user.evidence.evidence.locus == user.evidence.locus.currentData() == "rbcL"
    assert user.evidence.candidates.table.columns == ("species", "probability", "specimens")


def test_only_the_names_among_the_candidates_are_in_italics(reviewer):
    model = reviewer.evidence.candidates.model()
    fonts = [model.index(row, 0).data(Qt.ItemDataRole.FontRole) for row in range(model.rowCount())]
    assert [font is not None and font.italic() for font in fonts] == [True] * (len(fonts) - 1) + [False]
    assert len(fonts) > 1


def test_markup_stays_text(reviewer):
    markup = "<b>a&amp;</b><img src=x>"
    reviewer.session.set_records("Add", [Record(markup, reviewer.project.records[0].sequence)])
    reviewer.settle()
    reviewer.assign()
    reviewer.press("R")
    (lead,) = [found for found in reviewer.dialog.findChildren(QLabel) if markup in found.text()]
    assert lead.textFormat() is Qt.TextFormat.PlainText
    reviewer.type(f"{markup}\t{markup}\t{markup}")
    reviewer.press("Return")
    assert reviewer.evidence.heading.toPlainText().count(markup) == 4
    tip = reviewer.queue.view.model().index(0).data(Qt.ItemDataRole.ToolTipRole)
    assert "<b>" not in tip and "<img" not in tip
    undo = reviewer.window.commands.edit.actions()[0]
    assert undo.text() == f"&Undo Rename {markup.replace('&', '&&')}"


def test_the_candidates_leave_room_for_a_missing_species(reviewer):
    reviewer.select(first_with(reviewer, Verdict.UNKNOWN))
    view = reviewer.evidence.candidates
    *species, last = view.table.rows
    assert last[0] == "none of these"
    assert last[1] == pytest.approx(1 - sum(row[1] for row in species))
    assert last[1] > 0.5
    reviewer.click_row(view, len(species))
    assert not reviewer.evidence.nearest.selectionModel().hasSelection()


def test_a_filter_that_hides_the_selection_keeps_the_sample_shown(reviewer):
    queue, confident = reviewer.queue, first_with(reviewer, Verdict.CONFIDENT)
    queue.select([first_with(reviewer, Verdict.DOUBTFUL)], confident)
    reviewer.click(queue.verdicts[Verdict.CONFIDENT])
    reviewer.settle()
    assert queue.current == reviewer.evidence.evidence.subject == confident
