"""How far each hot kernel is from the machine's limit. Needs AVX2 and -DBREGMA_BENCH=ON.

The counts are read off the source, to about a fifth. They are for 16 values: one pixel in 16
chains, or 16 pixels of one image. The limit is the time of the operations, of the moves between the
first two caches, or of those from further away, whichever is longest.
"""

import subprocess
from dataclasses import dataclass

import numpy as np

import bregma as bg
import running
from peers import cores
from peers.problems import SIDE, model_of, noise, options_of

REPEATS = 7


@dataclass
class Kernel:
    title: str
    operations: int
    near_bytes: int  # between the first and the second cache
    far_bytes: int  # beyond the second
    nanoseconds: float


def swept(mode, options):
    return 16 * min(float(running.sweeps(mode, options)) for _ in range(REPEATS))


def iterated(options, tolerances):
    """Set-up cancels between two runs of different lengths."""
    model = model_of(options)
    (quick, first), (slow, second) = (
        running.timed(model.map, tol=tol, threads=1, progress=False, repeats=4 * REPEATS)
        for tol in tolerances
    )
    steps = second.summary["map"]["iterations"] - first.summary["map"]["iterations"]
    return 16e9 * (slow - quick) / steps / first.x.size


def projected():
    scan = bg.Scan(options_of("ct")["scan"])
    image = np.ones((SIDE, SIDE))
    return 16e9 * running.timed(scan, image, repeats=20 * REPEATS)[0] / image.size / 45


def kernels():
    w1 = options_of("w1")
    noisy = {"data": running.camera(512) + noise(20, (512, 512)), "sigma": 20, "lambda": 0.15}
    yield Kernel("Sweep by pixels, W1", 195, 2600, 310, swept("cost", w1))
    yield Kernel("Sweep by lines, σ = 0.07", 360, 4700, 330, swept("cost", w1 | {"sigma": 0.07}))  # noqa: RUF001
    yield Kernel("Sweep by columns, CT", 800, 19200, 2200, swept("cost", options_of("ct")))
    yield Kernel("Sweep under Poisson noise", 765, 4000, 500, swept("cost", options_of("poisson")))
    yield Kernel(
        "Five leaps of `split`, shake", 1700, 15000, 5500, swept("cost", options_of("shake"))
    )
    yield Kernel("Moments and histograms, W1", 50, 700, 700, swept("statistics", w1))
    yield Kernel("Iteration of the MAP, W1", 105, 1200, 1200, iterated(w1, (1e-2, 2e-5)))
    yield Kernel("Iteration of TV denoising, 512²", 26, 510, 510, iterated(noisy, (1e-2, 1e-4)))
    yield Kernel("One view of the projector, CT", 22, 64, 0, projected())


def main():
    cores.use(1)
    printed = subprocess.check_output(running.BUILD / "bench/bench_limits", text=True)
    operation, near, far = map(float, printed.split())
    print(f"An operation takes {operation:.3f} ns, and 64 bytes {near:.2f} or {far:.2f} ns.")
    running.table(
        *("Kernel", "Operations", "Bytes from the second cache", "From beyond it"),
        *("Limit, ns", "Set by", "Measured, ns", "Over the limit"),
    )
    for k in kernels():
        times = {
            "operations": k.operations * operation,
            "second cache": k.near_bytes / 64 * near,
            "third cache": k.far_bytes / 64 * far,
        }
        cause = max(times, key=times.get)
        counts = k.operations, k.near_bytes, k.far_bytes
        ratio = f"{k.nanoseconds / times[cause]:.1f}"
        running.row(k.title, *counts, times[cause], cause, k.nanoseconds, ratio)


if __name__ == "__main__":
    main()
