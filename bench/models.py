"""Every prior and noise model on W1's blur: the cost of an update, and ESS per second against NUTS.

Needs the environment of `make bench`, and a build with -DBREGMA_BENCH=ON.

All runs on one thread. The cost is that of sweeps alone, by sweeps.c. NUTS gets a 64 x 64 scene,
where its cost per draw is lowest and a covariance fits in memory. Its warm-up is not counted, and
under Poisson noise it is spared the bound at 0.
"""

import argparse
from itertools import islice
from types import SimpleNamespace

import numpy as np
from scipy import fft, linalg, ndimage

import running
from peers import cores
from running import SIGMA, WIDTH

GAIN, SIDE, KINK = 0.01, 64, 1e-6
MODELS = {
    "tv": {},
    "tv-aniso": {"prior": "tv-aniso"},
    "tv, smoothed": {"smooth": 1},
    "tv, p 1.5": {"p": 1.5, "lambda": 0.007},
    "tv, p 2": {"p": 2, "lambda": 0.001},
    "tv, p 0.8": {"p": 0.8, "lambda": 0.12},
    "tv, q 2": {"q": 2, "lambda": 3e-7},
    "lp": {"prior": "lp"},
    "lp, p 1.5": {"prior": "lp", "p": 1.5, "lambda": 0.004},
    "lp, groups of 4": {"prior": "lp", "group": 4},
    "wavelet": {"prior": "wavelet", "coarse": "free"},
    "besov": {"prior": "besov", "lambda": 4},
    "nuclear": {"prior": "nuclear", "lambda": 0.5},
    "poisson": {"noise": "poisson", "gain": GAIN},
    "covariance": {"covariance": True},
}


def options_of(name, size):
    options = {"data": running.blurred_camera(size), "threads": 1} | running.W1_OPTIONS
    options |= MODELS[name]
    if "noise" in options:
        means = ndimage.uniform_filter(options["data"], 3, mode="wrap").clip(1)
        options["data"] = GAIN * np.random.default_rng(0).poisson(means / GAIN)
    if "covariance" in options:
        options["covariance"] = SIGMA**2 * linalg.toeplitz(0.3 ** np.arange(size**2))
    if "noise" in options or "covariance" in options:
        del options["sigma"]
    return options


def nanoseconds_per_update(name):
    return float(running.sweeps("cost", options_of(name, 256) | {"tol": 0.01}))


def haar(jnp, x, levels):
    """Each level's details, and last the coarse values."""
    for _ in range(levels):
        a, b, c, d = x[::2, ::2], x[::2, 1::2], x[1::2, ::2], x[1::2, 1::2]
        yield jnp.stack([a - b + c - d, a + b - c - d, a - b - c + d]).ravel() / 2
        x = (a + b + c + d) / 2
    yield x.ravel()


def squared_lengths(jnp, x, options):
    prior = options.get("prior", "tv")
    steps = jnp.stack([jnp.diff(x, axis=0, append=x[-1:]), jnp.diff(x, axis=1, append=x[:, -1:])])
    if prior in ("tv", "tv-aniso"):
        return (steps**2).sum(0) if prior == "tv" else steps**2
    if prior == "lp":
        return (x.reshape(-1, options.get("group", 1)) ** 2).sum(1)
    if prior == "nuclear":
        return jnp.linalg.svd(x, compute_uv=False) ** 2
    if prior == "wavelet":
        return jnp.concatenate(list(haar(jnp, x, 4))[:-1]) ** 2
    return (jnp.concatenate(list(haar(jnp, x, SIDE.bit_length() - 1))) / SIDE) ** 2


def phi_of(jnp, options):
    y, p = options["data"], options.get("p", 1)
    box = np.zeros(y.shape)
    box[:WIDTH, :WIDTH] = 1 / WIDTH**2
    transfer = jnp.asarray(fft.rfft2(np.roll(box, -(WIDTH // 2), (0, 1))))
    precision = jnp.asarray(linalg.inv(options["covariance"])) if "covariance" in options else None

    def phi(x):
        mean = jnp.fft.irfft2(transfer * jnp.fft.rfft2(x), y.shape)
        if "noise" in options:
            misfit = (mean - y - y * jnp.log1p((mean - y) / y)).sum() / GAIN
        elif precision is not None:
            misfit = (mean - y).ravel() @ precision @ (mean - y).ravel() / 2
        else:
            misfit = ((mean - y) ** 2).sum() / 2 / SIGMA**2
        squares = squared_lengths(jnp, x, options) + options.get("smooth", 0) ** 2 + KINK
        return misfit + options["lambda"] * (squares ** (p / 2)).sum() ** (options.get("q", p) / p)

    return phi


def nuts_runs(options, starts, draws):
    """Two chains' means and seconds. JAX is imported late, so that it sees one CPU."""
    import jax

    from peers.with_numpyro import Nuts

    def evaluate(x):
        value, gradient = jax.value_and_grad(phi)(x)
        return lambda: value, gradient

    phi = phi_of(jax.numpy, options)
    nuts = Nuts(SimpleNamespace(evaluate=evaluate), starts, leap=0.05)
    nuts.step = nuts.adapted_step()
    for k in range(2):
        images, _, seconds = zip(*islice(nuts.chain(starts[k], k + 1), draws), strict=True)
        yield np.mean(images, axis=0), sum(seconds)


def rates(name, draws):
    options = options_of(name, SIDE) | {"keep": 16, "ess": 100, "max-seconds": 60}
    runs = [running.run("sample", options | {"seed": seed}) for seed in (1, 2)]
    std = runs[0].arrays["std"]
    ours = 2 * running.true_ess(*(run.arrays["mean"] for run in runs), std)
    (first, seconds), (second, more) = nuts_runs(options, runs[0].arrays["draws"], draws)
    theirs = 2 * running.true_ess(first, second, std)
    return ours / sum(run.seconds for run in runs), theirs / (seconds + more), runs[0].summary


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(MODELS))
    parser.add_argument("--draws", type=int, default=60, help="of NUTS; 0 leaves it out")
    arguments = parser.parse_args()
    cores.use(1)
    unit = nanoseconds_per_update("tv")
    print(f"TV takes {unit:.1f} ns for each pixel, chain and sweep")
    print("| Model | Sampler | Cost of an update, in TV's | ESS per second | Times NUTS |")
    for name in arguments.names:
        cost, sampler, against = "", "", " | "
        if name not in ("nuclear", "covariance"):
            cost = f"{nanoseconds_per_update(name) / unit:.1f}"
        if arguments.draws:
            ours, theirs, summary = rates(name, 10 if name == "covariance" else arguments.draws)
            sampler = summary["sampler"] + ("" if summary["converged"] else ", **short**")
            against = f"{ours:.0f} | {ours / theirs:.1f}"
        print(f"| {name} | {sampler} | {cost} | {against} |", flush=True)


if __name__ == "__main__":
    main()
