from dataclasses import replace

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

import barcodegui
from barcodegui.api.result import Result
from barcodegui.core.job import Job
from barcodegui.figures.survey import composition_figure
from barcodegui.project.decisions import Action, Decision
from barcodegui.project.workflow import identify
from barcodegui.report.species_list import species_list
from barcodegui.survey import grouping
from barcodegui.survey.survey import is_survey, survey_of
from barcodegui.taxonomy.identification import Identification
from tests.cli.shell import shell
from tests.survey.traps import write_survey


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("traps")


@pytest.fixture(scope="module")
def names(folder):
    return write_survey(folder)


@pytest.fixture(scope="module")
def traps(folder, names):
    return barcodegui.assign(folder / "library.fasta", folder / "samples.fasta", sheet=folder / "sheet.csv")


@pytest.fixture(scope="module")
def edna(folder, names):
    return barcodegui.assign(folder / "library.fasta", [folder / "asvs.fasta", folder / "counts.csv"])


def by_group(result):
    table = result.survey().table()
    start = table.columns.index("total") + 1
    return table.columns[start:], {row[0]: row[start:] for row in table.rows}


def decided(result, **decisions):
    return Result(result.project.with_decisions(decisions))


def test_named_species_and_unnamed_clusters_by_trap(traps, names):
    groups, rows = by_group(traps)
    assert groups == ("Trap A", "Trap B", "Trap C")
    assert [rows.pop(name) for name in (names[0], names[1], "(unusable)")] == [(3, 1, 0), (0, 2, 0), (1, 0, 0)]
    assert sorted(rows.values()) == [(0, 0, 1), (0, 0, 2), (2, 1, 1)]
    assert {name[-8:-1] for name in rows} < set(traps.clustering.members)
    assert set(rows) < set(species_list(traps.project).column("name"))


@pytest.mark.parametrize("level", ["cluster", "subspecies", "species", "genus", "family"])
def test_the_totals_add_up_at_every_level(traps, level):
    result = traps.with_survey(level=level)
    assert list(map(sum, zip(*by_group(result)[1].values(), strict=True))) == [6, 4, 4]
    assert sum(result.survey().table("overview").column("specimens")) == 14


def test_richness_and_sharing_leave_out_what_is_unresolved(traps):
    survey = traps.survey()
    assert survey.table("richness").rows[0][:8] == pytest.approx(("All", 14, 13, 5, None, 1, 2, 5 + 12 / 13 / 4))
    assert survey.table("shared").rows == [("Trap A", 0, 2, 2, 1), ("Trap B", 1, 2, 3, 1), ("Trap C", 2, 1, 1, 3)]


def test_decisions_count_and_half_a_named_cluster_is_no_second_species(traps, names):
    interim = Decision(Action.RENAMED, Identification.parse("Aus sp. MT-0001"))
    result = decided(traps, M000=Decision(Action.REJECTED), M006=interim)
    rows = by_group(result)[1]
    assert [rows[name] for name in (names[0], "(rejected)", "Aus sp. MT-0001")] == [(2, 1, 0), (1, 0, 0), (1, 0, 0)]
    assert result.survey().table("richness").column("taxa")[0] == 5
    assert sum(result.survey().table().column("renamed_by_user")) == 1


def test_awkward_groups_stay_text_and_take_no_other_column(traps, tmp_path):
    (tmp_path / "odd.csv").write_text("Sample ID,Plot\nM000,=1+1\nM001,<b>x\nM002,total\n")
    survey = traps.with_survey("Plot", sheet=tmp_path / "odd.csv").survey()
    for name in ("t.tsv", "t.svg"):
        survey.save(tmp_path / name)
    assert "\ttotal\t<b>x\t'=1+1\tgroup_total\t(not given)\n" in (tmp_path / "t.tsv").read_text()
    assert "&lt;b&gt;x" in (tmp_path / "t.svg").read_text("utf-8")


def test_a_doubted_species_counts_at_its_genus_and_a_family_above_it(traps):
    doubted, family = (Decision(Action.RENAMED, Identification.parse(name)) for name in ("Zus cf. bus", "Phoridae"))
    result = decided(traps, M010=doubted, M004=family)
    assert f"Zus cf. bus [{traps.clustering.code_of['M010']}]" in by_group(result)[1]
    rows = by_group(result.with_survey(level="genus"))[1]
    assert (rows["Zus"], rows["Phoridae indet."]) == ((0, 0, 1), (0, 1, 0))


def test_dates_by_week_and_month_and_crossed_with_traps(traps):
    assert by_group(traps.with_survey("emptied", per="week"))[0] == ("2026-W22", "2026-W23", "2026-W24", "(not given)")
    crossed = by_group(traps.with_survey(["Trap", "Emptied"], per="month"))[0]
    assert crossed == ("Trap A, 2026-05", "Trap A, (not given)", "Trap B, 2026-06", "Trap C, 2026-06")


