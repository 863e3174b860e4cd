"""The calls of a run as a table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from barcodegui.core.table import Cell, Table
from barcodegui.identify.calls import Call, Run, Verdict
from barcodegui.taxonomy.ranks import Rank

LEAST_ALTERNATIVE = 0.01


def calls_table(assignment: Run, cluster_of: Mapping[str, str] | None = None) -> Table:
    """The fixed columns, then two for each higher rank, then those that only some inputs or methods fill."""
    calls = assignment.calls
    columns: dict[str, Sequence[Cell]] = {
        "query": [call.query for call in calls],
        "identification": [call.named.label for call in calls],
        "verdict": [str(call.verdict) for call in calls],
        "probability": [call.probability for call in calls],
        "reason": [call.reason for call in calls],
        "species": [call.species for call in calls],
        "nearest": [call.nearest for call in calls],
        "distance": [call.distance for call in calls],
        "overlap": [call.overlap or None for call in calls],
        "alternatives": list(map(_alternatives, calls)),
        "flags": [" ".join([flag.text for flag in call.flags]) if call.flags else "" for call in calls],
        "identification_probability": [call.identification_probability for call in calls],
        "identified_to": [str(call.named.rank or "") for call in calls],
    }
    columns |= _ladder(assignment)
    columns |= {name: cells for name, cells in _extra_columns(calls).items() if name not in columns}
    if cluster_of is not None:
        columns["cluster"] = [cluster_of.get(call.query, "") for call in calls]
    return Table("Calls", tuple(columns), list(zip(*columns.values(), strict=True)))


def _alternatives(call: Call) -> str:
    """The other likely species, and all that the barcode cannot tell from the pick, however many they are."""
    own = call.candidates[0].distance if call.verdict is Verdict.DOUBTFUL and call.candidates else None
    others = []
    for other in call.candidates:
        if other.species == call.species:
            continue
        if other.probability >= LEAST_ALTERNATIVE:
            others.append(f"{other.species} ({other.probability:.0%})")
        elif own is not None and other.distance is not None and other.distance <= own:
            others.append(other.species)
    return "; ".join(others)


def _ladder(assignment: Run) -> dict[str, Sequence[Cell]]:
    calls = assignment.calls
    held = {step.rank for call in calls for step in call.ranks} | {one.rank for one in assignment.missing[1:]}
    names = {rank: [""] * len(calls) for rank in reversed(Rank) if rank in held}
    probabilities: dict[Rank, list[Cell]] = {rank: [None] * len(calls) for rank in held}
    for index, call in enumerate(calls):
        for step in call.ranks:
            names[step.rank][index], probabilities[step.rank][index] = step.name, step.probability
    columns: dict[str, Sequence[Cell]] = {}
    for rank in names:
        # At the rank of subspecies, the column "species" is taken by the pick.
        heading = "binomial" if rank is Rank.SPECIES else rank.value
        columns[heading], columns[f"{heading}_probability"] = names[rank], probabilities[rank]
    return columns


def _extra_columns(calls: Sequence[Call]) -> Mapping[str, Sequence[Cell]]:
    columns: dict[str, list[Cell]] = defaultdict(lambda: [None] * len(calls))
    for index, call in enumerate(calls):
        for name, cell in _extras(call):
            if cell != "":
                columns[name][index] = cell
    return columns


def _extras(call: Call) -> Iterator[tuple[str, Cell]]:
    if call.field_name:
        yield "field_identification", call.field_name
    for locus in call.loci:
        yield f"species_{locus.locus}", locus.species
    if call.species and call.candidates:
        yield from call.candidates[0].values.items()
    if call.method_doubt:
        yield "method_doubt", call.method_doubt
    if call.method_note:
        yield "method_note", call.method_note
    if call.on_neighbourhood:
        yield "method_scope", "neighbourhood"
    if call.decided_by:
        yield "decided_by", "; ".join(call.decided_by)
    if call.unsequenced:
        yield "listed_but_not_in_library", "; ".join(call.unsequenced)
