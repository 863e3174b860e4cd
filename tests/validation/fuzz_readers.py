"""Fuzz the readers with atheris (`pip install atheris`; Linux and macOS).

python -m tests.validation.fuzz_readers sequences
python -m tests.validation.fuzz_readers labels
"""

import argparse
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def check_reading(reading):
    """What the rest of the program takes for granted."""
    assert reading.records
    for record in reading.records:
        assert record.id
        assert record.length > 0
        assert set(record.sequence) <= set("-ACMGRSVTWYHKDBN")
    assert len(reading.all_records()) == len(reading.table().rows) + len(reading.set_aside)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", choices=["sequences", "labels"], help="labels are tables, headers and names")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--megabytes", type=int, default=1024, help="the memory cap")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    import atheris

    with atheris.instrument_imports(include=["barcodegui.io"]):
        from barcodegui.core.errors import BarcodeError
        from barcodegui.io.read import read, read_text
    from tests.io.writers import DNA, ENTRIES, WRITERS, label_examples, sequence_examples

    folder = Path(tempfile.mkdtemp(prefix="fuzz-readers-"))
    corpus, file = folder / "corpus", folder / "input"
    corpus.mkdir()
    for number, text in enumerate(label_examples() if options.inputs == "labels" else sequence_examples()):
        (corpus / str(number)).write_text(text, "utf-8")
    sound = WRITERS["our fasta"]([(f"{title} Aus bus", letters) for title, letters in ENTRIES])

    def attempt(data):
        """Mostly as pasted text, which is quickest; now and then as a file in each of its uses."""
        text = data.decode("utf-8", "replace")
        uses = [lambda: read_text(text, "input")]
        if options.inputs == "labels":
            lines = text.split("\n")[:3]
            uses.append(lambda: read_text("".join(f">{line}\n{DNA}\n" for line in lines), "input"))
            uses.append(lambda: read_text("".join(f"a\t{line}\t{DNA}\n" for line in ["species", *lines]), "input"))
        if len(data) % 8 == 0:
            file.write_bytes(data)
            uses.append(lambda: read([file]))
            if options.inputs == "labels":
                uses.append(lambda: read_text(sound, "input", taxonomy=file))
                uses.append(lambda: read_text(sound, "input", synonyms=file))
        for use in uses:
            with suppress(BarcodeError):
                check_reading(use())

    flags = {
        "max_total_time": options.seconds,
        "rss_limit_mb": options.megabytes,
        "seed": options.seed,
        "timeout": 20,
        "max_len": 4096,
        "artifact_prefix": f"{folder}/",
    }
    atheris.Setup([sys.argv[0], str(corpus), *(f"-{key}={value}" for key, value in flags.items())], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
