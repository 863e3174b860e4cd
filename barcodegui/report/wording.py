"""Words that reports and the checks of submissions share."""

from collections.abc import Sequence

from barcodegui.identify.calls import Call
from barcodegui.library.specimens import FlagKind
from barcodegui.project.model import Project
from barcodegui.taxonomy.identification import Label
from barcodegui.taxonomy.names import parse_name


def flag_title(kind: FlagKind) -> str:
    return "against the field name" if kind is FlagKind.FIELD else kind.value


def severe_flags(call: Call) -> str:
    """The kinds of those flags for which the call needs review."""
    return ", ".join(sorted({flag_title(flag.kind) for flag in call.flags if flag.severe}))


def about_call(text: str, call: Call, project: Project) -> Label:
    """A sentence on a call, knowing the taxa that it may name, so that their names can be set in italics."""
    names = {call.field_name, *call.tied, *call.unsequenced, *(candidate.species for candidate in call.candidates)}
    names.update(at.species for at in call.loci)
    taxa = [*call.named.taxa, *map(parse_name, names - {""})]
    ids = {call.nearest, *call.references, *(id for flag in call.flags for id in flag.references)}
    if reference := project.reference:
        taxa += [reference.taxa[reference.positions[id]] for id in ids if id in reference.positions]
    if project.contaminants and any(flag.kind is FlagKind.CONTAMINANT for flag in call.flags):
        taxa += [record.taxon for record in project.contaminants.records if record.id in ids]
    return Label.naming(text, tuple(taxa))


def listing(items: Sequence[str], most: int | None = None) -> str:
    if most is None or len(items) <= most + 1:
        return ", ".join(items)
    return f"{', '.join(items[:most])} and {len(items) - most:,} more"
