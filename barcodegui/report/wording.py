"""Words that reports and the checks of submissions share."""

from collections.abc import Sequence

from barcodegui.identify.calls import Call
from barcodegui.library.specimens import FlagKind, Reference
from barcodegui.project.model import Project
from barcodegui.taxonomy.identification import PUNCTUATION, Label
from barcodegui.taxonomy.names import parse_name
from barcodegui.taxonomy.taxon import Taxon

_LONGEST_NAME = 4  # words, as in "Aus bus var. cus"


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
    ids = {call.nearest, *(id for flag in call.flags for id in flag.references)}
    if reference := project.reference:
        taxa += _library_taxa(text, ids, reference)
    if project.contaminants and any(flag.kind is FlagKind.CONTAMINANT for flag in call.flags):
        taxa += [record.taxon for record in project.contaminants.records if record.id in ids]
    return Label.naming(text, tuple(taxa))


def _library_taxa(text: str, ids: set[str], reference: Reference) -> list[Taxon]:
    """Those of these records, and of any name or id in the text, since a rival or a repeat may be of any species."""
    words, taxonomy = text.split(), reference.taxonomy
    phrases = {
        " ".join(words[start : start + length]).strip(PUNCTUATION)
        for start, word in enumerate(words)
        if not word.isalpha() or not word.islower()
        for length in range(1, _LONGEST_NAME + 1)
    }
    taxa = [reference.taxa[reference.positions[id]] for id in ids | phrases if id in reference.positions]
    return taxa + [taxonomy.taxon(node) for name in phrases if (node := taxonomy.node(reference.rank, name)) >= 0]


def listing(items: Sequence[str], most: int | None = None) -> str:
    if most is None or len(items) <= most + 1:
        return ", ".join(items)
    return f"{', '.join(items[:most])} and {len(items) - most:,} more"
