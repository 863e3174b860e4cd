"""Adding a batch of samples, and asking what to do with specimens that were sequenced before."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from barcodegui.core.job import Job
from barcodegui.core.notices import Notice
from barcodegui.figures.parts import count
from barcodegui.gui.file_dialogs import ask
from barcodegui.gui.session import Session
from barcodegui.gui.worker import Inputs
from barcodegui.io.import_result import ImportResult
from barcodegui.io.records import Record
from barcodegui.project.editing import add_batch
from barcodegui.project.model import Project
from barcodegui.project.resequencing import Repeats, sequenced_again, settled

ADDING = "Adding the samples"  # It is no `Activity`, since one batch must never take the place of another.
_ANSWERS = {"Keep Both": Repeats.KEEP_BOTH, "Replace": Repeats.REPLACE, "Merge": Repeats.MERGE}  # the safest first
_MEANINGS = (
    "Keep Both lists two samples, of which only the better counts.\n"
    "Replace takes the new sequence in place of the old.\n"
    "Merge joins the two into one consensus."
)


class _Addition(NamedTuple):
    project: Project  # with the new batch, which is not placed yet
    notices: Sequence[Notice]
    repeated: tuple[str, ...]  # the ids of the specimens that were sequenced before


def add_samples(session: Session, window: QWidget, readings: Sequence[ImportResult]) -> None:
    """It starts over if the samples change before it is done."""
    session.screen_requested.emit("identify")
    before = session.pending
    inputs, again = Inputs(lambda: [session.records], [before.records]), partial(add_samples, session, window, readings)

    def prepare(_job: Job) -> _Addition:
        after, notices = add_batch(before, readings)
        repeats = () if after is before else sequenced_again(after)
        return _Addition(after, notices, tuple(dict.fromkeys(after.records[index].id for index in repeats)))

    def take(addition: _Addition, outcome: tuple[Sequence[Record], Sequence[Notice]]) -> None:
        records, remarks = outcome
        if addition.project is not before:
            session.set_batches(records, addition.project.batches)
        if notices := (*addition.notices, *remarks):
            session.noticed.emit(" ".join(f"{notice}." for notice in notices))

    def answer(addition: _Addition, choice: Repeats) -> None:
        work = partial(settled, addition.project, choice)
        session.run(ADDING, work, partial(take, addition), inputs=inputs, stale=again)

    def prepared(addition: _Addition) -> None:
        if not (ids := addition.repeated):
            take(addition, (addition.project.records, ()))
            return
        question = f"{Notice(count(len(ids), 'specimen has', 'specimens have') + ' been sequenced before', ids)}."
        detail = f"Replace, merge or keep both?\n\n{_MEANINGS}"
        ask(window, question, detail, {title: partial(answer, addition, choice) for title, choice in _ANSWERS.items()})

    session.run(ADDING, prepare, prepared, inputs=inputs, stale=again)
