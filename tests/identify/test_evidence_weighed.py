"""Shared barcodes, odd references, mixtures, loci, places and checklists."""

import re
from dataclasses import replace

import numpy as np
import pytest

import barcodegui
from barcodegui.auditing.findings import Problem
from barcodegui.core.alphabet import decode
from barcodegui.core.distance import DEFAULT_METRIC, distances_between
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.identify.assign import assign
from barcodegui.identify.calls import Decider, Verdict
from barcodegui.identify.probability.combination import combined_weights
from barcodegui.identify.probability.geography import PlaceKind
from barcodegui.identify.probability.weighing import weigh_samples
from barcodegui.identify.verdict import Judge, Policy
from barcodegui.io.tables.lists import read_checklist
from barcodegui.library.matches import with_ties
from barcodegui.library.places import Ranges, places_of
from barcodegui.library.specimens import Effect, Flag, FlagKind
from barcodegui.methods.registry import make_method
from barcodegui.methods.vote import Vote
from barcodegui.report.tables import calls_table
from barcodegui.taxonomy.checklist import Checklist
from barcodegui.taxonomy.ranks import Rank
from tests.identify.worlds import changed, kinds, library_of, run, samples_of, word, world
from tests.support import make_training, mutate, simulate

NAMES, CODES = simulate(species=12, specimens=5, sites=600, seed=3)
TWINS = np.vstack([CODES[:5], CODES[:5], CODES[10:]])  # The first two species share their barcodes.
BOTH = f"{NAMES[0]} / {NAMES[5]}"


def test_the_probability_of_a_label_is_that_of_all_its_species():
    (call,) = run(library_of(NAMES, TWINS), TWINS[:1]).calls
    assert call.identification == BOTH
    assert call.probability < 0.5 < 0.9 < call.identification_probability
    assert call.identification_probability == pytest.approx(sum(c.probability for c in call.candidates[:2]), abs=2e-4)


@pytest.mark.parametrize("count", [19, 3000])
def test_any_number_of_species_can_share_a_barcode(count):
    crowd = [f"Bus {word(number)}us" for number in range(count)]
    codes = np.vstack([np.tile(changed(CODES[0], 70), (count, 1)), CODES])
    found = run(library_of([*crowd, *NAMES], codes), codes[:1])
    (call,), table = found.calls, calls_table(found)
    assert (call.verdict, call.identification) == (Verdict.DOUBTFUL, "Bus sp.")
    assert call.identification_probability > 0.9
    assert 0.3 / count < call.probability < 1 / count
    assert {candidate.species for candidate in call.candidates} == set(crowd)
    assert table.rows[0][table.columns.index("alternatives")].count("Bus ") == count - 1


def test_many_species_of_two_genera_on_one_barcode_are_labelled_by_their_genera():
    crowd = [f"{genus} {word(number)}us" for genus in ("Bus", "Cus") for number in range(4)]
    codes = np.vstack([np.tile(changed(CODES[0], 70), (8, 1)), CODES])
    (call,) = run(library_of([*crowd, *NAMES], codes), codes[:1]).calls
    assert (call.identification, call.identification_probability > 0.6) == ("Bus sp. / Cus sp.", True)


def test_lists_with_ties_equal_a_search_of_everything():
    rng = np.random.default_rng(0)
    codes = mutate(np.tile(CODES[0, :120], (400, 1)), 0.004, rng)
    training, skip = make_training([f"Aus {word(n)}" for n in rng.integers(150, size=400)], codes), np.arange(30)
    hits = training.nearest_species(codes[:30], DEFAULT_METRIC, Job(), skip)
    radius = hits.distance[:, 0] + 0.01
    matches = with_ties(training, hits, codes[:30], training.labels, radius, DEFAULT_METRIC, Job(), skip)
    distances = distances_between(codes[:30], codes)
    distances[skip, skip] = np.inf
    assert matches.lengths.max() > 100
    for query, species, distance, count in zip(
        matches.query, matches.group, matches.distance, matches.count, strict=True
    ):
        own = distances[query, training.labels == species]
        assert (distance, count) == (own.min(), (own == own.min()).sum())
    within = [len(set(training.labels[row <= limit])) for row, limit in zip(distances, radius, strict=True)]
    assert matches.lengths.tolist() == np.maximum(within, 8).tolist()


