"""Which sample is which: their keys and labels, the batches that they came in, and their plates, wells and roles.

A sample's key is given when it is first placed, and then stays. It is the id that it came with, with a suffix if
another sample has that key. Calls, flags and decisions refer to samples by their keys.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum

from barcodegui.core.notices import Notice
from barcodegui.core.values import value
from barcodegui.io.records import Record


class SampleRole(StrEnum):
    SPECIMEN = "specimen"
    NEGATIVE_CONTROL = "negative control"
    POSITIVE_CONTROL = "positive control"


@value
class Sample:
    """What is known of a sample apart from its sequences. No change of library alters it."""

    _: KW_ONLY
    key: str
    label: str  # what the lab calls it; two samples may share one
    file: str = ""  # that of its first record
    batch: int = 0  # the number of its `Batch`, or 0
    plate: str = ""
    well: str = ""  # such as "A01"
    role: SampleRole | None = None  # none until a sheet or the user has said
    role_by_hand: bool = False  # the user has said, which no sheet overrules
    row: Record | None = None  # what the sample sheets say of it: the specimen's id, field name, place and columns


@dataclass(frozen=True)
class Vacancy:
    """A row of a sample sheet that has no sequence: a failed well, a clean control, or a plate still to come."""

    row: Record
    role: SampleRole


@dataclass(frozen=True, kw_only=True)
class Batch:
    """The samples that were added at one time."""

    number: int  # from 1
    name: str  # of the files
    notices: tuple[Notice, ...] = ()  # what the reader left out, guessed or repaired
    sources: tuple[str, ...] = ()  # the files and folders that were taken for plates, each as "folder/name"
    files: tuple[str, ...] = ()  # all that were read, tables of read counts too


def details_of(records: Sequence[Record], known: Mapping[str, Sample]) -> dict[str, Sample]:
    """The samples of these records, by key. A new one is described by its first record."""
    details: dict[str, Sample] = {}
    for record in records:
        if (key := record.key) not in details:
            details[key] = known.get(key) or Sample(
                key=key,
                label=record.id.removeprefix(f"{record.plate}/"),  # Traces of one name were told apart by folder.
                file=record.origin.file,
                batch=record.batch,
                plate=record.plate,
                well=record.well,
            )
    return details
