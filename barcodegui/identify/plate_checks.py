"""A few findings for each plate: mix-ups, controls that hold a sequence, and wells that took their neighbour's DNA."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import log

import numpy as np

from barcodegui.core.arrays import Ints
from barcodegui.core.job import Job
from barcodegui.core.text import listed
from barcodegui.identify.calls import Call, Verdict
from barcodegui.identify.contamination import field_disagreement
from barcodegui.identify.control_checks import same_sequence, shared_with_controls
from barcodegui.identify.plate_findings import PlateFault, PlateFinding
from barcodegui.identify.plate_fit import ACCUSING_ODDS, UNNAMED, Fit, Layout, Reads, best_slip, fit_of
from barcodegui.io.wells import plate_shape, plate_title, position_of, well_at
from barcodegui.library.samples import SampleRole
from barcodegui.library.specimens import Effect, Flag, FlagKind, Reference, Samples
from barcodegui.taxonomy.ranks import Rank
from barcodegui.taxonomy.taxon import Taxon

RANKS = (Rank.SPECIES, Rank.GENUS, Rank.FAMILY, Rank.ORDER)  # at which field names and calls are compared
LIKELY_TAXON = 0.5  # the probability from which a sample of a missing species counts for a genus or family
POOR_FIT_WELLS, POOR_FIT_SHARE = 12, 1 / 3  # a plate fits poorly if, of this many names or more, fewer agree
_MOST_NAMED = 8  # wells in one sentence


@dataclass
class _Plate:
    name: str
    samples: dict[int, str] = field(default_factory=dict)  # the well of each, by its index
    expected: dict[str, Taxon] = field(default_factory=dict)  # the field name in each well that was filled


def plate_findings(reference: Reference, samples: Samples, calls: Sequence[Call], job: Job) -> list[PlateFinding]:
    """The worst come first. A plate that is mixed up gets no other finding, as its wells are not what they seem."""
    plates = _plates(samples)
    mix_ups = list(_MixUps(reference, samples, calls, plates).findings(job)) if plates else []
    unsure = {key for finding in mix_ups for key in finding.samples}
    found = list(_control_findings(samples, calls, unsure))
    for plate in plates.values():
        job.check()
        found += _Neighbours(reference, samples, calls, plate, unsure).findings()
    return sorted([*mix_ups, *found], key=lambda finding: list(PlateFault).index(finding.fault))


def mix_up_flags(samples: Samples, findings: Sequence[PlateFinding]) -> dict[int, Flag]:
    """One flag for all the samples of a plate that is mixed up, by their indices. It rules out a confident call."""
    flags: dict[int, Flag] = {}
    for finding in findings:
        if finding.fault.is_mix_up:
            text = "Its plate does not fit the sample sheet, so this sequence may be another specimen's."
            flag = Flag(FlagKind.PLATE, text, Effect.DOUBT)
            flags |= {samples.positions[key]: flag for key in finding.samples}
    return flags


def _plates(samples: Samples) -> dict[str, _Plate]:
    plates: dict[str, _Plate] = {}
    for key, sample in samples.details.items():
        if sample.well and (index := samples.positions.get(key)) is not None:
            plate = plates.setdefault(sample.plate, _Plate(sample.plate))
            plate.samples[index] = sample.well
            is_listed = sample.row is not None or bool(samples.taxa[index].label)
            if is_listed and samples.controls.get(key) is not SampleRole.NEGATIVE_CONTROL:
                plate.expected[sample.well] = samples.taxa[index]
    for vacancy in samples.vacancies if plates else ():
        if (row := vacancy.row).well and vacancy.role is not SampleRole.NEGATIVE_CONTROL:
            plates.setdefault(row.plate, _Plate(row.plate)).expected.setdefault(row.well, row.taxon)
    return plates


class _MixUps:
    def __init__(self, reference: Reference, samples: Samples, calls: Sequence[Call], plates: dict[str, _Plate]):
        self._reference, self._samples, self._calls = reference, samples, calls
        self._plates = [plate for plate in plates.values() if plate.expected]
        self._numbers: dict[tuple[Rank, str], int] = reference.derived("taxon numbers", self._library_taxa)
        self._field_names: dict[Taxon, list[int]] = {}
        self._layouts = {plate.name: self._layout(plate) for plate in self._plates}

    def findings(self, job: Job) -> Iterator[PlateFinding]:
        misfits: dict[str, tuple[_Plate, Reads, Fit]] = {}
        for plate in self._plates:
            job.check()
            layout = self._layouts[plate.name]
            if not len((reads := self._reads(plate, layout.shape)).wells):
                continue
            straight = fit_of(layout, reads)
            if found := self._misplaced(plate, layout, reads, straight):
                yield found
            elif straight.names < 0:
                misfits[plate.name] = plate, reads, straight
        homes = {name: self._other_sheet(*misfit) for name, misfit in misfits.items()}
        told: set[str] = set()
        for name, (plate, _, straight) in misfits.items():
            if name in told:
                continue
            if home := homes[name]:
                other, fit = home
                is_mutual = (back := homes.get(other.name)) is not None and back[0] is plate
                told.add(other.name if is_mutual else name)
                yield self._exchanged(plate, other, fit, straight, is_mutual)
            elif straight.compared >= POOR_FIT_WELLS and straight.agreeing < POOR_FIT_SHARE * straight.compared:
                text = (
                    f"{plate_title(name)} does not fit its sheet: only {straight.agreeing} of {straight.compared} "
                    "field names agree with the barcodes, and no turn or shift explains that. Check that it is the "
                    "right sheet."
                )
                yield PlateFinding(fault=PlateFault.POOR_FIT, plate=name, text=text, samples=self._keys(plate))

    def _misplaced(self, plate: _Plate, layout: Layout, reads: Reads, straight: Fit) -> PlateFinding | None:
        if not (best := best_slip(layout, reads)):
            return None
        columns = layout.shape[1]
        sources = {
            index: well_at(*divmod(int(best.slip.sources[_number(well, columns)]), columns))
            for index, well in plate.samples.items()
        }
        moved = [index for index, well in plate.samples.items() if best.rival or sources[index] != well]
        text = f"{plate_title(plate.name)} fits its sheet better {best.slip.words}: {_gain(best.fit, straight)}."
        if best.rival:
            text += f" It fits about as well {best.rival.words}, so correct the sheet from the lab's notes."
        return PlateFinding(
            fault=PlateFault.MISPLACED,
            plate=plate.name,
            text=text,
            samples=tuple(self._samples.ids[index] for index in moved),
            remedy="" if best.rival else best.slip.remedy,
            places=() if best.rival else tuple((plate.name, sources[index]) for index in moved),
        )

    def _other_sheet(self, plate: _Plate, reads: Reads, straight: Fit) -> tuple[_Plate, Fit] | None:
        shape = self._layouts[plate.name].shape
        fits = [
            (other, fit_of(layout, reads))
            for other in self._plates
            if other is not plate and (layout := self._layouts[other.name]).shape == shape
        ]
        best = max(fits, key=lambda pair: pair[1].names, default=None)
        return best if best and best[1].names > log(ACCUSING_ODDS * len(fits)) else None

    def _exchanged(self, plate: _Plate, other: _Plate, fit: Fit, straight: Fit, is_mutual: bool) -> PlateFinding:
        ours, theirs = plate_title(plate.name), plate_title(other.name)
        keys, places = self._keys(plate), [(other.name, well) for well in plate.samples.values()]
        if is_mutual:
            text = f"{ours} and {theirs} seem to be swapped, as each fits the other's sheet. "
            text += f"On {ours}, {_gain(fit, straight)}."
            keys += self._keys(other)
            places += [(plate.name, well) for well in other.samples.values()]
        else:
            text = f"{ours} fits the sheet of {theirs} better than its own: {_gain(fit, straight)}."
        can_move = is_mutual or not other.samples
        return PlateFinding(
            fault=PlateFault.EXCHANGED,
            plate=plate.name,
            text=text,
            samples=keys,
            remedy="Swap the Plates" if can_move else "",
            places=tuple(places) if can_move else (),
        )

    def _keys(self, plate: _Plate) -> tuple[str, ...]:
        return tuple(self._samples.ids[index] for index in plate.samples)

    def _library_taxa(self) -> dict[tuple[Rank, str], int]:
        """A name that the library lacks can be neither borne out nor refuted, so it gets no number."""
        taxa = map(self._reference.taxon_of, range(len(self._reference.species)))
        steps = dict.fromkeys(step for taxon in taxa for step in taxon.path)
        return {step: number for number, step in enumerate(steps)}

    def _numbered(self, path: dict[Rank, str]) -> list[int]:
        return [self._numbers.get((rank, path.get(rank, "")), UNNAMED) for rank in RANKS]

    def _field_name(self, taxon: Taxon) -> list[int]:
        if taxon not in self._field_names:
            path = dict(self._reference.taxonomy.classified(taxon).path)
            self._field_names[taxon] = self._numbered(path | {Rank.SPECIES: taxon.compared_with or taxon.species})
        return self._field_names[taxon]

    def _layout(self, plate: _Plate) -> Layout:
        rows, columns = shape = plate_shape([*plate.samples.values(), *plate.expected])
        names, filled = np.full((len(RANKS), rows * columns), UNNAMED), np.zeros(rows * columns, bool)
        wells = [_number(well, columns) for well in plate.expected]
        names[:, wells], filled[wells] = np.array([self._field_name(one) for one in plate.expected.values()]).T, True
        return Layout(shape, names, filled)

    def _reads(self, plate: _Plate, shape: tuple[int, int]) -> Reads:
        usable = {
            index: well for index, well in plate.samples.items() if self._calls[index].verdict is not Verdict.UNUSABLE
        }
        names: Ints = np.array([self._called(self._calls[index]) for index in usable], np.int64).reshape(-1, len(RANKS))
        return Reads(np.array([_number(well, shape[1]) for well in usable.values()], np.int64), names.T)

    def _called(self, call: Call) -> list[int]:
        if call.species and call.verdict is not Verdict.UNKNOWN:
            return self._field_name(self._reference.taxon_of(self._reference.species_numbers[call.species]))
        return self._numbered({step.rank: step.name for step in call.ranks if step.probability >= LIKELY_TAXON})


def _number(well: str, columns: int) -> int:
    row, column = position_of(well)
    return row * columns + column


def _gain(fit: Fit, straight: Fit) -> str:
    if not fit.compared:
        return "its sequences then lie in the wells that were filled"
    return f"{fit.agreeing} of {fit.compared} field names then agree with the barcodes, against {straight.agreeing} now"


def _control_findings(samples: Samples, calls: Sequence[Call], unsure: set[str]) -> Iterator[PlateFinding]:
    def place(key: str) -> tuple[str, str]:
        sample = samples.details.get(key)
        return (sample.plate, sample.well) if sample else ("", "")

    def subject(role: SampleRole, name: str, plate: str, well: str) -> str:
        if not well:
            return f"The {role} {name}"
        return f"{plate_title(plate)}: the {role} " + (f"in {well}" if name in ("", well) else f"{name} in {well}")

    for sharing in shared_with_controls(samples, calls):
        key, call = samples.ids[sharing.control], calls[sharing.control]
        others = [samples.ids[index] for index in sharing.samples if samples.ids[index] not in unsure]
        if key in unsure or (sharing.role is SampleRole.POSITIVE_CONTROL and not others):
            continue
        label = samples.details[key].label if key in samples.details else key
        named = call.species if call.verdict is not Verdict.UNKNOWN else call.identification
        text = f"{subject(sharing.role, label, *place(key))} holds a sequence{f' of {named}' if named else ''}. "
        if others:
            text += f"It is shared by {listed([place(other)[1] or other for other in others], _MOST_NAMED)}."
        else:
            text += "No sample shares it."
        yield PlateFinding(fault=PlateFault.CONTROL, plate=place(key)[0], text=text, samples=(key, *others))
    sound = {sample.plate for sample in samples.details.values()} - {place(key)[0] for key in unsure}
    for key, role in samples.controls.items():
        failed = role is SampleRole.POSITIVE_CONTROL and calls[samples.positions[key]].verdict is Verdict.UNUSABLE
        if failed and key not in unsure:
            text = f"{subject(role, key, *place(key))} gave no usable sequence."
            yield PlateFinding(fault=PlateFault.CONTROL, plate=place(key)[0], text=text, samples=(key,))
    for vacancy in samples.vacancies:
        if vacancy.role is SampleRole.POSITIVE_CONTROL and (row := vacancy.row).plate in sound:
            text = f"{subject(vacancy.role, row.id, row.plate, row.well)} gave no sequence."
            yield PlateFinding(fault=PlateFault.CONTROL, plate=row.plate, text=text)


class _Neighbours:
    """The samples of one plate whose barcodes speak against their field names, and what may explain that."""

    def __init__(self, reference: Reference, samples: Samples, calls: Sequence[Call], plate: _Plate, unsure: set[str]):
        self._reference, self._samples, self._calls, self._plate = reference, samples, calls, plate
        self._usable = [
            index
            for index in plate.samples
            if calls[index].verdict is not Verdict.UNUSABLE
            and samples.ids[index] not in unsure
            and samples.ids[index] not in samples.controls
        ]
        self._odd = [index for index in self._usable if self._clashes(index, index)]

    def findings(self) -> Iterator[PlateFinding]:
        keys, wells, title = self._samples.ids, self._plate.samples, plate_title(self._plate.name)
        swaps = self._swaps()
        for one, other in swaps:
            text = f"{title}: {wells[one]} and {wells[other]} look swapped, as each has the other's field name."
            finding = PlateFinding(fault=PlateFault.SWAPPED, plate=self._plate.name, text=text, remedy="Swap the Two")
            places = (self._plate.name, wells[other]), (self._plate.name, wells[one])
            yield replace(finding, samples=(keys[one], keys[other]), places=places)
        swapped = {index for pair in swaps for index in pair}
        givers = {
            index: giver for index in self._odd if index not in swapped and (giver := self._giver(index)) is not None
        }
        if givers:
            pairs = listed([f"{wells[index]} (as {wells[giver]})" for index, giver in givers.items()], _MOST_NAMED)
            clause = (
                "has a neighbour's haplotype, against its"
                if len(givers) == 1
                else "have a neighbour's haplotype, against their"
            )
            text = f"{title}: {pairs} {clause} field identification. DNA may have been carried over."
            concerned = tuple(keys[index] for index in givers)
            yield PlateFinding(fault=PlateFault.NEIGHBOURS, plate=self._plate.name, text=text, samples=concerned)

    def _clashes(self, read: int, named: int) -> bool:
        return field_disagreement(self._calls[read], self._samples.taxa[named], self._reference) is not None

    def _touch(self, one: int, other: int) -> bool:
        ours, theirs = (position_of(self._plate.samples[index]) for index in (one, other))
        return max(abs(ours[0] - theirs[0]), abs(ours[1] - theirs[1])) == 1

    def _swaps(self) -> list[tuple[int, int]]:
        """Two congeners far apart on the plate are likelier to be confused in the field than swapped."""
        taxa, partners = self._samples.taxa, defaultdict(list)
        named = [index for index in self._odd if self._calls[index].verdict is not Verdict.UNKNOWN]
        by_genus: dict[str, list[int]] = defaultdict(list)
        for index in named:
            by_genus[taxa[index].genus].append(index)
        for one in named:
            called = self._reference.taxon_of(self._reference.species_numbers[self._calls[one].species])
            for other in by_genus.get(called.genus, ()):
                is_telling = taxa[one].genus != taxa[other].genus or self._touch(one, other)
                if is_telling and not self._clashes(one, other) and not self._clashes(other, one):
                    partners[one].append(other)
        return [
            (one, found[0])
            for one, found in partners.items()
            if one < found[0] and len(found) == 1 and partners.get(found[0]) == [one]
        ]

    def _giver(self, index: int) -> int | None:
        """A neighbour with the same haplotype, whose own field name is not in doubt."""
        near = np.array(
            [other for other in self._usable if other not in self._odd and self._touch(index, other)], np.int64
        )
        alike = near[same_sequence(self._samples, index, near)]
        return int(alike[0]) if len(alike) else None
