"""Where learning starts, and what a small library leans on.

Fitted to the leave-one-out trials of published COI libraries by `python -m tests.validation.fit_prior`,
in the order of the terms in `surroundings.py`.
"""

import numpy as np

STRENGTH = 10.0
FULL = np.array([
    -1.31, -1.55, -1.24, -0.23, 1.17, 0.29, -0.17, 0.23, 1.15, 1.05, -0.03, -0.64, -0.27,
    0.09, -0.2, 0.14, -0.65, 1.85, -0.27, -0.29,
])  # fmt: skip
FRAGMENT = np.array([
    -2.36, -1.47, -0.94, -0.56, 1.89, -0.41, 0.16, 0.44, 1.13, 0.76, -0.16, -0.38, -0.21,
    0.05, 0.02, 0.29, -0.62, 1.42, -0.48, -1.16,
])  # fmt: skip
GROUP = np.array([-1.83, -0.01, -0.49, 3.9, 5.06, 0.34, 2.53, -0.5])
