"""Sample sheets, batches and controls in a project, through the API and the shell's own route."""

import pytest

import barcodegui
from barcodegui.core.job import Job
from barcodegui.library.example import LIBRARY, SAMPLES
from barcodegui.library.samples import SampleRole
from barcodegui.project.season import counted_samples, sample_columns
from barcodegui.report.cluster_tables import project_candidates
from barcodegui.report.darwin_core import darwin_core_table
from barcodegui.report.species_list import species_list
from tests.sanger.abif_writer import abif


@pytest.fixture(scope="module")
def library():
    return barcodegui.load_library(LIBRARY)


@pytest.fixture(scope="module")
def genes():
    found = {record.taxon.species: record.sequence for record in reversed(barcodegui.read(LIBRARY).records)}
    return [found[name] for name in ("Fictilia aurora", "Umbrimorpha montana", "Fabulodes quieta")]


@pytest.fixture
def assign(library, genes, tmp_path):
    def run(files, *sheets):
        """`files` gives the gene of each id in each file."""
        for name, samples in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text("".join(f">{id}\n{genes[gene]}\n" for id, gene in samples.items()))
        for number, text in enumerate(sheets):
            (tmp_path / f"sheet{'x' * number}.csv").write_text(text)
        paths = [tmp_path / f"sheet{'x' * number}.csv" for number in range(len(sheets))]
        tops = dict.fromkeys(tmp_path / name.split("/")[0] for name in files)
        return barcodegui.assign(library, list(tops), sheet=paths)

    return run


def flagged(result):
    return [call.query for call in result.calls if any(flag.severe for flag in call.flags)]


def test_a_sheets_columns_come_out_as_they_came_and_its_names_reach_the_calls(assign, tmp_path):
    sheet = "id,plate,well,species,lat,lon,Trap\nm 1,P1,A1,Fictilia aurora,10.90,-85.4,=T1\n"
    sheet += "M2,P1,B1,Fictilia aurora,,,T2\nM9,P1,C1,,,,T3\n"
    result = assign({"run.fasta": {"M_1": 0, "M2": 1, "M3": 2}}, sheet)
    table = result.table()
    assert [table.column(name) for name in ("well", "Trap", "sheet_species", "lat")] == [
        ["A1", "B1", ""],
        ["=T1", "T2", ""],
        ["Fictilia aurora", "Fictilia aurora", ""],
        ["10.90", "", ""],
    ]
    assert flagged(result) == ["M2"]
    assert result.project.samples.meta[0] == {"latitude": "10.90", "longitude": "-85.4"}
    assert [notice.records for notice in result.project.sheet_notices] == [("M3",), ("M9",)]
    result.save(tmp_path / "p.barcodegui")
    again = barcodegui.open_project(tmp_path / "p.barcodegui")
    assert (again.table(), again.notices, again.project.outdated()) == (table, result.notices, ())
    bare = again.project.with_sheets(())
    assert (sample_columns(bare, "M2"), bare.samples.taxa[1].label, bare.outdated()) == ({}, "", ("samples",))


@pytest.mark.parametrize(
    "files",
    [
        {"plate1.fasta": {"A01": 0, "B01": 1, "NTC": 0}, "plate2.fasta": {"A01": 0, "B01": 0}},
        {
            **{f"plate1/{id}.fasta": {id: gene} for id, gene in {"A01": 0, "B01": 1, "NTC": 0}.items()},
            **{f"plate2/{id}.fasta": {id: 0} for id in ("A01", "B01")},
        },
    ],
)
def test_a_well_on_two_plates_is_two_samples_and_a_control_flags_only_its_own(assign, files):
    result = assign(files, "Plate,Well,Site\n2,A1,c\n2,B1,d\n1,A1,a\n1,B1,b\n")
    assert result.table().column("query") == ["A01", "B01", "NTC", "A01_plate2", "B01_plate2"]
    assert result.table().column("Site") == ["a", "b", "", "c", "d"]
    assert flagged(result) == flagged(assign(files)) == ["A01", "NTC"]
    assert len(counted_samples(result.project)) == 4


def test_a_file_of_controls_stands_for_its_batch(assign):
    assert flagged(assign({"moths.fasta": {"M1": 0, "M2": 1}, "blanks.fasta": {"ExtBlank": 1, "NC": 1}})) == [
        "M2",
        "ExtBlank",
        "NC",
    ]


def test_a_sheet_for_one_plate_is_not_given_to_another(assign):
    result = assign({"plate2.fasta": {"A01": 0, "B01": 1}}, "Plate,Well,Site\nPlate 1,A1,a\nPlate 1,B1,b\n")
    assert [notice.records for notice in result.project.sheet_notices] == [("A01", "B01"), ("Plate 1",)]


