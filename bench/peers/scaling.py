"""Bregma alone: a larger image, and a second thread. Times are of the whole command."""

import numpy as np
from scipy import ndimage

import running
from peers import cores
from peers.problems import TITLES, noise, options_of

LARGE = 1023
MODELS = {
    "large": ("W1's model", running.W1_OPTIONS),
    "large-auto": ("unknown boundary, σ and λ", {"psf": running.W1_OPTIONS["psf"]}),  # noqa: RUF001
}


def sample(options, threads):
    cores.use(threads)
    run = running.run("sample", options | {"threads": threads})
    cores.use(1)
    if not run.summary["converged"]:
        raise RuntimeError("Bregma stopped short")
    return run


def tiled_camera(side):
    """Copies of W1's scene, so that the size alone changes."""
    truth = np.tile(running.camera(256), (4, 4))[:side, :side]
    blurred = ndimage.uniform_filter(truth, running.WIDTH, mode="wrap")
    return blurred + noise(running.SIGMA, truth.shape)


def larger(label, options):
    runs = (sample(options | {"data": tiled_camera(256), "seed": seed}, 2) for seed in range(7))
    small = np.mean([run.seconds for run in runs])
    large = sample(options | {"data": tiled_camera(LARGE)}, 2)
    for measure, figure, target in (
        ("Seconds on two cores", large.seconds, 60),
        (f"Over the {small:.2f} s of 256²", large.seconds / small, 20),
        ("Peak bytes a pixel", 1e6 * large.megabytes / LARGE**2, 1000),
    ):
        verdict = running.verdict(figure, target, at_most=True)
        running.row(f"Deblurring {LARGE}², {label}", measure, figure, verdict)


def second_thread(name):
    options = options_of(name)
    times = [[sample(options, threads).seconds for threads in (1, 2)] for _ in range(11)]
    one, two = np.median(times, axis=0)
    measure = f"One thread's {one:.2f} s over two threads' {two:.2f} s"
    running.row(TITLES[name], measure, one / two, running.verdict(one / two, 1.8))


def report(rows, _):
    if len(cores.ALLOWED) < 2:
        print("\nThe scaling rows need two cores.")
        return
    running.table("Sampling", "Measure", "Figure", "Target")
    for name in rows:
        if name in MODELS:
            larger(*MODELS[name])
        else:
            second_thread(name)
