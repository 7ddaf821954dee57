"""The forms of Gibbs sampling, closely, on what the test of all combinations only covers widely."""

import numpy as np
import pytest
from scipy import sparse

from definitions import model_of, terms_of
from importance import moments_of

pytestmark = pytest.mark.filterwarnings("ignore::bregma.BregmaWarning")

LIMIT = 4.5
SQUARE = np.array([[0.3, 2.4], [1.1, -0.6]])
CUBE = np.stack([SQUARE, SQUARE[::-1] + 0.5])
COUNTS = np.array([[0.0, 7], [2, 1]])
BLUR = {"psf": np.array([[0.05, 0.2], [0.1, 0.65]]), "boundary": "periodic"}
DEEP_BLUR = {"psf": np.arange(1, 9.0).reshape(2, 2, 2) ** 3, "boundary": "reflect"}
POISSON = {"noise": "poisson", "sigma": None, "lambda_": 0.6}
BLURRED_COUNTS = {"psf": "box:3", "noise": "poisson", "background": 1, "sigma": None}
TRANSFORM = np.array([[1, -1, 0, 0], [0.5, 0, 2, -1], [0, 1, 1, 0], [0, 0, -1, 0.3]])

CASES = {
    "slices of tv": (SQUARE, BLUR | {"sampler": "slice"}),
    "tv-1.5": (SQUARE, BLUR | {"p": 1.5, "nonneg": True}),
    "tv-4": (SQUARE, {"p": 4, "prior": "tv-aniso", "spacing": (2, 0.7)}),
    "gaussian": (SQUARE, BLUR | {"p": 2, "sampler": "gibbs", "spacing": (2, 0.7)}),
    "smoothed": (SQUARE, BLUR | {"smooth": 0.5}),
    "lp-0.6": (SQUARE, BLUR | {"prior": "lp", "p": 0.6}),
    "smoothed lp": (SQUARE, BLUR | {"prior": "lp", "smooth": 0.5, "nonneg": True}),
    "wavelet-1.3": (SQUARE, BLUR | {"prior": "wavelet", "p": 1.3}),
    "groups": (SQUARE, BLUR | {"prior": "lp", "group": 2, "p": 1.5}),
    "transform": (SQUARE, {"prior": "lp", "transform": TRANSFORM, "group": 2, "p": 1.2}),
    "squared sum": (SQUARE, BLUR | {"q": 2, "lambda_": 0.4}),
    "root of a sum": (SQUARE, {"prior": "lp", "p": 3, "q": 1.2, "bounds": "-1:2"}),
    "signal": (SQUARE.ravel(), {"matrix": np.eye(4) + 0.2, "shape": 4, "p": 1.5, "spacing": 2}),
    "volume": (CUBE, {"axes": "zyx", "spacing": (2, 1, 0.7)}),
    "sliced volume": (CUBE, {"axes": "zyx", "spacing": (2, 1, 0.7), "p": 1.5}),
    "anisotropic volume": (CUBE, {"axes": "zyx", "prior": "tv-aniso", "lambda_": 0.8}),
    "sliced anisotropic volume": (CUBE, {"prior": "tv-aniso", "p": 3, "lambda_": 0.3}),
    "deep blur": (CUBE, DEEP_BLUR | {"sampler": "gibbs"}),
    "counts": (COUNTS, POISSON),
    "blurred counts": (COUNTS * 0.7, POISSON | BLUR | {"gain": 0.7, "background": 0.3}),
    "many counts": (COUNTS + 400, POISSON | BLUR | {"gain": 0.01, "prior": "tv-aniso"}),
    "counts and powers": (COUNTS, POISSON | BLUR | {"p": 1.5, "q": 2, "lambda_": 0.2}),
    "split": (SQUARE, BLUR | {"sampler": "split", "sigma": np.array([[0.5, 1.2], [0.8, 0.6]])}),
    "split margin": (SQUARE.flat[:3], {"psf": np.array([-0.2, 0.3, 0.9]), "sampler": "split"}),
    "split volume": (CUBE, DEEP_BLUR | {"sampler": "split", "nonneg": True}),
    "split wavelets": (SQUARE, BLUR | {"sampler": "split", "prior": "wavelet", "boundary": "zero"}),
    "split matrix": (
        SQUARE.ravel(),
        {"matrix": np.eye(4) + 0.2, "sampler": "split", "p": 1.5, "q": 2, "lambda_": 0.5},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_against_importance_sampling(name):
    data, given = CASES[name]
    options = {k: v for k, v in ({"sigma": 0.8, "lambda_": 1.3} | given).items() if v is not None}
    ess, method = 5e4, options.pop("sampler", "auto")
    exact = moments_of(terms_of(data, options), np.mean(data), 1.5, exponent=18)

    def error(**changes):
        post = model_of(data, options | changes).sample(ess=ess, sampler=method, threads=1)
        assert post.summary["converged"]
        assert post.summary["sampler"] in ("gibbs", "slice", "split")
        return np.abs(exact.errors(post.mean.ravel(), post.std.ravel(), ess)).max()

    assert error() < LIMIT
    assert error(lambda_=1.25 * options["lambda_"]) > LIMIT


@pytest.mark.parametrize(
    "given",
    [
        {"alpha": 0.3},
        {"on": "gradient", "group": 2, "nonneg": True},
        {"on": "gradient", "p": 1, "sampler": "split"},
        {"on": "wavelet", "p": 1.5},
        {"group": 2, "beta": np.array([0.1, 2]), "sampler": "slice"},
        {"beta": np.array([0.1, 2, 0.5, 1])},
    ],
)
def test_hierarchical_links(given):
    options = BLUR | {"sigma": 0.8, "alpha": 1.5, "beta": 0.4} | given
    ess, method = 5e4, options.pop("sampler", "gibbs")
    size, p = options.get("group", 1), options.get("p", 2)
    knees = options["beta"] * (1 if "p" in options else 2)
    plain = {None: "lp", "gradient": "tv" if size > 1 else "tv-aniso", "wavelet": "wavelet"}
    terms = terms_of(SQUARE, options | {"prior": plain[options.get("on")], "lambda_": 1})

    def prior(x):
        lengths = np.sqrt(sum((part @ x.T).T ** 2 for part in terms.parts))
        logs = terms.weights * np.log1p(lengths**p / knees)
        return (options["alpha"] + size / p) * logs.sum(-1)

    terms.prior = prior
    exact = moments_of(terms, SQUARE.mean(), 1.5, exponent=18)

    def error(**changes):
        model = model_of(SQUARE, options | changes | {"prior": "hierarchical"})
        post = model.sample(ess=ess, sampler=method, threads=1)
        return np.abs(exact.errors(post.mean.ravel(), post.std.ravel(), ess)).max()

    assert error() < LIMIT
    assert error(alpha=options["alpha"] + 0.3) > LIMIT


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((5, 70, 140), {"spacing": (3, 1, 1.5), "psf": np.ones((1, 3, 2))}),
        ((3, 66, 130), {"axes": "zyx", "p": 1.5, "bounds": "-9:"}),
        ((70, 141), {"p": 3, "prior": "tv-aniso", "psf": np.ones((2, 3)), "lambda_": 0.01}),
        ((2, 70, 141), {"axes": "cyx", "q": 1.5, "lambda_": 0.003}),
        ((6, 21, 33), {"psf": "gaussian:0.7", "sampler": "split"}),
        ((3, 71, 60), {"axes": "cyx", "psf": "box:4", "boundary": "reflect", "sampler": "split"}),
        ((70, 60), BLURRED_COUNTS | {"ess": 1200}),  # its terms scatter the most
        ((131, 130), BLURRED_COUNTS),
    ],
)
def test_large_models_pass_a_close_self_check(shape, options):
    """It shares no code with the kernels, and sees a fault at the edges of tiles."""
    data = np.random.default_rng(0).poisson(3 + 20 * (np.indices(shape).sum(0) // 9 % 2))
    options = {"sigma": 3, "lambda_": 0.3} | options
    method, ess = options.pop("sampler", "auto"), options.pop("ess", 300)
    check = model_of(data, options).sample(ess=ess, sampler=method).summary["self_check"]
    assert abs(check["value"] - 1) < 4 * check["error"] < 0.02


@pytest.mark.parametrize(
    "options",
    [
        {"noise": "poisson", "sigma": None, "p": 1.5, "boundary": "periodic"},
        {"prior": "wavelet", "wavelet": "db2", "levels": 3, "boundary": "reflect"},
        {"prior": "lp", "group": 3, "nonneg": True, "boundary": "periodic"},
    ],
)
def test_threads_that_share_the_patches_of_a_blur_never_meet(options):
    data = np.random.default_rng(0).poisson(9, (129, 135))
    model = model_of(data, {"psf": "box:4", "sigma": 3, "lambda_": 0.3} | options)
    alone, shared = (model.sample(ess=20, sampler="gibbs", threads=count) for count in (1, 4))
    assert alone.converged
    assert np.array_equal(alone.std, shared.std)


def test_a_large_hole_against_the_closed_form():
    """Its tiles get extra sweeps, without which the run takes three times as many."""
    data = np.random.default_rng(0).normal(size=(192, 256))
    data[60:124, 60:130] = np.nan
    options = {"sigma": 1, "lambda_": 0.2, "p": 2}
    terms = terms_of(data, options)
    precision = terms.operator.T @ terms.operator + 0.4 * sum(d.T @ d for d in terms.parts)
    solve = sparse.linalg.factorized(precision.tocsc())
    pixels = terms.unknowns[58:126:6, 58:132:6].ravel()
    mean = solve(terms.operator.T @ terms.data)[pixels]
    std = np.sqrt([solve(1.0 * (terms.unknowns.ravel() == i))[i] for i in pixels])

    def errors(**changes):
        post = model_of(data, options | changes).sample(sampler="gibbs")
        assert changes or post.summary["sweeps"] < 100
        of_mean = np.abs((post.mean.ravel()[pixels] - mean) / std).max() * np.sqrt(400)
        return of_mean, abs(np.mean(post.std.ravel()[pixels] / std) - 1)

    of_mean, of_std = errors()
    assert of_mean < LIMIT
    assert of_std < 0.025
    assert errors(lambda_=0.25)[1] > 0.05


def test_bright_groups_under_a_blur_settle_soon():
    data = 120 + np.random.default_rng(0).normal(0, 4, (40, 40))
    options = {"psf": "box:3", "boundary": "reflect", "sigma": 4, "lambda_": 0.0135}
    summary = model_of(data, options | {"prior": "lp", "group": 4}).sample().summary
    assert summary["converged"]
    assert summary["warm_up_sweeps"] + summary["sweeps"] < 1000  # single pixels need far more
