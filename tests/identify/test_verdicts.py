"""From files to verdicts, on libraries whose truth is known."""

import numpy as np
import pytest

import barcodegui
from barcodegui.identify.calls import Verdict
from barcodegui.methods.registry import METHOD_NAMES
from tests.identify.worlds import changed, kinds
from tests.support import mutate, simulate

NAMES, CODES = simulate(species=12, specimens=5, sites=600, seed=3)


@pytest.fixture
def calls(fasta):
    def assign(samples, names=NAMES, codes=CODES, method="knn", **settings):
        library = fasta("library", [f"r{row}|{name}" for row, name in enumerate(names)], codes)
        samples = samples if isinstance(samples, dict) else {f"q{row}": one for row, one in enumerate(samples)}
        return barcodegui.assign(library, fasta("samples", samples, samples.values()), method, settings).calls

    return assign


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_every_method_names_a_known_species_and_not_a_missing_one(calls, method):
    known, missing = calls([CODES[5], CODES[0]], NAMES[5:], CODES[5:], method)
    assert (known.verdict, known.identification) == (Verdict.CONFIDENT, NAMES[5])
    assert missing.verdict is Verdict.UNKNOWN
    assert missing.probability < 0.1 < 0.85 <= known.probability < 1


def test_the_probability_falls_with_distance(calls):
    found = calls([changed(CODES[0], sites) for sites in (0, 3, 8, 16, 30, 40)])
    stated = [call.probability for call in found]
    assert stated == sorted(stated, reverse=True)
    assert (found[0].verdict, found[-1].verdict) == (Verdict.CONFIDENT, Verdict.UNKNOWN)
    assert f"{found[-1].distance:.1%} away" in found[-1].reason
    assert "differ by at most" in found[-1].reason


def test_a_shorter_read_has_a_lower_probability(calls):
    stated = [call.probability for call in calls([CODES[0][:length] for length in (600, 250, 120)])]
    assert stated[0] > stated[1] > stated[2]


def test_species_that_share_a_barcode_are_all_named_even_if_one_has_more_specimens(calls):
    (call,) = calls([CODES[0]], [*NAMES, NAMES[0], "Aus zzus"], np.vstack([CODES, CODES[0], CODES[0]]))
    assert (call.verdict, call.identification) == (Verdict.DOUBTFUL, f"{NAMES[0]} / Aus zzus")
    assert "share this barcode" in call.reason


def test_expecting_more_missing_species_lowers_the_probability(calls):
    few, many = (calls([changed(CODES[0], 6)], missing_share=share)[0].probability for share in (0.05, 0.8))
    assert many < few


def test_below_the_confidence_asked_for_a_name_is_qualified(calls):
    (call,) = calls([changed(CODES[0], 3)], confidence=0.999)
    assert (call.verdict, call.identification) == (Verdict.DOUBTFUL, NAMES[0].replace(" ", " cf. "))


def test_a_missing_species_falls_back_to_its_genus_only_where_that_is_safe(calls):
    rng = np.random.default_rng(1)
    genera = mutate(np.tile(CODES[0], (7, 1)), 0.09, rng)
    codes = mutate(np.repeat(mutate(np.repeat(genera, 5, axis=0), 0.025, rng), 2, axis=0), 0.002, rng)
    names = [f"{'ABCDEFG'[row // 10]}us {'abcde'[row // 2 % 5]}orum" for row in range(70)]
    of_known_genus, of_new_genus = calls([codes[0], codes[-1]], names[2:60], codes[2:60])
    assert (of_known_genus.verdict, of_known_genus.identification) == (Verdict.UNKNOWN, "Aus sp.")
    assert (of_new_genus.verdict, of_new_genus.identification) == (Verdict.UNKNOWN, "")


def test_a_field_name_is_kept_hidden_and_checked(calls):
    bare, right, wrong = calls({"a": CODES[0], f"b|{NAMES[0]}": CODES[0], f"c|{NAMES[9]}": CODES[0]})
    assert bare.probability == right.probability == wrong.probability
    assert (wrong.species, wrong.field_name) == (NAMES[0], NAMES[9])
    assert ["field" in kinds(call) for call in (bare, right, wrong)] == [False, False, True]
    assert wrong.needs_review


@pytest.mark.parametrize("control", ["NTC_1", "plate2-neg", "H12 negative control", "blank"])
def test_a_sequence_in_a_negative_control_casts_doubt_on_its_species(calls, control):
    in_control, same, other = calls({control: CODES[0], "a": CODES[1], "b": CODES[9]})
    assert "control" in kinds(in_control)
    assert in_control.verdict is not Verdict.CONFIDENT
    assert ("contamination" in kinds(same), same.needs_review, other.needs_review) == (True, True, False)


def test_a_project_code_or_an_author_is_no_control(calls):
    assert not any(call.needs_review for call in calls({f"NTC{row:03}-09": CODES[row] for row in range(8)}))
    assert not calls({f"a|{NAMES[0]} Blank, 2002": CODES[0]})[0].needs_review


def test_a_good_read_far_from_everything_may_be_contamination(calls):
    (call,) = calls([mutate(CODES[0], 0.22, np.random.default_rng(0))])
    assert (call.verdict, call.identification) == (Verdict.UNKNOWN, "")
    assert "contamination" in kinds(call)


