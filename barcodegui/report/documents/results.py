"""The sections that list calls: those to look at again, all of them, and the unknown ones by candidate species."""

from collections import defaultdict
from collections.abc import Iterator

from barcodegui.core.job import Job
from barcodegui.figures.parts import count
from barcodegui.figures.style import LIGHT
from barcodegui.identify.calls import Call, Verdict
from barcodegui.project.season import controls, superseded
from barcodegui.report.cluster_tables import project_candidates
from barcodegui.report.documents.blocks import Block, Column, Grid, Paragraph, Row, muted, plain, taxon
from barcodegui.report.documents.phrases import (
    cut_short,
    decision_text,
    distance,
    final_name_text,
    probabilities,
    probability,
    reason_text,
    sentence,
    verdict_text,
    warning,
    whole,
)
from barcodegui.report.documents.scope import Scope
from barcodegui.report.standing import name_probability
from barcodegui.report.wording import listing, severe_flags

BRIEF_ROWS, BRIEF_IDS, BRIEF_REASON = 50, 6, 330  # The last is in characters.
URGENCY = (Verdict.CONFIDENT, Verdict.DOUBTFUL, Verdict.UNUSABLE, Verdict.UNKNOWN)
SECOND_LOOK_KEY = (
    "Flagged ones come first. Those with the same name, verdict and flags share a row, with the first one's reason."
)
CALLS_KEY = (
    "The probability is that the identification is true. Verdicts are the program's, also where the user has decided. "
    "The distance is to the nearest library specimen."
)


def second_look_section(scope: Scope, job: Job) -> Iterator[Block]:
    review = [call for call in scope.specimens if call.needs_review]
    waiting = [call for call in review if not scope.project.decision(call.query).decided]
    if not waiting:
        yield Paragraph(plain("The user has decided on every such call." if review else "No call needs a second look."))
        return
    decided = f", besides {len(review) - len(waiting):,} on which the user has decided" if review != waiting else ""
    yield Paragraph(plain(f"Samples to look at: {len(waiting):,}{decided}."))
    mixed_up = scope.project.mixed_up
    if misplaced := [call.query for call in waiting if call.query in mixed_up]:
        lead = warning("On a plate that does not fit its sheet, and to be looked at once it is mended: ")
        yield Paragraph([*lead, *plain(f"{listing(misplaced, BRIEF_IDS if scope.brief else None)}.")])
    if not (groups := _alike([call for call in waiting if call.query not in mixed_up])):
        return
    yield Paragraph(muted(SECOND_LOOK_KEY))
    shown = groups[:BRIEF_ROWS] if scope.brief else groups
    columns = [Column("Verdict", 12), Column("Identification", 36), Column("Probability", 14, True)]
    yield Grid([*columns, Column("Samples", 38)], (_second_look_row(scope, calls) for calls in shown))
    if rest := [call for calls in groups[len(shown) :] for call in calls]:
        tally = {verdict: sum(call.verdict is verdict for call in rest) for verdict in URGENCY}
        kinds = ", ".join(f"{number:,} {verdict}" for verdict, number in tally.items() if number)
        yield Paragraph(muted(f"The full report and the web page list {count(len(rest), 'more sample')} ({kinds})."))


def _alike(calls: list[Call]) -> list[list[Call]]:
    """Calls in groups that need the same look, the most urgent and then the largest first."""
    groups: dict[tuple[bool, int, str, str], list[Call]] = defaultdict(list)
    for call in calls:
        flags = severe_flags(call)
        flagged = bool(flags) and call.verdict is not Verdict.UNUSABLE
        groups[not flagged, URGENCY.index(call.verdict), call.identification, flags].append(call)
    return [groups[key] for key in sorted(groups, key=lambda key: (*key[:2], -len(groups[key]), key[2]))]


def _second_look_row(scope: Scope, calls: list[Call]) -> Row:
    first = calls[0]
    reason = cut_short(reason_text(first), BRIEF_REASON) if scope.brief else reason_text(first)
    cells = [
        verdict_text(first.verdict),
        final_name_text(scope.project, first),
        probabilities([name_probability(scope.project, call) for call in calls]),
        plain(listing([call.query for call in calls], BRIEF_IDS if scope.brief else None)),
    ]
    flags = warning(f"{severe_flags(first).capitalize()}. ") if severe_flags(first) else []
    return Row(
        cells, [*flags, *sentence(scope.project, first, reason, LIGHT.muted)], scope.anchors.get(first.query, "")
    )


def calls_section(scope: Scope, job: Job) -> Iterator[Block]:
    yield Paragraph(plain(CALLS_KEY))
    columns = [Column("Sample", 18), Column("Identification", 35), Column("Verdict", 12)]
    columns += [Column("Probability", 11, True), Column("Nearest specimen", 18), Column("Distance", 9, True)]
    yield Grid(columns, _call_rows(scope, job))


def _call_rows(scope: Scope, job: Job) -> Iterator[Row]:
    project = scope.project
    marked, repeats = controls(project), superseded(project)
    for number, call in enumerate(scope.calls):
        if number % 50 == 0:
            job.report(number / len(scope.calls))
        remark = decision_text(project, call)
        if call.needs_review:
            remark = [*sentence(scope.project, call, reason_text(call) + " ", LIGHT.muted), *remark]
        if call.query in marked:
            remark = [*plain(f"{marked[call.query].capitalize()}, not a specimen. ", bold=True), *remark]
        elif call.query in repeats:
            remark = [*plain(f"Not counted: {repeats[call.query]} stands for this specimen. ", bold=True), *remark]
        cells = [
            plain(call.query),
            final_name_text(project, call),
            verdict_text(call.verdict),
            probability(name_probability(project, call)),
            plain(call.nearest),
            distance(call.distance),
        ]
        yield Row(cells, remark, scope.anchors.get(call.query, ""))


def candidates_section(scope: Scope, job: Job) -> Iterator[Block]:
    candidates, chosen = project_candidates(scope.project, job), {call.query for call in scope.calls}
    rows = []
    for candidate in candidates.species:
        if samples := [sample for sample in candidate.samples if sample in chosen]:
            remark = f"Samples: {listing(samples, BRIEF_IDS if scope.brief else None)}."
            if not candidate.distinct:
                remark += " Within the threshold of its relative."
            cells = [whole(candidate.number), plain(candidate.cluster)]
            cells += [whole(len(candidate.samples)), whole(candidate.haplotypes)]
            rows.append(Row([*cells, taxon(candidate.relative), distance(candidate.distance)], muted(remark)))
    if rows:
        yield Paragraph(plain(candidates.note))
        columns = [Column("Candidate", 11), Column("Cluster", 12), Column("Samples", 11, True)]
        columns.append(Column("Haplotypes", 13, True))
        yield Grid([*columns, Column("Nearest species", 43), Column("Distance", 10, True)], rows)
