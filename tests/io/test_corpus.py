"""The public files beside the project, against their recorded readings."""

import json
from collections import Counter

import pytest

from barcodegui.core.errors import InputError
from barcodegui.io.read import read
from tests.support import SHARED, read_plain

EXPECTED = json.loads((SHARED / "formats/expected.json").read_text("utf-8")) if SHARED.is_dir() else {}


@pytest.mark.parametrize("name", EXPECTED)
def test_file_reads_as_expected(shared, name):
    expected = EXPECTED[name]
    paths = [shared / "formats" / file for file in (name, expected.get("with")) if file]
    if expected["outcome"] == "refused":
        with pytest.raises(InputError, match="amino acids" if "protein" in name else "taxonomy table.*FASTA"):
            read(paths)
        return
    reading = read(paths)
    table, first = reading.table(), expected["first"]
    assert len(table.rows) == expected["records"]
    assert len(set(table.column("species")) - {""}) == expected["species"]
    named = {record.taxon.species for record in reading.records if not record.taxon.provisional}
    assert len(named - {""}) == expected["named_species"]
    assert first["id"] in table.rows[0][0]
    assert table.rows[0][1:3] == (first["species"] or "", first["length"])
    assert len(reading.set_aside) == expected.get("skipped", 0)
    if "markers" in expected:
        assert Counter(table.column("locus")) == expected["markers"]
    assert bool(reading.notices) == (expected["outcome"] == "reads with notice")


@pytest.mark.parametrize(
    ("name", "species"),
    [
        ("acg-lepidoptera/coi.fasta.gz", 559),  # its 560th label, Hesperiinae, is a subfamily
        ("birds-north-america/coi.fasta.gz", 656),
        ("cowries/subspecies.fasta.gz", 211),
        ("fishes-australia/coi.fasta", 211),
        ("sarcophaga/cad.fasta", 46),
        ("yeast-its/its.fasta.gz", 1126),
    ],
)
def test_published_sets_keep_their_ids_and_names(shared, name, species):
    ids, names, _ = read_plain(shared / "data" / name)
    records = read([shared / "data" / name]).records
    assert [(record.id, str(record.taxon)) for record in records] == list(zip(ids, names, strict=True))
    assert len({record.taxon.species for record in records} - {""}) == species
