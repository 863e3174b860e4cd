import csv
from unittest.mock import Mock

import pytest

import barcodegui
from barcodegui.cli import main
from barcodegui.core.alphabet import decode, reverse_complement
from barcodegui.identify.clusters import delimit
from barcodegui.project.review import Review
from tests.support import simulate

CODES = simulate(species=4, specimens=3, sites=600, within=0.002)[1]


def fasta(path, rows):
    path.write_text(
        "".join(f">{name}\n{decode(CODES[row]) if row >= 0 else 'N' * 600}\n" for name, row in rows.items())
    )
    return str(path)


def table(capsys, *words):
    assert main(list(map(str, words))) == 0
    out, err = capsys.readouterr()
    return list(csv.DictReader(out.splitlines(), delimiter="\t")), err


def test_every_sample_has_a_row_in_input_order(capsys, tmp_path):
    rows, err = table(capsys, "cluster", fasta(tmp_path / "a.fa", {"S3": 0, "S1": 3, "bad": -1, "S2": 1, "NTC": 0}))
    assert [(row["id"], row["size"], row["set_aside"]) for row in rows] == [
        ("S3", "2", ""),
        ("S1", "1", ""),
        ("bad", "", "unusable"),
        ("S2", "2", ""),
        ("NTC", "", "control"),
    ]
    assert rows[0]["cluster"] == rows[3]["cluster"] != rows[1]["cluster"]
    assert "Clusters: 2" in err


@pytest.mark.parametrize("ending", [".tsv", ".csv", ".xlsx", ".barcodegui"])
def test_an_earlier_output_keeps_the_codes_whatever_the_new_ids(capsys, tmp_path, ending):
    june, earlier = fasta(tmp_path / "june.fa", {"S5": 0, "S6": 3}), tmp_path / f"june{ending}"
    before, _ = table(capsys, "cluster", june, "-o", earlier, "-o", "-")
    july = fasta(tmp_path / "july.fa", {"A1": 1, "A2": 4})
    assert table(capsys, "cluster", june, july)[0][0]["cluster"] != before[0]["cluster"]
    after, _ = table(capsys, "cluster", june, july, "--previous", earlier)
    assert [row["cluster"] for row in after] == [row["cluster"] for row in before] * 2


def test_a_merge_is_reported(capsys, tmp_path):
    (tmp_path / "old.csv").write_text("Survey of June\n\nID;Cluster\nS1;AAA1\nS2;BBB2\n")
    _, err = table(capsys, "cluster", fasta(tmp_path / "a.fa", {"S1": 0, "S2": 1}), "--previous", tmp_path / "old.csv")
    assert "AAA1, BBB2 merged into AAA1." in err


def test_bad_input_is_named(capsys, tmp_path):
    assert main(["cluster", fasta(tmp_path / "a.fa", {"S1": -1})]) == 2
    assert "enough bases" in capsys.readouterr().err
    (tmp_path / "empty.csv").write_text("id,cluster\n")
    for earlier in ("a.fa", "absent.tsv", "empty.csv"):
        assert main(["cluster", "--example", "--previous", str(tmp_path / earlier)]) == 2
        assert earlier in capsys.readouterr().err


def test_assign_gives_the_codes_that_diagnose_takes(capsys, tmp_path):
    path = tmp_path / "x.barcodegui"
    rows, _ = table(capsys, "assign", "--example", "-o", path, "-o", "-")
    code = next(row["cluster"] for row in rows if row["identification"] == "Umbrimorpha sp.")
    assert main(["diagnose", str(path), code]) == 0
    text = capsys.readouterr().out
    assert text == barcodegui.open_project(path).diagnosis(code).text + "\n"
    assert "species of Umbrimorpha in the library" in text


def test_a_specimen_that_was_sequenced_again_counts_once_in_its_cluster(capsys, tmp_path):
    files = fasta(tmp_path / "june.fa", {"MUS-1001": 0, "MUS-1002": 1}), fasta(tmp_path / "july.fa", {"MUS-1001": 2})
    rows, _ = table(capsys, "cluster", *files)
    assert [row["size"] for row in rows] == ["2"] * 3
    result = barcodegui.cluster(files)
    result.save(path := tmp_path / "all.clusters.tsv")
    assert [row["size"] for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t")] == ["2"]
    (cluster,) = result.clustering.clusters.values()
    assert Review.of(result.project).cluster_size(cluster) == (2, 1)


def test_the_example_has_the_same_samples_for_cluster_and_assign(capsys):
    clustered, called = (table(capsys, command, "--example")[0] for command in ("cluster", "assign"))
    assert [row["id"] for row in clustered] == [row["query"] for row in called]


def test_samples_that_are_linked_beside_the_verdicts_are_linked_once_and_alike(capsys, monkeypatch):
    monkeypatch.setattr(delimit, "link_rows", counted := Mock(wraps=delimit.link_rows))
    alone, beside = (table(capsys, "assign", "--example", "--threads", threads)[0] for threads in (1, 2))
    assert alone == beside and counted.call_count == 2


def test_codes_and_flags_are_the_same_whichever_locus_is_given_first(tmp_path):
    loci = {"COI": CODES, "28S": simulate(species=4, specimens=3, sites=500, seed=1)[1]}
    library, samples = {}, {}
    for locus, codes in loci.items():
        library[locus], samples[locus] = tmp_path / f"library {locus}.fa", tmp_path / f"samples {locus}.fa"
        library[locus].write_text("".join(f">r{row}|Aus sp{row // 3}\n{decode(codes[row])}\n" for row in range(12)))
        samples[locus].write_text(f">S1\n{decode(reverse_complement(codes[0]))}\n")
    one, other = (barcodegui.assign(library, dict(given)).table() for given in (samples, reversed(samples.items())))
    assert "COI: " in one.column("flags")[0] and "28S: " in one.column("flags")[0]
    assert one.column("flags") == other.column("flags") and one.column("cluster") == other.column("cluster")
