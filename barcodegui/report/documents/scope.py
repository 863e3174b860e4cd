"""What one report is about."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from barcodegui.evidence.tips import as_decided
from barcodegui.figures.parts import count
from barcodegui.identify.calls import Call, Run
from barcodegui.library.specimens import Samples
from barcodegui.project.model import Project
from barcodegui.project.season import controls, counted_samples, specimen_ids
from barcodegui.project.settings import describe_run


@dataclass(frozen=True)
class Scope:
    """Every section is written from this."""

    project: Project
    run: Run
    calls: tuple[Call, ...]  # of the samples that the user chose for the report, in the run's order
    brief: bool = False  # In a short report, a table keeps to its most important rows and says how many it left out.
    sections: tuple[str, ...] = ()  # the keys of those that the report has

    @cached_property
    def specimens(self) -> tuple[Call, ...]:
        """The calls that count: none of a control, and only the better one of a specimen that was sequenced again."""
        counted = set(counted_samples(self.project))
        return tuple(call for call in self.calls if call.query in counted)

    @cached_property
    def specimen_ids(self) -> Mapping[str, str]:
        """By sample, the id that its specimen has in the collection."""
        return specimen_ids(self.project)

    @cached_property
    def uncounted(self) -> list[str]:
        """What `specimens` leaves out, in words such as "2 controls"."""
        marked = controls(self.project)
        number = sum(call.query in marked for call in self.calls)
        numbers = {"control": number, "repeat sequence": len(self.calls) - len(self.specimens) - number}
        return [count(number, noun) for noun, number in numbers.items() if number]

    @cached_property
    def samples(self) -> Samples | None:
        """The placed samples. Those that were not chosen may be another client's, and stay out of the figures."""
        samples = self.project.samples
        if samples is None or self.is_whole:
            return samples
        return samples.take(np.array([samples.positions[call.query] for call in self.calls], np.int64))

    @property
    def is_whole(self) -> bool:
        return len(self.calls) == len(self.run.calls)

    @cached_property
    def anchors(self) -> Mapping[str, str]:
        """By sample, where its page of evidence is, if it has one. A plate that is mixed up is one finding."""
        review = [call for call in self.calls if call.needs_review] if "evidence" in self.sections else []
        review = [call for call in review if call.query not in self.project.mixed_up]
        return {call.query: f"sample-{number}" for number, call in enumerate(review, 1)}

    @cached_property
    def tip_calls(self) -> Mapping[str, Call]:
        """The calls that label samples in figures."""
        names = {call.query: made.named for call in self.calls if (made := self.project.decision(call.query)).decided}
        return as_decided({call.query: call for call in self.calls}, names)

    @cached_property
    def opinions(self) -> Mapping[str, Mapping[str, Call]]:
        """Other methods' calls, by the method's title and then by sample."""
        return {describe_run(run).title: {call.query: call for call in run.calls} for run in self.project.opinions()}
