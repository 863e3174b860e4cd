from dataclasses import replace

import pytest

import barcodegui
from barcodegui.core.job import Job
from barcodegui.identify.calls import Verdict
from barcodegui.library import example
from barcodegui.library.curation import Amendment
from barcodegui.library.placement import place_samples
from barcodegui.project.decisions import Action, Decision
from barcodegui.project.editing import enlarged_library, fit_for_library
from barcodegui.project.review import Review
from barcodegui.project.storage.file import open_project, save_project
from barcodegui.project.workflow import run_method
from barcodegui.taxonomy.identification import Identification
from barcodegui.taxonomy.ranks import Rank
from tests.project.sample import FORMAT_1
from tests.support import with_curation


@pytest.fixture(scope="module")
def project():
    opened = open_project(FORMAT_1)
    return opened.with_run(run_method(opened, Job()))


def holding(project, records):
    return project.with_samples(records, place_samples(records, project.library.source, Job()))


def test_each_kind_of_change_outdates_the_run(project):
    changes = {
        (): project.with_decisions({"S-026": Decision(Action.REJECTED)}),
        ("library",): with_curation(project, {project.reference.ids[5]: Amendment(excluded=True)}),
        ("rank",): replace(project, library=project.library.at_rank(Rank.GENUS)),
        ("samples",): holding(project, project.records[1:]),
        ("method",): project.with_method(project.method("nj")),
        ("settings",): project.with_policy(project.policy(), seed=7),
    }
    assert [changed.outdated() for changed in changes.values()] == list(changes)


def test_a_removed_sample_takes_its_call_and_decision_along(project):
    fewer = holding(project, project.records[1:])
    late = fewer.with_run(project.assignment)  # a run that began before the removal
    for changed in (fewer, late, fewer.with_decisions(project.decisions)):
        assert "S-015" not in {*changed.decisions, *(call.query for call in changed.assignment.calls)}
        assert changed.decision("S-016").decided


def test_only_named_and_sound_samples_join_the_library(project):
    named, refused = fit_for_library(project, project.sample_ids)
    assert list(named) == ["S-015"]
    assert {notice.text: notice.records for notice in refused} == {
        "The sequence is unusable or suspect": ("S-016",),
        "Not accepted or renamed": ("S-021", "S-026", "S-032"),
    }
    enlarged = replace(project, library=enlarged_library(project, named, "A. Determiner", "2027-01-02"))
    reference = enlarged.reference
    assert reference.meta[reference.positions["S-015"]] == {
        "locality": "Forêt",
        "determiner": "A. Determiner",
        "date determined": "2027-01-02",
    }
    assert enlarged.curation == project.curation
    call = run_method(enlarged, Job()).calls[0]
    assert (call.species, call.distance) == ("Fabulodes silvestris", 0)
    assert call.flags[-1].kind == "in the library" and "independent" not in call.reason
    assert fit_for_library(enlarged, ["S-015"])[0] == {}


def test_the_queue_filters_searches_and_orders(project):
    review = Review.of(project)

    def listed(verdicts=(), show="All samples", search="", order="Input order"):
        return review.listed(verdicts, show, search, order)

    assert listed() == list(project.sample_ids)
    assert listed(order="Doubtful first")[0] == "S-016"
    assert listed([Verdict.UNUSABLE]) == ["S-021"]
    assert listed(show="Undecided") == ["S-026", "S-032"]
    assert listed(show="With a note") == ["S-016", "S-032"]
    assert listed(search="QUIETA forêt") == ["S-016"]
    review = review.following(
        project.with_decisions({"S-015": Decision(Action.RENAMED, Identification.parse("Aus bus"))})
    )
    assert listed(show="Against my decision") == ["S-015"] * (review.calls["S-015"].verdict is Verdict.CONFIDENT)
    assert listed(order="By name")[0] == "S-015"


@pytest.mark.parametrize("field", ["lineage", "country", "latitude"])
def test_the_checksum_covers_whatever_decides_a_call(project, field):
    reference = project.reference
    taxa = (replace(reference.taxa[0], lineage=((Rank.FAMILY, "Aidae"),)), *reference.taxa[1:])
    meta = ({**reference.meta[0], field: "12"}, *reference.meta[1:])
    changed = replace(reference, taxa=taxa) if field == "lineage" else replace(reference, meta=meta)
    assert changed.checksum != reference.checksum
    assert (
        replace(reference, meta=tuple({**one, "collector": "X"} for one in reference.meta)).checksum
        == reference.checksum
    )


@pytest.mark.parametrize("method", ["knn", "withdrawn"])
def test_a_run_with_a_method_or_setting_that_is_gone_opens_and_is_reported_as_it_was(project, tmp_path, qapp, method):
    run = replace(project.assignment, method=method, parameters={"former": 7, "k": -3}, policy={"strictness": 2})
    save_project(replace(project, runs=(run,)).with_opinion(replace(run, method="lost")), tmp_path / "p")
    result = barcodegui.open_project(tmp_path / "p")
    for ending in (".html", ".xlsx", ".dwc.csv", ".nwk", ".dist.tsv"):
        result.save(tmp_path / f"report{ending}")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "former = 7" in page and "strictness: 2" in page
    assert ("“withdrawn”" in page) == (method == "withdrawn")


def test_a_search_follows_decisions_made_after_the_last_one():
    project = barcodegui.assign(example.LIBRARY, example.SAMPLES).project
    review = Review.of(project)
    assert review.listed((), "All samples", "mouldy", "Input order") == []
    later = review.following(project.with_decisions({"S-002": Decision(note="Mouldy")}))
    assert later.listed((), "All samples", "mouldy s-00", "Input order") == ["S-002"]
