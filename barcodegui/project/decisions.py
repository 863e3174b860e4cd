"""What the user has said about a sample."""

from dataclasses import dataclass
from enum import StrEnum


class Action(StrEnum):
    UNDECIDED = ""  # there may still be a note
    ACCEPTED = "accepted"
    RENAMED = "renamed"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class Decision:
    """The name is kept as it was when decided, so that no later run can change it."""

    action: Action = Action.UNDECIDED
    name: str = ""  # empty if rejected
    note: str = ""
    determiner: str = ""
    date: str = ""  # ISO 8601

    @property
    def decided(self) -> bool:
        return self.action is not Action.UNDECIDED


UNDECIDED = Decision()


@dataclass(frozen=True, slots=True)
class FinalName:
    name: str  # what goes on the label; may be empty
    by_user: bool
