"""The public sets on which verdicts are judged, and the tool that splits and scores them."""

import importlib.util
import sys

from tests.support import SHARED

SETS = {
    "cowries": "cowries/species.fasta.gz",
    "acg-lepidoptera": "acg-lepidoptera/coi.fasta.gz",
    "birds-north-america": "birds-north-america/coi.fasta.gz",
    "fishes-australia": "fishes-australia/coi.fasta",
    "diptera-meier": "diptera-meier/coi.fasta.gz",
    "butterflies-wpal": "butterflies-wpal/coi.fasta.gz",
    "finbol": "finbol/coi.fasta.gz",
}
YEAST = "yeast-its/its.fasta.gz"


def openset_tool():
    if not SHARED.is_dir():
        sys.exit("This needs the public data in ../shared.")
    spec = importlib.util.spec_from_file_location("openset", SHARED / "tools/openset.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
