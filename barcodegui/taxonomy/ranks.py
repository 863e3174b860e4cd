"""The one list of ranks."""

from enum import StrEnum


class Rank(StrEnum):
    """From the highest to the lowest."""

    KINGDOM = "kingdom"
    PHYLUM = "phylum"
    CLASS = "class"
    ORDER = "order"
    FAMILY = "family"
    SUBFAMILY = "subfamily"
    TRIBE = "tribe"
    GENUS = "genus"
    SPECIES = "species"
    SUBSPECIES = "subspecies"

    depth: int  # 0 for the kingdom, and greater for each lower rank

    def __init__(self, _: str) -> None:
        self.depth = len(type(self).__members__)


ABOVE_GENUS = tuple(rank for rank in Rank if rank.depth < Rank.GENUS.depth)
MAIN_RANKS = tuple(rank for rank in Rank if rank not in (Rank.SUBFAMILY, Rank.TRIBE, Rank.SUBSPECIES))
TARGET_RANKS = (Rank.SPECIES, Rank.SUBSPECIES, Rank.GENUS)  # those that a method can be asked to assign to
