"""What a call holds, as the tables beside the figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from barcodegui.core.table import Cell, Table
from barcodegui.figures.style import SYMBOLS, chance
from barcodegui.gui.tables import Formats
from barcodegui.identify.calls import NONE_OF_THESE, Call, Verdict, chance_of_none
from barcodegui.project.model import Project
from barcodegui.project.season import sample_facts
from barcodegui.taxonomy.identification import Label
from barcodegui.taxonomy.ranks import Rank


def marked(verdict: str) -> str:
    return f"{SYMBOLS[Verdict(verdict)]} {verdict}"


FORMATS: Formats = {
    "probability": chance,
    "identification_probability": chance,
    **{f"{rank}_probability": chance for rank in Rank},
    "km": ",.0f",
    "distance": ".2%",
    "support": ".0%",
    "verdict": marked,
    "verdict_was": marked,
}
TIPS = {
    "probability": "The chance that the sample is of this species, allowing for species that the library lacks",
    "distance": "From the sample to the nearest specimen",
    "specimens": "How many the library has of this species",
    "km": "From the sample's site to the nearest record of this species",
    "listed": "Whether the species is on the checklist",
    "support": "The method's own score. It is shared among the library's species, so it is no probability.",
    "posterior": "The chance of this species if the sample's species is in the library",
    "risk": "The loss to expect from choosing this species. The method picks the least.",
    "θ per site": "The species' genetic diversity",
    "effective sample size": "How many independent genealogies the chain is worth",
    "differences": "Sites at which the specimen differs from the sample",
    "overlap": "Sites compared",
}


def candidates_table(call: Call) -> Table:
    """The columns on places and on the checklist appear only where there are such.

    A sample with several loci has no one distance, so the tables of loci and of nearest specimens give those.
    """
    candidates = call.candidates
    columns: dict[str, list[Cell]] = {
        "species": [one.species for one in candidates],
        "probability": [one.probability for one in candidates],
        "distance": [one.distance for one in candidates],
        "specimens": [one.specimens for one in candidates],
    }
    if len(call.loci) > 1:
        del columns["distance"]
    if any(one.range_km is not None for one in candidates):
        columns["km"] = [one.range_km for one in candidates]
    if any(one.listed is not None for one in candidates):
        columns["listed"] = ["yes" if one.listed else "no" for one in candidates]
    rows = list(zip(*columns.values(), strict=True))
    if rows:
        rows.append((Label(NONE_OF_THESE), chance_of_none(candidates), *[None] * (len(columns) - 2)))
    return Table("Candidates", tuple(columns), rows)


def scores_table(call: Call) -> Table:
    """The method's own columns, such as posterior, risk and θ."""
    own = tuple(dict.fromkeys(name for candidate in call.candidates for name in candidate.values))
    if "posterior" in own:  # which is that method's support
        return Table("Scores", ("species", *own), [(c.species, *map(c.values.get, own)) for c in call.candidates])
    rows = [(c.species, c.support, *map(c.values.get, own)) for c in call.candidates]
    return Table("Scores", ("species", "support", *own), rows)


def loci_table(call: Call) -> Table:
    rows = [(one.locus, one.species, one.distance, "▲ conflict" if one.conflict else "") for one in call.loci]
    return Table("Loci", ("locus", "species", "distance", "remark"), rows)


def opinions_table(call: Call, others: Sequence[tuple[str, Mapping[str, Call]]]) -> Table:
    """`others` holds each method's title and its calls."""
    theirs = [(title, calls[call.query]) for title, calls in others if call.query in calls]
    rows = [
        (title, "agrees" if other.species == call.species else "▲ differs", other.species, other.verdict.value)
        for title, other in theirs
    ]
    return Table("Other methods", ("method", "pick", "species", "verdict"), rows)


def notices_table(project: Project) -> Table:
    """Those on the samples come first, since a library's many would push them out of sight."""
    inputs = {"Samples": project.sample_notices, "Library": project.library.source.notices if project.library else ()}
    rows = [(name, str(replace(one, source=""))) for name, notices in inputs.items() for one in notices]
    return Table("Notices", ("input", "notice"), rows)


def sample_table(project: Project, call: Call) -> Table:
    sample = call.query
    rows: list[tuple[Cell, ...]] = [("Field identification", call.field_name)]
    rows += [("Remark", flag.text) for flag in call.flags]
    rows += [(f"Length {r.locus}".strip(), f"{r.length:,} bases") for r in project.records_of(sample)]
    if call.nearest and call.distance is not None:
        rows.append(("Nearest specimen", f"{call.nearest}, {call.distance:.2%} away over {call.overlap:,} sites"))
    rows += sample_facts(project, sample)
    return Table("Sample", ("item", "value"), [row for row in rows if row[1]])
