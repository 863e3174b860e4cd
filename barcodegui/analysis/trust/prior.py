"""Where learning starts, and what a small library leans on: the weight of each term in `surroundings.py`.

Fitted to the leave-one-out trials of published COI libraries by `python -m tests.validation.fit_prior`.
"""

STRENGTH = 10.0
# All other weights stay at or above zero, so that a worse match can never be given more credit.
EITHER_SIGN = frozenset({
    "constant", "size", "size by distance", "size by rival", "singleton", "singleton by distance", "shortness",
    "shortness by distance",
})  # fmt: skip

FULL = {
    "constant": -0.4,
    "identical": 0.27,
    "distance": 0.87,
    "distance over 0.5%": 0.81,
    "distance over 1%": 0.21,
    "distance over 2%": 0.96,
    "lead over the rival": 0.53,
    "second rival beyond 2%": 0.48,
    "fourth rival": 0.79,
    "common rival close by": 0.08,
    "equally near specimens": 0.11,
    "second specimen far off": 0.5,
    "second specimen beyond the rival": 0.51,
    "less overlap than a rival": 0.15,
    "size": -0.08,
    "size by distance": 0.31,
    "size by rival": 0.06,
    "singleton": -0.43,
    "singleton by distance": -0.36,
    "shortness": 2.2,
    "shortness by distance": -0.26,
}
FRAGMENT = {
    "constant": -1.81,
    "identical": 0.79,
    "distance": 0.71,
    "distance over 0.5%": 0.36,
    "distance over 1%": 0.56,
    "distance over 2%": 1.59,
    "lead over the rival": 1.15,
    "second rival beyond 2%": 0.43,
    "fourth rival": 0.92,
    "common rival close by": 0.04,
    "equally near specimens": 0.26,
    "second specimen far off": 0.39,
    "second specimen beyond the rival": 0.65,
    "less overlap than a rival": 1.18,
    "size": 0.07,
    "size by distance": 0.22,
    "size by rival": 0.01,
    "singleton": -0.06,
    "singleton by distance": -0.28,
    "shortness": 0.87,
    "shortness by distance": -0.15,
}
GROUP = {
    "constant": -1.86,
    "distance": 0.02,
    "distance over 7%": 0.48,
    "lead over another group": 3.9,
    "small lead": 5.06,
    "species in agreement": 0.35,
    "share in agreement": 2.52,
    "brevity": 0.58,
}
