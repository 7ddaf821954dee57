"""Nearly noise-free blurs, which are sampled by whole rows and columns."""

import numpy as np
import pytest

from definitions import blurred_noise, gaussian_moments, model_of, terms_of
from importance import moments_of

pytestmark = pytest.mark.filterwarnings("ignore::bregma.BregmaWarning")

ESS = 2000
BOX = np.ones((4, 4))
BELL = np.outer([1, 4, 6, 4, 1], [1, 3, 3, 1.0])
CROOKED = BELL + np.outer([0, 0, 1, 2, 1], [0, 1, 2, 1])
rng = np.random.default_rng(0)

GAUSSIAN = {
    "unknown": ((14, 17), {"psf": BELL}),
    "periodic": ((15, 19), {"psf": BELL, "boundary": "periodic", "sigma": 0.1}),
    "reflect": ((19, 13), {"psf": BELL, "boundary": "reflect"}),
    "zero": ((14, 19), {"psf": BOX, "boundary": "zero"}),
    "not separable": ((15, 14), {"psf": CROOKED}),
    "masked": ((14, 17), {"psf": BELL, "mask": 1.0 * (rng.random((14, 17)) < 0.8)}),
    "uneven noise": ((14, 17), {"psf": BOX, "sigma": rng.uniform(0.01, 0.05, (14, 17))}),
    "downsampled": ((8, 9), {"psf": BELL, "downsample": 2}),
    "on pixels": ((14, 17), {"psf": BELL, "prior": "lp"}),
    "spacing": ((14, 17), {"psf": BOX, "spacing": (2, 0.7)}),
    "volume": ((3, 9, 10), {"psf": BELL[None], "axes": "zyx"}),
    "signal": ((90,), {"psf": BELL[:, 0]}),
    "several stretches": ((2, 600), {"psf": BELL[None, :, 0]}),
}


@pytest.mark.parametrize("name", GAUSSIAN)
def test_gaussian_priors_against_the_closed_form(name):
    shape, given = GAUSSIAN[name]
    options = {"sigma": 0.02, "lambda_": 0.01, "p": 2} | given
    data = blurred_noise(shape, options)
    mean, std = gaussian_moments(terms_of(data, options))

    def errors(**changes):
        post = model_of(data, options | changes).sample(ess=ESS, sampler="gibbs", threads=1)
        assert post.converged
        assert post.summary["sweeps"] < 5 * ESS  # single pixels need far more
        of_mean = np.abs((post.mean - mean) / std).max() * np.sqrt(ESS)
        return of_mean, abs(np.mean(post.std / std) - 1)

    of_mean, of_std = errors()
    assert of_mean < 5
    assert of_std < 0.015
    assert errors(lambda_=1.15 * options["lambda_"])[1] > 0.03


@pytest.mark.parametrize(
    ("data", "given"),
    [
        ([0.3, 2.4, 1.1], {"psf": np.array([0.5, 0.5])}),
        ([0.3, 2.4, 1.1], {"psf": np.array([0.4, 0.6]), "prior": "lp", "smooth": 0.3}),
        ([[0.3, 0.9], [1.1, 2.0]], {"psf": np.ones((1, 2))}),
        ([[0.3, 0.9], [1.1, 2.0]], {"psf": np.ones((2, 1)), "prior": "tv-aniso"}),
    ],
)
def test_laplace_priors_against_importance_sampling(data, given):
    data, options, ess = np.array(data), {"sigma": 0.07, "lambda_": 1.3} | given, 5e4
    exact = moments_of(terms_of(data, options), data.mean(), 1.5, exponent=18)

    def error(**changes):
        post = model_of(data, options | changes).sample(ess=ess, sampler="gibbs", threads=1)
        assert post.converged
        return np.abs(exact.errors(post.mean.ravel(), post.std.ravel(), ess)).max()

    assert error() < 4.5
    assert error(lambda_=1.25 * options["lambda_"]) > 4.5


@pytest.mark.parametrize(
    ("shape", "given"),
    [
        ((40, 300), {"psf": BELL}),
        ((290, 36), {"psf": BOX, "boundary": "periodic", "prior": "tv-aniso"}),
        ((3, 35, 40), {"psf": CROOKED, "axes": "cyx", "boundary": "reflect"}),
    ],
)
def test_large_images_pass_a_close_self_check_on_any_number_of_threads(shape, given):
    data = np.broadcast_to(blurred_noise(shape[-2:], {"psf": given["psf"]}), shape)
    model = model_of(data, {"sigma": 0.2, "lambda_": 0.1} | given)
    alone, shared = (model.sample(sampler="gibbs", threads=count) for count in (1, 3))
    check = alone.summary["self_check"]
    assert abs(check["value"] - 1) < 4 * check["error"] < 0.03
    assert np.array_equal(alone.std, shared.std)
