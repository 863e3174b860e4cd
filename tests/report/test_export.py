import csv
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from Bio import Phylo, SeqIO
from python_calamine import CalamineWorkbook

import barcodegui
from barcodegui.core.alignment import Alignment
from barcodegui.core.alphabet import decode, encode_rows
from barcodegui.core.distance import Metric, distance_matrix
from barcodegui.core.errors import BarcodeError, Cancelled, InputError, LimitError
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.identify.assign import assign
from barcodegui.io.formats.newick import plain_labels, read_tree
from barcodegui.io.read import read
from barcodegui.io.records import Record
from barcodegui.library import example
from barcodegui.library.build import build_reference
from barcodegui.library.curation import Amendment
from barcodegui.library.placement import place_samples
from barcodegui.library.specimens import Locus
from barcodegui.methods.registry import make_method
from barcodegui.project.decisions import Action, Decision
from barcodegui.project.model import Project
from barcodegui.report import matrix, run_sequences, writers
from barcodegui.report.darwin_core import darwin_core_table
from barcodegui.report.export import KINDS, LIBRARY_KINDS, export, kind_of, make_room_for
from barcodegui.report.workbook import write_tables
from barcodegui.taxonomy.identification import Identification
from barcodegui.taxonomy.names import parse_name
from barcodegui.taxonomy.ranks import Rank
from tests.support import make_reference, simulate, with_curation

NAMES, CODES = simulate(species=9, specimens=6, between=0.06, within=0.002)
DATA_KINDS = [kind for kind in KINDS if not kind.writer.startswith("documents.") and kind.extension != ".redo.csv"]
SAMPLES = {"kept": 0, "=1+1": 6, "O'Brien (1)": 12, "plain": 18, "new-1": 42, "new 1": 43, "new_1": 48}
LINEAGE = ((Rank.ORDER, "Diptera"), (Rank.FAMILY, "Aidae"))


@pytest.fixture(scope="module")
def project():
    library = [
        Record(
            f"r{row}", decode(CODES[row]), replace(parse_name(NAMES[row]), lineage=LINEAGE), meta={"country": "Peru"}
        )
        for row in range(42)
        if row % 6
    ]
    records = [Record(sample, decode(CODES[row])) for sample, row in SAMPLES.items()] + [Record("empty", "")]
    reference = build_reference(library, Job())
    samples = place_samples(records, reference, Job())
    made = Project().with_library(reference, "Flies").with_samples(records, samples)
    made = with_curation(made, {"r1": Amendment(excluded=True), "r2": Amendment(parse_name("Aus novus"), note="seen")})
    return made.with_run(assign(made.reference, samples, make_method("knn"), Job())).with_decisions(
        {
            "kept": Decision(
                Action.ACCEPTED, Identification.parse("Aus aaus"), determiner="A. Smith", date="2026-05-04"
            ),
            "=1+1": Decision(Action.RENAMED, Identification.parse("Bus meus"), "http://example.org"),
            "O'Brien (1)": Decision(Action.REJECTED, note="<b>mouldy</b>"),
        }
    )


def saved(project, path, kind=None):
    export(project, path, Job(), kind)
    return path


