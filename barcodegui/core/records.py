"""Sequences as they come out of a file, before any alignment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from barcodegui.core.arrays import Ints
from barcodegui.core.taxon import NO_TAXON, Taxon

NO_META: Mapping[str, str] = {}


@dataclass(frozen=True, eq=False)
class Trace:
    """One Sanger read with its chromatogram, in the direction it was read."""

    name: str
    bases: str
    quality: Ints
    peaks: Ints  # where each base lies in `signal`
    signal: Ints  # one row each for A, C, G and T
    reverse: bool
    kept: tuple[int, int]  # the range of `bases` left after trimming


@dataclass(slots=True)
class Record:
    """Treat as immutable; it is not frozen only because a million frozen ones are slow to make."""

    id: str
    sequence: str  # upper-case IUPAC letters, and "-" for gaps and padding
    taxon: Taxon = NO_TAXON
    locus: str = ""
    meta: Mapping[str, str] = field(default_factory=lambda: NO_META)  # voucher, locality, bin and so on
    traces: tuple[Trace, ...] = ()

    @property
    def length(self) -> int:
        return len(self.sequence) - self.sequence.count("-")


@dataclass(frozen=True)
class Notice:
    """Something that was left out, guessed or repaired, and the records it concerns."""

    text: str
    records: tuple[str, ...] = ()
    source: str = ""

    def __str__(self) -> str:
        more = f" and {len(self.records) - 10} more" if len(self.records) > 10 else ""
        named = f": {', '.join(self.records[:10])}{more}" if self.records else ""
        return f"{self.source + ': ' if self.source else ''}{self.text}{named}"
