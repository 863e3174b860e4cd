"""Which samples are controls, which ids mean something only on their own plate, and which repeat a specimen."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.layout import Role
from barcodegui.io.records import Record
from barcodegui.io.wells import SMALL_PLATE, parse_well, plate_shape, without_well
from barcodegui.library.samples import Sample, SampleRole
from barcodegui.taxonomy.taxon import Taxon

MOST_CONTROLS = 4  # in a batch that holds little else
_STEP = r"(?:(?:pcr|ext|extr|extraction|dna|field|lab|library|seq|filter|reagent)[ _.-]?)?"
_CONTROL = r"(?:[ _.-]?(?:c|ctl|ctrl|con|cont|control))?"
_NEGATIVE_WORD = lazy_pattern(
    rf"(?<![a-z])(?:{_STEP}(?:neg(?:ative)?{_CONTROL}|blank|ntc)|(?:d|dd|di|mq)?h2o|no[ _.-]?template)(?![a-z])",
    re.IGNORECASE,
)
_POSITIVE_WORD = lazy_pattern(
    rf"(?<![a-z])(?:{_STEP}positive{_CONTROL}|pos[ _.-]?(?:c|ctl|ctrl|control)|pcr[ _.-]?pos)(?![a-z])", re.IGNORECASE
)
# These are also the codes of places and collectors, so they must be the whole id, but for one digit.
_NEGATIVE_ID = lazy_pattern(rf"{_STEP}(?:nc|enc|water{_CONTROL}|blk|control|ctrl|[ck]-)(?:[ _.-]?\d)?", re.IGNORECASE)
_POSITIVE_ID = lazy_pattern(rf"{_STEP}(?:pc|pos|ptc|mock|[ck]\+)(?:[ _.-]?\d)?", re.IGNORECASE)
# Only the 2 of "H2O" matters to those patterns, so thousands of numbered ids come down to a few.
_ALIKE_DIGITS = "".join("0" if character in "13456789" else character for character in map(chr, range(128)))
_SERIAL = lazy_pattern(r"(?:(?:seq|sequence|sample|asv|z?otu|contig|read|query)[ _.-]?)?\d{1,3}", re.IGNORECASE)
_SPECIMEN_TYPES = frozenset({"specimen", "sample", "true sample", "unknown", "tissue", "no", "false"})
_CONTROL_TYPES = frozenset({"control", "ctrl", "nc", "yes", "true"})


@lru_cache(maxsize=1024)
def role_of_type(written: str) -> SampleRole | None:
    """What a column such as "Sample type" says. "Water" says nothing, as it is a kind of environmental sample."""
    word = unicodedata.normalize("NFKC", written).strip(" .").casefold()
    if _POSITIVE_WORD.search(word) or _POSITIVE_ID.fullmatch(word):
        return SampleRole.POSITIVE_CONTROL
    if _NEGATIVE_WORD.search(word) or word in _CONTROL_TYPES or word.endswith(" control"):
        return SampleRole.NEGATIVE_CONTROL
    return SampleRole.SPECIMEN if word in _SPECIMEN_TYPES else None


def role_of_id(name: str, well: str = "") -> SampleRole | None:
    bare = without_well(name, well) if well and name != well else name
    role = _role_of_name(name.translate(_ALIKE_DIGITS))
    if role is SampleRole.NEGATIVE_CONTROL or bare == name:
        return role
    if _NEGATIVE_ID.fullmatch(bare):
        return SampleRole.NEGATIVE_CONTROL
    return SampleRole.POSITIVE_CONTROL if _POSITIVE_ID.fullmatch(bare) else role


@lru_cache(maxsize=1 << 14)
def _role_of_name(name: str) -> SampleRole | None:
    if _NEGATIVE_WORD.search(name) or _NEGATIVE_ID.fullmatch(name):
        return SampleRole.NEGATIVE_CONTROL
    return SampleRole.POSITIVE_CONTROL if _POSITIVE_WORD.search(name) or _POSITIVE_ID.fullmatch(name) else None


def role_of_notes(taxon: Taxon, meta: Mapping[str, str]) -> SampleRole | None:
    """A control's name in place of a species, or in its type or note. After a species, such a word is its author."""
    if taxon.label and (_NEGATIVE_WORD.match(taxon.label) or _NEGATIVE_ID.fullmatch(taxon.label)):
        return SampleRole.NEGATIVE_CONTROL
    if taxon.label and _POSITIVE_WORD.match(taxon.label):
        return SampleRole.POSITIVE_CONTROL
    if meta and (stated := role_of_type(meta.get(Role.TYPE, ""))):
        return stated
    noted = bool(meta) and any(_NEGATIVE_WORD.search(meta.get(key, "")) for key in (Role.SAMPLE, "note"))
    return SampleRole.NEGATIVE_CONTROL if noted else None