def rows_in(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


@pytest.mark.parametrize("kind", DATA_KINDS, ids=lambda kind: kind.extension)
def test_every_export_marks_the_users_decision(project, tmp_path, kind):
    path = saved(project, tmp_path / f"out{kind.extension.upper()}")
    assert kind_of(path) is kind
    text = zipfile.ZipFile(path).read("xl/sharedStrings.xml").decode() if "xlsx" in kind.extension else path.read_text()
    assert "renamed by user" in text.replace("_", " ")
    assert "meus" in text
    assert list(tmp_path.iterdir()) == [path]


def test_calls_keep_what_the_program_proposed(project, tmp_path):
    rows = rows_in(saved(project, tmp_path / "calls.tsv"), "\t")
    assert [(row["query"], row["identification"], row["decision"], row["proposed"]) for row in rows[1:4]] == [
        ("'=1+1", "Bus meus", "renamed by user", "Aus abus"),
        ("O'Brien (1)", "", "rejected by user", "Aus acus"),
        ("plain", "Aus adus", "", "Aus adus"),
    ]


def test_workbook(project, tmp_path):
    path = saved(project, tmp_path / "run.xlsx")
    book = CalamineWorkbook.from_path(path)
    assert book.sheet_names == ["Calls", "Species", "Candidate species", "Library changes", "About the run"]
    header, *rows = book.get_sheet_by_name("Calls", load_merged_cells=False).to_python()
    second = dict(zip(header, rows[1], strict=True))
    assert (second["query"], second["note"]) == ("=1+1", "http://example.org")
    assert second["probability"] == pytest.approx(project.assignment.calls[1].probability)
    sheet = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode()
    assert 'state="frozen"' in sheet
    assert "<autoFilter" in sheet
    assert "<f>" not in sheet
    assert "<hyperlink" not in sheet


def test_any_text_and_title_survive_in_a_workbook(tmp_path):
    texts = ["{=A1}", "<r>x</r>", "007", "Aus cf. bus", "<r>" + "y" * 90 + "</r>", "+1"]
    tables = [Table("a/b: [c]?" * 9, ("species", "n"), [(text, float("nan")) for text in texts])] * 2
    write_tables([*tables, Table("", (), [])], tmp_path / "t.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "t.xlsx")
    assert len(book.sheet_names) == 3
    assert book.get_sheet_by_index(1, load_merged_cells=False).to_python()[1:] == [[text, ""] for text in texts]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Aus bus", ("Aus bus", "", "species", "Aidae", "bus")),
        ("Aus bus cus", ("Aus bus cus", "", "subspecies", "Aidae", "bus")),
        ("Aus bus cf. cus", ("Aus bus", "cf. cus", "species", "Aidae", "bus")),
        ("Aus cf. bus", ("Aus", "cf. bus", "genus", "Aidae", "")),
        ("Aus bus / Aus cus", ("Aus", "bus / cus", "genus", "Aidae", "")),
        ("Aus sp.", ("Aus", "sp.", "genus", "Aidae", "")),
        ("Aus YESENN", ("Aus", "YESENN", "genus", "Aidae", "")),
        ("Aidae", ("Aidae", "", "family", "Aidae", "")),
        ("Diptera", ("Diptera", "", "order", "", "")),
        ("Aus bus var. cus", ("Aus bus var. cus", "", "variety", "Aidae", "bus")),
        ("Aus bus / Xus cus", ("Biota incertae sedis", "Aus bus / Xus cus", "", "", "")),
        ("Aus bus x Aus cus", ("Aus bus × Aus cus", "", "species", "Aidae", "")),
        ("Aus bus × cus", ("Aus bus × Aus cus", "", "species", "Aidae", "")),
        ("Aus bus cf. var. cus", ("Aus bus", "cf. var. cus", "species", "Aidae", "bus")),
        ("", ("", "", "", "", "")),
    ],
)
def test_darwin_core_names_hold_no_qualifier(project, name, expected):
    named = Identification.parse(name, project.reference.taxonomy)
    table = darwin_core_table(project.with_decisions({"kept": Decision(Action.RENAMED, named)}))
    terms = (
        "verbatimIdentification",
        "scientificName",
        "identificationQualifier",
        "taxonRank",
        "family",
        "specificEpithet",
    )
    assert tuple(table.column(term)[0] for term in terms) == (name, *expected)


def test_darwin_core_says_who_identified(project, tmp_path):
    rows = rows_in(saved(project, tmp_path / "x.dwc.csv"))
    terms = ("identifiedBy", "dateIdentified", "identificationVerificationStatus")
    assert [rows[0][term] for term in terms] == ["A. Smith", "2026-05-04", "accepted by user"]
    assert rows[3]["identifiedBy"].startswith("BarcodeGUI")
    assert rows[3]["identificationVerificationStatus"] == "unverified"


def named_unknown(project):
    return project.with_decisions({"new_1": Decision(Action.RENAMED, Identification.parse("Aus [novus]; a=b"))})


def test_spart(project, tmp_path):
    text = saved(named_unknown(project), tmp_path / "x.spart").read_text()
    body = "\n".join(line for line in text.splitlines() if not line.startswith("["))
    opening, *commands, closing, rest = (command.strip() for command in body.split(";"))
    fields = dict(map(str.strip, command.split("=")) for command in commands)
    assert (opening, closing, rest) == ("begin spart", "end", "")
    assert list(fields) == [
        "Project_name",
        "Date",
        "N_spartitions",
        "N_individuals",
        "N_subsets",
        "Individual_assignment",
    ]
    assert (fields["N_individuals"], fields["N_subsets"]) == ("3", "2")
    assert fields["Individual_assignment"].splitlines() == ["new_1_2 : 1", "new_1_3 : 1", "new_1 : 2"]
    assert "[Subset 2 is Aus  novus   a b, named by user]" in text


def test_itaxotools_reads_the_spart(project, tmp_path):
    parser = pytest.importorskip("itaxotools.spart_parser")
    spart = parser.Spart.fromMatricial(saved(named_unknown(project), tmp_path / "x.spart"))
    assert [title.strip() for title in spart.getSpartitions()] == ["candidate_species"]
    assert list(spart.getSubsetIndividuals(spart.getSpartitions()[0], "1")) == ["new_1_2", "new_1_3"]


