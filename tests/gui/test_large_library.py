"""What only a large library does, shown on a small one with the limits lowered."""

import threading

import pytest

from barcodegui.gui.library.curation import exclude, rename, restore, verify
from barcodegui.library.example import LIBRARY
from barcodegui.library.sources import Sources
from barcodegui.library.specimens import Reference


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    for limit in ("gui.session.LARGE_LIBRARY", "gui.importing.dialog.SLOW_TO_PREVIEW", "library.sources.CACHED_FROM"):
        monkeypatch.setattr(f"barcodegui.{limit}", 0)


def test_a_library_is_reopened_without_being_read(user, monkeypatch):
    user.open_library(LIBRARY)
    first = user.session.project.library
    monkeypatch.setattr(Sources, "read", lambda *_, **__: pytest.fail("The files were read."))
    user.window.importer.preview([LIBRARY], library=True)
    user.settle()
    user.click(user.dialog.use_button)
    user.settle()
    assert user.session.project.library is not first
    assert user.session.project.reference.ids == first.source.ids


def test_its_preview_can_still_be_asked_for(user):
    user.open_library(LIBRARY)
    user.window.importer.preview([LIBRARY], library=True)
    user.settle()
    assert user.dialog.reading is None
    user.click(user.dialog.preview_button)
    user.settle()
    assert len(user.dialog.records.table.rows) >= len(user.session.project.reference)
    assert user.dialog.use_button.isEnabled() and not user.dialog.preview_button.isVisible()


def test_corrections_are_made_in_a_worker_and_in_their_order(reviewer, monkeypatch):
    session, threads, curated = reviewer.session, [], Reference.curated
    monkeypatch.setattr(
        Reference, "curated", lambda *given: threads.append(threading.current_thread()) or curated(*given)
    )
    ids = session.project.reference.ids
    exclude(session, ids[:3])
    rename(session, ids[3:5], "Aus bus")
    restore(session, ids[:1])
    reviewer.settle()
    reference = session.project.reference
    assert reference.ids == (ids[0], *ids[3:]) and reference.names[1:3] == ("Aus bus", "Aus bus")
    assert threads and threading.main_thread() not in threads


def test_a_cancelled_correction_does_not_hold_up_the_next(reviewer):
    session, ids = reviewer.session, reviewer.session.project.reference.ids
    exclude(session, ids[:1])
    session.workers.cancel()
    exclude(session, ids[1:2])
    reviewer.settle()
    assert list(session.project.library.curation) == [ids[1]]


def test_undoing_and_redoing_several_corrections_rebuilds_nothing_on_the_window_s_thread(reviewer, monkeypatch):
    session, threads, curated = reviewer.session, [], Reference.curated
    ids = session.project.reference.ids
    for specimen in ids[:6]:
        exclude(session, [specimen])
    reviewer.screen("library")
    monkeypatch.setattr(
        Reference, "curated", lambda *given: threads.append(threading.current_thread()) or curated(*given)
    )
    for keys, excluded in ((["Ctrl+Z"] * 5, 1), (["Ctrl+Shift+Z"] * 3, 4)):
        reviewer.press(*keys)
        reviewer.settle()
        assert session.project.reference.ids == ids[excluded:]
    for step in (session.undo, session.undo, session.redo, session.undo):  # sooner than any worker can answer
        step()
    reviewer.settle()
    assert session.project.reference.ids == ids[2:]
    assert threads and threading.main_thread() not in threads


def test_an_undo_that_is_overtaken_by_a_change_says_so(reviewer):
    session, ids = reviewer.session, reviewer.session.project.reference.ids
    exclude(session, ids[:1])
    reviewer.settle()
    session.undo()
    verify(session, ids[1:2])
    reviewer.settle()
    assert "“Undo” was not done" in reviewer.message
    assert (list(session.project.curation), session.project.library.verified) == ([ids[0]], {ids[1]})
