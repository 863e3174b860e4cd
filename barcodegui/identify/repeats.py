"""Specimens whose sequences give different names."""

from collections.abc import Iterator, Sequence

from barcodegui.identify.calls import Call, Verdict
from barcodegui.library.specimens import Effect, Flag, FlagKind, Samples


def disagreeing_repeats(samples: Samples, calls: Sequence[Call]) -> Iterator[tuple[int, Flag]]:
    """Flags by the samples' indices. A read that is already in doubt casts none on the one that was made to redo it."""
    for repeats in samples.repeats:
        found = [calls[index] for index in repeats]
        sure = [call for call in found if call.verdict is Verdict.CONFIDENT and not call.needs_review]
        sure = [call for call in sure if call.query not in samples.controls]
        for call in sure:
            if other := next((one for one in sure if one.species != call.species), None):
                text = (
                    f"Another sequence of this specimen, {other.query}, points to {other.species}. "
                    "One of the two is mixed up, or two specimens share an id."
                )
                theirs = (other.candidates[0].nearest,)
                flag = Flag(FlagKind.REPEATS, text, Effect.DOUBT, related=(other.query,), references=theirs)
                yield samples.positions[call.query], flag
