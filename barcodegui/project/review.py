"""The review queue: which samples are listed, and in what order."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from barcodegui.evidence.tips import as_decided
from barcodegui.identify.calls import Call, Verdict
from barcodegui.identify.clusters.clustering import Cluster
from barcodegui.library.samples import Sample
from barcodegui.project.decisions import Decision
from barcodegui.project.model import Project
from barcodegui.project.season import controls, sample_columns, specimen_id, superseded
from barcodegui.taxonomy.identification import NO_IDENTIFICATION, Identification

ALL_SAMPLES, BY_NAME = "All samples", "By name"
_URGENCY = {Verdict.DOUBTFUL: 0, Verdict.UNKNOWN: 1, Verdict.CONFIDENT: 2, Verdict.UNUSABLE: 3}


class _Labelled(Mapping[str, Call]):
    """The calls as figures name them, with the user's decisions. A figure asks for only a few."""

    def __init__(self, calls: Mapping[str, Call], project: Project) -> None:
        self._calls, self._project = calls, project

    def __getitem__(self, sample: str) -> Call:
        call, made = self._calls[sample], self._project.decision(sample)
        return as_decided({sample: call}, {sample: made.named})[sample] if made.decided else call

    def __iter__(self) -> Iterator[str]:
        return iter(self._calls)

    def __len__(self) -> int:
        return len(self._calls)


@dataclass(frozen=True)
class Titles:
    """What lists call the samples. A key may bear a suffix that the lab never wrote, so it is the last resort."""

    details: Mapping[str, Sample] = field(default_factory=dict)

    def of(self, key: str) -> str:
        """Its label, with its plate if only that tells it from the samples of the same label."""
        if (sample := self.details.get(key)) is None:
            return key
        if self._labels[sample.label] == 1:
            return sample.label
        if sample.plate and self._labels_on_plates[sample.label, sample.plate] == 1:
            return f"{sample.label} · {sample.plate}"
        return key

    def with_specimen(self, key: str) -> str:
        """The same, followed by any other id that the sample sheet gives its specimen."""
        sample = self.details.get(key)
        if sample is None or (specimen := specimen_id(sample)) in (key, sample.label):
            return self.of(key)
        return f"{self.of(key)} · {specimen}"

    @cached_property
    def _labels(self) -> Counter[str]:
        return Counter(sample.label for sample in self.details.values())

    @cached_property
    def _labels_on_plates(self) -> Counter[tuple[str, str]]:
        return Counter((sample.label, sample.plate) for sample in self.details.values())