def test_ambiguous_dates_are_not_guessed(traps, tmp_path):
    (tmp_path / "days.csv").write_text("Sample ID,Date\nM000,01/02/2026\nM001,01/03/2026\n")
    result = traps.with_survey("Date", sheet=tmp_path / "days.csv")
    assert by_group(result)[0][0] == "01/02/2026"
    with pytest.raises(barcodegui.BarcodeError, match="day or the month first"):
        result.with_survey(per="month")
    assert by_group(result.with_survey(per="month", dates="month-first"))[0] == ("2026-01", "(not given)")


def test_only_some_data_call_for_a_survey(traps, edna, monkeypatch):
    plain = traps.project.with_sheets(())
    assert [is_survey(project, Job()) for project in (traps.project, edna.project, plain)] == [True, True, False]
    assert by_group(Result(plain))[0] == ()
    monkeypatch.setattr(grouping, "MOST_GROUPS", 2)
    with pytest.raises(barcodegui.BarcodeError, match="3 groups"):
        traps.with_survey("Trap")


def test_reads_by_site_without_the_controls(edna, names):
    groups, rows = by_group(edna)
    assert groups == ("pond-A", "pond-B", "Water1-A", "Water1-B")
    assert sorted(rows.values()) == [(0, 0, 1, 0), (5, 0, 7, 8), (90, 10, 0, 0)]
    survey = edna.survey()
    assert sorted(survey.table().column("in_blanks")) == [0, 0, 3]
    blank, mock = survey.table("controls").rows
    assert (blank, mock[3:]) == (("ExtBlank", "negative control", names[0], 3, 100), (500, 0))
    assert survey.table("richness").rows[0][:8] == ("All", 121, 4, 3, None, 1, 1, 3 + 3 / 4 / 2)


def test_reads_that_a_blank_could_account_for_are_suspect_and_still_count(edna, names, tmp_path):
    result = edna.with_survey(blanks="pond-B")  # It has 10 reads of the first species, and pond-A has 90.
    assert not any(result.survey().table().column("suspect")) and "contamination" not in result.survey().summary
    survey = edna.with_survey(blanks="pond-A").survey()
    taxa = survey.table()
    found = set(zip(*map(taxa.column, ("in_blanks", "suspect", "total")), strict=True))
    assert found == {(93, 10, 10), (0, 0, 1), (5, 0, 15)}
    richness = survey.table("richness")
    assert (richness.column("taxa"), richness.column("suspect")) == ([3, 1, 2, 1], [1, 1, 0, 0])
    assert "may be only contamination, as a blank has them: 1" in survey.summary


@pytest.mark.parametrize(("sample", "specimens"), [("M004", 2), ("M006", 4)], ids=["named", "cluster"])
def test_specimens_that_share_a_blank_s_sequence_are_marked_everywhere(traps, folder, tmp_path, sample, specimens):
    (bases,) = [record.sequence for record in traps.project.records_of(sample)]
    (tmp_path / "samples.fasta").write_text((folder / "samples.fasta").read_text() + f">Blank2\n{bases}\n")
    result = barcodegui.assign(folder / "library.fasta", tmp_path / "samples.fasta", sheet=folder / "sheet.csv")
    taxa = result.survey().table()
    marked = [row for row in zip(*map(taxa.column, ("in_blanks", "suspect", "total", "name")), strict=True) if row[0]]
    assert [row[:3] for row in marked] == [(1, specimens, specimens)]
    assert any(marked[0][3] in note for note in result.survey().notes)
    assert result.survey().table("richness").column("suspect")[0] == 1
    result.with_report(sections=["survey"]).save(tmp_path / "r.html")
    assert f"may be contamination: {specimens} of {specimens}" in (tmp_path / "r.html").read_text("utf-8")
    assert sum(part.name.endswith("†") for part in composition_figure(survey_of(result.project, Job())).parts) == 1
    vouched = decided(result, **{sample: Decision(Action.ACCEPTED, Identification.parse("Aus bus"))})
    assert sum(vouched.survey().table().column("suspect")) == specimens - 1
    assert "in_blanks" not in traps.survey().table().columns


def test_a_trace_of_the_positive_control_in_a_sample_is_pointed_out(edna, tmp_path, names):
    assert not any("spread" in note for note in edna.survey().notes)
    (tmp_path / "types.csv").write_text("Sample,Sample type\npond-A,positive control\nMock,positive control\n")
    notes = edna.with_survey(sheet=tmp_path / "types.csv").survey().notes
    assert f"Mostly in the positive controls, and perhaps spread from them: {names[0]}." in notes


