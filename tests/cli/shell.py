"""The command line as a user meets it."""

import csv
import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from barcodegui.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out), delimiter="\t"))

    def column(self, name):
        return [row[name] for row in self.rows]


def shell(*words):
    """In this process, which saves importing numba again."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return Outcome(status, out.getvalue(), err.getvalue())


def python(*words, **options):
    """In a process of its own."""
    done = subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, encoding="utf-8", timeout=600, check=False, **options
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def read_fasta(path):
    lines = path.read_text().splitlines()
    return [(title[1:], sequence) for title, sequence in zip(lines[::2], lines[1::2], strict=True)]


def write_fasta(path, entries):
    path.write_text("".join(f">{title}\n{sequence}\n" for title, sequence in entries), "utf-8")
    return path
