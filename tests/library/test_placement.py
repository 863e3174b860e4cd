"""Placing samples on a library, and the flags that they get."""

import pytest
from Bio.Seq import reverse_complement

from barcodegui.core.job import Job
from barcodegui.io.read import read_text
from barcodegui.io.records import Record
from barcodegui.library.build import build_reference
from barcodegui.library.placement import place_samples
from tests.align.dna import dna, genes, library, mutated, placed, records, rows, spacers

*GENES, GENE = genes()
OTHER, SPACERS = genes(seed=1), spacers()


@pytest.fixture(scope="module")
def reference():
    return library(GENES)


@pytest.fixture(scope="module")
def three_loci():
    given = records(GENES, "COI") + records(OTHER[:21], "CAD") + records(SPACERS[:18], "ITS")
    return build_reference(given, Job(), diploid=["CAD"])


@pytest.mark.parametrize(
    ("sample", "row", "flags"),
    [
        (GENE, GENE, {}),
        (reverse_complement(GENE), GENE, {"reversed": False}),
        (dna(45, 1) + GENE + dna(60, 2), GENE, {"trimmed": False}),
        (dna(6000, 1) + GENE + dna(10_000, 2), GENE, {"trimmed": False}),
        (GENE[30:] + dna(30, 1), "-" * 30 + GENE[30:], {"trimmed": False}),
        (GENE[200:330], "-" * 200 + GENE[200:330] + "-" * 270, {"short": False}),
        (GENE[:70], GENE[:70] + "-" * 530, {"short": True}),
        (GENE[:300] + "N" * 40 + GENE[340:], GENE[:300] + "N" * 40 + GENE[340:], {"ambiguous": False}),
        (GENE[:300] + "TAA" + GENE[303:], GENE[:300] + "TAA" + GENE[303:], {"stop codon": True}),
        (GENE[:6] + "TAA" + GENE[9:], GENE[:6] + "TAA" + GENE[9:], {"stop codon": False}),
        (GENE[:30], None, {"short": True}),
        ("N" * 600, None, {"no bases": True}),
        ("", None, {"no bases": True}),
        (OTHER[0], None, {"other locus": True}),
        ("AT" * 300, None, {"other locus": True}),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_placing(reference, sample, row, flags):
    assert placed(sample, reference) == (row, flags)


@pytest.mark.parametrize("size", [1, 2, 3, 6, 45])
def test_a_deletion_becomes_a_gap(reference, size):
    sample = GENE[:300] + GENE[300 + size :]
    row, flags = placed(sample, reference)
    assert (row.replace("-", ""), row[:280], row[-240:]) == (sample, GENE[:280], GENE[-240:])
    assert flags == ({"frameshift": True} if size % 3 else {})


@pytest.mark.parametrize("size", [1, 3])
def test_an_insertion_is_left_out(reference, size):
    row, flags = placed(GENE[:300] + "C" * size + GENE[300:], reference)
    assert sum(ours != theirs for ours, theirs in zip(row, GENE, strict=True)) <= 1
    assert flags == ({"frameshift": True} if size % 3 else {})


def test_a_distant_relative_is_placed_whole(reference):
    sample = mutated(GENE, 0.25, 1)
    assert placed(sample, reference)[0][20:-20] == sample[20:-20]


def test_a_chimera_and_a_mixed_read_are_in_doubt(reference):
    assert placed(GENE[:300] + OTHER[0][300:], reference)[1]["partial match"]
    assert placed("".join("N" if index % 12 == 5 else base for index, base in enumerate(GENE)), reference)[1][
        "ambiguous"
    ]


def test_a_sample_aligned_with_the_library_stays_as_given():
    gapped = [gene[:300] + ("GCA" if n < 3 else "---") + gene[300:] for n, gene in enumerate([*GENES, GENE])]
    assert placed(gapped[-1], library(gapped[:-1])) == (gapped[-1], {})
    assert placed(gapped[0], library(gapped[1:])) == (gapped[0], {})
    assert placed(GENE, library(gapped[:-1])) == (gapped[-1], {})


def test_each_record_finds_its_locus_whatever_its_label(three_loci):
    given = [Record("a", reverse_complement(SPACERS[20])), Record("a", GENE, locus="CAD"), Record("b", OTHER[22])]
    samples = place_samples(given, three_loci, Job())
    assert samples.ids == ("a", "b")
    assert [rows(samples, locus) for locus in range(3)] == [{"a": GENE}, {"b": OTHER[22]}, {"a": SPACERS[20]}]


@pytest.mark.parametrize(
    ("distant", "strange", "locus", "taken"),
    [(20, 3, "", True), (20, 3, "COI", False), (20, 30, "", False), (0, 3, "", False), (0, 3, "ITS", True)],
)
def test_a_few_strange_reads_among_many_distant_spacers_are_spacers_too(distant, strange, locus, taken):
    reference = build_reference(records(spacers(species=40, specimens=1), "ITS"), Job())
    # A change at every twelfth base leaves no long k-mer, but many short ones.
    far = [
        SPACERS[n][: n % 12] + "".join(f"{SPACERS[n][at : at + 11]}N" for at in range(n % 12, 530, 12))
        for n in range(distant)
    ]
    given = records(far) + records([dna(550, n) for n in range(strange)], locus, prefix="strange")
    usable = rows(place_samples(given, reference, Job()))
    assert len(usable) == distant + (strange if taken else 0)


def test_alleles_are_one_sample_and_strangers_two(three_loci):
    given = [Record("a", OTHER[0]), Record("a", OTHER[1]), Record("b", OTHER[3]), Record("b", OTHER[22])]
    samples = place_samples(given, three_loci, Job())
    assert samples.locus("CAD").alignment.ids == ("a", "a", "b", "b_2")
    assert samples.notices[0].records == ("b_2",)


def test_a_failed_locus_does_not_spoil_the_sample(three_loci):
    samples = place_samples([Record("a", GENE, locus="COI"), Record("a", "N" * 99, locus="ITS")], three_loci, Job())
    (flag,) = samples.flags["a"]
    assert (samples.ids, flag.severe) == (("a",), False)
    assert flag.text.startswith("The ITS record was not used")


def test_a_protein_is_called_one(reference):
    given = read_text(f">a1\n{GENE}\n>b2\n{'MFLPEQ' * 30}\n", "x").all_records()
    assert "amino acids" in place_samples(given, reference, Job()).flags["b2"][0].text


def test_an_id_that_repeats_at_a_mitochondrial_locus_is_of_two_samples(three_loci):
    given = [Record("A01", sequence) for sequence in (GENE, OTHER[0], GENE, OTHER[1])]
    samples = place_samples(given, three_loci, Job())
    assert samples.locus("COI").alignment.ids == samples.locus("CAD").alignment.ids == ("A01", "A01_2")


def test_a_sample_that_spans_two_loci_is_used_at_both(three_loci):
    samples = place_samples([Record("a", GENE + dna(400, "between") + OTHER[0])], three_loci, Job())
    placed_at = {locus.name: locus.alignment.sequence(0) for locus in samples.loci if len(locus.owners)}
    assert placed_at == {"COI": GENE, "CAD": OTHER[0]}
    assert not samples.flags.get("a")


def test_a_sample_labelled_as_another_locus_is_named(three_loci):
    samples = place_samples([Record("a", GENE, locus="CAD"), Record("b", GENE, locus="COI")], three_loci, Job())
    (notice,) = samples.notices
    assert notice.records == ("a",)
    assert "labelled CAD match the library's COI" in notice.text
