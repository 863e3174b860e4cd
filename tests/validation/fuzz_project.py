"""Fuzz the project reader with atheris (`pip install atheris`; Linux and macOS).

Checksums and syntax would stop nearly all random bytes, so an input is read as edits to a sound project: to a value
in its JSON, to the bytes of one member, or to the bytes of the whole file.
"""

import argparse
import json
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

ODD_VALUES = (None, True, 0, -1, 2, 10**30, 0.5, -1e308, float("nan"), float("inf"), "", "a", "\ud800", [], {}, [[]])


def spliced(data, edits):
    start = edits.ConsumeIntInRange(0, len(data) if edits.ConsumeBool() else min(128, len(data)))
    return (
        data[:start] + edits.ConsumeBytes(edits.ConsumeIntInRange(0, 4)) + data[start + edits.ConsumeIntInRange(0, 4) :]
    )


def edited(value, edits):
    """One thing, at any depth, is dropped, doubled or replaced."""
    if not value or not isinstance(value, list | dict):
        return edits.PickValueInList(list(ODD_VALUES))
    keys = list(value) if isinstance(value, dict) else list(range(len(value)))
    key, way = edits.PickValueInList(keys), edits.ConsumeIntInRange(0, 15)
    if way == 0:
        del value[key]
    elif way == 1:
        value[key] = value[edits.PickValueInList(keys)]
    else:
        value[key] = edited(None if way == 2 else value[key], edits)
    return value


def use(project):
    """What the window does with a project as soon as it has opened."""
    from barcodegui.project.review import FILTERS, ORDERS, Review
    from barcodegui.report.project_tables import curation_table, project_calls_table, run_table
    from barcodegui.report.species_list import species_list

    project.method(), project.policy(), project.outdated(), project.opinions(), curation_table(project)
    review = Review.of(project)
    for show, order in zip(FILTERS, [*ORDERS] * 2, strict=False):
        review.listed((), show, "a", order)
    if project.reference is not None:
        assert len(project.reference.labels) == len(project.reference.positions)
    if project.assignment:
        project_calls_table(project), species_list(project), run_table(project)


def load_reader():
    from barcodegui.project.storage.file import open_project
    from tests.project.sample import FORMAT_1

    return FORMAT_1, open_project


def fuzz(description, modules, load_reader, use):
    """`load_reader` imports the reader, so that it is instrumented, and returns a sound file and the reader."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--megabytes", type=int, default=1024, help="the memory cap")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    import atheris

    with atheris.instrument_imports(include=[*modules, "barcodegui.core.plain", "barcodegui.library.specimen_arrays"]):
        from barcodegui.core.errors import BarcodeError

        original, read = load_reader()

    folder = Path(tempfile.mkdtemp(prefix="fuzz-file-"))
    file = folder / f"input{original.suffix}"
    with zipfile.ZipFile(original) as sound:
        members = [(name, sound.read(name)) for name in sound.namelist()]
    read(original)

    def attempt(data):
        edits = atheris.FuzzedDataProvider(data)
        way, chosen = edits.ConsumeIntInRange(0, 7), edits.PickValueInList(members)[0]
        with zipfile.ZipFile(file, "w") as changed:
            for name, content in members:
                if name == chosen and way > 1 and not name.endswith(".npy"):
                    content = json.dumps(edited(json.loads(content), edits)).encode()
                elif name == chosen and way:
                    content = spliced(content, edits)
                changed.writestr(name, content)
        if not way:
            file.write_bytes(spliced(original.read_bytes(), edits))
        opened = None
        with suppress(BarcodeError):
            opened = read(file)
        if opened:
            use(opened)

    flags = {
        "max_total_time": options.seconds,
        "rss_limit_mb": options.megabytes,
        "seed": options.seed,
        "timeout": 60,
        "max_len": 32,
        "len_control": 0,
        "artifact_prefix": f"{folder}/",
    }
    atheris.Setup([sys.argv[0], *(f"-{key}={value}" for key, value in flags.items())], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    fuzz(__doc__, ["barcodegui.project"], load_reader, use)