def test_a_record_without_a_species_is_the_nearest_hit_but_no_rival(calls):
    sample = changed(CODES[0], 1)
    (call,) = calls([sample], [*NAMES, "Aus sp."], np.vstack([CODES, sample]))
    assert (call.verdict, call.species, call.nearest, call.distance) == (Verdict.CONFIDENT, NAMES[0], "r60", 0)


@pytest.mark.parametrize("rows", [[0], [0, 1, 2, 3, 4], list(range(0, 60, 5))], ids=["one", "species", "singletons"])
def test_a_small_library_leans_on_the_prior_and_says_so(fasta, rows):
    library = fasta("library", [f"r{row}|{NAMES[row]}" for row in rows], CODES[rows])
    result = barcodegui.assign(library, fasta("samples", "ab", [CODES[0], changed(CODES[0], 40)]))
    same, distant = result.calls
    assert same.probability > 0.7
    assert distant.verdict is Verdict.UNKNOWN
    assert "prior" in result.project.assignment.reliability.note


def test_a_library_of_one_sequence_under_many_names_names_no_species(calls):
    (call,) = calls([CODES[0]], NAMES, np.tile(CODES[0], (60, 1)))
    assert call.verdict is Verdict.DOUBTFUL
    assert call.identification == "Aus sp."
    assert sorted(candidate.species for candidate in call.candidates) == sorted(set(NAMES))
    assert call.probability < 0.2


def test_a_sample_that_does_not_overlap_its_species_gets_no_other_name(calls):
    codes, sample = CODES.copy(), CODES[0].copy()
    codes[:5, 300:], sample[:300] = 0, 0
    assert calls([sample], NAMES, codes)[0].verdict is Verdict.UNKNOWN


def test_unusable_samples_keep_their_place_and_have_no_probability(calls):
    noise = (1 << np.random.default_rng(0).integers(4, size=600)).astype(np.uint8)
    found = calls([np.full(600, 15, np.uint8), CODES[0], CODES[0][:20], noise])
    assert [call.verdict is Verdict.UNUSABLE for call in found] == [True, False, True, True]
    assert all(call.reason and call.probability is None and not call.identification for call in found[2:])


def test_loci_that_disagree_make_the_call_doubtful(fasta):
    _, nuclear = simulate(species=12, specimens=5, sites=500, seed=4)
    titles = [f"r{row}|{name}" for row, name in enumerate(NAMES)]
    library = {"first": fasta("r1", titles, CODES), "second": fasta("r2", titles, nuclear)}
    samples = {"first": fasta("q1", "abc", CODES[[0, 0, 0]]), "second": fasta("q2", "ab", nuclear[[0, 5]])}
    agreed, split, single = barcodegui.assign(library, samples).calls
    assert (agreed.verdict, single.verdict) == (Verdict.CONFIDENT, Verdict.CONFIDENT)
    assert agreed.probability >= single.probability
    assert (split.verdict, split.identification) == (Verdict.DOUBTFUL, f"{NAMES[0]} / {NAMES[5]}")
    assert any(locus.conflict for locus in split.loci)


def test_the_reason_quotes_the_locus_that_decides(fasta):
    _, nuclear = simulate(species=12, specimens=5, sites=500, seed=4)
    shared = np.vstack([CODES[:5], CODES[:5], CODES[10:]])
    titles = [f"r{row}|{name}" for row, name in enumerate(NAMES)]
    library = {"first": fasta("r1", titles, shared), "second": fasta("r2", titles, nuclear)}
    samples = {"first": fasta("q1", "a", shared[:1]), "second": fasta("q2", "a", nuclear[:1])}
    (call,) = barcodegui.assign(library, samples).calls
    assert (call.verdict, call.species) == (Verdict.CONFIDENT, NAMES[0])
    assert "over 500 sites" in call.reason
    assert call.reason.endswith("those at second.")


def test_an_unknown_sample_takes_the_genus_of_a_matching_record_without_a_species(calls):
    (call,) = calls([CODES[0]], ["Bus sp.", *NAMES[5:]], CODES[[0, *range(5, 60)]])
    assert (call.verdict, call.identification, call.nearest) == (Verdict.UNKNOWN, "Bus sp.", "r0")


def test_a_library_of_one_genus_does_not_lend_it_to_a_distant_sample(calls):
    (call,) = calls([CODES[0]], NAMES[5:], CODES[5:])
    assert call.distance > 0.07
    assert (call.verdict, call.identification) == (Verdict.UNKNOWN, "")


def test_a_locus_that_lacks_the_species_does_not_cast_doubt_on_it(fasta):
    _, nuclear = simulate(species=12, specimens=5, sites=500, seed=4)
    titles = [f"r{row}|{name}" for row, name in enumerate(NAMES)]
    library = {"first": fasta("r1", titles[:30], CODES[:30]), "second": fasta("r2", titles[30:], nuclear[30:])}
    samples = {"first": fasta("q1", "ab", CODES[[0, 59]]), "second": fasta("q2", "ab", nuclear[[0, 59]])}
    assert [call.identification for call in barcodegui.assign(library, samples).calls] == [NAMES[0], NAMES[59]]
