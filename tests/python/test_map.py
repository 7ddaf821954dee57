"""The MAP's promise, phi - min phi <= tol * max(phi - floor, 1), against CVXPY on random models.

$BREGMA_MAP_MODELS sets their number.
"""

import os

import numpy as np
import pytest
from scipy import ndimage, sparse

import wavelets
from convex import minimiser
from definitions import differences, model_of, operator_of, terms_of
from references import BOUNDARIES

MODELS = int(os.environ.get("BREGMA_MAP_MODELS", "60"))


def random_variation(rng, _):
    return {"prior": rng.choice(["tv", "tv", "tv-aniso"])}


def random_basis(rng, unknowns):
    options = {"prior": rng.choice(["lp", "wavelet", "besov"])}
    if options["prior"] != "lp":
        options["wavelet"] = rng.choice(["haar", rng.choice(wavelets.NAMES)])
    if options["prior"] == "wavelet":
        options["levels"] = rng.integers(1, wavelets.depth(unknowns.shape) + 1)
    if options["prior"] == "besov":
        options["smoothness"] = rng.choice([0.5, 1, 1, 2])
    return options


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


def random_blur(rng, shape, widest):
    blurred = rng.random() < 0.75
    psf = rng.random([rng.integers(1, min(size, widest) + 1) if blurred else 1 for size in shape])
    psf = psf ** rng.choice([0, 1, 8])
    options = {"psf": psf / psf.sum(), "boundary": rng.choice(BOUNDARIES)}
    return options if psf.size > 1 else {}


def random_constraint(rng, truth, room):
    low, high = np.quantile(truth, [0.15, 0.85]) + [0, room]
    return [{}, {}, {"nonneg": True}, {"bounds": f"{low}:{high}"}][rng.integers(4)]


def plain_model(seed, random_prior):
    """p = 1 and Gaussian noise, over a wide range of lambda."""
    rng = np.random.default_rng(seed)
    shape = [rng.integers(2, 200, 1), rng.integers(2, 5, 2), *rng.integers(5, 25, (3, 2))][seed % 5]
    shape = tuple(shape)
    options = random_blur(rng, shape, 7)
    blur, unknowns, _ = operator_of(shape, options)
    truth = random_scene(rng, unknowns.shape)
    sigma = 10 ** rng.uniform(-1, 1.5) * 10 ** rng.uniform(0, rng.choice([0, 0, 1]), shape)
    data = (blur @ truth.ravel()).reshape(shape) + sigma * rng.normal(size=shape)
    options |= {"sigma": sigma, "mask": random_mask(rng, shape)}
    options["lambda_"] = 10 ** (rng.uniform(-2, 0) if rng.random() < 0.7 else rng.uniform(-4, 3))
    return data, options | random_prior(rng, unknowns) | random_constraint(rng, truth, 1)


def variation_model(seed):
    return plain_model(seed, random_variation)


def basis_model(seed):
    return plain_model(seed, random_basis)


