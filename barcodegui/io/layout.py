"""What each header field or table column means: the program's guess, or the user's correction."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from barcodegui.core.patterns import lazy_pattern

TRACE = "trace"  # the `Part.format` of an .ab1 file
EXAMPLES = 20  # headers or rows kept in a `Part`
# Keys of `Record.meta` that are found by their content, and that no column is given.
CLUSTER_AT_UNITE, CURATION, DOWNLOAD = "species hypothesis", "curation", "download"
SPECIES_HYPOTHESIS = lazy_pattern(r"SH\d{6,}\.\d+[A-Z]{2}")
RENAMED_MARK, CURATED_MARK = "renamed by user", "curated library"  # the last field of a header in a library's export
LOCUS_TAG, LINEAGE_TAG = "locus=", "lineage="  # start the fields before it, as in "locus=H3|lineage=family__Phoridae"


class Role(StrEnum):
    """From `SAMPLE` on, the value is the key in `Record.meta`."""

    IGNORE = "ignore"
    ID = "id"
    SPECIES = "species"
    GENUS = "genus"
    SUBSPECIES = "subspecies"
    IDENTIFICATION = "identification"  # a name of any rank, used where the species is empty
    QUALIFIER = "qualifier"  # "cf." or "aff.", as in Darwin Core
    LINEAGE = "classification"
    KINGDOM = "kingdom"
    PHYLUM = "phylum"
    CLASS = "class"
    ORDER = "order"
    FAMILY = "family"
    SUBFAMILY = "subfamily"
    TRIBE = "tribe"
    SEQUENCE = "sequence"
    LOCUS = "locus"
    READS = "reads"  # the counts at one site of an ASV or OTU table
    SAMPLE = "sample"
    VOUCHER = "voucher"
    ACCESSION = "accession"
    BIN = "bin"
    COUNTRY = "country"
    LOCALITY = "locality"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    COORDINATES = "coordinates"
    DATE = "date"
    COLLECTOR = "collector"
    INSTITUTION = "institution"
    TYPE = "type"  # such as "negative control"
    PLATE = "plate"
    WELL = "well"


_ROLES = list(Role)
TAXON_ROLES = frozenset(_ROLES[_ROLES.index(Role.SPECIES) : _ROLES.index(Role.SEQUENCE)])
META_ROLES = frozenset(_ROLES[_ROLES.index(Role.SAMPLE) :])


@dataclass(frozen=True)
class Fields:
    """One role for each column, or for each piece of a header cut at `separator`. Pieces of one role are joined."""

    roles: tuple[Role, ...]
    separator: str = ""
    from_end: bool = False  # spare pieces of a header go to the first field, not to the last

    def with_role(self, index: int, role: Role) -> "Fields":
        return replace(self, roles=(*self.roles[:index], role, *self.roles[index + 1 :]))

    def split(self, title: str) -> list[str]:
        if not self.separator:
            return [title]
        cut = title.rsplit if self.from_end else title.split
        pieces = cut(None if self.separator == " " else self.separator, len(self.roles) - 1)
        padding = [""] * (len(self.roles) - len(pieces))
        return padding + pieces if self.from_end else pieces + padding


@dataclass(frozen=True)
class Layout:
    """The user's corrections."""

    fields: Mapping[str, Fields] = field(default_factory=dict)  # by `Part.name`
    pairing: Mapping[str, str] = field(default_factory=dict)  # the specimen of each trace file


@dataclass(frozen=True)
class Part:
    """One file or sheet, with what is needed to correct its reading."""

    name: str
    format: str
    titles: tuple[str, ...] = ()  # a few headers, for formats that have them
    headings: tuple[str, ...] = ()  # for tables, as are the next two
    rows: tuple[tuple[str, ...], ...] = ()
    roles: tuple[Role, ...] = ()  # as guessed