def test_itaxotools_reads_the_clusters_beside_the_fixed_thresholds(project, tmp_path):
    parser = pytest.importorskip("itaxotools.spart_parser")
    spart = parser.Spart.fromMatricial(saved(project, tmp_path / "x.clusters.spart"))
    titles = spart.getSpartitions()
    assert [title.strip() for title in titles[:2]] == ["clusters", "threshold_1_percent"]
    assert len(titles) == 6
    assert len(list(spart.getSubsetIndividuals(titles[0], "1"))) == 2


def test_fasta_is_read_back_with_the_final_names(project, tmp_path):
    path = saved(project, tmp_path / "x.fasta")
    entries = list(SeqIO.parse(path, "fasta"))
    assert [str(entry.seq) for entry in entries] == [decode(CODES[row]) for row in SAMPLES.values()]
    assert entries[0].description == "kept|Aus aaus|accepted by user"
    assert [record.taxon.species for record in read([path]).records[:4]] == ["Aus aaus", "Bus meus", "", "Aus adus"]


def test_distance_matrix(project, tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "ROWS_AT_ONCE", 16)
    header, *rows = csv.reader(saved(project, tmp_path / "x.dist.tsv").read_text().splitlines(), delimiter="\t")
    assert header[1:] == [row[0] for row in rows]
    ids = [title.lstrip("'").partition("|")[0] for title in header[1:]]
    expected = distance_matrix(CODES[[SAMPLES[i] if i in SAMPLES else int(i[1:]) for i in ids]])
    assert len(ids) == 7 + 34
    np.testing.assert_allclose(np.array([row[1:] for row in rows], float), expected, atol=1e-6)


def test_a_matrix_tells_a_missing_distance_from_a_saturated_one():
    alignment = Alignment(("a", "b,", "c", "d"), encode_rows(["AAAA", "CCCC", "----AA", "AAAG"]))
    shown = run_sequences.RunSequences(alignment, {}, {}, Metric(), False, "")
    assert list(matrix.matrix_lines(shown, ",", Job()))[:2] == ['K2P,a,"b,",c,d\n', "a,0.000000,Inf,,0.346574\n"]


def test_a_large_library_gives_only_its_nearest_specimens_to_the_tree(project, tmp_path, monkeypatch):
    monkeypatch.setattr(run_sequences, "WHOLE_LIBRARY", 10)
    told = export(project, tmp_path / "x.nwk", Job())
    tips = [tip.name for tip in Phylo.read(tmp_path / "x.nwk", "newick").get_terminals()]
    assert "=1+1|Bus meus|renamed by user" in tips
    assert f"the {len(tips) - 7} library specimens nearest" in told
    assert {call.nearest for call in project.assignment.calls[:7]} <= {tip.partition("|")[0] for tip in tips}


@pytest.mark.parametrize("kind", LIBRARY_KINDS, ids=lambda kind: kind.extension)
def test_the_curated_library_can_be_opened_again(project, tmp_path, kind):
    records = {record.id: record for record in read([saved(project, tmp_path / f"x{kind.extension}", kind)]).records}
    assert set(records) == set(project.reference.ids) == {f"r{row}" for row in range(2, 42) if row % 6}
    assert (records["r2"].taxon.species, records["r2"].sequence) == ("Aus novus", decode(CODES[2]))
    if not kind.extension.endswith(".fasta"):
        assert (records["r3"].meta["country"], records["r3"].taxon.family) == ("Peru", "Aidae")


def test_the_curated_library_marks_what_the_user_renamed(project, tmp_path):
    assert ">r2|Aus novus|renamed by user\n" in saved(project, tmp_path / "x.fasta", LIBRARY_KINDS[0]).read_text()
    rows = rows_in(saved(project, tmp_path / "x.tsv", LIBRARY_KINDS[2]), "\t")
    assert [(row["id"], row["curation"]) for row in rows if row["curation"]] == [
        ("r2", "renamed by user from Aus aaus. seen")
    ]


