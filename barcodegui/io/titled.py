"""What the formats with one title a sequence have in common."""

from dataclasses import dataclass, field


@dataclass
class Titled:
    titles: list[str] = field(default_factory=list)
    sequences: list[str] = field(default_factory=list)  # already through `sequences.clean`
    remarks: list[str] = field(default_factory=list)  # for notices
