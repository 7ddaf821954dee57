"""The MAP's promise, phi - min phi <= tol * max(phi, 1), against CVXPY on random models.

$BREGMA_MAP_MODELS sets their number.
"""

import os
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
import pytest
from scipy import ndimage, sparse

import wavelets

MODELS = int(os.environ.get("BREGMA_MAP_MODELS", "60"))
PAD_MODES = {"periodic": "wrap", "reflect": "symmetric", "zero": "constant"}
COARSE_WEIGHT = cp.Parameter(nonneg=True)


def blur_matrix(shape, psf, boundary):
    """The blur onto data of `shape`, and the unknowns' indices laid out as an image."""
    margins = [(taps - 1 - taps // 2, taps // 2) for taps in psf.shape]
    grid = np.add(shape, psf.shape) - 1 if boundary == "unknown" else shape
    unknowns = np.arange(np.prod(grid)).reshape(grid)
    cells = unknowns
    if boundary != "unknown":
        cells = np.pad(unknowns + 1, margins, PAD_MODES[boundary]) - 1
    seen = np.lib.stride_tricks.sliding_window_view(cells, psf.shape).reshape(-1, psf.size)
    rows, taps = np.nonzero(seen >= 0)
    entries = psf.ravel()[::-1][taps], (rows, seen[rows, taps])
    return sparse.csr_array(entries, shape=(len(seen), unknowns.size)), unknowns


def differences(unknowns):
    """One matrix for each axis."""
    identity = sparse.eye_array(unknowns.size, format="csr")
    for axis, size in enumerate(unknowns.shape):
        following = unknowns.take(np.minimum(np.arange(size) + 1, size - 1), axis)
        yield identity[following.ravel()] - identity


def random_variation(rng, unknowns, x):
    """The options of a prior, and its J."""
    prior = rng.choice(["tv", "tv", "tv-aniso"])
    slopes = cp.vstack([d @ x for d in differences(unknowns)])
    return {"prior": prior}, cp.sum(cp.norm(slopes, 2, axis=0) if prior == "tv" else cp.abs(slopes))


def random_basis(rng, unknowns, x):
    options = {"prior": rng.choice(["lp", "wavelet", "besov"])}
    if options["prior"] == "lp":
        return options, cp.norm1(x)
    options["wavelet"] = rng.choice(["haar", rng.choice(wavelets.NAMES)])
    levels = wavelets.depth(unknowns.shape)
    if options["prior"] == "wavelet":
        levels = options["levels"] = rng.integers(1, levels + 1)
    matrix, level_of = wavelets.transform(unknowns.shape, options["wavelet"], levels)
    if options["prior"] == "besov":
        options["smoothness"] = rng.choice([0.5, 1, 1, 2])
        weights = wavelets.besov_weights(unknowns.shape, level_of, options["smoothness"])
    else:  # the program's choice fills in the parameter
        weights = np.where(level_of < levels, 1, 0) + (level_of == levels) * COARSE_WEIGHT
    matrix[abs(matrix) < 1e-13] = 0
    return options, cp.sum(cp.multiply(weights, cp.abs(sparse.csr_array(matrix) @ x)))


def random_scene(rng, shape):
    kind = rng.integers(3)
    if kind == 0:
        return (rng.random(shape) < 0.05) * rng.exponential(300, shape)
    smooth = ndimage.gaussian_filter(rng.normal(size=shape), 2, mode="wrap")
    smooth = (smooth - smooth.min()) / max(np.ptp(smooth), 1e-9)
    return 255 * smooth if kind == 1 else 60 * np.round(4 * smooth)


def random_mask(rng, shape):
    mask = np.ones(shape, bool)
    kind = rng.integers(6)
    if kind == 0:
        mask = rng.random(shape) < rng.uniform(0.1, 0.9)
    elif kind == 1:
        mask[tuple(slice(size // 4, 3 * size // 4) for size in shape)] = False
    mask.flat[0] = True
    return mask


@dataclass
class Model:
    data: np.ndarray
    options: dict
    x: cp.Variable
    phi: cp.Expression
    bounds: list
    frame: np.ndarray

    def minimum(self, *constraints):
        problem = cp.Problem(cp.Minimize(self.phi), [*self.bounds, *constraints])
        problem.solve(
            solver="CLARABEL", ignore_dpp=True, tol_gap_abs=1e-9, tol_gap_rel=1e-9, max_threads=1
        )
        return problem.value


def random_model(seed, random_prior):
    rng = np.random.default_rng(seed)
    shape = [rng.integers(2, 200, 1), rng.integers(2, 5, 2), *rng.integers(5, 25, (3, 2))][seed % 5]
    shape = tuple(shape)
    blurred = rng.random() < 0.75
    psf = rng.random([rng.integers(1, min(size, 7) + 1) if blurred else 1 for size in shape])
    psf = psf ** rng.choice([0, 1, 8])
    psf /= psf.sum()
    boundary = rng.choice(["unknown", *PAD_MODES])
    blur, unknowns = blur_matrix(shape, psf, boundary)
    truth = random_scene(rng, unknowns.shape)
    sigma = 10 ** rng.uniform(-1, 1.5) * 10 ** rng.uniform(0, rng.choice([0, 0, 1]), shape)
    data = (blur @ truth.ravel()).reshape(shape) + sigma * rng.normal(size=shape)
    mask = random_mask(rng, shape)
    weight = 10 ** (rng.uniform(-2, 0) if rng.random() < 0.7 else rng.uniform(-4, 3))
    x = cp.Variable(unknowns.size)
    options, penalty = random_prior(rng, unknowns, x)
    options |= {"sigma": sigma, "mask": mask, "lambda_": weight}
    if psf.size > 1:
        options |= {"psf": psf, "boundary": boundary}

    misfit = cp.sum_squares(cp.multiply((mask / sigma).ravel(), blur @ x - data.ravel())) / 2
    low, high = np.quantile(truth, [0.15, 0.85]) + [0, 1]
    constraint, bounds = [
        ({}, []),
        ({}, []),
        ({"nonneg": True}, [x >= 0]),
        ({"bounds": f"{low}:{high}"}, [x >= low, x <= high]),
    ][rng.integers(4)]
    starts = (np.subtract(unknowns.shape, shape)) // 2
    frame = unknowns[tuple(map(slice, starts, starts + shape))]
    return Model(data, options | constraint, x, misfit + weight * penalty, bounds, frame)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("seed", range(MODELS))
@pytest.mark.parametrize("prior", [random_variation, random_basis])
def test_the_objective_is_within_the_tolerance_of_the_minimum(bregma, prior, seed):
    model = random_model(seed, prior)
    runs = {tol: bregma.map(model.data, tol=tol, **model.options) for tol in (1e-2, 1e-4, 1e-6)}
    COARSE_WEIGHT.value = float(runs[1e-6].summary.get("coarse") == "penalised")
    least = model.minimum()
    accuracy = 1e-7 * max(least, 1)  # CVXPY's own
    for tol, run in runs.items():
        objective = run.summary["objective"]
        assert -accuracy <= objective - least <= tol * max(objective, 1) + accuracy

    # The written image has that objective, with the best values for any pixels past the frame.
    written = model.minimum(model.x[model.frame.ravel()] == run["map"].ravel())
    assert written == pytest.approx(objective, rel=2e-6, abs=2e-6)
