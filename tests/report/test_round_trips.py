"""Exports that can be opened again give back what was exported."""

from dataclasses import replace

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

import barcodegui
from barcodegui.core.alphabet import decode
from barcodegui.core.job import Job
from barcodegui.library import example
from barcodegui.library.curation import Amendment
from barcodegui.project.model import Project
from barcodegui.report.export import LIBRARY_KINDS, export
from barcodegui.taxonomy.names import parse_name
from barcodegui.taxonomy.ranks import Rank
from tests.support import simulate, with_curation

FORWARD, REVERSE = "GGTCAACAAATCATAAAGATATTGG", "TGATTTTTTGGTCACCCTGAAGTTTA"
BARCODE = "".join(example.LIBRARY.read_text().split(">")[1].splitlines()[1:]).replace("-", "")
INSERTED, INSERTED_EARLY = (BARCODE[:at] + "GGC" + BARCODE[at:] for at in (300, 18))
READS = {  # as read, and as it should be exported
    "plain": (BARCODE, BARCODE),
    "primers": (FORWARD + BARCODE + REVERSE, BARCODE),
    "reversed": (reverse_complement(FORWARD + BARCODE + REVERSE), BARCODE),
    "insertion": (reverse_complement(FORWARD + INSERTED + REVERSE), INSERTED),
    "early-insertion": (reverse_complement(FORWARD + INSERTED_EARLY + REVERSE), INSERTED_EARLY),
    "unusable": (FORWARD, FORWARD),
}


def with_primers():
    text = "".join(f">{sample}\n{read}\n" for sample, (read, _) in READS.items())
    return barcodegui.assign(example.LIBRARY, barcodegui.read_text(text)).project


def test_the_samples_fasta_is_trimmed_and_oriented_and_keeps_insertions(tmp_path):
    export(with_primers(), tmp_path / "samples.fasta", Job())
    entries = {entry.id.partition("|")[0]: str(entry.seq) for entry in SeqIO.parse(tmp_path / "samples.fasta", "fasta")}
    assert entries == {sample: exported for sample, (_, exported) in READS.items()}


@pytest.fixture(scope="module")
def three_loci(tmp_path_factory):
    """A table as BOLD gives it, with a row for each sequence, and with loci that only some specimens have."""
    lines = ["processid\tspecies\tfamily\tcountry\tbin_uri\tmarker_code\tnuc"]
    for seed, (marker, step) in enumerate((("COI-5P", 1), ("ITS2", 2), ("CAD", 3))):
        names, codes = simulate(3, 6, seed=seed)
        for row in range(0, 18, step):
            lines.append(f"AB{row:03}-19\t{names[row]}\tAidae\tPerú\tBOLD:AAD0001\t{marker}\t{decode(codes[row])}")
    path = tmp_path_factory.mktemp("library") / "bold.tsv"
    path.write_text("\n".join(lines), "utf-8")
    return barcodegui.load_library(path)


def sequences_of(specimens):
    return {
        (specimens.ids[owner], locus.name): locus.alignment.sequence(row).replace("-", "")
        for locus in specimens.loci
        for row, owner in enumerate(locus.owners.tolist())
    }


@pytest.mark.parametrize("old_project", [False, True])
@pytest.mark.parametrize(
    ("kind", "ending"), [*((kind, kind.extension) for kind in LIBRARY_KINDS), (LIBRARY_KINDS[2], ".csv")]
)
def test_a_library_of_three_loci_opens_again_as_it_was(three_loci, tmp_path, kind, ending, old_project):
    meta = tuple({**each, "marker": "COI-5P"} if old_project else each for each in three_loci.meta)
    export(Project().with_library(replace(three_loci, meta=meta)), tmp_path / f"x{ending}", Job(), kind)
    again = barcodegui.load_library(tmp_path / f"x{ending}")
    assert [(locus.name, len(locus.owners)) for locus in again.loci] == [("COI", 18), ("ITS2", 9), ("CAD", 6)]
    assert sequences_of(again) == sequences_of(three_loci)
    assert (again.ids, again.taxa) == (three_loci.ids, three_loci.taxa)
    if "fasta" not in ending:
        assert again.meta == three_loci.meta


@pytest.mark.parametrize("marker", ["COI-5P", "matK", "H3", "Opsin 2", ""])
@pytest.mark.parametrize("kind", LIBRARY_KINDS[:2], ids=["plain", "aligned"])
def test_a_library_of_one_locus_keeps_its_name_and_its_lineages_in_fasta(tmp_path, kind, marker):
    taxa = ["Aus bus\tAidae", "Aus bus cus\tAidae", "Aus cf. bus\tAidae", "Aus sp. A\t", "Dus\tDidae", "\tDidae"]
    _, codes = simulate(6, 3)
    rows = [f"r{row}\t{taxa[row // 3]}\tDiptera\t{marker}\t{decode(bases)}" for row, bases in enumerate(codes)]
    (tmp_path / "in.tsv").write_text("\n".join(["id\tspecies\tfamily\torder\tmarker\tsequence", *rows]))
    project = Project().with_library(barcodegui.load_library(tmp_path / "in.tsv"))
    renamed = replace(parse_name("Eus fus"), lineage=((Rank.FAMILY, "Eidae"),))
    project = with_curation(project, {"r0": Amendment(renamed)})
    export(project, tmp_path / "out.fasta", Job(), kind)
    again, was = barcodegui.load_library(tmp_path / "out.fasta"), project.reference
    assert (sequences_of(again), again.ids, again.names) == (sequences_of(was), was.ids, was.names)
    assert [taxon.path for taxon in again.taxa] == [taxon.path for taxon in was.taxa]


def test_samples_at_several_loci_open_again_with_their_loci(three_loci, tmp_path):
    chosen = sequences_of(three_loci.take(np.array([0, 7])))
    joined = chosen[three_loci.ids[0], "COI"] + chosen[three_loci.ids[0], "ITS2"]
    text = "".join(f">{sample}\n{bases}\n" for (sample, _), bases in chosen.items()) + f">joined\n{joined}\n"
    result = barcodegui.assign(three_loci, barcodegui.read_text(text))
    result.save(tmp_path / "samples.fasta")
    records = barcodegui.read(tmp_path / "samples.fasta").records
    assert {(record.id, record.locus): record.sequence for record in records} == sequences_of(result.project.samples)
    assert {record.locus for record in records if record.id == "joined"} == {"COI", "ITS2"}
