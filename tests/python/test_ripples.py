"""Blurs whose fine patterns have room to move, under bounds, counts or slices."""

import numpy as np
import pytest
from scipy import ndimage

from definitions import blurred_noise, gaussian_moments, model_of, terms_of
from importance import moments_of

pytestmark = pytest.mark.filterwarnings("ignore::bregma.BregmaWarning")

ESS = 2000
LINE = np.array([1, 6, 15, 20, 15, 6, 1.0])
BELL = np.outer(LINE, LINE)
rng = np.random.default_rng(0)

# The bounds are never met, so these posteriors are Gaussian.
FAR = {"bounds": (-1000, 1000)}
GAUSSIAN = {
    "unknown": ((14, 17), FAR | {"psf": BELL}),
    "periodic": ((15, 19), FAR | {"psf": BELL, "boundary": "periodic"}),
    "reflect": ((19, 13), FAR | {"psf": BELL, "boundary": "reflect"}),
    "masked": ((14, 17), FAR | {"psf": BELL, "mask": 1.0 * (rng.random((14, 17)) < 0.9)}),
    "uneven noise": ((14, 17), FAR | {"psf": BELL, "sigma": rng.uniform(0.03, 0.08, (14, 17))}),
    "slices": ((14, 17), {"psf": BELL, "sampler": "slice"}),
    "signal": ((90,), FAR | {"psf": LINE}),
    "volume": ((14, 3, 9), FAR | {"psf": BELL[:, None], "axes": "zyx"}),
}


@pytest.mark.parametrize("name", GAUSSIAN)
def test_gaussian_priors_against_the_closed_form(name):
    shape, given = GAUSSIAN[name]
    options = {"sigma": 0.05, "lambda_": 0.01, "p": 2, "sampler": "gibbs"} | given
    sampler = options.pop("sampler")
    data = blurred_noise(shape, options)
    mean, std = gaussian_moments(terms_of(data, options))

    def errors(**changes):
        post = model_of(data, options | changes).sample(ess=ESS, sampler=sampler, threads=1)
        assert post.converged
        assert post.summary["sweeps"] < ESS  # single pixels need far more
        of_mean = np.abs((post.mean - mean) / std).max() * np.sqrt(ESS)
        return of_mean, abs(np.mean(post.std / std) - 1)

    of_mean, of_std = errors()
    assert of_mean < 5
    assert of_std < 0.015
    assert errors(lambda_=1.15 * options["lambda_"])[1] > 0.03


BUMP = np.array([14.0, 25, 30, 24, 12])
SMALL = {"psf": np.array([1, 4, 6, 4, 1.0]), "boundary": "zero", "nonneg": True}


@pytest.mark.parametrize(
    ("data", "given", "wrong"),
    [
        (BUMP, {"prior": "lp", "sigma": 0.3, "lambda_": 1}, {"sigma": 0.33}),
        (BUMP, {"sigma": 0.3, "lambda_": 0.05}, {"lambda_": 0.06}),
        (BUMP, {"sigma": 0.3, "lambda_": 0.01, "p": 1.5}, {"lambda_": 0.012}),
        (100 * BUMP, {"noise": "poisson", "prior": "lp", "lambda_": 0.02}, {"lambda_": 0.03}),
        (100 * BUMP, {"noise": "poisson", "lambda_": 4e-4}, {"lambda_": 5e-4}),
    ],
)
def test_posteriors_cut_off_at_zero_against_importance_sampling(data, given, wrong):
    options, ess = SMALL | given, 2e4
    exact = moments_of(terms_of(data, options), data.mean(), data.mean() / 2, exponent=18)

    def error(changes):
        post = model_of(data, options | changes).sample(ess=ess, sampler="gibbs", threads=1)
        assert post.converged
        return np.abs(exact.errors(post.mean, post.std, ess)).max()

    assert error({}) < 4.5
    assert error(wrong) > 4.5


@pytest.mark.parametrize(("counted", "boundary"), [(False, "periodic"), (True, "unknown")])
def test_bright_sources_converge_soon_on_any_number_of_threads(counted, boundary):
    rng = np.random.default_rng(1)
    sky = 20000 * ndimage.gaussian_filter(1.0 * (rng.random((70, 260)) < 0.001), 2, mode="wrap")
    blurred = ndimage.convolve(sky, BELL / BELL.sum(), mode="wrap")
    data = rng.poisson(30 * blurred + 5) if counted else blurred + rng.normal(size=sky.shape)
    given = {"noise": "poisson", "lambda_": 0.002} if counted else {"sigma": 1, "lambda_": 0.05}
    model = model_of(
        data, given | {"psf": BELL, "prior": "lp", "nonneg": True, "boundary": boundary}
    )
    alone, shared = (model.sample(threads=count) for count in (1, 3))
    assert alone.converged
    assert alone.summary["sweeps"] < 300  # single pixels need far more
    assert np.array_equal(alone.std, shared.std)
