"""Findings on plates, and their remedies, on simulated species."""

import numpy as np
import pytest

import barcodegui
from barcodegui.core.alphabet import decode
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.identify.plate_findings import PlateFault
from barcodegui.io.wells import well_at
from barcodegui.project.decisions import Action, Decision
from barcodegui.project.plate_maps import Agreement, plate_map, plate_maps
from barcodegui.project.plates import findings_of, mended, redo_table
from barcodegui.project.review import Review
from barcodegui.project.workflow import revised
from barcodegui.report.darwin_core import darwin_core_table
from barcodegui.report.documents.blocks import Grid
from barcodegui.report.documents.evidence import evidence_section
from barcodegui.report.documents.results import second_look_section
from barcodegui.report.documents.scope import Scope
from barcodegui.report.standing import is_held_back
from tests.support import simulate
from tests.validation import plates as validation
from tests.validation.data import SETS, Specimen, write_specimens

GRID = np.arange(96).reshape(8, 12)
SPECIES = np.random.default_rng(3).integers(14, size=(2, 96))


@pytest.fixture(scope="module")
def specimens():
    names, codes = simulate(species=14, specimens=6)
    return [Specimen(f"r{row}", name, decode(codes[row])) for row, name in enumerate(names)]


@pytest.fixture(scope="module")
def run(specimens, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plates")
    write_specimens(folder / "library.fasta", specimens)
    library, kinds = (
        barcodegui.load_library(folder / "library.fasta"),
        list({one.species: one for one in specimens}.values()),
    )

    def assign(*reads, named=SPECIES):
        """Each of `reads` gives the species that was really read in each well. The ids are the sheet's specimens."""
        wells = [(plate, well) for plate in range(len(reads)) for well in range(96)]
        rows = [f"MT{p}-{w},P{p},{well_at(*divmod(w, 12))},{kinds[named[p][w]].species}\n" for p, w in wells]
        (folder / "sheet.csv").write_text("".join(["Sample,Plate,Well,Field ID\n", *rows]))
        entries = (f">MT{p}-{w}\n{kinds[reads[p][w]].sequence}\n" for p, w in wells if reads[p][w] >= 0)
        (folder / "reads.fasta").write_text("".join(entries))
        return barcodegui.assign(library, folder / "reads.fasta", sheet=folder / "sheet.csv")

    return assign


def mend(project):
    return revised(project, lambda held: mended(held, findings_of(held)[0]), Job())


def is_right(project):
    return all(call.species == call.field_name and not call.flags for call in project.assignment.calls)


def skipping_a_well():
    order = GRID.T.ravel()
    sources = np.arange(96)
    sources[order[41:]] = order[40:-1]
    return np.where(np.arange(96) == order[40], -1, SPECIES[0][sources])


@pytest.mark.parametrize(
    ("reads", "words"),
    [
        (np.where(np.arange(96) == 5, -1, SPECIES[0][::-1]), "turned by 180°"),
        (SPECIES[0][np.roll(GRID, 1, 0).ravel()], "shifted a row up"),
        (SPECIES[0][np.roll(GRID, -1, 1).ravel()], "shifted a column right"),
        (SPECIES[0][GRID.T.ravel()], "transposed"),
        (skipping_a_well(), "shifted one well back along the columns from A06"),
    ],
    ids=["turned", "row", "column", "transposed", "skipped"],
)
def test_a_slip_is_one_finding_that_blocks_confident_names_until_it_is_mended(run, reads, words):
    result = run(reads)
    (finding,) = findings_of(result.project)
    assert words in finding.text and finding.text in map(str, result.notices)
    moved = [call for call in result.calls if call.query in finding.samples]
    assert {(call.verdict, flag.kind) for call in moved for flag in call.flags} == {("doubtful", "plate")}
    after = mend(result.project)
    assert is_right(after) and not findings_of(after) and len(after.sample_ids) == len(result.calls)
    assert len(redo_table(after).rows) == (reads < 0).sum()
    with pytest.raises(InputError, match="cannot be applied"):
        mended(after, finding)


def test_a_straight_plate_has_no_finding(run):
    project = run(SPECIES[0]).project
    assert not findings_of(project) and is_right(project)
    assert {well.agreement for well in plate_map(project, "P0").wells.values()} == {Agreement.AGREES}
    assert '"Well": "A01"' in darwin_core_table(project).column("dynamicProperties")[0]


def test_swapped_plates(run):
    project = run(SPECIES[1], SPECIES[0]).project
    assert [(one.fault, len(one.samples)) for one in findings_of(project)] == [(PlateFault.EXCHANGED, 192)]
    assert is_right(mend(project))


def test_the_wrong_sheet_is_one_finding_without_a_remedy(run):
    assert [(one.fault, one.remedy) for one in findings_of(run(SPECIES[1]).project)] == [(PlateFault.POOR_FIT, "")]


def test_two_swapped_samples_and_a_carry_over(run):
    named = SPECIES.copy()
    named[0][[0, 1, 50, 51]] = 0, 1, 2, 3
    reads = named[0].copy()
    reads[[0, 1, 50]] = 1, 0, 3
    project = run(reads, named=named).project
    swap, carried = findings_of(project)
    assert (swap.fault, swap.samples, carried.samples) == (PlateFault.SWAPPED, ("MT0-0", "MT0-1"), ("MT0-50",))
    assert [row[1:3] for row in redo_table(mend(project)).rows] == [("E03", "MT0-50")]


def test_a_name_accepted_before_the_mix_up_was_found_gets_no_label(run, tmp_path):
    earlier, result = run(SPECIES[0][::-1], named=SPECIES[:, ::-1]).calls[0], run(SPECIES[0][::-1])
    for named, held_back in ((earlier.named, True), (result.calls[0].named, False)):
        project = result.project.with_decisions({earlier.query: Decision(Action.ACCEPTED, named)})
        assert is_held_back(project, result.calls[0]) == held_back
    assert "does not fit its sheet: Plate P0" in result.save(tmp_path / "calls.tsv")


def test_the_validation_passes_on_distinct_species_and_fails_on_one_species(specimens, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(validation, "DESIGNS", validation.DESIGNS[::4])
    arguments = ["--only", "cowries", "--plates", "3", "--data", str(tmp_path)]
    write_specimens(tmp_path / SETS["cowries"], specimens)
    validation.main(arguments)
    assert "| cowries | 384 wells | 100.0% | 100.0% | 0.0% | 0.0% |" in capsys.readouterr().out
    write_specimens(tmp_path / SETS["cowries"], [one._replace(species="Aus bus") for one in specimens])
    with pytest.raises(SystemExit, match="Missed: "):
        validation.main(arguments)


def test_a_turned_plate_gives_darwin_core_no_taxon_and_the_report_no_row_for_each_well(run):
    result = run(SPECIES[0][::-1])
    table = darwin_core_table(result.project)
    assert not any(table.column("scientificName") + table.column("genus"))
    assert all(darwin_core_table(mend(result.project)).column("scientificName"))
    scope = Scope(result.project, result.project.assignment, tuple(result.calls))
    assert not any(isinstance(block, Grid) for block in second_look_section(scope, Job()))


def test_a_turned_plate_is_one_paragraph_of_the_evidence_section(run):
    project = run(SPECIES[0][::-1]).project
    scope = Scope(project, project.assignment, project.assignment.calls, sections=("evidence",))
    (paragraph,) = evidence_section(scope, Job())
    assert "91 more" in "".join(span.text for span in paragraph.text) and not scope.anchors


def test_a_turned_plate_does_not_bury_the_other_doubts(run):
    named = SPECIES.copy()
    named[1, 40] = (named[1, 40] + 7) % 14
    project = run(SPECIES[0][::-1], SPECIES[1], named=named).project
    listed = Review.of(project).listed((), "All samples", "", "Doubtful first")
    assert listed[0] == "MT1-40" and set(listed[1:97]) == project.mixed_up


def test_the_maps_of_all_plates_are_those_of_each(run):
    project = run(np.where(np.arange(96) == 5, -1, SPECIES[0]), SPECIES[1]).project
    first, second = plate_maps(project, ["P0", "P1"])
    assert (first.wells, second.wells) == (plate_map(project, "P0").wells, plate_map(project, "P1").wells)
    assert [(one.wells["A06"].label, one.wells["A06"].key) for one in (first, second)] == [
        ("MT0-5", ""),
        ("MT1-5",) * 2,
    ]
