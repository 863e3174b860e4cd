"""Reviewing a survey by cluster, in the real window."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import barcodegui
from barcodegui.core.alphabet import decode
from barcodegui.figures.renderer import Target
from barcodegui.gui.identify import queue
from barcodegui.project.storage.file import open_project
from tests.support import mutate, simulate

SIZES = {20: 8, 21: 5, 22: 3, 0: 2}  # samples of each species; the library has the first 20


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("survey"), np.random.default_rng(3)
    names, codes = simulate(species=23, specimens=4, sites=600, between=0.04, within=0.002)
    library = "".join(f">r{row}|{names[row]}\n{decode(codes[row])}\n" for row in range(80))
    reads = [mutate(codes[4 * species], 0.002, rng) for species, size in SIZES.items() for _ in range(size)]
    (folder / "library.fasta").write_text(library)
    (folder / "samples.fasta").write_text("".join(f">S{n:02}\n{decode(read)}\n" for n, read in enumerate(reads)))
    (folder / "next.fasta").write_text(f">N1\n{decode(reads[0])}\n")
    return folder


@pytest.fixture(scope="module")
def survey(files):
    return barcodegui.assign(files / "library.fasta", files / "samples.fasta").project


@pytest.fixture
def surveyor(user, survey, monkeypatch):
    monkeypatch.setattr(queue, "LEAST_TO_GROUP", 10)
    user.adopt(survey)
    return user


def sizes(user):
    return [len(user.queue.view.samples.samples_of(first)) for first in user.queue.listed]


def choose_in_tree(user, tip, starting):
    tree = user.identify.cluster.tree
    menu = tree.menu(Target("", address=(tip,)))
    (command,) = [found for found in menu.actions() if found.text().startswith(starting)]
    command.trigger()
    user.settle()


def test_a_plate_opens_by_sample_and_one_key_groups_it(reviewer):
    assert not reviewer.queue.by_cluster.isChecked()
    assert reviewer.evidence.isVisible()
    sample = reviewer.queue.current
    reviewer.press("G")
    assert sample in reviewer.queue.view.selected()
    assert sum(sizes(reviewer)) == len(reviewer.project.sample_ids) > len(sizes(reviewer))


def test_a_survey_opens_by_cluster_and_one_key_decides_each(surveyor):
    assert sizes(surveyor) == [8, 5, 3, 2]
    assert surveyor.queue.progress.text() == "4 clusters · 3 left to review"
    panel = surveyor.identify.cluster
    assert panel.members.table.column("look_at")[:2] == ["most distant", "most distant"]
    assert sorted(panel.tree.shown.own_samples(panel.tree.shown.tree.tips)) == [f"S{n:02}" for n in range(8)]
    surveyor.press("A", "X", "R")
    surveyor.type("Aus novus")
    surveyor.press("Return")
    actions = [str(surveyor.project.decision(sample).action) for sample in surveyor.project.sample_ids]
    assert actions == ["accepted"] * 8 + ["rejected"] * 5 + ["renamed"] * 3 + [""] * 2
    assert surveyor.queue.progress.text() == "4 clusters · none left to review"
    surveyor.press("Ctrl+Z")
    assert surveyor.queue.view.selected() == ["S13", "S14", "S15"]


def test_a_search_finds_the_whole_cluster_of_a_sample_or_code(surveyor):
    for words in ("S09", surveyor.project.clustering.code_of["S09"]):
        surveyor.queue.search.setText(words)
        assert sizes(surveyor) == [5]
        assert surveyor.queue.progress.text().startswith("1 of 4 clusters")


def test_a_split_from_the_tree_and_a_merge_are_undone_saved_and_kept_by_the_next_run(surveyor, tmp_path):
    tips = surveyor.identify.cluster.tree.shown.tree.tips
    lone = next(index for index, tip in enumerate(tips) if tip.sample and not tip.twins)
    choose_in_tree(surveyor, lone, "Split off 1 sample")
    assert sorted(sizes(surveyor)) == [1, 2, 3, 5, 7]
    surveyor.select(
        next(first for first, size in zip(surveyor.queue.listed, sizes(surveyor), strict=True) if size == 7)
    )
    tips = surveyor.identify.cluster.tree.shown.tree.tips
    other = next(index for index, tip in enumerate(tips) if tip.name.startswith("Cluster"))
    choose_in_tree(surveyor, other, "Merge with")
    assert sizes(surveyor) == [8, 5, 3, 2]
    surveyor.press("Ctrl+Z")
    surveyor.select("S08")
    surveyor.click_row(surveyor.queue.view, surveyor.queue.listed.index("S13"), Qt.KeyboardModifier.ControlModifier)
    surveyor.menu("Review", "Merge Clusters")
    surveyor.settle()
    edited = surveyor.project.clustering.code_of
    surveyor.assign()
    assert sorted(sizes(surveyor)) == [1, 2, 7, 8]
    surveyor.save_as(tmp_path / "survey.barcodegui")
    saved = open_project(tmp_path / "survey.barcodegui").clustering
    assert (saved.code_of, len(saved.edited)) == (edited, 3)


def test_interim_names_are_given_in_bulk_join_the_library_and_are_recognised(surveyor, files):
    surveyor.press("I")
    surveyor.settle()
    surveyor.pick(surveyor.dialog.scope, "All without a species name (3)")
    surveyor.dialog.prefix.setText("MT")
    surveyor.dialog.taxon.setText("Aus")
    surveyor.dialog.determiner.setText("A. Smith")
    surveyor.click_button("Name")
    names = [surveyor.project.decision(sample).name for sample in surveyor.project.sample_ids]
    assert names == ["Aus sp. MT-0001"] * 8 + ["Aus sp. MT-0002"] * 5 + ["Aus sp. MT-0003"] * 3 + [""] * 2
    surveyor.press("Ctrl+A")
    surveyor.menu("Review", "Add to Library…")
    surveyor.click_button("Add")
    surveyor.settle()
    (call,) = barcodegui.assign(surveyor.project.reference, files / "next.fasta").calls
    assert (call.identification, call.verdict) == ("Aus sp. MT-0001", "confident")


def test_the_diagnosis_can_be_copied(surveyor):
    surveyor.click_button("Diagnosis…")
    surveyor.dialog.genus.setText("aus")
    surveyor.dialog.genus.returnPressed.emit()
    surveyor.settle()
    surveyor.click_button("Copy")
    assert "(8 specimens) were compared with those of 20 species of Aus" in QGuiApplication.clipboard().text()


def test_samples_opened_alone_are_clustered_and_keep_their_codes_with_a_library(user, files, tmp_path):
    user.add_samples(files / "samples.fasta")
    assert user.identify.next_step.button.text() == "Open a Library…"
    user.click(user.queue.by_cluster)
    user.click_row(user.queue.view, 0)
    user.settle()
    assert sizes(user) == [8, 5, 3, 2]
    assert user.identify.cluster.tree.figure
    user.press("R")
    user.type("Aus novus")
    user.press("Return")
    user.export("Clusters", tmp_path / "x.clusters.tsv")
    first = next(csv.DictReader((tmp_path / "x.clusters.tsv").read_text().splitlines(), delimiter="\t"))
    assert (first["size"], first["identification"]) == ("8", "Aus novus")
    alone = user.project.clustering.code_of
    user.open_library(files / "library.fasta")
    user.assign()
    assert user.project.clustering.code_of == alone


def test_a_cluster_s_size_leaves_out_a_superseded_read(user, files, monkeypatch):
    monkeypatch.setattr(queue, "LEAST_TO_GROUP", 10)
    (again := files / "again.fasta").write_text((files / "next.fasta").read_text().replace("N1", "S00") + "A")
    user.adopt(barcodegui.assign(files / "library.fasta", [files / "samples.fasta", again]).project)
    tip = user.queue.view.samples.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert "8 samples + 1 superseded" in tip
