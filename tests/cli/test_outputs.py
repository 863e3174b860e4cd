"""No command or script loses an input, a person's work, or one output for the sake of another."""

import gc
import shutil
import zipfile
from pathlib import Path

import pytest

import barcodegui
from barcodegui.api.result import Result
from barcodegui.core import atomic, inputs
from barcodegui.library import example, sources
from barcodegui.library.curation import Amendment
from barcodegui.project.decisions import Action, Decision
from tests.cli.shell import read_fasta, shell, write_fasta
from tests.support import with_curation


@pytest.fixture
def library():
    Path("lib/2026").mkdir(parents=True)
    return Path(shutil.copy(example.LIBRARY, "lib/2026/lib.fasta"))


@pytest.fixture(scope="module")
def result():
    return barcodegui.assign(example.LIBRARY, example.SAMPLES)


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr("barcodegui.cli.commands._library", lambda *_: pytest.fail("the work was begun"))


def test_an_input_in_a_folder_is_refused_before_the_work(library, no_work):
    done = shell("assign", "-r", "lib", "--example", "-o", library, "--overwrite")
    assert done.status == 2 and "is also an input" in done.err
    assert library.read_bytes() == example.LIBRARY.read_bytes()


def test_a_project_may_be_written_again_beside_the_inputs(library):
    for _ in range(2):
        assert shell("assign", "-r", "lib", "--example", "-o", "lib/day.barcodegui").status == 0


def test_a_script_cannot_overwrite_an_input_in_a_folder_or_an_archive(library):
    with zipfile.ZipFile("plate.xlsx", "w") as archive:
        archive.write(example.SAMPLES, "samples.fasta")
    made = barcodegui.assign("lib", "plate.xlsx")
    for save in (lambda: made.save(library), lambda: barcodegui.write_table(made.table(), "plate.xlsx")):
        with pytest.raises(barcodegui.BarcodeError, match="is also an input"):
            save()
    assert library.read_bytes() == example.LIBRARY.read_bytes()


def test_a_library_that_came_from_the_cache_is_an_input_too(library, monkeypatch):
    monkeypatch.setattr(sources, "CACHED_FROM", 0)
    barcodegui.load_library(library)
    copy = shutil.copy(library, "lib.fasta")
    with pytest.raises(barcodegui.BarcodeError, match="is also an input"):
        barcodegui.assign(copy, example.SAMPLES).save(copy)


WORK = {
    "decisions": lambda p: p.with_decisions({p.sample_ids[0]: Decision(Action.REJECTED)}),
    "notes": lambda p: p.with_decisions({p.sample_ids[0]: Decision(note="worn")}),
    "changes to the library": lambda p: with_curation(p, {p.reference.ids[0]: Amendment(excluded=True)}),
    "choices for the survey": lambda p: Result(p).with_survey(level="genus").project,
}


@pytest.mark.parametrize("work", WORK)
def test_a_project_with_a_persons_work_is_not_replaced(result, work, no_work):
    path = Path("day.barcodegui")
    Result(WORK[work](result.project)).save(path)
    before = path.read_bytes()
    done = shell("assign", "--example", "-o", path)
    assert done.status == 2 and work in done.err and "--overwrite" in done.err
    with pytest.raises(barcodegui.BarcodeError, match="overwrite=True"):
        result.save(path)
    assert path.read_bytes() == before
    assert barcodegui.open_project(path).save(path) == "Saved day.barcodegui."


def test_it_is_replaced_when_that_is_asked_for(result):
    for replace in (
        lambda: shell("assign", "--example", "-o", "day.barcodegui", "--overwrite"),
        lambda: result.save("day.barcodegui", overwrite=True),
    ):
        Result(WORK["decisions"](result.project)).save("day.barcodegui")
        replace()
        assert not barcodegui.open_project("day.barcodegui").project.decisions


def test_a_project_that_cannot_be_read_is_not_replaced(no_work):
    Path("day.barcodegui").write_text("from a later version")
    assert "may hold someone's work" in shell("assign", "--example", "-o", "day.barcodegui").err


