"""What is known of a specimen apart from its name: its voucher, place, date and collector."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from barcodegui.core.text import printable
from barcodegui.io.coordinates import coordinates_of
from barcodegui.project.model import Project
from barcodegui.taxonomy.vocabulary import is_blank


@dataclass(frozen=True)
class SpecimenFacts:
    meta: Mapping[str, str]  # by `Role`

    def get(self, role: str) -> str:
        """On one line, and empty for such entries as "NA"."""
        return _tidied(value) if (value := self.meta.get(role)) else ""

    @cached_property
    def point(self) -> tuple[float, float] | None:
        return coordinates_of(self.meta)


@lru_cache(maxsize=4096)  # Sites, dates and collectors recur.
def _tidied(value: str) -> str:
    value = " ".join(printable(value).split())
    return "" if is_blank(value) else value


def specimen_facts(project: Project, sample: str) -> SpecimenFacts:
    samples = project.samples
    return SpecimenFacts(samples.meta[samples.positions[sample]] if samples and sample in samples.positions else {})
