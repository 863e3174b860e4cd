"""What is said of each sample. Doubt is data."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum

from barcodegui.core.parameters import Value
from barcodegui.core.table import Cell, Table
from barcodegui.core.values import value
from barcodegui.identify.constants import PRIOR_SAMPLES
from barcodegui.identify.plate_findings import PlateFinding
from barcodegui.library.specimens import Flag
from barcodegui.taxonomy.identification import NO_IDENTIFICATION, Identification
from barcodegui.taxonomy.ranks import Rank

NONE_OF_THESE = "none of these"
SHARED_PROBABILITY = (
    "All methods read the same barcodes and share one model of probability, so their agreement is not independent "
    "proof of a name."
)


class Verdict(StrEnum):
    CONFIDENT = "confident"
    DOUBTFUL = "doubtful"
    UNKNOWN = "unknown"
    UNUSABLE = "unusable"


@value
class Candidate:
    species: str
    probability: float  # that the sample belongs to it
    support: float  # the method's own score, from 0 to 1
    distance: float | None  # to its nearest specimen, in substitutions per site
    nearest: str  # that specimen's id
    specimens: int  # in the library
    values: Mapping[str, Cell] = field(default_factory=dict)  # the method's own columns, such as risk and θ
    range_km: float | None = None  # from the sample to the species' nearest record, where both have coordinates
    listed: bool | None = None  # whether it is on the checklist, if there is one


def chance_of_none(candidates: Iterable[Candidate]) -> float:
    """Nearly all of it is the chance of a species that the library lacks."""
    return max(0.0, 1 - sum(candidate.probability for candidate in candidates))


@value
class RankCall:
    """The library's likeliest taxon at one rank, whether or not it is safe."""

    rank: Rank
    name: str
    probability: float  # that the sample is in it


class Decider(StrEnum):
    """Evidence other than the barcode, without which a name would not have been confident."""

    COORDINATES = "coordinates"
    COUNTRY = "country"
    CHECKLIST = "checklist"


@value
class LocusCall:
    locus: str
    species: str
    distance: float | None
    conflict: bool  # it speaks against the call
    deciding: bool = False  # the reason quotes its distances


@value
class Call:
    query: str
    verdict: Verdict
    reason: str
    _: KW_ONLY
    named: Identification = NO_IDENTIFICATION  # what may go on the label
    identification_probability: float | None = None  # that the sample is that taxon, or one of those, or within it
    ranks: tuple[RankCall, ...] = ()  # for each rank above the run's own, highest first
    species: str = ""  # the method's own pick
    probability: float | None = None  # that the pick is right
    nearest: str = ""  # id of the nearest library specimen, named or not
    distance: float | None = None  # to it
    overlap: int = 0  # sites compared with it
    candidates: tuple[Candidate, ...] = ()  # the pick first, then by probability
    tied: tuple[str, ...] = ()  # all the species that the method could not tell apart, if several
    loci: tuple[LocusCall, ...] = ()  # filled where the library has several
    flags: tuple[Flag, ...] = ()
    field_name: str = ""  # the identification that the sample arrived with
    method_note: str = ""  # how the method came to its pick, such as CART's key
    method_doubt: str = ""  # why the method's own published rule doubts the pick
    on_neighbourhood: bool = False  # the method was fitted to the references around the sample, not to the library
    decided_by: tuple[Decider, ...] = ()
    references: tuple[str, ...] = ()  # ids of the library's records of any further taxa that the reason may name
    unsequenced: tuple[str, ...] = ()  # species of its genus that are on the checklist and not in the library

    @property
    def identification(self) -> str:
        """`named`, as it is written."""
        return self.named.label

    @property
    def deciding_locus(self) -> str | None:
        """Of several, the one that the reason quotes."""
        return next((one.locus for one in self.loci if one.deciding), None)

    @property
    def needs_review(self) -> bool:
        return self.verdict is not Verdict.CONFIDENT or any(flag.severe for flag in self.flags)


@dataclass(frozen=True)
class Reliability:
    """How often the library's own specimens, left out, got the right name at each stated probability."""

    stated: tuple[float, ...] = ()
    observed: tuple[float, ...] = ()
    trials: tuple[int, ...] = ()
    note: str = ""


class ShareSource(StrEnum):
    SET = "set"  # by the user
    SAMPLES = "samples"
    LIBRARY = "library"  # the samples were too few to outweigh its estimate

    @classmethod
    def of(cls, samples: float) -> "ShareSource":
        return cls.SAMPLES if samples > PRIOR_SAMPLES else cls.LIBRARY


@dataclass(frozen=True)
class MissingShare:
    """The share of a run's samples whose taxon at one rank is not in the library."""

    rank: Rank
    share: float
    source: ShareSource

    @property
    def sentence(self) -> str:
        share = f"{self.share:.0%} of the samples"
        lacking = f"belong to {'an' if self.rank is Rank.ORDER else 'a'} {self.rank} that the library lacks"
        if self.source is ShareSource.SET:
            return f"As you set, the probabilities assume that {share} {lacking}."
        if self.source is ShareSource.SAMPLES:
            return f"Judging by their matches, about {share} {lacking}. The probabilities allow for that."
        return f"The probabilities assume that about {share} {lacking}. With so few, that is judged from the library."


@dataclass(frozen=True, kw_only=True)
class Run:
    """The calls, in the samples' order, and all that is needed to repeat them."""

    id: int = 0  # its number in its project, from 1
    second_opinion: bool = False  # it was asked for beside the project's calls, and does not replace them
    calls: tuple[Call, ...] = ()
    method: str
    parameters: Mapping[str, Value]
    policy: Mapping[str, Value]  # the settings behind the verdicts
    rank: str
    seed: int
    library_checksum: str
    samples_checksum: str
    version: str
    created: str  # ISO 8601
    notes: tuple[str, ...] = ()  # how the method was run, such as on neighbourhoods
    tables: tuple[Table, ...] = ()  # the method's own results, such as the AIC table
    reliability: Reliability = Reliability()
    missing: tuple[MissingShare, ...] = ()  # from the run's own rank upwards
    constants: Mapping[str, float] = field(default_factory=dict)  # the fixed numbers that decided the calls
    plates: tuple[PlateFinding, ...] = ()  # what is wrong with the plates and their controls, the worst first
    checklist: str = ""  # its name
    checklist_checksum: str = ""  # empty if there was none
