"""What the benchmarks share: the reference problem, the meters, and the printing of tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft, ndimage
from skimage import data

BUILD = Path(__file__).resolve().parents[1] / "build"
PROGRAM = BUILD / "bregma"
SIGMA, LAMBDA, WIDTH = 0.7, 0.047, 9
W1_OPTIONS = {"psf": f"box:{WIDTH}", "boundary": "periodic", "sigma": SIGMA, "lambda": LAMBDA}

# A child's peak starts from its parent's, so a small process stands between. Status 3 is a run that
# stopped short, which the summary tells.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(0 if status == 3 else status)
"""


def camera(size):
    step = 512 // size
    return data.camera().reshape(size, step, size, step).mean(axis=(1, 3))


def blurred_camera(size=256):
    """At the default size, the reference problem W1."""
    truth = camera(size)
    noise = np.random.default_rng(0).normal(0, SIGMA, truth.shape)
    return ndimage.uniform_filter(truth, WIDTH, mode="wrap") + noise


def blocks(side, seed=0):
    """Under a box of side 5, with unit noise."""
    rng = np.random.default_rng(seed)
    truth = np.kron(rng.uniform(10, 100, (side // 16,) * 2), np.ones((16, 16)))
    return ndimage.uniform_filter(truth, 5) + rng.normal(size=truth.shape)


def fourier_mask(shape):
    """10% of the frequencies, denser towards the low ones."""
    radius = np.hypot(*np.meshgrid(*map(fft.fftfreq, shape), indexing="ij"))
    rank = np.random.default_rng(0).random(shape) * (radius + 1e-9) ** 1.5
    return rank <= np.quantile(rank, 0.1)


def data_folder():
    return Path(os.environ["BREGMA_DATA"])


def write_config(folder, options):
    """Arrays become files beside it."""
    config = dict(options)
    for name, value in options.items():
        if isinstance(value, np.ndarray):
            config[name] = f"{name}.npy"
            np.save(Path(folder, config[name]), value)
        elif isinstance(value, Path):
            config[name] = str(value.absolute())
    path = Path(folder, "job.json")
    path.write_text(json.dumps(config))
    return path


def measure(*words):
    """A command's seconds, and the peak of its resident megabytes."""
    command = [sys.executable, "-S", "-c", METER, *map(str, words), "--quiet"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise subprocess.CalledProcessError(done.returncode, list(map(str, words)))
    seconds, kibibytes = map(float, done.stdout.split())
    return seconds, kibibytes * 1024 / 1e6


@dataclass
class Timed:
    seconds: float
    megabytes: float
    summary: dict
    arrays: dict


def run(command, options):
    """Files are given as arrays, or as a `Path`."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        config = write_config(folder, options | {"format": "npy"})
        seconds, megabytes = measure(PROGRAM, command, "--config", config, "-o", out)
        summary = json.loads((out / "summary.json").read_text())
        arrays = {path.stem: np.load(path) for path in out.glob("*.npy")}
    return Timed(seconds, megabytes, summary, arrays)


def timed(function, *arguments, repeats=1, **keywords):
    """The least seconds of several calls, and the last result."""
    best = np.inf
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        best = min(best, time.perf_counter() - start)
    return best, result


def fft_milliseconds():
    """A yardstick of the machine."""
    image = np.zeros((256, 256), np.float32)
    return 1e3 * timed(lambda: fft.irfft2(fft.rfft2(image)), repeats=300)[0]


def sweeps(mode, options):
    """What sweeps.c prints."""
    with tempfile.TemporaryDirectory() as folder:
        command = [BUILD / "bench/bench_sweeps", mode, write_config(folder, options)]
        return subprocess.check_output(command, text=True)


def describe(run):
    summary = run.summary
    sweeps = f"{summary['warm_up_sweeps']} + {summary['sweeps']} sweeps"
    verdict = "converged" if summary["converged"] else "NOT converged"
    return f"{run.seconds:.1f} s, {run.megabytes:.0f} MB, {sweeps}, {verdict}"


def true_ess(first_mean, second_mean, std):
    """Of one run, from the difference between two independent ones."""
    return 2 / np.mean(((first_mean - second_mean) / std) ** 2)


def row(*cells):
    """Of a Markdown table, with floats to three digits."""
    texts = (
        f"{float(f'{c:.3g}'):g}" if isinstance(c, float | np.floating) else str(c) for c in cells
    )
    print("|", " | ".join(texts), "|", flush=True)


def verdict(figure, target, unit="", at_most=False):
    met = figure <= target if at_most else figure >= target
    return f"{'At most ' * at_most}{target}{unit}: {'met' if met else '**missed**'}"


def table(*headings):
    print()
    row(*headings)
    print("|---" * len(headings) + "|")