def test_an_unaligned_library_is_aligned_on_request(tmp_path):
    ragged = encode_rows([decode(np.delete(row, np.arange(n // 6) + 100)) for n, row in enumerate(CODES[:18])])
    reference = make_reference(NAMES[:18], ragged)
    project = Project().with_library(replace(reference, loci=(replace(reference.loci[0], aligned=False),)))
    plain, aligned = (
        [str(entry.seq) for entry in SeqIO.parse(saved(project, tmp_path / "x.fasta", kind), "fasta")]
        for kind in LIBRARY_KINDS[:2]
    )
    assert sorted(set(map(len, plain))) == [398, 399, 400]
    assert [sequence.replace("-", "") for sequence in aligned] == plain
    assert distance_matrix(encode_rows(aligned)).max() < 0.2


@pytest.mark.parametrize("kind", LIBRARY_KINDS, ids=lambda kind: kind.title)
def test_awkward_ids_and_several_loci_come_back_from_a_library(tmp_path, kind):
    ids = ["=1+1", "<b>", "O'Brien (1)", "-7", *(f"r{row}" for row in range(4, 18))]
    reference = make_reference(NAMES[:18], CODES[:18], ids)
    second = Locus("CAD", Alignment(reference.ids, simulate(3, 6, seed=5)[1]), np.arange(18))
    project = Project().with_library(replace(reference, loci=(*reference.loci, second)))
    project = with_curation(project, {"r5": Amendment(parse_name("Aus novus"))})
    records = read([saved(project, tmp_path / f"x{kind.extension}", kind)]).records
    names = project.reference.names
    assert {(r.id, r.taxon.species, r.locus) for r in records} == {
        (specimen, name, locus) for specimen, name in zip(ids, names, strict=True) for locus in ("COI", "CAD")
    }


@pytest.mark.parametrize("kind", DATA_KINDS, ids=lambda kind: kind.extension)
def test_awkward_names_stay_text(project, tmp_path, kind):
    names = {"kept": "=1+1", "plain": "<b>", "new-1": "O'Brien (1)"}
    awkward = project.with_decisions(
        {sample: Decision(Action.RENAMED, Identification.parse(name)) for sample, name in names.items()}
    )
    path, separator = saved(awkward, tmp_path / f"x{kind.extension}"), "," if "csv" in kind.extension else "\t"
    wanted = [f"{sample}|{name}|renamed by user" for sample, name in names.items()]
    if path.suffix == ".xlsx":
        rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
        found, wanted = [cell for row in rows for cell in row[:2]], names.values()
    elif kind.extension.endswith("sv"):
        found = [
            cell for row in csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=separator) for cell in row
        ]
        assert not [cell for cell in found if cell.startswith(("=", "+", "-", "@"))]
        wanted = wanted if "dist" in kind.extension else ["'=1+1", "<b>", "O'Brien (1)"]
    elif kind.extension == ".fasta":
        found = [entry.description for entry in SeqIO.parse(path, "fasta")]
    elif kind.extension == ".clusters.spart":
        found, wanted = path.read_text(), ["by user: O'Brien (1)]", "<b>]"]
    elif kind.extension == ".spart":
        found, wanted = path.read_text(), ["O'Brien (1), named by user]", "<b>]"]
    else:
        found = read_tree(path).names
        wanted = plain_labels(wanted) if "plain" in kind.extension else wanted
    assert all(text in found for text in wanted)


def test_what_cannot_fit_is_refused_beforehand(project, tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "MOST_IN_MATRIX", 40)
    with pytest.raises(LimitError, match="at most 40 sequences, and would have 41"):
        export(project, tmp_path / "x.dist.tsv", Job())
    for table in (Table("Long", ("sequence",), [("A" * 40_000,)]), Table("Big", ("a",) * 9, [(1,) * 9] * 600_000)):
        with pytest.raises(LimitError, match=r"Save it as \.tsv"):
            write_tables([table], tmp_path / "x.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_failure_leaves_the_old_file(project, tmp_path):
    path, job = tmp_path / "x.xlsx", Job(progress=lambda fraction, _: fraction > 0.7 and job.cancel())
    path.write_text("old")
    with pytest.raises(Cancelled):
        export(project, path, job)
    with pytest.raises(InputError, match="not been assigned"):
        export(Project(), path, Job())
    with pytest.raises(InputError, match=r"x\.doc: .* \.xlsx"):
        export(project, tmp_path / "x.doc", Job())
    with pytest.raises(BarcodeError, match="cannot be written: there is no such folder"):
        export(project, tmp_path / "absent" / "x.xlsx", Job())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_outdated_calls_say_so(project, tmp_path):
    changed = with_curation(project, {"r3": Amendment(excluded=True)})
    assert "before the library changed" in export(changed, tmp_path / "x.csv", Job())


def test_the_tables_need_no_qt():
    code = "import sys, barcodegui.report.export, barcodegui.report.writers; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_shell_frees_the_search_indexes_for_a_tree_and_gets_the_same_tree(tmp_path, monkeypatch):
    monkeypatch.setattr("barcodegui.phylo.triangle.LARGE_BYTES", 0)
    project = barcodegui.assign(example.LIBRARY, example.SAMPLES).project
    export(project, tmp_path / "before.nwk", Job())
    held = project.reference.derived("held", object)
    make_room_for(project, tmp_path / "calls.tsv")
    assert project.reference.derived("held", object) is held
    make_room_for(project, tmp_path / "after.TRE")
    assert project.reference.derived("held", object) is not held
    export(project, tmp_path / "after.TRE", Job())
    assert (tmp_path / "after.TRE").read_text() == (tmp_path / "before.nwk").read_text()
