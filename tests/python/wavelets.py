"""The wavelet transform of docs/priors.md as a dense matrix, from its definition."""

from math import comb

import numpy as np

NAMES = ["haar", *(f"db{moments}" for moments in range(2, 9))]


def low_pass(name):
    """Daubechies' filter of least phase, by spectral factorisation."""
    moments = NAMES.index(name) + 1
    roots = np.roots([comb(moments - 1 + k, k) for k in reversed(range(moments))])
    zeros = [min(np.roots([1, 4 * y - 2, 1]), key=abs) for y in roots]
    taps = np.poly([-1] * moments + zeros).real
    return taps * np.sqrt(2) / taps.sum()


def step_matrix(low, constant):
    """One level along an axis, where `constant` is what is left of a constant signal."""
    pairs, taps = len(constant) // 2, np.arange(len(low))
    step = np.eye(len(constant))
    step[: 2 * pairs] = 0
    for pair in range(pairs):
        places = (2 * pair + taps + 1 - len(low) // 2) % (2 * pairs)
        np.add.at(step[pair], places, low)
        np.add.at(step[pairs + pair], places, low[::-1] * (-1) ** taps)
    shift = round((taps.mean() - np.average(taps, weights=low)) / 2)
    for detail in range(max(pairs, 1), len(constant)):
        both = [(min(detail - pairs, pairs - 1) + shift) % pairs, detail]
        kept, stray = step[both] @ constant
        step[both] = np.array([[kept, stray], [-stray, kept]]) @ step[both] / np.hypot(kept, stray)
    return step


def depth(shape):
    return int(max(shape)).bit_length() - 1


def transform(shape, name, levels):
    """The matrix, and each row's level: 0 for the finest details, `levels` for the coarse ones."""
    size = np.prod(shape)
    rows = np.eye(size).reshape(*shape, size)
    level_of = np.zeros(shape, int)
    constants = [np.ones(side) for side in shape]
    for _ in range(levels):
        corner = rows[tuple(slice(len(constant)) for constant in constants)]
        for axis, constant in enumerate(constants):
            step = step_matrix(low_pass(name), constant)
            corner[:] = np.moveaxis(np.tensordot(step, corner, (1, axis)), 0, axis)
            constants[axis] = (step @ constant)[: max(len(constant) // 2, 1)]
        level_of[tuple(slice(len(constant)) for constant in constants)] += 1
    return rows.reshape(size, size), level_of.ravel()


def besov_weights(shape, level_of, smoothness):
    across = np.maximum(max(shape) / 2.0 ** (level_of + 1), 1)
    dimensions = max(sum(side > 1 for side in shape), 1)
    return across ** (smoothness - dimensions / 2) / np.sqrt(np.prod(shape))
