"""Bases as four-bit sets: A, C, G and T are one bit each, an ambiguity code their union, a gap none."""

from collections.abc import Sequence

import numpy as np

from barcodegui.core.arrays import Codes

GAP, A, C, G, T, N = 0, 1, 2, 4, 8, 15
LETTERS = "-ACMGRSVTWYHKDBN"
BASES = "ACGT"
MISSING = 4

_ENCODED_AT_ONCE = 100_000  # letters, so that the copies of them stay in the processor's cache
_ENCODE = bytes(max(0, LETTERS.find(chr(byte).upper().replace("U", "T"))) for byte in range(256))
_DECODE = LETTERS.encode().ljust(256, b"N")

COMPLEMENT = np.array([int(f"{code:04b}"[::-1], 2) for code in range(16)], np.uint8)
_COMPLEMENT = COMPLEMENT.tobytes().ljust(256)
# A code's index in BASES, or MISSING for a gap or an ambiguity code.
BASE_INDEX = np.array([BASES.find(letter) % (MISSING + 1) for letter in LETTERS], np.uint8)


def encode(sequence: str) -> Codes:
    """Anything that is not an IUPAC letter becomes a gap."""
    return np.frombuffer(sequence.encode("ascii", "replace").translate(_ENCODE), np.uint8)


def encode_rows(sequences: Sequence[str]) -> Codes:
    """One row per sequence, the shorter ones padded with gaps on the right."""
    width = max(map(len, sequences), default=0)
    codes = np.empty((len(sequences), width), np.uint8)
    step = 1 + _ENCODED_AT_ONCE // max(1, width)
    for start in range(0, len(sequences), step):
        batch = sequences[start : start + step]
        text = "".join([sequence.ljust(width, "-") for sequence in batch])
        codes[start : start + len(batch)] = encode(text).reshape(len(batch), width)
    return codes


def decode(codes: Codes) -> str:
    return codes.tobytes().translate(_DECODE).decode()


def reverse_complement(codes: Codes) -> Codes:
    complement = np.frombuffer(codes.tobytes().translate(_COMPLEMENT), np.uint8).reshape(codes.shape)
    return complement[..., ::-1].copy()