def test_a_grid_names_the_specimens_that_a_list_describes(assign):
    result = assign({"run.fasta": {"A01": 0, "A02": 1}}, "Sample,Site\nM8,b\nM7,a\n", ",1,2,3\nA,M7,M8,\n")
    assert result.table().column("Site") == ["a", "b"]


def test_controls_and_second_sequences_do_not_count(assign):
    files = {"one.fasta": {"M1": 0, "M2": 1, "PosCtrl": 2, "T7": 2, "water": 1}, "redo.fasta": {"M1": 0, "M5": 1}}
    project = assign(files, "Sample,Sample type\nT7,blank\nwater,specimen\n").project
    assert project.samples.controls == {"PosCtrl": SampleRole.POSITIVE_CONTROL, "T7": SampleRole.NEGATIVE_CONTROL}
    assert counted_samples(project) == ("M2", "water", "M1_2", "M5")
    assert [row[:2] for row in species_list(project).rows] == [("Fictilia aurora", 1), ("Umbrimorpha montana", 3)]
    assert len(darwin_core_table(project).rows) == 4


def test_traces_of_one_name_in_two_folders_keep_their_wells_and_roles(library, genes, tmp_path):
    for plate, reads in {"plate1": {"A01": 0, "NC": 0}, "plate2": {"A01": 0, "NC": 1}}.items():
        (tmp_path / plate).mkdir()
        for name, gene in reads.items():
            (tmp_path / plate / f"{name}_F.ab1").write_bytes(abif(genes[gene].strip("-")))
    result = barcodegui.assign(library, tmp_path)
    assert flagged(result) == ["plate1/A01", "plate1/NC", "plate2/NC"]
    assert result.table().column("well") == ["A01", "", "A01", ""]


def test_wells_that_are_plain_numbers_are_not_guessed_and_the_notice_says_why(assign):
    result = assign({"run.fasta": {"M1": 0, "M2": 1}}, "Sample ID,Well\nM1,1\nM2,13\n")
    assert not any(sample.well for sample in result.project.details.values())
    assert any("along the rows or down the columns" in str(notice) for notice in result.notices)


def test_a_specimen_whose_sequences_give_two_species_has_no_confident_name(assign):
    result = assign({"may.fasta": {"MT-1": 0, "MT-2": 1}, "june.fasta": {"MT-1": 2, "MT-2": 1}})
    assert flagged(result) == ["MT-1", "MT-1_2"]
    assert [call.verdict for call in result.calls] == ["doubtful", "confident"] * 2
    table = darwin_core_table(result.project)
    names = dict(zip(table.column("occurrenceID"), table.column("scientificName"), strict=True))
    assert names == {"MT-1": "", "MT-2": "Umbrimorpha montana"}


def test_a_redone_read_is_not_doubted_for_the_one_that_went_against_the_field_name(assign):
    files = {"may.fasta": {"MT-1": 2, "MT-2": 1}, "june.fasta": {"MT-1": 0, "MT-3": 1}}
    result = assign(files, "id,species\nMT-1,Fictilia aurora\n")
    assert flagged(result) == ["MT-1"] and counted_samples(result.project) == ("MT-2", "MT-1_2", "MT-3")


def test_an_unknown_read_that_was_redone_is_no_candidate_species(library, genes, tmp_path):
    example = barcodegui.assign(library, SAMPLES).project
    unknown = project_candidates(example, Job()).species[0].samples[0]
    bases = next(record.sequence for record in example.records if record.key == unknown)
    (tmp_path / "may.fasta").write_text(f">MT-1\n{bases}\n>MT-2\n{bases}\n")
    (tmp_path / "june.fasta").write_text(f">MT-1\n{genes[0]}\n>MT-3\n{genes[1]}\n")
    project = barcodegui.assign(library, [tmp_path / "may.fasta", tmp_path / "june.fasta"]).project
    assert [one.samples for one in project_candidates(project, Job()).species] == [("MT-2",)]


def test_repeats_that_disagree_are_doubtful(assign):
    result = assign({"first.fasta": {"M1": 0, "M2": 2}, "second.fasta": {"M1": 1, "M2": 2}})
    assert [call.verdict for call in result.calls] == ["doubtful", "confident"] * 2
    assert [flag.kind for flag in result.calls[0].flags] == ["repeats disagree"]


def test_plates_that_name_their_samples_by_well_repeat_no_id(assign, genes, library, tmp_path):
    plates = {"plate1.fasta": {"A01": 0, "B01": 1, "NTC": 2}, "plate2.fasta": {"A01": 1, "B01": 1, "NTC": 0}}
    result = assign(plates)
    assert len(result.calls) == 6
    assert not [notice for notice in result.project.sample_notices if notice.records]
    with (tmp_path / "plate2.fasta").open("a") as file:
        file.write(f">A01\n{genes[2]}\n")
    again = barcodegui.assign(library, [tmp_path / name for name in plates])
    assert [len(notice.records) for notice in again.project.sample_notices if notice.records] == [1, 2]
