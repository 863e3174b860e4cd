import csv
import io
import random
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from Bio import SeqIO
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Seq import Seq
from dwca.darwincore.utils import qualname
from dwca.read import DwCAReader
from python_calamine import CalamineWorkbook

import barcodegui
from barcodegui.api.result import Result
from barcodegui.core.errors import InputError
from barcodegui.library.specimens import Effect, Flag, FlagKind
from barcodegui.project.decisions import Action, Decision
from barcodegui.taxonomy.identification import Identification
from tests.cli.shell import shell
from tests.project.sample import traced

AWKWARD = 'Forêt "d’Œil" [nord]\t<b>&\nsud'
DATA_SET = {"title": "Moths <b>&</b>", "contact": "Zoë Dvořák", "email": "z@example.org", "licence": "cc0"}


def genes(table, species=6, codons=200):
    """One protein in each species' own codons, with a few amino acids of its own."""
    rng, meanings = random.Random(table), unambiguous_dna_by_id[table].forward_table
    synonyms = {acid: [codon for codon in meanings if meanings[codon] == acid] for acid in sorted({*meanings.values()})}
    ancestor = [rng.choice(list(meanings)) for _ in range(codons)]

    def changed(codon):
        draw = rng.random()
        return rng.choice(list(meanings) if draw < 0.01 else synonyms[meanings[codon]]) if draw < 0.3 else codon

    return ["".join(map(changed, ancestor)) for _ in range(species)]


def turned(bases):
    return str(Seq(bases).reverse_complement())


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def assigned(folder, library, samples, sheet, locus="COI", order="Lepidoptera"):
    rows = [
        (f"r{number}{copy}", order, f"Aus {'abcdef'[number]}aus", locus, bases)
        for number, bases in enumerate(library)
        for copy in "abc"
    ]
    write_csv(folder / "library.csv", [("id", "order", "species", "marker", "sequence"), *rows])
    write_csv(folder / "samples.csv", [("id", "sequence"), *samples.items()])
    headings = ("Sample ID", "Voucher", "Country", "Locality", "Latitude", "Longitude", "Date", "Landowner")
    usual = ("", "Finland", "", "", "", "2021-06-14", "")
    write_csv(folder / "sheet.csv", [headings, *((id, *sheet.get(id, usual)) for id in samples)])
    return barcodegui.assign(folder / "library.csv", folder / "samples.csv", sheet=folder / "sheet.csv")


def accepted(result, *samples):
    named = {call.query: call.named for call in result.calls}
    decisions = {
        key: Decision(Action.ACCEPTED, named[key], "a private note", "Z. Dvořák", "2026-05-04") for key in samples
    }
    return Result(result.project.with_decisions(decisions))


GENES = genes(5)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    a, b, c, d, e, f = GENES
    samples = {
        "Åsa 1": a,
        "Asa_1": b[1:],
        "backwards": turned(c[2:]),
        "undated": a,
        "unsure": a,
        "stop": d[:300] + "TAA" + d[303:],
        "shifted": e[:300] + e[301:],
        "PCRneg": f,
        "neighbour": f,
    }
    sheet = {
        "Åsa 1": ("=1+1", "United States", AWKWARD, "33.123456", "-117.654321", "3.iv.2021", "Mr Private"),
        "undated": ("", "", "", "", "", "", ""),
        "unsure": ("", "Finland", "", "", "", "03/04/2021", ""),
    }
    return accepted(
        assigned(tmp_path_factory.mktemp("lab"), GENES, samples, sheet), "Åsa 1", "stop", "shifted", "neighbour"
    )


def unzipped(result, path):
    result.save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def problems(result, destination):
    rows = result.check_submission(destination).rows
    return {(sample, field): problem for sample, field, outcome, problem in rows if outcome != "written"}


def read_genbank(files, locus="COI"):
    """Each record with its row of the source table, and the keys and qualifiers of its features."""
    records = SeqIO.to_dict(SeqIO.parse(io.StringIO(files[f"{locus}/sequences.fasta"].decode("ascii")), "fasta"))
    header, *rows = (line.split("\t") for line in files[f"{locus}/source.tsv"].decode("ascii").splitlines())
    assert header[0] == "Sequence_ID" and [row[0] for row in rows] == list(records)
    for row in rows:
        records[row[0]].annotations.update(zip(header, row, strict=True))
    for entry in files[f"{locus}/features.tbl"].decode("ascii").split(">Feature ")[1:]:
        id, *lines = entry.splitlines()
        for cells in (line.split("\t") for line in lines):
            records[id].annotations.update({cells[2]: cells[:2]} if cells[0] else {cells[3]: cells[4]})
    return records