def test_outputs_that_fail_do_not_lose_the_others(monkeypatch):
    monkeypatch.setattr("barcodegui.report.writers.MOST_IN_MATRIX", 2)
    known = write_fasta(Path("known.fasta"), read_fasta(example.LIBRARY)[:3])
    done = shell("assign", "--example", "-q", known, "-o", "a.spart", "-o", "a.tsv", "-o", "a.dist.tsv", "-o", "a.xlsx")
    assert done.status == 2
    assert all(words in done.err for words in ("a.spart was not written", "a.dist.tsv was not written", "2 of the 4"))
    assert sorted(path.name for path in Path().glob("a.*")) == ["a.tsv", "a.xlsx"]


def test_a_workbook_that_is_open_elsewhere_is_found_before_the_work(monkeypatch, no_work):
    def sharing_violation(*_):
        raise PermissionError(13, "The process cannot access the file")

    Path("calls.xlsx").write_text("old")
    monkeypatch.setattr(Path, "replace", sharing_violation)
    monkeypatch.setattr(atomic, "RETRY_PAUSES", (0,))
    done = shell("assign", "--example", "-o", "calls.xlsx")
    assert done.status == 2 and "Close it" in done.err


def test_wildcards_are_expanded_where_the_shell_has_not():
    Path("plate [1]").mkdir()
    for name, (_, sequence) in zip(("b.fasta", "a.fasta", "c.fas"), read_fasta(example.SAMPLES), strict=False):
        write_fasta(Path("plate [1]", name), [(f"{name[0]}1", sequence)])
    assert shell("assign", "--example", "-q", "plate [1]/*.fasta").column("query") == ["a1", "b1"]
    assert shell("read", "coi=plate [1]/?.fas").column("id") == ["c1"]
    assert "*.ab1" in shell("read", "plate [1]/*.ab1").err


def test_a_scripts_garbage_collector_is_left_alone():
    before, seen = (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()), set()
    job = barcodegui.Job(progress=lambda *_: seen.add((gc.isenabled(), gc.get_threshold(), gc.get_freeze_count())))
    shell("read", "--example")
    barcodegui.read(example.LIBRARY, job=job)
    assert seen == {before}


@pytest.mark.parametrize(
    ("command", "name"),
    [("assign --contaminants", "x.fasta"), ("assign --previous", "x.tsv"), ("tree --facing", "x.nwk")],
)
def test_the_lesser_inputs_are_refused_as_outputs_before_the_work(command, name, no_work):
    Path(name).write_text("(a,b,c);")
    assert "is also an input" in shell(*command.split(), name, "--example", "-o", name).err
    assert Path(name).read_text() == "(a,b,c);"


def test_a_script_cannot_overwrite_a_tree_that_it_read():
    Path("mine.nwk").write_text("(a,b,c);")
    with pytest.raises(barcodegui.BarcodeError, match="is also an input"):
        barcodegui.read_tree("mine.nwk").save("mine.nwk")


def test_a_reopened_project_protects_the_files_that_it_was_built_from(library, monkeypatch):
    samples, sheet = shutil.copy(example.SAMPLES, "plate.fasta"), shutil.copy(example.SHEET, "sheet.csv")
    counts = Path("counts.tsv")
    counts.write_text("ASV\tpond\tlake\n" + "".join(f"S-{number:03}\t5\t0\n" for number in range(1, 9)))
    barcodegui.assign("lib", [samples, counts], sheet=sheet).save("day.barcodegui")
    for _ in range(2):  # Each round is a new process, and the second opens what the first saved.
        for known in ("_read", "_stamps", "_remembered"):
            monkeypatch.setattr(inputs, known, set())
        for path in (library, samples, sheet, counts):
            assert "is also an input" in shell("report", "day.barcodegui", "-o", path).err
        assert shell("report", "day.barcodegui", "-o", "lib/plate.fasta").status == 0
        barcodegui.open_project("day.barcodegui").save("day.barcodegui")
