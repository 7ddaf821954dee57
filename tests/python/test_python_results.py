"""The Python package: what can be done with results."""

import gc
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import bregma as bg

Y = np.kron([[10, 60], [40, 20]], np.ones((8, 9))) + np.random.default_rng(0).normal(0, 2, (16, 18))
MODEL = bg.Model(Y, bg.Blur([[1, 2, 1]]), bg.Gaussian(2), bg.TV(0.2))


@pytest.fixture(scope="module")
def post():
    return MODEL.sample(ess=50, keep=14, chains=4)


def assert_same(result, expected):
    assert type(result) is type(expected)
    assert result.summary == expected.summary
    for name in ("map", "mean", "std", "lower", "upper", "ess", "trace", "draws"):
        assert_array_equal(getattr(result, name), getattr(expected, name), strict=True)


def test_arrays_outlive_their_result():
    expected = MODEL.map().x.copy()
    row = MODEL.map().x[3]
    gc.collect()
    others = [MODEL.map(lambda_=5) for _ in range(20)]
    assert_array_equal(row, expected[3])
    assert not np.array_equal(row, others[0].x[3])


@pytest.mark.parametrize("format", [None, "tiff"])
def test_a_saved_result_loads_and_the_command_repeats_it(post, bregma, tmp_path, format):
    post.save(tmp_path / "out", format=format)
    assert (tmp_path / "out" / ("mean.tif" if format else "mean.npy")).exists()
    assert_same(bg.load(tmp_path / "out"), post)
    bregma("sample", "--config", tmp_path / "out/config.json", "-o", tmp_path / "again")
    assert_array_equal(bg.load(tmp_path / "again").mean, post.mean)


def test_only_force_replaces_results(post, tmp_path):
    post.save(tmp_path)
    estimate = MODEL.map(lambda_=1)
    with pytest.raises(ValueError, match="give force=True"):
        estimate.save(tmp_path)
    assert_same(bg.load(tmp_path), post)
    estimate.save(tmp_path, force=True)
    assert_array_equal(bg.load(tmp_path).x, estimate.x)


def test_a_folder_without_results_is_named(tmp_path):
    with pytest.raises(ValueError, match=tmp_path.name):
        bg.load(tmp_path)


def test_models_and_results_pickle(post, tmp_path):
    model, copy = pickle.loads(pickle.dumps((MODEL, post)))
    assert_array_equal(model.map().x, post.map)
    assert_same(copy, post)
    copy.save(tmp_path)
    assert_array_equal(np.load(tmp_path / "input-data.npy"), Y)


def test_a_run_that_stops_short_warns_at_the_callers_line():
    with pytest.warns(bg.BregmaWarning) as caught:
        short = MODEL.sample(ess=1e11, max_seconds=0.2)
    assert [str(warning.message) for warning in caught] == short.summary["warnings"]
    assert caught[0].filename == __file__
    assert not short.converged
    assert "(16, 18), converged=False" in repr(short)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_gets_the_draws_by_chain_or_else_the_objective(post):
    x = post.to_arviz().posterior["x"]
    assert dict(x.sizes) == {"chain": 4, "draw": 3, "row": 16, "column": 18}
    assert_array_equal(x[1], post.draws[1:12:4])
    bare = MODEL.sample(ess=50)
    assert bare.draws is None
    assert_array_equal(bare.to_arviz().posterior["objective"], bare.trace)


def test_the_plot_shows_each_array_under_its_title(post):
    figure = post.plot()
    shown = {panel.get_title(): panel.images[0].get_array() for panel in figure.axes}
    expected = {"Data": Y, "MAP": post.map, "Mean": post.mean, "Standard deviation": post.std}
    np.testing.assert_equal(shown, expected)
    plt.close(figure)


@pytest.mark.parametrize(
    ("y", "axes", "panels"),
    [
        (Y[0], None, 1),
        (Y[:1], None, 1),
        (Y[:2], "cx", 2),
        (np.dstack([Y, Y, Y]), None, 4),
        (np.stack([Y, Y]), "cyx", 8),
        (np.zeros((4, 4, 3)), None, 4),
    ],
)
def test_every_layout_can_be_plotted(y, axes, panels):
    figure = bg.Model(y, None, bg.Gaussian(2), bg.TV(0.2), axes=axes).sample(ess=10).plot()
    figure.canvas.draw()
    assert len(figure.axes) == panels
    plt.close(figure)