def random_operator(rng, shape):
    """The data's shape, and the options."""
    kind = rng.integers(6)
    if kind == 0:
        size = np.prod(shape)
        rows = int(rng.integers(size // 2 + 1, 2 * size))
        matrix = rng.random((rows, size)) * (rng.random((rows, size)) < rng.uniform(0.1, 1))
        matrix[np.arange(size) % rows, np.arange(size)] += 1
        return (rows,), {"matrix": matrix / matrix.sum(1).mean(), "shape": shape}
    if kind == 1:
        coarse = (*shape[:-2], *(max(side // 2, 2) for side in shape[-2:]))
        return coarse, random_blur(rng, coarse, 2) | {"downsample": 2}
    return shape, random_blur(rng, shape, 4 if len(shape) < 3 else 2)


def random_noise(rng, clean, scale):
    """The data and the options."""
    kind = rng.integers(6)
    if kind < 3:
        gain = scale * 10 ** rng.uniform(-2.5, 0)
        background = [0, 0.1 * scale, scale * rng.random(clean.shape)][kind]
        data = gain * rng.poisson((clean + background) / gain)
        return data, {"noise": "poisson", "gain": gain, "background": background}
    sigma = scale * 10 ** rng.uniform(-2, -0.5)
    if kind == 3:
        mixing = np.eye(clean.size) + rng.normal(size=(clean.size,) * 2) / (3 * clean.size**0.5)
        mixing = sigma * mixing[:, rng.integers(3) :]
        noise = mixing @ rng.normal(size=mixing.shape[1])
        return clean + noise.reshape(clean.shape), {"covariance": mixing @ mixing.T}
    return clean + sigma * rng.normal(size=clean.shape), {"sigma": sigma}


def random_lp(rng, unknowns):
    options, rows = {"prior": "lp"}, unknowns.size
    if rng.random() < 0.6:
        slopes = sparse.vstack(list(differences(unknowns)))
        dense = rng.normal(size=(rows + 3, rows)) / rows**0.5
        options["transform"] = 10 ** rng.uniform(-1, 1) * [slopes, dense][rng.integers(2)]
        rows = options["transform"].shape[0]
    return options | {"group": rng.choice([size for size in range(1, 8) if rows % size == 0])}


def random_prior(rng, unknowns, scale):
    kind = rng.integers(7)
    if kind == 0 and max(unknowns.shape) <= 10:
        return {"prior": "nuclear", "q": rng.choice([1, 1, 2])}
    if kind < 3:
        options = random_variation(rng, unknowns)
        options |= {"spacing": 10 ** rng.uniform(-0.5, 0.5, unknowns.ndim)} if kind == 1 else {}
    else:
        options = (random_basis if kind < 5 else random_lp)(rng, unknowns)
    options["p"] = rng.choice([1, 1, 1, 1.125, 1.5, 2, 3])
    options |= {"q": rng.choice([1, 1.5, 2])} if rng.random() < 0.3 else {}
    return options | ({"smooth": scale * 10 ** rng.uniform(-3, 0)} if rng.random() < 0.3 else {})


def general_model(seed):
    """Any operator, noise and convex prior, in one to three dimensions."""
    rng = np.random.default_rng([seed, 1])
    shape = [rng.integers(8, 80, 1), *rng.integers(4, 12, (2, 2)), rng.integers(4, 6, 3)][seed % 4]
    shape, options = random_operator(rng, tuple(map(int, shape)))
    operator, unknowns, _ = operator_of(shape, options)
    truth = random_scene(rng, unknowns.shape) / 100
    data, noise = random_noise(rng, (operator @ truth.ravel()).reshape(shape), 1)
    options |= noise | random_prior(rng, unknowns, 1) | random_constraint(rng, truth, 0.01)
    options |= {} if "covariance" in noise else {"mask": random_mask(rng, shape)}
    # Around the lambda under which a rough scene like this one is typical.
    terms = terms_of(data, options | {"lambda_": 1})
    rough = truth.ravel() + 0.05 * rng.normal(size=truth.size)
    usual = truth.size / (terms.q * (terms.prior(rough) - terms.floor()))
    return data, options | {"lambda_": usual * 10 ** rng.uniform(-1.5, 1)}


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate", "ignore::bregma.BregmaWarning")
@pytest.mark.parametrize("seed", range(MODELS))
@pytest.mark.parametrize("draw", [variation_model, basis_model, general_model])
def test_the_objective_is_within_the_tolerance_of_the_minimum(draw, seed):
    data, options = draw(seed)
    runs = {tol: model_of(data, options).map(tol=tol) for tol in (1e-2, 1e-4, 1e-6)}
    terms = terms_of(data, options | {"coarse": runs[1e-6].summary.get("coarse")})
    least = terms.phi(minimiser(terms))
    accuracy = 1e-7 * max(least, 1)  # CVXPY's own
    for tol, run in runs.items():
        objective = run.summary["objective"]
        assert run.summary["converged"]
        assert -accuracy <= objective - least <= tol * max(objective - terms.floor(), 1)

    # The image has that objective, with the best values for any pixels past the frame.
    written = run.x.ravel() if run.x.size == terms.unknowns.size else minimiser(terms, run.x)
    assert terms.phi(written) == pytest.approx(objective, rel=2e-6, abs=2e-6)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"psf": np.ones((3, 4)), "boundary": "periodic"},
        {"psf": np.ones((3, 4)), "sigma": 0.01, "bounds": "2:"},
        {"psf": np.ones((4, 3)), "noise": "poisson", "background": 0.5},
        {"psf": np.ones((2, 3)), "boundary": "reflect", "prior": "wavelet", "levels": 2},
    ],
)
def test_images_large_enough_for_float32_meet_the_tolerance(given):
    rng = np.random.default_rng(0)
    data = 1.0 * rng.poisson(np.kron(rng.uniform(1, 40, (4, 5)), np.ones((8, 8))))
    options = {"lambda_": 0.2} | ({} if "noise" in given else {"sigma": 3}) | given
    terms = terms_of(data, options)
    least = terms.phi(minimiser(terms))
    summary = model_of(data, options).map(threads=1).summary
    assert summary["converged"]
    assert -1e-7 < summary["objective"] / least - 1 <= 1e-4
