"""Simulated work of a usual size and ten times that: each command, and a season by the shell, Python and the window."""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path

from barcodegui.core.job import available_cores
from barcodegui.methods.registry import METHOD_NAMES
from barcodegui.project.storage.location import EXTENSION
from tests.benchmarks import season
from tests.benchmarks.measure import Bench
from tests.benchmarks.million import write_library
from tests.benchmarks.window import OFFSCREEN
from tests.io.writers import WRITERS
from tests.validation.command import markdown

SPECIES, SEQUENCES, SAMPLES = 400, 2000, 96
FORMATS = ("fasta", "fastq", "genbank", "nexus", "phylip-relaxed", "clustal", "mega", "our csv")
ASSIGN = "assign -r library.fasta -q plate.fasta"
COMMANDS = {
    **{f"Read {kind.removeprefix('our ')}": f"read {place}.txt" for place, kind in enumerate(FORMATS)},
    **{f"Assign by `{method}`": f"{ASSIGN} --method {method}" for method in METHOD_NAMES},
    "Assign and save a project": f"{ASSIGN} -o saved{EXTENSION}",
    "Open it and export the calls": f"report saved{EXTENSION} -o calls.tsv",
    "Compare `knn` and `nj`": "compare -r library.fasta --method knn --method nj",
    "Audit": "audit -r library.fasta",
    "NJ tree": "tree library.fasta",
    "Simulate, 200 and 2,000 replicates": "simulate --model austerlitz --replicates {replicates}",
}


def prepare(folder, scale, threads, cpu_time):
    folder.mkdir()
    write_library(folder, SPECIES * scale, SEQUENCES * scale, SAMPLES * scale, seed=scale)
    reads = (folder / "library.fasta").read_text().splitlines()[1::2]
    entries = [(f"S{row}", read.ljust(max(map(len, reads[:50])), "N")) for row, read in enumerate(reads)]
    for index, kind in enumerate(FORMATS):
        (folder / f"{index}.txt").write_text(WRITERS[kind](entries))
    return Bench(folder, threads, cpu_time)


def command_rows(folder, options):
    print("| Work | Usual size | Ten times that | Growth | Peak memory |\n" + "| --- " * 5 + "|")
    benches = {n: prepare(folder / str(n), n, options.threads, options.cpu_time) for n in (1, 10)}
    for work, command in COMMANDS.items():
        if options.only in work:
            # The first run pays for any compiling.
            _, small, large = (
                benches[n].barcodegui(*command.format(replicates=200 * n).split(), fresh=True) for n in (1, 1, 10)
            )
            times = f"{small.seconds:.2f} s | {large.seconds:.2f} s | {large.seconds / small.seconds:.1f}×"
            print(f"| {work} | {times} | {small.megabytes:,.0f}, {large.megabytes:,.0f} MB |", flush=True)


def time_season(bench, scale):
    """By column and then by step, its seconds."""
    season.write_season(bench.folder, scale)
    excluded = (bench.folder / "excluded.txt").read_text()
    columns = {"Shell": {}}
    for title, line in season.SHELL.items():
        words = shlex.split(line.format(excluded=excluded))
        threads = [] if words[0] in ("filter", "survey") else ["--threads", bench.threads]
        columns["Shell"][title] = bench.run(sys.executable, "-m", "barcodegui", *words, *threads, fresh=True).seconds
    for route in ("python", "window"):
        code = f"from tests.benchmarks.season import *; in_{route}({bench.threads}, {bench.cpu_time})"
        found = json.loads(bench.run(sys.executable, "-c", code, fresh=True, env=OFFSCREEN).output.splitlines()[-1])
        columns[route.capitalize()] = found["seconds"]
    return {**columns, "Its longest pause": found["pauses"]}


def season_rows(folder, options):
    """Each step depends on those before it, so all are run. The first round pays for any compiling."""
    _, small, large = (
        time_season(Bench(folder / f"season-{turn}", options.threads, options.cpu_time), scale)
        for turn, scale in enumerate((1, 1, 10))
    )
    rows = [
        [work, *(f"{small[way][work]:.2f}, {large[way][work]:.2f}" if work in small[way] else "" for way in small)]
        for work in small["Window"]
    ]
    print(markdown(["Seconds at the usual size, and at ten times that", *small], rows))


PARTS = {"commands": command_rows, "season": season_rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("--part", action="append", choices=list(PARTS))
    parser.add_argument("--only", default="", help="the commands whose title holds this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        for part in options.part or (["commands"] if options.only else PARTS):
            PARTS[part](Path(scratch), options)
            print()


if __name__ == "__main__":
    main()
