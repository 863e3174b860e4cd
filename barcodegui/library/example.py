"""The simulated library and samples that ship with the program."""

from importlib.resources import files
from pathlib import Path

_FOLDER = Path(str(files("barcodegui.resources"))) / "example"
NAME = "Example (simulated)"  # of its library, in the window
LIBRARY = _FOLDER / "simulated-library.fasta"
SAMPLES = _FOLDER / "simulated-samples.fasta"
SECOND_PLATE = _FOLDER / "simulated-plate-2.fasta"  # it was put into the sequencer the wrong way round
SHEET = _FOLDER / "simulated-sheet.csv"  # for both plates
