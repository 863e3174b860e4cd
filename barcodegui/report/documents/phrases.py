"""The pieces of text that several sections use."""

from collections.abc import Sequence

from barcodegui.core.distance import SATURATED
from barcodegui.figures.renderer import TextSpan, taxon_runs
from barcodegui.figures.style import LIGHT, chance
from barcodegui.identify.calls import Call, Verdict
from barcodegui.project.model import Project
from barcodegui.report.documents.blocks import Number, plain, taxon
from barcodegui.report.project_tables import status_of
from barcodegui.report.wording import about_call

NO_NAME = "no name"
SYMBOL_ROOM = "\xa0" * 4  # no-break spaces, over which a verdict's shape is drawn


def whole(number: int, zero: str = "0") -> Number:
    return Number(f"{number:,}" if number else zero, number)


def probability(value: float | None) -> Number:
    return Number(chance(value), value)


def probabilities(values: Sequence[float | None]) -> Number:
    """The range of those that are known. It sorts by the lowest."""
    known = [value for value in values if value is not None]
    if not known:
        return probability(None)
    low, high = chance(min(known)), chance(max(known))
    return Number(low if low == high else f"{low} to {high}", min(known))


def distance(value: float | None) -> Number:
    if value is None:
        return Number("", None)
    return Number(f"{value:.2%}" if value < SATURATED else "too far", min(value, SATURATED))


def cut_short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def verdict_text(verdict: Verdict) -> list[TextSpan]:
    colour = LIGHT.verdict(verdict)
    word = TextSpan(verdict.value, colour, bold=verdict is not Verdict.CONFIDENT)
    return [TextSpan(SYMBOL_ROOM, colour, symbol=verdict), word]


def warning(text: str) -> list[TextSpan]:
    return [TextSpan(text, LIGHT.verdict(Verdict.DOUBTFUL), bold=True)]


def final_name_text(project: Project, call: Call, bold: bool = False) -> list[TextSpan]:
    final = project.final_name(call)
    name = taxon(final.name, bold) if final.name else plain(NO_NAME, bold)
    return [*name, TextSpan(" (by user)", LIGHT.accent)] if final.by_user else name


def sentence(project: Project, call: Call, text: str, colour: str) -> list[TextSpan]:
    """With the names of the call's taxa in italics."""
    return taxon_runs(about_call(text, call, project), colour)


def reason_text(call: Call) -> str:
    """With the flags that the reason does not already give."""
    return " ".join([call.reason, *(flag.text for flag in call.flags if flag.text not in call.reason)])


def decision_text(project: Project, call: Call, longest_note: int | None = None) -> list[TextSpan]:
    """What the user has decided or noted, and what the program had proposed if that was something else."""
    made, spans = project.decision(call.query), []
    if made.decided:
        status = status_of(project, call).capitalize()
        who = ", ".join(filter(None, (made.determiner, made.date[:10])))
        spans.append(TextSpan(f"{status} ({who})" if who else status, LIGHT.accent, bold=True))
        if made.name:
            spans += [*plain(" as "), *taxon(made.name)]
        if made.name != call.identification and call.identification:
            spans += [*plain("; the program proposed "), *taxon(call.identification)]
        spans += plain(" " if spans[-1].text.endswith(".") else ". ")
    if made.note:
        note = cut_short(made.note, longest_note) if longest_note else made.note
        spans += [TextSpan("User's note: ", LIGHT.accent, bold=True), *plain(note)]
    return spans
