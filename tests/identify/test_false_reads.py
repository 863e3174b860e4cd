"""Chimeras and pseudogenes, on simulated libraries."""

import random

import numpy as np
import pytest
from Bio.Seq import reverse_complement, translate

from barcodegui.align.differences import DIFFERENT, NOT_COMPARED, SAME, compare_sites
from barcodegui.core.alphabet import encode_rows
from barcodegui.core.job import Job
from barcodegui.identify.assign import assign
from barcodegui.identify.calls import Verdict
from barcodegui.io.records import Record
from barcodegui.library.build import build_reference
from barcodegui.library.placement import place_samples
from barcodegui.library.specimens import FlagKind
from barcodegui.methods.registry import DEFAULT_METHOD, make_method
from tests.align.dna import dna, genes, library, mutated, records, spacers, with_residues


def calls_of(sequences, reference, threads=1):
    job = Job(threads=threads)
    samples = place_samples([Record(f"q{row}", one) for row, one in enumerate(sequences)], reference, job)
    return assign(reference, samples, make_method(DEFAULT_METHOD), job).calls


def flag_of(call, kind):
    return next((flag for flag in call.flags if flag.kind is kind), None)


def conserved(sequences, table=5):
    """The codons at which all the sequences have one amino acid."""
    proteins = [translate(sequence, table) for sequence in sequences]
    return [codon for codon, residues in enumerate(zip(*proteins, strict=True)) if len(set(residues)) == 1]


@pytest.fixture(scope="module")
def coding():
    sequences = genes(species=16)
    return sequences, library(sequences[:30])


def test_reads_that_are_checked_in_the_background_get_the_same_calls(coding):
    sequences, reference = coding
    reads = [sequences[0][:300] + sequences[20][300:], sequences[4], sequences[31]]
    calls = calls_of(reads, library(sequences[:30]), threads=3)
    assert flag_of(calls[0], FlagKind.CHIMERA) and calls == calls_of(reads, reference)


def test_sites_are_compared_by_column_or_by_a_pairwise_alignment():
    states = compare_sites(encode_rows(["ACGTNR-A"]), encode_rows(["ACTTAAC-"]), np.array([[0, -1]]), aligned=True)
    assert states[0].tolist() == [[SAME, SAME, DIFFERENT, SAME, 0, SAME, 0, 0], [NOT_COMPARED] * 8]
    target = dna(200, 1)
    read = target[:50] + {"A": "C"}.get(target[50], "A") + target[51:120] + target[126:]
    (track,) = compare_sites(encode_rows([read]), encode_rows([target]), np.array([[0]]), aligned=False)[0]
    assert np.flatnonzero(track != SAME).tolist() == [50, pytest.approx(120, abs=3)]


@pytest.mark.parametrize("cut", [150, 300, 450])
def test_a_chimera_is_doubtful_between_its_parents_and_its_break_is_bracketed(coding, cut):
    sequences, reference = coding
    chimera = sequences[3][:cut] + sequences[12][cut:]
    for call in calls_of([chimera, reverse_complement(chimera), chimera], reference):
        flag = flag_of(call, FlagKind.CHIMERA)
        assert flag.references == ("r3", "r12") and "chimera" in flag.text and flag.text == call.reason
        separating = [site for site in range(600) if sequences[3][site] != sequences[12][site]]
        assert flag.span == (max(s for s in separating if s < cut), min(s for s in separating if s >= cut) + 1)
        assert (call.verdict, call.identification) == (Verdict.DOUBTFUL, "Aus sp1 / Aus sp4")


def test_a_chimera_is_found_at_a_length_variable_locus():
    sequences = spacers()
    reference, core = library(sequences), dna(150, (0, 2))[60:80]
    first, second = sequences[0], sequences[9]
    (call,) = calls_of([first[: first.index(core)] + second[second.index(core) :]], reference)
    assert not reference.loci[0].aligned
    assert flag_of(call, FlagKind.CHIMERA).references == ("r0", "r9")


