"""The specimen, primer and direction in the name of a trace file."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from barcodegui.core.patterns import lazy_pattern

# Primers whose names do not end in F or R.
_FORWARD = r"(?:dg|jg)?LCO\w*?|ITS[135]|ITS1-?F|NL1|LR0R|T7|L\d{4,5}|1[26]Sar?|C1-J-\d+|27F|515F"
_REVERSE = r"(?:dg|jg)?HCO\w*?|ITS[24]|ITS4-?B|NL4|LR[357]|T3|SP6|H\d{4,5}|1[26]Sbr?|C1-N-\d+|Nancy|806R|907R|1492R"
_MARKER = r"(?:C_)?(?:M13|CO[I1]|cox1|ITS|rbcLa?|matK|cytb|1[268]S|28S|M?Lep|LepFol|Fish|Bird|Ant|Fol|V|mlCOIint)[-_]?"
_PRIMER = lazy_pattern(
    r"(?:[-_. +]+|(?<=\d)(?=[FR](?:$|[-_. +]+[A-H]\d\d?(?![^\W_]))))"  # F or R may be glued to an id, before a well
    rf"(?:(?P<forward>{_FORWARD}|(?:{_MARKER})?(?:F|Fw|Fwd|For|Forward)\d?)"
    rf"|(?P<reverse>{_REVERSE}|(?:{_MARKER})?(?:R|Rv|Rev|Reverse)\d?))(?:[-_]?t1|-pUC)?(?=$|[-_. +(])",
    re.IGNORECASE,
)
WELL = lazy_pattern(r"(?<![^\W_])[A-H](?:0[1-9]|1[0-2])(?![^\W_])")
# A direction anywhere in a path: a word of its own, or the end of an id or of an unknown primer's name.
_DIRECTION = lazy_pattern(
    r"(?:(?<![^\W_])(?i:(f|fwd?|for|forward|LCO\d*)|r|rv|rev|reverse|HCO\d*)"
    r"|(?<=[a-z\d])(?:(F|LCO\d*)|R|HCO\d*)(?:\d[a-z]?)?)(?![^\W_])"
)


@dataclass(frozen=True)
class ReadName:
    folder: str
    stem: str
    specimen: str  # what stands before the primer, or the whole stem
    primer: str = ""
    tail: str = ""  # what follows the primer, which is usually the well or the date of the run
    reverse: bool = False

    @property
    def has_direction(self) -> bool:
        return bool(self.primer or _DIRECTION.search(self.stem))


def parse_read_name(file_name: str) -> ReadName:
    path = PurePosixPath(file_name.replace("\\", "/").removesuffix(".gz"))
    folder, stem = str(path.parent), re.sub(r"\[.*?\]", "", path.stem) or file_name
    primers = [found for found in _PRIMER.finditer(stem) if found.start()]
    if not primers:
        return ReadName(folder, stem, stem)
    # In "plate_F1_LCO" the first is a well or a voucher, and in "x_ITS1_R" it is the locus.
    last = primers[-1]
    return ReadName(
        folder=folder,
        stem=stem,
        specimen=stem[: last.start()],
        primer=last["forward"] or last["reverse"],
        tail=stem[last.end() :],
        reverse=last["reverse"] is not None,
    )


def is_named_reverse(file_name: str) -> bool:
    return parse_read_name(file_name).reverse


def without_run_details(specimen: str, name: ReadName) -> tuple[str, bool]:
    """A specimen's label without wells and marks of direction, and whether the read is a reverse one."""
    specimen, reverse = WELL.sub("", specimen), name.reverse
    if not name.primer and (marks := list(_DIRECTION.finditer(specimen))):
        mark = marks[-1]
        specimen, reverse = specimen[: mark.start()] + specimen[mark.end() :], not mark.lastindex
    return tidied(specimen), reverse


def tidied(label: str) -> str:
    """Without the separators that were left over when fields were taken out."""
    return re.sub(r"([-_./ +])[-_./ +]+", r"\1", label).strip("-_./ +")
