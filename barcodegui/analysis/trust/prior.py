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
    "distance over 1%": 0.2,
    "distance over 2%": 0.97,
    "lead over the rival": 0.53,
    "second rival beyond 2%": 0.48,
    "fourth rival": 0.8,
    "common rival close by": 0.08,
    "equally near specimens": 0.09,
    "second specimen far off": 0.51,
    "second specimen beyond the rival": 0.51,
    "less overlap than a rival": 0.15,
    "size": -0.06,
    "size by distance": 0.31,
    "size by rival": 0.06,
    "singleton": -0.51,
    "singleton by distance": -0.35,
    "shortness": 2.2,
    "shortness by distance": -0.25,
}
FRAGMENT = {
    "constant": -1.69,
    "identical": 0.72,
    "distance": 0.71,
    "distance over 0.5%": 0.47,
    "distance over 1%": 0.52,
    "distance over 2%": 1.64,
    "lead over the rival": 1.06,
    "second rival beyond 2%": 0.49,
    "fourth rival": 0.89,
    "common rival close by": 0.03,
    "equally near specimens": 0.23,
    "second specimen far off": 0.44,
    "second specimen beyond the rival": 0.65,
    "less overlap than a rival": 1.19,
    "size": 0.09,
    "size by distance": 0.22,
    "size by rival": 0.01,
    "singleton": -0.18,
    "singleton by distance": -0.21,
    "shortness": 0.9,
    "shortness by distance": -0.14,
}
GROUP = {
    "constant": -1.92,
    "distance": 0.0,
    "distance over 7%": 0.5,
    "lead over another group": 3.97,
    "small lead": 5.12,
    "species in agreement": 0.35,
    "share in agreement": 2.51,
    "brevity": 0.6,
}
