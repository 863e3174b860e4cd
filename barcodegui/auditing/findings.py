"""What the audit reports."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from barcodegui.core.table import Table


class Problem(StrEnum):
    """The worst first: by how surely it leads to a wrong name, and how surely it is an error."""

    OUTLIER = "far from its genus"
    MISLABEL = "likely mislabel"
    MISSPELLING = "likely misspelling"
    POSSIBLE_MISLABEL = "possible mislabel"
    DISCORDANT = "loci disagree"
    STOP_CODON = "stop codon"
    SHARED = "shared barcode"
    SPLIT = "deep split"
    NOT_MONOPHYLETIC = "not monophyletic"
    FRAMESHIFT = "frameshift"
    DUPLICATE = "duplicate record"
    SHORT = "short sequence"


@dataclass(frozen=True)
class Finding:
    problem: Problem
    specimens: tuple[str, ...]  # those that it concerns; the first is the one to look at
    species: str
    detail: str
    locus: str = ""
    name: str = ""  # the name that they should probably bear
    weight: float = 0.0  # ranks it among findings of its kind

    @property
    def id(self) -> str:
        return self.specimens[0]

    @property
    def check(self) -> tuple[str, str]:
        """What marks it as "checked, keep". It outlasts new specimens of a species."""
        return self.problem.value, self.species if self.problem in _OF_SPECIES else self.id

    @property
    def suggestion(self) -> str:
        return self.name or _ADVICE[self.problem]


_OF_SPECIES = (Problem.MISSPELLING, Problem.SHARED, Problem.SPLIT, Problem.NOT_MONOPHYLETIC)
_ADVICE = {
    Problem.OUTLIER: "resequence, or exclude",
    Problem.DISCORDANT: "resequence, or exclude",
    Problem.STOP_CODON: "check the trace, or exclude",
    Problem.FRAMESHIFT: "check the trace, or exclude",
    Problem.SHARED: "check the names, or add a locus",
    Problem.SPLIT: "check the vouchers",
    Problem.NOT_MONOPHYLETIC: "look at the tree",
    Problem.DUPLICATE: "keep one",
    Problem.SHORT: "resequence, or exclude",
}


@dataclass(frozen=True)
class Audit:
    findings: tuple[Finding, ...]  # worst first
    notes: tuple[str, ...] = ()

    def without(self, checked: Collection[tuple[str, str]]) -> "Audit":
        """The findings that nobody has marked as "checked, keep"."""
        marks = set(checked)
        left = tuple(finding for finding in self.findings if finding.check not in marks)
        if len(left) == len(self.findings):
            return self
        return Audit(left, (*self.notes, f"Findings marked as checked: {len(self.findings) - len(left):,}."))

    def table(self) -> Table:
        rows = [
            (f.id, f.species, f.problem.value, f.suggestion, f.detail, f.locus, len(f.specimens)) for f in self.findings
        ]
        return Table("Findings", ("id", "species", "problem", "suggestion", "detail", "locus", "specimens"), rows)
