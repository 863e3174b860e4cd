"""What a call holds, as the tables beside the figures."""

from collections.abc import Mapping, Sequence

from barcodegui.core.calls import Call
from barcodegui.core.table import Cell, Table
from barcodegui.gui.tables import Formats
from barcodegui.project.model import Project


def chance(probability: float | None) -> str:
    """Never 0% or 100%, which no barcode can show."""
    if probability is None:
        return ""
    return ">99%" if probability >= 0.995 else "<1%" if probability < 0.005 else f"{probability:.0%}"


FORMATS: Formats = {"probability": chance, "distance": ".2%", "support": ".0%"}


def candidates_table(call: Call) -> Table:
    """The method's own columns, such as posterior, risk and θ, follow the distance."""
    own = tuple(dict.fromkeys(name for candidate in call.candidates for name in candidate.values))
    rows = [
        (c.species, c.probability, c.distance, *map(c.values.get, own), c.specimens, c.support) for c in call.candidates
    ]
    return Table("Candidates", ("species", "probability", "distance", *own, "specimens", "support"), rows)


def loci_table(call: Call) -> Table:
    rows = [(one.locus, one.species, one.distance, "▲ conflict" if one.conflict else "") for one in call.loci]
    return Table("Loci", ("locus", "species", "distance", "remark"), rows)


def opinions_table(call: Call, others: Sequence[tuple[str, Mapping[str, Call]]]) -> Table:
    """`others` holds each method's title and its calls."""
    theirs = [(title, calls[call.query]) for title, calls in others if call.query in calls]
    rows = [
        (title, other.species, "agrees" if other.species == call.species else "▲ differs", other.verdict.value)
        for title, other in theirs
    ]
    return Table("Other methods", ("method", "species", "pick", "verdict"), rows)


def sample_table(project: Project, call: Call) -> Table:
    samples, sample = project.samples, call.query
    rows: list[tuple[Cell, ...]] = [("Field identification", call.field_name)]
    rows += [("Remark", flag.text) for flag in call.flags]
    rows += [("How the method decided", call.method_note), ("The method's own doubt", call.method_doubt)]
    rows += [(f"Length {r.locus}".strip(), f"{r.length:,} bases") for r in project.records if r.id == sample]
    if call.nearest and call.distance is not None:
        rows.append(("Nearest specimen", f"{call.nearest}, {call.distance:.2%} away over {call.overlap:,} sites"))
    if samples is not None and sample in samples.positions:
        rows += [(key[:1].upper() + key[1:], value) for key, value in samples.meta[samples.positions[sample]].items()]
    return Table("Sample", ("item", "value"), [row for row in rows if row[1]])
