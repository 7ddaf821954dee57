"""The hierarchical prior's energy, joint mode and defaults."""

import numpy as np
import pytest

import bregma as bg
from definitions import model_of, terms_of
from references import blocks, noise, rms

PSF = np.outer([1, 2, 1], [1, 3, 2])
HIERARCHICAL = {"prior": "hierarchical", "starts": 0}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"beta": np.exp(noise(8, 9))},
        {"group": 3, "beta": np.exp(noise(24))},
        {"p": 1.5},
        {"p": 2, "on": "gradient"},
        {"on": "gradient", "group": 2, "spacing": (2, 1)},
        {"on": "wavelet", "levels": 2},
        {"transform": noise(80, 72), "group": 2},
    ],
    ids=" ".join,
)
def test_the_map_is_a_joint_mode_and_the_summary_has_both_objectives(options):
    y = blocks((8, 9)) - 50 + noise(8, 9)
    blur = {"psf": PSF, "boundary": "reflect", "sigma": 1.5}
    options = HIERARCHICAL | blur | {"alpha": 1.2, "beta": 0.7} | options
    estimate = model_of(y, options).map(tol=1e-11)
    terms, x, summary = terms_of(y, options), estimate.x.ravel(), estimate.summary
    assert (summary["converged"], summary["log_concave"], summary["lambda"]) == (True, False, None)
    assert summary["objective"] == pytest.approx(terms.phi(x), rel=1e-10)

    divisor, shape = 1 if "p" in options else 2, 1.2 + 1 + len(terms.parts) / terms.p

    def scales(image):
        lengths = np.sqrt(sum((part @ image) ** 2 for part in terms.parts))
        return (terms.knees + lengths**terms.p) / divisor

    gammas = scales(x) / shape

    def joint(image):
        each = scales(image) / gammas + shape * np.log(gammas)
        return terms.misfit(image) + np.sum(terms.weights * each)

    assert summary["joint_objective"] == pytest.approx(joint(x), rel=1e-10)
    slopes = [(joint(x + step) - joint(x - step)) / 2e-6 for step in 1e-6 * np.eye(x.size)]
    assert np.abs(slopes).max() < 1e-3


@pytest.mark.parametrize("on", ["pixels", "gradient", "wavelet"])
@pytest.mark.parametrize("p", [{}, {"p": 1}], ids=str)
def test_the_defaults_do_not_depend_on_units(on, p):
    y, matrix = blocks((40,)) + noise(40), np.eye(40) + np.eye(40, k=1) * np.linspace(0, 3, 40)

    def solve(unit, gain):
        options = {"on": on, "matrix": gain * matrix, "shape": 40, "sigma": unit}
        return model_of(y * unit, HIERARCHICAL | options | p).map(tol=1e-8).x * gain / unit

    np.testing.assert_allclose(solve(1e-9, 1e5), solve(1, 1), atol=0.05)


def test_the_default_beta_is_one_over_the_whitened_columns_square():
    matrix, y = noise(12, 30) * np.linspace(0.5, 3, 30), 5 * noise(12)
    options = HIERARCHICAL | {"matrix": matrix, "sigma": 0.5, "group": 3}
    beta = 1 / np.sum((matrix / 0.5).T.reshape(10, -1) ** 2, axis=1)
    default, given = (model_of(y, options | own).map() for own in ({}, {"beta": beta, "alpha": 2}))
    np.testing.assert_allclose(default.x, given.x, atol=1e-4)


def test_gradients_recover_steps_better_than_any_total_variation():
    truth = np.repeat([0.0, 30, 10, 50, 20], 40)
    y = bg.Blur("gaussian:2", "reflect")(truth) + noise(200)

    def error(prior):
        model = bg.Model(y, bg.Blur("gaussian:2", "reflect"), prior=prior, sigma=1)
        return rms(model.map().x - truth)

    variation = min(error(bg.TV(weight)) for weight in (0.03, 0.1, 0.3, 1, 3))
    assert error(bg.Hierarchical("gradient", starts=0)) < variation / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lambda_": 1}, "--lambda does not apply to --prior hierarchical"),
        ({"q": 2}, "--q does not apply to --prior hierarchical"),
        ({"levels": 2}, "--levels applies only to --prior wavelet, or --on wavelet"),
        ({"prior": "lp", "alpha": 1}, "--alpha applies only to --prior hierarchical"),
        ({"on": "gradient", "group": 3}, "1 or the number of axes, 2"),
        ({"on": "wavelet", "group": 2}, "--group does not apply"),
        ({"beta": np.ones((6, 4))}, "24 unknowns, whose shape is (4, 6)"),
        ({"beta": np.ones(24), "group": 2}, "each of the 12 groups"),
        ({"beta": np.eye(4, 6)}, "has 0 at (0, 1)"),
    ],
)
def test_bad_options_are_refused(bregma, options, message):
    options = {"prior": "hierarchical", "sigma": 1} | options
    assert message in bregma.map(np.ones((4, 6)), expect=2, **options).stderr


@pytest.mark.parametrize("side", [59, 60, 61])
def test_the_default_beta_does_not_jump_where_the_unknowns_are_a_power_of_two(side):
    data = np.random.default_rng(0).normal(size=(side, side))
    model = bg.Model(data, bg.Blur("box:5"), bg.Gaussian(1), bg.Hierarchical())
    mean_square = side**2 / (side + 4) ** 2 / 25
    assert model.map(starts=0).summary["beta"] == pytest.approx(1 / mean_square, rel=0.1)
