"""The constants that a run stores, so that a later version can tell what decided its calls."""

from barcodegui.identify import chimeras, constants, control_checks, plate_checks, plate_fit, pseudogenes
from barcodegui.library import contaminants, outliers, read_checks, second_barcodes, training
from barcodegui.sanger import mixed

_OF_CALLS = (constants, training, outliers)
_OF_READS = (chimeras, contaminants, control_checks, mixed, pseudogenes, read_checks, second_barcodes)
_OF_PLATES = (plate_checks, plate_fit)
# These only stand for states, and measure nothing.
_CODES = ("GAP", "N", "DIFFERENT", "NOT_COMPARED", "FOR", "AGAINST", "NEITHER", "SHARED", "MISSING", "UNNAMED")


def deciding_constants() -> dict[str, float]:
    """The checks of reads and plates share some names, so theirs follow the module's, as in "chimeras.least_score"."""
    modules = [("", module) for module in _OF_CALLS]
    modules += [(f"{module.__name__.rpartition('.')[2]}.", module) for module in (*_OF_READS, *_OF_PLATES)]
    return {
        prefix + name.lower(): value
        for prefix, module in modules
        for name, value in vars(module).items()
        if name.isupper() and type(value) in (float, int) and name not in _CODES
    }
