"""phi of any small model, from its options and the definitions in the docs alone."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse, special

import bregma as bg
import wavelets
from references import PADDINGS


@dataclass
class Terms:
    """Matrices act on all unknowns, flattened row by row."""

    unknowns: np.ndarray  # their indices, laid out as an image
    frame: np.ndarray  # those that results report
    operator: sparse.csr_array  # to the observed data; whitened, like them, for Gaussian noise
    data: np.ndarray
    background: np.ndarray | None  # None for Gaussian noise
    gain: float
    parts: list | None  # a matrix for each component of the groups; None for singular values
    weights: np.ndarray | float
    p: float
    q: float
    smooth: float
    lambda_: float
    lower: float
    upper: float
    knees: np.ndarray | float | None = None  # of a hierarchical prior

    def as_matrix(self):
        """The unknowns whose singular values the nuclear norm sums."""
        grid = np.atleast_2d(self.unknowns)
        return grid.reshape(len(grid), -1)

    def misfit(self, x):
        """The data term. Like `prior` and `phi`, it takes one flat image or many in rows."""
        predicted = (self.operator @ x.T).T
        if self.background is None:
            return np.sum((predicted - self.data) ** 2, -1) / 2
        return special.kl_div(self.data, predicted + self.background).sum(-1) / self.gain

    def prior(self, x):
        if self.parts is None:
            squares = np.linalg.svd(x[..., self.as_matrix()], compute_uv=False) ** 2
        else:
            squares = sum((part @ x.T).T ** 2 for part in self.parts)
        potentials = (squares + self.smooth**2) ** (self.p / 2)
        potentials = potentials if self.knees is None else np.log1p(potentials / self.knees)
        return np.sum(self.weights * potentials, -1) ** (self.q / self.p)

    def phi(self, x):
        inside = np.all((x >= self.lower) & (x <= self.upper), -1)
        return np.where(inside, self.misfit(x) + self.lambda_ * self.prior(x), np.inf)

    def floor(self):
        return self.lambda_ * self.prior(np.zeros(self.unknowns.size))


def blur_matrix(shape, psf, boundary):
    """The blur onto data of `shape`, and the unknowns' indices laid out as an image."""
    margins = [(taps - 1 - taps // 2, taps // 2) for taps in psf.shape]
    grid = np.add(shape, psf.shape) - 1 if boundary == "unknown" else shape
    unknowns = np.arange(np.prod(grid)).reshape(grid)
    cells = unknowns
    if boundary != "unknown":
        cells = np.pad(unknowns + 1, margins, PADDINGS[boundary]) - 1
    seen = np.lib.stride_tricks.sliding_window_view(cells, psf.shape).reshape(-1, psf.size)
    rows, taps = np.nonzero(seen >= 0)
    entries = psf.ravel()[::-1][taps] / psf.sum(), (rows, seen[rows, taps])
    return sparse.csr_array(entries, shape=(len(seen), unknowns.size)), unknowns


def operator_of(shape, options):
    """The matrix onto data of `shape`, the unknowns, and the frame among them."""
    if "matrix" in options:
        matrix = sparse.csr_array(options["matrix"])
        unknowns = np.arange(matrix.shape[1]).reshape(options.get("shape", -1))
        return matrix, unknowns, unknowns
    factors = ([1] + [options.get("downsample", 1)] * 2)[-len(shape) :]
    fine = np.multiply(shape, factors)
    psf = options.get("psf", np.ones([1] * len(shape)))
    blur, unknowns = blur_matrix(tuple(fine), psf, options.get("boundary", "unknown"))
    means = [
        sparse.kron(sparse.eye_array(n), np.full((1, k), 1 / k))
        for n, k in zip(shape, factors, strict=True)
    ]
    starts = (unknowns.shape - fine) // 2
    frame = unknowns[tuple(map(slice, starts, starts + fine))]
    return sparse.csr_array(reduce(sparse.kron, means) @ blur), unknowns, frame


def whitening(options, shape, observed):
    if "covariance" in options:
        variances, axes = np.linalg.eigh(options["covariance"][np.ix_(observed, observed)])
        kept = variances > 1e-10 * variances[-1]
        return sparse.csr_array((axes[:, kept] / np.sqrt(variances[kept])).T)
    return sparse.diags_array(1 / np.broadcast_to(options["sigma"], shape).ravel()[observed])


def differences(unknowns, spacing=1):
    """One matrix for each axis."""
    identity = sparse.eye_array(unknowns.size, format="csr")
    for axis, step in enumerate(np.broadcast_to(spacing, unknowns.ndim)):
        size = unknowns.shape[axis]
        following = unknowns.take(np.minimum(np.arange(size) + 1, size - 1), axis)
        yield (identity[following.ravel()] - identity) / step


def wavelet_parts(shape, options):
    besov, p = options["prior"] == "besov", options.get("p", 1)
    levels = wavelets.depth(shape)
    levels = levels if besov else options.get("levels", min(levels, 4))
    matrix, level_of = wavelets.transform(shape, options.get("wavelet", "haar"), levels)
    matrix[abs(matrix) < 1e-13] = 0
    weights = 1.0 * ((level_of < levels) | (options.get("coarse") == "penalised"))
    if besov:
        dimensions = sum(side > 1 for side in shape)
        smoothness = options.get("smoothness", 1) + dimensions * (1 - 1 / p)
        weights = wavelets.besov_weights(shape, level_of, smoothness) ** p
    return [sparse.csr_array(matrix)], weights


def parts_of(unknowns, options):
    """The components of the prior's groups, and the groups' weights."""
    prior = options.get("prior", "lp" if "matrix" in options and "shape" not in options else "tv")
    if prior == "hierarchical":
        gradient = "tv" if options.get("group", 1) > 1 else "tv-aniso"
        prior = {"pixels": "lp", "gradient": gradient, "wavelet": "wavelet"}[
            options.get("on", "pixels")
        ]
    if prior in ("tv", "tv-aniso"):
        slopes = list(differences(unknowns, options.get("spacing", 1)))
        return slopes if prior == "tv" else [sparse.vstack(slopes, format="csr")], 1.0
    if prior == "lp":
        matrix = sparse.csr_array(options.get("transform", sparse.eye_array(unknowns.size)))
        size = options.get("group", 1)
        return [matrix[k::size] for k in range(size)], 1.0
    return (None, 1.0) if prior == "nuclear" else wavelet_parts(unknowns.shape, options)


def model_of(data, options):
    """The library's own model of the same options."""
    options = dict(options)
    noise, prior = options.pop("noise", None), options.pop("prior", None)
    return bg.Model(data, noise=bg.Noise(noise=noise), prior=bg.Prior(prior=prior), **options)


def terms_of(data, options):
    """For one signal, image or volume, and Python's keywords with arrays and numbers as values.

    A wavelet prior's coarse coefficients are free unless the options say otherwise. A hierarchical
    prior needs its alpha and beta.
    """
    operator, unknowns, frame = operator_of(data.shape, options)
    observed = np.flatnonzero(np.isfinite(data) & (options.get("mask", True) != 0))
    operator, values, background = operator[observed], data.ravel()[observed], None
    if options.get("noise") == "poisson":
        background = np.broadcast_to(options.get("background", 0.0), data.shape).ravel()[observed]
    else:
        whiten = whitening(options, data.shape, observed)
        operator, values = sparse.csr_array(whiten @ operator), whiten @ values
    bounds = options.get("bounds", ":")
    low, high = (end or None for end in bounds.split(":")) if isinstance(bounds, str) else bounds
    lower, upper = float(-np.inf if low is None else low), float(np.inf if high is None else high)
    if options.get("nonneg") or background is not None:
        lower = max(lower, 0)
    noise = operator, values, background, options.get("gain", 1)
    parts, weights = parts_of(unknowns, options)
    p, weight, knees = options.get("p", 1), options.get("lambda_"), None
    if options.get("prior") == "hierarchical":
        p, knees = options.get("p", 2), np.ravel(options["beta"]) * (1 if "p" in options else 2)
        weight = options["alpha"] + len(parts) / p
    prior = parts, weights, p, options.get("q", p), options.get("smooth", 0), weight
    return Terms(unknowns, frame, *noise, *prior, lower, upper, knees)


def blurred_noise(shape, options):
    terms = terms_of(np.zeros(shape), options | {"mask": True, "sigma": 1})
    return (terms.operator @ np.random.default_rng(1).normal(0, 5, terms.unknowns.size)).reshape(
        shape
    )


def gaussian_moments(terms):
    """The frame's means and deviations for p = 2, with no bounds."""
    precision = terms.operator.T @ terms.operator
    precision += 2 * terms.lambda_ * sum(part.T @ part for part in terms.parts)
    covariance = np.linalg.inv(precision.toarray())
    mean = covariance @ (terms.operator.T @ terms.data)
    return mean[terms.frame], np.sqrt(np.diag(covariance))[terms.frame]