@pytest.mark.parametrize(("label", "sites"), [("Aus sp.", 3), ("Bus sp.", 1)])
def test_a_better_match_without_a_species_keeps_another_name_from_being_confident(label, sites):
    sample = changed(CODES[0], sites)
    assert run(library_of(NAMES, CODES), [sample], confidence=0.6).calls[0].verdict is Verdict.CONFIDENT
    (call,) = run(library_of([*NAMES, label], np.vstack([CODES, sample])), [sample], confidence=0.6).calls
    assert call.verdict is not Verdict.CONFIDENT
    assert call.probability < 0.5
    assert f"r60 ({label}) is nearer" in call.reason


def test_a_short_reference_is_the_nearest_only_to_its_own_kind():
    codes = CODES.copy()
    codes[:, :130] = CODES[0, :130]  # a conserved stretch
    short = changed(codes[0], 14)
    short[130:] = 0
    own = np.concatenate([short[:130], mutate(CODES[0, 130:], 0.1, np.random.default_rng(0))])
    distant, its_own = run(library_of([*NAMES, "Bus bus"], np.vstack([codes, short])), [codes[20], own]).calls
    assert (distant.species, its_own.species) == (NAMES[20], "Bus bus")
    stranger = np.concatenate([codes[0, :130], own[130:]])
    assert run(library_of([*NAMES, "Bus bus"], np.vstack([codes, short])), [stranger]).calls[0].species != "Bus bus"


@pytest.mark.parametrize("name", [NAMES[0], "Aus zzus"], ids=["with conspecifics", "alone"])
def test_a_lone_reference_far_from_its_genus_lends_no_confident_name_and_leads_the_audit(name):
    alien = mutate(CODES[0], 0.3, np.random.default_rng(0))
    library = library_of([NAMES[10], *NAMES[1:], name], np.vstack([CODES, alien]))  # r0 is a plain mislabel
    call, usual = run(library, [alien, CODES[30]]).calls
    assert (call.verdict, "odd reference" in kinds(call), "r60" in call.reason) == (Verdict.UNKNOWN, True, True)
    assert max(call.probability, call.ranks[-1].probability) <= 0.5
    assert usual.verdict is Verdict.CONFIDENT
    first, second = barcodegui.audit(library).findings[:2]
    assert (first.id, first.problem, second.id) == ("r60", Problem.OUTLIER, "r0")


def test_a_distant_species_of_its_own_genus_is_no_odd_reference():
    alien = mutate(CODES[0], 0.3, np.random.default_rng(0))
    (call,) = run(library_of([*NAMES, "Bus bus"], np.vstack([CODES, alien])), [alien]).calls
    assert (call.verdict, call.flags) == (Verdict.CONFIDENT, ())


def test_mixed_bases_make_a_mixture_only_at_the_sites_that_separate_species():
    sister = changed(CODES[0], 9)
    library = library_of([*NAMES, "Aus zzus", "Aus zzus"], np.vstack([CODES, sister, sister]))
    mixture, noisy = CODES[0] | sister, CODES[0] | np.roll(changed(np.roll(CODES[0], 7), 9), -7)
    mixture[5] = CODES[0, 5]
    mixed, plain = run(library, [mixture, noisy]).calls
    assert (mixed.verdict, plain.verdict, plain.flags) == (Verdict.DOUBTFUL, Verdict.CONFIDENT, ())
    assert f"8 of the 9 sites that separate {NAMES[0]} from Aus zzus" in mixed.reason


def test_a_label_has_no_probability_where_a_flag_doubts_the_read():
    (call,) = run(library_of(NAMES, TWINS), [TWINS[10] | TWINS[15]]).calls
    assert any(flag.doubts for flag in call.flags) and call.named
    assert call.identification_probability is None and call.probability is not None