def test_a_short_reference_within_one_parent_does_not_hide_a_chimera(coding):
    sequences, _ = coding
    reference = library([*sequences[:5], sequences[3][:280].ljust(600, "-"), *sequences[6:30]])
    (call,) = calls_of([sequences[3][:300] + sequences[12][300:]], reference)
    assert flag_of(call, FlagKind.CHIMERA).references == ("r3", "r12")


def test_a_parent_with_only_a_short_reference_is_named_if_that_covers_the_break(coding):
    sequences, _ = coding
    short, relative = sequences[12][200:].rjust(600, "-"), mutated(sequences[12], 0.05, 1)
    nearer = [mutated(sequences[3], 0.02, seed // 3) for seed in range(15)]  # These fill the list of near species.
    reference = library([*sequences[:12], short, short, short, relative, relative, relative, *nearer])
    (call,) = calls_of([sequences[3][:420] + sequences[12][420:]], reference)
    assert flag_of(call, FlagKind.CHIMERA).references == ("r3", "r12")


def test_honest_reads_are_not_accused(coding):
    sequences, reference = coding
    rng = random.Random(1)
    between = "".join(map(rng.choice, zip(sequences[0], sequences[9], strict=True)))
    poor_end = sequences[0][:575] + mutated(sequences[0][575:], 0.3, 1)
    calls = calls_of([*sequences, between, poor_end, sequences[0][100:350]], reference)
    assert not {flag.kind for call in calls for flag in call.flags} & {FlagKind.CHIMERA, FlagKind.PSEUDOGENE}
    held_out = spacers(species=14)
    assert not any(flag_of(call, FlagKind.CHIMERA) for call in calls_of(held_out[24:], library(held_out[:24])))


def test_novel_amino_acids_mark_a_pseudogene_unless_silent_changes_excuse_them(coding):
    sequences, reference = coding
    codons = conserved(sequences)[20:80:20]
    decayed, far, at_the_end = (
        with_residues(sequences[0], codons),
        with_residues(sequences[45], codons),
        with_residues(sequences[0], conserved(sequences)[2:5]),
    )
    assert "*" not in translate(decayed, 5)
    found, *others = calls_of([decayed, far, at_the_end, with_residues(sequences[0], codons[:1])], reference)
    flag = flag_of(found, FlagKind.PSEUDOGENE)
    assert (
        "3 amino acids" in flag.text
        and str(tuple(3 * codon + 1 for codon in codons)) in flag.text
        and "NUMT" in flag.text
    )
    assert found.verdict is not Verdict.CONFIDENT
    assert not any(flag_of(call, FlagKind.PSEUDOGENE) for call in others)


@pytest.mark.parametrize(("locus", "table", "is_numt"), [("rbcL", 1, False), ("", 1, False), ("", 5, True)])
def test_only_a_mitochondrial_gene_has_numts(locus, table, is_numt):
    sequences = genes(table=table)
    reference = build_reference(records(sequences, locus), Job(threads=1))
    stopped = sequences[0][:300] + "TAA" + sequences[0][303:]
    for call in calls_of([stopped, with_residues(sequences[0], conserved(sequences, table)[20:80:20])], reference):
        (flag,) = call.flags
        assert "pseudogene" in flag.text and ("NUMT" in flag.text) == is_numt


def test_a_chimeric_reference_does_not_make_a_chimera_of_a_missing_species():
    ours = dna(600, 1)
    relative, stranger = mutated(ours, 0.06, 1), mutated(ours, 0.2, 2)
    others = [mutated(ours, 0.15, seed) for seed in range(3, 9)]
    reference = build_reference(records([ours[:300] + stranger[300:], relative, *others], specimens=1), Job(threads=1))
    assert flag_of(calls_of([ours], reference)[0], FlagKind.CHIMERA) is None