def test_replicates_are_pooled_by_name_or_by_a_sheet(edna, folder, names):
    assert by_group(edna.with_survey("Sample, replicates pooled"))[1][names[0]] == (100, 0)
    result = edna.with_survey("Habitat", sheet=folder / "sites.csv")
    assert by_group(result)[0] == ("still",)
    assert [notice.records for notice in result.project.sheet_notices] == [("ExtBlank", "Mock")]


def test_a_sheet_of_sites_needs_no_other_id(edna, tmp_path):
    (tmp_path / "days.csv").write_text("Site,Date\npond,2026-01-02\nWater1,2026-02-20\n")
    assert by_group(edna.with_survey("Date", per="month", sheet=tmp_path / "days.csv"))[0] == ("2026-01", "2026-02")


def test_the_report_says_how_many_clusters_share_an_open_name(traps, tmp_path):
    open_name = Decision(Action.RENAMED, Identification.parse("Phoridae"))
    decided(traps, M010=open_name, M011=open_name).with_report(sections=["species"]).save(tmp_path / "r.html")
    assert "in 2\xa0clusters" in (tmp_path / "r.html").read_text("utf-8")


def test_the_user_overrules_a_sheet_which_overrules_a_name(edna, tmp_path):
    (tmp_path / "types.csv").write_text("Sample,Sample type\nMock,sample\npond.A,blank\npond.B,blank\n")
    result = edna.with_survey(sheet=tmp_path / "types.csv", blanks="Water1-B", not_controls="pond-B")
    assert by_group(result)[0] == ("Mock", "pond-B", "Water1-A")
    result = result.with_survey("Sample type", level="cluster", dates="day-first")
    result.save(path := tmp_path / "kept.barcodegui")
    reopened = barcodegui.open_project(path).project
    assert (reopened.survey, reopened.site_roles) == (result.project.survey, result.project.site_roles)
    with pytest.raises(barcodegui.BarcodeError, match="controls of read counts"):
        Result(replace(reopened, site_roles={})).save(path)


def test_a_second_table_of_the_same_variants_adds_its_reads(edna, folder, names, tmp_path):
    (tmp_path / "july.csv").write_text("ASV,river,pond-A\nASV1,4,1\nASV2,0,0\nASV3,0,0\nASV4,0,0\n")
    reading = barcodegui.read([folder / "asvs.fasta", tmp_path / "july.csv"])
    assert by_group(Result(identify(edna.project, [reading], Job())))[1][names[0]] == (91, 10, 4, 0, 0)


def test_the_shell_writes_tables_figures_and_the_report(edna, tmp_path, names):
    edna.save(path := tmp_path / "p.barcodegui")
    outcome = shell("survey", path, "--blank", "pond-B")
    assert sorted(outcome.column("total")) == ["1", "20", "90"]
    assert "pond-B, ExtBlank, Mock" in outcome.err
    assert "There are: Sample" in shell("survey", path, "--by", "Trap").err
    for table, words in {"taxa": "Share of reads", "overview": "genus", "richness": "Chao2", "shared": "Only"}.items():
        assert shell("survey", path, "--table", table, "-o", tmp_path / "f.svg").status == 0
        assert words in (tmp_path / "f.svg").read_text("utf-8")
    outputs = ("-o", tmp_path / "r.html", "-o", tmp_path / "r.xlsx")
    assert shell("report", path, "--by", "Sample, replicates pooled", "--sections", "survey", *outputs).status == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(words in page for words in ("Reads: 121.", "Water1", "What the controls hold"))
    book = CalamineWorkbook.from_path(tmp_path / "r.xlsx")
    (title,) = [name for name in book.sheet_names if name.startswith("Taxa by")]
    assert book.get_sheet_by_name(title, load_merged_cells=False).to_python()[0][-2:] == ["pond", "Water1"]


def test_a_chart_by_genus_does_not_call_clusters_of_no_known_genus_unresolved(traps, monkeypatch):
    survey = survey_of(traps.project, Job())
    assert composition_figure(survey).parts[-1].name == "Unresolved"
    monkeypatch.setattr(
        "barcodegui.figures.survey._charted_taxa",
        lambda _: ("genus", ["Aus"], np.arange(len(survey.rows)).clip(0, 1) - 1),
    )
    assert composition_figure(survey).parts[-1].name == "Genus not known"


def test_a_cluster_with_no_safe_taxon_hints_at_the_genus_of_most_of_its_samples(traps):
    names = {"M006": "Zus", "M007": "Zus", "M008": "Zus", "M009": "Yus"}
    made = {key: Decision(Action.RENAMED, Identification.parse(f"{genus} sp.")) for key, genus in names.items()}
    survey = survey_of(decided(traps, **made).project, Job())
    (row,) = [row for row in survey.rows if row.cluster == traps.clustering.code_of["M006"]]
    assert (row.name, row.lineage) == (f"Unnamed, perhaps Zus [{row.cluster}]", {})