def test_weak_bootstrap_support_makes_a_call_doubtful():
    sister = changed(CODES[0], 1)
    library = library_of(
        [*[NAMES[0]] * 5, *["Aus zzus"] * 5, *NAMES[5:]], np.vstack([[CODES[0]] * 5, [sister] * 5, CODES[5:]])
    )
    plain, tested = (
        run(library, CODES[[0, 30]], method="nj", settings={"bootstrap": count}, confidence=0.6).calls
        for count in (0, 100)
    )
    assert [call.verdict for call in (*plain, *tested)] == ["confident", "confident", "doubtful", "confident"]
    assert tested[0].reason.startswith(tested[0].method_doubt)
    assert tested[0].probability == plain[0].probability


def test_a_call_says_when_the_method_saw_only_a_neighbourhood():
    runs = [run(library_of(NAMES, CODES, aligned=aligned), CODES[:1], method="nj") for aligned in (True, False)]
    assert [one.calls[0].on_neighbourhood for one in runs] == [False, True]
    assert ["method_scope" in calls_table(one).columns for one in runs] == [False, True]


def test_two_loci_name_more_than_either_and_keep_their_promise():
    first, second = (world(gap=0.005, sites=400, specimens=5, seed=seed) for seed in (1, 2))
    rng, rows, truth = np.random.default_rng(0), np.arange(len(first.codes)), first.names(Rank.SPECIES)
    asked, gone = rows % 5 == 0, (rng.random(256) < 0.25)[rows // 5]
    patchy = second.codes * (rng.random(256) < 0.7)[rows // 5, np.newaxis]
    kept, named = ~asked & ~gone, []
    for loci in ([first.codes], [second.codes], [first.codes, second.codes]):
        held = [(patchy if codes is second.codes else codes)[kept] for codes in loci]
        calls = run(library_of(first.taxa[kept], *held), *(codes[asked] for codes in loci)).calls
        right = np.array([call.species for call in calls]) == truth[asked]
        confident = np.array([call.verdict is Verdict.CONFIDENT for call in calls])
        named.append((right & confident).sum())
    assert named[2] > max(named[:2])
    assert right[confident].mean() > 0.92
    assert np.mean([call.probability for call in calls]) == pytest.approx(right.mean(), abs=0.06)


def test_a_species_gains_nothing_by_lacking_a_sequence():
    nuclear = simulate(species=12, specimens=5, sites=500, seed=4)[1]
    lacking = nuclear.copy()
    lacking[5:10] = 0
    (call,) = run(library_of(NAMES, TWINS, lacking), TWINS[:1], nuclear[:1]).calls
    assert (call.species, call.candidates[1].species) == (NAMES[0], NAMES[5])
    assert call.probability > 5 * call.candidates[1].probability


def test_a_weak_locus_does_not_veto_a_strong_one():
    weak = simulate(species=12, specimens=5, sites=500, between=0.002, within=0.001, seed=4)[1]
    other = next(row for row in weak[5:] if not (weak[:5] == row).all(axis=1).any())
    (call,) = run(library_of(NAMES, CODES, weak), CODES[:1], [other]).calls
    assert (call.verdict, call.species) == (Verdict.CONFIDENT, NAMES[0])


def test_a_locus_that_is_far_from_the_pick_conflicts_even_if_it_cannot_name_another_species():
    nuclear = simulate(species=12, specimens=5, sites=500, between=0.002, within=0.001, seed=4)[1]
    nuclear[:5] = changed(nuclear[0], 60)  # Only the first species stands apart at this locus.
    (call,) = run(library_of(NAMES, CODES, nuclear), CODES[:1], nuclear[30:31]).calls
    assert call.verdict is Verdict.DOUBTFUL and NAMES[0] in call.identification
    assert [locus.conflict for locus in call.loci].count(True) == 1


def test_a_lone_reference_far_from_the_sample_is_no_conflict():
    nuclear = simulate(species=12, specimens=5, sites=500, between=0.002, within=0.001, seed=4)[1]
    nuclear[0], nuclear[1:5] = changed(nuclear[0], 60), 0
    (call,) = run(library_of(NAMES, CODES, nuclear), CODES[:1], [changed(nuclear[30], 12)]).calls
    assert call.verdict is Verdict.CONFIDENT and not any(locus.conflict for locus in call.loci)


@pytest.mark.parametrize(
    ("kind", "loci", "verdict"),
    [
        (FlagKind.FRAMESHIFT, ["locus1"], Verdict.CONFIDENT),
        (FlagKind.FRAMESHIFT, ["locus0", "locus1"], Verdict.DOUBTFUL),
        (FlagKind.MIXED_TRACE, ["locus1"], Verdict.DOUBTFUL),
    ],
)
def test_a_poor_read_does_not_veto_a_sound_one_but_two_species_in_the_tube_do(kind, loci, verdict):
    nuclear = simulate(species=12, specimens=5, sites=500, seed=4)[1]
    library, flags = (
        library_of(NAMES, CODES, nuclear),
        tuple(Flag(kind, "Odd.", Effect.DOUBT, locus=one) for one in loci),
    )
    samples = replace(samples_of(library, CODES[:1], nuclear[:1]), flags={"q0": flags})
    (call,) = assign(library, samples, make_method("knn"), Job()).calls
    assert (call.verdict, call.needs_review, call.flags) == (verdict, True, flags)
    assert (call.identification_probability is None) == (verdict is Verdict.DOUBTFUL)


def test_a_poor_read_is_not_outweighed_by_a_locus_that_cannot_name_the_species_alone():
    nuclear = simulate(species=12, specimens=5, sites=500, seed=4)[1]
    library, flag = library_of(NAMES, TWINS, nuclear), Flag(FlagKind.STOP_CODON, "Odd.", Effect.DOUBT, locus="locus1")
    samples = samples_of(library, TWINS[:1], nuclear[:1])
    verdicts = [
        assign(library, replace(samples, flags={"q0": flags}), make_method("knn"), Job()).calls[0].verdict
        for flags in ((), (flag,))
    ]
    assert verdicts == [Verdict.CONFIDENT, Verdict.DOUBTFUL]


def test_a_call_holds_a_record_of_every_species_that_its_reason_names():
    fauna = world(orders=2, families=2, gap=0.01)
    second, asked = world(orders=2, families=2, gap=0.03, seed=1).codes, np.arange(len(fauna.codes)) % 3 == 0
    kept = ~asked & (np.arange(len(asked)) // 3 % 4 > 0)
    library, beyond = library_of(fauna.taxa[kept], fauna.codes[kept], second[kept]), 0
    for call in run(library, fauna.codes[asked], second[asked]).calls:
        named = {species for species in library.species if re.search(rf"{species}\b", call.reason)}
        listed = {one.species for one in (*call.candidates, *call.loci)}
        ids = [*call.references, *(id for flag in call.flags for id in flag.references)]
        assert named <= listed | {library.names[library.positions[id]] for id in ids}
        beyond += bool(named - listed)
    assert beyond


def test_a_reason_gives_the_spread_of_a_likely_species_whose_read_is_in_doubt():
    library = library_of(NAMES, CODES)
    samples = samples_of(library, CODES[:1])
    doubted = replace(samples, flags={samples.ids[0]: (Flag(FlagKind.SHORT, "It is short.", Effect.DOUBT),)})
    (call,) = assign(library, doubted, make_method("knn"), Job()).calls
    assert call.probability > 0.9
    assert f"its own 5 specimens differ by at most {distances_between(CODES[:5], CODES[:5]).max():.1%}" in call.reason


def judged(library, loci, votes):
    """The call on one sample whose species is taken to be the first with 95%, whatever the calibration says."""
    (chances,) = weigh_samples(library, samples_of(library, *loci), DEFAULT_METRIC, Job()).of(np.arange(1), Job())
    by_locus = {locus.name: Vote(pick, {pick: 1.0}) for locus, pick in zip(library.loci, votes, strict=True)}
    judge = Judge(library, Policy(), lambda *_: np.nan)
    return judge.call("q", Vote(0, {0: 1.0}), by_locus, replace(chances, species={0: 0.95}), ())


def test_a_nearer_unnamed_record_overrules_a_high_probability():
    sample = changed(CODES[0], 4)[np.newaxis]
    assert judged(library_of(NAMES, CODES), [sample], [0]).verdict is Verdict.CONFIDENT
    with_unnamed = library_of([*NAMES, "Aus sp."], np.vstack([CODES, sample]))
    assert judged(with_unnamed, [sample], [0]).verdict is Verdict.DOUBTFUL


@pytest.mark.parametrize(("sites", "verdict"), [(8, Verdict.CONFIDENT), (14, Verdict.DOUBTFUL)])
def test_the_allele_of_a_close_relative_does_not_speak_against_a_likely_pick(sites, verdict):
    nuclear = simulate(species=12, specimens=5, sites=500, within=0, seed=4)[1]
    nuclear[5:10] = changed(nuclear[0], sites)
    assert judged(library_of(NAMES, CODES, nuclear), [CODES[:1], nuclear[5:6]], [0, 1]).verdict is verdict


def test_improbable_candidates_are_the_nearest_species_however_few_their_specimens():
    kept = np.flatnonzero([row < 5 or row % 5 == 0 or row >= 45 for row in range(len(CODES))])
    (call,) = run(library_of(np.array(NAMES)[kept], CODES[kept]), CODES[:1]).calls
    distances = distances_between(CODES[:1], CODES[kept])[0]
    by_distance = dict.fromkeys(np.array(NAMES)[kept][np.argsort(distances)].tolist())
    assert [candidate.species for candidate in call.candidates] == list(by_distance)[:3]


def test_the_weights_of_loci_are_learnt_from_the_library():
    noise = mutate(np.tile(CODES[0, :500], (60, 1)), 0.01, np.random.default_rng(0))  # It says nothing of species.
    library = library_of(NAMES, CODES, noise)
    which, _ = combined_weights(library, library.loci, PlaceKind.NONE, DEFAULT_METRIC, Job())
    assert which["1: behind the best"] < which["0: behind the best"]


def mapped(kind):
    """Forty pairs of species that share a barcode, one of each in the west and one in the east."""
    rng, (_, codes) = np.random.default_rng(0), simulate(species=40, specimens=8, sites=500, within=0)
    names = [f"Aus {word(row // 4)}us" for row in range(320)]

    def place(east):
        if kind is Decider.COUNTRY:
            return {"country": "Romania: Cluj" if east else "Spain"}
        return {"latitude": str(42 + rng.normal()), "longitude": str(25 * east + rng.normal())}

    return library_of(names, codes, meta=[place(row // 4 % 2) for row in range(320)]), codes[0], place


@pytest.mark.parametrize("kind", [Decider.COORDINATES, Decider.COUNTRY])
def test_the_place_decides_between_species_that_share_a_barcode(kind):
    library, sample, place = mapped(kind)
    west, east, nowhere = run(library, [sample] * 3, meta=[place(0), place(1), {}]).calls
    assert [call.identification for call in (west, east, nowhere)] == [
        "Aus aaaaus",
        "Aus aaabus",
        "Aus aaaaus / Aus aaabus",
    ]
    assert (west.species, east.species) == ("Aus aaaaus", "Aus aaabus")
    assert (west.decided_by, nowhere.decided_by, west.flags) == ((kind,), (), ())
    assert ("The country decided" if kind is Decider.COUNTRY else "Aus aaabus no nearer than") in west.reason


def test_a_run_says_whether_places_counted():
    library = library_of(NAMES, CODES, meta=[{"country": "Spain"}] * len(NAMES))
    for meta, counted in (({"country": "Spain"}, True), ({}, False)):
        assert any("place of collection" in note for note in run(library, CODES[:1], meta=[meta]).notes) is counted


def test_a_sample_far_outside_the_range_is_flagged_for_review():
    library, sample, _ = mapped(Decider.COORDINATES)
    (call,) = run(library, [sample], meta=[{"latitude": "-35", "longitude": "149"}]).calls
    assert (kinds(call), call.needs_review) == ({"out of range"}, True)
    assert call.candidates[0].range_km > 14_000


def test_distances_to_records_are_along_great_circles():
    paris, london = {"latitude": "48.8566", "longitude": "2.3522"}, {"latitude": "51.5074", "longitude": "-0.1278"}
    library = library_of(["Aus aus", "Aus bus", "Aus cus"], CODES[:3], meta=[paris, london, {}])
    found = Ranges(library).to_nearest_record(places_of(library).points[[0, 0, 0]], np.arange(3))
    assert found == pytest.approx([0, 343.6, np.nan], abs=0.5, nan_ok=True)


def test_a_checklist_settles_a_shared_barcode_and_names_what_the_library_lacks():
    checklist = Checklist.of([*NAMES[5:55], "Aus novus (L., 1758)", "Bus alius"])
    samples = [TWINS[0], changed(TWINS[20], 14), TWINS[59], TWINS[30]]
    without, found = (run(library_of(NAMES, TWINS), samples, checklist=given).calls for given in (None, checklist))
    shared, new, unlisted, listed = found
    assert (without[0].identification, shared.identification) == (BOTH, NAMES[5])
    assert shared.decided_by == (Decider.CHECKLIST,)
    assert f"{NAMES[0]} is not on it" in shared.reason
    assert (new.unsequenced, "It could be Aus novus" in new.reason) == (("Aus novus",), True)
    assert unlisted.probability < without[2].probability - 0.05
    assert (listed.probability, listed.decided_by) == (pytest.approx(without[3].probability, abs=0.002), ())
    assert (unlisted.candidates[0].listed, listed.candidates[0].listed) == (False, True)


def test_a_checklist_comes_from_a_file_and_stays_with_the_project(tmp_path, fasta):
    library = fasta("library", [f"r{row}|{name}" for row, name in enumerate(NAMES)], TWINS)
    (tmp_path / "list.txt").write_text("\n".join(sorted(set(NAMES[5:]))))
    result = barcodegui.assign(library, barcodegui.read_text(decode(TWINS[0])), checklist=tmp_path / "list.txt")
    result.save(tmp_path / "saved.barcodegui")
    project = barcodegui.open_project(tmp_path / "saved.barcodegui").project
    assert project.assignment == result.project.assignment
    assert (project.assignment.calls[0].identification, project.assignment.checklist) == (NAMES[5], "list.txt")
    assert (project.checklist, project.outdated()) == (result.project.checklist, ())
    assert project.with_checklist(None).outdated() == ("checklist",)
    with pytest.raises(InputError, match="None of the 1 species"):
        barcodegui.assign(library, library, checklist=["Bus bus"])


@pytest.mark.parametrize(
    "text",
    [
        "Aus bus\nAus cus cus\n\nBus dus Linnaeus, 1758\nAus sp.\n",
        "Moths of Ruritania\nCommon name;Scientific name\nSmall white;Aus bus\nOdd one;Aus cus\nRed one;Bus dus\n",
        "Genus\tSpecies\nAus\tbus\nAus\tcus\nBus\tdus\n",
        "species\nAUS BUS\naus cus\nBus_dus\n",
    ],
)
def test_checklists_are_read_as_people_write_them(tmp_path, text):
    (tmp_path / "list.csv").write_text(text)
    assert read_checklist(tmp_path / "list.csv").species == ("Aus bus", "Aus cus", "Bus dus")


@pytest.mark.parametrize("locus", ["", "ITS2"])
def test_one_variable_marker_stays_one_locus(tmp_path, locus):
    rng, lines = np.random.default_rng(0), []
    for clade in range(4):  # They have nothing in common, and only the first varies in length.
        for number, row in enumerate(simulate(species=10, specimens=2, sites=200, between=0.03, seed=clade)[1]):
            row = np.delete(row, rng.integers(200, size=rng.integers(9))) if clade == 0 else row
            lines += [f">c{clade}n{number}|G{word(clade)}us {word(number // 2)}us", decode(row)]
    (tmp_path / "all.fasta").write_text("\n".join(lines))
    files = {locus: tmp_path / "all.fasta"} if locus else tmp_path / "all.fasta"
    result = barcodegui.assign(files, files)
    assert [(len(one.owners), one.aligned) for one in result.project.reference.loci] == [(80, False)]
    assert all(call.distance == 0 for call in result.calls)
