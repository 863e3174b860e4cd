"""Errors whose message is written for the user."""


class BarcodeError(Exception):
    """Something the user can mend. The message names the file, the record and the cause."""


class InputError(BarcodeError):
    """A file or a setting cannot be used."""


class LimitError(BarcodeError):
    """The job is past a stated limit. The message says what to do instead."""


class Cancelled(Exception):
    """The user stopped the job."""
