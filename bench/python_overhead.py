"""What the Python package adds to the library's time. Needs scikit-image; run it after `make`.

Python's time runs from the arrays to the result, the making of the model included. It is set
against the library's own clock in the same call, and against that clock in the command, which would
also show the library itself running slower under Python.
"""

import argparse
import statistics
import time

import numpy as np

import bregma as bg
import running
from running import LAMBDA, SIGMA, WIDTH, blurred_camera


def python_seconds(y, job, threads):
    """In all, and by the library's clock."""
    start = time.perf_counter()
    blur = bg.Blur(np.ones((WIDTH, WIDTH)), boundary="periodic")
    model = bg.Model(y, blur, bg.Gaussian(SIGMA), bg.TV(LAMBDA))
    result = getattr(model, job)(threads=threads, progress=False)
    return time.perf_counter() - start, result.summary["seconds"]


def command_seconds(y, job, threads):
    options = {"data": y, "threads": threads} | running.W1_OPTIONS
    return running.run(job, options).summary["seconds"]


def measure(size, job, threads, repeats):
    y = blurred_camera(size)
    totals, added, commands = [], [], []
    for _ in range(repeats):
        total, library = python_seconds(y, job, threads)
        totals.append(total)
        added.append(total - library)
        commands.append(command_seconds(y, job, threads))
    python, command = min(totals), min(commands)
    print(
        f"| {size}² {job} | {1e3 * statistics.median(added):.2f} ms | {1e3 * python:.1f} ms "
        f"| {1e3 * command:.1f} ms | {python / command - 1:+.1%} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    print("| Job | Outside the library, median | Python, best | Command, best | Difference |")
    print("|---|---|---|---|---|")
    for size, repeats in ((32, 10 * given.repeats), (256, given.repeats)):
        for job in ("map", "sample"):
            measure(size, job, given.threads, repeats)


if __name__ == "__main__":
    main()
