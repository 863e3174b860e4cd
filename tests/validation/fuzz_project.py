"""Fuzz the project reader with atheris (`pip install atheris`; Linux and macOS).

Checksums would stop most random changes at the zip, so most inputs stand for one member of a sound project.
"""

import argparse
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

WHOLE_FILE = 255


def use(project):
    """What the window does with a project as soon as it has opened."""
    from barcodegui.project.review import FILTERS, ORDERS, Review
    from barcodegui.report.project_tables import curation_table, project_calls_table, run_table, species_list

    project.method(), project.policy(), project.outdated(), project.opinions(), curation_table(project)
    review = Review.of(project)
    for show, order in zip(FILTERS, [*ORDERS] * 2, strict=False):
        review.listed((), show, "a", order)
    if project.reference is not None:
        assert len(project.reference.labels) == len(project.reference.positions)
    if project.assignment:
        project_calls_table(project), species_list(project), run_table(project)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--megabytes", type=int, default=1024, help="the memory cap")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    import atheris

    with atheris.instrument_imports(
        include=["barcodegui.project", "barcodegui.io.plain", "barcodegui.io.specimen_arrays"]
    ):
        from barcodegui.core.errors import BarcodeError
        from barcodegui.project.file import open_project
    from tests.project.sample import FORMAT_1

    folder = Path(tempfile.mkdtemp(prefix="fuzz-project-"))
    corpus, file = folder / "corpus", folder / "input.barcodegui"
    corpus.mkdir()
    with zipfile.ZipFile(FORMAT_1) as sound:
        members = [(name, sound.read(name)) for name in sound.namelist()]
    for number, (_, data) in [*enumerate(members), (WHOLE_FILE, ("", FORMAT_1.read_bytes()))]:
        (corpus / str(number)).write_bytes(bytes([number]) + data)

    def attempt(data):
        if not data or data[0] == WHOLE_FILE:
            file.write_bytes(data[1:])
        else:
            with zipfile.ZipFile(file, "w") as changed:
                for number, (name, usual) in enumerate(members):
                    changed.writestr(name, data[1:] if number == data[0] % len(members) else usual)
        project = None
        with suppress(BarcodeError):
            project = open_project(file)
        if project:
            use(project)

    flags = {
        "max_total_time": options.seconds,
        "rss_limit_mb": options.megabytes,
        "seed": options.seed,
        "timeout": 60,
        "artifact_prefix": f"{folder}/",
    }
    atheris.Setup([sys.argv[0], str(corpus), *(f"-{key}={value}" for key, value in flags.items())], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