def roles_of_rows(rows: Iterable[Record]) -> list[SampleRole | None]:
    """The role that each row of a sheet states, or that its id implies."""
    rows = list(rows)
    by_id = [role_of_id(row.id, row.well) for row in rows]
    if is_project_code(sum(map(bool, by_id)), len(rows)):
        by_id = [None] * len(rows)
    stated = [role_of_notes(row.taxon, row.meta) for row in rows]
    # A type of just "control" leaves it to the id which kind it is.
    return [
        named if named is SampleRole.POSITIVE_CONTROL and role is SampleRole.NEGATIVE_CONTROL else role or named
        for role, named in zip(stated, by_id, strict=True)
    ]


def controls_among(
    keys: Sequence[str], taxa: Sequence[Taxon], meta: Sequence[Mapping[str, str]], details: Mapping[str, Sample]
) -> dict[str, SampleRole]:
    """The role that was given to a sample goes first, then its type or note, and then its id."""
    samples = [details.get(key) or Sample(key=key, label=key) for key in keys]
    by_id = {one.key: role for one in samples if (role := role_of_id(one.label, one.well))}
    words = {key: re.sub(r"[\W\d_]+", "", details[key].label if key in details else key).casefold() for key in by_id}
    sizes = Counter([one.batch for one in samples])
    uses = Counter((one.batch, words[one.key]) for one in samples if one.key in words)
    found: dict[str, SampleRole] = {}
    for one, taxon, notes in zip(samples, taxa, meta, strict=True):
        role = one.role or (role_of_notes(taxon, notes) if taxon.label or notes else None)
        if not role and one.key in by_id and not is_project_code(uses[one.batch, words[one.key]], sizes[one.batch]):
            role = by_id[one.key]
        if role and role is not SampleRole.SPECIMEN:
            found[one.key] = role
    return found


def is_project_code(named_as_controls: int, samples: int) -> bool:
    """A word in most of a batch's ids is the code of a project."""
    return named_as_controls > max(MOST_CONTROLS, samples / 2)


def is_local_id(name: str, well: str) -> bool:
    """Wells, controls and serial numbers recur on every plate, so they name no specimen.

    `well` is the sample's own, if it is known. Without it, "M12" is rather a specimen than a well of a large plate.
    """
    if named := parse_well(name):
        return named == well or plate_shape([named]) == SMALL_PLATE
    return bool(_SERIAL.fullmatch(name) or role_of_id(name))


def repeated_specimens(samples: Iterable[Sample]) -> list[list[str]]:
    """The samples of one specimen. An id that repeats within one file is taken for a slip, unless a sheet lists it."""
    samples = list(samples)
    names = [sample.row.id if sample.row and sample.row.id else sample.label for sample in samples]
    if len(set(names)) == len(names):
        return []
    by_specimen: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for name, sample in zip(names, samples, strict=True):
        by_specimen["", name].append(sample)
    for (_, name), group in list(by_specimen.items()):
        if len(group) > 1 and is_local_id(name, group[0].well):
            for sample in by_specimen.pop(("", name)):
                by_specimen[f"on {(sample.row or sample).plate}", name].append(sample)
    return [
        [sample.key for sample in group]
        for group in by_specimen.values()
        if len(group) > 1
        and (len({(one.batch, one.file) for one in group}) > 1 or len({one.label for one in group}) == len(group))
    ]
