"""Tables 2 to 5 of Austerlitz et al. 2009 as Markdown, ours beside theirs.

python -m tests.validation.austerlitz_tables 2 [3 4 5] [--replicates 1000] [--method knn] [--threads N]
"""

import argparse
import sys

from barcodegui.analysis.experiment import Experiment, run_experiment
from barcodegui.analysis.published import PRESETS, published_success
from barcodegui.core.job import Job
from barcodegui.methods.registry import AUSTERLITZ_METHODS, make_method

TOLERANCE = 3


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices="2345")
    parser.add_argument("--replicates", type=int, default=1000)
    parser.add_argument("--method", action="append", choices=AUSTERLITZ_METHODS)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    methods = tuple(map(make_method, options.method or AUSTERLITZ_METHODS))
    job, ours, far = Job(options.seed, options.threads), {}, set()
    for number in options.tables:
        preset = PRESETS[f"table{number}"]
        experiment = Experiment.from_values(preset.model, preset.values, methods, options.replicates)
        if new := tuple(cell for cell in experiment.cells if cell not in ours):
            results = run_experiment(Experiment(new, methods, options.replicates), job)
            ours |= {cell: [results.score(at, m).success for m in range(len(methods))] for at, cell in enumerate(new)}
            seconds = dict(zip(options.method or AUSTERLITZ_METHODS, results.tallies.sum(axis=0)[:, -1], strict=True))
            print("seconds:", *(f"{name} {value:.0f}" for name, value in seconds.items()), file=sys.stderr)
        key, rows = experiment.varied[0], []
        for cell in experiment.cells:
            rows.append([f"{cell.theta:g}", getattr(cell, key)])
            for method, success in zip(methods, ours[cell], strict=True):
                theirs = published_success(cell, method)
                if abs(success - theirs) > TOLERANCE:
                    far.add((cell, method))
                rows[-1].append(
                    f"{'**' * ((cell, method) in far)}{success:.1f}{'**' * ((cell, method) in far)} ({theirs:.1f})"
                )
        print(f"### {preset.title}\n")
        print(
            markdown(["θ per locus", f"`{key}`", *(f"`{method.name}`" for method in methods)], rows), "\n", flush=True
        )
    print(f"{len(far)} of {len(ours) * len(methods)} cells, in bold, are over {TOLERANCE} points from the paper's.")


if __name__ == "__main__":
    main()