@dataclass(frozen=True)
class Review:
    """A project's calls, ready to be looked up by sample. A sample added since the run has none."""

    project: Project
    ids: tuple[str, ...]
    calls: dict[str, Call]
    changed: dict[str, Call]  # the previous run's, where it differs
    flagged: frozenset[str]  # those whose call needs review
    titles: Titles = field(default_factory=Titles)
    _searched: dict[str, str] = field(default_factory=dict, compare=False, repr=False)  # `following` keeps these texts

    @classmethod
    def of(cls, project: Project) -> "Review":
        calls = {call.query: call for call in project.assignment.calls} if project.assignment else {}
        flagged = frozenset(sample for sample, call in calls.items() if call.needs_review)
        return cls(project, project.sample_ids, calls, project.changed_calls(), flagged, Titles(project.details))

    def following(self, project: Project) -> "Review":
        parts = ("assignment", "records", "samples", "details")
        same = all(getattr(project, part) is getattr(self.project, part) for part in parts)
        return replace(self, project=project) if same else Review.of(project)

    @property
    def labelled(self) -> Mapping[str, Call]:
        return _Labelled(self.calls, self.project)

    def counts(self) -> Counter[Verdict]:
        return Counter(call.verdict for call in self.calls.values())

    @property
    def members(self) -> Mapping[str, tuple[str, ...]]:
        """The samples of each cluster, by code."""
        return self.project.clustering.members if self.project.clustering else {}

    @property
    def clusters(self) -> Mapping[str, Cluster]:
        return self.project.clustering.clusters if self.project.clustering else {}

    def cluster_size(self, cluster: Cluster) -> tuple[int, int]:
        """How many of its samples count, and how many others were superseded by a better read of their specimen."""
        repeats = len(self._superseded.intersection(cluster.samples)) if self._superseded else 0
        return len(cluster.samples) - repeats, repeats

    @cached_property
    def _superseded(self) -> frozenset[str]:
        return frozenset(superseded(self.project))

    def cluster_of(self, sample: str) -> Cluster | None:
        clustering = self.project.clustering
        return clustering.clusters.get(clustering.code_of.get(sample, "")) if clustering else None

    def cluster_name(self, samples: Sequence[str]) -> Identification:
        """The commonest name that a person gave these samples or, failing that, that the run did."""
        decided = [made.named for made in self.decisions_on(samples)]
        undecided = samples if not decided else [s for s in samples if not self.project.decision(s).decided]
        names = [named for named in decided if named.taxa] or self.proposed(undecided)
        labels = [named.label for named in names]
        commonest = [label for label, _ in Counter(labels).most_common(2) if label]
        return names[labels.index(commonest[0])] if commonest else NO_IDENTIFICATION

    def decisions_on(self, samples: Sequence[str]) -> list[Decision]:
        """Those that have been made. A cluster may have thousands of samples, and its row asks at every paint."""
        return [made for made in filter(None, map(self.project.decisions.get, samples)) if made.action]

    def proposed(self, samples: Sequence[str]) -> list[Identification]:
        """The run's names for those of these samples that it has called."""
        return [call.named for call in filter(None, map(self.calls.get, samples))]

    def most_urgent(self, samples: Sequence[str]) -> Verdict | None:
        """The verdict among these samples that most needs a person."""
        return min(
            {call.verdict for call in filter(None, map(self.calls.get, samples))},
            key=_URGENCY.__getitem__,
            default=None,
        )

    @cached_property
    def waiting(self) -> frozenset[str]:
        """The samples that await review."""
        return self.flagged - {sample for sample, made in self.project.decisions.items() if made.decided}

    @cached_property
    def waiting_clusters(self) -> int:
        """A sample that is in no cluster counts as one."""
        code_of = self.project.clustering.code_of if self.project.clustering else {}
        codes = list(map(code_of.get, self.waiting))
        return len(set(codes) - {None}) + codes.count(None)

    def awaits(self, sample: str) -> bool:
        return sample in self.flagged and not self.project.decision(sample).decided

    def disputed(self, sample: str) -> bool:
        """The run is confident of another name than the user's."""
        made, call = self.project.decision(sample), self.calls.get(sample)
        return bool(made.decided and call and call.verdict is Verdict.CONFIDENT and call.identification != made.name)

    def named(self, sample: str) -> Identification:
        """The user's identification of a sample, or else the program's."""
        call = self.calls.get(sample)
        return self.project.final_name(call).named if call else self.project.decision(sample).named

    def name(self, sample: str) -> str:
        return self.named(sample).label

    def listed(self, verdicts: Collection[Verdict], show: str, search: str, order: str) -> list[str]:
        """No verdicts means all. `show` is one of `FILTERS`, and `order` one of `ORDERS`."""
        return sorted(self._matching(verdicts, show, search), key=lambda sample: ORDERS[order](self, sample))

    def grouped(self, verdicts: Collection[Verdict], show: str, search: str, order: str) -> dict[str, tuple[str, ...]]:
        """As `listed`, for the clusters in which any sample matches. `order` is one of `CLUSTER_ORDERS`.

        Each is given by its first sample, with all its samples. One that is in no cluster stands alone.
        """
        code_of, members = self.project.clustering.code_of if self.project.clustering else {}, self.members
        matching = self._matching(verdicts, show, search)
        groups = {held[0]: held for held in (members[code_of[s]] if s in code_of else (s,) for s in matching)}
        return dict(sorted(groups.items(), key=lambda item: CLUSTER_ORDERS[order](self, item[1])))

    def _matching(self, verdicts: Collection[Verdict], show: str, search: str) -> Sequence[str]:
        ids = self.ids if show == ALL_SAMPLES else [sample for sample in self.ids if FILTERS[show](self, sample)]
        if verdicts:
            ids = [sample for sample in ids if sample in self.calls and self.calls[sample].verdict in verdicts]
        if words := search.casefold().split():
            ids = [sample for sample in ids if all(map(self._text(sample).__contains__, words))]
        return ids

    def _stake(self, samples: Sequence[str]) -> float:
        """The samples whose names hang on a decision about their cluster. They count double where it may be wrong."""
        cluster = self.cluster_of(samples[0])
        if cluster is None:  # A failed read or a control concerns no species, so it comes after the clusters in doubt.
            return 0.5 if samples[0] in self.flagged else 0
        flagged = len(self.flagged.intersection(samples)) if self.calls else len(samples)
        in_doubt = cluster.unstable or (flagged and self.most_urgent(samples) is Verdict.DOUBTFUL)
        return 2 * flagged if in_doubt else flagged

    def _text(self, sample: str) -> str:
        """What a search looks in. The part that no decision or change of clusters alters is made once."""
        if sample not in self._searched:
            call = self.calls.get(sample)
            said = (call.identification, call.field_name, *(flag.kind for flag in call.flags)) if call else ()
            known = [*sample_columns(self.project, sample).values(), self.place(sample), self.role(sample)]
            self._searched[sample] = "\t".join((sample, *said, *known)).casefold()
        code = self.project.clustering.code_of.get(sample, "") if self.project.clustering else ""
        made = self.project.decisions.get(sample)
        changeable = f"{code}\t{made.name}\t{made.note}" if made else code
        return f"{self._searched[sample]}\t{changeable.casefold()}"

    def place(self, sample: str) -> str:
        """Its plate and well, if it has a well."""
        details = self.project.details.get(sample)
        return f"{details.plate} {details.well}" if details and details.well else ""

    def role(self, sample: str) -> str:
        """The kind of control that it is, or nothing."""
        return controls(self.project).get(sample, "")

    def _probability(self, sample: str) -> float:
        call = self.calls.get(sample)
        return -1 if call is None or call.identification_probability is None else call.identification_probability

    def _urgency(self, sample: str) -> int:
        """The samples of a mixed-up plate wait for it to be mended, so they follow the others that need review."""
        if sample not in self.flagged:
            return len(_URGENCY) + 1
        return len(_URGENCY) if sample in self.project.mixed_up else _URGENCY[self.calls[sample].verdict]


FILTERS: dict[str, Callable[[Review, str], bool]] = {
    ALL_SAMPLES: lambda review, sample: True,
    "Needs review": Review.awaits,
    "Undecided": lambda review, sample: not review.project.decision(sample).decided,
    "Decided": lambda review, sample: review.project.decision(sample).decided,
    "With a note": lambda review, sample: bool(review.project.decision(sample).note),
    "Changed calls": lambda review, sample: sample in review.changed,
    "Against my decision": Review.disputed,
}
ORDERS: dict[str, Callable[[Review, str], Any]] = {
    "Doubtful first": Review._urgency,
    "Input order": lambda review, sample: 0,
    BY_NAME: lambda review, sample: (not review.name(sample), review.name(sample).casefold()),
    "By probability": Review._probability,
}
CLUSTER_ORDERS: dict[str, Callable[[Review, Sequence[str]], Any]] = {
    "Most at stake": lambda review, samples: (-review._stake(samples), -len(samples)),
    "Largest first": lambda review, samples: -len(samples),
    BY_NAME: lambda review, samples: (not (name := review.cluster_name(samples).label), name.casefold()),
    "Input order": lambda review, samples: 0,
}
