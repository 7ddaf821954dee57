"""The streaming ESS and R-hat against ArviZ, on stored draws shaped (chains, steps, pixels)."""

import subprocess

import arviz
import numpy as np
import pytest
from scipy import signal

import references as ref

PIXELS = 41


def autoregressive(correlation, chains=8, steps=4000):
    noise = np.random.default_rng(0).normal(size=(chains, steps + 500, PIXELS))
    return 3 + signal.lfilter([1], [1, -correlation], noise, axis=1)[:, 500:]


def metropolis(chains=8, steps=4000):
    """Denoising of a step with total variation, by moves of every other sample."""
    rng = np.random.default_rng(1)
    data = 3.0 * (np.arange(PIXELS) > 20) + rng.normal(size=PIXELS)
    x = np.tile(data, (chains, 1))
    draws = []
    for step in range(2 * steps + 500):
        moved = x + (np.arange(PIXELS) % 2 == step % 2) * rng.normal(size=x.shape)
        links = np.pad(abs(np.diff(moved)) - abs(np.diff(x)), [(0, 0), (1, 1)])
        rise = ((moved - data) ** 2 - (x - data) ** 2) / 2 + links[:, 1:] + links[:, :-1]
        x = np.where(rng.exponential(size=x.shape) > rise, moved, x)
        draws.append(x)
    return np.stack(draws[500::2], axis=1)


def monitor(bregma, draws, batch=500):
    program = bregma.program.parent / "tests" / "c" / "monitor_draws"
    if not program.exists():
        pytest.skip("needs a build with -DBREGMA_TESTS=ON")
    stored = draws.swapaxes(0, 1).astype(np.float32).tobytes()
    arguments = [program, *map(str, (len(draws), PIXELS, batch))]
    output = subprocess.run(arguments, input=stored, capture_output=True, check=True).stdout
    rhat, *figures = map(float, output.split())
    return rhat, *np.reshape(figures, (-1, 3)).T


def each_pixel(statistic, draws, method):
    return np.array([statistic(draws[..., i], method=method) for i in range(PIXELS)])


def rhat_p95(draws):
    return np.quantile(each_pixel(arviz.rhat, draws, "identity"), 0.95, method="nearest")


@pytest.mark.parametrize("correlation", [-0.4, 0, 0.5, 0.9, None])
def test_mixed_chains(bregma, correlation):
    draws = metropolis() if correlation is None else autoregressive(correlation)
    rhat, mean, std, ess = monitor(bregma, draws)
    assert mean == pytest.approx(draws.mean((0, 1)), abs=1e-5)
    assert std == pytest.approx(draws.std((0, 1)), rel=1e-3)
    assert rhat == pytest.approx(rhat_p95(draws), abs=1e-6)

    # From 64 batches each ESS has an error of 18%; whole chains may lower all by about 8%.
    ratios = np.log(ess / each_pixel(arviz.ess, draws, "mean"))
    assert abs(ratios.mean()) < 0.15
    assert ref.rms(ratios) < 0.3


def test_chains_that_stay_apart(bregma):
    draws = autoregressive(0.5) + np.random.default_rng(2).normal(size=(8, 1, PIXELS))
    rhat, _, _, ess = monitor(bregma, draws)
    assert rhat == pytest.approx(rhat_p95(draws), rel=1e-5)
    assert rhat > 1.3
    # Of 32000 draws about 20 count, and eight chains can tell that only roughly.
    assert 0.5 < np.median(ess / each_pixel(arviz.ess, draws, "mean")) < 2
