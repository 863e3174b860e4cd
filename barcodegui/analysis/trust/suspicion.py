"""Signs that a sample is not what it should be: contamination, controls and field names that disagree."""

import re
from collections.abc import Mapping, Sequence

from barcodegui.core.calls import Call, Verdict
from barcodegui.core.specimens import Flag, Reference
from barcodegui.core.taxon import Rank, Taxon

_CONTROL = re.compile(
    r"(?<![a-z])(neg(ative)?([ _.-]?(c|ctrl|control))?|ntc|blank|h2o|no[ _.-]?template)(?![a-z])", re.IGNORECASE
)
FAR = Flag(
    "contamination",
    "It reads well but is far from everything in the library: contamination, or a group that the library lacks.",
    severe=True,
)
CONTROL = Flag("control", "This negative control holds a sequence, so the batch may be contaminated.", severe=True)


def is_control(sample: str, taxon: Taxon, meta: Mapping[str, str]) -> bool:
    return any(_CONTROL.search(text) for text in (sample, taxon.label, meta.get("sample", ""), meta.get("type", "")))


def shared_with_control(call: Call, controls: Sequence[Call]) -> Flag | None:
    for control in controls:
        if call.query != control.query and call.species and call.species == control.species:
            return Flag("contamination", f"The negative control {control.query} points to the same species.", True)
    return None


def field_disagreement(call: Call, taxon: Taxon, reference: Reference) -> Flag | None:
    """Where the barcode speaks against the identification that the sample arrived with."""
    if call.verdict is Verdict.UNUSABLE or not taxon.genus or is_control("", taxon, {}):
        return None
    name = (
        taxon.name_at(reference.rank)
        if reference.rank is Rank.GENUS
        else taxon.compared_with or taxon.name_at(reference.rank)
    )
    if call.verdict is Verdict.UNKNOWN:
        clash = name in reference.derived("species set", lambda: set(reference.species))
        genus = call.identification.removesuffix(" sp.")
        clash |= call.identification.endswith(" sp.") and genus != taxon.genus
    else:
        named = [call.species, *call.identification.split(" / ")]
        wanted = {name, taxon.species} - {""} or {taxon.genus}
        clash = not any(one == want or one.startswith(want + " ") for one in named for want in wanted)
    return Flag("field", f"It arrived as {taxon}, which the barcode does not bear out.", True) if clash else None