def protein(record):
    coding = record.seq[int(record.annotations["codon_start"]) - 1 :]
    return str(coding[: len(coding) // 3 * 3].translate(table=int(record.annotations["transl_table"])))


def test_genbank_gets_each_sequence_in_its_true_frame_with_its_source(result, tmp_path):
    records = read_genbank(unzipped(result, tmp_path / "x.genbank.zip"))
    assert list(records) == ["Asa_1", "Asa_1_2", "backwards"]
    for record, gene, start in zip(records.values(), GENES, "132", strict=False):
        assert (record.annotations["codon_start"], record.annotations["transl_table"]) == (start, "5")
        assert record.annotations["CDS"] == ["<1", f">{len(record)}"]
        assert str(Seq(gene).translate(table=5)).endswith(protein(record)) and "*" not in protein(record)
    first = records["Asa_1"]
    assert first.description == "Asa_1 [organism=Aus aaus]"
    assert [first.annotations[name] for name in ("Collection_date", "Lat_Lon", "geo_loc_name", "Specimen_voucher")] == [
        "03-Apr-2021",
        "33.123456 N 117.654321 W",
        "USA: Foret 'd'Oeil' (nord) <b>& sud",
        "'=1+1",
    ]


def test_the_check_names_each_sample_with_what_it_lacks(result):
    found = problems(result, "genbank")
    expected = {
        ("undated", "geo_loc_name"): "missing",
        ("undated", "Collection_date"): "missing",
        ("unsure", "Collection_date"): "may be 04-Mar-2021 or 03-Apr-2021",
        ("stop", "Sequence at COI"): "stop codon at base 301",
        ("shifted", "Sequence at COI"): "frameshift",
        ("PCRneg", "Sample"): "negative control",
        ("neighbour", "Sequence"): "contamination",
    }
    assert found.keys() == expected.keys() and all(expected[key] in found[key] for key in found)
    mended = result.with_submission(country="Sweden", date="missing: lab stock", date_order="day first")
    assert {sample for sample, _ in problems(mended, "genbank")} == {"stop", "shifted", "PCRneg", "neighbour"}


@pytest.mark.parametrize("destination", ["genbank", "bold", "gbif"])
@pytest.mark.parametrize("kind", [FlagKind.CHIMERA, FlagKind.CONTAMINANT, FlagKind.FIELD])
def test_a_decision_admits_a_flagged_name_but_never_a_foreign_read(result, destination, kind):
    calls = tuple(replace(call, flags=(Flag(kind, "So.", Effect.DOUBT),)) for call in result.calls)
    flagged = Result(replace(result.project, runs=(replace(result.project.assignment, calls=calls),)))
    left_out = {sample for sample, _ in problems(flagged.with_submission(institution="MZH"), destination)}
    assert "backwards" in left_out and ("Åsa 1" in left_out) == (kind is not FlagKind.FIELD)


def test_the_genetic_code_comes_from_the_taxon_or_the_user_and_never_from_stops(tmp_path):
    fish = genes(2)  # These have no stop under the invertebrate code either.
    (tmp_path / "known").mkdir()
    known = assigned(tmp_path / "known", fish, {"s": fish[0]}, {}, order="Perciformes")
    overruled = known.with_submission(genetic_code="invertebrate")
    assert read_genbank(unzipped(overruled, tmp_path / "a.genbank.zip"))["s"].annotations["transl_table"] == "2"
    unknown = assigned(tmp_path, fish, {"s": fish[0]}, {}, order="")
    with pytest.raises(InputError, match=r"Genetic code .* Samples: s\."):
        unknown.save(tmp_path / "b.genbank.zip")
    assert not (tmp_path / "b.genbank.zip").exists()
    stated = unknown.with_submission(genetic_code="vertebrate")
    assert read_genbank(unzipped(stated, tmp_path / "b.genbank.zip"))["s"].annotations["transl_table"] == "2"


def test_a_library_on_the_other_strand_still_gives_the_genes_own(tmp_path):
    plastid = genes(11)
    made = assigned(tmp_path, list(map(turned, plastid)), {"s": plastid[0][1:]}, {}, "rbcL", "Poales")
    record = read_genbank(unzipped(made, tmp_path / "x.genbank.zip"), "rbcL")["s"]
    assert (str(record.seq), record.annotations["transl_table"]) == (plastid[0][1:], "11")
    assert protein(record) == str(Seq(plastid[0][3:]).translate(table=11))


def test_a_whole_gene_may_end_in_its_stop_codon(tmp_path):
    whole = [gene + "TAA" for gene in GENES]
    record = read_genbank(unzipped(assigned(tmp_path, whole, {"s": whole[0]}, {}), tmp_path / "x.genbank.zip"))["s"]
    assert record.annotations["CDS"] == ["<1", "603"] and protein(record).index("*") == 200
    (tmp_path / "cut").mkdir()
    misread = accepted(assigned(tmp_path / "cut", whole, {"s": GENES[0][:450] + "TAA"}, {}), "s")
    assert "stop codon at base 451" in problems(misread, "genbank")["s", "Sequence at COI"]


@pytest.mark.parametrize(
    ("locus", "key", "words"),
    [("ITS2", "misc_RNA", "spacer 2"), ("12S", "rRNA", "12S ribosomal RNA"), ("trnH-psbA", "misc_feature", "spacer")],
)
def test_a_locus_that_codes_for_no_protein_gets_its_own_feature(tmp_path, locus, key, words):
    made = assigned(tmp_path, GENES, {"s": GENES[0]}, {}, locus)
    found = read_genbank(unzipped(made, tmp_path / "x.genbank.zip"), locus)["s"].annotations
    assert found[key] == ["<1", ">600"] and "CDS" not in found and words in found.get("note", found.get("product"))


def test_bold_gets_its_workbook_sequences_and_traces(result, tmp_path):
    assert problems(result, "bold")["Asa_1", "Institution Storing"] == "It is missing."
    records = (traced(result.project.records[0]), *result.project.records[1:])
    ready = Result(replace(result.project, records=records)).with_submission(institution="MZH", forward_primer="LepF1")
    files = unzipped(ready, tmp_path / "x.bold.zip")
    book = CalamineWorkbook.from_filelike(io.BytesIO(files["specimens.xlsx"]))
    assert book.sheet_names == ["Voucher Info", "Taxonomy", "Specimen Details", "Collection Data"]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names]
    first = {heading: cell for rows in sheets for heading, cell in zip(*rows[:2], strict=True)}
    wanted = {"Museum ID": "=1+1", "Phylum": "Arthropoda", "Species": "Aus aaus", "Lon": -117.654321}
    assert first.items() >= (wanted | {"Collection Date": "03-Apr-2021", "Field ID": "Åsa 1"}).items()
    ids = [record.id.partition("|")[0] for record in SeqIO.parse(io.StringIO(files["COI-5P.fasta"].decode()), "fasta")]
    assert ids == ["Åsa_1", "Asa_1", "backwards", "unsure", "stop", "shifted"]
    assert all([row[0] for row in rows[1:]] == ids for rows in sheets)
    assert sheets[3][4][2] == "" and "Collected: 03/04/2021" in sheets[3][4]
    traces = CalamineWorkbook.from_filelike(io.BytesIO(files["traces.xlsx"]))
    _, trace = traces.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert trace == ["Åsa 1_F.ab1", "", "LepF1", "", "", "Forward", "", "COI-5P", "Åsa_1"]


def test_the_darwin_core_archive_opens_in_an_independent_reader(result, tmp_path):
    assert {field for sample, field in problems(result, "gbif") if not sample} == {
        "Title",
        "Contact",
        "Email",
        "Licence",
    }
    either = Decision(Action.RENAMED, Identification.parse("Xus bus / Yus cus"))
    ready = Result(result.project.with_decisions({"stop": either})).with_submission(id_prefix="MZH:", **DATA_SET)
    files = unzipped(ready, tmp_path / "x.dwca.zip")
    with DwCAReader(str(tmp_path / "x.dwca.zip")) as archive:
        rows = {row.id: row for row in archive}
        assert archive.descriptor.core.type == qualname("Occurrence")
        assert archive.metadata.findtext("dataset/title") == DATA_SET["title"]
        (sequence,) = rows["MZH:backwards"].extensions
    assert list(rows) == ["MZH:Åsa 1", "MZH:Asa_1", "MZH:backwards", "MZH:stop", "MZH:shifted"]
    wanted = {
        "basisOfRecord": "PreservedSpecimen",
        "scientificName": "Aus aaus",
        "kingdom": "Animalia",
        "eventDate": "2021-04-03",
        "decimalLongitude": "-117.654321",
        "locality": 'Forêt "d’Œil" [nord] <b>& sud',
        "identifiedBy": "Z. Dvořák",
    }
    assert {term: rows["MZH:Åsa 1"].data[qualname(term)] for term in wanted} == wanted
    assert rows["MZH:Asa_1"].data[qualname("basisOfRecord")] == "MaterialSample"
    assert rows["MZH:stop"].data[qualname("scientificName")] == "Biota incertae sedis"
    assert sequence.rowtype.endswith("DNADerivedData")
    assert sequence.data["http://rs.gbif.org/terms/dna_sequence"] == GENES[2][2:]
    assert "zero/1.0" in ElementTree.fromstring(files["eml.xml"]).find(".//ulink").get("url")
    assert not [word for word in (b"rivate", b"PCRneg") for content in files.values() if word in content]


def test_calls_that_are_out_of_date_are_not_submitted(result, tmp_path):
    stale = replace(result.project, runs=(replace(result.project.assignment, samples_checksum="other"),))
    with pytest.raises(InputError, match="Assign again"):
        Result(stale).save(tmp_path / "x.genbank.zip")


def test_the_shell_checks_and_writes_with_the_details_that_the_project_keeps(result, tmp_path):
    result.with_submission(date_order="month first").save(saved := tmp_path / "job.barcodegui")
    listed = shell("report", saved, "--check", "genbank").rows
    assert {row["field"] for row in listed if row["sample"] == "undated"} == {"geo_loc_name", "Collection_date"}
    outcome = shell("report", saved, "--submission", "country=Sweden", "-o", tmp_path / "x.genbank.zip")
    assert "Samples that pass: 4. Left out: 5." in outcome.err
    assert "Collection_date (left out): It is missing. Samples: undated." in outcome.err
    assert b"04-Mar-2021" in zipfile.ZipFile(tmp_path / "x.genbank.zip").read("COI/source.tsv")
    assert "no setting 'colour'" in shell("assign", "--example", "--submission", "colour=red").err
