"""Which method to trust on this library: leave-one-out success, side by side."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from barcodegui.core.arrays import Bools, Ints
from barcodegui.core.errors import InputError
from barcodegui.core.executor import Executor, InProcess
from barcodegui.core.job import Job
from barcodegui.core.specimens import Reference
from barcodegui.core.table import Cell, Table
from barcodegui.methods.base import Method
from barcodegui.methods.engine import leave_one_out, testable_specimens
from barcodegui.methods.registry import METHOD_NAMES

Z = 1.959964
SIGNIFICANCE = 0.05


def wilson_interval(right: float, total: int) -> tuple[float, float]:
    """The 95% interval of a share, from 0 to 1."""
    if not total:
        return 0.0, 1.0
    centre = (right + Z * Z / 2) / (total + Z * Z)
    half = Z * math.sqrt(right * (total - right) / total + Z * Z / 4) / (total + Z * Z)
    return max(0.0, centre - half), min(1.0, centre + half)


def mcnemar(ours: Bools, theirs: Bools) -> float:
    """The exact two-sided p-value that two methods, tried on the same specimens, are equally good."""
    from scipy.special import bdtr

    wins, losses = int((ours & ~theirs).sum()), int((theirs & ~ours).sum())
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5))) if wins + losses else 1.0


@dataclass(frozen=True, eq=False)
class Trial:
    """One method's picks for the left-out specimens."""

    method: Method
    picks: Ints
    right: Bools
    seconds: float
    notes: tuple[str, ...]

    @property
    def success(self) -> float:
        return 100 * float(self.right.mean())


@dataclass(frozen=True, eq=False)
class Comparison:
    reference: Reference
    specimens: Ints  # those left out in turn
    trials: tuple[Trial, ...]  # in the order asked for
    latest: Trial  # the one that finished last

    @cached_property
    def best(self) -> Trial:
        return max(self.trials, key=lambda trial: trial.success)

    @cached_property
    def recommended(self) -> Trial:
        """The simplest method that is not significantly worse than the best."""
        good = [trial for trial in self.trials if mcnemar(trial.right, self.best.right) >= SIGNIFICANCE]
        return min(good, key=lambda trial: METHOD_NAMES.index(trial.method.name))

    @property
    def advice(self) -> str:
        best, chosen = self.best, self.recommended
        said = f"{chosen.method.title} named {chosen.success:.1f}% of {len(self.specimens):,} left-out specimens right"
        if chosen.success == best.success:
            return f"{said}, and no method did better." if len(self.trials) > 1 else f"{said}."
        return (
            f"{said}. {best.method.title} reached {best.success:.1f}%, but a gap so small may be chance "
            f"(p = {mcnemar(chosen.right, best.right):.2f}), so the simpler method is recommended."
        )

    def table(self) -> Table:
        columns = ("method", "queries", "success", "low", "high", "seconds", "p_against_best", "recommended", "note")
        rows: list[tuple[Cell, ...]] = []
        for trial in self.trials:
            low, high = (round(100 * end, 2) for end in wilson_interval(int(trial.right.sum()), len(trial.right)))
            p = None if trial is self.best else float(f"{mcnemar(trial.right, self.best.right):.3g}")
            figures = (len(trial.right), round(trial.success, 2), low, high, round(trial.seconds, 2), p)
            rows.append((trial.method.name, *figures, trial is self.recommended, " ".join(trial.notes)))
        return Table("Leave-one-out success", columns, rows)

    @cached_property
    def species_table(self) -> Table:
        """Success per species and method, worst first."""
        labels = self.reference.labels[self.specimens]
        tried = np.bincount(labels)
        present = np.flatnonzero(tried)
        shares = np.array([100 * np.bincount(labels, trial.right)[present] / tried[present] for trial in self.trials])
        rows = [
            (self.reference.species[present[at]], int(tried[present[at]]), *shares[:, at].round(1).tolist())
            for at in np.argsort(shares.mean(axis=0), kind="stable")
        ]
        return Table("Success by species", ("species", "queries", *(trial.method.name for trial in self.trials)), rows)

    def all_tables(self) -> list[Table]:
        each = [make(trial) for trial in self.trials for make in (self.misses_table, self.confusion_table)]
        return [self.table(), self.species_table, *each]

    def misses_table(self, trial: Trial) -> Table:
        names, rows = self.reference.species, []
        for specimen, pick in zip(
            self.specimens[~trial.right].tolist(), trial.picks[~trial.right].tolist(), strict=True
        ):
            taken = names[pick] if pick >= 0 else "no pick"
            rows.append((self.reference.ids[specimen], self.reference.names[specimen], taken))
        return Table(
            f"Misses of {trial.method.name}", ("id", "species", "taken_for"), sorted(rows, key=lambda r: r[1:])
        )

    def confusion_table(self, trial: Trial) -> Table:
        pairs = Counter(row[1:] for row in self.misses_table(trial).rows)
        rows = [(*pair, count) for pair, count in pairs.most_common()]
        return Table(f"Confusions of {trial.method.name}", ("species", "taken_for", "specimens"), rows)


def compare(
    reference: Reference,
    methods: Sequence[Method],
    job: Job,
    executor: Executor | None = None,
    on_trial: Callable[[Comparison], None] | None = None,
) -> Comparison:
    """`on_trial` gets the comparison so far each time a method finishes."""
    if not methods:
        raise InputError("Choose at least one method.")
    specimens = testable_specimens(reference)
    if not len(specimens):
        raise InputError("No species in the library has two specimens, so none can be left out and named again.")
    done: dict[int, Trial] = {}
    for place, trial in (executor or InProcess()).map_unordered(partial(_try, reference, specimens), methods, job):
        done[place] = trial
        comparison = Comparison(reference, specimens, tuple(done[at] for at in sorted(done)), trial)
        if on_trial:
            on_trial(comparison)
    return comparison


def _try(reference: Reference, specimens: Ints, method: Method, job: Job) -> Trial:
    job.report(0, f"Testing {method.title.lower()}")
    start = time.perf_counter()
    opinions = leave_one_out(reference, method, job, specimens)
    picks = np.array([vote.pick for vote in opinions.votes])
    return Trial(method, picks, picks == reference.labels[specimens], time.perf_counter() - start, opinions.notes)
