"""The library as it was read, with the user's corrections kept apart from it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from weakref import WeakValueDictionary

from barcodegui.taxonomy.ranks import Rank
from barcodegui.taxonomy.taxon import Taxon

if TYPE_CHECKING:
    from barcodegui.core.job import Job
    from barcodegui.io.import_result import ImportResult
    from barcodegui.library.specimens import Reference

LIBRARY_EXTENSION = ".barcodelib"
Check = tuple[str, str]  # a kind of finding or `VERIFIED`, and the specimen or species that a person has looked at
VERIFIED = "name"


def is_library_file(path: Path) -> bool:
    return path.suffix.lower() == LIBRARY_EXTENSION


@dataclass(frozen=True, slots=True)
class Amendment:
    """A correction to one library specimen."""

    taxon: Taxon | None = None  # its new name
    excluded: bool = False
    note: str = ""
    date: str = field(default="", compare=False)  # when it was made, if that may be long before it is saved


@dataclass(frozen=True)
class FileVersion:
    """The version of a library file that a library came from, and the curation that has reached the file."""

    path: str
    number: int
    identity: str  # the same in all versions of one library
    stamp: str  # new in each version, so that two copies that have gone separate ways are told apart
    curation: Mapping[str, Amendment] = field(default_factory=dict)
    checked: tuple[Check, ...] = ()
    added: tuple[str, ...] = ()


class RawFiles(Protocol):
    """Files from which a library's raw records can be read again."""

    @property
    def are_unchanged(self) -> bool: ...

    def read(self, job: Job) -> list[ImportResult]: ...


@dataclass(frozen=True, eq=False)
class Library:
    name: str
    source: Reference  # before curation
    curation: Mapping[str, Amendment] = field(default_factory=dict)  # by id
    added: tuple[str, ...] = ()  # the specimens of `source` that were the user's samples
    checked: tuple[Check, ...] = ()
    file: FileVersion | None = None
    sources: RawFiles | None = None  # the files that it was read from in this session

    @property
    def reference(self) -> Reference:
        """The curated library, which is what methods see."""
        return _curated(self.source, _SameCuration(self.curation)) if self.curation else self.source

    def is_curated_as(self, other: Library | None) -> bool:
        """Whether the two have the same `reference`, which this tells without making it."""
        return other is not None and other.source is self.source and other.curation is self.curation

    def prepared(self) -> Library:
        """Itself, with what the window first asks of it worked out. A worker calls this, so that none need wait."""
        reference = self.reference
        _ = reference.species, reference.checksum
        return self

    @property
    def verified(self) -> set[str]:
        """The specimens whose names the lab vouches for."""
        return {subject for kind, subject in self.checked if kind == VERIFIED}.union(self.added)

    @cached_property
    def unsaved(self) -> int:
        """How many changes have not reached the library's file."""
        if self.file is None:
            return 0
        amended = {specimen for specimen, _ in self.curation.items() ^ self.file.curation.items()}
        return len(amended) + len({*self.checked} ^ {*self.file.checked}) + len({*self.added} - {*self.file.added})

    @property
    def title(self) -> str:
        """Its name with its version, and whether it has been changed since."""
        return f"{self.name}, with changes" if self.unsaved else self.name

    def amended(self, amendments: Mapping[str, Amendment | None]) -> Library:
        """`None` restores a specimen."""
        merged = {**self.curation, **amendments}
        return replace(self, curation={specimen: change for specimen, change in merged.items() if change})

    def at_rank(self, rank: Rank) -> Library:
        return replace(self, source=replace(self.source, rank=rank))

    def with_checks(self, made: Collection[Check] = (), withdrawn: Collection[Check] = ()) -> Library:
        return replace(self, checked=tuple(sorted({*self.checked, *made}.difference(withdrawn))))

    def emptied_locus(self) -> str:
        """The name of a locus whose every sequence is excluded, if there is one."""
        gone = {specimen for specimen, change in self.curation.items() if change.excluded}
        loci = (locus for locus in self.source.loci if locus.alignment.ids)
        return next((locus.name for locus in loci if gone.issuperset(locus.alignment.ids)), "")


@dataclass(frozen=True, eq=False)
class _SameCuration:
    """Compares by identity, so that a check or a save does not make the curated library, and its audit, afresh."""

    amendments: Mapping[str, Amendment]

    def __hash__(self) -> int:
        return id(self.amendments)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SameCuration) and other.amendments is self.amendments


_in_use: WeakValueDictionary[tuple[Reference, _SameCuration], Reference] = WeakValueDictionary()


@lru_cache(maxsize=2)  # not kept on each Library, or the undo history would hold a copy for every step
def _curated(source: Reference, curation: _SameCuration) -> Reference:
    """One that something still holds is never made again, however many others have been made since."""
    if (held := _in_use.get((source, curation))) is not None:
        return held
    renamed = {specimen: change.taxon for specimen, change in curation.amendments.items() if change.taxon}
    excluded = {specimen for specimen, change in curation.amendments.items() if change.excluded}
    curated = source.curated(renamed, excluded)
    return source if curated is source else _in_use.setdefault((source, curation), curated)
