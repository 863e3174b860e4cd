"""A name, as far as it is known."""

from barcodegui.core.values import value
from barcodegui.taxonomy.ranks import Rank


@value
class Taxon:
    label: str = ""  # as written, with subgenus and authority
    genus: str = ""
    species: str = ""  # "Aus bus", "Aus sp. A" or "Aus cf. bus"; empty if not known to species
    subspecies: str = ""  # "Aus bus cus"
    provisional: bool = False
    compared_with: str = ""  # "Aus bus" for "Aus cf. bus"
    lineage: tuple[tuple[Rank, str], ...] = ()  # the taxa above the genus, highest first

    @property
    def family(self) -> str:
        return dict(self.lineage).get(Rank.FAMILY, "")

    @property
    def path(self) -> tuple[tuple[Rank, str], ...]:
        """Each rank at which it has a name, with that name, highest first."""
        path = self.lineage
        if self.genus:
            path += ((Rank.GENUS, self.genus),)
        if self.species:
            path += ((Rank.SPECIES, self.species),)
        return (*path, (Rank.SUBSPECIES, self.subspecies)) if self.subspecies else path

    def name_at(self, rank: Rank) -> str:
        """The name to identify by, or nothing if it is not known that far."""
        if rank is Rank.SPECIES:
            return self.species
        if rank is Rank.SUBSPECIES:
            return self.subspecies or self.species
        return self.genus if rank is Rank.GENUS else dict(self.lineage).get(rank, "")

    def __str__(self) -> str:
        return self.subspecies or self.species or self.label


NO_TAXON = Taxon()
